//! Drift that is common to the arms never picks the winner.

use crate::support::{assert_rate, assert_rate_at_most, rng, significantly_above};
use crate::traffic::{CURVES, Traffic};
use bestarm::prelude::*;
use bestarm::strategy::{Strategy, sampling::TopTwoSampling, stopping::EvidenceRule};
use rand::RngExt;
use rand_distr::StandardNormal;

const DELTA: f64 = 0.05;

fn is_false(outcome: &Outcome) -> bool {
    outcome.certified().is_some_and(|arm| arm != 0)
}

#[test]
fn late_conversions_under_drift_fool_only_the_stationary_rule() {
    const RUNS: u64 = 20;
    let traffic = Traffic {
        arms: 4,
        rate: 0.3,
        lift: 0.05,
        visitors_a_day: 4_800,
    };
    let (mut ours, mut theirs) = (0, 0);
    for (_, curve) in &CURVES[1..] {
        for seed in 0..RUNS {
            let race = with_confidence(DELTA).epsilon(0.005);
            ours += u64::from(is_false(&traffic.serve(race, *curve, seed)));
            let rule = EvidenceRule::new(DELTA).epsilon(0.005);
            let totals = Strategy::new(TopTwoSampling::new(), rule);
            theirs += u64::from(is_false(&traffic.serve(totals, *curve, seed)));
        }
    }
    assert_rate_at_most(ours, 4 * RUNS, DELTA);
    assert!(significantly_above(theirs, 4 * RUNS, DELTA), "{theirs}");
}

/// All rates are high while arm 0 has lately had few of the pulls, and low while it has had many.
fn chasing(arms: usize, seed: u64) -> impl FnMut(usize) -> bool {
    let (mut rng, mut recent, mut usual) = (rng(seed), 0.0, 0.0);
    move |arm| {
        let level = if recent > usual { 0.2 } else { 0.8 };
        let is_best = f64::from(arm == 0) * arms as f64 - 1.0;
        recent += 0.02 * (is_best - recent);
        usual += 0.002 * (is_best - usual);
        rng.random_bool(level + 0.002 * f64::from(arm == 0))
    }
}

#[test]
fn drift_that_chases_the_shares_fools_only_the_stationary_rule() {
    const RUNS: u64 = 300;
    let (mut ours, mut top, mut theirs) = (0, 0, 0);
    for seed in 0..RUNS {
        let arms = || from_fn(3, chasing(3, seed)).binary();
        let race = with_confidence(DELTA).max_pulls(20_000);
        ours += u64::from(is_false(&race.run(&mut arms(), &mut rng(!seed)).unwrap()));
        let pair = race.top(2).run(&mut arms(), &mut rng(!seed)).unwrap();
        top += u64::from(pair.is_certified() && !pair.selected().contains(&0));
        let totals = Strategy::new(TopTwoSampling::new(), EvidenceRule::new(DELTA));
        let outcome = totals.max_pulls(20_000).run(&mut arms(), &mut rng(!seed));
        theirs += u64::from(is_false(&outcome.unwrap()));
    }
    assert_rate_at_most(ours, RUNS, DELTA);
    assert_rate_at_most(top, RUNS, DELTA);
    assert!(significantly_above(theirs, RUNS, DELTA), "{theirs}");
}

#[test]
fn visitors_who_alternate_between_two_sources_certify_no_equal_arm() {
    const RUNS: u64 = 300;
    let certified = (0..RUNS).filter(|&seed| {
        let mut visitors = 0;
        let converts = |_| {
            visitors += 1;
            visitors % 2 == 0
        };
        let race = with_confidence(0.01).max_pulls(4_000);
        let outcome = race.run(&mut from_fn(2, converts).binary(), &mut rng(seed));
        outcome.unwrap().is_certified()
    });
    assert_rate_at_most(certified.count() as u64, RUNS, 0.02);
}

#[test]
fn a_machine_that_slows_steadily_does_not_hide_the_quickest_command() {
    for seed in 0..100 {
        let timer = || {
            let (mut noise, mut calls) = (rng(seed), 0.0);
            move |arm: usize| {
                calls += 1.0;
                let jitter: f64 = noise.sample(StandardNormal);
                100.0 + 0.2 * calls + jitter - if arm == 2 { 2.0 } else { 0.0 }
            }
        };
        let race = with_confidence(1e-4).max_pulls(100_000);
        let normal = race.run(
            &mut from_fn(4, timer()).gaussian().minimize(),
            &mut rng(!seed),
        );
        assert_eq!(normal.unwrap().certified(), Some(2));
        let known = race.run(
            &mut from_fn(4, timer()).subgaussian(2.0).minimize(),
            &mut rng(!seed),
        );
        assert_eq!(known.unwrap().certified(), Some(2));
    }
}

#[test]
fn a_burst_of_visitors_is_spread_over_the_arms_at_random() {
    let mut study = Study::new(with_confidence(DELTA), Problem::binary(10), 1).unwrap();
    let mut rng = rng(2);
    for _ in 0..3 {
        let tickets = study.ask_many(28_800);
        let streaks = tickets.chunk_by(|a, b| a.arm() == b.arm());
        assert!(streaks.map(<[_]>::len).max().unwrap() < 40);
        let results = tickets.iter().map(|&ticket| (ticket, rng.random_bool(0.3)));
        study.tell_many(results).unwrap();
    }
}

#[test]
fn equal_arms_win_equally_often() {
    const RUNS: u64 = 3_000;
    let mut wins = [0; 4];
    let mut runner = Runner::new(with_confidence(0.3).epsilon(0.3));
    let (mut coins, mut rng) = (Bandit::bernoulli(&[0.5; 4]).unwrap(), rng(3));
    (0..RUNS).for_each(|_| wins[runner.run(&mut coins, &mut rng).unwrap().best()] += 1);
    wins.iter().for_each(|&wins| assert_rate(wins, RUNS, 0.25));
}
