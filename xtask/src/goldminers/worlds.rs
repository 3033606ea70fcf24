//! Draws the true world beside what a team believes of it at the end of a match.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;

use super::results::Match;

const CELL: i32 = 7;
const GAP: i32 = 16;
const HEADING: i32 = 46;
const KEY: [(&str, RGBColor); 6] = [
    ("obstacle", RGBColor(60, 60, 60)),
    ("false obstacle", RGBColor(213, 94, 0)),
    ("gold", RGBColor(240, 190, 0)),
    ("gold that is not there", RGBColor(204, 121, 167)),
    ("depot", RGBColor(0, 114, 178)),
    ("empty or unknown", RGBColor(240, 240, 240)),
];

fn colour(truth: char, belief: char) -> RGBColor {
    let entry = match (belief, belief == truth) {
        ('#', true) => 0,
        ('#', false) => 1,
        ('$', true) => 2,
        ('$', false) => 3,
        ('D', _) => 4,
        _ => 5,
    };
    KEY[entry].1
}

/// A column for each match: the world as it is, above the world as the team believes it.
pub fn draw(path: &Path, matches: &[&Match]) -> Result<()> {
    let (columns, rows) = matches[0].cells().last().map_or((0, 0), |cell| (cell.0 + 1, cell.1 + 1));
    let (width, height) = (columns * CELL, rows * CELL);
    let key_top = 2 * (HEADING + height) + GAP;
    let size = (GAP + (matches.len() as i32).max(4) * (width + GAP), key_top + 2 * GAP);
    let canvas = SVGBackend::new(path, (size.0 as u32, size.1 as u32)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let square = |(x, y): (i32, i32), (width, height): (i32, i32), colour: RGBColor| {
        canvas.draw(&Rectangle::new([(x, y), (x + width, y + height)], colour.filled()))
    };
    let write = |text: &str, place| canvas.draw(&Text::new(text, place, ("sans-serif", 16)));

    for (column, played) in (0..).zip(matches) {
        let Match { team, noise, gold, .. } = played;
        let left = GAP + column * (width + GAP);
        for (row, believed) in (0..).zip([false, true]) {
            let top = HEADING + row * (HEADING + height);
            let heading = match believed {
                false => [format!("{team}, θ = {noise}: {gold} gold"), "The true world".to_owned()],
                true => [
                    "What the team believes".to_owned(),
                    format!("false obstacles: {}", played.false_obstacles()),
                ],
            };
            write(&heading[0], (left, top - 34))?;
            write(&heading[1], (left, top - 18))?;
            square((left, top), (width, height), colour('.', '.'))?;
            for (x, y, truth, belief) in played.cells() {
                let shown = if believed { belief } else { truth };
                if shown != '.' {
                    square((left + x * CELL, top + y * CELL), (CELL, CELL), colour(truth, shown))?;
                }
            }
        }
    }
    let mut left = GAP;
    for (meaning, colour) in KEY {
        square((left, key_top), (12, 12), colour)?;
        write(meaning, (left + 18, key_top))?;
        left += 44 + 7 * meaning.len() as i32;
    }
    Ok(canvas.present()?)
}
