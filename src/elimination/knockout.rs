//! A set of arms on its way through a schedule.

use super::select::{self, keep_highest};
use super::{Schedule, Sweeps};
use crate::algorithm::{Pull, SearchRng, Step};
use crate::error::{MAX_MAGNITUDE, MAX_PULLS, Result, require_intact};
use crate::stats::Summary;
use rand::{Rng, RngExt};

/// The engine of every elimination. It knows nothing of arms outside the knockout.
///
/// Fill in [`Self::schedule_mut`], [`Self::enter`] the arms and [`Self::begin`]. Then ask and
/// tell, and [`Self::cut`] whenever a round is complete.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Knockout {
    schedule: Schedule,
    entries: Vec<Entry>,
    round: usize,
    /// The entry whose turn it is for a batch.
    cursor: usize,
    /// This round's pulls that have not been asked for, and that have not been told.
    unasked: u64,
    untold: u64,
    has_retired: bool,
    #[cfg_attr(
        feature = "serde",
        serde(default, deserialize_with = "crate::saving::version_1::added")
    )]
    sweeps: Sweeps,
    #[cfg_attr(feature = "serde", serde(skip))]
    scratch: Vec<f64>,
    #[cfg_attr(feature = "serde", serde(skip))]
    tallies: Vec<(usize, Summary)>,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Entry {
    arm: usize,
    unasked: u64,
    /// Survivors have equal counts, so their sums rank as their means do.
    score: f64,
    /// What rounding has dropped from `score`. Under a large offset that can exceed the gaps.
    lost: f64,
}

impl Entry {
    /// Kahan's compensated addition.
    #[inline]
    fn add(&mut self, sum: f64) {
        if self.score != RETIRED {
            let (before, addend) = (self.score, sum + self.lost);
            self.score += addend;
            self.lost = addend - (self.score - before);
        }
    }
}

const RETIRED: f64 = f64::NEG_INFINITY;
const LARGEST_SUM: f64 = 2.0 * MAX_MAGNITUDE * MAX_PULLS as f64;

impl Default for Knockout {
    #[inline]
    fn default() -> Self {
        Self {
            schedule: Schedule::blank(),
            entries: Vec::new(),
            round: 0,
            cursor: 0,
            unasked: 0,
            untold: 0,
            has_retired: false,
            scratch: Vec::new(),
            sweeps: Sweeps::default(),
            tallies: Vec::new(),
        }
    }
}

impl Knockout {
    pub(crate) fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    #[inline]
    pub(crate) fn schedule_mut(&mut self) -> &mut Schedule {
        &mut self.schedule
    }

    /// Replaces the entrants. An arm that is listed twice competes twice.
    #[inline]
    pub(crate) fn enter(&mut self, arms: impl Iterator<Item = usize>) {
        self.entries.clear();
        self.entries.extend(arms.map(|arm| Entry {
            arm,
            unasked: 0,
            score: 0.0,
            lost: 0.0,
        }));
        self.has_retired = false;
    }

    /// Makes room for single pulls of `arms` arms, which otherwise allocate at the first.
    pub(crate) fn reserve(&mut self, arms: usize) {
        self.sweeps.reserve(arms);
        self.tallies.clear();
        self.tallies.reserve(arms);
    }

    /// Opens the first round. Entrants beyond the schedule's number are dropped, lowest score
    /// first.
    #[inline]
    pub(crate) fn begin(&mut self, rng: &mut SearchRng) {
        select::reserve(&mut self.scratch, self.entries.len());
        self.open(0, rng);
        // A run that is stopped in its first round should not favour the first arms.
        self.cursor = rng.random_range(0..self.entries.len().max(1));
        self.sweeps.reseed(rng.next_u64());
    }

    /// Drops the worst arms of a complete round, and opens the next.
    #[inline]
    pub(crate) fn cut(&mut self, rng: &mut SearchRng) {
        self.open(self.round + 1, rng);
    }

    fn open(&mut self, round: usize, rng: &mut SearchRng) {
        if self.has_retired {
            self.entries.retain(|entry| entry.score != RETIRED);
        }
        let keep = self.schedule.survivors_in(round);
        keep_highest(
            &mut self.entries,
            keep,
            |entry| entry.score,
            &mut self.scratch,
            rng,
        );

        let rounds = self.schedule.rounds();
        // Retirements can leave nothing to decide.
        let is_decided = self.entries.len() <= self.schedule.finalists();
        self.round = if is_decided { rounds.len() } else { round };
        let pulls = rounds.get(self.round).map_or(0, |round| round.pulls);
        let keeps_scores = self.schedule.reuses_samples() && round > 0;
        for entry in &mut self.entries {
            entry.unasked = pulls;
            if !keeps_scores {
                (entry.score, entry.lost) = (0.0, 0.0);
            }
        }
        self.unasked = pulls * self.entries.len() as u64;
        (self.untold, self.cursor) = (self.unasked, 0);
        self.sweeps.restart();
    }

    /// The number of cuts made, which is the number of rounds once the knockout is finished.
    #[inline]
    pub(crate) fn round(&self) -> usize {
        self.round
    }

    #[inline]
    pub(crate) fn is_finished(&self) -> bool {
        self.round >= self.schedule.rounds().len()
    }

    /// Whether it is time to [`Self::cut`].
    #[inline]
    pub(crate) fn round_is_complete(&self) -> bool {
        self.untold == 0 && !self.is_finished()
    }

    /// The arms still in, which are the finalists once the knockout is finished.
    #[inline]
    pub(crate) fn survivors(&self) -> impl Iterator<Item = usize> {
        self.entries
            .iter()
            .filter(|entry| entry.score != RETIRED)
            .map(|entry| entry.arm)
    }

    /// Whether an arm was retired while it was still in.
    pub(crate) fn has_retired(&self) -> bool {
        self.has_retired
    }

    /// Whether the round has pulls that have not been asked for.
    #[inline]
    pub(crate) fn has_unasked(&self) -> bool {
        self.unasked > 0
    }

    /// Single pulls come in random order. Batches are for arms that do not drift, and take turns.
    #[inline(always)]
    pub(crate) fn ask(&mut self, most: u64) -> Step {
        if self.unasked == 0 {
            return if self.is_finished() {
                Step::Done
            } else {
                Step::Wait
            };
        }
        loop {
            let slot = if most > 1 {
                self.next_in_turn()
            } else {
                self.sweeps.next(self.entries.len())
            };
            let entry = &mut self.entries[slot];
            let count = entry.unasked.min(most.max(1));
            if count > 0 {
                entry.unasked -= count;
                self.unasked -= count;
                return Step::Pull(Pull {
                    arm: entry.arm,
                    count,
                    slot,
                });
            }
        }
    }

    #[inline]
    fn next_in_turn(&mut self) -> usize {
        let slot = if self.cursor < self.entries.len() {
            self.cursor
        } else {
            0
        };
        self.cursor = slot + 1;
        slot
    }

    /// Makes the single pulls of some [whole sweeps](Self::whole_sweeps), and returns how many.
    /// `credit` gets each arm's rewards, even if `evaluate` fails.
    #[inline]
    pub(crate) fn pull_sweeps(
        &mut self,
        sweeps: u64,
        evaluate: impl FnMut(usize) -> Result<f64>,
        mut credit: impl FnMut(usize, &Summary),
    ) -> Result<u64> {
        let blank = |entry: &Entry| -> (usize, Summary) { (entry.arm, Summary::EMPTY) };
        self.tallies.clear();
        self.tallies.extend(self.entries.iter().map(blank));
        let turns = sweeps * self.entries.len() as u64;
        let result = sweep(&mut self.sweeps, turns, &mut self.tallies, evaluate);
        let mut pulls = 0;
        for (entry, (arm, rewards)) in self.entries.iter_mut().zip(&self.tallies) {
            entry.add(rewards.sum());
            entry.unasked -= rewards.count();
            pulls += rewards.count();
            if rewards.count() > 0 {
                credit(*arm, rewards);
            }
        }
        self.unasked -= pulls;
        self.untold -= pulls;
        result.map(|()| pulls)
    }

    /// How many sweeps every entry can take part in from here, within `most` pulls.
    #[inline]
    pub(crate) fn whole_sweeps(&self, most: u64) -> u64 {
        let len = self.entries.len() as u64;
        if most.min(self.unasked) < len.max(1) || !self.sweeps.is_between_sweeps(self.entries.len())
        {
            return 0;
        }
        let unasked = self.entries.iter().map(|entry| entry.unasked);
        unasked.fold(most / len, u64::min)
    }

    /// Returns false, and changes nothing, for a pull that cannot be outstanding.
    #[inline]
    pub(crate) fn tell(&mut self, pull: Pull, rewards: &Summary) -> bool {
        let is_outstanding =
            pull.count <= self.untold - self.unasked && rewards.count() <= pull.count;
        match self.entries.get_mut(pull.slot) {
            Some(entry) if entry.arm == pull.arm && is_outstanding => {
                entry.add(rewards.sum());
                self.untold -= pull.count;
                true
            }
            _ => false,
        }
    }

    /// Has the next [`Self::begin`] or [`Self::cut`] rank by `score(arm)`, which is never NaN.
    #[inline]
    pub(crate) fn rescore(&mut self, mut score: impl FnMut(usize) -> Result<f64>) -> Result<()> {
        for entry in &mut self.entries {
            entry.score = score(entry.arm)?.max(f64::MIN);
        }
        Ok(())
    }

    /// Takes arms out, which may complete the round. Their outstanding pulls must still be told.
    pub(crate) fn retire(&mut self, is_retired: impl Fn(usize) -> bool) {
        for entry in self
            .entries
            .iter_mut()
            .filter(|entry| is_retired(entry.arm))
        {
            self.unasked -= entry.unasked;
            self.untold -= entry.unasked;
            (entry.unasked, entry.score) = (0, RETIRED);
            self.has_retired = true;
        }
    }

    /// Checks loaded state, for an instance of `arms` arms, against this knockout's own
    /// outstanding pulls.
    pub(crate) fn validate(
        &self,
        arms: usize,
        outstanding: impl Iterator<Item = Pull>,
    ) -> Result<()> {
        let rounds = self.schedule.rounds();
        let fits = self.schedule.validate().is_ok()
            && self.round <= rounds.len()
            && self.entries.len() <= self.schedule.survivors_in(self.round);
        require_intact(fits, "the survivors do not fit the schedule")?;

        let pulls = rounds.get(self.round).map_or(0, |round| round.pulls);
        let is_possible = |entry: &Entry| -> bool {
            entry.arm < arms
                && entry.unasked <= pulls
                && entry.score < LARGEST_SUM
                && entry.lost.abs() < LARGEST_SUM
        };
        require_intact(
            self.entries.iter().all(is_possible),
            "a survivor's record is impossible",
        )?;

        let unasked: u64 = self.entries.iter().map(|entry| entry.unasked).sum();
        let mut untold = u128::from(unasked);
        for pull in outstanding {
            let is_entered = self
                .entries
                .get(pull.slot)
                .is_some_and(|entry| entry.arm == pull.arm);
            require_intact(is_entered, "an outstanding pull is not a survivor's")?;
            untold += u128::from(pull.count);
        }
        let adds_up = unasked == self.unasked
            && untold == self.untold.into()
            && self.untold <= pulls * self.entries.len() as u64
            && !self.round_is_complete();
        require_intact(adds_up, "the round's pulls do not add up")
    }
}

/// The loop that a cheap evaluator's time is spent in. Taking `evaluate` by value lets what it
/// borrows stay in registers.
#[inline(never)]
fn sweep(
    sweeps: &mut Sweeps,
    mut pulls: u64,
    tallies: &mut [(usize, Summary)],
    mut evaluate: impl FnMut(usize) -> Result<f64>,
) -> Result<()> {
    while pulls > 0 {
        let turns = sweeps.take(tallies.len(), pulls);
        pulls -= turns.len() as u64;
        for &slot in turns {
            let (arm, rewards) = &mut tallies[slot as usize];
            rewards.push(evaluate(*arm)?);
        }
    }
    Ok(())
}
