//! The search on totals, which `with_confidence` runs for the top arms of a large stationary problem.

use crate::support::{assert_rate_at_most, rng};
use bestarm::prelude::*;
use rand::RngExt;

/// Both ways of keeping the leaders: a few, and many.
const TOPS: [usize; 2] = [9, 40];

fn start(top: usize, cap: u64) -> Study<WithConfidence> {
    let algorithm = bestarm::with_confidence(0.01).top(top).max_pulls(cap);
    Study::new(algorithm, Problem::binary(2 * top).stationary(), 1).unwrap()
}

/// Pulls until the study waits or is done. The even arms are the good ones, and so are `stars`.
fn play(study: &mut Study<WithConfidence>, stars: &[usize]) -> Outcome {
    while let Ask::Pull(ticket) = study.ask() {
        let arm = ticket.arm();
        assert!(!study.is_paused(arm) && !study.is_retired(arm));
        let mean = if stars.contains(&arm) {
            0.95
        } else {
            [0.7, 0.2][arm % 2]
        };
        study
            .tell(ticket, rng(ticket.number()).random_bool(mean))
            .unwrap();
        #[cfg(feature = "serde")]
        if ticket.number() % 97 == 0 {
            *study = serde_json::from_str(&serde_json::to_string(study).unwrap()).unwrap();
        }
    }
    study.outcome()
}

#[track_caller]
fn assert_certifies_even_arms(outcome: &Outcome) {
    assert!(outcome.is_certified() && outcome.selected().iter().all(|arm| arm % 2 == 0));
}

#[test]
fn a_run_at_its_cap_can_be_extended() {
    for top in TOPS {
        let mut study = start(top, 5 * top as u64);
        assert_eq!(play(&mut study, &[]).stop_reason(), StopReason::PullCap);
        study.extend(100_000).unwrap();
        assert_certifies_even_arms(&play(&mut study, &[]));
    }
}

#[test]
fn a_paused_arm_gets_no_pulls_and_stays_in_the_comparison() {
    for (top, paused, rounds) in [(2, 0, 0), (2, 0, 2), (2, 1, 2), (40, 0, 2), (40, 1, 2)] {
        let mut study = start(top, 2 * top as u64 * rounds.max(1));
        if rounds > 0 {
            play(&mut study, &[]);
        }
        study.pause(paused).unwrap();
        study.extend(3_000).unwrap();
        assert!(!play(&mut study, &[]).is_certified());
        study.resume(paused).unwrap();
        study.extend(100_000).unwrap();
        assert_certifies_even_arms(&play(&mut study, &[]));
    }
}

#[test]
fn an_added_arm_reopens_the_verdict_and_keeps_delta() {
    for top in TOPS {
        let mut study = start(top, 1 << 20);
        let before = play(&mut study, &[]);
        // One more poor arm, and a star in place of a good arm that retires.
        let star = study.add_arms(2).unwrap().start;
        assert!(!study.is_done());
        assert_eq!(study.outcome().pulls(), before.pulls());
        study.retire(0).unwrap();
        let after = play(&mut study, &[star]);
        assert_certifies_even_arms(&after);
        assert!(after.selected().contains(&star));
        assert_eq!(after.guarantee().unwrap().delta, 0.01 * (top + 1) as f64);
    }
}

#[test]
fn earlier_totals_are_evidence() {
    for top in TOPS {
        let totals = |trials: u64| {
            let wins = |arm: usize| [7, 2][arm % 2] * trials / 10;
            Vec::from_iter((0..2 * top).map(|arm| Summary::binary(wins(arm), trials).unwrap()))
        };
        let mut settled = start(top, 100);
        settled.start_from_totals(&totals(1_000)).unwrap();
        assert_certifies_even_arms(&settled.outcome());

        let mut open = start(top, 100);
        open.start_from_totals(&totals(10)).unwrap();
        play(&mut open, &[]);
        assert!(open.is_done() && (1..=100).contains(&open.progress().issued));
    }
}

/// Every poor arm is barely more than epsilon behind, for the tuned stakes and for many leaders.
#[test]
fn false_certificates_stay_within_delta() {
    for (top, arms, runs) in [(1, 20, 400), (33, 40, 60)] {
        let means = Vec::from_iter((0..arms).map(|arm| if arm < top { 0.501 } else { 0.0 }));
        let mut arms = Bandit::gaussian(&means, 1.0).unwrap().stationary();
        let (algorithm, mut rng) = (bestarm::with_confidence(0.1).top(top).epsilon(0.5), rng(1));
        let errs = |_: &u64| {
            let outcome = algorithm.run(&mut arms, &mut rng).unwrap();
            assert!(outcome.is_certified());
            outcome.selected().iter().any(|&arm| arm >= top)
        };
        assert_rate_at_most((0..runs).filter(errs).count() as u64, runs, 0.1);
    }
}
