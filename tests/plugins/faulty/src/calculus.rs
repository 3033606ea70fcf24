//! A calculus that answers 0.75 until its fault strikes.

use std::num::NonZeroU64;

use lynceus_core::prelude::*;
use serde::Deserialize;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Fault {
    None,
    Panic,
    PanicInNew,
    PanicInDrop,
    Nan,
    AboveOne,
    BeliefAbovePlausibility,
    ChangesItsMind,
}

#[derive(Deserialize)]
pub struct Faulty {
    fault: Fault,
    #[serde(default = "crate::always")]
    every: NonZeroU64,
    #[serde(skip)]
    questions: u64,
}

impl Calculus for Faulty {
    type Settings = Self;

    fn new(settings: Self) -> Result<Self, ConfigError> {
        assert!(settings.fault != Fault::PanicInNew, "asked to, in new");
        Ok(settings)
    }

    fn degree(&mut self, _: Formula<'_>, _: &Evidence) -> Result<Degree, BeliefError> {
        self.questions += 1;
        let (bel, pl) = match self.fault {
            _ if self.questions % self.every != 0 => (0.75, 1.0),
            Fault::Panic => panic!("asked to, in degree"),
            Fault::Nan => (f64::NAN, 1.0),
            Fault::AboveOne => (0.75, 7.0),
            Fault::BeliefAbovePlausibility => (0.75, 0.25),
            Fault::ChangesItsMind => (1.0 / self.questions as f64, 1.0),
            Fault::None | Fault::PanicInNew | Fault::PanicInDrop => (0.75, 1.0),
        };
        Ok(Degree { bel, pl, conflict: 0.0 })
    }
}

impl Drop for Faulty {
    fn drop(&mut self) {
        assert!(self.fault != Fault::PanicInDrop, "asked to, in drop");
    }
}
