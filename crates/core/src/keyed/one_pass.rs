//! The usual frame, in one pass: it begins a tick, and has one plain percept for each of its keys.
//!
//! The engine otherwise lists all readings before it steps any key, since a later one may add to a
//! key's evidence or dispute it. Here each percept is stepped and corrected as it is met, and the
//! first that is out of the ordinary takes the whole pass back.

use super::engine::{Keyed, KeyedState};
use super::layout::Source;

use super::table::InFrame;
use super::warnings::Warning;
use super::watch::View;
use super::{KeyedFilter, Observed, Value};
use crate::Error;
use crate::filter::{Corrections, Step};
use crate::term::Symbols;

impl<F: KeyedFilter> Keyed<F> {
    /// Whether a key's state can depend on nothing in a frame but its own percept, and gains
    /// nothing from being stepped together with others.
    pub(super) fn suits_one_pass(&self) -> bool {
        let [channel] = &self.layout.channels[..] else { return false };
        (channel.spec.source, channel.spec.reported) == (Source::Percept, true)
            && channel.in_place.is_some()
            && matches!(self.view, View::Everywhere)
            && self.absence.is_none()
            && !self.layout.always_on
            && !self.rules.iter().any(|rule| rule.moves_keys())
            && !self.filter.advance_together(std::iter::empty())
    }

    /// Corrects the first frame of a tick, or says that it has not.
    #[inline]
    pub(super) fn correct_in_one_pass(
        &self,
        state: &mut KeyedState<F>,
        step: &Step<'_>,
        symbols: &dyn Symbols,
        out: &mut Corrections,
    ) -> Result<bool, Error> {
        if !self.rules.is_empty() {
            self.apply_rules(&mut state.known, step, &mut state.readings.key);
        }

        if !self.pass(state, step, symbols, out) {
            out.clear();

            for touch in state.known.table.parts().1 {
                (touch.reading, touch.stale, touch.frame) = (None, true, InFrame::NOTHING);
            }
            return Ok(false);
        }
        let KeyedState { known, readings, written, .. } = state;
        let channel = &self.layout.channels[0];
        if channel.carries {
            let (entries, touches) = known.table.parts();
            for touch in touches.iter().filter(|touch| touch.frame.sensed) {
                let percept = step.frame.get(touch.frame.percept as usize);
                channel.carry(
                    &mut entries[touch.slot as usize].carried,
                    percept,
                    &mut readings.key,
                );
            }
        }
        if self.hold > 0 {
            self.step_stale(known);
            let places = self.layout.places(step.frame);
            self.add_unread(known, &places, |touch, _| touch.frame.sensed, written, out)?;
        }
        Ok(true)
    }

    #[inline(never)]
    fn pass(
        &self,
        state: &mut KeyedState<F>,
        step: &Step<'_>,
        symbols: &dyn Symbols,
        out: &mut Corrections,
    ) -> bool {
        let KeyedState { known, written, .. } = state;
        let channel = &self.layout.channels[0];
        let (Some(places), [pattern]) = (channel.in_place.clone(), &channel.patterns[..]) else {
            return false;
        };

        let (mut count, mut restarted) = (0, None);
        for (at, percept) in (0..).zip(step.frame.iter()) {
            if !pattern.matches_in_place(percept) {
                if pattern.may_match(percept) {
                    return false;
                }
                continue;
            }
            let cells = &percept.cells()[places.value.clone()];
            let Some(reading) = self.filter.read(&Value { channel: 0, pattern: 0, cells, symbols })
            else {
                return false;
            };
            let key = &percept.cells()[places.key.clone()];
            let found = known.table.find_nth(key, count);
            count += 1;
            let slot = self.slot_to_read(known, key, found, at);
            let (entry, touch) = known.table.visit(slot);
            // What is carried without need is an earlier reading's annotations.
            if touch.frame.sensed || !entry.carried.is_empty() && !channel.carries {
                return false;
            }
            (touch.frame.sensed, touch.frame.percept, touch.stale) = (true, at, false);
            touch.state.clone_from(&entry.known.state);
            let ticks = entry.known.ticks_until(step.tick);
            let reading = touch.reading.insert(reading);
            if self.filter.step(&mut touch.state, ticks, Some(reading)) == Observed::Restarted {
                restarted = restarted.or(Some(at));
            }
            if self.ask(touch, 0, true, written) {
                if !places.rewrite((at as usize, percept), written, out) {
                    return false;
                }
            } else if !written.is_kept {
                out.remove(at as usize);
            }
        }
        restarted.inspect(|&at| known.warnings.raise(Warning::Restarted, at));
        true
    }
}
