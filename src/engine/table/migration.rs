//! A search of 0.2 on shared examples.
//!
//! Its table, its orders and its accounts are the present ones, bet for bet, so all carry over and
//! the present shares of delta apply from the first example on. Until a study changes, those shares
//! are at least the old ones, so one delta covers the certificates of both releases.

use super::TableSearch;
use super::apart::Apart;
use super::order::Order;
use super::scoresheet::{Row, Scoresheet};
use super::sheet::{Proof, Sheet, TableEvidence};
use super::together::{ChampionRow, Together};
use crate::algorithm::Goal;
use crate::engine::error_budget::Cohort;
use crate::engine::roster::Status;
use crate::engine::{Answer, migration};
use crate::error::Result;
use crate::evidence::examples::RowAccount;
use crate::instance::Setting;
use crate::outcome::StopReason;
use crate::stats::Summary;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
pub(in crate::engine) struct ExampleSearch {
    books: Books,
    method: Method,
    stop: StopReason,
    first_limit: u64,
    pub keeps_one_order: bool,
    round: super::Round,
    outstanding: usize,
    has_begun_round: bool,
    has_begun_cohort: bool,
    spent: f64,
}

#[derive(Deserialize)]
struct Books {
    setting: Setting,
    goal: Goal,
    seed: u64,
    costs: Vec<f64>,
    table: Table,
    /// The number of arms at the start, and after each time that arms were added.
    cohorts: Vec<usize>,
    answer: Vec<usize>,
}

#[derive(Deserialize)]
struct Table {
    rows: Vec<OldRow>,
    orders: Vec<Order>,
    spare: BTreeMap<(u32, u32), f64>,
}

#[derive(Deserialize)]
struct OldRow {
    status: Status,
    order: usize,
    scores: Vec<f64>,
    asked: usize,
    reviewed: usize,
    disturbed: usize,
    known: Summary,
    settled: Summary,
    skipped: Summary,
}

#[derive(Deserialize)]
enum Method {
    /// Its one field was never saved, which leaves the name alone.
    Budget,
    Together {
        lanes: Vec<Lane>,
        order: usize,
        champions: Vec<u32>,
    },
    Apart(Apart),
}

/// The accounts of pairs and of bars follow from the scores, so only the champions' is read.
#[derive(Deserialize)]
struct Lane {
    cohort: usize,
    behind: Bets,
}

#[derive(Deserialize)]
struct Bets {
    against: usize,
    account: RowAccount,
}

impl ExampleSearch {
    /// The goal as the user gave it, and the seed.
    pub(in crate::engine) fn beginning(&self) -> (Goal, u64) {
        let (limit, books) = (self.first_limit, &self.books);
        (
            Goal {
                limit,
                ..books.goal
            },
            books.seed,
        )
    }

    /// The search has to be [restored](TableSearch::restore).
    pub(in crate::engine) fn migrate(self) -> Result<TableSearch> {
        let Books { setting, goal, .. } = self.books;
        let (books, outstanding) = (self.books, self.outstanding);
        let arms = books.table.rows.iter().map(|row| (row.known, row.status));
        let run = (goal, &books.costs[..], setting, books.seed);
        let mut roster = migration::roster(run, arms, outstanding as u64, self.spent)?;
        let cohorts = books.cohorts.into_iter().zip(0..);
        roster.errors.cohorts = cohorts
            .map(|(arms, grant)| Cohort { arms, grant })
            .collect();
        roster.errors.grants = roster.errors.cohorts.last().map_or(0, |last| last.grant);
        roster.has_begun_cohort = self.has_begun_cohort;

        let mut table = Scoresheet::default();
        (table.orders, table.spare) = (books.table.orders, books.table.spare);
        (table.rows).extend(books.table.rows.into_iter().map(|old| Row {
            order: old.order,
            scores: old.scores,
            asked: old.asked,
            reviewed: old.reviewed,
            disturbed: old.disturbed,
            known: old.known,
            settled: old.settled,
            skipped: old.skipped,
        }));
        let proof = match self.method {
            Method::Budget => Proof::None,
            Method::Apart(apart) => Proof::Apart(apart),
            Method::Together {
                lanes,
                order,
                champions,
            } => {
                let mut together = Together::default();
                (together.order, together.champions) = (order, champions);
                (together.rows).extend(lanes.into_iter().map(|lane| ChampionRow {
                    cohort: lane.cohort,
                    against: lane.behind.against,
                    account: lane.behind.account,
                }));
                for arm in together.rows.len()..roster.arms() {
                    together.grow(arm + 1, roster.errors.cohort(arm));
                }
                Proof::Together(together)
            }
        };
        let mut answer = Answer::default();
        answer.leader = goal.question.control().or(books.answer.last().copied());
        answer.selected = books.answer;
        let sheet = Sheet {
            setting,
            is_crowded: false,
            table,
            fit: Default::default(),
        };
        Ok(TableSearch {
            roster,
            sheets: vec![TableEvidence { sheet, proof }],
            answer,
            stop: self.stop,
            round: self.round,
            outstanding,
            has_begun_round: self.has_begun_round,
            // That release took every score to be repeatable, and the study goes on as it began.
            repeats: None,
            roles: Vec::new(),
        })
    }
}
