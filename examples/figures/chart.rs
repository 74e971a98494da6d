//! A line chart, written as an SVG picture and as a CSV file of its numbers.

use crate::Fallible;
use plotters::coord::Shift;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::prelude::*;
use std::ops::Range;
use std::path::Path;

/// Colours that stay apart under the common kinds of colour blindness, and then a grey.
const PALETTE: [RGBColor; 8] = [
    RGBColor(213, 94, 0),
    RGBColor(0, 114, 178),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(120, 80, 30),
    RGBColor(70, 70, 70),
];
pub const GREY: usize = 7;

const FONT: &str = "sans-serif";

pub struct Chart {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
}

/// An axis that runs from its first tick to its last.
#[derive(Clone)]
pub struct Axis {
    label: &'static str,
    ticks: Vec<f64>,
    warp: fn(f64) -> f64,
}

pub struct Series {
    pub name: String,
    pub colour: usize,
    pub style: Style,
    pub points: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Simulated values, each with a dot.
    Measured,
    Curve,
    /// A bound or a reference.
    Dashed,
    /// The outline of a shaded area.
    Band,
}

impl Series {
    /// The points (x, `y(x)`).
    pub fn of(
        name: impl Into<String>,
        colour: usize,
        style: Style,
        xs: impl IntoIterator<Item = f64>,
        mut y: impl FnMut(f64) -> bestarm::Result<f64>,
    ) -> Fallible<Self> {
        let points = xs
            .into_iter()
            .map(|x| y(x).map(|y| (x, y)))
            .collect::<Result<_, _>>()?;
        Ok(Self {
            name: name.into(),
            colour,
            style,
            points,
        })
    }
}

impl Axis {
    pub fn linear(label: &'static str, ticks: impl IntoIterator<Item = f64>) -> Self {
        Self {
            label,
            ticks: ticks.into_iter().collect(),
            warp: |value| value,
        }
    }

    pub fn log(label: &'static str, ticks: impl IntoIterator<Item = f64>) -> Self {
        Self {
            warp: f64::ln,
            ..Self::linear(label, ticks)
        }
    }

    /// Where `value` is, from 0 at the first tick to 1 at the last.
    fn place(&self, value: f64) -> f64 {
        let Range { start, end } = self.range();
        let [start, end, value] = [start, end, value].map(self.warp);
        (value - start) / (end - start)
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (self.place(*value).clamp(0.0, 1.0) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.clone()
    }

    fn range(&self) -> Range<f64> {
        self.ticks[0]..self.ticks[self.ticks.len() - 1]
    }
}

impl Chart {
    /// Writes `stem.svg` and `stem.csv`.
    pub fn save(&self, stem: &Path) -> Fallible<()> {
        self.write_numbers(&stem.with_extension("csv"))?;
        self.draw(&stem.with_extension("svg"))
    }

    fn write_numbers(&self, path: &Path) -> Fallible<()> {
        let mut file = csv::Writer::from_path(path)?;
        file.write_record(["series", self.x.label, self.y.label])?;
        for series in &self.series {
            for (x, y) in &series.points {
                file.write_record([&series.name, &format!("{x:.4e}"), &format!("{y:.4e}")])?;
            }
        }
        Ok(file.flush()?)
    }

    fn draw(&self, path: &Path) -> Fallible<()> {
        let page = SVGBackend::new(path, (900, 460)).into_drawing_area();
        page.fill(&WHITE)?;
        let page = page.margin(10, 0, 0, 0).titled(&self.title, (FONT, 20))?;
        let (plot, legend) = page.split_horizontally(650);
        let mut chart = ChartBuilder::on(&plot)
            .margin(22)
            .x_label_area_size(42)
            .y_label_area_size(80)
            .build_cartesian_2d(self.x.clone(), self.y.clone())?;
        chart
            .configure_mesh()
            .x_desc(self.x.label)
            .y_desc(self.y.label)
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .label_style((FONT, 16))
            .bold_line_style(BLACK.mix(0.08))
            .light_line_style(TRANSPARENT)
            .draw()?;

        for (row, series) in (0..).zip(&self.series) {
            let is_shown = |point: &&(f64, f64)| -> bool {
                series.style == Style::Band || (0.0..=1.0).contains(&self.y.place(point.1))
            };
            let pixels = series
                .points
                .iter()
                .filter(is_shown)
                .map(|point| chart.backend_coord(point));
            let (left, top) = plot.get_base_pixel();
            series.draw(&plot, pixels.map(|(x, y)| (x - left, y - top)).collect())?;

            let y = 36 + 26 * row;
            let swatch = match series.style {
                Style::Band => vec![(0, y - 7), (30, y - 7), (30, y + 7), (0, y + 7), (0, y - 7)],
                _ => vec![(0, y), (30, y)],
            };
            series.draw(&legend, swatch)?;
            legend.draw(&Text::new(series.name.as_str(), (40, y - 6), (FONT, 16)))?;
        }
        Ok(page.present()?)
    }
}

impl Series {
    fn draw(
        &self,
        area: &DrawingArea<SVGBackend<'_>, Shift>,
        pixels: Vec<(i32, i32)>,
    ) -> Fallible<()> {
        let colour = PALETTE[self.colour];
        match self.style {
            Style::Band => {
                area.draw(&Polygon::new(pixels.clone(), colour.mix(0.09)))?;
                area.draw(&PathElement::new(pixels, colour.stroke_width(2)))?;
            }
            Style::Dashed => area.draw(&plotters::element::DashedPathElement::new(
                pixels,
                7,
                5,
                colour.stroke_width(2),
            ))?,
            Style::Curve | Style::Measured => {
                for &pixel in pixels.iter().filter(|_| self.style == Style::Measured) {
                    area.draw(&Circle::new(pixel, 3, colour.filled()))?;
                }
                area.draw(&PathElement::new(pixels, colour.stroke_width(2)))?;
            }
        }
        Ok(())
    }
}

fn tick(value: &f64) -> String {
    if *value == 0.0 || (1e-3..1e5).contains(value) {
        format!("{value}")
    } else {
        format!("{value:e}")
    }
}
