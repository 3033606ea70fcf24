//! The plugin's table in a model file, and those of its action rules.

use lynceus_core::config::{Config, ConfigError, TermText};
use lynceus_core::per_variable::PerVariable;
use lynceus_core::term::{Bindings, Expr, Scope};
use serde::Deserialize;

use crate::axis::{Axis, Motion};

/// Squares and products of the settings stay finite below this.
const LARGEST: f64 = 1e50;

type Numbers = Option<PerVariable<f64>>;

#[derive(Deserialize)]
pub struct Settings {
    noise: Numbers,
    drift: Numbers,
    motion: Option<PerVariable<String>>,
    bias: Numbers,
    period: Numbers,
    outliers: Numbers,
    deadband: Numbers,
}

impl Settings {
    /// Each variable's motion, where the model names one.
    pub fn motions(&self, names: &[String]) -> Result<Vec<Option<Motion>>, ConfigError> {
        let motion = |text: Option<String>| match text.as_deref() {
            None => Ok(None),
            Some("still") => Ok(Some(Motion::Still)),
            Some("velocity") => Ok(Some(Motion::Velocity)),
            Some(other) => Err(ConfigError::new(
                "motion",
                lynceus_core::config::unknown("motion", other, ["still", "velocity"]),
            )),
        };
        PerVariable::resolve(self.motion.as_ref(), "motion", names)?
            .into_iter()
            .map(motion)
            .collect()
    }

    /// The model of each variable. With `must_be_whole`, it needs `noise` and `drift`.
    pub fn axes(&self, names: &[String], must_be_whole: bool) -> Result<Vec<Axis>, ConfigError> {
        if names.is_empty() {
            return Err(ConfigError::new(
                "value",
                "add `value`, the variable that holds the number, or a list of them",
            ));
        }
        let numbers = |key: &str, setting: &Numbers, allowed: fn(f64) -> bool, expected: &str| {
            let numbers = PerVariable::resolve(setting.as_ref(), key, names)?;
            match numbers.iter().flatten().find(|&&n| !(allowed(n) && n.abs() < LARGEST)) {
                Some(wrong) => Err(ConfigError::new(
                    key,
                    format!(
                        "`{key}` has {wrong:?}; expected {expected}, below {LARGEST:e} in size"
                    ),
                )),
                None => Ok(numbers),
            }
        };
        let deviations = |key: &str, setting: &Numbers, meaning: &str| {
            let numbers = numbers(key, setting, |n| n >= 0.0, "a standard deviation of 0 or more")?;
            match numbers.iter().position(Option::is_none).filter(|_| must_be_whole) {
                Some(missing) => Err(ConfigError::new(
                    key,
                    format!(
                        "add `{key}` for `{}`, the standard deviation of {meaning}; `lynceus \
                         learn` can fit it to a recording",
                        names[missing]
                    ),
                )),
                None => Ok(numbers),
            }
        };
        let noise = deviations("noise", &self.noise, "a reading")?;
        let drift = deviations("drift", &self.drift, "its change per tick")?;
        let bias = numbers("bias", &self.bias, |_| true, "a number")?;
        let period = numbers("period", &self.period, |n| n > 0.0, "a full turn above 0")?;
        let deadband =
            numbers("deadband", &self.deadband, |n| n >= 0.0, "a distance of 0 or more")?;
        let outliers = PerVariable::resolve(self.outliers.as_ref(), "outliers", names)?;
        if let Some(wrong) = outliers.iter().flatten().find(|share| !(0.0..1.0).contains(*share)) {
            return Err(ConfigError::new(
                "outliers",
                format!("`outliers` has {wrong}; expected a share from 0 to below 1"),
            ));
        }
        let axis = |(index, motion): (usize, Option<Motion>)| Axis {
            noise: noise[index].unwrap_or(0.0),
            drift: drift[index].unwrap_or(0.0),
            motion: motion.unwrap_or_default(),
            bias: bias[index].unwrap_or(0.0),
            period: period[index],
            outliers: outliers[index].unwrap_or(0.0),
            deadband: deadband[index].unwrap_or(0.0),
        };
        Ok(self.motions(names)?.into_iter().enumerate().map(axis).collect())
    }
}

/// What each action rule adds to each variable.
#[derive(Default)]
pub struct Shifts(Vec<Vec<Option<Expr>>>);

impl Shifts {
    /// Reads the next rule's `shift`, and says whether it has one.
    pub fn add_rule(
        &mut self,
        rule: &mut Config<'_>,
        scope: &Scope,
        names: &[String],
    ) -> Result<bool, ConfigError> {
        #[derive(Deserialize)]
        struct Effect {
            shift: Option<PerVariable<TermText>>,
        }

        let Effect { shift } = rule.settings()?;
        let mut parse = |TermText(text): TermText| {
            let mut wider = scope.clone();
            let expr = Expr::parse(&text, &mut wider, rule.symbols())
                .map_err(|error| ConfigError::syntax("shift", &text, &error))?;
            match expr
                .variables()
                .iter()
                .map(|v| wider.name(v))
                .find(|name| scope.find(name).is_none())
            {
                Some(name) => Err(ConfigError::new(
                    "shift",
                    format!("`{name}` has no value here; bind it in `action`, `after` or `when`"),
                )),
                None => Ok(expr),
            }
        };
        let texts = PerVariable::resolve(shift.as_ref(), "shift", names)?;
        self.0.push(
            texts
                .into_iter()
                .map(|text| text.map(&mut parse).transpose())
                .collect::<Result<_, _>>()?,
        );
        Ok(shift.is_some())
    }

    /// One amount for each variable. An action whose argument is no number moves nothing.
    pub fn amounts(&self, rule: usize, bindings: &Bindings<'_>) -> impl Iterator<Item = f64> {
        let amount =
            |expr: &Option<Expr>| expr.as_ref()?.evaluate(bindings).filter(|by| by.abs() < LARGEST);
        self.0[rule].iter().map(move |expr| amount(expr).unwrap_or(0.0))
    }
}
