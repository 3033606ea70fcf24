//! Seeded random revisions and queries, against brute force.

use crate::oracle::{ATOMS, Masses, Oracle, Tree};
use crate::{Base, RULES, TOLERANCE};
use lynceus_core::beliefs::{BeliefError, BeliefRevision, Policy};
use lynceus_ds::{Rule, Settings};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use std::collections::BTreeSet;

/// The reliability of each source.
const RELIABILITIES: [f64; 3] = [1.0, 1.0, 0.8];

struct Trial {
    random: Pcg64,
    base: Base,
    oracle: Oracle,
    rule: Rule,
    closed: bool,
    /// The chance that a piece of evidence is a literal.
    atomic: f64,
    /// The chance that a literal is positive.
    positive: f64,
    /// The atoms that evidence and queries name.
    atoms: u32,
    history: String,
}

impl Trial {
    fn new(seed: u64, rule: Rule) -> Self {
        let mut random = Pcg64::seed_from_u64(seed);
        let closed = random.random_bool(0.25);
        let policy = Policy { closed_world: closed, ..Policy::default() };
        let mut trial = Self {
            base: Base::with(Settings { rule, ..Settings::default() }, policy, ""),
            oracle: Oracle::default(),
            atomic: [1.0, 0.8, 0.3][random.random_range(0..3)],
            positive: [0.9, 0.5][random.random_range(0..2)],
            atoms: random.random_range(2..=ATOMS),
            history: format!("// seed {seed}, {rule:?}, closed world {closed}\n"),
            random,
            rule,
            closed,
        };
        for (source, reliability) in RELIABILITIES.iter().enumerate() {
            trial.tell(&format!("reliability s{source} : {reliability}"));
        }
        for _ in 0..[0, 0, 1, 1, 2][trial.random.random_range(0..5)] {
            let frame = trial.random.random_range(1..1 << trial.atoms);
            let atoms = (0..ATOMS).filter(|atom| frame >> atom & 1 == 1).map(|a| format!("p{a}"));
            trial.tell(&format!("one_of [{}]", atoms.collect::<Vec<_>>().join(", ")));
            trial.oracle.frames.push(frame);
        }
        trial
    }

    fn tell(&mut self, line: &str) {
        self.base.tell(line);
        self.history += &format!("{line}\n");
    }

    fn tree(&mut self, depth: u32, with_not: bool) -> Tree {
        if depth == 0 || self.random.random_bool(0.25) {
            let atom = self.random.random_range(0..self.atoms);
            return Tree::Literal(atom, self.random.random_bool(self.positive));
        }
        if with_not && self.random.random_bool(0.25) {
            return Tree::Not(Box::new(self.tree(depth - 1, true)));
        }
        let count = self.random.random_range(2..4);
        let trees = (0..count).map(|_| self.tree(depth - 1, with_not)).collect();
        if self.random.random() { Tree::And(trees) } else { Tree::Or(trees) }
    }

    /// Adds evidence, or has a source say the same formulae with other degrees.
    fn revise(&mut self) {
        let earlier = self.oracle.pieces.get(self.random.random_range(0..12));
        let (source, trees): (_, Vec<Tree>) = match earlier {
            Some((Some(source), old)) => (Some(*source), old.iter().map(|m| m.0.clone()).collect()),
            _ => {
                let atomic = self.random.random_bool(self.atomic);
                let count = if atomic { 1 } else { self.random.random_range(1..4) };
                let depth = if atomic { 0 } else { self.random.random_range(0..3) };
                let source = self.random.random_bool(0.7).then(|| self.random.random_range(0..3));
                (source, (0..count).map(|_| self.tree(depth, false)).collect())
            }
        };
        let mut left = 20;
        let mut masses = Masses::new();
        for tree in trees {
            let twentieths = self.random.random_range(0..=left + 2).min(left);
            left -= twentieths;
            masses.push((tree, f64::from(twentieths) / 20.0));
        }
        let stated: Vec<_> =
            masses.iter().map(|(tree, m)| format!("{} : {m}", tree.text())).collect();
        self.tell(&(stated.join(" ; ") + &source.map_or(String::new(), |s| format!(" @ s{s}"))));
        masses.iter_mut().for_each(|m| m.1 *= source.map_or(1.0, |s| RELIABILITIES[s as usize]));
        self.oracle.add(source, masses);
    }

    fn check(&mut self, query: &Tree) {
        let found = self.base.ask(&query.text());
        let expected = self.oracle.answer(query, self.rule, self.closed);
        let agrees = match (&found, expected) {
            (Ok(found), Some(expected)) => [found.bel, found.pl, found.conflict]
                .iter()
                .zip(expected)
                .all(|(found, expected)| (found - expected).abs() <= TOLERANCE),
            (found, expected) => expected.is_none() && *found == Err(BeliefError::TotalConflict),
        };
        assert!(agrees, "{}{}: {found:?}, not {expected:?}", self.history, query.text());
    }
}

#[test]
fn random_queries_agree_with_brute_force_under_every_rule() {
    for (seed, rule) in (0..1200).zip(RULES.into_iter().cycle()) {
        let mut trial = Trial::new(seed, rule);
        // The same queries throughout, so that stale cached diagrams would show.
        let queries =
            [(0, false), (2, false), (3, false), (3, true)].map(|(d, n)| trial.tree(d, n));
        for _ in 0..9 {
            trial.revise();
            queries.iter().for_each(|query| trial.check(query));
        }
    }
}

#[test]
fn reported_crossings_track_the_literals_above_the_threshold() {
    for (seed, rule) in (0..300).zip(RULES.into_iter().cycle()) {
        let mut trial = Trial::new(seed, rule);
        let mut accepted = BTreeSet::new();
        for _ in 0..8 {
            trial.revise();
            for change in trial.base.beliefs.changes().unwrap().literals {
                let text = trial.base.notation.write(change.literal.formula());
                let crossed =
                    if change.accepted { accepted.insert(text) } else { accepted.remove(&text) };
                assert_eq!(change.crossed, crossed, "{}", trial.history);
            }
            for literal in (0..2 * ATOMS).map(|n| Tree::Literal(n / 2, n % 2 == 0)) {
                if let Some([bel, ..]) = trial.oracle.answer(&literal, rule, false) {
                    let (text, history) = (literal.text(), &trial.history);
                    assert_eq!(accepted.contains(&text), bel > 0.5 + TOLERANCE, "{history}{text}");
                }
            }
        }
    }
}
