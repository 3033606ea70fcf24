//! The `dbn` plugin: exact Bayesian filtering of percepts that have a few possible values.
//!
//! Invariants: it depends on `lynceus-core` alone, as a stranger's plugin would. Keys, ticks and
//! actions are core's business; this crate knows only one key's distribution.

mod chances;
mod discrete;
mod fit;
mod hmm;
mod matrix;
pub mod network;
mod presence;
mod scratch;
mod small;
mod summary;
mod transition;
mod values;

pub use hmm::{Belief, Hmm};
use lynceus_core::config::{Config, ConfigError};
use lynceus_core::filter::{AnyFilter, FilterFactory};
use lynceus_core::fit::Learning;
use lynceus_core::keyed::{self, Keyed};

/// Chooses the kind of filter by the settings that are there.
struct Dbn;

enum Kind {
    Network,
    Discrete,
    Presence,
}

impl Kind {
    fn of(config: &Config<'_>) -> Self {
        let has_any = |keys: &[&str]| keys.iter().any(|key| config.has(key));
        if has_any(&["network", "observe", "report"]) {
            Self::Network
        } else if has_any(&["value", "values", "noise", "confusion"]) {
            Self::Discrete
        } else {
            Self::Presence
        }
    }
}

impl FilterFactory for Dbn {
    fn build(config: &mut Config<'_>) -> Result<AnyFilter, ConfigError> {
        match Kind::of(config) {
            Kind::Network => Keyed::<network::Network>::build(config),
            Kind::Discrete => Keyed::<discrete::Discrete>::build(config),
            Kind::Presence => Keyed::<presence::Presence>::build(config),
        }
    }

    fn build_learner(config: &mut Config<'_>) -> Learning {
        match Kind::of(config) {
            Kind::Network => keyed::learner::<network::NetworkLearner>(config),
            Kind::Discrete => keyed::learner::<fit::DiscreteLearner>(config),
            Kind::Presence => keyed::learner::<fit::PresenceLearner>(config),
        }
    }
}

lynceus_core::export_filter!("dbn", Dbn);
