//! Dealing the pulls of one block.

use super::{Allotment, Block, Books};
use crate::algorithm::SearchRng;
use crate::arm::{Arm, Bernoulli};
use crate::confidence::Domain;
use crate::deck::Deck;
use crate::error::MAX_PULLS;
use crate::record::{Cell, Dealing};
use rand::SeedableRng;

/// With fewer pulls than this for each arm, a block is quicker to deal one pull at a time.
const WORTH_A_BATCH: u64 = 4;

/// The plan, and how far its block has been dealt. Losing it only cuts that block short.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Dealer {
    pub plan: Allotment,
    pub rng: SearchRng,
    pub undealt: u64,
    pub deck: Deck,
    /// The slots and counts of the undealt pulls, if they are handed out in batches.
    #[cfg_attr(feature = "serde", serde(skip))]
    batches: Vec<(usize, u64)>,
}

impl Default for Dealer {
    fn default() -> Self {
        Self {
            plan: Allotment::default(),
            rng: SearchRng::seed_from_u64(0),
            undealt: 0,
            deck: Deck::default(),
            batches: Vec::new(),
        }
    }
}

impl Dealer {
    /// Fits the plan to the limit, and makes `block` its block, for a driver that takes `most`
    /// pulls at once. Returns false if no arm of the plan is affordable.
    pub(super) fn open(&mut self, block: &mut Block, most: u64, books: &Books) -> bool {
        let plan = &mut self.plan;
        if plan.is_new || plan.dearest(books) > books.left() {
            plan.finish(books);
            self.deck.fill(plan.weights().map(|(_, weight)| weight));
        }
        if plan.is_empty() {
            return false;
        }
        let round = self.deck.size();
        // The length must not depend on the draws, so it allows for the dearest arm every time.
        let mut affordable = (books.left() / plan.dearest(books)) as u64;
        if plan.dealing == Dealing::Rounds {
            plan.pulls = (plan.pulls / round).max(1) * round;
            if let rounds @ 1.. = (books.left() / plan.cost_of_a_round(round, books)) as u64 {
                affordable = rounds.saturating_mul(round);
            }
        }
        plan.pulls = plan
            .pulls
            .min(affordable)
            .min(MAX_PULLS - books.asked)
            .max(1);
        block.open(plan, round);
        self.deck.gather();
        self.undealt = plan.pulls;
        if most >= plan.pulls && plan.pulls >= WORTH_A_BATCH * block.cells.len() as u64 {
            self.split_into_batches();
        }
        true
    }

    /// Draws how often dealing one pull at a time would have drawn each slot.
    fn split_into_batches(&mut self) {
        let (mut pulls, mut cards) = (self.plan.pulls, self.deck.size());
        let weights = self.plan.weights().map(|(_, weight)| u64::from(weight));
        if self.plan.dealing == Dealing::Rounds {
            (self.batches).extend(weights.map(|weight| pulls / cards * weight).enumerate());
            (0..pulls % cards).for_each(|_| self.batches[self.deck.deal(&mut self.rng)].1 += 1);
        } else {
            for (slot, weight) in weights.enumerate() {
                let count = binomial(pulls, weight as f64 / cards as f64, &mut self.rng);
                self.batches.push((slot, count));
                (pulls, cards) = (pulls - count, cards - weight);
            }
        }
        self.batches.retain(|&(_, count)| count > 0);
    }

    /// The slot and the count of the next pulls, of which there are some: at most `most`.
    #[inline]
    pub(super) fn next(&mut self, most: u64) -> (usize, u64) {
        let (slot, count) = match self.batches.pop() {
            None if self.plan.dealing == Dealing::Rounds => (self.deck.deal(&mut self.rng), 1),
            None => (self.deck.draw(&mut self.rng), 1),
            Some((slot, count)) if count <= most => (slot, count),
            Some((slot, count)) => {
                self.batches.push((slot, count - most));
                (slot, most)
            }
        };
        self.undealt -= count;
        (slot, count)
    }

    /// Fills `hand` with the slots and the arms of the next single pulls, as [`Self::next`] would
    /// deal them. The caller counts them as dealt.
    pub(super) fn deal_hand(&mut self, hand: &mut [(u32, u32)], cells: &[Cell]) {
        // A copy of the generator can stay in registers.
        let (mut rng, deck) = (self.rng.clone(), &mut self.deck);
        let slots = hand.iter_mut().map(|(slot, _)| slot);
        match self.plan.dealing {
            Dealing::Independent => slots.for_each(|slot| *slot = deck.draw(&mut rng) as u32),
            Dealing::Rounds => slots.for_each(|slot| *slot = deck.deal(&mut rng) as u32),
        }
        self.rng = rng;
        for (slot, arm) in hand {
            *arm = cells[*slot as usize].arm as u32;
        }
    }

    pub(super) fn stop(&mut self) {
        self.undealt = 0;
        self.batches.clear();
    }

    /// Whether loaded state can deal the rest of the `last` open block.
    pub(super) fn is_intact(&self, last: Option<&Block>, books: &Books) -> bool {
        let (plan, undealt) = (&self.plan, self.undealt);
        let is_under_way = |block: &Block| -> bool {
            let arms = block.cells.iter().map(|cell| cell.arm);
            !plan.is_empty()
                && arms.eq(plan.weights().map(|(arm, _)| arm))
                && block.pulls.checked_add(undealt) == Some(block.planned)
                && (!books.costs.is_empty() || undealt as f64 <= books.left())
                && undealt <= MAX_PULLS - books.asked
        };
        plan.is_intact(books)
            && (plan.is_empty()
                || self
                    .deck
                    .has_weights(plan.weights().map(|(_, weight)| weight)))
            && (undealt == 0 || last.is_some_and(is_under_way))
    }
}

fn binomial(trials: u64, chance: f64, rng: &mut SearchRng) -> u64 {
    let coin = Bernoulli::new(chance).ok().filter(|_| chance < 1.0);
    let heads = coin.and_then(|coin| coin.sample_summary(trials, &Domain::of(None), rng));
    heads.map_or(trials, |heads| heads.sum() as u64)
}
