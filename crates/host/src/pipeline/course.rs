//! The course of a run: frames are sorted into ticks, and each is corrected, passed or set aside.

use lynceus_core::term::{Frame, FrameBuf};
use serde::{Deserialize, Serialize};

use super::Pipeline;
use super::actions::Actions;
use super::ticks::{Seen, Sighting};
use crate::model::Clock;
use crate::trace::{Entry, Line};

/// A moment, in microseconds from any origin.
pub type Micros = i64;

/// After a long silence, a periodic clock reads the standing frame for this many ticks at most. For
/// the ticks before those, only time passes.
pub const MAX_CATCH_UP: i64 = 10_000;

/// What came of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// The output differs from the last.
    pub changed: bool,
    /// The frame was evidence. If not, it came before the first tick or lacked the clock percept.
    pub is_evidence: bool,
}

/// A frame that changes places with others in each tick, which a pointer does fastest.
pub(super) type Slot = Box<FrameBuf>;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Course {
    /// Whether a tick has begun since the start or the last reset.
    pub is_running: bool,
    pub tick: u64,
    pub input: Slot,
    pub input_is_noisy: bool,
    pub input_is_evidence: bool,
    pub output: Slot,
    /// While frames are no evidence, the output for the last one that was.
    whole: Slot,
    output_is_partial: bool,
    /// The last whole output of the tick before.
    pub previous: Slot,
    /// For a periodic clock, the number of the current tick's period.
    pub period: Option<i64>,
    pub clock: Sighting,
    reset: Sighting,
    pub actions: Actions,
}

impl Course {
    /// The latest output that did not come of a half-written frame.
    pub fn whole_output(&self) -> Frame<'_> {
        if self.output_is_partial { &self.whole } else { &self.output }.as_frame()
    }
}

/// How a frame stands to the ticks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Timing {
    NoEvidence,
    SameTick,
    /// It begins the tick that is this many after the current one.
    Begins(u64),
}

impl Pipeline {
    /// Corrects the [`incoming`](Self::incoming) frame, which came at the time `now`.
    #[inline]
    pub fn perceive(&mut self, now: Micros) -> Outcome {
        self.take_in(Some(now), false, false)
    }

    /// For a cycle without a new frame. A periodic clock may begin a tick, and an action's late
    /// result may change the output. Says whether it changed.
    pub fn poll(&mut self, now: Micros) -> bool {
        if !self.course.input_is_evidence {
            return false;
        }
        let changed = self.catch_up(now);
        let timing = self.period_timing(now);
        let is_due = timing != Timing::SameTick || self.course.actions.any_due(self.course.tick);
        changed | (is_due && self.run(timing, Some(now), true))
    }

    /// Corrects a line of a trace, whose percepts are used up. A periodic clock needs its time.
    #[inline]
    pub(crate) fn replay(&mut self, line: &mut Line) -> Outcome {
        let changed = line.time.is_some_and(|now| self.catch_up(now));
        if self.uses_actions() {
            self.shed_actions();
            for (at, action) in line.actions.as_frame().iter().enumerate() {
                let before = line.before.get(at).and_then(Option::as_ref);
                self.course.actions.add(action, true, before.map(FrameBuf::as_frame));
            }
            line.failed
                .as_frame()
                .iter()
                .for_each(|action| self.course.actions.add(action, false, None));
        }
        if let Some(tap) = &mut self.tap {
            tap.expect(line);
        }
        std::mem::swap(&mut *self.incoming, &mut line.percepts);
        let outcome = self.take_in(line.time, line.same_tick, line.noisy);
        Outcome { changed: changed || outcome.changed, ..outcome }
    }

    #[inline]
    fn take_in(&mut self, now: Option<Micros>, same_tick: bool, is_noisy: bool) -> Outcome {
        let changed = now.is_some_and(|now| self.catch_up(now));
        std::mem::swap(&mut self.course.input, &mut self.incoming);
        let Self { course, model, .. } = self;
        course.input_is_noisy = is_noisy;
        let reset =
            model.reset.as_ref().map(|reset| course.reset.look(reset, course.input.as_frame()));
        if reset == Some(Seen::New) {
            self.reset();
        }
        let timing = match &self.model.clock {
            Clock::Percept(clock) => {
                let input = self.course.input.as_frame();
                self.doubts.inspect(
                    None,
                    input,
                    &self.model,
                    &mut self.symbols,
                    &mut self.warnings,
                );
                match self.course.clock.look(clock, input) {
                    Seen::Nothing => Timing::NoEvidence,
                    Seen::Same => Timing::SameTick,
                    Seen::New => Timing::Begins(1),
                }
            }
            Clock::Every(_) => self.period_timing(now.unwrap_or_default()),
            Clock::Frame if same_tick && self.course.is_running => Timing::SameTick,
            Clock::Frame => Timing::Begins(1),
        };
        let is_evidence = timing != Timing::NoEvidence;
        // Half-written frames may lack the reset percept too, and it must not seem to come back.
        if is_evidence && reset == Some(Seen::Nothing) {
            self.course.reset.forget();
        }
        self.course.input_is_evidence = is_evidence;
        Outcome { changed: self.run(timing, now, true) | changed, is_evidence }
    }

    /// The number of the period in which `now` lies, and the period's length.
    #[inline]
    fn period_at(&self, now: Micros) -> Option<(i64, Micros)> {
        let Clock::Every(period) = self.model.clock else { return None };
        let length = period.as_micros() as Micros;
        Some((now.div_euclid(length), length))
    }

    fn period_timing(&mut self, now: Micros) -> Timing {
        let Some((period, _)) = self.period_at(now) else { return Timing::SameTick };
        let ticks = self.course.period.map_or(1, |current| period.saturating_sub(current));
        if ticks <= 0 {
            return Timing::SameTick;
        }
        self.course.period = Some(period);
        Timing::Begins(ticks as u64)
    }

    /// Reads the standing frame in each period that has passed whole before `now`.
    #[inline]
    fn catch_up(&mut self, now: Micros) -> bool {
        let (Some((end, length)), Some(current)) = (self.period_at(now), self.course.period) else {
            return false;
        };
        let mut changed = false;
        for period in (current + 1).max(end.saturating_sub(MAX_CATCH_UP))..end {
            let timing = self.period_timing(period * length);
            // A replay catches up by itself, and needs a line only for an action.
            let has_action = self.course.actions.any_due(u64::MAX);
            changed |= self.run(timing, Some(period * length), has_action);
        }
        changed
    }

    fn reset(&mut self) {
        for (stage, link) in self.model.stages.iter().zip(&mut self.links) {
            // A noise filter that started again would repeat its errors.
            match link
                .state
                .as_ref()
                .filter(|_| !stage.description.injects_noise)
                .map(|_| stage.filter.start(&self.agent))
            {
                Some(Ok(state)) => link.state = Some(state),
                Some(Err(error)) => link.fail(stage, &error, &mut self.warnings),
                None => {}
            }
        }
        self.tap.iter_mut().for_each(|tap| tap.is_first = true);
        (self.course.is_running, self.course.period) = (false, None);
        self.course.clock.forget();
    }

    /// Makes the output for the current input, and says whether it changed.
    #[inline]
    fn run(&mut self, timing: Timing, now: Option<Micros>, is_recorded: bool) -> bool {
        let course = &mut self.course;
        let last = &mut self.last;
        let is_partial = timing == Timing::NoEvidence && course.is_running;
        let was_partial = std::mem::replace(&mut course.output_is_partial, is_partial);
        std::mem::swap(last, &mut course.output);
        if let Timing::Begins(ticks) = timing {
            (course.is_running, course.tick) = (true, course.tick.saturating_add(ticks));
            course.actions.log.clear();
            std::mem::swap(
                &mut course.previous,
                if was_partial { &mut course.whole } else { last },
            );
        } else if is_partial && !was_partial {
            course.whole.copy_from(last.as_frame());
        }
        let known_actions = course.actions.log.as_actions().iter().len();
        self.scratch.has_noise = false;
        match timing {
            Timing::NoEvidence if is_partial => self.let_stand(),
            Timing::NoEvidence => self.pass(),
            _ => {
                course.actions.admit(course.tick, course.previous.as_frame());
                self.correct(self.course.tick);
                if self.tap.is_some() {
                    self.teach(self.course.tick);
                }
            }
        }
        let begins_tick = matches!(timing, Timing::Begins(_));
        // The percept that began the tick is news in itself.
        let changed = begins_tick && matches!(self.model.clock, Clock::Percept(_))
            || self.course.output
                != *if begins_tick && !was_partial { &self.course.previous } else { &self.last };
        if changed && timing != Timing::NoEvidence {
            self.doubts.count_change(begins_tick, &self.model, &mut self.warnings);
        }
        if is_recorded && self.recorder.is_some() {
            self.write_down(now, timing == Timing::SameTick, known_actions);
        }
        changed
    }

    #[cold]
    fn write_down(&mut self, time: Option<Micros>, same_tick: bool, known_actions: usize) {
        let entry = Entry {
            time,
            percepts: self.raw(),
            actions: self.actions().iter().skip(known_actions).collect(),
            previous: self.course.previous.as_frame(),
            truth: self.clean(),
            same_tick: same_tick && matches!(self.model.clock, Clock::Frame),
        };
        let is_writing = self
            .recorder
            .as_ref()
            .is_some_and(|recorder| recorder.write(entry.to_line(&self.symbols)));
        if let Some(Err(error)) =
            self.recorder.take_if(|_| !is_writing).map(|recorder| recorder.finish())
        {
            self.warnings.insist(error.to_string());
        }
    }
}
