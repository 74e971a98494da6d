//! The schedule of Sequential Halving, which several algorithms build on.

use super::{Round, Schedule, rounds_to_reach, shrink};
use crate::error::{Result, check_budget_for, check_top, require};

/// How to split a budget evenly over rounds that each keep one arm in `factor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Halving {
    pub budget: u64,
    pub factor: usize,
    pub top: usize,
    pub reuses_samples: bool,
    pub spends_leftovers: bool,
}

impl Halving {
    /// The published form: halves down to one arm, ranked on each round's fresh samples.
    pub(crate) fn new(budget: u64) -> Self {
        Self {
            budget,
            factor: 2,
            top: 1,
            reuses_samples: false,
            spends_leftovers: true,
        }
    }

    /// Writes the schedule for `arms` arms, at least one.
    pub(crate) fn plan(&self, arms: usize, schedule: &mut Schedule) -> Result<()> {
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
