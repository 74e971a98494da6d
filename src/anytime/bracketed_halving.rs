//! Halving over growing random brackets.

use super::doubling::{Doubling, DoublingSearch};
use crate::algorithm::{Algorithm, AnytimeAlgo, DEFAULT_MAX_PULLS, inherent_run};
use crate::concentration::{LogProbability, kl};
use crate::elimination::Schedule;
use crate::error::{Result, check_rank};
use crate::instance::Setting;
use crate::numeric::log_add_exp;

/// Runs Sequential Halving on budgets of 64, 128, 256 and so on, each time on as many random arms
/// as the budget can afford, and recommends the winner of the last finished pass.
///
/// It finds a good arm when there are more arms than pulls, and needs no reward model. Once a
/// pass can afford every arm, it works as [`AnytimeHalving`](crate::AnytimeHalving) does. With a
/// known budget of several pulls an arm, [`with_budget`](crate::with_budget) is more accurate.
///
/// # Guarantee
/// On `sigma`-subgaussian arms, [`good_arm_bound`](Self::good_arm_bound) bounds the chance of
/// ending well below the m-th best arm, at any stopping point that does not depend on the
/// rewards. While passes leave arms out they begin with one pull an arm, so until then the bound
/// says something only if the tolerance is several times `sigma`.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// // One arm in ten is good, and there are pulls for one arm in 25.
/// let mut arms = from_fn(100_000, |arm| arm % 10 == 0);
/// let outcome = BracketedHalving::new().max_pulls(4_000).run(&mut arms, &mut rand::rng())?;
/// assert_eq!(outcome.best() % 10, 0);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// O(n) memory and start-up time, then about two batches for each arm of each pass.
///
/// # Source
/// The brackets follow Stephens (2022), Algorithm 6, and the passes Algorithm 9. The combination
/// is this crate's own, and [`good_arm_bound`](Self::good_arm_bound) gives its proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BracketedHalving(Doubling);

impl BracketedHalving {
    /// It runs until it is stopped, or for about [`DEFAULT_MAX_PULLS`].
    pub fn new() -> Self {
        Self(Doubling {
            starts_small: true,
            max_pulls: DEFAULT_MAX_PULLS,
        })
    }

    /// Spends at most this many pulls, at least 2. The last pass grows to take what another
    /// could not finish on.
    #[must_use]
    pub fn max_pulls(self, max_pulls: u64) -> Self {
        Self(Doubling {
            max_pulls,
            ..self.0
        })
    }

    inherent_run!(Instance);

    /// The schedule of the pass whose winner is recommended after `pulls` pulls. Its number of
    /// arms is the size of the bracket.
    ///
    /// # Errors
    /// If a run on `arms` arms could not start, or no pass has finished by then.
    pub fn schedule_after(&self, arms: usize, pulls: u64) -> Result<Schedule> {
        self.0.last_finished(arms, pulls)
    }

    /// Bounds the chance that, after `pulls` pulls, the recommended arm is `epsilon` or more
    /// below the `rank`-th best of `arms` arms, whatever their means.
    ///
    /// A bracket of `k` arms is a uniform subset, drawn before any reward. By Hoeffding's bound
    /// for sampling without replacement, it holds fewer than `g` of the top `rank` arms with
    /// probability at most `exp(-k kl((g - 1) / k, rank / arms))`, if `g - 1 < k rank / arms`.
    /// Otherwise its `g`-th best arm is among them, and [`Schedule::good_arm_bound`] at rank `g`
    /// applies. The result is the least sum of the two over a grid of `g`.
    ///
    /// # Errors
    /// Unless `rank` is from 1 to `arms`, and `epsilon` and `sigma` are positive; or as for
    /// [`schedule_after`](Self::schedule_after).
    pub fn good_arm_bound(
        &self,
        arms: usize,
        pulls: u64,
        rank: usize,
        epsilon: f64,
        sigma: f64,
    ) -> Result<LogProbability> {
        let schedule = self.schedule_after(arms, pulls)?;
        check_rank("rank", rank, arms)?;
        if schedule.arms() == arms {
            return schedule.good_arm_bound(rank, epsilon, sigma);
        }
        let (size, share) = (schedule.arms() as f64, rank as f64 / arms as f64);
        let (mut good, mut ln_least) = ((size * share).ceil() as usize, 0.0_f64);
        while good > 0 {
            let ln_too_few = -size * kl((good - 1) as f64 / size, share);
            let ln_fall = schedule.good_arm_bound(good, epsilon, sigma)?.ln();
            ln_least = ln_least.min(log_add_exp(ln_too_few, ln_fall));
            good -= good.div_ceil(16);
        }
        Ok(LogProbability::from_ln(ln_least))
    }
}

impl Default for BracketedHalving {
    fn default() -> Self {
        Self::new()
    }
}

impl Algorithm for BracketedHalving {
    type Search = DoublingSearch;

    fn start(&self, setting: Setting, seed: u64) -> Result<DoublingSearch> {
        DoublingSearch::start(self.0, setting, seed)
    }
}

impl AnytimeAlgo for BracketedHalving {}
