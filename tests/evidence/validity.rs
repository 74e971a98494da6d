//! False certificates are rarer than delta where that is hardest.

use crate::support::{assert_rate_at_most, significantly_above};
use bestarm::algorithm::SearchRng;
use bestarm::arm::Finite;
use bestarm::concentration::iterated_log_radius;
use bestarm::instance::Simulated;
use bestarm::prelude::*;
use bestarm::strategy::sampling::TopTwoSampling;
use bestarm::strategy::stopping::EvidenceRule;
use bestarm::strategy::{Choice, SamplingPolicy, StoppingRule, Strategy, Tally};
use bestarm::{Guarantee, Result};

const RUNS: u64 = 600;

/// The runs that certify an arm which the algorithm's own guarantee rules out.
fn false_certificates(
    algorithm: &impl FixedConfidenceAlgo,
    mut instance: impl Simulated,
    runs: u64,
) -> u64 {
    let means = instance.true_means().unwrap();
    let mut ranked = means.clone();
    ranked.sort_by(|a, b| b.total_cmp(a));
    let Guarantee { epsilon, rank, .. } = algorithm.guarantee();
    let mut rng = crate::support::rng(1);
    let mut is_false = || {
        let outcome = algorithm.run(&mut instance, &mut rng).unwrap();
        outcome.is_certified()
            && outcome
                .selected()
                .iter()
                .any(|&arm| means[arm] < ranked[rank - 1] - epsilon)
    };
    (0..runs).filter(|_| is_false()).count() as u64
}

#[track_caller]
fn assert_valid(algorithm: impl FixedConfidenceAlgo, instance: impl Simulated) {
    let errors = false_certificates(&algorithm, instance, RUNS);
    assert_rate_at_most(errors, RUNS, algorithm.guarantee().delta);
}

fn top_two(rule: EvidenceRule) -> Strategy<TopTwoSampling, EvidenceRule> {
    Strategy::new(TopTwoSampling::new(), rule)
}

fn coins(means: &[f64]) -> impl Simulated {
    Bandit::bernoulli(means).unwrap()
}

fn normal(means: &[f64]) -> impl Simulated {
    Bandit::gaussian(means, 1.0).unwrap()
}

fn scores<const ARMS: usize>(arms: [&[(f64, u64)]; ARMS]) -> impl Simulated {
    arms.map(|counts| Finite::from_counts(counts.to_vec()).unwrap())
        .bounded(0.0, 1.0)
}

#[test]
fn near_ties() {
    for delta in [0.2, 0.02] {
        let algorithm = top_two(EvidenceRule::new(delta)).max_pulls(100_000);
        assert_valid(algorithm.clone(), coins(&[0.5, 0.5 + 1e-9]));
        assert_valid(algorithm.clone(), normal(&[1e-9, 0.0]));
        assert_valid(algorithm.clone(), normal(&[1e-9, 0.0]).gaussian());
    }
    let algorithm = top_two(EvidenceRule::new(0.2)).max_pulls(20_000);
    assert_valid(algorithm.clone(), coins(&[0.01, 0.01 + 1e-9, 0.01]));
    assert_valid(
        top_two(EvidenceRule::new(0.2).top(2)).max_pulls(20_000),
        normal(&[1e-9, 0.0, 1e-9, 0.0]),
    );
    assert_valid(
        TopTwo::new(0.2).max_pulls(20_000),
        coins(&[0.5, 0.5 + 1e-9]),
    );
}

/// The guarantee is not loose by orders of magnitude, so the test above has something to find.
#[test]
fn near_ties_use_a_good_part_of_delta() {
    let algorithm = top_two(EvidenceRule::new(0.2)).max_pulls(1_000_000);
    let errors = false_certificates(&algorithm, normal(&[1e-9, 0.0]), 1_500);
    assert!(significantly_above(errors, 1_500, 0.05), "{errors}");
}

#[test]
fn arms_barely_worse_than_epsilon() {
    let algorithm =
        |epsilon: f64, top: usize| top_two(EvidenceRule::new(0.2).epsilon(epsilon).top(top));
    let mut many = [0.399_999; 12];
    many[5] = 0.5;
    assert_valid(algorithm(0.1, 1), coins(&[0.399_999, 0.5]));
    assert_valid(algorithm(0.1, 1), coins(&many));
    assert_valid(algorithm(0.1, 2), coins(&[0.5, 0.399_999, 0.5, 0.399_999]));
    assert_valid(algorithm(0.5, 1), normal(&[0.0, 0.500_001, 0.0]).gaussian());
    assert_valid(TopTwo::new(0.2).epsilon(0.1), coins(&[0.399_999, 0.5]));
}

/// The best arm mostly looks worse, and the other has no variance to warn of it.
fn jackpot() -> impl Simulated {
    scores([&[(0.1, 98), (1.0, 2)], &[(0.117_999, 1)]])
}

#[test]
fn skewed_rewards_and_zero_observed_variance() {
    let algorithm = top_two(EvidenceRule::new(0.2)).max_pulls(30_000);
    assert_valid(algorithm.clone(), jackpot());
    assert_valid(
        algorithm.clone(),
        scores([&[(0.9, 99), (0.0, 1)], &[(0.891_001, 1)]]),
    );
    assert_valid(
        algorithm.clone(),
        scores([&[(0.0, 399), (1.0, 1)], &[(0.002_499, 1)]]),
    );
}

#[test]
fn a_model_that_trusts_the_observed_variance_fails() {
    let blurred = scores([
        &[(0.1, 49), (0.100_1, 49), (1.0, 2)],
        &[(0.117_9, 1), (0.118, 1)],
    ]);
    let errors = false_certificates(
        &top_two(EvidenceRule::new(0.2)).max_pulls(30_000),
        blurred.gaussian(),
        RUNS,
    );
    assert!(significantly_above(errors, RUNS, 0.2), "{errors}");
}

/// Pulls an arm while it is lucky in the wrong direction: arm 0 is the better one.
#[derive(Clone)]
struct Misleading;

impl SamplingPolicy for Misleading {
    fn choose(&mut self, tally: &Tally, _: u64, _: &mut SearchRng) -> Option<Choice> {
        let luck = |arm: usize| tally.rewards(arm).sum() / (tally.asked(arm) as f64).sqrt();
        Some(Choice::once(usize::from(-luck(0) > luck(1))))
    }
}

#[test]
fn the_rule_holds_under_other_policies() {
    for rule in [
        EvidenceRule::new(0.2),
        EvidenceRule::new(0.2).per_arm_order(),
    ] {
        assert_valid(
            Strategy::new(Misleading, rule.clone()).max_pulls(1_000),
            normal(&[1e-9, 0.0]),
        );
        let strategy = Strategy::new(TopTwoSampling::new(), rule.epsilon(0.2));
        assert_valid(strategy, coins(&[0.299_999, 0.5, 0.299_999]));
    }
}

/// Stops when `is_clear` says so of the best and the worst sample mean.
#[derive(Clone)]
struct Broken {
    is_clear: fn(&Summary, &Summary) -> bool,
    leader: [usize; 1],
}

impl<P> StoppingRule<P> for Broken {
    fn guarantee(&self) -> Guarantee {
        Guarantee::best_arm(0.2)
    }

    fn prepare(&mut self, _: &Tally) -> Result<()> {
        Ok(())
    }

    fn check(&mut self, _: usize, tally: &Tally, _: &P) -> Option<&[usize]> {
        let by_mean = |a: &usize, b: &usize| {
            tally
                .rewards(*a)
                .mean()
                .total_cmp(&tally.rewards(*b).mean())
        };
        self.leader = [(0..tally.arms()).max_by(by_mean)?];
        let worst = (0..tally.arms()).min_by(by_mean)?;
        (self.is_clear)(tally.rewards(self.leader[0]), tally.rewards(worst)).then_some(&self.leader)
    }
}

fn assert_broken(is_clear: fn(&Summary, &Summary) -> bool, means: &[f64]) {
    let strategy = Strategy::new(
        TopTwoSampling::new(),
        Broken {
            is_clear,
            leader: [0],
        },
    );
    let errors = false_certificates(&strategy.max_pulls(100_000), normal(means), RUNS);
    assert!(significantly_above(errors, RUNS, 0.2), "{errors}");
}

#[test]
fn peeking_at_a_fixed_sample_test_fails() {
    let z_test = |a: &Summary, b: &Summary| {
        a.mean() - b.mean() > 1.29 * (1.0 / a.count() as f64 + 1.0 / b.count() as f64).sqrt()
    };
    assert_broken(z_test, &[1e-9, 0.0]);
}

/// Algorithm 2 of Stephens 2022, as printed, compares the best arm with the worst.
#[test]
fn comparing_with_the_worst_arm_fails() {
    let apart = |a: &Summary, b: &Summary| {
        let radius = |arm: &Summary| iterated_log_radius(arm.count(), 0.2 / 6.0, 1.0).unwrap();
        a.mean() - b.mean() > radius(a) + radius(b)
    };
    assert_broken(apart, &[1.0, 0.999, -3.0]);
}
