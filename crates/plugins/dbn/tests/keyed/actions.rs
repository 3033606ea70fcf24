use crate::*;

const PICK: &str = "change = 0\n[[on]]\naction = 'pick'\nwhen = 'pos(X, Y)'\nbecomes = { gold = \
                    'empty' }\nsuccess = 0.9";

#[test]
fn a_rule_applies_once_for_each_success_to_the_keys_that_it_selects() {
    for (results, gold) in [(&[true][..], 0.09), (&[false], 0.9), (&[true, false, true], 0.009)] {
        let mut miner = cells(PICK);
        miner.tick(&["pos(0,0)", "cell(0,0,gold)", "cell(1,0,gold)"]);
        results.iter().for_each(|&succeeded| miner.act("pick", succeeded));
        miner.tick(&["pos(1,0)"]);
        miner.tick(&["pos(1,0)"]);
        assert_probability(&mut miner, "cell(0,0,gold)", gold);
        assert_probability(&mut miner, "cell(1,0,gold)", 0.9);
    }
}

#[test]
fn a_late_result_recomputes_the_tick() {
    let [mut timely, mut late] = [PICK; 2].map(cells);
    let (first, second) = (["pos(0,0)", "cell(0,0,gold)"], ["pos(0,0)", "cell(0,0,empty)"]);
    timely.tick(&first);
    timely.act("pick", true);
    timely.tick(&second);
    late.tick(&first);
    late.tick(&second);
    late.act_late("pick", true);
    late.same_tick(&second);
    assert_eq!(late.estimates(), timely.estimates());
    assert!(late.probability("cell(0,0,empty)").unwrap() > 0.99);
}

#[test]
fn after_is_judged_by_the_latest_frame_of_the_tick() {
    let mut miner = cells(
        "change = 0\n[[on]]\nafter = ['did(dig(X))', 'result(ok)']\nbecomes = { gold = 'empty', \
         empty = 'gold' }",
    );
    miner.tick(&["cell(0,0,gold)", "cell(0,5,gold)", "cell(1,0,gold)"]);
    miner.tick(&["did(dig(1))", "result(ok)"]);
    miner.same_tick(&["did(dig(0))", "result(ok)"]);
    miner.tick(&["did(dig(1))", "result(failed)"]);
    for percept in ["cell(0,0,empty)", "cell(0,5,empty)", "cell(1,0,gold)"] {
        assert_probability(&mut miner, percept, 0.9);
    }
}

#[test]
fn from_shifts_beliefs_unless_the_way_is_blocked() {
    let mut miner = cells(
        "change = 0\n[[on]]\naction = 'up'\nwhen = 'not cell(0, -1, obstacle)'\nfrom = { Y = 'Y - \
         1' }\nsuccess = 0.8",
    );
    miner.tick(&["cell(0,-1,gold)", "cell(0,0,empty)"]);
    miner.act("up", true);
    miner.tick(NOTHING);
    assert_probability(&mut miner, "cell(0,0,gold)", 0.8 * 0.9 + 0.2 * 0.1 / 3.0);
    assert_probability(&mut miner, "cell(0,-1,gold)", 0.8 * 0.25 + 0.2 * 0.9);

    miner.tick(&["cell(0,-1,obstacle)"]);
    miner.act("up", true);
    miner.tick(NOTHING);
    assert_probability(&mut miner, "cell(0,0,gold)", 0.8 * 0.9 + 0.2 * 0.1 / 3.0);
}

#[test]
fn carrying_the_estimate_forgets_the_doubt() {
    let mut miner = cells("change = 0\ncarry = 'estimate'");
    miner.tick(&["cell(0,0,gold)"]);
    assert_probability(&mut miner, "cell(0,0,gold)", 0.9);
    for _ in 0..5 {
        assert_eq!(miner.tick(&["cell(0,0,empty)"]), ["cell(0,0,gold)"]);
    }
}
