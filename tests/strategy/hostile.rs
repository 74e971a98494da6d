//! No number makes a public call panic, hang or return NaN.

use crate::algorithms::{batched, goal, sequential, unproven};
use crate::support::{cases, rng};
use bestarm::RewardModel;
use bestarm::complexity::Gaps;
use bestarm::prelude::*;
use bestarm::strategy::stopping::{LikelihoodRatio, Threshold};
use proptest::prelude::*;
use proptest::sample::select;
use rand::seq::IndexedRandom;

const ODD: [f64; 14] = [
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::MAX,
    -1.0,
    -1e100,
    0.0,
    -0.0,
    5e-324,
    1e-100,
    1.0 - f64::EPSILON / 2.0,
    1.0,
    3.0,
    1e100,
];

/// Often valid, so that the odd values of other parameters are reached.
fn float() -> impl Strategy<Value = f64> {
    prop_oneof![select(&ODD[..]), select(&ODD[8..]), 0.01..0.99]
}

fn size() -> impl Strategy<Value = usize> {
    prop_oneof![1 => select(&[0, usize::MAX][..]), 3 => Just(1), 6 => 2..6_usize]
}

fn count() -> impl Strategy<Value = u64> {
    select(&[0, 1, 7, 300, 300, 300, 300, u64::MAX][..])
}

fn model() -> impl Strategy<Value = RewardModel> {
    prop_oneof![
        Just(RewardModel::Bounded {
            low: 0.0,
            high: 1.0
        }),
        float().prop_map(|sigma| RewardModel::SubGaussian { sigma }),
        (float(), float()).prop_map(|(low, high)| RewardModel::Bounded { low: -low, high }),
        float().prop_map(|high| RewardModel::TwoValued { low: 0.0, high }),
    ]
}

proptest! {
    #![proptest_config(cases(1_500))]

    #[test]
    fn runs(
        (delta, epsilon, top) in (float(), float(), size()),
        (arms, model, cap) in (size(), model(), count()),
        seed: u64,
    ) {
        let domain = bestarm::confidence::Domain::of(Some(model));
        let ends = model.range().map_or([0.0; 2], Into::into);
        let allowed = Vec::from_iter(ODD.into_iter().chain(ends).filter(|&reward| domain.contains(reward)));
        let goal = goal(delta, epsilon, top);
        let subsampling = SubsamplingMedianElimination::new(delta, top).epsilon(epsilon).max_pulls(cap);
        let others = vec![("subsampling", subsampling.boxed())];
        for (name, algorithm) in [sequential(goal, cap), batched(goal, cap), unproven(delta, cap), others].concat() {
            let Ok(mut study) = Study::new(algorithm, Problem::new(arms).with_model(model), seed) else {
                continue;
            };
            let mut rng = rng(seed);
            let rewards = Vec::from_iter(allowed.sample(&mut rng, 2).copied());
            while let Ask::Pull(ticket) = study.ask() {
                study.tell(ticket, *rewards.choose(&mut rng).unwrap()).unwrap();
            }
            let outcome = study.outcome();
            prop_assert!(study.is_done() && outcome.pulls() <= cap && outcome.best() < arms, "{name}");
        }
    }

    #[test]
    fn bounds_schedules_and_levels(
        (delta, epsilon, top) in (float(), float(), size()),
        (arms, sigma, model) in (size(), float(), model()),
        means in prop::collection::vec(float(), 1..4),
        counts in [count(), count(), count()],
    ) {
        for schedule in [
            NaivePac::new(delta).epsilon(epsilon).top(top).schedule(arms, sigma),
            NaivePac::new(delta).epsilon(epsilon).top(top).pairwise().schedule(arms, sigma),
            MedianElimination::new(delta).epsilon(epsilon).top(top).schedule(arms, sigma),
            SubsamplingMedianElimination::new(delta, top).epsilon(epsilon).schedule(arms, sigma),
        ].into_iter().flatten() {
            prop_assert!(schedule.total_pulls() <= bestarm::MAX_PULLS);
        }
        if let Ok(gaps) = Gaps::new(&means) {
            for bound in [
                UniformExploration::new(delta).epsilon(epsilon).top(top).pull_bound(&gaps, sigma),
                SuccessiveElimination::new(delta).epsilon(epsilon).top(top).pull_bound(&gaps, sigma),
                LilUcb::new(delta).pull_bound(&gaps, sigma),
            ].into_iter().flatten() {
                prop_assert!(bound == 0 || bound >= means.len() as u64);
            }
        }
        for threshold in [Threshold::Published, Threshold::Mixture, Threshold::LattimoreSzepesvari, Threshold::Heuristic] {
            let rule = LikelihoodRatio::new(delta).epsilon(epsilon).top(top).threshold(threshold);
            if let Ok(level) = rule.level(Problem::new(arms).with_model(model), counts[0], counts[1], counts[2]) {
                prop_assert!(level.is_finite() && level > 0.0);
            }
        }
    }
}
