//! The prompt example, killed at random moments.

#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../examples/prompt_selection.rs"]
mod example;

use crate::support::rng;
use bestarm::prelude::*;
use clap::Parser;
use rand::RngExt;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

const EVERY: usize = 10;
const WORKERS: usize = 4;

/// Set in the child process, which runs the example in its working directory.
const IS_CHILD: &str = "BESTARM_RUN_PROMPT_EXAMPLE";

/// The numbers of the tickets paid for, in order of payment.
fn payments(folder: &Path) -> Vec<u64> {
    let bill = fs::read_to_string(folder.join("bill")).unwrap_or_default();
    let lines = bill.lines().filter_map(|line| line.parse::<Ticket>().ok());
    lines.map(|ticket| ticket.number()).collect()
}

/// The numbers of the tickets whose results are in the checkpoint, and whether it is final.
fn checkpointed(folder: &Path) -> (BTreeSet<u64>, bool) {
    let saved = fs::read_to_string(folder.join("prompt_selection.json")).unwrap();
    let (_, study): (serde::de::IgnoredAny, Study<WithConfidence>) =
        serde_json::from_str(&saved).unwrap();
    let mut told: BTreeSet<u64> = (0..study.progress().issued).collect();
    study
        .outstanding()
        .for_each(|ticket| assert!(told.remove(&ticket.number())));
    (told, study.is_done())
}

#[test]
fn a_killed_run_pays_again_only_for_results_since_its_checkpoint() {
    if std::env::var_os(IS_CHILD).is_some() {
        let arguments =
            format!("example --bill bill --latency 3 --every {EVERY} --workers {WORKERS}");
        example::select(&example::Options::parse_from(arguments.split(' '))).unwrap();
        return;
    }
    let directory = tempfile::tempdir().unwrap();
    let (folder, mut rng) = (directory.path(), rng(1));
    let (mut safe, mut paid, mut kills) = (BTreeSet::new(), 0, 0);
    loop {
        let mut child = Command::new(std::env::current_exe().unwrap())
            .arg("a_killed_run_pays_again")
            .env(IS_CHILD, "1")
            .current_dir(folder)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let moment = paid + rng.random_range(1..40);
        while child.try_wait().unwrap().is_none() {
            if kills < 12 && payments(folder).len() >= moment {
                child.kill().unwrap();
                child.wait().unwrap();
                kills += 1;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        assert!(
            kills > 0
                && (cfg!(not(unix)) || child.wait().unwrap().code().is_none_or(|code| code == 0))
        );

        let new_payments = payments(folder).split_off(paid);
        paid += new_payments.len();
        assert!(new_payments.iter().all(|number| !safe.contains(number)));
        let (now_safe, is_done) = checkpointed(folder);
        let lost = new_payments
            .iter()
            .filter(|number| !now_safe.contains(number))
            .count();
        assert!(
            now_safe.is_superset(&safe) && lost < EVERY + WORKERS,
            "{lost} results were lost"
        );
        safe = now_safe;
        if is_done {
            return;
        }
    }
}
