//! Running an algorithm many times on a simulated instance.

use super::results::{Counts, Results};
use super::truth::Truth;
use crate::algorithm::{Algorithm, Runner, SearchRng};
use crate::error::{Result, check_scale, check_size, require_condition};
use crate::instance::Simulated;
use crate::numeric::lot;
use crate::outcome::Outcome;
use rand::SeedableRng;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// Trials are numbered below this.
pub const MAX_TRIALS: u64 = 1 << 40;

/// Trials are dealt to threads, and progress is reported, in at most this many blocks.
const BLOCKS: u64 = 256;

/// Measures an algorithm's errors and pulls over many runs.
///
/// Each trial has a seed of its own, made from the experiment's seed and the trial's number.
/// So the results do not depend on the number of threads, which the `rayon` feature turns on,
/// and ranges of trials can run apart and be [merged](Results::merge).
///
/// ```
/// use bestarm::prelude::*;
/// use bestarm::simulation::MonteCarlo;
///
/// let coins = Bandit::bernoulli(&[0.50, 0.45, 0.40])?;
/// let results = MonteCarlo::new(1_000).run(&SequentialHalving::new(2_000), &coins)?;
/// assert!(results.errors().interval(0.05)?.high < 0.2);
/// assert_eq!(results.pulls_quantile(0.5)?, 1_999);
/// # Ok::<(), bestarm::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct MonteCarlo {
    trials: Range<u64>,
    seed: u64,
    epsilon: Option<f64>,
    costs: Vec<f64>,
}

impl MonteCarlo {
    /// An experiment of this many trials, with seed 0.
    pub fn new(trials: u64) -> Self {
        Self::range(0..trials)
    }

    /// A part of a larger experiment: the trials with these numbers.
    pub fn range(trials: Range<u64>) -> Self {
        Self {
            trials,
            seed: 0,
            epsilon: None,
            costs: Vec::new(),
        }
    }

    /// Sets the experiment's seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Counts an arm as right if it is within `epsilon` of the best, or is left out although it
    /// clears a bar by that much. The default is the algorithm's own tolerance, or else 0.
    #[must_use]
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self {
            epsilon: Some(epsilon),
            ..self
        }
    }

    /// States what a pull of each arm costs, for [`Results::cost`]. It prices any algorithm's
    /// pulls, and tells the algorithm nothing.
    #[must_use]
    pub fn costs(self, costs: impl AsRef<[f64]>) -> Self {
        Self {
            costs: costs.as_ref().to_vec(),
            ..self
        }
    }

    /// Runs the trials.
    ///
    /// # Errors
    /// If there are no trials or too many, a true value is unknown, the costs are not one
    /// positive number for each arm, or a run fails.
    pub fn run<A, I>(&self, algorithm: &A, instance: &I) -> Result<Results>
    where
        A: Algorithm + Sync,
        I: Simulated + Clone + Sync,
    {
        self.run_with_progress(algorithm, instance, |_| {})
    }

    /// Runs the trials, and calls `progress` with the number finished, up to 256 times.
    ///
    /// # Errors
    /// As for [`Self::run`].
    pub fn run_with_progress<A, I>(
        &self,
        algorithm: &A,
        instance: &I,
        progress: impl FnMut(u64) + Send,
    ) -> Result<Results>
    where
        A: Algorithm + Sync,
        I: Simulated + Clone + Sync,
    {
        let Range { start, end } = self.trials;
        require_condition(
            "a Monte Carlo experiment",
            start < end,
            "at least one trial",
        )?;
        check_size("trials", end, MAX_TRIALS)?;
        let truth = Truth::new(instance, self.epsilon)?;
        self.check_costs(instance.problem().arms())?;
        let shared = Mutex::new((Counts::default(), 0, progress));

        let block_size = (end - start).div_ceil(BLOCKS);
        let new_worker = || -> (Runner<&A>, I) { (Runner::new(algorithm), instance.clone()) };
        let run_block = |(runner, instance): &mut (Runner<&A>, I), block: u64| -> Result<()> {
            let first = start + block * block_size;
            let last = end.min(first + block_size);
            let mut counted = Counts::default();
            for trial in first..last {
                let mut rng = SearchRng::seed_from_u64(lot(self.seed, trial));
                let outcome = runner.run(instance, &mut rng)?;
                counted.record(&truth.assess(outcome), self.cost_of(outcome));
            }
            let (counts, finished, progress) =
                &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            counts.add(&counted);
            *finished += last - first;
            progress(*finished);
            Ok(())
        };
        for_each_block((end - start).div_ceil(block_size), new_worker, run_block)?;

        let (mut counts, ..) = shared.into_inner().unwrap_or_else(PoisonError::into_inner);
        counts.experiment = truth.fingerprint(self.seed, &self.costs);
        counts.ranges.push(start..end);
        Ok(Results(counts))
    }

    fn check_costs(&self, arms: usize) -> Result<()> {
        let is_priced = self.costs.is_empty() || self.costs.len() == arms;
        require_condition("`costs`", is_priced, "one cost for each arm")?;
        (self.costs.iter()).try_for_each(|&cost| check_scale("the cost of a pull", cost).map(drop))
    }

    #[inline]
    fn cost_of(&self, outcome: &Outcome) -> Option<f64> {
        let arms = outcome.report().standings.iter().zip(&self.costs);
        let spent = arms.map(|(arm, cost)| arm.rewards.count() as f64 * cost);
        (!self.costs.is_empty()).then(|| spent.sum())
    }
}

/// Calls `run` on every block, with one worker for each thread.
fn for_each_block<W>(
    blocks: u64,
    new_worker: impl Fn() -> W + Sync,
    run: impl Fn(&mut W, u64) -> Result<()> + Sync,
) -> Result<()> {
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

    let next = AtomicU64::new(0);
    let work = |_: usize| -> Result<()> {
        let mut worker = None;
        let mut claimed = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
            .take_while(|&block| block < blocks);
        let result =
            claimed.try_for_each(|block| run(worker.get_or_insert_with(&new_worker), block));
        // After a failure, the other threads find nothing left to claim.
        result.inspect_err(|_| next.store(blocks, Relaxed))
    };
    #[cfg(feature = "rayon")]
    {
        use rayon::iter::{IntoParallelIterator, ParallelIterator};
        (0..rayon::current_num_threads())
            .into_par_iter()
            .try_for_each(work)
    }
    #[cfg(not(feature = "rayon"))]
    work(0)
}
