//! No input makes a call panic, hang or return NaN.

use crate::support::{cases, rng};
use bestarm::confidence::{Certifier, ConfidenceSequence, Interval, NormalMixture};
use bestarm::instance::Declared;
use bestarm::prelude::*;
use bestarm::strategy::{self, sampling::TopTwoSampling, stopping::EvidenceRule};
use bestarm::{MAX_PULLS, RewardModel};
use proptest::prelude::*;
use proptest::sample::select;

fn number() -> impl Strategy<Value = f64> {
    let ordinary = vec![0.0, 1.0, 0.5, 0.05, 1e-9, 1.0 - f64::EPSILON, 3.0];
    let extreme = vec![
        5e-324, 1e-300, 1e-160, 1e-100, 1e100, -1e100, 1e200, -0.0, -1.0,
    ];
    let invalid = vec![f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX];
    prop_oneof![12 => select(ordinary), 6 => select(extreme), 1 => select(invalid)]
}

fn delta() -> impl Strategy<Value = f64> {
    prop_oneof![3 => select(vec![0.1, 5e-324, 1.0 - f64::EPSILON]), 1 => number()]
}

fn count() -> impl Strategy<Value = u64> {
    select(vec![0, 1, 2, 3, 1_000, 1 << 40, MAX_PULLS, u64::MAX])
}

fn model() -> impl Strategy<Value = RewardModel> {
    let range = || {
        prop_oneof![
            Just((0.0, 1.0)),
            Just((-1e100, 0.0)),
            Just((0.0, 1e-100)),
            (number(), number())
        ]
    };
    prop_oneof![
        range().prop_map(|(low, high)| RewardModel::TwoValued { low, high }),
        range().prop_map(|(low, high)| RewardModel::Bounded { low, high }),
        number().prop_map(|sigma| RewardModel::SubGaussian { sigma }),
        Just(RewardModel::Gaussian),
    ]
}

fn summary() -> impl Strategy<Value = Summary> {
    let any = (count(), number(), number())
        .prop_map(|(count, mean, variance)| Summary::new(count, mean, variance));
    let binary = (count(), count()).prop_map(|(a, b)| Summary::binary(a.min(b), a.max(b)));
    prop_oneof![any, binary].prop_map(Result::unwrap_or_default)
}

fn is_sane(interval: &Interval) -> bool {
    interval.low <= interval.high && interval.width() >= 0.0
}

fn check_run(algorithm: impl Algorithm, model: RewardModel, rewards: &[f64], delta: f64) {
    let mut cycle = rewards.iter().cycle();
    let mut instance = Declared::new(from_fn(3, |_| *cycle.next().unwrap()), model);
    if let Ok(outcome) = algorithm.run(&mut instance, &mut rng(1)) {
        assert!(outcome.intervals(delta).iter().flatten().all(is_sane));
        assert!(outcome.certified_epsilon(delta).unwrap_or(0.0) >= 0.0);
    }
}

proptest! {
    #![proptest_config(cases(4_000))]

    #[test]
    fn totals(model in model(), arms in [summary(), summary()], delta in delta(), epsilon in number(), leader in select(vec![0, 0, 1, usize::MAX])) {
        if let Ok(interval) = model.interval(&arms[0], delta) {
            prop_assert!(is_sane(&interval));
            prop_assert!(arms[0].count() == 0 || interval.contains(arms[0].mean()) || model.range().is_some());
        }
        for certifier in [Certifier::new(model, delta), Certifier::new(model, delta).per_arm_order()] {
            prop_assert!(certifier.least_epsilon(&arms, &[leader]).unwrap_or(0.0) >= 0.0);
            // An arm that trails by more than epsilon is never certified.
            if certifier.certifies(&arms, &[leader], epsilon).unwrap_or(false) && arms.iter().all(|arm| arm.count() > 0) {
                prop_assert!(arms[leader].mean() + epsilon >= arms[1 - leader].mean() || model.range().is_some());
            }
        }
    }

    #[test]
    fn streams(model in model(), (sigma, delta, tuned) in (number(), delta(), count()), rewards in [number(), number(), number()], batch in summary()) {
        let sequences = [
            ConfidenceSequence::new(model, delta),
            ConfidenceSequence::hoeffding(sigma, delta),
            ConfidenceSequence::iterated_logarithm(sigma, delta),
            ConfidenceSequence::normal_mixture(sigma, delta, tuned),
        ];
        for mut sequence in sequences.into_iter().flatten() {
            for reward in rewards {
                let _ = (sequence.push(reward), sequence.push_summary(&batch));
                prop_assert!(is_sane(&sequence.interval()), "{sequence:?}");
            }
        }
        for boundary in [NormalMixture::one_sided(delta, sigma), NormalMixture::two_sided(delta, sigma)] {
            prop_assert!(boundary.and_then(|boundary| boundary.at(rewards[0])).map_or(true, f64::is_finite));
        }
    }

    #[test]
    fn runs(model in model(), (delta, epsilon) in (delta(), number()), rewards in prop::collection::vec(number(), 1..4), top in select(vec![0, 1, 1, 1, 2, 3, usize::MAX]), cap in select(vec![0, 3, 4, 200, 200, u64::MAX])) {
        let rewards = match model {
            RewardModel::TwoValued { low, high } => vec![low, high, high, low],
            _ => rewards,
        };
        check_run(with_confidence(delta).epsilon(epsilon).top(top).max_pulls(cap), model, &rewards, delta);
        check_run(TopTwo::new(delta).epsilon(epsilon).top(top).max_pulls(cap), model, &rewards, delta);
        let rule = EvidenceRule::new(delta).epsilon(epsilon).top(top).per_arm_order();
        check_run(strategy::Strategy::new(TopTwoSampling::new(), rule).max_pulls(cap), model, &rewards, delta);
    }
}
