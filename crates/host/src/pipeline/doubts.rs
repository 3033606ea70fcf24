//! Noticing a model that cannot be working, and saying so once, with the likely cause.

use lynceus_core::config::nearest;
use lynceus_core::term::{Condition, Frame, Scope, SymbolTable, Symbols, Term, TermBuf};

use crate::model::{Clock, Model};

/// How many frames or ticks a pattern may go without a match before the user is told.
const PATIENCE: u32 = 50;
/// How many different frames one tick may have before the clock is taken to be stuck.
const LONGEST_TICK: u32 = 5000;
/// How many warnings one agent gives at most.
const MAX_WARNINGS: usize = 100;

/// Messages for the user, each given once.
#[derive(Default)]
pub(super) struct Warnings {
    given: Vec<String>,
    taken: usize,
}

impl Warnings {
    /// A file that was saved empty is valid TOML, and would leave its agent unfiltered in silence.
    pub fn at_start(model: &Model) -> Self {
        let (mut warnings, path) = (Self::default(), &model.source.path);
        if model.stages.is_empty() && model.beliefs.is_none() && !path.as_os_str().is_empty() {
            warnings.add(format!(
                "the model {} has no `[filter.NAME]`, so nothing is corrected",
                path.display()
            ));
        }
        warnings
    }

    pub fn add(&mut self, message: String) {
        if self.given.len() < MAX_WARNINGS && !self.given.contains(&message) {
            self.given.push(message);
        }
    }

    /// Adds a message that must get through, however many there were.
    pub fn insist(&mut self, message: String) {
        self.given.push(message);
    }

    #[inline]
    pub fn are_due(&self) -> bool {
        self.taken < self.given.len()
    }

    pub fn take(&mut self) -> Vec<String> {
        let due = self.given[self.taken..].to_vec();
        self.given.truncate(MAX_WARNINGS);
        self.taken = self.given.len();
        due
    }
}

/// Something that has matched nothing so far.
struct Unmet {
    /// The filter that needs it; `None` for the clock.
    stage: Option<usize>,
    text: String,
    /// A percept that is only present or absent may well be absent, so only a near miss counts.
    may_be_absent: bool,
    misses: u32,
    near_miss: Option<String>,
}

pub(super) struct Doubts {
    unmet: Vec<Unmet>,
    frames_in_tick: u32,
}

impl Doubts {
    pub fn new(model: &Model) -> Self {
        let unmet = |stage, text: String, may_be_absent| Unmet {
            stage,
            text,
            may_be_absent,
            misses: 0,
            near_miss: None,
        };
        let mut all = Vec::new();
        if let Clock::Percept(clock) = &model.clock {
            all.push(unmet(None, clock.text.clone(), false));
        }
        for (index, stage) in model.stages.iter().enumerate() {
            let description = &stage.description;
            all.extend(
                description.expects.iter().map(|text| unmet(Some(index), text.clone(), false)),
            );
            let present_or_absent = description
                .corrects
                .iter()
                .filter(|claim| claim.value.is_empty() && claim.patterns.len() == 1);
            all.extend(
                present_or_absent.map(|claim| unmet(Some(index), claim.patterns[0].clone(), true)),
            );
        }
        Self { unmet: all, frames_in_tick: 0 }
    }

    /// Looks at a frame on its way to the clock, or to the filter `stage`.
    #[inline]
    pub fn inspect(
        &mut self,
        stage: Option<usize>,
        frame: Frame<'_>,
        model: &Model,
        symbols: &mut SymbolTable,
        out: &mut Warnings,
    ) {
        if self.unmet.is_empty() || frame.is_empty() {
            return;
        }
        self.unmet.retain_mut(|unmet| {
            if unmet.stage != stage {
                return true;
            } else if unmet.is_met(frame, symbols) {
                return false;
            }
            unmet.misses += 1;
            if unmet.misses == PATIENCE {
                unmet.tell(model, out);
            }
            unmet.misses < PATIENCE
        });
    }

    /// Counts a frame whose output differs from the last.
    #[inline]
    pub fn count_change(&mut self, begins_tick: bool, model: &Model, out: &mut Warnings) {
        self.frames_in_tick = if begins_tick { 0 } else { self.frames_in_tick.saturating_add(1) };
        if let (LONGEST_TICK, Clock::Percept(clock)) = (self.frames_in_tick, &model.clock) {
            out.add(format!(
                "the clock `{}` has stood still for {LONGEST_TICK} different frames, so only the \
                 latest is evidence; name a percept that changes with each reading",
                clock.text
            ));
        }
    }

    /// Tells of what never matched, at the end of a run.
    pub fn finish(&mut self, model: &Model, out: &mut Warnings) {
        self.unmet
            .drain(..)
            .filter(|unmet| unmet.misses > 0)
            .for_each(|unmet| unmet.tell(model, out));
    }
}

impl Unmet {
    fn is_met(&mut self, frame: Frame<'_>, symbols: &mut SymbolTable) -> bool {
        let mut scope = Scope::default();
        let Ok(condition) = Condition::parse(&self.text, &mut scope, symbols) else { return true };
        if condition.holds(frame, &mut scope.bindings()) {
            return true;
        }
        if self.near_miss.is_none() {
            let head = self.text.split('(').next().unwrap_or_default();
            let wanted =
                TermBuf::parse(head, symbols).ok().and_then(|head| head.as_term().functor());
            let name =
                |percept: Term<'_>| percept.functor().map_or("", |functor| symbols.name(functor));
            let near = wanted.map(|wanted| symbols.name(wanted));
            let near = if self.may_be_absent {
                near
            } else {
                near.and_then(|near| nearest(near, frame.iter().map(name)))
            };
            let percept = frame.iter().find(|&percept| Some(name(percept)) == near);
            self.near_miss =
                percept.map(|percept| percept.to_text(symbols).chars().take(120).collect());
        }
        false
    }

    fn tell(&self, model: &Model, out: &mut Warnings) {
        let cause = match &self.near_miss {
            Some(percept) => format!(
                "the nearest percept is `{percept}`; check the name, the arguments and the \
                 namespace"
            ),
            None if self.may_be_absent => return,
            None => "no percept is like it; check the name, and that the architecture that adds \
                     it is listed before ours"
                .to_owned(),
        };
        let (text, frames) = (&self.text, self.misses);
        out.add(match self.stage {
            None => format!(
                "the clock `{text}` has matched nothing in {frames} frames, so nothing is \
                 corrected: {cause}"
            ),
            Some(stage) => format!(
                "filter `{}`: `{text}` has matched nothing in {frames} frames: {cause}",
                model.stages[stage].name
            ),
        });
    }
}
