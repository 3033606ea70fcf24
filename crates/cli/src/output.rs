//! A command's result, on standard output or in a file.

use std::io::{BufWriter, Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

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
    let Some(path) = path else {
        let mut out = BufWriter::new(stdout().lock());
        work(&mut out)?;
        return Ok(out.flush()?);
    };
    let failed = || format!("cannot write {}", path.display());
    // A link is followed, and a device or a pipe is written to, not replaced.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if target.exists() && !target.is_file() {
        let mut out = BufWriter::new(std::fs::File::create(&target).with_context(failed)?);
        work(&mut out)?;
        return out.flush().with_context(failed);
    }
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty());
    let create = |path: &Path| std::fs::File::create_new(path);
    let file = tempfile::Builder::new().make_in(folder.unwrap_or(Path::new(".")), create);
    let mut out = BufWriter::new(file.with_context(failed)?);
    work(&mut out)?;
    let file = out.into_inner().map_err(|error| error.into_error()).with_context(failed)?;
    if let Ok(old) = target.metadata() {
        file.as_file().set_permissions(old.permissions()).with_context(failed)?;
    }
    file.persist(&target).map(drop).map_err(|error| error.error).with_context(failed)
}
