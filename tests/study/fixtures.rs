//! Studies saved in format version 1, which every later release has to load and finish.
//!
//! To write the file of a new algorithm:
//!
//! ```sh
//! cargo test --all-features --test study -- --ignored write_missing_fixtures
//! ```
//!
//! It never replaces a file. Once a release has shipped one, nothing else should either.

use crate::algorithms::*;
use std::path::PathBuf;

const RESULTS_COUNTED: usize = 12;

fn path(case: &Case) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/study/version_1");
    folder.join(case.name).with_extension("json")
}

#[test]
fn every_version_1_study_loads_and_finishes() {
    for_every_algorithm(|case| {
        let saved = std::fs::read_to_string(path(case)).unwrap();
        assert!(saved.starts_with(r#"{"version":1,"#));
        let mut study = case.start(0).load(&saved).unwrap();
        assert_eq!(study.outcome().pulls(), RESULTS_COUNTED as u64);
        let retry = ticket(study.ask());
        assert_eq!(
            (retry.number(), retry),
            (RESULTS_COUNTED as u64, study.outstanding()[0])
        );

        let outcome = finish(&mut *study);
        case.assert_found_best(&outcome);
        assert_eq!(outcome.pulls(), study.progress().issued);
    });
}

#[test]
#[ignore = "writes into the source tree"]
fn write_missing_fixtures() {
    for case in cases().iter().filter(|case| !path(case).exists()) {
        std::fs::create_dir_all(path(case).parent().unwrap()).unwrap();
        std::fs::write(
            path(case),
            in_mid_run(case.start(1), RESULTS_COUNTED).0.save() + "\n",
        )
        .unwrap();
    }
}
