//! Changes that a study refuses.

use bestarm::Error;
use bestarm::prelude::*;

#[test]
fn a_pause_keeps_waiting_for_tickets_that_have_not_failed() {
    let mut study = Study::new(with_confidence(0.05), Problem::binary(2), 1).unwrap();
    let visitors = study.ask_many(20);
    study.pause(0).unwrap();
    assert_eq!(study.outstanding().collect::<Vec<_>>(), visitors);
    for refused in [study.pause(1), study.retire(1)] {
        assert!(matches!(refused, Err(Error::ConditionNotMet { .. })));
    }
    assert!(matches!(study.pause(2), Err(Error::UnknownArm { .. })));
}

#[test]
fn a_published_algorithm_says_what_it_cannot_do() {
    let problem = Problem::binary(2).stationary();
    let mut study = Study::new(SequentialHalving::new(100), problem, 1).unwrap();
    let refusals = [
        study.extend(1),
        study.add_arms(1).map(drop),
        study.pause(0),
        study.start_from_totals(&[Summary::default(); 2]),
    ];
    for error in refusals.map(Result::unwrap_err) {
        assert!(matches!(error, Error::Unsupported { .. }));
        assert!(error.to_string().contains("with_budget"));
    }
    assert!(study.is_fresh() && study.problem() == problem);
    assert!(Study::new(SequentialHalving::new(100), problem.quantile(0.5), 1).is_err());
}
