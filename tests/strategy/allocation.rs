//! Nothing allocates per pull.

use crate::support::rng;
use allocation_counter::measure;
use bestarm::prelude::*;
use bestarm::strategy::{Strategy, sampling::RoundRobin, stopping::LikelihoodRatio};

fn assert_allocates_only_at_the_start(algorithm: impl Algorithm) {
    let means = Vec::from_iter((0..40).map(|arm| {
        if arm < 2 {
            0.9 - 0.2 * f64::from(arm)
        } else {
            0.3
        }
    }));
    let mut coins = Bandit::bernoulli(&means).unwrap();
    let mut normal = Bandit::gaussian(&means[..7], 0.5).unwrap();
    let (mut runner, mut rng) = (Runner::new(algorithm), rng(1));
    let mut pulls = 0;
    let first = measure(|| pulls = runner.run(&mut coins, &mut rng).unwrap().pulls());
    assert!(
        first.count_total <= 20 && pulls > 1_000,
        "{first:?} in {pulls} pulls"
    );

    let reused = measure(|| {
        for _ in 0..3 {
            runner.run(&mut normal, &mut rng).unwrap();
            runner.run(&mut coins, &mut rng).unwrap();
        }
    });
    assert_eq!(reused.count_total, 0);
}

macro_rules! tests {
    ($($name:ident: $algorithm:expr,)+) => {$(
        #[test]
        fn $name() {
            assert_allocates_only_at_the_start($algorithm);
        }
    )+};
}

tests! {
    naive_pac: NaivePac::new(0.05).epsilon(0.1),
    median_elimination: MedianElimination::new(0.05).epsilon(0.1),
    subsampling: SubsamplingMedianElimination::new(0.05, 2).epsilon(0.1),
    exponential_gap: ExponentialGapElimination::new(0.05),
    uniform_exploration: UniformExploration::new(0.05).top(2),
    successive_elimination: SuccessiveElimination::new(0.05),
    lil_ucb: LilUcb::new(0.05),
    heuristic_lil_ucb: LilUcb::new(0.05).heuristic(),
    lucb: Lucb::new(0.05).top(2),
    heuristic_lucb: Lucb::new(0.001).heuristic(),
    track_and_stop: TrackAndStop::new(0.05),
    likelihood_ratio: Strategy::new(RoundRobin::new(), LikelihoodRatio::new(0.05).top(2)),
}
