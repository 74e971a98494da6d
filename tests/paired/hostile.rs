//! Every entry point on hostile numbers: an answer or an error, and never a panic or a NaN.

use crate::support::{cases, rng};
use bestarm::RewardModel;
use bestarm::prelude::*;
use proptest::prelude::*;
use proptest::sample::select;

fn number() -> impl Strategy<Value = f64> {
    let wild = [
        f64::NAN,
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::MAX,
        -0.0,
        -1.0,
        5e-324,
        1e-300,
        1e-100,
        1e100,
        -1e100,
        1e200,
        1.0 - f64::EPSILON,
    ];
    prop_oneof![1 => select(wild.to_vec()), 3 => select(vec![0.0, 0.05, 0.25, 0.5, 1.0])]
}

fn count() -> impl Strategy<Value = u64> {
    prop_oneof![1 => select(vec![0, 1, 2, 1 << 52, 1 << 53, u64::MAX]), 2 => 0..1_000_u64]
}

fn size() -> impl Strategy<Value = usize> {
    select(vec![0, 1, 2, 2, 3, 3, 40, (1 << 24) + 1, usize::MAX])
}

fn model() -> impl Strategy<Value = RewardModel> {
    prop_oneof![
        Just(RewardModel::BINARY),
        Just(RewardModel::Gaussian),
        Just(RewardModel::Bounded {
            low: -1e100,
            high: 1e100
        }),
        Just(RewardModel::Bounded {
            low: 0.0,
            high: 1.0
        }),
        number().prop_map(|sigma| RewardModel::SubGaussian { sigma }),
        (number(), number()).prop_map(|(low, high)| RewardModel::Bounded { low, high }),
        (number(), number()).prop_map(|(low, high)| RewardModel::TwoValued { low, high }),
    ]
}

fn row() -> impl Strategy<Value = Totals> {
    let row = prop_oneof![
        (count(), number(), number())
            .prop_map(|(n, mean, variance)| Totals::new(n, mean, variance)),
        (count(), count()).prop_map(|(successes, trials)| Totals::binary(successes, trials)),
    ];
    (row, prop_oneof![4 => Just(0), 1 => count()]).prop_map(|(row, pulls)| row.pending(pulls))
}

proptest! {
    #![proptest_config(cases(20_000))]

    #[test]
    fn paired_algorithms(
        (arms, examples, top) in (size(), size(), size()), model in model(), pulls in count(),
        (delta, epsilon) in (number(), number()), scores in [number(), number(), number()],
    ) {
        let score = |arm: usize, example: usize| scores[(arm ^ example) % 3];
        let mut instance = bestarm::instance::Declared::new(from_examples(arms, examples, score), model);
        let _ = instance.score(top, examples.wrapping_sub(top));
        let _ = PairedHalving::new(pulls).top(top).schedule(arms, examples);
        let racing = PairedRacing::new(delta).epsilon(epsilon).max_pulls(pulls);
        for algorithm in [racing.boxed(), PairedHalving::new(pulls).top(top).boxed()] {
            if let Ok(outcome) = algorithm.run(&mut instance, &mut rng(1)) {
                prop_assert!(outcome.best() < arms && outcome.pulls() <= pulls);
                prop_assert!(outcome.means().iter().flatten().all(|mean| mean.is_finite()));
            }
        }
    }

    #[test]
    fn monitor(
        rows in prop::collection::vec(row(), 0..4), model in model(), minimizes: bool,
        delta in prop_oneof![Just(0.05), number()], epsilon in number(),
        step in prop::option::of(number()),
    ) {
        let problem = Problem::new(rows.len()).with_model(model);
        let monitor = Monitor::new(if minimizes { problem.minimize() } else { problem }, delta);
        let monitor = step.map_or(monitor, |step| monitor.rounded_to(step).common_cutoff());
        if let Ok(review) = monitor.epsilon(epsilon).review(&rows) {
            prop_assert!((review.split().iter().sum::<f64>() - 1.0).abs() < 1e-9, "{review:?}");
            prop_assert!(review.split().iter().all(|&share| share >= 0.0));
            prop_assert!(review.intervals().iter().all(|it| it.low <= it.high), "{review:?}");
        }
    }
}
