//! Dempster-Shafer degrees of belief, after Kwisthout & Dastani, *Modelling Uncertainty in Agent
//! Programming*.
//!
//! [`DempsterShafer`] is the plugin. Every answer is exact, or an error: it never approximates.
//! [`MassFunction`] is the textbook theory on bit sets, usable on its own.

mod bdd;
mod calculus;
mod choice;
mod circuit;
mod diagram;
mod frame;
mod mass;
mod monotone;
mod plan;
mod solver;
mod support;
mod weight;

pub use calculus::{DempsterShafer, Settings};
pub use mass::{MassFunction, Rule, Subset};

lynceus_core::export_beliefs!("ds", DempsterShafer);
