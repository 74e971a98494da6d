//! `cheapest_within`, through every interface.

use crate::harness::*;
use crate::support::rng;
use bestarm::prelude::*;
use rand::RngExt;

/// Arm 1 is the cheapest that is within the margin of arm 3.
const RATES: [f64; 5] = [0.3, 0.75, 0.78, 0.85, 0.8];
const PRICES: [f64; 4] = [1.0, 2.0, 5.0, 20.0];
const MARGIN: f64 = 0.25;

fn answer(ticket: Ticket) -> bool {
    let example = ticket.example().unwrap_or(ticket.number() as usize);
    passes(ticket.arm(), example, RATES[ticket.arm()])
}

fn problems() -> [Problem; 5] {
    let (coins, table) = (
        Problem::binary(4),
        Problem::binary(4).shared_examples(3_000),
    );
    [
        coins,
        coins.shared_examples(150),
        table,
        table.repeatable(),
        table.fresh_examples(),
    ]
}

#[test]
fn both_doors_find_the_cheapest_arm_that_is_good_enough() {
    for problem in problems() {
        let sure = with_confidence(SURE)
            .epsilon(0.02)
            .cheapest_within(MARGIN, PRICES);
        let outcome = play(sure, problem, 1, |ticket, _| answer(ticket));
        assert_eq!(outcome.certified(), Some(1), "{outcome}");
        assert_says(&outcome, &["within 0.25", "no cheaper arm"]);
        let budget = with_budget(590).cheapest_within(MARGIN, PRICES);
        let outcome = play(budget, problem, 1, |ticket, _| answer(ticket));
        assert_eq!(outcome.selected(), [1], "{outcome}");
    }
}

#[test]
fn it_follows_the_direction_under_every_model() {
    let seconds = [9.0, 5.0, 4.5, 4.0];
    for problem in [
        Problem::gaussian(4),
        Problem::subgaussian(4, 1.0),
        Problem::new(4).quantile(0.5),
    ] {
        let sure = with_confidence(SURE).cheapest_within(2.5, PRICES);
        let outcome = play(sure, problem.minimize(), 1, |it, rng| {
            seconds[it.arm()] + normal(rng)
        });
        assert_eq!(outcome.certified(), Some(1), "{outcome}");
    }
}

#[test]
fn a_monitor_finds_it() {
    let monitor = Monitor::new(Problem::binary(4), SURE).cheapest_within(MARGIN, PRICES);
    let review = follow(&monitor, (4, 40, 400), 1, |_, arm| [RATES[arm]]);
    assert_eq!(review.certified(), Some(1), "{review}");
    assert_says(&review, &["within 0.25", "cheaper"]);
}

#[test]
fn it_need_not_find_out_which_arm_is_the_best() {
    let mut tied = Bandit::bernoulli(&[0.3, 0.7, 0.8, 0.8]).unwrap();
    let sure = with_confidence(SURE)
        .max_pulls(20_000)
        .cheapest_within(MARGIN, PRICES);
    assert_eq!(
        sure.run(&mut tied, &mut rng(1)).unwrap().certified(),
        Some(1)
    );
}

#[test]
fn a_margin_of_zero_asks_for_the_best() {
    let mut coins = Bandit::bernoulli(&[0.3, 0.5, 0.8, 0.6]).unwrap();
    let outcome = with_confidence(SURE)
        .cheapest_within(0.0, PRICES)
        .run(&mut coins, &mut rng(1));
    assert_eq!(outcome.unwrap().certified(), Some(2));
}

#[test]
fn the_best_is_the_best_that_passes() {
    // Arm 3 fails, so arm 1 is good enough beside arm 2. So would arm 0 be, but it fails too.
    let rates = [[0.5, 0.1], [0.45, 0.9], [0.55, 0.9], [0.95, 0.1]];
    let safe = Guardrail::new("safety", Problem::binary(4)).better_than(0.5);
    for problem in problems() {
        let sure = with_confidence(SURE)
            .cheapest_within(MARGIN, PRICES)
            .subject_to(safe.clone());
        let outcome = play(sure, problem, 1, |it, _| {
            let example = it.example().unwrap_or(it.number() as usize);
            [0, 1].map(|metric| passes(2 * it.arm() + metric, example, rates[it.arm()][metric]))
        });
        assert_eq!(outcome.certified(), Some(1), "{outcome}");
    }
    let monitor = Monitor::new(Problem::binary(4), SURE)
        .subject_to(safe)
        .cheapest_within(MARGIN, PRICES);
    assert_eq!(
        follow(&monitor, (4, 40, 1_000), 1, |_, arm| rates[arm]).certified(),
        Some(1)
    );
}

#[test]
fn costs_lower_the_bill_and_the_table_shows_it() {
    let bill = |costs: [f64; 4]| -> f64 {
        let sure = with_confidence(0.05)
            .cheapest_within(0.2, PRICES)
            .costs(costs);
        let one = |seed: u64| -> f64 {
            let outcome = sure
                .run(&mut Bandit::bernoulli(&RATES[..4]).unwrap(), &mut rng(seed))
                .unwrap();
            assert_says(&outcome, &["that cost", "price"]);
            (outcome.counts().iter().zip(PRICES))
                .map(|(&pulls, price)| pulls as f64 * price)
                .sum()
        };
        (0..200).map(one).sum()
    };
    let (told, untold) = (bill(PRICES), bill([1.0; 4]));
    assert!(told < 0.9 * untold, "{told} against {untold}");
}

#[test]
fn priced_arms_join_and_retire_across_a_save() {
    for problem in problems() {
        let sure = with_confidence(SURE)
            .cheapest_within(MARGIN, PRICES)
            .costs(PRICES);
        let mut study = Study::new(sure, problem, 1).unwrap();
        assert_eq!(finish(&mut study, answer).certified(), Some(1));
        assert_refused(study.add_arms(1), &["add_priced_arms"]);
        assert_refused(study.add_priced_arms(&[1.0], &[]), &["price"]);
        assert_refused(study.add_priced_arms(&[], &[1.0]), &["cost"]);
        assert_refused(study.add_priced_arms(&[-1.0], &[1.0]), &["cost"]);
        assert_refused(study.add_priced_arms(&[1.0], &[f64::NAN]), &["price"]);
        assert_eq!(study.outcome().certified(), Some(1));

        assert_eq!(study.add_priced_arms(&[3.0], &[0.5]).unwrap(), 4..5);
        study = study.reopen();
        let outcome = finish(&mut study, answer);
        assert_eq!(outcome.certified(), Some(4), "{outcome}");
        let costs = PRICES.into_iter().chain([3.0]);
        let bill: f64 = costs
            .zip(outcome.counts())
            .map(|(cost, pulls)| cost * pulls as f64)
            .sum();
        assert_eq!(outcome.spent(), Some(bill));

        study.retire_many([1, 4]).unwrap();
        let outcome = finish(&mut study.reopen(), answer);
        assert_eq!(outcome.certified(), Some(2), "{outcome}");
    }
}

#[test]
fn a_question_that_makes_no_sense_is_refused() {
    let (sure, coins) = (with_confidence(0.05), Problem::binary(4));
    let start =
        |margin: f64, prices: &[f64]| Study::new(sure.cheapest_within(margin, prices), coins, 1);
    assert_refused(start(0.1, &[]), &["price"]);
    assert_refused(start(0.1, &PRICES[..3]), &["price"]);
    assert_refused(start(0.1, &[1.0, f64::NAN, 1.0, 1.0]), &["price"]);
    assert_refused(start(-0.1, &PRICES), &["margin"]);
    assert_refused(start(f64::NAN, &PRICES), &["margin"]);
    let cheapest = sure.cheapest_within(0.1, PRICES);
    assert_refused(Study::new(cheapest.clone().top(2), coins, 1), &["top"]);
    assert_refused(Study::new(cheapest.better_than(0.5), coins, 1), &["price"]);
    assert_refused(
        Study::new(sure, coins, 1)
            .unwrap()
            .add_priced_arms(&[], &[1.0]),
        &["price"],
    );
}

#[test]
fn a_cheap_arm_at_the_margin_is_misjudged_within_delta() {
    let (delta, runs, prices) = (0.1, 200, [1.0, 9.0, 9.0]);
    let sure = with_confidence(delta)
        .epsilon(0.1)
        .cheapest_within(0.2, prices);
    // It is just within the margin, or just outside the margin and the epsilon.
    for (rate, is_right) in [(0.501, true), (0.399, false)] {
        let mut coins = Bandit::bernoulli(&[rate, 0.7, 0.7]).unwrap();
        assert_rare(runs, delta, |seed| {
            let winner = sure.run(&mut coins, &mut rng(seed)).unwrap().certified();
            (winner.unwrap() == 0) != is_right
        });
    }
    // Going by the estimates is not enough.
    let guess = with_budget(200).cheapest_within(0.2, prices);
    let toss = |ticket: Ticket, rng: &mut Rng| rng.random_bool([0.501, 0.7, 0.7][ticket.arm()]);
    assert_common(runs, delta, |seed| {
        play(&guess, Problem::binary(3), seed, toss).best() != 0
    });
}
