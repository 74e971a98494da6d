//! Intervals that are read after every period, while the level and the shares move together.

use super::support::{assert_rate_at_most, rng, significantly_above};
use super::{Beaten, Bounds, Cell, Dealing, History, push, push_cells, read};
use crate::evidence::EVERYTHING;
use crate::instance::Problem;
use crate::stats::Summary;
use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};

const DELTA: f64 = 0.1;
const RUNS: u64 = 150;
const PERIODS: usize = 8;

#[derive(Clone, Copy)]
struct World {
    problem: Problem,
    dealing: Dealing,
    is_predicted: bool,
    /// Whether the history is one period, with the average shares.
    is_pooled: bool,
}

impl World {
    fn new(problem: Problem, dealing: Dealing) -> Self {
        Self {
            problem,
            dealing,
            is_predicted: false,
            is_pooled: false,
        }
    }

    /// Whether the gap or the lift ever missed, and the last width of the gap.
    fn run(&self, seed: u64) -> (bool, f64) {
        let (setting, mut rng) = (self.problem.setting().unwrap(), rng(seed));
        let has_range = setting.model().unwrap().range().is_some();
        let (mut history, mut all) = (History::default(), [vec![], vec![]]);
        let (mut weight, mut sums, mut result) = (0.0, [0.0; 2], (false, 0.0));
        for period in 0..PERIODS {
            let (share, level) = [(0.75, 0.2), (0.25, 0.7)][period % 2];
            let means = [level * (1.0 + 0.03 * period as f64), level];
            let mut rewards = [vec![], vec![]];
            for pull in 0..40 * (period + 1) {
                let arm = usize::from(match self.dealing {
                    Dealing::Independent => !rng.random_bool(share),
                    _ => (pull % 4) as f64 >= 4.0 * share,
                });
                let reward = if has_range {
                    f64::from(rng.random_bool(means[arm]))
                } else {
                    means[arm] + [0.5, 0.3][arm] * rng.sample::<f64, _>(StandardNormal)
                };
                rewards[arm].push(reward - if self.is_predicted { level } else { 0.0 });
                weight += 1.0;
                sums = [0, 1].map(|arm| sums[arm] + means[arm]);
            }
            (0..2).for_each(|arm| all[arm].extend(&rewards[arm]));
            let (share, rewards) = if self.is_pooled {
                history.clear();
                (all[0].len() as f64 / weight, &all)
            } else {
                (share, &rewards)
            };
            let cells = [(share, &rewards[0][..]), (1.0 - share, &rewards[1][..])];
            push(&mut history, self.dealing, &cells, self.is_predicted);
            let gap = read(&history, self.problem).gap(0, 1, DELTA / 2.0);
            let lift = read(&history, self.problem).lift(0, 1, DELTA / 2.0, EVERYTHING);
            result.0 |= !gap.contains((sums[0] - sums[1]) / weight)
                || !lift.unwrap().contains(sums[0] / sums[1] - 1.0);
            result.1 = gap.width();
        }
        result
    }

    fn misses(&self) -> u64 {
        (0..RUNS).filter(|&seed| self.run(seed).0).count() as u64
    }
}

#[test]
fn gaps_and_lifts_cover_their_averages_and_pooled_totals_do_not() {
    let independent = World::new(Problem::binary(2), Dealing::Independent);
    for (world, widest) in [
        (independent, 0.34),
        (
            World {
                is_predicted: true,
                ..independent
            },
            0.2,
        ),
        (
            World::new(Problem::binary(2), Dealing::InheritedRounds),
            0.42,
        ),
        (
            World::new(Problem::subgaussian(2, 0.5), Dealing::Rounds),
            0.23,
        ),
        (World::new(Problem::gaussian(2), Dealing::Rounds), 0.28),
    ] {
        assert_rate_at_most(world.misses(), RUNS, DELTA);
        let width = world.run(0).1;
        assert!(width < widest, "{width} for {:?}", world.problem);
        let pooled = World {
            is_pooled: true,
            ..world
        };
        assert!(world.is_predicted || significantly_above(pooled.misses(), RUNS, DELTA));
    }
}

#[test]
fn a_sigma_that_is_far_too_small_widens_the_gap() {
    let world = World::new(Problem::subgaussian(2, 0.1), Dealing::Rounds);
    assert_rate_at_most(world.misses(), RUNS, DELTA);
}

/// Normal arms of deviation 1 with these `means`, in whole rounds, as the level climbs. Each arm
/// leaves after the periods that `stay` gives it.
fn crowd(means: &[f64], stay: impl Fn(usize) -> usize, seed: u64) -> History {
    let (mut history, mut rng) = (History::default(), rng(seed));
    for period in 0..6 {
        let present: Vec<usize> = (0..means.len()).filter(|&arm| period < stay(arm)).collect();
        let cell = |&arm: &usize| {
            let noise = 0.1 * rng.sample::<f64, _>(StandardNormal);
            let squares = rng.sample(ChiSquared::new(99.0).unwrap());
            Cell {
                arm,
                share: 1.0 / present.len() as f64,
                rewards: Summary::from_moments(100, means[arm] + period as f64 + noise, squares),
            }
        };
        let cells: Vec<Cell> = present.iter().map(cell).collect();
        push_cells(&mut history, Dealing::Rounds, &cells, false);
    }
    history
}

#[test]
fn the_least_epsilon_covers_a_wrong_answer_with_few_pairs_and_with_many() {
    for (arms, top) in [(5, 1), (40, 20)] {
        let (leaders, challengers): (Vec<usize>, Vec<usize>) =
            (0..arms).partition(|&arm| arm < top);
        // The best arm is a challenger, and leaves while the level is low.
        let means: Vec<f64> = (0..arms)
            .map(|arm| if arm == top { 0.5 } else { 0.0 })
            .collect();
        for problem in [Problem::subgaussian(arms, 1.0), Problem::gaussian(arms)] {
            let epsilon = |seed: u64| {
                let history = crowd(&means, |arm| if arm == top { 3 } else { 6 }, seed);
                read(&history, problem)
                    .least_epsilon(arms, [&leaders, &challengers], &Beaten::default(), DELTA)
                    .unwrap()
            };
            let epsilons: Vec<f64> = (0..40).map(epsilon).collect();
            let misses = epsilons.iter().filter(|&&epsilon| epsilon < 0.5).count();
            assert_rate_at_most(misses as u64, 40, DELTA);
            assert!(
                epsilons.iter().all(|&epsilon| epsilon < 1.6),
                "{epsilons:?}"
            );
        }
    }
}

#[test]
fn a_crowd_with_a_clear_top_half_has_no_epsilon() {
    let means: Vec<f64> = (0..100)
        .map(|arm| if arm < 50 { 2.0 } else { 0.0 })
        .collect();
    let history = crowd(&means, |arm| 2 + arm % 5, 1);
    let reading = read(&history, Problem::subgaussian(100, 1.0));
    let (good, bad): (Vec<usize>, Vec<usize>) = (0..100).partition(|&arm| arm < 50);
    assert_eq!(
        reading
            .least_epsilon(100, [&good, &bad], &Beaten::default(), DELTA)
            .unwrap(),
        0.0
    );
    assert!(
        reading
            .least_epsilon(100, [&bad, &good], &Beaten::default(), DELTA)
            .unwrap()
            > 2.0
    );
}
