//! The test of one leader against one challenger, on which every certificate rests.

use super::evidence::{Evidence, Side, Tangent};
use super::margins::{Terms, convex_margin, monotone_margin};
use super::stakes::{Ladder, WINDOW, Weights};
use super::{Demands, RewardModel};
use crate::stats::Summary;

/// Most of the weight is on similar stakes for the two arms, so that the unknown size of the gap
/// is paid for once. This share is spread without that tie, for arms with unlike counts or noise.
const UNTIED: f64 = 0.25;

/// With a tolerance, the stakes centre on epsilon over sigma, with this width in their logarithm.
/// A test then passes with about this many nats fewer. Both were fitted on normal arms.
const TUNED_WIDTH: f64 = 1.0;
const TUNED_SAVING: f64 = 1.0;

/// In sigmas. A smaller tolerance is a tie-breaker, and says nothing about the gaps.
const TUNED_EPSILONS: std::ops::Range<f64> = 0.02..2.0;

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

    /// Puts most of the weight on the stakes that settle gaps of about `epsilon`. Only a known
    /// sigma says which those are, so other models are left alone.
    pub(crate) fn tuned_for(self, epsilon: f64) -> Self {
        let RewardModel::SubGaussian { sigma } = self.model else {
            return self;
        };
        if !TUNED_EPSILONS.contains(&(epsilon / sigma)) {
            return self;
        }
        Self {
            ladder: self.ladder.around(epsilon / sigma, TUNED_WIDTH),
            demands: self.demands.less(TUNED_SAVING),
            ..self
        }
    }

    /// Zero or more only if the pair passes. Below zero, about how many nats are missing.
    pub(crate) fn margin(&self, leader: &Summary, challenger: &Summary, epsilon: f64) -> f64 {
        let pair = self.pair(leader, challenger, epsilon);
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

    #[inline]
    fn pair(&self, leader: &Summary, challenger: &Summary, epsilon: f64) -> Pair<'_> {
        let lead = leader.lead_over(challenger);
        let mut sides = [(leader, Side::Above), (challenger, Side::Below)]
            .map(|(arm, side)| Evidence::new(self.model, arm, side));
        if self.model == RewardModel::Gaussian && sides.iter().any(Evidence::is_silent) {
            // Any scale would be valid. With the other arm's, an arm that only seems constant,
            // such as revenue before its first order, needs as many rewards as that one.
            let noise = leader.variance().max(challenger.variance()).sqrt();
            sides = sides.map(|side| side.if_constant(noise).if_constant(lead.abs()));
        }
        let [leader, challenger] = sides;
        Pair {
            test: self,
            leader,
            challenger,
            gap: lead + epsilon,
        }
    }

    /// A cheap guess at the least epsilon that passes.
    pub(super) fn rough_epsilon(&self, leader: &Summary, challenger: &Summary) -> f64 {
        let pair = self.pair(leader, challenger, 0.0);
        let errors = [pair.leader, pair.challenger].map(|arm| arm.standard_error());
        self.demands.widest_gap(errors[0], errors[1]).0 - pair.gap
    }

    /// Whether the leader and the challenger that look least clear of the others pass.
    pub(crate) fn hardest_pair_passes(
        &self,
        leaders: &[Summary],
        challengers: &[Summary],
        epsilon: f64,
    ) -> bool {
        let hardest = |arms: &[Summary], need: &dyn Fn(&Summary) -> f64| -> Summary {
            let needs = arms.iter().map(|arm| (need(arm), arm));
            (needs.max_by(|a, b| a.0.total_cmp(&b.0))).map_or(Summary::EMPTY, |(_, arm)| *arm)
        };
        let any = challengers.first().unwrap_or(&Summary::EMPTY);
        let leader = hardest(leaders, &|arm| self.rough_epsilon(arm, any));
        let challenger = hardest(challengers, &|arm| self.rough_epsilon(&leader, arm));
        self.margin(&leader, &challenger, epsilon) >= 0.0
    }

    /// The nats that the evidence of one arm pays to count without the other's.
    fn price(&self, side: Side) -> f64 {
        match (self.rule, side) {
            (Rule::Joint { leader, .. }, Side::Above) => -leader.ln(),
            (Rule::Joint { challenger, .. }, Side::Below) => -challenger.ln(),
            (Rule::Separate { leader, .. }, Side::Above) => leader,
            (Rule::Separate { challenger, .. }, Side::Below) => challenger,
        }
    }

    /// The distance from the sample mean of `arm` beyond which its evidence passes alone. A
    /// constant arm of unknown variance is taken to have the standard deviation `stand_in`.
    pub(crate) fn reach_alone(&self, arm: &Summary, side: Side, stand_in: f64) -> f64 {
        let evidence = Evidence::new(self.model, arm, side).if_constant(stand_in);
        evidence.reach(&self.ladder, self.level + self.price(side))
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
        let evidence = [self.leader, self.challenger][side as usize];
        let found = evidence.at(&self.test.ladder, evidence.room() - from_end);
        found.value - self.test.price(side) - self.test.level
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
                let terms = |at: f64| -> Terms {
                    Terms {
                        at,
                        rising: paid(&self.leader, at, leader) - self.test.level,
                        falling: paid(&self.challenger, self.gap - at, challenger),
                    }
                };
                // Beyond either sample mean, one factor is 1 and the other only grows.
                let ends = (terms(low.max(0.0)), terms(high.min(self.gap)));
                monotone_margin(&terms, ends.0, ends.1, guess, &mut 400)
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
}
