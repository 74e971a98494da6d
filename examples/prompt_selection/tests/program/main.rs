//! The prompt example, on a service that misbehaves, killed at random moments.

#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../src/main.rs"]
mod example;
mod service;

use crate::service::{KEY, Meter};
use bestarm::prelude::*;
use clap::Parser;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

const QUESTIONS: u64 = 600;
const KILLS: usize = 4;

/// Holds the options of a child process, which runs the example in its working directory.
const OPTIONS: &str = "BESTARM_PROMPT_EXAMPLE_OPTIONS";

fn rng(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

fn select(options: &str) -> Result<Outcome, bestarm::BoxedError> {
    example::select(&example::Options::parse_from(
        ["example"].into_iter().chain(options.split(' ')),
    ))
}

/// Every question is a number, which is also its answer. A prompt is its chance in percent.
fn model(prompt: &str, question: &str) -> String {
    let [percent, number] = [prompt, question].map(|text| text.parse::<u64>().unwrap());
    let draw =
        0.5 * rng(number).random::<f64>() + 0.5 * rng(number * 100 + percent).random::<f64>();
    let is_right = 100.0 * draw < percent as f64;
    format!("It is **{}**.", number + u64::from(!is_right))
}

fn spawn(folder: &Path, url: &str, key: &str, more: &str) -> Child {
    let rows: String = (0..QUESTIONS).map(|row| format!("{row},{row}\n")).collect();
    std::fs::write(folder.join("set.csv"), format!("question,answer\n{rows}")).unwrap();
    let prompts = [50, 58, 45, 64, 60, 55].map(|percent| format!("--prompt {percent} "));
    let options = format!(
        "{}--questions set.csv --url {url} --model test --key-from TEST_KEY --timeout 500 \
         --seed 1 {more}",
        prompts.concat()
    );
    Command::new(std::env::current_exe().unwrap())
        .arg("a_killed_run")
        .envs([(OPTIONS, &*options), ("TEST_KEY", key), ("NO_PROXY", "*")])
        .current_dir(folder)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Runs the example to its end, killing it `kills` times on the way.
fn run_on_service(workers: usize, kills: usize) -> (Outcome, std::sync::Arc<Meter>) {
    let (folder, (url, meter)) = (tempfile::tempdir().unwrap(), service::start(model));
    let load = || Study::<WithConfidence>::load(folder.path().join("prompt_selection.study"));
    let (options, mut rng, mut lost) = (format!("--workers {workers}"), rng(1), 0);
    for _ in 0..kills {
        let moment = meter.billed.load(SeqCst) + rng.random_range(20..100);
        let mut child = spawn(folder.path(), &url, KEY, &options);
        while meter.billed.load(SeqCst) < moment {
            assert!(child.try_wait().unwrap().is_none(), "it ended too soon");
            std::thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        lost += workers;
        let kept = load().unwrap().progress().told as usize;
        assert!(kept + lost + meter.hung.load(SeqCst) >= moment);
    }
    let output = spawn(folder.path(), &url, KEY, &options).wait_with_output();
    let output = output.unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{printed}");
    (load().unwrap().outcome(), meter)
}

#[test]
fn a_killed_run_with_16_in_flight_pays_little_more_than_a_serial_one() {
    if let Ok(options) = std::env::var(OPTIONS) {
        select(&options).unwrap();
        return;
    }
    let [serial, killed] = [(1, 0), (16, KILLS)].map(|(workers, kills)| {
        let (outcome, meter) = run_on_service(workers, kills);
        assert_eq!(outcome.certified(), Some(3));
        let troubles = [&meter.throttled, &meter.hung, &meter.failed];
        assert!(troubles.iter().all(|count| count.load(SeqCst) > 0));
        meter.billed.load(SeqCst)
    });
    println!("{serial} calls one at a time, and {killed} with 16 in flight and {KILLS} kills");
    assert!(killed as f64 <= 1.25 * serial as f64);
}

#[test]
fn a_key_that_is_refused_is_neither_printed_nor_saved() {
    let (folder, (url, _)) = (tempfile::tempdir().unwrap(), service::start(model));
    let child = spawn(folder.path(), &url, "a-wrong-secret", "--retries 0");
    let printed = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert!(
        printed.contains("401") && !printed.contains("secret"),
        "{printed}"
    );
    let study = Study::<WithConfidence>::load(folder.path().join("prompt_selection.study"));
    assert!(!format!("{:?}", study.unwrap()).contains("secret"));
}

#[test]
fn a_finished_selection_takes_a_new_prompt_and_refuses_other_settings() {
    let folder = tempfile::tempdir().unwrap();
    let checkpoint = folder.path().join("study");
    let questions = folder.path().join("set.csv");
    let with = |last_answer: u64, more: &str| {
        let rows: String = (0..99).map(|row| format!("{row},1\n")).collect();
        let text = format!("question,answer\n{rows}last,{last_answer}\n");
        std::fs::write(&questions, text).unwrap();
        let (checkpoint, questions) = (checkpoint.display(), questions.display());
        select(&format!(
            "--checkpoint {checkpoint} --questions {questions} --latency 0 --seed 1 \
             --prompt brief --prompt rather-more-detailed{more}"
        ))
    };
    let first = with(1, "").unwrap();
    assert_eq!(first.certified(), Some(1));
    assert_eq!(with(1, "").unwrap(), first);

    let newcomer = "very-".repeat(20) + "detailed";
    let second = with(1, &format!(" --add {newcomer}")).unwrap();
    assert_eq!(second.certified(), Some(2));
    assert!(second.to_string().contains("very-very"));
    assert_eq!(with(1, "").unwrap(), second);

    for (last_answer, more) in [(2, ""), (1, " --max-calls 9000"), (1, " --prompt other")] {
        let error = with(last_answer, more).unwrap_err().to_string();
        assert!(error.starts_with("the saved study has"), "{error}");
    }
}
