//! The mean pulls that the published fixed-confidence algorithms take to a certificate.

mod support;

use bestarm::algorithm::AnyAlgorithm;
use bestarm::instance::Simulated;
use bestarm::prelude::*;
use bestarm::simulation::{Estimate, MonteCarlo};
use bestarm::strategy::stopping::Threshold;
use support::{MU1, MU2, alpha};

const DELTA: f64 = 0.1;

fn algorithms() -> [(&'static str, AnyAlgorithm); 10] {
    let (tracking, unlimited) = (TrackAndStop::new(DELTA), bestarm::MAX_PULLS);
    [
        (
            "Exponential-Gap Elimination",
            ExponentialGapElimination::new(DELTA)
                .max_pulls(unlimited)
                .boxed(),
        ),
        (
            "uniform exploration",
            UniformExploration::new(DELTA).boxed(),
        ),
        (
            "successive elimination",
            SuccessiveElimination::new(DELTA).boxed(),
        ),
        ("lil'UCB", LilUcb::new(DELTA).boxed()),
        ("LUCB", Lucb::new(DELTA).boxed()),
        ("Track-and-Stop", tracking.boxed()),
        (
            "Track-and-Stop, mixture threshold",
            tracking.threshold(Threshold::Mixture).boxed(),
        ),
        ("heuristic lil'UCB", LilUcb::new(DELTA).heuristic().boxed()),
        ("heuristic LUCB", Lucb::new(DELTA).heuristic().boxed()),
        ("heuristic Track-and-Stop", tracking.heuristic().boxed()),
    ]
}

fn main() {
    /// About 30 million pulls' worth of runs, from 100 to 10,000 of them.
    fn cell(algorithm: &AnyAlgorithm, instance: &(impl Simulated + Clone + Send + Sync)) -> String {
        let pulls = |trials: u64| -> Estimate {
            let results = MonteCarlo::new(trials).run(algorithm, instance).unwrap();
            assert_eq!(results.capped().hits(), 0);
            results.pulls()
        };
        let Estimate {
            mean,
            standard_error,
        } = pulls(((3e7 / pulls(8).mean) as u64).clamp(100, 10_000));
        format!("{mean:.0} ± {standard_error:.0}")
    }
    println!("| Algorithm | mu1 | mu2 | alpha(10) | alpha(100) |\n|---|---|---|---|---|");
    for (name, algorithm) in &algorithms() {
        let coins =
            [&MU1[..], &MU2].map(|means| cell(algorithm, &Bandit::bernoulli(means).unwrap()));
        let normal = [10, 100].map(|arms| cell(algorithm, &alpha(arms)));
        println!("| {name} | {} |", [coins, normal].concat().join(" | "));
    }
}
