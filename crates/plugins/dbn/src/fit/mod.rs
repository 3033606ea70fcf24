//! `lynceus learn` for percepts with a few values, and for those that are present or absent.
//!
//! A key's history becomes chains of small numbers, and one model is fitted to those of all keys.

mod chain;
mod discrete;
mod em;
mod pass;
mod presence;
mod problem;
mod square;
mod supervised;
mod task;
mod tune;
mod unsupervised;

pub use chain::normalised;
pub use discrete::DiscreteLearner;
pub use em::{MAX_ROUNDS, SETTLED};
pub use presence::PresenceLearner;
pub use task::rows;
