//! Counterexamples: each printed statement fails where the crate's form holds.
//!
//! Numbers are those of Stephens 2022, unless a test names Carpentier and Locatelli 2016.

use bestarm::concentration::RewardFamily::{Bernoulli, Gaussian};
use bestarm::concentration::*;
use bestarm::convex::{SignSearch, lower_bounds::quadratic_queries};
use bestarm::theory::families::{FlippedFamily, slippage};
use bestarm::theory::uniform::{Shortlist, gaussian_loss};
use bestarm::theory::{OracleGame, on_instance, worst_case};

use crate::{assert_refused, gaps, normal_density, normal_tail};

#[test]
fn the_gaussian_tail_bound_needs_its_sigma() {
    let exact = gaussian_tail(30.0, 10.0).unwrap();
    assert!((-4.5_f64).exp() / (30.0 * std::f64::consts::TAU.sqrt()) < exact.value());
    assert!(gaussian_tail_bound(30.0, 10.0).unwrap() >= exact);
}

#[test]
fn lemma_c_2_fails_on_one_fair_step() {
    assert!((-2.0 * 0.81_f64).exp() < 0.5);
    assert!(martingale_tail(1, 0.9, 1.0).unwrap().value() >= 0.5);
}

#[test]
fn lemma_3_6_fails_on_two_sides() {
    let delta = 1e-6;
    let sizes = [(5.387, 0.986e-6), (2.515, 0.06), (0.0, 0.94 - 0.986e-6)];
    let law: Vec<(f64, f64)> = sizes
        .iter()
        .flat_map(|&(x, p)| [(x, p / 2.0), (-x, p / 2.0)])
        .collect();
    for lambda in (1..2_000).map(|step| f64::from(step) / 100.0) {
        let moment: f64 = law.iter().map(|(x, p)| p * (lambda * x).exp()).sum();
        assert!(moment.ln() <= lambda * lambda / 2.0, "not 1-subgaussian");
    }
    let crossing = |level: f64| -> f64 {
        let radius = |t| hoeffding_radius(t, level, 1.0).unwrap();
        let paths = law
            .iter()
            .flat_map(|first| law.iter().map(move |second| (first, second)));
        let crossed =
            paths.filter(|(a, b)| a.0.abs() >= radius(1) || (a.0 + b.0).abs() / 2.0 >= radius(2));
        crossed.map(|(a, b)| a.1 * b.1).sum()
    };
    // The printed radius is the crate's at twice the level.
    assert!(crossing(2.0 * delta) > delta);
    assert!(crossing(delta) <= delta);
}

#[test]
fn theorem_3_5_fails_on_sure_coins() {
    // "Return arm 0 after 36 straight ones" errs with probability 0.9^36, under delta / 2.
    assert!(0.9_f64.powi(36) < 0.025);
    assert!(9.0 / bernoulli_kl(1.0, 0.9).unwrap() * (1.0 / 0.12_f64).ln() > 181.0);
    assert!(on_instance::good_arm_pulls(&gaps(&[1.0; 10]), Bernoulli, 0.1, 0.05).unwrap() <= 36.0);
}

#[test]
fn theorem_3_10_fails_on_a_coin_flip() {
    let (pair, family) = (gaps(&[1.0, 0.0]), Gaussian { sigma: 1.0 });
    // At delta = 1/2 a guess is correct enough, with no pulls.
    let time = pair.optimal_allocation(family).unwrap().characteristic_time;
    assert!(time * (4.0 / 0.5_f64).ln() > 16.0);
    assert!(on_instance::best_arm_pulls(&pair, family, 0.499).unwrap() < 1e-3);
}

#[test]
fn example_3_1_fails_on_a_flat_parabola() {
    let enough = SignSearch::new(0.1, 0.05)
        .bisect()
        .query_bound(2.0, 1e-6, 1.0)
        .unwrap();
    assert!(5f64.ln() / (4.0 * 1e-6 * 0.1) > 100.0 * enough as f64);
    assert_refused(quadratic_queries(1e-6, 0.1, 0.05, 1.0), "curvature / 8");
}

#[test]
fn h2_can_exceed_h() {
    let hardness = gaps(&[1.0, 0.0]).hardness();
    assert!(hardness.h < hardness.h2 && hardness.h2 <= hardness.h1);
}

#[test]
fn lemma_4_1_needs_whole_pulls() {
    let exact = gaussian_loss(&gaps(&[5.0, 0.0]), 3 / 2, 1.0).unwrap().error;
    assert!((-25.0 * 1.5 / 4.0_f64).exp() < exact.value());
    assert!(overtaking_bound(1, 5.0, 1.0).unwrap() >= exact);
}

#[test]
fn theorem_4_4_fails_once_pulls_are_rounded() {
    // With 32 arms and a budget of 319, the first round has one pull an arm.
    let means: Vec<f64> = (1..=32)
        .map(|i| {
            if i == 1 {
                0.0
            } else {
                -4.0 * f64::from(i).sqrt()
            }
        })
        .collect();
    let dropped_at = |x: f64| {
        let mut ahead = [0.0; 32];
        ahead[0] = normal_density(x);
        for p in means[1..].iter().map(|mean| normal_tail(x - mean)) {
            ahead = std::array::from_fn(|k| {
                (1.0 - p) * ahead[k] + if k > 0 { p * ahead[k - 1] } else { 0.0 }
            });
        }
        ahead[16..].iter().sum::<f64>()
    };
    let dropped: f64 = (0..300)
        .map(|step| 0.1 * dropped_at(-0.1 * f64::from(step)))
        .sum();
    let h2 = gaps(&means).hardness().h2;
    assert!(15.0 * (-319.0 / (8.0 * h2 * 5.0)).exp() < 1e-4 * dropped);
    assert!(15.0 * (-32.0 / (16.0 * h2)).exp() > dropped);
}

#[test]
fn lemma_4_12_fails_twice() {
    let (game, n, root_tau) = (
        OracleGame::new(1_000, 3.0).unwrap(),
        1_000_f64,
        std::f64::consts::TAU.sqrt(),
    );
    let printed = n.powf(1.0 - 1.5 * 0.1) / (2.0 * root_tau * (0.3 * n.ln() + 4.0).sqrt());
    assert!(printed > 28.0);
    assert!(
        game.lower_bounds(0.9, &[1.0; 1_000]).unwrap().bad_arm <= game.exact(0.9).unwrap().bad_arm
    );

    // With 999 bad arms pulled once, the close arm needs to pass 1.2 or have all of them below that.
    let close_error = 1.0 / (0.1 * game.budget()).sqrt();
    let at_most = normal_tail(0.2 / close_error) + normal_tail(-1.2).powi(999);
    let bracket = 1.0 - n.powf(1.0 - 1.5 * 0.9) / (root_tau * (2.7 * n.ln()).sqrt());
    let printed = n.ln().powf(-0.05) / (root_tau * (0.1 * n.ln().ln() + 4.0).sqrt()) * bracket;
    let mut pulls = [1.0; 1_000];
    pulls[0] = 0.9 * game.budget() - 999.0;
    assert!(printed > 0.17 && at_most < 1e-18);
    assert!(game.lower_bounds(0.1, &pulls).unwrap().close_arm.value() < 1e-68);
}

#[test]
fn lemma_4_13_fails_at_zero() {
    let printed_upper = (std::f64::consts::PI / 8.0).sqrt();
    assert!(printed_upper < mills_ratio(0.0).unwrap().exact);
    for step in 1..400 {
        let ratio = mills_ratio(f64::from(step) / 8.0).unwrap();
        assert!(ratio.lower < ratio.exact && ratio.exact < ratio.upper);
    }
}

#[test]
fn theorem_4_14_fails_on_a_random_guess() {
    let needle = gaps(&slippage(1_000, 0.01, 0.01).unwrap());
    // A guess meets the premise with T0 = 1 and G = 1,000, yet G is said to exceed 56,000.
    assert!(0.999 <= (-1.0 / 1_000_f64).exp());
    assert!(needle.h_low(0.01, 1.0).unwrap() / 16f64.ln() > 56_000.0);
    assert!(
        worst_case::small_budget_error(&needle, 1, 0.01, 1.0)
            .unwrap()
            .value()
            <= 0.999
    );
}

#[test]
fn proposition_4_16_fails_on_two_arms() {
    let winner = Shortlist {
        good: 1,
        kept: 1,
        needed: 1,
    };
    let exact = winner.two_level_failure(2, 1.0, 16, 1.0).unwrap();
    assert!(2.0 * (-8_f64).exp() < exact.value());
    assert!(
        winner
            .failure_upper_bound(&gaps(&[1.0, 0.0]), 1.0, 16, 1.0)
            .unwrap()
            >= exact
    );
}

#[test]
fn theorem_4_17_fails_on_one_good_arm() {
    let odds = 1.2 * 6.0 / 7.0_f64;
    let exponent = (1.0 + 16.0 * (1.0 + 13f64.ln()) / odds.ln()) * 1e-4;
    let printed = (2.0 * odds.powf(3.0 / 16.0) * (-exponent).exp()).min(0.5);
    let shortlist = Shortlist {
        good: 1,
        kept: 7,
        needed: 1,
    };
    assert!(
        shortlist
            .two_level_failure(13, 0.01, 1, 1.0)
            .unwrap()
            .value()
            < printed - 0.04
    );
}

#[test]
fn carpentier_and_locatellis_section_3_fails_on_a_coin_flip() {
    let close = gaps(&[0.5, 0.49]);
    assert!((-4.0 * 2.0 / close.hardness().h).exp() > 0.999);
    assert!(worst_case::reflected_error(&close, 2, 0.5).unwrap().value() <= 0.5);
}

#[test]
fn carpentier_and_locatellis_theorem_1_needs_a_large_limit() {
    // With H <= 1, two coins are 0 and 1, and one pull of each never errs.
    let bound = worst_case::known_hardness_error(2, 1.0, 2, worst_case::Constants::Published);
    assert_refused(bound, "16 (arms - 1)");
    // Its proof takes h* H(i) to be within the limit of 11 K².
    let family = FlippedFamily::polynomial(10, 1.0).unwrap();
    assert!(family.h_star() * family.hardness(1).unwrap() > 1_100.0);
}
