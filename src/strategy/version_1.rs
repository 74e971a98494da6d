//! The engine's parts as release 0.1 saved them. Only their configuration is kept: the rest is
//! rebuilt from the tally.

use super::sampling::{RoundRobin, TopTwoSampling, Tracking};
use super::stopping::{EvidenceRule, LikelihoodRatio, Threshold};
use super::{Tally, TopTwoParts};
use crate::algorithm::{Pull, SearchRng};
use crate::confidence::RewardModel;
use crate::error::{Error, Result};
use crate::instance::Setting;
use crate::outcome::Guarantee;
use crate::saving::version_1::{self, converted_by};
use crate::stats::Summary;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) type Tournament = Vec<u128>;
pub(crate) type Leaders = (Vec<usize>, Vec<u32>, Tournament, Tournament, f64);
/// The goal of a policy that stopped by itself, and whether it had no proof.
pub(crate) type OwnVerdict = (Guarantee, bool);

type Demands = [f64; 6];
type PairTest = (RewardModel, [f64; 5], Weighting, Demands);
type RatioTest = (Option<f64>, [f64; 2], Growth, f64);
type Judge = (RewardModel, f64, Demands, Test);
type Contest = (Judge, f64, Vec<usize>, Vec<(u32, [f64; 4])>, [u64; 3]);
type Queue = (
    Tournament,
    Vec<[f64; 2]>,
    f64,
    Vec<f64>,
    Option<[u64; 2]>,
    bool,
);
type TopTwo = (Standard, Contest, Queue);

#[derive(Deserialize)]
#[expect(dead_code, reason = "read only to be skipped")]
enum Weighting {
    Joint([f64; 5]),
    Separate([f64; 2]),
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "read only to be skipped")]
enum Growth {
    GarivierKaufmann,
    KaufmannKoolen,
    BetaMixture,
    NormalMixture,
    LattimoreSzepesvari(f64),
    Heuristic,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "read only to be skipped")]
enum Test {
    Never,
    Evidence(PairTest),
    Ratio(RatioTest),
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "read only to be skipped")]
enum Standard {
    Unjudged,
    Evidence(f64, bool),
    Ratio(f64, Threshold),
}

converted_by!(|_: usize| Ok(Self::new()) => RoundRobin);
converted_by!(|_: TopTwo| Ok(Self::new()) => TopTwoSampling);
converted_by!(tracking => Tracking);
converted_by!(evidence_rule => EvidenceRule);
converted_by!(likelihood_ratio => LikelihoodRatio);

type Solution = (Vec<f64>, Option<usize>, u64, Tournament);

fn tracking((solves_every_pull, ..): (bool, [u64; 2], Solution)) -> Result<Tracking> {
    Ok(if solves_every_pull {
        Tracking::new().solve_every_pull()
    } else {
        Tracking::new()
    })
}

fn evidence_rule(old: (Guarantee, bool, Contest, usize)) -> Result<EvidenceRule> {
    let (goal, per_arm_order, ..) = old;
    let rule = (EvidenceRule::new(goal.delta).epsilon(goal.epsilon)).top(goal.rank);
    Ok(if per_arm_order {
        rule.per_arm_order()
    } else {
        rule
    })
}

type Watch = (Option<RatioTest>, Leaders, [usize; 2], bool, u64);

fn likelihood_ratio(
    (goal, threshold, _): (Guarantee, Threshold, Watch),
) -> Result<LikelihoodRatio> {
    let rule = LikelihoodRatio::new(goal.delta).epsilon(goal.epsilon);
    Ok(rule.top(goal.rank).threshold(threshold))
}

impl<const IS_DOOR: bool> Serialize for TopTwoParts<IS_DOOR> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de, const IS_DOOR: bool> Deserialize<'de> for TopTwoParts<IS_DOOR> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let convert = |((standard, ..), rule): (TopTwo, Option<OwnVerdict>)| -> Result<Self> {
            let threshold = match standard {
                Standard::Ratio(_, threshold) => Some(threshold),
                _ => None,
            };
            Ok(Self::with(goal_of(rule)?, threshold))
        };
        version_1::or_facts(deserializer, convert, Self::deserialize)
    }
}

/// Reads the setting of a tally. Version 1 kept the mirrored model there, and no direction.
pub(super) fn setting<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Setting, D::Error> {
    let read = Setting::deserialize(deserializer)?;
    let is_same =
        |own: &Setting| -> bool { (own.arms(), own.model()) == (read.arms(), read.model()) };
    Ok(version_1::context().filter(is_same).unwrap_or(read))
}

pub(crate) fn goal_of(rule: Option<OwnVerdict>) -> Result<Guarantee> {
    let reason = "it has no stopping rule".to_owned();
    Ok(rule.ok_or(Error::DamagedState { reason })?.0)
}

/// A run of `with_budget`, checked.
#[derive(Clone, Debug)]
pub(crate) struct BudgetRun {
    /// The study's own.
    pub setting: Setting,
    pub budget: u64,
    /// Each arm's rewards, in the search's sign, and whether it is retired.
    pub arms: Vec<(Summary, bool)>,
    /// Oldest first. Each has a count of 1 and a slot of 0, and some may be of retired arms.
    pub outstanding: Vec<Pull>,
    pub rng: SearchRng,
}

type Survey = ([f64; 3], bool, f64);
type Stage = (usize, [f64; 3], [u64; 2], bool, Option<[f64; 3]>);
type Challenge = (Option<usize>, Survey, Stage, Tournament, Option<usize>);
type BudgetSearch = (
    Challenge,
    Option<()>,
    Tally,
    SearchRng,
    [usize; 2],
    Vec<usize>,
);

impl<'de> Deserialize<'de> for BudgetRun {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (_, _, tally, rng, ..) = BudgetSearch::deserialize(deserializer)?;
        let (setting, outstanding) = (
            tally.setting(),
            version_1::context::<Vec<Pull>>().unwrap_or_default(),
        );
        (tally.validate(setting, &outstanding)).map_err(serde::de::Error::custom)?;
        let arm = |arm: usize| -> (Summary, bool) { (*tally.rewards(arm), !tally.is_active(arm)) };
        Ok(Self {
            setting,
            budget: tally.limit(),
            arms: (0..tally.arms()).map(arm).collect(),
            outstanding,
            rng,
        })
    }
}
