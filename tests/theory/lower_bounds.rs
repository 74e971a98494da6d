use bestarm::concentration::RewardFamily::{Bernoulli, Gaussian};
use bestarm::concentration::{bernoulli_kl, required_evidence};
use bestarm::theory::families::{FlippedFamily, two_level};
use bestarm::theory::worst_case::{Constants::*, *};
use bestarm::theory::{on_instance, uniform};
use proptest::prelude::*;

use crate::{FOUR_COINS, assert_matches, assert_refused, gaps, support};

#[test]
fn lower_bounds_match_references() {
    let pulls = on_instance::good_arm_pulls(&gaps(&FOUR_COINS), Bernoulli, 0.06, 0.05);
    assert_matches(pulls.unwrap(), 163.6163023145824);
    let error = needle_error(10, 1, Bernoulli, 0.5, 0.6, 1_000).unwrap();
    assert_matches(error.value(), 0.07214394726827532);
}

#[test]
fn sample_complexities_have_their_closed_forms() {
    let (evidence, family) = (0.9 * 19f64.ln(), Gaussian { sigma: 2.0 });
    assert_matches(required_evidence(0.05).unwrap(), evidence);
    assert_matches(required_evidence(1e-300).unwrap(), 300.0 * 10f64.ln());
    let pair = gaps(&[1.0, 0.0]);
    assert_matches(
        on_instance::best_arm_pulls(&pair, family, 0.05).unwrap(),
        32.0 * evidence,
    );
    assert_matches(
        on_instance::good_arm_pulls(&pair, family, 0.25, 0.05).unwrap(),
        5.12 * evidence,
    );
    assert_matches(
        pac_pulls(11, 2, family, 0.5, 0.05).unwrap(),
        32.0 * evidence,
    );
    assert_matches(
        pac_pulls(11, 2, Bernoulli, 0.25, 0.05).unwrap(),
        8.0 * evidence / 3f64.ln(),
    );
    let tied = on_instance::good_arm_pulls(&gaps(&[0.5, 0.5]), Bernoulli, 0.0, 0.05);
    assert_eq!(tied.unwrap(), f64::INFINITY);

    let needles = gaps(&two_level(1_028, 2, 1.0, 1.0).unwrap());
    assert_matches(unverifiable_pulls(&needles, 1.0, 0.05, 1.0).unwrap(), 8.0);
    assert_matches(
        small_budget_error(&needles, 7, 1.0, 1.0).unwrap().value(),
        0.0625,
    );
    assert_refused(small_budget_error(&needles, 8, 1.0, 1.0), "below H_low");
}

#[test]
fn the_least_budget_counts_every_close_rival() {
    let needles = gaps(&[&[1.0, 0.9][..], &[0.0; 8], &[-50.0]].concat());
    let budget = on_instance::least_budget(&needles, Gaussian { sigma: 1.0 }, 0.2, 0.1).unwrap();
    assert_matches(
        budget,
        bernoulli_kl(0.2, 0.9).unwrap() / (0.5 * (0.181 - 0.19 * 0.19)),
    );
    let coins = on_instance::least_budget(&gaps(&[0.5, 0.1]), Bernoulli, 0.0, 0.1).unwrap();
    assert_matches(coins, 0.6_f64.ln() / 0.8_f64.ln() * 2.0);
}

#[test]
fn flipped_bounds_have_their_closed_forms() {
    let family = FlippedFamily::new(&[0.25, 0.25]).unwrap();
    assert_matches(family.h_star(), 1.6);
    let (quarter, sixth) = (0.25_f64.ln(), -6f64.ln());
    let fluctuation = 2.0 * (64.0 * 1152f64.ln()).sqrt();
    for (constants, front, first, second) in [
        (Sharpened, quarter, 9.0, 18.0),
        (Published, sixth, 120.0, 120.0),
        (PublishedAnyBudget, sixth - fluctuation, 60.0, 60.0),
    ] {
        assert_matches(
            flipped_error(&family, 64, constants).unwrap().ln(),
            front - 2.0 * first,
        );
        assert_matches(
            known_hardness_error(3, 32.0, 64, constants).unwrap().ln(),
            front - 2.0 * first,
        );
        let levels = flipped_error_by_problem(&family, 64, constants).unwrap();
        assert_matches(levels[0].ln(), front - 1.25 * second);
        assert_matches(levels[2].ln(), front - 2.0 * second);
    }
    let level = |constants| {
        unknown_hardness_error(2, 44.0, 16.0, 160, constants)
            .unwrap()
            .ln()
    };
    assert_matches(level(Sharpened), quarter - 600.0 / 2f64.ln());
    assert_matches(level(Published), sixth - 4_000.0 / 2f64.ln());
    assert_matches(
        reflected_error(&gaps(&[1.0, 0.5]), 80, 2.0).unwrap().ln(),
        quarter - 10.0,
    );
}

#[test]
fn errors_name_the_condition_that_fails() {
    let coins = gaps(&FOUR_COINS);
    assert_refused(
        on_instance::best_arm_pulls(&coins, Bernoulli, 0.5),
        "delta below 1/2",
    );
    assert_refused(pac_pulls(5, 3, Bernoulli, 0.1, 0.1), "twice as many arms");
    assert_refused(pac_pulls(5, 1, Bernoulli, 0.5, 0.1), "epsilon below 1/2");
    assert_refused(
        needle_error(5, 1, Bernoulli, 0.5, 0.5, 9),
        "above the low mean",
    );
    assert_refused(uniform_sampling_regret(2, 100, 1.0), "three arms");
    assert_refused(
        unverifiable_pulls(&coins, 0.05, 0.1, 1.0),
        "delta below 1/16",
    );
    assert_refused(
        reflected_error(&gaps(&[1.0, 1.0]), 9, 1.0),
        "unique best arm",
    );
    assert_refused(known_hardness_error(3, 1e3, 10_000, Published), "ln(6 T K)");
    assert!(known_hardness_error(3, 1e3, 14_000, Published).is_ok());
    assert_refused(
        unknown_hardness_error(3, 98.0, 50.0, 9, Sharpened),
        "11 arms",
    );
    assert_refused(
        unknown_hardness_error(3, 99.0, 100.0, 9, Sharpened),
        "within the limit",
    );
}

#[test]
fn conditions_end_exactly_where_they_say() {
    let (pair, family) = (gaps(&[1.0, 0.0]), Gaussian { sigma: 1.0 });
    // An arm exactly epsilon below the best is good.
    let pulls = on_instance::good_arm_pulls(&pair, family, 1.0, 0.1).unwrap();
    assert_matches(pulls, -0.6_f64.ln() / 2.0);
    // A hair better than guessing takes 2 hair² nats, at 1/8 a pull.
    let hair = 2f64.powi(-30);
    let budget = on_instance::least_budget(&pair, family, 0.0, 0.5 - hair).unwrap();
    assert_matches(budget, 16.0 * hair * hair);
    assert_refused(unverifiable_pulls(&pair, 0.5, 0.0625, 1.0), "below 1/16");
    assert_refused(
        known_hardness_error(3, 31.9, 64, Sharpened),
        "16 (arms - 1)",
    );
    // With h* H = 51.2, the published constants need T >= 2.913 ln(18 T).
    let flipped = FlippedFamily::new(&[0.25, 0.25]).unwrap();
    assert_refused(
        flipped_error_by_problem(&flipped, 16, Published),
        "ln(6 T K)",
    );
    assert!(flipped_error_by_problem(&flipped, 17, Published).is_ok());
}

#[test]
fn gaussian_worst_cases_have_their_closed_forms() {
    let minimax = minimax_regret(5, 100, 3.0).unwrap();
    assert_matches(minimax.gap, 0.6);
    assert_matches(
        minimax.regret,
        0.6 * 0.8 * 5f64.powf(-0.25) * (-0.5_f64).exp(),
    );
    let uniform = uniform_sampling_regret(16, 128, 3.0).unwrap();
    assert_matches(uniform.gap, 1.5 * 2f64.ln().sqrt());
    assert_matches(uniform.regret, 0.5 * uniform.gap);
    let reflected = reflected_error(&gaps(&[1.0, 0.5]), 90, 3.0).unwrap();
    assert_matches(reflected.ln(), 0.25_f64.ln() - 5.0);
}

#[test]
fn the_two_armed_regret_follows_from_its_divergence() {
    let NeedleRegret { regret, gap } = minimax_regret(2, 100, 1.0).unwrap();
    // Missing this rarely would take more evidence than the budget gives.
    assert!(bernoulli_kl(0.5, regret / gap).unwrap() > 100.0 * gap * gap / 4.0);
}

proptest! {
    #![proptest_config(support::cases(200))]

    #[test]
    fn regret_bounds_lie_between_the_printed_ones_and_exact_values(arms in 2..300_usize, pulls in 1..50_u64) {
        let (budget, n) = (arms as u64 * pulls, arms as f64);
        let exact = |gap| uniform::gaussian_loss(&gaps(&two_level(arms, 1, 0.0, gap).unwrap()), pulls, 2.0).unwrap();
        let minimax = minimax_regret(arms, budget, 2.0).unwrap();
        prop_assert!(minimax.regret <= exact(minimax.gap).regret);
        prop_assert!(minimax.regret >= 2.0 / (8.0 * pulls as f64).sqrt() / std::f64::consts::E * (1.0 - 1e-12));
        let needle = needle_error(arms, 1, Gaussian { sigma: 2.0 }, 0.0, 0.5, budget).unwrap();
        prop_assert!(needle <= exact(0.5).error);
        if arms >= 10 {
            let uniform = uniform_sampling_regret(arms, budget, 2.0).unwrap();
            prop_assert!(uniform.regret <= exact(uniform.gap).regret);
            prop_assert!(uniform.regret >= 0.31 * 2.0 * (n.ln() / pulls as f64).sqrt());
        }
    }

    #[test]
    fn no_least_budget_is_beaten_by_the_exact_error(means in prop::collection::vec(0.0..1.0, 2..40), pulls in 1..2_000_u64) {
        let gaps = gaps(&means);
        let error = uniform::gaussian_loss(&gaps, pulls, 1.0).unwrap().error.value().max(1e-300);
        let least = on_instance::least_budget(&gaps, Gaussian { sigma: 1.0 }, 0.0, error).unwrap();
        prop_assert!(least <= pulls as f64 * means.len() as f64);
    }

    #[test]
    fn the_linear_family_meets_the_conditions_of_the_first_theorem(arms in 2..2_000_usize) {
        let (family, n) = (FlippedFamily::polynomial(arms, 1.0).unwrap(), arms as f64);
        prop_assert!(family.hardness(0).unwrap() < 11.0 * n * n);
        prop_assert!(family.h_star() >= 0.3 * n.ln());
    }
}
