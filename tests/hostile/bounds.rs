//! Schedules, and the bounds that algorithms offer.

use crate::dice::Dice;
use bestarm::MAX_PULLS;
use bestarm::elimination::{Round, Schedule};
use bestarm::prelude::*;
use bestarm::strategy::stopping::LikelihoodRatio;

use crate::algorithms::{halving, known_gaps, threshold};

fn schedule_bounds(d: &Dice, schedule: &Schedule, gaps: &bestarm::complexity::Gaps) {
    d.chance(schedule.error_bound(gaps, d.real()));
    d.chance(schedule.epsilon_error_bound(gaps, d.real(), d.real()));
    d.chance(schedule.good_arm_bound(d.rank(), d.real(), d.real()));
    d.amount(schedule.shortfall_bound(d.rank(), d.real()));
    d.amount(schedule.regret_bound(gaps, d.real()));
}

pub fn schedules(d: &Dice) {
    let gaps = d.gaps();
    let sizes = [d.maybe(gaps.arms(), |_| d.any_size()), d.size(), d.size()];
    let round = |&survivors: &usize| Round {
        survivors,
        pulls: d.count(),
    };
    let rounds: Vec<Round> = sizes[..d.below(4)].iter().map(round).collect();
    let finalists = d.rank();
    #[cfg(feature = "serde")]
    {
        let bytes = postcard::to_allocvec(&(&rounds, finalists, d.below(2) == 0)).unwrap();
        if let Ok(loaded) = postcard::from_bytes(&bytes) {
            schedule_bounds(d, &loaded, &gaps);
        }
    }
    if let Some(schedule) = d.accept(Schedule::new(rounds, finalists)) {
        let schedule = d.maybe(schedule, Schedule::reuse_samples);
        assert!(schedule.total_pulls() <= MAX_PULLS && schedule.finalists() <= schedule.arms());
        schedule_bounds(d, &schedule, &gaps);
    }
}

#[track_caller]
fn fits(d: &Dice, schedule: bestarm::Result<Schedule>, budget: u64) {
    if let Some(schedule) = d.accept(schedule) {
        assert!(schedule.total_pulls() <= budget.min(MAX_PULLS));
        let rebuilt = Schedule::new(schedule.rounds(), schedule.finalists()).unwrap();
        assert!(schedule.reuses_samples() || rebuilt == schedule);
    }
}

pub fn fixed_budget(d: &Dice) {
    let (gaps, budget, arms, sigma) = (&d.gaps(), d.count(), d.any_size(), d.real());
    let halving = halving(d, budget);
    fits(d, halving.schedule(arms), halving.budget());
    d.chance(halving.error_bound(gaps, sigma));
    d.chance(halving.epsilon_error_bound(gaps, d.real(), sigma));
    d.chance(halving.good_arm_bound(arms, d.any_size(), d.real(), sigma));
    d.amount(halving.regret_bound(gaps, sigma));
    d.chance(halving.error_bound_by_rounds(gaps, sigma));
    d.chance(halving.error_bound_by_arms(gaps, sigma));
    d.chance(halving.gap_free_error_bound(arms, d.real(), sigma));
    d.amount(halving.gap_free_regret_bound(arms, sigma));
    d.chance(halving.closed_form_good_arm_bound(arms, d.any_size(), d.real(), sigma));

    let uniform = UniformSampling::new(budget).top(d.rank());
    fits(d, uniform.schedule(arms), budget);
    d.chance(uniform.error_bound(gaps, sigma));
    d.amount(uniform.regret_bound(gaps, sigma));
    d.amount(uniform.gap_free_regret_bound(arms, sigma));

    let rejects = d.maybe(
        SuccessiveRejects::new(budget),
        SuccessiveRejects::without_leftovers,
    );
    fits(d, rejects.schedule(d.size()), budget);
    d.chance(rejects.error_bound(gaps, sigma));
    let known = known_gaps(d, budget, d.size());
    fits(d, known.schedule(), budget);
    d.chance(known.error_bound(sigma));
    fits(
        d,
        PairedHalving::new(budget)
            .top(d.rank())
            .schedule(arms, d.any_size()),
        budget,
    );

    d.chance(with_budget(budget).error_bound(gaps, sigma));
    d.chance(with_budget(budget).epsilon_error_bound(gaps, d.real(), sigma));
    d.chance(UcbE::new(budget, d.real()).error_bound(gaps, sigma));
    d.finite(UcbE::new(budget, d.real()).exploration(arms));
    d.finite(Moss::new(budget).regret_bound(gaps, sigma));
}

pub fn anytime(d: &Dice) {
    let (cap, pulls, arms, sigma) = (d.count(), d.count(), d.any_size(), d.real());
    let anytime = AnytimeHalving::new().max_pulls(cap);
    fits(d, anytime.schedule_after(arms, pulls), pulls.min(cap));
    d.chance(anytime.error_bound(&d.gaps(), pulls, sigma));
    let bracketed = BracketedHalving::new().max_pulls(cap);
    fits(d, bracketed.schedule_after(arms, pulls), pulls.min(cap));
    d.chance(bracketed.good_arm_bound(arms, pulls, d.any_size(), d.real(), sigma));
    let ucb = BracketingUcb::new(d.real());
    d.chance(ucb.failure_bound());
    assert!(d.accept(ucb.pull_bound(arms, d.any_size(), d.real(), sigma)) <= Some(MAX_PULLS));
}

pub fn fixed_confidence(d: &Dice) {
    let (delta, epsilon, sigma) = (d.real(), d.real(), d.real());
    let (gaps, arms, top) = (&d.gaps(), d.any_size(), d.rank());
    let naive = d.maybe(
        NaivePac::new(delta).epsilon(epsilon).top(top),
        NaivePac::pairwise,
    );
    let median = MedianElimination::new(delta).epsilon(epsilon).top(top);
    let subsampling = SubsamplingMedianElimination::new(delta, top).epsilon(epsilon);
    fits(d, naive.schedule(arms, sigma), MAX_PULLS);
    fits(d, median.schedule(arms, sigma), MAX_PULLS);
    fits(d, subsampling.schedule(arms, sigma), MAX_PULLS);

    let uniform = UniformExploration::new(delta).epsilon(epsilon).top(top);
    let elimination = SuccessiveElimination::new(delta).epsilon(epsilon).top(top);
    let bounds = [
        d.accept(uniform.pull_bound(gaps, sigma)),
        d.accept(elimination.pull_bound(gaps, sigma)),
        d.accept(LilUcb::new(delta).pull_bound(gaps, sigma)),
    ];
    assert!(
        bounds
            .iter()
            .flatten()
            .all(|&bound| bound == 0 || bound >= gaps.arms() as u64)
    );

    let rule = LikelihoodRatio::new(delta)
        .epsilon(epsilon)
        .top(top)
        .threshold(threshold(d));
    let level = d.accept(rule.level(d.problem(arms), d.count(), d.count(), d.count()));
    assert!(level.is_none_or(|level| level.is_finite() && level > 0.0));
}
