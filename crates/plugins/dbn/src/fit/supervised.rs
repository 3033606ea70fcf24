//! Fitting with truth: count, then let held-out stretches of time say how far to trust the counts.

use lynceus_core::fit::{Errors, STRETCHES, beats, choose};

use super::chain::{Chain, Hmm, Log, Step, UNKNOWN};
use super::em::{Form, maximise};
use super::pass::Passes;
use super::problem::{Problem, Solution, best_value};
use super::tune::Tuner;

/// Tuning has more numbers to set than any log can support beyond this many values.
const MAX_TUNED_VALUES: usize = 64;

/// Errors that last this many readings on average come in runs.
const LONG_RUN: usize = 5;
/// How many spells of the truth a log needs, if its errors come in runs.
const FEWEST_SPELLS: usize = 4 * STRETCHES;

/// A way to get numbers from a log.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Method {
    Raw,
    /// Counted, with one number for the sensor and one for the changes.
    Simple,
    Counted,
    /// Counted, then mixed with this share of the raw filter.
    Weakened(f64),
    /// Counted, then tuned for this many rounds.
    Tuned(usize),
}

const METHODS: [Method; 8] = [
    Method::Raw,
    Method::Simple,
    Method::Counted,
    Method::Weakened(0.03),
    Method::Weakened(0.3),
    Method::Tuned(10),
    Method::Tuned(20),
    Method::Tuned(40),
];

impl Method {
    fn words(self) -> &'static str {
        match self {
            Self::Raw => {
                "no filter beat the raw reading on held-out stretches, so this one follows it"
            }
            Self::Simple | Self::Counted => "counted from the truth",
            Self::Weakened(_) => "counted from the truth, then moved towards the raw reading",
            Self::Tuned(_) => "counted from the truth, then tuned for errors that come in runs",
        }
    }
}

/// Fits chains of which some steps have a truth. `progress` hears the share that is done.
pub fn fit(problem: &Problem, chains: &[Chain], progress: &mut dyn FnMut(f64)) -> Solution {
    let outside = |stretch| {
        let chains = chains.iter().filter(|chain| chain.stretch != stretch);
        Log {
            chains: chains.map(|chain| chain.steps.as_slice()).collect(),
            effects: &problem.effects,
        }
    };
    let everything = outside(STRETCHES);
    let (start, _) = maximise(&problem.start, problem.simplest_form(), &everything);
    let mut errors = [Errors::default(); METHODS.len()];
    let mut surprises = errors;
    #[allow(clippy::needless_range_loop, reason = "a stretch is a column of `errors`")]
    for stretch in 0..STRETCHES {
        for (method, (hmm, _)) in candidates(problem, &start, &outside(stretch)).iter().enumerate()
        {
            let mut passes = Passes::new(hmm, &problem.effects);
            for chain in chains.iter().filter(|chain| chain.stretch == stretch) {
                for (belief, step) in passes.filter(&chain.steps).zip(&chain.steps) {
                    if is_judged(step) {
                        let reported = best_value(belief, problem.spelled(step.reading));
                        errors[method][stretch] += f64::from(u8::from(reported != step.truth));
                        surprises[method][stretch] -= belief[usize::from(step.truth)].ln();
                    }
                }
            }
        }
        progress((stretch + 1) as f64 / (STRETCHES + 1) as f64);
    }
    let mut chosen = choose(&errors);
    // Counts that are as often right, and know better when they are, beat a plainer choice.
    for method in (chosen + 1..METHODS.len())
        .filter(|&m| matches!(METHODS[m], Method::Simple | Method::Counted))
    {
        if beats(&surprises[method], &surprises[chosen]) && !beats(&errors[chosen], &errors[method])
        {
            chosen = method;
        }
    }
    if problem.is_square() && is_too_short_for_its_runs(chains) {
        chosen = 0;
    }
    let (hmm, form) = candidates(problem, &start, &everything).swap_remove(chosen);
    let judged = || chains.iter().flat_map(|chain| &chain.steps).filter(|step| is_judged(step));
    let count = judged().count() as f64;
    let misread = judged().filter(|step| problem.spelled(step.reading) != step.truth).count();
    Solution {
        hmm,
        form,
        method: METHODS[chosen].words(),
        errors: Some([misread as f64, errors[chosen].iter().sum()].map(|wrong| wrong / count)),
    }
}

/// A filter gets the better of long runs by betting on which values are rare. If the truth hardly
/// changes, all stretches agree on that by chance, and validation would be fooled.
fn is_too_short_for_its_runs(chains: &[Chain]) -> bool {
    let (mut wrong, mut runs, mut spells) = (0, 0, chains.len() / STRETCHES);
    for chain in chains {
        let mut before: Option<&Step> = None;
        for step in chain.steps.iter().filter(|step| is_judged(step)) {
            let is_wrong = step.reading != step.truth;
            wrong += usize::from(is_wrong);
            runs += usize::from(is_wrong && before.is_none_or(|b| b.reading == b.truth));
            spells += usize::from(before.is_some_and(|before| before.truth != step.truth));
            before = Some(step);
        }
    }
    wrong > LONG_RUN * runs && spells < FEWEST_SPELLS
}

fn is_judged(step: &Step) -> bool {
    step.reading != UNKNOWN && step.truth != UNKNOWN
}

/// A model for each of [`METHODS`].
fn candidates(problem: &Problem, start: &Hmm, log: &Log<'_>) -> Vec<(Hmm, Form)> {
    let (simple, _) = maximise(start, problem.simplest_form(), log);
    let (counted, _) = maximise(&simple, Form::MATRICES, log);
    let raw = problem.raw(&simple);
    let mut tuner = Tuner::new(counted.clone(), log);
    let model = |method: &Method| match *method {
        Method::Raw => (raw.clone(), problem.simplest_form()),
        Method::Simple => (simple.clone(), problem.simplest_form()),
        Method::Counted => (counted.clone(), Form::MATRICES),
        Method::Weakened(share) => (mixed(&counted, &raw, share), Form::MATRICES),
        Method::Tuned(rounds) => {
            if counted.values() <= MAX_TUNED_VALUES {
                tuner.run_to(rounds);
            }
            (tuner.hmm.clone(), Form::MATRICES)
        }
    };
    METHODS.iter().map(model).collect()
}

fn mixed(a: &Hmm, b: &Hmm, share: f64) -> Hmm {
    let mix = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a + share * (b - a)).collect();
    Hmm {
        prior: mix(&a.prior, &b.prior),
        transition: mix(&a.transition, &b.transition),
        confusion: mix(&a.confusion, &b.confusion),
    }
}
