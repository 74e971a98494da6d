//! Claims about two arms, as they are read from a history.

use super::super::Precedence;
use super::quantile;
use crate::evidence::{ALL_PERIODS, Cell, Dealing, History, Period};
use crate::instance::{Problem, Setting};
use crate::stats::Summary;

const ODDS: f64 = 20.0;

/// A period of the leader and the rival.
#[derive(Clone, Default)]
struct Block {
    rewards: [Vec<f64>; 2],
    dealing: Dealing,
    is_uneven: bool,
    missing: Option<usize>,
}

impl Block {
    /// The same 21 rewards for each arm, but for the leader's `lead`.
    fn led_by(lead: f64) -> Self {
        let rewards = |lead: f64| (0..21).map(|it| lead + f64::from(it * 8 % 21)).collect();
        Self {
            rewards: [lead, 0.0].map(rewards),
            ..Self::default()
        }
    }
}

fn history(blocks: &[Block]) -> History {
    let mut history = History::default();
    for block in blocks {
        let cells = [0, 1].map(|arm| Cell {
            arm,
            share: [[0.5; 2], [0.6, 0.4]][usize::from(block.is_uneven)][arm],
            rewards: Summary::of(&block.rewards[arm]).unwrap(),
        });
        let of_arm = |arm: u32| block.rewards[arm as usize].iter().map(move |&it| (arm, it));
        let samples: Vec<(u32, f64)> = (0..2).flat_map(of_arm).collect();
        let period = Period {
            cells: &cells,
            pulls: samples.len() as u64 + u64::from(block.missing.is_some()),
            dealing: block.dealing,
            missing: block.missing,
            ..Period::default()
        };
        history.push(period, &samples);
    }
    history
}

fn load(blocks: &[Block]) -> Precedence {
    let mut pair = Precedence::default();
    pair.load(&history(blocks), [0, 1], ALL_PERIODS);
    pair
}

fn setting(level: f64, is_stationary: bool) -> Setting {
    let problem = Problem::new(2).quantile(level);
    let problems = [problem, problem.stationary()];
    problems[usize::from(is_stationary)].setting().unwrap()
}

fn wealth(blocks: &[Block], lead: f64) -> f64 {
    (load(blocks).plan_stages(quantile(0.7))).bet(quantile(0.7), lead)
}

#[test]
fn a_claim_is_proved_just_below_the_least_lead() {
    for (level, lead, is_stationary) in [
        (0.5, 9.0, true),
        (0.7, -30.0, true),
        (0.5, 9.0, false),
        (0.7, -30.0, false),
    ] {
        let (setting, blocks) = (setting(level, is_stationary), vec![Block::led_by(lead); 4]);
        let mut pair = load(&blocks);
        let least = pair.least_lead(setting, ODDS);
        assert!((lead - 12.0..lead).contains(&least), "{least}");
        assert!(pair.proves(setting, least - 1e-9, ODDS));
        assert!(!pair.proves(setting, least + 1e-9, ODDS));
        // The claim is strict, so rewards that tie at the lead do not prove it.
        assert!(!(is_stationary && pair.proves(setting, least, ODDS)));
    }
}

#[test]
fn under_drift_a_claim_needs_both_tests() {
    let (steady, drifting) = (setting(0.7, true), setting(0.7, false));
    let uneven = |lead: f64| Block {
        is_uneven: true,
        ..Block::led_by(lead)
    };
    // Only the ranks test reads the uneven blocks, which hold a greater lead or a lesser.
    for (hidden, does_bet_bind) in [(15.0, true), (-15.0, false)] {
        let blocks = [vec![uneven(hidden); 8], vec![Block::led_by(5.0); 3]].concat();
        let mut pair = load(&blocks);
        let [by_ranks, least] = [steady, drifting].map(|it| pair.least_lead(it, ODDS));
        assert!(least <= by_ranks && (least < by_ranks) == does_bet_bind);
        assert!(wealth(&blocks, least - 1e-9) >= ODDS);
        assert_eq!(wealth(&blocks, least + 1e-9) < ODDS, does_bet_bind);
        assert!(pair.proves(drifting, least - 1e-9, ODDS));
        assert!(!pair.proves(drifting, least + 1e-9, ODDS));
    }
    let mut pair = load(&vec![uneven(15.0); 4]);
    assert!(pair.proves(steady, 0.0, ODDS) && !pair.proves(drifting, -99.0, ODDS));
    assert_eq!(pair.least_lead(drifting, ODDS), f64::NEG_INFINITY);
}

#[test]
fn an_arm_without_rewards_proves_nothing() {
    for side in [0, 1] {
        let (mut block, setting) = (Block::led_by(0.0), setting(0.5, true));
        block.rewards[side].clear();
        let mut pair = load(&[block]);
        assert!(!pair.proves(setting, -99.0, ODDS));
        assert_eq!(pair.least_lead(setting, ODDS), f64::NEG_INFINITY);
    }
}

#[test]
fn the_bet_is_exactly_fair_on_a_block_of_draws_or_of_rounds() {
    const REWARDS: [f64; 6] = [13.0, 17.0, 20.0, 14.0, 11.0, 16.0];
    for dealing in [Dealing::Independent, Dealing::Rounds] {
        let mean_wealth = |true_lead: f64| -> f64 {
            let dealt = |draws: usize| -> f64 {
                let mut block = Block {
                    dealing,
                    ..Block::default()
                };
                for (pull, reward) in REWARDS.into_iter().enumerate() {
                    let arm = match dealing {
                        Dealing::Rounds => (draws >> (pull / 2) ^ pull) & 1,
                        _ => draws >> pull & 1,
                    };
                    block.rewards[arm].push(reward + [true_lead, 0.0][arm]);
                }
                wealth(&[Block::led_by(3.0), block], 3.0)
            };
            (0..64).map(dealt).sum::<f64>() / 64.0
        };
        // Each of the others moves a reward of the leader's across its point.
        let [behind, level, ahead] = [0.0, 3.0, 4.5].map(mean_wealth);
        assert!((level - 1.0).abs() < 1e-12, "{dealing:?} {level}");
        assert!(behind < 0.99 && ahead > 1.01, "{behind} {ahead}");
    }
}

#[test]
fn a_round_in_which_both_arms_are_on_one_side_wins_nothing() {
    let round = Block {
        rewards: [vec![99.0, -99.0], vec![99.0, -99.0]],
        dealing: Dealing::Rounds,
        ..Block::default()
    };
    assert_eq!(wealth(&[Block::led_by(0.0), round], 0.0), 1.0);
}

#[test]
fn a_shuffled_or_uneven_block_is_not_bet_on() {
    let (first, last) = (Block::led_by(1.0), Block::led_by(9.0));
    for (dealing, is_uneven) in [(Dealing::Shuffled, false), (Dealing::Independent, true)] {
        let skipped = Block {
            dealing,
            is_uneven,
            ..Block::led_by(5.0)
        };
        let mut blocks = vec![first.clone(), skipped];
        assert_eq!(wealth(&blocks, 0.0), 1.0);
        blocks.push(last.clone());
        let even = [0, 1].map(|side| [&first.rewards[side][..], &last.rewards[side]].concat());
        assert_eq!(load(&blocks).even_rewards(), even);
    }
}

#[test]
fn a_missing_reward_counts_against_the_claim() {
    for (side, worst) in [(0, f64::NEG_INFINITY), (1, f64::INFINITY)] {
        let mut block = Block::led_by(0.0);
        let mut whole = block.rewards.clone();
        whole[side].push(worst);
        block.missing = Some(side);
        assert_eq!(load(&[block]).even_rewards(), whole);
    }
}

#[test]
fn a_pair_is_the_same_however_it_is_taken_up() {
    let (block, setting) = (Block::led_by(30.0), setting(0.5, true));
    let mut pair = load(std::slice::from_ref(&block));
    let least = pair.least_lead(setting, ODDS);
    assert!(least > 0.0);
    let mut listed = Precedence::between(&block.rewards[0], &block.rewards[1]);
    assert_eq!(listed.least_lead(setting, ODDS), least);
    listed.rescale(|reward| 2.0 * reward + 1.0);
    assert_eq!(listed.least_lead(setting, ODDS), 2.0 * least);
    pair.load(&history(&[Block::led_by(0.0), block]), [0, 1], 1..2);
    assert_eq!(pair.least_lead(setting, ODDS), least);
}
