//! Plain data that release 0.2 wrote, in JSON and in postcard, which has no field names.
//!
//! The lists of values here are in the order of the lines of their files in `version_2/`.

use crate::readings::*;
use base64::prelude::{BASE64_STANDARD, Engine};
use bestarm::prelude::*;
use bestarm::simulation::Results;
use bestarm::{Guarantee, RewardModel};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::fmt::Debug;

#[derive(Serialize, Deserialize)]
pub struct Plain {
    pub name: String,
    pub json: Value,
    /// In Base64.
    pub postcard: String,
    pub facts: Option<Value>,
    pub margins: Option<Margins>,
}

impl Plain {
    /// The value from either format, and each once more after this release has written it.
    fn values<T: Serialize + DeserializeOwned>(&self) -> [T; 4] {
        println!("{}", self.name);
        let from_json: T = serde_json::from_str(&self.json.to_string()).unwrap();
        let bytes = BASE64_STANDARD.decode(&self.postcard).unwrap();
        let (from_postcard, rest): (T, _) = postcard::take_from_bytes(&bytes).unwrap();
        assert!(rest.is_empty());
        [
            serde_json::from_str(&serde_json::to_string(&from_json).unwrap()).unwrap(),
            postcard::from_bytes(&postcard::to_allocvec(&from_postcard).unwrap()).unwrap(),
            from_json,
            from_postcard,
        ]
    }
}

fn assert_equal<T: Serialize + DeserializeOwned + PartialEq + Debug>(file: &str, expected: &[T]) {
    let lines = fixtures::<Plain>(file);
    assert_eq!(lines.len(), expected.len());
    for (line, expected) in lines.iter().zip(expected) {
        for found in line.values::<T>() {
            assert_eq!(&found, expected);
        }
    }
}

fn assert_reads<T: Serialize + DeserializeOwned>(
    file: &str,
    facts: fn(&T) -> Value,
    margins: Option<fn(&T) -> Margins>,
) {
    for line in fixtures::<Plain>(file) {
        for found in line.values::<T>() {
            assert_same(&facts(&found), line.facts.as_ref().unwrap());
            if let Some(margins) = margins {
                margins(&found).assert_consistent_with(line.margins.as_ref().unwrap());
            }
        }
    }
}

pub fn problems() -> Vec<Problem> {
    let (low, high) = (-1.0, 2.0);
    vec![
        Problem::new(3),
        Problem::binary(300),
        Problem::new(2).with_model(RewardModel::TwoValued { low, high }),
        Problem::bounded(4, low, high).minimize(),
        Problem::subgaussian(4, 1.5).stationary(),
        Problem::gaussian(4),
        Problem::new(4).clipped(0.0, 50.0),
        Problem::new(4).quantile(0.95).minimize().stationary(),
        Problem::binary(4).shared_examples(1_000),
        Problem::binary(4).shared_examples(20).fresh_examples(),
    ]
}

pub fn confidences() -> Vec<WithConfidence> {
    let sure = with_confidence(0.05);
    vec![
        sure,
        sure.epsilon(0.25).max_pulls(5_000).least_share(0.125),
        sure.top(3),
        sure.better_than(0.5),
        sure.better_than_arm_by(1, -0.25),
    ]
}

pub fn budgets() -> Vec<WithBudget> {
    let budget = with_budget(1_000);
    vec![
        budget,
        budget.top(3).least_share(0.125),
        budget.better_than(0.5),
        budget.better_than_arm_by(1, 0.25),
    ]
}

pub fn confidence_with_costs() -> WithConfidence<Vec<f64>> {
    with_confidence(0.05).top(2).costs(vec![1.0, 2.5, 4.0])
}

pub fn budget_with_costs() -> WithBudget<[f64; 3]> {
    with_budget(1_000).costs([1.0, 2.5, 4.0])
}

pub fn races() -> Vec<PairedRacing> {
    let race = PairedRacing::new(0.05);
    vec![race, race.epsilon(0.25).max_pulls(5_000)]
}

pub fn monitors() -> Vec<Monitor> {
    let binary = Monitor::new(Problem::binary(5), 0.001);
    let of = |problem| Monitor::new(problem, 0.001);
    vec![
        binary,
        binary.epsilon(0.05).least_share(0.0625),
        binary.top(2),
        binary.better_than(0.575),
        binary.better_than_arm_by(0, 0.05),
        of(Problem::binary(5).stationary()).common_cutoff(),
        of(Problem::bounded(5, -1.0, 3.0).minimize()).rounded_to(0.001),
        of(Problem::subgaussian(5, 0.5)),
        of(Problem::gaussian(5)),
        of(Problem::gaussian(5).stationary()).top(2),
    ]
}

pub fn totals() -> Vec<Totals> {
    vec![
        Totals::binary(310, 100_120),
        Totals::binary(4, 10).pending(3),
        Totals::new(4_000, 2.314, 1.872),
        Summary::of(&[1.0, 2.0, 3.0]).unwrap().into(),
    ]
}

pub fn periods() -> Vec<PeriodTotals> {
    vec![PeriodTotals::new([0.5, 0.25, 0.25, 0.0], totals())]
}

pub fn facts_of_review(review: &Review) -> Value {
    let intervals =
        (review.intervals().iter()).map(|interval| json!([interval.low, interval.high]));
    json!({
        "leader": review.leader(),
        "selected": review.selected(),
        "certified": review.certified(),
        "is_certified": review.is_certified(),
        "intervals": Value::from_iter(intervals),
        "split": review.split(),
    })
}

pub fn facts_of_results(results: &Results) -> Value {
    json!({
        "trials": results.trials(),
        "errors": results.errors().hits(),
        "certified": results.certified().hits(),
        "false_certificates": results.false_certificates().hits(),
        "capped": results.capped().hits(),
        "regret": results.simple_regret().mean,
        "pulls": results.pulls().mean,
        "cost": results.cost().mean,
        "median": results.pulls_quantile(0.5).unwrap(),
    })
}

#[test]
fn problems_and_guarantees_load() {
    assert_equal("plain_problems", &problems());
    assert_reads::<Guarantee>("plain_guarantees", facts_of_guarantee, None);
}

#[test]
fn configurations_load() {
    assert_equal("plain_confidences", &confidences());
    assert_equal("plain_confidence_with_costs", &[confidence_with_costs()]);
    assert_equal("plain_budgets", &budgets());
    assert_equal("plain_budget_with_costs", &[budget_with_costs()]);
    assert_equal("plain_races", &races());
}

#[test]
fn outcomes_load() {
    assert_reads(
        "plain_outcomes",
        facts_of_outcome,
        Some(Margins::of_outcome),
    );
}

#[test]
fn monitors_and_their_totals_load() {
    assert_equal("plain_monitors", &monitors());
    assert_equal("plain_totals", &totals());
    assert_equal("plain_periods", &periods());
}

#[test]
fn reviews_load() {
    assert_reads("plain_reviews", facts_of_review, Some(Margins::of_review));
}

#[test]
fn monte_carlo_results_load() {
    assert_reads("plain_results", facts_of_results, None);
}

/// Writes `value` in JSON, in CBOR and in postcard, and reads each back.
fn round_trips<T: Serialize + DeserializeOwned>(value: &T) -> [T; 3] {
    let mut cbor = Vec::new();
    ciborium::into_writer(value, &mut cbor).unwrap();
    [
        serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap(),
        ciborium::from_reader(cbor.as_slice()).unwrap(),
        postcard::from_bytes(&postcard::to_allocvec(value).unwrap()).unwrap(),
    ]
}

#[test]
fn what_the_layouts_of_0_2_lack_survives_every_format() {
    let table = Problem::new(3)
        .shared_examples(9)
        .repeatable()
        .blind_earlier_scores();
    for problem in [table, Problem::binary(3).in_cycles()] {
        assert_eq!(round_trips(&problem), [problem; 3]);
    }

    let door = with_budget(300).cheapest_within(0.1, [1.0, 2.0, 3.0]);
    let mut arms = Bandit::bernoulli(&[0.1, 0.8, 0.8]).unwrap();
    let outcome = door.run(&mut arms, &mut crate::support::rng(1)).unwrap();
    let expected = serde_json::to_value(&outcome).unwrap();
    for found in round_trips(&outcome) {
        assert_same(&serde_json::to_value(found).unwrap(), &expected);
    }

    let crashes =
        bestarm::Guardrail::new("crashes", Problem::binary(2).minimize()).better_than(0.1);
    let monitor = Monitor::new(Problem::binary(2), 0.05).subject_to(crashes);
    let table = |hits: [u64; 2]| {
        [PeriodTotals::new(
            [1.0; 2],
            hits.map(|k| Totals::binary(k, 9_000)),
        )]
    };
    let review = monitor
        .review_metrics(&[&table([900, 1_800]), &table([9, 4_000])])
        .unwrap();
    for found in round_trips(&review) {
        assert_eq!(found, review);
    }
}
