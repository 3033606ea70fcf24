//! The file in which an agent keeps its filters and its evidence. `docs/state.md` has the format.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use lynceus_core::saved;
use lynceus_core::term::{FrameBuf, Symbols};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::files::Replacement;

const MAGIC: &[u8; 8] = b"LYNCEUS\0";

/// The version of the format that is written.
pub const VERSION: u32 = 1;

/// A state file that cannot be written or read: the file, the cause and the remedy.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct StateError(String);

/// What an agent knows.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// What [`Pipeline::save`](crate::pipeline::Pipeline::save) gave, if the agent has filters.
    pub filters: Option<Vec<u8>>,
    /// Its evidence, a term for each statement, if it keeps degrees of belief.
    pub evidence: Option<FrameBuf>,
}

impl State {
    /// Writes the file whole or not at all. A file that is not saved state is never replaced.
    pub fn write(&self, path: &Path, symbols: &dyn Symbols) -> Result<(), StateError> {
        let written = self.to_bytes(symbols).and_then(|bytes| replace(path, &bytes));
        written.map_err(|error| StateError(format!("cannot save to {}: {error}", path.display())))
    }

    /// Reads a file, adding its symbols to `symbols`.
    pub fn read(path: &Path, symbols: &mut dyn Symbols) -> Result<Self, StateError> {
        let bytes = contents(path).map_err(|error| crate::files::read_failure(path, &error));
        let state = bytes.and_then(|bytes| Self::from_bytes(&bytes, symbols));
        state.map_err(|cause| StateError(format!("cannot restore {}: {cause}", path.display())))
    }

    fn to_bytes(&self, symbols: &dyn Symbols) -> io::Result<Vec<u8>> {
        let body = saved::save(self, symbols).map_err(io::Error::other)?;
        let mut bytes = [MAGIC, &VERSION.to_le_bytes()[..], &body].concat();
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        check_size(bytes.len() as u64).map(|()| bytes)
    }

    fn from_bytes(bytes: &[u8], symbols: &mut dyn Symbols) -> Result<Self, String> {
        let damaged = || "it is damaged; use a copy of it, or start afresh".to_owned();
        let (checked, checksum) = bytes.split_last_chunk().ok_or_else(damaged)?;
        let rest =
            checked.strip_prefix(MAGIC).filter(|_| xxh3_64(checked).to_le_bytes() == *checksum);
        let (version, body) = rest.and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
        match u32::from_le_bytes(*version) {
            VERSION => saved::restore(body, symbols).map_err(|_| damaged()),
            other => Err(format!(
                "it has format {other}, and this release reads up to {VERSION}; use a newer \
                 Lynceus"
            )),
        }
    }
}

fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > saved::MAX_BYTES as u64 {
        return Err(io::Error::other(format!("it is larger than {} GiB", saved::MAX_BYTES >> 30)));
    }
    Ok(())
}

/// The file's first bytes, which must be ours as far as they go.
fn head(file: &File) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    file.take(MAGIC.len() as u64).read_to_end(&mut head)?;
    if !MAGIC.starts_with(&head) {
        return Err(io::Error::other("that file is not saved state; name another"));
    }
    Ok(head)
}

fn contents(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let mut bytes = head(&file)?;
    check_size(file.metadata()?.len())?;
    file.read_to_end(&mut bytes).map(|_| bytes)
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if path.try_exists()? {
        head(&File::open(path)?)?;
    }
    path.parent().map(fs::create_dir_all).transpose()?;
    let new = Replacement::of(path)?;
    new.file().write_all(bytes)?;
    new.finish()
}
