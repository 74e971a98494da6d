//! A certificate claims what is proved, and no more.

use crate::algorithms::{goal, proven};
use crate::support::{assert_rate_at_most, rng};
use bestarm::prelude::*;
use bestarm::strategy::Strategy;
use bestarm::strategy::sampling::RoundRobin;
use bestarm::strategy::stopping::EvidenceRule;
use rand::RngExt;

/// Arm `i` of six always pays `i / 5`. The worst `retired` arms go after `pulls` results.
fn after_retiring(algorithm: impl Algorithm, retired: usize, pulls: u64) -> Outcome {
    let mut study = Study::new(algorithm, Problem::bounded(6, 0.0, 1.0), 1).unwrap();
    loop {
        if study.progress().told == pulls {
            study.retire_many(0..retired).unwrap();
        }
        let Ask::Pull(ticket) = study.ask() else {
            return study.outcome();
        };
        study.tell(ticket, ticket.arm() as f64 / 5.0).unwrap();
    }
}

#[test]
fn a_certificate_pays_for_each_set_that_could_have_been_the_best() {
    let delta = |outcome: Outcome| outcome.guarantee().map(|found| found.delta * 64.0);
    let (lucb, uniform) = (Lucb::new(1.0 / 64.0), UniformExploration::new(1.0 / 64.0));
    assert_eq!(delta(after_retiring(lucb, 3, 9)), Some(4.0));
    assert_eq!(delta(after_retiring(lucb.top(2), 3, 9)), Some(10.0));
    assert_eq!(delta(after_retiring(lucb.top(2), 3, 0)), Some(1.0));
    assert_eq!(delta(after_retiring(uniform.top(2), 3, 9)), Some(1.0));
    assert_eq!(
        delta(after_retiring(LilUcb::new(1.0 / 64.0), 3, 9)),
        Some(1.0)
    );

    let void = after_retiring(Lucb::new(0.2), 2, 9);
    assert_eq!(
        (void.stop_reason(), void.guarantee()),
        (StopReason::Completed, None)
    );
    assert_eq!(void.best(), 5);
}

#[test]
fn a_confidence_given_as_delta_and_an_epsilon_as_wide_as_the_range_are_errors() {
    let mut coins = Bandit::bernoulli(&[0.2, 0.8]).unwrap();
    for (delta, epsilon, culprit) in [(0.95, 0.1, "delta must"), (0.1, 1.0, "epsilon must")] {
        let algorithms = proven(goal(delta, epsilon, 1), 1 << 30);
        assert!(algorithms.len() >= 8);
        for (name, algorithm) in algorithms {
            let error = algorithm.run(&mut coins, &mut rng(1)).expect_err(name);
            assert!(error.to_string().contains(culprit), "{name}: {error}");
        }
    }
}

/// Under a rotation, one of two equal arms would get every visitor from the better source.
#[test]
fn visitors_who_alternate_between_two_sources_certify_no_equal_arm() {
    for algorithm in [
        Strategy::new(RoundRobin::new(), EvidenceRule::new(0.01))
            .max_pulls(600)
            .boxed(),
        UniformExploration::new(0.01).max_pulls(600).boxed(),
        SuccessiveElimination::new(0.01).max_pulls(600).boxed(),
    ] {
        let is_certified = |&seed: &u64| {
            let (mut visitors, mut luck) = (0, rng(!seed));
            let pages = from_fn(2, |_| {
                visitors += 1;
                luck.random_bool([0.2, 0.8][visitors % 2])
            });
            (algorithm.run(&mut pages.binary(), &mut rng(seed)).unwrap()).is_certified()
        };
        assert_rate_at_most((0..100).filter(is_certified).count() as u64, 100, 0.05);
    }
}
