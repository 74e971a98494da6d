//! How often `with_confidence` errs on drifting traffic, and what the drift costs it in pulls.

mod support;
#[path = "../tests/race/traffic.rs"]
mod traffic;

use bestarm::prelude::*;
use bestarm::strategy::{Strategy, sampling::TopTwoSampling, stopping::EvidenceRule};
use traffic::{CURVES, Traffic};

const DELTA: f64 = 0.05;

/// Epsilon, as a part of the rate.
const TOLERANCE: f64 = 0.02;

/// What multiplies every rate, given the seed and the hour.
type Curves<'a> = &'a (dyn Fn(u64, usize) -> f64 + Sync);

/// The pulls of each run, and the percentages of runs that certified an arm and a wrong one.
fn measure(runs: u64, run: impl Fn(u64) -> Outcome) -> (Summary, f64, f64) {
    let outcomes: Vec<Outcome> = (0..runs).map(run).collect();
    let pulls: Vec<f64> = outcomes.iter().map(|it| it.pulls() as f64).collect();
    let winners = outcomes.iter().filter_map(Outcome::certified);
    let [certified, wrong] = [
        winners.clone().count(),
        winners.filter(|&arm| arm > 0).count(),
    ]
    .map(|count| 100.0 * count as f64 / runs as f64);
    (Summary::of(&pulls).unwrap(), certified, wrong)
}

fn main() {
    let real = support::drift_curves();
    println!(
        "| Arms, rate, visitors a day | Curve | Wrong | Certified in 28 days | Pulls | Over no drift | Wrong under the rule on totals |"
    );
    for (arms, rate, visitors_a_day, runs) in [(4, 0.05, 96_000, 112), (10, 0.3, 9_600, 280)] {
        let traffic = Traffic {
            arms,
            rate,
            lift: 0.05,
            visitors_a_day,
        };
        let mut steady = None;
        let mut print = |name: &str, curves: Curves| {
            let race = with_confidence(DELTA).epsilon(TOLERANCE * rate);
            let (pulls, certified, wrong) = measure(runs, |seed| {
                traffic.serve(race, &|hour| curves(seed, hour), seed)
            });
            let (.., fooled) = measure(runs / 2, |seed| {
                let rule = EvidenceRule::new(DELTA).epsilon(TOLERANCE * rate);
                traffic.serve(
                    Strategy::new(TopTwoSampling::new(), rule),
                    &|hour| curves(seed, hour),
                    seed,
                )
            });
            let (mean, error) = (pulls.mean(), (pulls.variance() / runs as f64).sqrt());
            let ratio = mean / *steady.get_or_insert(mean);
            println!(
                "| {arms}, {rate}, {visitors_a_day} | {name} | {wrong:.1}% | {certified:.0}% | {mean:.0} ± {error:.0} | {ratio:.2} | {fooled:.0}% |"
            );
        };
        for (name, curve) in CURVES {
            print(name, &|_, hour| curve(hour));
        }
        if !real.is_empty() {
            print("real", &|seed, hour| {
                let curve = &real[seed as usize % real.len()];
                curve[hour / 24 % curve.len()]
            });
        }
    }
}
