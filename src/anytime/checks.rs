//! Checks that the anytime algorithms share.

use crate::error::{Result, require, require_intact};
use crate::instance::Setting;
use crate::outcome::Standing;

/// The `m` of "the m-th best arm".
pub(super) fn check_rank(rank: usize, arms: usize) -> Result<()> {
    let holds = (1..=arms).contains(&rank);
    require("rank", rank as f64, holds, "from 1 to the number of arms").map(drop)
}

/// Checks loaded standings against the list of arms in play and the total of pulls told.
pub(super) fn validate_arms(
    setting: Setting,
    standings: &[Standing],
    in_play: &[usize],
    told: u64,
) -> Result<()> {
    let is_possible = |arm: &Standing| -> bool { arm.rewards.is_intact() && !arm.merit.is_nan() };
    let counts = standings.iter().map(|arm| arm.rewards.count());
    let possible = standings.len() == setting.arms()
        && standings.iter().all(is_possible)
        && counts.fold(0, u64::saturating_add) <= told;
    require_intact(possible, "an arm's totals are impossible")?;

    let mut listed = in_play.to_vec();
    listed.sort_unstable();
    let expected = (0..standings.len()).filter(|&arm| !standings[arm].is_retired());
    let agrees = !listed.is_empty() && expected.eq(listed);
    require_intact(agrees, "the arms in play are misrecorded")
}
