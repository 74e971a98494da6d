//! One arm's evidence against a candidate mean: the one thing that a reward model supplies.
//!
//! Intervals and stopping rules are built from it alone. `docs/proofs/evidence.md` has the proofs,
//! in these symbols, once rewards are divided by `scale`:
//!
//! | Here | There | | Here | There |
//! |---|---|---|---|---|
//! | `count` | `N` | | `room` | `m` |
//! | `stake` | `s`, or for two values `e^s - 1` | | `candidate` | `x` |
//! | `distance` | `m - x` | | `room + excess` | `c` |
//! | `variance` | `SS / N` | | `beyond` | `N m / c` |
//! | `1 + signal` | `g` | | `1 + ratio` | `R` |
//! | a term's `value` | `log W(s, x)` | | `count * ratio` | `t^2` |

use super::RewardModel;
use super::products::Products;
use super::stakes::{Ladder, WINDOW};
use crate::stats::Summary;

/// A variance below this may have lost squares to underflow.
const LEAST_VARIANCE: f64 = 1e-280;

/// Where the evidence would put the true mean, relative to the candidate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Side {
    Above,
    Below,
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::Above, Self::Below];

    /// `value` for a mean that is above, and its negative for one that is below.
    #[inline]
    pub(crate) fn signed(self, value: f64) -> f64 {
        match self {
            Self::Above => value,
            Self::Below => -value,
        }
    }
}

/// Evidence that an arm's mean is on one side of a candidate.
///
/// A candidate is given by its *distance* from the sample mean, in the rewards' units, and
/// positive where the data speak against it. The evidence grows with the distance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Evidence<'a> {
    count: f64,
    /// The unit in which `family` measures distances.
    scale: f64,
    family: Family,
    products: Option<&'a Products>,
}

#[derive(Clone, Copy, Debug)]
enum Family {
    KnownScale,
    Bounded {
        /// The distance from the sample mean to the end of the range.
        room: f64,
        variance: f64,
        two_valued: bool,
    },
    UnknownScale,
    /// The data say nothing yet.
    Silent,
}

/// The logarithm of some evidence, and its derivative.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tangent {
    pub(super) value: f64,
    pub(super) slope: f64,
}

/// What each stake in a window has won: `exp(log_scale) * wealth`.
pub(super) struct Winnings {
    pub(super) first: i32,
    pub(super) log_scale: f64,
    pub(super) wealth: [f64; WINDOW],
    /// The derivative of `wealth` in the distance.
    pub(super) growth: [f64; WINDOW],
}

impl Winnings {
    /// The weighted sums of `wealth` and of `growth`.
    #[inline]
    pub(super) fn weighted(&self, weights: &[f64]) -> (f64, f64) {
        let dot =
            |terms: &[f64; WINDOW]| -> f64 { terms.iter().zip(weights).map(|(a, b)| a * b).sum() };
        (dot(&self.wealth), dot(&self.growth))
    }
}

impl<'a> Evidence<'a> {
    #[inline]
    pub(crate) fn new(model: RewardModel, summary: &Summary, side: Side) -> Self {
        let count = summary.weight();
        let variance = || -> f64 { summary.sum_of_squares() / count };
        let (scale, family) = match model {
            _ if count == 0.0 => (1.0, Family::Silent),
            RewardModel::SubGaussian { sigma } => (sigma, Family::KnownScale),
            RewardModel::Gaussian if variance() < LEAST_VARIANCE => (1.0, Family::Silent),
            RewardModel::Gaussian => (variance().sqrt(), Family::UnknownScale),
            RewardModel::TwoValued { low, high } | RewardModel::Bounded { low, high } => {
                let unit = 1.0 / (high - low);
                let under = (summary.mean_above(low) * unit).max(0.0);
                let over = (-summary.mean_above(high) * unit).max(0.0);
                let room = if side == Side::Above { under } else { over };
                let two_valued = matches!(model, RewardModel::TwoValued { .. });
                let variance = if two_valued {
                    under * over
                } else {
                    variance() * unit * unit
                };
                (
                    high - low,
                    Family::Bounded {
                        room,
                        variance,
                        two_valued,
                    },
                )
            }
        };
        Self {
            count,
            scale,
            family,
            products: None,
        }
    }

    /// For normal rewards of unknown variance: two or more that are all equal count as if they
    /// had this standard deviation. Such an arm has no variance, so its mean is known, and any
    /// evidence that is at most 1 at that mean is valid.
    #[inline]
    pub(crate) fn if_constant(self, scale: f64) -> Self {
        if self.is_silent() && self.count >= 2.0 && scale * scale >= LEAST_VARIANCE {
            let family = Family::UnknownScale;
            Self {
                scale,
                family,
                ..self
            }
        } else {
            self
        }
    }

    /// With an unknown variance, takes the standard deviation as at least `scale`. That only
    /// lowers the evidence.
    #[inline]
    pub(crate) fn no_quieter_than(self, scale: f64) -> Self {
        let scale = self.scale.max(scale);
        Self { scale, ..self }
    }

    /// Uses `products` of the same bounded rewards, where they have the rung, in place of the
    /// bound that the summary gives.
    pub(super) fn sharpened(self, products: Option<&'a Products>) -> Self {
        Self { products, ..self }
    }

    /// Whether the logarithm of the evidence is convex in the distance, and the evidence is a
    /// supermartingale however the pulls of several arms are interleaved.
    pub(super) fn is_joinable(model: RewardModel) -> bool {
        model != RewardModel::Gaussian
    }

    pub(super) fn is_silent(&self) -> bool {
        matches!(self.family, Family::Silent)
    }

    /// The greatest distance that the model allows.
    #[inline]
    pub(super) fn room(&self) -> f64 {
        match self.family {
            Family::Bounded { room, .. } => room * self.scale,
            _ => f64::INFINITY,
        }
    }

    /// A standard error under which the evidence behaves roughly as a normal mean's would.
    /// It guides searches and samplers, and no guarantee rests on it.
    #[inline]
    pub(super) fn standard_error(&self) -> f64 {
        self.standard_error_at(self.count)
    }

    /// The standard error if there were `count` rewards like these.
    #[inline]
    pub(crate) fn standard_error_at(&self, count: f64) -> f64 {
        let variance = match self.family {
            Family::KnownScale => 1.0,
            // A few rewards at the end of the range may have been missed.
            Family::Bounded { room, variance, .. } => {
                variance + (2.0 * room * room + 1e-60) / (count + 3.0)
            }
            // A few rewards may lie close together by chance.
            Family::UnknownScale => (1.0 + 2.5 / (count - 1.75)).powi(4),
            // More than any other standard error, and still safe to square.
            Family::Silent => return 1e150,
        };
        self.scale * (variance / count).sqrt()
    }

    /// A lower bound on the logarithm of the evidence at `distance`.
    pub(super) fn at(&self, ladder: &Ladder, distance: f64) -> Tangent {
        let winnings = self.winnings(ladder, distance);
        let weights: [f64; WINDOW] = ladder.weights.starting_at(winnings.first);
        let (wealth, growth) = winnings.weighted(&weights);
        Tangent {
            value: winnings.log_scale + wealth.ln(),
            slope: growth / wealth,
        }
    }

    /// The winnings of the stakes that do best at `distance`.
    pub(super) fn winnings(&self, ladder: &Ladder, distance: f64) -> Winnings {
        let (count, distance) = (self.count, distance / self.scale);
        // Near the sample mean no stake wins, and what matters is to lose little.
        let least = 1.5 / count.sqrt();
        match self.family {
            Family::KnownScale => self.collect(ladder, distance.max(least), |_, stake| Tangent {
                value: count * stake * (distance - 0.5 * stake),
                slope: count * stake,
            }),
            Family::Bounded {
                room,
                variance,
                two_valued,
            } => {
                // The least favourable sample with these moments has `at_end` rewards at the
                // end of the range, and the rest at `excess` beyond the sample mean.
                let candidate = (room - distance).max(0.0);
                let excess = variance / room.max(1e-150);
                let per_length = count / (room + excess).max(1e-150);
                let (at_end, beyond) = (per_length * excess, per_length * room);
                let padded = variance + (room * room + 1e-60) / count;
                let best = distance / padded * room / candidate.max(room / count + 1e-60);
                let best = best.max(least / (padded + 1.0 / count).sqrt());
                // For two values the rungs are logarithms of odds ratios.
                self.collect(
                    ladder,
                    if two_valued { best.ln_1p() } else { best },
                    |rung, size| {
                        let stake = if two_valued {
                            size.min(60.0).exp_m1()
                        } else {
                            size
                        };
                        let (at_mean, at_candidate) = (1.0 + stake * room, 1.0 + stake * candidate);
                        // Beyond the sample mean the other form of the ratio is the accurate one.
                        let gain = if distance >= 0.0 {
                            (stake * distance.min(room) / at_candidate).ln_1p()
                        } else {
                            -(-stake * distance / at_mean).ln_1p()
                        };
                        let spread = match self.products.and_then(|products| products.log(rung)) {
                            Some(product) => product - count * (stake * room).ln_1p(),
                            None => {
                                beyond * (stake * excess / at_mean).ln_1p()
                                    - at_end * (stake * room).ln_1p()
                            }
                        };
                        Tangent {
                            value: count * gain + spread,
                            slope: count * stake / at_candidate,
                        }
                    },
                )
            }
            Family::UnknownScale => {
                let effect = distance.clamp(0.0, 1e100);
                let best = 2.0 * effect.max(least);
                self.collect(ladder, best, |_, stake| {
                    let signal = count * stake * stake;
                    let noise = 1.0 + signal + effect * effect;
                    let ratio = signal / noise * effect * effect;
                    // Twice a lower bound on the posterior chance of a positive effect.
                    let one_sided = 1.0 + (count * ratio / (2.0 + count * ratio)).sqrt();
                    Tangent {
                        value: 0.5 * count * ratio.ln_1p()
                            + (one_sided / (1.0 + signal).sqrt()).ln(),
                        slope: count * effect / (1.0 + effect * effect) * signal / noise,
                    }
                })
            }
            Family::Silent => self.collect(ladder, 1.0, |_, _| Tangent {
                value: 0.0,
                slope: 0.0,
            }),
        }
    }

    #[inline]
    fn collect(&self, ladder: &Ladder, best: f64, term: impl Fn(i32, f64) -> Tangent) -> Winnings {
        let (first, stakes) = ladder.window(best);
        let terms: [Tangent; WINDOW] =
            std::array::from_fn(|place| term(first + place as i32, stakes[place]));
        let log_scale = terms
            .iter()
            .fold(f64::MIN, |most, term| most.max(term.value));
        let wealth = terms.map(|term| (term.value - log_scale).exp());
        let unit = 1.0 / self.scale;
        Winnings {
            first,
            log_scale,
            wealth,
            growth: std::array::from_fn(|rung| wealth[rung] * terms[rung].slope * unit),
        }
    }

    /// A distance beyond which every candidate has evidence of `log_level` nats, or else
    /// [`room`](Self::room).
    pub(super) fn reach(&self, ladder: &Ladder, log_level: f64) -> f64 {
        const TOLERANCE: f64 = 4e-3;
        let guess = self.standard_error() * (2.0 * log_level + 4.0).sqrt();
        let (mut inside, mut outside) = (0.0, f64::INFINITY);
        let room = self.room();
        let mut distance = guess.min(0.9 * room);
        for _ in 0..if self.is_silent() { 0 } else { 80 } {
            let Tangent { value, slope } = self.at(ladder, distance);
            let surplus = value - log_level;
            if surplus >= 0.0 {
                outside = distance;
            } else {
                inside = distance;
            }
            let pinned = inside >= (1.0 - 1e-4) * outside.min(room);
            if pinned || (0.0..2.0 * TOLERANCE).contains(&surplus) {
                break;
            }
            // Newton's step, on a scale on which the evidence is nearly linear: the square of
            // the distance, or close to the end of the range the logarithm of what is left.
            let (step, left) = ((TOLERANCE - surplus) / slope, room - distance);
            let next = if left < 0.5 * distance {
                room - left * (-step / left).exp()
            } else {
                distance * (1.0 + 2.0 * step / distance).sqrt()
            };
            distance = if next > inside && next < outside.min(room) {
                next
            } else if outside.is_finite() {
                0.5 * (inside + outside)
            } else {
                (8.0 * distance).min(room)
            };
            if distance > 1e250 {
                break;
            }
        }
        outside.min(room)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A certificate rests on tangents, so a wrong slope would overstate the evidence.
    #[test]
    fn the_slope_is_the_derivative() {
        let (low, high) = (-1.0, 3.0);
        let summary = Summary::of(&[low, high, high].repeat(20)).unwrap();
        for model in [
            RewardModel::SubGaussian { sigma: 2.5 },
            RewardModel::TwoValued { low, high },
            RewardModel::Bounded { low, high },
        ] {
            let ladder = Ladder::new(model, 3.0);
            for evidence in Side::BOTH.map(|side| Evidence::new(model, &summary, side)) {
                let at = |distance: f64| -> Tangent { evidence.at(&ladder, distance) };
                for distance in [-0.7, -0.1, 0.2, 1.1] {
                    let rise = at(distance + 1e-6).value - at(distance - 1e-6).value;
                    approx::assert_relative_eq!(
                        at(distance).slope,
                        rise / 2e-6,
                        max_relative = 1e-6
                    );
                }
            }
        }
    }
}
