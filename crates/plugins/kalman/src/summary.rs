//! What a variable's model does, in words.

use crate::axis::{Axis, Motion};

/// Readings after which the filter counts as settled, and the longest wait that is counted.
const SETTLING: u32 = 10_000;

pub fn of(name: &str, axis: &Axis) -> String {
    let moves = match axis.motion {
        Motion::Still => "moves by",
        Motion::Velocity => "has a velocity that changes by",
    };
    let mut text = format!(
        "{name} is read with an error of about {}, and {moves} about {} a tick.",
        axis.noise, axis.drift
    );
    let extras = [
        (axis.bias != 0.0).then(|| format!(" {} is subtracted from each reading.", axis.bias)),
        axis.period.map(|period| format!(" It is an angle with a period of {period}.")),
        (axis.outliers > 0.0)
            .then(|| format!(" A share of {} of the readings is wild.", axis.outliers)),
        (axis.deadband > 0.0).then(|| format!(" Moves under {} are not reported.", axis.deadband)),
    ];
    text.extend(extras.into_iter().flatten());

    let linear = Axis { bias: 0.0, period: None, outliers: 0.0, ..*axis };
    let mut track = linear.start(0.0);
    let mut read = |reading| {
        linear.advance(&mut track, 1);
        linear.read(&mut track, reading);
        track
    };
    let settled = (0..SETTLING).map(|_| read(0.0).deviation()).fold(0.0, |_, last| last);
    let lag = match (1..=SETTLING).find(|_| read(1.0).mean() >= 0.9) {
        Some(1) => "1 tick".to_owned(),
        Some(ticks) => format!("{ticks} ticks"),
        None => format!("over {SETTLING} ticks"),
    };
    let settled = lynceus_core::fit::rounded(settled);
    text + &format!(
        "\nRead every tick, its estimate is good to {settled}, and nine tenths of a real change \
         take {lag} to show."
    )
}
