//! The radius of the upper bounds, remembered for small counts.

use crate::concentration::IteratedLogRadius;

const MOST_REMEMBERED: usize = 1 << 13;

/// Every bracket uses the same radius, whose two logarithms would be half the cost of a pull.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Bonus {
    radius: IteratedLogRadius,
    /// The radius after 0, 1, 2 and more pulls, as far as it has been needed.
    #[cfg_attr(feature = "serde", serde(skip))]
    remembered: Vec<f64>,
}

impl Bonus {
    pub fn new(radius: IteratedLogRadius) -> Self {
        Self {
            radius,
            remembered: Vec::with_capacity(MOST_REMEMBERED),
        }
    }

    pub fn radius(&self) -> IteratedLogRadius {
        self.radius
    }

    pub fn reset(&mut self, radius: IteratedLogRadius) {
        if radius != self.radius {
            self.radius = radius;
            self.remembered.clear();
        }
    }

    #[inline]
    pub fn at(&mut self, pulls: u64) -> f64 {
        if pulls >= MOST_REMEMBERED as u64 {
            return self.radius.at(pulls);
        }
        while self.remembered.len() <= pulls as usize {
            let next = self.radius.at(self.remembered.len() as u64);
            self.remembered.push(next);
        }
        self.remembered[pulls as usize]
    }
}
