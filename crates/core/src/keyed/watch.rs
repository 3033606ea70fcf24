//! Which keys are in view, and what silence has taught of those that were never reported.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::KeyedFilter;
use super::engine::{Keyed, Knowledge};
use super::layout::{Layout, Places};
use super::setup::{condition, unbound};
use super::table::{Dated, NONE, UNSTARTED};
use super::warnings::Warning;
use crate::config::{Config, ConfigError};
use crate::term::{Bindings, Cell, Condition, Frame, FrameBuf};

/// How many changes of view are remembered for keys that were never reported.
const MAX_VIEWS: usize = 1 << 14;

pub(super) enum View {
    Everywhere,
    /// Solving the condition lists the keys in view.
    Listed(Condition),
    /// The condition can only test a key, as a radius does.
    Tested(Condition),
}

impl View {
    pub fn new(
        text: Option<&str>,
        layout: &mut Layout,
        config: &mut Config<'_>,
    ) -> Result<Self, ConfigError> {
        let Some(text) = text else { return Ok(Self::Everywhere) };
        let view = condition("in_view", text, &mut layout.scope, config)?;
        if view.binds(layout.from_context).is_ok_and(|bound| (layout.in_key - bound).is_empty()) {
            return Ok(Self::Listed(view));
        }
        view.binds(layout.from_context | layout.in_key)
            .map_err(|variable| unbound("in_view", &layout.scope, variable))?;
        Ok(Self::Tested(view))
    }
}

/// The percepts that decide what is in view: those for `in_view`, and those for `context`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Outlook {
    pub view: FrameBuf,
    pub context: FrameBuf,
}

/// Ticks with one outlook.
#[derive(Serialize, Deserialize)]
struct Stay {
    outlook: Outlook,
    first_tick: u64,
    ticks: u64,
    /// The rules for all keys that applied before its first tick.
    rules: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Unseen<S> {
    /// The state of a key that was never reported, when the tick began.
    pub known: Dated<S>,
    /// The rules for all keys that have applied in this tick.
    pub rules: Vec<usize>,
    /// For [`View::Tested`], where each such key has a past of its own.
    history: VecDeque<Stay>,
}

impl<S> Unseen<S> {
    pub fn new(state: S) -> Self {
        Self {
            known: Dated { state, tick: UNSTARTED },
            rules: Vec::new(),
            history: VecDeque::new(),
        }
    }
}

impl<F: KeyedFilter> Keyed<F> {
    /// Whether a tested view holds for `key` from one of `places`.
    pub(super) fn sees(
        &self,
        view: &Condition,
        key: &[Cell],
        frame: Frame<'_>,
        places: &[Bindings<'_>],
    ) -> bool {
        places.iter().any(|place| {
            let mut bindings = place.clone();
            bindings.keep(self.layout.from_context);
            self.layout.solve_key(key, &mut bindings) && view.holds(frame, &mut bindings)
        })
    }

    /// Marks the keys that are in view in this frame.
    #[inline]
    pub(super) fn watch(
        &self,
        known: &mut Knowledge<F>,
        raw: Frame<'_>,
        tested: Frame<'_>,
        places: &Places<'_>,
        key: &mut Vec<Cell>,
    ) {
        match &self.view {
            View::Listed(view) => {
                for place in places {
                    view.solve(raw, &mut place.clone(), |bindings| {
                        if self.layout.key_of(bindings, key).is_some() {
                            let slot = self.slot(known, key);
                            known.table.touch(slot).frame.watched = true;
                        }
                        false
                    });
                }
            }
            _ if self.absence.is_none() => {}
            view => {
                for slot in 0..known.table.keys.entries.len() {
                    let key = &known.table.keys.entries[slot].key;
                    if !matches!(view, View::Tested(view) if !self.sees(view, key, tested, places))
                    {
                        known.table.touch(slot).frame.watched = true;
                    }
                }
            }
        }
    }

    /// The state, when the tick began, of a key that is not in the table.
    pub(super) fn unseen_state(&self, unseen: &Unseen<F::State>, key: &[Cell]) -> Dated<F::State> {
        let (View::Tested(view), Some(oldest)) = (&self.view, unseen.history.front()) else {
            return unseen.known.clone();
        };
        let mut known = Dated { state: self.filter.start(), tick: oldest.first_tick };
        for stay in &unseen.history {
            self.apply_to_unseen(&stay.rules, stay.first_tick, &mut known);
            let places = self.layout.places(stay.outlook.context.as_frame());
            if !self.sees(view, key, stay.outlook.view.as_frame(), &places) {
                continue;
            }
            for tick in stay.first_tick..stay.first_tick + stay.ticks {
                let before = known.state.clone();
                self.miss(&mut known, tick, self.absence.as_ref());
                if tick > stay.first_tick && self.filter.indistinguishable(&before, &known.state) {
                    break;
                }
            }
            known.tick = stay.first_tick + stay.ticks - 1;
        }
        known
    }

    fn miss(&self, known: &mut Dated<F::State>, tick: u64, absence: Option<&F::Reading>) {
        let ticks = known.ticks_until(tick);
        self.filter.step(&mut known.state, ticks, absence);
        absence.inspect(|absence| self.filter.settle(&mut known.state, absence));
        known.tick = tick;
    }

    /// Ends `tick` for the keys that were never reported.
    #[inline]
    pub(super) fn end_unseen_tick(&self, known: &mut Knowledge<F>, outlook: &Outlook) {
        let Some(absence) = &self.absence else { return };
        let (unseen, tick) = (&mut known.unseen, known.tick);
        let rules = std::mem::take(&mut unseen.rules);
        self.apply_to_unseen(&rules, tick, &mut unseen.known);
        self.miss(
            &mut unseen.known,
            tick,
            matches!(self.view, View::Everywhere).then_some(absence),
        );
        if matches!(self.view, View::Tested(_)) {
            match unseen.history.back_mut() {
                Some(stay)
                    if rules.is_empty()
                        && stay.outlook == *outlook
                        && stay.first_tick + stay.ticks == tick =>
                {
                    stay.ticks += 1
                }
                _ => unseen.history.push_back(Stay {
                    outlook: outlook.clone(),
                    first_tick: tick,
                    ticks: 1,
                    rules,
                }),
            }
            let has_faded = unseen.history.front().is_some_and(|stay| self.has_faded(stay, tick));
            if has_faded || unseen.history.len() > MAX_VIEWS {
                unseen.history.pop_front();
                if !has_faded {
                    known.warnings.raise(Warning::ViewsForgotten, NONE);
                }
            }
        }
    }

    /// Whether by `tick` it no longer matters that a key was absent during `stay`, nor that it was
    /// watched at all so long ago.
    fn has_faded(&self, stay: &Stay, tick: u64) -> bool {
        let last = stay.first_tick + stay.ticks - 1;
        let unwatched = Dated { state: self.filter.start(), tick: last };
        let mut absent = Dated { tick: stay.first_tick.saturating_sub(1), ..unwatched.clone() };
        self.apply_to_unseen(&stay.rules, stay.first_tick, &mut absent);
        self.miss(&mut absent, last, self.absence.as_ref());
        let now = self.caught_up(&unwatched, tick);
        tick > last
            && self.filter.indistinguishable(&self.caught_up(&absent, tick), &now)
            && self.filter.indistinguishable(&now, &self.caught_up(&unwatched, tick + 1))
    }
}
