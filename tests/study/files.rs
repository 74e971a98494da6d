//! Checkpoint files, and the names and settings by which a program knows its own.

use crate::algorithms::*;
use bestarm::Error;
use bestarm::prelude::*;
use std::fs;

const NAMES: [&str; ARMS] = ["ash", "birch", "cedar", "elm", "fir"];

#[test]
fn a_study_is_taken_up_again_with_its_changes_and_its_names() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study");
    let open = |seed: u64| {
        let study = Study::open(&path, with_budget(200), Problem::binary(ARMS), seed);
        study.unwrap().named(NAMES).unwrap()
    };
    let mut study = open(1);
    assert!(!path.exists());
    assert_eq!(study.add_named_arms(["oak"]).unwrap(), ARMS..ARMS + 1);
    study.add_arms(1).and_then(|_| study.extend(100)).unwrap();
    let driver = study.driver().checkpoint_file(70, &path);
    let outcome = driver.run(|ticket| Ok::<_, Error>(reward(ticket))).unwrap();
    assert!(outcome.pulls() == 300 && outcome.table().verdict().contains("cedar"));

    assert_eq!(open(2).outcome(), outcome);
    assert_eq!(open(2).names()[ARMS..], ["oak", "6"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_checkpoint_of_anything_else_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let (path, problem) = (folder.path().join("study"), Problem::binary(ARMS));
    let algorithm = with_confidence(0.05).max_pulls(900);
    let open = |algorithm: WithConfidence, problem| Study::open(&path, algorithm, problem, 1);
    let ours = || open(algorithm, problem).unwrap();
    let labelled = ours().named(NAMES).unwrap().labelled("model 1").unwrap();
    labelled.save(&path).unwrap();

    assert!(ours().labelled("model 1").is_ok());
    for other in [
        open(algorithm.max_pulls(901), problem),
        open(algorithm.epsilon(0.1), problem),
        open(algorithm, problem.minimize()),
        open(algorithm, Problem::binary(ARMS + 1)),
        open(algorithm, Problem::binary(ARMS - 1)),
        ours().named(NAMES.iter().rev()),
        ours().labelled("model 2"),
    ] {
        assert!(matches!(other, Err(Error::OtherStudy { .. })));
    }
    assert!(ours().named(0..).is_err() && ours().named(&NAMES[..4]).is_err());
    let budget = Study::open(&path, with_budget(900), problem, 1);
    assert!(matches!(budget, Err(Error::WrongKind { .. })));

    // This one has no note of its settings.
    let plain = Study::new(algorithm, problem, 1).unwrap();
    plain.save(&path).unwrap();
    assert!(ours().is_fresh() && open(with_confidence(0.01), problem).is_err());
}

#[test]
fn a_bad_file_is_an_error_and_costs_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study");
    let open = || Study::open(&path, with_budget(200), Problem::binary(ARMS), 1);
    let mut study = open().unwrap();
    study.save(&path).unwrap();
    let whole = fs::read(&path).unwrap();

    fs::create_dir(folder.path().join("study.partial")).unwrap();
    let driver = study.driver().checkpoint_file(1, &path);
    let error = driver.run(|ticket| Ok::<_, Error>(reward(ticket)));
    assert!(matches!(error, Err(Error::File { .. })) && study.is_fresh());
    assert_eq!(fs::read(&path).unwrap(), whole);

    for length in [0, 1, whole.len() / 2, whole.len() - 1] {
        fs::write(&path, &whole[..length]).unwrap();
        assert!(matches!(open(), Err(Error::DamagedState { .. })));
    }
}

#[test]
fn progress_can_be_sent_to_a_dashboard() {
    let mut study = Study::new(with_budget(9), Problem::binary(2), 1).unwrap();
    assert_eq!(study.ask_many(3).len(), 3);
    let json = serde_json::to_string(&study.progress()).unwrap();
    assert_eq!(
        json,
        r#"{"issued":3,"told":0,"outstanding":3,"held_back":0}"#
    );
}
