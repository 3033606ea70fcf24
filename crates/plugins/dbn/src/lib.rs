//! The `dbn` plugin: exact Bayesian filtering of percepts that have a few possible values.
//!
//! Invariants: it depends on `lynceus-core` alone, as a stranger's plugin would. Keys, ticks and
//! actions are core's business; this crate knows only one key's distribution.

mod chances;
mod discrete;
mod hmm;
mod matrix;
pub mod network;
mod presence;
mod summary;
mod transition;
mod values;

pub use hmm::{Belief, Hmm};
use lynceus_core::config::{Config, ConfigError};
use lynceus_core::filter::{AnyFilter, FilterFactory};
use lynceus_core::keyed::Keyed;

/// Chooses the kind of filter by the settings that are there.
struct Dbn;

impl FilterFactory for Dbn {
    fn build(config: &mut Config<'_>) -> Result<AnyFilter, ConfigError> {
        if ["network", "observe", "report"].iter().any(|key| config.has(key)) {
            Keyed::<network::Network>::build(config)
        } else if ["value", "values", "noise", "confusion"].iter().any(|key| config.has(key)) {
            Keyed::<discrete::Discrete>::build(config)
        } else {
            Keyed::<presence::Presence>::build(config)
        }
    }
}

lynceus_core::export_filter!("dbn", Dbn);
