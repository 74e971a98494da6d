//! Noticing rewards that are declared normal and are plainly skewed, as revenue and timings are.
//!
//! Their mean lies in rare rewards that a bet on symmetry would overlook. The test reads each arm's
//! second differences, in which a level that drifts or steps cancels.

/// A skew of this many standard errors holds up a claim, and one of the second figure refutes the model.
const SUSPICIOUS: f64 = 2.5;
const DAMNING: f64 = 7.0;

/// On few rewards the test has long tails, so refuting takes this over their number besides.
const SMALL_SAMPLE: f64 = 400.0;

/// For normal rewards, a skewness from this test has the variance of this over their number.
const SKEW_VARIANCE: f64 = 15.0;

/// A comparison in which no reward has varied may hide a rare one, and waits for this many of each arm.
pub(super) const SILENT_REWARDS: f64 = 10_000.0;

/// The test sees little in fewer rewards than this. So a claim waits for them, unless its edge is
/// the second figure in deviations.
pub(super) const TESTABLE_REWARDS: f64 = 30.0;
pub(super) const PLAIN_EDGE: f64 = 4.0;

/// What the test keeps of one arm's rewards.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Skew {
    count: f64,
    latest: [f64; 2],
    /// The sums of the powers of the second differences, and the largest of them, which is their unit.
    squares: f64,
    cubes: f64,
    unit: f64,
}

impl Skew {
    #[inline]
    pub(super) fn push(&mut self, reward: f64) {
        let [first, middle] = std::mem::replace(&mut self.latest, [0.0, reward]);
        self.latest[0] = middle;
        self.count += 1.0;
        let bend = (middle - first) + (middle - reward);
        if self.count < 3.0 || bend == 0.0 {
            return;
        }
        if bend.abs() > self.unit {
            let ratio = self.unit / bend.abs();
            (self.squares, self.cubes, self.unit) = (
                self.squares * ratio.powi(2),
                self.cubes * ratio.powi(3),
                bend.abs(),
            );
        }
        let bend = bend / self.unit;
        (self.squares, self.cubes) = (self.squares + bend.powi(2), self.cubes + bend.powi(3));
    }

    /// Whether the skewness of the rewards is beyond so many of its standard `errors`.
    #[inline]
    fn exceeds(&self, errors: f64) -> bool {
        // A second difference has six times the variance of a reward, and six times its third moment.
        let count = self.count - 2.0;
        6.0 * (count * self.cubes).powi(2) > errors * errors * SKEW_VARIANCE * self.squares.powi(3)
    }

    #[inline]
    pub(super) fn is_suspect(&self) -> bool {
        self.exceeds(SUSPICIOUS)
    }

    #[inline]
    pub(super) fn is_damning(&self) -> bool {
        self.exceeds(DAMNING + SMALL_SAMPLE / self.count)
    }
}
