//! Saving and resuming.

use crate::algorithms::*;
use crate::support::rng;
use bestarm::Error;
use bestarm::prelude::*;
use rand::RngExt;
use serde_json::{Value, json};

/// Saves and loads through a `Value`, which reorders the fields.
fn reloaded(study: &dyn AnyStudy) -> Box<dyn AnyStudy> {
    let saved = study.save();
    let loaded = study
        .load(&serde_json::from_str::<Value>(&saved).unwrap().to_string())
        .unwrap();
    assert_eq!(loaded.save(), saved);
    loaded
}

#[test]
fn restoring_after_every_step_gives_the_trace_of_an_unbroken_run() {
    for_every_variant(|case| {
        // Rewards that use every digit, with a large offset.
        let problem = Problem::bounded(ARMS, 1e6, 1e6 + 1.0);
        let reward = |ticket: Ticket| {
            1e6 + 0.7 * reward(ticket) + rng(ticket.number()).random_range(0.0..0.3)
        };
        let trace = |reload: bool| -> (Vec<usize>, Outcome) {
            let mut study = case.start_on(problem, 9).unwrap();
            let (mut arms, mut in_flight, mut rng) = (Vec::new(), Vec::new(), rng(1));
            for step in 0.. {
                if reload && (step < 3_000 || step % 1_001 == 0) {
                    study = reloaded(&*study);
                }
                match (in_flight.len() < 4).then(|| study.ask()) {
                    Some(Ask::Pull(ticket)) => in_flight.push(ticket),
                    Some(Ask::Done) if in_flight.is_empty() => break,
                    _ => {
                        let ticket = in_flight.swap_remove(rng.random_range(0..in_flight.len()));
                        study.tell(ticket, reward(ticket)).unwrap();
                        arms.push(ticket.arm());
                    }
                }
            }
            (arms, reloaded(&*study).outcome())
        };
        assert!(trace(true) == trace(false));
    });
}

fn halving() -> Study<SequentialHalving> {
    let mut study = Study::new(SequentialHalving::new(100), Problem::binary(ARMS), 1).unwrap();
    let tickets = study.ask_many(4);
    settle(&mut study, [tickets[0], tickets[2]]);
    study
}

#[test]
fn a_binary_format_works_for_studies_and_tickets() {
    let study = halving();
    let bytes = postcard::to_allocvec(&(&study, AnyStudy::outstanding(&study))).unwrap();
    let (mut loaded, tickets): (Study<SequentialHalving>, Vec<Ticket>) =
        postcard::from_bytes(&bytes).unwrap();
    settle(&mut loaded, tickets);
    assert_eq!(loaded.outcome().pulls(), 4);

    let newer = postcard::to_allocvec(&(2_u64, [0xff_u8; 9])).unwrap();
    assert!(postcard::from_bytes::<Study<SequentialHalving>>(&newer).is_err());
}

#[test]
fn tickets_issued_after_the_checkpoint_are_refused_even_when_their_numbers_recur() {
    let mut study = halving();
    let before = AnyStudy::outstanding(&study);
    let checkpoint = study.save();
    let orphan = ticket(study.ask());

    let mut restarted = study.load(&checkpoint).unwrap();
    assert!(matches!(
        restarted.tell(orphan, 1.0),
        Err(Error::UnknownTicket { .. })
    ));
    let successor = ticket(restarted.ask());
    assert_eq!(
        (successor.number(), successor.arm()),
        (orphan.number(), orphan.arm())
    );
    assert!(matches!(
        restarted.tell(orphan, 1.0),
        Err(Error::UnknownTicket { .. })
    ));
    settle(&mut *restarted, before.into_iter().chain([successor]));
    assert!(restarted.tell(orphan, 1.0).is_err());
    assert_eq!(restarted.outcome().pulls(), 5);
}

fn refusal(json: &Value) -> String {
    halving().load(&json.to_string()).err().unwrap().to_string()
}

#[test]
fn a_newer_version_is_reported_whatever_else_has_changed() {
    let mut same = serde_json::to_value(halving()).unwrap();
    same["version"] = json!(2);
    let different =
        json!({"arms": [1.5, null], "checksum": "sha", "state": {"a": [{}]}, "version": 2});
    for saved in [same, different, json!({"version": 2}), json!([2, {}])] {
        let message = refusal(&saved);
        assert!(
            message.contains("format version 2, but this release reads up to 1"),
            "{message}"
        );
    }
}

#[test]
fn a_damaged_envelope_is_a_clear_error() {
    let saved = serde_json::to_value(halving()).unwrap();
    let state = saved["state"].as_str().unwrap();
    for (field, value, expected) in [
        ("version", json!(0), "no valid format version"),
        ("version", json!("1"), "no valid format version"),
        ("kind", json!(null), "is missing"),
        ("checksum", json!(7), "checksum does not match"),
        ("state", json!(state[4..]), "checksum does not match"),
        ("state", json!("not Base64!"), "not valid Base64"),
    ] {
        let mut damaged = saved.clone();
        damaged[field] = value;
        let message = refusal(&damaged);
        assert!(
            message.contains("damaged") && message.contains(expected),
            "{message}"
        );
    }
    assert!(refusal(&json!(null)).contains("expected state saved by bestarm"));
}

#[test]
fn a_study_loads_only_as_its_own_algorithm() {
    let kind = |saved: &str| serde_json::from_str::<Value>(saved).unwrap()["kind"].clone();
    let saved: Vec<String> = cases().iter().map(|case| case.start(1).save()).collect();
    for_every_algorithm(|case| {
        let study = case.start(1);
        let own_kind = kind(&study.save());
        for other in saved.iter().filter(|other| kind(other) != own_kind) {
            let message = study.load(other).err().unwrap().to_string();
            assert!(
                message.contains(&format!("is of {}, not of {own_kind}", kind(other))),
                "{message}"
            );
        }
    });
}
