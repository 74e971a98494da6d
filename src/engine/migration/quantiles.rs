//! A search of 0.2 on quantiles.
//!
//! Its rounds were balanced, where the present test needs a draw for each pull, so their rewards
//! only steer. The claims that it had proved stay proved. Any other is tested on the pulls from now
//! on, with the part of delta that 0.2 was keeping for arms that had yet to join.

use super::{OLD_RESERVE, as_of_now, roster};
use crate::algorithm::{Goal, Pull};
use crate::engine::blocks::{BlockSearch, PendingBlock};
use crate::engine::error_budget::Union;
use crate::engine::question::claims_at_bar;
use crate::engine::roster::Status;
use crate::engine::{Answer, Metric};
use crate::error::{Result, require_intact};
use crate::evidence::Dealing;
use crate::evidence::version_2::Samples;
use crate::instance::Setting;
use crate::outcome::StopReason;
use crate::stats::Summary;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
pub(super) struct Search {
    field: Field,
    dealer: Dealer,
    claims: Claims,
}

#[derive(Deserialize)]
struct Field {
    setting: Setting,
    goal: Goal,
    costs: Vec<f64>,
    seed: u64,
    entries: Vec<Entry>,
    samples: Samples,
}

#[derive(Deserialize)]
struct Entry {
    totals: Summary,
    status: Status,
}

#[derive(Deserialize)]
struct Dealer {
    /// The arms that the next round is for, the most needed first.
    wanted: Vec<usize>,
    /// The pulls of the last round that are paid for, and have not been asked for.
    undealt: Vec<Pull>,
    /// How many results each unfinished round awaits, oldest first.
    awaited: Vec<u64>,
    spent: f64,
}

#[derive(Deserialize)]
struct Claims {
    /// The number of arms at the start.
    first: usize,
    /// Of each pair, the first arm is less than epsilon behind the second.
    pairs: Vec<(u32, u32)>,
    beats_bar: BTreeMap<usize, bool>,
    /// The certified answer.
    answer: Option<Vec<usize>>,
}

impl Search {
    pub(super) fn migrate(self) -> Result<BlockSearch> {
        let (field, mut dealer, claims) = (self.field, self.dealer, self.claims);
        let (goal, arms, samples) = (field.goal, field.setting.arms(), &field.samples);
        let history = samples.migrate(arms)?;
        let is_possible = (1..=arms).contains(&claims.first)
            && claims.beats_bar.keys().all(|&arm| arm < arms)
            && dealer.awaited.len() as u64 == samples.open_rounds();
        require_intact(is_possible, "the rounds do not add up")?;
        if let Some(last) = dealer.awaited.last_mut() {
            *last = last.saturating_sub(dealer.undealt.len() as u64);
        }
        let cost = |arm: usize| -> f64 { field.costs.get(arm).copied().unwrap_or(1.0) };
        let spent = dealer.spent - dealer.undealt.iter().map(|it| cost(it.arm)).sum::<f64>();
        let outstanding = dealer.awaited.iter().copied().fold(0, u64::saturating_add);
        let entries = (field.entries.iter()).map(|it| (it.totals, as_of_now(it.status)));
        let run = (goal, &field.costs[..], field.setting, field.seed);
        let mut roster = roster(run, entries, outstanding, spent.max(0.0))?;
        if samples.finished > 0 {
            roster.errors.delta *= OLD_RESERVE * claims.first as f64 / (2.0 * (arms + 2) as f64);
        }

        // It stopped once the limit did not cover the first arm of a round, or with costs the first two.
        let stake = |&arm: &usize| -> f64 { cost(arm) * samples.per_round(arm) as f64 };
        let needs_two = !field.costs.is_empty()
            && (goal.question.is_ranking() || goal.question.control().is_some());
        let needed = dealer.wanted.iter().take(1 + usize::from(needs_two));
        let is_spent = dealer.awaited.is_empty() && needed.map(stake).sum::<f64>() > roster.left();

        let rounds = (samples.finished..)
            .zip(dealer.awaited)
            .filter(|it| it.1 > 0);
        let open: Vec<PendingBlock> = rounds
            .map(|(round, pulls)| {
                PendingBlock::untold(samples.cells(round), Dealing::Rounds, pulls)
            })
            .collect();
        let inherited = history.len() + open.len();
        let mut search = BlockSearch::resumed(roster, open, 0, is_spent)?;
        let fold = &mut search.fold;
        let (roster, Metric::Ranks(ranks)) = (&fold.roster, &mut fold.metrics[0]) else {
            return require_intact(false, "there is no quantile").map(|()| search);
        };
        (ranks.history, ranks.inherited_periods) = (history, inherited);
        // A pair has to be proved anew after a change that makes any pair matter, as it had to then.
        let met = roster.errors.family(1.0, Union::Against(goal.top)).odds(0);
        for (ahead, behind) in claims.pairs {
            let key = (ahead, behind, (0.0 - goal.epsilon).to_bits());
            ranks.proved.insert(key, met.threshold);
        }
        for (arm, beats) in claims.beats_bar {
            let claim = claims_at_bar(roster, arm).map(|sides| sides[usize::from(!beats)]);
            ranks
                .proved
                .extend(claim.map(|it| (it.key(), f64::INFINITY)));
        }
        if let Some(selected) = claims.answer {
            (fold.answer, fold.verdict) = (Answer::default(), StopReason::Certified);
            fold.answer.leader = goal.question.control().or(selected.first().copied());
            fold.answer.selected = selected;
        }
        Ok(search)
    }
}
