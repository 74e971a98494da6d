//! Figures with standard errors, and the Markdown tables that show them.
#![allow(dead_code, reason = "each benchmark uses a part")]

use bestarm::Summary;
use std::fmt;

/// A figure over seeds, with its standard error.
#[derive(Clone, Copy)]
pub struct Average {
    pub mean: f64,
    pub error: f64,
}

impl Average {
    pub fn of(runs: u64, measure: impl FnMut(u64) -> f64) -> Self {
        Self::of_values(&(0..runs).map(measure).collect::<Vec<f64>>())
    }

    pub fn of_values(values: &[f64]) -> Self {
        let summary = Summary::of(values).unwrap();
        let error = (summary.variance() / values.len() as f64).sqrt();
        let mean = summary.mean();
        Self { mean, error }
    }

    /// The error is a quarter of the width of the median's 95% interval.
    pub fn median(mut values: Vec<f64>) -> Self {
        values.sort_by(f64::total_cmp);
        let (middle, reach) = (values.len() / 2, values.len().isqrt());
        let error = (values[middle + reach] - values[middle - reach]) / 4.0;
        let mean = values[middle];
        Self { mean, error }
    }

    /// The ratio to an independent figure.
    pub fn over(self, other: Self) -> Self {
        let mean = self.mean / other.mean;
        let error = self.error.hypot(mean * other.error) / other.mean;
        Self { mean, error }
    }

    /// The ratio of two means whose runs share their instances, seed by seed.
    pub fn paired_ratio(above: &[f64], below: &[f64]) -> Self {
        let base = Self::of_values(below).mean;
        let mean = Self::of_values(above).mean / base;
        let residuals = above.iter().zip(below).map(|(a, b)| a - mean * b);
        let error = Self::of_values(&residuals.collect::<Vec<f64>>()).error / base;
        Self { mean, error }
    }

    pub fn geometric(ratios: &[Self]) -> Self {
        let count = ratios.len() as f64;
        let mean = (ratios.iter().map(|it| it.mean.ln()).sum::<f64>() / count).exp();
        let squares: f64 = ratios.iter().map(|it| (it.error / it.mean).powi(2)).sum();
        let error = mean * squares.sqrt() / count;
        Self { mean, error }
    }
}

impl fmt::Display for Average {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(2);
        write!(f, "{:.digits$} ± {:.digits$}", self.mean, self.error)
    }
}

/// Starts a table. The `headings` are separated by bars, and the first `labels` are of text.
pub fn print_headings(labels: usize, headings: &str) {
    let figures = headings.split('|').count() - labels;
    println!("\n| {headings} |");
    println!("|{}{}", "---|".repeat(labels), "--:|".repeat(figures));
}

/// A row with `blanks` empty cells after its label, and then the geometric mean of each column.
pub fn print_geometric(blanks: usize, columns: &[impl AsRef<[Average]>]) {
    let means = columns.iter().map(|it| Average::geometric(it.as_ref()));
    let cells: String = means.map(|mean| format!(" {mean} |")).collect();
    println!("| *geometric mean* |{}{cells}", " |".repeat(blanks));
}
