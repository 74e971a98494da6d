//! The published algorithms as release 0.1 saved them, where that differs from today.

use super::lucb::LucbParts;
use super::rounds::{RoundRule, Rounds};
use crate::error::Result;
use crate::saving::version_1::converted_by;
use crate::strategy::version_1::{Leaders, OwnVerdict, Tournament, goal_of};
use serde::Deserialize;

converted_by!(rounds => Rounds);
converted_by!(lucb => LucbParts);

type Radius = (u32, [f64; 2]);
type Round = (f64, [Vec<usize>; 2], usize, u64, Vec<usize>);

fn rounds(old: (RoundRule, f64, Radius, Round, Option<OwnVerdict>)) -> Result<Rounds> {
    let (rule, _, _, (reference, arms, _, next_review, _), own) = old;
    Ok(Rounds::new(rule, goal_of(own)?).resumed(arms, next_review, reference))
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "read only to be skipped")]
enum Shape {
    IteratedLog([([f64; 2], u32); 2]),
    BernoulliMixture([f64; 2]),
    Normal(f64),
    Bernoulli(f64),
}

type Ranking = (
    [f64; 2],
    Shape,
    Leaders,
    [Tournament; 2],
    [Option<usize>; 2],
    u64,
    bool,
);

fn lucb(
    (_, horizon, _, own): (f64, Option<u64>, Ranking, Option<OwnVerdict>),
) -> Result<LucbParts> {
    Ok(LucbParts::new(goal_of(own)?, horizon.is_some()))
}
