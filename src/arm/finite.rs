//! The arm that replays observed rewards.

use super::Arm;
use super::binomial::Coin;
use crate::confidence::Domain;
use crate::error::{MAX_PULLS, Result, check_location, check_size, require_condition};
use crate::stats::Summary;
use rand::{Rng, RngExt};

/// A binomial draw costs about as much as this many single rewards.
const PULLS_PER_BINOMIAL: u64 = 3;

/// An arm that replays observed rewards, with replacement.
///
/// A batch of any size costs one exact multinomial draw.
///
/// ```
/// use bestarm::arm::{Arm, Finite};
///
/// // 75 votes of "unfunny", 20 of "somewhat funny" and 5 of "funny".
/// let caption = Finite::from_counts([(0.0, 75), (0.5, 20), (1.0, 5)])?;
/// assert_eq!(caption.mean(), Some(0.15));
/// # Ok::<(), bestarm::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Finite {
    /// Distinct values, commonest first, so that a multinomial draw ends early.
    atoms: Box<[Atom]>,
    observed: Summary,
    range: (f64, f64),
}

#[derive(Clone, Debug, PartialEq)]
struct Atom {
    value: f64,
    /// The observations of this value and of those before it.
    cumulative: u64,
    /// The chance of this value, given that it is none of those before it.
    conditional: Coin,
}

impl Finite {
    /// From pairs of a reward and the number of times it was seen. Rewards may repeat.
    ///
    /// # Errors
    /// If a reward is not finite, or the counts total 0 or more than [`MAX_PULLS`].
    pub fn from_counts(counts: impl IntoIterator<Item = (f64, u64)>) -> Result<Self> {
        let mut seen = Vec::new();
        let mut total = 0_u64;
        for (value, count) in counts {
            check_location("an observed reward", value)?;
            total = check_size("observations", total.saturating_add(count), MAX_PULLS)?;
            seen.extend((count > 0).then_some((value, count)));
        }
        require_condition("a finite-valued arm", total > 0, "at least one observation")?;

        seen.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let range = (seen[0].0, seen[seen.len() - 1].0);
        let mut distinct: Vec<(f64, u64)> = seen
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| (same[0].0, same.iter().map(|pair| pair.1).sum()))
            .collect();
        distinct.sort_by_key(|&(_, count)| std::cmp::Reverse(count));

        let mut observed = Summary::EMPTY;
        let to_atom = |(value, count): (f64, u64)| -> Atom {
            let conditional = Coin::new(count as f64 / (total - observed.count()) as f64);
            observed.merge(&Summary::repeated(value, count));
            Atom {
                value,
                cumulative: observed.count(),
                conditional,
            }
        };
        let atoms = distinct.into_iter().map(to_atom).collect();
        Ok(Self {
            atoms,
            observed,
            range,
        })
    }

    /// The least and the greatest reward.
    pub fn range(&self) -> (f64, f64) {
        self.range
    }

    /// Each distinct value, and how often it was seen.
    fn counts(&self) -> impl Iterator<Item = (f64, u64)> {
        let before = std::iter::once(0).chain(self.atoms.iter().map(|atom| atom.cumulative));
        (self.atoms.iter().zip(before)).map(|(atom, before)| (atom.value, atom.cumulative - before))
    }

    #[inline]
    pub(crate) fn is_within(&self, domain: &Domain) -> bool {
        let (low, high) = self.range;
        domain.covers(low, high)
            || (self.atoms.len() == 2 && domain.contains(low) && domain.contains(high))
    }
}

impl Arm for Finite {
    #[inline]
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        let observation = rng.random_range(0..self.observed.count());
        self.atoms[self
            .atoms
            .partition_point(|atom| atom.cumulative <= observation)]
        .value
    }

    fn sample_summary<R: Rng + ?Sized>(
        &self,
        count: u64,
        domain: &Domain,
        rng: &mut R,
    ) -> Option<Summary> {
        let least = PULLS_PER_BINOMIAL * (self.atoms.len() as u64 - 1);
        if !(least..=MAX_PULLS).contains(&count) || !self.is_within(domain) {
            return None;
        }
        let (rarest, others) = self.atoms.split_last()?;
        let mut summary = Summary::EMPTY;
        for atom in others {
            let hits = atom.conditional.count_heads(count - summary.count(), rng);
            summary.merge(&Summary::repeated(atom.value, hits));
            if summary.count() == count {
                return Some(summary);
            }
        }
        summary.merge(&Summary::repeated(rarest.value, count - summary.count()));
        Some(summary)
    }

    fn mean(&self) -> Option<f64> {
        Some(self.observed.mean())
    }

    fn clipped_mean(&self, low: f64, high: f64) -> Option<f64> {
        let mut clipped = Summary::EMPTY;
        for (value, count) in self.counts() {
            clipped.merge(&Summary::repeated(value.max(low).min(high), count));
        }
        Some(clipped.mean())
    }

    fn true_quantile(&self, level: f64) -> Option<f64> {
        let mut counts: Vec<(f64, u64)> = self.counts().collect();
        counts.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut so_far = 0;
        counts.into_iter().find_map(|(value, count)| {
            so_far += count;
            (so_far as f64 / self.observed.weight() >= level).then_some(value)
        })
    }
}
