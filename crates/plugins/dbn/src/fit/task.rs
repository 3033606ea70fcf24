//! What the two learners share: from a history to a solution, and from that to settings.

use std::path::Path;

use lynceus_core::config::{Config, ConfigError, Table};
use lynceus_core::fit::{Fitted, rounded, rounded_distribution};
use lynceus_core::keyed::{Effect, History, Point};
use lynceus_core::term::Symbols;
use serde_json::Value;

use super::chain::{Chain, UNKNOWN, uniform};
use super::problem::{Problem, Solution};
use super::{supervised, unsupervised};
use crate::chances::Chances;
use crate::hmm::{self, Belief, Sensor};
use crate::summary::percent;
use crate::transition::Transition;

/// The effects of a model's action rules, kept as written until the values are known.
#[derive(Default)]
pub struct Rules(Vec<Table>);

impl Rules {
    pub fn add(&mut self, rule: &mut Config<'_>) -> Result<bool, ConfigError> {
        let table: Table = rule.settings()?;
        let has_effect = !table.is_empty();
        self.0.push(table);
        Ok(has_effect)
    }

    /// Each rule's matrix, as the filter applies it. `find` gives the number of a value.
    pub fn matrices(
        &self,
        values: usize,
        symbols: &mut dyn Symbols,
        find: impl Fn(&mut Config<'_>, &str, &str) -> Result<usize, ConfigError>,
    ) -> Result<Vec<Vec<f64>>, ConfigError> {
        let still = Transition::new(Some(Chances::Same(0.0)), None, &uniform(values))?;
        let mut filter =
            hmm::Hmm::new(uniform(values), still, Sensor::Even { right: 1.0, wrong: 0.0 });
        let mut matrices = Vec::new();
        for (rule, table) in self.0.iter().enumerate() {
            filter.add_rule(&mut Config::new(table.clone(), Path::new("."), symbols), &find)?;
            let row = |from: usize| {
                let mut belief =
                    Belief((0..values).map(|value| f64::from(value == from)).collect());
                filter.act(&mut belief, rule);
                belief.0
            };
            matrices.push((0..values).flat_map(row).collect());
        }
        Ok(matrices)
    }
}

/// Fits `problem`, whose effects are those of its rules, and notes what gain to expect. `codes`
/// gives a point's reading and truth.
pub fn solve(
    mut problem: Problem,
    history: &History,
    codes: impl Fn(&Point) -> (u16, u16),
    progress: &mut dyn FnMut(f64),
) -> (Solution, Fitted) {
    weigh_by_success(&mut problem, history);
    let is_judged = |point: &Point| !matches!(codes(point), (UNKNOWN, _) | (_, UNKNOWN));
    let has_truth = history.points().any(is_judged);
    // With no truth, all points fall into the first stretch and no chain is cut.
    let stretches = history.stretches(is_judged);
    let mut chains: Vec<Chain> = Vec::new();
    for series in &history.series {
        for points in series.chunk_by(|a, b| stretches.of(a.tick) == stretches.of(b.tick)) {
            chains.push(chain(points, stretches.of(points[0].tick), &codes));
        }
    }
    let fit = if has_truth { supervised::fit } else { unsupervised::fit };
    let solution = fit(&problem, &chains, progress);

    let (first, rest) = solution.method.split_at(1);
    let mut note = format!("{}{rest}.", first.to_uppercase());
    if let Some([raw, corrected]) = solution.errors {
        let basis =
            if has_truth { "On held-out stretches of time" } else { "If the model is right" };
        note += &format!(
            " {basis}, the share of wrong readings goes from {} to {}.",
            percent(raw),
            percent(corrected)
        );
    }
    (solution, Fitted { notes: vec![note], ..Fitted::default() })
}

/// A rule has one chance of success, so that can go into its matrix.
fn weigh_by_success(problem: &mut Problem, history: &History) {
    let values = problem.start.values();
    for (rule, matrix) in problem.effects.iter_mut().enumerate() {
        let mut effects = history.points().flat_map(|point| &point.effects);
        let success =
            effects.find(|effect| effect.rule == rule).map_or(1.0, |effect| effect.success);
        matrix.iter_mut().for_each(|p| *p *= success);
        matrix.iter_mut().step_by(values + 1).for_each(|p| *p += 1.0 - success);
    }
}

fn chain(points: &[Point], stretch: usize, codes: impl Fn(&Point) -> (u16, u16)) -> Chain {
    let mut chain = Chain { stretch, steps: Vec::with_capacity(points.len()) };
    let mut last_tick = None;
    for point in points {
        let (last_tick, mut passed) = (last_tick.replace(point.tick), 0);
        for &Effect { rule, after_ticks, .. } in
            point.effects.iter().filter(|_| last_tick.is_some())
        {
            chain.push_effect(after_ticks.saturating_sub(passed), rule as u16);
            passed = after_ticks;
        }
        let (reading, truth) = codes(point);
        chain.push(point.tick.saturating_sub(last_tick.unwrap_or(0) + passed), reading, truth);
    }
    chain
}

/// Sets `change` or `transition`.
pub fn set_dynamics(solution: &Solution, fitted: &mut Fitted) {
    let hmm = &solution.hmm;
    if solution.form.redraw {
        fitted.set_instead_of(
            "transition",
            "change",
            rounded(hmm.transition[1] / hmm.prior[1]).min(1.0),
        );
    } else {
        fitted.set_instead_of("change", "transition", rows(&hmm.transition, hmm.values()));
    }
}

/// A matrix as a model file has it.
pub fn rows(matrix: &[f64], width: usize) -> Value {
    matrix.chunks_exact(width).map(rounded_distribution).collect()
}
