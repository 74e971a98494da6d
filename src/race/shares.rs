//! Which arms a period pulls, and how often. Any shares are valid; these aim at the fewest pulls.

use super::duel::Duel;
use super::estimates::{Belief, Estimates};
use super::model;
use super::normality::Normality;
use super::screen::{Screen, control};
use super::seating::{Fate, Seating};
use crate::algorithm::SearchRng;
use crate::blocks::{Allotment, Books};
use crate::confidence::RewardModel;
use crate::numeric::rough_log2;
use rand::RngExt;
use std::f64::consts::LN_2;

/// The units of weight for each rival are at most this many on average.
const FINEST: f64 = 6.0;

/// And in all they are at most this many for each pull of the period. Beyond the first few they
/// are coarser, since each arm with a share costs time and memory whether or not it is drawn.
const UNITS_A_PULL: f64 = 1.4;
const FINE_UNITS: f64 = 64.0;
const COARSE_UNITS_A_PULL: f64 = 0.4;

/// The arm that all are compared with gets this part of the weight that is best for normal rewards.
const CENTRAL_PART: f64 = 0.89;

/// Its variance counts as within this factor of a rival's, and its cost within `WIDEST_PRICE`.
const WIDEST_RATIO: f64 = 2.6;
const WIDEST_PRICE: f64 = 1e4;

/// Rivals are measured against a bar above the champion: by this many epsilons, and by this
/// many standard errors of an average arm for each root of a nat of the number of arms.
const BAR_EPSILONS: f64 = 0.39;
const BAR_ERRORS: f64 = 1.1;

/// What a rival's wish for pulls loses, in nats, for each nat by which it is below the bar, and
/// for each nat that its account has won.
const PER_NAT_BEHIND: f64 = 0.087;
const PER_NAT_WON: f64 = 0.18;

/// What it gains for each nat of its pulls, and for each nat by which it stands above the crowd.
const PER_NAT_PULLED: f64 = 0.14;
const PER_NAT_RISEN: f64 = 0.74;
const LARGEST_RISE: f64 = 2.7;

/// Standing above the crowd counts from no lower than this many heights of the bar below the champion.
const RISE_DEPTH: f64 = 2.5;

/// No rival's wish is less than this part of the greatest.
const LEAST_WISH: f64 = 0.049;

/// An arm that has passed is pulled again while it is fewer nats behind than this for each nat by
/// which its pulls are below the average. So one that passed by bad luck comes back.
const REVIVAL: f64 = 0.55;

/// That grows by this much with each such nat, since a pull of the arm then costs next to nothing.
const LATE_REVIVAL: f64 = 0.12;

/// So is a beaten arm that is fewer nats below the champion than this for each nat by which the
/// champion has more pulls. Among thousands of arms, the average grows too slowly to bring it back.
const APPEAL: f64 = 0.4;

/// Where shares have to be equal, a rival takes part for sure from this part of the greatest wish.
const SURE_WISH: f64 = 0.15;

/// A control's weight can be a fraction of another arm's once each has about this many pulls.
const FINE_PULLS: u64 = 16;

/// What the shares of one period are chosen from.
pub(super) struct Sharing<'a> {
    pub books: &'a Books,
    pub estimates: &'a Estimates,
    pub normality: &'a Normality,
    /// The pulls in the period.
    pub length: f64,
}

impl Sharing<'_> {
    /// A bet on normal rewards needs equal shares.
    fn is_even(&self) -> bool {
        model(self.books) == RewardModel::Gaussian
    }

    /// A least share would make equal shares unequal, unless every arm has one.
    fn pulls_all(&self) -> bool {
        self.is_even() && self.books.goal.least_share > 0.0
    }

    pub(super) fn evenly(&self, is_open: impl Fn(usize) -> bool, plan: &mut Allotment) {
        let is_wanted = |&arm: &usize| -> bool { is_open(arm) || self.normality.is_suspect(arm) };
        (self.books.available().filter(is_wanted)).for_each(|arm| plan.give(arm, 1));
    }

    /// Adds the arm that those in the plan are each compared with.
    fn add_centre(&self, centre: usize, plan: &mut Allotment) {
        let (books, own) = (self.books, self.estimates.belief(centre).variance);
        let need = |(arm, weight): (usize, u32)| -> f64 {
            let noise = own / self.estimates.belief(arm).variance;
            let price = books.cost(arm) / books.cost(centre);
            f64::from(weight).powi(2)
                * noise.clamp(1.0 / WIDEST_RATIO, WIDEST_RATIO)
                * price.clamp(1.0 / WIDEST_PRICE, WIDEST_PRICE)
        };
        let weight = CENTRAL_PART * plan.weights().map(need).sum::<f64>().sqrt();
        plan.give(
            centre,
            if self.is_even() {
                1
            } else {
                (weight.round() as u32).clamp(1, 1 << 24)
            },
        );
    }

    /// The few on one side of the boundary are compared with all on the other, so they get more.
    /// Nothing can be compared while an open arm is paused. `means` is a buffer.
    pub(super) fn for_seating(
        &self,
        seating: &Seating,
        means: &mut Vec<(usize, f64)>,
        plan: &mut Allotment,
    ) {
        let books = self.books;
        if !(seating.having(Fate::Open)).all(|arm| books.is_available(arm)) {
            return;
        }
        let (open, accepted) = (
            seating.having(Fate::Open).count(),
            seating.having(Fate::Accepted).count(),
        );
        let seats = books.goal.top - accepted;
        // One more than the smaller side, since the arm at the boundary is not yet known.
        let few = seats.min(open - seats) + 1;
        let weight = (open.saturating_sub(few) as f64 / few as f64)
            .sqrt()
            .round() as u32;
        if weight <= 1 || self.is_even() {
            return self.evenly(|arm| seating.fate(arm) == Fate::Open, plan);
        }
        let sign = if 2 * seats < open { -1.0 } else { 1.0 };
        let key = |arm: usize| -> f64 { sign * self.estimates.belief(arm).mean };
        means.clear();
        means.extend(seating.having(Fate::Open).map(|arm| (arm, key(arm))));
        means.select_nth_unstable_by(few, |a, b| {
            (a.1.total_cmp(&b.1)).then_with(|| books.lot(a.0).cmp(&books.lot(b.0)))
        });
        for (place, &(arm, _)) in means.iter().enumerate() {
            plan.give(arm, if place < few { weight } else { 1 });
        }
    }

    pub(super) fn for_screen(&self, screen: &Screen, plan: &mut Allotment) {
        let books = self.books;
        let Some(control) = control(books) else {
            return self.evenly(|arm| screen.is_open(arm, books), plan);
        };
        let is_open =
            |arm: usize| -> bool { screen.is_open(arm, books) || self.normality.is_suspect(arm) };
        if books.is_available(control) && books.available().any(is_open) {
            let is_fine = !self.is_even() && books.told() >= FINE_PULLS * books.arms() as u64;
            for arm in books
                .available()
                .filter(|&arm| arm != control && (is_open(arm) || self.pulls_all()))
            {
                plan.give(arm, 1 + u32::from(is_fine));
            }
            self.add_centre(control, plan);
        }
    }

    /// Favours the promising, since a champion that is found early wastes the fewest bets.
    /// `wishes` is a buffer.
    pub(super) fn for_duel(
        &self,
        duel: &Duel,
        wishes: &mut Vec<(usize, f64)>,
        plan: &mut Allotment,
        rng: &mut SearchRng,
    ) {
        let mean = |arm: usize| -> f64 { self.estimates.belief(arm).mean };
        // While the champion is paused, the others can still be beaten by the next best.
        let centre =
            (Some(duel.champion).filter(|&arm| self.books.is_available(arm))).or_else(|| {
                self.books
                    .available()
                    .max_by(|&a, &b| mean(a).total_cmp(&mean(b)))
            });
        let Some(centre) = centre.filter(|&centre| self.wish(duel, centre, wishes)) else {
            return;
        };
        let total: f64 = wishes.iter().map(|&(_, wish)| wish).sum();
        let (scale, most) = match self.is_even() {
            true => (
                if self.pulls_all() {
                    f64::MAX
                } else {
                    1.0 / SURE_WISH
                },
                1.0,
            ),
            false => (
                (UNITS_A_PULL * self.length)
                    .min(FINE_UNITS + COARSE_UNITS_A_PULL * self.length)
                    .min(FINEST * wishes.len() as f64)
                    .max(1.0)
                    / total,
                f64::MAX,
            ),
        };
        // One random offset rounds all the weights, without bias and without losing their total.
        let mut owed: f64 = rng.random();
        for &(arm, wish) in wishes.iter() {
            owed += (wish * scale).min(most);
            plan.give(arm, owed as u32);
            owed -= f64::from(owed as u32);
        }
        self.add_centre(centre, plan);
    }

    /// Lists how much each rival of `centre` wants pulls, and returns whether any is in doubt.
    fn wish(&self, duel: &Duel, centre: usize, wishes: &mut Vec<(usize, f64)>) -> bool {
        let Self {
            books, estimates, ..
        } = *self;
        let champion = estimates.belief(centre);
        let (arms, leader) = (books.arms() as f64, champion.mean);
        let average = (books.asked() as f64 / arms).max(1.0);
        let height = BAR_EPSILONS * estimates.scaled(books.goal.epsilon)
            + BAR_ERRORS * ((0.5 * arms).ln() * estimates.noise / average).sqrt();
        let ground = estimates
            .centre()
            .map_or(f64::MAX, |centre| centre.max(leader - RISE_DEPTH * height));
        let (mut greatest, mut is_in_doubt) = (f64::MIN, self.normality.is_suspect(centre));
        wishes.clear();
        for arm in books.available().filter(|&arm| arm != centre) {
            let Belief {
                count,
                observed,
                variance,
                ..
            } = estimates.belief(arm);
            let pulls = count + books.pending(arm);
            let nats = |distance: f64, pulls: f64| -> f64 {
                0.5 * distance.max(0.0).powi(2) * pulls / variance
            };
            let behind = nats(
                leader + height - observed,
                if count > 0.0 { pulls } else { 0.0 },
            );
            let is_open = (duel.is_open(arm) && !duel.has_passed(arm, centre))
                || self.normality.is_suspect(arm);
            is_in_doubt |= is_open;
            let is_revived = || -> bool {
                let neglect = (average / (pulls + 1.0)).ln();
                behind < neglect * (REVIVAL + LATE_REVIVAL * neglect)
            };
            let is_appealing = || -> bool {
                let neglect = LN_2 * rough_log2((champion.count + 1.0) / (pulls + 1.0));
                duel.is_beaten(arm) && nats(leader - observed, pulls) < APPEAL * neglect
            };
            if is_open || self.pulls_all() || (pulls < average && is_revived()) || is_appealing() {
                let wish = PER_NAT_PULLED * LN_2 * rough_log2(pulls + 1.0)
                    + (PER_NAT_RISEN * nats(observed - ground, count)).min(LARGEST_RISE)
                    - PER_NAT_BEHIND * behind
                    - PER_NAT_WON * duel.evidence(arm, centre).min(0.0)
                    - 0.5 * LN_2 * rough_log2(books.cost(arm));
                // Only damaged estimates give a wish that is not a number.
                let wish = if wish.is_finite() { wish } else { 0.0 };
                greatest = greatest.max(wish);
                wishes.push((arm, wish));
            }
        }
        (wishes.iter_mut()).for_each(|(_, wish)| *wish = (*wish - greatest).exp() + LEAST_WISH);
        is_in_doubt
    }
}
