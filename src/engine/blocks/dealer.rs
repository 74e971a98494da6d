//! Dealing the pulls of one block.

use super::slicer::Slicer;
use crate::algorithm::SearchRng;
use crate::arm::{Arm, Bernoulli};
use crate::confidence::Domain;
use crate::deck::Deck;
use crate::engine::Roster;
use crate::engine::allocation::Plan;
use crate::error::MAX_PULLS;
use crate::evidence::{Cell, Dealing};
use rand::SeedableRng;

/// With fewer pulls than this for each arm, a block is quicker to deal one pull at a time.
const WORTH_A_BATCH: u64 = 4;

/// The plan of the last block, and how far it has been dealt.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Dealer {
    pub plan: Plan,
    pub rng: SearchRng,
    pub undealt: u64,
    pub slicer: Slicer,
    deck: Deck,
    /// The slots and counts of the undealt pulls, if they are handed out in batches.
    #[cfg_attr(feature = "serde", serde(skip))]
    batches: Vec<(usize, u64)>,
}

impl Default for Dealer {
    fn default() -> Self {
        Self {
            plan: Plan::default(),
            rng: SearchRng::seed_from_u64(0),
            undealt: 0,
            slicer: Slicer::default(),
            deck: Deck::default(),
            batches: Vec::new(),
        }
    }
}

impl Dealer {
    /// Fits the plan to the limit, and to at most `room` pulls, and starts to deal it to a driver that
    /// takes `most` at once. Returns false if no arm of the plan is affordable.
    pub(super) fn open(&mut self, most: u64, room: u64, roster: &Roster) -> bool {
        let plan = &mut self.plan;
        plan.weights
            .retain(|&(arm, _)| roster.can_afford(arm as usize));
        let (mut round, mut cost, mut dearest) = (0, 0.0, 0.0_f64);
        for (arm, weight) in plan.weights() {
            (round, cost) = (
                round + u64::from(weight),
                cost + f64::from(weight) * roster.cost(arm),
            );
            dearest = dearest.max(roster.cost(arm));
        }
        if round == 0 || room == 0 {
            return false;
        }
        // The length must not depend on the draws, so it allows for the dearest arm every time.
        let mut affordable = (roster.left() / dearest) as u64;
        if plan.dealing != Dealing::Independent {
            plan.pulls = (plan.pulls / round).max(1) * round;
            if let rounds @ 1.. = (roster.left() / cost) as u64 {
                affordable = rounds.saturating_mul(round);
            }
        }
        plan.pulls = plan
            .pulls
            .min(affordable)
            .min(room)
            .min(MAX_PULLS - roster.asked)
            .max(1);
        self.undealt = plan.pulls;
        self.slicer.note_block(plan.pulls, roster);
        let is_batched =
            most >= plan.pulls && plan.pulls >= WORTH_A_BATCH * plan.weights.len() as u64;
        if !is_batched
            || (plan.dealing != Dealing::Independent && !plan.pulls.is_multiple_of(round))
        {
            self.deck.fill(plan.weights().map(|(_, weight)| weight));
        }
        if is_batched {
            self.split_into_batches(round);
        }
        true
    }

    /// Draws how often dealing one pull at a time would have drawn each slot.
    fn split_into_batches(&mut self, mut cards: u64) {
        let mut pulls = self.plan.pulls;
        let weights = self.plan.weights().map(|(_, weight)| u64::from(weight));
        if self.plan.dealing != Dealing::Independent {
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
            None if self.plan.dealing != Dealing::Independent => (self.deck.deal(&mut self.rng), 1),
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
            _ => slots.for_each(|slot| *slot = deck.deal(&mut rng) as u32),
        }
        self.rng = rng;
        for (slot, arm) in hand {
            *arm = cells[*slot as usize].arm as u32;
        }
    }

    pub(super) fn stop(&mut self) {
        if self.undealt > 0 {
            self.slicer.note_cut(self.plan.pulls, self.undealt);
        }
        self.undealt = 0;
        self.batches.clear();
    }

    /// Whether loaded state can deal the rest of the last open block, which has these `cells`.
    #[cfg(feature = "serde")]
    pub(super) fn is_intact(&self, cells: Option<&[Cell]>, roster: &Roster) -> bool {
        let plan = &self.plan;
        let is_under_way = |cells: &[Cell]| -> bool {
            cells
                .iter()
                .map(|cell| cell.arm)
                .eq(plan.weights().map(|(arm, _)| arm))
                && plan.weights().all(|(arm, _)| roster.is_available(arm))
                && self
                    .deck
                    .has_weights(plan.weights().map(|(_, weight)| weight))
                && (!roster.costs.is_empty() || self.undealt as f64 <= roster.left())
                && self.undealt <= MAX_PULLS - roster.asked
        };
        plan.is_intact()
            && self.slicer.is_intact()
            && (self.undealt == 0 || cells.is_some_and(is_under_way))
    }
}

fn binomial(trials: u64, chance: f64, rng: &mut SearchRng) -> u64 {
    let coin = Bernoulli::new(chance).ok().filter(|_| chance < 1.0);
    let heads = coin.and_then(|coin| coin.sample_summary(trials, &Domain::of(None), rng));
    heads.map_or(trials, |heads| heads.sum() as u64)
}
