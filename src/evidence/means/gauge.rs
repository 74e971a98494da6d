//! The evidence that what some steps measure is high, under any reward model.

use super::bounded::Bets;
use super::ladder::{self, Rung};
use super::measurement::Measurement;
use super::normal::Sums;
use crate::confidence::RewardModel;
use crate::instance::Setting;
use crate::numeric::log_sum_exp;

#[derive(Clone, Debug)]
enum Mechanism {
    Bounded(Bets),
    Subgaussian(Sums, f64),
    Normal(Sums),
}

/// Evidence about the weighted average of what the steps so far measure.
#[derive(Clone, Debug)]
pub(super) struct Gauge {
    mechanism: Mechanism,
    weight: f64,
}

impl Gauge {
    /// An empty gauge, for some or all of `steps`.
    pub(super) fn open(setting: Setting, model: RewardModel, steps: &[Measurement]) -> Self {
        let weight = steps.iter().map(|step| step.weight).sum();
        let mechanism = match (model.range(), model.sigma()) {
            (Some(range), _) => Mechanism::Bounded(Bets::new(setting, range, weight)),
            (None, Some(sigma)) => Mechanism::Subgaussian(Sums::default(), sigma),
            (None, None) => Mechanism::Normal(Sums::default()),
        };
        Self {
            mechanism,
            weight: 0.0,
        }
    }

    /// The gauge of all the `steps`.
    pub(super) fn of(setting: Setting, model: RewardModel, steps: &[Measurement]) -> Self {
        let mut gauge = Self::open(setting, model, steps);
        steps.iter().for_each(|step| gauge.add(step));
        gauge
    }

    pub(super) fn add(&mut self, step: &Measurement) {
        match &mut self.mechanism {
            Mechanism::Bounded(bets) => bets.add(step),
            Mechanism::Subgaussian(sums, _) | Mechanism::Normal(sums) => sums.add(step),
        }
        self.weight += step.weight;
    }

    /// The log e-value against an average of at most `value`, for rewards in a range.
    pub(super) fn log_e_value(&self, value: f64) -> Option<f64> {
        let Mechanism::Bounded(bets) = &self.mechanism else {
            return None;
        };
        let against = |rung: &Rung| -> f64 { rung.log_wealth - rung.stake * self.weight * value };
        Some(log_sum_exp(bets.rungs.iter().map(against)))
    }

    /// A bound that the average ever falls below with a chance of at most `exp(-threshold)`.
    pub(super) fn lower_bound(&self, threshold: f64) -> f64 {
        match &self.mechanism {
            _ if self.weight == 0.0 => f64::NEG_INFINITY,
            Mechanism::Bounded(bets) => ladder::lower_bound(&bets.rungs, self.weight, threshold),
            Mechanism::Subgaussian(sums, sigma) => {
                ladder::lower_bound(&sums.rungs(*sigma), self.weight, threshold)
            }
            Mechanism::Normal(sums) => sums.normal_bound(self.weight, threshold, true),
        }
    }
}
