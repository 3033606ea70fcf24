//! How the time and memory of degrees of belief grow with the base and with the formula.

use std::alloc::System;

use cap::Cap;
use lynceus_benches::beliefs::{empty_base, state};
use lynceus_compare::{figure, time_ns};
use lynceus_core::beliefs::{Atom, BeliefRevision, FormulaBuf};

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

fn main() {
    drop(empty_base());
    for atoms in [100, 10_000, 1_000_000] {
        let (before, size) = (ALLOCATOR.allocated(), format!("{atoms} atomic beliefs"));
        let mut base = empty_base();
        (0..atoms).for_each(|atom| state(&mut base, atom, 0.6));
        base.changes().expect("the changes");
        let bytes = (ALLOCATOR.allocated() - before) as f64 / f64::from(atoms);
        figure("Native memory for each belief", &size, bytes, "bytes", Some(200.0));

        // Across the whole base, most of the time goes in waiting for memory.
        for (job, spread) in [("100 of them in turn", 100), ("any of them", atoms)] {
            let mut step = 0u64;
            let ns = time_ns(|| {
                step += 1;
                let atom = (step * 7919 % u64::from(spread)) as u32 * (atoms / spread);
                state(&mut base, atom, if step.is_multiple_of(3) { 0.3 } else { 0.7 });
                base.changes()
            });
            figure(&format!("An update with its crossings, {job}"), &size, ns, "ns", None);
        }
    }
    let mut base = empty_base();
    (0..50_000).for_each(|atom| state(&mut base, atom, 0.9999));
    for atoms in [50, 500, 5000, 50_000] {
        let chain = FormulaBuf::and((0..atoms).map(Atom));
        let ns = time_ns(|| {
            // New evidence on an atom, so that no plan of the query is reused.
            base.retract(Some(Atom(0).literal(true).formula()), None).expect("a retraction");
            state(&mut base, 0, 0.9999);
            base.query(chain.formula())
        });
        let size = format!("{atoms} atoms");
        figure("A conjunction, for each atom", &size, ns / f64::from(atoms), "ns", None);
    }
}
