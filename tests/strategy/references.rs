//! Values that were worked out independently, and the figures of the papers.

use approx::assert_relative_eq;
use bestarm::complexity::Gaps;
use bestarm::elimination::Schedule;
use bestarm::prelude::*;
use bestarm::simulation::MonteCarlo;
use bestarm::strategy::stopping::{LikelihoodRatio, Threshold};
use bestarm::theory::families::polynomial_gaps;

fn rounds(schedule: &Schedule) -> Vec<(usize, u64)> {
    let rounds = schedule.rounds().iter();
    rounds.map(|round| (round.survivors, round.pulls)).collect()
}

#[test]
fn naive_pac_matches_references() {
    let naive = NaivePac::new(0.05).epsilon(0.1);
    assert_eq!(rounds(&naive.schedule(10, 0.5).unwrap()), [(10, 1_199)]);
    assert_eq!(
        rounds(&naive.pairwise().schedule(10, 0.5).unwrap()),
        [(10, 520)]
    );
    // 100 ln(3 · 7 / 0.05) is 604.03.
    assert_eq!(
        rounds(&naive.pairwise().top(3).schedule(10, 0.5).unwrap()),
        [(10, 605)]
    );
}

#[test]
fn median_elimination_matches_references() {
    let median = MedianElimination::new(0.05).epsilon(0.1);
    let (eight, eleven) = (
        median.schedule(8, 0.5).unwrap(),
        median.schedule(11, 0.5).unwrap(),
    );
    assert_eq!(rounds(&eight), [(8, 7_660), (4, 15_590), (2, 31_220)]);
    assert_eq!(
        rounds(&eleven),
        [(11, 7_660), (6, 15_590), (3, 31_220), (2, 61_733)]
    );
    assert_eq!(
        (eight.total_pulls(), eleven.total_pulls()),
        (186_080, 394_926)
    );
    // 1,600 ln(4 · 4 / 0.025) is 10,338.3.
    assert_eq!(
        rounds(&median.top(4).schedule(8, 0.5).unwrap()),
        [(8, 10_339)]
    );
}

#[test]
fn subsampling_matches_references() {
    let subsampling = SubsamplingMedianElimination::new(0.05, 100).epsilon(0.1);
    let schedule = subsampling.schedule(1_000, 0.5).unwrap();
    assert_eq!((schedule.arms(), schedule.total_pulls()), (37, 2_249_304));
}

#[test]
fn pull_bounds_match_references() {
    let gaps = Gaps::new(&[1.0, 0.5, 0.0]).unwrap();
    assert_eq!(
        UniformExploration::new(0.05)
            .pull_bound(&gaps, 1.0)
            .unwrap(),
        4_818
    );
    assert_eq!(LilUcb::new(0.05).pull_bound(&gaps, 1.0).unwrap(), 18_106);
}

#[test]
fn thresholds_match_references() {
    let (normal, binary) = (Problem::subgaussian(4, 1.0), Problem::binary(4));
    // The reference is for normal rewards. Subgaussian ones cost n ln 2 more.
    let textbook = 66.332_140_786_910_38 + 4.0 * 2_f64.ln();
    for (threshold, problem, expected, tolerance) in [
        (Threshold::LattimoreSzepesvari, normal, textbook, 1e-9),
        (Threshold::Mixture, normal, 10.050_351_868_715_77, 1e-9),
        (Threshold::Published, normal, 16.446_813, 1e-5),
        (Threshold::Published, binary, 120_000_f64.ln(), 1e-9),
        (
            Threshold::Mixture,
            binary,
            (240.0 * 140_000_f64.sqrt()).ln(),
            1e-9,
        ),
        (
            Threshold::Heuristic,
            binary,
            (20.0 + 20.0 * 1_000_f64.ln()).ln(),
            1e-9,
        ),
    ] {
        let rule = LikelihoodRatio::new(0.05).threshold(threshold);
        let level = rule.level(problem, 400, 350, 1_000).unwrap();
        assert_relative_eq!(level, expected, max_relative = tolerance);
    }
}

#[test]
fn exponential_gap_elimination_spends_what_its_first_round_prescribes() {
    let mut arms = Bandit::gaussian(&[0.0, 2.0, 0.0], 2.0).unwrap();
    let outcome = ExponentialGapElimination::new(0.05).run(&mut arms, &mut crate::support::rng(1));
    let reference = MedianElimination::new(0.001)
        .epsilon(0.25)
        .schedule(3, 2.0)
        .unwrap();
    // 128 ln(2 / 0.001) is 972.9.
    assert_eq!(outcome.unwrap().pulls(), 3 * 973 + reference.total_pulls());
}

/// Garivier and Kaufmann (2016), Table 1.
#[test]
fn track_and_stop_and_kl_lucb_take_the_published_pulls() {
    let (tracking, lucb) = (
        TrackAndStop::new(0.1).heuristic(),
        Lucb::new(0.1).heuristic(),
    );
    for (means, published) in [
        (&[0.5, 0.45, 0.43, 0.4][..], [4_052.0, 8_437.0]),
        (&[0.3, 0.21, 0.2, 0.19, 0.18], [1_406.0, 2_716.0]),
    ] {
        let coins = Bandit::bernoulli(means).unwrap();
        for (algorithm, published) in [tracking.boxed(), lucb.boxed()].iter().zip(published) {
            let pulls = MonteCarlo::new(600).run(algorithm, &coins).unwrap().pulls();
            println!("{algorithm:?} {pulls:?} {published}");
            assert!(
                (pulls.mean / published - 1.0).abs() < 0.06,
                "{pulls:?}, not {published}"
            );
        }
    }
}

/// The middle of what two other implementations take.
#[test]
fn heuristic_lil_ucb_takes_the_usual_pulls() {
    for (arms, trials, usual) in [(10, 4_000, 324.0), (100, 600, 6_680.0)] {
        let arms = Bandit::gaussian(&polynomial_gaps(arms, 1.0, 1.0, 0.6).unwrap(), 0.5).unwrap();
        let results = MonteCarlo::new(trials).run(&LilUcb::new(0.1).heuristic(), &arms);
        let pulls = results.unwrap().pulls();
        println!("{pulls:?} {usual}");
        assert!(
            (pulls.mean / usual - 1.0).abs() < 0.06,
            "{pulls:?}, not {usual}"
        );
    }
}
