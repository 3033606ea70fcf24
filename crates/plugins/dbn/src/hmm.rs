//! One key's hidden Markov model: the forward recursion (Russell & Norvig, "Artificial
//! Intelligence: A Modern Approach", filtering).

use std::collections::BTreeMap;

use lynceus_core::config::{Config, ConfigError, TermText};
use lynceus_core::keyed::Observed;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::chances::{self, Either};
use crate::matrix::{Matrix, reduce};
use crate::small::Small;
use crate::transition::Transition;

/// Probabilities this close count as equal, so that rounding decides no tie and no threshold.
pub const ROUNDING: f64 = 1e-12;

/// No possible value falls below this, so that no run of readings rules one out for good.
pub const FLOOR: f64 = 1e-280;

/// A distribution over a key's values.
#[derive(Serialize, Deserialize)]
pub struct Belief(pub(crate) SmallVec<[f64; 4]>);

impl Clone for Belief {
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }

    #[inline(always)]
    fn clone_from(&mut self, source: &Self) {
        match (self.0.as_mut_slice(), source.0.as_slice()) {
            (own @ [_, _], [a, b]) => own.copy_from_slice(&[*a, *b]),
            (own @ [_, _, _, _], [a, b, c, d]) => own.copy_from_slice(&[*a, *b, *c, *d]),
            (own, other) if own.len() == other.len() => own.copy_from_slice(other),
            _ => *self = source.clone(),
        }
    }
}

impl Belief {
    /// The probability of each value.
    pub fn probabilities(&self) -> &[f64] {
        &self.0
    }

    /// The likeliest value; `preferred` wins a tie.
    pub fn best(&self, preferred: Option<usize>) -> usize {
        let belief = self.0.as_slice();
        let enough = reduce(belief, |a, b| if a > b { a } else { b }) * (1.0 - ROUNDING);
        let preferred = preferred.filter(|&value| belief[value] >= enough);
        preferred.or_else(|| belief.iter().position(|&p| p >= enough)).unwrap_or(0)
    }

    pub(crate) fn blend(&mut self, other: &Self, weight: f64) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(p, other)| *p = *p * (1.0 - weight) + other * weight);
    }

    /// By ratio, since readings multiply: a tiny probability still carries knowledge.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| (a - b).abs() <= ROUNDING * a.max(*b))
    }
}

pub enum Sensor {
    /// Right with the one chance; each other value is read with the other.
    Even { right: f64, wrong: f64 },
    /// For each reading, its chance under each value.
    Columns(Vec<Vec<f64>>),
}

impl Sensor {
    pub fn from_confusion(
        rows: Vec<Vec<f64>>,
        values: usize,
        readings: usize,
    ) -> Result<Self, ConfigError> {
        let rows = chances::rows("confusion", rows, values, readings)?;
        Ok(Self::Columns(
            (0..readings).map(|reading| rows.iter().map(|row| row[reading]).collect()).collect(),
        ))
    }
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

/// A hidden Markov model, for use from Rust without terms or keys.
///
/// ```
/// // The umbrella world: rain lasts with 0.7, and shows an umbrella with 0.9 against 0.2.
/// let stays = vec![vec![0.7, 0.3], vec![0.3, 0.7]];
/// let hmm = lynceus_dbn::Hmm::from_tables(vec![0.5, 0.5], stays, vec![vec![0.9, 0.1], vec![0.2, 0.8]])?;
/// let mut belief = hmm.start();
/// hmm.step(&mut belief, 0, 0);
/// hmm.step(&mut belief, 1, 0);
/// assert!((belief.probabilities()[0] - 0.883).abs() < 0.001);
/// # Ok::<(), lynceus_core::config::ConfigError>(())
/// ```
pub struct Hmm {
    pub(crate) prior: Belief,
    pub(crate) transition: Transition,
    pub(crate) sensor: Sensor,
    effects: Vec<Effect>,
    small: Small,
}

/// Bayes' rule. Says whether the reading was possible; if not, `belief` is spoilt.
#[inline(always)]
fn condition(belief: &mut [f64], likelihoods: impl IntoIterator<Item = f64>) -> bool {
    for (p, likelihood) in belief.iter_mut().zip(likelihoods) {
        let floor = if (*p > 0.0) & (likelihood > 0.0) { FLOOR } else { 0.0 };
        *p = if *p * likelihood > floor { *p * likelihood } else { floor };
    }
    let total = reduce(belief, |a, b| a + b);
    let scale = total.recip();
    belief.iter_mut().for_each(|p| *p *= scale);
    total > 0.0
}

impl Hmm {
    /// Checks the tables. In both, a row is for one value; the columns of `confusion` are readings.
    pub fn from_tables(
        prior: Vec<f64>,
        transition: Vec<Vec<f64>>,
        confusion: Vec<Vec<f64>>,
    ) -> Result<Self, ConfigError> {
        let (values, readings) = (prior.len(), confusion.first().map_or(0, Vec::len));
        let prior = chances::distribution("prior", "`prior`", prior, values)?;
        let transition = Transition::new(None, Some(transition), &prior)?;
        Ok(Self::new(prior, transition, Sensor::from_confusion(confusion, values, readings)?))
    }

    /// A key's belief just before its first reading.
    pub fn start(&self) -> Belief {
        self.prior.clone()
    }

    pub(crate) fn new(prior: Vec<f64>, transition: Transition, sensor: Sensor) -> Self {
        let hmm = Self {
            prior: Belief(prior.into()),
            transition,
            sensor,
            effects: Vec::new(),
            small: Small::default(),
        };
        Self { small: Small::of(&hmm), ..hmm }
    }

    pub(crate) fn readings(&self) -> usize {
        match &self.sensor {
            Sensor::Even { .. } => self.prior.0.len(),
            Sensor::Columns(columns) => columns.len(),
        }
    }

    pub(crate) fn likelihood(&self, value: usize, reading: usize) -> f64 {
        match &self.sensor {
            Sensor::Even { right, wrong } => *if value == reading { right } else { wrong },
            Sensor::Columns(columns) => columns[reading][value],
        }
    }

    /// Lets `ticks` ticks pass, 0 for a key's first reading, and takes in a reading.
    #[inline(always)]
    pub fn step(&self, belief: &mut Belief, ticks: u64, reading: usize) -> Observed {
        if ticks == 1 && self.small.step(&mut belief.0, reading) {
            return Observed::Used;
        }
        self.step_any(belief, ticks, reading)
    }

    #[inline(never)]
    fn step_any(&self, belief: &mut Belief, ticks: u64, reading: usize) -> Observed {
        if ticks > 1 {
            self.transition.advance(&mut belief.0, ticks);
        }
        let is_possible = forward(self, &mut belief.0, ticks == 1, reading);
        if is_possible { Observed::Used } else { self.restart(belief, reading) }
    }

    /// One tick and one reading for each of many keys.
    #[inline]
    pub fn step_all(&self, beliefs: &mut [Belief], readings: &[usize]) {
        let has_moved =
            self.transition.tick_together(beliefs.iter_mut().map(|belief| belief.0.as_mut_slice()));
        for (belief, &reading) in beliefs.iter_mut().zip(readings) {
            self.step(belief, u64::from(!has_moved), reading);
        }
    }

    #[cold]
    fn restart(&self, belief: &mut Belief, reading: usize) -> Observed {
        let uniform = Belief(SmallVec::from_elem(1.0, belief.0.len()));
        let is_possible = [&self.prior, &uniform].into_iter().any(|start| {
            belief.clone_from(start);
            forward(self, &mut belief.0, false, reading)
        });
        if !is_possible {
            belief.clone_from(&self.prior);
        }
        Observed::Restarted
    }

    /// Reads an action rule's `becomes` or `transition`. `find` gives the number of a value.
    pub(crate) fn add_rule(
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

    pub(crate) fn act(&self, belief: &mut Belief, rule: usize) {
        match &self.effects[rule] {
            Effect::Nothing => {}
            Effect::Becomes(pairs) => {
                let moved: SmallVec<[f64; 4]> =
                    pairs.iter().map(|&(from, _)| std::mem::take(&mut belief.0[from])).collect();
                pairs.iter().zip(moved).for_each(|(&(_, to), p)| belief.0[to] += p);
            }
            Effect::Matrix(matrix) => matrix.apply(&mut belief.0),
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512vl+fma", "x86_64+avx2+fma"))]
fn forward(hmm: &Hmm, belief: &mut [f64], moves: bool, reading: usize) -> bool {
    if moves {
        hmm.transition.tick(belief);
    }
    match hmm.sensor {
        Sensor::Even { right, wrong } => {
            let size = belief.len();
            condition(belief, (0..size).map(|value| if value == reading { right } else { wrong }))
        }
        Sensor::Columns(ref columns) => condition(belief, columns[reading].iter().copied()),
    }
}
