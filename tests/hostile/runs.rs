//! Whole runs on rewards that are valid but extreme, and their outcomes.

use crate::algorithms::Subject;
use crate::dice::{Dice, affordable, assert_finite, assert_sound};
use bestarm::Result;
use bestarm::algorithm::{Report, Search, Step};
use bestarm::prelude::*;
use std::time::Duration;

/// Larger budgets are interrupted.
const MOST_PULLS: u64 = 1_000;

/// Any problem, whose rewards are two values.
pub struct TwoRewards<'a> {
    dice: &'a Dice,
    problem: Problem,
    rewards: [f64; 2],
}

impl<'a> TwoRewards<'a> {
    pub fn new(dice: &'a Dice, problem: Problem) -> Self {
        Self {
            dice,
            problem,
            rewards: dice.rewards(problem.model()),
        }
    }

    /// The first arm is constant, so that some runs see no noise.
    pub fn draw(&self, arm: usize) -> f64 {
        self.rewards[usize::from(self.dice.below(arm % 3 + 1) > 0)]
    }
}

impl Instance for TwoRewards<'_> {
    fn problem(&self) -> Problem {
        self.problem
    }

    fn pull<R: rand::Rng + ?Sized>(&mut self, arm: usize, _: &mut R) -> Result<f64> {
        Ok(self.draw(arm))
    }

    fn score(&mut self, arm: usize, _: usize) -> Result<f64> {
        Ok(self.draw(arm))
    }
}

/// Reads everything that an outcome offers.
pub fn inspect(d: &Dice, outcome: &Outcome, limit: u64) {
    let arms = outcome.problem().arms();
    assert!(outcome.pulls() <= limit && outcome.pulls() == outcome.counts().iter().sum());
    assert_eq!(
        (outcome.ranking().len(), outcome.ranking()[0]),
        (arms, outcome.best())
    );
    assert!(
        outcome
            .selected()
            .iter()
            .chain(&outcome.certified())
            .all(|&arm| arm < arms)
    );
    assert!(outcome.means().into_iter().flatten().all(f64::is_finite));
    outcome.summary(d.size()).inspect(assert_finite);
    let retired = outcome.retired();
    assert!(retired.len() == arms || !retired.contains(&outcome.best()));
    let table = outcome
        .table()
        .rows(d.size().min(3))
        .names(["", "\n\u{1b}é"].iter().cycle());
    assert_sound(&(
        outcome.mean(d.size()),
        outcome.guarantee(),
        outcome.is_heuristic(),
        outcome.estimates(),
        outcome.estimate(d.size()),
        outcome.name(d.size()),
    ));
    assert_sound(&(table.to_string(), table.verdict()));
    if arms <= 7 {
        let intervals = d.accept(outcome.intervals(d.real())).unwrap_or_default();
        assert!(
            intervals
                .iter()
                .all(|interval| interval.low <= interval.high)
        );
        d.amount(outcome.certified_epsilon(d.real()));
        let (a, b, delta) = (d.maybe(0, |_| d.size()), d.size(), d.real());
        let comparisons = [
            d.accept(outcome.gap(a, b, delta)),
            d.accept(outcome.lift(a, b, delta)),
        ];
        for interval in comparisons.iter().flatten() {
            assert!(interval.low <= interval.high, "{interval:?}");
        }
    }
}

pub fn runs(d: &Dice) {
    let Subject {
        algorithm,
        problem,
        limit,
        ..
    } = Subject::valid(d);
    let mut runner = Runner::new(algorithm);
    // A run that is refused or cut short must not spoil the next.
    let mut other = TwoRewards::new(d, d.problem(d.size()));
    d.accept(runner.run_for(&mut other, &mut d.rng(), Duration::ZERO));

    let (instance, rng) = (&mut TwoRewards::new(d, problem), &mut d.rng());
    let outcome = match (limit <= MOST_PULLS, d.below(10)) {
        (true, 0) => runner.run_for(instance, rng, Duration::MAX),
        (true, _) => runner.run(instance, rng),
        (false, _) => runner.run_until(instance, rng, |pulls| pulls == 100),
    };
    let outcome = outcome.unwrap();
    assert_ne!(outcome.stop_reason(), StopReason::Running);
    inspect(d, outcome, limit);
}

pub fn anytime(d: &Dice) {
    let (cap, problem) = (d.count(), d.problem(d.size()));
    let (instance, rng) = (&mut TwoRewards::new(d, problem), &mut d.rng());
    let algorithm = BracketedHalving::new().max_pulls(cap);
    let time = d.pick(&[Duration::ZERO, Duration::from_nanos(1)]);
    let outcomes = [
        d.accept(algorithm.run_for(instance, rng, time)),
        d.accept(algorithm.run_until(instance, rng, |_| d.below(20) == 0)),
    ];
    outcomes
        .iter()
        .flatten()
        .for_each(|outcome| inspect(d, outcome, cap));
}

/// Grants every request in full, which takes the batching algorithms to the largest budgets.
pub fn huge_batches(d: &Dice) {
    let Subject {
        algorithm,
        problem,
        limit,
        ..
    } = Subject::valid(d);
    let setting = problem.setting().unwrap();
    let mut search = algorithm.start(setting, d.count()).unwrap();
    let source = TwoRewards::new(d, setting.into());
    for _ in 0..300 {
        match search.ask(u64::MAX) {
            Step::Pull(pull) => {
                search.tell(
                    pull,
                    &Summary::new(pull.count, source.draw(pull.arm), 0.0).unwrap(),
                );
            }
            step => assert_eq!(step, Step::Done),
        }
    }
    let mut report = Report::default();
    search.report(&mut report);
    assert!(
        report
            .standings
            .iter()
            .map(|arm| arm.rewards.count())
            .sum::<u64>()
            <= limit
    );
    for arm in &report.standings {
        assert_finite(&arm.rewards);
        assert!(!arm.merit.is_nan());
    }
}

pub fn root_search(d: &Dice) {
    let mut search = d.maybe(RootSearch::new(d.count()), |search| {
        search.preselect(d.size())
    });
    for _ in 0..2 {
        search.set_budget(affordable(d.count(), 100));
        let moves = vec![7; d.size() % 50];
        let (rewards, scores) = ([d.real(), d.real()], [d.real(), d.real(), d.real()]);
        let playout = |_: &mut (), _: u8, _: &mut _| d.pick(&rewards);
        d.accept(
            search.search(&mut (), &moves, &mut d.rng(), playout, |_, _, _| {
                d.pick(&scores)
            }),
        );
        search.rewards().iter().for_each(assert_finite);
    }
}
