//! Proving that a statistic is above a level at every candidate mean.

use super::evidence::Tangent;

/// A line below the logarithm of the statistic, which touches it near `at`.
#[derive(Clone, Copy)]
struct Line {
    at: f64,
    tangent: Tangent,
}

impl Line {
    fn height(&self, at: f64) -> f64 {
        let Tangent { value, slope } = self.tangent;
        let rise = slope * (at - self.at);
        value + rise - 1e-12 * (value.abs() + rise.abs())
    }
}

/// How far a convex function stays above `level` on `low..=high`. It is zero or more only when
/// proved by tangents, which lie below the function everywhere, or by a floor that it supplies.
pub(super) fn convex_margin(
    function: impl Fn(f64) -> (Tangent, f64),
    level: f64,
    (low, high): (f64, f64),
    mut at: f64,
    scale: f64,
) -> f64 {
    let (mut falling, mut rising) = (None::<Line>, None::<Line>);
    let mut stride = 0.0;
    for _ in 0..16 {
        let (tangent, floor) = function(at);
        if floor >= level {
            return floor - level;
        } else if tangent.value < level {
            return tangent.value - level;
        }
        let line = Line { at, tangent };
        let descends = tangent.slope < 0.0;
        *(if descends { &mut falling } else { &mut rising }) = Some(line);
        let floor;
        if let (Some(left), Some(right)) = (falling, rising) {
            let closing = right.tangent.slope - left.tangent.slope;
            at = left.at + (left.height(left.at) - right.height(left.at)) / closing;
            // Each line bounds its own side of `at`, wherever rounding has put it.
            floor = left.height(at).min(right.height(at));
            at = at.max(low).min(high);
        } else {
            floor = line.height(if descends { high } else { low });
            let newton = scale * (0.3 + (tangent.slope * scale).abs());
            stride = newton.max(3.0 * stride);
            at = (at - stride.copysign(tangent.slope)).max(low).min(high);
        }
        if floor >= level {
            return floor - level;
        }
    }
    -f64::MIN_POSITIVE
}

/// The two monotone terms of a statistic at one point.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub at: f64,
    pub rising: f64,
    pub falling: f64,
}

/// A lower bound on the sum of the terms between `left` and `right`, if that is zero or more.
/// Cells are split, first at `split`, until each is settled or `effort` runs out.
pub(super) fn monotone_margin(
    terms: &impl Fn(f64) -> Terms,
    left: Terms,
    right: Terms,
    split: f64,
    effort: &mut u32,
) -> f64 {
    let floor = left.rising + right.falling;
    if floor >= 0.0 {
        return floor;
    }
    let middle = terms(split);
    let value = middle.rising + middle.falling;
    if value < 0.0 || *effort == 0 {
        return value.min(-f64::MIN_POSITIVE);
    }
    *effort -= 1;
    let mut half = |left: Terms, right: Terms| -> f64 {
        monotone_margin(terms, left, right, 0.5 * (left.at + right.at), effort)
    };
    match half(left, middle) {
        first if first >= 0.0 => first.min(half(middle, right)),
        missing => missing,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_rounded_down() {
        for (value, slope) in [(3.0, 1.0), (3.0, -1.5), (0.0, 4.0), (-5.0, 0.0)] {
            let (tangent, exact) = (Tangent { value, slope }, value + 2.0 * slope);
            let height = Line { at: 1.0, tangent }.height(3.0);
            assert!((exact - 1e-10..exact).contains(&height), "{height}");
        }
    }

    #[test]
    fn a_convex_function_passes_only_if_its_minimum_does() {
        let margin = |least: f64, floor: f64, start: f64| -> f64 {
            let parabola = |x: f64| -> (Tangent, f64) {
                let (value, slope) = (least + (x - 0.3).powi(2), 2.0 * (x - 0.3));
                (Tangent { value, slope }, floor)
            };
            convex_margin(parabola, 5.0, (-4.0, 4.0), start, 0.1)
        };
        for start in [-4.0, 0.0, 0.31, 3.0] {
            assert!((0.0..=0.01).contains(&margin(5.01, 0.0, start)));
            assert_eq!(margin(7.0, 6.0, start), 1.0);
            assert!((-0.5..0.0).contains(&margin(4.5, 0.0, start)));
            // This dip is too narrow to find before the steps run out.
            assert!(margin(5.0 - 1e-14, 0.0, start) < 0.0);
        }
    }

    #[test]
    fn monotone_terms_pass_only_if_their_sum_does_everywhere() {
        // The sum is `least` at `dip`, and rises on both sides of it.
        let margin = |least: f64, dip: f64, mut effort: u32| -> f64 {
            let terms = |at: f64| -> Terms {
                Terms {
                    at,
                    rising: least + (at - dip).max(0.0) + at,
                    falling: (dip - at).max(0.0) - at,
                }
            };
            monotone_margin(&terms, terms(1.0), terms(2.0), 1.5, &mut effort)
        };
        for dip in [1.1, 1.45, 1.8] {
            assert!((0.0..=0.01).contains(&margin(0.01, dip, 400)));
            assert!(margin(-0.01, dip, 400) < 0.0);
            assert!(margin(0.01, dip, 1) < 0.0, "nothing is proved yet");
        }
    }
}
