//! Sequential Halving.

use crate::algorithm::FixedBudgetAlgo;
use crate::elimination::{Plan, Round, Schedule, elimination_preset, rounds_to_reach, shrink};
use crate::error::{Result, check_budget_for, check_top, require};
use crate::instance::{Problem, Setting};

/// Splits the budget evenly over log n rounds, and drops the worse half of the arms after each.
///
/// It needs no reward model, has a proven bound, and pulls in a few large batches, so it is the
/// fastest to simulate. [`with_budget`](crate::with_budget) is as accurate on fewer pulls.
///
/// # Guarantee
/// On `sigma`-subgaussian arms, [`error_bound`](Self::error_bound) bounds the chance of missing
/// the best arm, and [`good_arm_bound`](Self::good_arm_bound) that of missing a good one. Both
/// are for the schedule that actually runs.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut coins = Bandit::bernoulli(&[0.3, 0.7, 0.4, 0.2])?;
/// let outcome = SequentialHalving::new(4_000).run(&mut coins, &mut rand::rng())?;
/// assert_eq!((outcome.best(), outcome.pulls()), (1, 4_000));
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// About 2n batches and O(n) further time and memory. Any budget from n upwards works: below
/// n pulls a round there are fewer rounds with deeper cuts, so that every arm is pulled. What
/// rounding leaves over goes to later rounds; fewer pulls stay unspent than the last round
/// has arms.
///
/// # Source
/// Karnin, Koren and Somekh (2013); Stephens (2022), Algorithm 8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SequentialHalving {
    budget: u64,
    factor: usize,
    top: usize,
    reuses_samples: bool,
    spends_leftovers: bool,
}

impl SequentialHalving {
    /// The published form: halves, ranked on each round's fresh samples.
    pub fn new(budget: u64) -> Self {
        Self {
            budget,
            factor: 2,
            top: 1,
            reuses_samples: false,
            spends_leftovers: true,
        }
    }

    /// Ranks survivors on all of their samples so far, which usually errs less.
    #[must_use]
    pub fn reuse_samples(self) -> Self {
        Self {
            reuses_samples: true,
            ..self
        }
    }

    /// Keeps one survivor in `factor`, rounded up, in place of one in 2.
    #[must_use]
    pub fn cut(self, factor: usize) -> Self {
        Self { factor, ..self }
    }

    /// Stops at `top` arms and recommends them all.
    #[must_use]
    pub fn top(self, top: usize) -> Self {
        Self { top, ..self }
    }

    /// Leaves unspent what rounding leaves over, to reproduce a paper's counts exactly.
    #[must_use]
    pub fn without_leftovers(self) -> Self {
        Self {
            spends_leftovers: false,
            ..self
        }
    }

    /// The schedule that runs on `arms` arms.
    ///
    /// # Errors
    /// If a run on that many arms could not start.
    pub fn schedule(&self, arms: usize) -> Result<Schedule> {
        self.preview(Problem::new(arms))
    }

    /// Writes the schedule for `arms` arms, at least one.
    pub(crate) fn plan_for(&self, arms: usize, schedule: &mut Schedule) -> Result<()> {
        let Self {
            budget,
            factor,
            top,
            ..
        } = *self;
        require("the cut factor", factor as f64, factor >= 2, "at least 2")?;
        check_top(top, arms)?;
        check_budget_for(budget, arms, top)?;

        let rounds = schedule.reset(top, self.reuses_samples);
        let wanted = rounds_to_reach(arms, top, factor);
        rounds.reserve(wanted);
        let round = |survivors: usize| -> Round {
            Round {
                survivors,
                pulls: 0,
            }
        };
        if budget >= (arms * wanted) as u64 {
            rounds.extend(shrink(arms, top, factor).map(round));
        } else {
            rounds.extend(deeper_cuts(arms, top, budget).map(round));
        }

        let (count, mut left) = (rounds.len(), budget);
        for (index, round) in rounds.iter_mut().enumerate() {
            let (pot, shares) = if self.spends_leftovers {
                (left, count - index)
            } else {
                (budget, count)
            };
            let survivors = round.survivors as u64;
            round.pulls = (pot.min(left * shares as u64) / (shares as u64 * survivors)).max(1);
            left -= round.pulls * survivors;
        }
        Ok(())
    }
}

/// The sizes of as many rounds as can each afford to pull every arm, and at least two if the
/// budget allows a second. They shrink geometrically.
fn deeper_cuts(arms: usize, top: usize, budget: u64) -> impl Iterator<Item = usize> {
    let rounds = (budget / arms as u64).max(2);
    let ratio = libm::pow(top as f64 / arms as f64, 1.0 / rounds as f64);
    let affordable = (budget - arms as u64) as usize;
    let later = (1..rounds).map(move |round| {
        let size = (arms as f64 * libm::pow(ratio, round as f64)).round() as usize;
        size.min(affordable)
    });
    std::iter::once(arms)
        .chain(later)
        .take_while(move |&size| size > top)
}

impl Plan for SequentialHalving {
    #[inline]
    fn plan(&self, setting: Setting, schedule: &mut Schedule) -> Result<()> {
        self.plan_for(setting.arms(), schedule)
    }
}

elimination_preset!(SequentialHalving, Instance);

impl FixedBudgetAlgo for SequentialHalving {
    fn budget(&self) -> u64 {
        self.budget
    }
}
