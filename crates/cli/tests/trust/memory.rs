//! Memory stays bounded when percepts never repeat, and no knowledge goes in silence.

use crate::{Agent, text_of};

const DISCRETE: &str =
    "plugin = 'dbn'\npercept = 'seen(K, V)'\nvalue = 'V'\nvalues = ['yes', 'no']\n";
const PRESENCE: &str =
    "plugin = 'dbn'\npercept = 'seen(K, yes)'\ndetect = 0.9\nfalse_alarm = 0.1\n";
const RADIUS: &str = "in_view = 'step(P) & math.abs(K - P) <= 1'\n";

fn agent(filter: &str) -> Agent {
    Agent::new(&format!("clock = 'step(_)'\n[filter.it]\n{filter}"))
}

/// Runs `ticks` ticks, then five times as many. Vectors grow by doubling, so the heap may double.
#[track_caller]
fn assert_flat(case: &str, ticks: u64, start: impl Fn() -> Agent, tick: impl Fn(&mut Agent, u64)) {
    let peak = |ticks: u64| {
        let run = || {
            let mut agent = start();
            (0..ticks).for_each(|number| tick(&mut agent, number));
        };
        allocation_counter::measure(run).bytes_max
    };
    let (early, late) = (peak(ticks), peak(5 * ticks));
    assert!(late <= 2 * early, "{case}: {early} bytes, then {late}");
}

#[test]
fn names_and_numbers_that_never_repeat_leave_every_plugin_flat() {
    let model = text_of("model.toml");
    assert_flat(
        "every plugin",
        3000,
        || Agent::new(&model),
        |agent, n| {
            agent.act(&format!("say(\"message {n}\")"));
            agent.perceive(&[
                format!("step(\"2027-01-02T00:00:{n}\")"),
                format!("pos({}, 1)[stamp(t{n})]", n % 7),
                format!("cell(1, 1, gold, light{n})[at({n})]"),
                format!("radio(noise{n})"),
                format!("pose(r1, {n}.5, {})[id(p{n})]", n % 360),
                format!("umbrella(yes)[day(d{n})]"),
                format!("unfiltered{n}"),
            ]);
        },
    );
}

#[test]
fn keys_that_have_drifted_back_to_the_prior_are_dropped() {
    let cases = [
        format!("{DISCRETE}noise = 0.1\nchange = 0.5\nhold = 3"),
        format!("{DISCRETE}noise = 0.1\nchange = [0.5, 0.3]"),
        format!("{DISCRETE}noise = 0.1\ntransition = [[0.7, 0.3], [0.3, 0.7]]"),
        format!("{PRESENCE}change = 0.5\nin_view = 'step(K)'"),
        format!("{PRESENCE}change = 0.9\n{RADIUS}"),
        "plugin = 'dbn'\nnetwork = 'umbrella.bif'\nvalue = 'V'\nobserve = { Umbrella = 'seen(K, \
         V)' }\nreport = { Rain = 'rain(K, V)' }"
            .to_owned(),
    ];
    for filter in cases {
        assert_flat(
            &filter,
            4200,
            || agent(&filter),
            |agent, n| {
                agent.perceive(&[format!("step({n})"), format!("seen({n}, yes)")]);
            },
        );
    }
}

#[test]
fn keys_that_are_watched_everywhere_are_dropped_even_with_hold() {
    let filter = format!("{PRESENCE}change = 0.9\nprior = 0.1\nhold = 2");
    assert_flat(
        &filter,
        150,
        || agent(&filter),
        |agent, n| {
            let seen = (0..64).map(|key| format!("seen({}, yes)", 64 * n + key));
            agent.perceive(&seen.chain([format!("step({n})")]).collect::<Vec<_>>());
        },
    );
}

#[test]
fn a_key_that_still_carries_knowledge_outlasts_sweeps_and_reclaimed_symbols() {
    let kalman = "plugin = 'kalman'\npercept = 'seen(K, V)'\nvalue = 'V'\nnoise = 2\ndrift = 0";
    let discrete = format!("{DISCRETE}noise = 0.25\nchange = 0");
    for (filter, value, expected) in [(&*discrete, "yes", 0.75), (kalman, "7", 2.0)] {
        let mut agent = agent(filter);
        for n in 0..10_000 {
            agent.perceive(&[format!("step(tick{n})"), format!("seen(key{n}, {value})")]);
        }
        assert_eq!(agent.probability(&format!("seen(key0,{value})")), expected);
    }
}

#[test]
fn a_rule_reaches_a_key_however_long_ago_it_was_read() {
    let rule = "[[filter.it.on]]\naction = 'clear(K)'\nbecomes = { yes = 'no' }";
    for keys in [100, 10_000] {
        let mut agent = agent(&format!("{DISCRETE}noise = 0.1\nchange = 0.5\n{rule}"));
        for n in 0..keys {
            agent.perceive(&[format!("step({n})"), format!("seen({n}, yes)")]);
        }
        agent.act("clear(0)");
        agent.perceive(&["step(last)"]);
        // Surely `no`, and then drawn anew half of the time.
        assert_eq!(agent.probability("seen(0,no)"), 0.75, "{keys} keys");
    }
}

#[test]
fn a_warning_is_given_once_although_symbols_are_reclaimed() {
    let mut agent = agent(&format!("{DISCRETE}noise = 0.1\nchange = 0.1"));
    for n in 0..10_000 {
        agent.perceive(&[format!("step({n})"), format!("seen(1, garbled{n})")]);
    }
    assert_eq!(agent.0.take_warnings().len(), 1);
}

#[test]
fn views_that_still_carry_knowledge_are_forgotten_with_a_warning() {
    for (change, is_warned) in [(0.0, true), (0.1, false)] {
        let mut agent = agent(&format!("{PRESENCE}change = {change}\n{RADIUS}"));
        (0..17_000).for_each(|n| agent.perceive(&[format!("step({n})")]));
        let warnings = agent.0.take_warnings().concat();
        assert_eq!(warnings.contains("oldest views"), is_warned, "{warnings}");
    }
}

#[test]
fn actions_do_not_pile_up_behind_a_stuck_clock() {
    let model = text_of("model.toml");
    assert_flat(
        "a stuck clock",
        10_001,
        || Agent::new(&model),
        |agent, n| {
            agent.act("pick");
            if n == 10_000 {
                assert!(agent.0.take_warnings().concat().contains("check `clock`"));
            }
        },
    );
}
