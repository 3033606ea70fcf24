//! Any text that reads as a network, and can be planned, filters to distributions.
#![no_main]

use lynceus_dbn::network::{Bif, Inference, Sliced};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(bif) = Bif::parse(text) else { return };
    let endings = if text.contains("_0") { ["_0", "_1"] } else { ["0", "t"] };
    let Ok(network) = Sliced::new(bif, endings, &[]) else { return };
    let last = network.variables.len() - 1;
    let Ok(inference) = Inference::plan(&network, &[last], &[0]) else { return };
    let mut state = vec![0.0; inference.state_len()];
    for (tick, reading) in [None, Some(0), None, Some(0)].into_iter().enumerate() {
        if !inference.tick(&mut state, tick == 0, &[reading]) {
            return;
        }
        let total: f64 = inference.marginal(&state, 0).iter().sum();
        assert!((total - 1.0).abs() < 1e-6, "the marginal sums to {total}");
    }
});
