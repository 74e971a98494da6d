//! What the periods that two arms shared prove about the gap between their quantiles.
//!
//! There are two tests. The *ranks* test is valid for any two arms that do not drift. The *bet*
//! is valid under any drift that keeps one arm ahead at every quantile. A claim needs both.

use super::counts::{CountBet, Quantile, first_count, mixed, stakes};
use crate::evidence::{Dealing, History};
use crate::instance::Setting;
use crate::numeric::increasing_root;
use std::ops::Range;

/// The point that the bet splits rewards at is renewed when they have grown by one part in this many.
const STAGE_GROWTH: usize = 4;

/// One arm of a pair.
#[derive(Clone, Debug, Default)]
struct Hand {
    /// In the order of issue.
    rewards: Vec<f64>,
    /// The same, to be reordered.
    sorted: Vec<f64>,
}

impl Hand {
    fn unsort(&mut self) -> &mut [f64] {
        self.sorted.clone_from(&self.rewards);
        &mut self.sorted
    }
}

/// A period in which the two arms had equal shares.
#[derive(Clone, Debug)]
struct Stage {
    /// The places of the leader's rewards, and of the rival's.
    places: [Range<usize>; 2],
    /// Where the bet splits them, which earlier periods chose. It is NaN if there were none.
    point: f64,
    /// Whether the two arms' rewards come in pairs, one from each round.
    is_in_rounds: bool,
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
    /// Takes up the leader and the rival in some `periods`. A missing result counts against the claim.
    pub(crate) fn load(
        &mut self,
        history: &History,
        arms: [usize; 2],
        periods: Range<usize>,
    ) -> &mut Self {
        let mut hands = [&mut self.leader.rewards, &mut self.rival.rewards];
        hands.iter_mut().for_each(|hand| hand.clear());
        self.stages.clear();
        for (period, sides) in history.shared_samples(arms, periods) {
            let places = [(0, f64::NEG_INFINITY), (1, f64::INFINITY)].map(|(side, worst)| {
                let (hand, (cell, rewards)) = (&mut hands[side], sides[side]);
                let start = hand.len();
                hand.extend_from_slice(rewards);
                hand.extend(period.is_short(cell).then_some(worst));
                start..hand.len()
            });
            if period.dealing != Dealing::Shuffled && sides[0].0.share == sides[1].0.share {
                let (point, is_in_rounds) = (f64::NAN, period.dealing != Dealing::Independent);
                self.stages.push(Stage {
                    places,
                    point,
                    is_in_rounds,
                });
            }
        }
        self
    }

    /// A claim about two lists of rewards, for the ranks test alone.
    pub(super) fn between(leader: &[f64], rival: &[f64]) -> Self {
        let mut pair = Self::default();
        (pair.leader.rewards, pair.rival.rewards) = (leader.to_vec(), rival.to_vec());
        pair
    }

    /// The leader's rewards and the rival's, from the periods in which they had equal shares.
    pub(super) fn even_rewards(&self) -> [Vec<f64>; 2] {
        [(&self.leader, 0), (&self.rival, 1)].map(|(hand, side)| {
            let places = self.stages.iter().map(|stage| stage.places[side].clone());
            places
                .flat_map(|places| &hand.rewards[places])
                .copied()
                .collect()
        })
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
        let quantile = Quantile::of(setting);
        self.ranks_prove(quantile, lead, odds)
            && (setting.is_stationary() || self.plan_stages(quantile).bet(quantile, lead) >= odds)
    }

    pub(super) fn ranks_prove(&mut self, quantile: Quantile, lead: f64, odds: f64) -> bool {
        if self.leader.rewards.is_empty() || self.rival.rewards.is_empty() {
            return false;
        }
        // The test has to win wherever the quantiles lie, so one likely place spares most of the work.
        let [at_most, below] = self.counts_at_midpoint(quantile, lead);
        let most = quantile.most_won(at_most, self.leader.rewards.len())
            + quantile.most_won(below, self.rival.rewards.len());
        most >= odds.ln() && {
            let bets = self.count_bets(quantile);
            bets[0].wealth_with(at_most, &bets[1], below) >= odds
                && self.lead_by_ranks(&bets, odds) > lead
        }
    }

    /// The greatest lead that is proved at `odds` to 1.
    pub(super) fn least_lead(&mut self, setting: Setting, odds: f64) -> f64 {
        let quantile = Quantile::of(setting);
        let by_ranks = self.lead_by_ranks(&self.count_bets(quantile), odds);
        if by_ranks == f64::NEG_INFINITY || setting.is_stationary() {
            return by_ranks;
        }
        self.plan_stages(quantile);
        let shortfall = |lead: f64| -> f64 { odds - self.bet(quantile, lead) };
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
            CountBet::on_few(quantile, leader.rewards.len()),
            CountBet::on_many(quantile, rival.rewards.len()),
        ]
    }

    /// The leader's rewards at or below the point between the two sample quantiles, and the rival's below it.
    fn counts_at_midpoint(&mut self, quantile: Quantile, lead: f64) -> [usize; 2] {
        let Self { leader, rival, .. } = self;
        let middle = quantile
            .select(leader.unsort())
            .midpoint(quantile.select(rival.unsort()) + lead);
        let at_most = leader.rewards.iter().filter(|&&reward| reward <= middle);
        let below = rival
            .rewards
            .iter()
            .filter(|&&reward| reward + lead < middle);
        [at_most.count(), below.count()]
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
        let (mut point, mut due) = (f64::NAN, 0);
        leader.unsort();
        rival.unsort();
        for stage in stages {
            let [own, others] = [0, 1].map(|side| stage.places[side].start);
            if own.min(others) > 0 && own + others >= due {
                let own_quantile = quantile.select(&mut leader.sorted[..own]);
                point = own_quantile.midpoint(quantile.select(&mut rival.sorted[..others]));
                due = own + others + (own + others) / STAGE_GROWTH;
            }
            stage.point = point;
        }
        self
    }

    /// The wealth of betting, pull by pull, that a reward above the point is the leader's and one
    /// below it the rival's, after allowing for `lead`. It falls as `lead` grows.
    fn bet(&self, quantile: Quantile, lead: f64) -> f64 {
        // For each arm, its rewards at or below the point, and above it; and the rounds in which
        // only that arm's was above.
        let (mut tally, mut rounds) = ([[0.0; 2]; 2], [0.0; 2]);
        for stage in self.stages.iter().filter(|stage| !stage.point.is_nan()) {
            let sides =
                [(&self.leader, 0, 0.5), (&self.rival, 1, -0.5)].map(|(hand, side, sign)| {
                    let point = stage.point + sign * lead;
                    hand.rewards[stage.places[side].clone()]
                        .iter()
                        .map(move |&reward| reward > point)
                });
            if stage.is_in_rounds {
                let [own, others] = sides;
                for (_, other) in own.zip(others).filter(|(own, other)| own != other) {
                    rounds[usize::from(other)] += 1.0;
                }
                continue;
            }
            for (tally, side) in tally.iter_mut().zip(sides) {
                let (count, above) = (side.len(), side.filter(|&is_above| is_above).count());
                *tally = [tally[0] + (count - above) as f64, tally[1] + above as f64];
            }
        }
        let below = quantile.share_below();
        mixed(stakes().map(|stake| {
            let in_rounds = rounds[0] * (stake / (1.0 + stake)).ln_1p() - rounds[1] * stake.ln_1p();
            let stake = stake / (1.0 + stake * below.max(1.0 - below));
            let won = |[low, high]: [f64; 2], stake: f64| -> f64 {
                low * (stake * (below - 1.0)).ln_1p() + high * (stake * below).ln_1p()
            };
            (won(tally[0], stake) + won(tally[1], -stake) + in_rounds).exp()
        }))
    }
}

#[cfg(test)]
mod tests {
    mod claims;

    use super::*;
    use crate::instance::Problem;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    /// A period for each pull, which is the leader's or the rival's.
    fn pair(pulls: impl IntoIterator<Item = (bool, f64)>) -> Precedence {
        let mut pair = Precedence::default();
        for (is_leader, reward) in pulls {
            let [own, others] = [&pair.leader, &pair.rival].map(|hand| hand.rewards.len());
            let hand = if is_leader {
                &mut pair.leader
            } else {
                &mut pair.rival
            };
            hand.rewards.push(reward);
            let places = [
                own..pair.leader.rewards.len(),
                others..pair.rival.rewards.len(),
            ];
            pair.stages.push(Stage {
                places,
                point: f64::NAN,
                is_in_rounds: false,
            });
        }
        pair
    }

    fn quantile(level: f64) -> Quantile {
        Quantile::of(Problem::new(2).quantile(level).setting().unwrap())
    }

    #[test]
    fn the_bet_is_exactly_fair_when_only_the_draws_decide() {
        const PULLS: u32 = 12;
        let mean_wealth = |true_lead: f64| -> f64 {
            let wealth = |draws: u32| -> f64 {
                let pull = |pull: u32| -> (bool, f64) {
                    let is_leader = draws >> pull & 1 == 1;
                    (
                        is_leader,
                        f64::from(pull * 5 % 7) + true_lead * f64::from(is_leader),
                    )
                };
                pair((0..PULLS).map(pull))
                    .plan_stages(quantile(0.7))
                    .bet(quantile(0.7), 2.0)
            };
            (0..1 << PULLS).map(wealth).sum::<f64>() / f64::from(1 << PULLS)
        };
        assert!((mean_wealth(2.0) - 1.0).abs() < 1e-9 && mean_wealth(4.0) > 1.1);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_least_lead_is_that_of_a_search_over_all_places(
            rounds in prop::collection::vec((0..9_u8, 0..9_u8), 0..50),
            level in 0.2..0.8_f64,
            odds in 1.5..40.0_f64,
        ) {
            let mut duel = pair(rounds.iter().flat_map(|&(a, b)| [(true, a.into()), (false, b.into())]));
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
