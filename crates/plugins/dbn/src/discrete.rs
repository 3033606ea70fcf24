//! A percept with a few possible values.

use std::collections::BTreeMap;

use lynceus_core::config::{Config, ConfigError, TermText};
use lynceus_core::keyed::{ChannelSpec, Estimator, KeyedFilter, Observed, Report, Setup, Value};
use lynceus_core::term::{Bindings, Scope};
use serde::Deserialize;

use crate::chances::{self, Chances, Either};
use crate::hmm::{Belief, Hmm, ROUNDING, Sensor};
use crate::summary;
use crate::transition::Transition;
use crate::values::Values;

#[derive(Deserialize)]
pub struct Settings {
    pub values: Option<Vec<TermText>>,
    prior: Option<Vec<f64>>,
    noise: Option<f64>,
    pub confusion: Option<Vec<Vec<f64>>>,
    change: Option<Chances>,
    transition: Option<Vec<Vec<f64>>>,
    pub readings: Option<Vec<TermText>>,
    min_confidence: Option<Threshold>,
    #[serde(default)]
    carry: Carry,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number, or a table with a number for some values")]
enum Threshold {
    Same(f64),
    ByValue(BTreeMap<String, f64>),
}

/// What one tick hands to the next.
#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Carry {
    #[default]
    Distribution,
    /// Only the likeliest value, as in Coelho & Nogueira's filter.
    Estimate,
}

pub struct Discrete {
    hmm: Hmm,
    values: Values,
    readings: Values,
    /// For each reading, the value that is spelled the same.
    value_of_reading: Vec<Option<usize>>,
    /// If the values are whole literals, the reading that each of the channel's patterns is. The
    /// values come first among those patterns.
    reading_of_pattern: Option<Vec<Option<usize>>>,
    min_confidence: Vec<f64>,
    /// For each reading, its value and the probability above which nothing else can be reported.
    upheld_above: Vec<(usize, f64)>,
    carry: Carry,
}

impl Discrete {
    #[inline(always)]
    fn best(&self, belief: &Belief, reading: Option<usize>) -> usize {
        belief.best(reading.and_then(|reading| self.value_of_reading[reading]))
    }

    #[inline(always)]
    fn reported(&self, belief: &Belief, reading: Option<usize>) -> Option<usize> {
        let best = self.best(belief, reading);
        (belief.0[best] >= self.min_confidence[best] - ROUNDING).then_some(best)
    }
}

/// Whether the values are whole literals, and not what one variable of `percept` stands for.
pub fn are_literals(setup: &Setup<'_, '_>) -> Result<bool, ConfigError> {
    let (key, message) = match (setup.percept(), setup.value().len()) {
        (None, 0) => return Ok(true),
        (Some(_), 1) => return Ok(false),
        (None, _) => ("percept", "add `percept`, the pattern in which `value` stands"),
        (Some(_), 0) => (
            "value",
            "add `value`, the name of the noisy variable; a percept that is only present or \
             absent takes `detect` and `false_alarm` in place of `values` and `noise`",
        ),
        (Some(_), _) => ("value", "`dbn` filters one variable; write a filter for each"),
    };
    Err(ConfigError::new(key, message))
}

fn sensor(settings: &mut Settings, values: usize, readings: usize) -> Result<Sensor, ConfigError> {
    match chances::either(
        ("noise", settings.noise),
        ("confusion", settings.confusion.take()),
        "the chance of a misreading",
    )? {
        Either::First(_) if settings.readings.is_some() => Err(ConfigError::new(
            "noise",
            "with `readings`, give `confusion` in place of `noise`: a row for each value, a \
             column for each reading",
        )),
        Either::First(noise) => Ok(Sensor::Even {
            right: 1.0 - chances::chance("noise", noise)?,
            wrong: noise / (values - 1) as f64,
        }),
        Either::Second(rows) => Sensor::from_confusion(rows, values, readings),
    }
}

fn thresholds(
    threshold: Option<Threshold>,
    values: &Values,
    config: &mut Config<'_>,
) -> Result<Vec<f64>, ConfigError> {
    let mut thresholds = vec![0.0; values.len()];
    match threshold {
        None => {}
        Some(Threshold::Same(threshold)) => {
            thresholds.fill(chances::chance("min_confidence", threshold)?)
        }
        Some(Threshold::ByValue(table)) => {
            for (text, threshold) in table {
                let value = values.named(config, "min_confidence", &text)?;
                thresholds[value] =
                    chances::chance("min_confidence", threshold).map_err(|error| error.at(text))?;
            }
        }
    }
    Ok(thresholds)
}

impl KeyedFilter for Discrete {
    type Settings = Settings;
    type State = Belief;
    type Reading = usize;

    fn new(mut settings: Settings, setup: &mut Setup<'_, '_>) -> Result<Self, ConfigError> {
        let are_literals = are_literals(setup)?;
        let listed = settings.values.as_ref().ok_or_else(|| {
            ConfigError::new(
                "values",
                "add `values`, the list of possible values; `lynceus learn` can find them in a \
                 recording",
            )
        })?;
        let values = Values::new(setup.config, "values", listed, are_literals)?;
        let readings = match &settings.readings {
            Some(listed) => Values::new(setup.config, "readings", listed, are_literals)?,
            None => values.clone(),
        };
        let value_of_reading: Vec<_> =
            readings.terms.iter().map(|term| values.find(term.as_term().cells())).collect();
        let reading_of_pattern = are_literals.then(|| {
            let others = (0..readings.len()).filter(|&reading| value_of_reading[reading].is_none());
            let patterns =
                values.texts.iter().chain(others.clone().map(|reading| &readings.texts[reading]));
            setup.add_channel(ChannelSpec::corrected("values", patterns.cloned().collect()));
            values
                .terms
                .iter()
                .map(|term| readings.find(term.as_term().cells()))
                .chain(others.map(Some))
                .collect()
        });

        let size = values.len();
        let prior = settings.prior.take().unwrap_or_else(|| vec![1.0 / size as f64; size]);
        let prior = chances::distribution("prior", "`prior`", prior, size)?;
        let sensor = sensor(&mut settings, size, readings.len())?;
        let transition = Transition::new(settings.change, settings.transition, &prior)?;
        let min_confidence = thresholds(settings.min_confidence, &values, setup.config)?;
        let upheld_above = |value: &Option<usize>| {
            value.map_or((0, f64::INFINITY), |value| (value, min_confidence[value].max(0.5)))
        };
        Ok(Self {
            hmm: Hmm::new(prior, transition, sensor),
            upheld_above: value_of_reading.iter().map(upheld_above).collect(),
            min_confidence,
            values,
            readings,
            value_of_reading,
            reading_of_pattern,
            carry: settings.carry,
        })
    }

    fn start(&self) -> Belief {
        self.hmm.prior.clone()
    }

    #[inline(always)]
    fn read(&self, value: &Value<'_>) -> Option<usize> {
        match &self.reading_of_pattern {
            Some(readings) => readings[value.pattern],
            None => self.readings.find(value.cells()),
        }
    }

    #[inline]
    fn advance(&self, belief: &mut Belief, ticks: u64) {
        self.hmm.transition.advance(&mut belief.0, ticks);
    }

    #[inline]
    fn observe(&self, belief: &mut Belief, &reading: &usize) -> Observed {
        self.hmm.step(belief, 0, reading)
    }

    #[inline(always)]
    fn step(&self, belief: &mut Belief, ticks: u64, reading: Option<&usize>) -> Observed {
        let Some(&reading) = reading else {
            self.advance(belief, ticks);
            return Observed::Used;
        };
        self.hmm.step(belief, ticks, reading)
    }

    #[inline]
    fn advance_together<'s>(&self, beliefs: impl Iterator<Item = &'s mut Belief>) -> bool {
        self.hmm.transition.tick_together(beliefs.map(|belief| belief.0.as_mut_slice()))
    }

    #[inline(always)]
    fn report(&self, belief: &mut Belief, out: &mut Report<'_, usize>) {
        let is_upheld = |&reading: &usize| {
            let (value, enough) = self.upheld_above[reading];
            belief.0.get(value).is_some_and(|&p| p > enough)
        };
        if out.reading.is_some_and(is_upheld) && out.keep_reading() {
            return;
        }
        match self.reported(belief, out.reading.copied()) {
            Some(value) if self.reading_of_pattern.is_some() => out.pattern(value),
            Some(value) => out.term(self.values.terms[value].as_term()),
            None => {}
        }
    }

    fn estimates(&self, belief: &Belief, out: &mut Estimator<'_>) {
        for (value, &probability) in belief.0.iter().enumerate() {
            match self.reading_of_pattern {
                Some(_) => out.pattern(value),
                None => out.term(self.values.terms[value].as_term()),
            }
            .probability(probability);
        }
    }

    fn summary(&self) -> String {
        let lag = summary::lag(&self.hmm, self.readings.len(), |belief, reading| {
            let reported = self.reported(belief, Some(reading));
            self.settle(belief, &reading);
            reported
        });
        summary::discrete(
            &self.hmm,
            &self.values.texts,
            &self.value_of_reading,
            &self.min_confidence,
        ) + &lag
    }

    #[inline(always)]
    fn settle(&self, belief: &mut Belief, &reading: &usize) {
        if self.carry == Carry::Estimate {
            let best = self.best(belief, Some(reading));
            belief.0.fill(0.0);
            belief.0[best] = 1.0;
        }
    }

    fn indistinguishable(&self, a: &Belief, b: &Belief) -> bool {
        a.is_like(b)
    }

    fn add_rule(&mut self, rule: &mut Config<'_>, _: &Scope) -> Result<bool, ConfigError> {
        self.hmm.add_rule(rule, |config, key, text| self.values.named(config, key, text))
    }

    fn act(&self, belief: &mut Belief, rule: usize, _: &Bindings<'_>) {
        self.hmm.act(belief, rule);
    }

    fn blend(&self, belief: &mut Belief, other: &Belief, weight: f64) {
        belief.blend(other, weight);
    }
}
