//! `lynceus plugins`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use lynceus_host::plugins::{Catalog, Origin, libraries_in, name_of};

#[derive(clap::Args)]
pub struct Options {
    /// Libraries, or folders of them. Without any: all that a model in this folder can name
    paths: Vec<PathBuf>,
}

pub fn run(options: &Options, catalog: &Catalog<'_>) -> Result<()> {
    let named = options
        .paths
        .iter()
        .flat_map(|path| if path.is_dir() { libraries_in(path) } else { vec![path.clone()] });
    let origins = if options.paths.is_empty() {
        catalog.list(Path::new("."))
    } else {
        named.map(Origin::File).collect()
    };
    ensure!(!origins.is_empty(), "there is no shared library for this system in the folders named");
    let mut out = std::io::stdout().lock();
    let mut refused = 0;
    for (index, origin) in origins.iter().enumerate() {
        let is_hidden = options.paths.is_empty()
            && origins[..index].iter().any(|earlier| name_of(earlier) == name_of(origin));
        match catalog.open(origin) {
            Ok(plugin) => {
                let kind = match (plugin.is_filter(), plugin.is_calculus()) {
                    (true, true) => "filter+beliefs",
                    (true, false) => "filter",
                    (false, true) => "beliefs",
                    (false, false) => "other",
                };
                let (name, version, (major, minor)) =
                    (plugin.name(), plugin.version(), plugin.abi());
                let note = match name_of(origin) {
                    _ if is_hidden => " (hidden by an earlier one)".to_owned(),
                    by_file if by_file != name.replace('-', "_") => {
                        format!(" (a model names it `{by_file}`)")
                    }
                    _ => String::new(),
                };
                writeln!(
                    out,
                    "{name:<14} {kind:<8} {version:<8} ABI {major}.{minor}  {origin}{note}"
                )?;
            }
            Err(error) => {
                refused += 1;
                writeln!(out, "{origin} does not load: {error}")?;
            }
        }
    }
    ensure!(refused == 0, "{refused} of {} libraries do not load", origins.len());
    Ok(())
}
