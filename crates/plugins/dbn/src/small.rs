//! The step of a model with few values, as one small matrix for each reading.

use crate::hmm::{FLOOR, Hmm};

/// Up to so many values, unrolled loops beat a call of the vector kernels.
pub const MAX_VALUES: usize = 4;

/// A tick and a reading, multiplied out.
#[repr(align(32))]
struct Step {
    /// From each value, the chance of going to each and then giving the reading.
    rows: [[f64; MAX_VALUES]; MAX_VALUES],
    /// The rows' sums, with which the division can start before the product is known.
    totals: [f64; MAX_VALUES],
}

/// A [`Step`] for each reading; none if the model has more than [`MAX_VALUES`] values.
#[derive(Default)]
pub struct Small(Vec<Step>);

impl Small {
    pub fn of(hmm: &Hmm) -> Self {
        let size = hmm.prior.0.len();
        let step = |reading| {
            let mut rows = [[0.0; MAX_VALUES]; MAX_VALUES];
            for (from, row) in rows[..size].iter_mut().enumerate() {
                row[from] = 1.0;
                hmm.transition.tick(&mut row[..size]);
                (0..size).for_each(|to| row[to] *= hmm.likelihood(to, reading));
            }
            Step { rows, totals: rows.map(|row| row.iter().sum()) }
        };
        Self((0..hmm.readings()).filter(|_| (2..=MAX_VALUES).contains(&size)).map(step).collect())
    }

    /// Takes one tick and a reading, unless a value would come near being ruled out. Says whether.
    #[inline(always)]
    pub fn step(&self, belief: &mut [f64], reading: usize) -> bool {
        let Some(step) = self.0.get(reading) else { return false };
        match belief.len() {
            4 => step.apply::<4>(belief),
            3 => step.apply::<3>(belief),
            _ => step.apply::<2>(belief),
        }
    }
}

impl Step {
    #[inline(always)]
    fn apply<const SIZE: usize>(&self, belief: &mut [f64]) -> bool {
        let belief: &mut [f64; SIZE] = belief.try_into().expect("a belief of this model");
        let total = pairwise(SIZE, |from| belief[from] * self.totals[from]);
        let weights: [f64; SIZE] =
            std::array::from_fn(|to| pairwise(SIZE, |from| belief[from] * self.rows[from][to]));
        let is_safe = weights.iter().fold(true, |all, &weight| all & (weight > FLOOR));
        if is_safe {
            *belief = weights.map(|weight| weight / total);
        }
        is_safe
    }
}

/// The sum of two to four terms, in an order in which no addition waits for more than one other.
#[inline(always)]
pub fn pairwise(count: usize, term: impl Fn(usize) -> f64) -> f64 {
    match count {
        4 => (term(0) + term(2)) + (term(1) + term(3)),
        3 => (term(0) + term(2)) + term(1),
        _ => term(0) + term(1),
    }
}
