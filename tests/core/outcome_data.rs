//! Outcomes as plain data.

use crate::support::rng;
use bestarm::prelude::*;
use rand::RngExt;
use serde_json::{Value, json};

/// One outcome of each shape, the last with no rewards.
fn outcomes() -> Vec<Outcome> {
    let finished = |door: WithConfidence, problem: Problem, pulls: usize| {
        let study = Study::new(door, problem, 1).unwrap();
        let (mut study, mut rng) = (study.named(["A", "B", "C", "D"]).unwrap(), rng(1));
        for _ in 0..pulls {
            for ticket in study.ask_many(1) {
                study
                    .tell(ticket, rng.random_bool([0.5, 0.8, 0.2, 0.4][ticket.arm()]))
                    .unwrap();
            }
        }
        study.retire(3).unwrap();
        study.outcome()
    };
    let (door, coins) = (with_confidence(0.05), Problem::binary(4));
    vec![
        finished(door, coins.minimize(), 60),
        finished(door.better_than_arm(1), coins.stationary(), 900),
        finished(door.top(2), coins.shared_examples(30), 40),
        finished(door, Problem::new(4).quantile(0.5), 40),
        finished(door, coins, 0),
    ]
}

#[test]
fn an_outcome_survives_json_and_a_binary_format() {
    for outcome in outcomes() {
        let bytes = postcard::to_allocvec(&outcome).unwrap();
        assert_eq!(postcard::from_bytes::<Outcome>(&bytes).unwrap(), outcome);
        let loaded: Outcome =
            serde_json::from_str(&serde_json::to_string(&outcome).unwrap()).unwrap();
        assert_eq!(loaded.to_string(), outcome.to_string());
        assert_eq!(loaded.guarantee(), outcome.guarantee());
    }
}

#[test]
fn the_data_is_readable_and_in_the_users_sign() {
    let mut costs = from_fn(2, |arm| [7, 3][arm]).minimize();
    let outcome = UniformSampling::new(4)
        .run(&mut costs, &mut rng(0))
        .unwrap();
    let data = serde_json::to_value(&outcome).unwrap();
    assert_eq!(
        (&data["selected"], &data["arms"][0]["rank"]),
        (&json!([1]), &json!(2))
    );
    assert_eq!(data["arms"][0]["rewards"]["mean"], 7.0);
    assert_eq!(data["verdict"], outcome.table().verdict());
}

#[test]
fn inconsistent_data_is_refused() {
    let data = serde_json::to_value(&outcomes()[0]).unwrap();
    for (path, value) in [
        ("/selected", json!([3])),
        ("/selected", json!([])),
        ("/arms", json!([])),
        ("/arms/0/rank", json!(9)),
        ("/arms/0/rewards/mean", json!(1.5)),
        ("/goal/delta", json!(0.0)),
        (
            "/question",
            json!({"BetterThanArm": {"control": 4, "margin": 0.0}}),
        ),
    ] {
        let mut data = data.clone();
        *data.pointer_mut(path).unwrap() = value;
        assert!(serde_json::from_value::<Outcome>(data).is_err(), "{path}");
    }
}

/// The path of every number in `value`.
fn numbers(value: &Value, path: &str) -> Vec<String> {
    let inside = |(key, value): (String, &Value)| numbers(value, &format!("{path}/{key}"));
    match value {
        Value::Number(_) => vec![path.to_owned()],
        Value::Array(items) => (0..4)
            .map(|place| place.to_string())
            .zip(items)
            .flat_map(inside)
            .collect(),
        Value::Object(fields) => fields
            .keys()
            .cloned()
            .zip(fields.values())
            .flat_map(inside)
            .collect(),
        _ => vec![],
    }
}

#[test]
fn any_altered_number_is_refused_or_harmless() {
    let (mut refused, mut accepted) = (0, 0);
    for outcome in outcomes() {
        let data = serde_json::to_value(&outcome).unwrap();
        for path in numbers(&data, "") {
            for value in [json!(0), json!(3), json!(u64::MAX), json!(-1e300)] {
                let mut data = data.clone();
                *data.pointer_mut(&path).unwrap() = value;
                let Ok(loaded) = serde_json::from_value::<Outcome>(data) else {
                    refused += 1;
                    continue;
                };
                let text = format!(
                    "{} {:?}",
                    loaded.table().rows(2),
                    loaded.certified_epsilon(0.05)
                );
                assert!(!text.contains("NaN"), "{path}: {text}");
                accepted += 1;
            }
        }
    }
    assert!(refused > 100 && accepted > 100, "{refused}, {accepted}");
}
