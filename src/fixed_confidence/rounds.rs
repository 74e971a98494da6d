//! Pulling arms in rounds until their confidence intervals part.

use super::preset::{Certifying, OwnVerdict};
use super::pull_bound::pulls_until_below;
use crate::algorithm::SearchRng;
use crate::concentration::{HoeffdingRadius, IteratedLogRadius};
use crate::error::{Result, require_intact};
use crate::outcome::Guarantee;
use crate::strategy::sampling::RoundRobin;
use crate::strategy::{BestMean, Choice, SamplingPolicy, Tally};

const VACANT: usize = usize::MAX;

/// The two algorithms that work in rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Method {
    Uniform,
    Elimination,
}

impl Method {
    /// The radius that holds for all of `arms` arms, on both sides and at all times.
    #[inline]
    pub(super) fn radius(self, delta: f64, arms: usize, sigma: f64) -> Radius {
        let arms = arms as f64;
        match self {
            Self::Uniform => Radius::IteratedLog(IteratedLogRadius::new(delta, 2.0 * arms, sigma)),
            Self::Elimination => Radius::Hoeffding(HoeffdingRadius::new(delta, arms, sigma)),
        }
    }

    pub(super) fn parts(self, goal: Guarantee) -> (Rounds, OwnVerdict, BestMean) {
        let policy = Rounds {
            method: self,
            delta: goal.delta,
            radius: self.radius(0.5, 1, 1.0),
            reference: 0.0,
            survivors: Vec::new(),
            dropped: Vec::new(),
            turns: RoundRobin::new(),
            next_review: 0,
            verdict: Vec::new(),
            intervals: Vec::new(),
        };
        let is_heuristic = false;
        (policy, OwnVerdict { goal, is_heuristic }, BestMean)
    }
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Radius {
    IteratedLog(IteratedLogRadius),
    Hoeffding(HoeffdingRadius),
}

impl Radius {
    #[inline]
    pub(super) fn at(&self, pulls: u64) -> f64 {
        match self {
            Self::IteratedLog(radius) => radius.at(pulls),
            Self::Hoeffding(radius) => radius.at(pulls),
        }
    }

    /// The rounds after which the intervals of arms `gap` apart overlap by less than `epsilon`,
    /// if they hold.
    pub(super) fn rounds_to_part(&self, gap: f64, epsilon: f64) -> u64 {
        // The sample means are at least `gap` less two radii apart, and never less than 0.
        let width = ((gap + epsilon) / 4.0).max(epsilon / 2.0);
        pulls_until_below(width, |pulls| self.at(pulls))
    }
}

/// Pulls the survivors in turn, and reviews their intervals after each round.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rounds {
    method: Method,
    delta: f64,
    radius: Radius,
    /// Means are measured from here.
    reference: f64,
    survivors: Vec<usize>,
    dropped: Vec<usize>,
    turns: RoundRobin,
    /// The total of rewards at which the round is over.
    next_review: u64,
    verdict: Vec<usize>,
    #[cfg_attr(feature = "serde", serde(skip))]
    intervals: Vec<Interval>,
}

#[derive(Clone, Copy, Debug)]
struct Interval {
    mean: f64,
    radius: f64,
    /// Among the survivors, whose order is random.
    place: usize,
}

impl Rounds {
    fn measure(&mut self, tally: &Tally) {
        // Survivors nearly always have the same count.
        let (mut count, mut radius) = (0, f64::INFINITY);
        self.intervals.clear();
        self.intervals
            .extend(self.survivors.iter().enumerate().map(|(place, &arm)| {
                let rewards = tally.rewards(arm);
                if rewards.count() != count {
                    (count, radius) = (rewards.count(), self.radius.at(rewards.count()));
                }
                let mean = rewards.mean_above(self.reference);
                Interval {
                    mean,
                    radius,
                    place,
                }
            }));
    }

    fn review(&mut self, tally: &Tally) {
        self.measure(tally);
        let top = tally.top();
        self.intervals.select_nth_unstable_by(top - 1, |a, b| {
            b.mean.total_cmp(&a.mean).then(a.place.cmp(&b.place))
        });
        let (leaders, rest) = self.intervals.split_at(top);
        let floor = (leaders.iter().map(|arm| arm.mean - arm.radius)).fold(f64::INFINITY, f64::min);
        let overlap = |arm: &Interval| -> f64 { arm.mean + arm.radius - floor };
        if rest.iter().all(|arm| overlap(arm) < tally.epsilon()) {
            self.verdict.clear();
            self.verdict
                .extend(leaders.iter().map(|arm| self.survivors[arm.place]));
        } else if self.method == Method::Elimination {
            // With no slack for epsilon: the best arms have to survive.
            for arm in rest.iter().filter(|arm| overlap(arm) < 0.0) {
                self.dropped
                    .push(std::mem::replace(&mut self.survivors[arm.place], VACANT));
            }
            self.turns.close_ranks(&mut self.survivors, VACANT);
        }
        self.next_review = tally.total_told() + self.survivors.len() as u64;
    }
}

impl SamplingPolicy for Rounds {
    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        let sigma = tally.setting().require_sigma(match self.method {
            Method::Uniform => "uniform exploration",
            Method::Elimination => "successive elimination",
        })?;
        self.radius = self.method.radius(self.delta, tally.arms(), sigma);
        self.verdict.clear();
        self.verdict.reserve(tally.top());
        self.dropped.clear();
        self.dropped.reserve(tally.arms());
        Ok(())
    }

    /// Every arm in play comes back, since a retired one may have been all that beat it.
    fn begin(&mut self, tally: &Tally, rng: &mut SearchRng) {
        tally.active().clone_into(&mut self.survivors);
        self.reference = tally.best_mean();
        self.turns.begin(tally, rng);
        self.verdict.clear();
        self.dropped.clear();
        self.review(tally);
    }

    #[inline]
    fn choose(&mut self, _: &Tally, _: u64, _: &mut SearchRng) -> Option<Choice> {
        self.turns.next_of(&self.survivors)
    }

    #[inline]
    fn observe(&mut self, _: usize, tally: &Tally, _: &mut SearchRng) {
        if tally.total_told() >= self.next_review {
            self.review(tally);
        }
    }

    fn dropped(&self) -> &[usize] {
        &self.dropped
    }

    fn validate(&self, tally: &Tally) -> Result<()> {
        let mut in_play = tally.active().iter();
        let intact = self.survivors.len() > tally.top()
            && self
                .survivors
                .iter()
                .all(|arm| in_play.any(|other| other == arm))
            && [0, tally.top()].contains(&self.verdict.len())
            && self.verdict.iter().all(|&arm| tally.is_active(arm));
        require_intact(intact, "the survivors are misrecorded")
    }
}

impl Certifying for Rounds {
    #[inline]
    fn verdict(&self) -> Option<&[usize]> {
        (!self.verdict.is_empty()).then_some(&self.verdict)
    }
}
