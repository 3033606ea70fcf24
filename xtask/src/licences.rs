//! The notices of the crates that are linked into the jar's libraries.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::platform::Platform;

const HEADING: &str = "\
The native libraries of Lynceus contain the Rust standard library (MIT OR Apache-2.0, copyright The
Rust Project Contributors) and the crates below. Each is unmodified, and its source is at the
address given. Their licences follow the list.
Jason is not included.
";

/// Lists what the crates `lynceus-{name}` link in, then each licence text once.
pub fn notices(shell: &Shell, names: &[String], platforms: &[Platform]) -> Result<String> {
    let targets = || platforms.iter().map(|platform| platform.target.unwrap_or("host-tuple"));
    let selection = names.iter().map(|name| format!("--package=lynceus-{name}"));
    let selection = selection.chain(targets().map(|target| format!("--target={target}")));
    let tree = cmd!(shell, "cargo tree --edges normal,no-proc-macro --prefix none {selection...}")
        .read()?;
    let linked: BTreeSet<_> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let filters = targets().map(|target| format!("--filter-platform={target}"));
    let metadata: Value = serde_json::from_str(
        &cmd!(shell, "cargo metadata --format-version 1 {filters...}").read()?,
    )?;

    let mut notices = format!("{HEADING}\n");
    let mut users_by_text = BTreeMap::<String, Vec<String>>::new();
    for package in metadata["packages"].as_array().context("Cargo lists no packages")? {
        let field = |key: &str| package[key].as_str().unwrap_or_default();
        // Our own crates are followed by their paths in the tree, and so are not found.
        let name = format!("{} v{}", field("name"), field("version"));
        if !linked.contains(name.as_str()) {
            continue;
        }
        writeln!(notices, "{name}: {}; {}", field("license"), field("repository"))?;
        let authors = package["authors"].as_array().into_iter().flatten();
        for author in authors.filter_map(Value::as_str) {
            writeln!(notices, "    {author}")?;
        }
        for file in shell.read_dir(Path::new(field("manifest_path")).with_file_name(""))? {
            if is_notice(&file) {
                users_by_text.entry(shell.read_file(file)?).or_default().push(name.clone());
            }
        }
    }
    for (text, users) in users_by_text {
        write!(notices, "\n======== {}\n\n{text}", users.join(", "))?;
    }
    Ok(notices)
}

fn is_notice(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
    file.is_file()
        && ["LICEN", "UNLICENSE", "COPYING", "COPYRIGHT", "NOTICE"]
            .iter()
            .any(|start| name.starts_with(start))
}
