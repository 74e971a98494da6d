//! What is kept from one run to the next.

use crate::server::{Server, completion, error};
use crate::{Project, honest};
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::sleep;
use std::time::Duration;

const KILLS: usize = 4;

/// Runs the program on a service that throttles, fails and hangs, and returns the calls billed.
fn bill(workers: usize, kills: usize) -> usize {
    let billed = Arc::new(AtomicUsize::new(0));
    let meter = billed.clone();
    let server = Server::start(move |request| match request.number {
        number if number % 101 == 50 => error("429 Too Many Requests\r\nRetry-After: 0", ""),
        number if number % 37 == 20 => error("500 Internal Server Error", ""),
        number => {
            meter.fetch_add(1, SeqCst);
            sleep(Duration::from_millis(if number == 3 { 2_000 } else { 1 }));
            honest(request)
        }
    });
    let project = Project::new(600);
    let options = format!("--prompt 70 --prompt 75 --prompt 60 --timeout 500 --workers {workers}");
    for _ in 0..kills {
        let moment = billed.load(SeqCst) + 53;
        let mut child = project.program(&server, &options).spawn().unwrap();
        while billed.load(SeqCst) < moment {
            assert!(child.try_wait().unwrap().is_none(), "it ended too soon");
            sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    project.certifies(&server, &options, "80");
    billed.load(SeqCst)
}

#[test]
fn a_killed_run_with_16_in_flight_pays_little_more_than_a_serial_one() {
    let (serial, killed) = (bill(1, 0), bill(16, KILLS));
    println!("{serial} calls one at a time, and {killed} with 16 in flight and {KILLS} kills");
    assert!(killed as f64 <= 1.25 * serial as f64);
}

#[test]
fn a_finished_selection_pays_nothing_and_takes_a_new_prompt() {
    let (project, server) = (Project::new(100), Server::start(honest));
    let first = project.certifies(&server, "", "80");
    let paid = server.requests().len();
    assert_eq!(project.certifies(&server, "", "80"), first);
    assert_eq!(server.requests().len(), paid);

    let second = project.certifies(&server, "--add 99", "99");
    assert_eq!(project.certifies(&server, "", "99"), second);
    project.fails(&server, "--max-calls 9000", "the saved study has");
}

#[test]
fn the_shortest_prompt_that_is_good_enough_is_another_study() {
    let (project, server) = (Project::new(100), Server::start(honest));
    project.certifies(&server, "--prompt 100", "100");
    let printed = project.certifies(&server, "--prompt 100 --shortest-within 0.3", "80");
    assert!(printed.contains("kept replies") && printed.contains("price"));
    project.certifies(&server, "--prompt 100 --shortest-within 0.1", "100");
}

#[test]
fn replies_that_vary_give_a_verdict_about_expected_scores() {
    let server = Server::start(|request| match request.number % 3 {
        0 => completion("I cannot tell.", "stop"),
        _ => honest(request),
    });
    let printed = Project::new(100).certifies(&server, "--workers 1", "80");
    assert!(printed.contains("expected scores"), "{printed}");
}

#[test]
fn another_url_or_setting_is_another_study() {
    let (project, server) = (Project::new(100), Server::start(honest));
    project.certifies(&server, "", "80");
    let other = Server::start(|request| match request.messages()[0] {
        "80" => completion("No.", "stop"),
        _ => honest(request),
    });
    project.certifies(&other, "", "40");
    project.certifies(&server, "--temperature 1", "80");
    assert_eq!(
        [project.files("study").len(), project.files("jsonl").len()],
        [3, 3]
    );
}

#[test]
fn mending_the_questions_keeps_the_other_replies() {
    let (project, server) = (Project::new(100), Server::start(honest));
    project.certifies(&server, "", "80");
    let pairs = || -> Vec<String> {
        server
            .requests()
            .iter()
            .map(|request| request.messages().join(" "))
            .collect()
    };
    let before: HashSet<String> = pairs().into_iter().collect();
    let paid = pairs().len();

    // The rows move, one has a new question, and one has a new answer.
    let rows: String = (2..100).rev().map(|row| format!("{row},{row}\n")).collect();
    project.write_questions(&format!("question,answer\n100,100\n1,one\n{rows}"));
    assert!(
        project
            .certifies(&server, "", "80")
            .contains("kept replies")
    );
    let again = pairs()[paid..]
        .iter()
        .filter(|pair| before.contains(*pair))
        .count();
    assert_eq!(again, 0);
}

#[test]
fn half_a_last_line_is_dropped_and_other_damage_is_named() {
    let (project, server) = (Project::new(100), Server::start(honest));
    project.certifies(&server, "", "80");
    let log = &project.files("jsonl")[0];
    let whole = std::fs::read_to_string(log).unwrap();
    assert!(whole.contains("It is **"));

    std::fs::write(log, format!("{whole}{{\"prompt\":\"4")).unwrap();
    for _rerun in 0..2 {
        project.certifies(&server, "--add 99", "99");
    }
    assert!(std::fs::read_to_string(log).unwrap().starts_with(&whole));

    std::fs::write(log, format!("{{\"prompt\":\"4\n{whole}")).unwrap();
    project.fails(&server, "", "at line");
}

#[test]
fn a_second_run_at_the_same_time_is_refused() {
    let (project, server) = (Project::new(20), Server::start(honest));
    project.certifies(&server, "", "80");
    let log = std::fs::File::open(&project.files("jsonl")[0]).unwrap();
    log.lock().unwrap();
    project.fails(&server, "", "another run is using it");
}
