//! From the keys' states to corrected percepts and estimates.

use super::engine::{Keyed, KeyedState, Knowledge};
use super::exchange::Written;
use super::layout::{Channel, Located, Places};
use super::readings::{Readings, leader};
use super::table::Touch;
use super::watch::View;
use super::{Estimator, KeyedFilter, Report};
use crate::Error;
use crate::filter::{Corrections, Estimates, Measure, Query, Step};
use crate::term::{Cell, Term, Terms};

impl<F: KeyedFilter> Keyed<F> {
    fn reported(&self) -> impl Iterator<Item = (usize, &Channel)> {
        self.layout.channels.iter().enumerate().filter(|(_, channel)| channel.spec.reported)
    }

    /// Whether a key is reported in this frame.
    #[inline]
    fn is_shown(&self, touch: &Touch<F::State, F::Reading>, tick: u64) -> bool {
        touch.frame.sensed || self.layout.always_on || self.is_held(touch, tick)
    }

    /// Asks the filter for a key's value, and says whether it gave one.
    #[inline(always)]
    pub(super) fn ask(
        &self,
        touch: &mut Touch<F::State, F::Reading>,
        channel: usize,
        has_percept: bool,
        written: &mut Written,
    ) -> bool {
        written.clear();
        self.filter.report(
            &mut touch.state,
            &mut Report { channel, reading: touch.reading.as_ref(), has_percept, written },
        );
        written.pattern.is_some()
    }

    /// Replaces the percept at `index` with one that has the `written` value, unless it has.
    fn rewrite<'a>(
        &self,
        channel: &Channel,
        (index, reading): (usize, Term<'a>),
        places: &mut Places<'a>,
        written: &Written,
        out: &mut Corrections,
    ) -> Result<(), Error> {
        if channel
            .places_in(reading)
            .is_some_and(|places| places.rewrite((index, reading), written, out))
        {
            return Ok(());
        }
        check(channel, written)?;
        let located =
            self.layout.locate(channel, reading, places).ok_or("a reading no longer matches")?;
        out.edit(Some(index), |cells| {
            reading.annotate(cells, |cells| channel.render(located, written, cells))
        });
        out.drop_last_if_it_is(reading);
        Ok(())
    }

    /// Corrects the percepts that were read, and adds those of keys that have none in the frame.
    #[inline]
    pub(super) fn report<'a>(
        &self,
        known: &mut Knowledge<F>,
        step: &Step<'a>,
        places: &mut Places<'a>,
        readings: &Readings<F::Reading>,
        written: &mut Written,
        out: &mut Corrections,
    ) -> Result<(), Error> {
        let touches = known.table.parts().1;
        for sensed in &readings.list {
            if !sensed.is_reported
                || readings.has_disputes && readings.list[sensed.leader as usize].disputed
            {
                continue;
            }
            let (index, channel) = (sensed.percept as usize, sensed.channel as usize);
            if self.ask(&mut touches[sensed.touch as usize], channel, true, written) {
                self.rewrite(
                    &self.layout.channels[channel],
                    (index, step.frame.get(index)),
                    places,
                    written,
                    out,
                )?;
            } else if !written.is_kept {
                out.remove(index);
            }
        }
        if self.hold == 0
            && self.absence.is_none()
            && self.layout.channels.len() == 1
            && !self.layout.always_on
        {
            return Ok(());
        }
        let was_read = |touch: &Touch<_, _>, channel| {
            leader(&readings.list, touch.frame.first_reading, channel).is_some()
        };
        self.add_unread(known, places, was_read, written, out)
    }

    /// Adds a percept for each key and channel that is reported although it was not read.
    pub(super) fn add_unread(
        &self,
        known: &mut Knowledge<F>,
        places: &Places<'_>,
        was_read: impl Fn(&Touch<F::State, F::Reading>, u32) -> bool,
        written: &mut Written,
        out: &mut Corrections,
    ) -> Result<(), Error> {
        let (entries, touches) = known.table.parts();
        for touch in touches
            .iter_mut()
            .filter(|touch| self.is_shown(touch, known.tick) && !touch.frame.passes_raw)
        {
            for (index, channel) in self.reported() {
                if was_read(touch, index as u32) || !self.ask(touch, index, false, written) {
                    continue;
                }
                check(channel, written)?;
                let entry = &entries[touch.slot as usize];
                let Some(recalled) =
                    self.layout.recall(channel, &entry.key, &entry.carried, places)
                else {
                    continue;
                };
                // What a `_` stands for is known only from a reading.
                let is_writable = |cell: &Cell| {
                    cell.as_number().is_none_or(f64::is_finite) && cell.as_variable().is_none()
                };
                let beyond =
                    channel.patterns[recalled.pattern].variables() - recalled.bindings.bound();
                if beyond.iter().all(|variable| channel.value.contains(&variable))
                    && entry.carried.iter().chain(&entry.key).all(is_writable)
                {
                    let render =
                        |cells: &mut Vec<Cell>| channel.render(recalled.located(), written, cells);
                    out.edit(None, |cells| match recalled.reading {
                        Some(reading) => reading.annotate(cells, render),
                        None => render(cells),
                    });
                }
            }
        }
        Ok(())
    }

    pub(super) fn estimate(&self, state: &KeyedState<F>, query: Query<'_>, out: &mut Estimates) {
        let known = &state.known;
        let places = self.layout.places(state.outlook.context.as_frame());
        let mut key = Vec::new();
        for (index, channel) in self.reported() {
            let mut of_slot = |slot: usize, asked: Option<Located<'_, '_>>| {
                let entry = &known.table.keys.entries[slot];
                let Some(mut recalled) =
                    self.layout.recall(channel, &entry.key, &entry.carried, &places)
                else {
                    return;
                };
                asked.inspect(|asked| recalled.bindings.adopt_ground(asked.bindings));
                match known.table.touch_of(slot) {
                    Some(touch) => self.estimate_key(index, &touch.state, recalled.located(), out),
                    None => self.estimate_key(
                        index,
                        &self.caught_up(&entry.known, known.tick),
                        recalled.located(),
                        out,
                    ),
                }
            };
            let Query::Like(like) = query else {
                let shown =
                    known.table.touches().iter().filter(|touch| self.is_shown(touch, known.tick));
                shown.for_each(|touch| of_slot(touch.slot as usize, None));
                continue;
            };
            let mut own_places = places.iter().cloned().collect();
            let asked = self.layout.locate(channel, like, &mut own_places).filter(|asked| {
                self.layout.key_of(asked.bindings, &mut key).is_some()
                    && Terms::new(&key).all(Term::is_ground)
            });
            match asked.map(|asked| (asked, known.table.keys.find(&key))) {
                Some((asked, Some(slot))) => of_slot(slot, Some(asked)),
                Some((asked, None)) => {
                    let mut unseen = self.unseen_state(&known.unseen, &key);
                    self.apply_to_unseen(&known.unseen.rules, known.tick, &mut unseen);
                    let is_watched = match &self.view {
                        View::Everywhere => true,
                        View::Listed(_) => false,
                        View::Tested(view) => {
                            self.sees(view, &key, state.outlook.view.as_frame(), &places)
                        }
                    };
                    let absence = self.absence.as_ref().filter(|_| is_watched && known.has_begun);
                    let ticks = unseen.ticks_until(known.tick);
                    self.filter.step(&mut unseen.state, ticks, absence);
                    self.estimate_key(index, &unseen.state, asked, out);
                }
                None if like.head().as_variable().is_some() || channel.may_match(like) => {
                    (0..known.table.keys.entries.len()).for_each(|slot| of_slot(slot, None))
                }
                None => {}
            }
        }
    }

    fn estimate_key(
        &self,
        channel: usize,
        state: &F::State,
        located: Located<'_, '_>,
        out: &mut Estimates,
    ) {
        let mut emit = |value: &Written, measure: Measure<'_>| {
            out.push_with(measure, |cells| {
                self.layout.channels[channel].render(located, value, cells)
            });
        };
        self.filter.estimates(
            state,
            &mut Estimator { channel, written: &mut Written::default(), emit: &mut emit },
        );
        out.end_group();
    }
}

#[inline]
fn check(channel: &Channel, written: &Written) -> Result<(), Error> {
    let (terms, wanted) = (Terms::new(&written.cells).count(), channel.value.len());
    if terms == wanted {
        Ok(())
    } else {
        Err(format!("the filter reported {terms} terms, but `value` names {wanted} variables")
            .into())
    }
}
