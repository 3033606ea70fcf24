use lynceus_abi::Span;
use lynceus_abi::filter::ActionResult;
use serde::{Deserialize, Serialize};

use crate::term::{Frame, FrameBuf, Term};

/// What a filter is given with each frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step<'a> {
    /// The tick that the frame belongs to. Ticks rise, nearly always by one.
    pub tick: u64,
    /// The percepts, as the filters before this one left them.
    pub frame: Frame<'a>,
    /// The percepts, as the sensors gave them.
    pub raw: Frame<'a>,
    /// The last corrected frame of the tick before.
    pub previous: Frame<'a>,
    /// The actions that belong to this tick and have ended. A later frame of the tick may add more.
    pub actions: Actions<'a>,
}

/// An action that has ended.
#[derive(Clone, Copy, Debug)]
pub struct Action<'a> {
    /// The action, such as `move(up)`.
    pub term: Term<'a>,
    /// False if the environment reported failure.
    pub succeeded: bool,
    /// The last corrected frame before the action started.
    pub before: Frame<'a>,
}

/// The actions of one tick, in the order in which they ended.
#[derive(Clone, Copy, Debug, Default)]
pub struct Actions<'a> {
    pub(crate) terms: Frame<'a>,
    pub(crate) results: &'a [ActionResult],
    pub(crate) before: Frame<'a>,
}

impl<'a> Actions<'a> {
    /// Each action.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Action<'a>> + Clone {
        self.terms.iter().zip(self.results).map(move |(term, result)| Action {
            term,
            succeeded: result.succeeded,
            before: self.before.slice(result.before.range()),
        })
    }
}

/// Owns [`Actions`]. Clearing it keeps its memory.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<(FrameBuf, bool)>", into = "Vec<(FrameBuf, bool)>")]
pub struct ActionLog {
    terms: FrameBuf,
    results: Vec<ActionResult>,
    before: FrameBuf,
}

impl ActionLog {
    /// Borrows the actions.
    #[inline]
    pub fn as_actions(&self) -> Actions<'_> {
        Actions {
            terms: self.terms.as_frame(),
            results: &self.results,
            before: self.before.as_frame(),
        }
    }

    /// Adds an action.
    pub fn push(&mut self, action: Action<'_>) {
        let start = self.before.len();
        self.terms.push(action.term);
        self.before.extend(action.before.iter());
        self.results.push(ActionResult {
            before: Span::new(start..self.before.len()),
            succeeded: action.succeeded,
        });
    }

    /// Removes all actions.
    #[inline]
    pub fn clear(&mut self) {
        self.terms.clear();
        self.results.clear();
        self.before.clear();
    }
}

// Saved, each action is its term followed by the frame before it.
impl From<ActionLog> for Vec<(FrameBuf, bool)> {
    fn from(log: ActionLog) -> Self {
        let saved = |action: Action<'_>| {
            let mut terms = FrameBuf::default();
            terms.extend([action.term].into_iter().chain(action.before.iter()));
            (terms, action.succeeded)
        };
        log.as_actions().iter().map(saved).collect()
    }
}

impl From<Vec<(FrameBuf, bool)>> for ActionLog {
    fn from(saved: Vec<(FrameBuf, bool)>) -> Self {
        let mut log = Self::default();
        for (terms, succeeded) in saved.iter().filter(|(terms, _)| !terms.is_empty()) {
            let terms = terms.as_frame();
            log.push(Action {
                term: terms.get(0),
                succeeded: *succeeded,
                before: terms.slice(1..terms.len()),
            });
        }
        log
    }
}

/// A state in which each frame of a tick replaces the one before as evidence.
///
/// ```
/// use lynceus_core::filter::PerTick;
///
/// let mut sum = PerTick::new(0);
/// *sum.redo(1) += 5;
/// *sum.redo(1) += 7; // the same tick: 5 is forgotten
/// *sum.redo(2) += 1;
/// assert_eq!(*sum.current(), 8);
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PerTick<S> {
    tick: Option<u64>,
    before: S,
    current: S,
}

impl<S: Clone> PerTick<S> {
    /// Starts from `state`.
    pub fn new(state: S) -> Self {
        Self { tick: None, before: state.clone(), current: state }
    }

    /// The state as it was when `tick` began, to be updated with the tick's latest frame.
    pub fn redo(&mut self, tick: u64) -> &mut S {
        if self.tick.replace(tick) == Some(tick) {
            self.current.clone_from(&self.before);
        } else {
            self.before.clone_from(&self.current);
        }
        &mut self.current
    }

    /// The state after the latest frame.
    pub fn current(&self) -> &S {
        &self.current
    }
}
