//! What a paired race returns and what it costs.

use crate::support::{assert_rate, cases, rng};
use crate::tables::{Table, skills};
use bestarm::Error;
use bestarm::prelude::*;
use proptest::prelude::*;
use rand::RngExt;

proptest! {
    #![proptest_config(cases(400))]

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
            prop_assert!(outcome.pulls() + arms as u64 > cap);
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
            .bounded(1e12 - 32.0, 1e12);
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
    let mut instance = from_examples(3, 50, |arm, _| [1e-9, 3e-9, 2e-9][arm]).bounded(-1e99, 1e99);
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
    for (arms, epsilon) in [(1, 0.0), (5, 1.0)] {
        let outcome =
            Table::new(arms, 9, |_, _| 0.5).run(PairedRacing::new(0.1).epsilon(epsilon), 1);
        assert_eq!((outcome.certified().is_some(), outcome.pulls()), (true, 0));
    }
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
    ];
    for algorithm in contenders
        .into_iter()
        .chain([PairedHalving::new(30).boxed()])
    {
        let mut wins = [0; 4];
        (0..3_000).for_each(|seed| wins[table.run(&algorithm, seed).best()] += 1);
        wins.iter().for_each(|&wins| assert_rate(wins, 3_000, 0.25));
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
fn arms_within_the_tolerance_leave_one_by_one() {
    let table = Table::graded(&[0.5; 60], 5_000, 2.0, 3);
    let outcome = table.run(PairedRacing::new(0.05).epsilon(0.05), 1);
    let longest = outcome.counts().into_iter().max().unwrap();
    assert!(outcome.certified().is_some() && outcome.pulls() < 60 * longest * 2 / 3);
}

#[test]
fn large_races_take_little_memory() {
    for (arms, examples) in [(1_000, 10_000), (2, 1_000_000)] {
        let mut instance =
            from_examples(arms, examples, |arm, example| (arm + example) % 2).binary();
        let racing = PairedRacing::new(1e-6).max_pulls(2_000_000);
        let mut pulls = 0;
        let memory = allocation_counter::measure(|| {
            pulls = racing.run(&mut instance, &mut rng(1)).unwrap().pulls();
        });
        assert!(pulls > 1_990_000);
        assert!(memory.bytes_max as usize <= 320 * arms + 4 * examples + 1_000);
    }
}

#[test]
fn halving_takes_little_memory() {
    let mut instance = from_examples(1_000, 10_000, |arm, example| arm + example);
    let memory = allocation_counter::measure(|| {
        let halving = PairedHalving::new(100_000);
        assert_eq!(halving.run(&mut instance, &mut rng(1)).unwrap().best(), 999);
    });
    assert!(memory.bytes_max <= 138 * 1_000 + 4 * 10_000);
}

#[test]
fn a_reused_runner_allocates_nothing_and_remembers_nothing() {
    fn check(algorithm: impl Algorithm + Copy) {
        let large = Table::graded(&skills(50, 0.4), 300, 0.5, 1);
        let small = Table::graded(&skills(40, 0.2), 200, 0.5, 2);
        let (mut runner, fresh) = (Runner::new(algorithm), small.run(algorithm, 2));
        runner.run(&mut large.instance(), &mut rng(1)).unwrap();
        let memory = allocation_counter::measure(|| {
            assert!(*runner.run(&mut small.instance(), &mut rng(2)).unwrap() == fresh);
        });
        assert_eq!(memory.count_total, 0);
    }
    check(PairedRacing::new(0.05).epsilon(0.1));
    check(PairedHalving::new(3_000));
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
        assert_error(outcome.certified_epsilon(0.1), "independent rewards");
    }
    for ordinary in [
        with_confidence(0.1).boxed(),
        SequentialHalving::new(50).boxed(),
    ] {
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

    let mut wild = from_examples(3, 5, |arm, _| 5 * (arm / 2)).binary();
    assert_error(racing.run(&mut wild, rng), "arm 2 gave the reward 5.0");
    let flaky = |arm: usize, _: usize| if arm == 1 { Err("timed out") } else { Ok(true) };
    let failure = racing.run(&mut try_from_examples(3, 5, flaky).binary(), rng);
    assert!(matches!(failure, Err(Error::Evaluator { arm: 1, .. })));
}
