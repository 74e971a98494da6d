//! The instances and the clocks that the benchmarks share.
#![allow(dead_code, reason = "each benchmark uses a part")]

#[path = "../../examples/support/counts.rs"]
mod counts;

use bestarm::Bandit;
use bestarm::arm::{Finite, Gaussian};
use bestarm::theory::families::polynomial_gaps;
use criterion::Criterion;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rand_distr::StandardNormal;
use std::hint::black_box;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub const MU1: [f64; 4] = [0.5, 0.45, 0.43, 0.4];
pub const MU2: [f64; 5] = [0.3, 0.21, 0.2, 0.19, 0.18];

const STRETCH: Duration = Duration::from_millis(10);
const STRETCHES: u32 = 5;

pub fn rng(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// Gaussian arms with sigma 0.5 and means 1 - (i/n)^0.6.
pub fn alpha(arms: usize) -> Bandit<Gaussian> {
    Bandit::gaussian(&polynomial_gaps(arms, 1.0, 1.0, 0.6).unwrap(), 0.5).unwrap()
}

/// A file in the folder that `BESTARM_DATA` names, if that is set.
pub fn data_file(name: &str) -> Option<PathBuf> {
    std::env::var_os("BESTARM_DATA").map(|folder| PathBuf::from(folder).join(name))
}

/// A replay of the real rewards in `<stem>.csv`, if `BESTARM_DATA` is set.
pub fn real(stem: &str) -> Option<Bandit<Finite>> {
    data_file(&format!("{stem}.csv")).map(|path| counts::read(&path).unwrap().bandit)
}

/// The daily multipliers of real experiments, if `BESTARM_DATA` is set.
pub fn drift_curves() -> Vec<Vec<f64>> {
    let mut curves: Vec<Vec<f64>> = Vec::new();
    if let Some(path) = data_file("drift/asos_daily.csv") {
        for row in csv::Reader::from_path(path).unwrap().into_deserialize() {
            let (curve, _day, multiplier): (usize, usize, f64) = row.unwrap();
            curves.resize(curves.len().max(curve + 1), Vec::new());
            curves[curve].push(multiplier);
        }
    }
    curves
}

/// Criterion with short measurements, which its command line can lengthen.
pub fn criterion() -> Criterion {
    Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .sample_size(20)
        .nresamples(2_000)
}

/// The seconds of processor time that this thread has used. Unlike the wall clock, it stands
/// still while other programs run. Systems that do not report it get the wall clock.
fn thread_seconds() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    // The kernel brings the figure up to date when the thread gives way.
    std::thread::yield_now();
    let statistics = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    match statistics.split(' ').next().map(str::parse::<f64>) {
        Some(Ok(nanoseconds)) => nanoseconds / 1e9,
        _ => START.elapsed().as_secs_f64(),
    }
}

/// The result of one call of `work`, and its nanoseconds on this thread. Reading the clock takes
/// some microseconds, so `work` should take a millisecond or more.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = thread_seconds();
    let result = black_box(work());
    (result, (thread_seconds() - start) * 1e9)
}

/// The nanoseconds for each unit, such as a pull, of `work`, which returns how many it did. It is
/// the least of several stretches, since a disturbance only ever adds time.
pub fn nanoseconds_each(mut work: impl FnMut() -> u64) -> f64 {
    let stretch = |_: u32| -> f64 {
        let (units, nanoseconds) = timed(|| {
            let (start, mut units, mut calls) = (Instant::now(), 0, 1);
            while start.elapsed() < STRETCH {
                units += (0..calls).map(|_| work()).sum::<u64>();
                calls += calls / 2 + 1;
            }
            units
        });
        nanoseconds / units as f64
    };
    (0..STRETCHES).map(stretch).fold(f64::INFINITY, f64::min)
}

/// One standard normal reward, in a call of its own, because inlining and the caller's loop
/// change its time severalfold.
#[inline(never)]
pub fn draw(rng: &mut Xoshiro256PlusPlus) -> f64 {
    rng.sample(StandardNormal)
}
