//! Every entry point, on numbers chosen to break it.

use crate::support::{cases, rng};
use bestarm::complexity::Gaps;
use bestarm::concentration::LogProbability;
use bestarm::prelude::*;
use bestarm::{MAX_ARMS, MAX_PULLS, Result};
use proptest::prelude::*;
use proptest::sample::select;
use rand::seq::IndexedRandom;

const EXTREME: [f64; 10] = [
    0.0, -1.0, 0.05, 1.0, 5e-324, 1e-100, -1e-160, 1e100, -1e100, 3.0,
];

fn float() -> impl Strategy<Value = f64> {
    select(
        [
            &EXTREME[..],
            &[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX],
        ]
        .concat(),
    )
}

fn count() -> impl Strategy<Value = u64> {
    select(vec![
        0,
        1,
        2,
        3,
        7,
        500,
        1 << 32,
        MAX_PULLS,
        MAX_PULLS + 1,
        u64::MAX,
    ])
}

fn size() -> impl Strategy<Value = usize> {
    select(vec![0, 1, 2, 5, 1_000, MAX_ARMS, MAX_ARMS + 1, usize::MAX])
}

fn is_sound(bound: Result<LogProbability>) -> bool {
    bound.map_or(true, |bound| bound.ln() <= 0.0)
}

proptest! {
    #![proptest_config(cases(3_000))]

    #[test]
    fn bounds_never_panic_or_give_nan(
        [x, epsilon, sigma] in [float(), float(), float()],
        [budget, pulls] in [count(), count()],
        [arms, rank] in [size(), size()],
        means in prop::collection::vec(select(&EXTREME[..]), 1..5),
    ) {
        let Ok(gaps) = Gaps::new(&means) else { return Ok(()) };
        let is_number = |value: Result<f64>| value.map_or(true, f64::is_finite);
        prop_assert!(is_sound(with_budget(budget).error_bound(&gaps, sigma)));
        prop_assert!(is_sound(with_budget(budget).epsilon_error_bound(&gaps, epsilon, sigma)));
        prop_assert!(is_sound(UcbE::new(budget, x).error_bound(&gaps, sigma)));
        prop_assert!(is_number(UcbE::new(budget, x).exploration(arms)));
        prop_assert!(is_number(Moss::new(budget).regret_bound(&gaps, sigma)));

        let (anytime, bracketed) = (AnytimeHalving::new().max_pulls(budget), BracketedHalving::new().max_pulls(budget));
        prop_assert!(is_sound(anytime.error_bound(&gaps, pulls, sigma)));
        prop_assert!(is_sound(bracketed.good_arm_bound(arms, pulls, rank, epsilon, sigma)));
        for schedule in [anytime.schedule_after(arms, pulls), bracketed.schedule_after(arms, pulls)] {
            prop_assert!(schedule.map_or(true, |schedule| schedule.total_pulls() <= pulls.min(budget)));
        }
        prop_assert!(is_sound(BracketingUcb::new(x).failure_bound()));
        let time = BracketingUcb::new(x).pulls_bound(arms, rank, epsilon, sigma);
        prop_assert!(time.map_or(true, |time| time <= MAX_PULLS));
    }

    #[test]
    fn runs_never_panic_or_stall(
        [x, sigma] in [float(), float()],
        budget in count(),
        arms in size().prop_filter("too slow", |arms| ![1_000, MAX_ARMS].contains(arms)),
        rewards in prop::collection::vec(select(&EXTREME[..]), 1..4),
        seed: u64,
    ) {
        let others = [UcbE::new(budget, x).boxed(), BracketingUcb::new(x).max_pulls(budget).boxed()];
        for algorithm in crate::algorithms(budget).map(|named| named.1).into_iter().chain(others) {
            let mut noise = rng(seed);
            let mut instance = from_fn(arms, |_| *rewards.choose(&mut noise).unwrap()).subgaussian(sigma);
            let starts = instance.problem().setting().and_then(|setting| algorithm.start(setting, 0)).is_ok();
            let mut runner = Runner::new(algorithm);
            let outcome = runner.run_until(&mut instance, &mut rng(seed), |pulls| pulls == 500);
            prop_assert_eq!(outcome.is_ok(), starts);
            if let Ok(outcome) = outcome {
                prop_assert!(outcome.best() < arms && outcome.pulls() <= budget);
                prop_assert!(outcome.means().into_iter().flatten().all(f64::is_finite));
            }
        }
    }
}
