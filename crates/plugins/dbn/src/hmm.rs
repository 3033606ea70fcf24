//! One key's hidden Markov model: the forward recursion (Russell & Norvig, "Artificial
//! Intelligence: A Modern Approach", filtering).

use std::collections::BTreeMap;

use lynceus_core::config::{Config, ConfigError, TermText};
use lynceus_core::keyed::Observed;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::chances::{self, Either};
use crate::matrix::Matrix;
use crate::transition::{self, Transition};

/// Probabilities this close count as equal, so that rounding decides no tie and no threshold.
pub const ROUNDING: f64 = 1e-12;

/// No possible value falls below this, so that no run of readings rules one out for good.
const FLOOR: f64 = 1e-280;

/// A distribution over a key's values.
#[derive(Serialize, Deserialize)]
pub struct Belief(pub SmallVec<[f64; 4]>);

impl Clone for Belief {
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        if self.0.spilled() || source.0.spilled() {
            self.0.resize(source.0.len(), 0.0);
            self.0.copy_from_slice(&source.0);
        } else {
            self.0 = SmallVec::from_buf_and_len(
                std::array::from_fn(|at| source.0.get(at).copied().unwrap_or(0.0)),
                source.0.len(),
            );
        }
    }
}

impl Belief {
    /// The likeliest value; `preferred` wins a tie.
    #[inline]
    pub fn best(&self, preferred: Option<usize>) -> usize {
        let belief = self.0.as_slice();
        let is_best = |value: &usize| {
            belief[*value] > 0.5 || belief.iter().all(|&p| p * (1.0 - ROUNDING) <= belief[*value])
        };
        preferred.filter(is_best).unwrap_or_else(|| {
            let most = belief.iter().fold(0.0, |most: f64, &p| most.max(p));
            belief.iter().position(|&p| p >= most * (1.0 - ROUNDING)).unwrap_or(0)
        })
    }

    pub fn blend(&mut self, other: &Self, weight: f64) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(p, other)| *p = *p * (1.0 - weight) + other * weight);
    }

    /// By ratio, since readings multiply: a tiny probability still carries knowledge.
    pub fn is_like(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| (a - b).abs() <= ROUNDING * a.max(*b))
    }
}

pub enum Sensor {
    /// Right with the one chance; each other value is read with the other.
    Even { right: f64, wrong: f64 },
    /// For each reading, its chance under each value.
    Columns(Vec<Vec<f64>>),
}

enum Effect {
    Nothing,
    /// Pairs of values: the first becomes the second.
    Becomes(Vec<(usize, usize)>),
    Matrix(Matrix),
}

#[derive(Deserialize)]
struct EffectSettings {
    becomes: Option<BTreeMap<String, TermText>>,
    transition: Option<Vec<Vec<f64>>>,
}

pub struct Hmm {
    pub prior: Belief,
    pub transition: Transition,
    pub sensor: Sensor,
    effects: Vec<Effect>,
}

impl Hmm {
    pub fn new(prior: Vec<f64>, transition: Transition, sensor: Sensor) -> Self {
        Self { prior: Belief(prior.into()), transition, sensor, effects: Vec::new() }
    }

    pub fn likelihood(&self, value: usize, reading: usize) -> f64 {
        match &self.sensor {
            Sensor::Even { right, wrong } => *if value == reading { right } else { wrong },
            Sensor::Columns(columns) => columns[reading][value],
        }
    }

    /// Bayes' rule. Says whether the reading was possible; if not, `belief` is spoilt.
    #[inline]
    fn condition(&self, belief: &mut [f64], reading: usize) -> bool {
        let weigh = |p: f64, likelihood: f64| {
            if p > 0.0 && likelihood > 0.0 { (p * likelihood).max(FLOOR) } else { 0.0 }
        };
        match &self.sensor {
            Sensor::Even { right, wrong } => {
                for (value, p) in belief.iter_mut().enumerate() {
                    *p = weigh(*p, *if value == reading { right } else { wrong });
                }
            }
            Sensor::Columns(columns) => belief
                .iter_mut()
                .zip(&columns[reading])
                .for_each(|(p, &likelihood)| *p = weigh(*p, likelihood)),
        }
        let total = sum(belief);
        let scale = total.recip();
        belief.iter_mut().for_each(|p| *p *= scale);
        total > 0.0
    }

    #[inline]
    pub fn observe(&self, belief: &mut Belief, reading: usize) -> Observed {
        if self.condition(&mut belief.0, reading) {
            Observed::Used
        } else {
            self.restart(belief, reading)
        }
    }

    #[cold]
    fn restart(&self, belief: &mut Belief, reading: usize) -> Observed {
        let uniform = Belief(SmallVec::from_elem(1.0, belief.0.len()));
        let is_possible = [&self.prior, &uniform].into_iter().any(|start| {
            belief.clone_from(start);
            self.condition(&mut belief.0, reading)
        });
        if !is_possible {
            belief.clone_from(&self.prior);
        }
        Observed::Restarted
    }

    /// Reads an action rule's `becomes` or `transition`. `find` gives the number of a value.
    pub fn add_rule(
        &mut self,
        rule: &mut Config<'_>,
        find: impl Fn(&mut Config<'_>, &str, &str) -> Result<usize, ConfigError>,
    ) -> Result<bool, ConfigError> {
        let EffectSettings { becomes, transition } = rule.settings()?;
        let size = self.prior.0.len();
        let is_given = becomes.is_some() || transition.is_some();
        let effect = match is_given
            .then(|| chances::either(("becomes", becomes), ("transition", transition), ""))
            .transpose()?
        {
            None => Effect::Nothing,
            Some(Either::First(pairs)) => {
                let pair = |(from, TermText(to)): (&String, &TermText)| {
                    Ok((find(rule, "becomes", from)?, find(rule, "becomes", to)?))
                };
                Effect::Becomes(pairs.iter().map(pair).collect::<Result<_, ConfigError>>()?)
            }
            Some(Either::Second(rows)) => {
                Effect::Matrix(Matrix::new(&chances::rows("transition", rows, size, size)?))
            }
        };
        self.effects.push(effect);
        Ok(is_given)
    }

    pub fn act(&self, belief: &mut Belief, rule: usize) {
        match &self.effects[rule] {
            Effect::Nothing => {}
            Effect::Becomes(pairs) => {
                let moved: SmallVec<[f64; 4]> =
                    pairs.iter().map(|&(from, _)| std::mem::take(&mut belief.0[from])).collect();
                pairs.iter().zip(moved).for_each(|(&(_, to), p)| belief.0[to] += p);
            }
            Effect::Matrix(matrix) => transition::multiply(&mut belief.0, matrix),
        }
    }
}

/// In separate lanes, which the compiler may then add as vectors.
#[inline]
fn sum(numbers: &[f64]) -> f64 {
    let (chunks, rest) = numbers.as_chunks::<8>();
    let lanes = chunks
        .iter()
        .copied()
        .reduce(|sums, chunk| std::array::from_fn(|lane| sums[lane] + chunk[lane]));
    rest.iter().sum::<f64>() + lanes.map_or(0.0, |lanes| lanes.iter().sum())
}
