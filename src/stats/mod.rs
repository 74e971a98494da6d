//! The three numbers that algorithms keep about an arm's rewards.

#[cfg(feature = "serde")]
mod saved;

use crate::error::{Error, MAX_MAGNITUDE, MAX_PULLS, Result, check_location, check_size};

/// The count, mean and centred sum of squares of some rewards.
///
/// Sums are kept relative to the first reward, so a large common offset costs no accuracy,
/// adding a reward needs no division, and whole-number rewards tie exactly.
///
/// With the `serde` feature, a readable format such as JSON gets the count, the mean and the
/// variance, and a binary one gets every bit. Loading refuses totals that no rewards could have.
///
/// ```
/// let mut summary = bestarm::Summary::of(&[1.0])?;
/// summary.try_push(2.0)?;
/// summary.try_merge(&bestarm::Summary::of(&[6.0])?)?;
/// assert_eq!((summary.count(), summary.mean(), summary.variance()), (3, 3.0, 7.0));
/// # Ok::<(), bestarm::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    count: u64,
    origin: f64,
    deviations: f64,
    squared_deviations: f64,
}

impl Summary {
    /// The summary of no rewards.
    pub const EMPTY: Self = Self::repeated(0.0, 0);

    /// Totals as a database holds them. `variance` is the sample variance, with `count - 1`
    /// in its denominator.
    ///
    /// # Errors
    /// If no rewards could have these totals.
    pub fn new(count: u64, mean: f64, variance: f64) -> Result<Self> {
        check_size("pulls", count, MAX_PULLS)?;
        let reason = if mean.is_nan() || mean.abs() > MAX_MAGNITUDE {
            format!("a mean of {mean:?}")
        } else if !(0.0..=2.0 * MAX_MAGNITUDE * MAX_MAGNITUDE).contains(&variance) {
            format!("a variance of {variance:?}")
        } else if count < 2 && variance > 0.0 {
            format!("a variance of {variance:?} from {count} rewards")
        } else if count == 0 && mean != 0.0 {
            format!("a mean of {mean:?} from no rewards")
        } else {
            let sum_of_squares = variance * count.saturating_sub(1) as f64;
            return Ok(Self::from_moments(count, mean, sum_of_squares));
        };
        Err(Error::ImpossibleSummary { reason })
    }

    /// The summary of `trials` rewards of 0 or 1, of which `successes` are 1.
    ///
    /// # Errors
    /// If there are more successes than trials.
    pub fn binary(successes: u64, trials: u64) -> Result<Self> {
        check_size("pulls", trials, MAX_PULLS)?;
        if successes > trials {
            let reason = format!("{successes} successes in {trials} trials");
            return Err(Error::ImpossibleSummary { reason });
        }
        Ok(Self::from_successes(successes, trials))
    }

    /// The summary of a list of rewards.
    ///
    /// # Errors
    /// If a reward is NaN or beyond [`MAX_MAGNITUDE`].
    pub fn of(rewards: &[f64]) -> Result<Self> {
        let mut summary = Self::EMPTY;
        for &reward in rewards {
            summary.try_push(reward)?;
        }
        Ok(summary)
    }

    /// Pushes one more reward.
    ///
    /// # Errors
    /// If it is NaN or beyond [`MAX_MAGNITUDE`], or the count would pass [`MAX_PULLS`]. Nothing
    /// changes then.
    #[inline]
    pub fn try_push(&mut self, reward: f64) -> Result<()> {
        check_size("pulls", self.count + 1, MAX_PULLS)?;
        check_location("a reward", reward).map(|reward| self.push(reward))
    }

    /// Merges in the rewards that `other` summarises.
    ///
    /// # Errors
    /// If the count would pass [`MAX_PULLS`]. Nothing changes then.
    pub fn try_merge(&mut self, other: &Self) -> Result<()> {
        check_size("pulls", self.count + other.count, MAX_PULLS).map(|_| self.merge(other))
    }

    #[inline]
    pub(crate) const fn repeated(reward: f64, count: u64) -> Self {
        Self::from_moments(count, reward, 0.0)
    }

    #[inline]
    pub(crate) const fn from_moments(count: u64, mean: f64, sum_of_squares: f64) -> Self {
        Self::from_deviations(count, mean, 0.0, sum_of_squares)
    }

    #[inline]
    pub(crate) const fn from_successes(successes: u64, trials: u64) -> Self {
        let successes = successes as i64 as f64;
        Self::from_deviations(trials, 0.0, successes, successes)
    }

    /// From the sums of `reward - origin` and of its square.
    #[inline]
    pub(crate) const fn from_deviations(
        count: u64,
        origin: f64,
        deviations: f64,
        squared_deviations: f64,
    ) -> Self {
        Self {
            count,
            origin,
            deviations,
            squared_deviations,
        }
    }

    /// The inverse of [`Self::from_deviations`].
    #[inline]
    #[cfg(feature = "serde")]
    pub(crate) fn deviations(&self) -> (u64, f64, f64, f64) {
        (
            self.count,
            self.origin,
            self.deviations,
            self.squared_deviations,
        )
    }

    /// The number of rewards.
    #[inline]
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The value that the sums are measured from: as a rule, the first reward.
    #[inline]
    pub(crate) fn origin(&self) -> f64 {
        self.origin
    }

    /// The count as a float. Going through `i64` is one instruction, and exact for any count.
    #[inline]
    pub(crate) fn weight(&self) -> f64 {
        self.count as i64 as f64
    }

    /// The sum of the rewards.
    #[inline]
    pub fn sum(&self) -> f64 {
        self.origin * self.weight() + self.deviations
    }

    /// The mean of the rewards, or 0 if there are none.
    #[inline]
    pub fn mean(&self) -> f64 {
        if self.deviations == 0.0 {
            self.origin
        } else {
            self.sum() / self.weight()
        }
    }

    /// `mean - reference`, without the rounding of a mean that has a large offset.
    #[inline]
    pub(crate) fn mean_above(&self, reference: f64) -> f64 {
        self.origin - reference + self.deviations / self.weight().max(1.0)
    }

    /// This mean less that of `other`, accurate even under a large common offset.
    #[inline]
    pub(crate) fn lead_over(&self, other: &Self) -> f64 {
        let reference = self.mean();
        self.mean_above(reference) - other.mean_above(reference)
    }

    /// The sum of the squared distances of the rewards from their mean.
    #[inline]
    pub fn sum_of_squares(&self) -> f64 {
        let shift = self.deviations / self.weight().max(1.0);
        (self.squared_deviations - shift * self.deviations).max(0.0)
    }

    /// The sample variance, or 0 with fewer than two rewards.
    #[inline]
    pub fn variance(&self) -> f64 {
        self.sum_of_squares() / (self.weight() - 1.0).max(1.0)
    }

    #[inline]
    pub(crate) fn push(&mut self, reward: f64) {
        if self.count == 0 {
            self.origin = reward;
        }
        let deviation = reward - self.origin;
        self.count += 1;
        self.deviations += deviation;
        self.squared_deviations += deviation * deviation;
    }

    /// Adds the rewards that `other` summarises.
    #[inline]
    pub(crate) fn merge(&mut self, other: &Self) {
        if self.count == 0 {
            *self = *other;
            return;
        }
        let shift = other.origin - self.origin;
        let deviations = other.deviations + shift * other.weight();
        self.count += other.count;
        self.deviations += deviations;
        self.squared_deviations +=
            other.squared_deviations + shift * (other.deviations + deviations);
    }

    /// The summary of the same rewards with their signs flipped.
    #[inline]
    pub(crate) fn negated(&self) -> Self {
        // Subtracting from zero never gives the negative zero that would print as "-0".
        Self {
            origin: 0.0 - self.origin,
            deviations: 0.0 - self.deviations,
            ..*self
        }
    }

    /// Whether restored fields are ones that arithmetic on valid rewards can reach.
    pub(crate) fn is_intact(&self) -> bool {
        let reach = 4.0 * MAX_MAGNITUDE;
        self.count <= MAX_PULLS
            && self.origin.abs() <= MAX_MAGNITUDE
            && self.deviations.abs() <= reach * self.weight()
            && self.squared_deviations.abs() <= reach * reach * self.weight()
    }
}
