//! `lynceus bench`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use lynceus_host::latency::{Durations, Latency};
use lynceus_host::plugins::Catalog;
use lynceus_host::trace::Reader;
use serde_json::json;

#[derive(clap::Args)]
pub struct Options {
    /// The model file
    model: PathBuf,
    /// The trace, or - for standard input
    trace: PathBuf,
    /// Print one JSON object, in nanoseconds
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options, catalog: &Catalog<'_>) -> Result<()> {
    let mut pipeline = crate::replay::pipeline(&options.model, catalog)?;
    let mut reader = Reader::open(&options.trace)?.without_truth();
    let mut durations = Durations::new(3);
    // An agent parses no text, so reading the trace is left out of the time.
    while reader.advance_for(&mut pipeline)? {
        let started = Instant::now();
        reader.run_line(&mut pipeline);
        durations.record(started.elapsed());
    }
    crate::replay::finish(&mut reader, &mut pipeline)?;
    let whole = durations.latency();
    ensure!(whole.frames > 0, "{} has no frames to time", options.trace.display());

    let mut out = std::io::stdout().lock();
    if options.json {
        let mut report = json!(whole);
        report["filters"] =
            pipeline.latencies().map(|(name, latency)| (name, json!(latency))).collect();
        return Ok(writeln!(out, "{report}")?);
    }
    writeln!(
        out,
        "{:<24} {:>9} {:>10} {:>10} {:>10}",
        "latency, µs", "timed", "p50", "p99", "max"
    )?;
    let filters = pipeline.latencies().map(|(name, latency)| (format!("  filter.{name}"), latency));
    for (name, Latency { frames, p50_ns, p99_ns, max_ns, .. }) in
        [("whole frame".to_owned(), whole)].into_iter().chain(filters)
    {
        let [p50, p99, max] = [p50_ns, p99_ns, max_ns].map(|ns| ns as f64 / 1e3);
        writeln!(out, "{name:<24} {frames:>9} {p50:>10.3} {p99:>10.3} {max:>10.3}")?;
    }
    Ok(())
}
