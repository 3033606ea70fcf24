//! Percept correction. Terms are runs of 64-bit cells, as `lynceus_core::term::Cell` describes.

use abi_stable::StableAbi;
use abi_stable::std_types::{RSlice, RStr, RString, RVec};

use crate::{Handle, Outcome, Settings, Span, SymbolCalls};

/// A filter is shared by threads and never changed. A state is used by one thread at a time, and
/// keeps its filter alive.
#[repr(C)]
#[derive(StableAbi)]
#[sabi(kind(Prefix), missing_field(option))]
pub struct FilterCalls {
    pub new: unsafe extern "C" fn(Settings<'_>, SymbolCalls) -> Outcome<Handle>,
    pub drop_filter: unsafe extern "C" fn(Handle),
    /// The filter's description, as JSON.
    pub describe: unsafe extern "C" fn(Handle) -> Outcome<RString>,
    /// A new state for the named agent.
    pub start: unsafe extern "C" fn(Handle, RStr<'_>) -> Outcome<Handle>,
    pub restore: unsafe extern "C" fn(Handle, RSlice<'_, u8>, SymbolCalls) -> Outcome<Handle>,
    pub drop_state: unsafe extern "C" fn(Handle),
    /// The edits stay valid until the next call on this state.
    pub correct: unsafe extern "C" fn(Handle, &Step<'_>, SymbolCalls) -> Outcome<Edits<'static>>,
    /// Estimates for the percepts like the given term or, if it is empty, for those in view. They
    /// stay valid until the next call on this state.
    pub estimates:
        unsafe extern "C" fn(Handle, RSlice<'_, u64>, SymbolCalls) -> Outcome<Estimates<'static>>,
    pub save: unsafe extern "C" fn(Handle, SymbolCalls) -> Outcome<RVec<u8>>,
    #[sabi(last_prefix_field)]
    pub fit: crate::fit::FitCalls_Ref,
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy)]
pub struct Frame<'a> {
    pub cells: RSlice<'a, u64>,
    pub percepts: RSlice<'a, Span>,
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug)]
pub struct ActionResult {
    /// Its percepts among [`Step::before_actions`].
    pub before: Span,
    pub succeeded: bool,
}

#[repr(C)]
#[derive(StableAbi)]
pub struct Step<'a> {
    pub tick: u64,
    pub frame: Frame<'a>,
    pub raw: Frame<'a>,
    pub previous: Frame<'a>,
    pub actions: Frame<'a>,
    pub results: RSlice<'a, ActionResult>,
    pub before_actions: Frame<'a>,
}

/// Replaces a percept with the term in `cells`, or removes it if there are none.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug)]
pub struct Edit {
    /// A place in [`Step::frame`], or [`Edit::ADD`].
    pub percept: u32,
    pub cells: Span,
}

impl Edit {
    pub const ADD: u32 = u32::MAX;
}

#[repr(C)]
#[derive(StableAbi)]
pub struct Edits<'a> {
    pub cells: RSlice<'a, u64>,
    pub edits: RSlice<'a, Edit>,
    /// One warning a line.
    pub warnings: RStr<'a>,
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug)]
pub struct Estimate {
    pub percept: Span,
    /// One probability or, if `is_deviation`, a standard deviation for each number.
    pub numbers: Span,
    /// Estimates of one group exclude each other.
    pub group: u32,
    pub is_deviation: bool,
}

#[repr(C)]
#[derive(StableAbi)]
pub struct Estimates<'a> {
    pub cells: RSlice<'a, u64>,
    pub numbers: RSlice<'a, f64>,
    pub estimates: RSlice<'a, Estimate>,
}
