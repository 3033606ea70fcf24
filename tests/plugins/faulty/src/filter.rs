//! A filter that adds 100 to `V` until its fault strikes.

use std::num::NonZeroU64;

use lynceus_core::prelude::*;
use lynceus_core::term::{Cell, Symbol};
use serde::{Deserialize, Serialize, Serializer};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Fault {
    None,
    Error,
    Panic,
    PanicWithoutText,
    PanicInNew,
    PanicInDescribe,
    PanicInStart,
    PanicInEstimates,
    PanicInSave,
    PanicInRestore,
    /// Both the filter and each state.
    PanicInDrop,
    Nan,
    NanProbability,
    UnknownSymbol,
    AsksForUnknownSymbol,
    BadIndex,
    HalfATerm,
    // Only the test kit can tell that the rest are wrong.
    CountsRepeats,
    ForgetsWhenSaved,
    RemovesOthers,
    SumsPastOne,
}

impl Fault {
    fn panic_if(self, fault: Self, call: &str) {
        assert!(self != fault, "asked to, in {call}");
    }
}

#[derive(Deserialize)]
struct Settings {
    percept: String,
    fault: Fault,
    #[serde(default = "crate::always")]
    every: NonZeroU64,
}

pub struct Faulty {
    settings: Settings,
    scope: Scope,
    pattern: Pattern,
    value: Variable,
}

#[derive(Serialize, Deserialize)]
pub struct State {
    #[serde(serialize_with = "save", deserialize_with = "restore")]
    fault: Fault,
    frames: u32,
    #[serde(skip)]
    unsaved_frames: u32,
}

fn save<S: Serializer>(fault: &Fault, serializer: S) -> Result<S::Ok, S::Error> {
    fault.panic_if(Fault::PanicInSave, "save");
    fault.serialize(serializer)
}

fn restore<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Fault, D::Error> {
    Fault::deserialize(deserializer).inspect(|it| it.panic_if(Fault::PanicInRestore, "restore"))
}

const UNKNOWN: Symbol = Symbol(1 << 20);

impl Filter for Faulty {
    type State = State;

    fn new(config: &mut Config<'_>) -> Result<Self, ConfigError> {
        let settings: Settings = config.settings()?;
        settings.fault.panic_if(Fault::PanicInNew, "new");
        let mut scope = Scope::default();
        let (pattern, [value]) = config.pattern("percept", &settings.percept, &mut scope, ["V"])?;
        Ok(Self { settings, scope, pattern, value })
    }

    fn describe(&self) -> Description {
        self.settings.fault.panic_if(Fault::PanicInDescribe, "describe");
        Description::new("Adds 100, or misbehaves.", Claim::new(&self.settings.percept, &["V"]))
    }

    fn start(&self, _: &str) -> State {
        self.settings.fault.panic_if(Fault::PanicInStart, "start");
        State { fault: self.settings.fault, frames: 0, unsaved_frames: 0 }
    }

    fn correct(
        &self,
        state: &mut State,
        step: &Step<'_>,
        symbols: &mut dyn Symbols,
        out: &mut Corrections,
    ) -> Result<(), Error> {
        state.frames = state.frames.wrapping_add(1);
        state.unsaved_frames = state.unsaved_frames.wrapping_add(1);
        let mut offset = 100.0;
        match state.fault {
            _ if step.tick % self.settings.every != 0 => {}
            Fault::Error => return Err("asked to fail".into()),
            Fault::Panic => panic!("asked to, in correct"),
            Fault::PanicWithoutText => std::panic::panic_any(7),
            Fault::Nan => offset = f64::NAN,
            Fault::UnknownSymbol => out.edit(None, |cells| cells.push(atom(UNKNOWN, 0))),
            Fault::AsksForUnknownSymbol => _ = symbols.name(UNKNOWN),
            Fault::BadIndex => out.remove(step.frame.len()),
            Fault::HalfATerm => out.edit(None, |cells| cells.push(atom(symbols.intern("f"), 2))),
            Fault::CountsRepeats => offset = state.frames.into(),
            Fault::ForgetsWhenSaved => offset = state.unsaved_frames.min(2).into(),
            Fault::RemovesOthers => (0..step.frame.len()).for_each(|index| out.remove(index)),
            _ => {}
        }
        for (index, percept) in step.frame.iter().enumerate() {
            let mut bindings = self.scope.bindings();
            if self.pattern.matches(percept, &mut bindings) {
                if let Some(number) = bindings.number(self.value) {
                    bindings.bind_number(self.value, number + offset);
                }
                out.replace(index, percept, &self.pattern, &bindings);
            }
        }
        Ok(())
    }

    fn estimates(&self, state: &State, _: Query<'_>, out: &mut Estimates) {
        state.fault.panic_if(Fault::PanicInEstimates, "estimates");
        let probability = match state.fault {
            Fault::NanProbability => f64::NAN,
            Fault::SumsPastOne => 0.75,
            _ => 0.5,
        };
        let mut bindings = self.scope.bindings();
        for value in [0.0, 1.0] {
            bindings.bind_number(self.value, value);
            out.push(&self.pattern, &bindings, Measure::Probability(probability));
        }
    }
}

fn atom(functor: Symbol, arity: u16) -> Cell {
    Cell::structure(functor, arity, false)
}

impl Drop for Faulty {
    fn drop(&mut self) {
        self.settings.fault.panic_if(Fault::PanicInDrop, "drop");
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.fault.panic_if(Fault::PanicInDrop, "drop");
    }
}
