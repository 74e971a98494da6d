//! `subject_to`, through every interface.

use crate::harness::*;
use crate::support::rng;
use bestarm::prelude::*;
use rand::RngExt;

/// Sales and refunds. Arm 3 sells most and is refunded too often, so arm 2 is the answer.
const PAGES: [[f64; 2]; 4] = [[0.2, 0.1], [0.45, 0.1], [0.65, 0.1], [0.9, 0.6]];
const COINS: fn() -> Problem = || Problem::binary(4);

fn refunds(arms: usize) -> Guardrail {
    Guardrail::new("refunds", Problem::binary(arms).minimize())
}

fn safe() -> Guardrail {
    refunds(4).better_than(0.3)
}

fn visit(ticket: Ticket, rng: &mut Rng) -> [bool; 2] {
    PAGES[ticket.arm()].map(|rate| rng.random_bool(rate))
}

fn score(arm: usize, example: usize) -> (bool, bool) {
    let [sales, refunds] = PAGES[arm];
    (
        passes(arm, example, sales),
        passes(arm + 9, example, refunds),
    )
}

#[test]
fn run_finds_the_best_arm_that_passes() {
    for seed in 0..5 {
        let mut draws = rng(!seed);
        let visit = |arm: usize| PAGES[arm].map(|rate| draws.random_bool(rate));
        let mut pages = from_fn(4, visit).binary();
        let sure = with_confidence(SURE).subject_to(safe());
        assert_eq!(
            sure.run(&mut pages, &mut rng(seed)).unwrap().certified(),
            Some(2)
        );
        let outcome = with_budget(3_000)
            .subject_to(safe())
            .run(&mut pages, &mut rng(seed))
            .unwrap();
        assert_eq!((outcome.selected(), outcome.pulls()), (vec![2], 3_000));
    }
}

#[test]
fn shared_examples_find_the_best_arm_that_passes() {
    // Few examples for each arm are scored in another way than many.
    for examples in [150, 3_000] {
        let table = COINS().shared_examples(examples);
        for problem in [
            table,
            table.repeatable(),
            COINS().shared_examples(3_000).fresh_examples(),
        ] {
            let score =
                |ticket: Ticket, _: &mut Rng| score(ticket.arm(), ticket.example().unwrap());
            let outcome = play(with_confidence(SURE).subject_to(safe()), problem, 1, score);
            assert_eq!(outcome.certified(), Some(2), "{outcome}");
            let outcome = play(with_budget(590).subject_to(safe()), problem, 1, score);
            assert_eq!(outcome.selected(), [2], "{outcome}");
        }
        let mut table = from_examples(4, examples, score).binary();
        let outcome = with_confidence(SURE)
            .subject_to(safe())
            .run(&mut table, &mut rng(1));
        assert_eq!(outcome.unwrap().certified(), Some(2));
    }
}

#[test]
fn a_guardrail_alone_may_be_what_varies_on_shared_examples() {
    let problem = COINS().shared_examples(1_000);
    let outcome = play(
        with_confidence(SURE).subject_to(safe()),
        problem,
        1,
        |ticket, rng| {
            let sold = score(ticket.arm(), ticket.example().unwrap()).0;
            (sold, rng.random_bool(PAGES[ticket.arm()][1]))
        },
    );
    assert_eq!((outcome.certified(), outcome.is_exact()), (Some(2), false));
    assert_says(&outcome, &["expected scores"]);
}

#[test]
fn a_monitor_finds_the_best_arm_that_passes() {
    let monitor = Monitor::new(COINS(), SURE).subject_to(safe());
    let review = follow(&monitor, (4, 40, 400), 1, |_, arm| PAGES[arm]);
    assert_eq!(review.certified(), Some(2), "{review}");
    assert_says(&review, &["refunds"]);
    let review = follow(&monitor.better_than_arm(0), (4, 40, 400), 1, |_, arm| {
        PAGES[arm]
    });
    assert!(review.is_certified());
    assert_eq!(review.selected(), [2, 1]);
}

#[test]
fn a_monitor_keeps_traffic_on_the_metric_that_holds_up_the_answer() {
    // Sales are settled at once. The refunds of the winner take far longer.
    let monitor =
        Monitor::new(Problem::binary(3), 0.05).subject_to(refunds(3).better_than_arm_by(0, -0.02));
    let rates = |_, arm: usize| [[0.1, 0.3, 0.5][arm], 0.1];
    let is_starved = |seed| follow(&monitor, (3, 40, 2_000), seed, rates).certified() != Some(2);
    assert_rare(20, 0.05, is_starved);
}

#[test]
fn a_bar_or_a_control_selects_every_arm_that_passes() {
    let (sure, budget) = (
        with_confidence(SURE).subject_to(safe()),
        with_budget(4_000).subject_to(safe()),
    );
    for outcome in [
        play(sure.clone().better_than(0.3), COINS(), 1, visit),
        play(sure.better_than_arm(0), COINS(), 1, visit),
        play(budget.clone().better_than(0.3), COINS(), 1, visit),
        play(budget.better_than_arm(0), COINS(), 1, visit),
    ] {
        assert_eq!(outcome.selected(), [2, 1], "{outcome}");
    }
}

#[test]
fn the_control_needs_no_guardrail_against_itself() {
    let strict = refunds(4).better_than_arm_by(1, 0.2);
    let outcome = play(with_confidence(SURE).subject_to(strict), COINS(), 1, visit);
    assert_eq!(outcome.certified(), Some(1), "{outcome}");
}

#[test]
fn every_guardrail_has_its_own_model_and_direction() {
    let seconds = [1.0, 1.0, 3.0, 1.0];
    let latencies = [
        Problem::gaussian(4),
        Problem::subgaussian(4, 0.5),
        Problem::new(4).quantile(0.5),
    ];
    for latency in latencies {
        let quick = Guardrail::new("seconds", latency.minimize()).better_than(2.0);
        let sure = with_confidence(SURE).subject_to(safe()).subject_to(quick);
        let outcome = play(sure, COINS(), 1, |ticket, rng| {
            let [sold, refunded] = visit(ticket, rng);
            (sold, refunded, seconds[ticket.arm()] + 0.5 * normal(rng))
        });
        assert_eq!(outcome.certified(), Some(1), "{outcome}");
        assert_says(&outcome, &["refunds", "seconds"]);
    }
}

#[test]
fn if_no_arm_passes_the_answer_is_empty() {
    let strict = refunds(4).better_than(0.02);
    let sure = with_confidence(SURE).subject_to(strict.clone());
    let score = |ticket: Ticket, _: &mut Rng| score(ticket.arm(), ticket.example().unwrap());
    for outcome in [
        play(&sure, COINS(), 1, visit),
        play(&sure, COINS().shared_examples(2_000), 1, score),
    ] {
        assert!(outcome.is_certified(), "{outcome}");
        assert_eq!((outcome.selected(), outcome.certified()), (vec![], None));
        assert_says(&outcome, &["no arm", "refunds"]);
    }
    let outcome = play(
        with_budget(4_000).subject_to(strict.clone()),
        COINS(),
        1,
        visit,
    );
    assert!(outcome.selected().is_empty(), "{outcome}");
    let monitor = Monitor::new(COINS(), SURE).subject_to(strict);
    let review = follow(&monitor, (4, 40, 1_000), 1, |_, arm| PAGES[arm]);
    assert!(
        review.is_certified() && review.selected().is_empty(),
        "{review}"
    );
    assert_eq!(review.certified(), None);
}

#[test]
fn a_lone_arm_still_has_to_pass() {
    for (rate, answer) in [(0.1, vec![0]), (0.6, vec![])] {
        let sure = with_confidence(SURE).subject_to(refunds(1).better_than(0.3));
        let outcome = play(sure, Problem::binary(1), 1, |_, rng| {
            (true, rng.random_bool(rate))
        });
        assert_eq!((outcome.is_certified(), outcome.selected()), (true, answer));
    }
}

#[test]
fn the_table_shows_each_metric_and_why_an_arm_is_out() {
    let outcome = play(with_confidence(SURE).subject_to(safe()), COINS(), 1, visit);
    let table = outcome
        .table()
        .names(["ash", "birch", "cedar", "dogwood"])
        .to_string();
    println!("{table}");
    assert_says(
        &table,
        &["cedar is the best", "among the arms that pass refunds"],
    );
    let row = |name: &str| table.lines().position(|line| line.contains(name)).unwrap();
    assert!(
        row("refunds") < row("cedar") && row("cedar") < row("dogwood"),
        "{table}"
    );
    assert_says(
        table.lines().nth(row("dogwood")).unwrap(),
        &["fail", "refunds"],
    );
}

#[test]
fn a_guardrail_that_makes_no_sense_is_refused() {
    let start =
        |guardrail: Guardrail| Study::new(with_confidence(0.05).subject_to(guardrail), COINS(), 1);
    assert_refused(start(refunds(4)), &["guardrail", "better_than"]);
    assert_refused(start(refunds(3).better_than(0.3)), &["guardrail", "arms"]);
    assert_refused(start(refunds(4).better_than(f64::NAN)), &["NaN"]);
    assert_refused(start(refunds(4).better_than_arm(4)), &["arm 4"]);
    assert_refused(start(safe().epsilon(-0.1)), &["epsilon"]);
    assert_refused(start(safe().epsilon(2.0)), &["epsilon"]);
    assert_refused(
        start(Guardrail::new("cost", Problem::new(4)).better_than(1.0)),
        &["model"],
    );
    let top = with_confidence(0.05).top(2).subject_to(safe());
    assert_refused(Study::new(top, COINS(), 1), &["guardrail"]);
}

#[test]
fn a_result_that_does_not_fit_changes_nothing() {
    let mut study = Study::new(with_confidence(0.05).subject_to(safe()), COINS(), 1).unwrap();
    let ticket = study.ask_many(1)[0];
    assert_refused(study.tell(ticket, true), &["2", "1"]);
    assert_refused(study.tell(ticket, (true, false, 1.0)), &["2", "3"]);
    assert_refused(study.tell(ticket, (true, 7.0)), &["7"]);
    assert_refused(study.tell(ticket, (true, f64::NAN)), &["NaN"]);
    assert_refused(study.tell(ticket, Vec::<f64>::new()), &[]);
    assert_eq!(study.outstanding().count(), 1);
    study.tell(ticket, vec![1.0, 0.0]).unwrap();
    assert_eq!(study.outcome().pulls(), 1);

    let (mut one, mut two) = (
        from_fn(4, |_| true).binary(),
        from_fn(4, |_| (true, false)).binary(),
    );
    let (plain, rng) = (with_confidence(0.05), &mut rng(1));
    assert_refused(plain.subject_to(safe()).run(&mut one, rng), &["2", "1"]);
    assert_refused(plain.run(&mut two, rng), &["2", "1"]);
    assert_refused(SequentialHalving::new(100).run(&mut two, rng), &["2", "1"]);
    let mut coins = Bandit::bernoulli(&[0.5; 4]).unwrap();
    assert_refused(plain.subject_to(safe()).run(&mut coins, rng), &["2", "1"]);
}

#[test]
fn a_monitor_refuses_tables_that_do_not_match() {
    let monitor = Monitor::new(COINS(), 0.05).subject_to(safe());
    let period = |shares: [f64; 4]| PeriodTotals::new(shares, [Totals::binary(10, 100); 4]);
    let (even, uneven) = (period([1.0; 4]), period([1.0, 1.0, 1.0, 1.1]));
    assert_refused(monitor.review(&[Totals::binary(10, 100); 4]), &["table"]);
    assert_refused(monitor.review_metrics(&[vec![even.clone()]]), &["table"]);
    assert_refused(
        monitor.review_metrics(&[vec![even.clone()], vec![]]),
        &["periods"],
    );
    assert_refused(monitor.review_metrics(&[[even], [uneven]]), &["shares"]);
}

#[test]
fn a_driver_takes_tuples() {
    let mut study = Study::new(with_confidence(SURE).subject_to(safe()), COINS(), 1).unwrap();
    let evaluate = |ticket: Ticket| Ok::<_, String>(score(ticket.arm(), ticket.number() as usize));
    assert_eq!(study.driver().run(evaluate).unwrap().certified(), Some(2));
}

#[test]
fn saving_with_results_held_back_changes_nothing() {
    for problem in [
        COINS(),
        COINS().shared_examples(150),
        COINS().shared_examples(1_000),
    ] {
        let run = |saves: bool| {
            let mut study =
                Study::new(with_confidence(0.01).subject_to(safe()), problem, 1).unwrap();
            while !study.is_done() {
                for (index, ticket) in study.ask_many(40).into_iter().rev().enumerate() {
                    let example = ticket.example().unwrap_or(ticket.number() as usize);
                    study.tell(ticket, score(ticket.arm(), example)).unwrap();
                    if saves && index == 1 {
                        study = study.reopen();
                    }
                }
            }
            study.outcome()
        };
        let outcome = run(false);
        assert_eq!(outcome.certified(), Some(2));
        assert_eq!(run(true), outcome);
        assert_eq!(outcome.reopen().to_string(), outcome.to_string());
    }
}

#[test]
fn newcomers_and_the_heirs_of_a_retired_winner_have_to_pass() {
    for problem in [
        Problem::binary(2),
        Problem::binary(2).shared_examples(2_000),
    ] {
        let sure = with_confidence(SURE).subject_to(refunds(2).better_than(0.3));
        let mut study = Study::new(sure, problem, 1).unwrap();
        let score = |it: Ticket| score(it.arm(), it.example().unwrap_or(it.number() as usize));
        assert_eq!(finish(&mut study, score).certified(), Some(1));
        study.add_arms(2).unwrap();
        assert_eq!(finish(&mut study, score).certified(), Some(2));
        study.retire(2).unwrap();
        assert_eq!(finish(&mut study, score).certified(), Some(1));
        study.retire_many([0, 1]).unwrap();
        let outcome = finish(&mut study, score);
        assert!(
            outcome.is_certified() && outcome.selected().is_empty(),
            "{outcome}"
        );
    }
}

#[test]
fn the_control_of_a_guardrail_cannot_be_retired() {
    let sure = with_confidence(0.05).subject_to(refunds(4).better_than_arm(0));
    assert_refused(
        Study::new(sure, COINS(), 1).unwrap().retire(0),
        &["control"],
    );
}

/// The better seller has this `rate` of refunds, which are exactly its sales or exactly the rest.
fn at_the_bar(rate: f64, is_opposed: bool, ticket: Ticket, rng: &mut Rng) -> (bool, bool) {
    let most = if is_opposed { 1.0 - rate } else { rate };
    let [sales, refunds] = [[0.05, 0.05], [most, rate]][ticket.arm()];
    let luck: f64 = rng.random();
    (
        luck < sales,
        if is_opposed { 1.0 - luck } else { luck } < refunds,
    )
}

#[test]
fn a_best_arm_at_the_bar_is_misjudged_within_delta() {
    let (delta, runs) = (0.1, 150);
    let guardrail = refunds(2).better_than(0.5).epsilon(0.15);
    // It barely fails, or passes by barely more than the epsilon.
    for (rate, right) in [(0.501, 0), (0.349, 1)] {
        for is_opposed in [false, true] {
            let visit = |ticket, rng: &mut Rng| at_the_bar(rate, is_opposed, ticket, rng);
            let sure = with_confidence(delta).subject_to(guardrail.clone());
            assert_rare(runs, delta, |seed| {
                play(&sure, Problem::binary(2), seed, visit).certified() != Some(right)
            });
        }
    }
    // Going by the estimates is not enough.
    let guess = with_budget(200).subject_to(refunds(2).better_than(0.5));
    let visit = |ticket, rng: &mut Rng| at_the_bar(0.501, false, ticket, rng);
    assert_common(runs, delta, |seed| {
        play(&guess, Problem::binary(2), seed, visit).best() != 0
    });
}

#[test]
fn many_arms_that_barely_fail_pass_within_delta() {
    let (delta, guardrail) = (0.1, refunds(8).better_than(0.5));
    let sure = with_confidence(delta)
        .max_pulls(1_500)
        .subject_to(guardrail.clone());
    assert_rare(100, delta, |seed| {
        let outcome = play(&sure, Problem::binary(8), seed, |_, rng| {
            (true, rng.random_bool(0.5))
        });
        outcome.is_certified() && !outcome.selected().is_empty()
    });
    let monitor = Monitor::new(Problem::binary(8), delta)
        .better_than(0.1)
        .subject_to(guardrail.epsilon(0.1));
    assert_rare(60, delta, |seed| {
        let review = follow(&monitor, (8, 30, 2_000), seed, |_, _| [0.9, 0.5]);
        !(review.is_certified() && review.selected().is_empty())
    });
}
