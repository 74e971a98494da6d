//! Exact expectations of the bets on rewards in a range.

use super::super::bounded::Bets;
use super::super::log_wealth;
use super::support::cases;
use super::{Dealing, History, push, read};
use crate::instance::Problem;
use crate::stats::Summary;
use proptest::collection::vec;
use proptest::prelude::*;

const PULLS: usize = 4;

/// The greatest expected wealth of any stake, less what the true gaps let it win. Pull `t` has
/// the rate `rates[t][arm]`, and `chance` gives the chance of each list of arms.
fn expected_wealth(
    problem: Problem,
    dealing: Dealing,
    share: f64,
    rates: &[[f64; 2]],
    earlier: Option<[f64; 2]>,
    chance: impl Fn(&[usize]) -> f64,
) -> f64 {
    let empty = Bets::new(problem.setting().unwrap(), (0.0, 1.0), 100.0);
    let gaps: f64 = rates.iter().map(|rate| rate[0] - rate[1]).sum();
    let mut expected = vec![0.0; empty.rungs.len()];
    for bits in 0..1usize << (2 * PULLS) {
        let arms: Vec<usize> = (0..PULLS).map(|pull| bits >> pull & 1).collect();
        let (mut chance, mut rewards) = (chance(&arms), [vec![], vec![]]);
        for (pull, &arm) in arms.iter().enumerate() {
            let is_success = bits >> (PULLS + pull) & 1 == 1;
            chance *= if is_success {
                rates[pull][arm]
            } else {
                1.0 - rates[pull][arm]
            };
            rewards[arm].push(f64::from(is_success));
        }
        if chance == 0.0 {
            continue;
        }
        let mut history = History::default();
        if let Some([a, b]) = earlier {
            push(&mut history, dealing, &[(0.5, &[a]), (0.5, &[b])], false);
        }
        push(
            &mut history,
            dealing,
            &[(share, &rewards[0]), (1.0 - share, &rewards[1])],
            false,
        );
        let mut bets = empty.clone();
        bets.add(
            read(&history, problem)
                .gap_steps(&history, 0, 1)
                .last()
                .unwrap(),
        );
        for ((expected, rung), start) in expected.iter_mut().zip(&bets.rungs).zip(&empty.rungs) {
            let earned = rung.stake * share * (1.0 - share) * gaps;
            *expected += chance * (rung.log_wealth - start.log_wealth - earned).exp();
        }
    }
    expected.into_iter().fold(0.0, f64::max)
}

/// The chance of `arms` in a shuffled round in which arm 0 has `count` pulls.
fn shuffled(arms: &[usize], count: usize) -> f64 {
    let is_whole = arms.iter().filter(|&&arm| arm == 0).count() == count;
    f64::from(is_whole) / [1.0, 4.0, 6.0, 4.0][count]
}

fn rates() -> impl Strategy<Value = Vec<[f64; 2]>> {
    let tied = (0.0..=1.0f64).prop_map(|rate| [rate; 2]);
    prop_oneof![vec(tied, PULLS), vec([0.0..=1.0f64, 0.0..=1.0], PULLS)]
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn a_bet_on_independent_draws_is_fair_under_any_drift(
        rates in rates(), share in 0.02..0.98f64,
        earlier in prop::option::of([0.0..=1.0f64, 0.0..=1.0]),
    ) {
        let chance = |arms: &[usize]| arms.iter().map(|&arm| [share, 1.0 - share][arm]).product();
        let problem = Problem::binary(2);
        let wealth = expected_wealth(problem, Dealing::Independent, share, &rates, earlier, chance);
        prop_assert!((0.9..=1.0 + 1e-12).contains(&wealth), "{wealth}");
    }

    #[test]
    fn a_bet_on_a_round_is_fair_under_drift_within_it(
        rates in rates(), count in 1..PULLS,
        earlier in prop::option::of([0.0..=1.0f64, 0.0..=1.0]),
    ) {
        let (share, chance) = (count as f64 / PULLS as f64, |arms: &[usize]| shuffled(arms, count));
        let problem = Problem::binary(2);
        let wealth = expected_wealth(problem, Dealing::InheritedRounds, share, &rates, earlier, chance);
        prop_assert!((0.9..=1.0 + 1e-12).contains(&wealth), "{wealth}");
    }

    #[test]
    fn a_summary_bounds_the_winnings_of_its_rewards(
        places in vec(prop_oneof![Just(0.0), Just(1.0), 0.0..1.0f64], 0..8),
        baseline in 0.0..=1.0f64, stake in -0.99..0.99f64, offset in prop_oneof![Just(0.0), Just(1e9)],
    ) {
        let rewards: Vec<f64> = places.iter().map(|place| offset + place).collect();
        let baseline = offset + baseline;
        let exact: f64 = rewards.iter().map(|x| (stake * (x - baseline)).ln_1p()).sum();
        let summary = Summary::of(&rewards).unwrap();
        let bound = log_wealth(&summary, baseline, stake, offset, offset + 1.0);
        prop_assert!(bound <= exact + 1e-9);
        if places.len() == 1 || places.iter().all(|place| place.fract() == 0.0) {
            prop_assert!(bound >= exact - 1e-6 * places.len() as f64);
        }
    }
}

#[test]
fn the_bet_on_independent_draws_is_unfair_to_alternating_sources_in_a_round() {
    let rates = [[0.1; 2], [0.9; 2], [0.1; 2], [0.9; 2]];
    let wealth = |dealing: Dealing| {
        let chance = |arms: &[usize]| shuffled(arms, 2);
        expected_wealth(
            Problem::binary(2),
            dealing,
            0.5,
            &rates,
            Some([0.5; 2]),
            chance,
        )
    };
    assert!(wealth(Dealing::InheritedRounds) <= 1.0);
    assert!(wealth(Dealing::Independent) > 1.1);
}
