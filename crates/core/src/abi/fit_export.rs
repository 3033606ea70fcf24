//! The plugin's side of fitting. The calls are unsafe under the contract of `filter_export`.

use abi_stable::prefix_type::PrefixTypeTrait;
use abi_stable::std_types::{ROption, RString};
use lynceus_abi::fit::{self as abi, FitCalls, FitCalls_Ref, Progress};
use lynceus_abi::{Handle, Outcome, Settings, SymbolCalls};

use super::filter_export::{frame, step};
use super::guard::{drop_handle, guard, into_handle, with_config};
use super::symbols::Lent;
use crate::config::Config;
use crate::filter::FilterFactory;
use crate::fit::{Learner, Lesson};

type Boxed = Box<dyn Learner>;

pub(super) fn fit_calls<F: FilterFactory>() -> FitCalls_Ref {
    FitCalls { new: new::<F>, drop_learner: drop_handle::<Boxed>, observe, finish }
        .leak_into_prefix()
}

unsafe extern "C" fn new<F: FilterFactory>(
    settings: Settings<'_>,
    symbols: SymbolCalls,
) -> Outcome<ROption<Handle>> {
    let build = |mut config: Config<'_>| {
        Ok(F::build_learner(&mut config)?.map(into_handle::<Boxed>).into())
    };
    // SAFETY: the module's contract.
    guard(|| unsafe { with_config(settings, symbols, build) })
}

unsafe extern "C" fn observe(
    learner: Handle,
    lesson: &abi::Lesson<'_>,
    symbols: SymbolCalls,
) -> Outcome<()> {
    // SAFETY: the module's contract.
    let (learner, mut symbols) = unsafe { (&mut *learner.cast::<Boxed>(), Lent::new(symbols)) };
    let truth = lesson.truth.into_option().map(frame);
    let lesson = Lesson { step: step(&lesson.step), truth, is_first: lesson.is_first };
    guard(|| learner.observe(&lesson, &mut symbols))
}

unsafe extern "C" fn finish(
    learner: Handle,
    symbols: SymbolCalls,
    progress: Progress,
) -> Outcome<RString> {
    // SAFETY: the module's contract.
    let (learner, mut symbols) = unsafe { (&mut *learner.cast::<Boxed>(), Lent::new(symbols)) };
    // SAFETY: the listener is lent for this call.
    let mut tell = |share| unsafe { (progress.tell)(progress.listener, share) };
    guard(|| Ok(serde_json::to_string(&learner.finish(&mut symbols, &mut tell)?)?.into()))
}
