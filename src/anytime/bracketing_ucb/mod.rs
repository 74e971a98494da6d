//! Bracketing UCB.

mod bonus;
mod bracket;
mod search;

use crate::algorithm::{Algorithm, AnytimeAlgo, DEFAULT_MAX_PULLS, inherent_run};
use crate::concentration::{IteratedLogRadius, LogProbability};
use crate::error::{
    Error, MAX_PULLS, Result, check_arms, check_delta, check_rank, check_scale, require_condition,
};
use crate::instance::Setting;
use crate::numeric::first_integer;
use search::BracketingSearch;

/// Opens random brackets of 2, 4, 8 and more arms, runs UCB in each of them in turn, and
/// recommends the arm with the highest lower confidence bound.
///
/// It finds a good arm among very many in a time that depends on the share of good arms, not on
/// their number, and its guarantee holds at all times at once. It needs rewards of a known
/// scale; [`BracketedHalving`](crate::BracketedHalving) does not, and usually needs fewer pulls.
///
/// # Guarantee
/// On subgaussian arms, for `delta` up to 0.1 and any m and `epsilon`: with probability at least
/// `1 - 5 delta`, every recommendation from [`pull_bound`](Self::pull_bound) pulls on is less
/// than `epsilon` below the m-th best arm. It cannot tell when that time has come, so it
/// certifies nothing.
///
/// # Example
/// ```
/// use bestarm::prelude::*;
///
/// let mut arms = from_fn(100_000, |arm| arm % 4 == 0).binary();
/// let outcome = BracketingUcb::new(0.05).max_pulls(4_000).run(&mut arms, &mut rand::rng())?;
/// assert_eq!(outcome.best() % 4, 0);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// O(log n) time a pull. The l-th bracket has `min(n, 2^l)` arms and opens at pull
/// `(l - 1) 2^(l - 1)`. One of over 4,096 arms allocates then, so that a short run on very many
/// arms stays small; nothing else allocates after start-up.
///
/// # Source
/// Katz-Samuels and Jamieson (2020); Stephens (2022), Algorithm 6 and Theorem 3.15.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BracketingUcb {
    delta: f64,
    max_pulls: u64,
}

impl BracketingUcb {
    /// It runs until it is stopped, or for [`DEFAULT_MAX_PULLS`].
    pub fn new(delta: f64) -> Self {
        Self {
            delta,
            max_pulls: DEFAULT_MAX_PULLS,
        }
    }

    /// Stops after this many pulls, at least 1.
    #[must_use]
    pub fn max_pulls(self, max_pulls: u64) -> Self {
        Self { max_pulls, ..self }
    }

    inherent_run!(Modelled);

    /// Bounds the chance that any recommendation from [`pull_bound`](Self::pull_bound) on is
    /// not a good arm. It is `5 delta`.
    ///
    /// # Errors
    /// Unless `delta` is positive and at most 0.1.
    pub fn failure_bound(&self) -> Result<LogProbability> {
        let is_covered = check_delta(self.delta)? <= 0.1;
        require_condition("the bound of Bracketing UCB", is_covered, "delta <= 0.1")?;
        Ok(LogProbability::from_ln((5.0 * self.delta).ln()))
    }

    /// The pulls from which the recommendation stays less than `epsilon` below the `rank`-th best
    /// of `arms` arms, but for [`failure_bound`](Self::failure_bound). It ignores the cap.
    ///
    /// # Errors
    /// Unless `rank` is from 1 to `arms`, `epsilon` and `sigma` are positive, and the result is
    /// within [`MAX_PULLS`]; or as for `failure_bound`.
    pub fn pull_bound(&self, arms: usize, rank: usize, epsilon: f64, sigma: f64) -> Result<u64> {
        self.failure_bound()?;
        check_rank("rank", rank, check_arms(arms)?)?;
        check_scale("epsilon", epsilon)?;
        check_scale("sigma", sigma)?;

        // The first bracket that is likely to hold one of the top arms.
        let needed = (arms as f64 / rank as f64 * -self.delta.ln()).ceil() as usize;
        let number = needed.min(arms).next_power_of_two().ilog2().max(1) as usize;
        let size = bracket_size(number, arms);
        let radius = self.radius(number, size, sigma);
        first_integer(MAX_PULLS, |pulls| 4.0 * radius.at(pulls) < epsilon)
            .and_then(|pulls| time_of_turn(number, pulls.checked_mul(size as u64)?.checked_add(1)?))
            .ok_or(Error::TooLarge {
                what: "pulls",
                size: u64::MAX,
                limit: MAX_PULLS,
            })
    }

    /// The radius of the lower bounds in a bracket.
    fn radius(&self, number: usize, size: usize, sigma: f64) -> IteratedLogRadius {
        IteratedLogRadius::new(self.delta, (size * number * number) as f64, sigma)
    }
}

impl Algorithm for BracketingUcb {
    type Search = BracketingSearch;

    fn start(&self, setting: Setting, seed: u64) -> Result<BracketingSearch> {
        BracketingSearch::start(*self, setting, seed)
    }
}

impl AnytimeAlgo for BracketingUcb {}

/// No run has more brackets: the next would open after [`MAX_PULLS`].
const MOST_BRACKETS: usize = 48;

/// Brackets and pulls are both numbered from 1.
fn opening_time(number: usize) -> u64 {
    ((number as u64 - 1) << (number - 1)).max(1)
}

fn bracket_size(number: usize, arms: usize) -> usize {
    (arms as u64).min(1 << number) as usize
}

/// The pull on which bracket `number` has its `turn`-th turn, if that is within the limit.
fn time_of_turn(number: usize, mut turn: u64) -> Option<u64> {
    let (number, mut last_served) = (number as u64, 0);
    for open in 1..=MOST_BRACKETS {
        let start = opening_time(open);
        let (length, open) = (opening_time(open + 1) - start, open as u64);
        if open >= number {
            let wait = (number + open - last_served - 1) % open;
            let turns = length.saturating_sub(wait).div_ceil(open);
            if turn <= turns {
                return Some(start + wait + (turn - 1) * open).filter(|&time| time <= MAX_PULLS);
            }
            turn -= turns;
        }
        last_served = (last_served + length - 1) % open + 1;
    }
    None
}
