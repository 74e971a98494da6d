//! The least number of pulls that some algorithm's bound shows to be enough.
//!
//! The inputs are valid by now, so a bound fails only where it does not apply.

use super::ProvenPulls;
use crate::complexity::Gaps;
use crate::concentration::LogProbability;
use crate::elimination::Schedule;
use crate::error::{MAX_PULLS, Result};
use crate::fixed_budget::{SequentialHalving, SuccessiveRejects, UniformSampling};
use crate::fixed_confidence::{LilUcb, NaivePac, SuccessiveElimination, UniformExploration};
use crate::numeric::first_integer;

/// With more arms, the bounds on the schedule of Successive Rejects are too slow to search over.
const MOST_REJECTIONS: usize = 300;

pub(super) fn budget(gaps: &Gaps, epsilon: f64, error: f64, sigma: f64) -> Option<ProvenPulls> {
    let arms = gaps.arms();
    let Some(&bad_gap) = gaps.gaps().get(gaps.within(epsilon)) else {
        return least([("UniformSampling", Some(arms as u64))]);
    };
    let is_met = |bound: Result<LogProbability>| -> bool {
        bound.is_ok_and(|bound| bound.ln() <= error.ln())
    };
    let suffices = |schedule: Result<Schedule>| -> bool {
        schedule.is_ok_and(|schedule| {
            is_met(schedule.error_bound(gaps, sigma))
                || is_met(schedule.epsilon_error_bound(gaps, bad_gap, sigma))
        })
    };
    // Each search stops at the best budget so far.
    let mut best: Option<ProvenPulls> = None;
    let mut search = |algorithm: &'static str, holds: &dyn Fn(u64) -> bool| {
        let limit = best.map_or(MAX_PULLS, |best| best.pulls - 1);
        if holds(limit) {
            best = least([(algorithm, first_integer(limit, holds))]);
        }
    };
    search("UniformSampling", &|budget| {
        suffices(
            UniformSampling::new(budget)
                .schedule(arms)
                .map(|schedule| schedule.reuse_samples()),
        )
    });
    search("SuccessiveRejects", &|budget| {
        let algorithm = SuccessiveRejects::new(budget);
        is_met(algorithm.error_bound(gaps, sigma))
            || (arms <= MOST_REJECTIONS && suffices(algorithm.schedule(arms)))
    });
    search("SequentialHalving with reuse_samples", &|budget| {
        suffices(
            SequentialHalving::new(budget)
                .reuse_samples()
                .schedule(arms),
        )
    });
    search("SequentialHalving", &|budget| {
        suffices(SequentialHalving::new(budget).schedule(arms))
    });
    best
}

pub(super) fn pulls(
    gaps: &Gaps,
    top: usize,
    epsilon: f64,
    delta: f64,
    sigma: f64,
) -> Option<ProvenPulls> {
    let successive = SuccessiveElimination::new(delta)
        .top(top)
        .epsilon(epsilon)
        .pull_bound(gaps, sigma);
    if top > 1 {
        return least([("SuccessiveElimination", successive.ok())]);
    }
    let uniform = UniformExploration::new(delta)
        .epsilon(epsilon)
        .pull_bound(gaps, sigma);
    let naive = NaivePac::new(delta)
        .epsilon(epsilon)
        .pairwise()
        .schedule(gaps.arms(), sigma);
    least([
        ("SuccessiveElimination", successive.ok()),
        ("UniformExploration", uniform.ok()),
        ("LilUcb", LilUcb::new(delta).pull_bound(gaps, sigma).ok()),
        (
            "NaivePac with pairwise",
            naive.ok().map(|schedule| schedule.total_pulls()),
        ),
    ])
}

fn least<const N: usize>(candidates: [(&'static str, Option<u64>); N]) -> Option<ProvenPulls> {
    let proven = |(algorithm, pulls): (&'static str, Option<u64>)| -> Option<ProvenPulls> {
        pulls.map(|pulls| ProvenPulls { pulls, algorithm })
    };
    candidates
        .into_iter()
        .filter_map(proven)
        .filter(|proven| proven.pulls <= MAX_PULLS)
        .min_by_key(|proven| proven.pulls)
}
