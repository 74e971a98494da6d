//! No number makes a call panic, hang or return NaN.

use std::fmt::Debug;

use bestarm::complexity::{Gaps, logbar};
use bestarm::concentration::*;
use bestarm::convex::{PowerFunction, SignSearch, lower_bounds};
use bestarm::theory::families::{self, FlippedFamily};
use bestarm::theory::worst_case::{self, Constants};
use bestarm::theory::{OracleGame, on_instance, uniform};
use proptest::prelude::*;
use proptest::sample::select;

use crate::support;

pub fn real() -> impl Strategy<Value = f64> {
    let invalid = [
        f64::NAN,
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::MAX,
        -1.0,
        -1e100,
        -0.0,
    ];
    let extreme = [
        0.0,
        5e-324,
        1e-300,
        1e-100,
        1e-17,
        0.25,
        0.5,
        1.0 - 1e-16,
        1.0,
        2.0,
        1e17,
        1e100,
    ];
    prop_oneof![1 => select(invalid.to_vec()), 6 => select(extreme.to_vec()), 2 => 0.0..0.5]
}

pub fn count() -> impl Strategy<Value = u64> {
    select(vec![0, 1, 2, 1_000, 1 << 53, u64::MAX])
}

fn size() -> impl Strategy<Value = usize> {
    select(vec![0, 1, 1, 2, 2, 3, 7, 40, (1 << 24) + 1, usize::MAX])
}

#[track_caller]
pub fn sound<T: Debug>(result: bestarm::Result<T>) -> Option<T> {
    let value = result.ok()?;
    assert!(!format!("{value:?}").contains("NaN"), "{value:?}");
    Some(value)
}

#[track_caller]
fn amount(result: bestarm::Result<f64>) {
    assert!(
        result.as_ref().map_or(true, |&value| value >= 0.0),
        "{result:?}"
    );
}

proptest! {
    #![proptest_config(support::cases(6_000))]

    #[test]
    fn concentration_survives([a, b, c] in [real(), real(), real()], t in count()) {
        amount(bernoulli_kl(a, b));
        amount(bernoulli_kl_upper(a, b));
        amount(bernoulli_kl_lower(a, b));
        amount(gaussian_kl(a, b, c));
        amount(gaussian_kl_distance(a, b));
        amount(required_evidence(a));
        amount(hoeffding_radius(t, a, b));
        amount(iterated_log_radius(t, a, b));
        sound(mills_ratio(a));
        for bound in [
            bretagnolle_huber(a), subgaussian_tail(t, a, b), hoeffding_tail(t, a, b, c),
            overtaking_bound(t, a, b), martingale_tail(t, a, b), gaussian_tail(a, b), gaussian_tail_bound(a, b),
        ] {
            sound(bound.map(|bound| bound.to_string()));
        }
    }

    #[test]
    fn instance_bounds_survive(
        means in prop::collection::vec(real(), 0..5), [a, b, c] in [real(), real(), real()], t in count(),
    ) {
        if let Some(gaps) = sound(Gaps::new(&means)) {
            sound(Ok((gaps.hardness(), gaps.within(a))));
            sound(gaps.hardness_within(a));
            sound(uniform::gaussian_loss(&gaps, t, a));
            amount(worst_case::unverifiable_pulls(&gaps, a, b, c));
            sound(worst_case::small_budget_error(&gaps, a, b, t));
            sound(worst_case::reflected_error(&gaps, a, t));
            let shortlist = uniform::Shortlist { good: 1, kept: 2, needed: 1 };
            sound(shortlist.failure_upper_bound(&gaps, a, t, b));
            for family in [RewardFamily::Bernoulli, RewardFamily::Gaussian { sigma: c }] {
                sound(gaps.optimal_allocation(family));
                amount(on_instance::best_arm_pulls(&gaps, family, a));
                amount(on_instance::good_arm_pulls(&gaps, family, a, b));
                amount(on_instance::least_budget(&gaps, family, a, b));
            }
        }
    }

    #[test]
    fn family_bounds_survive(
        [a, b, c] in [real(), real(), real()], [n, m, s, k] in [size(), size(), size(), size()], t in count(),
        constants in select(vec![Constants::Sharpened, Constants::Published, Constants::PublishedAnyBudget]),
    ) {
        amount(Ok(logbar(n)));
        sound(families::two_level(n, m, a, b));
        sound(families::polynomial_gaps(n, a, b, c));
        for family in [FlippedFamily::new(&[a, b]), FlippedFamily::polynomial(n, a)].into_iter().flatten() {
            amount(Ok(family.h_star()));
            amount(family.hardness(m));
            sound(family.means(m));
            sound(worst_case::flipped_error(&family, t, constants));
            sound(worst_case::flipped_error_by_problem(&family, t, constants));
        }
        sound(worst_case::known_hardness_error(n, a, t, constants));
        sound(worst_case::unknown_hardness_error(n, a, b, t, constants));
        sound(worst_case::minimax_regret(n, t, a));
        sound(worst_case::uniform_sampling_regret(n, t, a));
        for family in [RewardFamily::Bernoulli, RewardFamily::Gaussian { sigma: c }] {
            amount(worst_case::pac_pulls(n, m, family, a, b));
            sound(worst_case::needle_error(n, m, family, a, b, t));
        }
        let shortlist = uniform::Shortlist { good: m, kept: s, needed: k };
        sound(shortlist.two_level_failure(n, a, t, b));
        sound(shortlist.two_level_lower_bound(n, a, t, b));
        if let Some(game) = sound(OracleGame::new(n, a)) {
            sound(game.exact(b));
            sound(game.simulate(b, t, &mut support::rng(1)));
            sound(game.upper_bounds(b));
            sound(game.lower_bounds(b, &[c, a, 1.0]));
        }
    }

    #[test]
    fn the_optimiser_survives([a, b, c, d, e] in [real(), real(), real(), real(), real()], t in count()) {
        amount(lower_bounds::pair_queries(a, b, c));
        amount(lower_bounds::quadratic_queries(a, b, c, d));
        amount(lower_bounds::power_queries(1.0 + a, b, c, d));
        for oracle in [PowerFunction::new(1.0 + c, d, e), PowerFunction::quadratic(c, d, e)] {
            let Some(mut oracle) = sound(oracle) else { continue };
            amount(oracle.value(a));
            for search in [SignSearch::new(a, b), SignSearch::new(a, b).bisect()] {
                sound(search.query_bound(c, d, e));
                sound(search.max_queries(t.min(3_000)).run(&mut oracle, -c..=d, &mut support::rng(1)));
            }
        }
    }
}
