//! `with_budget` on shared examples.

use crate::support::{cases, rng, significantly_below};
use crate::tables::{Table, skills};
use bestarm::prelude::*;
use proptest::prelude::*;

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn the_budget_is_spent_exactly_and_no_score_is_paid_twice(
        arms in 2..30_usize, examples in 1..60_usize, share in 0.0..1.3, seed: u64,
    ) {
        let table = Table::graded(&skills(arms, 0.3), examples, 0.5, seed);
        let everything = (arms * examples) as u64;
        let budget = (arms as u64).max((share * everything as f64) as u64);
        let outcome = table.run_audited(with_budget(budget), seed);
        prop_assert_eq!(outcome.pulls(), budget.min(everything));
        prop_assert!(outcome.counts().iter().all(|&count| count > 0));
        prop_assert_eq!(outcome.stop_reason(), StopReason::Completed);
    }
}

#[test]
fn pairing_cancels_the_difficulty_of_examples() {
    for (seed, budget) in (0..20).zip([50, 51, 80, 300].into_iter().cycle()) {
        let mut costs = from_examples(50, 1_000, |arm, example| 1_000 * example + arm).minimize();
        let outcome = with_budget(budget).top(3).run(&mut costs, &mut rng(seed));
        let mut selected = outcome.unwrap().selected();
        selected.sort_unstable();
        assert_eq!(selected, [0, 1, 2]);
    }
}

#[test]
fn shifts_and_scales_change_nothing() {
    let table = Table::new(12, 300, |arm, at| {
        ((at * (arm + 3) + arm * arm) % 97) as f64 / 128.0
    });
    let mut moved = from_examples(12, 300, |arm, at| 1e6 - 1024.0 * table.0[arm][at])
        .minimize()
        .repeatable();
    let outcome = with_budget(600).run(&mut moved, &mut rng(1)).unwrap();
    assert_eq!(outcome.counts(), table.run(with_budget(600), 1).counts());
}

#[test]
fn it_misses_less_often_than_halving() {
    let (mut ours, mut halving) = (0.0, 0.0);
    for seed in 0..250 {
        let table = Table::graded(&skills(30, 0.5), 100, 0.8, seed);
        ours += table.gap(table.run(with_budget(450), seed).best());
        halving += table.gap(table.run(PairedHalving::new(450), seed).best());
    }
    assert!(ours < 0.9 * halving, "{ours} against {halving}");
}

#[test]
fn in_a_crowd_one_misleading_example_does_not_hide_the_good_arms() {
    // The first 8 arms are good, but do worst of all on one example in five.
    let table = Table::new(200, 20, |arm, example| match (arm < 8, example % 5 == 0) {
        (true, true) => 0.0,
        (true, false) => 0.9,
        _ => 0.4 + 0.1 * ((arm * 7 + example * 3) % 11) as f64 / 11.0,
    });
    let is_missed = |&seed: &u64| table.run(with_budget(400), seed).best() >= 8;
    // With one order, the fifth of the runs that begin on such an example would miss.
    assert!(significantly_below(
        (0..150).filter(is_missed).count() as u64,
        150,
        0.2
    ));
}

#[test]
fn in_a_crowd_gaps_hold_and_a_saved_study_goes_on_alike() {
    let table = Table::graded(&skills(40, 0.6), 30, 0.5, 1);
    for seed in 0..10 {
        let mut study = Study::new(with_budget(700), table.problem(), seed).unwrap();
        table.score_some(&mut study, 300);
        #[cfg(feature = "serde")]
        let mut study: Study<WithBudget> =
            serde_json::from_str(&serde_json::to_string(&study).unwrap()).unwrap();
        table.finish(&mut study);
        let (outcome, best) = (study.outcome(), study.outcome().best());
        let mut unbroken = Study::new(with_budget(700), table.problem(), seed).unwrap();
        table.finish(&mut unbroken);
        assert_eq!(outcome.counts(), unbroken.outcome().counts());
        for arm in 0..40 {
            let gap = outcome.gap(best, arm, 1e-9).unwrap();
            let truth = table.mean(best) - table.mean(arm);
            assert!(
                gap.low - 1e-12 <= truth && truth <= gap.high + 1e-12 && gap.high - gap.low < 1.0
            );
        }
    }
}

#[test]
fn a_run_that_is_cut_short_answers_from_what_it_has() {
    let mut prompts = from_examples(5, 1_000, |arm, example| example + arm);
    for pulls in [5, 12, 200] {
        let mut runner = Runner::new(with_budget(5_000));
        let outcome = runner.run_until(&mut prompts, &mut rng(1), |spent| spent == pulls);
        assert_eq!(outcome.unwrap().best(), 4);
    }
}
