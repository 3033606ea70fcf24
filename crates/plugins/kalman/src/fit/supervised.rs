//! Fitting with truth: the sensor is measured, and the drift is whichever tracks the truth best on
//! held-out stretches of time. Where errors come in runs, that is more than the truth's own drift.

use lynceus_core::fit::{Errors, STRETCHES, beats, choose};

use super::samples::{Sample, Solution, median, run, typical_size};
use crate::axis::{Axis, Motion};

/// Drifts are tried at this many steps a decade, between these powers of ten of the noise. At the
/// top the filter follows each reading.
const STEPS_PER_DECADE: i32 = 5;
const DECADES: (i32, i32) = (-6, 3);
/// With a smaller share of wild readings than this, the sensor has none.
const FEWEST_OUTLIERS: f64 = 1e-5;

/// Fits `given`'s sensor and drift, for the best of `motions`. Some samples have a truth.
pub fn fit(given: &Axis, motions: &[Motion], samples: &[Sample]) -> Solution {
    let misses: Vec<(usize, f64)> = samples
        .iter()
        .filter_map(|sample| Some((sample.stretch, given.wrapped(sample.reading - sample.truth?))))
        .collect();
    let plain = plain_sensor(given, &misses);
    let follower =
        Axis { drift: plain.noise * 10_f64.powi(DECADES.1), motion: motions[0], ..plain };
    let mut candidates = vec![(follower, squared_errors(&follower, samples))];
    for sensor in [Some(plain), wild_sensor(given, &misses)].into_iter().flatten() {
        candidates.extend(motions.iter().map(|&motion| tuned(Axis { motion, ..sensor }, samples)));
    }
    let errors: Vec<Errors> = candidates.iter().map(|(_, errors)| *errors).collect();
    let chosen = choose(&errors);
    let rmse = |total: f64| (total / misses.len() as f64).sqrt();
    Solution {
        axis: candidates[chosen].0,
        method: match chosen {
            0 => "no smoothing beat the reading on held-out stretches, so this filter follows it",
            _ => "measured against the truth",
        },
        raw_error: rmse(misses.iter().map(|(_, miss)| miss * miss).sum()),
        corrected_error: rmse(errors[chosen].iter().sum()),
    }
}

/// A sensor with normal errors. It has a bias only if that holds from stretch to stretch.
fn plain_sensor(given: &Axis, misses: &[(usize, f64)]) -> Axis {
    let (mut counts, mut sums) = ([0.0; STRETCHES], [0.0; STRETCHES]);
    for &(stretch, miss) in misses {
        counts[stretch] += 1.0;
        sums[stretch] += miss;
    }
    let (count, sum) = (misses.len() as f64, sums.iter().sum::<f64>());
    let added_error: Errors = std::array::from_fn(|held_out| {
        let bias = (sum - sums[held_out]) / (count - counts[held_out]).max(1.0);
        bias * (bias * counts[held_out] - 2.0 * sums[held_out])
    });
    let bias = if beats(&added_error, &[0.0; STRETCHES]) { sum / count } else { 0.0 };
    let variance = misses.iter().map(|(_, miss)| (miss - bias).powi(2)).sum::<f64>() / count;
    Axis { bias, noise: variance.sqrt().max(1e-9), outliers: 0.0, ..*given }
}

/// A sensor of whose readings some are wild, by EM on the mixture that the filter assumes.
fn wild_sensor(given: &Axis, misses: &[(usize, f64)]) -> Option<Axis> {
    let bias = median(misses.iter().map(|&(_, miss)| miss).collect())?;
    let centred: Vec<f64> = misses.iter().map(|(_, miss)| miss - bias).collect();
    let mut axis = Axis { bias, noise: typical_size(&centred), outliers: 0.05, ..*given };
    for _ in 0..30 {
        let (mut weight, mut sum, mut squares) = (0.0, 0.0, 0.0);
        for (_, miss) in misses {
            let error = miss - axis.bias;
            let trust = axis.trust(error, 0.0);
            weight += trust;
            sum += trust * error;
            squares += trust * error * error;
        }
        axis.bias += sum / weight;
        axis.noise = (squares / weight).sqrt().max(1e-9);
        axis.outliers = 1.0 - weight / misses.len() as f64;
    }
    (FEWEST_OUTLIERS..0.5).contains(&axis.outliers).then_some(axis)
}

/// `axis` with its best drift, and each stretch's error under the drift best for the others.
fn tuned(axis: Axis, samples: &[Sample]) -> (Axis, Errors) {
    let at = |step: f64| Axis {
        drift: axis.noise * 10_f64.powf(step / f64::from(STEPS_PER_DECADE)),
        ..axis
    };
    let lowest = DECADES.0 * STEPS_PER_DECADE;
    let steps = lowest..=DECADES.1 * STEPS_PER_DECADE;
    let errors: Vec<Errors> = steps.map(|step| squared_errors(&at(step.into()), samples)).collect();
    let total = |index: usize, without: usize| -> f64 {
        errors[index].iter().enumerate().filter(|&(s, _)| s != without).map(|(_, e)| e).sum()
    };
    let best_without = |stretch: usize| {
        let by_error = |&a: &usize, &b: &usize| total(a, stretch).total_cmp(&total(b, stretch));
        (0..errors.len()).min_by(by_error).unwrap_or(0)
    };
    let held_out = std::array::from_fn(|stretch| errors[best_without(stretch)][stretch]);
    // The lowest point of the parabola through the best step and its neighbours.
    let best = best_without(STRETCHES).clamp(1, errors.len() - 2);
    let [below, middle, above] = [best - 1, best, best + 1].map(|index| total(index, STRETCHES));
    let curvature = below - 2.0 * middle + above;
    let offset = if curvature > 0.0 { (below - above) / (2.0 * curvature) } else { 0.0 };
    (at(f64::from(lowest) + best as f64 + offset.clamp(-1.0, 1.0)), held_out)
}

fn squared_errors(axis: &Axis, samples: &[Sample]) -> Errors {
    let mut errors = Errors::default();
    run(axis, samples, |sample, _, track| {
        if let Some(truth) = sample.truth {
            errors[sample.stretch] += axis.wrapped(track.mean() - truth).powi(2);
        }
    });
    errors
}
