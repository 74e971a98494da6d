use bestarm::concentration::gaussian_tail;
use bestarm::theory::OracleGame;

use crate::{assert_matches, assert_refused, support};

#[test]
fn the_game_matches_references() {
    let game = OracleGame::new(1_000, 3.0).unwrap();
    for (share, error, close_arm, regret) in [
        (
            0.001,
            0.4838536911889726,
            0.48226007551934424,
            0.006250851441710071,
        ),
        (
            0.01,
            0.4463567107265563,
            0.4441558312898222,
            0.006490138554097333,
        ),
        (
            0.05,
            0.38078510635705237,
            0.3767950457522919,
            0.007628809601203938,
        ),
        (
            0.1,
            0.33534379704654205,
            0.32811773739393707,
            0.010394726812953961,
        ),
        (
            0.2,
            0.28397161427861806,
            0.26179557014295357,
            0.024704231220048938,
        ),
        (
            0.268,
            0.2725026999389272,
            0.2258188735918161,
            0.048864582726271116,
        ),
        (
            0.3,
            0.27560380354988423,
            0.2096470172684152,
            0.06798136935996923,
        ),
        (
            0.4,
            0.34367093091213824,
            0.15606885180415586,
            0.18910925226293887,
        ),
        (
            0.5,
            0.5600989640583499,
            0.08870235439270123,
            0.472253217539524,
        ),
        (
            0.7,
            0.9984618723956373,
            0.0002598370541259692,
            0.9982045446150025,
        ),
    ] {
        let exact = game.exact(share).unwrap();
        assert_matches(exact.error.value(), error);
        assert_matches(exact.close_arm.value(), close_arm);
        assert_matches(exact.regret, regret);
    }
    assert_refused(OracleGame::new(2, 3.0), "three bad arms");
    assert_refused(game.exact(1.0), "the share");
}

#[test]
fn simulated_games_have_the_exact_rates() {
    let (game, trials) = (OracleGame::new(30, 2.5).unwrap(), 40_000);
    for share in [0.01, 0.3, 0.8] {
        let exact = game.exact(share).unwrap();
        let seen = game.simulate(share, trials, &mut support::rng(1)).unwrap();
        for (seen, exact) in [
            (seen.close_arm, exact.close_arm),
            (seen.bad_arm, exact.bad_arm),
        ] {
            support::assert_rate(
                (seen.value() * trials as f64).round() as u64,
                trials,
                exact.value(),
            );
        }
    }
}

#[test]
fn exact_chances_lie_between_the_bounds_and_sum_to_the_closed_form() {
    for (bad_arms, factor) in [
        (3, 0.5),
        (3, 40.0),
        (100, 3.0),
        (20_000, 0.01),
        (20_000, 900.0),
    ] {
        let game = OracleGame::new(bad_arms, factor).unwrap();
        for share in [1e-200, 1e-12, 1e-4, 0.3, 0.999] {
            let lower = game.lower_bounds(share, &vec![2.0; bad_arms]).unwrap();
            let (exact, upper) = (
                game.exact(share).unwrap(),
                game.upper_bounds(share).unwrap(),
            );
            for (small, large) in [(lower, exact), (exact, upper)] {
                assert!(small.close_arm.ln() <= large.close_arm.ln() + 1e-10);
                assert!(small.bad_arm.ln() <= large.bad_arm.ln() + 1e-10);
            }
            let ln_below =
                |gap: f64, pulls: f64| gaussian_tail(-gap * pulls.sqrt(), 1.0).unwrap().ln();
            let (budget, n) = (game.budget(), bad_arms as f64);
            let ln_right = ln_below(game.gap(), share * budget)
                + n * ln_below(1.0, (1.0 - share) * budget / n);
            assert_matches(exact.error.value(), -ln_right.exp_m1());
            assert_matches(upper.close_arm.value(), n.ln().powf(-share / 2.0));
            assert_matches(
                upper.bad_arm.value(),
                n.powf(1.0 - factor * (1.0 - share) / 2.0).min(1.0),
            );
        }
    }
}
