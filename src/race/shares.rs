//! Which arms a period pulls, and how often. Any shares are valid; these aim at the fewest pulls.

use super::duel::Duel;
use super::estimates::{Belief, Estimates};
use super::tune::t;
use crate::algorithm::SearchRng;
use crate::blocks::{Books, Plan};
use rand::RngExt;

/// The most units of weight for each arm, on average.
const FINEST: f64 = 6.0;

/// The champion's variance for its cost counts as within this factor of a rival's.
const WIDEST_RATIO: f64 = 3.0;

/// The weight of an arm that is compared with each of some others, given the sum of their
/// `weight_against` it. It is the best for normal rewards.
pub(super) fn central_weight(total: f64) -> u32 {
    (t(25, 0.930) * total.sqrt())
        .round()
        .clamp(1.0, f64::from(1 << 24)) as u32
}

#[inline]
pub(super) fn weight_against(
    weight: u32,
    centre: (usize, &Belief),
    other: (usize, &Belief),
    books: &Books,
) -> f64 {
    let noise = (centre.1.variance / other.1.variance).clamp(1.0 / WIDEST_RATIO, WIDEST_RATIO);
    let price = (books.cost(other.0) / books.cost(centre.0)).clamp(1e-4, 1e4);
    f64::from(weight).powi(2) * noise * price
}

/// The inputs to a period of a duel.
pub(super) struct Period<'a> {
    pub duel: &'a Duel,
    pub estimates: &'a Estimates,
    pub length: f64,
    /// Whether every arm that is pulled has to get the same share.
    pub is_even: bool,
}

impl Period<'_> {
    /// Favours the rivals that are least clearly behind, since a champion that is found early
    /// wastes the fewest bets. `wishes` is a buffer.
    pub(super) fn share_out(
        &self,
        is_suspect: impl Fn(usize) -> bool,
        wishes: &mut Vec<(usize, f64)>,
        books: &Books,
        plan: &mut Plan,
        rng: &mut SearchRng,
    ) {
        let Self {
            duel, estimates, ..
        } = *self;
        let is_open = |arm: usize| -> bool { duel.is_open(arm) || is_suspect(arm) };
        // While the champion is paused, the others can still be beaten by the next best.
        let stand_in = || -> Option<usize> {
            let mean = |arm: usize| -> f64 { estimates.belief(arm).mean };
            books
                .available()
                .max_by(|&a, &b| mean(a).total_cmp(&mean(b)))
        };
        let Some(centre) = Some(duel.champion)
            .filter(|&arm| books.is_available(arm))
            .or_else(stand_in)
        else {
            return;
        };
        let leader = estimates.belief(centre);
        let average = (books.asked() as f64 / books.arms() as f64).max(1.0);
        let crowding = (books.arms() as f64).ln() - std::f64::consts::LN_2;
        let bar = leader.mean
            + t(26, 0.134) * leader.doubt.sqrt()
            + if books.arms() <= 16 {
                t(51, 0.887)
            } else {
                t(27, 0.454)
            } * estimates.scaled(books.goal.epsilon)
            + t(28, 1.446) * (crowding * estimates.noise / average).sqrt();
        let (mut least, mut open) = (f64::MAX, 0);
        wishes.clear();
        for arm in books.available().filter(|&arm| arm != centre) {
            let belief = estimates.belief(arm);
            let pulls = belief.count + books.pending(arm) + 1.0;
            let behind = if belief.count > 0.0 {
                bar - belief.observed
            } else {
                0.0
            };
            let nats = 0.5 * behind * behind.abs() * (pulls - 1.0) / belief.variance;
            if is_open(arm) {
                open += 1;
            } else if nats >= t(29, 1.256) * (average / pulls).ln() || pulls >= average {
                continue;
            }
            // An arm that passed by bad luck comes back once the others have had far more pulls.
            let index = t(30, 0.197) * nats.max(-t(35, 0.470))
                + t(31, 0.319) * duel.evidence(arm).min(0.0)
                - t(32, 0.205) * pulls.ln()
                + 0.5 * books.cost(arm).ln();
            let rise = (belief.observed - estimates.centre().unwrap_or(f64::MAX).max(leader.mean - t(58, 1.0) * (bar - leader.mean))).max(0.0);
            let index = index - (t(57, 0.3) * 0.5 * rise * rise * belief.count / belief.variance).min(t(59, 6.0));
            let index = if index.is_nan() { 0.0 } else { index };
            least = least.min(index);
            wishes.push((arm, index));
        }
        if open == 0 && !is_suspect(centre) {
            return;
        }
        let mut total = 0.0;
        for (_, wish) in wishes.iter_mut() {
            *wish = (least - *wish).exp() + t(33, 0.074);
            total += *wish;
        }
        let units = match self.is_even {
            true if books.goal.least_share > 0.0 => f64::MAX,
            true => t(34, 4.866) * total,
            false => (t(36, 1.113) * self.length)
                .min(FINEST * wishes.len() as f64)
                .max(1.0),
        };
        // One random offset rounds all the weights, without bias and without losing their total.
        let (mut owed, mut central): (f64, f64) = (rng.random(), 0.0);
        for &(arm, wish) in wishes.iter() {
            let wanted = wish / total * units;
            owed += if self.is_even {
                wanted.min(1.0)
            } else {
                wanted
            };
            let weight = owed as u32;
            owed -= f64::from(weight);
            if weight > 0 {
                plan.give(arm, weight);
                central += weight_against(
                    weight,
                    (centre, &leader),
                    (arm, &estimates.belief(arm)),
                    books,
                );
            }
        }
        plan.give(
            centre,
            if self.is_even {
                1
            } else {
                central_weight(central)
            },
        );
    }
}
