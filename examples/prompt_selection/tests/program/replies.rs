//! Responses with the status 200 that are not plain answers.

use crate::server::{Response, Server, completion};
use crate::{Project, answer, honest, is_right, with_odd_replies};
use serde_json::{Value, json};

fn unreadable() -> Vec<Response> {
    let ok = |body: Value| ("200 OK".to_owned(), body);
    vec![
        completion("", "error"),
        completion(Value::Null, "tool_calls"),
        completion(7, "stop"),
        completion(json!([{ "type": "audio" }]), "stop"),
        ok(json!({ "error": { "code": 502, "message": "the provider is down" } })),
        ok(json!({ "choices": [{ "message": {}, "error": { "message": "overloaded" } }] })),
        ok(json!({ "choices": [] })),
        ok(json!("a gateway's page")),
    ]
}

#[test]
fn what_cannot_be_read_is_retried_and_never_scored() {
    let check = |response: Response| {
        let failure = response.clone();
        let server = with_odd_replies(move |request| match request.number % 3 {
            0 => honest(request),
            _ => failure.clone(),
        });
        let printed = Project::new(20).certifies(&server, "--workers 1", "80");
        assert!(!printed.contains("empty"), "{printed}");

        let server = with_odd_replies(move |_| response.clone());
        Project::new(20).fails(&server, "--retries 1", "\"80\"");
    };
    // Each case spends its time waiting to retry.
    std::thread::scope(|scope| {
        for response in unreadable() {
            scope.spawn(move || check(response));
        }
    });
}

#[test]
fn parts_are_joined_without_the_reasoning() {
    let server = with_odd_replies(|request| {
        let answer = answer(request);
        let (start, end) = answer.split_at(9);
        let [start, end] = [start, end].map(|text| json!({ "type": "text", "text": text }));
        completion(
            json!([start, end, { "type": "thinking", "thinking": "or 5" }]),
            "stop",
        )
    });
    Project::new(100).certifies(&server, "", "80");
}

#[test]
fn a_number_may_be_written_in_another_way() {
    let server = with_odd_replies(|request| match is_right(request) {
        true => completion(format!("{}.00", request.messages()[1]), "stop"),
        false => honest(request),
    });
    Project::new(100).certifies(&server, "", "80");
}

#[test]
fn a_question_that_every_prompt_misses_is_named() {
    let project = Project::new(0);
    project.write_questions("question,answer\n\n0,25404\n");
    project.fails(
        &Server::start(honest),
        "",
        "on the lines [3]: check their answers",
    );
}

#[test]
fn a_run_stops_early_if_the_replies_are_empty() {
    for (content, finish) in [(Value::Null, "length"), (json!(" "), "stop")] {
        let server = Server::start(move |_| completion(content.clone(), finish));
        let project = Project::new(500);
        project.fails(&server, "", "replies were cut off or empty");
        let paid = server.requests().len();
        project.fails(&server, "", "--max-tokens");
        assert!(paid < 40 && server.requests().len() == paid);
        Project::new(3).fails(&server, "", "no winner");
    }
}

#[test]
fn cut_off_replies_are_counted_and_decide_a_winner_only_on_request() {
    let server = with_odd_replies(
        |request| match request.messages()[1].ends_with(['0', '5']) {
            true => honest(request),
            false => completion(answer(request), "length"),
        },
    );
    let project = Project::new(100);
    project.fails(&server, "", "cut off or empty");
    let printed = project.certifies(&server, "--unfinished-is-wrong", "40");
    assert!(
        printed.contains("\"80\": of ") && !printed.contains(" 0 cut off"),
        "{printed}"
    );
}

#[test]
fn a_few_cut_off_replies_are_only_reported() {
    let server = Server::start(|request| match request.number {
        0 => completion(answer(request), "length"),
        _ => honest(request),
    });
    let printed = Project::new(100).certifies(&server, "", "80");
    assert!(
        printed.contains("1 cut off, 0 empty and 0 refused"),
        "{printed}"
    );
}

#[test]
fn there_is_no_winner_if_every_question_is_refused() {
    let refusal =
        json!({ "choices": [{ "message": { "content": null, "refusal": "Not that." } }] });
    for (response, reason) in [
        (("200 OK".to_owned(), refusal), "Not that."),
        (completion("", "content_filter"), "content filter"),
    ] {
        let server = Server::start(move |_| response.clone());
        let printed = Project::new(5).fails(&server, "", "no reply was right");
        assert!(printed.contains(reason), "{printed}");
    }
}
