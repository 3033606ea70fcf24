//! Fitting without truth: the numbers under which the readings are likeliest.
//!
//! That is the point which EM creeps towards. With three numbers at most, a direct search gets
//! there in fewer passes, needs no smoother, and covers wild readings and angles too.

use super::samples::{Sample, Solution, run, typical_size};
use crate::axis::{Axis, Motion};

/// The search stops when its steps change a number by less than this share.
const FINEST_STEP: f64 = 0.004;
/// Noise and drift stay above this share of the typical step between readings.
const SMALLEST: f64 = 1e-6;

/// Fits `given`'s noise, drift and outliers, for the best of `motions`. Readings cannot show a
/// bias.
pub fn fit(given: &Axis, motions: &[Motion], samples: &[Sample]) -> Solution {
    let pairs = samples.windows(2).filter(|pair| pair[1].ticks.is_some());
    let steps: Vec<f64> =
        pairs.map(|pair| given.wrapped(pair[1].reading - pair[0].reading)).collect();
    let scale = typical_size(&steps);
    let likeliest = |outliers: f64| {
        let start = Axis { noise: scale / 2.0, drift: scale / 8.0, outliers, ..*given };
        let fits = motions.iter().map(|&motion| climb(Axis { motion, ..start }, scale, samples));
        fits.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((start, 0.0))
    };
    let (plain, robust) = (likeliest(0.0), likeliest(0.02));
    // The Bayesian information criterion's price for one more number.
    let price = 0.5 * (samples.len() as f64).ln();
    // Sudden real changes make outliers look likely too, but ignoring those spoils the forecast.
    let has_outliers = robust.1 - price > plain.1
        && forecast_error(&robust.0, samples) < forecast_error(&plain.0, samples);
    let axis = if has_outliers { robust.0 } else { plain.0 };
    let (mut raw, mut corrected) = (0.0, 0.0);
    run(&axis, samples, |sample, _, track| {
        let variance = track.deviation().powi(2);
        raw += axis.wrapped(sample.reading - track.mean()).powi(2) + variance;
        corrected += variance;
    });
    let rmse = |total: f64| (total / samples.len() as f64).sqrt();
    Solution {
        axis,
        method: "fitted to the readings by maximum likelihood, with no truth to check against",
        raw_error: rmse(raw),
        corrected_error: rmse(corrected),
    }
}

/// Compass search on the numbers' logarithms.
fn climb(start: Axis, scale: f64, samples: &[Sample]) -> (Axis, f64) {
    let mut best = (start, log_likelihood(&start, samples));
    let mut step: f64 = 1.0;
    while step > FINEST_STEP {
        let mut moved = false;
        for number in 0..3 {
            for factor in [step.exp(), (-step).exp()] {
                while let Some(next) = scaled(best.0, number, factor, scale) {
                    let log_likelihood = log_likelihood(&next, samples);
                    if log_likelihood.is_nan() || log_likelihood <= best.1 + 1e-3 {
                        break;
                    }
                    (best, moved) = ((next, log_likelihood), true);
                }
            }
        }
        if !moved {
            step /= 3.0;
        }
    }
    best
}

fn scaled(mut axis: Axis, number: usize, factor: f64, scale: f64) -> Option<Axis> {
    let (number, range) = match number {
        0 => (&mut axis.noise, SMALLEST * scale..f64::MAX.sqrt()),
        1 => (&mut axis.drift, SMALLEST * scale..f64::MAX.sqrt()),
        _ => (&mut axis.outliers, 1e-5..0.4),
    };
    *number *= factor;
    range.contains(number).then_some(axis)
}

fn log_likelihood(axis: &Axis, samples: &[Sample]) -> f64 {
    let (mut total, mut seen) = (0.0, 0);
    run(axis, samples, |sample, before, _| {
        seen = if before.is_some() { seen + 1 } else { 0 };
        // A velocity takes two readings to start, and every motion is judged on the same ones.
        if let Some(before) = before.filter(|_| seen >= 2) {
            total += axis.log_density(before, sample.reading);
        }
    });
    total
}

fn forecast_error(axis: &Axis, samples: &[Sample]) -> f64 {
    let mut total = 0.0;
    run(axis, samples, |sample, before, _| {
        if let Some(before) = before {
            total += axis.wrapped(sample.reading - axis.bias - before.mean()).abs();
        }
    });
    total
}
