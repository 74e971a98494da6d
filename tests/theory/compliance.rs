//! The crate's own algorithms do not beat the lower bounds, and one that cheats does.

use bestarm::algorithm::AnyAlgorithm;
use bestarm::concentration::LogProbability;
use bestarm::concentration::RewardFamily::{self, Bernoulli, Gaussian};
use bestarm::prelude::*;
use bestarm::simulation::{MonteCarlo, Results};
use bestarm::theory::families::{FlippedFamily, slippage, two_level};
use bestarm::theory::on_instance;
use bestarm::theory::worst_case::{self, Constants::Sharpened};
use proptest::prelude::*;

use crate::{gaps, support};

const TRIALS: u64 = 600;
const UNIT_NOISE: RewardFamily = Gaussian { sigma: 1.0 };

fn on_a_budget(budget: u64) -> Vec<AnyAlgorithm> {
    vec![
        with_budget(budget).boxed(),
        UniformSampling::new(budget).boxed(),
        SequentialHalving::new(budget).boxed(),
        SequentialHalving::new(budget).reuse_samples().boxed(),
        SuccessiveRejects::new(budget).boxed(),
        UcbE::new(budget, 100.0).boxed(),
        Moss::new(budget).boxed(),
        AnytimeHalving::new().max_pulls(budget).boxed(),
        BracketedHalving::new().max_pulls(budget).boxed(),
        BracketingUcb::new(0.1).max_pulls(budget).boxed(),
    ]
}

fn certifying_the_best(delta: f64) -> Vec<AnyAlgorithm> {
    vec![
        with_confidence(delta).boxed(),
        TopTwo::new(delta).boxed(),
        LilUcb::new(delta).boxed(),
        TrackAndStop::new(delta).boxed(),
        Lucb::new(delta).boxed(),
        UniformExploration::new(delta).boxed(),
        SuccessiveElimination::new(delta).boxed(),
        ExponentialGapElimination::new(delta).boxed(),
    ]
}

fn certifying_within(epsilon: f64, delta: f64) -> Vec<AnyAlgorithm> {
    vec![
        with_confidence(delta).epsilon(epsilon).boxed(),
        TopTwo::new(delta).epsilon(epsilon).boxed(),
        Lucb::new(delta).epsilon(epsilon).boxed(),
        UniformExploration::new(delta).epsilon(epsilon).boxed(),
        SuccessiveElimination::new(delta).epsilon(epsilon).boxed(),
        ExponentialGapElimination::new(delta)
            .epsilon(epsilon)
            .boxed(),
        NaivePac::new(delta).epsilon(epsilon).boxed(),
        MedianElimination::new(delta).epsilon(epsilon).boxed(),
        SubsamplingMedianElimination::new(delta, 1)
            .epsilon(epsilon)
            .boxed(),
    ]
}

fn simulate(algorithm: &AnyAlgorithm, family: RewardFamily, means: &[f64], trials: u64) -> Results {
    let experiment = MonteCarlo::new(trials);
    match family {
        Bernoulli => experiment.run(algorithm, &Bandit::bernoulli(means).unwrap()),
        Gaussian { sigma } => experiment.run(algorithm, &Bandit::gaussian(means, sigma).unwrap()),
    }
    .unwrap()
}

/// Whether the error may be at its level on some member. A level too low to refute is a mistake.
fn reaches(algorithm: &AnyAlgorithm, family: RewardFamily, members: &[(Vec<f64>, f64)]) -> bool {
    members.iter().any(|(means, level)| {
        assert!(
            support::significantly_below(0, TRIALS, *level),
            "{level} says nothing"
        );
        let errors = simulate(algorithm, family, means, TRIALS).errors();
        !support::significantly_below(errors.hits(), TRIALS, *level)
    })
}

/// The instance with its first `good` arms in each of their places, all at one level.
fn placements(means: &[f64], good: usize, level: f64) -> Vec<(Vec<f64>, f64)> {
    let place = |block: usize| {
        let mut means = means.to_vec();
        means.rotate_right(block * good);
        (means, level)
    };
    (0..means.len() / good).map(place).collect()
}

fn flips(family: &FlippedFamily, levels: &[LogProbability]) -> Vec<(Vec<f64>, f64)> {
    let member = |(problem, level): (usize, &LogProbability)| {
        (family.means(problem).unwrap(), level.value())
    };
    levels.iter().enumerate().map(member).collect()
}

#[test]
fn an_algorithm_that_overspends_is_caught() {
    let cheat = with_budget(4 * 60).boxed();
    let level = worst_case::needle_error(10, 1, UNIT_NOISE, 0.0, 0.6, 60).unwrap();
    assert!(!reaches(
        &cheat,
        UNIT_NOISE,
        &placements(&slippage(10, 0.6, 0.6).unwrap(), 1, level.value())
    ));

    let family = FlippedFamily::new(&[0.25; 3]).unwrap();
    let level = worst_case::flipped_error(&family, 8, Sharpened).unwrap();
    assert!(!reaches(&cheat, Bernoulli, &flips(&family, &[level; 4])));

    let careless = simulate(&with_confidence(0.1).boxed(), UNIT_NOISE, &[1.0, 0.0], 100);
    assert!(
        careless.pulls().mean
            < on_instance::best_arm_pulls(&gaps(&[1.0, 0.0]), UNIT_NOISE, 1e-6).unwrap()
    );
}

proptest! {
    #![proptest_config(support::cases(5))]

    #[test]
    fn needles_are_missed_as_often_as_the_bounds_say(
        blocks in 2..6_usize, good in 1..3_usize, gap in 0.2..0.4, family in prop::sample::select(vec![Bernoulli, Gaussian { sigma: 0.5 }]),
    ) {
        let (arms, budget) = (blocks * good, 4 * (blocks - 1) as u64);
        let level = worst_case::needle_error(arms, good, family, 0.3, 0.3 + gap, budget).unwrap();
        let members = placements(&two_level(arms, good, 0.3 + gap, gap).unwrap(), good, level.value());
        for algorithm in on_a_budget(budget) {
            prop_assert!(reaches(&algorithm, family, &members));
        }
    }

    #[test]
    fn regret_is_as_large_as_the_bounds_say(arms in 3..12_usize, pulls in 2..20_u64) {
        let budget = arms as u64 * pulls;
        let members = |bound: worst_case::NeedleRegret| {
            placements(&slippage(arms, 0.0, bound.gap).unwrap(), 1, bound.regret / bound.gap)
        };
        let minimax = members(worst_case::minimax_regret(arms, budget, 1.0).unwrap());
        for algorithm in on_a_budget(budget) {
            prop_assert!(reaches(&algorithm, UNIT_NOISE, &minimax));
        }
        let uniform = members(worst_case::uniform_sampling_regret(arms, budget, 1.0).unwrap());
        prop_assert!(reaches(&UniformSampling::new(budget).boxed(), UNIT_NOISE, &uniform));
    }

    #[test]
    fn some_flipped_problem_is_as_hard_as_the_bounds_say(offsets in prop::collection::vec(0.02..0.1, 1..6)) {
        let family = FlippedFamily::new(&offsets).unwrap();
        let arms = family.arms();
        let easiest = (0..arms).map(|problem| family.hardness(problem).unwrap()).fold(f64::MAX, f64::min);
        let budget = (0.1 * easiest * family.h_star()) as u64;
        let common = vec![worst_case::flipped_error(&family, budget, Sharpened).unwrap(); arms];
        let by_problem = worst_case::flipped_error_by_problem(&family, budget, Sharpened).unwrap();
        for algorithm in on_a_budget(budget) {
            prop_assert!(reaches(&algorithm, Bernoulli, &flips(&family, &common)));
            prop_assert!(reaches(&algorithm, Bernoulli, &flips(&family, &by_problem)));
        }
    }

    #[test]
    fn some_reflection_is_as_hard_as_the_bound_says(others in prop::collection::vec(-0.2..-0.1, 1..6)) {
        let means = [&[0.0], &others[..]].concat();
        let budget = (0.7 * gaps(&means).hardness().h) as u64;
        let level = worst_case::reflected_error(&gaps(&means), budget, 1.0).unwrap().value();
        let mut members = vec![(means.clone(), level); means.len()];
        members.iter_mut().enumerate().for_each(|(arm, (means, _))| means[arm] *= -1.0);
        for algorithm in on_a_budget(budget) {
            prop_assert!(reaches(&algorithm, UNIT_NOISE, &members));
        }
    }

    #[test]
    fn the_least_budgets_leave_the_error_that_they_say(
        others in prop::collection::vec(0.3..0.4, 1..8), error in 0.05..0.2, family in prop::sample::select(vec![Bernoulli, Gaussian { sigma: 0.5 }]),
    ) {
        let means = [&[0.5], &others[..]].concat();
        let budget = on_instance::least_budget(&gaps(&means), family, 0.0, error).unwrap() as u64;
        for algorithm in on_a_budget(budget) {
            prop_assert!(reaches(&algorithm, family, &placements(&means, 1, error)));
        }
        let needles = two_level(40, 2, 0.5, 0.05).unwrap();
        let level = worst_case::small_budget_error(&gaps(&needles), 100, 0.04, 1.0).unwrap();
        for algorithm in on_a_budget(100) {
            prop_assert!(reaches(&algorithm, UNIT_NOISE, &[(needles.clone(), level.value())]));
        }
    }

    #[test]
    fn certificates_take_as_long_as_the_bounds_say(
        others in prop::collection::vec(0.2..0.45, 1..5), ln_delta in -30.0..-2.0, epsilon in 0.05..0.3,
        family in prop::sample::select(vec![Bernoulli, Gaussian { sigma: 0.5 }]),
    ) {
        let (means, delta) = ([&[0.6], &others[..]].concat(), f64::exp(ln_delta));
        let mean_pulls = |algorithm, means: &[f64]| simulate(&algorithm, family, means, 20).pulls().mean;
        let best = on_instance::best_arm_pulls(&gaps(&means), family, delta).unwrap();
        for algorithm in certifying_the_best(delta) {
            prop_assert!(mean_pulls(algorithm, &means) > best);
        }
        let good = on_instance::good_arm_pulls(&gaps(&means), family, epsilon, delta).unwrap();
        for algorithm in certifying_within(epsilon, delta) {
            prop_assert!(mean_pulls(algorithm, &means) > good);
        }
        let hardest = slippage(means.len(), 0.5, epsilon + 1e-9).unwrap();
        let worst = worst_case::pac_pulls(means.len(), 1, family, epsilon, delta).unwrap();
        for algorithm in certifying_within(epsilon, delta) {
            prop_assert!(mean_pulls(algorithm, &hardest) > worst);
        }
    }
}
