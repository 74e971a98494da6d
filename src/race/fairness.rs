//! Tools for tests that sum over all that could happen in a block.

use super::Race;
use super::estimates::{Belief, Estimates};
use super::wager::Wager;
use crate::algorithm::Goal;
use crate::blocks::{Block, BlockSearch, Books};
use crate::instance::Problem;
use crate::record::{Cell, Dealing};
use crate::stats::Summary;

const SHARES: [f64; 3] = [0.5, 0.2, 0.3];

/// Arm 0 is backed, and is worse than arm 1 by exactly the slack.
const MEANS: [f64; 3] = [0.25, 0.45, 0.9];
pub(super) const SLACK: f64 = 0.2;

pub(super) fn block(rewards: [Summary; 3], shares: [f64; 3], dealing: Dealing) -> Block {
    let mut block = Block::default();
    let cell = |arm: usize| Cell {
        arm,
        share: shares[arm],
        rewards: rewards[arm],
    };
    block.cells = (0..3).map(cell).collect();
    block.pulls = rewards.iter().map(Summary::count).sum();
    (block.dealing, block.planned, block.round) = (dealing, block.pulls, 1);
    block
}

pub(super) fn best_arm() -> Goal {
    Goal::new(Some(1e-9), 99)
}

pub(super) fn books(problem: Problem, goal: Goal) -> Books {
    let search = BlockSearch::<Race>::start(goal, &[], problem.setting().unwrap(), 0);
    search.unwrap().books().clone()
}

/// The mean of `exp(winnings)` over blocks with these chances, on estimates that are all wrong.
pub(super) fn expected(
    problem: Problem,
    goal: Goal,
    blocks: &[(f64, Block)],
    winnings: impl Fn(&Wager) -> f64,
) -> f64 {
    let (books, mut estimates) = (&books(problem, goal), Estimates::default());
    estimates.reset(books);
    let (low, high) = problem.model().unwrap().range().unwrap_or((0.0, 1.0));
    let earlier =
        [[low, high, high], [low, low, high], [low; 3]].map(|it| Summary::of(&it).unwrap());
    estimates.learn(&block(earlier, SHARES, Dealing::Rounds), &[], books);
    let beliefs: Vec<Belief> = (0..3).map(|arm| estimates.belief(arm)).collect();
    let won = |block: &Block| winnings(&Wager::on(block, &beliefs, &estimates, books)).exp();
    blocks
        .iter()
        .map(|(chance, block)| chance * won(block))
        .sum()
}

/// Every block of two independent pulls of coins that pay -1 or 3.
fn coin_blocks() -> Vec<(f64, Block)> {
    let pulls = || (0..3).flat_map(|arm| [(arm, 3.0, MEANS[arm]), (arm, -1.0, 1.0 - MEANS[arm])]);
    let pairs = pulls().flat_map(|first| pulls().map(move |second| [first, second]));
    let with_chance = |pulls: [(usize, f64, f64); 2]| {
        let mut rewards = [Summary::EMPTY; 3];
        pulls
            .iter()
            .for_each(|&(arm, reward, _)| rewards[arm].push(reward));
        let chance: f64 = pulls
            .iter()
            .map(|&(arm, _, chance)| SHARES[arm] * chance)
            .product();
        (chance, block(rewards, SHARES, Dealing::Independent))
    };
    pairs.map(with_chance).collect()
}

/// A fine grid of blocks in which normal arms with a sigma of 2 have these `counts`.
pub(super) fn normal_blocks(counts: [u64; 3]) -> Vec<(f64, Block)> {
    let grid = || (-40..=40).map(|step| 0.25 * f64::from(step));
    let density = |z: f64| 0.25 * (-0.5 * z * z).exp() / std::f64::consts::TAU.sqrt();
    let shares = counts.map(|count| count as f64 / counts.iter().sum::<u64>() as f64);
    let with_chance = |errors: [f64; 3]| {
        let mean = |arm: usize| MEANS[arm] + errors[arm] * 2.0 / (counts[arm] as f64).sqrt();
        let rewards = [0, 1, 2].map(|arm| Summary::repeated(mean(arm), counts[arm]));
        (
            density(errors[0]) * density(errors[1]),
            block(rewards, shares, Dealing::Rounds),
        )
    };
    grid()
        .flat_map(|a| grid().map(move |b| [a, b, 0.0]))
        .map(with_chance)
        .collect()
}

/// A problem, its blocks, the slack that is just fair, and the mean of arm 0.
type Case = (Problem, Vec<(f64, Block)>, f64, f64);

pub(super) fn cases() -> [Case; 4] {
    let two_valued = crate::confidence::RewardModel::TwoValued {
        low: -1.0,
        high: 3.0,
    };
    [
        (
            Problem::new(3).with_model(two_valued),
            coin_blocks(),
            4.0 * SLACK,
            0.0,
        ),
        (
            Problem::bounded(3, -1.0, 3.0),
            coin_blocks(),
            4.0 * SLACK,
            0.0,
        ),
        (
            Problem::subgaussian(3, 2.0),
            normal_blocks([5, 2, 3]),
            SLACK,
            MEANS[0],
        ),
        (
            Problem::gaussian(3),
            normal_blocks([3, 3, 3]),
            SLACK,
            MEANS[0],
        ),
    ]
}

#[track_caller]
pub(super) fn assert_just_fair(mean: impl Fn(f64) -> f64) {
    assert!(
        (1.0 - 1e-5..1.0 + 1e-9).contains(&mean(0.0)),
        "{}",
        mean(0.0)
    );
    assert!(mean(0.1) > 1.0 + 1e-4 && mean(-0.1) < 1.0 - 1e-4);
}
