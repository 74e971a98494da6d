//! Concentration, complexity, lower bounds, hard instances and the optimiser.

use crate::dice::{Dice, affordable, assert_sound};
use bestarm::complexity::{Gaps, logbar};
use bestarm::concentration::*;
use bestarm::convex::{self, PowerFunction, SignSearch, SubgradientOracle, lower_bounds};
use bestarm::theory::families::{self, FlippedFamily};
use bestarm::theory::worst_case::{self, Constants};
use bestarm::theory::{OracleGame, on_instance, uniform};

fn family(d: &Dice) -> RewardFamily {
    d.pick(&[
        RewardFamily::Bernoulli,
        RewardFamily::Gaussian { sigma: d.real() },
    ])
}

pub fn concentration(d: &Dice) {
    let (a, b, c, pulls) = (d.real(), d.real(), d.real(), d.count());
    d.amount(family(d).divergence(a, b));
    d.amount(bernoulli_kl(a, b));
    d.amount(bernoulli_kl_upper(a, b));
    d.amount(bernoulli_kl_lower(a, b));
    d.amount(gaussian_kl(a, b, c));
    d.amount(gaussian_kl_distance(a, b));
    d.amount(required_evidence(a));
    d.amount(hoeffding_radius(pulls, a, b));
    d.amount(iterated_log_radius(pulls, a, b));
    d.sound(mills_ratio(a));
    d.chance(bretagnolle_huber(a));
    d.chance(subgaussian_tail(pulls, a, b));
    d.chance(hoeffding_tail(pulls, a, b, c));
    d.chance(overtaking_bound(pulls, a, b));
    d.chance(martingale_tail(pulls, a, b));
    d.chance(gaussian_tail(a, b));
    d.chance(gaussian_tail_bound(a, b));
}

pub fn on_an_instance(d: &Dice) {
    let Some(gaps) = &d.sound(Gaps::new(&d.reals())) else {
        return;
    };
    let (a, b, c, pulls) = (d.real(), d.real(), d.real(), d.count());
    assert_sound(&(gaps.hardness(), gaps.within(a), gaps.has_unique_best()));
    assert_sound(&(gaps.means(), gaps.means_by_arm(), gaps.gaps()));
    d.sound(gaps.hardness_within(a));
    d.amount(gaps.h_low(a, b));
    d.sound(gaps.optimal_allocation(family(d)));
    d.sound(uniform::gaussian_loss(gaps, pulls, a));
    d.amount(worst_case::unverifiable_pulls(gaps, a, b, c));
    d.chance(worst_case::small_budget_error(gaps, pulls, a, b));
    d.chance(worst_case::reflected_error(gaps, pulls, a));
    let shortlist = uniform::Shortlist {
        good: d.rank(),
        kept: d.rank(),
        needed: d.rank(),
    };
    d.chance(shortlist.failure_upper_bound(gaps, a, pulls, b));
    d.amount(on_instance::best_arm_pulls(gaps, family(d), a));
    d.amount(on_instance::good_arm_pulls(gaps, family(d), a, b));
    d.amount(on_instance::least_budget(gaps, family(d), a, b));
}

pub fn on_a_family(d: &Dice) {
    let (a, b, c, pulls) = (d.real(), d.real(), d.real(), d.count());
    let (arms, good) = (d.size(), d.rank());
    let constants = d.pick(&[
        Constants::Sharpened,
        Constants::Published,
        Constants::PublishedAnyBudget,
    ]);
    assert!(logbar(arms) >= 0.0 && families::abm_benchmarks().len() == 7);
    d.sound(families::slippage(arms, a, b));
    d.sound(families::two_level(arms, good, a, b));
    d.sound(families::polynomial_gaps(arms, a, b, c));
    let flipped = [
        d.sound(FlippedFamily::new(&d.reals())),
        d.sound(FlippedFamily::polynomial(arms, a)),
    ];
    for family in flipped.iter().flatten() {
        assert!(family.h_star() >= 0.0 && family.arms() > 0);
        d.amount(family.hardness(good));
        d.sound(family.means(good));
        d.chance(worst_case::flipped_error(family, pulls, constants));
        d.sound(worst_case::flipped_error_by_problem(
            family, pulls, constants,
        ));
    }
    d.chance(worst_case::known_hardness_error(arms, a, pulls, constants));
    d.chance(worst_case::unknown_hardness_error(
        arms, a, b, pulls, constants,
    ));
    d.sound(worst_case::minimax_regret(arms, pulls, a));
    d.sound(worst_case::uniform_sampling_regret(arms, pulls, a));
    d.amount(worst_case::pac_pulls(arms, good, family(d), a, b));
    d.chance(worst_case::needle_error(arms, good, family(d), a, b, pulls));
    let shortlist = uniform::Shortlist {
        good,
        kept: d.size(),
        needed: d.rank(),
    };
    d.chance(shortlist.two_level_failure(arms, a, pulls, b));
    d.chance(shortlist.two_level_lower_bound(arms, a, pulls, b));
    if let Some(game) = d.sound(OracleGame::new(arms, a)) {
        assert_sound(&(game.budget(), game.gap()));
        d.sound(game.exact(b));
        d.sound(game.simulate(b, affordable(d.count(), 10), &mut d.rng()));
        d.sound(game.upper_bounds(b));
        d.sound(game.lower_bounds(b, &d.reals()));
    }
}

fn minimise(d: &Dice, mut oracle: impl SubgradientOracle) {
    let search = d.maybe(SignSearch::new(d.real(), d.real()), SignSearch::bisect);
    d.sound(search.query_bound(d.real(), d.real(), oracle.sigma()));
    let search = search.max_queries(d.count().min(3_000));
    d.sound(search.run(&mut oracle, -d.real()..=d.real(), &mut d.rng()));
}

pub fn optimiser(d: &Dice) {
    let (a, b, c, sigma) = (d.real(), d.real(), d.real(), d.real());
    d.amount(lower_bounds::pair_queries(a, b, sigma));
    d.amount(lower_bounds::quadratic_queries(a, b, c, sigma));
    d.amount(lower_bounds::power_queries(1.0 + a, b, c, sigma));
    let functions = [
        d.sound(PowerFunction::new(1.0 + a, b, sigma)),
        d.sound(PowerFunction::quadratic(a, b, sigma)),
    ];
    for mut function in functions.into_iter().flatten() {
        d.amount(function.value(d.real()));
        function.subgradient(d.real(), &mut d.rng());
        minimise(d, function);
    }
    minimise(d, convex::from_fn(sigma, |_| d.pick(&[a, -b])));
}
