//! The top k: every arm still in doubt is in every block, until it is accepted or rejected.
//!
//! All pairs bet with one weight, so the winnings of one arm against another are a part from each.
//! Two selections then test every pair, in time linear in the arms.

use super::estimates::Estimates;
use super::pace::Pace;
use super::wager::{BOLDEST, Wager};
use crate::blocks::Books;
use crate::confidence::RewardModel;
use crate::record::{Cell, log_wealth};
use crate::stats::Summary;

/// Rung `j` of the ladder of stakes is `TYPICAL_STAKE * 2^j` in the race's unit, and has the weight
/// `RUNG_WEIGHT / (RUNG_SPREAD + j^2)`. The weights total less than 1.
const TYPICAL_STAKE: f64 = 0.25;
const RUNG_SPREAD: f64 = 9.0;
const RUNG_WEIGHT: f64 = 0.95;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Fate {
    Rejected,
    #[default]
    Open,
    Accepted,
}

/// One arm's part in the bets.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Lane {
    fate: Fate,
    /// Its rewards less each block's baseline, scaled down as far as its share was above the least.
    /// For normal rewards, the sum of those in each block.
    residuals: Summary,
    /// The sum of the squares of those scales.
    weight: f64,
    /// For normal rewards, each of those sums times its block's rounds.
    cross: f64,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Seating {
    lanes: Vec<Lane>,
    /// The logarithm of each pair's capital.
    capital: f64,
    /// The pulls that the blocks so far were expected to give at the least share, and their squares.
    exposure: f64,
    squared_exposures: f64,
    /// The `weight` of a lane that always had the greatest share.
    least_weight: f64,
    /// The least and the greatest residual that the blocks so far allowed.
    least: f64,
    greatest: f64,
    #[cfg_attr(feature = "serde", serde(skip))]
    scores: Vec<(f64, usize)>,
}

impl Seating {
    pub(super) fn reset(&mut self, books: &Books, capital: f64) {
        let (top, arms) = (books.goal.top, books.in_play().count());
        let lane = |arm: usize| -> Lane {
            let fate = match (books.is_in_play(arm), arms > top) {
                (false, _) => Fate::Rejected,
                (true, true) => Fate::Open,
                (true, false) => Fate::Accepted,
            };
            Lane {
                fate,
                ..Lane::default()
            }
        };
        self.least_weight = 0.0;
        self.lanes.clear();
        self.lanes.extend((0..books.arms()).map(lane));
        self.capital = capital - (top as f64 * arms.saturating_sub(top).max(1) as f64).ln();
        (
            self.exposure,
            self.squared_exposures,
            self.least,
            self.greatest,
        ) = (0.0, 0.0, 0.0, 0.0);
    }

    pub(super) fn fate(&self, arm: usize) -> Fate {
        self.lanes[arm].fate
    }

    pub(super) fn having(&self, fate: Fate) -> impl Iterator<Item = usize> + Clone {
        (0..self.lanes.len()).filter(move |&arm| self.fate(arm) == fate)
    }

    /// Adds a block to the lanes, if it gave every open arm a share.
    pub(super) fn settle(&mut self, wager: &Wager, pace: &mut Pace) {
        let Wager {
            block,
            model,
            estimates,
            books,
            ..
        } = *wager;
        let open = block
            .cells
            .iter()
            .filter(|cell| self.fate(cell.arm) == Fate::Open);
        let (arms, least, greatest) =
            open.clone()
                .fold((0, 1.0_f64, 0.0_f64), |(arms, least, greatest), cell| {
                    (arms + 1, least.min(cell.share), greatest.max(cell.share))
                });
        let is_fit = arms == self.having(Fate::Open).count()
            && (model != RewardModel::Gaussian || least == greatest)
            && !block.is_ragged();
        let Some(level) = estimates
            .level
            .filter(|_| is_fit && arms > 0 && estimates.unit > 0.0)
        else {
            return;
        };
        let effects = open.clone().map(|cell| estimates.belief(cell.arm).mean);
        let mut baseline = level + estimates.unit * effects.sum::<f64>() / arms as f64;
        if let Some((low, high)) = wager.range() {
            baseline = baseline.max(low).min(high);
            self.least = self.least.min(low - baseline);
            self.greatest = self.greatest.max(high - baseline);
        } else {
            // In whole rounds the baseline cancels exactly, so it may come from the block itself.
            baseline += open
                .map(|cell| cell.rewards.mean_above(baseline))
                .sum::<f64>()
                / arms as f64;
        }
        let exposure = block.pulls as f64 * least;
        for Cell {
            arm,
            share,
            rewards,
        } in &block.cells
        {
            let (lane, scale) = (&mut self.lanes[*arm], (least / share).min(1.0));
            let residual = scale * estimates.scaled(rewards.mean_above(baseline));
            if model == RewardModel::Gaussian {
                lane.residuals.push(residual * exposure);
                lane.cross += residual * exposure * exposure;
            } else if rewards.count() > 0 {
                let spread = scale * estimates.scaled(rewards.sum_of_squares().sqrt());
                (lane.residuals).merge(&Summary::from_moments(
                    rewards.count(),
                    residual,
                    spread * spread,
                ));
            }
            lane.weight += scale * exposure;
        }
        self.exposure += exposure;
        self.squared_exposures += exposure * exposure;
        self.least_weight += exposure * least / greatest;
        if self.judge(model, estimates, books) {
            pace.cut_period(books);
        }
    }

    /// The rung that a pair is likeliest to win on now, and the nats that it has to win.
    fn stake(&self, model: RewardModel, estimates: &Estimates) -> (f64, f64) {
        let noise = estimates.noise
            * if model == RewardModel::Gaussian {
                2.0
            } else {
                1.0
            };
        let best =
            ((3.0 - self.capital) / (0.5 * noise * (self.exposure + self.least_weight))).sqrt();
        let boldest = BOLDEST * estimates.unit / self.greatest.max(-self.least);
        let rung_of = |stake: f64| -> f64 { (stake / TYPICAL_STAKE).log2() };
        let rung = rung_of(best).round().min(rung_of(boldest).floor());
        let weight = RUNG_WEIGHT / (RUNG_SPREAD + rung * rung);
        (TYPICAL_STAKE * rung.exp2(), -self.capital - weight.ln())
    }

    /// An arm's part of the winnings of a bet on it, or against it if `stake` is negative, when it
    /// is given `slack` in that direction.
    pub(super) fn winnings(
        &self,
        arm: usize,
        stake: f64,
        slack: f64,
        model: RewardModel,
        estimates: &Estimates,
    ) -> f64 {
        let Lane {
            residuals,
            weight,
            cross,
            ..
        } = &self.lanes[arm];
        let (help, sum) = (stake.abs() * slack * self.exposure, residuals.sum());
        help + match model {
            RewardModel::SubGaussian { .. } => {
                stake * (sum - 0.5 * stake * estimates.noise * weight)
            }
            RewardModel::Gaussian => {
                let shift = slack.copysign(stake);
                let squares = residuals.sum_of_squares()
                    + sum * residuals.mean()
                    + shift * (2.0 * cross + shift * self.squared_exposures);
                stake * (sum - stake * squares.max(0.0))
            }
            _ => log_wealth(
                residuals,
                0.0,
                stake,
                estimates.scaled(self.least),
                estimates.scaled(self.greatest),
            ),
        }
    }

    /// Returns whether any arm's fate was settled.
    fn judge(&mut self, model: RewardModel, estimates: &Estimates, books: &Books) -> bool {
        let (stake, needed) = self.stake(model, estimates);
        let (before, mut scores) = (
            self.having(Fate::Open).count(),
            std::mem::take(&mut self.scores),
        );
        let mut seats = books.goal.top - self.having(Fate::Accepted).count();
        // The `rank` highest winnings of the open arms end up first, and the next one after them.
        let mut rank_by = |this: &Self, stake: f64, slack: f64, rank: usize| -> [f64; 2] {
            scores.clear();
            scores.extend(
                this.having(Fate::Open)
                    .map(|arm| (this.winnings(arm, stake, slack, model, estimates), arm)),
            );
            let (higher, next, _) = scores.select_nth_unstable_by(rank, |a, b| b.0.total_cmp(&a.0));
            [
                higher
                    .iter()
                    .fold(f64::INFINITY, |least, it| least.min(it.0)),
                next.0,
            ]
        };

        // An arm is rejected once as many arms as there are seats have beaten it outright.
        let [bar, _] = rank_by(self, stake, 0.0, seats);
        let mut open = before;
        for arm in 0..self.lanes.len() {
            if self.fate(arm) == Fate::Open
                && open > seats
                && bar + self.winnings(arm, -stake, 0.0, model, estimates) >= needed
            {
                self.lanes[arm].fate = Fate::Rejected;
                open -= 1;
            }
        }
        // It is accepted once it is within epsilon of as many others as have to be left out.
        if open > seats {
            let slack = 0.5 * estimates.scaled(books.goal.epsilon);
            let [bar, next] = rank_by(self, -stake, slack, open - seats);
            rank_by(self, stake, slack, seats);
            for &(won, arm) in &scores[..seats] {
                let is_counted = self.winnings(arm, -stake, slack, model, estimates) >= bar;
                if won + if is_counted { next } else { bar } >= needed {
                    self.lanes[arm].fate = Fate::Accepted;
                    (open, seats) = (open - 1, seats - 1);
                }
            }
        }
        if seats == 0 || open == seats {
            let rest = if seats == 0 {
                Fate::Rejected
            } else {
                Fate::Accepted
            };
            (self.lanes.iter_mut().filter(|lane| lane.fate == Fate::Open))
                .for_each(|lane| lane.fate = rest);
            open = 0;
        }
        self.scores = scores;
        open < before
    }

    pub(super) fn is_intact(&self, books: &Books) -> bool {
        let [open, accepted] = [Fate::Open, Fate::Accepted].map(|fate| self.having(fate).count());
        let top = books.goal.top;
        self.lanes.len() == books.arms()
            && (0..books.arms())
                .all(|arm| books.is_in_play(arm) || self.fate(arm) == Fate::Rejected)
            && self.lanes.iter().all(|lane| lane.residuals.is_intact())
            && if open == 0 {
                accepted == top
            } else {
                accepted < top && top < accepted + open
            }
    }
}

#[cfg(test)]
mod tests;
