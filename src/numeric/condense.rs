//! Long sums of smooth functions, from a few weighted points.

use std::collections::BTreeMap;
use std::f64::consts::PI;

/// Nodes per octave. Each one divides the error by `3 + sqrt(8)`.
const NODES: usize = 20;

/// Replaces positive normal `points` by `(node, weight)` pairs, 20 for each octave occupied.
///
/// For `f` analytic in the right half-plane, the weighted sum of `f` over the nodes is its sum over
/// the points, to about 1e-13: it is the sum of `f`'s Chebyshev interpolant on each octave.
pub(crate) fn condense(points: &[f64]) -> Vec<(f64, f64)> {
    let mut octaves = BTreeMap::new();
    for &point in points {
        let (fraction, exponent) = libm::frexp(point);
        let moments = octaves.entry(exponent).or_insert([0.0; NODES]);
        for (moment, value) in moments.iter_mut().zip(chebyshev(4.0 * fraction - 3.0)) {
            *moment += value;
        }
    }
    let mut rule = Vec::with_capacity(NODES * octaves.len());
    for (exponent, moments) in octaves {
        rule.extend((0..NODES).map(|node| {
            let x = (PI * (node as f64 + 0.5) / NODES as f64).cos();
            let series: f64 = moments.iter().zip(chebyshev(x)).map(|(m, t)| m * t).sum();
            let weight = (2.0 * series - moments[0]) / NODES as f64;
            (libm::ldexp((x + 3.0) / 4.0, exponent), weight)
        }));
    }
    rule
}

/// The Chebyshev polynomials at `x`, from degree 0.
fn chebyshev(x: f64) -> impl Iterator<Item = f64> {
    std::iter::successors(Some((1.0, x)), move |&(a, b)| Some((b, 2.0 * x * b - a))).map(|(a, _)| a)
}
