//! The front doors with every question and fact, in runs and in studies that change.

use crate::dice::Dice;
use crate::runs::{TwoRewards, inspect};
use crate::studies::Storable;
use bestarm::prelude::*;

/// Puts any question to a door, a monitor or a planner.
macro_rules! ask {
    ($d:expr, $door:expr) => {
        match $d.below(5) {
            0 => $door.better_than($d.real()),
            1 => $door.better_than_arm($d.size()),
            2 => $door.better_than_arm_by($d.size(), $d.real()),
            _ => $door.top($d.rank()),
        }
    };
}
pub(crate) use ask;

/// Either door, for a problem that it accepts.
enum Door {
    Budget(WithBudget<Vec<f64>>),
    Confidence(WithConfidence<Vec<f64>>),
}

fn door(d: &Dice) -> (Door, Problem) {
    loop {
        let arms = d.size();
        let (problem, costs) = (d.facts(d.problem(arms)), d.costs(arms));
        let share = d.pick(&[0.0, 0.0, d.real()]);
        if d.below(2) == 0 {
            let door = ask!(d, with_budget(d.count()))
                .least_share(share)
                .costs(costs);
            if Study::new(door.clone(), problem, 0).is_ok() {
                return (Door::Budget(door), problem);
            }
        } else {
            let door = with_confidence(d.real()).max_pulls(d.count());
            let door = d.maybe(door, |door| door.epsilon(d.real()));
            let door = ask!(d, door).least_share(share).costs(costs);
            if Study::new(door.clone(), problem, 0).is_ok() {
                return (Door::Confidence(door), problem);
            }
        }
    }
}

pub fn runs(d: &Dice) {
    let (door, problem) = door(d);
    let mut runner = Runner::new(match door {
        Door::Budget(door) => door.boxed(),
        Door::Confidence(door) => door.boxed(),
    });
    for _ in 0..2 {
        let most = d.pick(&[0, 5, 400]);
        let instance = &mut TwoRewards::new(d, problem);
        let outcome = runner.run_until(instance, &mut d.rng(), |pulls| pulls == most);
        inspect(d, &outcome.unwrap().clone().reloaded(), most);
    }
}

pub fn changing_studies(d: &Dice) {
    match door(d) {
        (Door::Budget(door), problem) => change(d, door, problem),
        (Door::Confidence(door), problem) => change(d, door, problem),
    }
}

fn change<A: Algorithm>(d: &Dice, door: A, problem: Problem)
where
    Study<A>: Storable,
{
    let mut study = Study::new(door, problem, d.count()).unwrap();
    let source = TwoRewards::new(d, problem);
    match d.below(4) {
        0 => {
            let earlier = |arm: usize| {
                let summary = Summary::new(d.count(), source.draw(arm), 0.0).unwrap_or_default();
                d.pick(&[summary, summary, summary, d.summary()])
            };
            let totals: Vec<Summary> = (0..problem.arms()).map(earlier).collect();
            d.accept(study.start_from_totals(&totals));
        }
        1 => {
            let score = |arm: usize| (d.maybe(arm, |_| d.size()), d.size(), source.draw(arm));
            d.accept(study.start_from_scores((0..d.below(4)).map(score)));
        }
        _ => {}
    }
    let mut open = Vec::new();
    for _ in 0..40 {
        match d.below(20) {
            0 => _ = d.accept(study.extend(d.count())),
            1 => _ = d.accept(study.add_arms(d.size())),
            2 => _ = d.accept(study.pause(d.size())),
            3 => _ = d.accept(study.resume(d.size())),
            4 => _ = d.accept(study.retire(d.size())),
            5 => study = study.reloaded(),
            6..=9 => {
                let prediction = d.maybe(source.draw(1), |_| d.real());
                if let Some(Ask::Pull(ticket)) = d.accept(study.ask_with_prediction(prediction)) {
                    open.push(ticket);
                }
            }
            _ => open.extend(study.ask_many(d.below(12))),
        }
        for ticket in open.split_off(d.below(open.len() / 2 + 1)) {
            study.tell(ticket, source.draw(ticket.arm())).unwrap();
        }
    }
    let outcome = study.outcome();
    assert_eq!(study.reloaded().outcome(), outcome);
    inspect(d, &outcome.reloaded(), u64::MAX);
}
