//! A certificate from a bound on each arm's own mean.
//!
//! Each arm meets the examples in an order of its own, so its next example is a surprise whatever
//! the others have scored. All of their scores may then predict its own, and choose its stakes,
//! and the leader may run as far ahead as it likes. `docs/proofs/shared-examples.md` has the proof.

use super::books::{Books, Hurdle, Round};
use super::fit::STEEPEST;
use super::scoresheet::Status;
use crate::confidence::Interval;
use crate::record::scores::{Bet, Bound, Expectation, Forecast, share_after};

/// The share of delta for the lower bounds of the leaders.
const FLOOR_SHARE: f64 = 0.07;

/// An arm is scored while it lacks at least this share of what the worst one lacks.
const URGENT: f64 = 0.9;

/// The weight of the rivals' scores in the length that the leader's row should have.
const LEADER_WEIGHT: f64 = 12.0;

/// The most by which a leader's row is multiplied in one round.
const MOST_STRETCH: f64 = 1.5;

/// The share of the gap to its closest rival that a leader's own bound is expected to cover.
const LEADER_PART: f64 = 0.2;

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
    bounds: [Bound; 2],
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
pub(super) struct Bounds {
    ledgers: Vec<ArmEvidence>,
    /// By how much each arm's bounds fall short of the answer.
    #[cfg_attr(feature = "serde", serde(skip))]
    shortfalls: Vec<f64>,
    #[cfg_attr(feature = "serde", serde(skip))]
    is_leader: Vec<bool>,
}

impl Bounds {
    pub(super) fn reset(&mut self) {
        self.ledgers.clear();
    }

    pub(super) fn of(&self, arm: usize) -> [Bound; 2] {
        self.ledgers
            .get(arm)
            .map_or_else(Default::default, |it| it.bounds)
    }

    /// Bets on the scores of a round, with the fit from before it.
    pub(super) fn settle(&mut self, books: &Books) {
        let width = books.range().width;
        let mut whole = Outlook {
            sum: 0.0,
            least: 0.0,
            most: 0.0,
        };
        for prediction in books.fit.predictions().map(|it| it / width) {
            whole.sum += prediction;
            (whole.least, whole.most) = (whole.least.min(prediction), whole.most.max(prediction));
        }
        self.ledgers.resize(books.arms(), ArmEvidence::default());
        for (arm, ledger) in self.ledgers.iter_mut().enumerate() {
            if ledger.seen < books.length(arm) {
                ledger.settle(books, arm, whole);
            }
        }
    }

    /// The means of `arm`, above the fit's origin, that hold but for these `shares` of delta above
    /// and below.
    fn interval(&self, books: &Books, arm: usize, shares: [f64; 2]) -> Interval {
        let (range, cohort, possible) = (books.range(), books.cohort(arm), books.possible(arm));
        let bounds = self.ledgers[arm].bounds;
        let ceiling =
            |side: usize| -> f64 { bounds[side].ceiling(books.level(cohort, shares[side])) };
        let [low, high] = [1.0 - ceiling(1), ceiling(0)].map(|unit| {
            let end = range.low - books.fit.origin + range.width * unit;
            end.min(possible.high).max(possible.low)
        });
        Interval { low, high }
    }

    /// Judges the bounds, and says whether the answer is certified.
    pub(super) fn review(&mut self, books: &mut Books) -> bool {
        self.shortfalls.clear();
        self.shortfalls.resize(books.arms(), 0.0);
        match books.hurdle() {
            Some(hurdle) => self.review_hurdle(books, hurdle),
            None => self.review_leaders(books),
        }
        self.shortfalls.iter().all(|&shortfall| shortfall <= 0.0)
    }

    fn review_hurdle(&mut self, books: &mut Books, hurdle: Hurdle) {
        let (epsilon, height) = (books.goal.epsilon, books.estimate_of(hurdle));
        let shares = |arm: usize| -> [f64; 2] {
            let arms = books.cohorts[books.cohort(arm)] as f64;
            match hurdle.control {
                None => [1.0 / arms; 2],
                Some(control) if control == arm => [FLOOR_SHARE / 2.0; 2],
                Some(_) => [(1.0 - FLOOR_SHARE) / arms; 2],
            }
        };
        self.is_leader.clear();
        self.is_leader.resize(books.arms(), false);
        let mut closest = f64::INFINITY;
        for arm in books.candidates(hurdle) {
            let lead = books.clearance(arm, hurdle, |arm| self.interval(books, arm, shares(arm)));
            let is_open = lead.low <= 0.0 && lead.high > epsilon;
            self.is_leader[arm] = lead.low > 0.0 || (is_open && books.seems_to_beat(arm, hurdle));
            self.shortfalls[arm] = f64::from(is_open);
            self.ledgers[arm].aim(books, Some(height + epsilon), Some(height));
            if is_open {
                let lead = books.estimate(arm).mean - height;
                closest = closest.min(lead.max(epsilon - lead));
            }
        }
        books.choose_above(hurdle, |_, arm| self.is_leader[arm]);
        // From here on, the leaders are the arms that the others are measured against.
        self.is_leader.fill(false);
        if let Some(control) = hurdle.control {
            let (mean, part) = (books.estimate(control).mean, LEADER_PART * closest);
            self.is_leader[control] = true;
            self.shortfalls[control] = self.shortfalls.iter().copied().fold(0.0, f64::max);
            self.ledgers[control].aim(books, Some(mean + part), Some(mean - part));
        }
    }

    fn review_leaders(&mut self, books: &mut Books) {
        books.choose_top(|books, arm| (true, books.estimate(arm).merit));
        books.mark_answer(&mut self.is_leader);
        let (top, epsilon) = (books.goal.top, books.goal.epsilon);
        let mut shortfalls = std::mem::take(&mut self.shortfalls);
        let floor_of = |arm: usize| -> f64 {
            let arms = books.cohorts[books.cohort(arm)] as f64;
            self.interval(books, arm, [1.0, FLOOR_SHARE / arms]).low
        };
        let ceiling_of = |arm: usize, retirements: usize| -> f64 {
            let share = (1.0 - FLOOR_SHARE) * share_after(retirements) / (top + retirements) as f64;
            self.interval(books, arm, [share, 1.0]).high
        };
        let leaders = books.answer.iter().copied();
        let floor = leaders.clone().map(floor_of).fold(f64::INFINITY, f64::min);
        // While every retired arm is proved to be no better, the race with it in still stands.
        let retired =
            (0..books.arms()).filter(|&arm| books.table.rows[arm].status == Status::Retired);
        let retirements = match retired
            .clone()
            .all(|arm| ceiling_of(arm, 0) - floor <= epsilon)
        {
            true => 0,
            false => retired.count(),
        };
        let rivals = books.in_play().filter(|&arm| !self.is_leader[arm]);
        let mut ceiling = f64::NEG_INFINITY;
        for arm in rivals.clone() {
            let own = ceiling_of(arm, retirements);
            (shortfalls[arm], ceiling) = (own - floor - epsilon, ceiling.max(own));
        }
        for arm in leaders.clone() {
            shortfalls[arm] = ceiling - floor_of(arm) - epsilon;
        }
        self.shortfalls = shortfalls;

        let merit = |arm: usize| -> f64 { books.estimate(arm).merit };
        let weakest = leaders.clone().map(merit).fold(f64::INFINITY, f64::min);
        let strongest = rivals.clone().map(merit).fold(f64::MIN, f64::max);
        let border = weakest - LEADER_PART * (weakest - strongest + epsilon).max(0.0);
        rivals.for_each(|arm| self.ledgers[arm].aim(books, Some(border + epsilon), None));
        leaders.for_each(|arm| self.ledgers[arm].aim(books, None, Some(border)));
    }

    /// Plans a round for the arms that fall furthest short. The leaders' rows are kept at the
    /// length at which a score of theirs does as much good, for its cost, as one of the rivals'.
    pub(super) fn plan(&self, books: &Books, round: &mut Round) {
        let side = |leads: bool| {
            let open = (0..books.arms())
                .filter(move |&arm| self.is_leader[arm] == leads && self.shortfalls[arm] > 0.0);
            let growing = open.filter(|&arm| books.can_grow(arm));
            let worst = (growing.clone()).fold(0.0, |worst, arm| self.shortfalls[arm].max(worst));
            growing.filter(move |&arm| {
                self.shortfalls[arm] >= URGENT * worst || books.length(arm) == 0
            })
        };
        let is_held_up = |leads: bool| -> bool {
            side(leads).next().is_none()
                && (books.in_play()).any(|arm| {
                    let is_open = self.is_leader[arm] == leads && self.shortfalls[arm] > 0.0;
                    is_open && books.length(arm) < books.table.size(arm)
                })
        };
        // One side alone could use up its examples and prove nothing.
        if is_held_up(true) || is_held_up(false) {
            return;
        }
        let effort = |arm: usize| -> f64 { books.cost(arm) * (books.length(arm) as f64).powi(2) };
        let [led, rivalled] = [true, false].map(|leads| side(leads).map(effort).sum::<f64>());
        let weight = if books.goal.top == 1 {
            LEADER_WEIGHT
        } else {
            1.0
        };
        let stretch = (weight * rivalled / led).sqrt();
        let grown = books.growth(side(true).count() + side(false).count());
        let has_rivals = side(false).next().is_some();
        for arm in side(true) {
            let length = books.length(arm);
            if length == 0 || stretch >= 1.0 || !has_rivals {
                let wanted = (stretch.min(MOST_STRETCH) * length as f64) as usize;
                round.push_back((arm, wanted.max(grown(length))));
            }
        }
        round.extend(side(false).map(|arm| (arm, grown(books.length(arm)))));
    }

    pub(super) fn is_intact(&self, books: &Books) -> bool {
        let is_possible = |(arm, it): (usize, &ArmEvidence)| -> bool {
            let sums = [
                it.sum,
                it.squares,
                it.predictions,
                it.predicted_squares,
                it.products,
            ];
            it.seen <= books.length(arm)
                && it.bounds.iter().all(Bound::is_intact)
                && (sums.iter().chain(it.targets.iter().flatten())).all(|value| value.is_finite())
        };
        let has_own_order = |arm: usize| -> bool { books.table.rows[arm].order == arm };
        self.ledgers.len() <= books.arms()
            && self.ledgers.iter().enumerate().all(is_possible)
            && books.table.orders.len() == books.arms()
            && (0..books.arms()).all(has_own_order)
    }
}

impl ArmEvidence {
    /// Sets the means, above the fit's origin, that the arm should be proved `below` and `above`.
    fn aim(&mut self, books: &Books, below: Option<f64>, above: Option<f64>) {
        let range = books.range();
        let unit = |mean: f64| -> f64 { (books.fit.origin - range.low + mean) / range.width };
        let targets = [below.map(unit), above.map(|mean| 1.0 - unit(mean))];
        self.targets = targets.map(|target| target.filter(|it| (0.0..=1.0).contains(it)));
    }

    fn settle(&mut self, books: &Books, arm: usize, mut outlook: Outlook) {
        let (range, table, row) = (books.range(), &books.table, &books.table.rows[arm]);
        let predict = |column: u32| -> f64 { books.fit.prediction(column) / range.width };
        let skipped = table.orders[row.order].skipped().iter();
        let used = skipped.filter_map(|&example| table.column_of(example));
        let used = used.chain(table.columns(arm)[..self.seen].iter().copied());
        outlook.sum -= used.map(predict).sum::<f64>();
        let earlier = row.skipped.weight() * row.skipped.mean_above(range.low) / range.width;
        let level = (books.fit.origin - range.low + books.estimate(arm).merit) / range.width;

        for (&score, &column) in row.sample().iter().zip(table.columns(arm)).skip(self.seen) {
            let (score, prediction) = (range.unit(score), predict(column));
            let known = self.seen + row.skipped.count() as usize;
            if self.seen >= row.disturbed.max(1) {
                let usual = outlook.sum / books.examples().saturating_sub(known).max(1) as f64;
                let sums = [earlier + self.sum, known as f64 - earlier - self.sum];
                let reach = [usual - outlook.least, outlook.most - usual];
                for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
                    let facing = |unit: f64| -> f64 { side as f64 + sign * unit };
                    let expectation = Expectation::after(known, sums[side], books.size());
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
    fn best_bet(&self, side: usize, mean: f64, reach: f64, expected: Expectation) -> (Bet, f64) {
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
