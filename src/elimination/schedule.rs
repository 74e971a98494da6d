//! Who is pulled how often, fixed in advance.

use super::{EliminationSearch, Scheduler};
use crate::algorithm::{Algorithm, FixedBudgetAlgo, inherent_run};
use crate::error::{MAX_PULLS, Result, check_arms, check_size, require_condition};
use crate::instance::Setting;

/// One round of a [`Schedule`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Round {
    /// The arms that take part.
    pub survivors: usize,
    /// The new pulls of each.
    pub pulls: u64,
}

/// The survivors and pulls of every round of an elimination.
///
/// After each round the arms with the best sample means go on, and ties are broken at random.
/// A schedule is itself a fixed-budget algorithm for its own number of arms.
///
/// # Guarantee
/// On `sigma`-subgaussian arms, [`error_bound`](Self::error_bound) bounds the chance of missing
/// the best arms, and [`good_arm_bound`](Self::good_arm_bound) that of missing a good one.
///
/// # Example
/// ```
/// use bestarm::elimination::{Round, Schedule};
/// use bestarm::prelude::*;
///
/// // Screen 50 arms, then look hard at the best 5.
/// let rounds = [Round { survivors: 50, pulls: 10 }, Round { survivors: 5, pulls: 100 }];
/// let schedule = Schedule::new(rounds, 1)?.reuse_samples();
/// let outcome = schedule.run(&mut from_fn(50, |arm| arm), &mut rand::rng())?;
/// assert_eq!((outcome.best(), outcome.pulls()), (49, 1_000));
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// One batch for each survivor of each round, and memory linear in the arms.
///
/// # Source
/// `docs/proofs/elimination.md` proves the bounds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Schedule {
    rounds: Vec<Round>,
    finalists: usize,
    reuses_samples: bool,
}

impl Schedule {
    /// A schedule that ends with `finalists` arms and ranks on each round's own samples.
    ///
    /// # Errors
    /// Unless each round has at least one pull and drops at least one arm, within the limits on
    /// arms and pulls.
    pub fn new(rounds: impl Into<Vec<Round>>, finalists: usize) -> Result<Self> {
        let schedule = Self {
            rounds: rounds.into(),
            finalists,
            reuses_samples: false,
        };
        schedule.validate().map(|()| schedule)
    }

    /// Ranks survivors on all of their samples so far.
    #[must_use]
    pub fn reuse_samples(self) -> Self {
        Self {
            reuses_samples: true,
            ..self
        }
    }

    inherent_run!(Instance);

    /// The rounds, in order. There are none if every arm is a finalist.
    pub fn rounds(&self) -> &[Round] {
        &self.rounds
    }

    /// The number of arms at the start.
    pub fn arms(&self) -> usize {
        self.survivors_in(0)
    }

    /// The number of arms left at the end.
    pub fn finalists(&self) -> usize {
        self.finalists
    }

    /// Whether survivors are ranked on all of their samples, not only the latest round's.
    pub fn reuses_samples(&self) -> bool {
        self.reuses_samples
    }

    /// The pulls of a whole run.
    pub fn total_pulls(&self) -> u64 {
        let cost = |round: &Round| -> u64 { round.pulls.saturating_mul(round.survivors as u64) };
        self.rounds.iter().map(cost).fold(0, u64::saturating_add)
    }

    /// The schedule of one arm, as a buffer to [`reset`](Self::reset).
    pub(crate) const fn blank() -> Self {
        Self {
            rounds: Vec::new(),
            finalists: 1,
            reuses_samples: false,
        }
    }

    /// Starts again in the same buffer, and hands out the rounds to be filled in.
    #[inline]
    pub(crate) fn reset(&mut self, finalists: usize, reuses_samples: bool) -> &mut Vec<Round> {
        (self.finalists, self.reuses_samples) = (finalists, reuses_samples);
        self.rounds.clear();
        &mut self.rounds
    }

    /// The rounds, to be shortened.
    pub(crate) fn rounds_mut(&mut self) -> &mut Vec<Round> {
        &mut self.rounds
    }

    /// The arms in round `round`, or the finalists once the rounds are over.
    #[inline]
    pub(crate) fn survivors_in(&self, round: usize) -> usize {
        self.rounds
            .get(round)
            .map_or(self.finalists, |round| round.survivors)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_arms(self.arms())?;
        let subject = "a schedule";
        require_condition(subject, self.finalists > 0, "at least one finalist")?;
        for (index, round) in self.rounds.iter().enumerate() {
            require_condition(subject, round.pulls > 0, "at least one pull in every round")?;
            let shrinks = self.survivors_in(index + 1) < round.survivors;
            require_condition(subject, shrinks, "every round to drop at least one arm")?;
        }
        check_size("pulls", self.total_pulls(), MAX_PULLS).map(drop)
    }
}

impl Scheduler for Schedule {
    fn plan(&self, setting: Setting, schedule: &mut Schedule) -> Result<()> {
        self.validate()?;
        let fits = self.arms() == setting.arms();
        require_condition("a schedule", fits, "as many arms as its first round has")?;
        schedule
            .reset(self.finalists, self.reuses_samples)
            .extend_from_slice(&self.rounds);
        Ok(())
    }
}

impl Algorithm for Schedule {
    type Search = EliminationSearch<Self>;

    #[inline]
    fn start(&self, setting: Setting, seed: u64) -> Result<Self::Search> {
        EliminationSearch::start(self.clone(), setting, seed)
    }
}

impl FixedBudgetAlgo for Schedule {
    fn budget(&self) -> u64 {
        self.total_pulls()
    }
}

/// The sizes of the rounds that cut `arms` down to `finalists`, keeping one in `factor` (at
/// least 2), rounded up.
#[inline]
pub(crate) fn shrink(arms: usize, finalists: usize, factor: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(arms), move |size| Some(size.div_ceil(factor)))
        .take_while(move |&size| size > finalists)
}

/// The number of those rounds, without a division or a logarithm that might round.
#[inline]
pub(crate) fn rounds_to_reach(arms: usize, finalists: usize, factor: usize) -> usize {
    std::iter::successors(Some(finalists), |size| Some(size.saturating_mul(factor)))
        .take_while(|&size| size < arms)
        .count()
}
