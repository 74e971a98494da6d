//! Each decision of a wide top k against the account of the one pair that it has to wait for.

use super::super::bet::{Staking, Wager};
use super::Lanes;
use crate::algorithm::Goal;
use crate::engine::Roster;
use crate::engine::model::Model;
use crate::evidence::{Cell, Dealing, Period};
use crate::instance::Problem;
use crate::outcome::Constraints;
use crate::stats::Summary;

const DELTA: f64 = 0.1;
const SIGMA: f64 = 1.5;
const BASELINE: f64 = 0.75;

/// The top two of five arms, which have all averaged the baseline.
struct Race {
    roster: Roster,
    model: Model,
    lanes: Lanes,
}

/// Each arm's `pulls`, half at each of its two `residuals`.
fn cells(residuals: [[f64; 2]; 5], pulls: u64) -> [Cell; 5] {
    std::array::from_fn(|arm| {
        let [mut rewards, rest] =
            residuals[arm].map(|it| Summary::repeated(BASELINE + it, pulls / 2));
        rewards.merge(&rest);
        Cell {
            arm,
            share: 0.2,
            rewards,
        }
    })
}

impl Race {
    fn new(problem: Problem) -> Self {
        let goal = Goal {
            top: 2,
            ..Goal::new(Some(DELTA), 1_000)
        };
        let setting = problem.setting().unwrap();
        let mut roster = Roster::new(goal, &[], Constraints::default(), setting);
        roster.reset(setting, 0).unwrap();
        let (mut model, mut lanes) = (Model::default(), Lanes::default());
        model.reset(5, false, 0.0);
        model.read(&cells([[-0.5, 0.5]; 5], 100));
        lanes.restart(&roster, 0, 1);
        Self {
            roster,
            model,
            lanes,
        }
    }

    fn settle(&mut self, index: usize, cells: &[Cell], period: Period<'_>) -> [Option<bool>; 5] {
        let (setting, pulls) = (self.roster.setting, 5 * cells[0].rewards.count());
        let wager = Wager {
            period: Period {
                cells,
                pulls,
                ..period
            },
            setting,
            model: setting.model().unwrap(),
            is_planned: true,
            staking: &Staking::default(),
        };
        self.lanes.settle(&wager, index, &self.model, &self.roster);
        std::array::from_fn(|arm| self.lanes.lanes[arm].place)
    }

    /// The logarithm of what each stake's account holds, on the claim that the first of two arms
    /// with these `residuals` is less than `slack` behind the second.
    fn accounts(&self, residuals: [[f64; 2]; 2], slack: f64, pulls: u64) -> Vec<f64> {
        let model = self.roster.setting.model().unwrap();
        let account = |rung: i32| -> Option<f64> {
            let stake = f64::from(rung).exp2() / (4.0 * self.lanes.deviation);
            let won = |residual: f64| -> f64 {
                let y = stake * (residual + 0.5 * slack);
                match (model.range(), model.sigma()) {
                    (Some(_), _) => (stake * residual).ln_1p() + stake * 0.5 * slack,
                    (_, Some(sigma)) => y - 0.5 * y * y - 0.77 * 0.5 * (stake * sigma).powi(2),
                    _ => y - 0.75 * y * y,
                }
            };
            let won = residuals[0]
                .map(won)
                .into_iter()
                .chain(residuals[1].map(|it| won(-it)));
            let capital = 0.95 / f64::from(9 + rung * rung) * 0.95 * DELTA / (2.0 * 3.0);
            let is_safe = model
                .range()
                .is_none_or(|(low, high)| stake * (BASELINE - low).max(high - BASELINE) <= 0.9);
            is_safe.then(|| capital.ln() + 0.5 * pulls as f64 * won.sum::<f64>())
        };
        (-12..12).filter_map(account).collect()
    }
}

fn models() -> [Problem; 3] {
    [
        Problem::bounded(5, -2.0, 3.0),
        Problem::subgaussian(5, SIGMA),
        Problem::gaussian(5),
    ]
}

/// Raises the size of a `scene`, its residuals and its epsilon, until an arm of `pair` is placed:
/// with an epsilon the first is accepted, and without the second rejected. One of the pair's
/// accounts must then have just won.
#[track_caller]
fn assert_waits(
    problem: Problem,
    pulls: u64,
    pair: [usize; 2],
    scene: impl Fn(f64) -> ([[f64; 2]; 5], f64),
) {
    let run = |size: f64| -> (bool, Race) {
        let (mut race, (residuals, epsilon)) = (Race::new(problem), scene(size));
        race.roster.goal.epsilon = epsilon;
        let places = race.settle(1, &cells(residuals, pulls), Period::default());
        let is_in = epsilon > 0.0;
        (places[pair[usize::from(!is_in)]] == Some(is_in), race)
    };
    let mut size = 0.0;
    for step in [0.1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6] {
        while size < 2.0 && !run(size + step).0 {
            size += step;
        }
    }
    let (residuals, epsilon) = scene(size);
    let held = (run(size).1).accounts(pair.map(|arm| residuals[arm]), epsilon, pulls);
    assert!(
        held.iter().any(|it| it.abs() < 0.01),
        "{problem:?} {held:?}"
    );
}

#[test]
fn an_arm_is_placed_just_as_the_last_pair_that_it_needs_wins() {
    // A short block calls for a bolder stake than a range allows.
    for (problem, pulls) in models().into_iter().flat_map(|it| [(it, 40), (it, 2_000)]) {
        assert_waits(problem, pulls, [1, 4], |gap| {
            ([1.1, 1.0, 0.9, 0.8, -1.0].map(|it| [gap * it; 2]), 0.0)
        });
        assert_waits(problem, pulls, [0, 2], |gap| {
            (
                [1.0, -0.8, -0.9, -1.0, -1.1].map(|it| [gap * it; 2]),
                0.25 * gap,
            )
        });
    }
}

#[test]
fn an_arm_is_not_counted_against_itself() {
    // Among noisy rivals, a steady arm is both the best to back and the best to bet against.
    let mut residuals = [0.0, 0.0, -0.002, -0.004, -0.006].map(|it| [it - 1.0, it + 1.0]);
    residuals[0] = [0.0; 2];
    for &problem in &models()[1..] {
        assert_waits(problem, 2_000, [0, 2], |epsilon| (residuals, epsilon));
    }
}

#[test]
fn only_a_whole_block_of_independent_and_even_draws_counts() {
    let (plain, even) = (
        Period::default(),
        cells([2.0, 2.0, -2.0, -2.0, -2.0].map(|it| [it; 2]), 2_000),
    );
    let mut uneven = even;
    uneven[3].share = 0.1;
    let mut race = Race::new(models()[0]);
    for (index, cells, period) in [
        (0, &even[..], plain),
        (1, &uneven, plain),
        (1, &even[..4], plain),
        (
            1,
            &even,
            Period {
                dealing: Dealing::Shuffled,
                ..plain
            },
        ),
        (
            1,
            &even,
            Period {
                missing: Some(2),
                ..plain
            },
        ),
    ] {
        assert_eq!(race.settle(index, cells, period), [None; 5]);
    }
    assert_eq!(
        race.settle(1, &even, plain),
        [true, true, false, false, false].map(Some)
    );
}

#[test]
fn the_unit_of_the_stakes_is_fixed_by_the_first_block_that_counts() {
    let (mut race, level) = (Race::new(models()[2]), cells([[-9.0, 9.0]; 5], 10));
    race.settle(1, &level, Period::default());
    let unit = race.lanes.deviation;
    race.model.read(&cells([[-9.0, 9.0]; 5], 100));
    race.settle(2, &level, Period::default());
    assert_eq!(race.lanes.deviation, unit);
}

#[test]
fn the_last_seat_waits_for_its_own_evidence() {
    let mut race = Race::new(models()[0]);
    race.roster.retire(&[4]);
    race.lanes.restart(&race.roster, 0, 0);
    let mut settle =
        |means: [f64; 5]| race.settle(0, &cells(means.map(|it| [it; 2]), 200), Period::default());
    let (inside, outside) = (Some(true), Some(false));
    assert_eq!(
        settle([2.0, 0.0, 0.0, -2.0, 2.0]),
        [inside, None, None, outside, outside]
    );
    assert_eq!(settle([0.0; 5]), [inside, None, None, outside, outside]);
    assert_eq!(
        settle([0.0, -1.0, 1.0, 2.0, 2.0]),
        [inside, outside, inside, outside, outside]
    );
    // Arms that just fill the seats need none.
    race.roster.retire(&[0, 2]);
    race.lanes.restart(&race.roster, 0, 0);
    let places = race.lanes.lanes.iter().map(|lane| lane.place);
    assert!(places.eq([outside, inside, outside, inside, outside]));
}

#[test]
fn the_stakes_allow_for_the_far_end_of_a_lopsided_range() {
    for (low, high) in [(-20.0, 3.0), (-2.0, 24.0)] {
        let problem = Problem::bounded(5, low, high);
        assert_waits(problem, 400, [1, 4], |gap| {
            ([1.1, 1.0, 0.9, 0.8, -1.0].map(|it| [gap * it; 2]), 0.0)
        });
        let mut race = Race::new(problem);
        race.settle(1, &cells([[0.0; 2]; 5], 10), Period::default());
        let [least, greatest] = race.lanes.reach.map(|it| BASELINE + it);
        assert!((least - low).abs() < 1e-6 && (greatest - high).abs() < 1e-6);
    }
}

#[test]
fn no_more_arms_are_accepted_than_there_are_seats() {
    let (inside, outside) = (Some(true), Some(false));
    for (means, epsilon, places) in [
        (
            [2.0, 0.0, 0.0, 0.0, -2.0],
            0.0,
            [inside, None, None, None, outside],
        ),
        (
            [0.02, 0.01, 0.0, 0.0, 0.0],
            2.0,
            [inside, inside, outside, outside, outside],
        ),
    ] {
        let mut race = Race::new(models()[0]);
        race.roster.goal.epsilon = epsilon;
        let cells = cells(means.map(|it| [it; 2]), 200);
        assert_eq!(race.settle(1, &cells, Period::default()), places);
    }
}
