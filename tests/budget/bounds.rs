//! The bounds: their values, their conditions, and measured errors under them.

use crate::errors;
use crate::support::{assert_rate_at_most, cases, significantly_above};
use approx::assert_relative_eq;
use bestarm::Error;
use bestarm::complexity::Gaps;
use bestarm::concentration::iterated_log_radius;
use bestarm::prelude::*;
use bestarm::simulation::MonteCarlo;
use bestarm::theory::families::two_level;
use proptest::prelude::*;

const MU1: [f64; 4] = [0.5, 0.45, 0.43, 0.4];

#[test]
fn ucb_e_matches_references() {
    let gaps = Gaps::new(&MU1).unwrap();
    let algorithm = UcbE::new(500_000, gaps.hardness().h1);
    assert_relative_eq!(
        algorithm.exploration(4).unwrap(),
        314.487_112_343_396_9,
        max_relative = 1e-9
    );
    let bound = algorithm.error_bound(&gaps, 0.5).unwrap().value();
    assert_relative_eq!(bound, 4.738_693_176_730_042e-5, max_relative = 1e-9);
}

#[test]
fn moss_matches_references() {
    let bound = Moss::new(1_000_000).regret_bound(&Gaps::new(&MU1).unwrap(), 0.5);
    assert_relative_eq!(bound.unwrap(), 0.039_000_22, max_relative = 1e-9);
}

#[test]
fn the_bound_of_with_budget_is_its_formula() {
    // B = 100, so y is 1 and 4.
    let (algorithm, gaps) = (with_budget(1_500), Gaps::new(&[0.4, 0.2, 0.0]).unwrap());
    let (near, far) = (2.0 * (-1.0_f64).exp(), 5.0 * (-4.0_f64).exp());
    let bound = |epsilon| {
        algorithm
            .epsilon_error_bound(&gaps, epsilon, 1.0)
            .unwrap()
            .value()
    };
    assert_relative_eq!(
        algorithm.error_bound(&gaps, 1.0).unwrap().value(),
        near + far,
        max_relative = 1e-12
    );
    assert_relative_eq!(bound(0.3), far, max_relative = 1e-12);
    assert_eq!(bound(0.4), 0.0);

    // In a large field y is 16, for each of 50 arms.
    let crowd = Gaps::new(&two_level(51, 1, 1.0, 0.8).unwrap()).unwrap();
    let bound = with_budget(25_500).error_bound(&crowd, 1.0).unwrap();
    let expected = 50.0 * 18.0 * (-16.0_f64).exp();
    assert_relative_eq!(bound.value(), expected, max_relative = 1e-12);
}

#[test]
fn outside_its_conditions_a_bound_is_an_error() {
    let (gaps, tied) = (Gaps::new(&MU1).unwrap(), Gaps::new(&[1.0, 1.0]).unwrap());
    assert!(with_budget(320).error_bound(&gaps, 0.5).is_ok());
    for bound in [
        with_budget(319).error_bound(&gaps, 0.5),
        with_budget(1_000).error_bound(&tied, 0.5),
        UcbE::new(1_000, gaps.hardness().h).error_bound(&gaps, 0.5),
        BracketingUcb::new(0.11).failure_bound(),
    ] {
        assert!(
            matches!(bound, Err(Error::ConditionNotMet { .. })),
            "{bound:?}"
        );
    }
}

#[test]
fn anytime_halving_is_within_the_closed_form() {
    for (arms, constant) in [(8_usize, 64.0), (11, 128.0)] {
        let gaps = Gaps::new(&two_level(arms, 1, 1.0, 0.5).unwrap()).unwrap();
        let rounds = (arms as f64).log2().ceil();
        for pulls in (50_000..400_000).step_by(7_001) {
            let exponent = pulls as f64 / (constant * gaps.hardness().h2 * rounds);
            let bound = AnytimeHalving::new()
                .error_bound(&gaps, pulls, 1.0)
                .unwrap();
            assert!(bound.ln() <= (3.0 * rounds).ln() - exponent);
            let schedule = AnytimeHalving::new().schedule_after(arms, pulls).unwrap();
            assert!(4 * schedule.total_pulls() > pulls);
        }
    }
}

/// The time in the theorem, found by stepping through the turns one by one.
fn bracketing_time(arms: usize, rank: usize, epsilon: f64, delta: f64, sigma: f64) -> u64 {
    let needed = (arms as f64 / rank as f64 * (1.0 / delta).ln()).min(arms as f64);
    let number = (1_u64..)
        .find(|number| arms.min(1 << number) as f64 >= needed)
        .unwrap();
    let size = arms.min(1 << number) as u64;
    let level = delta / (size * number * number) as f64;
    let pulls =
        (1..).find(|&pulls| 4.0 * iterated_log_radius(pulls, level, sigma).unwrap() < epsilon);
    let (mut open, mut served, mut turns) = (0, 0, 0);
    let is_last_turn = |&time: &u64| -> bool {
        open += u64::from(time >= open << open);
        served = if served < open { served + 1 } else { 1 };
        turns += u64::from(served == number);
        turns > size * pulls.unwrap()
    };
    (1..).find(is_last_turn).unwrap()
}

fn means() -> impl Strategy<Value = Vec<f64>> {
    prop::collection::vec(0.0..0.6, 1..9).prop_map(|others| [others, vec![1.0]].concat())
}

/// The least power of two at which `bound` is at most `level`, with the bound there.
fn budget_for(level: f64, bound: impl Fn(u64) -> bestarm::Result<f64>) -> (u64, f64) {
    let at = |power: u32| bound(1 << power).ok().map(|bound| (1 << power, bound));
    (1..40)
        .filter_map(at)
        .find(|&(_, bound)| bound <= level)
        .unwrap()
}

proptest! {
    #![proptest_config(cases(6))]

    #[test]
    fn errors_are_within_the_bounds(means in means(), sigma in 0.5..2.0) {
        let (gaps, arms) = (Gaps::new(&means).unwrap(), Bandit::gaussian(&means, sigma).unwrap());

        let (budget, bound) = budget_for(0.1, |budget| Ok(with_budget(budget).error_bound(&gaps, sigma)?.value()));
        assert_rate_at_most(errors(with_budget(budget), &arms, 1_000), 1_000, bound.max(1e-6));

        let anytime = AnytimeHalving::new();
        let (pulls, bound) = budget_for(0.2, |pulls| Ok(anytime.error_bound(&gaps, pulls, sigma)?.value()));
        assert_rate_at_most(errors(anytime.max_pulls(pulls), &arms, 2_000), 2_000, bound.max(1e-6));
    }

    #[test]
    fn ucb_e_is_within_its_bound(means in means(), slack in 1.0..1.5) {
        let (gaps, arms) = (Gaps::new(&means).unwrap(), Bandit::gaussian(&means, 0.5).unwrap());
        let algorithm = |budget| UcbE::new(budget, slack * gaps.hardness().h1);
        let (budget, bound) = budget_for(0.1, |budget| Ok(algorithm(budget).error_bound(&gaps, 0.5)?.value()));
        assert_rate_at_most(errors(algorithm(budget), &arms, 60), 60, bound.max(1e-6));
    }

    #[test]
    fn moss_is_within_its_bound(means in means()) {
        let (gaps, arms) = (Gaps::new(&means).unwrap(), Bandit::gaussian(&means, 0.25).unwrap());
        let (budget, bound) = budget_for(0.15, |budget| Moss::new(budget).regret_bound(&gaps, 0.25));
        // Every miss costs at least the least gap.
        assert_rate_at_most(errors(Moss::new(budget), &arms, 60), 60, bound / gaps.gaps()[1]);
    }

    #[test]
    fn bracketed_halving_is_within_its_bound(good in 20_usize..60, cap in 100_u64..400) {
        let arms = Bandit::gaussian(&two_level(1_000, good * 2, 1.0, 1.0).unwrap(), 0.04).unwrap();
        let algorithm = BracketedHalving::new().max_pulls(cap);
        let bound = algorithm.good_arm_bound(1_000, cap, good * 2, 1.0, 0.04).unwrap().value();
        assert_rate_at_most(errors(algorithm, &arms, 500), 500, bound);
    }

    #[test]
    fn bracketing_ucb_stays_right_from_its_time_on(arms in 8_usize..40, rank in 2_usize..8) {
        let algorithm = BracketingUcb::new(0.02);
        let time = algorithm.pull_bound(arms, rank, 1.0, 0.15).unwrap();
        prop_assert_eq!(time, bracketing_time(arms, rank, 1.0, 0.02, 0.15));
        let instance = Bandit::gaussian(&two_level(arms, rank, 1.0, 1.0).unwrap(), 0.15).unwrap();
        let bound = algorithm.failure_bound().unwrap().value();
        assert_relative_eq!(bound, 0.1, max_relative = 1e-12);
        for pulls in [time, 2 * time] {
            assert_rate_at_most(errors(algorithm.max_pulls(pulls), &instance, 60), 60, bound);
        }
    }
}

#[test]
fn the_same_checks_catch_broken_promises() {
    // Ten times the noise that the bound was told.
    let gaps = Gaps::new(&[1.0, 0.8]).unwrap();
    let arms = Bandit::gaussian(gaps.means_by_arm(), 10.0).unwrap();
    let bound = with_budget(4_000).error_bound(&gaps, 1.0).unwrap().value();
    assert!(significantly_above(
        errors(with_budget(4_000), &arms, 10_000),
        10_000,
        bound
    ));

    // The bound of the bracket's schedule alone forgets that the bracket may hold no good arm.
    let algorithm = BracketedHalving::new().max_pulls(200);
    let schedule = algorithm.schedule_after(1_000, 200).unwrap();
    let bound = schedule.good_arm_bound(1, 1.0, 0.04).unwrap().value();
    let arms = Bandit::gaussian(&two_level(1_000, 40, 1.0, 1.0).unwrap(), 0.04).unwrap();
    assert!(significantly_above(
        errors(algorithm, &arms, 500),
        500,
        bound.max(1e-6)
    ));

    // UCB-E that hardly explores.
    let coins = Bandit::bernoulli(&[0.7, 0.3]).unwrap();
    let results = MonteCarlo::new(200)
        .run(&UcbE::new(5_000, 1e9), &coins)
        .unwrap();
    let gaps = Gaps::new(&[0.7, 0.3]).unwrap();
    let bound = UcbE::new(5_000, 12.6)
        .error_bound(&gaps, 0.5)
        .unwrap()
        .value();
    assert!(significantly_above(results.errors().hits(), 200, bound));
}

#[test]
fn the_bound_is_for_the_plain_question_only() {
    let (door, gaps) = (with_budget(9_000), Gaps::new(&[0.3, 0.2, 0.1]).unwrap());
    for other in [door.top(2), door.better_than(0.0), door.least_share(0.1)] {
        let bound = other.error_bound(&gaps, 1.0);
        assert!(matches!(bound, Err(Error::ConditionNotMet { .. })));
    }
}
