//! Monte Carlo localisation. From `range(Beacon, Distance)` percepts and `move(DX, DY)` actions, it
//! adds the percept `at(X, Y)`.

mod cloud;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use cloud::{Cloud, Point};
use lynceus_core::prelude::*;
use lynceus_core::term::{Bindings, TermBuf};
use rand_pcg::Pcg64;

const RANGE: &str = "range(Beacon, Distance)";
const POSITION: &str = "at(X, Y)";
const MOVE: &str = "move(X, Y)";

#[derive(serde::Deserialize)]
struct Settings {
    /// Where each beacon stands.
    beacons: BTreeMap<String, Point>,
    /// The far corner of the area, which starts at (0, 0).
    area: Point,
    /// The standard deviation of a range.
    noise: f64,
    /// The standard deviation of the robot's slip in a tick.
    drift: f64,
    particles: usize,
    #[serde(default)]
    seed: u64,
}

struct Particles {
    settings: Settings,
    beacons: Vec<(TermBuf, Point)>,
    scope: Scope,
    range: (Pattern, [Variable; 2]),
    position: Pattern,
    movement: Pattern,
    xy: [Variable; 2],
}

impl Particles {
    /// A stream for each tick, so that a tick that is done again draws the same numbers.
    fn random(&self, tick: u64) -> Pcg64 {
        Pcg64::new(self.settings.seed.into(), tick.into())
    }

    fn at(&self, point: Point) -> Bindings<'static> {
        let mut bindings = self.scope.bindings();
        for (variable, number) in self.xy.into_iter().zip(point) {
            bindings.bind_number(variable, number);
        }
        bindings
    }
}

impl Filter for Particles {
    type State = PerTick<Cloud>;

    fn new(config: &mut Config) -> Result<Self, ConfigError> {
        let settings: Settings = config.settings()?;
        let Settings { area: [width, height], noise, drift, particles, .. } = settings;
        for (key, number) in [("area", width.min(height)), ("noise", noise), ("drift", drift)] {
            if number <= 0.0 {
                return Err(ConfigError::new(key, format!("`{key}` must be above 0")));
            }
        }
        if !(1..=1_000_000).contains(&particles) {
            return Err(ConfigError::new("particles", "use from 1 to 1000000 particles"));
        }
        let mut beacons = Vec::new();
        for (name, &place) in &settings.beacons {
            beacons.push((config.term("beacons", name)?, place));
        }
        let mut scope = Scope::default();
        let range = config.pattern("plugin", RANGE, &mut scope, ["Beacon", "Distance"])?;
        let (position, xy) = config.pattern("plugin", POSITION, &mut scope, ["X", "Y"])?;
        let (movement, []) = config.pattern("plugin", MOVE, &mut scope, [])?;
        Ok(Self { settings, beacons, scope, range, position, movement, xy })
    }

    fn describe(&self) -> Description {
        let summary =
            format!("Adds {POSITION}, the mean of {} particles.", self.settings.particles);
        Description {
            expects: vec![RANGE.to_owned()],
            uses_actions: true,
            ..Description::new(summary, Claim::new(POSITION, &["X", "Y"]))
        }
    }

    fn start(&self, _agent: &str) -> Self::State {
        let Settings { particles, area, .. } = self.settings;
        PerTick::new(Cloud::uniform(particles, area, &mut self.random(u64::MAX)))
    }

    fn correct(
        &self,
        state: &mut Self::State,
        step: &Step,
        _: &mut dyn Symbols,
        out: &mut Corrections,
    ) -> Result<(), Error> {
        let (cloud, random) = (state.redo(step.tick), &mut self.random(step.tick));
        for action in step.actions.iter().filter(|action| action.succeeded) {
            let mut found = self.scope.bindings();
            if self.movement.matches(action.term, &mut found)
                && let [Some(x), Some(y)] = self.xy.map(|variable| found.number(variable))
                && (x + y).is_finite()
            {
                cloud.shift([x, y]);
            }
        }
        cloud.scatter(self.settings.drift, random);

        let (range, [beacon, distance]) = &self.range;
        let mut ranges = Vec::new();
        for percept in step.frame.iter() {
            let mut found = self.scope.bindings();
            if range.matches(percept, &mut found) {
                let is_it = |(name, _): &&(TermBuf, _)| Some(name.as_term()) == found.get(*beacon);
                match (self.beacons.iter().find(is_it), found.number(*distance)) {
                    (Some(&(_, place)), Some(far)) if far.is_finite() => ranges.push((place, far)),
                    _ => out.warn("a range is ignored: its beacon is unknown, or it is no number"),
                }
            }
        }
        if !ranges.is_empty() {
            cloud.resample(&ranges, self.settings.noise, random);
        }
        out.add(&self.position, &self.at(cloud.mean()));
        Ok(())
    }

    fn estimates(&self, state: &Self::State, _: Query, out: &mut Estimates) {
        let cloud = state.current();
        out.push(&self.position, &self.at(cloud.mean()), Measure::Deviations(&cloud.deviations()));
    }
}

export_filter!("particles", Particles);
