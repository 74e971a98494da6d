//! Spending a budget: screening, and then blocks that favour the arms whose claims are in most doubt.

use super::market::{Demand, Market};
use super::{HeadToHead, InFlight, Plan};
use crate::algorithm::SearchRng;
use crate::engine::model::{larger, smaller};
use crate::engine::tuning::tuning;
use crate::engine::{Evidence, Fold, Roster};
use crate::evidence::Dealing;
use crate::numeric::rough_log2;
use std::f64::consts::LN_2;

/// One part in this many of the budget is shared equally.
pub(crate) const SCREENING_PARTS: u64 = 5;

/// A block is one part in this many of the budget.
const BLOCK_PARTS: f64 = 32.0;

/// Towards the end it is one part in this many of what is left, so that an arm which comes back
/// late has time to prove itself; but no less than one in the second figure of the budget.
const CLOSING_PARTS: f64 = 5.0;
const FINEST_PARTS: f64 = 250.0;

/// Even then it has a pull for this many arms, since planning it looks at them all.
const CLOSING_ARMS_A_PULL: f64 = 10.0;

/// The fewest pulls in a block, but for the last.
const SHORTEST_BLOCK: f64 = 4.0;

/// A round has this many pulls for each of its arms, and at least the second figure.
const ROUND_PULLS_EACH: f64 = 4.0;
const SHORTEST_ROUND: f64 = 24.0;

/// The longest that unequal costs, or shuffling a whole block, may make a round.
const LONGEST_ROUND: f64 = 1_048_576.0;

/// After this many pulls, screening goes on in short rounds, which a simulation can draw at once.
const MOST_SHUFFLED: f64 = 16.0 * LONGEST_ROUND;

/// The most of a block's spend that goes to one arm.
const LARGEST_SHARE: f64 = 0.875;

/// A block adds at most one pull and this part to an arm's pulls, so that luck is found out early.
const GROWTH: f64 = 0.75;

/// The exploration is halfway to its greatest at this many pulls an arm.
const AMPLE_PULLS: f64 = 100.0;

/// Silent arms keep their share only while fewer than about this many others have shown their noise.
const NOISY_ARMS: f64 = 2.5;

/// With nearly all results outstanding, an edge within this many standard errors counts as none.
const BLUR: f64 = 1.5;

/// The pulls that every arm gets, whatever its rewards.
pub(in crate::engine) fn screening_pulls(roster: &Roster) -> f64 {
    let each =
        (roster.goal.limit / SCREENING_PARTS) as f64 / (roster.mean_cost() * roster.arms() as f64);
    each.floor().max(1.0)
}

/// The buffers of the planner. It has no state.
#[derive(Clone, Debug, Default)]
pub(in crate::engine) struct Spender {
    market: Market,
    rematches: Vec<usize>,
}

/// The moment of a run at which a block is planned. Amounts are in the units of the budget.
struct Stage<'a> {
    fold: &'a Fold,
    in_flight: &'a InFlight,
    length: f64,
    mean_cost: f64,
    /// The rewards that the evidence has read, and the arms in play that have any.
    rewards: f64,
    seen: f64,
}

impl Spender {
    pub(in crate::engine) fn plan(
        &mut self,
        fold: &Fold,
        in_flight: &InFlight,
        plan: &mut Plan,
        rng: &mut SearchRng,
    ) {
        let (roster, stage) = (&fold.roster, Stage::of(fold, in_flight));
        // Only a draw for each pull gives gaps in a range that hold whatever the means react to.
        let has_range = roster
            .setting
            .model()
            .is_some_and(|model| model.range().is_some());
        let is_predicted = fold.metrics[0]
            .history()
            .periods()
            .next_back()
            .is_some_and(|it| it.is_predicted);
        let has_own_draws =
            has_range && !roster.setting.is_stationary() && fold.metrics[0].means().is_some();
        plan.dealing = Dealing::Rounds;
        if !roster.setting.problem().is_in_cycles() && stage.screen(has_own_draws, plan) {
            return;
        }
        let affordable = roster.available().filter(|&arm| roster.can_afford(arm));
        if stage.rewards > stage.seen || (stage.rewards > 0.0 && in_flight.pulls > 0) {
            self.list_rematches(fold);
            let stretch = stage.demand(&self.rematches, &mut self.market);
            self.market.clear_at(stretch);
        } else {
            // Second rewards of some arms at random tell the noise from the spread of the means.
            self.market.clear();
            (affordable.clone())
                .for_each(|arm| self.market.push(Demand::fixed(arm, roster.cost(arm))));
        }
        let wants = self
            .market
            .amounts()
            .map(|(arm, amount)| (arm, amount / roster.cost(arm)));
        let (mut spend, mut wanted, mut cheapest, mut dearest) = (0.0, 0.0, f64::MAX, 0.0);
        for (arm, pulls) in wants.clone() {
            (spend, wanted) = (spend + pulls * roster.cost(arm), wanted + pulls);
            (cheapest, dearest) = (
                smaller(cheapest, roster.cost(arm)),
                larger(dearest, roster.cost(arm)),
            );
        }
        let pulls = larger((wanted / spend * stage.length).floor(), 1.0);
        let short_round = larger(ROUND_PULLS_EACH * self.market.len() as f64, SHORTEST_ROUND);
        // One pull of a dear arm must not be a large part of a round.
        let round = larger(
            short_round,
            smaller((short_round * dearest / cheapest).floor(), LONGEST_ROUND),
        );
        let round = if pulls < 2.0 * round && !roster.setting.problem().is_in_cycles() {
            pulls
        } else {
            round
        };
        plan.fill(wants, (!fold.is_even()).then_some(round), rng);
        plan.pulls = pulls as u64;
        if plan.weights.is_empty() {
            // Only amounts beyond the reach of floating point come to this.
            affordable.for_each(|arm| plan.give(arm, 1));
        }
        if is_predicted || has_own_draws && pulls >= ROUND_PULLS_EACH * plan.weights.len() as f64 {
            plan.dealing = Dealing::Independent;
        }
    }

    /// In the second half of the run, when the leader seldom changes, lists the arms that would
    /// keep it from being recommended.
    fn list_rematches(&mut self, fold: &Fold) {
        self.rematches.clear();
        if 2.0 * fold.roster.left() < fold.roster.goal.limit as f64
            && let Some((check, leader)) = HeadToHead::of(fold).zip(fold.answer.leader)
        {
            self.rematches.extend(check.always_ahead_of(leader));
        }
    }
}

impl<'a> Stage<'a> {
    fn of(fold: &'a Fold, in_flight: &'a InFlight) -> Self {
        let roster = &fold.roster;
        let (budget, left, mean_cost) =
            (roster.goal.limit as f64, roster.left(), roster.mean_cost());
        let closing = (left / CLOSING_PARTS)
            .max(budget / FINEST_PARTS)
            .max(roster.arms() as f64 / CLOSING_ARMS_A_PULL * mean_cost);
        let length = (budget / BLOCK_PARTS)
            .min(closing)
            .max(SHORTEST_BLOCK * mean_cost);
        let (rewards, seen) = match fold.metrics[0].means() {
            Some(means) => (means.model.rewards, means.model.prior.arms),
            None => (
                roster.totals.iter().map(|it| it.weight()).sum(),
                roster.arms() as f64,
            ),
        };
        Self {
            fold,
            in_flight,
            length: if left < 1.5 * length { left } else { length },
            mean_cost,
            rewards,
            seen,
        }
    }

    /// Plans rounds of the arms that lack their screening pulls, if any do.
    fn screen(&self, is_shuffled: bool, plan: &mut Plan) -> bool {
        let (roster, wanted) = (&self.fold.roster, screening_pulls(&self.fold.roster));
        let lack =
            |arm: usize| -> f64 { wanted - roster.totals[arm].weight() - self.in_flight.of(arm) };
        let is_short = |arm: usize| -> bool { lack(arm) >= 0.5 && roster.can_afford(arm) };
        let short = roster.available().filter(|&arm| is_short(arm));
        let (mut rounds, cost) = short.fold((0.0, 0.0), |(rounds, cost), arm| {
            (larger(rounds, lack(arm).round()), cost + roster.cost(arm))
        });
        if rounds == 0.0 {
            return false;
        }
        // A newcomer can be told from its moment only beside an arm that is known.
        let known = self
            .fold
            .answer
            .leader
            .filter(|&arm| !is_short(arm) && cost + roster.cost(arm) <= roster.left());
        (roster
            .available()
            .filter(|&arm| is_short(arm) || Some(arm) == known))
        .for_each(|arm| plan.give(arm, 1));
        let arms = plan.weights.len() as f64;
        rounds = rounds
            .min(roster.left() / (cost + known.map_or(0.0, |arm| roster.cost(arm))))
            .floor()
            .max(1.0);
        let is_early = (roster.asked as f64) < MOST_SHUFFLED;
        if is_shuffled
            && is_early
            && roster.goal.least_share == 0.0
            && roster.setting.examples().is_none()
        {
            rounds = rounds.min((LONGEST_ROUND / arms).ceil());
            plan.weights.iter_mut().for_each(|it| it.1 = rounds as u32);
            plan.dealing = Dealing::Shuffled;
        } else {
            rounds = rounds.min(self.length / cost).floor().max(1.0);
        }
        plan.pulls = (rounds * arms) as u64;
        true
    }

    /// Lists what each arm asks of the next stretch of the budget, and returns that stretch.
    ///
    /// An arm's price is `z^2 + c ln N`, where its closest claim is `z` standard errors from a bar
    /// after `N` pulls. Pulls go to the cheapest arms, until the prices are level.
    fn demand(&self, rematches: &[usize], market: &mut Market) -> f64 {
        let Fold {
            roster,
            answer,
            metrics,
            ..
        } = self.fold;
        let (tuning, main, arms) = (tuning(), &metrics[0], roster.arms() as f64);
        let model = main.means().map(|means| &means.model);
        let awaited = self.in_flight.pulls as f64;
        let (spent, ignorance) = (
            (self.rewards + awaited) * self.mean_cost,
            awaited / (self.rewards + awaited),
        );
        // Steady shares waste less on levels, and a crowd needs quick second looks.
        let look_ahead = model.map_or(1.0, |model| match model.has_levels {
            true => 1.0,
            false => model.prior.by_crowding(tuning.look_ahead, 0.0),
        });
        let stretch = (self.length + look_ahead * spent).min(roster.left());
        let (blocks, even, largest) = (
            stretch / self.length,
            stretch / arms,
            LARGEST_SHARE * stretch,
        );
        let pulls_each = (spent + roster.left()) / (arms * self.mean_cost);
        let exploration = tuning.exploration * pulls_each / (pulls_each + AMPLE_PULLS);
        let even_pulls = (spent + stretch) / (arms * self.mean_cost);
        let noisy_arms = model.map_or(arms, |model| model.prior.noisy_arms);
        let silent_pulls = even_pulls * tuning.silent_share.min(NOISY_ARMS / (1.0 + noisy_arms));
        let rematch = (blocks * tuning.rematch * pulls_each)
            .min(stretch / self.mean_cost / (2 * rematches.len()) as f64);
        let anchor = answer.leader.filter(|_| roster.goal.top == 1);
        let is_ranking = roster.goal.question.is_ranking() && anchor.is_some();
        let anchor_error = anchor.map_or(0.0, |arm| main.belief(arm).error);
        let bar = tuning.bar_height * anchor_error.sqrt();
        let half_error = 0.5 * (arms / self.rewards).sqrt();
        let per_cost = self.mean_cost.recip();
        let is_rich = roster.costs.is_empty() && roster.can_afford(0);
        let is_open = |arm: usize| -> bool {
            roster.is_available(arm) && (is_rich || roster.can_afford(arm))
        };

        market.clear();
        let mut balance = 0.0;
        for open in &answer.open {
            let (claim, evidence) = (&open.claim(), &metrics[open.metric()]);
            let (edge, is_anchored) = (
                evidence.edge(claim),
                open.metric() == 0 && claim.reference == anchor,
            );
            // The anchor's own demand follows from the others'.
            for side in [claim.reference.filter(|_| !is_anchored), Some(claim.arm)] {
                let Some(arm) = side.filter(|&arm| is_open(arm)) else {
                    continue;
                };
                let (belief, cost) = (evidence.belief(arm), roster.cost(arm));
                let (pulls, precision) = (
                    belief.count + self.in_flight.of(arm),
                    belief.variance.recip(),
                );
                let margin = match is_ranking && is_anchored {
                    true => bar,
                    false => half_error * belief.variance.sqrt(),
                };
                let mut edge = if belief.count > 0.0 { edge } else { 0.0 };
                if ignorance > 0.0 && edge > 0.0 {
                    edge = larger(
                        edge - BLUR * ignorance * (belief.error + anchor_error).sqrt(),
                        0.0,
                    );
                }
                let weight = larger(belief.variance / belief.error + self.in_flight.of(arm), 1.0);
                let certainty = larger(edge + margin, 0.5 * margin).powi(2) * precision * weight;
                let mut least =
                    f64::from(u8::from(belief.is_silent)) * larger(silent_pulls - pulls, 0.0);
                if !rematches.is_empty() && rematches.binary_search(&arm).is_ok() {
                    least = larger(least, rematch - self.in_flight.of(arm));
                }
                let most = larger(
                    blocks * (1.0 + GROWTH * pulls) * cost,
                    larger(even, least * cost),
                );
                // Rewards that vary widely tell less, and may hide a rare payoff.
                let worth =
                    weight * precision * evidence.typical_variance().unwrap_or(belief.variance);
                let price = certainty + exploration * LN_2 * rough_log2(worth * cost * per_cost);
                let rate = weight * cost / (certainty + exploration);
                market.push(Demand::new(
                    arm,
                    price,
                    rate,
                    least * cost,
                    smaller(most, largest),
                ));
                balance += f64::from(u8::from(is_anchored)) * pulls * pulls * precision * cost;
            }
        }
        if let Some(arm) = anchor.filter(|&arm| is_open(arm)) {
            // At the best allocation for normal rewards, the anchor's squared pulls times their
            // cost over its variance equal the sum of the others'.
            let (belief, cost) = (main.belief(arm), roster.cost(arm));
            let pulls = belief.count + self.in_flight.of(arm);
            let mut wanted = tuning.leader_balance
                * (balance * belief.variance / cost).sqrt()
                * (1.0 + stretch / spent);
            if is_ranking {
                // A leader on little evidence may not stay one.
                wanted -= ignorance * larger(wanted - 2.0 * even_pulls, 0.0);
            }
            let steady = tuning.leader_steadiness * smaller(pulls * cost / spent, 0.5) * stretch;
            let amount = smaller(
                larger((wanted - pulls) * cost, steady),
                blocks * (1.0 + 2.0 * GROWTH * pulls) * cost,
            );
            let least = if rematches.is_empty() {
                even / 4.0
            } else {
                larger(rematch * cost, even / 4.0)
            };
            market.push(Demand::fixed(arm, smaller(larger(amount, least), largest)));
        }
        stretch
    }
}
