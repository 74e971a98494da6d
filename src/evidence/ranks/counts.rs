//! Evidence about a quantile, from how many rewards lie below it.
//!
//! `docs/proofs/quantiles.md` shows that each wealth here is a supermartingale.

use crate::concentration::kl;
use crate::instance::Setting;
use crate::numeric::first_integer;
use std::array::from_fn;

/// The stakes halve from the largest. The least suits a run of the greatest length.
const STAKES: usize = 14;
const LARGEST_STAKE: f64 = 4.0;

/// Each stake has this part of the capital of the one before.
const DECAY: f64 = 0.8;

/// The part of a pair's capital that bets on each arm alone. The rest bets on both at once.
const ALONE: f64 = 0.15;

/// A number for each stake.
type Ladder = [f64; STAKES];

/// In log-odds.
pub(super) fn stakes() -> Ladder {
    from_fn(|step| LARGEST_STAKE / f64::from(1 << step))
}

/// The wealth of a capital of 1, from the growth at each stake.
pub(super) fn mixed(growth: Ladder) -> f64 {
    let spread = |later: f64, growth: &f64| -> f64 { growth + DECAY * later };
    growth.iter().rev().fold(0.0, spread) / [1.0; STAKES].iter().fold(0.0, spread)
}

/// The quantile that arms are judged by, among rewards in the search's sign.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quantile {
    /// Of the user's own rewards.
    level: f64,
    is_mirrored: bool,
}

impl Quantile {
    pub(crate) fn of(setting: Setting) -> Self {
        let problem = setting.problem();
        Self {
            level: problem.quantile_level().unwrap_or(0.5),
            is_mirrored: problem.is_minimizing(),
        }
    }

    /// The one that this `share` of the rewards lie below.
    pub(super) fn above(share: f64) -> Self {
        Self {
            level: share,
            is_mirrored: false,
        }
    }

    /// The share of the rewards that lie below it.
    pub(super) fn share_below(&self) -> f64 {
        if self.is_mirrored {
            1.0 - self.level
        } else {
            self.level
        }
    }

    /// The place of the sample quantile among `count` sorted rewards, at least one. As the user
    /// sees them, it is the least that the level's share do not exceed.
    pub(super) fn place(&self, count: usize) -> usize {
        // 0.07 times 100 is a hair above 7.
        let wanted = self.level * count as f64 * (1.0 - 2.0 * f64::EPSILON);
        let rank = (wanted.ceil() as usize).clamp(1, count);
        if self.is_mirrored {
            count - rank
        } else {
            rank - 1
        }
    }

    /// The most nats that any stake wins when so many of `count` rewards are `below` a point. That
    /// is their divergence from the quantile's share, times `count`.
    pub(super) fn most_won(&self, below: usize, count: usize) -> f64 {
        count as f64 * kl(below as f64 / count as f64, self.share_below())
    }

    /// The sample quantile of some rewards, which it reorders.
    pub(super) fn select(&self, rewards: &mut [f64]) -> f64 {
        ranked(rewards, self.place(rewards.len()))
    }
}

/// The reward at this place from the lowest. It reorders them.
pub(super) fn ranked(rewards: &mut [f64], place: usize) -> f64 {
    *rewards.select_nth_unstable_by(place, f64::total_cmp).1
}

/// A bet on how many of an arm's rewards lie below some point.
#[derive(Clone, Copy, Debug)]
pub(super) struct CountBet {
    /// What each reward below adds to the log of the growth, and what they all cost.
    gains: Ladder,
    prices: Ladder,
}

impl CountBet {
    /// That the quantile is above the point, so that few of `count` rewards are at or below it.
    pub(super) fn on_few(quantile: Quantile, count: usize) -> Self {
        Self::new(quantile, count, -1.0)
    }

    /// That the quantile is below the point, so that many of `count` rewards are below it too.
    pub(super) fn on_many(quantile: Quantile, count: usize) -> Self {
        Self::new(quantile, count, 1.0)
    }

    fn new(quantile: Quantile, count: usize, sign: f64) -> Self {
        let (gains, share) = (stakes().map(|stake| stake * sign), quantile.share_below());
        let prices = gains.map(|gain| count as f64 * (share * gain.exp_m1()).ln_1p());
        Self { gains, prices }
    }

    fn log_growth(&self, below: usize) -> Ladder {
        from_fn(|step| self.gains[step] * below as f64 - self.prices[step])
    }

    pub(super) fn wealth(&self, below: usize) -> f64 {
        mixed(self.log_growth(below).map(f64::exp))
    }

    /// The wealth of this bet together with one on another arm.
    pub(super) fn wealth_with(&self, below: usize, other: &Self, other_below: usize) -> f64 {
        let (own, others) = (self.log_growth(below), other.log_growth(other_below));
        mixed(from_fn(|step| {
            let alone = own[step].exp() + others[step].exp();
            ALONE * alone + (1.0 - 2.0 * ALONE) * (own[step] + others[step]).exp()
        }))
    }
}

/// The least count up to `most` for which `holds`, which stays true once it is, or one more.
pub(super) fn first_count(most: usize, mut holds: impl FnMut(usize) -> bool) -> usize {
    let first = first_integer(most as u64 + 1, |next| holds(next as usize - 1));
    first.map_or(most + 1, |next| next as usize - 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::ln_choose;

    #[test]
    fn every_bet_is_exactly_fair_at_the_true_quantile() {
        for (level, is_mirrored) in [(0.5, false), (0.9, false), (0.9, true)] {
            let quantile = Quantile { level, is_mirrored };
            let share = if is_mirrored { 1.0 - level } else { level };
            let mean = |count: i32, wealth: &dyn Fn(usize) -> f64| -> f64 {
                let chance = |below: i32| -> f64 {
                    ln_choose(count as _, below as _).exp()
                        * share.powi(below)
                        * (1.0 - share).powi(count - below)
                };
                (0..=count)
                    .map(|below| chance(below) * wealth(below as usize))
                    .sum()
            };
            let (few, many) = (
                CountBet::on_few(quantile, 12),
                CountBet::on_many(quantile, 36),
            );
            let together = mean(12, &|own| {
                mean(36, &|other| few.wealth_with(own, &many, other))
            });
            for wealth in [
                mean(12, &|own| few.wealth(own)),
                mean(36, &|own| many.wealth(own)),
                together,
            ] {
                assert!((wealth - 1.0).abs() < 1e-9, "{wealth}");
            }
        }
    }

    /// The mean wealth of the ranks test, where each pull is the leader's with the chance `share`, and
    /// has each arm's own chance of a reward below the point.
    fn mean_wealth(share: f64, pulls: &[[f64; 2]], counts: [[usize; 2]; 2]) -> f64 {
        let Some((chances, later)) = pulls.split_first() else {
            let ([[own, at_most], [others, below]], median) = (counts, Quantile::above(0.5));
            let many = CountBet::on_many(median, others);
            return CountBet::on_few(median, own).wealth_with(at_most, &many, below);
        };
        let branch = |(side, is_below): (usize, usize)| -> f64 {
            let mut counts = counts;
            counts[side] = [counts[side][0] + 1, counts[side][1] + is_below];
            [share, 1.0 - share][side]
                * [1.0 - chances[side], chances[side]][is_below]
                * mean_wealth(share, later, counts)
        };
        [(0, 0), (0, 1), (1, 0), (1, 1)].map(branch).iter().sum()
    }

    #[test]
    fn the_ranks_test_is_fair_to_pooled_medians_however_they_drift_and_cross() {
        let mean = |pulls: &[[f64; 2]]| mean_wealth(0.5, pulls, [[0; 2]; 2]);
        for [early, late] in [
            [[0.1, 0.9], [0.9, 0.1]],
            [[0.0, 0.3], [1.0, 0.7]],
            [[0.5; 2]; 2],
        ] {
            assert!(mean(&[early, early, early, late, late, late]) <= 1.0 + 1e-9);
        }
        // It gains when the leader's pooled median is above the point, or the rival's below it.
        assert!(mean(&[[0.3, 0.5]; 6]) > 1.1 && mean(&[[0.5, 0.7]; 6]) > 1.1);
    }
}
