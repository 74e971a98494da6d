//! Bets on rewards in a range.

use super::ladder::{self, Rung};
use super::measurement::{Leg, Measurement};
use super::winnings::log_wealth;
use crate::instance::Setting;
use crate::numeric::log_sum_exp;

/// The most of its wealth that a bet may lose on one reward.
const MOST_LOST: f64 = 0.9;

/// How a bet with no baseline spreads its capital: on the end of the range that the user calls
/// low, where rare events are; on the middle; on the other end; and evenly on every value.
const CAPITAL_AT_POINTS: [f64; 3] = [0.4, 0.25, 0.1];
const CAPITAL_SPREAD: f64 = 0.25;

/// Where the winnings of the even spread are sampled, in deviations about the best baseline.
const SAMPLES: [f64; 7] = [-2.5, -1.5, -0.6, 0.0, 0.6, 1.5, 2.5];

/// The winnings of a ladder of stakes on the claim that some steps measure a high value.
#[derive(Clone, Debug)]
pub(super) struct Bets {
    range: (f64, f64),
    is_minimizing: bool,
    pub rungs: Vec<Rung>,
}

impl Bets {
    /// Before any step. Stakes too small to matter within a total `weight` are left out.
    pub(super) fn new(setting: Setting, range: (f64, f64), weight: f64) -> Self {
        let width = range.1 - range.0;
        let least = 1.0 / (width * weight.max(1.0).sqrt());
        let rungs = ladder::rungs(4.0 * MOST_LOST / width);
        Self {
            range,
            is_minimizing: setting.problem().is_minimizing(),
            rungs: rungs.take_while(|rung| rung.stake >= least).collect(),
        }
    }

    pub(super) fn add(&mut self, step: &Measurement) {
        let (low, high) = self.range;
        let range = if step.is_predicted {
            (low - high, high - low)
        } else {
            (low, high)
        };
        let signs: f64 = step.legs.iter().map(Leg::sign).sum();
        let middle = step.weight * signs * range.0.midpoint(range.1);
        // Cauchy-Schwarz undoes the dependence of two arms, at the price of a square root.
        let has_two = step.legs.iter().all(|leg| leg.scale != 0.0);
        let power = if step.is_entangled && has_two {
            2.0
        } else {
            1.0
        };
        let mut step = *step;
        for leg in step.legs.iter_mut().filter(|leg| leg.is_short) {
            leg.rewards
                .push(if leg.scale > 0.0 { range.0 } else { range.1 });
        }
        for rung in &mut self.rungs {
            let bet = Play {
                step: &step,
                stake: power * rung.stake,
                power,
                range,
            };
            let won = match step.legs[0].baseline {
                Some(_) => step.legs.iter().map(|leg| bet.guided_winnings(leg)).sum(),
                None => bet.blind_winnings(self.is_minimizing),
            };
            rung.log_wealth += won + rung.stake * middle;
        }
    }
}

/// One stake on one step.
struct Play<'a> {
    step: &'a Measurement,
    stake: f64,
    /// The wealth counts by this root of it, for each baseline before any are mixed.
    power: f64,
    range: (f64, f64),
}

impl Play<'_> {
    /// The least and the greatest baseline at which `leg` cannot lose too much.
    fn safe_baselines(&self, leg: &Leg) -> (f64, f64) {
        let ((low, high), reach) = (self.range, MOST_LOST / (self.stake * leg.scale));
        if leg.scale > 0.0 {
            (low, high.min(low + reach))
        } else if leg.scale < 0.0 {
            (low.max(high + reach), high)
        } else {
            (low, high)
        }
    }

    /// The log of what the bet wins on `leg`, from the safe baseline nearest to `baseline`.
    fn leg_winnings(&self, leg: &Leg, baseline: f64) -> f64 {
        if leg.scale == 0.0 {
            return 0.0;
        }
        let ((low, high), (least, most)) = (self.range, self.safe_baselines(leg));
        let baseline = baseline.max(least).min(most);
        // Measured from the middle, so that a large offset cancels between two legs.
        let expected = self.step.weight * leg.sign() * (baseline - low.midpoint(high));
        let won = log_wealth(&leg.rewards, baseline, self.stake * leg.scale, low, high);
        (won + self.stake * expected) / self.power
    }

    /// The winnings from the leg's own baseline. They are concave in it, and so least at an end.
    fn guided_winnings(&self, leg: &Leg) -> f64 {
        let [least, most] = leg.baseline.unwrap_or_default();
        let won = self.leg_winnings(leg, least);
        if least == most {
            won
        } else {
            won.min(self.leg_winnings(leg, most))
        }
    }

    fn winnings(&self, baseline: f64) -> f64 {
        let legs = self.step.legs.iter();
        legs.map(|leg| self.leg_winnings(leg, baseline)).sum()
    }

    /// The winnings with no earlier rewards to go by, as a mixture over one baseline.
    fn blind_winnings(&self, is_minimizing: bool) -> f64 {
        let (low, high) = self.range;
        let mut points = [low, low.midpoint(high), high];
        if is_minimizing {
            points.reverse();
        }
        let at_points = points.into_iter().zip(CAPITAL_AT_POINTS);
        let at_points = at_points.map(|(point, capital)| capital.ln() + self.winnings(point));
        let mixed = log_sum_exp(at_points.chain([CAPITAL_SPREAD.ln() + self.spread_winnings()]));
        // A far baseline wins on uneven counts alone, as after lost records. That is given up.
        let at_mean = |leg: &Leg| -> f64 { self.leg_winnings(leg, leg.rewards.mean()) };
        mixed.min(self.step.legs.iter().map(at_mean).sum())
    }

    /// A lower bound on the winnings of capital spread evenly over the baselines that are safe
    /// for both legs. Their log is concave in the baseline, so it lies above its chords.
    fn spread_winnings(&self) -> f64 {
        let [first, second] = self.step.legs.map(|leg| self.safe_baselines(&leg));
        let (least, most) = (first.0.max(second.0), first.1.min(second.1));
        let (mut curvature, mut pull) = (0.0, 0.0);
        for leg in &self.step.legs {
            let (stake, count) = (self.stake * leg.scale, leg.rewards.weight());
            curvature += count * stake * stake;
            pull += count * stake * (stake * leg.rewards.mean_above(least) - 1.0)
                + self.stake * self.step.weight * leg.sign();
        }
        if least >= most || curvature == 0.0 {
            return self.winnings(least.midpoint(most));
        }
        let best = (least + pull / curvature).clamp(least, most);
        let samples = SAMPLES.map(|deviations| {
            let baseline = (best + deviations / curvature.sqrt()).clamp(least, most);
            (baseline, self.winnings(baseline))
        });
        log_sum_exp(samples.windows(2).map(|ends| {
            ((ends[1].0 - ends[0].0) / (most - least)).ln() + ends[0].1.midpoint(ends[1].1)
        }))
    }
}
