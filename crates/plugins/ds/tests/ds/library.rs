//! Mass functions on bit sets.

use crate::{Base, RULES, assert_close};
use lynceus_core::beliefs::BeliefError;
use lynceus_ds::{MassFunction, Rule};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

const PETER: u8 = 0b001;
const PAUL: u8 = 0b010;
const MARY: u8 = 0b100;
const ANYONE: u8 = 0b111;

fn masses(masses: &[(u8, f64)]) -> MassFunction<u8> {
    MassFunction::new(ANYONE, masses.iter().copied()).unwrap()
}

#[test]
fn zadehs_witnesses_combine_as_published() {
    let first = masses(&[(PETER, 0.99), (PAUL, 0.01)]);
    let second = masses(&[(MARY, 0.99), (PAUL, 0.01)]);
    let under = |rule| MassFunction::combine(&[&first, &second], rule).unwrap();
    assert_close(under(Rule::Dempster).mass(&PAUL), 1.0);
    assert_close(under(Rule::Yager).mass(&ANYONE), 0.9999);
    assert_close(under(Rule::Smets).conflict(), 0.9999);
    assert_close(under(Rule::Consensus).mass(&PETER), 0.495);
}

#[test]
fn discounting_and_betting_share_out_the_mass() {
    let doubted = masses(&[(PETER | PAUL, 1.0)]).discounted(0.6).unwrap();
    assert_close(doubted.bel(&(PETER | PAUL)), 0.6);
    assert_close(doubted.pl(&MARY), 0.4);
    assert_close(doubted.pignistic(&PETER).unwrap(), 0.6 / 2.0 + 0.4 / 3.0);
}

#[test]
fn bad_masses_and_total_conflict_are_errors() {
    for bad in [vec![(PETER, f64::NAN)], vec![(PETER, 0.7), (PAUL, 0.6)], vec![(0b1000, 0.5)]] {
        assert!(MassFunction::new(ANYONE, bad).is_err());
    }
    let opposed = [&masses(&[(PETER, 1.0)]), &masses(&[(PAUL, 1.0)])];
    let outcome = MassFunction::combine(&opposed, Rule::Dempster);
    assert_eq!(outcome.unwrap_err(), BeliefError::TotalConflict);
}

#[test]
fn random_combinations_total_one_and_agree_with_the_plugin() {
    let text = |set: u8| {
        let members = (0..3).filter(|bit| set >> bit & 1 == 1).map(|bit| format!("p{bit}"));
        members.collect::<Vec<_>>().join(" | ")
    };
    let mut random = Pcg64::seed_from_u64(1);
    for rule in RULES.into_iter().cycle().take(200) {
        let mut focal = || (random.random_range(1..ANYONE), random.random_range(0.0..0.5));
        let stated = [(); 3].map(|()| [focal(), focal()]);
        let lines = stated.map(|[(a, p), (b, q)]| format!("{} : {p} ; {} : {q}", text(a), text(b)));
        let mut base = Base::under(rule, &format!("one_of [p0, p1, p2]\n{}", lines.join("\n")));
        let joint = MassFunction::combine(&stated.map(|m| masses(&m)).each_ref(), rule).unwrap();
        assert_close(joint.focal_sets().iter().map(|(_, mass)| mass).sum(), 1.0);
        for set in 1..=ANYONE {
            let degree = base.ask(&text(set)).unwrap();
            assert_close(joint.bel(&set), degree.bel);
            assert_close(joint.pl(&set), degree.pl);
            assert!(joint.bel(&set) <= joint.pl(&set));
        }
    }
}
