//! What is to be fitted, and what a fit returns.

use super::chain::{Hmm, UNKNOWN, even_noise, normalised, redraw, uniform};
use super::em::{Form, share_off_diagonal};

/// EM starts from a fair sensor on a slow world, which keeps each value tied to its name.
const START_NOISE: f64 = 0.1;
const START_CHANGE: f64 = 0.1;

/// The shape of a filter whose numbers are wanted.
pub struct Problem {
    /// Where EM starts.
    pub start: Hmm,
    /// For each reading, the value that it spells, or [`UNKNOWN`].
    spellings: Vec<u16>,
    /// Whether all misreadings may share one `noise`.
    even_noise: bool,
    /// Whether keys are reported when they are not read, so that the filter needs a memory.
    pub holds: bool,
    /// The matrices of the effects in the chains.
    pub effects: Vec<Vec<f64>>,
}

/// Fitted numbers, and the share of wrong values to expect with them.
pub struct Solution {
    pub hmm: Hmm,
    pub form: Form,
    /// How the numbers were found, in words.
    pub method: &'static str,
    /// Raw, then corrected.
    pub errors: Option<[f64; 2]>,
}

impl Problem {
    /// A percept with `values` values, at least two, whose readings spell these values.
    pub fn new(values: usize, spellings: Vec<u16>) -> Self {
        let even = even_noise(values, START_NOISE);
        let likelihood = |value: usize, &spelled: &u16| match spelled {
            UNKNOWN => START_NOISE,
            spelled => even[value * values + usize::from(spelled)],
        };
        let rows =
            (0..values).flat_map(|value| spellings.iter().map(move |s| likelihood(value, s)));
        let confusion = normalised(&rows.collect::<Vec<_>>(), spellings.len(), 0.0);
        let prior = uniform(values);
        let start = Hmm { transition: redraw(&prior, START_CHANGE), prior, confusion };
        let mut problem =
            Self { start, spellings, even_noise: false, holds: false, effects: Vec::new() };
        problem.even_noise = problem.is_square();
        problem
    }

    /// A percept that is present (0) or absent (1), whose misses and false alarms differ.
    pub fn presence() -> Self {
        Self { even_noise: false, ..Self::new(2, vec![0, 1]) }
    }

    /// Whether the readings are the values themselves.
    pub fn is_square(&self) -> bool {
        self.spellings.iter().map(|&value| usize::from(value)).eq(0..self.start.values())
    }

    pub fn spelled(&self, reading: u16) -> u16 {
        self.spellings[usize::from(reading)]
    }

    pub fn simplest_form(&self) -> Form {
        Form { even_noise: self.even_noise, redraw: true }
    }

    /// A filter that reports each reading as it is, and is as sure of it as `fitted` allows.
    pub fn raw(&self, fitted: &Hmm) -> Hmm {
        let values = fitted.values();
        let prior = uniform(values);
        if !self.is_square() {
            return Hmm {
                transition: redraw(&prior, 1.0),
                prior,
                confusion: fitted.confusion.clone(),
            };
        }
        let rows = fitted.confusion.chunks_exact(values).zip(&fitted.prior);
        let joint: Vec<f64> =
            rows.flat_map(|(row, p)| row.iter().map(move |c| 1e6 * p * c)).collect();
        let noise = share_off_diagonal(&joint, values).min(0.9 * (1.0 - prior[0]));
        // Below this much change, a sure belief would outweigh a single reading.
        let odds = (1.0 - noise) * (values - 1) as f64 / noise;
        let least_change = values as f64 / (odds + (values - 1) as f64);
        let change = if self.holds { (1.1 * least_change).min(1.0) } else { 1.0 };
        Hmm { transition: redraw(&prior, change), prior, confusion: even_noise(values, noise) }
    }
}

/// The likeliest value; a tie goes to `spelled`, as it does in the filter.
pub fn best_value(belief: &[f64], spelled: u16) -> u16 {
    let first = if spelled == UNKNOWN { 0 } else { usize::from(spelled) };
    let best =
        (0..belief.len()).fold(first, |best, v| if belief[v] > belief[best] { v } else { best });
    best as u16
}
