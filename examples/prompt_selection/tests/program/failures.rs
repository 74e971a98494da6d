//! Statuses other than 200, and the key.

use crate::server::{Server, error};
use crate::{KEY, Project, certifies, honest};
use serde_json::json;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

#[test]
fn one_rejected_question_is_named_and_the_run_goes_on() {
    for status in ["400 Bad Request", "403 Forbidden", "413 Content Too Large"] {
        let first = OnceLock::new();
        let server = Server::start(move |request| {
            let question = request.messages()[1];
            match first.get_or_init(|| question.to_owned()) == question {
                true => error(status, "the context is too long"),
                false => honest(request),
            }
        });
        let project = Project::new(100);
        for _rerun in 0..2 {
            let printed = project.certifies(&server, "--workers 1", "80");
            let line = server.requests()[0].messages()[1].parse::<usize>().unwrap() + 2;
            assert!(
                printed.contains(&format!("line {line} was refused")),
                "{printed}"
            );
            assert!(printed.contains("the context is too long"), "{printed}");
        }
    }
}

#[test]
fn a_service_that_rejects_everything_for_a_while_spoils_no_score() {
    let server = Server::start(|request| match request.number {
        10..12 => error("400 Bad Request", "the balance is too low"),
        _ => honest(request),
    });
    let project = Project::new(100);
    project.fails(&server, "--workers 1", "the balance is too low");
    assert!(!project.certifies(&server, "", "80").contains("refused"));
}

#[test]
fn a_permanent_failure_is_not_retried_and_shows_no_key() {
    let no_credit = json!({ "error": { "code": "insufficient_quota", "message": KEY } });
    for (response, cause) in [
        (error("401 Unauthorized", &KEY[..12]), "401"),
        (
            error("404 Not Found", &format!("no model for {KEY}")),
            "no model for ***",
        ),
        (("429 Too Many Requests".to_owned(), no_credit), "429"),
        (
            ("200 OK".to_owned(), json!({ "error": { "code": 402 } })),
            "402",
        ),
        (
            error("503 Unavailable\r\nRetry-After: 86400", "closed today"),
            "closed today",
        ),
    ] {
        let (project, server) = (Project::new(20), Server::start(move |_| response.clone()));
        let printed = project.fails(&server, "--workers 1", cause);
        assert_eq!(server.requests().len(), 1);
        assert!(!printed.contains("secret"), "{printed}");
    }
}

#[test]
fn the_token_limit_and_the_temperature_can_be_set() {
    let server = Server::start(|request| {
        match ["max_tokens", "temperature"]
            .iter()
            .find(|name| request.body.get(name).is_some())
        {
            Some(name) => error("400 Bad Request", &format!("{name} is not supported")),
            None => honest(request),
        }
    });
    let (project, tokens) = (Project::new(20), "--max-completion-tokens 9000");
    project.fails(&server, "--max-tokens 7", "max_tokens is not supported");
    assert_eq!(server.requests()[0].body["max_tokens"], 7);
    project.fails(
        &server,
        &format!("{tokens} --temperature 0.5"),
        "temperature is not",
    );
    project.fails(&server, "--temperature NaN", "--temperature must");
    project.certifies(&server, &format!("{tokens} --temperature default"), "80");
    assert_eq!(
        server.requests().pop().unwrap().body["max_completion_tokens"],
        9000
    );
}

#[test]
fn retry_after_is_obeyed_as_seconds_and_as_a_date() {
    let headers: [fn(SystemTime) -> String; 2] = [
        |_| "1".to_owned(),
        // A date has whole seconds.
        |opening| httpdate::fmt_http_date(opening + Duration::from_secs(1)),
    ];
    for header in headers {
        let opening = OnceLock::new();
        let server = Server::start(move |request| {
            let opening = *opening.get_or_init(|| SystemTime::now() + Duration::from_secs(1));
            match SystemTime::now() < opening {
                true => error(
                    &format!("429 Slow Down\r\nRetry-After: {}", header(opening)),
                    "",
                ),
                false => honest(request),
            }
        });
        Project::new(20).certifies(&server, "--workers 1 --retries 1", "80");
    }
}

#[test]
fn the_key_of_a_local_service_goes_neither_to_a_proxy_nor_to_a_file() {
    let (mut server, proxy) = (Server::start(honest), Server::start(honest));
    for host in ["127.0.0.1", "localhost"] {
        server.url = server.url.replace("127.0.0.1", host);
        let project = Project::new(20);
        let mut program = project.program(&server, "");
        program.env_remove("NO_PROXY").env_remove("no_proxy");
        program.envs(["HTTP_PROXY", "http_proxy", "ALL_PROXY"].map(|name| (name, &proxy.url)));
        certifies(program, "80");
        assert!(proxy.requests().is_empty());
        for file in [project.files("study"), project.files("jsonl")].concat() {
            assert!(!String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains(KEY));
        }
    }
    assert!(
        server.requests()[0]
            .head
            .contains(&format!("authorization: bearer {KEY}"))
    );
}
