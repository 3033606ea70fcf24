//! AgentSpeak terms and the plugin interfaces of Lynceus.
//!
//! Invariants: this crate computes on values. It knows nothing of Java, model files or any one
//! plugin, and it is all that a plugin depends on.

pub mod saved;
pub mod term;
