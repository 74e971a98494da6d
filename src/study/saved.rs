//! Saving a study, and checking one that is loaded.

use super::Study;
use super::ledger::Ledger;
use crate::algorithm::{Algorithm, Report, Search};
use crate::anytime::*;
use crate::elimination::Schedule;
use crate::error::{Result, require_intact};
use crate::fixed_budget::*;
use crate::fixed_confidence::*;
use crate::instance::Problem;
use crate::paired::{PairedHalving, PairedRacing};
use crate::saving;
use crate::stats::Summary;
use crate::strategy::{BudgetStrategy, Strategy};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::BTreeMap;

/// The name under which the [`Study`] of an algorithm is saved. Loading a study as another
/// algorithm's is an error.
///
/// Every algorithm of this crate has one, and so does any [`Strategy`] or [`BudgetStrategy`]:
/// your own parts only have to derive `Serialize` and `Deserialize`. Implement this if you have
/// implemented [`Algorithm`] yourself.
pub trait SavedName {
    /// It must never change, or older files will not load.
    const NAME: &'static str;
}

impl<A: SavedName> SavedName for &A {
    const NAME: &'static str = A::NAME;
}

impl<P, S, R> SavedName for Strategy<P, S, R> {
    const NAME: &'static str = "Strategy";
}

impl<P, R> SavedName for BudgetStrategy<P, R> {
    const NAME: &'static str = "BudgetStrategy";
}

macro_rules! saved_names {
    ($($algorithm:ident)*) => {$(
        impl SavedName for $algorithm {
            const NAME: &'static str = stringify!($algorithm);
        }
    )*};
}

saved_names! {
    PairedHalving PairedRacing
    KnownGapElimination Schedule SequentialHalving SuccessiveRejects UniformSampling
    TopTwo WithConfidence
    AnytimeHalving BracketedHalving BracketingUcb Moss UcbE WithBudget
    ExponentialGapElimination LilUcb Lucb MedianElimination NaivePac SubsamplingMedianElimination
    SuccessiveElimination TrackAndStop UniformExploration
}

type Saved<S> = (Problem, u64, Ledger, BTreeMap<usize, Summary>, S);

impl<A: Algorithm<Search: Serialize> + SavedName> Serialize for Study<A> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self {
            problem,
            seed,
            ledger,
            retired,
            search,
        } = self;
        saving::save(
            A::NAME,
            &(problem, seed, ledger, retired, search),
            serializer,
        )
    }
}

impl<'de, A: Algorithm<Search: DeserializeOwned> + SavedName> Deserialize<'de> for Study<A> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        saving::load(A::NAME, deserializer, Self::restore)
    }
}

impl<A: Algorithm> Study<A> {
    fn restore((problem, seed, mut ledger, retired, search): Saved<A::Search>) -> Result<Self> {
        let (setting, arms) = (problem.setting()?, problem.arms());
        let possible = retired.len() < arms
            && retired
                .iter()
                .all(|(&arm, late)| arm < arms && late.is_intact());
        require_intact(possible, "a retired arm is impossible")?;
        setting.check_sharing(search.shares_examples())?;
        ledger.restore(problem, |arm| retired.contains_key(&arm))?;
        for (arm, reward) in ledger.held_back() {
            problem.domain().check(arm, reward)?;
        }
        search.validate(setting, &ledger.open_pulls())?;

        let mut report = Report::default();
        search.report(&mut report);
        let marked = (0..)
            .zip(&report.standings)
            .filter(|(_, standing)| standing.is_retired());
        let agrees = report.standings.len() == arms
            && marked.map(|(arm, _)| arm).eq(retired.keys().copied());
        require_intact(agrees, "the retired arms are misrecorded")?;
        if let Some(model) = setting.model() {
            let totals = report.standings.iter().map(|standing| &standing.rewards);
            totals
                .chain(retired.values())
                .try_for_each(|rewards| model.check_summary(rewards).map(drop))?;
        }
        Ok(Self {
            problem,
            seed,
            ledger,
            retired,
            search,
        })
    }
}
