//! The evidence that what some steps measure is high, under any reward model.

use super::bounded::Bets;
use super::contrast::Step;
use super::history::Dealing;
use super::ladder;
use super::normal::Sums;
use crate::confidence::RewardModel;
use crate::instance::Setting;

#[derive(Clone, Debug)]
enum Books {
    Bounded(Bets),
    Subgaussian(Sums, f64),
    Normal(Sums),
}

/// Evidence about the weighted average of what the steps so far measure.
#[derive(Clone, Debug)]
pub(super) struct Account {
    books: Books,
    weight: f64,
}

impl Account {
    /// An empty account, for some or all of `steps`.
    pub(super) fn open(setting: Setting, model: RewardModel, steps: &[Step]) -> Self {
        let weight = steps.iter().map(|step| step.weight).sum();
        let books = match (model.range(), model.sigma()) {
            (Some(range), _) => Books::Bounded(Bets::new(setting, range, weight)),
            (None, Some(sigma)) => Books::Subgaussian(Sums::default(), sigma),
            (None, None) => Books::Normal(Sums::default()),
        };
        Self { books, weight: 0.0 }
    }

    /// The account of all the `steps`.
    pub(super) fn of(setting: Setting, model: RewardModel, steps: &[Step]) -> Self {
        let mut account = Self::open(setting, model, steps);
        steps.iter().for_each(|step| account.add(step));
        account
    }

    pub(super) fn add(&mut self, step: &Step) {
        match &mut self.books {
            Books::Bounded(bets) => bets.add(step),
            // Without a range, only fixed counts keep the level of the rewards out of a sum.
            _ if step.dealing == Dealing::Independent => return,
            Books::Subgaussian(sums, _) | Books::Normal(sums) => sums.add(step),
        }
        self.weight += step.weight;
    }

    /// The log of an e-process against the average being at most `value`. Normal rewards of
    /// unknown variance give none.
    pub(super) fn log_evidence(&self, value: f64) -> f64 {
        match &self.books {
            Books::Bounded(bets) => ladder::log_evidence(&bets.rungs, self.weight, value),
            Books::Subgaussian(sums, sigma) => {
                ladder::log_evidence(&sums.rungs(*sigma), self.weight, value)
            }
            Books::Normal(_) => 0.0,
        }
    }

    /// A bound that the average ever falls below with a chance of at most `exp(-level)`.
    pub(super) fn lower_bound(&self, level: f64) -> f64 {
        match &self.books {
            _ if self.weight == 0.0 => f64::NEG_INFINITY,
            Books::Bounded(bets) => ladder::lower_bound(&bets.rungs, self.weight, level),
            Books::Subgaussian(sums, sigma) => {
                ladder::lower_bound(&sums.rungs(*sigma), self.weight, level)
            }
            Books::Normal(sums) => sums.normal_bound(self.weight, level),
        }
    }
}
