//! Exact binomial draws with next to no set-up.
//!
//! `rand_distr::Binomial` spends longer on set-up than a batch may take, and is biased where
//! `1 - p` rounds.

use crate::numeric::stirling_error;
use rand::{Rng, RngExt};

/// Up to here, comparing 64 trials a word is the fastest method.
const MOST_BITWISE_TRIALS: u64 = 512;

/// The rejection method's envelope holds from this mean upwards.
const LEAST_REJECTION_MEAN: f64 = 10.0;

/// The binary digits of the probability that all trials of a word compare at once.
const SHARED_DIGITS: u32 = 8;

const HALF_WORD: u32 = 32;

/// A coin that lands heads with a given probability.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Coin {
    probability: f64,
    /// The probability of the rarer side, in units of 2^-64.
    rare_digits: u64,
}

impl Coin {
    #[inline]
    pub(super) fn new(probability: f64) -> Self {
        let rare = probability.min(1.0 - probability);
        Self {
            probability,
            rare_digits: (rare * 2f64.powi(64)) as u64,
        }
    }

    pub(super) fn probability(&self) -> f64 {
        self.probability
    }

    #[inline]
    pub(super) fn toss<R: Rng + ?Sized>(&self, rng: &mut R) -> bool {
        (rng.next_u64() < self.rare_digits) != (self.probability > 0.5)
    }

    #[inline(always)]
    pub(super) fn count_heads<R: Rng + ?Sized>(&self, trials: u64, rng: &mut R) -> u64 {
        let rare = if trials <= MOST_BITWISE_TRIALS {
            bitwise(trials, self.rare_digits, rng)
        } else {
            many_trials(trials, self.probability.min(1.0 - self.probability), rng)
        };
        std::hint::select_unpredictable(self.probability > 0.5, trials - rare, rare)
    }
}

/// Compares each trial's uniform number with the probability, one binary digit at a time. A digit
/// settles a fair coin's share of the trials still open, so only their number has to be kept.
#[inline(always)]
fn bitwise<R: Rng + ?Sized>(mut open: u64, mut digits: u64, rng: &mut R) -> u64 {
    let mut successes = 0;
    while open > HALF_WORD.into() {
        let settled = fair_heads(open, rng);
        successes += settled & first_digit(digits);
        (open, digits) = (open - settled, digits << 1);
    }
    successes + few_trials(open, digits, rng)
}

/// The heads in at least one toss of a fair coin.
#[inline(always)]
fn fair_heads<R: Rng + ?Sized>(mut tosses: u64, rng: &mut R) -> u64 {
    let mut heads = 0;
    while tosses > 64 {
        heads += rng.next_u64().count_ones();
        tosses -= 64;
    }
    (heads + (rng.next_u64() >> (64 - tosses)).count_ones()).into()
}

/// For up to half a word of trials, a bit for each is quicker than counting them at every digit.
#[inline(always)]
fn few_trials<R: Rng + ?Sized>(trials: u64, digits: u64, rng: &mut R) -> u64 {
    let (mut open, mut below, mut random) = ((1_u64 << trials) - 1, 0, 0);
    for place in 0..SHARED_DIGITS {
        random = if place % 2 == 0 {
            rng.next_u64()
        } else {
            random >> HALF_WORD
        };
        let settled = random & open;
        below |= settled & first_digit(digits << place);
        open ^= settled;
    }
    let mut successes = u64::from((below as u32).count_ones());
    while open != 0 {
        open &= open - 1;
        successes += u64::from(rng.next_u64() < digits << SHARED_DIGITS);
    }
    successes
}

/// The highest bit, in every place.
#[inline(always)]
fn first_digit(digits: u64) -> u64 {
    (digits as i64 >> 63) as u64
}

#[inline(never)]
fn many_trials<R: Rng + ?Sized>(trials: u64, p: f64, rng: &mut R) -> u64 {
    let n = trials as i64 as f64;
    if n * p < LEAST_REJECTION_MEAN {
        inversion(n, p, rng)
    } else {
        transformed_rejection(n, p, rng)
    }
}

/// Walks up the distribution function from 0.
fn inversion<R: Rng + ?Sized>(n: f64, p: f64, rng: &mut R) -> u64 {
    let odds = p / (1.0 - p);
    let mass_at_zero = (n * (-p).ln_1p()).exp();
    loop {
        let (mut rest, mut mass) = (rng.random::<f64>(), mass_at_zero);
        // Only rounding carries the walk past 100, ten times the mean; then it starts again.
        for k in 0..100_u32 {
            if rest < mass {
                return k.into();
            }
            rest -= mass;
            mass *= odds * (n - f64::from(k)) / f64::from(k + 1);
        }
    }
}

/// Hörmann's BTRS (1993), for `p <= 1/2` and `n p >= 10`.
fn transformed_rejection<R: Rng + ?Sized>(n: f64, p: f64, rng: &mut R) -> u64 {
    let deviation = (n * p * (1.0 - p)).sqrt();
    let b = 1.15 + 2.53 * deviation;
    let a = -0.0873 + 0.0248 * b + 0.01 * p;
    loop {
        let (u, v) = (rng.random::<f64>() - 0.5, rng.random::<f64>());
        let margin = 0.5 - u.abs();
        let x = (2.0 * a / margin + b) * u + n * p + 0.5;
        let k = x as i64;
        if (margin >= 0.07) & (v * b <= 0.92 * b - 4.2) {
            return k as u64;
        }
        let height = v * (2.83 + 5.1 / b) * deviation / (a / (margin * margin) + b);
        if x >= 0.0 && k as f64 <= n && is_under_mass(height.ln(), k as f64, n, p) {
            return k as u64;
        }
    }
}

/// Whether `log_height` is at most log(P(k) / P(mode)).
fn is_under_mass(log_height: f64, k: f64, n: f64, p: f64) -> bool {
    let mode = ((n + 1.0) * p) as i64 as f64;
    let step = k - mode;
    // Stirling's formula, arranged so that no term is much larger than `step`.
    let log_ratio = step * (p * (n - k + 1.0) / ((1.0 - p) * (k + 1.0))).ln()
        - (mode + 0.5) * (step / (mode + 1.0)).ln_1p()
        - (n - mode + 0.5) * (-step / (n - mode + 1.0)).ln_1p()
        + (stirling_error(mode + 1.0) - stirling_error(k + 1.0))
        + (stirling_error(n - mode + 1.0) - stirling_error(n - k + 1.0));
    log_height <= log_ratio
}
