//! The next block of a run towards a certificate: how long it is, and how it is dealt.

use super::{ARMS_A_PULL, InFlight, Plan, Wants, shares_for_open_claims};
use crate::algorithm::SearchRng;
use crate::confidence::RewardModel;
use crate::engine::means::Means;
use crate::engine::model::{larger, smaller};
use crate::engine::{Evidence, Fold};

/// A block adds this part to the pulls of its arms, on average over its own pulls. Shorter ones would
/// save a few pulls in a hundred, and cost time.
const BLOCK_GROWTH: f64 = 0.08;

/// Once no claim lacks this many nats, it shrinks as the square of the most that any lacks, down to
/// the second figure of its length.
const FULL_STRIDE: f64 = 3.5;
const SHORTEST_STRIDE: f64 = 0.08;

/// Under equal shares, a block adds at most one pull and this part to any arm's. Otherwise an arm
/// that needs a few more would get as many as the leader.
const EVEN_GROWTH: f64 = 0.5;

/// A bet on normal rewards cannot win a whole nat, so a block gives the hardest claim about this much.
const DECISIVE: f64 = 0.5;

/// With fewer pulls than this for each arm, a contrast loses much to uneven counts.
const SHUFFLED_BELOW: f64 = 24.0;

/// A block has this many pulls for each arm in doubt, unless bets or drift call for as few as one.
const PULLS_IN_DOUBT: f64 = 1.5;

/// It is at least this part of the pulls in flight, which bounds the open blocks.
const OF_THOSE_IN_FLIGHT: f64 = 0.125;

/// For a quantile it is at least this part of the run, since a review sorts every reward.
const OF_THOSE_SORTED: f64 = 0.04;

/// In any case it is this part of the run, which bounds the history.
const FINEST_BLOCK: f64 = 0.002;

/// The weights have at most this many units for each arm that wants any.
const FINEST: f64 = 8.0;

/// In a crowd they have this many for each pull, so that few arms with a share go undrawn.
const UNITS_A_PULL: f64 = 0.4;

pub(in crate::engine) fn plan_for_certificate(
    fold: &Fold,
    in_flight: &InFlight,
    buffers: &mut Wants,
    plan: &mut Plan,
    rng: &mut SearchRng,
) {
    let (roster, metrics) = (&fold.roster, &fold.metrics);
    shares_for_open_claims(roster, &fold.answer, metrics, in_flight, buffers);
    let wants = &buffers.by_arm;
    let wanting = wants.iter().copied().enumerate().filter(|it| it.1 > 0.0);
    let pulls_of = |arm: usize| -> f64 { roster.totals[arm].weight() + in_flight.of(arm) };
    let (mut in_doubt, mut total, mut growth) = (0.0, 0.0, f64::MIN_POSITIVE);
    for (arm, want) in wanting.clone() {
        (in_doubt, total) = (in_doubt + 1.0, total + want);
        growth += want * want / (pulls_of(arm) + 1.0);
    }
    let shortest =
        (roster.arms() as f64 / ARMS_A_PULL).max(OF_THOSE_IN_FLIGHT * in_flight.pulls as f64);
    let shortest = match metrics.iter().any(|metric| metric.means().is_none()) {
        true => shortest.max(OF_THOSE_SORTED * roster.asked as f64),
        false => shortest,
    };
    let length = block_length(fold, in_doubt, total * total / growth).max(shortest);
    plan.pulls = length.ceil() as u64;

    let is_wide = metrics[0].means().is_some_and(Means::is_wide);
    if is_wide || metrics[0].history().is_empty() {
        let is_wanted = |&arm: &usize| -> bool {
            metrics[0].place(arm).is_none() && (is_wide || wants[arm] > 0.0)
        };
        (roster.available().filter(is_wanted)).for_each(|arm| plan.give(arm, 1));
        if is_wide && roster.in_play().filter(is_wanted).count() > plan.weights.len() {
            plan.weights.clear();
        }
        return;
    }
    let is_shuffled = length < SHUFFLED_BELOW * in_doubt
        && roster.goal.least_share == 0.0
        && (metrics.iter()).all(|it| it.means().is_some_and(Means::expects_contrasts));
    // Each arm with a share costs time and memory whether or not it is drawn.
    let units = match roster.setting.problem().is_in_cycles() {
        true => FINEST * FINEST * in_doubt,
        false if is_shuffled => length.ceil(),
        false => (FINEST * in_doubt).min(FINEST * FINEST + UNITS_A_PULL * length),
    };
    plan.fill(wanting, (!fold.is_even()).then_some(units), rng);
    if fold.is_even() {
        let fewest = plan
            .weights()
            .map(|it| pulls_of(it.0))
            .fold(f64::MAX, smaller);
        let most = (1.0 + EVEN_GROWTH * fewest) * plan.weights.len() as f64;
        plan.pulls = smaller(length, larger(most, shortest)).ceil() as u64;
    }
    if is_shuffled {
        plan.make_one_round();
    }
}

/// The pulls of a block for so many arms `in_doubt`, whose pulls so far it would double at this length.
fn block_length(fold: &Fold, in_doubt: f64, doubling: f64) -> f64 {
    let (roster, open) = (&fold.roster, &fold.answer.open);
    // A long block would often carry an account well past its win.
    let lacking = open.iter().map(|open| open.shortfall).fold(0.0, larger);
    let stride = (lacking / FULL_STRIDE).powi(2).clamp(SHORTEST_STRIDE, 1.0);
    // The pulls of each arm in which the hardest claim gains about a nat.
    let hardest = match (roster.settings()).any(|it| it.model() == Some(RewardModel::Gaussian)) {
        true => (open.iter())
            .map(|open| larger(open.promise(&fold.metrics), 0.0).powi(-2))
            .fold(0.0, larger),
        false => f64::INFINITY,
    };
    let steady = (fold.metrics[0].means())
        .filter(|means| means.model.has_levels && roster.setting.examples().is_none())
        .map_or(f64::INFINITY, |means| means.model.steady_pulls());
    (BLOCK_GROWTH * stride * doubling)
        .max(PULLS_IN_DOUBT * in_doubt)
        .min(steady)
        .min(DECISIVE * hardest * in_doubt)
        .max(FINEST_BLOCK * roster.asked as f64)
        .max(in_doubt)
}
