//! False certificates, on the instances where they are likeliest.

use crate::algorithms::{goal, proven};
use crate::support::{assert_rate_at_most, rng, significantly_above};
use bestarm::arm::Finite;
use bestarm::concentration::iterated_log_radius;
use bestarm::instance::Simulated;
use bestarm::prelude::*;
use bestarm::strategy::sampling::RoundRobin;
use bestarm::strategy::{StoppingRule, Strategy, Tally};
use bestarm::{Guarantee, Result};
use rand::RngExt;

const TRIALS: u64 = 200;

/// The runs that certify a wrong arm, and the runs that certify any.
fn certificates(
    algorithm: impl Algorithm,
    instance: &mut impl Simulated,
    goal: Guarantee,
    trials: u64,
) -> (u64, u64) {
    let means = instance.true_means().unwrap();
    let mut ranked = means.clone();
    ranked.sort_by(|a, b| b.total_cmp(a));
    let is_wrong = |&arm: &usize| means[arm] < ranked[goal.rank - 1] - goal.epsilon;
    let (mut runner, mut rng, mut wrong, mut certified) = (Runner::new(algorithm), rng(7), 0, 0);
    for _ in 0..trials {
        let outcome = runner.run(instance, &mut rng).unwrap();
        if let Some(promise) = outcome.guarantee() {
            assert_eq!(promise, goal);
            certified += 1;
            wrong += u64::from(outcome.selected().iter().any(is_wrong));
        }
    }
    (wrong, certified)
}

/// Holds every proven algorithm to `delta`. With a tolerance, each also has to certify.
fn assert_valid(mut instance: impl Simulated, epsilon: f64, rank: usize, cap: u64) {
    for delta in [0.2, 0.01] {
        let goal = goal(delta, epsilon, rank);
        for (name, algorithm) in proven(goal, cap) {
            let (wrong, certified) = certificates(algorithm, &mut instance, goal, TRIALS);
            println!("{name} at {delta}: {wrong} wrong of {certified}");
            assert_rate_at_most(wrong, TRIALS, delta);
            assert!(epsilon == 0.0 || certified > TRIALS / 2);
        }
    }
}

fn near_tie() -> impl Simulated {
    Bandit::gaussian(&[1.0, 0.99, 0.0], 1.0).unwrap()
}

#[test]
fn on_near_ties() {
    assert_valid(near_tie(), 0.0, 1, 1_000);
    assert_valid(Bandit::bernoulli(&[0.5, 0.501]).unwrap(), 0.0, 1, 500);
    assert_valid(
        Bandit::bernoulli(&[0.9, 0.5, 0.501, 0.1]).unwrap(),
        0.0,
        2,
        500,
    );
}

#[test]
fn on_arms_barely_worse_than_epsilon() {
    assert_valid(
        Bandit::bernoulli(&[0.349, 0.349, 0.65, 0.349]).unwrap(),
        0.3,
        1,
        10_000,
    );
    assert_valid(
        Bandit::gaussian(&[0.0, 1.001, 0.0, 1.001, 0.0], 1.0).unwrap(),
        1.0,
        2,
        10_000,
    );
}

/// The better arm usually shows nothing but zeros for a long time, and the other never varies.
#[test]
fn on_skewed_rewards_with_no_observed_variance() {
    let arms = |constant: f64, odds: u64| {
        let arms = [vec![(constant, 1)], vec![(0.0, odds), (1.0, 1)]];
        Bandit::replay(
            arms.map(|counts| Finite::from_counts(counts).unwrap())
                .into(),
        )
        .unwrap()
    };
    assert_valid(arms(0.009, 99), 0.0, 1, 500);
    assert_valid(arms(0.049, 3), 0.2, 1, 10_000);
}

/// Algorithm 2 of Stephens (2022) as printed: it compares the best mean with the worst.
#[derive(Clone)]
struct AsPrinted(f64, [usize; 1]);

impl<P> StoppingRule<P> for AsPrinted {
    fn guarantee(&self) -> Guarantee {
        Guarantee::best_arm(self.0)
    }

    fn prepare(&mut self, _: &Tally) -> Result<()> {
        Ok(())
    }

    fn check(&mut self, arm: usize, tally: &Tally, _: &P) -> Option<&[usize]> {
        let mean = |arm: usize| tally.rewards(arm).mean();
        let mut ranked = tally.active().to_vec();
        ranked.sort_by(|&a, &b| mean(b).total_cmp(&mean(a)));
        let level = self.0 / (2 * tally.arms()) as f64;
        let radius = iterated_log_radius(tally.rewards(arm).count(), level, 1.0).ok()?;
        let round_is_over = tally.total_told().is_multiple_of(tally.arms() as u64);
        self.1 = [ranked[0]];
        (round_is_over && mean(ranked[0]) - mean(*ranked.last()?) > 2.0 * radius).then_some(&self.1)
    }
}

#[test]
fn uniform_exploration_as_printed_is_not_valid() {
    for delta in [0.2, 0.01] {
        let printed = Strategy::new(RoundRobin::new(), AsPrinted(delta, [0])).max_pulls(1_000);
        let (wrong, _) = certificates(printed, &mut near_tie(), goal(delta, 0.0, 1), TRIALS);
        println!("as printed at {delta}: {wrong} wrong");
        assert!(significantly_above(wrong, TRIALS, delta), "{wrong}");
    }
}

#[test]
fn heuristic_lil_ucb_is_not_valid() {
    let (goal, trials) = (goal(0.001, 0.0, 1), 50_000);
    let mut arms = Bandit::gaussian(&[0.01, 0.0], 1.0).unwrap();
    let heuristic = LilUcb::new(goal.delta).heuristic().max_pulls(400);
    let (wrong, _) = certificates(heuristic, &mut arms, goal, trials);
    println!("heuristic lil'UCB: {wrong} wrong");
    assert!(significantly_above(wrong, trials, goal.delta), "{wrong}");
}

/// As printed, it returns the most pulled arm, and of two arms that is always the first.
#[test]
fn median_elimination_returns_its_last_survivor() {
    let mut coins = Bandit::bernoulli(&[0.2, 0.8]).unwrap();
    let outcome = MedianElimination::new(0.05)
        .epsilon(0.1)
        .run(&mut coins, &mut rng(1))
        .unwrap();
    assert_eq!(
        (outcome.counts(), outcome.certified()),
        (vec![7_660; 2], Some(1))
    );
}

#[test]
fn subsampling_finds_one_of_the_top_arms() {
    let mut means = [0.399; 200];
    means[190..].fill(0.5);
    let mut coins = Bandit::bernoulli(&means).unwrap();
    let subsampling = SubsamplingMedianElimination::new(0.2, 10).epsilon(0.1);
    let (wrong, certified) = certificates(subsampling, &mut coins, goal(0.2, 0.1, 10), 2_000);
    assert_eq!(certified, 2_000);
    // It errs when all 47 draws miss the top.
    crate::support::assert_rate(wrong, 2_000, 0.95_f64.powi(47));
}

/// Pulls are chosen on stale results, which matters most to the proof of lil'UCB.
#[test]
fn with_many_results_outstanding() {
    let means = [0.5, 0.501];
    for (name, algorithm) in crate::algorithms::sequential(goal(0.05, 0.0, 1), 600) {
        let mut wrong = 0;
        for seed in 0..TRIALS / 2 {
            let mut study = Study::new(&algorithm, Problem::binary(2), seed).unwrap();
            let (mut rng, mut batch) = (rng(seed), 2);
            while !study.is_done() {
                for ticket in study.ask_many(batch) {
                    study
                        .tell(ticket, rng.random_bool(means[ticket.arm()]))
                        .unwrap();
                }
                batch *= 16;
            }
            wrong += u64::from(study.outcome().certified() == Some(0));
        }
        println!("{name}: {wrong} wrong");
        assert_rate_at_most(wrong, TRIALS / 2, 0.05);
    }
}
