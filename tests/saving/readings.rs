//! What a release read from its own saved data, and how a later one has to agree with it.

use approx::relative_eq;
use bestarm::prelude::*;
use bestarm::{Guarantee, Interval};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// The delta of every interval that was read.
const DELTA: f64 = 0.01;

/// The arms whose gaps and lifts were read.
const PAIRS: [(usize, usize); 2] = [(2, 0), (3, 2)];

pub fn path_of(file: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    root.join("saving").join(file)
}

pub fn read(file: &str) -> String {
    std::fs::read_to_string(path_of(file)).unwrap()
}

/// The lines of a file in `version_2/`.
pub fn fixtures<T: DeserializeOwned>(name: &str) -> Vec<T> {
    let text = read(&format!("version_2/{name}.jsonl"));
    assert!(!text.is_empty());
    let parse = |line| serde_json::from_str(line).unwrap();
    text.lines().map(parse).collect()
}

/// Equal, but for the rounding of floats.
#[track_caller]
pub fn assert_same(found: &Value, expected: &Value) {
    assert!(is_same(found, expected), "{found}\nis not\n{expected}");
}

fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.iter().all(|(key, a)| is_same(a, &b[key]))
        }
        _ => match (a.as_f64(), b.as_f64()) {
            (Some(a), Some(b)) => relative_eq!(a, b, epsilon = 1e-12, max_relative = 1e-10),
            _ => a == b,
        },
    }
}

pub fn moments(rewards: &Summary) -> Value {
    json!([rewards.count(), rewards.mean(), rewards.variance()])
}

pub fn facts_of_guarantee(guarantee: &Guarantee) -> Value {
    json!({
        "delta": guarantee.delta,
        "epsilon": guarantee.epsilon,
        "rank": guarantee.rank,
        "question": format!("{:?}", guarantee.question),
        "scope": format!("{:?}", guarantee.scope),
        "retired": guarantee.retired,
    })
}

fn facts_of_problem(problem: Problem) -> Value {
    json!({
        "arms": problem.arms(),
        "model": problem.model().map(|model| format!("{model:?}")),
        "minimizing": problem.is_minimizing(),
        "stationary": problem.is_stationary(),
        "clipped": problem.is_clipped(),
        "quantile": problem.quantile_level(),
        "examples": problem.examples(),
        "fresh": problem.has_fresh_examples(),
    })
}

/// What holds whatever method reads the rewards. A guess in mid-run is not among it.
pub fn facts_of_outcome(outcome: &Outcome) -> Value {
    let arms = 0..outcome.problem().arms();
    let names = arms.clone().filter_map(|arm| outcome.name(arm));
    let counted = arms.map(|arm| moments(&outcome.summary(arm).unwrap()));
    let has_stopped = outcome.stop_reason() != StopReason::Running;
    json!({
        "problem": facts_of_problem(outcome.problem()),
        "names": Value::from_iter(names),
        "counted": Value::from_iter(counted),
        "retired": outcome.retired(),
        "stop": format!("{:?}", outcome.stop_reason()),
        "selected": has_stopped.then(|| sorted(outcome.selected())),
        "exact": outcome.is_exact(),
        "guarantee": outcome.guarantee().as_ref().map(facts_of_guarantee),
    })
}

pub fn sorted(mut arms: Vec<usize>) -> Vec<usize> {
    arms.sort_unstable();
    arms
}

/// The ends of an interval. An infinite one is `None`.
type Ends = (Option<f64>, Option<f64>);

/// What depends on the method, so that a later release only has to be consistent with it. A call
/// that was refused is `None`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Margins {
    gaps: [Option<Ends>; 2],
    lifts: [Option<Ends>; 2],
    certified_epsilon: Option<f64>,
}

impl Margins {
    pub fn of_outcome(outcome: &Outcome) -> Self {
        Self {
            gaps: PAIRS.map(|(a, b)| ends(outcome.gap(a, b, DELTA))),
            lifts: PAIRS.map(|(a, b)| ends(outcome.lift(a, b, DELTA))),
            certified_epsilon: outcome.certified_epsilon(DELTA).ok().and_then(finite),
        }
    }

    pub fn of_review(review: &Review) -> Self {
        Self {
            gaps: PAIRS.map(|(a, b)| ends(review.gap(a, b, DELTA))),
            lifts: PAIRS.map(|(a, b)| ends(review.lift(a, b, DELTA))),
            certified_epsilon: None,
        }
    }

    /// Whatever `old` knew is still known, and the two overlap.
    #[track_caller]
    pub fn assert_consistent_with(&self, old: &Self) {
        let keeps_gap = |(new, old): (&Option<Ends>, &Option<Ends>)| {
            old.is_none_or(|old| new.is_some_and(|new| overlap(new, old) && is_as_finite(new, old)))
        };
        // A wide lift is close to having no end, so another method may find none.
        let keeps_lift = |(new, old): (&Option<Ends>, &Option<Ends>)| match *old {
            Some((Some(low), Some(high))) if high - low < 1.0 => keeps_gap((new, old)),
            _ => old.is_none_or(|old| new.is_some_and(|new| overlap(new, old))),
        };
        let holds = self.gaps.iter().zip(&old.gaps).all(keeps_gap)
            && self.lifts.iter().zip(&old.lifts).all(keeps_lift)
            && (self.certified_epsilon.is_some() || old.certified_epsilon.is_none());
        assert!(holds, "{self:?}\nis at odds with\n{old:?}");
    }
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

fn ends(interval: bestarm::Result<Interval>) -> Option<Ends> {
    (interval.ok()).map(|interval| (finite(interval.low), finite(interval.high)))
}

fn is_as_finite(new: Ends, old: Ends) -> bool {
    (new.0.is_some() || old.0.is_none()) && (new.1.is_some() || old.1.is_none())
}

fn overlap(a: Ends, b: Ends) -> bool {
    let reaches =
        |low: Option<f64>, high| low.zip(high).is_none_or(|(low, high)| low - 1e-9 <= high);
    reaches(a.0, b.1) && reaches(b.0, a.1)
}
