//! Sharing a block among the arms that ask for it.

use super::standardized::{larger, smaller};
use crate::algorithm::SearchRng;
use crate::blocks::{Allotment, Books};
use crate::record::Dealing;
use rand::RngExt;

/// Prices and rates stay within this and its reciprocal, so that their products are numbers.
const EXTREME: f64 = 1e18;

/// The search for the clearing price ends when demand is within this factor of supply, or after
/// this many halvings.
const CLOSE_ENOUGH: f32 = 1.1;
const HALVINGS: usize = 12;

/// A round has this many pulls for each of its arms, and at least the second figure.
const ROUND_PULLS_EACH: f64 = 4.0;
const SHORTEST_ROUND: f64 = 24.0;

/// The most that unequal costs may lengthen a round to.
const LONGEST_ROUND: f64 = 65_536.0;

/// With this many pulls for each arm, counts left to chance cost next to nothing.
const AMPLE_PULLS_EACH: f64 = 32.0;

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

/// The demands for one block, in the order of their arms and the units of the budget.
#[derive(Clone, Debug, Default)]
pub(super) struct Demands(Vec<Demand>);

impl Demands {
    pub fn reserve(&mut self, arms: usize) {
        self.0.clear();
        self.0.reserve(arms);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn push(&mut self, demand: Demand) {
        self.0.push(demand);
    }

    pub fn replace(&mut self, place: usize, demand: Demand) {
        self.0[place] = demand;
    }

    fn total(&self, price: f32) -> f32 {
        // Separate sums do not wait for each other.
        let (fours, rest) = self.0.as_chunks::<4>();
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
    pub fn clear_market(&mut self, supply: f64) {
        let supply = supply as f32;
        let mut low = (self.0.iter().map(|demand| demand.price)).fold(f32::MAX, smaller);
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
        (self.0.iter_mut()).for_each(|demand| demand.most = demand.at(high));
    }

    /// As `retain`, without a branch that is mispredicted for every other arm.
    fn keep_those_wanting(&mut self, price: f32) {
        let mut kept = 0;
        for place in 0..self.0.len() {
            let demand = self.0[place];
            self.0[kept] = demand;
            kept += usize::from(demand.at(price) > 0.0);
        }
        self.0.truncate(kept);
    }

    pub fn arms(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|demand| demand.arm as usize)
    }

    /// Plans a block that costs about `length`, in the proportions of the fixed demands.
    pub fn deal(&self, length: f64, books: &Books, plan: &mut Allotment, rng: &mut SearchRng) {
        let pulls_of =
            |demand: &Demand| -> f64 { f64::from(demand.most) / books.cost(demand.arm as usize) };
        let (mut spend, mut wanted, mut cheapest, mut dearest) = (0.0, 0.0, f64::MAX, 0.0);
        for demand in &self.0 {
            let cost = books.cost(demand.arm as usize);
            (spend, wanted) = (spend + f64::from(demand.most), wanted + pulls_of(demand));
            (cheapest, dearest) = (smaller(cheapest, cost), larger(dearest, cost));
        }
        let (arms, pulls) = (self.len() as f64, (wanted / spend * length).floor());
        let pulls = larger(pulls, 1.0);
        let short_round = larger(ROUND_PULLS_EACH * arms, SHORTEST_ROUND);
        // One pull of a dear arm must not be a large part of a round.
        let long_round = smaller((short_round * dearest / cheapest).floor(), LONGEST_ROUND);
        let round = larger(short_round, long_round);
        let round = if pulls < 2.0 * round { pulls } else { round };

        // Systematic sampling rounds each weight up or down, fairly, and keeps their total.
        let (mut carried, per_pull) = (rng.random::<f64>(), round / wanted);
        for demand in &self.0 {
            carried += smaller(pulls_of(demand) * per_pull, round);
            let weight = carried as u32;
            carried -= f64::from(weight);
            plan.give(demand.arm as usize, weight);
        }
        plan.pulls = pulls as u64;
        // Independent draws give narrower gaps for rewards in a range that may drift.
        let has_range = (books.setting.problem().model()).is_some_and(|it| it.range().is_some());
        if has_range && !books.setting.is_stationary() && pulls >= AMPLE_PULLS_EACH * arms {
            plan.dealing = Dealing::Independent;
        }
    }
}
