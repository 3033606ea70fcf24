//! The belief in a formula: from nothing, and again after one degree has changed.

use lynceus_benches::beliefs::{Dnf, state};
use lynceus_compare::{assert_agrees, row, run_peer, time_ns};
use lynceus_core::beliefs::BeliefRevision;
use serde_json::json;

/// The degree that the first atom changes to.
const CHANGED: f64 = 0.5;

fn main() {
    for dnf in Dnf::all() {
        let (formula, mut base) = (dnf.formula(), dnf.base());
        let first = || dnf.base().query(formula.formula()).expect("an answer").bel;
        let mut again = || {
            state(&mut base, dnf.terms[0][0], CHANGED);
            base.query(formula.formula()).expect("an answer").bel
        };
        let job = json!({"terms": dnf.terms, "degrees": dnf.degrees, "changed": CHANGED});
        let peers = run_peer("formula", &job);
        for (job, stage, bel, ns, targets) in [
            ("A formula, first answer", "first", first(), time_ns(first), [10.0, 100.0]),
            ("A formula, after a changed degree", "again", again(), time_ns(again), [2.0, 100.0]),
        ] {
            for (name, target) in ["PySDD", "ProbLog"].into_iter().zip(targets) {
                let peer = &peers[&format!("{name} {stage}")];
                assert_agrees(name, &peer.answer, &[bel], 1e-9);
                row(job, dnf.name, ns, name, peer.ns, Some(target));
            }
        }
    }
}
