//! The program, on commands that are slow at first, fail, hang and leave children.
#![cfg(unix)]

use rustix::process::{Pid, Signal, kill_process};
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;
use tempfile::TempDir;

/// A child that goes on writing to a file for ten seconds, unless it is killed.
const CHILD: &str = "(for beat in $(seq 500); do echo >> beats; sleep 0.02; done) &";

fn program(folder: &TempDir, arguments: &[&str]) -> Command {
    let mut program = Command::new(env!("CARGO_BIN_EXE_fastest"));
    program.current_dir(folder).args(arguments);
    program
}

/// Checks the exit status and parts of what is printed, and returns the working directory.
#[track_caller]
fn check(arguments: &[&str], status: i32, parts: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let output = program(&folder, arguments).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{printed}");
    assert!(parts.iter().all(|part| printed.contains(part)), "{printed}");
    folder
}

fn assert_no_child_lives(folder: &TempDir) {
    let beats = || std::fs::read(folder.path().join("beats")).unwrap().len();
    sleep(Duration::from_millis(100));
    let before = beats();
    sleep(Duration::from_millis(300));
    assert_eq!(beats(), before);
}

#[test]
fn slow_first_runs_do_not_widen_the_tolerance() {
    let [slow, quick] = ["0.06", "0.02"]
        .map(|time| format!("test -e {time} || {{ sleep 1; touch {time}; }}; sleep {time}"));
    let verdict = format!("Certified: {quick:?} is the quickest, to within 1%");
    for warmup in ["3", "0"] {
        check(&[&slow, &quick, "--warmup", warmup], 0, &[&verdict]);
    }
}

#[test]
fn every_run_is_prepared_and_that_is_not_timed() {
    let arguments = [
        "rm fresh",
        "rm fresh && sleep 0.04",
        "--prepare",
        "touch fresh",
    ];
    check(&arguments, 0, &["Certified: \"rm fresh\""]);
    // If preparing counted, every run would hang.
    let slow = [
        "true",
        "true",
        "--prepare=sleep 0.4",
        "--timeout=0.3",
        "--seconds=1",
        "--warmup=0",
    ];
    check(&slow, 3, &["Best guess"]);
}

#[test]
fn a_preparation_that_fails_ends_the_race() {
    let arguments = ["true", "true", "--prepare", "echo disk full >&2; false"];
    check(&arguments, 1, &["--prepare failed", "disk full"]);
}

#[test]
fn a_command_that_fails_is_left_out() {
    let parts = ["Left out: \"exit 7\"", "Certified: \"true\""];
    check(&["exit 7", "sleep 0.04", "true"], 0, &parts);
}

#[test]
fn there_is_no_winner_when_all_commands_begin_to_fail() {
    let command = "echo >> runs; test $(wc -l < runs) -le 12";
    for count in [2, 3] {
        check(&vec![command; count], 1, &["Left out", "no winner"]);
    }
}

#[test]
fn a_hang_is_reported_and_counts_as_slow() {
    // It is the quicker in its warm-up, and whenever it does not hang.
    let hangs = "echo >> runs; test $(wc -l < runs) -le 5 || sleep 60";
    let parts = [&format!("Hung: {hangs:?}"), "Certified: \"sleep 0.02\""];
    check(&[hangs, "sleep 0.02", "--timeout", "0.2"], 0, &parts);
}

#[test]
fn there_is_no_winner_when_all_commands_hang() {
    let arguments = ["sleep 60", "sleep 61", "--seconds", "1"];
    check(&arguments, 1, &["no winner", "--timeout"]);
}

#[test]
fn children_are_killed_after_a_run_and_at_a_timeout() {
    for ending in ["sleep 0.05", "wait"] {
        let command = format!("{CHILD} {ending}");
        let arguments = [&command, "true", "--timeout", "0.1", "--warmup", "0"];
        assert_no_child_lives(&check(&arguments, 0, &["Certified: \"true\""]));
    }
}

#[test]
fn an_interruption_kills_the_running_command() {
    for signal in [Signal::INT, Signal::TERM] {
        let folder = tempfile::tempdir().unwrap();
        let mut race = program(&folder, &[&format!("{CHILD} wait"), "true"])
            .spawn()
            .unwrap();
        while !folder.path().join("beats").exists() {
            assert_eq!(race.try_wait().unwrap(), None);
            sleep(Duration::from_millis(10));
        }
        kill_process(Pid::from_child(&race), signal).unwrap();
        assert_eq!(race.wait().unwrap().code(), Some(130));
        assert_no_child_lives(&folder);
    }
}

#[test]
fn bad_options_are_refused_before_any_run() {
    for (option, status, cause) in [
        ("--within=-1", 1, "--within"),
        ("--within=NaN", 1, "--within"),
        ("--quantile=95", 1, "quantile"),
        ("--delta=0.95", 1, "delta"),
        ("--timeout=0", 2, "seconds"),
        ("--seconds=inf", 2, "seconds"),
    ] {
        let folder = check(&["touch ran", "touch ran", option], status, &[cause]);
        assert!(!folder.path().join("ran").exists());
    }
}
