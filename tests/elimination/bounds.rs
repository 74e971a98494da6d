//! The bounds have their reference values, and runs keep within them.

use crate::support::{LEVEL, assert_rate_at_most, cases, significantly_above};
use bestarm::arm::Gaussian;
use bestarm::complexity::Gaps;
use bestarm::elimination::{Round, Schedule};
use bestarm::prelude::*;
use bestarm::simulation::{MonteCarlo, Results};
use proptest::prelude::*;

const FOUR: [f64; 4] = [1.0, 0.75, 0.5, 0.0];
const FIVE: [f64; 5] = [1.0, 0.75, 0.5, 0.25, 0.0];
const TRIALS: u64 = 1_000;

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    approx::assert_relative_eq!(actual, expected, max_relative = 1e-9, epsilon = 0.0);
}

fn gaps(means: &[f64]) -> Gaps {
    Gaps::new(means).unwrap()
}

#[test]
fn uniform_sampling_matches_references() {
    for (means, budget, error, regret, gap_free) in [
        (
            &[1.0, 0.0][..],
            21,
            0.082_084_998_623_898_8,
            0.082_084_998_623_898_8,
            0.372_329_741_105_903_4,
        ),
        (
            &[1.0, 0.5, 0.0],
            60,
            0.293_242_743_859_275_6,
            0.149_990_345_429_180_5,
            0.331_453_207_658_050_8,
        ),
        (
            &FIVE,
            500,
            0.211_542_622_450_154_3,
            0.053_368_659_731_481_88,
            0.179_412_257_799_410_15,
        ),
    ] {
        let uniform = UniformSampling::new(budget);
        assert_close(
            uniform.error_bound(&gaps(means), 1.0).unwrap().value(),
            error,
        );
        assert_close(uniform.regret_bound(&gaps(means), 1.0).unwrap(), regret);
        assert_close(
            uniform.gap_free_regret_bound(means.len(), 1.0).unwrap(),
            gap_free,
        );
    }
}

#[test]
fn halving_error_bounds_match_references() {
    for (means, budget, stagewise, by_rounds, by_arms) in [
        (
            &FOUR[..],
            800,
            0.047_797_841_895_862_84,
            2.747_000_170_629_685_6_f64,
            0.628_834_161_453_293_5,
        ),
        (
            &FIVE,
            10_000,
            4.951_898_883_897_417e-12,
            0.013_478_200_551_360_07,
            8.970_957_535_934_962e-6,
        ),
    ] {
        let (halving, gaps) = (
            SequentialHalving::new(budget).without_leftovers(),
            gaps(means),
        );
        assert_close(halving.error_bound(&gaps, 1.0).unwrap().value(), stagewise);
        assert_close(
            halving.error_bound_by_rounds(&gaps, 1.0).unwrap().value(),
            by_rounds.min(1.0),
        );
        assert_close(
            halving.error_bound_by_arms(&gaps, 1.0).unwrap().value(),
            by_arms,
        );
    }
}

#[test]
fn halving_good_arm_bounds_match_references() {
    for (arms, rank, budget, drift, spread, bound) in [
        (
            100,
            1,
            500_000,
            0.298_354_524_748_717_8,
            0.002_814_876_038_561_735,
            0.027_018_021_239_363_69,
        ),
        (
            100,
            7,
            500_000,
            0.289_877_717_931_782_6,
            0.001_122_593_712_027_108,
            5.368_122_958_334_717e-5,
        ),
        (
            1_024,
            1,
            10_000_000,
            0.273_248_437_802_135_6,
            0.002_046_647_511_604_677,
            0.001_872_374_431_178_242,
        ),
        (
            1_024,
            64,
            10_000_000,
            0.283_397_765_830_164_5,
            1.825_489_983_410_992e-4,
            1.246_596_456_936_624e-28,
        ),
    ] {
        let halving = SequentialHalving::new(budget).without_leftovers();
        assert_close(
            halving
                .schedule(arms)
                .unwrap()
                .shortfall_bound(rank, 1.0)
                .unwrap(),
            drift,
        );
        assert_close(
            halving
                .good_arm_bound(arms, rank, 0.5, 1.0)
                .unwrap()
                .value(),
            bound,
        );
        assert_close(
            halving
                .good_arm_bound(arms, rank, 2.0 * drift + 2.0, 2.0)
                .unwrap()
                .ln(),
            -0.25 / spread,
        );
    }
}

#[test]
fn rejects_and_known_gaps_match_references() {
    let gaps = gaps(&[0.5, 0.45, 0.43, 0.4]);
    assert_close(
        SuccessiveRejects::new(10_000)
            .error_bound(&gaps, 0.5)
            .unwrap()
            .value(),
        0.002_243_272_642_685_09,
    );
    assert_close(
        KnownGapElimination::new(10_000, gaps.gaps())
            .error_bound(0.5)
            .unwrap()
            .value(),
        7.017_601_323_380_423e-4,
    );
}

#[test]
fn gap_free_closed_forms_have_their_values() {
    // 16 arms in 4 rounds, with t* = 400.
    let halving = SequentialHalving::new(25_600);
    assert_close(
        halving.gap_free_error_bound(16, 2.0, 2.0).unwrap().ln(),
        12_f64.ln() - 12.5,
    );
    assert_close(halving.gap_free_regret_bound(16, 2.0).unwrap(), 0.89);
    assert_close(
        halving
            .closed_form_good_arm_bound(16, 4, 2.0, 2.0)
            .unwrap()
            .ln(),
        -8.6 * 8.6 / 8.0,
    );
}

#[test]
fn bounds_for_reused_samples_and_the_top_k_have_their_values() {
    let rounds = [
        Round {
            survivors: 4,
            pulls: 160,
        },
        Round {
            survivors: 2,
            pulls: 240,
        },
    ];
    let reusing = Schedule::new(rounds, 1).unwrap().reuse_samples();
    let chance = |samples: f64, gap: f64| (-samples * gap * gap / 4.0).exp();
    let first = chance(160.0, 0.5) + chance(160.0, 1.0);
    let second = chance(400.0, 0.25) + chance(400.0, 0.5) + chance(400.0, 1.0);
    assert_close(
        reusing.error_bound(&gaps(&FOUR), 1.0).unwrap().value(),
        first + second,
    );
    let flat = gaps(&[1.0, 0.5, 0.5, 0.5]);
    assert_close(
        reusing.error_bound(&flat, 1.0).unwrap().value(),
        1.5 * chance(160.0, 0.5) + 3.0 * chance(400.0, 0.5),
    );

    let drift =
        2.0 * ((6_f64.ln() + 1.0) / 160.0).sqrt() + 2.0 * ((12_f64.ln() + 1.0) / 400.0).sqrt();
    let deviation = 160_f64.powf(-0.5) + 0.05;
    assert_close(reusing.shortfall_bound(1, 1.0).unwrap(), drift);
    assert_close(
        reusing
            .good_arm_bound(1, drift + 6.0 * deviation, 1.0)
            .unwrap()
            .ln(),
        2_f64.ln() - 9.0,
    );

    let top_two = SequentialHalving::new(4_000).top(2);
    assert_close(
        top_two.error_bound(&gaps(&FOUR), 1.0).unwrap().value(),
        2.0 * 2.0 * chance(1_000.0, 0.25),
    );
}

#[test]
fn a_low_rank_risks_only_the_early_cuts() {
    let rounds = [(8, 50), (4, 100), (2, 7)].map(|(survivors, pulls)| Round { survivors, pulls });
    let schedule = Schedule::new(rounds, 1).unwrap();
    // It follows the sixth of 8, the third of 4, and then the second of 2, which cannot fall.
    let drift = |ratio: f64| 2.0 * ((ratio.ln() + 1.0) / 100.0).sqrt();
    assert_close(
        schedule.shortfall_bound(6, 1.0).unwrap(),
        drift(15.0 / 6.0) + drift(3.0 / 2.0),
    );
    assert_eq!(schedule.shortfall_bound(8, 1.0).unwrap(), 0.0);
}

#[test]
fn the_gap_free_bound_takes_the_thinnest_round() {
    // The rounds pull 666, 1,111 and 1,666 times, so t* is a quarter of the last.
    let halving = SequentialHalving::new(10_000).without_leftovers();
    assert_close(
        halving.gap_free_regret_bound(5, 1.0).unwrap(),
        8.9 / 416.5_f64.sqrt(),
    );
    assert!(halving.gap_free_regret_bound(1, 1.0).is_err());
}

#[test]
fn a_bound_of_too_many_terms_is_refused() {
    let schedule = SuccessiveRejects::new(1 << 40)
        .without_leftovers()
        .schedule(24_000)
        .unwrap();
    let error = schedule
        .error_bound(&gaps(&vec![0.0; 24_000]), 1.0)
        .unwrap_err();
    assert!(error.to_string().contains("arms times rounds"), "{error}");
}

#[test]
fn instance_bounds_use_the_best_rank() {
    let means: Vec<f64> = (0..256)
        .map(|arm| {
            if arm < 20 {
                1.0 - 1e-4 * f64::from(arm)
            } else {
                0.0
            }
        })
        .collect();
    let schedule = SequentialHalving::new(200_000).schedule(256).unwrap();
    let by_rank = |rank: usize| {
        let gap = 1.0 - means[rank - 1];
        let error = schedule.good_arm_bound(rank, 0.5 - gap, 0.5).unwrap().ln();
        (error, gap + schedule.shortfall_bound(rank, 0.5).unwrap())
    };
    let least_error = (1..=20).map(|rank| by_rank(rank).0).fold(0.0, f64::min);
    assert!(least_error < by_rank(1).0);
    assert_close(
        schedule
            .epsilon_error_bound(&gaps(&means), 0.5, 0.5)
            .unwrap()
            .ln(),
        least_error,
    );
    let least_regret = (1..=20).map(|rank| by_rank(rank).1).fold(1.0, f64::min);
    let regret = schedule.regret_bound(&gaps(&means), 0.5).unwrap();
    assert!((least_regret..1.05 * least_regret).contains(&regret));

    let (easy, halving) = (gaps(&[2.0, 1.0, 0.0]), SequentialHalving::new(600));
    assert_close(
        halving.regret_bound(&easy, 1.0).unwrap(),
        2.0 * halving.error_bound(&easy, 1.0).unwrap().value(),
    );
}

#[test]
fn bounds_neither_underflow_nor_apply_outside_their_conditions() {
    let halving = SequentialHalving::new(1 << 40);
    for halving in [halving, halving.reuse_samples()] {
        let ln = halving.error_bound(&gaps(&FOUR), 1.0).unwrap().ln();
        assert!(ln < -1e9 && ln.is_finite());
        assert_eq!(
            halving
                .error_bound(&gaps(&[1.0, 1.0]), 1.0)
                .unwrap()
                .value(),
            1.0
        );
        assert_eq!(
            halving.error_bound(&gaps(&[1.0]), 1.0).unwrap().value(),
            0.0
        );
        assert_eq!(halving.good_arm_bound(4, 4, 0.1, 1.0).unwrap().value(), 0.0);
    }
    for unpublished in [
        halving.reuse_samples(),
        halving.cut(4),
        halving.top(2),
        SequentialHalving::new(9),
    ] {
        assert!(unpublished.gap_free_regret_bound(8, 1.0).is_err());
    }
    assert!(halving.closed_form_good_arm_bound(8, 5, 0.1, 1.0).is_err());
    assert!(halving.good_arm_bound(8, 9, 0.1, 1.0).is_err());
    assert!(halving.top(2).good_arm_bound(8, 1, 0.1, 1.0).is_err());
    assert!(
        halving
            .schedule(5)
            .unwrap()
            .error_bound(&gaps(&FOUR), 1.0)
            .is_err()
    );
}

fn simulate(schedule: &Schedule, bandit: &Bandit<Gaussian>, epsilon: f64) -> Results {
    MonteCarlo::new(TRIALS)
        .epsilon(epsilon)
        .run(schedule, bandit)
        .unwrap()
}

/// The first budget, growing by tenths, at which `bound` says something.
fn telling_budget(arms: usize, bound: impl Fn(u64) -> f64) -> u64 {
    let mut budgets = std::iter::successors(Some(arms as u64), |budget| {
        Some(budget + budget.div_ceil(10))
    });
    budgets.find(|&budget| bound(budget) < 0.5).unwrap()
}

fn schedule_of(kind: usize, budget: u64, gaps: &Gaps) -> Schedule {
    let (halving, arms) = (SequentialHalving::new(budget), gaps.arms());
    match kind {
        0 => halving.schedule(arms),
        1 => halving.reuse_samples().schedule(arms),
        2 => halving.cut(4).schedule(arms),
        3 => UniformSampling::new(budget)
            .schedule(arms)
            .map(Schedule::reuse_samples),
        4 => SuccessiveRejects::new(budget).schedule(arms),
        5 => KnownGapElimination::new(budget, gaps.gaps()).schedule(),
        6 => halving.top(2).schedule(arms),
        _ => halving.top(2).reuse_samples().schedule(arms),
    }
    .unwrap()
}

#[test]
fn a_bound_that_understates_the_noise_fails() {
    let (schedule, means) = (
        SequentialHalving::new(200).schedule(4).unwrap(),
        [1.0, 0.7, 0.7, 0.7],
    );
    let bandit = Bandit::gaussian(&means, 1.0).unwrap();
    let errors = simulate(&schedule, &bandit, 0.29).errors().hits();
    assert!(significantly_above(
        errors,
        TRIALS,
        schedule.error_bound(&gaps(&means), 0.4).unwrap().value()
    ));
    assert!(significantly_above(
        errors,
        TRIALS,
        schedule
            .epsilon_error_bound(&gaps(&means), 0.29, 0.15)
            .unwrap()
            .value()
    ));
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn errors_are_within_the_bound(means in prop::collection::vec(0.0..1.0_f64, 3..30), kind in 0..8_usize) {
        let gaps = gaps(&means);
        let bound = |budget| schedule_of(kind, budget, &gaps).error_bound(&gaps, 1.0).unwrap().value();
        let budget = telling_budget(means.len(), bound);
        let results = simulate(&schedule_of(kind, budget, &gaps), &Bandit::gaussian(&means, 1.0)?, 0.0);
        assert_rate_at_most(results.errors().hits(), TRIALS, bound(budget));
    }

    #[test]
    fn good_arm_errors_and_regret_are_within_their_bounds(
        means in prop::collection::vec(0.0..1.0_f64, 2..40),
        epsilon in 0.05..0.4_f64,
        kind in 0..6_usize,
    ) {
        let gaps = gaps(&means);
        let bound = |budget| schedule_of(kind, budget, &gaps).epsilon_error_bound(&gaps, epsilon, 1.0).unwrap().value();
        let budget = telling_budget(means.len(), bound);
        let schedule = schedule_of(kind, budget, &gaps);
        let results = simulate(&schedule, &Bandit::gaussian(&means, 1.0)?, epsilon);
        assert_rate_at_most(results.errors().hits(), TRIALS, bound(budget));
        let hoeffding = gaps.gaps()[means.len() - 1] * (-LEVEL.ln() / (2.0 * TRIALS as f64)).sqrt();
        prop_assert!(results.simple_regret().mean <= schedule.regret_bound(&gaps, 1.0)? + hoeffding);
    }

    #[test]
    fn closed_forms_are_no_tighter_than_the_schedules_own_bounds(
        means in prop::collection::vec(0.0..1.0_f64, 2..60),
        budget in prop_oneof![400..40_000_u64, 400..40_000_000_u64],
        epsilon in 0.01..1.0_f64,
    ) {
        let (gaps, arms, halving) = (gaps(&means), means.len(), SequentialHalving::new(budget));
        let error = halving.error_bound(&gaps, 0.5)?;
        prop_assert!(error <= halving.error_bound_by_rounds(&gaps, 0.5)?);
        prop_assert!(error <= halving.error_bound_by_arms(&gaps, 0.5)?);
        prop_assert!(halving.good_arm_bound(arms, 1, epsilon, 0.5)? <= halving.gap_free_error_bound(arms, epsilon, 0.5)?);
        prop_assert!(halving.regret_bound(&gaps, 0.5)? <= halving.gap_free_regret_bound(arms, 0.5)?);
        let rank = 1 + budget as usize % (arms / 2);
        prop_assert!(halving.good_arm_bound(arms, rank, epsilon, 0.5)? <= halving.closed_form_good_arm_bound(arms, rank, epsilon, 0.5)?);
    }

    #[test]
    fn one_by_one_errors_are_within_their_closed_forms(means in prop::collection::vec(0.0..1.0_f64, 2..12), known: bool) {
        let gaps = gaps(&means);
        let bound = |budget| match known {
            true => KnownGapElimination::new(budget, gaps.gaps()).error_bound(1.0).unwrap().value(),
            false => SuccessiveRejects::new(budget).error_bound(&gaps, 1.0).unwrap().value(),
        };
        let budget = telling_budget(means.len(), bound);
        let results = simulate(&schedule_of(4 + usize::from(known), budget, &gaps), &Bandit::gaussian(&means, 1.0)?, 0.0);
        assert_rate_at_most(results.errors().hits(), TRIALS, bound(budget));
    }
}
