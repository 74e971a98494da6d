//! Pulling arms in rounds until their confidence intervals part.

use super::pull_bound::pulls_until_below;
use crate::algorithm::SearchRng;
use crate::concentration::{HoeffdingRadius, IteratedLogRadius};
use crate::error::{Result, require_intact};
use crate::outcome::Guarantee;
use crate::strategy::sampling::RoundRobin;
use crate::strategy::{Choice, Parts, Tally};

const VACANT: usize = usize::MAX;

/// The two algorithms that work in rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum RoundRule {
    Uniform,
    Elimination,
}

impl RoundRule {
    /// The radius that holds for all of `arms` arms, on both sides and at all times.
    #[inline]
    pub(super) fn radius(self, delta: f64, arms: usize, sigma: f64) -> Radius {
        let arms = arms as f64;
        match self {
            Self::Uniform => Radius::IteratedLog(IteratedLogRadius::new(delta, 2.0 * arms, sigma)),
            Self::Elimination => Radius::Hoeffding(HoeffdingRadius::new(delta, arms, sigma)),
        }
    }
}

#[derive(Clone, Copy, Debug)]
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
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub struct Rounds {
    rule: RoundRule,
    goal: Guarantee,
    survivors: Vec<usize>,
    dropped: Vec<usize>,
    turns: RoundRobin,
    /// The total of rewards at which the round is over.
    next_review: u64,
    /// Means are measured from here.
    reference: f64,
    #[cfg_attr(feature = "serde", serde(skip))]
    radius: Option<Radius>,
    #[cfg_attr(feature = "serde", serde(skip))]
    bands: Vec<Band>,
    #[cfg_attr(feature = "serde", serde(skip))]
    leaders: Vec<usize>,
}

/// A survivor's confidence interval.
#[derive(Clone, Copy, Debug)]
struct Band {
    mean: f64,
    radius: f64,
    /// Among the survivors, whose order is random.
    place: usize,
}

impl Rounds {
    pub(super) fn new(rule: RoundRule, goal: Guarantee) -> Self {
        Self {
            rule,
            goal,
            survivors: Vec::new(),
            dropped: Vec::new(),
            turns: RoundRobin::new(),
            next_review: 0,
            reference: 0.0,
            radius: None,
            bands: Vec::new(),
            leaders: Vec::new(),
        }
    }

    /// A run that has come this far. The round under way is finished, and then reviewed.
    #[cfg(feature = "serde")]
    pub(super) fn resumed(
        self,
        [survivors, dropped]: [Vec<usize>; 2],
        next_review: u64,
        reference: f64,
    ) -> Self {
        Self {
            survivors,
            dropped,
            next_review,
            reference,
            ..self
        }
    }

    fn radius_for(&self, tally: &Tally) -> Result<Radius> {
        let sigma = tally.setting().require_sigma(match self.rule {
            RoundRule::Uniform => "uniform exploration",
            RoundRule::Elimination => "successive elimination",
        })?;
        Ok(self.rule.radius(self.goal.delta, tally.arms(), sigma))
    }

    fn measure(&mut self, curve: Radius, tally: &Tally) {
        // Survivors nearly always have the same count.
        let (mut count, mut radius) = (0, f64::INFINITY);
        self.bands.clear();
        self.bands
            .extend(self.survivors.iter().enumerate().map(|(place, &arm)| {
                let rewards = tally.rewards(arm);
                if rewards.count() != count {
                    (count, radius) = (rewards.count(), curve.at(rewards.count()));
                }
                let mean = rewards.mean_above(self.reference);
                Band {
                    mean,
                    radius,
                    place,
                }
            }));
    }

    /// Certifies the leaders, or else drops the arms that are clear of them.
    fn end_round(&mut self, tally: &Tally) -> Option<&[usize]> {
        self.radius = self.radius.or_else(|| self.radius_for(tally).ok());
        self.measure(self.radius?, tally);
        let top = tally.top();
        self.bands.select_nth_unstable_by(top - 1, |a, b| {
            b.mean.total_cmp(&a.mean).then(a.place.cmp(&b.place))
        });
        let (leaders, rest) = self.bands.split_at(top);
        let floor = (leaders.iter().map(|arm| arm.mean - arm.radius)).fold(f64::INFINITY, f64::min);
        let overlap = |arm: &Band| -> f64 { arm.mean + arm.radius - floor };
        if rest.iter().all(|arm| overlap(arm) < tally.epsilon()) {
            self.leaders.clear();
            (self.leaders).extend(leaders.iter().map(|arm| self.survivors[arm.place]));
            return Some(&self.leaders);
        }
        // With no slack for epsilon: the best arms have to survive.
        if self.rule == RoundRule::Elimination && rest.iter().any(|arm| overlap(arm) < 0.0) {
            for arm in rest.iter().filter(|arm| overlap(arm) < 0.0) {
                (self.dropped).push(std::mem::replace(&mut self.survivors[arm.place], VACANT));
            }
            self.survivors.retain(|&arm| arm != VACANT);
            self.turns = RoundRobin::new();
        }
        self.next_review = tally.total_told() + self.survivors.len() as u64;
        None
    }
}

impl Parts for Rounds {
    fn guarantee(&self) -> Option<Guarantee> {
        Some(self.goal)
    }

    /// The intervals hold on both sides of every arm.
    fn survives_retirements(&self) -> bool {
        true
    }

    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        self.radius = Some(self.radius_for(tally)?);
        self.dropped.clear();
        self.dropped.reserve(tally.arms());
        Ok(())
    }

    /// Every arm in play comes back, since a retired one may have been all that beat it.
    fn begin(&mut self, tally: &Tally, _: &mut SearchRng) {
        tally.active().clone_into(&mut self.survivors);
        self.dropped.clear();
        (self.reference, self.turns, self.next_review) = (tally.best_mean(), RoundRobin::new(), 0);
    }

    #[inline]
    fn choose(&mut self, tally: &Tally, _: u64, rng: &mut SearchRng) -> Option<Choice> {
        (self.turns.next_of(&self.survivors, tally, rng)).map(Choice::once)
    }

    #[inline]
    fn observe(&mut self, _: usize, _: &Tally, _: &mut SearchRng) {}

    #[inline]
    fn check(&mut self, _: usize, tally: &Tally) -> Option<&[usize]> {
        if tally.total_told() < self.next_review {
            return None;
        }
        self.end_round(tally)
    }

    fn is_next_pull_needed(&self, tally: &Tally) -> bool {
        tally.total_asked() < self.next_review
    }

    fn dropped(&self) -> &[usize] {
        &self.dropped
    }

    fn validate(&self, tally: &Tally) -> Result<()> {
        self.radius_for(tally)?;
        let mut in_play = tally.active().iter();
        let intact = self.survivors.len() > tally.top()
            && (self.survivors.iter()).all(|arm| in_play.any(|other| other == arm));
        require_intact(intact, "the survivors are misrecorded")
    }
}
