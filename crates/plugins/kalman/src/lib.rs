//! The `kalman` plugin: Kalman filters for percepts that carry numbers.
//!
//! Invariants: it depends on `lynceus-core` alone, as a stranger's plugin would. The variables of
//! a percept are filtered independently, and any number of silent ticks costs as much as one.

mod axis;
mod filter;
mod fit;
mod gaussian;
mod settings;
mod summary;

use lynceus_core::keyed::Keyed;

lynceus_core::export_filter!("kalman", Keyed<filter::Kalman>);
