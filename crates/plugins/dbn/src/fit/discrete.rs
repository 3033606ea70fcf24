//! The learner for a percept with a few possible values, which it can also find.

use std::path::Path;

use foldhash::HashSet;
use lynceus_core::Error;
use lynceus_core::config::{Config, ConfigError, TermText};
use lynceus_core::fit::{Fitted, rounded, rounded_distribution};
use lynceus_core::keyed::{ChannelSpec, History, KeyedLearner, Point, Seen, Setup};
use lynceus_core::term::{Cell, Scope, Symbols, Term};
use serde_json::Value;

use super::chain::{UNKNOWN, normalised};
use super::problem::Problem;
use super::task::{self, Rules};
use crate::chances;
use crate::discrete::{Settings, are_literals};
use crate::values::Values;

/// The most values or readings that are fitted. The tables grow with its square.
const MAX_VALUES: usize = 512;

pub struct DiscreteLearner {
    values: Option<Values>,
    readings: Option<Values>,
    /// If the values are whole literals, the channel's patterns.
    literals: Option<Values>,
    /// Where EM starts if no name says what a reading means.
    confusion: Option<Vec<Vec<f64>>>,
    rules: Rules,
    holds: bool,
}

impl KeyedLearner for DiscreteLearner {
    type Settings = Settings;

    fn new(settings: Settings, setup: &mut Setup<'_, '_>) -> Result<Self, ConfigError> {
        let are_literals = are_literals(setup)?;
        let mut list = |key, texts: &Option<Vec<TermText>>| {
            texts
                .as_ref()
                .map(|texts| Values::new(setup.config, key, texts, are_literals))
                .transpose()
        };
        let (values, readings) =
            (list("values", &settings.values)?, list("readings", &settings.readings)?);
        let literals = match (&values, are_literals) {
            (_, false) => None,
            (None, true) => {
                return Err(ConfigError::new(
                    "percept",
                    "add `percept` and `value`, or list whole literals in `values`",
                ));
            }
            (Some(values), true) => {
                let others =
                    readings.iter().flat_map(|readings| readings.texts.iter().zip(&readings.terms));
                let others =
                    others.filter(|(_, term)| values.find(term.as_term().cells()).is_none());
                let texts: Vec<_> =
                    values.texts.iter().chain(others.map(|(text, _)| text)).cloned().collect();
                setup.add_channel(ChannelSpec::corrected("values", texts.clone()));
                let texts: Vec<_> = texts.into_iter().map(TermText).collect();
                Some(Values::new(setup.config, "values", &texts, true)?)
            }
        };
        let (confusion, holds) = (settings.confusion, setup.hold() > 0);
        Ok(Self { values, readings, literals, confusion, rules: Rules::default(), holds })
    }

    fn add_rule(&mut self, rule: &mut Config<'_>, _: &Scope) -> Result<bool, ConfigError> {
        self.rules.add(rule)
    }

    fn fit(
        &self,
        history: &History,
        symbols: &mut dyn Symbols,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Fitted, Error> {
        let mut found = Fitted::default();
        let (values, readings) = self.alphabets(history, symbols, &mut found)?;
        let code = |alphabet: &Values, seen: Option<&Seen>| {
            seen.and_then(|seen| alphabet.find(self.cells(seen)))
                .map_or(UNKNOWN, |place| place as u16)
        };
        let codes =
            |point: &Point| (code(&readings, point.reading(0)), code(&values, point.truth(0)));
        let read = history.points().filter(|point| point.reading(0).is_some());
        let (all, unlisted) =
            (read.clone().count(), read.filter(|point| codes(point).0 == UNKNOWN).count());
        if unlisted == all {
            return Err("no reading is among the listed ones; remove `values` and `readings` to \
                        have them found"
                .into());
        }

        let spelled = |term: &lynceus_core::term::TermBuf| {
            values.find(term.as_term().cells()).map_or(UNKNOWN, |value| value as u16)
        };
        let mut problem = Problem::new(values.len(), readings.terms.iter().map(spelled).collect());
        problem.holds = self.holds;
        problem.effects = self
            .rules
            .matrices(values.len(), symbols, |config, key, text| values.named(config, key, text))?;
        let is_named =
            (0..readings.len()).any(|reading| problem.spelled(reading as u16) != UNKNOWN);
        if !is_named && history.points().all(|point| codes(point).1 == UNKNOWN) {
            let rough = self.confusion.clone().ok_or(
                "with no truth, nothing says which value a reading stands for; give a rough \
                 `confusion` to start from",
            )?;
            let rough = chances::rows("confusion", rough, values.len(), readings.len())?;
            problem.start.confusion = normalised(&rough.concat(), readings.len(), 0.01);
        }
        let (solution, mut fitted) = task::solve(problem, history, codes, progress);

        let hmm = &solution.hmm;
        fitted.settings = found.settings;
        fitted.set("prior", rounded_distribution(&hmm.prior));
        if solution.form.even_noise && self.readings.is_none() {
            fitted.set_instead_of("confusion", "noise", rounded(1.0 - hmm.confusion[0]));
        } else {
            fitted.set_instead_of("noise", "confusion", task::rows(&hmm.confusion, readings.len()));
        }
        task::set_dynamics(&solution, &mut fitted);
        if unlisted > 0 {
            fitted.notes.push(format!(
                "{unlisted} of {all} readings are not among the listed ones, and were left out."
            ));
        }
        Ok(fitted)
    }
}

impl DiscreteLearner {
    fn cells<'a>(&'a self, seen: &'a Seen) -> &'a [Cell] {
        self.literals
            .as_ref()
            .map_or(seen.cells(), |literals| literals.terms[seen.pattern()].as_term().cells())
    }

    /// The values and the readings. Those that the model does not list are found, and set in
    /// `found`.
    fn alphabets(
        &self,
        history: &History,
        symbols: &mut dyn Symbols,
        found: &mut Fitted,
    ) -> Result<(Values, Values), Error> {
        let distinct = |pick: fn(&Point, usize) -> Option<&Seen>| -> HashSet<&[Cell]> {
            history.points().filter_map(|point| pick(point, 0)).map(Seen::cells).collect()
        };
        let mut readings = self.readings.clone();
        let values = match &self.values {
            Some(values) => values.clone(),
            None => {
                let (mut values, read) = (distinct(Point::truth), distinct(Point::reading));
                // A sensor that never says a true value has words of its own.
                if readings.is_none() && values.len() > 1 && values.is_disjoint(&read) {
                    readings = Some(list("readings", read, symbols, found)?);
                } else if readings.is_none() || values.len() < 2 {
                    values.extend(read);
                }
                list("values", values, symbols, found)?
            }
        };
        let readings = readings.unwrap_or_else(|| values.clone());
        match values.len().max(readings.len()) {
            ..=MAX_VALUES => Ok((values, readings)),
            count => Err(format!(
                "the model lists {count} values, and at most {MAX_VALUES} can be fitted; merge \
                 some"
            )
            .into()),
        }
    }
}

/// Sets `key` to these terms, numbers first and in order.
fn list(
    key: &str,
    terms: HashSet<&[Cell]>,
    symbols: &mut dyn Symbols,
    found: &mut Fitted,
) -> Result<Values, Error> {
    let spell = |cells| (Term::new(cells).as_number(), Term::new(cells).to_text(symbols));
    let mut terms: Vec<(Option<f64>, String)> = terms.into_iter().map(spell).collect();
    match terms.len() {
        ..2 => {
            return Err(format!(
                "the trace shows only one value; list the others in `{key}`, or record for longer"
            )
            .into());
        }
        2..=MAX_VALUES => {}
        count => {
            return Err(format!(
                "the trace has {count} different values, and at most {MAX_VALUES} can be fitted; \
                 for measurements, use the plugin `kalman`"
            )
            .into());
        }
    }
    let rank = |number: Option<f64>| number.unwrap_or(f64::INFINITY);
    terms.sort_by(|a, b| rank(a.0).total_cmp(&rank(b.0)).then_with(|| a.1.cmp(&b.1)));
    let written = |(number, text): &(Option<f64>, String)| {
        let bare = number.filter(|number| number.abs() < 1e15).and_then(|_| text.parse().ok());
        bare.map_or_else(|| text.as_str().into(), Value::Number)
    };
    found.set(key, terms.iter().map(written).collect::<Value>());
    let texts: Vec<_> = terms.into_iter().map(|(_, text)| TermText(text)).collect();
    let mut config = Config::new(Default::default(), Path::new("."), symbols);
    Ok(Values::new(&mut config, key, &texts, false)?)
}
