//! Plugins as real shared libraries, mostly through the `lynceus` command.

mod compatibility;
mod containment;
mod kit;
mod loading;
mod refusals;
mod scaffold;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;

/// This system's name for the library of a crate.
fn file_name(name: &str) -> String {
    format!("{DLL_PREFIX}{name}{DLL_SUFFIX}")
}

/// The library of a crate that these tests depend on. Cargo builds it beside them.
fn library(name: &str) -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(file_name(&format!("lynceus_{name}")))
}

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(library(name)).unwrap()
}

/// A user's folder, and the variables of their shell.
struct Project {
    folder: tempfile::TempDir,
    variables: Vec<(&'static str, String)>,
}

/// What a run of `lynceus` gave.
#[derive(Debug)]
struct Run {
    code: i32,
    out: String,
    err: String,
}

impl Project {
    fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), variables: Vec::new() }
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes in place, as `cp` does.
    fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Writes `model.toml`, with one filter of `x(V)`.
    fn model(&self, plugin: impl AsRef<Path>, settings: &str) -> PathBuf {
        let table = format!("plugin = {:?}\npercept = 'x(V)'\n{settings}", plugin.as_ref());
        self.write("model.toml", format!("clock = {{ every = 'frame' }}\n[filter.f]\n{table}"))
    }

    #[track_caller]
    fn run(&self, arguments: &[&str]) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lynceus"));
        command.current_dir(&self.folder).env_remove("LYNCEUS_PLUGIN_PATH");
        let output = command.envs(self.variables.clone()).args(arguments).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        let Some(code @ 0..=2) = output.status.code() else {
            panic!("the process crashed, {}: {err}", output.status)
        };
        Run { code, out, err }
    }

    /// Replays `x(1)` to `x(4)`, each beside `other`.
    #[track_caller]
    fn replay(&self) -> Run {
        let lines = (1..=4).map(|x| format!("{{\"percepts\": [\"x({x})\", \"other\"]}}\n"));
        self.write("trace.jsonl", lines.collect::<String>());
        self.run(&["replay", "model.toml", "trace.jsonl", "--posterior"])
    }
}

impl Run {
    /// The percepts of each frame of a replay, joined by spaces.
    fn frames(&self) -> Vec<String> {
        let percepts = |line| {
            let frame: serde_json::Value = serde_json::from_str(line).unwrap();
            let percepts = frame["percepts"].as_array().unwrap().iter();
            percepts.map(|percept| percept.as_str().unwrap()).collect::<Vec<_>>().join(" ")
        };
        self.out.lines().map(percepts).collect()
    }

    #[track_caller]
    fn assert_failed_with(&self, parts: &[&str]) {
        let said = self.out.clone() + &self.err;
        assert!(self.code == 1 && parts.iter().all(|part| said.contains(part)), "{parts:?} {said}");
    }
}
