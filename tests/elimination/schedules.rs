//! Rounds, budgets and leftovers.

use crate::presets;
use crate::support::{cases, rng};
use bestarm::complexity::Gaps;
use bestarm::elimination::{Round, Schedule};
use bestarm::prelude::*;
use bestarm::{Error, MAX_PULLS};
use proptest::prelude::*;

fn shape(schedule: bestarm::Result<Schedule>) -> Vec<(usize, u64)> {
    schedule
        .unwrap()
        .rounds()
        .iter()
        .map(|round| (round.survivors, round.pulls))
        .collect()
}

#[test]
fn halving_matches_references_and_hands_leftovers_on() {
    let halving = SequentialHalving::new(10_000);
    assert_eq!(
        shape(halving.without_leftovers().schedule(5)),
        [(5, 666), (3, 1_111), (2, 1_666)]
    );
    assert_eq!(
        shape(halving.schedule(5)),
        [(5, 666), (3, 1_111), (2, 1_668)]
    );
    assert_eq!(
        shape(SequentialHalving::new(800).schedule(4)),
        [(4, 100), (2, 200)]
    );
    assert_eq!(shape(halving.top(3).schedule(10)), [(10, 500), (5, 1_000)]);
}

#[test]
fn rejects_and_known_gaps_match_references() {
    let rejects = SuccessiveRejects::new(10_000);
    assert_eq!(
        shape(rejects.without_leftovers().schedule(4)),
        [(4, 1_579), (3, 2_105 - 1_579), (2, 3_157 - 2_105)]
    );
    assert_eq!(rejects.schedule(4).unwrap().total_pulls(), 10_000);
    let known = KnownGapElimination::new(10_000, &[0.1, 0.0, 0.05, 0.07]).without_leftovers();
    assert_eq!(
        shape(known.schedule()),
        [(4, 906), (3, 1_848 - 906), (2, 3_622 - 1_848)]
    );
}

#[test]
fn rounds_are_counted_in_integers() {
    let rounds =
        |arms, factor| shape(SequentialHalving::new(1_000_000).cut(factor).schedule(arms)).len();
    assert_eq!(
        [
            rounds(243, 3),
            rounds(244, 3),
            rounds(1_000, 10),
            rounds(125, 5)
        ],
        [5, 6, 3, 3]
    );
    assert_eq!(rounds(1_000, usize::MAX), 1);
}

#[test]
fn a_small_budget_cuts_deeper_and_drops_no_arm_unseen() {
    assert_eq!(
        shape(SequentialHalving::new(1_050).schedule(160)),
        [(160, 1), (69, 2), (29, 6), (13, 14), (5, 39), (2, 100)]
    );
    assert_eq!(
        shape(SequentialHalving::new(130).schedule(100)),
        [(100, 1), (10, 3)]
    );
    for (arms, budget) in [(160, 1_050), (9_250, 100_000)] {
        let outcome = SequentialHalving::new(budget)
            .run(&mut from_fn(arms, |arm| arm), &mut rng(0))
            .unwrap();
        assert!(outcome.counts().iter().all(|&count| count > 0));
        assert!((budget - 1..=budget).contains(&outcome.pulls()));
        assert_eq!(outcome.best(), arms - 1);
    }
}

#[test]
fn too_small_a_budget_names_the_least() {
    for budget in [0, 1, 6] {
        let known = KnownGapElimination::new(budget, &[1.0; 6]).boxed();
        for algorithm in presets(budget).into_iter().chain([known]) {
            let error = algorithm
                .run(&mut from_fn(7, |_| 0), &mut rng(0))
                .unwrap_err();
            assert!(
                matches!(error, Error::BudgetTooSmall { least: 7, .. }),
                "{error}"
            );
        }
    }
}

#[test]
fn one_arm_needs_no_pulls() {
    for budget in [0, 100] {
        for algorithm in presets(budget)
            .into_iter()
            .chain([KnownGapElimination::new(budget, &[]).boxed()])
        {
            let outcome = algorithm
                .run(&mut from_fn(1, |_| f64::NAN), &mut rng(0))
                .unwrap();
            assert_eq!(
                (outcome.best(), outcome.pulls(), outcome.means()),
                (0, 0, vec![None])
            );
        }
    }
}

#[test]
fn bad_parameters_name_the_cause() {
    let message = |schedule: bestarm::Result<Schedule>| schedule.unwrap_err().to_string();
    let halving = SequentialHalving::new(100);
    assert!(message(halving.cut(1).schedule(4)).starts_with("the cut factor"));
    assert!(message(halving.top(0).schedule(4)).starts_with("top"));
    assert!(message(halving.top(5).schedule(4)).starts_with("top"));
    assert!(message(SequentialHalving::new(MAX_PULLS + 1).schedule(4)).contains("too many pulls"));
    assert!(message(KnownGapElimination::new(100, &[0.0, 0.0]).schedule()).contains("gap"));
    let round = |survivors, pulls| Round { survivors, pulls };
    assert!(message(Schedule::new([round(4, 0)], 1)).contains("at least one pull"));
    assert!(message(Schedule::new([round(4, 1), round(4, 1)], 1)).contains("drop at least one"));
    assert!(message(Schedule::new([round(4, 1)], 0)).contains("finalist"));
    assert!(message(Schedule::new([round(4, u64::MAX)], 1)).contains("too many pulls"));
    for algorithm in [
        Schedule::new([round(4, 1)], 1).unwrap().boxed(),
        KnownGapElimination::new(9, &[1.0]).boxed(),
    ] {
        let error = algorithm
            .run(&mut from_fn(3, |_| 0), &mut rng(0))
            .unwrap_err();
        assert!(matches!(error, Error::ConditionNotMet { .. }));
    }
}

#[test]
fn rejects_on_many_arms_has_few_rounds() {
    let schedule = SuccessiveRejects::new(2_000_000).schedule(100_000).unwrap();
    assert!(schedule.rounds().len() < 1_000);
}

#[test]
fn a_large_budget_skips_small_phases_and_the_bound_allows_for_it() {
    let (arms, budget) = (20_000, 1_000_000_000_000);
    let rejects = SuccessiveRejects::new(budget);
    let [quick, verbatim] =
        [rejects, rejects.without_leftovers()].map(|it| it.schedule(arms).unwrap());
    let batches = |schedule: &Schedule| -> usize {
        schedule.rounds().iter().map(|round| round.survivors).sum()
    };
    assert!(batches(&quick) < 140 * arms && batches(&verbatim) > arms * arms / 2 - arms);

    let behind_drop = |schedule: &Schedule, survivors: usize| -> f64 {
        let so_far = schedule
            .rounds()
            .iter()
            .take_while(|round| round.survivors >= survivors);
        so_far.map(|round| round.pulls as f64).sum()
    };
    let shortfalls = (2..=arms)
        .step_by(37)
        .map(|size| behind_drop(&verbatim, size) / behind_drop(&quick, size));
    let worst = shortfalls.fold(0.0, f64::max);
    let gaps = Gaps::new(&Vec::from_iter((0..arms).map(|arm| -(arm as f64)))).unwrap();
    let [weaker, published] =
        [rejects, rejects.without_leftovers()].map(|it| it.error_bound(&gaps, 1.0).unwrap().ln());
    assert!(1.005 < worst && worst <= published / weaker && published / weaker < 1.008);
}

proptest! {
    #![proptest_config(cases(2_000))]

    #[test]
    fn schedules_are_valid_and_use_their_budget(
        arms in 2..400_usize,
        extra in prop_oneof![0..30_u64, 0..5_000_u64, 0..MAX_PULLS - 400, MAX_PULLS - 500..MAX_PULLS - 400],
        factor in 2..6_usize,
        top in 1..4_usize,
    ) {
        let budget = arms as u64 + extra;
        let halving = SequentialHalving::new(budget).cut(factor).top(top.min(arms - 1));
        let gaps: Vec<f64> = (1..arms).map(|arm| (arm as f64).sqrt()).collect();
        let thrifty = halving.without_leftovers().schedule(arms)?;
        prop_assert!(thrifty.total_pulls() <= budget);
        for schedule in [
            halving.schedule(arms)?,
            UniformSampling::new(budget).schedule(arms)?,
            SuccessiveRejects::new(budget).schedule(arms)?,
            KnownGapElimination::new(budget, &gaps).schedule()?,
        ] {
            Schedule::new(schedule.rounds(), schedule.finalists())?;
            prop_assert_eq!(schedule.arms(), arms);
            prop_assert!(schedule.total_pulls() <= budget);
            prop_assert!(budget - schedule.total_pulls() < schedule.rounds().last().unwrap().survivors as u64);
        }
    }

    #[test]
    fn a_run_follows_its_schedule(arms in 2..80_usize, extra in 0..600_u64, top in 1..4_usize) {
        let top = top.min(arms - 1);
        let halving = SequentialHalving::new(arms as u64 + extra).top(top);
        let mut calls = vec![0; arms];
        let mut ladder = from_fn(arms, |arm| {
            calls[arm] += 1;
            -(arm as f64)
        });
        let outcome = halving.run(&mut ladder, &mut rng(extra))?;
        let schedule = halving.schedule(arms)?;
        let planned = |arm| schedule.rounds().iter().filter(|round| arm < round.survivors).map(|round| round.pulls).sum();
        prop_assert_eq!(&calls, &(0..arms).map(planned).collect::<Vec<u64>>());
        prop_assert_eq!(outcome.counts(), calls);
        prop_assert_eq!(outcome.ranking(), (0..arms).collect::<Vec<_>>());
        prop_assert_eq!(outcome.selected(), (0..top).collect::<Vec<_>>());
    }
}

#[test]
fn uniform_sampling_keeps_its_top_arms() {
    let schedule = |top| UniformSampling::new(100).top(top).schedule(3);
    assert_eq!(schedule(2).unwrap().finalists(), 2);
    assert_eq!(shape(schedule(2)), [(3, 33)]);
    assert_eq!(shape(schedule(3)), []);
}

#[test]
fn a_preset_reports_its_budget_and_a_schedule_its_pulls() {
    let uniform = UniformSampling::new(100);
    let budgets = [
        SequentialHalving::new(100).budget(),
        SuccessiveRejects::new(100).budget(),
        KnownGapElimination::new(100, &[0.1]).budget(),
        uniform.budget(),
    ];
    assert_eq!(budgets, [100; 4]);
    assert_eq!(uniform.schedule(3).unwrap().budget(), 99);
}
