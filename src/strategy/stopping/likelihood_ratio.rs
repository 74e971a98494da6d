//! Stopping once every likelihood ratio reaches a threshold.

use super::{RatioTest, Threshold};
use crate::error::{Result, require_condition, require_intact};
use crate::instance::{Problem, Setting};
use crate::outcome::Guarantee;
use crate::strategy::{Leaders, StoppingRule, Tally};

/// A check waits if earlier ones have averaged more comparisons than this for each reward.
const COMPARISONS_PER_PULL: u64 = 16;

/// Chernoff's stopping rule: stop once the best sample mean beats every other arm in a
/// generalised likelihood ratio test.
///
/// Rewards in a range are compared by the Bernoulli divergence, and subgaussian rewards by the
/// normal one.
///
/// # Guarantee
/// With a proven [`Threshold`], and under **any** sampling policy, the chance of certifying an arm
/// more than `epsilon` below the k-th best is at most `delta`.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
/// use bestarm::strategy::stopping::{LikelihoodRatio, Threshold};
/// use bestarm::strategy::{Strategy, sampling::RoundRobin};
///
/// let rule = LikelihoodRatio::new(1e-9).top(2).threshold(Threshold::Mixture);
/// let mut coins = Bandit::bernoulli(&[0.9, 0.2, 0.6])?;
/// let outcome = Strategy::new(RoundRobin::new(), rule).run(&mut coins, &mut rand::rng())?;
/// assert!(outcome.is_certified() && !outcome.selected().contains(&1));
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// log n a pull, amortised: only one pair that fails is watched, until it passes. For the top k,
/// the last check may compare all k (n - k) pairs if the leaders' counts are very uneven.
///
/// # Source
/// Garivier and Kaufmann (2016).
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub struct LikelihoodRatio {
    goal: Guarantee,
    threshold: Threshold,
    #[cfg_attr(feature = "serde", serde(with = "crate::saving::cache"))]
    watch: Watch,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Watch {
    test: Option<RatioTest>,
    leaders: Leaders,
    /// The pair that failed last. Levels never fall with time, so it fails until it changes.
    seat: usize,
    challenger: usize,
    has_changed: bool,
    comparisons: u64,
}

impl LikelihoodRatio {
    /// Certifies the best arm, at [`Threshold::Published`].
    pub fn new(delta: f64) -> Self {
        Self {
            goal: Guarantee::best_arm(delta),
            threshold: Threshold::default(),
            watch: Watch::default(),
        }
    }

    crate::strategy::options!(epsilon, top, threshold);

    /// What the log-likelihood ratio has to reach, for a leader and a challenger with these
    /// counts of rewards, out of `total`.
    ///
    /// # Errors
    /// If a parameter makes no sense, the problem's rewards have no known scale, or a count is 0.
    pub fn level(&self, problem: Problem, leader: u64, challenger: u64, total: u64) -> Result<f64> {
        self.goal.validate(problem.setting()?.arms())?;
        let is_possible = leader.min(challenger) > 0 && leader.saturating_add(challenger) <= total;
        let condition = "a reward from each arm, and a total that includes them";
        require_condition("a threshold", is_possible, condition)?;
        let test = self.test_for(problem.setting()?)?;
        Ok(test.level(leader as f64, challenger as f64, total as f64))
    }

    fn test_for(&self, setting: Setting) -> Result<RatioTest> {
        RatioTest::new(
            self.threshold,
            self.goal,
            setting,
            "the likelihood ratio rule",
        )
    }
}

impl Watch {
    /// Goes round the pairs from the one that failed last, and stays at the first that fails.
    #[inline]
    fn all_pairs_pass(&mut self, tally: &Tally) -> bool {
        let (Some(test), leaders) = (&self.test, self.leaders.arms()) else {
            return false;
        };
        let next =
            |index: usize, end: usize| -> usize { if index + 1 < end { index + 1 } else { 0 } };
        let (weakest, total) = (tally.rewards(self.leaders.weakest()), tally.total_told());
        // The leaders' range of counts, once they have all been looked at.
        let mut counts = None;
        for _ in 0..tally.arms() {
            let challenger = tally.rewards(self.challenger);
            self.comparisons = self.comparisons.saturating_add(1);
            if self.leaders.is_outsider(self.challenger, tally)
                && !counts
                    .is_some_and(|counts| test.all_surely_pass(weakest, counts, challenger, total))
            {
                let (mut fewest, mut most) = (f64::INFINITY, 0.0_f64);
                for _ in 0..leaders.len() {
                    let leader = tally.rewards(leaders[self.seat]);
                    if !test.passes(leader, challenger, total) {
                        return false;
                    }
                    (fewest, most) = (fewest.min(leader.weight()), most.max(leader.weight()));
                    self.seat = next(self.seat, leaders.len());
                    self.comparisons = self.comparisons.saturating_add(1);
                }
                counts = (leaders.len() > 1).then_some([fewest, most]);
            }
            self.challenger = next(self.challenger, tally.arms());
        }
        true
    }
}

impl<P> StoppingRule<P> for LikelihoodRatio {
    fn guarantee(&self) -> Guarantee {
        self.goal
    }

    fn is_heuristic(&self) -> bool {
        self.threshold == Threshold::Heuristic
    }

    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        self.goal.validate(tally.arms())?;
        self.watch.test = Some(self.test_for(tally.setting())?);
        Ok(())
    }

    fn begin(&mut self, tally: &Tally) {
        if self.watch.test.is_none() {
            self.watch.test = self.test_for(tally.setting()).ok();
        }
        let watch = &mut self.watch;
        (watch.leaders).rebuild(self.goal.rank.clamp(1, tally.active().len()), tally);
        (watch.seat, watch.challenger) = (0, tally.active()[0]);
        (watch.has_changed, watch.comparisons) = (true, 0);
    }

    #[inline]
    fn check(&mut self, arm: usize, tally: &Tally, _: &P) -> Option<&[usize]> {
        if !self.watch.leaders.is_built_for(tally) {
            (tally.is_warm()).then(|| StoppingRule::<P>::begin(self, tally))?;
        }
        let watch = Some(&mut self.watch).filter(|_| arm < tally.arms())?;
        if let Some(swap) = watch.leaders.update(arm, tally) {
            watch.has_changed = true;
            if swap.promoted == watch.challenger {
                watch.challenger = swap.demoted;
            }
        }
        watch.has_changed |= (arm == watch.challenger) | (arm == watch.leaders.arms()[watch.seat]);
        if !watch.has_changed || watch.comparisons / COMPARISONS_PER_PULL > tally.total_told() {
            return None;
        }
        watch.has_changed = watch.all_pairs_pass(tally);
        watch.has_changed.then(|| watch.leaders.arms())
    }

    fn validate(&self, tally: &Tally) -> Result<()> {
        self.goal.validate(tally.arms())?;
        let watch = &self.watch;
        if !watch.leaders.is_built_for(tally) {
            return self.test_for(tally.setting()).map(drop);
        }
        watch.leaders.validate(self.goal.rank, tally)?;
        let is_known = watch.seat < self.goal.rank && watch.challenger < tally.arms();
        require_intact(is_known, "the pair being watched is unknown")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_watched_pair_out_of_range_is_refused() {
        let mut rule = LikelihoodRatio::new(0.1).top(2);
        let tally = Tally::of_means(&[0.0; 3], 1, rule.goal);
        StoppingRule::<()>::begin(&mut rule, &tally);
        for (pair, is_intact) in [((1, 2), true), ((2, 2), false), ((1, 3), false)] {
            (rule.watch.seat, rule.watch.challenger) = pair;
            assert_eq!(
                StoppingRule::<()>::validate(&rule, &tally).is_ok(),
                is_intact
            );
        }
    }
}
