//! The test of one leader against one challenger, on which every certificate rests.

use super::evidence::{Evidence, Side, Tangent};
use super::stakes::{Ladder, WINDOW, Weights};
use super::{Demands, RewardModel};
use crate::stats::Summary;

/// Most of the weight is on similar stakes for the two arms, so that the unknown size of the gap
/// is paid for once. This share is spread without that tie, for arms with unlike counts or noise.
const UNTIED: f64 = 0.25;

/// Decides whether a challenger can be more than epsilon better than a leader.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct PairTest {
    model: RewardModel,
    ladder: Ladder,
    /// The logarithm of what the statistic has to reach.
    level: f64,
    rule: Rule,
    pub(crate) demands: Demands,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Rule {
    /// A mixture of the leader's winnings, the challenger's, and their products.
    Joint {
        leader: f64,
        challenger: f64,
        both: f64,
        /// Weights on how many rungs the challenger's stake is above the leader's.
        offsets: Weights,
    },
    /// The product of each arm's evidence, after paying these nats for the choice of arm.
    Separate { leader: f64, challenger: f64 },
}

/// A line below the logarithm of the statistic, which touches it near `at`.
#[derive(Clone, Copy)]
struct Line {
    at: f64,
    tangent: Tangent,
}

impl Line {
    fn height(&self, at: f64) -> f64 {
        let Tangent { value, slope } = self.tangent;
        let rise = slope * (at - self.at);
        value + rise - 1e-12 * (value.abs() + rise.abs())
    }
}

impl PairTest {
    /// The test for the best `top` of `arms`, where `top < arms`. With `per_arm_order` it is
    /// valid whenever each summary covers a prefix of its own arm's rewards.
    pub(crate) fn new(
        model: RewardModel,
        delta: f64,
        arms: usize,
        top: usize,
        per_arm_order: bool,
    ) -> Self {
        // A wrong leader is one of `bad` arms, and the challenger it wronged one of `good`.
        let (bad, good) = (arms.saturating_sub(top).max(1) as f64, top as f64);
        let mut level = -delta.ln();
        let ladder = Ladder::new(model, level);
        let (rule, demands);
        if per_arm_order || !Evidence::is_joinable(model) {
            level = product_level(level);
            let (leader, challenger) = (bad.ln(), good.ln());
            rule = Rule::Separate { leader, challenger };
            demands = Demands::new(
                level + leader + 2.0,
                level + challenger + 2.0,
                level + leader + challenger + 4.0,
            );
        } else {
            // One arm's evidence alone is worth more when the other side has many arms.
            let odds = |others: f64| -> f64 { 0.01 + 0.18 * others.ln() };
            let total = 1.0 + odds(good) + odds(bad);
            let (leader, challenger) = (odds(good) / total / bad, odds(bad) / total / good);
            let both = 1.0 / (total * bad * good);
            // The side with fewer arms gets more pulls each, which suits smaller stakes.
            let imbalance = 0.2 * (bad / good).ln();
            let width = 0.2 + 0.15 * (bad * good).ln();
            rule = Rule::Joint {
                leader,
                challenger,
                both,
                offsets: ladder.offsets(imbalance, width),
            };
            let needed = |share: f64| -> f64 { level - share.ln() + 2.0 };
            demands = Demands::new(needed(leader), needed(challenger), needed(both) + width);
        }
        Self {
            model,
            ladder,
            level,
            rule,
            demands,
        }
    }

    /// Zero or more only if the pair passes. Below zero, about how many nats are missing.
    pub(crate) fn margin(&self, leader: &Summary, challenger: &Summary, epsilon: f64) -> f64 {
        let pair = Pair {
            test: self,
            leader: Evidence::new(self.model, leader, Side::Above),
            challenger: Evidence::new(self.model, challenger, Side::Below),
            gap: leader.lead_over(challenger) + epsilon,
        };
        if let Some((low, high)) = self.model.range() {
            // An arm with no rewards is no worse, and no better, than an end of the range.
            let shortfall = high - low - epsilon;
            match (leader.count(), challenger.count()) {
                _ if shortfall <= 0.0 => return f64::INFINITY,
                (1.., 0) => return pair.one_sided(Side::Above, shortfall),
                (0, 1..) => return pair.one_sided(Side::Below, shortfall),
                _ => {}
            }
        }
        if pair.gap <= 0.0 || pair.leader.is_silent() || pair.challenger.is_silent() {
            return -self.level - 1.0;
        }
        pair.margin()
    }

    /// A cheap guess at the least epsilon that passes.
    pub(super) fn rough_epsilon(&self, leader: &Summary, challenger: &Summary) -> f64 {
        let (gap, _) = self.demands.widest_gap(
            Evidence::new(self.model, leader, Side::Above).standard_error(),
            Evidence::new(self.model, challenger, Side::Below).standard_error(),
        );
        gap - leader.lead_over(challenger)
    }
}

/// The `log y` at which the product of two independent evidences reaches `y` with probability
/// at most `(1 + log y) / y = exp(-log_level)`. The iterates fall to it from above.
fn product_level(log_level: f64) -> f64 {
    (0..20).fold(2.0 * log_level + 2.0, |y, _| log_level + y.ln_1p())
}

/// The candidate means of a pair, indexed by the leader's distance. The two distances total
/// `gap`.
struct Pair<'a> {
    test: &'a PairTest,
    leader: Evidence<'a>,
    challenger: Evidence<'a>,
    gap: f64,
}

impl Pair<'_> {
    /// The margin from one arm's evidence against a mean `from_end` inside the range.
    fn one_sided(&self, side: Side, from_end: f64) -> f64 {
        let (leader, challenger) = match self.test.rule {
            Rule::Joint {
                leader, challenger, ..
            } => (-leader.ln(), -challenger.ln()),
            Rule::Separate { leader, challenger } => (leader, challenger),
        };
        let (evidence, price) = match side {
            Side::Above => (self.leader, leader),
            Side::Below => (self.challenger, challenger),
        };
        evidence
            .at(&self.test.ladder, evidence.room() - from_end)
            .value
            - price
            - self.test.level
    }

    fn margin(&self) -> f64 {
        let errors = (
            self.leader.standard_error(),
            self.challenger.standard_error(),
        );
        let (_, share) = self.test.demands.widest_gap(errors.0, errors.1);
        let high = self.leader.room();
        let low = (self.gap - self.challenger.room()).min(high);
        let guess = (self.gap * share).max(low).min(high);
        match self.test.rule {
            Rule::Joint {
                leader,
                challenger,
                both,
                offsets,
            } => {
                let statistic = |at: f64| -> (Tangent, f64) {
                    self.joint(at, [leader, challenger, both], offsets)
                };
                let scale = errors.0.min(errors.1);
                convex_margin(statistic, self.test.level, (low, high), guess, scale)
            }
            Rule::Separate { leader, challenger } => {
                let paid = |evidence: &Evidence, distance: f64, price: f64| -> f64 {
                    (evidence.at(&self.test.ladder, distance).value - price).max(0.0)
                };
                let parts = |at: f64| -> Parts {
                    Parts {
                        at,
                        rising: paid(&self.leader, at, leader) - self.test.level,
                        falling: paid(&self.challenger, self.gap - at, challenger),
                    }
                };
                // Beyond either sample mean, one factor is 1 and the other only grows.
                let ends = (parts(low.max(0.0)), parts(high.min(self.gap)));
                monotone_margin(&parts, ends.0, ends.1, guess, &mut 400)
            }
        }
    }

    /// The logarithm of the joint statistic, from the rungs that do best at `at`, and a
    /// floor under it everywhere: one arm's evidence only grows on each side of `at`.
    fn joint(&self, at: f64, shares: [f64; 3], offsets: Weights) -> (Tangent, f64) {
        let ladder = &self.test.ladder;
        let leader = self.leader.winnings(ladder, at);
        let challenger = self.challenger.winnings(ladder, self.gap - at);
        let weights: [f64; WINDOW] = ladder.weights.starting_at(challenger.first);
        let mut near: [f64; 2 * WINDOW - 1] =
            offsets.starting_at(challenger.first - leader.first - (WINDOW as i32 - 1));
        near.reverse();
        let mut both = (0.0, 0.0);
        for (rung, weight) in weights.iter().enumerate() {
            let (wealth, growth) = leader.weighted(&near[WINDOW - 1 - rung..]);
            both.0 += weight * wealth * challenger.wealth[rung];
            both.1 +=
                weight * (growth * challenger.wealth[rung] - wealth * challenger.growth[rung]);
        }
        let own = leader.weighted(&ladder.weights.starting_at::<WINDOW>(leader.first));
        let other = challenger.weighted(&weights);
        let apart = (own.0 * other.0, own.1 * other.0 - own.0 * other.1);
        let blend = |tied: f64, apart: f64| -> f64 { tied + UNTIED * (apart - tied) };
        let both = (blend(both.0, apart.0), blend(both.1, apart.1));
        let terms = [
            (leader.log_scale, own),
            (challenger.log_scale, (other.0, -other.1)),
            (leader.log_scale + challenger.log_scale, both),
        ];
        let log_scale = terms[0].0.max(terms[1].0).max(terms[2].0);
        let (mut wealth, mut growth) = (0.0, 0.0);
        for ((log, term), share) in terms.into_iter().zip(shares) {
            let factor = share * (log - log_scale).exp();
            wealth += factor * term.0;
            growth += factor * term.1;
        }
        let tangent = Tangent {
            value: log_scale + wealth.ln(),
            slope: growth / wealth,
        };
        let alone = |arm: usize| -> f64 { terms[arm].0 + (shares[arm] * terms[arm].1.0).ln() };
        (tangent, alone(0).min(alone(1)))
    }
}

/// How far a convex function stays above `level` on `low..=high`. It is zero or more only when
/// proved by tangents, which lie below the function everywhere, or by a floor that it supplies.
fn convex_margin(
    function: impl Fn(f64) -> (Tangent, f64),
    level: f64,
    (low, high): (f64, f64),
    mut at: f64,
    scale: f64,
) -> f64 {
    let (mut falling, mut rising) = (None::<Line>, None::<Line>);
    let mut stride = 0.0;
    for _ in 0..16 {
        let (tangent, floor) = function(at);
        if floor >= level {
            return floor - level;
        } else if tangent.value < level {
            return tangent.value - level;
        }
        let line = Line { at, tangent };
        let descends = tangent.slope < 0.0;
        *(if descends { &mut falling } else { &mut rising }) = Some(line);
        let floor;
        if let (Some(left), Some(right)) = (falling, rising) {
            let closing = right.tangent.slope - left.tangent.slope;
            at = left.at + (left.height(left.at) - right.height(left.at)) / closing;
            // Each line bounds its own side of `at`, wherever rounding has put it.
            floor = left.height(at).min(right.height(at));
            at = at.max(low).min(high);
        } else {
            floor = line.height(if descends { high } else { low });
            let newton = scale * (0.3 + (tangent.slope * scale).abs());
            stride = newton.max(3.0 * stride);
            at = (at - stride.copysign(tangent.slope)).max(low).min(high);
        }
        if floor >= level {
            return floor - level;
        }
    }
    -f64::MIN_POSITIVE
}

/// The two monotone parts of a statistic at one point.
#[derive(Clone, Copy)]
struct Parts {
    at: f64,
    rising: f64,
    falling: f64,
}

/// A lower bound on the sum of the parts between `left` and `right`, if that is zero or more.
/// Cells are split, first at `split`, until each is settled or `effort` runs out.
fn monotone_margin(
    parts: &impl Fn(f64) -> Parts,
    left: Parts,
    right: Parts,
    split: f64,
    effort: &mut u32,
) -> f64 {
    let floor = left.rising + right.falling;
    if floor >= 0.0 {
        return floor;
    }
    let middle = parts(split);
    let value = middle.rising + middle.falling;
    if value < 0.0 || *effort == 0 {
        return value.min(-f64::MIN_POSITIVE);
    }
    *effort -= 1;
    let mut half = |left: Parts, right: Parts| -> f64 {
        monotone_margin(parts, left, right, 0.5 * (left.at + right.at), effort)
    };
    match half(left, middle) {
        first if first >= 0.0 => first.min(half(middle, right)),
        missing => missing,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_product_level_errs_on_the_safe_side() {
        for delta in [0.999_f64, 0.5, 0.05, 1e-100] {
            let log_y = product_level(-delta.ln());
            let chance = (1.0 + log_y) * (-log_y).exp();
            assert!((0.99..1.0 + 1e-12).contains(&(chance / delta)), "{delta}");
        }
    }

    #[test]
    fn a_line_is_rounded_down() {
        for (value, slope) in [(3.0, 1.0), (3.0, -1.5), (0.0, 4.0), (-5.0, 0.0)] {
            let (tangent, exact) = (Tangent { value, slope }, value + 2.0 * slope);
            let height = Line { at: 1.0, tangent }.height(3.0);
            assert!((exact - 1e-10..exact).contains(&height), "{height}");
        }
    }

    #[test]
    fn a_convex_function_passes_only_if_its_minimum_does() {
        let margin = |least: f64, floor: f64, start: f64| -> f64 {
            let parabola = |x: f64| -> (Tangent, f64) {
                let (value, slope) = (least + (x - 0.3).powi(2), 2.0 * (x - 0.3));
                (Tangent { value, slope }, floor)
            };
            convex_margin(parabola, 5.0, (-4.0, 4.0), start, 0.1)
        };
        for start in [-4.0, 0.0, 0.31, 3.0] {
            assert!((0.0..=0.01).contains(&margin(5.01, 0.0, start)));
            assert_eq!(margin(7.0, 6.0, start), 1.0);
            assert!((-0.5..0.0).contains(&margin(4.5, 0.0, start)));
            // This dip is too narrow to find before the steps run out.
            assert!(margin(5.0 - 1e-14, 0.0, start) < 0.0);
        }
    }

    #[test]
    fn monotone_parts_pass_only_if_their_sum_does_everywhere() {
        // The sum is `least` at `dip`, and rises on both sides of it.
        let margin = |least: f64, dip: f64, mut effort: u32| -> f64 {
            let parts = |at: f64| -> Parts {
                Parts {
                    at,
                    rising: least + (at - dip).max(0.0) + at,
                    falling: (dip - at).max(0.0) - at,
                }
            };
            monotone_margin(&parts, parts(1.0), parts(2.0), 1.5, &mut effort)
        };
        for dip in [1.1, 1.45, 1.8] {
            assert!((0.0..=0.01).contains(&margin(0.01, dip, 400)));
            assert!(margin(-0.01, dip, 400) < 0.0);
            assert!(margin(0.01, dip, 1) < 0.0, "nothing is proved yet");
        }
    }
}
