//! Seeded generators and exact binomial tests, shared by the test binaries.
#![allow(dead_code, reason = "each test binary uses a part")]

use proptest::test_runner::{Config, RngSeed};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};
use statrs::distribution::{Binomial, DiscreteCDF};

/// The chance that one statistical check rejects correct code.
pub const LEVEL: f64 = 1e-7;

pub fn rng(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// A seeded `proptest` configuration.
pub fn cases(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Whether `hits` in `trials` is too many for a true rate of at most `rate`.
pub fn significantly_above(hits: u64, trials: u64, rate: f64) -> bool {
    hits > 0 && Binomial::new(rate, trials).unwrap().sf(hits - 1) < LEVEL
}

/// Whether `hits` in `trials` is too few for a true rate of at least `rate`.
pub fn significantly_below(hits: u64, trials: u64, rate: f64) -> bool {
    Binomial::new(rate, trials).unwrap().cdf(hits) < LEVEL
}

#[track_caller]
pub fn assert_rate_at_most(hits: u64, trials: u64, bound: f64) {
    assert!(
        significantly_above(trials, trials, bound),
        "{trials} trials could never refute a bound of {bound}"
    );
    assert!(
        !significantly_above(hits, trials, bound),
        "{hits} of {trials} is above {bound}"
    );
}

#[track_caller]
pub fn assert_rate_at_least(hits: u64, trials: u64, bound: f64) {
    assert_rate_at_most(trials - hits, trials, 1.0 - bound);
}

#[track_caller]
pub fn assert_rate(hits: u64, trials: u64, rate: f64) {
    assert!(
        !significantly_above(hits, trials, rate) && !significantly_below(hits, trials, rate),
        "{hits} of {trials} is not a rate of {rate}"
    );
}
