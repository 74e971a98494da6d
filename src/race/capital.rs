//! How delta is shared between a study as it began and its later changes.

/// The part of delta that is kept for arms that join or retire.
const RESERVE: f64 = 0.05;

/// The changes that have drawn on the reserve.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Capital {
    changes: u32,
}

impl Capital {
    /// The logarithm of the part of `delta` for the study as it began.
    pub(super) fn first(delta: f64) -> f64 {
        delta.ln() + (-RESERVE).ln_1p()
    }

    /// The logarithm of the part for one more change. The parts total the reserve.
    pub(super) fn next(&mut self, delta: f64) -> f64 {
        self.changes = self.changes.saturating_add(1);
        let change = f64::from(self.changes);
        delta.ln() + (RESERVE / (change * (change + 1.0))).ln()
    }
}
