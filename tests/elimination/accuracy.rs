//! Error rates against exact values and other implementations.

use crate::support::{assert_rate, assert_rate_at_least, assert_rate_at_most, significantly_below};
use bestarm::prelude::*;
use bestarm::simulation::MonteCarlo;
use bestarm::theory::families::abm_benchmarks;

const TRIALS: u64 = 200_000;
const THREE: [f64; 3] = [1.0, 0.5, 0.0];
const FOUR: [f64; 4] = [1.0, 0.75, 0.5, 0.0];
const FIVE: [f64; 5] = [1.0, 0.75, 0.5, 0.25, 0.0];

fn errors(algorithm: impl Algorithm + Sync, means: &[f64]) -> u64 {
    let bandit = Bandit::gaussian(means, 1.0).unwrap();
    MonteCarlo::new(TRIALS)
        .run(&algorithm, &bandit)
        .unwrap()
        .errors()
        .hits()
}

#[test]
fn halving_has_the_exact_errors() {
    for (means, budget, exact) in [
        (&THREE[..], 60, 0.081_456_492_416_440_35),
        (&FOUR, 80, 0.237_579_641_540_557_1),
        (&FOUR, 800, 0.006_082_958_779_043_103),
        (&FIVE, 500, 0.051_081_189_055_925_39),
    ] {
        assert_rate(
            errors(SequentialHalving::new(budget).without_leftovers(), means),
            TRIALS,
            exact,
        );
    }
    let reusing = errors(SequentialHalving::new(60).reuse_samples(), &THREE);
    assert!(significantly_below(reusing, TRIALS, 0.081_456));
}

#[test]
fn uniform_sampling_has_the_exact_errors() {
    for (means, budget, exact) in [
        (&[1.0, 0.0][..], 21, 0.012_673_659_338_734_132),
        (&THREE, 60, 0.057_266_429_514_429_72),
        (&FIVE, 500, 0.038_640_193_833_205_1),
    ] {
        assert_rate(errors(UniformSampling::new(budget), means), TRIALS, exact);
    }
}

#[test]
fn errors_on_the_first_benchmark_match_other_implementations() {
    let bandit = Bandit::bernoulli(&abm_benchmarks()[0].means).unwrap();
    let halving = SequentialHalving::new(2_000);
    for (algorithm, expected) in [
        (halving.boxed(), 0.332),
        (halving.reuse_samples().boxed(), 0.288),
        (SuccessiveRejects::new(2_000).boxed(), 0.183),
    ] {
        let errors = MonteCarlo::new(50_000)
            .run(&algorithm, &bandit)
            .unwrap()
            .errors()
            .hits();
        assert_rate_at_most(errors, 50_000, expected + 0.015);
        assert_rate_at_least(errors, 50_000, expected - 0.015);
    }
}

#[test]
fn a_large_offset_hides_no_gap_when_rewards_come_one_at_a_time() {
    for seed in 0..10 {
        let mut study = Study::new(UniformSampling::new(200_000), Problem::new(2), seed).unwrap();
        while let Ask::Pull(ticket) = study.ask() {
            study
                .tell(ticket, 1e12 + [0.0, 0.001][ticket.arm()])
                .unwrap();
        }
        assert_eq!(study.outcome().best(), 1);
    }
}

#[test]
fn halving_has_the_exact_error_on_the_first_benchmark() {
    // The other arms are alike, so the best one's chance of surviving a round is a finite sum
    // over its successes and over the arms that beat it or tie with it.
    let bandit = Bandit::bernoulli(&abm_benchmarks()[0].means).unwrap();
    let results = MonteCarlo::new(TRIALS).run(&SequentialHalving::new(2_000), &bandit);
    assert_rate(results.unwrap().errors().hits(), TRIALS, 0.340_615_278_753);
}
