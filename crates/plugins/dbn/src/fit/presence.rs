//! The learner for a percept that is present or absent.

use lynceus_core::Error;
use lynceus_core::config::{Config, ConfigError};
use lynceus_core::fit::{Fitted, rounded_distribution};
use lynceus_core::keyed::{History, KeyedLearner, Point, Setup};
use lynceus_core::term::{Scope, Symbols};

use super::chain::UNKNOWN;
use super::problem::Problem;
use super::task::{self, Rules};
use crate::presence::{self, ABSENT, PRESENT, Settings};

pub struct PresenceLearner {
    rules: Rules,
    holds: bool,
}

impl KeyedLearner for PresenceLearner {
    type Settings = Settings;

    const WATCHES_ABSENCE: bool = true;

    fn new(_: Settings, setup: &mut Setup<'_, '_>) -> Result<Self, ConfigError> {
        setup.always_on_without_key();
        Ok(Self { rules: Rules::default(), holds: setup.hold() > 0 })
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
        let mut problem = Problem::presence();
        problem.holds = self.holds;
        problem.effects =
            self.rules.matrices(2, symbols, |_, key, text| presence::named(key, text))?;
        // A truth that never has this percept was written for the other filters.
        let has_truth = history.points().any(|point| point.truth(0).is_some());
        let code = |is_present: bool| if is_present { PRESENT } else { ABSENT } as u16;
        let codes = |point: &Point| {
            let truth = if has_truth && point.is_labelled {
                code(point.truth(0).is_some())
            } else {
                UNKNOWN
            };
            (code(point.reading(0).is_some()), truth)
        };
        let (solution, mut fitted) = task::solve(problem, history, codes, progress);
        let hmm = &solution.hmm;
        let chance = |row: &[f64]| rounded_distribution(row)[PRESENT];
        fitted.set("prior", chance(&hmm.prior));
        fitted.set("detect", chance(&hmm.confusion[2 * PRESENT..][..2]));
        fitted.set("false_alarm", chance(&hmm.confusion[2 * ABSENT..][..2]));
        task::set_dynamics(&solution, &mut fitted);
        Ok(fitted)
    }
}
