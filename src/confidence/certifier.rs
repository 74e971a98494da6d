//! Certificates from totals alone.

use super::{Lineup, PairTest, RewardModel};
use crate::error::{
    MAX_ARMS, Result, check_arm, check_arms, check_delta, check_epsilon, check_size, check_top,
    require_condition,
};
use crate::stats::Summary;

/// The most pairs of a leader and a challenger that one certificate may need.
const MAX_PAIRS: u64 = 4 * MAX_ARMS as u64;

/// Checks `top`, and that the best `top` of `arms` is a job of a size that ends.
pub(crate) fn check_pairs(top: usize, arms: usize) -> Result<()> {
    let pairs = check_top(top, check_arms(arms)?)? as u64 * (arms - top) as u64;
    check_size("pairs of a top arm and another", pairs, MAX_PAIRS).map(drop)
}

/// Judges from each arm's totals whether some leaders are the arms with the highest means.
///
/// The arms may have been pulled in any adaptive way, and you may ask as often as you like,
/// about any leaders and any epsilon. For a given number `k` of leaders, the chance that any
/// answer is ever wrong is at most `delta`. An answer is wrong if a leader's mean is more than
/// epsilon below the `k`-th highest. Rewards must be independent and obey the model.
///
/// ```
/// use bestarm::{RewardModel, Summary, confidence::Certifier};
///
/// let totals = [Summary::binary(260, 2_000)?, Summary::binary(170, 2_000)?];
/// let certifier = Certifier::new(RewardModel::BINARY, 0.05);
/// assert!(certifier.certifies(&totals, &[0], 0.0)?);
/// assert!(certifier.least_epsilon(&totals, &[1])? > 0.045);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// A call takes `n log n` time. With more than 16 leaders and 16 other arms, of over 160 in all,
/// it may compare some pairs by their own intervals, which takes more rewards than the pair test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Certifier {
    model: RewardModel,
    delta: f64,
    per_arm_order: bool,
}

impl Certifier {
    /// For totals that cover every pull issued up to some moment, or whose delays do not depend
    /// on the rewards.
    pub fn new(model: RewardModel, delta: f64) -> Self {
        Self {
            model,
            delta,
            per_arm_order: false,
        }
    }

    /// Requires only that each arm's totals cover that arm's pulls up to some moment of its
    /// own, even one that depends on the rewards. This takes more pulls.
    #[must_use]
    pub fn per_arm_order(self) -> Self {
        Self {
            per_arm_order: true,
            ..self
        }
    }

    /// Whether the `leaders` are certified to within `epsilon`.
    ///
    /// # Errors
    /// If a parameter is invalid, a leader is unknown or repeated, or a summary is impossible.
    pub fn certifies(&self, arms: &[Summary], leaders: &[usize], epsilon: f64) -> Result<bool> {
        let (test, [leaders, rest]) = self.split(arms, leaders)?;
        Ok(Lineup::default().all_pass(&test, &leaders, &rest, check_epsilon(epsilon)?))
    }

    /// The least epsilon to which the `leaders` are certified, rounded up by a part in 10,000.
    /// It is infinite if the data bound nothing.
    ///
    /// # Errors
    /// As for [`certifies`](Self::certifies).
    pub fn least_epsilon(&self, arms: &[Summary], leaders: &[usize]) -> Result<f64> {
        let (test, [leaders, rest]) = self.split(arms, leaders)?;
        Ok(Lineup::default().least_epsilon(&test, &leaders, &rest))
    }

    /// The test, and the totals of the leaders and of the rest.
    fn split(&self, arms: &[Summary], leaders: &[usize]) -> Result<(PairTest, [Vec<Summary>; 2])> {
        check_delta(self.delta)?;
        check_top(leaders.len(), check_arms(arms.len())?)?;
        arms.iter()
            .try_for_each(|arm| self.model.check_summary(arm))?;
        let mut leads = vec![false; arms.len()];
        for &leader in leaders {
            let repeated = std::mem::replace(&mut leads[check_arm(leader, arms.len())?], true);
            require_condition("a certificate", !repeated, "distinct leaders")?;
        }
        let (count, top) = (arms.len(), leaders.len());
        let test = PairTest::new(self.model, self.delta, count, top, self.per_arm_order);
        let side = |side: bool| -> Vec<Summary> {
            let members = arms.iter().zip(&leads).filter(|&(_, &leads)| leads == side);
            members.map(|(arm, _)| *arm).collect()
        };
        Ok((test, [true, false].map(side)))
    }
}
