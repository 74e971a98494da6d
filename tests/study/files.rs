//! Checkpoint files, and the names and settings by which a program knows its own.

use crate::algorithms::*;
use bestarm::Error;
use bestarm::prelude::*;
use std::fs;
use std::path::Path;
use std::sync::Barrier;

const NAMES: [&str; ARMS] = ["ash", "birch", "cedar", "elm", "fir"];

fn files_in(folder: &Path) -> Vec<std::ffi::OsString> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    names
}

fn open_budget(path: &Path) -> Study<WithBudget> {
    Study::open(path, with_budget(1_000), Problem::binary(ARMS), 1).unwrap()
}

fn pull(study: &mut Study<WithBudget>, pulls: usize) {
    for ticket in study.ask_many(pulls) {
        study.tell(ticket, reward(ticket)).unwrap();
    }
}

fn results_in(path: &Path) -> u64 {
    open_budget(path).progress().told
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: bestarm::Result<T>) {
    assert!(
        matches!(result, Err(Error::WouldOverwrite { .. })),
        "{result:?}"
    );
}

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
    assert_eq!(files_in(folder.path()), ["study", "study.lock"]);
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
    fs::remove_file(&path).unwrap();
    plain.save(&path).unwrap();
    assert!(ours().is_fresh() && open(with_confidence(0.01), problem).is_err());
}

#[test]
fn a_difference_is_given_in_words_with_its_remedy() {
    let folder = tempfile::tempdir().unwrap();
    let (path, problem) = (folder.path().join("study"), Problem::binary(3));
    let sure = with_confidence(0.05).max_pulls(900);
    let open = |algorithm: WithConfidence, problem| Study::open(&path, algorithm, problem, 1);
    open(sure, problem).unwrap().save(&path).unwrap();

    assert_eq!(
        open(sure.max_pulls(9_000), problem)
            .unwrap_err()
            .to_string(),
        "the saved study has an initial budget or cap of 900, but the program gives 9000: open it \
         with the initial one, and then `extend` it if the algorithm allows, or use another file \
         for a new study"
    );
    let priced = Study::open(&path, sure.costs([1.0, 2.0, 3.0]), problem, 1);
    for (result, saved, given) in [
        (priced.map(drop), "costs set to none", "[1.0, 2.0, 3.0]"),
        (
            open(sure.least_share(0.1), problem).map(drop),
            "least share set to 0.0",
            "0.1",
        ),
        (
            open(sure.epsilon(0.1), problem).map(drop),
            "an epsilon of 0.0",
            "an epsilon of 0.1",
        ),
        (
            open(sure.better_than(0.5), problem).map(drop),
            "a search for the best",
            "a value to beat of 0.5",
        ),
        (
            open(sure, problem.minimize()).map(drop),
            "higher as better",
            "lower as better",
        ),
        (
            open(sure, problem.clipped(0.0, 2.0)).map(drop),
            "rewards of 0.0 or 1.0",
            "rewards clipped to the range from 0.0 to 2.0",
        ),
    ] {
        let expected = format!(
            "the saved study has {saved}, but the program gives {given}: give what it was saved \
             with, or use another file for a new study"
        );
        assert_eq!(result.unwrap_err().to_string(), expected);
    }

    let path = folder.path().join("halving");
    let open = |budget| Study::open(&path, SequentialHalving::new(budget), problem, 1);
    open(100).unwrap().save(&path).unwrap();
    let error = open(200).unwrap_err().to_string();
    assert!(error.contains("budget or cap of 100, but the program gives 200"));
}

#[test]
fn a_checkpoint_never_replaces_results_that_it_lacks() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study");
    open_budget(&path).save(&path).unwrap();
    let (mut first, mut second) = (open_budget(&path), open_budget(&path));
    let driver = first.driver().checkpoint_file(300, &path);
    driver.run(|ticket| Ok::<_, Error>(reward(ticket))).unwrap();

    pull(&mut second, 5);
    assert_refused(second.save(&path));
    let mut new = Study::new(with_budget(1_000), Problem::binary(ARMS), 1).unwrap();
    assert_refused(new.save(&path));
    let driver = new.driver().checkpoint_file(1, &path);
    assert_refused(driver.run(|ticket| Ok::<_, Error>(reward(ticket))));
    assert!(new.is_fresh());

    let other = folder.path().join("other");
    second.save(&other).unwrap();
    assert_eq!((results_in(&path), results_in(&other)), (1_000, 5));
    // Having more results is not having those.
    assert_refused(first.save(&other));

    fs::write(&other, "a thesis").unwrap();
    assert_refused(second.save(&other));
    fs::write(&other, "").unwrap();
    second.save(&other).unwrap();
}

#[test]
fn a_study_and_its_unchanged_clones_replace_each_others_checkpoints() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["even", "odd"].map(|name| folder.path().join(name));
    let mut study = open_budget(&paths[0]);
    for turn in 0..6 {
        pull(&mut study, 10);
        match turn % 3 {
            0 => study.save(&paths[turn % 2]).unwrap(),
            _ => study.clone().save(&paths[turn % 2]).unwrap(),
        }
    }
    let path = &paths[1];
    assert_eq!(results_in(path), 60);

    let early = study.clone();
    pull(&mut study, 10);
    let mut late = study.clone();
    study.save(path).unwrap();
    assert_refused(early.save(path));

    pull(&mut late, 1);
    late.save(path).unwrap();
    pull(&mut study, 10);
    assert_refused(study.save(path));
    assert_eq!(results_in(path), 71);
}

#[test]
fn of_writers_that_start_together_exactly_one_succeeds() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study");
    for _ in 0..10 {
        let (before, start) = (results_in(&path), Barrier::new(4));
        let write = |pulls: usize| {
            let mut study = open_budget(&path);
            pull(&mut study, pulls);
            start.wait();
            match study.save(&path) {
                Err(Error::WouldOverwrite { .. }) => None,
                saved => Some(saved.map(|()| before + pulls as u64).unwrap()),
            }
        };
        let winners: Vec<u64> = std::thread::scope(|scope| {
            let writers = [1, 2, 3, 4].map(|pulls| scope.spawn(move || write(pulls)));
            writers
                .into_iter()
                .filter_map(|writer| writer.join().unwrap())
                .collect()
        });
        assert_eq!(winners, [results_in(&path)]);
    }
}

#[cfg(unix)]
#[test]
fn a_save_follows_links_and_keeps_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [link, volume, circle] = ["link", "volume", "circle"].map(|name| folder.path().join(name));
    let target = volume.join("study");
    fs::create_dir(&volume).unwrap();
    symlink("volume/study", &link).unwrap();

    let mut study = open_budget(&link);
    study.save(&link).unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    pull(&mut study, 5);
    study.save(&link).unwrap();
    assert!(link.is_symlink() && results_in(&target) == 5);
    assert_eq!(
        fs::metadata(&target).unwrap().permissions().mode() & 0o777,
        0o640
    );
    assert_eq!(files_in(&volume), ["study", "study.lock"]);

    symlink("circle", &circle).unwrap();
    for path in [circle, volume] {
        assert!(matches!(study.save(path), Err(Error::File { .. })));
    }
    assert_eq!(files_in(folder.path()), ["circle", "link", "volume"]);
}

#[test]
fn a_draft_that_a_crash_left_is_cleared_away() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study");
    fs::write(folder.path().join("study.partial"), [7; 100_000]).unwrap();
    open_budget(&path).save(&path).unwrap();
    assert_eq!(results_in(&path), 0);
    assert_eq!(files_in(folder.path()), ["study", "study.lock"]);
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
