//! What is saved of a study, and the checks of one that is loaded.

use super::Study;
use super::ledger::{Ledger, Notes};
use super::origin::Origin;
use crate::algorithm::{Algorithm, Report, Search, check_fit};
use crate::error::{Result, require_intact};
use crate::instance::{Problem, Setting};
use crate::stats::Summary;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// A field that is added here needs a default, so that older files load.
#[derive(Serialize, Deserialize)]
pub(super) struct Facts<'a, S> {
    problem: Problem,
    seed: u64,
    tickets: Cow<'a, Ledger>,
    retired: Cow<'a, BTreeMap<usize, Summary>>,
    #[serde(default)]
    ticket_notes: Cow<'a, Notes>,
    #[serde(default)]
    names: Cow<'a, [String]>,
    #[serde(default)]
    origin: Cow<'a, Origin>,
    search: S,
}

impl<S> Facts<'_, S> {
    /// The facts that format version 1 has.
    pub(super) fn plain(
        problem: Problem,
        seed: u64,
        tickets: Ledger,
        retired: BTreeMap<usize, Summary>,
        search: S,
    ) -> Self {
        Self {
            problem,
            seed,
            tickets: Cow::Owned(tickets),
            retired: Cow::Owned(retired),
            ticket_notes: Cow::default(),
            names: Cow::default(),
            origin: Cow::default(),
            search,
        }
    }
}

impl<A: Algorithm> Study<A> {
    pub(super) fn facts(&self) -> Facts<'_, &A::Search> {
        Facts {
            problem: self.problem,
            seed: self.seed,
            tickets: Cow::Borrowed(&self.ledger),
            retired: Cow::Borrowed(&self.retired),
            ticket_notes: Cow::Borrowed(&self.ledger.notes),
            names: Cow::Borrowed(&self.names),
            origin: Cow::Borrowed(&self.origin),
            search: &self.search,
        }
    }

    /// Refuses any facts that could make a later call panic or hang.
    pub(super) fn from_facts(facts: Facts<'_, A::Search>) -> Result<Self> {
        let mut study = Self {
            problem: facts.problem,
            seed: facts.seed,
            ledger: facts.tickets.into_owned(),
            retired: facts.retired.into_owned(),
            names: facts.names.into_owned(),
            origin: facts.origin.into_owned(),
            search: facts.search,
            ancestors: Default::default(),
        };
        study.ledger.notes = facts.ticket_notes.into_owned();
        let (problem, retired) = (study.problem, &study.retired);
        let (setting, arms) = (problem.setting()?, problem.arms());
        let possible = retired.len() < arms
            && (retired.iter()).all(|(&arm, late)| arm < arms && late.is_intact());
        require_intact(possible, "a retired arm is impossible")?;
        let possible = [0, arms].contains(&study.names.len()) && study.origin.added_arms < arms;
        require_intact(possible, "the list of arms is impossible")?;
        check_fit(&study.search, setting)?;
        (study.ledger).restore(problem, |arm| retired.contains_key(&arm))?;
        let has_available = retired.len() + study.ledger.paused_count() < arms;
        require_intact(has_available, "no arm is available")?;
        study.search.validate(setting, &study.ledger.open_pulls())?;

        let mut report = Report::default();
        study.search.report(&mut report);
        check_report(&report, setting, retired)?;
        Ok(study)
    }
}

/// Checks that the search agrees with the study on the arms, and that its totals are possible.
fn check_report(
    report: &Report,
    setting: Setting,
    retired: &BTreeMap<usize, Summary>,
) -> Result<()> {
    let marked = (0..)
        .zip(&report.standings)
        .filter(|(_, standing)| standing.is_retired());
    let agrees = report.standings.len() == setting.arms()
        && marked.map(|(arm, _)| arm).eq(retired.keys().copied());
    require_intact(agrees, "the retired arms are misrecorded")?;
    let Some(model) = setting.model() else {
        return Ok(());
    };
    let totals = report.standings.iter().map(|standing| &standing.rewards);
    (totals.chain(retired.values())).try_for_each(|rewards| model.check_summary(rewards))
}
