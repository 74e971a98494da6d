//! What the rewards of any run prove about the arms.

use super::Outcome;
use crate::confidence::{Interval, Inversion, PairTest, RewardModel, check_pairs, least_epsilon};
use crate::error::{Result, check_delta, require_condition};

impl Outcome {
    /// An interval for each arm's mean, in the user's units and sign.
    ///
    /// With probability at least `1 - delta` they all hold at once, whichever algorithm chose
    /// the pulls and however often you ask. Intervals may overlap although an arm is certified,
    /// because comparing two arms takes less evidence than pinning down each.
    ///
    /// A [retired](crate::Study::retire) arm gets every mean that the model allows: its totals
    /// may hold the quick results and lack the slow ones.
    ///
    /// # Errors
    /// If the problem has no reward model or has shared examples, or `delta` is not strictly
    /// between 0 and 1.
    pub fn intervals(&self, delta: f64) -> Result<Vec<Interval>> {
        let (model, standings) = (self.model("`intervals`")?, &self.report.standings);
        let inversion = Inversion::new(model, check_delta(delta)?, standings.len());
        let intervals = standings.iter().map(|arm| {
            if arm.is_retired() {
                Interval::allowed_by(model)
            } else {
                inversion.interval(&arm.rewards)
            }
        });
        Ok(intervals
            .map(|interval| self.problem.orient_interval(interval))
            .collect())
    }

    /// How much worse than the best arm the recommendation can be, with confidence `1 - delta`.
    ///
    /// This holds for any algorithm, fixed-budget ones included, however often you ask. For the
    /// top `k`, it bounds how much worse than the `k`-th best any recommended arm is. Retired
    /// arms are left out. It is infinite if the rewards bound nothing.
    ///
    /// ```
    /// use bestarm::prelude::*;
    ///
    /// let mut coins = Bandit::bernoulli(&[0.50, 0.49, 0.30])?;
    /// let outcome = SequentialHalving::new(30_000).run(&mut coins, &mut rand::rng())?;
    /// assert!(outcome.certified_epsilon(0.05)? < 0.08);
    /// # Ok::<(), bestarm::Error>(())
    /// ```
    ///
    /// If the run earned a proven certificate at this `delta` or a smaller one, the result is at
    /// most that certificate's epsilon. For an algorithm other than
    /// [`with_confidence`](crate::with_confidence) at the same `delta`, the certificate is a
    /// separate claim, and the two chances of error add.
    ///
    /// # Errors
    /// As for [`intervals`](Self::intervals).
    pub fn certified_epsilon(&self, delta: f64) -> Result<f64> {
        let (model, standings) = (self.model("`certified_epsilon`")?, &self.report.standings);
        let leaders = self.top();
        check_pairs(leaders.len(), standings.len())?;
        let test = PairTest::new(
            model,
            check_delta(delta)?,
            standings.len(),
            leaders.len(),
            false,
        );
        let mut is_challenger: Vec<bool> = standings.iter().map(|arm| !arm.is_retired()).collect();
        leaders
            .iter()
            .for_each(|&leader| is_challenger[leader] = false);
        let challengers = standings.iter().zip(&is_challenger).filter(|(_, is)| **is);
        let pairs = challengers.flat_map(|(challenger, _)| {
            leaders
                .iter()
                .map(|&leader| (&standings[leader].rewards, &challenger.rewards))
        });
        let epsilon = least_epsilon(&test, pairs);
        // A rule may have cleared an arm on earlier totals than these.
        let certificate = self.guarantee().filter(|promise| {
            promise.delta <= delta && promise.rank == leaders.len() && !self.is_heuristic()
        });
        Ok(certificate.map_or(epsilon, |promise| promise.epsilon.min(epsilon)))
    }

    /// The model of the rewards in the report.
    pub(super) fn model(&self, user: &'static str) -> Result<RewardModel> {
        let is_independent = self.problem.examples().is_none();
        let condition = "independent rewards, which scores on shared examples are not";
        require_condition(user, is_independent, condition)?;
        self.problem.setting()?.require_model(user)
    }
}
