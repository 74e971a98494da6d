//! A table of scores on shared examples, for as long as they may be repeatable.
//!
//! Such a table is sampled without replacement, and a row may catch up at any time. So it shares
//! the roster and the questions with blocks, but has an assignment of its own.

mod apart;
mod budget;
mod changes;
mod fit;
#[cfg(feature = "serde")]
mod migration;
mod order;
mod repeats;
mod scoresheet;
mod search;
mod sheet;
mod together;

#[cfg(feature = "serde")]
pub(super) use migration::ExampleSearch;
pub(crate) use order::Order;

use super::blocks::BlockSearch;
use super::{Answer, Roster};
use crate::algorithm::{DEFAULT_MAX_PULLS, Pull};
use crate::error::{Error, MAX_ARMS, MAX_MAGNITUDE, Result, check_size, require_condition};
use crate::evidence::examples::{Range, table_size};
use crate::outcome::{Question, StopReason};
use crate::stats::Summary;
use repeats::{FIRST_REPEATS, Repeats};
use sheet::{Proof, Sheet, TableEvidence};
use std::collections::VecDeque;

/// With at most this many examples for each arm, scoring a leader on all of them is cheap.
const FEW_EXAMPLES: usize = 40;

/// Side by side, a top k keeps an account for each pair of a leader and another arm.
const MAX_PAIRS: u64 = MAX_ARMS as u64;

/// Random scores never run out, so without a cap of the user's they stop at this many tables' worth.
const TABLES_IN_A_CAP: f64 = 8.0;

/// The arms that are still to be scored in a round, each with the length that its row is to reach.
type Round = VecDeque<(usize, usize)>;

/// One run on a table.
///
/// It works in rounds. A round is planned from the rounds before it and is paid for in full, so
/// neither the answer nor its cost depends on the number of workers, or on how slow any is.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct TableSearch {
    pub(super) roster: Roster,
    /// The main metric, and then each guardrail's. All follow the same orders.
    sheets: Vec<TableEvidence>,
    answer: Answer,
    stop: StopReason,
    round: Round,
    outstanding: usize,
    /// Whether any of the round has been handed out.
    has_begun_round: bool,
    /// Unless the scores are promised to be repeatable.
    repeats: Option<Repeats>,
    /// A buffer for planning.
    #[cfg_attr(feature = "serde", serde(skip))]
    roles: Vec<[bool; 2]>,
}

impl TableSearch {
    /// A search of `roster`, in which all arms have to meet the examples in one order, or need not.
    pub(super) fn new(roster: Roster, keeps_one_order: bool) -> Result<Self> {
        let (goal, arms, problem) = (roster.goal, roster.arms(), roster.setting.problem());
        let has_no_pairs = matches!(goal.question, Question::BetterThan { .. });
        let size = table_size(roster.setting).filter(|_| !keeps_one_order);
        let is_for_one =
            (goal.question, goal.top, roster.settings().count()) == (Question::Best, 1, 1);
        let is_crowded = goal.delta.is_none() && is_for_one && size.is_some_and(|size| size < arms);
        let is_apart = is_crowded
            || size.is_some_and(|size| {
                goal.delta.is_some() && (has_no_pairs || size <= FEW_EXAMPLES * arms)
            });
        check(&roster, is_apart)?;
        let evidence = roster.settings().map(|setting| {
            let mut sheet = Sheet {
                setting,
                is_crowded,
                table: Default::default(),
                fit: Default::default(),
            };
            sheet.table.shuffle(0, sheet.examples(), &[], roster.seed);
            let proof = match goal.delta {
                _ if is_apart => Proof::Apart(Default::default()),
                None => Proof::None,
                Some(_) => Proof::Together(Default::default()),
            };
            TableEvidence { sheet, proof }
        });
        let mut search = Self {
            sheets: evidence.collect(),
            roster,
            answer: Answer::default(),
            stop: StopReason::Running,
            round: Round::new(),
            outstanding: 0,
            has_begun_round: false,
            repeats: (!problem.is_repeatable()).then(Repeats::default),
            roles: Vec::new(),
        };
        search.add_rows();
        search.advance();
        Ok(search)
    }

    fn is_apart(&self) -> bool {
        matches!(self.sheets[0].proof, Proof::Apart(_))
    }

    /// Whether `arm` can be scored now, and has an example left.
    #[inline]
    fn can_grow(&self, arm: usize) -> bool {
        let sheet = &self.sheets[0].sheet;
        self.roster.is_available(arm) && sheet.length(arm) < sheet.table.size(arm)
    }

    fn has_differed(&self) -> bool {
        self.repeats
            .as_ref()
            .is_some_and(|repeats| repeats.has_differed)
    }

    /// Once a score has differed and no pull is outstanding, the search that takes this one's place.
    /// The table's evidence is set aside, and its estimates only steer.
    pub(super) fn successor(&self) -> Option<BlockSearch> {
        if self.outstanding > 0 || !self.has_differed() {
            return None;
        }
        let (mut roster, main) = (self.roster.clone(), &self.sheets[0].sheet);
        if roster.goal.delta.is_some()
            && roster.goal.limit == DEFAULT_MAX_PULLS
            && main.size().is_some()
        {
            let table = (roster.arms() * main.examples()) as f64 * roster.mean_cost();
            roster.goal.limit = roster
                .goal
                .limit
                .min((roster.spent + TABLES_IN_A_CAP * table) as u64);
        }
        let mut search = BlockSearch::new(roster).ok()?;
        // An example that has been seen is no fair draw from the population any more.
        search.examples.unseen = main.size().is_none().then(|| {
            let mut order = Order::default();
            order.reset(
                main.examples(),
                &main.table.used_examples(),
                !self.roster.seed,
                0,
            );
            order
        });
        for (metric, TableEvidence { sheet, .. }) in self.sheets.iter().enumerate() {
            let rows = sheet.table.rows.iter().enumerate();
            let earlier = rows.map(|(arm, row)| match sheet.estimate(arm).mean {
                mean if mean.is_finite() => Summary::from_moments(
                    row.known.count(),
                    (sheet.fit.origin + mean).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE),
                    row.known.sum_of_squares(),
                ),
                _ => row.known,
            });
            search.steer_by(metric, &earlier.collect::<Vec<Summary>>());
        }
        Some(search)
    }

    /// Goes on to the next pull, or the end, once every result of a round is in.
    fn advance(&mut self) {
        self.stop = StopReason::Running;
        while self.outstanding == 0 && !self.has_differed() && self.next_pull().is_none() {
            let is_unaffordable = !self.round.is_empty();
            let is_decided = self.review();
            let was_capped = is_unaffordable && self.roster.goal.delta.is_some();
            if is_decided || !was_capped {
                self.round.clear();
            }
            self.has_begun_round = false;
            if self.plan_repeats(is_decided) && (is_decided || !was_capped) {
                if !is_decided {
                    self.plan();
                }
            } else if is_decided {
                self.stop = self
                    .roster
                    .goal
                    .delta
                    .map_or(StopReason::Completed, |_| StopReason::Certified);
                return;
            } else if was_capped {
                self.stop = StopReason::PullCap;
                return;
            } else if !self.plan() {
                self.stop = self.reason_to_rest();
                return;
            }
        }
    }

    /// Takes in the scores so far, and says whether they end the run.
    fn review(&mut self) -> bool {
        for TableEvidence { sheet, proof } in &mut self.sheets {
            sheet.table.close_round();
            if let Proof::Apart(apart) = proof {
                apart.settle(sheet);
            }
            // Only now, so that the bets in front of a hole stand.
            sheet.table.reopen_holes();
            sheet.refit(self.roster.seed);
        }
        let is_certified = self.answer.review(&self.roster, &mut self.sheets);
        for (metric, TableEvidence { sheet, proof }) in self.sheets.iter_mut().enumerate() {
            if let Proof::Apart(apart) = proof {
                apart.aim(
                    sheet,
                    (self.answer.open.iter())
                        .filter(|open| open.metric() == metric)
                        .map(|open| open.claim()),
                );
            }
        }
        is_certified || (self.roster.goal.delta.is_none() && !self.roster.has_choice())
    }

    /// Plans the repeats that are due, and says whether there are any.
    fn plan_repeats(&mut self, is_decided: bool) -> bool {
        // A budget that covers the whole table spends only its surplus on them.
        let rest = if self.roster.goal.delta.is_none() {
            self.cost_of_the_rest()
        } else {
            f64::MAX
        };
        let (roster, mut left) = (&self.roster, self.roster.left());
        left -= if rest <= left { rest } else { 0.0 };
        let extra = if is_decided || rest == 0.0 {
            FIRST_REPEATS
        } else {
            0
        };
        self.repeats.as_mut().is_some_and(|repeats| {
            repeats.plan(extra, roster.seed, |arm| {
                let is_taken = roster.is_available(arm) && roster.cost(arm) <= left;
                left -= if is_taken { roster.cost(arm) } else { 0.0 };
                is_taken
            })
        })
    }

    /// Plans the next round, and says whether there is anything to do.
    fn plan(&mut self) -> bool {
        let (mut round, mut has_moved) = (std::mem::take(&mut self.round), false);
        match self.sheets[0].proof {
            Proof::Together(_) => has_moved = self.plan_together(&mut round),
            Proof::Apart(_) if self.roster.goal.delta.is_some() => self.plan_apart(&mut round),
            _ => self.plan_budget(&mut round),
        }
        let (roster, TableEvidence { sheet, proof }) = (&self.roster, &self.sheets[0]);
        if roster.goal.least_share > 0.0 && !round.is_empty() {
            let planned = round
                .iter()
                .map(|&(arm, target)| target - sheet.length(arm));
            let total: usize = (0..roster.arms())
                .map(|arm| sheet.length(arm))
                .chain(planned)
                .sum();
            let least = (roster.goal.least_share * total as f64).ceil() as usize;
            let is_current = |arm: usize| -> bool {
                !matches!(proof, Proof::Together(it) if !it.is_current(sheet, arm))
            };
            for arm in
                (0..roster.arms()).filter(|&arm| sheet.length(arm) < least && is_current(arm))
            {
                if self.can_grow(arm) && roster.can_afford(arm) {
                    round.push_front((arm, least));
                }
            }
        }
        for TableEvidence { sheet, proof } in &mut self.sheets {
            round.iter().for_each(|&(arm, target)| {
                sheet.table.draw_to(sheet.table.rows[arm].order, target)
            });
            if let (Proof::Together(together), Some(leader)) = (proof, self.answer.leader) {
                together.note_draws(sheet, leader);
            }
        }
        self.round = round;
        has_moved || !self.round.is_empty()
    }

    /// Why nothing more can be planned: it is still running if it waits for a paused arm.
    fn reason_to_rest(&self) -> StopReason {
        let (roster, sheet) = (&self.roster, &self.sheets[0].sheet);
        let is_awaited = |arm: usize| -> bool {
            !roster.is_available(arm)
                && sheet.length(arm) < sheet.table.size(arm)
                && roster.can_afford(arm)
        };
        match roster.in_play().any(is_awaited) {
            true => StopReason::Running,
            false => sheet
                .size()
                .map_or(StopReason::Completed, |_| roster.exhausted()),
        }
    }

    /// The next pull of the round, if it has one that is within the limit, and whether it is a repeat.
    #[inline]
    fn next_pull(&mut self) -> Option<(Pull, bool)> {
        let roster = &self.roster;
        if let Some(repeats) = &mut self.repeats {
            let repeat = repeats.peek(|arm| roster.is_available(arm) && roster.can_afford(arm));
            if repeat.is_some() || repeats.has_differed {
                return repeat.map(|pull| (pull, true));
            }
        }
        while let Some(&(arm, target)) = self.round.front() {
            let sheets = self.sheets.iter_mut().filter(|_| roster.is_available(arm));
            match sheets.fold(None, |_, it| it.sheet.table.next_unknown(arm, target)) {
                Some(example) => {
                    let (count, slot) = (1, example as usize);
                    return roster
                        .can_afford(arm)
                        .then_some((Pull { arm, count, slot }, false));
                }
                None => self.round.pop_front(),
            };
        }
        None
    }
}

/// Checks that the goal of `roster` can be pursued on a table.
fn check(roster: &Roster, is_apart: bool) -> Result<()> {
    let Roster { goal, setting, .. } = roster;
    setting.check_sharing(true)?;
    let condition = "no shared examples";
    require_condition(
        "a study in cycles",
        !setting.problem().is_in_cycles(),
        condition,
    )?;
    for setting in roster.settings() {
        if setting.problem().quantile_level().is_some() {
            return Err(Error::Unsupported {
                user: "a search on shared examples",
                what: "quantiles: score 1 where a value is met, and compare the means of that",
            });
        }
        goal.delta.map(|_| Range::required(setting)).transpose()?;
    }
    let pairs = goal.top as u64 * (setting.arms() - goal.top) as u64;
    let pairs = if goal.delta.is_some() && !is_apart {
        pairs
    } else {
        0
    };
    check_size("pairs of a top arm and another", pairs, MAX_PAIRS).map(drop)
}
