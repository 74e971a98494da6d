//! Text and numbers laid out in columns.

use unicode_width::UnicodeWidthStr;

pub(super) struct Column {
    /// The heading, and then a cell for each line.
    cells: Vec<String>,
    pub(super) width: usize,
    is_on_the_left: bool,
}

impl Column {
    pub(super) fn new(heading: &str, cells: impl Iterator<Item = String>) -> Self {
        let cells: Vec<String> = std::iter::once(heading.to_owned()).chain(cells).collect();
        Self {
            width: cells.iter().map(|cell| cell.width()).max().unwrap_or(0),
            cells,
            is_on_the_left: false,
        }
    }

    pub(super) fn on_the_left(self) -> Self {
        Self {
            is_on_the_left: true,
            ..self
        }
    }

    /// The standard formatter pads by characters, and a wide one takes two columns.
    pub(super) fn cell(&self, row: usize) -> String {
        let text = &self.cells[row];
        let padding = " ".repeat(self.width - text.width());
        if self.is_on_the_left {
            format!("{text}{padding}")
        } else {
            format!("{padding}{text}")
        }
    }
}

/// One format for a table: four digits of the largest value, and more if they all agree in those.
#[derive(Clone, Copy)]
pub(super) enum NumberFormat {
    Decimals(usize),
    Scientific(usize),
}

impl NumberFormat {
    pub(super) fn fitting(values: impl Iterator<Item = f64> + Clone) -> Self {
        let low = values.clone().fold(f64::INFINITY, f64::min);
        let high = values.fold(f64::NEG_INFINITY, f64::max);
        let exponent = |x: f64| -> Option<i32> {
            (x > 0.0 && x.is_finite()).then(|| x.log10().floor() as i32)
        };
        let size = exponent(low.abs().max(high.abs())).unwrap_or(0);
        let spread = exponent(high - low).unwrap_or(size);
        let digits = (size - spread + 1).clamp(3, 15);
        match size {
            -6..=12 => Self::Decimals((digits - size).max(0) as usize),
            _ => Self::Scientific(digits as usize),
        }
    }

    pub(super) fn plain(self, value: f64) -> String {
        match self {
            Self::Decimals(digits) if value.abs() < 1e15 => format!("{value:.digits$}"),
            Self::Decimals(digits) | Self::Scientific(digits) => format!("{value:.digits$e}"),
        }
    }

    pub(super) fn signed(self, value: f64) -> String {
        let sign = if value > 0.0 { "+" } else { "" };
        format!("{sign}{}", self.plain(value + 0.0))
    }
}
