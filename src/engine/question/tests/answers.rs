//! What is answered, and certified, when the evidence is exact.

use super::truth::{Truth, all_means};
use super::{Answer, CASES, Case, DELTA, Mock, review};
use crate::engine::error_budget::Union;
use crate::engine::question::is_wide;
use crate::engine::{Claim, Family};
use crate::outcome::Question;

#[test]
fn exact_estimates_give_a_right_answer_and_true_claims_certify_it() {
    for case in CASES {
        let rosters = [Some(DELTA), None].map(|delta| case.roster(delta));
        for means in all_means(case) {
            let truth = Truth::new(case, &means, 0..case.arms);
            let proves = |metric: usize, claim: &Claim, _: &Family<'_>| truth.allows(metric, claim);
            let mut metrics = Mock::all(means.chunks(case.arms), &proves);
            for roster in &rosters {
                let (selected, is_certified) = review(roster, &mut metrics);
                assert!(truth.is_right(&selected), "{case:?} {means:?} {selected:?}");
                assert_eq!(is_certified, roster.goal.delta.is_some());
            }
        }
    }
}

#[test]
fn a_record_that_contradicts_a_claim_withholds_the_certificate() {
    for case in CASES {
        let (roster, mut answer) = (case.roster(Some(DELTA)), Answer::default());
        let mut metrics = Mock::all(vec![&[0.0; 5][..]; case.metrics()], &|_, _, _| true);
        for is_contradicted in [true, false] {
            (metrics.iter_mut()).for_each(|it| it.is_contradicted = is_contradicted);
            assert_eq!(answer.review(&roster, &mut metrics), !is_contradicted);
            assert_eq!(answer.has_changed, is_contradicted);
        }
    }
}

#[test]
fn a_retired_arm_that_is_cleared_costs_no_capital() {
    for case in &CASES[..2] {
        let mut roster = case.roster(Some(DELTA));
        roster.retire(&[0]);
        let proves = |_, _: &Claim, family: &Family<'_>| family.union != Union::AnyPair;
        assert!(review(&roster, &mut Mock::all([&[0.0; 5][..]], &proves)).1);
    }
}

#[test]
fn arms_that_just_fill_the_seats_need_no_evidence() {
    let roster = Case {
        arms: 2,
        ..CASES[1]
    }
    .roster(Some(DELTA));
    let mut metrics = Mock::all([&[0.0; 2][..]], &|_, _, _| false);
    assert_eq!(review(&roster, &mut metrics), (vec![0, 1], true));
}

#[test]
fn a_wide_top_waits_for_every_pair_of_open_arms() {
    assert!(is_wide(33, 66) && !is_wide(32, 66) && !is_wide(34, 66));
    let case = Case {
        top: 33,
        ..Case::new(Question::Best, 66, &[])
    };
    let roster = case.roster(Some(DELTA));
    let estimates: Vec<f64> = (0..66).map(|arm| f64::from(-arm)).collect();
    // Against the estimates, the first arm is rejected and the last accepted.
    let mut places = [None; 66];
    (places[0], places[65]) = (Some(false), Some(true));
    for (unproved, is_needed) in [
        ([1, 33], true),
        ([32, 64], true),
        ([7, 40], true),
        ([1, 0], false),
        ([65, 33], false),
    ] {
        let proves = |_, claim: &Claim, _: &Family<'_>| claim.sides() != unproved.map(Some);
        let mut metrics = Mock::all([&estimates[..]], &proves);
        metrics[0].places = &places;
        let selected = (1..33).chain([65]).collect();
        assert_eq!(review(&roster, &mut metrics), (selected, !is_needed));
    }
}

#[test]
fn a_cleared_answer_keeps_nothing_of_the_last_run() {
    let (roster, mut answer) = (CASES[0].roster(Some(DELTA)), Answer::default());
    answer.review(
        &roster,
        &mut Mock::all([&[0.0, 1.0, 0.0, 0.0][..]], &|_, _, _| true),
    );
    assert_eq!((&answer.selected[..], answer.leader), (&[1][..], Some(1)));
    answer.clear();
    assert_eq!((&answer.selected[..], answer.leader), (&[][..], None));
}
