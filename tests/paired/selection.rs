//! Arms and earlier scores that are picked by their results do not mislead.

use crate::support::{assert_rate_at_most, rng, significantly_above};
use crate::tables::{Table, first_arms};
use bestarm::Question;
use bestarm::prelude::*;
use std::collections::BTreeSet;

const RUNS: u64 = 120;

/// Two arms that pass 70% and 50% of the examples, and a third that passes `seen` and 30% of the rest.
fn with_a_cheat(examples: usize, seen: &BTreeSet<usize>) -> Table {
    Table::new(3, examples, |arm, at| {
        f64::from(at * [1, 3, 7][arm] % 10 < [7, 5, 3][arm] || (arm == 2 && seen.contains(&at)))
    })
}

#[test]
fn an_arm_written_to_pass_the_examples_seen_gains_nothing() {
    let (mut joined, mut rerun) = (0, 0);
    for seed in 0..RUNS {
        let (honest, mut seen) = (with_a_cheat(1_000, &BTreeSet::new()), BTreeSet::new());
        let door = with_confidence(0.1);
        let mut study = Study::new(door, first_arms(&honest, 2), seed).unwrap();
        while let Ask::Pull(ticket) = study.ask() {
            seen.extend(ticket.example());
            study.tell(ticket, honest.score(ticket)).unwrap();
        }
        let table = with_a_cheat(1_000, &seen);
        study.add_arms(1).unwrap();
        table.finish(&mut study);
        joined += u64::from(table.gap(study.outcome().certified().unwrap()) > 0.0);

        // The broken way is to start again on the same order.
        let mut study = Study::new(door, table.problem(), seed).unwrap();
        table.finish(&mut study);
        rerun += u64::from(table.gap(study.outcome().best()) > 0.0);
    }
    assert_rate_at_most(joined, RUNS, 0.1);
    assert!(significantly_above(rerun, RUNS, 0.1), "{rerun}");
}

#[test]
fn arms_may_join_until_the_result_pleases() {
    // Each newcomer leads on nearly every example, and ends a hair behind arm 0.
    for examples in [80, 160] {
        let table = Table::new(7, examples, |arm, at| match arm {
            0 => f64::from(at % 10 == 0),
            _ => 0.1 - 1e-6,
        });
        let door = with_confidence(0.2);
        let (mut joined, mut restarted) = (0, 0);
        for seed in 0..RUNS {
            let mut study = Study::new(door, first_arms(&table, 2), seed).unwrap();
            table.finish(&mut study);
            while study.outcome().best() == 0 && study.problem().arms() < table.arms() {
                study.add_arms(1).unwrap();
                table.finish(&mut study);
            }
            joined += u64::from(study.outcome().certified() != Some(0));

            // The broken way gives each newcomer a study of its own.
            let pair = Table(table.0[..2].to_vec());
            restarted += u64::from((0..6).any(|turn| pair.run(door, 6 * seed + turn).best() != 0));
        }
        assert_rate_at_most(joined, RUNS, 0.2);
        assert!(significantly_above(restarted, RUNS, 0.2), "{restarted}");
    }
}

#[test]
fn earlier_scores_save_pulls_and_cannot_mislead() {
    for examples in [100, 400] {
        let table = Table::graded(&[0.7, 0.6, 0.3], examples, 0.5, 1);
        let run = |is_known: &dyn Fn(usize, usize) -> bool, seed: u64| -> (u64, usize) {
            let mut study = Study::new(with_confidence(0.1), table.problem(), seed).unwrap();
            let cells = (0..3).flat_map(|arm| (0..examples).map(move |at| (arm, at)));
            let known = cells.filter(|&(arm, at)| is_known(arm, at));
            study
                .start_from_scores(known.map(|(arm, at)| (arm, at, table.0[arm][at])))
                .unwrap();
            (
                table.finish(&mut study),
                study.outcome().certified().unwrap(),
            )
        };
        // The best arm's failures, and the others' successes.
        let slanted = |arm: usize, at: usize| (arm == 0) == (table.0[arm][at] == 0.0);
        let wrong = (0..RUNS).filter(|&seed| run(&slanted, seed).1 != 0).count();
        assert_rate_at_most(wrong as u64, RUNS, 0.1);

        let cost = |known: &dyn Fn(usize, usize) -> bool| {
            (0..20).map(|seed| run(known, seed).0).sum::<u64>()
        };
        assert!(3 * cost(&|_, at| at % 2 == 0) < 2 * cost(&|_, _| false));
        assert_eq!(run(&|_, _| true, 1), (0, 0));
    }
}

#[test]
fn retiring_all_but_the_luckiest_and_unluckiest_does_not_mislead() {
    // The arms all but tie, so the two that are kept differ by luck alone.
    let mut table = Table::new(20, 60, |arm, at| {
        f64::from(at < 30) * (1.0 - 1e-6 * arm as f64)
    });
    (table.0.iter_mut()).for_each(|row| {
        let seed = row[0].to_bits();
        rand::seq::SliceRandom::shuffle(row.as_mut_slice(), &mut rng(seed));
    });
    for algorithm in [with_confidence(0.1).boxed(), PairedRacing::new(0.1).boxed()] {
        let is_wrong = |&seed: &u64| {
            let mut study = Study::new(&algorithm, table.problem(), seed).unwrap();
            table.score_some(&mut study, 300);
            study
                .retire_many(study.outcome().ranking()[1..19].to_vec())
                .unwrap();
            table.finish(&mut study);
            assert!(study.outcome().is_certified());
            !table.is_right(&study.outcome(), 1, Question::Best, 0.0)
        };
        assert_rate_at_most((0..RUNS).filter(is_wrong).count() as u64, RUNS, 0.1);
    }
}
