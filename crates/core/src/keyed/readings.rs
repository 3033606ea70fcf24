//! Finding a frame's readings, and the key of each.

use lynceus_abi::Span;

use super::engine::{Keyed, Knowledge};
use super::layout::{Channel, Places, Source};
use super::table::{NONE, UNSTARTED};
use super::warnings::Warning;
use super::watch::View;
use super::{KeyedFilter, Value};
use crate::filter::Step;
use crate::term::{Cell, Frame, Symbols, Term, Terms};

/// One percept or action that is a reading of one key.
pub(super) struct Sensed<R> {
    /// Its place in the frame; [`NONE`] for an action.
    pub percept: u32,
    pub channel: u32,
    pub pattern: u32,
    pub touch: u32,
    /// Its value, among [`Readings::values`].
    pub value: Span,
    pub reading: R,
    /// The first reading of its key and channel, which may be this one.
    pub leader: u32,
    /// For a leader, the leader of the key's next channel.
    pub next: u32,
    /// For a leader, whether another reading of its key and channel differs.
    pub disputed: bool,
}

/// The readings of the frame in hand. It is kept only for its memory.
pub(super) struct Readings<R> {
    pub list: Vec<Sensed<R>>,
    pub values: Vec<Cell>,
    pub key: Vec<Cell>,
}

impl<R> Default for Readings<R> {
    fn default() -> Self {
        Self { list: Vec::new(), values: Vec::new(), key: Vec::new() }
    }
}

impl<R> Readings<R> {
    /// The leader for `channel` among the readings that start at `first`.
    #[inline]
    pub fn leader(&self, first: u32, channel: u32) -> Option<u32> {
        let mut at = first;
        while at != NONE && self.list[at as usize].channel != channel {
            at = self.list[at as usize].next;
        }
        (at != NONE).then_some(at)
    }
}

impl<F: KeyedFilter> Keyed<F> {
    /// Lists the readings of `step`, and gives each key its reading of this tick.
    #[inline]
    pub(super) fn read<'a>(
        &self,
        known: &mut Knowledge<F>,
        step: &Step<'a>,
        tested: Frame<'_>,
        places: &mut Places<'a>,
        readings: &mut Readings<F::Reading>,
        symbols: &dyn Symbols,
    ) {
        readings.list.clear();
        readings.values.clear();
        // A channel that lacks part of the key speaks of known keys, so those come first.
        for &index in &self.reading_order {
            let channel = &self.layout.channels[index];
            if channel.spec.source == Source::Percept {
                for (at, term) in step.frame.iter().enumerate() {
                    self.read_term(
                        known,
                        (index, at as u32, term),
                        tested,
                        places,
                        readings,
                        symbols,
                    );
                }
            } else {
                for action in step.actions.iter().filter(|action| action.succeeded) {
                    self.read_term(
                        known,
                        (index, NONE, action.term),
                        tested,
                        places,
                        readings,
                        symbols,
                    );
                }
            }
        }
        let (entries, touches) = known.table.parts();
        for (at, sensed) in readings.list.iter().enumerate() {
            let touch = &mut touches[sensed.touch as usize];
            let channel = &self.layout.channels[sensed.channel as usize];
            if sensed.disputed {
                touch.frame.passes_raw |= channel.spec.reported;
                known.warnings.raise(Warning::Disputed, sensed.percept);
            } else if sensed.leader as usize == at {
                match &mut touch.reading {
                    Some(earlier) => self.filter.merge(earlier, &sensed.reading),
                    none => *none = Some(sensed.reading.clone()),
                }
                touch.stale = true;
                if channel.has_whole_key {
                    (touch.frame.sensed, touch.read_at) = (true, Some(step.tick));
                }
                if channel.spec.reported && sensed.percept != NONE {
                    let entry = &mut entries[touch.slot as usize];
                    let term = step.frame.get(sensed.percept as usize);
                    if channel.carries || term.is_annotated() || !entry.carried.is_empty() {
                        carry(&mut entry.carried, channel, term, &mut readings.key);
                    }
                }
            }
        }
        let Some(absence) = &self.absence else { return };
        for touch in touches
            .iter_mut()
            .filter(|touch| touch.frame.watched && !touch.frame.sensed && !touch.frame.passes_raw)
        {
            touch.stale |= touch.reading.as_ref() != Some(absence);
            (touch.reading, touch.read_at, touch.frame.sensed) =
                (Some(absence.clone()), Some(step.tick), true);
        }
    }

    #[inline(always)]
    fn read_term<'a>(
        &self,
        known: &mut Knowledge<F>,
        (index, percept, term): (usize, u32, Term<'a>),
        tested: Frame<'_>,
        places: &mut Places<'a>,
        readings: &mut Readings<F::Reading>,
        symbols: &dyn Symbols,
    ) {
        let channel = &self.layout.channels[index];
        let several_places = places.len() > 1;
        let Some(located) = self.layout.locate(channel, term, places) else {
            if several_places && channel.may_match(term) {
                known.warnings.raise(Warning::NoSinglePlace, percept);
            }
            return;
        };
        let start = readings.values.len();
        for term in channel.value.iter().filter_map(|&variable| located.bindings.get(variable)) {
            readings.values.extend(term.cells().iter().copied());
        }
        let cells = &readings.values[start..];
        let value = Value { channel: index, pattern: located.pattern, cells, symbols };
        let reading = self.filter.read(&value);
        if reading.is_none() {
            known.warnings.raise(Warning::Unreadable, percept);
        }
        let sensed = |reading| Sensed {
            percept,
            channel: index as u32,
            pattern: located.pattern as u32,
            touch: NONE,
            value: Span::new(start..readings.values.len()),
            reading,
            leader: NONE,
            next: NONE,
            disputed: false,
        };
        let sensed = reading.map(sensed);

        if !channel.has_whole_key {
            let Some(sensed) = sensed else { return };
            for slot in 0..known.table.keys.entries.len() {
                let mut parts =
                    self.layout.key.iter().zip(Terms::new(&known.table.keys.entries[slot].key));
                if parts.all(|(part, value)| part.agrees(located.bindings, value) != Some(false)) {
                    list(
                        known,
                        slot,
                        Sensed { reading: sensed.reading.clone(), ..sensed },
                        readings,
                    );
                }
            }
            return;
        }
        if self.layout.key_of(located.bindings, &mut readings.key).is_none() {
            return known.warnings.raise(Warning::NoKey, percept);
        }
        let found = known.table.keys.find(&readings.key);
        let is_in_view = match &self.view {
            View::Everywhere => true,
            View::Listed(_) => found
                .and_then(|slot| known.table.touch_of(slot))
                .is_some_and(|touch| touch.frame.watched),
            View::Tested(view) => view.holds(tested, &mut located.bindings.clone()),
        };
        match (sensed.filter(|_| is_in_view), found) {
            (Some(sensed), Some(slot)) => {
                known.census.repeats |= known.table.keys.entries[slot].known.tick != UNSTARTED;
                list(known, slot, sensed, readings);
            }
            (Some(sensed), None) => {
                if known.census.count_new_key(known.tick) {
                    known.warnings.raise(Warning::NeverRepeats, percept);
                }
                let slot = self.slot(known, &readings.key);
                list(known, slot, sensed, readings);
            }
            (None, Some(slot)) => known.table.touch(slot).frame.passes_raw |= channel.spec.reported,
            (None, None) => {}
        }
    }
}

/// Adds a reading of the key in `slot`, and compares it with any other of its channel.
#[inline(always)]
fn list<F: KeyedFilter>(
    known: &mut Knowledge<F>,
    slot: usize,
    mut sensed: Sensed<F::Reading>,
    readings: &mut Readings<F::Reading>,
) {
    let at = readings.list.len() as u32;
    let first = &mut known.table.touch(slot).frame.first_reading;
    match readings.leader(*first, sensed.channel) {
        Some(leader) => {
            sensed.leader = leader;
            let leader = &mut readings.list[leader as usize];
            leader.disputed |= leader.reading != sensed.reading;
        }
        None => (sensed.leader, sensed.next) = (at, std::mem::replace(first, at)),
    }
    sensed.touch = known.table.keys.entries[slot].touch;
    readings.list.push(sensed);
}

/// Keeps `reading` in place of the channel's last one.
fn carry(carried: &mut Box<[Cell]>, channel: &Channel, reading: Term<'_>, scratch: &mut Vec<Cell>) {
    scratch.clear();
    scratch
        .extend(Terms::new(carried).filter(|&term| !channel.may_match(term)).flat_map(Term::cells));
    scratch.extend(reading.cells());
    if carried.len() == scratch.len() {
        carried.copy_from_slice(scratch);
    } else {
        *carried = scratch.as_slice().into();
    }
}
