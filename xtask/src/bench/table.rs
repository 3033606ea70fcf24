//! The benchmarks' rows as Markdown.

use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(untagged)]
enum Row {
    Comparison {
        job: String,
        size: String,
        ours_ns: f64,
        peer: String,
        peer_ns: f64,
        target: Option<f64>,
    },
    Figure {
        job: String,
        size: String,
        value: f64,
        unit: String,
        at_most: Option<f64>,
    },
}

/// Three significant digits, and no fewer than the whole part has.
fn number(value: f64) -> String {
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
}

fn time(ns: f64) -> String {
    let (scale, unit) = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")]
        .into_iter()
        .find(|(scale, _)| ns >= *scale)
        .unwrap_or((1.0, "ns"));
    format!("{} {unit}", number(ns / scale))
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "**missed**" }
}

pub fn render(json_lines: &str) -> Result<String> {
    let mut comparisons = "| Job | Size | Lynceus | Against | Its time | Times faster | Target |\n|---|---|--:|---|--:|--:|---|\n".to_owned();
    let mut figures = "| Figure | Size | Measured | Target |\n|---|---|--:|---|\n".to_owned();
    for line in json_lines.lines().filter(|line| !line.is_empty()) {
        match serde_json::from_str(line).with_context(|| format!("a benchmark printed `{line}`"))? {
            Row::Comparison { job, size, ours_ns, peer, peer_ns, target } => {
                let ratio = peer_ns / ours_ns;
                let target = target.map(|target| {
                    format!("{}: {}", (target * 100.0).round() / 100.0, verdict(ratio >= target))
                });
                let cells = [
                    job,
                    size,
                    time(ours_ns),
                    peer,
                    time(peer_ns),
                    number(ratio),
                    target.unwrap_or_default(),
                ];
                comparisons += &format!("| {} |\n", cells.join(" | "));
            }
            Row::Figure { job, size, value, unit, at_most } => {
                let target =
                    at_most.map(|most| format!("{most} at most: {}", verdict(value <= most)));
                figures += &format!(
                    "| {job} | {size} | {} {unit} | {} |\n",
                    number(value),
                    target.unwrap_or_default()
                );
            }
        }
    }
    Ok(format!("{comparisons}\n{figures}"))
}
