//! Expectation-maximisation (Baum-Welch). Truths count as perfect readings, so on a fully labelled
//! log the first round is plain counting and the second finds nothing to add.

use super::chain::{Hmm, Log, even_noise, normalised, redraw};
use super::pass::{Objective, Passes};

/// A gain in log-likelihood this small is far below the sampling error of any log.
pub const SETTLED: f64 = 0.003;
pub const MAX_ROUNDS: usize = 300;
/// How many rounds one extrapolation may stand for.
const LONGEST_STRIDE: f64 = 16.0;
/// Added to counts, so that what the log never showed is unlikely and not impossible.
const UNSEEN: f64 = 0.05;

/// Which of the model's tables are one number, and which a whole matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Form {
    /// `noise`, not `confusion`.
    pub even_noise: bool,
    /// `change`, not `transition`.
    pub redraw: bool,
}

impl Form {
    pub const MATRICES: Self = Self { even_noise: false, redraw: false };

    /// How many numbers this form leaves free.
    pub fn freedom(self, values: usize, readings: usize) -> usize {
        let sensor = if self.even_noise { 1 } else { values * (readings - 1) };
        let dynamics = if self.redraw { 1 } else { values * (values - 1) };
        sensor + dynamics + values - 1
    }
}

/// The likeliest model of this form near `start`, and its log-likelihood.
pub fn maximise(start: &Hmm, form: Form, log: &Log<'_>) -> (Hmm, f64) {
    let (mut hmm, mut before) = round(start, form, log);
    for _ in 0..MAX_ROUNDS / 3 {
        let (once, log_likelihood) = round(&hmm, form, log);
        if (log_likelihood - before).abs() < SETTLED {
            return (once, log_likelihood);
        }
        let (twice, plain) = round(&once, form, log);
        if (plain - log_likelihood).abs() < SETTLED {
            return (twice, plain);
        }
        let (far, leapt) = round(&extrapolated(&hmm, &once, &twice), form, log);
        (hmm, before) = if leapt >= plain { (far, leapt) } else { (twice, plain) };
    }
    (hmm, before)
}

/// Where three models in a row are heading, in logarithms so that no chance falls below 0. This is
/// SQUAREM (Varadhan & Roland, Scandinavian Journal of Statistics 35, 2008).
fn extrapolated(first: &Hmm, second: &Hmm, third: &Hmm) -> Hmm {
    let numbers = |hmm: &Hmm| [&hmm.prior[..], &hmm.transition, &hmm.confusion].concat();
    let course: Vec<[f64; 3]> =
        (numbers(first).into_iter().zip(numbers(second)).zip(numbers(third)))
            .map(|((a, b), c)| [a, b, c].map(|p| p.max(f64::MIN_POSITIVE).ln()))
            .map(|[a, b, c]| [a, b - a, c - 2.0 * b + a])
            .collect();
    // Weighted by the chance itself, or the least likely numbers would set the stride.
    let length =
        |part: usize| course.iter().map(|each| each[0].exp() * each[part].powi(2)).sum::<f64>();
    let stride = (length(1) / length(2).max(f64::MIN_POSITIVE)).sqrt().clamp(1.0, LONGEST_STRIDE);
    let far = |[at, speed, turn]: &[f64; 3]| {
        (at + 2.0 * stride * speed + stride * stride * turn).clamp(-200.0, 0.0).exp()
    };
    let (far, values) = (course.iter().map(far).collect::<Vec<_>>(), first.values());
    let (prior, tables) = far.split_at(values);
    let (transition, confusion) = tables.split_at(values * values);
    Hmm {
        prior: normalised(prior, values, 0.0),
        transition: normalised(transition, values, 0.0),
        confusion: normalised(confusion, first.readings(), 0.0),
    }
}

/// One round of EM: the next model, and the log-likelihood of this one.
pub fn round(hmm: &Hmm, form: Form, log: &Log<'_>) -> (Hmm, f64) {
    let (counts, log_likelihood) =
        Passes::new(hmm, log.effects).counts(&log.chains, Objective::Likelihood);
    (from_counts(&counts, form), log_likelihood)
}

/// The model of this form that makes `counts` likeliest.
pub fn from_counts(counts: &Hmm, form: Form) -> Hmm {
    let (values, readings) = (counts.values(), counts.readings());
    let prior = normalised(&counts.prior, values, 1.0);
    let mut transition = redraw(&prior, likeliest_change(&counts.transition, &prior));
    if !form.redraw {
        transition = shrunk(&counts.transition, &transition, values);
    }
    let confusion = if values == readings {
        let even = even_noise(values, share_off_diagonal(&counts.confusion, values));
        if form.even_noise { even } else { shrunk(&counts.confusion, &even, values) }
    } else {
        normalised(&counts.confusion, readings, UNSEEN)
    };
    Hmm { prior, transition, confusion }
}

/// Each row gets one more observation, spread as in the one-number form. A value that the log
/// hardly shows then behaves like the others, and can still be reported when it does come.
fn shrunk(counts: &[f64], simple: &[f64], width: usize) -> Vec<f64> {
    let counts: Vec<f64> = counts.iter().zip(simple).map(|(count, p)| count + p).collect();
    normalised(&counts, width, UNSEEN / width as f64)
}

pub fn share_off_diagonal(counts: &[f64], width: usize) -> f64 {
    let total: f64 = counts.iter().sum();
    let diagonal: f64 = counts.iter().step_by(width + 1).sum();
    (total - diagonal + UNSEEN) / (total + 2.0 * UNSEEN)
}

/// A draw may return the old value, so some of the ticks without a change were draws too.
fn likeliest_change(counts: &[f64], prior: &[f64]) -> f64 {
    let total = counts.iter().sum::<f64>() + 2.0 * UNSEEN;
    let seen = share_off_diagonal(counts, prior.len());
    (0..200).fold(seen, |change, _| {
        let stays = counts.iter().step_by(prior.len() + 1).zip(prior);
        let hidden = stays.map(|(stays, p)| stays * change * p / (1.0 - change + change * p));
        seen + hidden.sum::<f64>() / total
    })
}
