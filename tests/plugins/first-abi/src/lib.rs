//! A plugin as it was built against ABI 1.0: it doubles the number in each `f(N)`, and adds `old`.
//!
//! It uses nothing of today's Lynceus. Never change it or `frozen/`: if it stops working, so have
//! other people's plugins.

#[path = "../frozen/lib.rs"]
mod frozen;

use std::sync::OnceLock;

use abi_stable::StableAbi;
use abi_stable::prefix_type::PrefixTypeTrait;
use abi_stable::std_types::{RErr, RNone, ROk, ROption, RSlice, RSome, RStr, RString, RVec};
use frozen::filter::{Edit, Edits, Estimates, FilterCalls, Step};
pub use frozen::*;

/// The cells from here up are not numbers. With a symbol in its low half, this one is an atom.
const ATOM: u64 = 0xFFF8 << 48;
const ONE_ARGUMENT: u64 = ATOM | 1 << 32;

#[derive(Default)]
struct State {
    cells: Vec<u64>,
    edits: Vec<Edit>,
}

/// Its entry point.
#[unsafe(no_mangle)]
pub extern "C" fn lynceus_plugin_first_abi() -> *const Entry {
    static ENTRY: OnceLock<Entry> = OnceLock::new();
    ENTRY.get_or_init(|| {
        let fit = fit::FitCalls { new: no_learner, drop_learner: ignore, observe, finish };
        let calls = FilterCalls {
            new,
            drop_filter: ignore,
            describe,
            start,
            restore,
            drop_state,
            correct,
            estimates,
            save,
            fit: fit.leak_into_prefix(),
        };
        let module = Module {
            name: "first".into(),
            version: "0.1.0".into(),
            filter: RSome(calls.leak_into_prefix()),
            beliefs: RNone,
        };
        let (layout, module) = (Some(Module_Ref::LAYOUT), module.leak_into_prefix());
        Entry { major: MAJOR, minor: MINOR, layout, module }
    })
}

extern "C" fn new(settings: Settings<'_>, _: SymbolCalls) -> Outcome<Handle> {
    if settings.json.as_str() == r#"{"percept":"x(V)"}"# {
        return ROk(std::ptr::null_mut());
    }
    RErr(Failure { key: vec!["percept".into()].into(), message: "expected x(V) alone".into() })
}

extern "C" fn describe(_: Handle) -> Outcome<RString> {
    ROk(r#"{"summary": "Doubles.", "corrects": [{"patterns": ["x(V)"], "value": ["V"]}]}"#.into())
}

extern "C" fn start(_: Handle, _: RStr<'_>) -> Outcome<Handle> {
    ROk(Box::into_raw(Box::<State>::default()).cast())
}

extern "C" fn restore(filter: Handle, _: RSlice<'_, u8>, _: SymbolCalls) -> Outcome<Handle> {
    start(filter, "".into())
}

unsafe extern "C" fn drop_state(state: Handle) {
    // SAFETY: the host gives back what `start` made, once.
    drop(unsafe { Box::from_raw(state.cast::<State>()) });
}

unsafe extern "C" fn correct(
    state: Handle,
    step: &Step<'_>,
    symbols: SymbolCalls,
) -> Outcome<Edits<'static>> {
    // SAFETY: the state is live and this thread's, and the symbols are lent for the call.
    let (State { cells, edits }, old) =
        unsafe { (&mut *state.cast::<State>(), (symbols.intern)(symbols.table, "old".into())) };
    *cells = vec![ATOM | u64::from(old)];
    *edits = vec![Edit { percept: Edit::ADD, cells: Span::new(0..1) }];
    for (percept, span) in (0..).zip(step.frame.percepts) {
        if let [head, number @ ..ATOM] = step.frame.cells.as_slice()[span.range()]
            && head >> 32 == ONE_ARGUMENT >> 32
        {
            edits.push(Edit { percept, cells: Span::new(cells.len()..cells.len() + 2) });
            cells.extend([head, (2.0 * f64::from_bits(number)).to_bits()]);
        }
    }
    ROk(Edits { cells: cells[..].into(), edits: edits[..].into(), warnings: "".into() })
}

extern "C" fn estimates(
    _: Handle,
    _: RSlice<'_, u64>,
    _: SymbolCalls,
) -> Outcome<Estimates<'static>> {
    ROk(Estimates { cells: RSlice::EMPTY, numbers: RSlice::EMPTY, estimates: RSlice::EMPTY })
}

extern "C" fn save(_: Handle, _: SymbolCalls) -> Outcome<RVec<u8>> {
    ROk(RVec::new())
}

extern "C" fn ignore(_: Handle) {}

extern "C" fn no_learner(_: Settings<'_>, _: SymbolCalls) -> Outcome<ROption<Handle>> {
    ROk(RNone)
}

extern "C" fn observe(_: Handle, _: &fit::Lesson<'_>, _: SymbolCalls) -> Outcome<()> {
    ROk(())
}

extern "C" fn finish(_: Handle, _: SymbolCalls, _: fit::Progress) -> Outcome<RString> {
    ROk("{}".into())
}
