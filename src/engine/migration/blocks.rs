//! A search of 0.2 on the means of ordinary arms.
//!
//! Its accounts were supermartingales in units in which 1 wins, and had been given all of delta
//! but `OLD_RESERVE / (changes + 1)`. The present accounts share out that rest, and bet only on
//! blocks that are dealt from now on. Where an old account was on the same claim as a new one, its
//! wealth is added to the new one's capital, and any other is forfeited. So the wealth of the
//! accounts that could win wrongly still starts from at most delta, and never gains on average.

use super::{OLD_RESERVE, as_of_now, earlier_cells, roster};
use crate::algorithm::{Goal, Search as _};
use crate::engine::blocks::{BlockSearch, PendingBlock};
use crate::engine::means::Means;
use crate::engine::roster::Status;
use crate::engine::{Answer, Metric, Roster};
use crate::error::{Result, require_intact};
use crate::evidence::History;
use crate::evidence::version_2::OldHistory;
use crate::instance::Setting;
use crate::numeric::log_add_exp;
use crate::outcome::StopReason;
use crate::stats::Summary;
use serde::Deserialize;

#[derive(Deserialize)]
pub(super) struct Search {
    books: Books,
    method: Race,
    open: Vec<PendingBlock>,
    planned: u64,
    is_spent: bool,
}

#[derive(Deserialize)]
struct Books {
    setting: Setting,
    goal: Goal,
    history: OldHistory,
    seed: u64,
    costs: Vec<f64>,
    entries: Vec<Entry>,
    asked: u64,
    spent: f64,
    /// The rewards of the finished blocks.
    told: u64,
}

#[derive(Deserialize)]
struct Entry {
    rewards: Summary,
    status: Status,
}

/// A run on a budget has none of these.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Race {
    rule: Option<Rule>,
    capital: Capital,
    verdict: StopReason,
    normality: Normality,
}

#[derive(Default, Deserialize)]
struct Normality {
    arms: Vec<Extremes>,
}

#[derive(Deserialize)]
struct Extremes {
    /// How many rewards equalled the arm's lowest, and its highest.
    ties: [u64; 2],
}

#[derive(Default, Deserialize)]
struct Capital {
    changes: u32,
}

/// Wealth is in nats, and has won at 0.
#[derive(Deserialize)]
enum Rule {
    Best {
        accounts: Vec<Account>,
        /// The side of the square table of `pairs`, each a bet that its row's arm is within epsilon
        /// of its column's.
        paired: usize,
        pairs: Vec<f64>,
        champion: usize,
    },
    Top {
        lanes: Vec<Lane>,
    },
    Bar {
        accounts: Vec<Sides>,
    },
}

#[derive(Deserialize)]
struct Account {
    wealth: f64,
    credit: f64,
    creditor: usize,
}

#[derive(Deserialize)]
struct Lane {
    fate: Fate,
}

#[derive(PartialEq, Deserialize)]
enum Fate {
    Rejected,
    Open,
    Accepted,
}

#[derive(Deserialize)]
struct Sides {
    above: f64,
    below: f64,
}

impl Search {
    pub(super) fn migrate(self) -> Result<BlockSearch> {
        let (books, race) = (self.books, self.method);
        let arms = (books.entries.iter()).map(|it| (it.rewards, as_of_now(it.status)));
        let run = (books.goal, &books.costs[..], books.setting, books.seed);
        let mut roster = roster(run, arms, books.asked, books.spent)?;
        roster.asked = books.asked;
        let has_bet = books.told > 0 || race.capital.changes > 0;
        if has_bet {
            roster.errors.delta *= OLD_RESERVE / (f64::from(race.capital.changes) + 1.0);
        }
        let history = books.history.migrate(roster.arms())?;
        let inherited = history.len() + self.open.len();
        let mut search = BlockSearch::resumed(roster, self.open, self.planned, self.is_spent)?;
        let is_capped = search.is_done();
        let fold = &mut search.fold;
        if let Metric::Means(means) = &mut fold.metrics[0] {
            let roster = &fold.roster;
            // Only a stationary study can have totals from before its history, as from version 1.
            let recorded = history.periods().map(|period| period.pulls as f64).sum();
            let known: f64 = roster.totals.iter().map(Summary::weight).sum();
            if books.setting.is_stationary() && known > recorded {
                means.earlier = earlier_cells(beyond(&roster.totals, &history).into_iter());
            }
            means.inherit(history, inherited);
            if let Some(rule) = race.rule {
                let is_certified = race.verdict == StopReason::Certified;
                rule.answer(roster, &mut fold.answer)?;
                // Ties held up a certificate on normal rewards, and the present check cannot see them.
                let has_ties = race
                    .normality
                    .arms
                    .iter()
                    .any(|it| it.ties[0].max(it.ties[1]) > 1);
                if is_certified || (has_bet && !has_ties) {
                    rule.endow(means, roster, is_certified);
                }
                fold.verdict = match (rule, race.verdict) {
                    // At its cap it selected only the arms that it had proved, and a review would add more.
                    (Rule::Bar { .. }, StopReason::Running) if is_capped => StopReason::PullCap,
                    (_, verdict) => verdict,
                };
            }
        }
        Ok(search)
    }
}

impl Rule {
    /// Sets the answer as it stood, which is reviewed again unless it was the verdict.
    fn answer(&self, roster: &Roster, answer: &mut Answer) -> Result<()> {
        let arms = match self {
            Self::Best { accounts, .. } => accounts.len(),
            Self::Top { lanes } => lanes.len(),
            Self::Bar { accounts } => accounts.len(),
        };
        require_intact(arms == roster.arms(), "the accounts do not fit the arms")?;
        let is_selected = |&arm: &usize| -> bool {
            match self {
                Self::Best { champion, .. } => arm == *champion,
                Self::Top { lanes } => lanes[arm].fate == Fate::Accepted,
                Self::Bar { accounts } => accounts[arm].above >= 0.0,
            }
        };
        *answer = Answer::default();
        answer.selected.extend(roster.in_play().filter(is_selected));
        answer.leader = (roster.goal.question.control()).or(answer.selected.first().copied());
        Ok(())
    }

    fn endow(&self, means: &mut Means, roster: &Roster, is_certified: bool) {
        match self {
            Self::Best {
                accounts,
                paired,
                pairs,
                champion,
            } => {
                for (arm, old) in accounts.iter().enumerate() {
                    let credit = if old.creditor == *champion {
                        old.credit
                    } else {
                        0.0
                    };
                    // A pair's account counts only towards certifying its own arm, as credit does.
                    let pair = (pairs.chunks(*paired.max(&1)).nth(*champion))
                        .and_then(|row| row.get(arm))
                        .map_or(old.wealth + credit, |&pair| {
                            log_add_exp(old.wealth + credit, pair)
                        });
                    means.endow_against_champion(roster, arm, *champion, [old.wealth, pair]);
                }
            }
            Self::Top { lanes } if is_certified => {
                means.keep_places(roster, |arm| lanes[arm].fate == Fate::Accepted);
            }
            Self::Top { .. } => {}
            Self::Bar { accounts } => (accounts.iter().enumerate())
                .for_each(|(arm, it)| means.endow_at_bar(roster, arm, [it.above, it.below])),
        }
    }
}

/// The part of each arm's `totals` that `history` does not hold, near enough to steer by.
fn beyond(totals: &[Summary], history: &History) -> Vec<Summary> {
    let mut parts = vec![Summary::EMPTY; totals.len()];
    let periods = history.periods().filter(|period| !period.is_predicted);
    (periods.flat_map(|period| period.cells)).for_each(|cell| parts[cell.arm].merge(&cell.rewards));
    let rest = |(all, part): (&Summary, Summary)| -> Summary {
        let count = all.count().saturating_sub(part.count());
        let mean = all.mean() + all.lead_over(&part) * part.weight() / count as f64;
        let rest = Summary::from_moments(count, mean, all.variance() * (count as f64 - 1.0));
        Some(rest)
            .filter(|it| count > 0 && it.is_intact())
            .unwrap_or_default()
    };
    totals.iter().zip(parts).map(rest).collect()
}
