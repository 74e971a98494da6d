//! Lemma 2 of `docs/proofs/engine.md`: what a summary shows of a bet's winnings.

use super::super::log_wealth;
use crate::stats::Summary;

const LOW: f64 = -2.0;
const HIGH: f64 = 3.0;

/// By how much the bound is below what `rewards` win.
fn loss(rewards: &[f64], baseline: f64, stake: f64) -> f64 {
    let won = rewards.iter().map(|x| (stake * (x - baseline)).ln_1p());
    won.sum::<f64>() - log_wealth(&Summary::of(rewards).unwrap(), baseline, stake, LOW, HIGH)
}

#[test]
fn one_reward_wins_its_logarithm_or_a_hair_less() {
    for step in -380..=380 {
        let loss = loss(&[HIGH], 0.5, f64::from(step) / 1e3);
        assert!((-1e-15..2e-6).contains(&loss), "{step} {loss}");
    }
}

#[test]
fn the_bound_is_reached_where_all_other_rewards_are_at_the_losing_end() {
    let values = [LOW, -0.5, 1.25, HIGH];
    for code in 0..4_usize.pow(4) {
        let rewards = [1, 4, 16, 64].map(|place| values[code / place % 4]);
        for (baseline, stake) in [(0.5, 0.35), (-1.0, 0.02), (0.5, -0.35), (2.0, -0.02)] {
            let losing = if stake > 0.0 { LOW } else { HIGH };
            let mut others = rewards.to_vec();
            others.retain(|&reward| reward != losing);
            others.dedup();
            let most = if others.len() > 1 { 2.0 } else { 1e-5 };
            let loss = loss(&rewards, baseline, stake);
            assert!((-1e-12..most).contains(&loss), "{rewards:?} {stake} {loss}");
        }
    }
    assert_eq!(loss(&[], 0.5, 0.35), 0.0);
}

#[test]
fn a_bet_that_loses_all_leaves_nothing() {
    let won = log_wealth(
        &Summary::repeated(LOW, 1),
        0.5,
        0.4_f64.next_up(),
        LOW,
        HIGH,
    );
    assert_eq!(won, f64::NEG_INFINITY);
}

#[test]
fn a_bet_that_could_lose_all_keeps_what_it_won_on_equal_rewards() {
    let loss = loss(&[-1.0; 3], 0.5, 0.4_f64.next_up());
    assert!(loss.abs() < 1e-12, "{loss}");
}
