//! A certificate from a bound on each arm's own mean.
//!
//! Each arm meets the examples in an order of its own, so its next example is a surprise whatever
//! the others have scored. All of their scores may then predict its own, and choose its stakes,
//! and the leader may run as far ahead as it likes. `docs/proofs/shared-examples.md` has the proof.

use super::fit::STEEPEST;
use super::sheet::{Sheet, grown};
use super::{Round, TableSearch};
use crate::confidence::Interval;
use crate::engine::tuning::tuning;
use crate::engine::{Claim, Family};
use crate::evidence::examples::{Expectation, Forecast, LogWealth, Range, RowBet};

/// The share of delta for the bounds on references: the leaders, or a control.
const REFERENCE_SHARE: f64 = 0.07;

/// An arm is scored while it lacks at least this share of what the worst one lacks.
const URGENT: f64 = 0.9;

/// The weight of the rivals' scores in the length that the leader's row should have.
const LEADER_WEIGHT: f64 = 12.0;

/// The most by which a leader's row is multiplied in one round.
const MOST_STRETCH: f64 = 1.5;

/// The share of the gap to its closest rival that a leader's own bound is expected to cover.
const REFERENCE_PART: f64 = 0.2;

/// The variance that is assumed before any score is seen. It counts for one score.
const PRIOR_VARIANCE: f64 = 0.15;

/// Predictions improve, so the next score varies about this share as much as the past ones did.
const IMPROVEMENT: f64 = 0.8;

/// A bet assumes an edge of at least this many standard errors.
const LEAST_EDGE: f64 = 1.6;

/// The weight, as a sum of squares, of the belief that a score moves one for one with its prediction.
const SLOPE_WEIGHT: f64 = 0.2;

/// The shares of a prediction that a bet may take off a score. Each adds to what it can lose.
const HEDGES: [f64; 4] = [0.0, 0.3, 0.6, 1.0];

/// The evidence about one arm, with scores on a scale from 0 to 1.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct ArmEvidence {
    /// On its mean, and on 1 less its mean.
    bounds: [LogWealth; 2],
    /// The mean that each bound is meant to rule out.
    targets: [Option<f64>; 2],
    /// How many of its scores have been bet on or passed over, and their sum.
    seen: usize,
    sum: f64,
    /// The sums of squares and products of its scores and their predictions.
    squares: f64,
    predictions: f64,
    predicted_squares: f64,
    products: f64,
}

/// What is predicted of the examples that an arm has left, as departures from its level.
#[derive(Clone, Copy, Debug)]
struct Outlook {
    sum: f64,
    least: f64,
    most: f64,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Apart {
    ledgers: Vec<ArmEvidence>,
}

impl Apart {
    pub(super) fn of(&self, arm: usize) -> [LogWealth; 2] {
        (self.ledgers.get(arm)).map_or_else(Default::default, |it| it.bounds)
    }

    /// Bets on the scores of a round, with the fit from before it.
    pub(super) fn settle(&mut self, sheet: &Sheet) {
        // A budget may have no range, and then only complete rows bound a gap.
        let Some(Range { width, .. }) = Range::of(sheet.setting) else {
            return;
        };
        let mut whole = Outlook {
            sum: 0.0,
            least: 0.0,
            most: 0.0,
        };
        for prediction in sheet.fit.predictions().map(|it| it / width) {
            whole.sum += prediction;
            (whole.least, whole.most) = (whole.least.min(prediction), whole.most.max(prediction));
        }
        self.ledgers.resize(sheet.arms(), ArmEvidence::default());
        for (arm, ledger) in self.ledgers.iter_mut().enumerate() {
            if ledger.seen < sheet.length(arm) {
                ledger.settle(sheet, arm, whole);
            }
        }
    }

    /// By how much the bounds on the arms of `claim` fall short of it, in widths of the range.
    #[inline]
    pub(super) fn shortfall(&self, sheet: &Sheet, claim: &Claim, family: &Family<'_>) -> f64 {
        let (range, odds) = (
            sheet.range(),
            family.odds(family.budget.cohort(claim.newest())),
        );
        let bounds = |arm: usize| -> Interval {
            let share = match claim.reference {
                Some(reference) if reference == arm => REFERENCE_SHARE / odds.references as f64,
                // One bar has two references. With only that, and it a value, none needs a share.
                None if odds.references <= 2 => 1.0 / odds.others as f64,
                _ => (1.0 - REFERENCE_SHARE) / odds.others as f64,
            };
            let [high, low] = self
                .of(arm)
                .map(|bound| bound.ceiling(-odds.log_delta - libm::log(share)));
            let [low, high] =
                [1.0 - low, high].map(|unit| range.low - sheet.fit.origin + range.width * unit);
            Interval { low, high }.within(sheet.possible(arm))
        };
        sheet.shortfall_between(claim, bounds) / range.width
    }

    /// Sets the means that the next bets try to rule out, so that they prove the `open` claims.
    pub(super) fn aim(&mut self, sheet: &Sheet, open: impl Iterator<Item = Claim> + Clone) {
        let merit = |arm: usize| -> f64 { sheet.estimate(arm).merit };
        let side = |sign: f64| -> usize { usize::from(sign > 0.0) };
        // For each side of each arm, the nearest mean to rule out, times the sign of its claim.
        let mut lines = vec![[f64::NEG_INFINITY; 2]; sheet.arms()];
        for claim in open.clone() {
            if let Some(reference) = claim.reference {
                let edge = claim.sign * (merit(claim.arm) - merit(reference)) - claim.lead;
                let line = &mut lines[reference][side(-claim.sign)];
                *line = line.max(-claim.sign * merit(reference) - REFERENCE_PART * edge.max(0.0));
            }
        }
        for claim in open {
            let base = claim
                .reference
                .map_or(-claim.sign * sheet.fit.origin, |arm| {
                    -lines[arm][side(-claim.sign)]
                });
            let line = &mut lines[claim.arm][side(claim.sign)];
            *line = line.max(base + claim.lead);
        }
        let range = sheet.range();
        let unit = |mean: f64| -> f64 { (sheet.fit.origin - range.low + mean) / range.width };
        for (ledger, [below, above]) in self.ledgers.iter_mut().zip(lines) {
            ledger.targets =
                [unit(-below), 1.0 - unit(above)].map(|it| (0.0..=1.0).contains(&it).then_some(it));
        }
    }

    #[cfg(feature = "serde")]
    pub(super) fn is_intact(&self, sheet: &Sheet) -> bool {
        let is_possible = |(arm, it): (usize, &ArmEvidence)| -> bool {
            let sums = [
                it.sum,
                it.squares,
                it.predictions,
                it.predicted_squares,
                it.products,
            ];
            it.seen <= sheet.length(arm)
                && it.bounds.iter().all(LogWealth::is_intact)
                && (sums.iter().chain(it.targets.iter().flatten())).all(|value| value.is_finite())
        };
        let has_own_order = |arm: usize| -> bool { sheet.table.rows[arm].order == arm };
        self.ledgers.len() <= sheet.arms()
            && self.ledgers.iter().enumerate().all(is_possible)
            && sheet.table.orders.len() == sheet.arms()
            && (0..sheet.arms()).all(has_own_order)
    }
}

impl ArmEvidence {
    fn settle(&mut self, sheet: &Sheet, arm: usize, mut outlook: Outlook) {
        let (range, table, row) = (sheet.range(), &sheet.table, &sheet.table.rows[arm]);
        let predict = |column: u32| -> f64 { sheet.fit.prediction(column) / range.width };
        let skipped = table.orders[row.order].skipped().iter();
        let used = skipped.filter_map(|&example| table.column_of(example));
        let used = used.chain(table.columns(arm)[..self.seen].iter().copied());
        outlook.sum -= used.map(predict).sum::<f64>();
        let earlier = row.skipped.weight() * row.skipped.mean_above(range.low) / range.width;
        let level = (sheet.fit.origin - range.low + sheet.estimate(arm).merit) / range.width;

        for (&score, &column) in row.sample().iter().zip(table.columns(arm)).skip(self.seen) {
            let (score, prediction) = (range.unit(score), predict(column));
            let known = self.seen + row.skipped.count() as usize;
            if self.seen >= row.disturbed.max(1) {
                let usual = outlook.sum / sheet.examples().saturating_sub(known).max(1) as f64;
                let sums = [earlier + self.sum, known as f64 - earlier - self.sum];
                let reach = [usual - outlook.least, outlook.most - usual];
                for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
                    let facing = |unit: f64| -> f64 { side as f64 + sign * unit };
                    let expectation = Expectation::after(known, sums[side], sheet.size());
                    let mean = facing(level.clamp(0.0, 1.0));
                    let (bet, hedge) = self.best_bet(side, mean, reach[side], expectation);
                    let value = facing(score - hedge * (prediction - usual));
                    self.bounds[side].settle(bet, expectation, value);
                }
            }
            outlook.sum -= prediction;
            self.seen += 1;
            self.sum += score;
            self.squares += score * score;
            self.predictions += prediction;
            self.predicted_squares += prediction * prediction;
            self.products += score * prediction;
        }
    }

    /// The bet that promises most, and the share of the prediction that it takes off the score.
    /// Taking off all of it can raise the score by `reach`.
    fn best_bet(&self, side: usize, mean: f64, reach: f64, expected: Expectation) -> (RowBet, f64) {
        let count = self.seen as f64;
        let squares = (self.squares - self.sum * self.sum / count).max(0.0);
        let predicted =
            (self.predicted_squares - self.predictions * self.predictions / count).max(0.0);
        let products = self.products - self.sum * self.predictions / count;
        let slope = ((products + SLOPE_WEIGHT) / (predicted + SLOPE_WEIGHT)).clamp(0.0, STEEPEST);
        let weight = count + 1.0;
        let offers = HEDGES.map(|share| {
            let hedge = share * slope;
            let spread = (squares - hedge * (2.0 * products - hedge * predicted)).max(0.0);
            let variance = IMPROVEMENT * (spread + PRIOR_VARIANCE) / weight;
            let forecast = Forecast {
                mean,
                variance,
                error: LEAST_EDGE * LEAST_EDGE * variance / weight,
                most: 1.0 + hedge * reach.max(0.0),
            };
            let bet = forecast.bet(expected, self.targets[side]);
            let edge = (bet.line - mean).max((variance / weight).sqrt());
            let growth = bet.stake * (edge - 0.5 * bet.stake * (variance + edge * edge));
            (growth, bet, hedge)
        });
        let best = offers
            .into_iter()
            .reduce(|a, b| if b.0 > a.0 { b } else { a });
        let (_, bet, hedge) = best.unwrap_or(offers[0]);
        (bet, hedge)
    }
}

impl TableSearch {
    /// Plans a round for the arms that fall furthest short. The references' rows are kept at the
    /// length at which a score of theirs does as much good, for its cost, as one of the others'.
    pub(super) fn plan_apart(&self, round: &mut Round) {
        let (roster, sheet) = (&self.roster, &self.sheets[0].sheet);
        // By how much each arm falls short as a reference, and otherwise.
        let mut shortfalls = vec![[0.0_f64; 2]; roster.arms()];
        for open in &self.answer.open {
            let claim = open.claim();
            // Every claim against a bar has to be proved, whatever the others show.
            let shortfall = if open.metric() == 0 && roster.goal.question.is_ranking() {
                open.shortfall
            } else {
                1.0
            };
            for arm in claim.arms() {
                let own = &mut shortfalls[arm][usize::from(arm == claim.arm)];
                *own = own.max(shortfall);
            }
        }
        let shortfalls = &shortfalls;
        let growing = |role: usize| {
            (0..roster.arms()).filter(move |&arm| shortfalls[arm][role] > 0.0 && self.can_grow(arm))
        };
        let mut ranked = Vec::with_capacity(roster.arms());
        let urgent = [0, 1].map(|role| {
            ranked.clear();
            ranked.extend(growing(role).map(|arm| shortfalls[arm][role]));
            let (worst, place) = (
                ranked.iter().copied().reduce(f64::max),
                (ranked.len().saturating_sub(1))
                    .min((ranked.len() as f64 / tuning().urgent_parts) as usize),
            );
            worst.map_or(0.0, |worst| {
                let (_, least, _) = ranked.select_nth_unstable_by(place, |a, b| b.total_cmp(a));
                least.min(URGENT * worst)
            })
        });
        let side = |role: usize| {
            growing(role)
                .filter(move |&arm| shortfalls[arm][role] >= urgent[role] || sheet.length(arm) == 0)
        };
        let is_held_up = |role: usize| -> bool {
            let is_waited_for = |arm: usize| -> bool {
                shortfalls[arm][role] > 0.0 && sheet.length(arm) < sheet.table.size(arm)
            };
            side(role).next().is_none() && roster.in_play().any(is_waited_for)
        };
        // One side alone could use up its examples and prove nothing.
        if is_held_up(0) || is_held_up(1) {
            return;
        }
        let effort = |arm: usize| -> f64 { roster.cost(arm) * (sheet.length(arm) as f64).powi(2) };
        let [led, rivalled] = [0, 1].map(|role| side(role).map(effort).sum::<f64>());
        let weight = if roster.goal.top == 1 {
            LEADER_WEIGHT
        } else {
            1.0
        };
        let stretch = (weight * rivalled / led).sqrt();
        let has_rivals = side(1).next().is_some();
        for arm in side(0) {
            let length = sheet.length(arm);
            if length == 0 || stretch >= 1.0 || !has_rivals {
                let wanted = (stretch.min(MOST_STRETCH) * length as f64) as usize;
                round.push_back((arm, wanted.max(grown(length))));
            }
        }
        round.extend(side(1).map(|arm| (arm, grown(sheet.length(arm)))));
    }
}
