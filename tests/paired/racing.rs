//! What a paired race returns and what it costs.

use crate::support::{assert_rate, cases, rng};
use crate::tables::{Table, skills};
use bestarm::Error;
use bestarm::prelude::*;
use proptest::prelude::*;
use rand::RngExt;

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn a_race_ends_in_a_true_certificate_or_at_its_cap(
        arms in 1..25_usize, examples in 1..300_usize, spread in 0.0..0.7, noise in 0.0..1.0,
        epsilon in prop_oneof![Just(0.0), 0.0..0.3], cap in 25..4_000_u64, seed: u64,
    ) {
        let table = Table::graded(&skills(arms, spread), examples, noise, seed);
        let racing = PairedRacing::new(1e-9).epsilon(epsilon).max_pulls(cap);
        let outcome = table.run_audited(racing, seed);
        prop_assert!(outcome.pulls() <= cap);
        if let Some(arm) = outcome.certified() {
            prop_assert!(table.gap(arm) <= epsilon + 1e-12);
        } else {
            prop_assert_eq!(outcome.stop_reason(), StopReason::PullCap);
            prop_assert_eq!(outcome.pulls(), cap);
        }
    }
}

#[test]
fn units_and_sign_change_nothing() {
    let table = Table::graded(&skills(12, 0.4), 600, 0.5, 1);
    for seed in 0..20 {
        let plain = table.run(PairedRacing::new(0.05).epsilon(0.03125), seed);
        let cost = |arm: usize, example: usize| 1e12 - 32.0 * table.0[arm][example];
        let mut costs = from_examples(12, 600, cost)
            .minimize()
            .bounded(1e12 - 32.0, 1e12)
            .repeatable();
        let racing = PairedRacing::new(0.05).epsilon(1.0);
        let mirrored = racing.run(&mut costs, &mut rng(seed)).unwrap();
        assert_eq!(mirrored.certified(), plain.certified());
        assert_eq!(mirrored.counts(), plain.counts());
        let mean = 1e12 - 32.0 * plain.mean(0).unwrap();
        assert!((mirrored.mean(0).unwrap() - mean).abs() < 1e-3);
    }
}

#[test]
fn a_needlessly_wide_range_costs_pulls_but_not_the_answer() {
    let mut instance = from_examples(3, 50, |arm, _| [1e-9, 3e-9, 2e-9][arm])
        .bounded(-1e99, 1e99)
        .repeatable();
    let outcome = PairedRacing::new(0.05)
        .run(&mut instance, &mut rng(1))
        .unwrap();
    assert_eq!((outcome.certified(), outcome.pulls()), (Some(1), 150));
}

#[test]
fn an_arm_that_cannot_catch_up_leaves_whatever_delta_is() {
    let table = Table::new(2, 100, |arm, _| arm as f64);
    let outcome = table.run(PairedRacing::new(5e-324), 1);
    assert_eq!((outcome.certified(), outcome.pulls()), (Some(1), 100));
}

#[test]
fn nothing_is_paid_when_there_is_nothing_to_decide() {
    let outcome = Table::new(1, 9, |_, _| 0.5).run(PairedRacing::new(0.1), 1);
    assert_eq!((outcome.certified(), outcome.pulls()), (Some(0), 0));
}

#[test]
fn equal_arms_win_equally_often() {
    // Equal totals, with the successes in different places.
    let table = Table::new(4, 24, |arm, example| f64::from((example + arm) % 4 == 0));
    let racing = PairedRacing::new(0.1);
    let contenders = [
        racing.boxed(),
        racing.max_pulls(30).boxed(),
        racing.epsilon(0.3).boxed(),
        with_confidence(0.1).boxed(),
        with_budget(30).boxed(),
    ];
    for algorithm in contenders
        .into_iter()
        .chain([PairedHalving::new(30).boxed()])
    {
        let mut wins = [0; 4];
        (0..600).for_each(|seed| wins[table.run(&algorithm, seed).best()] += 1);
        wins.iter().for_each(|&wins| assert_rate(wins, 600, 0.25));
    }
}

#[test]
fn pairing_needs_under_half_the_pulls_of_independent_sampling() {
    let table = Table::graded(&skills(10, 0.4), 20_000, 0.2, 2);
    for epsilon in [0.0, 0.02] {
        let (mut paired, mut independent) = (0, 0);
        for seed in 0..10 {
            paired += table
                .run(PairedRacing::new(0.05).epsilon(epsilon), seed)
                .pulls();
            let mut examples = rng(100 + seed);
            let draw = |arm: usize| table.0[arm][examples.random_range(0..20_000)];
            let racing = with_confidence(0.05).epsilon(epsilon);
            let outcome = racing.run(&mut from_fn(10, draw).binary(), &mut rng(seed));
            independent += outcome.unwrap().pulls();
        }
        assert!(2 * paired < independent, "{paired} against {independent}");
    }
}

#[test]
fn ranks_and_estimates_follow_quality_and_not_the_examples_met() {
    // Arms 0 to 3 all leave at once, and examples differ far more than the last two arms.
    let levels = [0.03, 0.0, 0.02, 0.01, 0.49, 0.5];
    let table = Table::new(6, 1_000, |arm, at| levels[arm] + (at % 50) as f64 / 100.0);
    for seed in 0..20 {
        let outcome = table.run(PairedRacing::new(0.05), seed);
        assert_eq!(outcome.ranking(), [5, 4, 0, 2, 3, 1]);
        let lead = outcome.estimate(5).unwrap() - outcome.estimate(1).unwrap();
        assert!((lead - 0.5).abs() < 1e-9, "{lead}");
    }
}

#[test]
fn arms_within_the_tolerance_leave_one_by_one() {
    let table = Table::graded(&[0.5; 60], 5_000, 2.0, 3);
    let outcome = table.run(PairedRacing::new(0.05).epsilon(0.05), 1);
    let longest = outcome.counts().into_iter().max().unwrap();
    assert!(outcome.certified().is_some() && outcome.pulls() < 60 * longest * 2 / 3);
}

#[test]
fn memory_is_in_proportion_to_the_scores() {
    let algorithms = [
        PairedRacing::new(1e-6).max_pulls(50_000).boxed(),
        with_confidence(1e-6)
            .better_than(0.5)
            .max_pulls(50_000)
            .boxed(),
        PairedHalving::new(50_000).boxed(),
        with_budget(50_000).boxed(),
    ];
    let mut tied = from_examples(50, bestarm::MAX_EXAMPLES, |arm, at| (arm + at) % 2).binary();
    for algorithm in algorithms {
        let mut pulls = 0;
        let memory = allocation_counter::measure(|| {
            pulls = algorithm.run(&mut tied, &mut rng(1)).unwrap().pulls();
        });
        assert!(pulls > 49_900);
        assert!(memory.bytes_max < 160 * pulls, "{}", memory.bytes_max);
    }
}

#[test]
fn a_reused_runner_remembers_nothing_and_allocates_little_for_a_repeat() {
    fn check(algorithm: impl Algorithm + Copy, most: u64) {
        let large = Table::graded(&skills(5, 0.4), 300, 0.5, 1);
        let small = Table::graded(&skills(40, 0.2), 200, 0.5, 2);
        let (mut runner, fresh) = (Runner::new(algorithm), small.run(algorithm, 2));
        runner.run(&mut large.instance(), &mut rng(1)).unwrap();
        assert!(*runner.run(&mut small.instance(), &mut rng(2)).unwrap() == fresh);
        let memory = allocation_counter::measure(|| {
            runner.run(&mut small.instance(), &mut rng(2)).unwrap();
        });
        assert!(memory.count_total <= most, "{}", memory.count_total);
    }
    check(PairedHalving::new(3_000), 0);
    // The engine builds its table anew, and each of the 40 rows grows by doubling.
    check(PairedRacing::new(0.05).epsilon(0.1), 40 * 30);
    check(with_confidence(0.05).epsilon(0.1), 40 * 30);
    check(with_budget(3_000), 40 * 30);
}

#[track_caller]
fn assert_error<T>(result: bestarm::Result<T>, words: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn shared_and_independent_rewards_cannot_be_mixed_up() {
    let (table, rng) = (Table::graded(&[0.9, 0.2], 200, 0.1, 1), &mut rng(1));
    let mut coins = Bandit::bernoulli(&[0.9, 0.2]).unwrap();
    let (racing, halving) = (PairedRacing::new(0.1), PairedHalving::new(50));
    for paired in [racing.boxed(), halving.boxed()] {
        assert_error(paired.run(&mut coins, rng), "requires shared examples");
        assert_error(
            Study::new(&paired, Problem::binary(2), 1),
            "requires shared examples",
        );
        let outcome = table.run(&paired, 1);
        assert_error(outcome.intervals(0.1), "independent rewards");
    }
    for ordinary in [Lucb::new(0.1).boxed(), SequentialHalving::new(50).boxed()] {
        assert_error(
            ordinary.run(&mut table.instance(), rng),
            "a paired algorithm",
        );
        assert_error(
            Study::new(ordinary, table.problem(), 1),
            "a paired algorithm",
        );
    }
}

#[test]
fn bad_input_is_named() {
    let (racing, rng) = (PairedRacing::new(0.1), &mut rng(1));
    let start = |racing: PairedRacing, problem: Problem, examples: usize| {
        Study::new(racing, problem.shared_examples(examples), 1)
    };
    let coins = Problem::binary(3);
    assert_error(start(racing, coins, 0), "at least one example");
    assert_error(start(racing, coins, usize::MAX), "too many examples");
    assert_error(start(racing, Problem::binary(1 << 21), 5), "too many arms");
    assert_error(start(racing, Problem::gaussian(3), 5), "binary or bounded");
    assert_error(
        start(racing.max_pulls(2), coins, 5),
        "the least that works is 3",
    );
    assert_error(start(racing.epsilon(-1.0), coins, 5), "epsilon");
    assert_error(start(PairedRacing::new(1.0), coins, 5), "delta");
    assert_error(
        PairedHalving::new(2).schedule(3, 5),
        "the least that works is 3",
    );

    let door = |problem: Problem| Study::new(with_confidence(0.1), problem.shared_examples(5), 1);
    assert_error(door(Problem::subgaussian(3, 1.0)), "use `clipped`");
    assert_error(door(coins.quantile(0.5)), "quantiles");

    let mut wild = from_examples(3, 5, |arm, _| 5 * (arm / 2)).binary();
    assert_error(racing.run(&mut wild, rng), "arm 2 gave the reward 5.0");
    let flaky = |arm: usize, _: usize| if arm == 1 { Err("timed out") } else { Ok(true) };
    let failure = racing.run(&mut try_from_examples(3, 5, flaky).binary(), rng);
    assert!(matches!(failure, Err(Error::Evaluator { arm: 1, .. })));
}
