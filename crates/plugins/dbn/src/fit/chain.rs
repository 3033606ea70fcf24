//! One key's history as small numbers, and the hidden Markov model fitted to it.

/// Stands for a reading or a truth that the log does not have.
pub const UNKNOWN: u16 = u16::MAX;

/// The [`Step::jump`] of a log's first effect.
pub const FIRST_EFFECT: u16 = 64;

/// What is known of a key at one tick.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// Below [`FIRST_EFFECT`], the step before lies `2^jump` ticks back. From there on, an action's
    /// effect leads here in no time.
    pub jump: u16,
    pub reading: u16,
    pub truth: u16,
}

/// A key's steps within one stretch of time.
#[derive(Clone, Debug, Default)]
pub struct Chain {
    pub stretch: usize,
    pub steps: Vec<Step>,
}

impl Chain {
    /// Appends what was known `ticks` (at least 1) after the last step. A gap becomes one blank
    /// step for each of its binary digits, so that time out of view costs next to nothing.
    pub fn push(&mut self, ticks: u64, reading: u16, truth: u16) {
        let mut left = if self.steps.is_empty() { 1 } else { ticks.max(1) };
        while left != 0 {
            let jump = left.trailing_zeros() as u16;
            left &= left - 1;
            let (reading, truth) = if left == 0 { (reading, truth) } else { (UNKNOWN, UNKNOWN) };
            self.steps.push(Step { jump, reading, truth });
        }
    }

    /// Appends the effect of this number, `ticks` after the last step.
    pub fn push_effect(&mut self, ticks: u64, effect: u16) {
        if ticks > 0 {
            self.push(ticks, UNKNOWN, UNKNOWN);
        }
        self.steps.push(Step { jump: FIRST_EFFECT + effect, reading: UNKNOWN, truth: UNKNOWN });
    }
}

/// Chains to fit to, and the matrices of the actions in them, which are given and not fitted.
#[derive(Clone, Default)]
pub struct Log<'a> {
    pub chains: Vec<&'a [Step]>,
    pub effects: &'a [Vec<f64>],
}

/// The numbers of a filter. Matrices are stored row after row.
#[derive(Clone, Debug, PartialEq)]
pub struct Hmm {
    pub prior: Vec<f64>,
    /// Row = from, column = to.
    pub transition: Vec<f64>,
    /// Row = truth, column = reading.
    pub confusion: Vec<f64>,
}

impl Hmm {
    pub fn values(&self) -> usize {
        self.prior.len()
    }

    pub fn readings(&self) -> usize {
        self.confusion.len() / self.values()
    }

    pub fn zeros_like(&self) -> Self {
        Self {
            prior: vec![0.0; self.prior.len()],
            transition: vec![0.0; self.transition.len()],
            confusion: vec![0.0; self.confusion.len()],
        }
    }
}

/// The transition of a value that is drawn anew from `prior` with chance `change`.
pub fn redraw(prior: &[f64], change: f64) -> Vec<f64> {
    let mut matrix = prior.repeat(prior.len());
    matrix.iter_mut().for_each(|p| *p *= change);
    matrix.iter_mut().step_by(prior.len() + 1).for_each(|p| *p += 1.0 - change);
    matrix
}

/// The confusion of a sensor that spreads its misreadings evenly.
pub fn even_noise(values: usize, noise: f64) -> Vec<f64> {
    let mut matrix = vec![noise / (values - 1) as f64; values * values];
    matrix.iter_mut().step_by(values + 1).for_each(|p| *p = 1.0 - noise);
    matrix
}

pub fn uniform(values: usize) -> Vec<f64> {
    vec![1.0 / values as f64; values]
}

/// Counts as rows of probabilities, after adding `smoothing` to each count.
pub fn normalised(counts: &[f64], width: usize, smoothing: f64) -> Vec<f64> {
    let mut rows: Vec<f64> = counts.iter().map(|count| count + smoothing).collect();
    for row in rows.chunks_exact_mut(width) {
        let total: f64 = row.iter().sum();
        row.iter_mut().for_each(|p| *p /= total);
    }
    rows
}
