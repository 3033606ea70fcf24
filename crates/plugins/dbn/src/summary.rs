//! A filter in words, for `lynceus check`.

use crate::hmm::{Belief, Hmm};

/// How long a value is taken to have been read before it changes.
const SETTLED_TICKS: usize = 100;
const PATIENCE_TICKS: usize = 300;
/// Changes are tried among this many values only, since a description is made at every load.
const SAMPLE: usize = 4;

pub fn percent(chance: f64) -> String {
    format!("{}%", (chance * 1e3).round() / 10.0)
}

fn some_of<'a>(items: impl ExactSizeIterator<Item = &'a String>) -> String {
    let more = items.len().saturating_sub(12);
    let shown = items.take(12).map(String::as_str).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

pub fn discrete(
    hmm: &Hmm,
    values: &[String],
    value_of_reading: &[Option<usize>],
    thresholds: &[f64],
) -> String {
    let mut text =
        format!("The value is one of {}; the likeliest is reported.\n", some_of(values.iter()));
    if value_of_reading.iter().all(Option::is_some) {
        let right = |(reading, value): (usize, &Option<usize>)| {
            value.map(|value| hmm.prior.0[value] * hmm.likelihood(value, reading))
        };
        let right: f64 = value_of_reading.iter().enumerate().filter_map(right).sum();
        text += &format!(
            "The sensor is taken to be wrong {} of the time.\n",
            percent((1.0 - right).max(0.0))
        );
    }
    let demands: Vec<_> = values
        .iter()
        .zip(thresholds)
        .filter(|(_, p)| **p > 0.0)
        .map(|(value, p)| format!("{value} {p}"))
        .collect();
    if !demands.is_empty() {
        text += &format!(
            "Nothing is reported below these probabilities: {}.\n",
            some_of(demands.iter())
        );
    }
    text
}

/// Says how many ticks a real change takes to show, if each value is read as it most often is.
/// `report` gives the value that is reported for a belief and a reading.
pub fn lag(
    hmm: &Hmm,
    readings: usize,
    report: impl Fn(&mut Belief, usize) -> Option<usize>,
) -> String {
    let mut sample: Vec<usize> = (0..hmm.prior.0.len()).collect();
    sample.sort_by(|&a, &b| hmm.prior.0[b].total_cmp(&hmm.prior.0[a]));
    sample.truncate(SAMPLE);
    let usual = |value: usize| {
        (0..readings)
            .rev()
            .max_by(|&a, &b| hmm.likelihood(value, a).total_cmp(&hmm.likelihood(value, b)))
    };
    let tick = |belief: &mut Belief, reading: usize| {
        hmm.step(belief, 1, reading);
        report(belief, reading)
    };
    let sample: Vec<_> =
        sample.into_iter().filter_map(|value| Some((value, usual(value)?))).collect();
    let mut lags = Vec::new();
    for &(old, old_reading) in &sample {
        let mut settled = hmm.prior.clone();
        for _ in 0..SETTLED_TICKS {
            tick(&mut settled, old_reading);
        }
        for &(new, reading) in sample.iter().filter(|(new, _)| *new != old) {
            let mut belief = settled.clone();
            lags.push((1..=PATIENCE_TICKS).find(|_| tick(&mut belief, reading) == Some(new)));
        }
    }
    let shown = || lags.iter().flatten();
    let ticks = match shown().min().zip(shown().max()) {
        None => return format!("A real change does not show within {PATIENCE_TICKS} ticks."),
        Some((1, 1)) => "1 tick".to_owned(),
        Some((least, most)) if least == most => format!("{least} ticks"),
        Some((least, most)) => format!("{least} to {most} ticks"),
    };
    let among = if sample.len() < hmm.prior.0.len() {
        format!(" among the {SAMPLE} commonest values")
    } else {
        String::new()
    };
    let never = if lags.contains(&None) {
        format!("; some do not show within {PATIENCE_TICKS}")
    } else {
        String::new()
    };
    format!(
        "After {SETTLED_TICKS} steady ticks, a real change{among} takes {ticks} to show{never}."
    )
}
