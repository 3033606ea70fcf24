//! Fitting without truth: EM for each form of model, and the Bayesian information criterion to
//! choose between them.

use super::chain::{Chain, Hmm, Log, UNKNOWN, even_noise};
use super::em::{Form, from_counts, maximise};
use super::pass::{Objective, Passes};
use super::problem::{Problem, Solution, best_value};

/// The noise of a sensor that the readings give no reason to doubt.
const NO_NOISE: f64 = 1e-9;

/// Fits chains that have only readings. `progress` hears the share that is done.
pub fn fit(problem: &Problem, chains: &[Chain], progress: &mut dyn FnMut(f64)) -> Solution {
    let chains = chains.iter().map(|chain| chain.steps.as_slice()).collect();
    let log = Log { chains, effects: &problem.effects };
    let (values, readings) = (problem.start.values(), problem.start.readings());
    let count = log.chains.iter().copied().flatten().filter(|step| step.reading != UNKNOWN).count();
    let score = |log_likelihood: f64, freedom: usize| {
        log_likelihood - 0.5 * freedom as f64 * (count as f64).ln()
    };
    let simplest = problem.simplest_form();
    let (simple, log_likelihood) = maximise(&problem.start, simplest, &log);
    let mut best =
        (score(log_likelihood, simplest.freedom(values, readings)), simple.clone(), simplest);
    let forms = [(true, false), (false, true), (false, false)];
    for (done, (even_noise, redraw)) in forms.into_iter().enumerate() {
        progress((done + 1) as f64 / 4.0);
        let form = Form { even_noise, redraw };
        if form == simplest || (even_noise && !simplest.even_noise) {
            continue;
        }
        let (hmm, log_likelihood) = maximise(&simple, form, &log);
        let score = score(log_likelihood, form.freedom(values, readings));
        if score > best.0 && keeps_meanings(problem, &hmm) {
            best = (score, hmm, form);
        }
    }
    let (best_score, hmm, form) = best;
    // Readings that a perfect sensor explains as well, such as errors in long runs, show no noise.
    for redraw in [true, false].into_iter().filter(|_| problem.is_square()) {
        let form = Form { even_noise: true, redraw };
        let (perfect, log_likelihood) = perfect_sensor(&simple, form, &log);
        let freedom = form.freedom(values, readings) - 1;
        if score(log_likelihood, freedom) >= best_score || !keeps_meanings(problem, &hmm) {
            let method = "the readings alone show no noise, so this filter follows them";
            return Solution { hmm: perfect, form, method, errors: None };
        }
    }
    let errors = Some(expected_errors(problem, &hmm, &log).map(|wrong| wrong / count as f64));
    Solution { hmm, form, method: "fitted by EM, with no truth to check against", errors }
}

/// EM is free to use a hidden value for something else than its name says. Each value has to
/// remain the likeliest cause of its own reading.
fn keeps_meanings(problem: &Problem, hmm: &Hmm) -> bool {
    let readings = hmm.readings();
    (0..readings).all(|reading| {
        let column: Vec<f64> =
            hmm.confusion.iter().skip(reading).step_by(readings).copied().collect();
        let spelled = problem.spelled(reading as u16);
        spelled == UNKNOWN || best_value(&column, spelled) == spelled
    })
}

fn perfect_sensor(start: &Hmm, form: Form, log: &Log<'_>) -> (Hmm, f64) {
    let confusion = even_noise(start.values(), NO_NOISE);
    let mut hmm = Hmm { confusion: confusion.clone(), ..start.clone() };
    let mut log_likelihood = 0.0;
    // Only gaps hide anything here, so a few rounds settle it.
    for _ in 0..5 {
        let counts;
        (counts, log_likelihood) =
            Passes::new(&hmm, log.effects).counts(&log.chains, Objective::Likelihood);
        hmm = Hmm { confusion: confusion.clone(), ..from_counts(&counts, form) };
    }
    (Hmm { confusion: even_noise(start.values(), 0.0), ..hmm }, log_likelihood)
}

/// How many readings, and how many of the filter's reports, are wrong if the model is right.
fn expected_errors(problem: &Problem, hmm: &Hmm, log: &Log<'_>) -> [f64; 2] {
    let mut passes = Passes::new(hmm, log.effects);
    let (mut raw, mut corrected) = (0.0, 0.0);
    for steps in &log.chains {
        for (belief, step) in passes.filter(steps).zip(*steps).filter(|(_, s)| s.reading != UNKNOWN)
        {
            let spelled = problem.spelled(step.reading);
            raw += 1.0 - belief.get(usize::from(spelled)).unwrap_or(&0.0);
            corrected += 1.0 - belief[usize::from(best_value(belief, spelled))];
        }
    }
    [raw, corrected]
}
