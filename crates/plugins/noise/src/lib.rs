//! Seeded noise: a filter that turns good sensors into bad ones.
//!
//! Invariants: the noise is a function of the seed, the agent's name, the tick and the percept. So
//! a run can be repeated, a frame given twice is spoiled in the same way, and neither the order of
//! percepts nor the scheduling of agents matters.

mod dice;
mod settings;

use dice::Dice;
use lynceus_core::Error;
use lynceus_core::config::{Config, ConfigError};
use lynceus_core::filter::{Corrections, Description, Filter, Step};
use lynceus_core::term::{Bindings, Pattern, Scope, Symbols, Term, TermBuf, Variable, Variables};

lynceus_core::export_filter!("noise", Noise);

/// Spoils the percepts of one kind.
pub struct Noise {
    scope: Scope,
    /// The percept's pattern, or one for each value.
    patterns: Vec<Pattern>,
    /// The variables that tell one sensor from another.
    key: Variables,
    fault: Fault,
    dropout: f64,
    /// How many ticks share one throw of the dice.
    burst: u64,
    seed: Dice,
    description: Description,
}

/// What goes wrong with a percept that does arrive.
enum Fault {
    None,
    /// The variable takes another of the values.
    Value {
        variable: Variable,
        values: Vec<TermBuf>,
        chance: f64,
    },
    /// Another of the patterns is reported.
    Literal {
        chance: f64,
    },
    Gaussian(Vec<NumericFault>),
}

struct NumericFault {
    variable: Variable,
    deviation: f64,
    bias: f64,
}

impl Filter for Noise {
    type State = Dice;

    fn new(config: &mut Config<'_>) -> Result<Self, ConfigError> {
        settings::build(config)
    }

    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn start(&self, agent: &str) -> Dice {
        self.seed.with_text(agent)
    }

    fn correct(
        &self,
        agent: &mut Dice,
        step: &Step<'_>,
        symbols: &mut dyn Symbols,
        out: &mut Corrections,
    ) -> Result<(), Error> {
        let mut bindings = self.scope.bindings();
        for (index, percept) in step.frame.iter().enumerate() {
            bindings.keep(Variables::default());
            let Some(own) = self.patterns.iter().position(|p| p.matches(percept, &mut bindings))
            else {
                continue;
            };
            let mut dice = self.dice(*agent, step.tick, percept, &bindings, symbols);
            if dice.uniform() < self.dropout {
                out.remove(index);
            } else if let Some(pattern) = self.spoil(own, &mut bindings, &mut dice, out) {
                out.replace(index, percept, &self.patterns[pattern], &bindings);
            }
        }
        Ok(())
    }
}

impl Noise {
    fn dice(
        &self,
        agent: Dice,
        tick: u64,
        percept: Term<'_>,
        bindings: &Bindings<'_>,
        symbols: &dyn Symbols,
    ) -> Dice {
        if self.burst == 1 {
            return agent.with_term(percept.bare(), symbols).with(tick);
        }
        // A burst outlasts changes of the value, and each key's bursts begin at ticks of its own.
        let parts = self.key.iter().filter_map(|variable| bindings.get(variable));
        let key = parts.fold(agent, |dice, part| dice.with_term(part, symbols));
        let phase = key.with(u64::MAX).below(self.burst);
        key.with(tick.wrapping_add(phase) / self.burst)
    }

    /// Changes the bindings, and returns the pattern to report; `None` if the percept is spared.
    fn spoil<'a>(
        &'a self,
        own: usize,
        bindings: &mut Bindings<'a>,
        dice: &mut Dice,
        out: &mut Corrections,
    ) -> Option<usize> {
        match &self.fault {
            Fault::None => None,
            Fault::Literal { chance } => dice.misread(own, self.patterns.len(), *chance),
            Fault::Value { variable, values, chance } => {
                let truth = bindings.get(*variable)?;
                let Some(truth) = values.iter().position(|value| value.as_term() == truth) else {
                    out.warn("a value that is not among `values` passes without noise");
                    return None;
                };
                bindings
                    .bind(*variable, values[dice.misread(truth, values.len(), *chance)?].as_term());
                Some(own)
            }
            Fault::Gaussian(faults) => {
                for fault in faults {
                    let error = fault.bias + fault.deviation * dice.normal();
                    match bindings.number(fault.variable).map(|truth| truth + error) {
                        Some(reading) if reading.is_finite() => {
                            bindings.bind_number(fault.variable, reading)
                        }
                        _ => out.warn(
                            "a value that is no number passes without noise; list `values` to \
                             have it misread",
                        ),
                    }
                }
                Some(own)
            }
        }
    }
}
