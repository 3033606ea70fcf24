//! The Kalman arithmetic for one number and, if it has one, its velocity.

use serde::{Deserialize, Serialize};

/// A first velocity's variance, as a multiple of the sensor's and the drift's.
const UNKNOWN_VELOCITY: f64 = 1e12;

/// A normal belief about a position and its velocity.
///
/// The covariance is kept in factors: the position's variance, and the velocity's regression on
/// the position. A reading changes only the first, and no step subtracts variances, so they stay
/// positive and exact to the last digits even beside a velocity that is as good as unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gaussian {
    pub position: f64,
    pub velocity: f64,
    pub variance: f64,
    /// Covariance of position and velocity, over the position's variance.
    slope: f64,
    /// The velocity's variance, were the position known.
    residual: f64,
}

impl Gaussian {
    /// The belief after a first reading.
    pub fn first(position: f64, noise_variance: f64, drift_variance: f64) -> Self {
        let residual = UNKNOWN_VELOCITY * (noise_variance + drift_variance);
        Self { position, variance: noise_variance, residual, ..Self::default() }
    }

    /// `ticks` steps of a random walk.
    #[inline]
    pub fn wander(&mut self, ticks: f64, drift_variance: f64) {
        self.variance += ticks * drift_variance;
    }

    /// `ticks` steps of F = [[1, 1], [0, 1]] with Q = diag(0, `drift_variance`), in closed form.
    #[inline]
    pub fn coast(&mut self, ticks: f64, drift_variance: f64) {
        let Self { variance, slope, residual, .. } = *self;
        let (n, q) = (ticks, drift_variance);
        // Sums of k and of k² over k = 0..n.
        let sum = n * (n - 1.0) / 2.0;
        let squares = sum * (2.0 * n - 1.0) / 3.0;
        let lever = 1.0 + n * slope;
        let covariance = variance * slope * lever + n * residual + q * sum;
        // The sum of (1 + k·slope)² over k = 1..=n.
        let levers = n + slope * (2.0 * (sum + n) + slope * (squares + n * n));
        let determinant = variance * residual
            + q * (variance * levers + residual * (squares + n * n))
            + q * q * sum * n * (n + 1.0) / 6.0;
        self.position += n * self.velocity;
        self.variance = variance * lever * lever + n * n * residual + q * squares;
        if self.variance > 0.0 {
            let precision = 1.0 / self.variance;
            (self.slope, self.residual) = (covariance * precision, determinant * precision);
        } else {
            (self.slope, self.residual) = (0.0, residual + n * q);
        }
    }

    /// Moves the position by an amount with mean `by` and variance `added`.
    #[inline]
    pub fn shift(&mut self, by: f64, added: f64) {
        self.position += by;
        if added > 0.0 {
            let kept = self.variance / (self.variance + added);
            self.residual += self.slope * self.slope * kept * added;
            self.slope *= kept;
            self.variance += added;
        }
    }

    /// Takes a reading that lies `innovation` above the position.
    #[inline]
    pub fn update(&mut self, innovation: f64, noise_variance: f64) {
        let spread = self.variance + noise_variance;
        let gain = if spread > 0.0 { self.variance / spread } else { 1.0 };
        self.position += gain * innovation;
        self.velocity += gain * innovation * self.slope;
        self.variance = gain * noise_variance;
    }

    /// Becomes `other` with probability `share`: the normal with the mixture's mean and covariance.
    #[inline]
    pub fn blend(&mut self, other: &Self, share: f64) {
        let (apart, faster) = (other.position - self.position, other.velocity - self.velocity);
        // The covariance is a sum of three parts: each belief's, and the gap between the two.
        let [own, others, gap] =
            [(1.0 - share) * self.variance, share * other.variance, share * (1.0 - share)];
        let variance = own + others + gap * apart * apart;
        let covariance = own * self.slope + others * other.slope + gap * apart * faster;
        let slope = if variance > 0.0 { covariance / variance } else { 0.0 };
        let off_slope = own * (self.slope - slope).powi(2)
            + others * (other.slope - slope).powi(2)
            + gap * (faster - slope * apart).powi(2);
        let residual = self.residual + share * (other.residual - self.residual) + off_slope;
        let (position, velocity) = (self.position + share * apart, self.velocity + share * faster);
        *self = Self { position, velocity, variance, slope, residual };
    }
}
