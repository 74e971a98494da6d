//! Extreme numbers at every entry point.

use crate::algorithms::*;
use crate::support::cases as config;
use bestarm::prelude::*;
use proptest::prelude::*;
use proptest::sample::select;
use std::time::Duration;

fn float() -> impl Strategy<Value = f64> {
    select(
        &[
            f64::NAN,
            f64::INFINITY,
            f64::NEG_INFINITY,
            f64::MAX,
            1e100,
            -1e100,
            1e-100,
            5e-324,
            -0.0,
            0.0,
            0.5,
            1.0,
            -1.0,
        ][..],
    )
}

fn size() -> impl Strategy<Value = usize> {
    select(&[0, 1, 2, 3, ARMS, ARMS, bestarm::MAX_ARMS + 1, usize::MAX][..])
}

fn problem() -> impl Strategy<Value = Problem> {
    (0..5, size(), float(), float(), any::<bool>()).prop_map(|(model, arms, a, b, minimize)| {
        let problem = match model {
            0 => Problem::new(arms),
            1 => Problem::binary(arms),
            2 => Problem::bounded(arms, a, b),
            3 => Problem::subgaussian(arms, a),
            _ => Problem::gaussian(arms),
        };
        if minimize {
            problem.minimize()
        } else {
            problem
        }
    })
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn no_problem_or_reward_makes_a_study_panic_or_unloadable(
        problem in problem(),
        rewards in prop::collection::vec(float(), 80),
        arm in size(),
    ) {
        for case in cases() {
            let Ok(mut study) = case.start_on(problem, u64::MAX) else { continue };
            for (step, &reward) in rewards.iter().enumerate() {
                for ticket in study.ask_many(1) {
                    if study.tell(ticket, reward).is_err() {
                        study.retry(ticket).unwrap();
                    }
                }
                if step == 60 {
                    let _ = study.retire(arm);
                }
            }
            let outcome = study.outcome();
            prop_assert!(outcome.best() < problem.arms(), "{}", case.name);
            prop_assert!(study.received().iter().all(|arm| arm.mean().is_finite() && arm.variance().is_finite()));
            #[cfg(feature = "serde")]
            prop_assert_eq!(study.load(&study.save()).map(|study| study.outcome()).map_err(|error| error.to_string()), Ok(outcome), "{}", case.name);
        }
    }

    #[test]
    fn no_setting_makes_a_driver_panic_or_hang(
        (workers, batch, every) in (size(), size(), size()),
        retries in select(&[0, 1, u32::MAX][..]),
        backoff in select(&[Duration::ZERO, Duration::MAX][..]),
        reward in float(),
    ) {
        let mut study = Study::new(SequentialHalving::new(20), Problem::new(3), 1).unwrap();
        let result = study
            .driver()
            .retries(retries)
            .backoff(backoff)
            .in_batches(batch)
            .checkpoint(every as u64, |_| Ok::<(), String>(()))
            .run_parallel(workers, |_| Ok::<f64, String>(reward));
        let is_valid = (1..=ARMS).contains(&workers) && batch > 0 && every > 0 && reward.abs() <= 1e100;
        prop_assert_eq!((result.is_ok(), study.is_done()), (is_valid, is_valid));
    }

    #[test]
    fn no_text_makes_parsing_a_ticket_panic(text in "[0-9+-]{0,22}-[0-9]{0,11}-[0-9a-fé+-]{20,25}") {
        if let Ok(ticket) = text.parse::<Ticket>() {
            prop_assert!(cases()[0].start(1).tell(ticket, 1.0).is_err());
        }
    }
}
