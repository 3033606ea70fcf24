//! The bootstrap filter's arithmetic.

use std::f64::consts::TAU;

use rand::Rng;

pub type Point = [f64; 2];

/// Equally likely positions of the robot.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Cloud(Vec<Point>);

impl Cloud {
    pub fn uniform(count: usize, area: Point, random: &mut impl Rng) -> Self {
        Self((0..count).map(|_| area.map(|side| side * random.random::<f64>())).collect())
    }

    pub fn shift(&mut self, [dx, dy]: Point) {
        self.0.iter_mut().for_each(|[x, y]| (*x, *y) = (*x + dx, *y + dy));
    }

    /// Adds Gaussian noise, drawn by the Box-Muller transform.
    pub fn scatter(&mut self, deviation: f64, random: &mut impl Rng) {
        for [x, y] in &mut self.0 {
            let radius = deviation * (-2.0 * (1.0 - random.random::<f64>()).ln()).sqrt();
            let (sin, cos) = (TAU * random.random::<f64>()).sin_cos();
            (*x, *y) = (*x + radius * cos, *y + radius * sin);
        }
    }

    /// Draws the particles anew, systematically, by the likelihood of the ranges to some places.
    pub fn resample(&mut self, ranges: &[(Point, f64)], noise: f64, random: &mut impl Rng) {
        let misfit = |&[x, y]: &Point| {
            let errors = ranges.iter().map(|([bx, by], range)| (x - bx).hypot(y - by) - range);
            errors.map(|error| (error / noise).powi(2) / 2.0).sum::<f64>().min(f64::MAX)
        };
        let misfits: Vec<f64> = self.0.iter().map(misfit).collect();
        // Measured from the best particle, the weights cannot all underflow.
        let least = misfits.iter().copied().fold(f64::INFINITY, f64::min);
        let weights = misfits.iter().map(|misfit| (least - misfit).exp());
        let spacing = weights.clone().sum::<f64>() / self.0.len() as f64;
        let (mut drawn, mut due) = (Vec::new(), random.random::<f64>());
        for (&particle, weight) in self.0.iter().zip(weights) {
            due += weight / spacing;
            drawn.resize((due as usize).min(self.0.len()), particle);
        }
        self.0[..drawn.len()].copy_from_slice(&drawn);
    }

    pub fn mean(&self) -> Point {
        [0, 1].map(|axis| self.average(|point| point[axis]))
    }

    pub fn deviations(&self) -> Point {
        let mean = self.mean();
        [0, 1].map(|axis| self.average(|point| (point[axis] - mean[axis]).powi(2)).sqrt())
    }

    fn average(&self, of: impl Fn(&Point) -> f64) -> f64 {
        self.0.iter().map(of).sum::<f64>() / self.0.len() as f64
    }
}
