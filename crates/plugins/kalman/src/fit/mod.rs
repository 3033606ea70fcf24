//! `lynceus learn` for Kalman filters. Each variable is fitted on its own, over all keys.

mod samples;
mod supervised;
mod unsupervised;

use lynceus_core::Error;
use lynceus_core::config::{Config, ConfigError};
use lynceus_core::fit::{Fitted, rounded};
use lynceus_core::keyed::{History, KeyedLearner, Point, Setup};
use lynceus_core::term::{Bindings, Scope, Symbols};
use samples::Sample;
use serde_json::Value;

use crate::axis::{Axis, Motion};
use crate::filter::{Numbers, numbers};
use crate::settings::{Settings, Shifts};

/// With fewer readings after each key's first two, noise cannot be told from drift.
const FEWEST_READINGS: usize = 10;

pub struct KalmanLearner {
    names: Vec<String>,
    given: Vec<Axis>,
    /// The motions that the model names; the others are chosen.
    motions: Vec<Option<Motion>>,
    shifts: Shifts,
}

fn reading(point: &Point) -> Option<Numbers> {
    numbers(point.reading(0)?.cells())
}

fn truth(point: &Point) -> Option<Numbers> {
    numbers(point.truth(0)?.cells())
}

impl KeyedLearner for KalmanLearner {
    type Settings = Settings;

    fn new(settings: Settings, setup: &mut Setup<'_, '_>) -> Result<Self, ConfigError> {
        let names = setup.value().to_vec();
        let (given, motions) = (settings.axes(&names, false)?, settings.motions(&names)?);
        Ok(Self { names, given, motions, shifts: Shifts::default() })
    }

    fn add_rule(&mut self, rule: &mut Config<'_>, scope: &Scope) -> Result<bool, ConfigError> {
        self.shifts.add_rule(rule, scope, &self.names)
    }

    fn amounts(&self, rule: usize, bindings: &Bindings<'_>) -> Vec<f64> {
        self.shifts.amounts(rule, bindings).collect()
    }

    fn fit(
        &self,
        history: &History,
        _: &mut dyn Symbols,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Fitted, Error> {
        let mut fitted = Fitted::default();
        let mut axes = Vec::new();
        for (index, name) in self.names.iter().enumerate() {
            let samples = samples(history, index);
            let motions = self.motions[index]
                .map_or(vec![Motion::Still, Motion::Velocity], |given| vec![given]);
            let has_truth = samples.iter().any(|sample| sample.truth.is_some());
            let later =
                samples.windows(2).filter(|pair| pair.iter().all(|sample| sample.ticks.is_some()));
            if samples.is_empty() {
                return Err(format!(
                    "`{name}` is never a number in the trace; for a percept with a few values, \
                     use the plugin `dbn`"
                )
                .into());
            } else if !has_truth && later.count() < FEWEST_READINGS {
                return Err("too few readings repeat a key to tell noise from drift; record for \
                            longer, or write `_` for what changes with each reading"
                    .into());
            }
            let fit = if has_truth { supervised::fit } else { unsupervised::fit };
            let solution = fit(&self.given[index], &motions, &samples);
            let (raw, corrected) = (rounded(solution.raw_error), rounded(solution.corrected_error));
            let basis =
                if has_truth { "On held-out stretches of time" } else { "If the model is right" };
            fitted.notes.push(format!(
                "{name}: {}. {basis}, the RMSE goes from {raw} to {corrected}.",
                solution.method
            ));
            if !(solution.axis.noise + solution.axis.drift + solution.axis.bias).is_finite() {
                return Err(format!(
                    "some readings of `{name}` are too large to compute with; remove them from \
                     the trace"
                )
                .into());
            }
            axes.push(solution.axis);
            progress(axes.len() as f64 / self.names.len() as f64);
        }
        self.write(&axes, &mut fitted);
        Ok(fitted)
    }
}

impl KalmanLearner {
    fn write(&self, axes: &[Axis], fitted: &mut Fitted) {
        let mut set = |key: &str, is_needed: bool, value: &dyn Fn(&Axis) -> Value| {
            let is_default = |axis: &Axis| value(axis) == value(&Axis::default());
            if !is_needed && axes.iter().chain(&self.given).all(is_default) {
                return;
            }
            match axes.iter().all(|axis| value(axis) == value(&axes[0])) {
                true => fitted.set(key, value(&axes[0])),
                false => fitted
                    .set(key, self.names.iter().zip(axes.iter().map(value)).collect::<Value>()),
            }
        };
        set("noise", true, &|axis| rounded(axis.noise).into());
        set("drift", true, &|axis| rounded(axis.drift).into());
        set("motion", false, &|axis| {
            if axis.motion == Motion::Still { "still" } else { "velocity" }.into()
        });
        // A bias may be far larger than the noise, and has to be good to a small part of that.
        set("bias", false, &|axis| {
            let digits =
                (axis.bias.abs() / axis.noise).log10().ceil().clamp(0.0, 12.0) as usize + 3;
            format!("{:.digits$e}", axis.bias).parse().unwrap_or(axis.bias).into()
        });
        set("outliers", false, &|axis| rounded(axis.outliers).into());
    }
}

/// The readings of one variable, one series after another.
fn samples(history: &History, variable: usize) -> Vec<Sample> {
    let stretches = history.stretches(|point| reading(point).and(truth(point)).is_some());
    let mut samples = Vec::new();
    for series in &history.series {
        let (mut last, mut shift) = (None, (0.0, 0.0));
        for point in series {
            for effect in &point.effects {
                let (by, p) = (effect.amounts[variable], effect.success);
                shift = (shift.0 + p * by, shift.1 + p * (1.0 - p) * by * by);
            }
            let Some(reading) = reading(point) else { continue };
            samples.push(Sample {
                ticks: last.replace(point.tick).map(|last| point.tick - last),
                stretch: stretches.of(point.tick),
                shift: std::mem::take(&mut shift),
                reading: reading[variable],
                truth: truth(point).map(|truth| truth[variable]),
            });
        }
    }
    samples
}
