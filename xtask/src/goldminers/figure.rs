//! Gold against noise: Figure 3 of Coelho and Nogueira, with our team added.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;

use super::results::{self, Score};

/// From Okabe and Ito's palette, which colour-blind readers can tell apart.
fn style(team: &str) -> (RGBColor, &'static str) {
    match team {
        "dummy" => (RGBColor(130, 130, 130), "dummy"),
        "smart" => (RGBColor(213, 94, 0), "smart, no filter"),
        "paper" => (RGBColor(0, 158, 115), "smart + the paper's filter"),
        _ => (RGBColor(0, 114, 178), "smart + Lynceus"),
    }
}

pub fn draw(path: &Path, scores: &[Score], runs: u32, steps: u32) -> Result<()> {
    let canvas = SVGBackend::new(path, (760, 440)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let most_noise = scores.iter().map(|score| score.noise).fold(0.01, f64::max);
    let most_gold = scores.iter().map(|score| score.mean + score.sd).fold(1.0, f64::max);
    let caption = format!("Gold delivered in {steps} steps: mean ± sd of {runs} runs");
    let mut chart = ChartBuilder::on(&canvas)
        .caption(caption, ("sans-serif", 20))
        .margin(12)
        .margin_right(28)
        .x_label_area_size(44)
        .y_label_area_size(48)
        .build_cartesian_2d(0.0..most_noise, 0.0..most_gold * 1.05)?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.08))
        .x_desc("θ, the chance that a cell is misread")
        .y_desc("gold")
        .y_label_formatter(&|gold| format!("{gold}"))
        .label_style(("sans-serif", 16))
        .draw()?;

    let teams: Vec<_> = results::by_team(scores).collect();
    for team in teams.into_iter().rev() {
        let (colour, label) = style(team[0].team);
        let at = |sds: f64| team.iter().map(move |s| (s.noise, (s.mean + sds * s.sd).max(0.0)));
        let band: Vec<_> = at(1.0).chain(at(-1.0).rev()).collect();
        chart.draw_series([Polygon::new(band, colour.mix(0.16))])?;
        let stroke = colour.stroke_width(2);
        chart
            .draw_series([PathElement::new(at(0.0).collect::<Vec<_>>(), stroke)])?
            .label(label)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], stroke));
        chart.draw_series(at(0.0).map(|point| Circle::new(point, 3, colour.filled())))?;
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::MiddleRight)
        .background_style(WHITE.mix(0.8))
        .label_font(("sans-serif", 17))
        .draw()?;
    Ok(canvas.present()?)
}
