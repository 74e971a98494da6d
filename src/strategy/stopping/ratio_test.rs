//! The generalised likelihood ratio of one arm against another.

use super::threshold::{LevelCurve, Threshold};
use crate::concentration::kl;
use crate::error::Result;
use crate::instance::Setting;
use crate::outcome::Guarantee;
use crate::stats::Summary;

/// Tests whether a leader's mean is at least a challenger's, less epsilon.
///
/// Unless the threshold is the heuristic, with probability 1 - delta no arm ever passes against
/// one of the top k that is more than epsilon better. So a pair that has passed stays passed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct RatioTest {
    /// The low end of the range for the Bernoulli ratio, or `None` for the normal one.
    low: Option<f64>,
    /// One over the width of the range, or over sigma.
    scale: f64,
    /// On that scale.
    epsilon: f64,
    level: LevelCurve,
}

impl RatioTest {
    /// `goal` has been validated. `user` names the algorithm in an error.
    pub(crate) fn new(
        threshold: Threshold,
        goal: Guarantee,
        setting: Setting,
        user: &'static str,
    ) -> Result<Self> {
        let sigma = setting.require_sigma(user)?;
        let range = setting.model().and_then(|model| model.range());
        let range = range.filter(|_| threshold != Threshold::LattimoreSzepesvari);
        let scale = 1.0 / range.map_or(sigma, |(low, high)| high - low);
        let sizes = (goal.rank, setting.arms());
        Ok(Self {
            low: range.map(|(low, _)| low),
            scale,
            epsilon: goal.epsilon * scale,
            level: LevelCurve::new(threshold, range.is_some(), goal.delta, sizes),
        })
    }

    /// The level for arms with these counts of rewards, of `total` in all. Each is at least 1.
    #[inline]
    pub(crate) fn level(&self, leader: f64, challenger: f64, total: f64) -> f64 {
        self.level.at(leader, challenger, total)
    }

    /// The log-likelihood ratio, or a hair less; 0 if the leader trails by epsilon or more. Both
    /// arms have rewards.
    #[inline]
    pub(crate) fn statistic(&self, leader: &Summary, challenger: &Summary) -> f64 {
        self.statistic_if_above(0.0, leader, challenger)
    }

    /// Whether the statistic has reached the level, at less cost than working out both.
    #[inline]
    pub(crate) fn passes(&self, leader: &Summary, challenger: &Summary, total: u64) -> bool {
        let floor = self.level.floor();
        let statistic = self.statistic_if_above(floor, leader, challenger);
        statistic > floor
            && statistic >= self.level(leader.weight(), challenger.weight(), total as f64)
    }

    /// A sufficient condition for every leader to pass that has a mean no less than `weakest`'s,
    /// and a count from `fewest` to `most`.
    pub(super) fn all_surely_pass(
        &self,
        weakest: &Summary,
        [fewest, most]: [f64; 2],
        challenger: &Summary,
        total: u64,
    ) -> bool {
        // The statistic rises with the leader's mean, and is rising and concave in its count.
        // A level is highest at one end of a range of counts.
        let least = self.statistic(weakest, challenger) * (fewest / weakest.weight());
        let level = |count: f64| -> f64 { self.level(count, challenger.weight(), total as f64) };
        least >= level(fewest).max(level(most))
    }

    /// The statistic if it is above `floor`, and otherwise any value up to `floor`.
    #[inline]
    fn statistic_if_above(&self, floor: f64, leader: &Summary, challenger: &Summary) -> f64 {
        let counts = [leader.weight(), challenger.weight()];
        let Some(low) = self.low else {
            let lead = (leader.lead_over(challenger) * self.scale + self.epsilon).max(0.0);
            let count = counts[0] * counts[1] / (counts[0] + counts[1]);
            return (0.5 * count * lead * lead).min(f64::MAX);
        };
        let rate = |arm: &Summary| -> f64 { (arm.mean_above(low) * self.scale).clamp(0.0, 1.0) };
        bernoulli_ratio(
            [rate(leader), rate(challenger)],
            counts,
            self.epsilon,
            floor,
        )
    }
}

/// The least `a kl(p, x - epsilon) + b kl(q, x)` over x, from below, if it is above `floor`.
#[inline]
fn bernoulli_ratio([p, q]: [f64; 2], [a, b]: [f64; 2], epsilon: f64, floor: f64) -> f64 {
    if p + epsilon <= q {
        return 0.0;
    }
    let cost = |x: f64| -> f64 { a * kl(p, x - epsilon) + b * kl(q, x) };
    let mut x = (a * (p + epsilon) + b * q) / (a + b);
    if epsilon == 0.0 {
        // Rounding must not put the pooled mean at an end, where a divergence is infinite.
        return cost(x.clamp(f64::MIN_POSITIVE, 1_f64.next_down()));
    }
    if epsilon >= 1.0 {
        return f64::MAX;
    }
    let (mut low, mut high) = (q.max(epsilon), (p + epsilon).min(1.0));
    let mut bound = 0.0;
    for _ in 0..60 {
        if !(low < x && x < high) {
            x = low.midpoint(high);
        }
        let value = cost(x);
        if value <= floor {
            return value;
        }
        let (leader, challenger) = (kl_derivatives(p, x - epsilon), kl_derivatives(q, x));
        let slope = a * leader.0 + b * challenger.0;
        (low, high) = if slope < 0.0 { (x, high) } else { (low, x) };
        // The cost is convex, so it lies above its tangent, and its minimum is between the two ends.
        let slack = slope.abs() * (high - low);
        bound = (value - slack).max(bound);
        if slack <= 1e-7 * value {
            break;
        }
        x -= slope / (a * leader.1 + b * challenger.1);
    }
    // Each term's own minimum settles a range that is a single point.
    let apart = a * kl(p, p.min(1.0 - epsilon)) + b * kl(q, q.max(epsilon));
    bound.max(apart).min(f64::MAX)
}

/// The first two derivatives of `kl(p, x)` in x.
#[inline]
fn kl_derivatives(p: f64, x: f64) -> (f64, f64) {
    let (heads, tails) = (1.0 / x, 1.0 / (1.0 - x));
    let curvature = p * heads * heads + (1.0 - p) * tails * tails;
    ((x - p) * heads * tails, curvature)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::instance::Problem;
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    #[test]
    fn the_shortcut_passes_no_leader_that_would_fail() {
        let (mut rng, mut shortcuts) = (Xoshiro256PlusPlus::seed_from_u64(1), 0);
        for problem in [Problem::binary(4), Problem::subgaussian(4, 0.5)].repeat(5_000) {
            let epsilon = [0.0, 0.1][rng.random_range(0..2)];
            let goal = Guarantee {
                epsilon,
                ..Guarantee::best_arm(0.1)
            };
            let test =
                RatioTest::new(Threshold::Mixture, goal, problem.setting().unwrap(), "").unwrap();
            let mut means = [0; 3].map(|_| rng.random::<f64>());
            means.sort_by(f64::total_cmp);
            let [challenger, weakest, other] =
                means.map(|mean| Summary::repeated(mean, 1 << rng.random_range(0..12)));
            let mut counts = [weakest.weight(), other.weight()];
            counts.sort_by(f64::total_cmp);
            if test.all_surely_pass(&weakest, counts, &challenger, 10_000) {
                shortcuts += 1;
                assert!([weakest, other].iter().all(|leader| test.passes(
                    leader,
                    &challenger,
                    10_000
                )));
            }
        }
        assert!(shortcuts > 100, "{shortcuts}");
    }

    #[test]
    fn the_bernoulli_ratio_is_a_hair_under_the_least_cost() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..500 {
            let [a, b] = [0; 2].map(|_| f64::from(1 << rng.random_range(0..12)));
            let (p, epsilon) = (rng.random_range(0.0..1.0), rng.random_range(0.01..0.5));
            let q = p * rng.random::<f64>();
            let cost = |x: f64| -> f64 { a * kl(p, x - epsilon) + b * kl(q, x) };
            let (mut low, mut high) = (epsilon, 1.0);
            for _ in 0..60 {
                let third = (high - low) / 3.0;
                if cost(low + third) < cost(high - third) {
                    high -= third;
                } else {
                    low += third;
                }
            }
            let share = bernoulli_ratio([p, q], [a, b], epsilon, 0.0) / cost(low);
            assert!((1.0 - 1e-6..1.0 + 1e-12).contains(&share), "{share}");
        }
    }
}
