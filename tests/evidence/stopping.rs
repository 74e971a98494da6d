//! On rewards with no noise, each rule stops when its pair test passes: no sooner, and not much later.

use crate::support::rng;
use bestarm::RewardModel;
use bestarm::algorithm::SearchRng;
use bestarm::confidence::Certifier;
use bestarm::prelude::*;
use bestarm::strategy::stopping::{EvidenceRule, LikelihoodRatio, Threshold};
use bestarm::strategy::{Choice, SamplingPolicy, Strategy, Tally};

const MEANS: [f64; 4] = [0.3, 0.0, 0.5, -0.4];

/// Pulls the best arm only once the others have 3,000 pulls each, so that they have to pass
/// without being pulled again.
#[derive(Clone)]
struct LeaderLast;

impl SamplingPolicy for LeaderLast {
    fn choose(&mut self, tally: &Tally, _: u64, _: &mut SearchRng) -> Option<Choice> {
        let other = [0, 1, 3].into_iter().find(|&arm| tally.asked(arm) < 3_000);
        Some(Choice::once(other.unwrap_or(2)))
    }
}

/// The pulls of each arm, when arm 2 is certified.
fn counts(algorithm: &impl Algorithm, arms: usize) -> Vec<u64> {
    let mut instance = from_fn(arms, |arm| MEANS[arm]).subgaussian(1.0);
    let outcome = algorithm.run(&mut instance, &mut rng(1)).unwrap();
    assert_eq!(outcome.certified(), Some(2));
    outcome.counts()
}

#[test]
fn the_evidence_rule_stops_where_the_totals_are_certified() {
    let rule = EvidenceRule::new(0.01).epsilon(0.05);
    let certifier = Certifier::new(RewardModel::SubGaussian { sigma: 1.0 }, 0.01);
    for (rule, certifier) in [
        (rule.clone(), certifier),
        (rule.per_arm_order(), certifier.per_arm_order()),
    ] {
        let counts = counts(&Strategy::new(LeaderLast, rule).max_pulls(20_000), 4);
        let certifies = |percent: u64| {
            let totals =
                |arm: usize| Summary::new(counts[arm] * percent / 100, MEANS[arm], 0.0).unwrap();
            certifier
                .certifies(&[0, 1, 2, 3].map(totals), &[2], 0.05)
                .unwrap()
        };
        assert!(certifies(100) && !certifies(97), "{counts:?}");
    }
}

#[test]
fn top_two_stops_where_the_ratio_reaches_its_threshold() {
    let algorithm = TopTwo::new(0.01).threshold(Threshold::Mixture);
    let counts = counts(&algorithm.max_pulls(20_000), 3);
    let (leader, challenger) = (counts[2], counts[0]);
    let ratio = 0.5 * 0.2 * 0.2 * (leader * challenger) as f64 / (leader + challenger) as f64;
    let rule = LikelihoodRatio::new(0.01).threshold(Threshold::Mixture);
    let level = rule.level(
        Problem::subgaussian(3, 1.0),
        leader,
        challenger,
        counts.iter().sum(),
    );
    let share = ratio / level.unwrap();
    assert!((1.0..1.03).contains(&share), "{share}");
}
