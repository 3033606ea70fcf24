//! The forward and backward passes over chains: the one kernel behind counting, EM, tuning and
//! validation.
//!
//! The scaled recursions are those of Rabiner, "A tutorial on hidden Markov models" (1989). The
//! backward one is the forward one's derivative, so with another starting value it also gives the
//! gradient of the filter's own loss.

use super::chain::{FIRST_EFFECT, Hmm, Step, UNKNOWN};
use super::square::{Square, add_scaled, transposed};
use crate::matrix::reduce;

/// Keeps one hopeless tick from outweighing hundreds that tuning could get right.
const BELIEF_FLOOR: f64 = 0.01;

/// What the backward pass differentiates.
#[derive(Clone, Copy, PartialEq)]
pub enum Objective {
    /// The log-likelihood of readings and truths. Gives expected counts, which are plain counts
    /// where the truth is complete.
    Likelihood,
    /// The sum of ln([`BELIEF_FLOOR`] + belief in the truth), for a filter that sees only readings.
    Belief,
}

impl Objective {
    /// The value that the belief is sure of after `step`. Only its row of a matrix then counts,
    /// which makes counting linear in the values.
    #[inline(always)]
    fn certainty(self, step: &Step) -> Option<usize> {
        (self == Self::Likelihood && step.truth != UNKNOWN).then_some(step.truth.into())
    }
}

/// A model laid out for passes, with their scratch space.
pub struct Passes<'a> {
    hmm: &'a Hmm,
    /// For each jump, its matrix: the transition to the powers 1, 2, 4, …, then the effects.
    matrices: Vec<Square>,
    /// How many of the powers the chains have needed so far. The others are empty.
    powers: usize,
    /// A row of likelihoods for each reading, then a row of ones for no reading.
    likelihoods: Vec<f64>,
    beliefs: Vec<f64>,
    /// The reciprocal of each step's probability, given the steps before.
    scales: Vec<f64>,
}

/// Calls an inlined method with the common sizes as constants, so that its loops unroll.
macro_rules! sized {
    ($passes:ident.$method:ident($($argument:expr),*)) => {
        match $passes.hmm.values() {
            2 => $passes.$method(2, &mut [0.0; 4], $($argument),*),
            3 => $passes.$method(3, &mut [0.0; 6], $($argument),*),
            4 => $passes.$method(4, &mut [0.0; 8], $($argument),*),
            n => in_vectors(#[inline(always)] || $passes.$method(n, &mut vec![0.0; 2 * n], $($argument),*)),
        }
    };
}

/// Compiles `work`, which must be inlined, once for each width of vector.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512vl+fma", "x86_64+avx2+fma"))]
fn in_vectors<F: FnOnce()>(work: F) {
    work();
}

impl<'a> Passes<'a> {
    pub fn new(hmm: &'a Hmm, effects: &[Vec<f64>]) -> Self {
        let (values, readings) = (hmm.values(), hmm.readings());
        let mut likelihoods = transposed(&hmm.confusion, readings);
        likelihoods.resize((readings + 1) * values, 1.0);
        let mut matrices = vec![Square::new(hmm.transition.clone())];
        matrices.resize_with(FIRST_EFFECT.into(), || Square::new(Vec::new()));
        matrices.extend(effects.iter().cloned().map(Square::new));
        Self { hmm, matrices, powers: 1, likelihoods, beliefs: Vec::new(), scales: Vec::new() }
    }

    /// The filter's belief after each step, from the readings alone.
    pub fn filter(&mut self, steps: &[Step]) -> impl Iterator<Item = &[f64]> {
        sized!(self.forward(steps, Objective::Belief));
        self.beliefs.chunks_exact(self.hmm.values())
    }

    /// Each of the model's numbers times the objective's derivative by it, and the
    /// log-likelihood. In place of the prior's share comes the time spent in each value.
    pub fn counts(&mut self, chains: &[&[Step]], objective: Objective) -> (Hmm, f64) {
        let n = self.hmm.values();
        let mut by_reading = vec![0.0; self.likelihoods.len()];
        let mut by_jump = Vec::new();
        let mut log_likelihood = 0.0;
        for steps in chains {
            sized!(self.forward(steps, objective));
            log_likelihood -= log_product(&self.scales);
            by_jump.resize(self.powers * n * n, 0.0);
            sized!(self.backward(steps, objective, &mut by_reading, &mut by_jump));
        }
        let mut counts = self.hmm.zeros_like();
        by_reading.truncate(by_reading.len() - n);
        for row in by_reading.chunks_exact(n) {
            add_scaled(&mut counts.prior, 1.0, row);
        }
        counts.confusion = transposed(&by_reading, n);
        // From the derivative by P² to that by P, down to the transition itself.
        for (derivative, power) in by_jump.chunks_exact(n * n).zip(&self.matrices).rev() {
            let above = Square::new(std::mem::replace(&mut counts.transition, derivative.to_vec()));
            if above.numbers.iter().any(|&entry| entry != 0.0) {
                let flipped = Square::new(transposed(&power.numbers, n));
                add_scaled(&mut counts.transition, 1.0, &above.times(&flipped));
                add_scaled(&mut counts.transition, 1.0, &flipped.times(&above));
            }
        }
        multiply(&mut counts.transition, &self.hmm.transition);
        (counts, log_likelihood)
    }

    #[inline(always)]
    fn forward(&mut self, n: usize, scratch: &mut [f64], steps: &[Step], objective: Objective) {
        let longest = steps.iter().map(|step| step.jump).filter(|&jump| jump < FIRST_EFFECT).max();
        while self.powers <= longest.unwrap_or(0).into() {
            let last = &self.matrices[self.powers - 1];
            self.matrices[self.powers] = Square::new(last.times(last));
            self.powers += 1;
        }
        self.beliefs.resize(steps.len() * n, 0.0);
        self.scales.resize(steps.len(), 0.0);
        let no_reading = self.hmm.readings();
        let (belief, next) = scratch[..2 * n].split_at_mut(n);
        let outputs = self.beliefs.chunks_exact_mut(n).zip(&mut self.scales);
        for (index, (step, (stored, scale))) in steps.iter().zip(outputs).enumerate() {
            let matrix = &self.matrices[usize::from(step.jump)];
            match index.checked_sub(1).map(|before| objective.certainty(&steps[before])) {
                None => next.copy_from_slice(&self.hmm.prior),
                Some(Some(truth)) => next.copy_from_slice(matrix.row(truth, n)),
                Some(None) => matrix.forth(belief, next),
            }
            let row = usize::from(step.reading).min(no_reading) * n;
            multiply(next, &self.likelihoods[row..row + n]);
            if let Some(truth) = objective.certainty(step) {
                for (value, p) in next.iter_mut().enumerate() {
                    *p = if value == truth { *p } else { 0.0 };
                }
            }
            *scale = 1.0 / reduce(next, |a, b| a + b);
            for (belief, p) in belief.iter_mut().zip(&*next) {
                *belief = p * *scale;
            }
            stored.copy_from_slice(belief);
        }
    }

    #[inline(always)]
    fn backward(
        &self,
        n: usize,
        scratch: &mut [f64],
        steps: &[Step],
        objective: Objective,
        by_reading: &mut [f64],
        by_jump: &mut [f64],
    ) {
        let no_reading = self.hmm.readings();
        let (adjoint, weighted) = scratch[..2 * n].split_at_mut(n);
        adjoint.fill(if objective == Objective::Likelihood { 1.0 } else { 0.0 });
        for (index, step) in steps.iter().enumerate().rev() {
            let belief = &self.beliefs[index * n..][..n];
            let truth = (step.truth != UNKNOWN).then_some(usize::from(step.truth));
            if let Some(truth) = truth {
                let slope = 1.0 / (BELIEF_FLOOR + belief[truth]);
                for (value, g) in adjoint.iter_mut().enumerate() {
                    let is_truth = f64::from(u8::from(value == truth));
                    match objective {
                        Objective::Likelihood => *g *= is_truth,
                        Objective::Belief => *g += slope * (is_truth - belief[truth]),
                    }
                }
            }
            let row = usize::from(step.reading).min(no_reading) * n;
            let (likelihood, counts) = (&self.likelihoods[row..][..n], &mut by_reading[row..][..n]);
            let scale = self.scales[index];
            for value in 0..n {
                counts[value] += belief[value] * adjoint[value];
                weighted[value] = adjoint[value] * (likelihood[value] * scale);
            }
            if index == 0 {
                break;
            }
            let before = &self.beliefs[(index - 1) * n..][..n];
            let jump = usize::from(step.jump);
            let matrix = &self.matrices[jump];
            let derivative = by_jump.get_mut(jump * n * n..(jump + 1) * n * n);
            if let Some(truth) = objective.certainty(&steps[index - 1]) {
                if let Some(derivative) = derivative {
                    add_scaled(&mut derivative[truth * n..][..n], 1.0, weighted);
                }
                multiply(weighted, matrix.row(truth, n));
                adjoint.fill(0.0);
                adjoint[truth] = reduce(weighted, |a, b| a + b);
            } else {
                if let Some(derivative) = derivative {
                    for from in 0..n {
                        add_scaled(&mut derivative[from * n..][..n], before[from], weighted);
                    }
                }
                matrix.back(weighted, adjoint);
            }
        }
    }
}

/// The logarithm of a product of numbers of at least 1, with few calls of `ln`.
fn log_product(factors: &[f64]) -> f64 {
    let (mut logarithm, mut product) = (0.0, 1.0_f64);
    for factor in factors {
        product *= factor;
        if product > 1e150 {
            logarithm += product.ln();
            product = 1.0;
        }
    }
    logarithm + product.ln()
}

#[inline(always)]
fn multiply(product: &mut [f64], factors: &[f64]) {
    product.iter_mut().zip(factors).for_each(|(p, x)| *p *= x);
}
