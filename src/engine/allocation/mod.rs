//! Which arms the next block pulls, and how often. Any shares are valid; these aim at the fewest pulls.

mod budget;
mod certificate;
mod head_to_head;
mod market;
mod plan;
mod wants;

pub(crate) use budget::SCREENING_PARTS;
pub(super) use budget::{Spender, screening_pulls};
pub(super) use certificate::plan_for_certificate;
pub(super) use head_to_head::HeadToHead;
pub(crate) use head_to_head::{AMPLE_SCREENING, SMALL_FIELD};
pub(super) use plan::Plan;
pub(crate) use wants::{Wants, shares_for_open_claims};

/// A block has at least one pull for this many arms, since reviewing it looks at them all.
pub(super) const ARMS_A_PULL: f64 = 3.0;

/// The pulls that have been dealt and that the evidence has yet to read.
#[derive(Clone, Debug, Default)]
pub(crate) struct InFlight {
    pub pulls: u64,
    /// About how many of them each arm has. It is empty if there are none.
    pub by_arm: Vec<f32>,
}

impl InFlight {
    #[inline]
    fn of(&self, arm: usize) -> f64 {
        self.by_arm.get(arm).map_or(0.0, |&pulls| pulls.into())
    }
}
