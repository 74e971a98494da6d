//! The check of loaded state that the anytime algorithms share.

use crate::error::{Result, require_intact};
use crate::instance::Setting;
use crate::outcome::Standing;

/// Checks loaded standings against the list of arms in play and the total of pulls told.
pub(super) fn validate_arms(
    setting: Setting,
    standings: &[Standing],
    in_play: &[usize],
    told: u64,
) -> Result<()> {
    let counts = standings.iter().map(|arm| arm.rewards.count());
    let possible = standings.len() == setting.arms()
        && standings.iter().all(Standing::is_intact)
        && counts.fold(0, u64::saturating_add) <= told;
    require_intact(possible, "an arm's totals are impossible")?;

    let mut listed = in_play.to_vec();
    listed.sort_unstable();
    let expected = (0..standings.len()).filter(|&arm| !standings[arm].is_retired());
    let agrees = !listed.is_empty() && expected.eq(listed);
    require_intact(agrees, "the arms in play are misrecorded")
}
