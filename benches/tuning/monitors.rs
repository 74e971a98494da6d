//! Synthetic tasks for a monitor, whose periods may be far shorter or far longer than a stake suits.

use crate::families::Task;
use bestarm::prelude::*;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use rand_distr::Binomial;

/// A run stops after this many periods, so that none can swamp a mean.
const MOST_PERIODS: usize = 60;

/// The loss is the visitors to a certificate. A `held_out` task has a smaller gap.
pub fn monitors(held_out: bool) -> Vec<Task> {
    // Arms, their rate, the best one's lift, and the visitors of the first period and of each later one.
    let rows = [
        (2, 0.1, 0.04, 15_000, 15_000),
        (2, 0.02, 0.12, 10_000, 10_000),
        (2, 0.3, 0.05, 8_000, 8_000),
        (2, 0.2, 0.1, 10_000, 10_000),
        (2, 0.2, 0.05, 200, 20_000),
        (2, 0.1, 0.05, 60_000, 10_000),
        (4, 0.1, 0.1, 10_000, 10_000),
        (4, 0.2, 0.1, 400, 20_000),
        (12, 0.05, 0.3, 10_000, 10_000),
    ];
    rows.map(|row| task(row, held_out)).into()
}

fn task((arms, rate, lift, first, later): (usize, f64, f64, u64, u64), held_out: bool) -> Task {
    let lift = if held_out { 0.7 * lift } else { lift };
    let monitor = Monitor::new(Problem::binary(arms), 0.05);
    let loss = move |seed: u64| -> f64 {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut draw =
            |trials: u64, chance: f64| rng.sample(Binomial::new(trials, chance).unwrap());
        let (mut split, mut periods, mut visitors) = (vec![1.0 / arms as f64; arms], vec![], 0);
        while periods.len() < MOST_PERIODS {
            let mut left = if periods.is_empty() { first } else { later };
            visitors += left;
            let totals = |arm: usize| -> Totals {
                let rest = split[arm..].iter().sum::<f64>().max(f64::MIN_POSITIVE);
                let count = draw(left, (split[arm] / rest).min(1.0));
                left -= count;
                let rate = if arm == 0 { rate * (1.0 + lift) } else { rate };
                Totals::binary(draw(count, rate), count)
            };
            let totals: Vec<Totals> = (0..arms).map(totals).collect();
            periods.push(PeriodTotals::new(split, totals));
            let review = monitor.review_periods(&periods).unwrap();
            if review.is_certified() {
                break;
            }
            split = review.split().to_vec();
        }
        visitors as f64
    };
    Task {
        name: format!("{arms} arms at {rate}, lift {lift:.3}, periods of {first} and then {later}"),
        arms,
        loss: Box::new(loss),
    }
}
