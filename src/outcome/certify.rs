//! What the rewards of any run prove about the arms.

use super::gaps::{Basis, LEAST_DELTA};
use super::{Outcome, Question, Scope};
use crate::confidence::{Interval, Inversion, Lineup, PairTest, RewardModel};
use crate::error::{Result, check_delta};
use crate::evidence::EVERYTHING;
use crate::evidence::means::average_mean;
use crate::evidence::ranks::RankedSamples;
use crate::stats::Summary;

impl Outcome {
    /// An interval for each arm's mean, or its quantile, in the user's units and sign.
    ///
    /// With probability at least `1 - delta` they all hold at once, whichever algorithm chose
    /// the pulls and however often you ask. Intervals may overlap although an arm is certified,
    /// because comparing two arms takes less evidence than pinning down each.
    ///
    /// Each time that a study adds or retires arms, later answers spend `delta` afresh.
    ///
    /// If rewards drift, an interval holds the average of the arm's means over the moments at which
    /// it was pulled. Those moments differ between arms, so compare arms by [`gap`](Self::gap).
    /// After a published algorithm, `.gaussian()` assumes no drift.
    ///
    /// A [retired](crate::Study::retire) arm gets every mean that the model allows: its totals
    /// may hold the quick results and lack the slow ones.
    ///
    /// # Errors
    /// If the means have no reward model or come from shared examples, or `delta` is not strictly
    /// between 0 and 1.
    pub fn intervals(&self, delta: f64) -> Result<Vec<Interval>> {
        check_delta(delta)?;
        let (setting, standings) = (self.problem.setting()?, &self.report.standings);
        let (arms, history) = (standings.len(), &self.report.record.history);
        let of_arm: &dyn Fn(usize) -> Interval = if self.problem.quantile_level().is_some() {
            &|arm| RankedSamples { history, setting }.interval(arm, 2.0 * arms as f64 / delta)
        } else {
            &self.interval_of_mean(self.model_of_totals("`intervals`")?, delta)
        };
        let unknown = setting.model().map_or(EVERYTHING, Interval::allowed_by);
        let interval = |arm: usize| -> Interval {
            let is_retired = standings[arm].is_retired();
            (self.problem).orient_interval(if is_retired { unknown } else { of_arm(arm) })
        };
        Ok((0..arms).map(interval).collect())
    }

    fn interval_of_mean(&self, model: RewardModel, delta: f64) -> impl Fn(usize) -> Interval {
        let standings = &self.report.standings;
        let inversion = Inversion::new(model, delta, standings.len());
        // The usual bound for normal rewards of unknown variance needs a constant mean.
        let is_drifting_normal =
            model == RewardModel::Gaussian && self.scope_of_gaps() == Scope::Drifting;
        move |arm| match is_drifting_normal {
            true => average_mean(
                model,
                [standings[arm].rewards; 2],
                delta / standings.len() as f64,
            ),
            false => inversion.interval(&standings[arm].rewards),
        }
    }

    /// How much worse than the best arm the recommendation can be, with confidence `1 - delta`.
    ///
    /// This holds for any algorithm, fixed-budget ones included, however often you ask. For the
    /// top `k`, it bounds how much worse than the `k`-th best any recommended arm is. For a value
    /// or a control to beat, it is about [`best`](Self::best) alone. It allows drift where
    /// [`gap`](Self::gap) does, leaves retired arms out, and is infinite if nothing bounds it.
    /// Each time that a study adds or retires arms, later answers spend `delta` afresh.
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
    /// most that certificate's epsilon. Arms that [`with_confidence`](crate::with_confidence) has
    /// ruled out at such a delta are likewise left out. Either is a separate claim, so the chance
    /// of an error is then the sum of the two deltas: up to twice `delta`.
    ///
    /// Where drift is allowed, a rival is compared with the leader only while both were being
    /// pulled. With many arms on a budget that bound is wide, and
    /// [`stationary`](crate::Instance::stationary) gives the sharp one.
    ///
    /// # Errors
    /// If the means have no reward model, or `delta` is not strictly between 0 and 1.
    pub fn certified_epsilon(&self, delta: f64) -> Result<f64> {
        check_delta(delta)?;
        self.require_scale("`certified_epsilon`")?;
        let is_about_the_best = self.report.question == Question::Best;
        let leaders = self.leading(if is_about_the_best {
            self.report.top.max(1)
        } else {
            1
        });
        let standings = &self.report.standings;
        let mut is_challenger: Vec<bool> = standings.iter().map(|arm| !arm.is_retired()).collect();
        (leaders.iter()).for_each(|&leader| is_challenger[leader] = false);
        let challengers: Vec<usize> = (0..standings.len())
            .filter(|&arm| is_challenger[arm])
            .collect();
        let epsilon = match self.basis() {
            _ if challengers.is_empty() => 0.0,
            _ if delta < LEAST_DELTA => self.widest_gap(),
            Basis::Nothing => self.widest_gap(),
            Basis::Totals => self.epsilon_from_totals(&leaders, &challengers, delta)?,
            Basis::Record => {
                let (arms, beaten) = (
                    leaders.iter().chain(&challengers).copied(),
                    &self.report.record.beaten,
                );
                self.with_bounds(Basis::Record, arms, "`certified_epsilon`", |bounds| {
                    bounds.least_epsilon(standings.len(), [&leaders, &challengers], beaten, delta)
                })?
            }
        };
        // A rule may have cleared an arm on earlier totals than these.
        let certificate = self.guarantee().filter(|promise| {
            let is_alike = is_about_the_best
                && self.report.details.guardrails.is_empty()
                && promise.rank == leaders.len();
            is_alike && promise.delta <= delta && !self.is_heuristic()
        });
        Ok(certificate.map_or(epsilon, |promise| promise.epsilon.min(epsilon)))
    }

    fn epsilon_from_totals(
        &self,
        leaders: &[usize],
        challengers: &[usize],
        delta: f64,
    ) -> Result<f64> {
        let model = self.model_of_totals("`certified_epsilon`")?;
        let (standings, top) = (&self.report.standings, leaders.len());
        // Retirements may depend on the rewards, so each set that can be the best of the arms
        // that remain has its share of delta.
        let share = |retired: usize| -> f64 { retired as f64 / (top + retired) as f64 };
        let delta = delta * (1..=self.retired_count()).map(share).product::<f64>();
        if delta < LEAST_DELTA {
            return Ok(self.widest_gap());
        }
        let test = PairTest::new(model, delta, standings.len(), top, false);
        let totals = |arms: &[usize]| -> Vec<Summary> {
            arms.iter().map(|&arm| standings[arm].rewards).collect()
        };
        Ok(Lineup::default().least_epsilon(&test, &totals(leaders), &totals(challengers)))
    }
}
