//! Which tick a frame belongs to.

use lynceus_core::term::Frame;
use serde::{Deserialize, Serialize};

use super::course::Slot;
use crate::model::Matcher;

/// The percepts that matched a pattern when it was last looked for.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Sighting {
    last: Slot,
    #[serde(skip)]
    now: Slot,
}

/// What a frame has of the percepts that match a pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Seen {
    Nothing,
    Same,
    /// One that was not there last time. An environment may add the new step before it removes the
    /// old, so losing one is no change.
    New,
}

impl Sighting {
    /// Looks in `frame`. Finding nothing does not count as a look.
    #[inline]
    pub fn look(&mut self, matcher: &Matcher, frame: Frame<'_>) -> Seen {
        self.now.clear();
        let mut found = None;
        for percept in frame.iter().filter(|&percept| matcher.matches(percept)) {
            self.now.push(*found.insert(percept.bare()));
        }
        let Some(found) = found else { return Seen::Nothing };
        let (now, last) = (self.now.as_frame(), self.last.as_frame());
        let is_new = if (now.len(), last.len()) == (1, 1) {
            found.cells().iter().ne(last.get(0).cells())
        } else {
            let last: foldhash::HashSet<_> = last.iter().collect();
            now.iter().any(|percept| !last.contains(&percept))
        };
        std::mem::swap(&mut self.last, &mut self.now);
        if is_new { Seen::New } else { Seen::Same }
    }

    pub fn forget(&mut self) {
        self.last.clear();
    }
}
