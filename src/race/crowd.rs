//! What many arms say about each one: a normal prior for their effects, learnt from their rewards.

/// With fewer arms than this, they say nothing about each other.
const SMALLEST: f64 = 4.0;

/// The spread is believed to be this many of its standard errors above its estimate.
const SPREAD_CAUTION: f64 = 0.11;

/// An arm is one of the crowd while its squared standard errors from the centre are below 1 plus
/// this for each nat of the number of arms.
const OUTLYING: f64 = 2.7;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Crowd {
    pub centre: f64,
    /// The variance of the arms' true effects.
    spread: f64,
    outlying: f64,
}

impl Crowd {
    /// One step of Fisher's scoring from a `former` crowd, or from one as wide as `noise`. Each arm
    /// is a mean, and the variance of its error.
    pub(super) fn of(
        arms: impl Iterator<Item = (f64, f64)>,
        former: Option<Self>,
        noise: f64,
    ) -> Option<Self> {
        let (centre, spread) = former.map_or((0.0, noise), |it| (it.centre, it.spread));
        let (mut count, mut weights, mut distances) = (0.0_f64, 0.0, 0.0);
        // These three sums are weighted by the squares of the weights.
        let (mut squares, mut offsets, mut excesses) = (0.0, 0.0, 0.0);
        for (mean, error) in arms {
            let (weight, distance) = (1.0 / (spread + error), mean - centre);
            (count, weights, distances) =
                (count + 1.0, weights + weight, distances + weight * distance);
            squares += weight * weight;
            offsets += weight * weight * distance;
            excesses += weight * weight * (distance * distance - error);
        }
        let shift = distances / weights;
        let excess = (excesses - 2.0 * shift * offsets) / squares + shift * shift + 1.0 / weights;
        (count >= SMALLEST).then(|| Self {
            centre: centre + shift,
            spread: excess.max(0.0) + SPREAD_CAUTION / squares.sqrt(),
            outlying: 1.0 + OUTLYING * count.ln(),
        })
    }

    /// A `mean` drawn towards the centre, and the variance of its `error` after that.
    #[inline]
    pub(super) fn steady(&self, mean: f64, error: f64) -> (f64, f64) {
        let distance = mean - self.centre;
        let spread = self.spread + (distance * distance - self.outlying * error).max(0.0);
        let trust = spread / (spread + error);
        (self.centre + trust * distance, trust * error)
    }
}
