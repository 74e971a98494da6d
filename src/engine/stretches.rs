//! The stretches of a record that may prove the opposite of a claim, as when a novelty wears off.
//!
//! They only ever withhold a certificate, so they need no share of delta.

use std::f64::consts::LN_2;
use std::ops::Range;

/// The stretches are the whole run, and its first and last half, quarter and so on, this often.
const HALVINGS: u32 = 3;

/// Whether any stretch of periods `proves_opposite` at its threshold, for one of so many `claims`.
/// `pulls_before` has the pulls that bear on the claim before each period, and then all of them.
pub(super) fn any_stretch(
    pulls_before: &[f64],
    delta: f64,
    claims: usize,
    mut proves_opposite: impl FnMut(Range<usize>, f64) -> bool,
) -> bool {
    // The whole run is held to the standard of its own gap, and each part to one for them all.
    let (all, end) = (LN_2 - delta.ln(), pulls_before.len() - 1);
    let each = all + (f64::from(2 * HALVINGS) * claims as f64).ln();
    let after = |part: f64| -> usize {
        (pulls_before.partition_point(|&pulls| pulls < part * pulls_before[end])).min(end)
    };
    let mut parts = (1..=HALVINGS).map(|halvings| 1.0 / f64::from(1 << halvings));
    proves_opposite(0..end, all)
        || parts.any(|part| {
            let last = after(1.0 - part).min(end.saturating_sub(1));
            proves_opposite(0..after(part), each) || proves_opposite(last..end, each)
        })
}
