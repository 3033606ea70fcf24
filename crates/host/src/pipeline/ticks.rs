//! Which tick a frame belongs to.

use lynceus_core::term::{Frame, FrameBuf};
use serde::{Deserialize, Serialize};

use crate::model::Matcher;

/// The percepts that matched a pattern when it was last looked for.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Sighting {
    last: FrameBuf,
    #[serde(skip)]
    now: FrameBuf,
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
        for percept in frame.iter() {
            if matcher.matches(percept) {
                self.now.push(percept.bare());
            }
        }
        let (now, last) = (self.now.as_frame(), self.last.as_frame());
        let is_new = match (now.len(), last.len()) {
            (0, _) => return Seen::Nothing,
            (1, 1) => self.now != self.last,
            _ => {
                let last: foldhash::HashSet<_> = last.iter().collect();
                now.iter().any(|percept| !last.contains(&percept))
            }
        };
        std::mem::swap(&mut self.last, &mut self.now);
        if is_new { Seen::New } else { Seen::Same }
    }

    pub fn forget(&mut self) {
        self.last.clear();
    }
}
