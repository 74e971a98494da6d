//! The Bernoulli problems on which no algorithm can adapt to the hardness for free.

use crate::error::{
    MAX_MAGNITUDE, Result, check_arm, check_arms, check_scale, require, require_condition,
};
use crate::numeric::condense;

/// The family of Carpentier and Locatelli 2016, with one Bernoulli problem for each arm.
///
/// Arm `k` has mean `1/2 - d_k`, with `d_0 = 0`. In problem `i`, arm `i` is flipped to `1/2 + d_i`
/// and so is the best. Problems and arms are numbered from 0 here, and from 1 in the paper.
///
/// ```
/// let family = bestarm::theory::families::FlippedFamily::new(&[0.125, 0.25])?;
/// assert_eq!(family.means(0)?, [0.5, 0.375, 0.25]);
/// assert_eq!(family.means(2)?, [0.5, 0.375, 0.75]);
/// # Ok::<(), bestarm::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct FlippedFamily {
    offsets: Vec<f64>,
    /// Stands in for the positive offsets in sums, which makes `h*` linear in the arms.
    condensed: Vec<(f64, f64)>,
    h_star: f64,
}

impl FlippedFamily {
    /// The family with the offsets `d_1, d_2, ...`, which has one arm more than it has offsets.
    ///
    /// # Errors
    /// If there are no offsets or too many, or one is outside `(0, 1/4]`.
    pub fn new(offsets: &[f64]) -> Result<Self> {
        check_two_arms(offsets.len() + 1)?;
        for &offset in offsets {
            let holds = (1.0 / MAX_MAGNITUDE..=0.25).contains(&offset);
            require("an offset", offset, holds, "from 1e-100 to 1/4")?;
        }
        let condensed = condense(offsets);
        let term = |&(d, weight): &(f64, f64)| -> f64 {
            weight / (d * d * flipped_hardness(&condensed, d))
        };
        Ok(Self {
            offsets: [&[0.0], offsets].concat(),
            h_star: condensed.iter().map(term).sum(),
            condensed,
        })
    }

    /// The family with offsets `(k / arms)^alpha / 4`, for `k` from 2 to `arms`.
    ///
    /// Above `alpha = 1/2`, [`Self::h_star`] grows as `ln(arms)`. Carpentier and Locatelli 2016,
    /// Section 6.
    ///
    /// # Errors
    /// If `arms` is below 2 or too large, `alpha` is not positive, or an offset is below 1e-100.
    pub fn polynomial(arms: usize, alpha: f64) -> Result<Self> {
        check_two_arms(arms)?;
        check_scale("alpha", alpha)?;
        let offset = |k: usize| -> f64 { (k as f64 / arms as f64).powf(alpha) / 4.0 };
        Self::new(&(2..=arms).map(offset).collect::<Vec<_>>())
    }

    /// The number of arms, which is also the number of problems.
    pub fn arms(&self) -> usize {
        self.offsets.len()
    }

    /// The means of the problem whose best arm is `problem`.
    ///
    /// # Errors
    /// If there is no such arm.
    pub fn means(&self, problem: usize) -> Result<Vec<f64>> {
        check_arm(problem, self.arms())?;
        let mut means: Vec<f64> = self.offsets.iter().map(|offset| 0.5 - offset).collect();
        means[problem] = 0.5 + self.offsets[problem];
        Ok(means)
    }

    /// `H(i)`, the sum of the inverse squared gaps of one problem. Problem 0 is the hardest.
    ///
    /// # Errors
    /// If there is no such arm.
    pub fn hardness(&self, problem: usize) -> Result<f64> {
        Ok(match check_arm(problem, self.arms())? {
            0 => inverse_squares(&self.condensed, 0.0),
            _ => flipped_hardness(&self.condensed, self.offsets[problem]),
        })
    }

    /// `h*`, the sum of `1 / (d_i² H(i))` over the flipped problems: the price of not knowing `H`.
    pub fn h_star(&self) -> f64 {
        self.h_star
    }
}

fn check_two_arms(arms: usize) -> Result<()> {
    require_condition(
        "the flipped family",
        check_arms(arms)? >= 2,
        "at least two arms",
    )
}

fn inverse_squares(condensed: &[(f64, f64)], shift: f64) -> f64 {
    condensed
        .iter()
        .map(|(d, weight)| weight / (shift + d).powi(2))
        .sum()
}

/// Adds arm 0, at distance `offset`, and takes out the flipped arm itself, at twice that.
fn flipped_hardness(condensed: &[(f64, f64)], offset: f64) -> f64 {
    inverse_squares(condensed, offset) + 0.75 / (offset * offset)
}
