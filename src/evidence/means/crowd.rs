//! A certified epsilon when there are too many pairs to test one by one.

use super::Reading;
use super::gauge::Gauge;
use super::measurement::Measurement;

impl Reading<'_> {
    /// The least epsilon from a bound on each arm's mean, in time linear in the cells.
    ///
    /// Each arm has a last period, the one after which its own bound is tightest. A pair is
    /// compared after the earlier of its two.
    pub(super) fn epsilon_by_arms(
        &self,
        leaders: &[usize],
        challengers: &[usize],
        threshold: f64,
    ) -> f64 {
        // For each side and period: the worst bound of the arms still in, and of those that end.
        let worst = [(leaders, 1.0), (challengers, -1.0)].map(|(arms, sign)| {
            let mut worst = vec![[f64::INFINITY; 2]; self.lowest.len()];
            for &arm in arms {
                let bounds = self.arm_bounds(arm, sign, threshold);
                for (worst, &bound) in worst.iter_mut().zip(&bounds) {
                    worst[0] = worst[0].min(bound);
                }
                let ending = &mut worst.get_mut(bounds.len().checked_sub(1)?)?[1];
                *ending = ending.min(*bounds.last()?);
            }
            Some(worst)
        });
        let [Some(leaders), Some(challengers)] = worst else {
            return f64::INFINITY;
        };
        let gaps = (leaders.iter().zip(&challengers)).flat_map(|(a, b)| [a[0] + b[1], a[1] + b[0]]);
        // A side with no arm left and an unbounded other side add to NaN, which `min` skips.
        0.0 - gaps.fold(f64::INFINITY, f64::min)
    }

    /// Lower bounds on `sign` times the mean of `arm` after each period, up to the tightest.
    fn arm_bounds(&self, arm: usize, sign: f64, threshold: f64) -> Vec<f64> {
        let steps = self.arm_steps(arm);
        let mut gauge = Gauge::open(self.setting, self.model, &steps);
        let (mut weight, mut variance, mut tightest) = (0.0, 0.0, (f64::INFINITY, 0));
        for (period, step) in steps.iter().enumerate() {
            weight += step.weight;
            variance += step.weight * step.legs[0].scale;
            if variance / (weight * weight) <= tightest.0 {
                tightest = (variance / (weight * weight), period + 1);
            }
        }
        let bound_after = |step: &Measurement| -> f64 {
            gauge.add(&step.times([sign; 2]));
            gauge.lower_bound(threshold)
        };
        steps[..tightest.1].iter().map(bound_after).collect()
    }
}
