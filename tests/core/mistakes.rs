//! The mistakes of a first attempt get a message that names the fix.

use crate::support::rng;
use bestarm::convex::{PowerFunction, SignSearch};
use bestarm::prelude::*;

fn refusal(algorithm: impl Algorithm) -> String {
    let study = Study::new(algorithm, Problem::binary(3), 1);
    study.err().expect("it started").to_string()
}

#[test]
fn a_confidence_is_not_taken_for_delta() {
    assert!(refusal(with_confidence(0.95)).contains("0.05 for 95% confidence"));
    assert!(Study::new(with_confidence(0.5), Problem::binary(3), 1).is_ok());
}

#[test]
fn every_kind_of_certificate_refuses_a_confidence_and_an_epsilon_as_wide_as_the_range() {
    let (arms, examples) = (Problem::binary(3), Problem::binary(3).shared_examples(50));
    for (delta, epsilon, cause) in [(0.95, 0.0, "95% confidence"), (0.05, 2.0, "reward range")] {
        for (algorithm, problem) in [
            (with_confidence(delta).epsilon(epsilon).boxed(), arms),
            (with_confidence(delta).epsilon(epsilon).boxed(), examples),
            (TopTwo::new(delta).epsilon(epsilon).boxed(), arms),
            (PairedRacing::new(delta).epsilon(epsilon).boxed(), examples),
        ] {
            let error = Study::new(algorithm, problem, 1).err().unwrap();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
    let mut parabola = PowerFunction::quadratic(2.0, 0.3, 0.1).unwrap();
    let minimum = SignSearch::new(0.01, 0.95).run(&mut parabola, -1.0..=1.0, &mut rng(1));
    assert!(minimum.unwrap_err().to_string().contains("95% confidence"));
}

#[test]
fn a_missing_option_is_named() {
    assert!(refusal(NaivePac::new(0.05)).contains("`.epsilon`"));
    assert!(refusal(NaivePac::new(0.05).epsilon(1e-4)).contains("`max_pulls`"));
}

#[test]
fn a_capped_run_suggests_an_epsilon_only_if_it_had_none() {
    let suggests = |epsilon: f64| -> bool {
        let algorithm = with_confidence(0.05).epsilon(epsilon).max_pulls(10);
        let mut study = Study::new(algorithm, Problem::binary(2), 1).unwrap();
        let outcome = study.driver().run(|_| Ok::<_, String>(true)).unwrap();
        assert_eq!(outcome.stop_reason(), StopReason::PullCap);
        outcome.table().verdict().contains("epsilon")
    };
    assert!(suggests(0.0) && !suggests(0.01));
}

#[test]
fn swapped_successes_and_trials_are_named() {
    let review = Monitor::new(Problem::binary(2), 0.05).review(&[Totals::binary(100, 3); 2]);
    assert!(review.unwrap_err().to_string().contains("more successes"));
}

#[test]
fn instances_of_closures_can_be_debugged() {
    let text = format!("{:?}", from_fn(3, |arm| arm).binary().minimize());
    assert!(text.contains("FromFn { arms: 3, .. }"), "{text}");
}
