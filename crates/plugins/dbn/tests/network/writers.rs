//! Files as other tools write them and as people type them. `files/write.*` made the fixtures.

use std::collections::BTreeMap;

use lynceus_dbn::network::Bif;

use crate::*;

#[derive(serde::Deserialize)]
struct Tick {
    readings: BTreeMap<String, String>,
    posteriors: BTreeMap<String, BTreeMap<String, f64>>,
}

/// Replays a tool's readings, with `v(Variable, State)` for every percept.
fn check(bif: &str, ticks: &str) {
    let ticks: Vec<Tick> = ticks.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let line = |setting, name| format!("{setting}.'{name}' = 'v(\"{name}\", V)'\n");
    let observed = ticks.iter().flat_map(|tick| tick.readings.keys()).map(|n| line("observe", n));
    let reported = ticks[0].posteriors.keys().map(|name| line("report", name));
    let settings: std::collections::BTreeSet<String> = observed.chain(reported).collect();
    let mut agent = agent(bif, &settings.into_iter().collect::<String>());
    let percept = |name: &String, state: &String| match state.contains(' ') {
        true => format!("v(\"{name}\",\"{state}\")"),
        false => format!("v(\"{name}\",{})", state.to_lowercase()),
    };
    for Tick { readings, posteriors } in &ticks {
        agent.tick(&readings.iter().map(|(name, state)| percept(name, state)).collect::<Vec<_>>());
        for (name, posterior) in posteriors {
            for (state, &expected) in posterior {
                assert_probability(&mut agent, &percept(name, state), expected);
            }
        }
    }
}

#[test]
fn a_network_from_pyagrum_gives_pyagrums_posteriors() {
    check(include_str!("files/pyagrum.bif"), include_str!("files/pyagrum.json"));
}

#[test]
fn a_network_from_pgmpy_gives_pgmpys_posteriors() {
    check(include_str!("files/pgmpy.bif"), include_str!("files/pgmpy.json"));
}

#[test]
fn a_network_from_bnlearn_loads_with_its_own_endings() {
    let settings = format!("{WEATHER}\nslices = ['_0', '_1']");
    let mut guard = agent(include_str!("files/bnlearn.bif"), &settings);
    guard.tick(&["umbrella(true)"]);
    guard.tick(&["umbrella(true)"]);
    assert_probability(&mut guard, "rain(true)", 621.0 / 703.0);
}

#[test]
fn other_ways_of_writing_a_file_give_the_same_network() {
    let clean = Bif::parse(UMBRELLA).unwrap();
    let lines: Vec<&str> = UMBRELLA.lines().collect();
    for text in [
        format!("\u{feff}{}", UMBRELLA.replace('\n', "\r\n\r\n")),
        UMBRELLA.replace('\n', " // a note; with { signs\r"),
        UMBRELLA.replace(' ', "\u{a0}\t"),
        UMBRELLA.replace(", ", " "),
        UMBRELLA.replace(", ", ", /* a note */\n"),
        UMBRELLA.replace("yes", "\"yes\"").replace("Raint | Rain0", "\"Raint\" \"Rain0\""),
        UMBRELLA.replace("(yes) 0.9, 0.1; (no) 0.2, 0.8", "table .9 2e-1 0.1 0.8"),
        UMBRELLA.replace("(no) 0.2", "property note = \"a; b\"; default 0.2"),
        UMBRELLA.replace("table 0.5, 0.5", "TABLE 0.4996, 0.4996"),
        format!(
            "network \"x\" {{ property a b; }}\n{}{}",
            lines[3..].concat(),
            lines[..3].concat()
        ),
    ] {
        assert_eq!(Bif::parse(&text).as_ref(), Ok(&clean), "{text}");
    }
}
