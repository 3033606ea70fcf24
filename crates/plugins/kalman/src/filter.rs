//! The Kalman arithmetic as a keyed filter.

use lynceus_core::config::{Config, ConfigError};
use lynceus_core::fit::Learning;
use lynceus_core::keyed::{self, Estimator, KeyedFilter, Observed, Report, Setup, Value};
use lynceus_core::term::{Bindings, Cell, Scope};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::axis::{Axis, Track};
use crate::settings::{Settings, Shifts};
use crate::{fit, summary};

pub struct Kalman {
    names: Vec<String>,
    axes: Vec<Axis>,
    shifts: Shifts,
}

/// A track for each variable; none before the key's first reading.
#[derive(Default, Serialize, Deserialize)]
pub struct Tracks(SmallVec<[Track; 1]>);

// The engine copies a state for each reading, and a slice of `Copy` items copies fastest.
impl Clone for Tracks {
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        match (self.0.as_mut_slice(), source.0.as_slice()) {
            ([own], [other]) => *own = *other,
            (own, other) if own.len() == other.len() => own.copy_from_slice(other),
            _ => *self = source.clone(),
        }
    }
}

/// One number for each variable.
pub type Numbers = SmallVec<[f64; 4]>;

/// The numbers of a value, if it has nothing else and all are finite.
#[inline]
pub fn numbers(cells: &[Cell]) -> Option<Numbers> {
    let mut numbers = Numbers::new();
    for cell in cells {
        numbers.push(cell.as_number().filter(|number| number.is_finite())?);
    }
    Some(numbers)
}

impl KeyedFilter for Kalman {
    type Settings = Settings;
    type State = Tracks;
    type Reading = Numbers;

    fn new(settings: Settings, setup: &mut Setup<'_, '_>) -> Result<Self, ConfigError> {
        let names = setup.value().to_vec();
        Ok(Self { axes: settings.axes(&names, true)?, names, shifts: Shifts::default() })
    }

    fn start(&self) -> Tracks {
        Tracks::default()
    }

    #[inline]
    fn read(&self, value: &Value<'_>) -> Option<Numbers> {
        numbers(value.cells())
    }

    #[inline]
    fn advance(&self, tracks: &mut Tracks, ticks: u64) {
        self.axes.iter().zip(&mut tracks.0).for_each(|(axis, track)| axis.advance(track, ticks));
    }

    #[inline]
    fn observe(&self, tracks: &mut Tracks, readings: &Numbers) -> Observed {
        let readings = self.axes.iter().zip(readings);
        if tracks.0.is_empty() {
            tracks.0.extend(readings.map(|(axis, &reading)| axis.start(reading)));
        } else {
            readings
                .zip(&mut tracks.0)
                .for_each(|((axis, &reading), track)| axis.read(track, reading));
        }
        Observed::Used
    }

    #[inline]
    fn report(&self, tracks: &mut Tracks, out: &mut Report<'_, Numbers>) {
        for (axis, track) in self.axes.iter().zip(&mut tracks.0) {
            axis.settle(track);
            out.number(track.reported());
        }
    }

    fn estimates(&self, tracks: &Tracks, out: &mut Estimator<'_>) {
        if tracks.0.is_empty() {
            return;
        }
        for (axis, mut track) in self.axes.iter().zip(tracks.0.iter().copied()) {
            axis.settle(&mut track);
            out.number(track.reported());
        }
        out.deviations(&tracks.0.iter().map(Track::deviation).collect::<Numbers>());
    }

    fn summary(&self) -> String {
        let sentences =
            self.names.iter().zip(&self.axes).map(|(name, axis)| summary::of(name, axis));
        sentences.collect::<Vec<_>>().join("\n")
    }

    fn periods(&self) -> Vec<Option<f64>> {
        self.axes.iter().map(|axis| axis.period).collect()
    }

    fn add_rule(&mut self, rule: &mut Config<'_>, scope: &Scope) -> Result<bool, ConfigError> {
        self.shifts.add_rule(rule, scope, &self.names)
    }

    fn act(&self, tracks: &mut Tracks, rule: usize, bindings: &Bindings<'_>) {
        tracks
            .0
            .iter_mut()
            .zip(self.shifts.amounts(rule, bindings))
            .for_each(|(track, by)| track.shift(by, 0.0));
    }

    fn blend(&self, tracks: &mut Tracks, other: &Tracks, weight: f64) {
        if tracks.0.is_empty() || other.0.is_empty() {
            if weight > 0.5 {
                tracks.clone_from(other);
            }
            return;
        }
        tracks.0.iter_mut().zip(&other.0).for_each(|(track, other)| track.blend(other, weight));
    }

    fn learner(config: &mut Config<'_>) -> Learning {
        keyed::learner::<fit::KalmanLearner>(config)
    }
}
