//! The calculator: concentration, complexity, lower bounds, hard instances and the optimiser.

mod complexity;
mod compliance;
mod concentration;
mod convex;
mod families;
mod halving_error;
mod lower_bounds;
mod oracle_game;
mod planner;
mod printed_forms;
#[path = "../support/mod.rs"]
mod support;
mod uniform;

/// Checks nine digits. The long literals given to it were computed to 30 digits with `mpmath`.
#[track_caller]
fn assert_matches(value: f64, reference: f64) {
    approx::assert_relative_eq!(value, reference, epsilon = 0.0, max_relative = 1e-9);
}

fn gaps(means: &[f64]) -> bestarm::complexity::Gaps {
    bestarm::complexity::Gaps::new(means).unwrap()
}

fn normal_tail(x: f64) -> f64 {
    bestarm::concentration::gaussian_tail(x, 1.0)
        .unwrap()
        .value()
}

fn normal_density(x: f64) -> f64 {
    (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt()
}

/// Asserts that a call fails, with a message that has these words.
#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: bestarm::Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

/// The two instances of Garivier and Kaufmann 2016.
const FOUR_COINS: [f64; 4] = [0.5, 0.45, 0.43, 0.4];
const FIVE_COINS: [f64; 5] = [0.3, 0.21, 0.2, 0.19, 0.18];
