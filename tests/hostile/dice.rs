//! The hostile values, and the checks that every result has to pass.

use crate::support::rng;
use bestarm::algorithm::SearchRng;
use bestarm::complexity::Gaps;
use bestarm::concentration::LogProbability;
use bestarm::confidence::Domain;
use bestarm::{MAX_ARMS, MAX_PULLS, Problem, Result, RewardModel, Summary};
use rand::RngExt;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::panic::Location;

/// Refused almost everywhere.
const INVALID: [f64; 6] = [
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::MAX,
    f64::MIN,
    1e200,
];

/// Valid as rewards. Neighbours in the list make a tiny spread or a huge offset.
const EXTREME: [f64; 20] = [
    1e100,
    -1e100,
    -1.0,
    -1e-160,
    -0.0,
    0.0,
    5e-324,
    1e-300,
    1e-160,
    1e-100,
    1e-17,
    1e-9,
    1_f64.next_down(),
    1.0,
    2.0,
    1e15,
    1e15 + 1.0,
    1e17,
    1e100_f64.next_down(),
    1e100,
];

/// These let a call get past its other checks.
const ORDINARY: [f64; 5] = [0.01, 0.05, 0.1, 0.25, 0.5];

const COUNTS: [u64; 14] = [
    0,
    1,
    2,
    3,
    7,
    300,
    300,
    1_000,
    1 << 32,
    1 << 52,
    MAX_PULLS,
    MAX_PULLS + 1,
    1 << 63,
    u64::MAX,
];

const SIZES: [usize; 14] = [
    0,
    1,
    1,
    2,
    2,
    2,
    3,
    3,
    3,
    5,
    7,
    40,
    MAX_ARMS + 1,
    usize::MAX,
];

/// Draws arguments and checks results.
pub struct Dice {
    rng: RefCell<SearchRng>,
    drawn: RefCell<Vec<Drawn>>,
    /// Whether each checked call has ever succeeded.
    accepted: RefCell<BTreeMap<&'static Location<'static>, bool>>,
}

#[derive(Debug)]
#[expect(dead_code, reason = "printed on a failure")]
enum Drawn {
    Real(f64),
    Whole(u64),
}

impl Dice {
    pub fn new() -> Self {
        Self {
            rng: rng(0).into(),
            drawn: RefCell::default(),
            accepted: RefCell::default(),
        }
    }

    pub fn reseed(&self, seed: u64) {
        self.rng.replace(rng(seed));
        self.drawn.borrow_mut().clear();
    }

    pub fn drawn(&self) -> String {
        format!("{:?}", self.drawn.borrow())
    }

    /// A call that is always refused has tested nothing but its first check.
    pub fn never_accepted(&self) -> Vec<String> {
        let accepted = self.accepted.borrow();
        let refused = accepted.iter().filter(|(_, accepted)| !**accepted);
        refused
            .map(|(call, _)| format!("{call} never succeeded"))
            .collect()
    }

    pub fn rng(&self) -> SearchRng {
        rng(self.rng.borrow_mut().random())
    }

    pub fn below(&self, end: usize) -> usize {
        self.rng.borrow_mut().random_range(0..end)
    }

    pub fn pick<T: Copy>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// `value`, with or without an option.
    pub fn maybe<T>(&self, value: T, option: impl FnOnce(T) -> T) -> T {
        if self.below(2) == 0 {
            option(value)
        } else {
            value
        }
    }

    pub fn real(&self) -> f64 {
        let (few, many) = (&ORDINARY[..], &EXTREME[..]);
        let real =
            self.pick(self.pick(&[&INVALID, many, many, many, many, few, few, few, few, few]));
        self.drawn.borrow_mut().push(Drawn::Real(real));
        real
    }

    fn whole(&self, whole: u64) -> u64 {
        self.drawn.borrow_mut().push(Drawn::Whole(whole));
        whole
    }

    pub fn count(&self) -> u64 {
        self.whole(self.pick(&COUNTS))
    }

    /// Small or past the limit, for calls that do something for each arm.
    pub fn size(&self) -> usize {
        self.whole(self.pick(&SIZES) as u64) as usize
    }

    /// For calls that cost the same at any size.
    pub fn any_size(&self) -> usize {
        self.whole(self.pick(&[self.pick(&SIZES), self.pick(&SIZES), 1_000, MAX_ARMS]) as u64)
            as usize
    }

    /// A rank or a top k, which is most often 1.
    pub fn rank(&self) -> usize {
        self.maybe(1, |_| self.size())
    }

    pub fn reals(&self) -> Vec<f64> {
        (0..self.below(5)).map(|_| self.real()).collect()
    }

    pub fn gaps(&self) -> Gaps {
        std::iter::repeat_with(|| Gaps::new(&self.reals()))
            .find_map(Result::ok)
            .unwrap()
    }

    pub fn model(&self) -> RewardModel {
        let ranges = [
            (0.0, 1.0),
            (-1e100, 1e100),
            (0.0, 1e-100),
            (1e15, 1e15 + 1.0),
        ];
        let (low, high) = self.maybe(self.pick(&ranges), |_| (self.real(), self.real()));
        let sigma = self.real();
        self.pick(&[
            RewardModel::TwoValued { low, high },
            RewardModel::Bounded { low, high },
            RewardModel::SubGaussian { sigma },
            RewardModel::Gaussian,
        ])
    }

    pub fn problem(&self, arms: usize) -> Problem {
        let problem = match self.below(12) {
            0 => Problem::new(arms),
            1 => Problem::binary(arms),
            2 => Problem::gaussian(arms),
            3 => Problem::bounded(arms, self.real(), self.real()),
            4 => Problem::subgaussian(arms, self.real()),
            _ => Problem::new(arms).with_model(self.model()),
        };
        self.maybe(problem, Problem::minimize)
    }

    /// The problem with any of the facts that only the front doors take in full.
    pub fn facts(&self, problem: Problem) -> Problem {
        let problem = match self.below(8) {
            0 => problem.clipped(self.real(), self.real()),
            1 | 2 => problem.quantile(self.real()),
            3 | 4 => self.maybe(
                problem.shared_examples(self.size()),
                Problem::fresh_examples,
            ),
            _ => problem,
        };
        self.maybe(problem, Problem::stationary)
    }

    /// Most often none, or one for each of a few arms.
    pub fn costs(&self, arms: usize) -> Vec<f64> {
        let count = self.pick(&[0, 0, arms.min(7), self.below(3)]);
        (0..count)
            .map(|_| self.maybe(1.0, |_| self.real()))
            .collect()
    }

    /// Two rewards that a valid model allows, which may be equal.
    pub fn rewards(&self, model: Option<RewardModel>) -> [f64; 2] {
        let (domain, first) = (Domain::of(model), self.below(EXTREME.len() - 1));
        let (low, high) = model
            .and_then(|model| model.range())
            .unwrap_or((-1e100, 1e100));
        let pair = self.maybe([EXTREME[first], EXTREME[first + 1]], |_| {
            [self.real(), self.real()]
        });
        let allowed = |reward: f64, end: f64| if domain.contains(reward) { reward } else { end };
        [allowed(pair[0], low), allowed(pair[1], high)]
    }

    pub fn summary(&self) -> Summary {
        let (a, b) = (self.count(), self.count());
        let any = Summary::new(a, self.real(), self.maybe(0.0, |_| self.real()));
        self.maybe(any, |_| Summary::binary(a.min(b), a.max(b)))
            .unwrap_or_default()
    }

    /// The value, unless the call was refused.
    #[track_caller]
    pub fn accept<T>(&self, result: Result<T>) -> Option<T> {
        *self
            .accepted
            .borrow_mut()
            .entry(Location::caller())
            .or_default() |= result.is_ok();
        result.ok()
    }

    /// The same, and there is no NaN anywhere in the value.
    #[track_caller]
    pub fn sound<T: Debug>(&self, result: Result<T>) -> Option<T> {
        let value = self.accept(result)?;
        assert_sound(&value);
        Some(value)
    }

    #[track_caller]
    pub fn amount(&self, result: Result<f64>) {
        let amount = self.accept(result).unwrap_or(0.0);
        assert!(amount >= 0.0, "{amount}");
    }

    #[track_caller]
    pub fn finite(&self, result: Result<f64>) {
        let value = self.accept(result).unwrap_or(0.0);
        assert!(value.is_finite(), "{value}");
    }

    #[track_caller]
    pub fn chance(&self, result: Result<LogProbability>) {
        if let Some(chance) = self.accept(result) {
            assert!(chance.ln() <= 0.0 && chance.value() <= 1.0, "{chance:?}");
            assert_sound(&chance.to_string());
        }
    }
}

#[track_caller]
pub fn assert_sound(value: &impl Debug) {
    assert!(!format!("{value:?}").contains("NaN"), "{value:?}");
}

#[track_caller]
pub fn assert_finite(rewards: &Summary) {
    let spreads = [rewards.variance(), rewards.sum_of_squares()];
    assert!(
        rewards.mean().is_finite() && rewards.sum().is_finite(),
        "{rewards:?}"
    );
    assert!(
        spreads
            .iter()
            .all(|spread| (0.0..f64::INFINITY).contains(spread)),
        "{rewards:?}"
    );
}

/// For work that is done a pull at a time: at most `most`, unless it is past the limit.
pub fn affordable(count: u64, most: u64) -> u64 {
    if count <= MAX_PULLS {
        count.min(most)
    } else {
        count
    }
}
