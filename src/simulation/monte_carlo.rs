//! Running an algorithm many times on a simulated instance.

use super::judge::Judge;
use super::results::{Results, Totals};
use crate::algorithm::{Algorithm, Runner, SearchRng};
use crate::error::{Result, check_size, require_condition};
use crate::instance::Simulated;
use crate::numeric::lot;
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
        }
    }

    /// Sets the experiment's seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Counts an arm as right if it is within `epsilon` of the best. The default is the
    /// algorithm's own tolerance if it has one, and otherwise 0.
    #[must_use]
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self {
            epsilon: Some(epsilon),
            ..self
        }
    }

    /// Runs the trials.
    ///
    /// # Errors
    /// If there are no trials or too many, a true mean is unknown, or a run fails.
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
        let judge = Judge::new(instance, self.epsilon)?;
        let shared = Mutex::new((Totals::default(), 0, progress));

        let block_size = (end - start).div_ceil(BLOCKS);
        let new_worker = || -> (Runner<&A>, I) { (Runner::new(algorithm), instance.clone()) };
        let run_block = |(runner, instance): &mut (Runner<&A>, I), block: u64| -> Result<()> {
            let first = start + block * block_size;
            let last = end.min(first + block_size);
            let mut counted = Totals::default();
            for trial in first..last {
                let mut rng = SearchRng::seed_from_u64(lot(self.seed, trial));
                counted.record(&judge.assess(runner.run(instance, &mut rng)?));
            }
            let (totals, finished, progress) =
                &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            totals.add(&counted);
            *finished += last - first;
            progress(*finished);
            Ok(())
        };
        for_each_block((end - start).div_ceil(block_size), new_worker, run_block)?;

        let (mut totals, ..) = shared.into_inner().unwrap_or_else(PoisonError::into_inner);
        totals.experiment = judge.fingerprint(self.seed);
        totals.ranges.push(start..end);
        Ok(Results(totals))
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
