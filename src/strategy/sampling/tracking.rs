//! Following the optimal allocation of the sample means.

use crate::algorithm::SearchRng;
use crate::complexity::AllocationSolver;
use crate::concentration::RewardFamily;
use crate::error::Result;
use crate::strategy::{Choice, SamplingPolicy, Tally, Tournament};

/// The solver's last step is at most this, which leaves the weights within about 0.3%.
const TOLERANCE: f64 = 0.03;

/// A solution serves for one more pull for every so many arms, and for every so many pulls so far.
const ARMS_PER_REUSE: u64 = 8;
const PULLS_PER_REUSE: u64 = 256;

/// The sampling policy of [`TrackAndStop`](crate::TrackAndStop), known as D-tracking.
///
/// After t pulls it pulls the least pulled arm if that has at most √t. Otherwise it pulls the
/// arm furthest behind its share of the [optimal
/// allocation](crate::complexity::Gaps::optimal_allocation) for the sample means: the Bernoulli
/// one for rewards in a range, and the normal one for subgaussian rewards. If the stopping rule
/// has a tolerance, it allocates as if the leader's mean were higher by that much, which for
/// normal rewards is the optimal way to certify the leader. It is made for the one best arm.
///
/// Solving takes linear time, so one solution serves for the next 1 + n/8 + t/256 pulls, with
/// the shares taken at the last of them.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(remote = "Self"))]
pub struct Tracking {
    solves_every_pull: bool,
    #[cfg_attr(feature = "serde", serde(with = "crate::saving::cache"))]
    tracker: Tracker,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Tracker {
    /// No arm has fewer pulls than this, and those before `place` in the tally's order have more.
    fewest: u64,
    place: usize,
    solver: AllocationSolver,
    /// The last total of pulls that the solution serves for.
    horizon: u64,
    /// The arms by their share of the horizon, less their pulls.
    deficits: Tournament,
    /// The means in the tally's order, and then the deficits by arm.
    #[cfg_attr(feature = "serde", serde(skip))]
    scratch: Vec<f64>,
}

impl Tracking {
    /// The policy.
    pub fn new() -> Self {
        Self::default()
    }

    /// Solves before every pull, as the paper does. A pull then takes linear time.
    #[must_use]
    pub fn solve_every_pull(self) -> Self {
        Self {
            solves_every_pull: true,
            ..self
        }
    }
}

impl Tracker {
    /// The least pulled arm, if it has at most √t pulls. Each pass over the arms is paid for by
    /// one more pull of every arm.
    #[inline]
    fn starved_arm(&mut self, tally: &Tally) -> Option<usize> {
        while self.fewest.saturating_mul(self.fewest) <= tally.total_asked() {
            match tally.active().get(self.place) {
                Some(&arm) if tally.asked(arm) <= self.fewest => return Some(arm),
                Some(_) => self.place += 1,
                None => {
                    let counts = tally.active().iter().map(|&arm| tally.asked(arm));
                    (self.fewest, self.place) = (counts.min()?, 0);
                }
            }
        }
        None
    }

    fn solve(&mut self, is_for_one_pull: bool, tally: &Tally) {
        // The weights of normal arms depend on neither their offset nor their scale.
        let (family, origin, width, (least, most)) =
            match tally.setting().model().and_then(|model| model.range()) {
                Some((low, high)) => (RewardFamily::Bernoulli, low, high - low, (0.0, 1.0)),
                None => (
                    RewardFamily::Gaussian { sigma: 1.0 },
                    tally.best_mean(),
                    1.0,
                    (f64::MIN, f64::MAX),
                ),
            };
        let scaled = |mean: f64| -> f64 { (mean / width).max(least).min(most) };
        let (active, means) = (tally.active(), &mut self.scratch);
        means.clear();
        means.extend(
            active
                .iter()
                .map(|&arm| scaled(tally.rewards(arm).mean_above(origin))),
        );
        if tally.epsilon() > 0.0
            && let Some(leader) = means.iter_mut().max_by(|a, b| a.total_cmp(b))
        {
            *leader = (*leader + tally.epsilon() / width).min(most);
        }
        self.solver.solve(family, means, TOLERANCE);

        let pulls = tally.total_asked();
        let reuses = active.len() as u64 / ARMS_PER_REUSE + pulls / PULLS_PER_REUSE;
        self.horizon = pulls + if is_for_one_pull { 0 } else { reuses };
        let deficits = means;
        deficits.clear();
        deficits.resize(tally.arms(), Tournament::OUT);
        for (&arm, weight) in active.iter().zip(self.solver.weights()) {
            deficits[arm] =
                Tournament::in_play(self.horizon as f64 * weight - tally.asked(arm) as f64);
        }
        self.deficits.rekey(|arm| deficits[arm]);
    }
}

impl SamplingPolicy for Tracking {
    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        tally
            .setting()
            .require_sigma("tracking the optimal allocation")?;
        if self.tracker.scratch.capacity() < tally.arms() {
            self.tracker.scratch = Vec::with_capacity(tally.arms());
            self.tracker.solver = AllocationSolver::new(self.tracker.scratch.capacity());
        }
        Ok(())
    }

    fn begin(&mut self, tally: &Tally, rng: &mut SearchRng) {
        (
            self.tracker.fewest,
            self.tracker.place,
            self.tracker.horizon,
        ) = (0, 0, 0);
        self.tracker.solver.reset();
        let key = |arm: usize| -> f64 {
            if tally.is_active(arm) {
                0.0
            } else {
                Tournament::OUT
            }
        };
        self.tracker.deficits.rebuild(tally.arms(), rng, key);
    }

    #[inline]
    fn choose(&mut self, tally: &Tally, _: u64, rng: &mut SearchRng) -> Option<Choice> {
        if self.tracker.deficits.arms() != tally.arms() {
            tally.is_warm().then(|| self.begin(tally, rng))?;
        }
        let starved = self.tracker.starved_arm(tally);
        if starved.is_none() && tally.total_asked() > self.tracker.horizon {
            self.tracker.solve(self.solves_every_pull, tally);
        }
        let arm = starved.unwrap_or(self.tracker.deficits.winner().0);
        if tally.total_asked() < self.tracker.horizon {
            self.tracker.deficits.set(
                arm,
                Tournament::in_play(self.tracker.deficits.key(arm) - 1.0),
            );
        }
        Some(Choice::once(arm))
    }

    fn validate(&self, tally: &Tally) -> Result<()> {
        if self.tracker.deficits.arms() == 0 {
            return Ok(());
        }
        self.tracker
            .deficits
            .validate_field(tally.arms(), |arm| tally.is_active(arm))
    }
}
