//! The composition engine, with parts written as a user would write them.

use crate::algorithms::{goal, proven, sequential, unproven};
use crate::support::{assert_rate, assert_rate_at_most, rng};
use bestarm::algorithm::SearchRng;
use bestarm::prelude::*;
use bestarm::strategy::sampling::{Index, IndexPolicy, RoundRobin};
use bestarm::strategy::stopping::{EvidenceRule, LikelihoodRatio, Threshold};
use bestarm::strategy::{
    BestMean, BudgetStrategy, Choice, MostPulled, Proportional, SamplingPolicy, Strategy, Tally,
};
use bestarm::{Error, Result};

/// A policy that is a plain function, after a warm-up of three rewards.
#[derive(Clone)]
struct By(fn(&Tally) -> Option<Choice>);

impl SamplingPolicy for By {
    fn warm_up(&self) -> u64 {
        3
    }

    fn choose(&mut self, tally: &Tally, _: u64, _: &mut SearchRng) -> Option<Choice> {
        self.0(tally)
    }
}

const FIRST_ARM: By = By(|_| {
    Some(Choice {
        arm: 0,
        count: u64::MAX,
    })
});

#[test]
fn the_policy_takes_over_after_the_warm_up_and_is_held_to_the_budget() {
    let mut arms = from_fn(3, |arm| arm);
    let by_mean = BudgetStrategy::new(FIRST_ARM, BestMean, 100)
        .run(&mut arms, &mut rng(1))
        .unwrap();
    assert_eq!((by_mean.counts(), by_mean.best()), (vec![94, 3, 3], 2));
    assert_eq!(
        (by_mean.stop_reason(), by_mean.certified()),
        (StopReason::Completed, None)
    );
    let by_count = BudgetStrategy::new(FIRST_ARM, MostPulled, 100).run(&mut arms, &mut rng(1));
    assert_eq!(by_count.unwrap().best(), 0);

    let error = BudgetStrategy::new(FIRST_ARM, BestMean, 2).run(&mut arms, &mut rng(1));
    assert!(matches!(error, Err(Error::BudgetTooSmall { least: 3, .. })));
}

#[test]
fn the_proportional_recommendation_follows_the_counts() {
    let strategy = BudgetStrategy::new(FIRST_ARM, Proportional, 15);
    let mut wins = [0; 3];
    for seed in 0..3_000 {
        wins[strategy
            .run(&mut from_fn(3, |arm| arm), &mut rng(seed))
            .unwrap()
            .best()] += 1;
    }
    for (wins, share) in wins.into_iter().zip([0.6, 0.2, 0.2]) {
        assert_rate(wins, 3_000, share);
    }
}

#[test]
fn a_policy_that_stalls_or_names_no_real_arm_is_an_error() {
    for policy in [By(|_| None), By(|_| Some(Choice::once(usize::MAX)))] {
        let result =
            BudgetStrategy::new(policy, BestMean, 100).run(&mut from_fn(3, |arm| arm), &mut rng(1));
        assert!(matches!(result, Err(Error::ConditionNotMet { .. })));
    }
    let nothing = BudgetStrategy::new(By(|_| Some(Choice { arm: 1, count: 0 })), BestMean, 20);
    assert_eq!(
        nothing
            .run(&mut from_fn(2, |arm| arm), &mut rng(1))
            .unwrap()
            .counts(),
        [3, 17]
    );
}

#[test]
fn the_recommendation_cannot_displace_a_certified_arm() {
    let wasteful = By(|tally| {
        Some(Choice::once(usize::from(
            tally.total_asked().is_multiple_of(9),
        )))
    });
    let strategy = Strategy::new(wasteful, LikelihoodRatio::new(0.01)).recommend(MostPulled);
    let outcome = strategy
        .run(&mut from_fn(2, |arm| arm).binary(), &mut rng(1))
        .unwrap();
    assert!(outcome.counts()[0] > outcome.counts()[1]);
    assert_eq!(outcome.certified(), Some(1));
}

#[test]
fn a_policy_that_courts_errors_keeps_the_guarantee() {
    // It rests the better arm while that is unlucky, and the worse arm while that is lucky.
    let policy = By(|tally| {
        let luck =
            |arm: usize| (tally.rewards(arm).mean() - 0.5) * (tally.asked(arm) as f64).sqrt();
        Some(Choice::once(usize::from(luck(0) > -luck(1))))
    });
    fn wrong(algorithm: impl Algorithm) -> u64 {
        let (mut coins, mut rng) = (Bandit::bernoulli(&[0.4999, 0.5001]).unwrap(), rng(1));
        let errs = |_: &u32| algorithm.run(&mut coins, &mut rng).unwrap().certified() == Some(0);
        (0..1_000).filter(errs).count() as u64
    }
    let ratio = |threshold| {
        let rule = LikelihoodRatio::new(0.02).threshold(threshold);
        Strategy::new(policy.clone(), rule).max_pulls(1_000)
    };
    assert_rate_at_most(wrong(ratio(Threshold::Mixture)), 1_000, 0.02);
    let evidence = Strategy::new(policy.clone(), EvidenceRule::new(0.02)).max_pulls(1_000);
    assert_rate_at_most(wrong(evidence), 1_000, 0.02);
    assert!(wrong(ratio(Threshold::Heuristic)) > wrong(ratio(Threshold::Mixture)));
}

#[derive(Clone)]
struct Fixed(f64);

impl Index for Fixed {
    fn prepare(&mut self, _: &Tally) -> Result<()> {
        Ok(())
    }

    fn value(&self, _: &Summary, _: u64) -> f64 {
        self.0
    }
}

#[test]
fn tied_indices_favour_no_arm_whatever_their_value() {
    for value in [0.0, f64::NAN, f64::NEG_INFINITY, f64::INFINITY] {
        let strategy = BudgetStrategy::new(IndexPolicy::new(Fixed(value)), MostPulled, 9);
        let mut wins = [0; 5];
        for seed in 0..1_000 {
            wins[strategy
                .run(&mut from_fn(5, |_| 0.0), &mut rng(seed))
                .unwrap()
                .best()] += 1;
        }
        wins.into_iter()
            .for_each(|wins| assert_rate(wins, 1_000, 0.2));
    }
}

#[test]
fn turns_stay_even_whenever_the_warm_up_ends() {
    for outstanding in 1..12 {
        let strategy = BudgetStrategy::new(RoundRobin::new(), BestMean, 40);
        let mut study = Study::new(strategy, Problem::new(5), 1).unwrap();
        while !study.is_done() {
            for ticket in study.ask_many(outstanding) {
                study.tell(ticket, 0.0).unwrap();
            }
        }
        assert_eq!(study.outcome().counts(), [8; 5]);
    }
}

#[test]
fn nothing_carries_over_in_a_reused_runner() {
    let cap = 20_000;
    let [exact, top_two] = [goal(0.1, 0.0, 1), goal(0.1, 0.1, 2)].map(|goal| proven(goal, cap));
    for (name, algorithm) in [exact, top_two, unproven(0.1, cap)].concat() {
        let mut runner = Runner::new(&algorithm);
        for means in [
            &[0.2, 0.9, 0.5, 0.1, 0.3][..],
            &[0.8, 0.3, 0.5],
            &[0.8, 0.4, 0.5],
            &[0.5, 0.5],
        ] {
            let mut coins = Bandit::bernoulli(means).unwrap();
            let fresh = algorithm.run(&mut coins, &mut rng(1)).unwrap();
            assert_eq!(
                runner.run(&mut coins, &mut rng(1)).unwrap(),
                &fresh,
                "{name}"
            );
        }
    }
}

#[test]
fn once_the_leaders_are_retired_the_best_of_the_rest_is_certified() {
    let rewards = [0.1, 1.0, 0.4, 1.0, 0.0];
    for (name, algorithm) in sequential(goal(0.05, 0.0, 1), 100_000) {
        let mut study = Study::new(algorithm, Problem::bounded(5, 0.0, 1.0), 1).unwrap();
        while let Ask::Pull(ticket) = study.ask() {
            study.tell(ticket, rewards[ticket.arm()]).unwrap();
            if ticket.number() == 2_000 {
                study.retire(1).and_then(|()| study.retire(3)).unwrap();
            }
        }
        assert_eq!(study.outcome().certified(), Some(2), "{name}");
    }
}

#[test]
fn after_a_retirement_lil_ucb_needs_more_than_dominance() {
    // Alone, these two arms would be certified at 17 pulls to 1, with intervals that overlap.
    let pulls = |arms: usize| {
        let mut study = Study::new(LilUcb::new(0.05), Problem::subgaussian(arms, 1.0), 1).unwrap();
        (2..arms).for_each(|arm| study.retire(arm).unwrap());
        while let Ask::Pull(ticket) = study.ask() {
            study.tell(ticket, [0.0, 6.0][ticket.arm()]).unwrap();
        }
        assert_eq!(study.outcome().certified(), Some(1));
        study.outcome().pulls()
    };
    assert_eq!(pulls(2), 18);
    assert!(pulls(100) > 18);
}
