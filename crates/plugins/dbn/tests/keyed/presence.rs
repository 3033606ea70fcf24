use crate::*;

fn prospector(more: &str) -> FilterKit {
    agent(&format!(
        "percept = 'gold(X)'\nprior = 0.5\ndetect = 0.9\nfalse_alarm = 0.1\nchange = 0\n{more}"
    ))
}

#[test]
fn absence_is_evidence() {
    let mut guard =
        agent("percept = 'alarm'\nprior = 0.5\ndetect = 0.9\nfalse_alarm = 0.1\nchange = 0");
    assert_eq!(guard.tick(NOTHING), NOTHING);
    assert_probability(&mut guard, "alarm", 0.1);
    assert_eq!(guard.same_tick(&["alarm"]), ["alarm"]);
    assert_probability(&mut guard, "alarm", 0.9);
    assert_eq!(guard.same_tick(NOTHING), NOTHING);
    assert_probability(&mut guard, "alarm", 0.1);
}

#[test]
fn a_new_key_starts_from_what_the_silent_ticks_left() {
    let mut miner = prospector("");
    miner.tick(&["gold(1)"]);
    miner.tick(&["gold(1)"]);
    assert_eq!(miner.tick(&["gold(2)"]), ["gold(1)"]);
    assert_probability(&mut miner, "gold(1)", 0.9);
    assert_probability(&mut miner, "gold(2)", 0.1);
    assert_probability(&mut miner, "gold(3)", 1.0 / 730.0);
}

#[test]
fn only_keys_in_view_get_evidence() {
    for in_view in ["cell(X, _)", "pos(P) & math.abs(X - P) <= 1"] {
        let mut miner = prospector(&format!("in_view = '{in_view}'"));
        let mut walk = |to: i32, gold: &[&str]| {
            let mut frame: Vec<_> = (to - 1..=to + 1).map(|x| format!("cell({x},floor)")).collect();
            frame.push(format!("pos({to})"));
            frame.extend(gold.iter().map(|&gold| gold.to_owned()));
            miner.tick(&frame).split_off(4)
        };
        assert_eq!(walk(0, &["gold(-1)"]), ["gold(-1)"]);
        assert_eq!(walk(1, &[]), NOTHING);
        assert_eq!(walk(2, &["gold(1)", "gold(3)", "gold(7)"]), ["gold(3)", "gold(7)"]);
        for (key, expected) in [(-1, 0.9), (0, 1.0 / 82.0), (1, 0.1), (3, 0.9), (7, 0.5)] {
            assert_probability(&mut miner, &format!("gold({key})"), expected);
        }
    }
}

#[test]
fn an_action_reaches_a_key_that_was_never_reported() {
    let mut miner =
        prospector("[[on]]\naction = 'drop(X)'\nbecomes = { false = true }\nsuccess = 0.5");
    miner.tick(NOTHING);
    miner.act("drop(4)", true);
    miner.tick(&["gold(4)"]);
    assert_probability(&mut miner, "gold(4)", 0.55 * 0.9 / (0.55 * 0.9 + 0.45 * 0.1));
}

#[test]
fn a_rule_for_all_keys_reaches_those_that_were_never_reported() {
    for in_view in ["", "in_view = 'cell(X)'", "in_view = 'cell(P) & X - P == 0'"] {
        let rule = "[[on]]\naction = 'refill'\nbecomes = { false = true }\nsuccess = 0.5";
        let mut miner = prospector(&format!("{in_view}\n{rule}"));
        miner.tick(&["cell(4)"]);
        miner.act("refill", true);
        miner.tick(&["cell(4)"]);
        assert_probability(&mut miner, "gold(4)", 0.055 / (0.055 + 0.45 * 0.9));
        miner.tick(&["cell(4)", "gold(4)"]);
        assert_probability(&mut miner, "gold(4)", 0.55);
    }
}
