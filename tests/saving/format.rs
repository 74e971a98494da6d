//! Saving and resuming.

use crate::algorithms::*;
use crate::parts::{FewestPulls, Optimism, Wrapped};
use crate::state::{altered, in_mid_run, replace};
use crate::support::rng;
use bestarm::confidence::Interval;
use bestarm::prelude::*;
use bestarm::strategy::sampling::IndexPolicy;
use bestarm::strategy::{BestMean, BudgetStrategy, MostPulled};
use bestarm::study::Saved;
use bestarm::{Error, Guarantee};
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
                if reload && (step < 200 || step % 197 == 0) {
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

    let newer = postcard::to_allocvec(&(4_u64, [0xff_u8; 9])).unwrap();
    assert!(postcard::from_bytes::<Study<SequentialHalving>>(&newer).is_err());
}

#[test]
fn tickets_issued_after_the_checkpoint_are_refused_even_when_their_numbers_recur() {
    let mut study = halving();
    let before = AnyStudy::outstanding(&study);
    let checkpoint = AnyStudy::save(&study);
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
    same["version"] = json!(4);
    let different =
        json!({"arms": [1.5, null], "checksum": "sha", "state": {"a": [{}]}, "version": 4});
    for saved in [same, different, json!({"version": 4}), json!([4, {}])] {
        let message = refusal(&saved);
        assert!(
            message.contains("format version 4, but this release reads up to 3"),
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

#[test]
fn a_strategy_loads_only_with_its_own_parts() {
    type Of<P, R = BestMean> = Study<BudgetStrategy<P, R>>;
    let policy = Wrapped::new(IndexPolicy::new(Optimism(1.0)));
    let study = Study::new(BudgetStrategy::new(policy, BestMean, 9), Problem::new(2), 1).unwrap();
    let json = serde_json::to_value(study).unwrap();
    assert_eq!(
        json["kind"],
        "BudgetStrategy<Wrapped, IndexPolicy, Optimism, BestMean>"
    );

    let saved: Saved = serde_json::from_value(json).unwrap();
    assert!(Of::<Wrapped<IndexPolicy<Optimism>>>::try_from(saved.clone()).is_ok());
    for other in [
        Of::<Wrapped<IndexPolicy<Optimism>>, MostPulled>::try_from(saved.clone()).err(),
        Of::<Wrapped<FewestPulls>>::try_from(saved).err(),
    ] {
        assert!(matches!(other, Some(Error::WrongKind { .. })), "{other:?}");
    }
}

#[test]
fn a_newer_format_and_damage_are_errors_of_their_own() {
    let open = |field: &str, value: Value| {
        let mut json = serde_json::to_value(halving()).unwrap();
        json[field] = value;
        Study::<SequentialHalving>::try_from(serde_json::from_value::<Saved>(json).unwrap())
    };
    assert!(matches!(
        open("version", json!(4)),
        Err(Error::NewerFormat { found: 4, .. })
    ));
    assert!(matches!(
        open("checksum", json!(3)),
        Err(Error::DamagedState { .. })
    ));
}

#[test]
fn xml_and_cbor_work() {
    let study = halving();
    let xml = quick_xml::se::to_string(&study).unwrap();
    let mut cbor = Vec::new();
    ciborium::into_writer(&study, &mut cbor).unwrap();
    let loaded: [Study<SequentialHalving>; 2] = [
        quick_xml::de::from_str(&xml).unwrap(),
        ciborium::from_reader(cbor.as_slice()).unwrap(),
    ];
    assert!(
        loaded
            .iter()
            .all(|loaded| AnyStudy::save(loaded) == AnyStudy::save(&study))
    );
}

#[test]
fn another_release_rebuilds_its_caches_and_finishes() {
    let stamp = env!("CARGO_PKG_VERSION");
    let restamped = std::cell::Cell::new(0);
    for_every_algorithm(|case| {
        for pulls in [2, 30] {
            let (study, _) = in_mid_run(case.start(1), pulls);
            let saved = altered(&study.save(), |bytes| {
                let changes = replace(bytes, stamp.as_bytes(), "9".repeat(stamp.len()).as_bytes());
                restamped.set(restamped.get() + usize::from(changes > 0));
            });
            let mut loaded = study.load(&saved).unwrap();
            assert_eq!(loaded.outstanding(), study.outstanding());
            assert_eq!(loaded.received(), study.received());
            case.assert_found_best(&finish(&mut *loaded));
        }
    });
    assert!(restamped.get() >= 10);
}

#[test]
fn plain_data_is_readable_and_checked() {
    let summary = Summary::of(&[1.0, 2.0, 6.0]).unwrap();
    let json = serde_json::to_value(summary).unwrap();
    assert_eq!(json, json!({"count": 3, "mean": 3.0, "variance": 7.0}));
    let read = |json: Value| serde_json::from_value::<Summary>(json);
    assert_eq!(read(json).unwrap(), Summary::new(3, 3.0, 7.0).unwrap());
    let released =
        json!({"count": 3, "origin": 1.0, "deviations": 6.0, "squared_deviations": 26.0});
    assert_eq!(read(released).unwrap(), summary);
    assert!(read(json!({"count": 3, "mean": 3.0, "variance": -7.0})).is_err());
    assert!(read(json!({"count": 3, "mean": 3.0})).is_err());
    let xml = quick_xml::se::to_string(&summary).unwrap();
    assert_eq!(
        quick_xml::de::from_str::<Summary>(&xml).unwrap().variance(),
        7.0
    );

    let (low, high) = (0.5, f64::INFINITY);
    let json = serde_json::to_value(Interval { low, high }).unwrap();
    assert_eq!(json, json!({"low": 0.5, "high": null}));
    assert_eq!(
        serde_json::from_value::<Interval>(json).unwrap(),
        Interval { low, high }
    );
    assert!(serde_json::from_value::<Interval>(json!({"low": 2, "high": 1})).is_err());

    let mut guarantee = Guarantee::best_arm(0.1);
    guarantee.retired = 2;
    let problem = Problem::new(3).clipped(0.0, 5.0).quantile(0.5).stationary();
    let data = (problem, guarantee, Lucb::new(0.1).top(2), Moss::new(7));
    let json = serde_json::to_string(&data).unwrap();
    assert_eq!(data, serde_json::from_str(&json).unwrap());
}

#[test]
fn a_summary_refuses_what_it_cannot_hold() {
    let mut full = Summary::binary(1, bestarm::MAX_PULLS).unwrap();
    let mut summary = Summary::of(&[1.0]).unwrap();
    assert!(full.try_push(1.0).is_err() && summary.try_push(f64::NAN).is_err());
    assert!(summary.try_merge(&full).is_err());
    assert_eq!((summary.count(), full.count()), (1, bestarm::MAX_PULLS));
}
