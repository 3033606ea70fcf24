//! Loads plugins and models, and runs one agent's percepts through them.
//!
//! Invariants: the host knows no plugin by name, and nothing of Java. The agent and the command line
//! run the same [`Pipeline`](pipeline::Pipeline), so a replay gives what the agent saw. No failure
//! of a plugin gets past it.

pub mod beliefs;
pub mod import;
pub mod latency;
pub mod learn;
pub mod model;
pub mod pipeline;
pub mod plugins;
pub mod score;
pub mod state;
pub mod trace;

use std::io;
use std::path::Path;

/// Opens a file that a user named; `-` is standard input.
pub fn open_input(path: &Path) -> io::Result<Box<dyn io::Read>> {
    Ok(if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(std::fs::File::open(path)?)
    })
}

/// The cause and remedy when a user's text file cannot be read.
pub fn read_failure(path: &Path, error: &io::Error) -> String {
    match (error.kind(), std::env::current_dir()) {
        (io::ErrorKind::InvalidData, _) => "it is not UTF-8 text; save it as UTF-8".to_owned(),
        (io::ErrorKind::NotFound, Ok(here)) if path.is_relative() => {
            format!("there is no such file in {}", here.display())
        }
        _ => error.to_string(),
    }
}
