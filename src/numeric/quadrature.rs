//! Integrals of sharply peaked functions that may be far too small for a float.

/// The positive nodes of the ten-point Gauss-Legendre rule, with their weights.
const RULE: [(f64, f64); 5] = [
    (0.148_874_338_981_631_22, 0.295_524_224_714_752_87),
    (0.433_395_394_129_247_2, 0.269_266_719_309_996_35),
    (0.679_409_568_299_024_4, 0.219_086_362_515_982_04),
    (0.865_063_366_688_984_5, 0.149_451_349_150_580_6),
    (0.973_906_528_517_171_7, 0.066_671_344_308_688_14),
];

/// How far the integrand's logarithm has to fall before the rest is ignored.
const NEGLIGIBLE: f64 = 40.0;

/// The logarithm of the integral of `exp(ln_f)` from `low` to `high`, both finite.
///
/// `ln_f` must have one peak, at least 1e-4 wide. The relative error is about 1e-12.
pub(crate) fn ln_integral(low: f64, high: f64, ln_f: impl Fn(f64) -> f64) -> f64 {
    let (mode, peak) = maximum(low, high, &ln_f);
    if peak < -1e13 {
        // The width changes only the last digits, and rounding would swamp the shape.
        return peak;
    }
    let f = |x: f64| -> f64 { (ln_f(x) - peak).exp() };
    let mut area = 0.0;
    for mut end in [low, high] {
        while ln_f(mode.midpoint(end)) < peak - NEGLIGIBLE && mode.midpoint(end) != end {
            end = mode.midpoint(end);
        }
        let tolerance = (end - mode).abs() * (1e-13 + 1e-15 * peak.abs());
        area += refine(&f, mode, end, panel(&f, mode, end), tolerance, 10);
    }
    peak + area.ln()
}

/// Golden-section search: where `f` is largest, and its value there.
fn maximum(mut outer: f64, mut far: f64, f: &impl Fn(f64) -> f64) -> (f64, f64) {
    const SECTION: f64 = 0.381_966_011_250_105_1;
    let mut best = outer + SECTION * (far - outer);
    let mut peak = f(best);
    for _ in 0..75 {
        let probe = best + SECTION * (far - best);
        let value = f(probe);
        if value > peak {
            (outer, best, peak) = (best, probe, value);
        } else {
            (outer, far) = (probe, outer);
        }
        if (far - outer).abs() < 1e-4 {
            break;
        }
    }
    (best, peak)
}

/// The area under `f` between `a` and `b`, in either order.
fn panel(f: &impl Fn(f64) -> f64, a: f64, b: f64) -> f64 {
    let (centre, radius) = (a.midpoint(b), 0.5 * (b - a).abs());
    let pair = |&(x, weight): &(f64, f64)| -> f64 {
        weight * (f(centre - radius * x) + f(centre + radius * x))
    };
    radius * RULE.iter().map(pair).sum::<f64>()
}

fn refine(f: &impl Fn(f64) -> f64, a: f64, b: f64, whole: f64, tolerance: f64, depth: u32) -> f64 {
    let middle = a.midpoint(b);
    let (left, right) = (panel(f, a, middle), panel(f, middle, b));
    if depth == 0 || (left + right - whole).abs() <= tolerance {
        return left + right;
    }
    refine(f, a, middle, left, tolerance, depth - 1)
        + refine(f, middle, b, right, tolerance, depth - 1)
}
