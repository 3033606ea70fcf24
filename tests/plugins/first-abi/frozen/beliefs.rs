//! Belief revision. Formulae are runs of 32-bit codes, as `lynceus_core::beliefs::Formula` describes.

use abi_stable::StableAbi;
use abi_stable::std_types::{RResult, RSlice, RString, RVec};

use crate::{Handle, Outcome, Settings, SymbolCalls};

/// A body of evidence is used by one thread at a time. An empty formula stands for any.
#[repr(C)]
#[derive(StableAbi)]
#[sabi(kind(Prefix), missing_field(option))]
pub struct BeliefCalls {
    pub new: unsafe extern "C" fn(Settings<'_>, SymbolCalls) -> Outcome<Handle>,
    pub drop_beliefs: unsafe extern "C" fn(Handle),
    /// Takes formulae, one after another, and a mass for each.
    pub add: unsafe extern "C" fn(
        Handle,
        RSlice<'_, u32>,
        RSlice<'_, f64>,
        Speaker,
    ) -> Reply<RVec<Claim>>,
    /// The source may be [`ANY_SOURCE`].
    pub retract: unsafe extern "C" fn(Handle, RSlice<'_, u32>, u32) -> Reply<RVec<Claim>>,
    pub one_of: unsafe extern "C" fn(Handle, RSlice<'_, u32>) -> Reply<RVec<Claim>>,
    pub set_reliability: unsafe extern "C" fn(Handle, u32, f64) -> Reply<()>,
    /// Gives belief, plausibility and conflict.
    pub query: unsafe extern "C" fn(Handle, RSlice<'_, u32>) -> Reply<[f64; 3]>,
    pub explain: unsafe extern "C" fn(Handle, RSlice<'_, u32>) -> Reply<RVec<Piece>>,
    pub combined: unsafe extern "C" fn(Handle) -> Reply<Masses>,
    pub changes: unsafe extern "C" fn(Handle) -> Reply<Changes>,
    pub save: unsafe extern "C" fn(Handle) -> Reply<RVec<u8>>,
    #[sabi(last_prefix_field)]
    pub restore: unsafe extern "C" fn(Handle, RSlice<'_, u8>) -> Reply<()>,
}

pub const ANY_SOURCE: u32 = u32::MAX;

pub type Reply<T> = RResult<T, Refusal>;

#[repr(C)]
#[derive(StableAbi)]
pub struct Refusal {
    /// One of the constants below. Any other is a fault of the plugin.
    pub kind: u32,
    pub message: RString,
}

impl Refusal {
    pub const FAULT: u32 = 0;
    pub const INVALID: u32 = 1;
    pub const TOTAL_CONFLICT: u32 = 2;
    pub const TOO_HARD: u32 = 3;
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy)]
pub struct Speaker {
    pub source: u32,
    /// 0 to replace, 1 to accumulate, 2 for a plain belief.
    pub stance: u32,
}

#[repr(C)]
#[derive(StableAbi)]
pub struct Masses {
    pub codes: RVec<u32>,
    pub masses: RVec<f64>,
}

#[repr(C)]
#[derive(StableAbi)]
pub struct Piece {
    pub masses: Masses,
    pub speaker: Speaker,
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy)]
pub struct Claim {
    pub literal: u32,
    pub source: u32,
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy)]
pub struct Change {
    pub bel: f64,
    pub literal: u32,
    pub accepted: bool,
    pub crossed: bool,
}

#[repr(C)]
#[derive(StableAbi)]
pub struct Undecided {
    pub atom: u32,
    pub cause: Refusal,
}

#[repr(C)]
#[derive(StableAbi)]
pub struct Changes {
    pub literals: RVec<Change>,
    pub undecided: RVec<Undecided>,
}
