use crate::*;

#[test]
fn gold_then_empty_twice_gives_the_worked_posteriors() {
    let mut miner = cells("change = 0");
    for (reading, gold) in [("gold", 0.9), ("empty", 0.482143), ("empty", 0.035620)] {
        assert_eq!(miner.tick(&[format!("cell(3,4,{reading})")]), [format!("cell(3,4,{reading})")]);
        assert_probability(&mut miner, "cell(3,4,gold)", gold);
    }
}

#[test]
fn the_umbrella_world_gives_russell_and_norvigs_posteriors() {
    let mut guard = agent(
        "percept = 'sky(S)'\nvalue = 'S'\nvalues = ['rain', 'dry']\nreadings = ['umbrella', \
         'none']
         transition = [[0.7, 0.3], [0.3, 0.7]]\nconfusion = [[0.9, 0.1], [0.2, 0.8]]",
    );
    for rain in [0.818182, 0.883357] {
        assert_eq!(guard.tick(&["sky(umbrella)"]), ["sky(rain)"]);
        assert_probability(&mut guard, "sky(rain)", rain);
    }
}

#[test]
fn a_correction_keeps_wildcards_and_annotations_also_while_held() {
    let mut robot = agent(
        "percept = 'n::~t(s(K), V, _)'\nvalue = 'V'\nvalues = [1, 'at(\"x\", [2])']\nnoise = \
         0.2\nchange = 0\nhold = 2",
    );
    robot.tick(&["n::~t(s(a),at(\"x\",[2]),10)"]);
    robot.tick(&["n::~t(s(a),at(\"x\",[2]),11)"]);
    let corrected = ["n::~t(s(a),at(\"x\",[2]),late(12))[cam(1)]"];
    assert_eq!(robot.tick(&["n::~t(s(a),1,late(12))[cam(1)]"]), corrected);
    assert_eq!(robot.tick(NOTHING), corrected);
    assert_eq!(robot.tick(NOTHING), corrected);
    assert_eq!(robot.tick(NOTHING), NOTHING);
}

#[test]
fn values_can_be_whole_literals() {
    let mut porter = agent(
        "values = ['locked(D, _)', '~locked(D, _)']\nnoise = 0.2\nchange = 0\nmin_confidence = { \
         'locked(D, _)' = 0.9 }",
    );
    assert_eq!(porter.tick(&["locked(a,1)", "~locked(b,1)"]), ["~locked(b,1)"]);
    assert_eq!(porter.tick(&["locked(a,2)", "~locked(b,2)"]), ["locked(a,2)", "~locked(b,2)"]);
    assert_eq!(porter.tick(&["locked(b,3)"]), ["~locked(b,3)"]);
}

#[test]
fn a_key_missing_from_a_later_frame_keeps_its_evidence_but_is_not_reported() {
    let mut miner = cells("change = 0");
    miner.tick(&["cell(0,0,empty)"]);
    miner.same_tick(&["cell(0,0,gold)"]);
    assert_eq!(miner.same_tick(NOTHING), NOTHING);
    assert_probability(&mut miner, "cell(0,0,gold)", 0.9);
    assert_probability(&mut miner, "cell(9,9,gold)", 0.25);
}

#[test]
fn unknown_and_disputed_readings_pass_with_one_warning_each() {
    let mut miner = cells("change = 0\nhold = 5");
    miner.tick(&["cell(0,0,gold)"]);
    for frame in [&["cell(0,0,lava)"][..], &["cell(0,0,empty)", "cell(0,0,miner)"]].repeat(2) {
        assert_eq!(miner.tick(frame), frame);
    }
    assert_probability(&mut miner, "cell(0,0,gold)", 0.9);
    assert_eq!(miner.warnings().len(), 2);
    assert!(miner.warnings()[0].starts_with("cell(0,0,lava): "));
}

#[test]
fn an_impossible_reading_restarts_its_key() {
    let mut robot = agent(
        "percept = 'p(V)'\nvalue = 'V'\nvalues = ['a', 'b', 'c']\nprior = [0.5, 0.5, 0]\nnoise = \
         0\nchange = 0",
    );
    for reading in ["p(a)", "p(b)", "p(c)"] {
        assert_eq!(robot.tick(&[reading]), [reading]);
        assert_probability(&mut robot, reading, 1.0);
    }
    assert_eq!(robot.warnings().len(), 1);
}

#[test]
fn a_long_run_of_one_reading_rules_no_value_out() {
    let mut miner = cells("change = 0");
    (0..1000).for_each(|_| drop(miner.tick(&["cell(0,0,gold)"])));
    assert!((0..1000).any(|_| miner.tick(&["cell(0,0,empty)"]) == ["cell(0,0,empty)"]));
}

#[test]
fn a_computed_key_follows_a_cell_while_the_agent_moves() {
    let mut miner =
        cells("change = 0\nhold = 1\ncontext = 'pos(PX, PY)'\nkey = ['PX + X', 'PY + Y']");
    miner.tick(&["pos(0,0)", "cell(2,0,gold)"]);
    miner.tick(&["pos(0,0)", "cell(2,0,gold)"]);
    assert_eq!(miner.tick(&["cell(1,0,empty)", "pos(1,0)"]), ["cell(1,0,gold)", "pos(1,0)"]);
    assert_eq!(miner.tick(&["pos(1,3)"]), ["pos(1,3)", "cell(1,-3,gold)"]);
    assert_eq!(miner.tick(&["cell(1,-3,empty)"]), ["cell(1,-3,empty)"]);
}

#[test]
fn keys_that_never_repeat_are_reported() {
    let mut miner = cells("change = 0");
    (0..60).for_each(|time| drop(miner.tick(&[format!("cell(0,{time},gold)")])));
    assert!(miner.warnings()[0].contains("no key has been read twice"));
}

#[test]
fn the_description_says_how_long_a_change_takes_to_show() {
    let mut miner = cells("change = 0.002");
    (0..100).for_each(|_| drop(miner.tick(&["cell(0,0,gold)"])));
    let lag = (1..).find(|_| miner.tick(&["cell(0,0,empty)"]) == ["cell(0,0,empty)"]).unwrap();
    assert!(miner.description().summary.contains(&format!("takes {lag} ticks to show")));
}
