//! A certificate from arms that meet the examples in one order, and are compared on each.
//!
//! A bet on the example at some position depends only on the examples before it, however far
//! ahead any row has run. `docs/proofs/shared-examples.md` proves the rules.

use super::books::{Books, Hurdle, Round};
use super::scoresheet::Status;
use crate::record::scores::{Account, Bound, share_after};

/// The share of delta for the accounts of single pairs, without a tolerance and with one.
const PAIR_SHARES: [f64; 2] = [0.02, 0.15];

/// A row that lags behind the others grows by one part in this many in each round.
const CATCHING_UP: usize = 4;

/// A change of leader forfeits evidence, so it takes a lead of this share of the tolerance.
const STICKINESS: f64 = 0.5;

/// Bets that an arm is behind another.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct PairAccount {
    against: usize,
    account: Account,
}

/// The evidence about one arm.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Lane {
    /// The cohort whose share of delta `behind` and `ahead` draw on.
    cohort: usize,
    /// Bets that it is behind the champion of each example, or the hurdle. The slope is of the
    /// latest champion's examples alone.
    behind: PairAccount,
    /// Bets that it is ahead of the hurdle.
    ahead: Account,
    /// Bets that it is behind each of the leaders, on all of their examples.
    duels: Vec<PairAccount>,
    /// Whether the answer needs more of its scores.
    is_open: bool,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Lockstep {
    lanes: Vec<Lane>,
    /// The order that is being followed.
    order: usize,
    /// For each of its examples, the arm that led when it was drawn.
    champions: Vec<u32>,
    #[cfg_attr(feature = "serde", serde(skip))]
    is_leader: Vec<bool>,
}

impl Lockstep {
    pub(super) fn reset(&mut self, arms: usize) {
        self.lanes.truncate(arms);
        for lane in &mut self.lanes {
            let mut duels = std::mem::take(&mut lane.duels);
            duels.clear();
            *lane = Lane {
                duels,
                ..Lane::default()
            };
        }
        self.champions.clear();
        self.order = 0;
    }

    /// Settles the bets of a round, and says whether the answer is certified.
    pub(super) fn review(&mut self, books: &mut Books) -> bool {
        for arm in self.lanes.len()..books.arms() {
            let cohort = books.cohort(arm);
            self.lanes.push(Lane {
                cohort,
                ..Lane::default()
            });
        }
        match books.hurdle() {
            Some(hurdle) => self.review_hurdle(books, hurdle),
            None => self.review_leaders(books),
        }
        !self.lanes.iter().any(|lane| lane.is_open)
    }

    fn review_hurdle(&mut self, books: &mut Books, hurdle: Hurdle) {
        let (range, size, rows) = (books.range(), books.size(), &books.table.rows);
        // Without a control, an arm is compared with the bottom of the range.
        let (height, least) = match hurdle.control {
            Some(_) => (hurdle.height / range.width, -1.0),
            None => (range.unit(hurdle.height), 0.0),
        };
        let tolerated = height + books.goal.epsilon / range.width;
        self.lanes.iter_mut().for_each(|lane| lane.is_open = false);
        self.is_leader.clear();
        self.is_leader.resize(books.arms(), false);
        for arm in books.candidates(hurdle) {
            let lane = &mut self.lanes[arm];
            let level = books.level(lane.cohort, 1.0 / books.cohorts[lane.cohort] as f64);
            let sure = books.clearance(arm, hurdle, |arm| books.possible(arm));
            let control = hurdle.control.map(|control| &rows[control]);
            let verdict = loop {
                if sure.low > 0.0 || lane.ahead.bound.excludes(-height, level) {
                    break Some(true);
                }
                let is_behind = lane.behind.account.bound.excludes(tolerated, level);
                if is_behind || sure.high <= books.goal.epsilon {
                    break Some(false);
                }
                let position = lane.ahead.seen;
                let base = match control {
                    Some(row) if row.order != rows[arm].order => None,
                    Some(row) => row.sample().get(position),
                    None => Some(&range.low),
                };
                let Some((score, base)) = rows[arm].sample().get(position).zip(base) else {
                    break None;
                };
                let lead = (score - base) / range.width;
                lane.behind.account.bet(lead, 1.0, size, Some(tolerated));
                lane.ahead.bet(-lead, 0.0 - least, size, Some(-height));
            };
            lane.is_open = verdict.is_none();
            self.is_leader[arm] = verdict.unwrap_or_else(|| books.seems_to_beat(arm, hurdle));
        }
        books.choose_above(hurdle, |_, arm| self.is_leader[arm]);
    }

    fn review_leaders(&mut self, books: &mut Books) {
        books.mark_answer(&mut self.is_leader);
        let has_begun = books.in_play().any(|arm| books.length(arm) > 1);
        books.choose_top(|books, arm| {
            let is_incumbent = self.is_leader[arm] && has_begun;
            let bonus = f64::from(is_incumbent) * STICKINESS * books.goal.epsilon;
            let mean = (books.estimate(arm).mean + bonus).max(f64::MIN);
            (self.is_current(books, arm), mean)
        });
        books.mark_answer(&mut self.is_leader);
        self.lanes.iter_mut().for_each(|lane| lane.is_open = false);

        // While every retired arm is proved to be no better, the race with it in still stands.
        let retired =
            (0..books.arms()).filter(|&arm| books.table.rows[arm].status == Status::Retired);
        let retirements = match retired.clone().all(|arm| self.clear(books, arm, 0)) {
            true => 0,
            false => retired.count(),
        };
        self.lanes.iter_mut().for_each(|lane| lane.is_open = false);
        for arm in books.in_play() {
            if self.is_leader[arm] {
                self.follow_champions(books, arm, f64::INFINITY);
            } else {
                self.lanes[arm].is_open = !self.clear(books, arm, retirements);
            }
        }
    }

    fn is_current(&self, books: &Books, arm: usize) -> bool {
        books.table.rows[arm].order == self.order
    }

    /// Whether `arm` is proved to be at most epsilon ahead of every leader. A leader that lacks such
    /// a proof is opened.
    fn clear(&mut self, books: &Books, arm: usize, retirements: usize) -> bool {
        let (top, width) = (books.goal.top, books.range().width);
        let (mut share, tolerance) = (share_after(retirements), books.goal.epsilon / width);
        let mut won_on_champions = 0.0;
        if top == 1 && retirements == 0 {
            let for_pairs = PAIR_SHARES[usize::from(tolerance > 0.0)];
            let level = books.level(self.lanes[arm].cohort, share * (1.0 - for_pairs));
            let evidence = self.follow_champions(books, arm, level);
            if evidence >= level {
                return true;
            }
            (share, won_on_champions) = (share * for_pairs, libm::exp(evidence - level));
        }
        let (row, position) = (&books.table.rows[arm], self.lanes[arm].behind.account.seen);
        let pairs = (top + retirements) * (books.cohorts[row.order].max(2) - 1);
        let level = books.level(row.order, share / pairs as f64);
        let pooled_level = level + libm::log1p(-won_on_champions);
        // Two accounts may pool their money only where both have bet on the same examples.
        let has_won = |account: &Account| -> bool {
            let level = if account.seen == position {
                pooled_level
            } else {
                level
            };
            account.bound.evidence(tolerance) >= level
        };
        let mut duels = std::mem::take(&mut self.lanes[arm].duels);
        duels.retain(|duel| self.is_leader[duel.against]);
        let (ceiling, mut is_clear) = (books.possible(arm).high, true);
        for &leader in &books.answer {
            if ceiling - books.possible(leader).low <= books.goal.epsilon {
                continue;
            }
            let place = duels.partition_point(|duel| duel.against < leader);
            if duels.get(place).is_none_or(|duel| duel.against != leader) {
                let (against, account) = (leader, Account::default());
                duels.insert(place, PairAccount { against, account });
            }
            let (account, other) = (&mut duels[place].account, &books.table.rows[leader]);
            let shared = row.sample().iter().zip(other.sample()).skip(account.seen);
            for (own, led) in shared.take_while(|_| other.order == row.order) {
                if has_won(account) {
                    break;
                }
                account.bet((own - led) / width, 1.0, books.size(), Some(tolerance));
            }
            if !has_won(account) {
                (is_clear, self.lanes[leader].is_open) = (false, true);
            }
        }
        self.lanes[arm].duels = duels;
        is_clear
    }

    /// Bets against `arm` on each example's champion, until the evidence that it is not over
    /// epsilon ahead of the leader reaches `level`, or the scores run out. Returns that evidence.
    fn follow_champions(&mut self, books: &Books, arm: usize, level: f64) -> f64 {
        let (rows, width) = (&books.table.rows, books.range().width);
        let tolerance = books.goal.epsilon / width;
        let is_current = self.is_current(books, arm) && books.goal.top == 1;
        let PairAccount { against, account } = &mut self.lanes[arm].behind;
        loop {
            let slack = if *against == books.answer[0] {
                tolerance
            } else {
                0.0
            };
            let evidence = account.bound.evidence(slack);
            if evidence >= level {
                return evidence;
            }
            let position = account.seen;
            let Some(&champion) = self.champions.get(position).filter(|_| is_current) else {
                return evidence;
            };
            // There is no bet on the first example, whose champion may have left before it.
            let is_absent = position == 0 && rows[champion as usize].reviewed == 0;
            let champion = if is_absent { arm as u32 } else { champion };
            let (own, led) = (rows[arm].sample(), rows[champion as usize].sample());
            if position >= own.len().min(led.len()) {
                return evidence;
            }
            let lead = |position: usize| -> f64 { (own[position] - led[position]) / width };
            if *against != champion as usize {
                *against = champion as usize;
                let (intercept, slope) = (account.bound.intercept, 0.0);
                *account = Account::carrying(Bound { intercept, slope });
                (0..position).for_each(|position| account.pass(lead(position)));
            }
            match *against == arm {
                true => account.pass(0.0),
                false => account.bet(lead(position), 1.0, books.size(), Some(tolerance)),
            }
        }
    }

    /// Plans a round for the open arms. Returns whether any of them changed its order.
    pub(super) fn plan(&mut self, books: &mut Books, round: &mut Round) -> bool {
        let hurdle = books.hurdle();
        if let Some(control) = hurdle.and_then(|hurdle| hurdle.control) {
            self.lanes[control].is_open = true;
        }
        let has_moved = self.gather(books);
        if has_moved {
            books.refit();
        }
        let is_reference = |arm: usize| -> bool {
            hurdle.map_or(self.is_leader[arm], |hurdle| hurdle.control == Some(arm))
        };
        let open = (0..books.arms()).filter(|&arm| self.lanes[arm].is_open);
        let open = open.filter(|&arm| self.is_current(books, arm));
        let due = open.clone().filter(|&arm| books.can_grow(arm));
        let rivals = due.clone().filter(|&arm| !is_reference(arm));
        let lengths = open.clone().map(|arm| books.length(arm));
        let (Some(shortest), Some(longest)) = (
            due.clone().map(|arm| books.length(arm)).min(),
            lengths.max(),
        ) else {
            return has_moved;
        };
        let mut target = match shortest < longest {
            true => longest.min(shortest + 1 + shortest / CATCHING_UP),
            false => books.growth(due.clone().count())(shortest),
        };
        // Scores are of no use without their like from the other side.
        for paused in open.filter(|&arm| is_reference(arm) && !books.table.rows[arm].is_available())
        {
            target = target.min(books.length(paused));
        }
        if rivals.count() == 0 {
            target = target.min(longest);
        }
        round.extend(
            due.filter(|&arm| books.length(arm) < target)
                .map(|arm| (arm, target)),
        );
        has_moved
    }

    /// Names the champion of the examples that have just been drawn.
    pub(super) fn note_draws(&mut self, books: &Books) {
        let drawn = books.table.orders[self.order].drawn().len();
        if let Some(&leader) = books.answer.first().filter(|_| books.hurdle().is_none()) {
            self.champions.resize(drawn, leader as u32);
        }
    }

    /// Brings the open arms into the newest order, so that an arm which joins gains nothing from
    /// knowing the examples before it. Those that an older order had cleared wait until last.
    fn gather(&mut self, books: &mut Books) -> bool {
        let (former, newest) = (self.order, books.cohorts.len() - 1);
        let frontier = books.table.orders[former].drawn().len();
        if former < newest {
            self.order = newest;
            self.champions.clear();
        }
        let hurdle = books.hurdle();
        let leads = |arm: usize| -> bool { hurdle.is_none() && self.is_leader[arm] };
        let is_rival = |arm: usize| -> bool {
            !leads(arm) && hurdle.is_none_or(|hurdle| hurdle.control != Some(arm))
        };
        let is_racing = (books.in_play()).any(|arm| {
            self.lanes[arm].is_open && is_rival(arm) && books.table.rows[arm].order == newest
        });
        let mut has_moved = false;
        for arm in 0..books.arms() {
            let (lane, row) = (&mut self.lanes[arm], &books.table.rows[arm]);
            let is_wanted = lane.is_open && (former < newest || !is_racing);
            if row.order == newest || !(is_wanted || leads(arm)) {
                continue;
            }
            // Winnings carry over only from the point at which the order was given up.
            if row.order != former || lane.behind.account.seen != frontier {
                (lane.cohort, lane.ahead, lane.behind) =
                    (newest, Account::default(), PairAccount::default());
            }
            lane.behind.account = Account::carrying(lane.behind.account.bound);
            lane.ahead = Account::carrying(lane.ahead.bound);
            lane.duels.clear();
            books.table.transfer(arm, newest);
            has_moved = true;
        }
        has_moved
    }

    pub(super) fn is_intact(&self, books: &Books) -> bool {
        let (arms, cohorts) = (books.arms(), books.cohorts.len());
        let is_possible =
            |duel: &PairAccount| -> bool { duel.against < arms && duel.account.is_intact() };
        let fits = |lane: &Lane| -> bool {
            lane.cohort < cohorts
                && lane.ahead.is_intact()
                && lane.duels.iter().chain([&lane.behind]).all(is_possible)
        };
        self.lanes.len() <= arms
            && self.lanes.iter().all(fits)
            && self.order < cohorts
            && books.table.orders.len() == cohorts
            && self.champions.iter().all(|&arm| (arm as usize) < arms)
    }
}
