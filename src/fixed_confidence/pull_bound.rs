//! The pulls after which a confidence radius is small enough.

use crate::complexity::Gaps;
use crate::error::{MAX_PULLS, Result, check_scale, require_condition};
use crate::outcome::Guarantee;

/// The least t with `radius(t) < width`, or `u64::MAX` if that is past [`MAX_PULLS`].
///
/// `radius(t) √t` must not fall as t grows. Then each step stays below the answer, and a few
/// reach it.
pub(super) fn pulls_until_below(width: f64, radius: impl Fn(u64) -> f64) -> u64 {
    let mut pulls = 1;
    while pulls <= MAX_PULLS {
        let excess = radius(pulls) / width;
        if excess < 1.0 {
            return pulls;
        }
        let least = pulls as f64 * excess * excess * (1.0 - 1e-14);
        pulls = (least as u64).max(pulls + 1);
    }
    u64::MAX
}

/// Checks the arguments of a bound on pulls. Returns the gap between the top arms and the rest,
/// or `None` if there is no rest.
pub(super) fn deciding_gap(goal: Guarantee, gaps: &Gaps, sigma: f64) -> Result<Option<f64>> {
    goal.validate(gaps.arms())?;
    check_scale("sigma", sigma)?;
    let means = gaps.means();
    let gap = means.get(goal.rank).map(|next| means[goal.rank - 1] - next);
    let can_stop = gap != Some(0.0) || goal.epsilon > 0.0;
    let condition = "best arms that do not tie with the rest, or else a positive epsilon";
    require_condition("a bound on pulls", can_stop, condition).map(|()| gap)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_leaps_end_where_counting_would() {
        let radius = |pulls: u64| -> f64 { (pulls as f64).sqrt().recip() };
        for width in (1..=256).map(|step| f64::from(step) / 128.0) {
            let least = (1..).find(|&pulls| radius(pulls) < width);
            assert_eq!(Some(pulls_until_below(width, radius)), least);
        }
        assert_eq!(pulls_until_below(radius(1 << 48), radius), (1 << 48) + 1);
    }
}
