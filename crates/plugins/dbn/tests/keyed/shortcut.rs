//! A tick's first frame may take the engine's shortcut. A later frame never does.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::*;

const MODEL: &str = "value = 'C'\nvalues = ['a', 'b', 'c', 'g(1)']\nchange = 0.1\n";
const RULE: &str = "[[on]]\naction = 'pick(X)'\nbecomes = { a = 'b' }";

/// Mostly one plain percept for each key, and now and then one that is out of the ordinary.
fn frame(rng: &mut Pcg64, tail: &str) -> Vec<String> {
    let mut percepts = vec!["other(1)".to_owned()];
    for key in ["0", "1", "2", "x", "f(1)"] {
        let count = match key {
            "f(1)" => usize::from(rng.random_bool(0.05)),
            _ => usize::from(rng.random_bool(0.7)) + usize::from(rng.random_bool(0.04)),
        };
        for _ in 0..count {
            let value = if rng.random_bool(0.02) {
                "unknown"
            } else {
                ["a", "a", "b", "c"].choose(rng).unwrap()
            };
            let note = if rng.random_bool(0.02) { "[seen]" } else { "" };
            let tail = tail.replace('_', &rng.random_range(0..9).to_string());
            percepts.push(format!("cell({key},{value}{tail}){note}"));
        }
    }
    if rng.random_bool(0.3) {
        percepts.shuffle(rng);
    }
    percepts
}

#[test]
fn the_shortcut_and_the_stages_agree() {
    let mut rng = Pcg64::seed_from_u64(1);
    for tail in ["", ",_"] {
        for more in [
            "noise = 0.3".to_owned(),
            "noise = 0.3\nhold = 2\nmin_confidence = 0.6".to_owned(),
            "noise = 0.3\ncarry = 'estimate'".to_owned(),
            format!("noise = 0.3\nhold = 1\n{RULE}"),
            format!("noise = 0\nprior = [1, 0, 0, 0]\n{RULE}"),
            "noise = 0.6\nprior = [0.1, 0.1, 0.1, 0.7]".to_owned(),
        ] {
            let settings = format!("percept = 'cell(X, C{tail})'\n{MODEL}{more}");
            let (mut direct, mut staged) = (agent(&settings), agent(&settings));
            for _ in 0..300 {
                let (percepts, action) = (frame(&mut rng, tail), rng.random_range(0..6));
                for each in [&mut direct, &mut staged] {
                    each.act(&format!("pick({action})"), true);
                }
                staged.tick(NOTHING);
                let mut outputs = [direct.tick(&percepts), staged.same_tick(&percepts)];
                outputs.iter_mut().for_each(|output| output.sort());
                assert_eq!(outputs[0], outputs[1], "{settings}\n{percepts:?}");
                assert_eq!(direct.estimates(), staged.estimates(), "{settings}\n{percepts:?}");
            }
            assert_eq!(direct.warnings().len(), staged.warnings().len(), "{settings}");
        }
    }
}
