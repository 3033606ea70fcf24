//! Signs that a model does not fit its percepts, each told once.

use serde::{Deserialize, Serialize};

use crate::filter::Corrections;
use crate::term::{Frame, Symbols};

#[derive(Clone, Copy)]
pub(super) enum Warning {
    Unreadable,
    Disputed,
    Restarted,
    NoKey,
    NoSinglePlace,
    NeverRepeats,
    ViewsForgotten,
}

impl Warning {
    /// What it is about when that is no percept.
    fn subject(self) -> &'static str {
        if matches!(self, Self::ViewsForgotten) { "`in_view`" } else { "a reading" }
    }

    fn message(self) -> &'static str {
        match self {
            Self::Unreadable => {
                "its value is not one that the filter takes, so it passes unchanged and is no \
                 evidence; if it is a real value, add it to the model"
            }
            Self::Disputed => {
                "one frame has several different readings of its key, so they pass unchanged and \
                 are no evidence; if they are about different things, name the variable that tells \
                 them apart"
            }
            Self::Restarted => {
                "the model calls this reading impossible, so its key starts again; allow for some \
                 noise or change"
            }
            Self::NoKey => {
                "`key` gives it no number, so it passes unchanged; check the percept and `context`"
            }
            Self::NoSinglePlace => {
                "`context` has several solutions and not exactly one fits, so it passes unchanged; \
                 narrow `context`"
            }
            Self::ViewsForgotten => {
                "the oldest views are being forgotten, so a key that was never reported loses what \
                 its absence in them taught; to keep that, let `in_view` list the keys with a \
                 percept such as `cell(X, Y, _)`"
            }
            Self::NeverRepeats => {
                "no key has been read twice, so there is nothing to correct from; if a variable of \
                 the pattern is a time or a measurement, write `_` in its place"
            }
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Warnings {
    raised: u8,
    /// Those not yet told, each with the place of the percept that caused it.
    #[serde(skip)]
    due: Vec<(Warning, u32)>,
}

impl Warnings {
    #[inline]
    pub fn raise(&mut self, warning: Warning, percept: u32) {
        if self.raised >> warning as u8 & 1 == 0 {
            self.raised |= 1 << warning as u8;
            self.due.push((warning, percept));
        }
    }

    #[inline]
    pub fn tell(&mut self, frame: Frame<'_>, symbols: &dyn Symbols, out: &mut Corrections) {
        if !self.due.is_empty() {
            self.tell_due(frame, symbols, out);
        }
    }

    #[cold]
    fn tell_due(&mut self, frame: Frame<'_>, symbols: &dyn Symbols, out: &mut Corrections) {
        for (warning, percept) in self.due.drain(..) {
            let percept =
                frame.iter().nth(percept as usize).map(|percept| percept.to_text(symbols));
            let subject: String =
                percept.as_deref().unwrap_or(warning.subject()).chars().take(120).collect();
            out.warn(&format!("{subject}: {}", warning.message()));
        }
    }
}

/// Notices keys that never come back.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Census {
    pub repeats: bool,
    ticks_with_new_keys: u32,
    last_tick: u64,
}

impl Census {
    /// Counts a new key, and says whether it has now been only new keys for a long time.
    pub fn count_new_key(&mut self, tick: u64) -> bool {
        let is_new_tick = std::mem::replace(&mut self.last_tick, tick) != tick;
        self.ticks_with_new_keys = self.ticks_with_new_keys.saturating_add(is_new_tick.into());
        !self.repeats && self.ticks_with_new_keys >= 50
    }
}
