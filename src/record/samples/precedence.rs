//! What the rounds that two arms shared prove about the gap between their quantiles.
//!
//! There are two tests. The *ranks* test is valid for any two arms that do not drift. The *bet*
//! is valid under any drift that keeps one arm ahead at every quantile. A claim needs both.

use super::ranks::{CountBet, Quantile, first_count, mixed, stakes};
use super::{MOST_PER_ROUND, Samples};
use crate::instance::Setting;
use crate::numeric::increasing_root;

/// The point that the bet splits rewards at is renewed when the rounds have grown by this part.
const STAGE_GROWTH: usize = 4;

/// One arm of a duel.
#[derive(Clone, Debug, Default)]
struct Hand {
    per_round: usize,
    /// In the order of the rounds.
    rewards: Vec<f64>,
    /// The same, to be reordered.
    sorted: Vec<f64>,
}

impl Hand {
    fn unsort(&mut self) -> &mut [f64] {
        self.sorted.clone_from(&self.rewards);
        &mut self.sorted
    }

    /// How many rewards of each round are above `point`.
    fn above(&self, rounds: std::ops::Range<usize>, point: f64) -> impl Iterator<Item = usize> {
        let rewards = &self.rewards[rounds.start * self.per_round..rounds.end * self.per_round];
        (rewards.chunks(self.per_round))
            .map(move |round| round.iter().filter(|&&it| it > point).count())
    }
}

/// Rounds in which the bet splits at one point, which the earlier rounds chose.
#[derive(Clone, Debug)]
struct Stage {
    rounds: std::ops::Range<usize>,
    point: f64,
}

/// The claim that one arm, the *leader*, is ahead of a *rival*. It keeps its buffers from one
/// pair to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct Precedence {
    leader: Hand,
    rival: Hand,
    stages: Vec<Stage>,
}

impl Precedence {
    /// Takes up a pair. A missing result counts against the claim.
    pub(crate) fn load(&mut self, samples: &Samples, leader: usize, rival: usize) -> &mut Self {
        let (ahead, behind) = (&samples.arms[leader], &samples.arms[rival]);
        ahead.gather(
            behind,
            samples.finished,
            f64::NEG_INFINITY,
            &mut self.leader.rewards,
        );
        behind.gather(
            ahead,
            samples.finished,
            f64::INFINITY,
            &mut self.rival.rewards,
        );
        (self.leader.per_round, self.rival.per_round) = (ahead.per_round(), behind.per_round());
        self
    }

    /// Puts the rewards on another scale, by a function that never falls.
    pub(super) fn rescale(&mut self, scale: impl Fn(f64) -> f64) -> &mut Self {
        let rewards = self
            .leader
            .rewards
            .iter_mut()
            .chain(&mut self.rival.rewards);
        rewards.for_each(|reward| *reward = scale(*reward));
        self
    }

    /// Whether the leader's quantile is proved to exceed the rival's by more than `lead`, at
    /// `odds` to 1.
    pub(crate) fn proves(&mut self, setting: Setting, lead: f64, odds: f64) -> bool {
        if self.leader.rewards.is_empty() {
            return false;
        }
        let quantile = Quantile::of(setting);
        let bets = self.count_bets(quantile);
        if self.wealth_at_midpoint(quantile, &bets, lead) < odds
            || self.lead_by_ranks(&bets, odds) <= lead
        {
            return false;
        }
        setting.is_stationary() || self.plan_stages(quantile).bet(lead) >= odds
    }

    /// The greatest lead that is proved at `odds` to 1.
    pub(super) fn least_lead(&mut self, setting: Setting, odds: f64) -> f64 {
        let quantile = Quantile::of(setting);
        let by_ranks = self.lead_by_ranks(&self.count_bets(quantile), odds);
        if by_ranks == f64::NEG_INFINITY || setting.is_stationary() {
            return by_ranks;
        }
        self.plan_stages(quantile);
        let shortfall = |lead: f64| -> f64 { odds - self.bet(lead) };
        if shortfall(by_ranks) < 0.0 {
            by_ranks
        } else if shortfall(f64::MIN) < 0.0 {
            increasing_root(f64::MIN, by_ranks, shortfall)
        } else {
            f64::NEG_INFINITY
        }
    }

    fn count_bets(&self, quantile: Quantile) -> [CountBet; 2] {
        let Self { leader, rival, .. } = self;
        [
            CountBet::on_few(quantile, leader.rewards.len(), leader.per_round),
            CountBet::on_many(quantile, rival.rewards.len(), rival.per_round),
        ]
    }

    /// The ranks test has to win wherever the quantiles lie. Trying one likely place first spares
    /// most of the sorting.
    fn wealth_at_midpoint(
        &mut self,
        quantile: Quantile,
        [few, many]: &[CountBet; 2],
        lead: f64,
    ) -> f64 {
        let Self { leader, rival, .. } = self;
        let middle = quantile
            .select(leader.unsort())
            .midpoint(quantile.select(rival.unsort()) + lead);
        let at_most = leader.rewards.iter().filter(|&&reward| reward <= middle);
        let below = rival
            .rewards
            .iter()
            .filter(|&&reward| reward + lead < middle);
        few.wealth_with(at_most.count(), many, below.count())
    }

    /// The least lead among the places of the two quantiles that the bets have not ruled out.
    fn lead_by_ranks(&mut self, [few, many]: &[CountBet; 2], odds: f64) -> f64 {
        self.leader.unsort().sort_unstable_by(f64::total_cmp);
        self.rival.unsort().sort_unstable_by(f64::total_cmp);
        let (leader, rival) = (&self.leader.sorted, &self.rival.sorted);
        let wins = |at_most: usize, below: usize| -> bool {
            few.wealth_with(at_most, many, below) >= odds
        };
        // Each arm's own rewards rule out the leader's lowest places, and the rival's highest.
        let lowest = first_count(leader.len(), |at_most| !wins(at_most, 0));
        let highest = first_count(rival.len(), |below| wins(leader.len(), below));
        if !(1..=leader.len()).contains(&lowest) || !(1..=rival.len()).contains(&highest) {
            return f64::NEG_INFINITY;
        }
        let (mut below, mut least) = (
            first_count(highest, |below| wins(lowest, below)).max(1),
            f64::INFINITY,
        );
        for at_most in lowest..=leader.len() {
            while below < highest && !wins(at_most, below) {
                below += 1;
            }
            // The logarithms of two zeros have no difference.
            let lead = leader[at_most - 1] - rival[below.min(highest) - 1];
            least = least.min(lead.max(f64::NEG_INFINITY));
            if below >= highest {
                break;
            }
        }
        least
    }

    fn plan_stages(&mut self, quantile: Quantile) -> &Self {
        let Self {
            leader,
            rival,
            stages,
        } = self;
        let (rounds, mut start) = (leader.rewards.len() / leader.per_round, 1);
        stages.clear();
        leader.unsort();
        rival.unsort();
        while start < rounds {
            let so_far = |hand: &mut Hand| -> f64 {
                quantile.select(&mut hand.sorted[..start * hand.per_round])
            };
            let point = so_far(leader).midpoint(so_far(rival));
            let end = rounds.min(start + start.div_ceil(STAGE_GROWTH));
            stages.push(Stage {
                rounds: start..end,
                point,
            });
            start = end;
        }
        self
    }

    /// The wealth of betting, round by round, that more of the leader's rewards than of the
    /// rival's are above the point, after allowing for `lead`. It falls as `lead` grows.
    fn bet(&self, lead: f64) -> f64 {
        let Self { leader, rival, .. } = self;
        let mut tally = [[0_u32; MOST_PER_ROUND + 1]; MOST_PER_ROUND + 1];
        for Stage { rounds, point } in &self.stages {
            let own = leader.above(rounds.clone(), point + lead / 2.0);
            let others = rival.above(rounds.clone(), point - lead / 2.0);
            own.zip(others)
                .for_each(|(own, other)| tally[own][other] += 1);
        }
        mixed(stakes().map(|stake| {
            let (fraction, mut log_growth) = ((stake / 2.0).tanh(), 0.0);
            for (own, row) in tally.iter().enumerate() {
                for (other, &rounds) in row.iter().enumerate().filter(|(_, rounds)| **rounds > 0) {
                    let edge = own as f64 / leader.per_round as f64
                        - other as f64 / rival.per_round as f64;
                    log_growth += f64::from(rounds) * (fraction * edge).ln_1p();
                }
            }
            log_growth.exp()
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::instance::Problem;
    use proptest::prelude::*;

    fn duel(rounds: impl IntoIterator<Item = (f64, f64)>) -> Precedence {
        let mut duel = Precedence::default();
        (duel.leader.rewards, duel.rival.rewards) = rounds.into_iter().unzip();
        (duel.leader.per_round, duel.rival.per_round) = (1, 1);
        duel
    }

    fn quantile(level: f64) -> Quantile {
        Quantile::of(Problem::new(2).quantile(level).setting().unwrap())
    }

    #[test]
    fn the_bet_is_exactly_fair_when_only_the_order_decides() {
        const ROUNDS: u32 = 10;
        let wealth = |orders: u32| -> f64 {
            let round = |round: u32| -> (f64, f64) {
                let (low, high) = (f64::from(round % 3), f64::from(3 + round % 4));
                if orders >> round & 1 == 0 {
                    (low, high - 2.0)
                } else {
                    (high, low - 2.0)
                }
            };
            duel((0..ROUNDS).map(round))
                .plan_stages(quantile(0.5))
                .bet(2.0)
        };
        let mean = (0..1 << ROUNDS).map(wealth).sum::<f64>() / f64::from(1 << ROUNDS);
        assert!(
            (mean - 1.0).abs() < 1e-9 && wealth(u32::MAX) > 20.0,
            "{mean}"
        );
    }

    proptest! {
        #[test]
        fn the_least_lead_is_that_of_a_search_over_all_places(
            rounds in prop::collection::vec((0..9_u8, 0..9_u8), 0..50),
            level in 0.2..0.8_f64,
            odds in 1.5..40.0_f64,
        ) {
            let mut duel = duel(rounds.iter().map(|&(a, b)| (a.into(), b.into())));
            let bets = duel.count_bets(quantile(level));
            let places = || (0..9).map(f64::from).chain([-1e9, 1e9]);
            let mut least = f64::INFINITY;
            for (own, other) in places().flat_map(|own| places().map(move |other| (own, other))) {
                let at_most = duel.leader.rewards.iter().filter(|&&it| it <= own).count();
                let below = duel.rival.rewards.iter().filter(|&&it| it < other).count();
                if bets[0].wealth_with(at_most, &bets[1], below) < odds {
                    least = least.min(own - other);
                }
            }
            prop_assert_eq!(duel.lead_by_ranks(&bets, odds).max(-99.0), least.max(-99.0));
        }
    }
}
