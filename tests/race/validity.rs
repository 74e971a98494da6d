//! False certificates stay within delta where there is least room.

use crate::support::{assert_rate_at_most, rng, significantly_above};
use bestarm::arm::{Finite, Gaussian};
use bestarm::instance::{Modelled, Simulated};
use bestarm::prelude::*;
use bestarm::simulation::MonteCarlo;

const DELTA: f64 = 0.1;
const RUNS: u64 = 900;

/// Holds the race to its delta. One that is run at 0.5 and claims as much must be caught.
#[track_caller]
fn assert_valid(
    race: impl Fn(f64) -> WithConfidence,
    arms: &(impl Simulated + Modelled + Clone + Sync),
) {
    let errors = |delta: f64| {
        let results = MonteCarlo::new(RUNS)
            .seed(1)
            .run(&race(delta).max_pulls(3_000), arms);
        results.unwrap().false_certificates().hits()
    };
    assert_rate_at_most(errors(DELTA), RUNS, DELTA);
    let reckless = errors(0.5);
    assert!(significantly_above(reckless, RUNS, DELTA), "{reckless}");
}

fn coins(means: &[f64]) -> Bandit<bestarm::arm::Bernoulli> {
    Bandit::bernoulli(means).unwrap()
}

#[test]
fn near_ties() {
    assert_valid(with_confidence, &coins(&[0.5, 0.5 + 1e-9]));
    assert_valid(with_confidence, &coins(&[0.05, 0.05 + 1e-9]));
    assert_valid(
        with_confidence,
        &Bandit::gaussian(&[0.0, 1e-9], 1.0).unwrap(),
    );
}

#[test]
fn normal_arms_of_very_different_spread() {
    let arms = [(1e-9, 0.01), (0.0, 1.0)].map(|(mean, sigma)| Gaussian::new(mean, sigma).unwrap());
    assert_valid(with_confidence, &arms.gaussian());
}

#[test]
fn a_rare_disaster() {
    // The second arm looks better in all but one pull of fifty.
    let steady = Finite::from_counts([(0.98 + 1e-9, 1)]).unwrap();
    let risky = Finite::from_counts([(1.0, 49), (0.0, 1)]).unwrap();
    let arms = [steady, risky].bounded(0.0, 1.0);
    let results = MonteCarlo::new(RUNS)
        .seed(1)
        .run(&with_confidence(DELTA).max_pulls(3_000), &arms);
    assert_rate_at_most(results.unwrap().false_certificates().hits(), RUNS, DELTA);
}

#[test]
fn arms_barely_worse_than_epsilon() {
    for arms in [2, 5, 20] {
        let mut means = vec![0.3; arms];
        means[0] = 0.5 + 1e-9;
        let errors = |epsilon: f64| {
            let race = with_confidence(DELTA).epsilon(epsilon);
            let runs = MonteCarlo::new(RUNS).seed(2).epsilon(0.2);
            runs.run(&race, &coins(&means))
                .unwrap()
                .false_certificates()
                .hits()
        };
        assert_rate_at_most(errors(0.2), RUNS, DELTA);
        // A rule that gave itself more slack than it owned up to would be caught.
        assert!(significantly_above(errors(0.7), RUNS, DELTA));
    }
}

#[test]
fn the_top_few_with_a_near_tie_at_the_boundary() {
    let errors = |arms: &[Gaussian], model: bestarm::RewardModel, epsilon: f64| {
        let arms = bestarm::instance::Declared::new(arms.to_vec(), model);
        let race = with_confidence(DELTA)
            .top(2)
            .epsilon(epsilon)
            .max_pulls(3_000);
        let runs = MonteCarlo::new(500).seed(3).epsilon(0.5);
        runs.run(&race, &arms).unwrap().false_certificates().hits()
    };
    let arms = [0.501, 0.501, 0.0, 0.0].map(|mean| Gaussian::new(mean, 1.0).unwrap());
    for model in [
        bestarm::RewardModel::SubGaussian { sigma: 1.0 },
        bestarm::RewardModel::Gaussian,
    ] {
        assert_rate_at_most(errors(&arms, model, 0.5), 500, DELTA);
        assert!(significantly_above(errors(&arms, model, 50.0), 500, DELTA));
    }
    let race = with_confidence(DELTA).top(2).epsilon(0.2);
    let results = MonteCarlo::new(500).run(&race, &coins(&[0.501, 0.501, 0.3, 0.3]));
    assert_rate_at_most(results.unwrap().false_certificates().hits(), 500, DELTA);
}

#[test]
fn arms_barely_on_either_side_of_a_bar() {
    for mean in [0.5 - 1e-9, 0.5 + 1e-9] {
        assert_valid(
            |delta| with_confidence(delta).better_than(0.5),
            &coins(&[mean]),
        );
        assert_valid(
            |delta| with_confidence(delta).better_than_arm(0),
            &coins(&[0.5, mean]),
        );
    }
    let normal = Bandit::gaussian(&[0.0, -0.3 - 1e-9], 1.0).unwrap();
    assert_valid(
        |delta| with_confidence(delta).better_than_arm_by(0, -0.3),
        &normal,
    );
    assert_valid(
        |delta| with_confidence(delta).better_than(-0.3),
        &Bandit::gaussian(&[-0.3 - 1e-9], 1.0).unwrap().gaussian(),
    );
}

#[test]
fn many_arms_at_a_bar_share_one_delta() {
    let (race, arms) = (
        with_confidence(DELTA).better_than(0.4).epsilon(0.2),
        coins(&[0.4; 30]),
    );
    let mut rng = rng(4);
    let wrong = (0..500).filter(|_| {
        !race
            .run(&mut arms.clone(), &mut rng)
            .unwrap()
            .selected()
            .is_empty()
    });
    assert_rate_at_most(wrong.count() as u64, 500, DELTA);
}
