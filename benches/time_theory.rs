//! Complexities and bounds up to a million arms, and the scalar tools that hot loops use.

mod support;

use std::hint::black_box;

use bestarm::complexity::Gaps;
use bestarm::concentration::RewardFamily::{Bernoulli, Gaussian};
use bestarm::concentration::{bernoulli_kl, bernoulli_kl_upper};
use bestarm::convex::{PowerFunction, SignSearch};
use bestarm::simulation::Planner;
use bestarm::theory::families::{FlippedFamily, polynomial_gaps};
use bestarm::theory::uniform::{Shortlist, gaussian_loss};
use bestarm::theory::worst_case::{Constants, flipped_error_by_problem};
use bestarm::theory::{OracleGame, on_instance};
use bestarm::{LilUcb, SequentialHalving, SuccessiveRejects};
use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use rand::seq::SliceRandom;

fn by_arms(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("arms");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for arms in [100, 10_000, 1_000_000] {
        let mut means = polynomial_gaps(arms, 0.9, 0.8, 0.6).unwrap();
        means.shuffle(&mut support::rng(1));
        let gaps = Gaps::new(&means).unwrap();
        let family = FlippedFamily::polynomial(arms, 1.0).unwrap();
        let shortlist = Shortlist {
            good: arms / 10,
            kept: arms / 2,
            needed: arms / 20,
        };
        group.throughput(Throughput::Elements(arms as u64));
        macro_rules! time {
            ($name:literal, $call:expr) => {
                group.bench_function(BenchmarkId::new($name, arms), |bencher| {
                    bencher.iter(|| $call.unwrap())
                })
            };
        }
        time!("gaps", Gaps::new(&means));
        time!("hardness", black_box(&gaps).hardness_within(0.0));
        time!(
            "gaussian_allocation",
            gaps.optimal_allocation(Gaussian { sigma: 0.5 })
        );
        time!("bernoulli_allocation", gaps.optimal_allocation(Bernoulli));
        time!(
            "good_arm_pulls",
            on_instance::good_arm_pulls(&gaps, Bernoulli, 0.01, 0.05)
        );
        let halving = SequentialHalving::new(10_000 * arms as u64);
        time!("halving_error", halving.error_bound(&gaps, 0.5));
        time!(
            "halving_error_reused",
            halving.reuse_samples().error_bound(&gaps, 0.5)
        );
        time!(
            "halving_good_arm",
            halving.epsilon_error_bound(&gaps, 0.1, 0.5)
        );
        time!(
            "rejects_error",
            SuccessiveRejects::new(1 << 40).error_bound(&gaps, 0.5)
        );
        time!("lil_ucb_pulls", LilUcb::new(0.05).pull_bound(&gaps, 0.5));
        time!("h_star", FlippedFamily::polynomial(arms, 1.0));
        time!(
            "flipped_errors",
            flipped_error_by_problem(&family, 1_000, Constants::Sharpened)
        );
        time!(
            "shortlist_bound",
            shortlist.failure_upper_bound(&gaps, 0.1, 140, 0.5)
        );
        time!(
            "shortlist_exact",
            shortlist.two_level_failure(arms, 0.01, 1, 0.5)
        );
        time!("uniform_exact", gaussian_loss(&gaps, 100, 0.5));
        time!(
            "oracle_game",
            OracleGame::new(arms, 3.0).unwrap().exact(0.3)
        );
    }
}

fn scalars(criterion: &mut Criterion) {
    criterion.bench_function("bernoulli_kl", |bencher| {
        bencher.iter(|| bernoulli_kl(black_box(0.3), black_box(0.21)).unwrap())
    });
    criterion.bench_function("bernoulli_kl_upper", |bencher| {
        bencher.iter(|| bernoulli_kl_upper(black_box(0.3), black_box(0.01)).unwrap())
    });
    // This tolerance is never reached, so every run makes exactly the queries allowed.
    let search = SignSearch::new(1e-12, 0.05).max_queries(100_000);
    let mut parabola = PowerFunction::quadratic(1.0, 0.1, 1.0).unwrap();
    let mut rng = support::rng(1);
    criterion.bench_function("sign_search/100000_queries", |bencher| {
        bencher.iter(|| search.run(&mut parabola, -1.0..=1.0, &mut rng).unwrap())
    });
}

fn planner(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("planner");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for arms in [4, 100] {
        let planner = Planner::bernoulli(&polynomial_gaps(arms, 0.6, 0.4, 0.6).unwrap());
        group.bench_function(BenchmarkId::new("budget_for", arms), |bencher| {
            bencher.iter(|| planner.budget_for(0.05).unwrap())
        });
        group.bench_function(BenchmarkId::new("pulls_for", arms), |bencher| {
            bencher.iter(|| planner.pulls_for(0.05).unwrap())
        });
    }
}

fn main() {
    let mut criterion = support::criterion().configure_from_args();
    scalars(&mut criterion);
    by_arms(&mut criterion);
    planner(&mut criterion);
    criterion.final_summary();
}
