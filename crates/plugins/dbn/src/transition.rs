//! How a key's value moves from tick to tick.

use std::sync::OnceLock;

use lynceus_core::config::ConfigError;
use smallvec::SmallVec;

use crate::chances::{self, Chances, Either};
use crate::matrix::{Matrix, kept_possible};

/// How many keys share a pass over a matrix.
const BATCH: usize = 64;

/// Past so many values, a chance for each is not worth the memory of a matrix and its powers.
const MAX_SQUARED: u64 = 1024;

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

    /// Lets one tick pass.
    #[inline(always)]
    pub fn tick(&self, belief: &mut [f64]) {
        match &self.step {
            Step::Redraw { chance, target } => redraw(belief, *chance, target),
            Step::RedrawEach { chances, target } => {
                let (chances, target) = (&chances[..belief.len()], &target[..belief.len()]);
                let drawn: f64 = belief.iter().zip(chances).map(|(p, chance)| p * chance).sum();
                for ((p, chance), target) in belief.iter_mut().zip(chances).zip(target) {
                    *p = *p * (1.0 - chance) + target * drawn;
                }
            }
            Step::Matrix(matrix) => matrix.apply(belief),
        }
    }

    /// Lets one tick pass for several keys, if that is quicker than one by one, and says whether.
    #[inline]
    pub fn tick_together<'b>(&self, beliefs: impl Iterator<Item = &'b mut [f64]>) -> bool {
        let Step::Matrix(matrix) = &self.step else { return false };
        if matrix.gains_from_batches() {
            let mut beliefs = beliefs.peekable();
            while beliefs.peek().is_some() {
                let mut batch = SmallVec::<[_; BATCH]>::new();
                batch.extend(beliefs.by_ref().take(BATCH));
                matrix.apply_all(&mut batch);
            }
        }
        matrix.gains_from_batches()
    }

    pub fn advance(&self, belief: &mut [f64], ticks: u64) {
        let size = belief.len() as u64;
        match &self.step {
            Step::Redraw { chance, target } if ticks > 1 => {
                let log_kept = ticks as f64 * (-chance).ln_1p();
                // A value that the prior rules out lives only on what is kept, however little.
                let kept = if *chance < 1.0 { log_kept.max(-300.0).exp() } else { 0.0 };
                let drawn = if kept < 0.5 { 1.0 - kept } else { -log_kept.exp_m1() };
                for (p, target) in belief.iter_mut().zip(target) {
                    *p = kept_possible(*p) * kept + target * drawn;
                }
            }
            // Past these gaps, building a power costs less than stepping.
            Step::RedrawEach { .. } if ticks > size * size && size <= MAX_SQUARED => {
                self.leap(belief, ticks)
            }
            Step::Matrix(_) if ticks > size => self.leap(belief, ticks),
            _ => (0..ticks).for_each(|_| self.tick(belief)),
        }
    }

    fn leap(&self, belief: &mut [f64], mut ticks: u64) {
        let power = |matrix| Power { matrix, doubled: OnceLock::new() };
        let mut current =
            self.powers.get_or_init(|| power(Matrix::of(belief.len(), |row| self.advance(row, 1))));
        loop {
            if ticks & 1 == 1 {
                belief.iter_mut().for_each(|p| *p = kept_possible(*p));
                current.matrix.apply(belief);
            }
            ticks >>= 1;
            if ticks == 0 {
                return;
            }
            current = current.doubled.get_or_init(|| Box::new(power(current.matrix.squared())));
        }
    }
}

#[inline(always)]
fn redraw(belief: &mut [f64], chance: f64, target: &[f64]) {
    let target = &target[..belief.len()];
    belief
        .iter_mut()
        .zip(target)
        .for_each(|(p, target)| *p = *p * (1.0 - chance) + target * chance);
}
