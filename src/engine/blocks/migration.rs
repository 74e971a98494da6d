//! Taking over the blocks that an earlier release had dealt.

use super::BlockSearch;
use super::block::{Block, Column};
use crate::engine::Roster;
use crate::error::Result;
use crate::evidence::{Cell, Dealing};
use crate::stats::Summary;
use std::collections::BTreeSet;

/// A block that awaits results, as version 2 saved it.
#[derive(Default, serde::Deserialize)]
pub(in crate::engine) struct PendingBlock {
    cells: Vec<Cell>,
    dealing: Dealing,
    pulls: u64,
    told: u64,
    prediction: Option<f64>,
    unadjusted: Vec<Summary>,
    incomplete: BTreeSet<usize>,
}

impl PendingBlock {
    pub(in crate::engine) fn untold(cells: Vec<Cell>, dealing: Dealing, pulls: u64) -> Self {
        Self {
            cells,
            dealing,
            pulls,
            ..Self::default()
        }
    }
}

impl BlockSearch {
    /// A search with no evidence, which hears the results of the `open` blocks and deals no more of
    /// them. It has to be [restored](Self::restore).
    pub(in crate::engine) fn resumed(
        roster: Roster,
        open: impl IntoIterator<Item = PendingBlock>,
        planned: u64,
        is_spent: bool,
    ) -> Result<Self> {
        let mut search = Self::new(roster)?;
        (search.planned, search.is_spent) = (planned, is_spent);
        search.open.extend(open.into_iter().map(|old| Block {
            columns: vec![Column {
                cells: old.cells,
                samples: Vec::new(),
            }],
            dealing: old.dealing,
            pulls: old.pulls,
            told: old.told,
            is_void: false,
            prediction: old.prediction,
            unadjusted: old.unadjusted,
            absent: old.incomplete,
        }));
        Ok(search)
    }
}
