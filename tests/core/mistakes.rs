//! The mistakes of a first attempt get a message that names the fix.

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
