//! The algorithms under test, as lists.

use bestarm::Guarantee;
use bestarm::algorithm::AnyAlgorithm;
use bestarm::prelude::*;
use bestarm::strategy::Strategy;
use bestarm::strategy::sampling::RoundRobin;
use bestarm::strategy::stopping::{LikelihoodRatio, Threshold};

pub type Named = (&'static str, AnyAlgorithm);

pub fn goal(delta: f64, epsilon: f64, rank: usize) -> Guarantee {
    Guarantee::top(rank, delta, epsilon)
}

/// The proven algorithms that decide pull by pull, as far as they offer `goal`.
pub fn sequential(
    Guarantee {
        delta,
        epsilon,
        rank,
        ..
    }: Guarantee,
    cap: u64,
) -> Vec<Named> {
    let in_turn = |threshold| {
        let rule = LikelihoodRatio::new(delta)
            .epsilon(epsilon)
            .top(rank)
            .threshold(threshold);
        Strategy::new(RoundRobin::new(), rule)
            .max_pulls(cap)
            .boxed()
    };
    let uniform = UniformExploration::new(delta).epsilon(epsilon).top(rank);
    let elimination = SuccessiveElimination::new(delta).epsilon(epsilon).top(rank);
    let lucb = Lucb::new(delta).epsilon(epsilon).top(rank);
    let mut all = vec![
        ("uniform exploration", uniform.max_pulls(cap).boxed()),
        ("successive elimination", elimination.max_pulls(cap).boxed()),
        ("LUCB", lucb.max_pulls(cap).boxed()),
        ("published threshold", in_turn(Threshold::Published)),
        ("mixture threshold", in_turn(Threshold::Mixture)),
        (
            "textbook threshold",
            in_turn(Threshold::LattimoreSzepesvari),
        ),
    ];
    if rank == 1 {
        let tracking = TrackAndStop::new(delta).epsilon(epsilon).max_pulls(cap);
        all.push(("Track-and-Stop", tracking.boxed()));
    }
    if rank == 1 && epsilon == 0.0 {
        all.push(("lil'UCB", LilUcb::new(delta).max_pulls(cap).boxed()));
    }
    all
}

/// The algorithms that pull in batches, as far as they offer `goal`.
pub fn batched(
    Guarantee {
        delta,
        epsilon,
        rank,
        ..
    }: Guarantee,
    cap: u64,
) -> Vec<Named> {
    let mut all = Vec::new();
    if epsilon != 0.0 {
        let naive = NaivePac::new(delta)
            .epsilon(epsilon)
            .top(rank)
            .max_pulls(cap);
        let median = MedianElimination::new(delta).epsilon(epsilon).top(rank);
        all.push(("naive PAC", naive.boxed()));
        all.push(("pairwise naive PAC", naive.pairwise().boxed()));
        all.push(("Median Elimination", median.max_pulls(cap).boxed()));
    }
    if rank == 1 {
        let gaps = ExponentialGapElimination::new(delta).epsilon(epsilon);
        all.push(("Exponential-Gap Elimination", gaps.max_pulls(cap).boxed()));
    }
    all
}

/// Both kinds. Only the sequential ones are capped, since a simulated batch takes no time.
pub fn proven(goal: Guarantee, cap: u64) -> Vec<Named> {
    [sequential(goal, cap), batched(goal, bestarm::MAX_PULLS)].concat()
}

pub fn unproven(delta: f64, cap: u64) -> Vec<Named> {
    let lil_ucb = LilUcb::new(delta).max_pulls(cap);
    let tracking = TrackAndStop::new(delta).heuristic().max_pulls(cap);
    vec![
        ("heuristic lil'UCB", lil_ucb.heuristic().boxed()),
        ("original lil'UCB", lil_ucb.unproven_original().boxed()),
        (
            "heuristic LUCB",
            Lucb::new(delta).heuristic().max_pulls(cap).boxed(),
        ),
        ("heuristic Track-and-Stop", tracking.boxed()),
    ]
}
