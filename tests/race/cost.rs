//! What a run takes in memory and in pulls.

use crate::support::{assert_rate_at_most, rng};
use allocation_counter::measure;
use bestarm::prelude::*;
use bestarm::simulation::MonteCarlo;
use bestarm::strategy::{Strategy, sampling::TopTwoSampling, stopping::EvidenceRule};

#[test]
fn memory_grows_with_the_logarithm_of_the_pulls_and_no_pull_allocates() {
    let usage = |pulls: u64| {
        let race = with_confidence(0.05).max_pulls(pulls);
        let mut ties = from_fn(10, |_| 0.5).bounded(0.0, 1.0);
        measure(|| assert_eq!(race.run(&mut ties, &mut rng(1)).unwrap().pulls(), pulls))
    };
    let (short, long) = (usage(3_000), usage(3_000_000));
    assert!(long.bytes_max <= 4 * short.bytes_max, "{short:?} {long:?}");
    assert!(long.count_total < 60, "{long:?}");
}

#[test]
fn a_race_takes_fewer_pulls_than_the_rule_on_totals() {
    let coins = Bandit::bernoulli(&[0.4, 0.33, 0.3, 0.3, 0.2]).unwrap();
    let runs = MonteCarlo::new(400).seed(1);
    let race = runs.run(&with_confidence(0.05), &coins).unwrap().pulls();
    let rule = Strategy::new(TopTwoSampling::new(), EvidenceRule::new(0.05));
    let totals = runs.run(&rule, &coins).unwrap().pulls();
    let noise = race.standard_error.hypot(totals.standard_error);
    assert!(race.mean + 5.0 * noise < totals.mean, "{race:?} {totals:?}");
}

/// The arms behind the best tie, so a run in which it is beaten early has to bring it back.
#[test]
fn an_unlucky_best_arm_among_many_does_not_make_runs_dear() {
    let rate = |arm: usize| match arm {
        0 => 0.5,
        1..4 => 0.47,
        _ => 0.1 + 0.00025 * arm as f64,
    };
    let mut coins = Bandit::bernoulli(&(0..1_000).map(rate).collect::<Vec<_>>()).unwrap();
    let race = with_confidence(0.5).max_pulls(1_000_000);
    let is_capped = |&seed: &u64| !race.run(&mut coins, &mut rng(seed)).unwrap().is_certified();
    let capped = (0..200).filter(is_capped).count();
    assert_rate_at_most(capped as u64, 200, 0.02);
}

#[test]
fn steady_arms_in_a_crowd_are_not_judged_by_the_noise_of_the_others() {
    use rand::RngExt;
    let door = with_confidence(0.05).better_than_arm(0).max_pulls(35_000);
    for seed in 0..5 {
        let mut noise = rng(!seed);
        let reward = |arm: usize| match arm {
            26.. => f64::from(noise.random_bool(0.6)),
            _ => [0.5, 0.53, 0.52, 0.48][arm.min(3)] + noise.random_range(-0.01..0.01),
        };
        let outcome = door.run(&mut from_fn(30, reward).bounded(0.0, 1.0), &mut rng(seed));
        assert!(outcome.unwrap().is_certified());
    }
}
