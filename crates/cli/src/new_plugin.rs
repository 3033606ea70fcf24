//! `lynceus new-plugin`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// The workspace's files that `lynceus-core` is built from, by their paths in it.
const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// What stands for the crate's name in the templates.
const PLACEHOLDER: &str = "my_plugin";

macro_rules! templates {
    ($kind:literal, $($file:literal),*) => {
        &[$(($file, include_str!(concat!("../templates/", $kind, "/", $file)))),*]
    };
}

#[derive(clap::Args)]
pub struct Options {
    /// A new or empty folder, whose name becomes the plugin's
    dir: PathBuf,
    /// What the plugin does
    #[arg(long, value_enum, default_value = "filter")]
    kind: Kind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// Correct percepts
    Filter,
    /// Compute degrees of belief
    Beliefs,
}

impl Kind {
    fn templates(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Filter => {
                templates!("filter", "src/lib.rs", "src/tests.rs", "model.toml", "trace.jsonl")
            }
            Self::Beliefs => {
                templates!("beliefs", "src/lib.rs", "src/tests.rs", "model.toml", "evidence.txt")
            }
        }
    }

    fn first_use(self) -> &'static str {
        match self {
            Self::Filter => "replay model.toml trace.jsonl",
            Self::Beliefs => "query evidence.txt \"bomb(3)\" --model model.toml",
        }
    }
}

pub fn run(&Options { ref dir, kind }: &Options) -> Result<()> {
    let shown = dir.display();
    let is_used = dir.read_dir().is_ok_and(|mut entries| entries.next().is_some());
    ensure!(!is_used, "{shown} is not empty; name a new folder");
    let name = crate_name(&std::path::absolute(dir)?);
    let core = match SOURCES {
        [] => concat!('"', env!("CARGO_PKG_VERSION"), '"'),
        _ => "{ path = \"lynceus/crates/core\" }",
    };
    let manifest = include_str!("../templates/manifest.toml").replace("\"CORE\"", core);
    let common = [
        ("Cargo.toml", manifest.as_str()),
        (".gitignore", "/target\n"),
        ("rustfmt.toml", "use_small_heuristics = \"Max\"\n"),
    ];
    for (file, text) in common.iter().chain(kind.templates()) {
        write(&dir.join(file), &text.replace(PLACEHOLDER, &name))?;
    }
    for &(file, text) in SOURCES {
        match file {
            // Cargo keeps the versions that Lynceus was tested with, and drops the unused ones.
            "Cargo.lock" => write(&dir.join(file), text)?,
            "Cargo.toml" => write(&dir.join("lynceus").join(file), &workspace_of_core(text))?,
            _ => write(&dir.join("lynceus").join(file), text)?,
        }
    }
    let first_use = kind.first_use();
    Ok(writeln!(
        std::io::stdout(),
        "Wrote the plugin `{name}` to {shown}; its code is in src/lib.rs. In that folder, run\n\n  \
         cargo test\n  cargo build --release\n  lynceus {first_use}"
    )?)
}

fn write(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let written = fs::create_dir_all(folder).and_then(|()| fs::write(path, text));
    written.with_context(|| format!("cannot write {}; name another folder", path.display()))
}

/// The folder's name, as far as Cargo and the linker take it.
fn crate_name(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    let is_taken = ["lynceus_core", "lynceus_abi", "serde", "std", "core", "alloc", "test"];
    if name.starts_with(char::is_alphabetic) && !is_taken.contains(&name.as_str()) {
        name
    } else {
        format!("plugin_{name}").trim_end_matches('_').to_owned()
    }
}

/// The tables of our workspace's manifest that `lynceus-core` inherits from.
fn workspace_of_core(manifest: &str) -> String {
    let mut is_inherited = false;
    let lines = manifest.lines().filter(|line| {
        if line.starts_with('[') {
            is_inherited = line.starts_with("[workspace.");
        }
        is_inherited && !line.starts_with('#') && !line.starts_with("lynceus-")
    });
    let start = ["[workspace]", "resolver = \"3\"", "members = [\"crates/core\"]", ""];
    start.into_iter().chain(lines).collect::<Vec<_>>().join("\n")
}
