//! The JNI bridge: the native methods of the jar's classes.
//!
//! Invariants: it converts, calls the host and converts back, and has no logic of its own. No panic
//! leaves it. Java holds checked ids, never pointers. Nothing is kept per thread.

mod beliefs;
mod catalog;
mod exchange;
mod failure;
mod filters;
mod native;
mod sessions;
mod state;
