//! Truth, readings, estimate and confidence over time, as SVG.

use std::collections::BTreeMap;
use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;

use super::sight::{Sight, Value};
use super::tally::{Tally, only_numbers};

/// Keys that are drawn for each claim.
const MOST_KEYS: usize = 4;
/// Past this many points, a key keeps every second one.
const MOST_POINTS: usize = 2000;
/// Labels that get a row of their own.
const MOST_LABELS: usize = 30;

const WIDTH: u32 = 1000;
const FONT: &str = "sans-serif";
const TRUTH: RGBColor = RGBColor(30, 30, 30);
const READING: RGBColor = RGBColor(230, 130, 0);
const ESTIMATE: RGBColor = RGBColor(0, 114, 178);

/// What to draw.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only keys whose names, such as `range(a1,_)`, hold one of these; all if there is none.
    pub keys: Vec<String>,
    /// Only these frames, counted from 1.
    pub frames: Option<Range<u64>>,
}

/// The frames of one key, thinned evenly so that their number is bounded.
struct Curve {
    key: String,
    points: Vec<(f64, Sight, bool)>,
    seen: u64,
    stride: u64,
}

/// The first keys of one claim.
#[derive(Default)]
pub struct Curves(Vec<Curve>);

impl Curves {
    pub fn add(
        &mut self,
        frame: u64,
        sights: &BTreeMap<String, Sight>,
        has_truth: bool,
        is_presence: bool,
        selection: &Selection,
    ) {
        if selection.frames.as_ref().is_some_and(|frames| !frames.contains(&frame)) {
            return;
        }
        for key in sights.keys() {
            let is_wanted = || {
                selection.keys.is_empty() || selection.keys.iter().any(|part| key.contains(part))
            };
            if self.0.len() < MOST_KEYS
                && is_wanted()
                && self.0.iter().all(|curve| curve.key != *key)
            {
                self.0.push(Curve { key: key.clone(), points: Vec::new(), seen: 0, stride: 1 });
            }
        }
        let absent = Sight::default();
        for curve in &mut self.0 {
            let Some(sight) = sights.get(&curve.key).or(is_presence.then_some(&absent)) else {
                continue;
            };
            if curve.seen.is_multiple_of(curve.stride) {
                curve.points.push((frame as f64, sight.clone(), has_truth));
            }
            curve.seen += 1;
            if curve.points.len() > MOST_POINTS {
                curve.points = curve.points.drain(..).step_by(2).collect();
                curve.stride *= 2;
            }
        }
    }

    /// A panel for each key, or for each variable of each key.
    pub fn panels(&self, filter: &str, tally: &Tally, is_presence: bool) -> Vec<Panel> {
        let mut panels = Vec::new();
        for curve in &self.0 {
            let thinned = if curve.stride > 1 {
                format!("  (one frame in {})", curve.stride)
            } else {
                String::new()
            };
            let title = |of: &str| format!("{filter}: {of}{}{thinned}", curve.key);
            if tally.is_numeric() {
                let quantities = tally.quantities.iter().enumerate();
                panels.extend(
                    quantities.map(|(i, q)| {
                        Panel::of_numbers(title(&format!("{} in ", q.name)), curve, i)
                    }),
                );
            } else {
                panels.push(Panel::of_labels(title(""), curve, is_presence));
            }
        }
        panels
    }
}

type Points = Vec<(f64, f64)>;

/// One chart's data.
#[derive(Default)]
pub struct Panel {
    title: String,
    /// The names of the rows 0, 1, …; none for numbers.
    labels: Vec<String>,
    truth: Points,
    readings: Points,
    /// Unbroken runs of reports.
    estimates: Vec<Points>,
    /// The lower and the upper edge of two standard deviations.
    band: [Points; 2],
    confidence: Points,
}

impl Panel {
    fn of_numbers(title: String, curve: &Curve, variable: usize) -> Self {
        let mut panel = Self { title, estimates: vec![Vec::new()], ..Self::default() };
        for (x, sight, _) in &curve.points {
            let point = |values: &[Value]| Some((*x, only_numbers(values)?[variable]));
            panel.truth.extend(point(&sight.truth));
            panel.readings.extend(point(&sight.sides[0]));
            let estimate = point(&sight.sides[1]);
            panel.estimates[0].extend(estimate);
            if let (Some((_, y)), Some(deviation)) =
                (estimate, sight.deviations.as_ref().and_then(|all| all.get(variable)))
            {
                panel.band[0].push((*x, y - 2.0 * deviation));
                panel.band[1].push((*x, y + 2.0 * deviation));
            }
        }
        panel
    }

    /// The three series lie a little apart in each row, so that none hides another.
    fn of_labels(title: String, curve: &Curve, is_presence: bool) -> Self {
        let labels =
            if is_presence { vec!["absent".to_owned(), "present".to_owned()] } else { Vec::new() };
        let mut panel = Self { title, labels, estimates: vec![Vec::new()], ..Self::default() };
        for (x, sight, has_truth) in &curve.points {
            let truth = panel.row(&sight.truth, is_presence && *has_truth);
            push_step(&mut panel.truth, *x, truth);
            let reading = panel.row(&sight.sides[0], is_presence);
            panel.readings.extend(reading.map(|y| (*x, y + 0.2)));
            match (panel.row(&sight.sides[1], is_presence), panel.estimates.last_mut()) {
                (Some(y), Some(run)) => push_step(run, *x, Some(y - 0.15)),
                _ => panel.estimates.push(Vec::new()),
            }
            panel.confidence.extend(sight.confidence.map(|p| (*x, p)));
        }
        panel
    }

    fn row(&mut self, values: &[Value], is_absence: bool) -> Option<f64> {
        let Some(value) = values.first() else { return is_absence.then_some(0.0) };
        let label = if self.labels.len() < MOST_LABELS || self.labels.contains(&value.text) {
            &value.text
        } else {
            "(others)"
        };
        let row = self.labels.iter().position(|known| known == label).unwrap_or_else(|| {
            self.labels.push(label.to_owned());
            self.labels.len() - 1
        });
        Some(row as f64)
    }

    fn height(&self) -> u32 {
        let main =
            if self.labels.is_empty() { 280 } else { 90 + 26 * self.labels.len().max(3) as u32 };
        main + if self.confidence.is_empty() { 0 } else { 100 }
    }

    fn draw(&self, area: &Area<'_>, x: &Range<f64>) -> Drawn {
        let strip = if self.confidence.is_empty() { 0 } else { 100 };
        let (main, below) = area.split_vertically(self.height() - strip);
        let y = match self.labels.len() {
            0 => self.heights(),
            rows => -0.5..rows as f64 - 0.5,
        };
        let mut chart = frame(&main, strip == 0)
            .caption(tidy(&self.title, 110), (FONT, 19))
            .build_cartesian_2d(x.clone(), y.clone())?;
        let name = |y: &f64| {
            self.labels
                .get(y.round() as usize)
                .filter(|_| (y - y.round()).abs() < 1e-6 && *y > -0.1)
                .map_or(String::new(), |label| tidy(label, 16))
        };
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style((FONT, 15))
            .x_label_formatter(&whole)
            .x_desc("frame");
        match self.labels.len() {
            0 => mesh.y_labels(6).draw()?,
            rows => mesh.y_labels(rows + 1).y_label_formatter(&name).draw()?,
        }
        let outline: Points =
            self.band[0].iter().chain(self.band[1].iter().rev()).copied().collect();
        chart.draw_series([Polygon::new(outline, ESTIMATE.mix(0.2))])?;
        let (within, beyond): (Points, Points) =
            self.readings.iter().partition(|point| y.contains(&point.1));
        chart.draw_series(
            within.iter().map(|&point| Circle::new(point, 2, READING.mix(0.7).filled())),
        )?;
        chart.draw_series(beyond.iter().map(|&(x, wild)| {
            Cross::new((x, wild.clamp(y.start, y.end)), 3, READING.stroke_width(2))
        }))?;
        chart.draw_series([PathElement::new(self.truth.clone(), TRUTH.stroke_width(1))])?;
        let runs = self.estimates.iter().filter(|run| !run.is_empty());
        chart
            .draw_series(runs.map(|run| PathElement::new(run.clone(), ESTIMATE.stroke_width(2))))?;
        if strip > 0 {
            let mut chart = frame(&below, true).build_cartesian_2d(x.clone(), 0.0..1.0)?;
            let mut mesh = chart.configure_mesh();
            mesh.max_light_lines(0)
                .bold_line_style(BLACK.mix(0.08))
                .label_style((FONT, 15))
                .x_label_formatter(&whole)
                .x_desc("frame");
            mesh.y_labels(3).y_desc("confidence").draw()?;
            let ends = [self.confidence[self.confidence.len() - 1].0, self.confidence[0].0];
            let outline: Points =
                self.confidence.iter().copied().chain(ends.map(|x| (x, 0.0))).collect();
            chart.draw_series([Polygon::new(outline, ESTIMATE.mix(0.3))])?;
        }
        Ok(())
    }

    /// The range of numbers to show. A few wild readings must not squash all else into a line.
    fn heights(&self) -> Range<f64> {
        let mut readings: Vec<f64> = self.readings.iter().map(|point| point.1).collect();
        readings.sort_by(f64::total_cmp);
        let wild = readings.len() / 20;
        let lines = [&self.truth].into_iter().chain(&self.estimates).chain(&self.band).flatten();
        let usual = readings[wild..readings.len() - wild].iter().copied();
        let room = span(lines.clone().map(|point| point.1).chain(usual), 0.25);
        let near = readings.into_iter().filter(|reading| room.contains(reading));
        span(lines.map(|point| point.1).chain(near), 0.04)
    }

    fn points(&self) -> impl Iterator<Item = &(f64, f64)> {
        [&self.truth, &self.readings].into_iter().chain(&self.estimates).chain(&self.band).flatten()
    }
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// The panels, one below the other, as an SVG document.
pub fn draw(panels: &[Panel]) -> Result<String, DrawingAreaErrorKind<std::io::Error>> {
    const LEGEND_HEIGHT: u32 = 36;
    let mut svg = String::new();
    let height = LEGEND_HEIGHT + panels.iter().map(Panel::height).sum::<u32>();
    let root = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
    root.fill(&WHITE)?;
    let (legend, mut rest) = root.split_vertically(LEGEND_HEIGHT);
    draw_legend(&legend, panels.iter().any(|panel| !panel.band[0].is_empty()))?;
    let x = span(panels.iter().flat_map(Panel::points).map(|point| point.0), 0.0);
    for panel in panels {
        let own;
        (own, rest) = rest.split_vertically(panel.height());
        panel.draw(&own, &x)?;
    }
    root.present()?;
    drop((root, legend, rest));
    Ok(svg)
}

fn draw_legend(area: &Area<'_>, has_band: bool) -> Drawn {
    let label =
        |text: &str, x: i32| area.draw(&Text::new(text.to_owned(), (x + 32, 13), (FONT, 17)));
    area.draw(&PathElement::new([(130, 19), (155, 19)], TRUTH))?;
    label("truth", 130)?;
    area.draw(&Circle::new((265, 19), 3, READING.filled()))?;
    label("reading", 245)?;
    area.draw(&PathElement::new([(380, 19), (405, 19)], ESTIMATE.stroke_width(2)))?;
    label("estimate", 380)?;
    if has_band {
        area.draw(&Rectangle::new([(520, 12), (545, 26)], ESTIMATE.mix(0.2).filled()))?;
        label("two standard deviations", 520)?;
    }
    Ok(())
}

fn frame<'a, 'b, 'c>(area: &'a Area<'c>, has_x_axis: bool) -> ChartBuilder<'a, 'b, SVGBackend<'c>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin(6).margin_right(28).y_label_area_size(124).x_label_area_size(if has_x_axis {
        38
    } else {
        0
    });
    builder
}

fn push_step(line: &mut Points, x: f64, y: Option<f64>) {
    let Some(y) = y else { return };
    if let Some(&(_, before)) = line.last().filter(|last| last.1 != y) {
        line.push((x, before));
    }
    line.push((x, y));
}

/// A range around `numbers` that is neither empty nor too wide to compute with.
fn span(numbers: impl Iterator<Item = f64>, margin: f64) -> Range<f64> {
    let bounds = numbers.map(|n| n.clamp(-1e100, 1e100)).map(|n| (n, n));
    let (low, high) = bounds.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
    let least = (1e-9 * high.abs()).max(1e-12);
    let margin = if high - low > least { margin * (high - low) } else { least.max(0.5) };
    low - margin..high + margin
}

fn whole(frame: &f64) -> String {
    if frame.fract() == 0.0 { format!("{frame:.0}") } else { String::new() }
}

/// Plotters escapes markup, but XML has no place at all for control characters.
fn tidy(text: &str, most: usize) -> String {
    let is_allowed = |c: char| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}');
    let shown = text
        .chars()
        .take(most)
        .map(|c| if is_allowed(c) { c } else { char::REPLACEMENT_CHARACTER });
    shown.chain(text.chars().nth(most).map(|_| '\u{2026}')).collect()
}
