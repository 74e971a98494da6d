//! The sums of inverse squared gaps in which sample complexities are stated.

use super::Gaps;
use crate::error::{Result, check_epsilon, check_scale, require_condition};

/// Three measures of hardness, for gaps `D_2 <= ... <= D_n`.
///
/// They satisfy `h2 <= h1 <= 2 h` and `h1 <= h2 logbar(n)`. All are 0 for one arm, and infinite if
/// the best arms tie. Stephens 2022, Eq. (4.3); Carpentier and Locatelli 2016, Eq. (1).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hardness {
    /// `H`, the sum of `1 / D_i²` over all arms but the best.
    pub h: f64,
    /// `H1 = H + 1 / D_2²`, which counts the best arm as well.
    pub h1: f64,
    /// `H2`, the largest `i / D_i²`.
    pub h2: f64,
}

impl Gaps {
    /// The hardness of finding the best arm.
    pub fn hardness(&self) -> Hardness {
        self.hardness_with_floor(0.0)
    }

    /// The hardness of finding an arm within `epsilon` of the best: smaller gaps count as `epsilon`.
    ///
    /// # Errors
    /// If `epsilon` is negative or not finite.
    pub fn hardness_within(&self, epsilon: f64) -> Result<Hardness> {
        Ok(self.hardness_with_floor(check_epsilon(epsilon)?))
    }

    fn hardness_with_floor(&self, floor: f64) -> Hardness {
        let cost = |gap: &f64| -> f64 { gap.max(floor).powi(-2) };
        let (mut h, mut h2) = (0.0, 0.0_f64);
        for (index, gap) in self.gaps().iter().enumerate().skip(1) {
            h += cost(gap);
            h2 = h2.max((index + 1) as f64 * cost(gap));
        }
        let h1 = h + self.gaps().get(1).map_or(0.0, cost);
        Hardness { h, h1, h2 }
    }

    /// `H_low`, the hardness of merely holding an arm less than `epsilon` below the best.
    ///
    /// With `m` such arms it is `sigma²/64` times the positive part of
    /// `(1/m) sum(i > m) 1/D_i² - 1/D_(m+1)²`. Stephens 2022, Theorem 3.14.
    ///
    /// # Errors
    /// If `epsilon` or `sigma` is not positive, or no arm is `epsilon` or more below the best.
    pub fn h_low(&self, epsilon: f64, sigma: f64) -> Result<f64> {
        check_scale("epsilon", epsilon)?;
        check_scale("sigma", sigma)?;
        let good = self.gaps().partition_point(|&gap| gap < epsilon);
        let bad = &self.gaps()[good..];
        require_condition(
            "H_low",
            !bad.is_empty(),
            "an arm at least epsilon below the best",
        )?;
        let total: f64 = bad.iter().map(|gap| gap.powi(-2)).sum();
        Ok(sigma * sigma / 64.0 * (total / good as f64 - bad[0].powi(-2)).max(0.0))
    }
}

/// `1/2 + 1/2 + 1/3 + ... + 1/arms`, the logarithm that Successive Rejects pays. Constant time.
pub fn logbar(arms: usize) -> f64 {
    const EULER: f64 = 0.577_215_664_901_532_9;
    if arms < 100 {
        return (2..=arms).rev().map(|i| 1.0 / i as f64).sum::<f64>() + 0.5;
    }
    let n = arms as f64;
    let s = 1.0 / (n * n);
    n.ln() + (EULER - 0.5) + 0.5 / n - s * (1.0 / 12.0 - s * (1.0 / 120.0 - s / 252.0))
}
