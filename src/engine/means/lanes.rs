//! All the pairs of a wide top k at once, in time linear in the arms.
//!
//! While the undecided arms have equal shares and one baseline, the log wealth of one against
//! another is a part from each. Two selections then test every pair.

#[cfg(test)]
mod tests;

use super::bet::{BOLDEST, Wager, penalised};
use crate::engine::Roster;
use crate::engine::model::Model;
use crate::evidence::Dealing;
use crate::evidence::means::log_wealth;
use crate::stats::Summary;

/// Rung `j` of the ladder of stakes is `2^j` over four deviations, and has the capital
/// `RUNG_CAPITAL / (RUNG_SPREAD + j^2)`. These total less than 1.
const RUNG_SPREAD: f64 = 9.0;
const RUNG_CAPITAL: f64 = 0.95;

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Lane {
    /// Whether the arm is in the answer, once that is decided for good.
    pub place: Option<bool>,
    /// Its rewards less each block's baseline.
    residuals: Summary,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Lanes {
    /// One for each arm, or none unless the question is a wide top k.
    pub lanes: Vec<Lane>,
    /// The log wealth that a pair needs, and the periods that came too early to count.
    threshold: f64,
    pub void_periods: usize,
    /// The pulls that each arm was expected to get of the blocks that count.
    exposure: f64,
    /// The deviation of a reward, as it seemed before the first of them.
    deviation: f64,
    /// The least and the greatest residual that they allowed.
    reach: [f64; 2],
}

impl Lanes {
    /// Makes every arm in play undecided, on this `grant` of delta.
    pub(super) fn restart(&mut self, roster: &Roster, grant: u32, void_periods: usize) {
        let (top, arms) = (roster.goal.top, roster.in_play().count());
        let lane = |arm: usize| -> Lane {
            Lane {
                place: (!roster.is_in_play(arm) || arms == top).then_some(roster.is_in_play(arm)),
                residuals: Summary::EMPTY,
            }
        };
        *self = Self {
            lanes: (0..roster.arms()).map(lane).collect(),
            threshold: (top as f64 * (arms - top).max(1) as f64).ln()
                - roster.errors.log_grant(grant),
            void_periods,
            ..Self::default()
        };
    }

    fn undecided(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.lanes.len()).filter(|&arm| self.lanes[arm].place.is_none())
    }

    /// Takes in the `index`-th period, which `model` has not read, if it gave every undecided arm
    /// the same share.
    pub(super) fn settle(
        &mut self,
        wager: &Wager<'_>,
        index: usize,
        model: &Model,
        roster: &Roster,
    ) {
        let (period, scale) = (&wager.period, model.present());
        let share = self
            .undecided()
            .next()
            .and_then(|arm| period.cell(arm))
            .map(|cell| cell.share);
        let is_even = self
            .undecided()
            .all(|arm| period.cell(arm).map(|cell| cell.share) == share);
        let counts =
            is_even && index >= self.void_periods && period.dealing == Dealing::Independent;
        let variance = wager.variance(
            scale.restore(scale.restore(model.prior.variance)),
            model.rewards,
        );
        let Some(share) = share.filter(|_| counts && period.missing.is_none() && scale.is_set())
        else {
            return;
        };
        let means = self.undecided().map(|arm| model.belief(arm).mean);
        let mut baseline = scale.reward(means.sum::<f64>() / self.undecided().count() as f64);
        if let Some((low, high)) = wager.range() {
            baseline = baseline.max(low).min(high);
            self.reach = [
                self.reach[0].min(low - baseline),
                self.reach[1].max(high - baseline),
            ];
        }
        for cell in period.cells.iter().filter(|cell| cell.rewards.count() > 0) {
            let (rewards, residuals) = (&cell.rewards, &mut self.lanes[cell.arm].residuals);
            residuals.merge(&Summary::from_moments(
                rewards.count(),
                rewards.mean_above(baseline),
                rewards.sum_of_squares(),
            ));
        }
        if self.exposure == 0.0 {
            self.deviation = variance.sqrt();
        }
        self.exposure += share * period.pulls as f64;
        self.judge(wager, variance, roster);
    }

    fn judge(&mut self, wager: &Wager<'_>, variance: f64, roster: &Roster) {
        // The rung that a pair is likeliest to win on now.
        let rung_of = |stake: f64| -> f64 { (4.0 * self.deviation * stake).log2() };
        let (penalty, shape) = wager.range().map_or(wager.penalties(), |_| (0.5, 0.0));
        let best =
            ((3.0 + self.threshold) / ((2.0 * penalty * variance + shape) * self.exposure)).sqrt();
        let rung = rung_of(best)
            .round()
            .min(rung_of(BOLDEST / self.reach[1].max(-self.reach[0]).abs()).floor());
        let needed = self.threshold - (RUNG_CAPITAL / (RUNG_SPREAD + rung * rung)).ln();
        let stake = rung.exp2() / (4.0 * self.deviation);
        // An arm's part of a bet on it, or with a negative sign against it, helped by `slack`.
        let part = |lanes: &Self, arm: usize, sign: f64, slack: f64| -> f64 {
            let (residuals, [least, greatest]) = (&lanes.lanes[arm].residuals, lanes.reach);
            match wager.range() {
                Some(_) => {
                    log_wealth(residuals, 0.0, sign * stake, least, greatest)
                        + stake * slack * lanes.exposure
                }
                None => {
                    penalised(residuals, -sign * slack, sign * stake, penalty)
                        - 0.5 * stake * (stake * shape) * residuals.weight()
                }
            }
        };
        // The undecided arms from the highest part down.
        let ranked = |lanes: &Self, sign: f64, slack: f64| -> Vec<(f64, usize)> {
            let mut parts: Vec<(f64, usize)> = lanes
                .undecided()
                .map(|arm| (part(lanes, arm, sign, slack), arm))
                .collect();
            parts.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
            parts
        };
        let accepted = self
            .lanes
            .iter()
            .filter(|lane| lane.place == Some(true))
            .count();
        let mut seats = roster
            .goal
            .top
            .saturating_sub(accepted)
            .clamp(1, self.undecided().count());

        // An arm is rejected once as many arms as there are seats have beaten it outright.
        let strongest = ranked(self, 1.0, 0.0);
        for &(_, arm) in &strongest[seats..] {
            if strongest[seats - 1].0 + part(self, arm, -1.0, 0.0) >= needed {
                self.lanes[arm].place = Some(false);
            }
        }
        // It is accepted once it is within epsilon of as many others as have to be left out.
        let slack = 0.5 * roster.goal.epsilon;
        let (strongest, weakest) = (ranked(self, 1.0, slack), ranked(self, -1.0, slack));
        if let Some(last) = weakest.len().checked_sub(seats + 1) {
            for &(won, arm) in &strongest[..seats] {
                let is_counted = part(self, arm, -1.0, slack) >= weakest[last].0;
                if won + weakest[last + usize::from(is_counted)].0 >= needed {
                    (self.lanes[arm].place, seats) = (Some(true), seats - 1);
                }
            }
        }
        if seats == 0 || seats == self.undecided().count() {
            self.lanes
                .iter_mut()
                .for_each(|lane| _ = lane.place.get_or_insert(seats > 0));
        }
    }

    pub(super) fn is_intact(&self, roster: &Roster) -> bool {
        let accepted = self
            .lanes
            .iter()
            .filter(|lane| lane.place == Some(true))
            .count();
        self.lanes.is_empty()
            || self.lanes.len() == roster.arms()
                && (accepted..=accepted + self.undecided().count()).contains(&roster.goal.top)
                && self.lanes.iter().all(|lane| lane.residuals.is_intact())
    }
}
