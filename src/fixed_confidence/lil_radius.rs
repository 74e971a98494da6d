//! Radii with an iterated logarithm, at the speed that one for every pull needs.

use crate::concentration::IteratedLogRadius;
use std::f64::consts::LN_2;
use std::sync::LazyLock;

/// The root of `factor (nats + curve(t)) / t` after t pulls.
///
/// The curve is read from a table of its tangents. That is exact up to 127 pulls, and above them
/// the radius is never too small, and too large by at most 3 parts in a million.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct LilRadius {
    pub factor: f64,
    pub nats: f64,
    pub curve: Curve,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Curve {
    /// ln ln(e t / 2).
    Proven,
    /// ln ln(t + 2).
    Heuristic,
    /// ln ln(1.01 t + 2).
    Original,
}

impl LilRadius {
    /// [`IteratedLogRadius`] at the level `delta / shares`.
    pub(super) fn proven(delta: f64, shares: f64, sigma: f64) -> Self {
        let first = IteratedLogRadius::new(delta, shares, 1.0).at(1);
        Self {
            factor: 3.0 * sigma * sigma,
            nats: first * first / 3.0 - (1.0 - LN_2).ln(),
            curve: Curve::Proven,
        }
    }

    /// For at least one pull.
    #[inline]
    pub(super) fn at(&self, pulls: u64) -> f64 {
        let t = pulls as i64 as f64;
        let (intercept, slope) = TANGENTS[self.curve as usize][cell(pulls)];
        (self.factor / t * (self.nats + intercept + slope * t)).sqrt()
    }
}

/// Each doubling of the count is split into this many cells.
const STEPS: u64 = 64;
const CELLS: usize = 59 * STEPS as usize;

#[inline]
fn cell(pulls: u64) -> usize {
    let shift = (pulls | STEPS).ilog2() - STEPS.ilog2();
    (u64::from(shift) * STEPS + (pulls >> shift)) as usize
}

/// For each [`Curve`] and cell, the intercept and slope of the tangent in the middle.
static TANGENTS: [LazyLock<[(f64, f64); CELLS]>; 3] = [
    LazyLock::new(|| tangents(std::f64::consts::E / 2.0, 0.0)),
    LazyLock::new(|| tangents(1.0, 2.0)),
    LazyLock::new(|| tangents(1.01, 2.0)),
];

/// Of ln ln(`stretch` t + `offset`), which is concave.
fn tangents(stretch: f64, offset: f64) -> [(f64, f64); CELLS] {
    std::array::from_fn(|cell| {
        let shift = (cell as u64 / STEPS).saturating_sub(1);
        let (first, width) = ((cell as u64 - shift * STEPS) << shift, 1_u64 << shift);
        let t = (first + width / 2).max(1) as f64;
        let x = stretch * t + offset;
        let slope = stretch / (x * x.ln());
        (x.ln().ln() - slope * t, slope)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_never_below_the_formula_and_barely_above() {
        let (fast, exact) = (
            LilRadius::proven(0.1, 1.0, 2.0),
            IteratedLogRadius::new(0.1, 1.0, 2.0),
        );
        let large = (0..2_000).map(|step| 1.018_f64.powi(step) as u64);
        for pulls in (1..5_000).chain(large) {
            let excess = fast.at(pulls) / exact.at(pulls) - 1.0;
            let most = if pulls < 128 { 1e-14 } else { 3e-6 };
            assert!((-1e-14..most).contains(&excess), "{pulls}: {excess}");
        }
        assert!(cell(u64::MAX) < CELLS);
    }
}
