//! A command's result, on standard output or in a file.

use std::fs::File;
use std::io::{BufWriter, Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lynceus_host::files::Replacement;

/// Refuses an `output` that is one of the logs which the command reads.
pub fn check_apart(output: Option<&Path>, logs: &[PathBuf]) -> Result<()> {
    let Some(output) = output.and_then(|path| path.canonicalize().ok()) else { return Ok(()) };
    let is_input = logs.iter().any(|log| log.canonicalize().is_ok_and(|log| log == output));
    ensure!(
        !is_input,
        "{} is an input too, and would be lost; name another file",
        output.display()
    );
    Ok(())
}

/// Runs `work` on standard output or, if it succeeds, replaces the file `path` with what it wrote.
pub fn write(path: Option<&Path>, work: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let Some(path) = path else { return buffered(stdout().lock(), work) };
    let failed = || format!("cannot write {}", path.display());
    // A device or a pipe is written to, not replaced.
    if path.exists() && !path.is_file() {
        return buffered(File::create(path).with_context(failed)?, work);
    }
    let new = Replacement::of(path).with_context(failed)?;
    buffered(new.file(), work)?;
    new.finish().with_context(failed)
}

fn buffered(out: impl Write, work: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::new(out);
    work(&mut out)?;
    out.flush().context("cannot write the result")
}
