//! Measured errors and pulls against the bounds, on random instances.

use crate::algorithms::{batched, goal};
use crate::support::{assert_rate_at_most, cases, rng};
use bestarm::complexity::Gaps;
use bestarm::prelude::*;
use proptest::prelude::*;

const TRIALS: u64 = 20;

/// Shuffled means whose neighbours are at least 0.6 sigma apart.
fn means() -> impl Strategy<Value = Vec<f64>> {
    let climb = |steps: Vec<f64>| -> Vec<f64> {
        (1..=steps.len())
            .map(|arms| steps[..arms].iter().sum())
            .collect()
    };
    prop::collection::vec(0.6..2.0, 2..7)
        .prop_map(climb)
        .prop_shuffle()
}

/// Counts a run as a failure if it is wrong, uncertified or longer than `bound`. Returns the
/// longest run.
fn assert_within(algorithm: impl FixedConfidenceAlgo, means: &[f64], bound: u64, seed: u64) -> u64 {
    let goal = algorithm.guarantee();
    let least = Gaps::new(means).unwrap().means()[goal.rank - 1] - goal.epsilon;
    let (mut arms, mut rng) = (Bandit::gaussian(means, 1.0).unwrap(), rng(seed));
    let (mut failures, mut longest) = (0, 0);
    for _ in 0..TRIALS {
        let outcome = algorithm.run(&mut arms, &mut rng).unwrap();
        let is_right =
            outcome.is_certified() && outcome.selected().iter().all(|&arm| means[arm] >= least);
        failures += u64::from(!is_right || outcome.pulls() > bound);
        longest = longest.max(outcome.pulls());
    }
    assert_rate_at_most(failures, TRIALS, goal.delta);
    longest
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn pulls_and_errors_are_within_the_bounds(
        means in means(),
        delta in 0.001..0.1,
        epsilon in prop_oneof![Just(0.0), 0.1..3.0],
        top in any::<prop::sample::Index>(),
        seed: u64,
    ) {
        let (gaps, top) = (Gaps::new(&means).unwrap(), 1 + top.index(means.len() - 1));
        macro_rules! check {
            ($algorithm:expr) => {
                let bound = $algorithm.pull_bound(&gaps, 1.0).unwrap();
                let longest = assert_within($algorithm, &means, bound, seed);
                prop_assert!(bound < 8 * longest, "a bound of {bound} says little about {longest}");
            };
        }
        check!(UniformExploration::new(delta).epsilon(epsilon).top(top));
        check!(SuccessiveElimination::new(delta).epsilon(epsilon).top(top));
        check!(LilUcb::new(delta));
        assert_within(Lucb::new(delta).epsilon(epsilon).top(top), &means, u64::MAX, seed);
        assert_within(TrackAndStop::new(delta).epsilon(epsilon), &means, u64::MAX, seed);
        assert_within(ExponentialGapElimination::new(delta).epsilon(epsilon), &means, u64::MAX, seed);
    }

    #[test]
    fn schedules_are_exactly_what_runs(
        means in prop::collection::vec(0.0..1.0, 2..60),
        delta in 0.001..0.1,
        epsilon in 0.1..0.5,
        top in any::<prop::sample::Index>(),
        seed: u64,
    ) {
        let top = 1 + top.index(means.len());
        macro_rules! check {
            ($algorithm:expr) => {
                let algorithm = $algorithm.epsilon(epsilon).max_pulls(bestarm::MAX_PULLS);
                let pulls = algorithm.schedule(means.len(), 1.0).unwrap().total_pulls();
                prop_assert_eq!(assert_within(algorithm, &means, pulls, seed), pulls);
            };
        }
        check!(NaivePac::new(delta).top(top));
        check!(NaivePac::new(delta).top(top).pairwise());
        check!(MedianElimination::new(delta).top(top));
        check!(SubsamplingMedianElimination::new(delta, top));
    }
}

#[test]
fn a_bound_that_does_not_exist_is_an_error() {
    let tied = Gaps::new(&[0.5, 0.5, 0.1]).unwrap();
    let uniform = UniformExploration::new(0.05);
    assert!(
        uniform
            .pull_bound(&tied, 0.5)
            .unwrap_err()
            .to_string()
            .contains("epsilon")
    );
    assert!(uniform.top(2).pull_bound(&tied, 0.5).is_ok());
    assert_eq!(uniform.top(3).pull_bound(&tied, 0.5).unwrap(), 0);
    assert!(LilUcb::new(0.05).pull_bound(&tied, 0.5).is_err());

    let close = Gaps::new(&[1e-12, 0.0]).unwrap();
    assert_eq!(LilUcb::new(0.05).pull_bound(&close, 0.5).unwrap(), u64::MAX);
    assert!(
        LilUcb::new(0.05)
            .heuristic()
            .pull_bound(&close, 0.5)
            .is_err()
    );
}

#[test]
fn with_a_tolerance_the_bound_is_exact_on_equal_constants() {
    let (gaps, uniform) = (
        Gaps::new(&[0.5; 3]).unwrap(),
        UniformExploration::new(0.05).epsilon(0.1),
    );
    let outcome = uniform.run(&mut from_fn(3, |_| 0.5).bounded(0.0, 1.0), &mut rng(1));
    assert_eq!(
        outcome.unwrap().pulls(),
        uniform.pull_bound(&gaps, 0.5).unwrap()
    );
}

#[test]
fn a_schedule_past_the_cap_is_refused_before_any_pull() {
    let mut untouched = from_fn(10, |_| -> f64 { unreachable!() }).binary();
    for (_, algorithm) in &batched(goal(0.05, 0.1, 2), 1_000) {
        let error = algorithm.run(&mut untouched, &mut rng(1)).unwrap_err();
        assert!(matches!(
            error,
            bestarm::Error::BudgetTooSmall { budget: 1_000, .. }
        ));
    }
    let error = NaivePac::new(0.05)
        .run(&mut untouched, &mut rng(1))
        .unwrap_err();
    assert!(
        error.to_string().starts_with("epsilon must be positive"),
        "{error}"
    );
}
