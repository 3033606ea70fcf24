//! Fitting a filter's numbers to recordings.

use abi_stable::StableAbi;
use abi_stable::std_types::{ROption, RString};

use crate::filter::{Frame, Step};
use crate::{Handle, Outcome, Settings, SymbolCalls};

/// A learner is used by one thread at a time, and always with the same symbols.
#[repr(C)]
#[derive(StableAbi)]
#[sabi(kind(Prefix), missing_field(option))]
pub struct FitCalls {
    /// None if the filter that these settings ask for has nothing to fit.
    pub new: unsafe extern "C" fn(Settings<'_>, SymbolCalls) -> Outcome<ROption<Handle>>,
    pub drop_learner: unsafe extern "C" fn(Handle),
    pub observe: unsafe extern "C" fn(Handle, &Lesson<'_>, SymbolCalls) -> Outcome<()>,
    /// The fitted settings and the notes on them, as JSON.
    #[sabi(last_prefix_field)]
    pub finish: unsafe extern "C" fn(Handle, SymbolCalls, Progress) -> Outcome<RString>,
}

#[repr(C)]
#[derive(StableAbi)]
pub struct Lesson<'a> {
    pub step: Step<'a>,
    pub truth: ROption<Frame<'a>>,
    pub is_first: bool,
}

/// The host's ear for the share of the work that is done, lent for one call.
#[repr(C)]
#[derive(StableAbi, Clone, Copy)]
pub struct Progress {
    pub listener: Handle,
    pub tell: unsafe extern "C" fn(Handle, f64),
}
