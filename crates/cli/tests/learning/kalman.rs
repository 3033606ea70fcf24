//! Learning percepts that carry numbers.

use serde_json::{Value, json};

use crate::{Dice, Folder, assert_within, frame, without_truth};

const X: &str = "plugin = 'kalman'\npercept = 'x(X)'\nvalue = 'X'";

/// `next` gives each tick's reading and truth.
fn trace(seed: u64, mut next: impl FnMut(&mut Dice) -> (f64, f64)) -> Vec<Value> {
    let mut dice = Dice::new(seed);
    let line = |(reading, truth)| frame([format!("x({reading})")], [format!("x({truth})")]);
    (0..4000).map(|_| line(next(&mut dice))).collect()
}

/// A random walk with drift 0.1, and `error` on each reading.
fn walk(seed: u64, mut error: impl FnMut(&mut Dice) -> f64) -> Vec<Value> {
    let mut truth = 0.0;
    trace(seed, |dice| {
        truth += 0.1 * dice.normal();
        (truth + error(dice), truth)
    })
}

#[test]
fn a_random_walk_gives_back_its_numbers() {
    let trace = walk(1, |dice| 2.0 + 0.5 * dice.normal());
    for (trace, bias) in [(&trace, Some(2.0)), (&without_truth(&trace), None)] {
        let fitted = Folder::new().learn(X, trace);
        assert_within(&fitted["noise"], 0.5, 0.05);
        assert_within(&fitted["drift"], 0.1, 0.15);
        assert_eq!(fitted["bias"].as_f64().map(|bias| (bias * 10.0).round() / 10.0), bias);
        assert!(fitted["motion"].is_null() && fitted["outliers"].is_null(), "{fitted}");
    }
}

#[test]
fn a_velocity_is_chosen_where_there_is_one_unless_the_model_says_otherwise() {
    let (mut truth, mut velocity) = (0.0, 0.3);
    let trace = trace(2, |dice| {
        (truth, velocity) = (truth + velocity, velocity + 0.02 * dice.normal());
        (truth + dice.normal(), truth)
    });
    for trace in [&trace, &without_truth(&trace)] {
        let fitted = Folder::new().learn(X, trace);
        assert_eq!(fitted["motion"], "velocity");
        assert_within(&fitted["drift"], 0.02, 0.2);
    }
    assert_eq!(Folder::new().learn(&format!("{X}\nmotion = 'still'"), &trace)["motion"], "still");
}

#[test]
fn wild_readings_are_told_from_noise() {
    let wild = |seed| walk(seed, |dice| dice.normal() * if dice.chance(0.05) { 50.0 } else { 0.3 });
    for trace in [wild(3), without_truth(&wild(3))] {
        let folder = Folder::new();
        let fitted = folder.learn(X, &trace);
        assert_within(&fitted["noise"], 0.3, 0.1);
        assert_within(&fitted["outliers"], 0.05, 0.3);
        assert!(folder.errors(&wild(4)).1 < 0.2);
    }
}

#[test]
fn errors_that_last_dozens_of_ticks_never_make_the_filter_worse_than_none() {
    let lasting = |seed| {
        let mut error = 0.0;
        walk(seed, move |dice| {
            error = 0.98 * error + 0.1 * dice.normal();
            error
        })
    };
    let folder = Folder::new();
    folder.learn(X, &lasting(5));
    let (raw, corrected) = folder.errors(&lasting(6));
    assert!(corrected <= raw * (1.0 + 1e-6), "{raw} to {corrected}");
}

#[test]
fn angles_and_shifts_are_respected_and_each_variable_gets_its_numbers() {
    let (mut dice, mut x, mut heading) = (Dice::new(7), 0.0, 0.0_f64);
    let tick = |_| {
        let step = dice.below(3) as f64;
        (x, heading) = (x + step + 0.02 * dice.normal(), heading + 2.0 * dice.normal());
        let pose = |x: f64, heading: f64| format!("pose({x},{})", heading.rem_euclid(360.0));
        let mut line = frame(
            [pose(x + 0.2 * dice.normal(), heading + 8.0 * dice.normal())],
            [pose(x, heading)],
        );
        line["actions"] = json!([format!("go({step})")]);
        line
    };
    let trace: Vec<Value> = (0..4000).map(tick).collect();
    let settings = "plugin = 'kalman'\npercept = 'pose(X, H)'\nvalue = ['X', 'H']\nperiod = { H = \
                    360 }\n[[filter.f.on]]\naction = 'go(D)'\nshift = { X = 'D' }";
    let folder = Folder::new();
    let fitted = folder.learn(settings, &trace);
    assert_within(&fitted["noise"]["H"], 8.0, 0.05);
    assert_within(&fitted["drift"]["X"], 0.02, 0.25);
    assert_within(&folder.score("fitted.toml", &trace)["variables"]["H"]["raw"], 8.0, 0.05);
}

#[test]
fn a_perfect_or_stuck_sensor_gives_a_model_that_follows_it() {
    for trace in [walk(8, |_| 0.0), trace(9, |_| (3.0, 3.0))] {
        for fitted_to in [&trace, &without_truth(&trace)] {
            let folder = Folder::new();
            folder.learn(X, fitted_to);
            assert!(folder.errors(&trace).1 < 0.005);
        }
    }
}
