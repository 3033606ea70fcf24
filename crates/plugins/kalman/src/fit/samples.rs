//! One variable's history, and a filter's run over it.

use crate::axis::{Axis, Track};

/// What is known of one variable of one key at one tick.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// Ticks since the sample before; `None` where a key's history begins.
    pub ticks: Option<u64>,
    pub stretch: usize,
    /// How far actions moved the value since the sample before, on average, and the variance.
    pub shift: (f64, f64),
    pub reading: f64,
    pub truth: Option<f64>,
}

/// Fitted numbers, and the RMSE to expect with them.
pub struct Solution {
    pub axis: Axis,
    /// How the numbers were found, in words.
    pub method: &'static str,
    pub raw_error: f64,
    pub corrected_error: f64,
}

/// Filters `samples`, and shows `visit` each one with the track before it (if any) and after.
#[inline]
pub fn run(
    axis: &Axis,
    samples: &[Sample],
    mut visit: impl FnMut(&Sample, Option<&Track>, &Track),
) {
    let mut track = Track::default();
    for sample in samples {
        if let Some(ticks) = sample.ticks {
            axis.advance(&mut track, ticks);
            track.shift(sample.shift.0, sample.shift.1);
            let before = track;
            axis.read(&mut track, sample.reading);
            visit(sample, Some(&before), &track);
        } else {
            track = axis.start(sample.reading);
            visit(sample, None, &track);
        }
    }
}

pub fn median(mut numbers: Vec<f64>) -> Option<f64> {
    let middle = numbers.len() / 2;
    (!numbers.is_empty()).then(|| *numbers.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// The standard deviation of numbers centred on 0, were it not for the wild ones. Never 0.
pub fn typical_size(numbers: &[f64]) -> f64 {
    /// A normal's standard deviation over its median absolute deviation.
    const NORMAL_RATIO: f64 = 1.4826;
    let sizes = numbers.iter().map(|x| x.abs()).filter(|&size| size > 0.0);
    median(sizes.collect()).map_or(1e-9, |size| NORMAL_RATIO * size)
}
