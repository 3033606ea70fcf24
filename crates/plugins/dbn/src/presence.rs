//! A percept that is present or absent.

use lynceus_core::config::{Config, ConfigError, unknown};
use lynceus_core::keyed::{Estimator, KeyedFilter, Observed, Report, Setup, Value};
use lynceus_core::term::{Bindings, Scope};
use serde::Deserialize;

use crate::chances::{Chances, chance};
use crate::hmm::{Belief, Hmm, ROUNDING, Sensor};
use crate::summary;
use crate::transition::Transition;

/// The values, in the order of a matrix's rows; the readings are "reported" and "not reported".
const VALUES: [&str; 2] = ["true", "false"];
pub const PRESENT: usize = 0;
pub const ABSENT: usize = 1;

#[derive(Deserialize)]
pub struct Settings {
    prior: Option<f64>,
    detect: Option<f64>,
    false_alarm: Option<f64>,
    change: Option<Chances>,
    transition: Option<Vec<Vec<f64>>>,
    min_confidence: Option<f64>,
}

pub struct Presence {
    hmm: Hmm,
    min_confidence: f64,
}

impl Presence {
    fn holds(&self, belief: &Belief) -> bool {
        belief.0[PRESENT] >= self.min_confidence - ROUNDING
    }
}

/// The value that `text` names in the setting `key`.
pub fn named(key: &str, text: &str) -> Result<usize, ConfigError> {
    let place = VALUES.iter().position(|&value| value == text);
    place.ok_or_else(|| ConfigError::new(key, unknown("value", text, VALUES)).at(text))
}

fn required(key: &str, value: Option<f64>, when: &str) -> Result<f64, ConfigError> {
    let missing = || {
        let message = format!(
            "add `{key}`, the chance that the percept is reported when it is {when}; or, if it \
             has a noisy variable, name that in `value`"
        );
        ConfigError::new(key, message)
    };
    chance(key, value.ok_or_else(missing)?)
}

impl KeyedFilter for Presence {
    type Settings = Settings;
    type State = Belief;
    type Reading = usize;

    fn new(settings: Settings, setup: &mut Setup<'_, '_>) -> Result<Self, ConfigError> {
        setup.always_on_without_key();
        let detect = required("detect", settings.detect, "true")?;
        let false_alarm = required("false_alarm", settings.false_alarm, "false")?;
        let prior = chance("prior", settings.prior.unwrap_or(0.5))?;
        let prior = vec![prior, 1.0 - prior];
        let transition = Transition::new(settings.change, settings.transition, &prior)?;
        let sensor =
            Sensor::Columns(vec![vec![detect, false_alarm], vec![1.0 - detect, 1.0 - false_alarm]]);
        let min_confidence = chance("min_confidence", settings.min_confidence.unwrap_or(0.5))?;
        Ok(Self { hmm: Hmm::new(prior, transition, sensor), min_confidence })
    }

    fn start(&self) -> Belief {
        self.hmm.prior.clone()
    }

    fn read(&self, _: &Value<'_>) -> Option<usize> {
        Some(PRESENT)
    }

    fn absence(&self) -> Option<usize> {
        Some(ABSENT)
    }

    fn advance(&self, belief: &mut Belief, ticks: u64) {
        self.hmm.transition.advance(&mut belief.0, ticks);
    }

    fn observe(&self, belief: &mut Belief, &reading: &usize) -> Observed {
        self.hmm.step(belief, 0, reading)
    }

    fn report(&self, belief: &mut Belief, out: &mut Report<'_, usize>) {
        if self.holds(belief) && !out.keep_reading() {
            out.pattern(0);
        }
    }

    fn estimates(&self, belief: &Belief, out: &mut Estimator<'_>) {
        out.probability(belief.0[PRESENT]);
    }

    fn summary(&self) -> String {
        let lag = summary::lag(&self.hmm, 2, |belief, _| {
            Some(if self.holds(belief) { PRESENT } else { ABSENT })
        });
        format!(
            "It is present or absent, and its absence is evidence too. The sensor reports it {} \
             of the time when it is true, and {} when it is false.\nIt is passed on while its \
             probability is at least {}.\n{lag}",
            summary::percent(self.hmm.likelihood(PRESENT, PRESENT)),
            summary::percent(self.hmm.likelihood(ABSENT, PRESENT)),
            self.min_confidence,
        )
    }

    fn indistinguishable(&self, a: &Belief, b: &Belief) -> bool {
        a.is_like(b)
    }

    fn add_rule(&mut self, rule: &mut Config<'_>, _: &Scope) -> Result<bool, ConfigError> {
        self.hmm.add_rule(rule, |_, key, text| named(key, text))
    }

    fn act(&self, belief: &mut Belief, rule: usize, _: &Bindings<'_>) {
        self.hmm.act(belief, rule);
    }

    fn blend(&self, belief: &mut Belief, other: &Belief, weight: f64) {
        belief.blend(other, weight);
    }
}
