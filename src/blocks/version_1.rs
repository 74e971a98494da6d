//! Carrying on a run that format version 1 saved, of which only the totals are known.

use super::books::Status;
use super::{Block, BlockSearch, Event, Method};
use crate::algorithm::Pull;
use crate::record::Cell;
use crate::stats::Summary;

impl<M: Method> BlockSearch<M> {
    /// Gives a fresh search each arm's rewards and whether it is retired, and the pulls that are
    /// outstanding. All of them count against the limit.
    pub(crate) fn take_over(&mut self, arms: &[(Summary, bool)], outstanding: &[Pull]) {
        let books = &mut self.books;
        for (entry, &(rewards, _)) in books.entries.iter_mut().zip(arms) {
            entry.rewards = rewards;
            books.told += rewards.count();
        }
        books.asked = books.told + outstanding.len() as u64;
        books.spent = books.asked as f64;
        // These pulls were not dealt at random, so each is a block that compares nothing.
        for pulls in outstanding.chunk_by(|a, b| a.arm == b.arm) {
            let (arm, count) = (pulls[0].arm, pulls.len() as u64);
            let block = Block {
                cells: vec![Cell {
                    arm,
                    share: 1.0,
                    rewards: Summary::EMPTY,
                }],
                planned: count,
                round: 1,
                pulls: count,
                incomplete: [arm].into(),
                ..Block::default()
            };
            books.expect(&block);
            self.open.push_back(block);
        }
        self.method.adapt(Event::EarlierTotals, books);
        let retired: Vec<usize> = (0..arms.len()).filter(|&arm| arms[arm].1).collect();
        if !retired.is_empty() {
            (retired.iter()).for_each(|&arm| books.entries[arm].status = Status::Retired);
            self.method.adapt(Event::Retired(&retired), books);
        }
    }
}
