//! One variable of a percept: its sensor, its motion, and what is believed of it.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use crate::gaussian::Gaussian;

/// A wild reading follows a Cauchy distribution this many times as wide as a sound one.
const WILD_WIDTH: f64 = 10.0;
/// A run of wild readings is a real jump once chance would give it less often than this.
const CHANCE_RUN: f64 = 1e-5;

/// How a value moves between readings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Motion {
    /// It takes a random step each tick.
    #[default]
    Still,
    /// It has a velocity, which takes a random step each tick.
    Velocity,
}

/// The model of one variable.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Axis {
    /// A reading's standard deviation.
    pub noise: f64,
    /// The standard deviation of the change per tick, of the velocity if there is one.
    pub drift: f64,
    /// How the value moves.
    pub motion: Motion,
    /// Subtracted from each reading.
    pub bias: f64,
    /// The length of a full turn, for an angle.
    pub period: Option<f64>,
    /// The share of readings that are wild.
    pub outliers: f64,
    /// How far the estimate must move before a new number is reported.
    pub deadband: f64,
}

/// What is believed of one variable of one key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Track {
    belief: Gaussian,
    /// Follows the latest wild readings, in case they are a real jump.
    rival: Gaussian,
    /// Wild readings in a row, and how many of the last ones agree with each other.
    wild: u16,
    agreeing: u16,
    reported: f64,
}

impl Track {
    /// The best estimate.
    pub fn mean(&self) -> f64 {
        self.belief.position
    }

    /// The estimate's standard deviation.
    pub fn deviation(&self) -> f64 {
        self.belief.variance.sqrt()
    }

    /// The estimate as it was when it last left the deadband.
    pub fn reported(&self) -> f64 {
        self.reported
    }

    /// Moves the value by an amount with mean `by` and variance `variance`.
    #[inline]
    pub fn shift(&mut self, by: f64, variance: f64) {
        self.belief.shift(by, variance);
        self.rival.shift(by, variance);
    }

    /// Becomes `other` with probability `share`.
    pub fn blend(&mut self, other: &Self, share: f64) {
        self.belief.blend(&other.belief, share);
        self.rival.position += share * (other.rival.position - self.rival.position);
    }
}

impl Axis {
    /// The track after a key's first reading.
    pub fn start(&self, reading: f64) -> Track {
        let belief = self.first(reading);
        Track { belief, reported: belief.position, ..Track::default() }
    }

    /// Lets `ticks` ticks pass, at a cost that does not depend on their number.
    #[inline]
    pub fn advance(&self, track: &mut Track, ticks: u64) {
        self.predict(&mut track.belief, ticks as f64);
        if track.wild > 0 {
            self.predict(&mut track.rival, ticks as f64);
        }
        // A velocity from readings near the largest number carries the position past it.
        track.belief.position = track.belief.position.clamp(f64::MIN, f64::MAX);
    }

    /// Takes a finite reading.
    #[inline]
    pub fn read(&self, track: &mut Track, reading: f64) {
        let trust = self.absorb(&mut track.belief, reading);
        if trust >= 0.5 {
            track.wild = 0;
        } else {
            self.follow_rival(track, reading);
        }
        // Readings near the largest number overflow the arithmetic.
        if !(track.belief.position + track.belief.velocity + track.belief.variance).is_finite() {
            *track = self.start(reading);
        }
    }

    /// Brings the reported number up to date, if the estimate has left the deadband.
    #[inline]
    pub fn settle(&self, track: &mut Track) {
        if self.wrapped(track.mean() - track.reported).abs() >= self.deadband {
            track.reported = track.mean();
        }
    }

    /// The logarithm of the probability density of `reading`, before it is taken.
    pub fn log_density(&self, track: &Track, reading: f64) -> f64 {
        let innovation = self.wrapped(reading - self.bias - track.mean());
        let spread = self.spread(track.belief.variance);
        let squared = innovation * innovation / spread;
        if self.outliers > 0.0 {
            let (sound, wild) = self.densities(squared);
            ((sound + wild) / spread.sqrt()).ln()
        } else {
            -0.5 * (squared + (2.0 * PI * spread).ln())
        }
    }

    /// The probability that a reading is sound, if it lies `innovation` from a belief of
    /// `variance`.
    #[inline]
    pub fn trust(&self, innovation: f64, variance: f64) -> f64 {
        if self.outliers == 0.0 {
            return 1.0;
        }
        let (sound, wild) = self.densities(innovation * innovation / self.spread(variance));
        if sound > 0.0 { sound / (sound + wild) } else { 0.0 }
    }

    /// `difference`, or for an angle the shortest turn that equals it.
    #[inline]
    pub fn wrapped(&self, difference: f64) -> f64 {
        self.period.map_or(difference, |turn| difference - turn * (difference / turn).round())
    }

    /// The variance of a sound reading.
    #[inline]
    fn spread(&self, variance: f64) -> f64 {
        (variance + self.noise * self.noise).max(f64::MIN_POSITIVE)
    }

    /// The densities of a sound and of a wild reading at a squared z-score, each times its share.
    #[inline]
    fn densities(&self, squared: f64) -> (f64, f64) {
        let normal = (-0.5 * squared).exp() / (2.0 * PI).sqrt();
        let cauchy = WILD_WIDTH / (PI * (WILD_WIDTH * WILD_WIDTH + squared));
        ((1.0 - self.outliers) * normal, self.outliers * cauchy)
    }

    fn first(&self, reading: f64) -> Gaussian {
        let position = self.near(reading, reading - self.bias);
        Gaussian::first(position, self.noise * self.noise, self.drift * self.drift)
    }

    #[inline]
    fn near(&self, reading: f64, position: f64) -> f64 {
        if self.period.is_some() { reading + self.wrapped(position - reading) } else { position }
    }

    #[inline]
    fn predict(&self, belief: &mut Gaussian, ticks: f64) {
        match self.motion {
            Motion::Still => belief.wander(ticks, self.drift * self.drift),
            Motion::Velocity => belief.coast(ticks, self.drift * self.drift),
        }
    }

    /// Returns the probability that the reading was sound.
    #[inline]
    fn absorb(&self, belief: &mut Gaussian, reading: f64) -> f64 {
        let innovation = self.wrapped(reading - self.bias - belief.position);
        let trust = self.trust(innovation, belief.variance);
        let noise_variance = self.noise * self.noise;
        if trust < 1.0 {
            let mut sound = *belief;
            sound.update(innovation, noise_variance);
            // A wild reading still says roughly where a value is of which nothing else is known.
            let wild_variance = WILD_WIDTH * WILD_WIDTH * noise_variance + innovation * innovation;
            belief.update(innovation, wild_variance.min(f64::MAX));
            if trust > 0.0 {
                belief.blend(&sound, trust);
            }
        } else {
            belief.update(innovation, noise_variance);
        }
        belief.position = self.near(reading, belief.position);
        trust
    }

    fn follow_rival(&self, track: &mut Track, reading: f64) {
        if track.wild > 0 && self.absorb(&mut track.rival, reading) >= 0.5 {
            track.agreeing += 1;
        } else {
            (track.rival, track.agreeing) = (self.first(reading), 1);
        }
        track.wild += 1;
        // A value that races away from the model gives wild readings that never agree.
        let run = (CHANCE_RUN.ln() / self.outliers.ln()).round().clamp(3.0, 100.0) as u16;
        if track.agreeing >= run || track.wild >= 2 * run {
            (track.belief, track.wild) = (track.rival, 0);
        }
    }
}
