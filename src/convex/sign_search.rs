//! The optimiser: narrow the interval whenever the sign of a slope is certain.

use std::ops::RangeInclusive;

use rand::Rng;

use super::SubgradientOracle;
use crate::algorithm::DEFAULT_MAX_PULLS;
use crate::concentration::IteratedLogRadius;
use crate::error::{
    MAX_PULLS, Result, check_error_chance, check_location, check_scale, check_size,
};
use crate::numeric::first_integer;

/// Finds a near-minimum of a convex function on an interval, from noisy slopes, and certifies it.
///
/// It needs no smoothness, curvature or step size. It queries the two points that cut the interval
/// in thirds, until one has a slope of certain sign or is flat enough to be the answer. If you can
/// observe only values, or the function is not convex, treat a grid of points as a bandit instead.
///
/// # Guarantee
/// If the function is convex and the noise is as subgaussian as the oracle says, then with
/// probability at least `1 - delta` a certified point is within `epsilon` of the least value, and
/// the queries are at most [`Self::query_bound`].
///
/// # Example
/// ```
/// use bestarm::convex::{PowerFunction, SignSearch};
/// # use rand::SeedableRng;
/// # let mut rng = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1);
///
/// let mut parabola = PowerFunction::quadratic(2.0, 0.3, 0.1)?;
/// let minimum = SignSearch::new(0.01, 0.05).run(&mut parabola, -1.0..=1.0, &mut rng)?;
/// assert!(minimum.certified && parabola.value(minimum.point)? <= 0.01);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// Constant time a query, and constant memory. On [`PowerFunction`](super::PowerFunction)s the
/// queries grow as the [lower bounds](super::lower_bounds) do, up to logarithms.
///
/// # Source
/// The setting is that of Stephens 2022, Section 3.4. The proof is in `docs/proofs/theory.md`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SignSearch {
    epsilon: f64,
    delta: f64,
    probes: usize,
    max_queries: u64,
}

/// What a [`SignSearch`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct Minimum {
    /// The answer. Without a certificate it is the middle of [`Self::bracket`].
    pub point: f64,
    /// Whether the guarantee covers it. It does not if the queries or the floats ran out first.
    pub certified: bool,
    /// An interval that holds a minimiser, with probability at least `1 - delta` in either case.
    pub bracket: RangeInclusive<f64>,
    /// The queries made.
    pub queries: u64,
}

impl SignSearch {
    /// The search for a value within `epsilon` of the least, with confidence `1 - delta`.
    pub fn new(epsilon: f64, delta: f64) -> Self {
        Self {
            epsilon,
            delta,
            probes: 2,
            max_queries: DEFAULT_MAX_PULLS,
        }
    }

    /// Queries the midpoint alone. That is often cheaper, but a minimiser at a midpoint then costs
    /// of order `1 / epsilon²` queries, however curved the function is.
    #[must_use]
    pub fn bisect(self) -> Self {
        Self { probes: 1, ..self }
    }

    /// Gives up without a certificate after this many queries. The default is
    /// [`DEFAULT_MAX_PULLS`].
    #[must_use]
    pub fn max_queries(self, max_queries: u64) -> Self {
        Self {
            max_queries,
            ..self
        }
    }

    /// Searches `domain`.
    ///
    /// # Errors
    /// If `epsilon`, the oracle's sigma or the domain's width is not positive, `delta` is outside
    /// `(0, 0.5]`, or the oracle gives an answer that is not finite.
    pub fn run<O: SubgradientOracle, R: Rng + ?Sized>(
        &self,
        oracle: &mut O,
        domain: RangeInclusive<f64>,
        rng: &mut R,
    ) -> Result<Minimum> {
        let (mut low, mut high) = domain.into_inner();
        check_location("the low end of the domain", low)?;
        check_location("the high end of the domain", high)?;
        let sigma = oracle.sigma();
        self.check(high - low, sigma)?;
        let (mut queries, mut answer) = (0, None);
        for round in 1.. {
            let spacing = (high - low) / (self.probes + 1) as f64;
            let mut probes = [low + spacing, high - spacing].map(|x| Probe { x, sum: 0.0 });
            let probes = &mut probes[..self.probes];
            if probes.iter().any(|probe| probe.x <= low || probe.x >= high) {
                break;
            }
            let radius = self.radius(round, sigma);
            let mut verdict = None;
            // The radius times the root of the count only grows, so a stale value screens cheaply.
            let (mut count, mut stale) = (0, 0.0);
            while verdict.is_none() && self.max_queries - queries >= probes.len() as u64 {
                for probe in probes.iter_mut() {
                    probe.sum += check_location("a subgradient", oracle.subgradient(probe.x, rng))?;
                }
                (count, queries) = (count + 1, queries + probes.len() as u64);
                let (t, root) = (count as f64, (count as f64).sqrt());
                let judge = |noise: f64| -> Option<Verdict> {
                    probes
                        .iter()
                        .find_map(|probe| probe.judge(low, high, noise, t * self.epsilon))
                };
                if judge(stale * root).is_some() {
                    stale = radius.at(count) * root;
                    verdict = judge(stale * root);
                }
            }
            match verdict {
                Some(Verdict::Rising(x)) => high = x,
                Some(Verdict::Falling(x)) => low = x,
                Some(Verdict::Flat(x)) => {
                    answer = Some(x);
                    break;
                }
                None => break,
            }
        }
        Ok(Minimum {
            point: answer.unwrap_or(low.midpoint(high)),
            certified: answer.is_some(),
            bracket: low..=high,
            queries,
        })
    }

    /// The most queries needed, with probability `1 - delta`, on a domain `width` wide on which no
    /// subgradient is larger than `steepest`.
    ///
    /// This is the worst case over all such functions, of order `(sigma width / epsilon)²`.
    ///
    /// # Errors
    /// If a value is not positive, `delta` is outside `(0, 0.5]`, or the bound is above
    /// [`MAX_PULLS`](crate::MAX_PULLS).
    pub fn query_bound(&self, width: f64, steepest: f64, sigma: f64) -> Result<u64> {
        self.check(width, sigma)?;
        check_scale("the steepest slope", steepest)?;
        let (mut reach, mut queries) = (width, 0_u64);
        for round in 1.. {
            let radius = self.radius(round, sigma);
            reach *= self.probes as f64 / (self.probes + 1) as f64;
            let count = first_integer(MAX_PULLS, |t| 2.0 * radius.at(t) * reach <= self.epsilon);
            let more = count.map_or(u64::MAX, |count| count * self.probes as u64);
            queries = check_size("queries", queries.saturating_add(more), MAX_PULLS)?;
            if (steepest + 2.0 * radius.at(1)) * reach <= self.epsilon {
                break;
            }
        }
        Ok(queries)
    }

    fn check(&self, width: f64, sigma: f64) -> Result<()> {
        check_scale("epsilon", self.epsilon)?;
        check_error_chance(self.delta)?;
        check_scale("the width of the domain", width)?;
        check_scale("sigma", sigma).map(drop)
    }

    /// Over both sides of every probe of every round, the levels sum to `delta`.
    fn radius(&self, round: u32, sigma: f64) -> IteratedLogRadius {
        let shares = 2.0 * self.probes as f64 * f64::from(round) * f64::from(round + 1);
        IteratedLogRadius::new(self.delta, shares, sigma)
    }
}

/// A point, and the sum of this round's answers there.
struct Probe {
    x: f64,
    sum: f64,
}

enum Verdict {
    Flat(f64),
    Rising(f64),
    Falling(f64),
}

impl Probe {
    /// What is certain if the sum is within `noise` of its mean. `slack` is epsilon times the count.
    #[inline]
    fn judge(&self, low: f64, high: f64, noise: f64, slack: f64) -> Option<Verdict> {
        let reach = (self.x - low).max(high - self.x);
        if (self.sum.abs() + noise) * reach <= slack {
            Some(Verdict::Flat(self.x))
        } else if self.sum > noise {
            Some(Verdict::Rising(self.x))
        } else {
            (self.sum < -noise).then_some(Verdict::Falling(self.x))
        }
    }
}
