//! AgentSpeak terms and the plugin interfaces of Lynceus.
//!
//! Invariants: this crate computes on values. It knows nothing of Java, model files or any one
//! plugin, and it is all that a plugin depends on.

pub mod abi;
pub mod beliefs;
pub mod config;
pub mod filter;
pub mod fit;
pub mod keyed;
pub mod kit;
pub mod per_variable;
pub mod saved;
pub mod term;

/// Any error. Text converts into it: `Err("no beacon".into())`.
pub type Error = Box<dyn std::error::Error + Send + Sync>;
