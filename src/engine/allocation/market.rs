//! Sharing a block among the arms that ask for it.

use crate::engine::model::{larger, smaller};

/// Prices and rates stay within this and its reciprocal, so that their products are numbers.
const EXTREME: f64 = 1e18;

/// The search for the clearing price ends when demand is within this factor of supply, or after
/// this many halvings.
const CLOSE_ENOUGH: f32 = 1.1;
const HALVINGS: usize = 12;

/// What one arm takes of a block: `rate` for each unit by which the going price is above its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    arm: u32,
    price: f32,
    rate: f32,
    least: f32,
    most: f32,
}

impl Demand {
    #[inline]
    pub fn new(arm: usize, price: f64, rate: f64, least: f64, most: f64) -> Self {
        Self {
            arm: arm as u32,
            price: smaller(price, EXTREME) as f32,
            rate: smaller(larger(rate, EXTREME.recip()), EXTREME) as f32,
            least: least as f32,
            most: most as f32,
        }
    }

    pub fn fixed(arm: usize, amount: f64) -> Self {
        Self::new(arm, EXTREME, 0.0, amount, amount)
    }

    #[inline]
    fn at(self, price: f32) -> f32 {
        smaller(
            larger((price - self.price) * self.rate, self.least),
            self.most,
        )
    }
}

/// The demands for one block, in the units of the budget.
#[derive(Clone, Debug, Default)]
pub(super) struct Market {
    demands: Vec<Demand>,
    /// A buffer, for each arm's one demand.
    by_arm: Vec<Option<Demand>>,
}

impl Market {
    pub fn clear(&mut self) {
        self.demands.clear();
    }

    pub fn len(&self) -> usize {
        self.demands.len()
    }

    #[inline]
    pub fn push(&mut self, demand: Demand) {
        self.demands.push(demand);
    }

    fn total(&self, price: f32) -> f32 {
        // Separate sums do not wait for each other.
        let (fours, rest) = self.demands.as_chunks::<4>();
        let mut sums = [
            rest.iter().map(|demand| demand.at(price)).sum(),
            0.0,
            0.0,
            0.0,
        ];
        for four in fours {
            for (sum, demand) in sums.iter_mut().zip(four) {
                *sum += demand.at(price);
            }
        }
        sums.iter().sum()
    }

    /// Fixes every demand at the price at which they total about `supply`, and drops the empty ones.
    pub fn clear_at(&mut self, supply: f64) {
        self.gather();
        let supply = supply as f32;
        let mut low = (self.demands.iter().map(|demand| demand.price)).fold(f32::MAX, smaller);
        let mut step = larger(low / 4.0, 1.0);
        let mut total = self.total(low + step);
        while total < supply && step < 4.0 * EXTREME as f32 {
            (low, step) = (low + step, 3.0 * step);
            total = self.total(low + step);
        }
        let mut high = low + step;
        self.keep_those_wanting(high);
        for _ in 0..HALVINGS {
            if total < CLOSE_ENOUGH * supply {
                break;
            }
            let middle = low.midpoint(high);
            match self.total(middle) {
                enough if enough >= supply => (high, total) = (middle, enough),
                _ => low = middle,
            }
        }
        self.keep_those_wanting(high);
        (self.demands.iter_mut()).for_each(|demand| demand.most = demand.at(high));
    }

    /// As `retain`, without a branch that is mispredicted for every other arm.
    fn keep_those_wanting(&mut self, price: f32) {
        let mut kept = 0;
        for place in 0..self.demands.len() {
            let demand = self.demands[place];
            self.demands[kept] = demand;
            kept += usize::from(demand.at(price) > 0.0);
        }
        self.demands.truncate(kept);
    }

    /// Each arm with the amount that it gets.
    pub fn amounts(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.demands
            .iter()
            .map(|demand| (demand.arm as usize, demand.most.into()))
    }

    /// Leaves one demand for each arm, in order: at its lowest price, and with its highest floor.
    fn gather(&mut self) {
        // Usually only the last is out of order: the arm that the others are compared with.
        if let Some((last, others)) = self.demands.split_last() {
            let place = others.partition_point(|other| other.arm < last.arm);
            self.demands[place..].rotate_right(1);
        }
        if self.demands.is_sorted_by(|a, b| a.arm < b.arm) {
            return;
        }
        let arms = self
            .demands
            .iter()
            .map(|demand| demand.arm as usize + 1)
            .max();
        self.by_arm.clear();
        self.by_arm.resize(arms.unwrap_or(0), None);
        for demand in self.demands.drain(..) {
            let kept = self.by_arm[demand.arm as usize].get_or_insert(demand);
            *kept = Demand {
                least: larger(kept.least, demand.least),
                most: larger(kept.most, demand.most),
                ..if demand.price < kept.price {
                    demand
                } else {
                    *kept
                }
            };
        }
        self.demands.extend(self.by_arm.iter().flatten());
    }
}
