//! The examples of models and traces in the README and the manual.

use serde_json::{Value, json};

use crate::{Folder, lines};

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
fn the_kalman_page_shows_what_its_models_do() {
    let (page, folder) = (include_str!("../../../../docs/kalman.md"), Folder::new());
    for model in blocks(page, "toml").iter().rev() {
        folder.write("m.toml", format!("clock = {{ every = 'frame' }}\n{model}"));
        folder.run(&["check", "m.toml"]).unwrap();
    }
    let rows: Vec<&str> = page.lines().filter(|line| line.starts_with("| `range(")).collect();
    let reading = |row: &&str| json!({ "percepts": [row.split('`').nth(1)] });
    folder.write("t.jsonl", lines(&rows.iter().map(reading).collect::<Vec<_>>()));
    let replay = folder.run(&["replay", "m.toml", "t.jsonl", "--posterior"]).unwrap().out;
    assert_eq!(replay.lines().count(), 3);
    for (row, line) in rows.iter().zip(replay.lines()) {
        let line: Value = serde_json::from_str(line).unwrap();
        let percept = line["percepts"][0].as_str().unwrap();
        let metres: f64 = percept["range(a1,".len()..percept.len() - 1].parse().unwrap();
        let deviation = line["deviation"][percept].as_f64().unwrap();
        assert!(row.ends_with(&format!("`range(a1, {metres:.3})` | {deviation:.3} |")), "{line}");
    }
}

#[test]
fn the_import_page_shows_what_its_command_prints() {
    let page = include_str!("../../../../docs/import.md");
    let pieces = blocks(page, "sh")[0].split('\'').enumerate();
    let words = pieces.flat_map(|(index, piece)| match index % 2 {
        0 => piece.split_whitespace().collect(),
        _ => vec![piece],
    });
    let arguments: Vec<&str> = words.skip(1).collect();
    let output = Folder::new().write("log.csv", blocks(page, "csv")[0]).run(&arguments).unwrap();
    assert_eq!(output.out, blocks(page, "json")[0]);
}

#[test]
fn the_noisy_model_of_the_noise_page_is_fitted_to_a_clean_trace() {
    let model = blocks(include_str!("../../../../docs/noise.md"), "toml")[0];
    let state = |step: usize| ["open", "shut"][step / 40 % 2];
    let line = |step| json!({ "percepts": [format!("step({step})"), format!("door(front,{})", state(step))] });
    let folder = Folder::new();
    folder.try_learn(model, &(0..2000).map(line).collect::<Vec<_>>()).unwrap();
    let score = folder.run(&["score", "fitted.toml", "learn.jsonl", "--json"]).unwrap().out;
    let score = serde_json::from_str::<Value>(&score).unwrap()["door"].take();
    assert!(score["corrected"].as_f64() < score["raw"].as_f64(), "{score}");
}

#[test]
fn the_models_of_the_readme_and_the_reference_load_and_replay_the_example_trace() {
    let folder = Folder::new();
    folder.write("t.jsonl", blocks(include_str!("../../../../docs/cli.md"), "json")[0]);
    for page in [
        include_str!("../../../../README.md"),
        include_str!("../../../../docs/model.md"),
        include_str!("../../../../docs/jacamo.md"),
    ] {
        assert!(!blocks(page, "toml").is_empty());
        for model in blocks(page, "toml") {
            folder.write("m.toml", model);
            let replay = folder.run(&["replay", "m.toml", "t.jsonl"]).unwrap().out;
            assert!(replay.starts_with(r#"{"percepts":["step(2)""#), "{model}: {replay}");
        }
    }
}
