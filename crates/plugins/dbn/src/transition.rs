//! How a key's value moves from tick to tick.

use std::cell::RefCell;
use std::sync::OnceLock;

use lynceus_core::config::ConfigError;

use crate::chances::{self, Chances, Either};
use crate::matrix::Matrix;

enum Step {
    /// With this chance, the value is drawn anew from `target`.
    Redraw {
        chance: f64,
        target: Vec<f64>,
    },
    /// The same with a chance for each value that is left.
    RedrawEach {
        chances: Vec<f64>,
        target: Vec<f64>,
    },
    Matrix(Matrix),
}

/// The matrix of some number of ticks, and once it is needed, that of twice as many.
struct Power {
    matrix: Matrix,
    doubled: OnceLock<Box<Power>>,
}

pub struct Transition {
    step: Step,
    /// For keys that were long out of view: any gap is a few of these.
    powers: OnceLock<Power>,
}

impl Transition {
    /// From the settings `change` or `transition`.
    pub fn new(
        change: Option<Chances>,
        matrix: Option<Vec<Vec<f64>>>,
        prior: &[f64],
    ) -> Result<Self, ConfigError> {
        let meaning = "the chance per tick that the value is drawn anew (0 if it never changes)";
        let step = match chances::either(("change", change), ("transition", matrix), meaning)? {
            Either::First(Chances::Same(chance)) => {
                Step::Redraw { chance: chances::chance("change", chance)?, target: prior.to_vec() }
            }
            Either::First(Chances::Each(chances)) => {
                chances::chances("change", "`change`", &chances, prior.len())?;
                // Drawing in proportion to prior × change makes the prior the resting state.
                let weights = || prior.iter().zip(&chances).map(|(p, chance)| p * chance);
                let sum: f64 = weights().sum();
                let target = if sum > 0.0 {
                    weights().map(|weight| weight / sum).collect()
                } else {
                    prior.to_vec()
                };
                Step::RedrawEach { chances, target }
            }
            Either::Second(rows) => Step::Matrix(Matrix::new(&chances::rows(
                "transition",
                rows,
                prior.len(),
                prior.len(),
            )?)),
        };
        Ok(Self { step, powers: OnceLock::new() })
    }

    #[inline]
    pub fn advance(&self, belief: &mut [f64], ticks: u64) {
        let size = belief.len() as u64;
        match &self.step {
            Step::Redraw { chance, target } => {
                let drawn =
                    if ticks == 1 { *chance } else { -(ticks as f64 * (-chance).ln_1p()).exp_m1() };
                belief
                    .iter_mut()
                    .zip(target)
                    .for_each(|(p, target)| *p = *p * (1.0 - drawn) + target * drawn);
            }
            // Past these gaps, building a power costs less than stepping.
            Step::RedrawEach { .. } if ticks > size * size => self.leap(belief, ticks),
            Step::Matrix(_) if ticks > size => self.leap(belief, ticks),
            Step::RedrawEach { chances, target } => {
                for _ in 0..ticks {
                    let drawn: f64 = belief.iter().zip(chances).map(|(p, chance)| p * chance).sum();
                    for ((p, chance), target) in belief.iter_mut().zip(chances).zip(target) {
                        *p = *p * (1.0 - chance) + target * drawn;
                    }
                }
            }
            Step::Matrix(matrix) => (0..ticks).for_each(|_| multiply(belief, matrix)),
        }
    }

    fn leap(&self, belief: &mut [f64], mut ticks: u64) {
        let power = |matrix| Power { matrix, doubled: OnceLock::new() };
        let mut current =
            self.powers.get_or_init(|| power(Matrix::of(belief.len(), |row| self.advance(row, 1))));
        loop {
            if ticks & 1 == 1 {
                multiply(belief, &current.matrix);
            }
            ticks >>= 1;
            if ticks == 0 {
                return;
            }
            current = current.doubled.get_or_init(|| Box::new(power(current.matrix.squared())));
        }
    }
}

/// Multiplies in place.
#[inline]
pub fn multiply(belief: &mut [f64], matrix: &Matrix) {
    // Nothing in it outlasts the call; it only spares a large belief an allocation.
    thread_local!(static SCRATCH: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) });
    SCRATCH.with_borrow_mut(|before| {
        before.clear();
        before.extend_from_slice(belief);
        matrix.multiply(before, belief);
    });
}
