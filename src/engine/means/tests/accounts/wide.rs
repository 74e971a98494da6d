//! Which questions have champion accounts or a wide top k, and when the latter starts afresh.

use super::{DELTA, ENDS, Run, bounded, cleared};
use crate::algorithm::Goal;
use crate::engine::Evidence;
use crate::engine::error_budget::Union;
use crate::evidence::Dealing;
use crate::outcome::Question;

const ARMS: usize = 66;
const TOP: usize = 33;

fn goal(top: usize) -> Goal {
    Goal {
        top,
        ..Goal::new(Some(DELTA), 1_000_000)
    }
}

/// A wide top k after rewards that place the first arms in it, and the others outside.
fn decided() -> Run {
    let mut run = Run::towards(goal(TOP), bounded(ARMS), true).warmed(Dealing::Independent);
    let pull = |arm: usize| (arm as u32, ENDS[usize::from(arm < TOP)]);
    let round: Vec<_> = (0..ARMS).map(pull).collect();
    run.absorb(Dealing::Independent, &round.repeat(100), 0);
    run
}

#[test]
fn each_kind_of_account_serves_only_the_question_of_its_proof() {
    let (plain, shared) = (bounded(ARMS), bounded(ARMS).shared_examples(9));
    let screen = Goal {
        question: Question::BetterThan { value: 0.0 },
        ..goal(1)
    };
    for (goal, problem, is_planned, has_champions, is_wide) in [
        (goal(1), plain, true, true, false),
        (goal(2), plain, true, false, false),
        (goal(TOP), plain, true, false, true),
        (goal(TOP), plain, false, false, false),
        (goal(TOP), shared, true, false, false),
        (screen, plain, true, false, false),
    ] {
        let means = Run::towards(goal, problem, is_planned).means;
        assert_eq!(
            !means.champions.accounts.is_empty(),
            has_champions,
            "{goal:?}"
        );
        assert_eq!(means.is_wide(), is_wide, "{goal:?} {problem:?}");
    }
}

#[test]
fn a_wide_top_places_its_arms_and_leaves_no_capital_for_single_pairs() {
    let Run { roster, mut means } = decided();
    assert!((0..ARMS).all(|arm| means.place(arm) == Some(arm < TOP)));
    let family = roster.errors.family(1.0, Union::Against(TOP));
    assert_eq!(means.shortfall(&cleared(TOP, 0), &family), f64::INFINITY);
}

#[test]
fn a_wide_top_starts_afresh_on_a_new_grant_unless_a_rejected_arm_retires() {
    let decided = decided();
    // The arm that retires, or none if one joins, which takes a grant for its cohort too.
    for (retired, place, grants) in [
        (Some(TOP), Some(true), 0),
        (Some(1), None, 1),
        (None, None, 2),
    ] {
        let mut run = decided.clone();
        match retired {
            Some(arm) => run.retire(arm, 0),
            None => run.add_arm(),
        }
        assert_eq!(
            (run.means.place(0), run.roster.errors.grants),
            (place, grants)
        );
    }
}
