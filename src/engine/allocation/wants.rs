//! The shares that prove the open claims soonest.

use super::InFlight;
use crate::engine::model::{larger, smaller};
use crate::engine::question::OpenClaim;
use crate::engine::tuning::tuning;
use crate::engine::{Answer, Belief, Claim, Evidence, Roster};
use crate::numeric::rough_log2;
use crate::outcome::Question;
use std::borrow::Cow;
use std::f64::consts::LN_2;

/// A side of a claim gets at least this part of its share, however calm it has been.
const LEAST_NOISE: f64 = 0.5;

/// A claim's priority counts at most this many of the nats that it lacks.
const MOST_LACKING: f64 = 10.0;

/// A settled arm gets a second chance while its squared standard errors behind are fewer than the
/// nats by which it has fewer pulls than the leader. It then has this part of the greatest
/// share.
const SECOND_CHANCE: f64 = 0.5;

/// Far below the average, its pulls cost next to nothing. So that limit grows by this for each
/// squared nat by which it is.
const LATE_CHANCE: f64 = 0.25;

/// An arm is raced against a stand-in until it is this many standard errors within epsilon of it.
const STAND_IN_ERRORS: f64 = 4.0;

/// How much each arm is wanted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wants {
    pub by_arm: Vec<f64>,
    /// A buffer, for the logarithm of each open claim's priority.
    priorities: Vec<f32>,
}

/// The open claims. While the champion is paused, the others can still be beaten by the next best.
fn with_stand_in<'a>(
    roster: &Roster,
    answer: &'a Answer,
    main: &impl Evidence,
) -> Cow<'a, [OpenClaim]> {
    let champion = answer.leader.or(answer.selected.first().copied());
    let is_needed = champion.is_some_and(|arm| !roster.is_available(arm))
        && roster.goal.question.is_ranking()
        && roster.goal.top == 1;
    let next_best =
        || (roster.available()).max_by(|&a, &b| main.merit(a).total_cmp(&main.merit(b)));
    let Some(stand_in) = is_needed.then(next_best).flatten() else {
        return Cow::Borrowed(&answer.open);
    };
    let redirect = |open: &OpenClaim| -> Option<OpenClaim> {
        let mut claim = open.claim();
        if open.metric() == 0 && claim.reference == champion {
            claim.reference = Some(stand_in);
            let error = main.belief(stand_in).error + main.belief(claim.arm).error;
            (claim.arm != stand_in && main.edge(&claim) < STAND_IN_ERRORS * error.sqrt())
                .then_some(())?;
        }
        Some(OpenClaim::new(&claim, open.metric(), open.shortfall))
    };
    answer.open.iter().filter_map(redirect).collect()
}

/// Sets a weight for each arm, which is positive for both sides of each open claim that pulls can serve.
///
/// For normal rewards a claim is cheapest with each side's pulls in proportion to its deviation
/// over the root of its cost, and an arm in several claims needs the root of the sum of their squares.
pub(crate) fn shares_for_open_claims<E: Evidence>(
    roster: &Roster,
    answer: &Answer,
    metrics: &[E],
    in_flight: &InFlight,
    buffers: &mut Wants,
) {
    let (tuning, main) = (tuning(), &metrics[0]);
    let Wants {
        by_arm: wants,
        priorities,
    } = buffers;
    wants.clear();
    wants.resize(roster.arms(), 0.0);
    let is_ranking = roster.goal.question.is_ranking();
    let pulls: f64 =
        roster.totals.iter().map(|it| it.weight()).sum::<f64>() + in_flight.pulls as f64;
    // Hoping for more than the leader has shown finds a better one early, which wastes the fewest bets.
    let hope = match roster.goal.question == Question::Best && roster.goal.top == 1 {
        true => {
            tuning.optimism
                * ((0.5 * roster.arms() as f64).ln().max(0.0) * roster.arms() as f64
                    / larger(pulls, 1.0))
                .sqrt()
        }
        false => 0.0,
    };
    // The squared standard errors by which `arm` is `edge` behind.
    let behind = |belief: Belief, arm: usize, edge: f64| -> f64 {
        let pulls = if belief.count > 0.0 {
            belief.count + in_flight.of(arm)
        } else {
            0.0
        };
        smaller(
            larger(edge / belief.variance.sqrt() + hope, 0.0).powi(2) * pulls,
            f32::MAX.into(),
        )
    };
    let open = with_stand_in(roster, answer, main);
    let is_served = |claim: &Claim| -> bool {
        roster.is_available(claim.arm) && claim.reference.is_none_or(|arm| roster.is_available(arm))
    };
    let centre = if hope > 0.0 {
        main.centre()
    } else {
        f64::INFINITY
    };
    priorities.clear();
    priorities.resize(open.len(), f32::MIN);
    for (open, log_priority) in open.iter().zip(&mut *priorities) {
        let (claim, evidence) = (&open.claim(), &metrics[open.metric()]);
        if !is_served(claim) {
            continue;
        }
        let (belief, edge) = (
            evidence.belief(claim.arm),
            evidence.edge(claim) - evidence.scale().distance(claim.slack),
        );
        let height = if open.metric() == 0 {
            larger(belief.mean - centre, 0.0)
        } else {
            0.0
        };
        let rise = smaller(
            tuning.rising * height * height / belief.error,
            tuning.greatest_rise,
        );
        *log_priority = (rise + tuning.catching_up * smaller(open.shortfall, MOST_LACKING)
            - tuning.focus * behind(belief, claim.arm, edge)) as f32;
    }
    let highest = priorities.iter().copied().fold(f32::MIN, larger);
    for (open, own) in open.iter().zip(&*priorities) {
        let (claim, evidence) = (&open.claim(), &metrics[open.metric()]);
        if !is_served(claim) {
            continue;
        }
        let square = (f64::from((own - highest).exp()) + tuning.least_priority).powi(2);
        let Some(reference) = claim.reference else {
            wants[claim.arm] += square;
            continue;
        };
        let [own, other] = [claim.arm, reference].map(|arm| evidence.belief(arm).variance);
        let noise = smaller(
            larger(2.0 * own / (own + other), LEAST_NOISE),
            2.0 - LEAST_NOISE,
        );
        if !evidence.awaits_reference(claim, open.shortfall) {
            wants[claim.arm] += square * noise;
        }
        wants[reference] += square * (2.0 - noise);
    }
    // The best arm may have been ruled out by bad luck, and the rest may tie.
    if let Some(leader) = answer
        .leader
        .filter(|&leader| is_ranking && wants[leader] > 0.0)
    {
        let (ahead, epsilon) = (
            main.belief(leader),
            main.scale().distance(roster.goal.epsilon),
        );
        let average = pulls / roster.arms() as f64;
        for arm in roster.available().filter(|&arm| answer.is_eligible(arm)) {
            let belief = main.belief(arm);
            if wants[arm] == 0.0 && belief.count < ahead.count {
                let gap = match roster.goal.top {
                    1 => larger(ahead.mean - belief.mean, 0.0),
                    _ => (ahead.mean - belief.mean).abs(),
                };
                let distance = behind(belief, arm, gap + epsilon);
                let neglect = LN_2 * rough_log2(ahead.count / (belief.count + 1.0));
                let lag = larger(LN_2 * rough_log2(average / (belief.count + 1.0)), 0.0);
                if distance < neglect + LATE_CHANCE * lag * lag {
                    wants[arm] = SECOND_CHANCE.powi(2);
                }
            }
        }
    }
    let mean_cost = roster.mean_cost();
    for (arm, want) in wants
        .iter_mut()
        .enumerate()
        .filter(|(_, want)| **want > 0.0)
    {
        *want = (*want * (mean_cost / roster.cost(arm)).clamp(1e-4, 1e4)).sqrt();
    }
}
