//! What an outcome says is true of the run, in its figures and in its words.

use crate::harness::*;
use bestarm::prelude::*;
use rand::RngExt;

#[test]
fn a_gap_covers_when_one_pull_moves_the_level_of_the_next() {
    let coins = Problem::binary(2);
    for door in [
        with_budget(1_000).boxed(),
        with_confidence(SURE).max_pulls(1_000).boxed(),
    ] {
        assert_rare(40, 0.05, |seed| {
            let mut previous = 1;
            let outcome = play(&door, coins, seed, |it, rng| {
                rng.random_bool([0.1, 0.9][std::mem::replace(&mut previous, it.arm())])
            });
            !outcome.gap(0, 1, 0.05).unwrap().contains(0.0)
        });
    }
}

#[test]
fn a_lift_has_the_sign_of_its_gap() {
    for (means, right) in [([-8.0, -4.0], 0.5), ([-1.0, 2.0], 3.0), ([2.0, -1.0], -1.5)] {
        let reward = |arm: usize, rng: &mut Rng| means[arm] + rng.random_range(-0.5..0.5);
        let plain = Problem::bounded(2, -9.0, 3.0);
        for problem in [
            plain,
            plain.minimize(),
            plain.stationary(),
            Problem::gaussian(2),
        ] {
            let outcome = play(with_budget(3_000), problem, 1, |it, rng| {
                reward(it.arm(), rng)
            });
            let rows = |_, arm, count, rng: &mut Rng| vec![totals(count, || reward(arm, rng))];
            let review = follow_rows(&Monitor::new(problem, SURE), (2, 1, 3_000), 1, rows).unwrap();
            for lift in [outcome.lift(1, 0, 1e-6), review.lift(1, 0, 1e-6)].map(Result::unwrap) {
                assert!(
                    lift.contains(right) && !lift.contains(0.0),
                    "{problem:?} {means:?}: {lift:?}"
                );
            }
        }
        for problem in [plain.quantile(0.5), plain.shared_examples(2_000)] {
            let outcome = play(with_budget(3_000), problem, 1, |it, rng| {
                reward(it.arm(), rng)
            });
            match outcome.lift(1, 0, 1e-6) {
                Ok(lift) => assert!(
                    lift.contains(right) && !lift.contains(0.0),
                    "{problem:?} {means:?}: {lift:?}"
                ),
                Err(error) => assert_says(error, &["sign"]),
            }
        }
    }
}

#[test]
fn an_arm_that_is_not_much_worse_is_listed_below_the_control() {
    let table = Problem::binary(2).shared_examples(100).repeatable();
    for door in [
        with_budget(200).better_than_arm_by(0, -0.1).boxed(),
        with_confidence(SURE).better_than_arm_by(0, -0.1).boxed(),
    ] {
        let outcome = play(door, table, 1, |it, _| {
            it.example().unwrap() < [80, 75][it.arm()]
        });
        assert_eq!(outcome.selected(), [1]);
        let table = outcome.table().names(["ash", "birch"]).to_string();
        assert!(table.find("ash") < table.find("birch"), "{table}");
    }
}

#[test]
fn fresh_examples_that_run_out_give_the_reason_and_the_remedy() {
    let problem = Problem::binary(2).shared_examples(30).fresh_examples();
    for algorithm in [
        with_confidence(SURE).boxed(),
        PairedRacing::new(SURE).boxed(),
    ] {
        for is_random in [false, true] {
            let outcome = play(&algorithm, problem, 1, |it, rng| match is_random {
                true => rng.random_bool(0.5),
                false => passes(it.arm(), it.example().unwrap(), 0.5),
            });
            assert_eq!(outcome.stop_reason(), StopReason::Completed);
            assert_says(&outcome, &["fresh examples ran out", "more examples"]);
        }
    }
}

#[test]
fn a_verdict_says_what_it_is_about_and_does_not_read_a_tie_as_a_win() {
    let coins = Problem::binary(2);
    let table = coins.shared_examples(500);
    for (problem, about) in [
        (coins, "about the run so far"),
        (coins.stationary(), "assumes no drift"),
        (coins.quantile(0.5), "by the median"),
        (table, "these scores on 500 examples only"),
        (table.fresh_examples(), "the population"),
    ] {
        let outcome = play(with_confidence(0.05), problem, 1, |it, _| it.arm());
        assert_says(&outcome, &["arm 1 is the best, or ties for it", about]);
    }
    for (problem, about) in [
        (coins, "about the run so far"),
        (coins.stationary(), "assumes no drift"),
    ] {
        let review = follow(&Monitor::new(problem, 0.05), (2, 9, 100), 1, |_, arm| {
            [arm as f64]
        });
        assert_says(&review, &["arm 1 is the best, or ties for it", about]);
    }
}
