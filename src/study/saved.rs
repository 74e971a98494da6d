//! Saving and loading a study.

use super::Study;
use super::facts::Facts;
use super::ledger::Ledger;
use crate::algorithm::Algorithm;
use crate::anytime::*;
use crate::elimination::Schedule;
use crate::engine::OnBudget;
use crate::error::{Error, Result};
use crate::fixed_budget::*;
use crate::fixed_confidence::*;
use crate::instance::Problem;
use crate::paired::{PairedHalving, PairedRacing};
pub use crate::saving::Saved;
use crate::saving::version_1;
use crate::stats::Summary;
use crate::strategy::{BudgetStrategy, Strategy};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::any::type_name;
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

    /// The name in the file. A generic algorithm adds the names of its parts.
    fn kind() -> String {
        Self::NAME.to_owned()
    }
}

impl<A: SavedName> SavedName for &A {
    const NAME: &'static str = A::NAME;

    fn kind() -> String {
        A::kind()
    }
}

impl<P, S, R> SavedName for Strategy<P, S, R> {
    const NAME: &'static str = "Strategy";

    fn kind() -> String {
        with_parts(Self::NAME, type_name::<(P, S, R)>())
    }
}

impl<P, R> SavedName for BudgetStrategy<P, R> {
    const NAME: &'static str = "BudgetStrategy";

    fn kind() -> String {
        with_parts(Self::NAME, type_name::<(P, R)>())
    }
}

/// `name`, and a flat list of the types named in `parts`. Paths, lifetimes and punctuation are
/// left out, since they change when a type is moved and from one compiler to the next.
fn with_parts(name: &str, parts: &str) -> String {
    let paths = parts.split(|c: char| !c.is_alphanumeric() && !"_:'".contains(c));
    let names: Vec<&str> = paths
        .filter_map(|path| path.rsplit(':').next())
        .filter(|name| !name.is_empty() && !name.starts_with('\''))
        .collect();
    format!("{name}<{}>", names.join(", "))
}

impl<C, X> SavedName for WithBudget<C, X> {
    const NAME: &'static str = "WithBudget";
}

impl<C, X> SavedName for WithConfidence<C, X> {
    const NAME: &'static str = "WithConfidence";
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
    TopTwo
    AnytimeHalving BracketedHalving BracketingUcb Moss UcbE
    ExponentialGapElimination LilUcb Lucb MedianElimination NaivePac SubsamplingMedianElimination
    SuccessiveElimination TrackAndStop UniformExploration
}

impl<A: Algorithm<Search: Serialize> + SavedName> Serialize for Study<A> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Saved::write(&A::kind(), &self.facts(), serializer)
    }
}

impl<'de, A: Algorithm<Search: DeserializeOwned> + SavedName> Deserialize<'de> for Study<A> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::try_from(Saved::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

impl<A: Algorithm<Search: DeserializeOwned> + SavedName> TryFrom<Saved> for Study<A> {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self> {
        let read_old = |bytes: &[u8]| read_version_1(A::NAME, bytes);
        saved.open(&A::kind(), read_old, Self::from_facts)
    }
}

fn read_version_1<S: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<Facts<'static, S>> {
    type Front = (Problem, u64, Ledger, BTreeMap<usize, Summary>);
    let ((problem, seed, ledger, retired), rest) = version_1::read_front::<Front>(bytes, vec![])?;
    let setting = problem.setting()?;
    let read = |is_on_budget: bool| -> Result<S> {
        let (outstanding, door) = (
            Box::new(ledger.open_pulls()),
            Box::new(OnBudget(is_on_budget)),
        );
        version_1::read(rest, vec![Box::new(setting), outstanding, door])
    };
    let search = match name {
        "WithBudget" => read(true),
        "WithConfidence" => read(false),
        // A user's own algorithm may hold the search of either door.
        _ => read(false).or_else(|_| read(true)),
    }?;
    Ok(Facts::plain(problem, seed, ledger, retired, search))
}
