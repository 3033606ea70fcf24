use lynceus_host::trace::Recorder;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::*;

/// A seeded life, with half-written frames, idle cycles, late results and reclaimed symbols.
/// Returns each different output in turn.
fn live(agent: &mut Pipeline, seed: u64) -> Vec<String> {
    let rng = &mut Pcg64::seed_from_u64(seed);
    let (mut step, mut micros, mut running, mut outputs) = (0, 0, Vec::new(), Vec::new());
    for id in 0..300 {
        micros += rng.random_range(0..150_000);
        if !running.is_empty() && rng.random_bool(0.5) {
            agent.action_ended(running.remove(0), rng.random_bool(0.8));
        }
        if rng.random_bool(0.6) {
            step += rng.random_range(0..2);
            let content = ["gold", "gold", "empty"].choose(rng).unwrap();
            let clock = if rng.random_bool(0.8) { format!("step({step})") } else { String::new() };
            perceive(
                agent,
                &format!(
                    "at({}) cell({},{content})[\"{id}\"] {clock}",
                    rng.random_range(0..2),
                    rng.random_range(0..2)
                ),
                micros,
            );
        } else {
            agent.poll(micros);
        }
        outputs.push(output(agent));
        if rng.random_bool(0.3) {
            let pick = term(agent, "pick");
            agent.action_started(id, pick.as_term());
            running.push(id);
        }
        if rng.random_bool(0.1) {
            agent.reclaim();
        }
    }
    outputs.dedup();
    outputs.retain(|output| !output.is_empty());
    outputs
}

#[test]
fn a_recording_replays_to_what_the_agent_believed_under_each_clock() {
    for (seed, clock) in
        (0..12).zip(["'step(_)'", "{ every = 'frame' }", "{ every = '50ms' }"].into_iter().cycle())
    {
        let text = format!(
            "clock = {clock}\n{}hold = 3\n{PICK}",
            CELLS.replace("change = 0", "change = 0.05")
        );
        let (folder, mut agent, mut again) =
            (tempfile::tempdir().unwrap(), pipeline(&text), pipeline(&text));
        agent.record(Recorder::create(folder.path(), "agent").unwrap());
        let believed = live(&mut agent, seed);
        agent.finish();

        let (replayed, _) =
            replay(&mut again, std::fs::read(folder.path().join("agent.jsonl")).unwrap()).unwrap();
        // A trace has a line of its own for an action in a period that the agent slept through.
        let mut rest = replayed.iter();
        assert!(believed.iter().all(|output| rest.any(|line| line == output)), "seed {seed}");
        assert_eq!(
            probability(&mut again, "cell(1,gold)"),
            probability(&mut agent, "cell(1,gold)"),
            "seed {seed}"
        );
    }
}
