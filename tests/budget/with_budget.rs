//! What is particular to `with_budget`.

use crate::support::{assert_rate_at_most, cases, rng};
use bestarm::prelude::*;
use proptest::prelude::*;
use rand::RngExt;

/// A run on coins whose two sides are worth `offset` and `offset + scale`.
fn on_coins(rates: &[f64], budget: u64, (offset, scale): (f64, f64), seed: u64) -> Outcome {
    let mut noise = rng(seed);
    let flip = |arm: usize| offset + scale * f64::from(noise.random_bool(rates[arm]));
    with_budget(budget)
        .run(&mut from_fn(rates.len(), flip), &mut rng(seed))
        .unwrap()
}

proptest! {
    #![proptest_config(cases(400))]

    /// Coins tie all the time, so this also shows that rounding breaks no tie.
    #[test]
    fn a_change_of_units_changes_nothing(
        rates in prop::collection::vec(0.0..1.0, 2..30),
        each in 1_u64..60,
        units in prop::sample::select(vec![(0.0, 0.1), (-25.0, 3.7), (1e9, 0.3), (0.0, 1e-90), (7e98, 1e97)]),
        seed: u64,
    ) {
        let budget = each * rates.len() as u64;
        let [plain, moved] = [(0.0, 1.0), units].map(|units| on_coins(&rates, budget, units, seed));
        prop_assert_eq!((plain.counts(), plain.best()), (moved.counts(), moved.best()));
    }

    /// The proof of the error bound rests on this.
    #[test]
    fn every_arm_gets_its_screening(
        rates in prop::collection::vec(0.0..1.0, 2..12),
        each in 80_u64..200,
        seed: u64,
    ) {
        let outcome = on_coins(&rates, each * rates.len() as u64, (0.0, 1.0), seed);
        prop_assert!(outcome.counts().iter().all(|&count| count >= each / 5));
    }

    #[test]
    fn exact_scores_rank_exactly(scores in prop::collection::hash_set(-1000..1000, 2..40), extra in 0_u64..200) {
        let mut scores: Vec<i32> = scores.into_iter().collect();
        scores.sort_unstable();
        let algorithm = with_budget(scores.len() as u64 + extra);
        let outcome = algorithm.run(&mut from_fn(scores.len(), |arm| scores[arm]), &mut rng(extra)).unwrap();
        prop_assert!(outcome.ranking().into_iter().eq((0..scores.len()).rev()));
    }
}

#[test]
fn with_no_variance_to_go_by_it_samples_evenly() {
    let counts = on_coins(&[0.0; 8], 8_000, (0.0, 1.0), 1).counts();
    assert!(
        counts.iter().all(|count| (600..2_400).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn a_lucky_first_reward_does_not_outrank_a_long_record() {
    let mut outranked = 0;
    for seed in 0..50 {
        let outcome = on_coins(&[0.5; 400], 600, (0.0, 1.0), seed);
        assert!(outcome.counts()[outcome.best()] > 1);
        let best = outcome.mean(outcome.best());
        outranked += u32::from(outcome.means().iter().any(|&mean| mean > best));
    }
    assert!(outranked > 0, "the best sample mean always won");
}

/// As in a search over settings of which some diverge.
#[test]
fn wild_arms_do_not_hide_the_difference_between_sane_ones() {
    const TRIALS: u64 = 300;
    for (wild, budget) in [(3, 2_000), (17, 2_000), (3, 1_000), (17, 1_400)] {
        let misses = (0..TRIALS).filter(|&seed| {
            let mut noise = rng(seed);
            let loss = |arm: usize| -> f64 {
                let scale = if arm < wild {
                    1e3_f64.powi(arm as i32 + 1)
                } else {
                    1.0
                };
                scale * (1.0 + noise.random::<f64>()) - if arm == 19 { 0.2 } else { 0.0 }
            };
            let outcome =
                with_budget(budget).run(&mut from_fn(20, loss).minimize(), &mut rng(seed));
            outcome.unwrap().best() != 19
        });
        assert_rate_at_most(misses.count() as u64, TRIALS, 0.01);
    }
}

#[test]
fn outstanding_pulls_spread_at_every_point_of_a_run() {
    // Late in a run, two arms are rightly all that is left to compare.
    for (answered, most) in [(0, 200), (5, 200), (1_500, 600), (3_000, 600), (8_000, 800)] {
        let mut study = Study::new(with_budget(10_000), Problem::new(5), 1).unwrap();
        let mut noise = rng(1);
        for _ in 0..answered {
            let ticket = study.ask_many(1)[0];
            study.tell(ticket, noise.random_bool(0.5)).unwrap();
        }
        let tickets = study.ask_many(1_000);
        assert_eq!(tickets.len(), 1_000);
        for arm in 0..5 {
            let share = tickets.iter().filter(|ticket| ticket.arm() == arm).count();
            assert!(share <= most, "{share} on one arm after {answered} results");
        }
    }
}

#[test]
fn the_largest_budget_is_simulated_at_once() {
    let mut coins = Bandit::bernoulli(&[0.5, 0.500_001, 0.1]).unwrap();
    let outcome = with_budget(bestarm::MAX_PULLS)
        .run(&mut coins, &mut rng(1))
        .unwrap();
    assert_eq!((outcome.best(), outcome.pulls()), (1, bestarm::MAX_PULLS));
}
