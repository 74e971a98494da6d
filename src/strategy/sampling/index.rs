//! Pulling the arm with the highest index.

use crate::algorithm::SearchRng;
use crate::error::{Result, require_intact};
use crate::stats::Summary;
use crate::strategy::{Choice, SamplingPolicy, Tally, Tournament};

/// A score that depends on one arm's own record alone, such as an upper confidence bound.
pub trait Index: Clone {
    /// As [`SamplingPolicy::prepare`].
    ///
    /// # Errors
    /// If a parameter makes no sense, or the setting does not suit the index.
    fn prepare(&mut self, tally: &Tally) -> Result<()>;

    /// As [`SamplingPolicy::begin`]: every index is worked out afresh after this.
    fn begin(&mut self, tally: &Tally) {
        let _ = tally;
    }

    /// The index of an arm with these rewards, of which there is at least one. `asked` counts
    /// its outstanding pulls too.
    fn value(&self, rewards: &Summary, asked: u64) -> f64;
}

/// Pulls the arm with the highest [`Index`], in log n time.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub struct IndexPolicy<I> {
    index: I,
    #[cfg_attr(feature = "serde", serde(with = "crate::saving::cache"))]
    ranking: Tournament,
    /// The arm last chosen, until its index is brought up to date. Its result usually comes
    /// before the next choice, and then one update serves both.
    #[cfg_attr(feature = "serde", serde(with = "crate::saving::cache"))]
    stale: Option<usize>,
}

#[cfg(feature = "serde")]
impl<I: serde::Serialize> serde::Serialize for IndexPolicy<I> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de, I: serde::Deserialize<'de>> serde::Deserialize<'de> for IndexPolicy<I> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let convert = |(index, ..): (I, Vec<u128>, Option<usize>)| -> Result<Self> {
            let (ranking, stale) = Default::default();
            Ok(Self {
                index,
                ranking,
                stale,
            })
        };
        crate::saving::version_1::or_facts(deserializer, convert, Self::deserialize)
    }
}

impl<I: Index> IndexPolicy<I> {
    /// The policy that follows `index`.
    pub fn new(index: I) -> Self {
        Self {
            index,
            ranking: Tournament::default(),
            stale: None,
        }
    }

    /// The index, as its `prepare` left it.
    pub fn index(&self) -> &I {
        &self.index
    }
}

#[inline]
fn key(index: &impl Index, arm: usize, tally: &Tally) -> f64 {
    if tally.is_active(arm) {
        Tournament::in_play(index.value(tally.rewards(arm), tally.asked(arm)))
    } else {
        Tournament::OUT
    }
}

impl<I: Index> SamplingPolicy for IndexPolicy<I> {
    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        self.index.prepare(tally)
    }

    fn begin(&mut self, tally: &Tally, rng: &mut SearchRng) {
        self.stale = None;
        self.index.begin(tally);
        self.ranking
            .rebuild(tally.arms(), rng, |arm| key(&self.index, arm, tally));
    }

    #[inline]
    fn choose(&mut self, tally: &Tally, _: u64, rng: &mut SearchRng) -> Option<Choice> {
        if self.ranking.arms() != tally.arms() {
            tally.is_warm().then(|| self.begin(tally, rng))?;
        }
        if let Some(arm) = self.stale {
            self.ranking.set(arm, key(&self.index, arm, tally));
        }
        self.stale = Some(self.ranking.winner().0);
        self.stale.map(Choice::once)
    }

    #[inline]
    fn observe(&mut self, arm: usize, tally: &Tally, _: &mut SearchRng) {
        if arm < self.ranking.arms() {
            self.stale.take_if(|stale| *stale == arm);
            self.ranking.set(arm, key(&self.index, arm, tally));
        }
    }

    fn validate(&self, tally: &Tally) -> Result<()> {
        if self.ranking.arms() == 0 {
            return Ok(());
        }
        self.ranking
            .validate_field(tally.arms(), |arm| tally.is_active(arm))?;
        let known = self.stale.is_none_or(|arm| arm < tally.arms());
        require_intact(known, "the last arm chosen is unknown")
    }
}
