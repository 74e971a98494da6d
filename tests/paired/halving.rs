//! Fixed budgets on shared examples.

use crate::support::{assert_rate, assert_rate_at_most, cases, rng};
use crate::tables::{Table, skills};
use bestarm::complexity::Gaps;
use bestarm::prelude::*;
use proptest::prelude::*;

fn rounds(budget: u64, arms: usize, examples: usize) -> Vec<(usize, u64)> {
    let schedule = PairedHalving::new(budget).schedule(arms, examples).unwrap();
    let rounds = schedule.rounds().iter();
    rounds.map(|round| (round.survivors, round.pulls)).collect()
}

#[test]
fn rounds_that_run_out_of_examples_hand_their_pulls_back() {
    assert_eq!(rounds(240, 8, 1_000), [(8, 10), (4, 20), (2, 40)]);
    assert_eq!(rounds(240, 8, 50), [(8, 14), (4, 28), (2, 8)]);
    assert_eq!(rounds(240, 8, 35), [(8, 25), (4, 10)]);
    assert_eq!(rounds(240, 8, 30), [(8, 30)]);
    assert_eq!(rounds(bestarm::MAX_PULLS, 8, 30), [(8, 30)]);
    let largest = rounds(bestarm::MAX_PULLS, bestarm::MAX_ARMS, bestarm::MAX_EXAMPLES);
    assert_eq!(largest, [(bestarm::MAX_ARMS, bestarm::MAX_EXAMPLES as u64)]);
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn the_budget_is_used_and_no_pair_is_paid_twice(
        arms in 2..40_usize, examples in 1..60_usize, share in 0.0..1.3, seed: u64,
    ) {
        let table = Table::graded(&skills(arms, 0.3), examples, 0.5, seed);
        let everything = (arms * examples) as u64;
        let budget = (arms as u64).max((share * everything as f64) as u64);
        let outcome = table.run_audited(PairedHalving::new(budget), seed);
        let unspent = budget.min(everything).checked_sub(outcome.pulls());
        prop_assert!(unspent.is_some_and(|unspent| unspent < 2 * arms as u64), "{unspent:?}");
        prop_assert!(outcome.counts().iter().all(|&count| count > 0));
        prop_assert_eq!(outcome.stop_reason(), StopReason::Completed);
        if budget >= everything {
            prop_assert_eq!(table.gap(outcome.best()), 0.0);
        }
    }
}

#[test]
fn errors_stay_under_the_bound() {
    // The arms disagree on every example, which is the worst case for pairing.
    let wins = |example: usize| f64::from(example % 10 < 6);
    let table = Table::new(2, 2_000, |arm, example| (arm as f64 - wins(example)).abs());
    let halving = PairedHalving::new(200);
    let gaps = Gaps::new(&[0.6, 0.4]).unwrap();
    let schedule = halving.schedule(2, 2_000).unwrap();
    let bound = schedule.error_bound(&gaps, 0.5_f64.sqrt()).unwrap().value();
    let errors = (0..2_000).filter(|&seed| table.run(halving, seed).best() != 0);
    let errors = errors.count() as u64;
    assert!(errors > 0);
    assert_rate_at_most(errors, 2_000, bound);
}

#[test]
fn pairing_cancels_the_difficulty_of_examples() {
    let score = |arm: usize, example: usize| 1_000 * example + arm;
    for seed in 0..20 {
        let mut costs = from_examples(50, 1_000, score).minimize();
        let outcome = PairedHalving::new(300)
            .top(3)
            .run(&mut costs, &mut rng(seed));
        let mut top = outcome.unwrap().selected();
        top.sort_unstable();
        assert_eq!(top, [0, 1, 2]);
    }
}

#[test]
fn every_order_of_examples_is_equally_likely() {
    let mut counts = std::collections::BTreeMap::new();
    for seed in 0..12_000 {
        let mut order = Vec::new();
        let mut instance = from_examples(2, 4, |arm, example| {
            order.extend((arm == 0).then_some(example));
            true
        });
        PairedHalving::new(8)
            .run(&mut instance, &mut rng(seed))
            .unwrap();
        drop(instance);
        *counts.entry(order).or_insert(0) += 1;
    }
    assert_eq!(counts.len(), 24);
    for &count in counts.values() {
        assert_rate(count, 12_000, 1.0 / 24.0);
    }
}
