//! Intervals for the mean of a stream of rewards.

use super::evidence::{Evidence, Side};
use super::interval::Inversion;
use super::products::Products;
use super::{Domain, Interval, NormalMixture, RewardModel};
use crate::concentration::{HoeffdingRadius, IteratedLogRadius};
use crate::error::{MAX_PULLS, Result, check_delta, check_nonzero, check_size};
use crate::stats::Summary;

/// An interval for the mean of a stream of independent rewards, which you may look at after
/// every reward. The chance that it ever misses the mean is at most `delta`.
///
/// Start from [`new`](Self::new). The other constructors give the classical sequences for
/// subgaussian rewards. Memory is constant, and nothing is allocated.
///
/// ```
/// use bestarm::{RewardModel, confidence::ConfidenceSequence};
///
/// let mut rating = ConfidenceSequence::new(RewardModel::Bounded { low: 1.0, high: 5.0 }, 0.05)?;
/// for stars in [4.0, 5.0, 3.0, 4.0].into_iter().cycle().take(400) {
///     rating.push(stars)?;
/// }
/// assert!(rating.interval().contains(4.0) && rating.interval().width() < 0.35);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// The interval is the intersection of all those so far, so it only narrows. If that becomes
/// empty, the guarantee has failed or the mean has moved: the sequence starts again from the
/// latest interval, and [`is_consistent`](Self::is_consistent) says so.
#[derive(Clone, Debug)]
pub struct ConfidenceSequence {
    model: RewardModel,
    method: Method,
    summary: Summary,
    /// For bounded rewards that have all come one at a time.
    products: Option<[Products; 2]>,
    interval: Interval,
    consistent: bool,
}

#[derive(Clone, Copy, Debug)]
enum Method {
    Evidence(Inversion),
    Hoeffding(HoeffdingRadius),
    IteratedLogarithm(IteratedLogRadius),
    NormalMixture { boundary: NormalMixture, sigma: f64 },
}

impl ConfidenceSequence {
    /// The sequence that makes the most of `model`, with nothing to tune.
    ///
    /// It uses the exact likelihood of two-valued rewards, adapts to the variance of bounded
    /// ones, and needs no scale for normal ones.
    ///
    /// # Errors
    /// If the model is invalid, or `delta` is not strictly between 0 and 1.
    pub fn new(model: RewardModel, delta: f64) -> Result<Self> {
        let inversion = Inversion::new(model, check_delta(delta)?, 1);
        let is_bounded = matches!(model, RewardModel::Bounded { .. });
        Ok(Self {
            products: is_bounded.then(|| [Products::new(&inversion.ladder); 2]),
            ..Self::start(model, Method::Evidence(inversion))?
        })
    }

    /// Hoeffding's bound with a share of `delta` for each count (Stephens 2022, Lemma 3.6, for
    /// both sides). It is the simplest sequence, and the widest in the long run.
    ///
    /// # Errors
    /// If `sigma` is not positive, or `delta` is not strictly between 0 and 1.
    pub fn hoeffding(delta: f64, sigma: f64) -> Result<Self> {
        let radius = HoeffdingRadius::new(check_delta(delta)?, 1.0, sigma);
        Self::start(
            RewardModel::SubGaussian { sigma },
            Method::Hoeffding(radius),
        )
    }

    /// The iterated-logarithm bound (Stephens 2022, Theorem 3.7), with half of `delta` for each
    /// side.
    ///
    /// # Errors
    /// As for [`hoeffding`](Self::hoeffding).
    pub fn iterated_logarithm(delta: f64, sigma: f64) -> Result<Self> {
        let radius = IteratedLogRadius::new(check_delta(delta)?, 2.0, sigma);
        Self::start(
            RewardModel::SubGaussian { sigma },
            Method::IteratedLogarithm(radius),
        )
    }

    /// The two-sided [`NormalMixture`], tightest at about `tuned_count` rewards.
    ///
    /// # Errors
    /// As for [`hoeffding`](Self::hoeffding), or if `tuned_count` is 0.
    pub fn normal_mixture(tuned_count: u64, delta: f64, sigma: f64) -> Result<Self> {
        let count = check_nonzero("tuned_count", tuned_count)? as f64;
        let boundary = NormalMixture::two_sided(delta, count)?;
        Self::start(
            RewardModel::SubGaussian { sigma },
            Method::NormalMixture { boundary, sigma },
        )
    }

    fn start(model: RewardModel, method: Method) -> Result<Self> {
        model.validate()?;
        Ok(Self {
            model,
            method,
            summary: Summary::EMPTY,
            products: None,
            interval: Interval::allowed_by(model),
            consistent: true,
        })
    }

    /// Adds a reward.
    ///
    /// # Errors
    /// If the model does not allow it. The error calls the stream arm 0, and nothing changes.
    pub fn push(&mut self, reward: f64) -> Result<()> {
        let reward = Domain::of(Some(self.model)).check(0, reward)?;
        self.check_room(1)?;
        if let (Some([above, below]), Some((low, high))) = (&mut self.products, self.model.range())
        {
            above.push((reward - low) / (high - low));
            below.push((high - reward) / (high - low));
        }
        self.absorb(&Summary::repeated(reward, 1));
        Ok(())
    }

    /// Adds a batch of rewards, such as a day's, or the saved [`summary`](Self::summary) of an
    /// earlier stream. From then on, a sequence for a range has only the totals to go by, and
    /// narrows a little more slowly.
    ///
    /// # Errors
    /// If the model does not allow these totals. Nothing changes.
    pub fn push_summary(&mut self, rewards: &Summary) -> Result<()> {
        self.model.check_summary(rewards)?;
        self.check_room(rewards.count())?;
        self.products = None;
        self.absorb(rewards);
        Ok(())
    }

    /// The means that are not ruled out.
    pub fn interval(&self) -> Interval {
        self.interval
    }

    /// The totals of the rewards so far.
    pub fn summary(&self) -> Summary {
        self.summary
    }

    /// False once every mean has been ruled out at some time. For independent rewards with one
    /// mean that obey the model, the chance of that is at most `delta`.
    pub fn is_consistent(&self) -> bool {
        self.consistent
    }

    fn check_room(&self, count: u64) -> Result<()> {
        check_size("rewards", self.summary.count() + count, MAX_PULLS).map(drop)
    }

    fn absorb(&mut self, rewards: &Summary) {
        self.summary.merge(rewards);
        if self.summary.count() == 0 || !self.may_narrow() {
            return;
        }
        let latest = self.latest();
        self.interval = self.interval.intersection(&latest);
        if self.interval.low > self.interval.high {
            self.interval = latest.intersection(&Interval::allowed_by(self.model));
            self.consistent = false;
        }
    }

    fn evidence(&self) -> [Evidence<'_>; 2] {
        Side::BOTH.map(|side| {
            let products = self.products.as_ref().map(|both| &both[side as usize]);
            Evidence::new(self.model, &self.summary, side).sharpened(products)
        })
    }

    /// Most rewards move neither end, and one evaluation at each end shows that.
    fn may_narrow(&self) -> bool {
        let Method::Evidence(inversion) = &self.method else {
            return true;
        };
        let distances = [
            self.summary.mean_above(self.interval.low),
            -self.summary.mean_above(self.interval.high),
        ];
        self.evidence()
            .iter()
            .zip(distances)
            .any(|(evidence, distance)| {
                distance > 1e200
                    || distance > 0.0
                        && evidence.at(&inversion.ladder, distance).value > inversion.level
            })
    }

    fn latest(&self) -> Interval {
        let (count, weight) = (self.summary.count(), self.summary.weight());
        let radius = match &self.method {
            Method::Evidence(inversion) => return inversion.invert(&self.summary, self.evidence()),
            Method::Hoeffding(radius) => radius.at(count),
            Method::IteratedLogarithm(radius) => radius.at(count),
            Method::NormalMixture { boundary, sigma } => sigma * boundary.height(weight) / weight,
        };
        Interval::around(&self.summary, radius, radius)
    }
}
