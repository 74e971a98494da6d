//! A study by quantile that drifts, waits for results and is saved at every step.

#[cfg(feature = "serde")]
use crate::support::cases;
use crate::{Noise, cauchy, median, play};
use bestarm::prelude::*;
#[cfg(feature = "serde")]
use proptest::prelude::*;

const ALL: usize = usize::MAX;

fn ladder(arm: usize, _: u64, noise: &mut Noise) -> f64 {
    arm as f64 + cauchy(noise)
}

#[test]
fn a_study_at_its_limit_can_be_extended() {
    let mut sure = Study::new(with_confidence(1e-6).max_pulls(20).boxed(), median(3), 0).unwrap();
    assert_eq!(play(&mut sure, ALL, &mut ladder).len(), 20);
    sure.extend(100_000).unwrap();
    play(&mut sure, ALL, &mut ladder);
    assert_eq!(sure.outcome().certified(), Some(2));

    let mut budget = Study::new(with_budget(50).boxed(), median(3), 0).unwrap();
    play(&mut budget, ALL, &mut ladder);
    assert!(budget.extend(1 << 30).is_err() && budget.is_done());
    budget.extend(33).unwrap();
    assert_eq!(play(&mut budget, ALL, &mut ladder).len(), 33);
}

#[test]
fn a_worse_arm_that_joins_as_all_rewards_rise_is_not_certified() {
    for door in [
        with_confidence(0.01),
        with_confidence(0.01).better_than_arm(1),
    ] {
        let mut study = Study::new(door.boxed(), median(2), 0).unwrap();
        play(&mut study, ALL, &mut ladder);
        study.add_arms(1).unwrap();
        play(&mut study, ALL, &mut |arm, _, noise| {
            50.0 + [0.0, 1.0, 0.0][arm] + cauchy(noise)
        });
        let outcome = study.outcome();
        assert!(outcome.is_certified() && outcome.best() == 1, "{outcome}");
    }
}

#[test]
fn many_asks_spread_over_the_arms_and_late_results_leave_the_verdict_standing() {
    let mut study = Study::new(with_confidence(0.05).boxed(), median(4), 0).unwrap();
    let tickets = study.ask_many(2_000);
    let first = tickets.iter().filter(|ticket| ticket.arm() == 0).count();
    assert!(first.abs_diff(500) < 100);
    for ticket in tickets {
        let sign = if ticket.number() < 200 { 1.0 } else { -1.0 };
        study.tell(ticket, sign * ticket.arm() as f64).unwrap();
    }
    assert_eq!(
        (study.outcome().certified(), study.outcome().pulls()),
        (Some(3), 2_000)
    );
}

/// Takes one of many kinds of step, and returns what it showed.
#[cfg(feature = "serde")]
fn step(study: &mut Study<bestarm::WithConfidence>, kind: u8, pick: usize) -> String {
    let (arm, tickets) = (
        pick % study.problem().arms(),
        Vec::from_iter(study.outstanding()),
    );
    let ask = |study: &mut Study<_>, most: usize| -> String {
        format!(
            "{:?}",
            Vec::from_iter(study.ask_many(most).iter().map(Ticket::arm))
        )
    };
    let result = match (kind, tickets.get(pick % tickets.len().max(1))) {
        (0, _) => study.pause(arm),
        (1 | 2, _) => study.resume(arm),
        (3, _) => study.retire(arm),
        (4, _) => study.add_arms(1).map(drop),
        (5, _) => study.extend(9),
        (6, Some(&ticket)) => study.retry(ticket),
        (7..20, _) => return ask(study, 1),
        (20..30, _) => tickets
            .iter()
            .try_for_each(|&ticket| study.tell(ticket, ticket.arm())),
        (_, Some(&ticket)) => study.tell(ticket, pick % 3 + ticket.arm()),
        _ => return ask(study, 40),
    };
    format!("{} {:?}", result.is_ok(), study.outcome().ranking())
}

#[cfg(feature = "serde")]
proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn a_study_that_is_saved_at_every_step_is_the_same_study(
        question in 0..4_usize,
        steps in prop::collection::vec((0..40_u8, 0..1_000_usize), 0..120),
    ) {
        let door = with_confidence(0.3).max_pulls(150);
        let door = [door, door.top(2).least_share(0.05), door.better_than(1.5), door.better_than_arm(1)][question];
        let [mut unbroken, mut saved] = [(); 2].map(|()| Study::new(door, median(4), 0).unwrap());
        for (kind, pick) in steps {
            prop_assert_eq!(step(&mut unbroken, kind, pick), step(&mut saved, kind, pick));
            saved = serde_json::from_str(&serde_json::to_string(&saved)?)?;
        }
        let outcome: Outcome = serde_json::from_str(&serde_json::to_string(&saved.outcome())?)?;
        prop_assert_eq!(outcome.gap(0, 1, 0.9)?, unbroken.outcome().gap(0, 1, 0.9)?);
        prop_assert_eq!(saved.outcome(), unbroken.outcome());
    }
}
