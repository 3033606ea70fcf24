//! A frame through the host and the `dbn` plugin, without a JVM.
#![allow(missing_docs)]

use criterion::{Criterion, criterion_group, criterion_main};
use lynceus_benches::Miner;

fn frames(criterion: &mut Criterion) {
    for (known, in_view) in [(9, 9), (97, 97), (997, 997), (100_000, 9)] {
        let mut miner = Miner::new(known, in_view);
        let name = format!("pipeline/{} percepts, {known} known keys", in_view + 3);
        criterion.bench_function(&name, |bencher| bencher.iter(|| miner.step()));
    }
}

criterion_group!(benches, frames);
criterion_main!(benches);
