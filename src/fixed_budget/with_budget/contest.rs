//! How much each arm matters to the question, and so how many of the next pulls it gets.

use super::askers::Askers;
use super::demand::{Demand, Demands};
use super::evidence::Evidence;
use super::prior::Belief;
use super::standardized::{larger, smaller};
use crate::blocks::Books;
use crate::numeric::rough_log2;
use crate::outcome::Question;
use std::f64::consts::LN_2;

/// The bar is this many of the leader's standard errors above its mean, halfway through the
/// budget. It falls by twice the second figure from start to end.
const MARGIN: f64 = 1.1;
const MARGIN_FALL: f64 = 0.3;

/// The same for a bar that the question sets, in the standard errors of an even split.
const QUESTION_MARGIN: f64 = 0.5;

/// The weight of the log of an arm's pulls, which gives an unlucky arm a second chance. It starts
/// from the first figure, gains half of the second at the third's pulls an arm, and falls as the
/// margin does.
const LEAST_EXPLORATION: f64 = 0.2;
const EXPLORATION: f64 = 1.4;
const HALF_EXPLORATION_PULLS: f64 = 100.0;
const EXPLORATION_FALL: f64 = 0.25;

/// Pulls go as this power of an arm's variance, other things being equal, up to this ratio.
const VARIANCE_POWER: f64 = 0.3;
const VARIANCE_RATIO: f64 = 1e3;

/// Sampling shrinks a mean by at most the pulls an arm over this: for a few arms, and for a crowd.
const OPEN_MIND: f64 = 3.2;
const OPEN_MIND_IN_A_CROWD: f64 = 1.0;

/// In a crowd, the leader is the best arm after this many standard errors are taken off.
const LEADER_CAUTION: f64 = 2.5;

/// The anchor gets this part of the pulls that would balance all of the others', and in each block
/// at least the second part of its share so far.
const ANCHOR_BALANCE: f64 = 0.8;
const ANCHOR_STEADINESS: f64 = 0.45;

/// The most of a block's spend that goes to one arm.
const LARGEST_SHARE: f64 = 0.875;

/// A block adds at most one pull and this part to an arm's pulls, so that luck is found out early.
const GROWTH: f64 = 0.75;

/// Shares aim this part of the pulls so far beyond the block. Steady shares waste less on levels.
const LOOK_AHEAD: f64 = 0.7;
const LOOK_AHEAD_IN_A_CROWD: f64 = 0.2;
const LOOK_AHEAD_WITH_LEVELS: f64 = 1.0;

/// An arm that has shown only one value may hide a rare payoff. It keeps this part of an even
/// share, or the second figure over one more than the number of noisy arms if that is less.
const SILENT_SHARE: f64 = 0.8;
const SILENT_ARMS: f64 = 2.5;

/// An arm that would veto the leader gets this part of the pulls an arm in each block.
const HEARING: f64 = 0.07;

/// With nearly all results outstanding, a gap within this many standard errors counts as none.
const BLUR: f64 = 1.5;

/// The moment of a run at which a block is planned. Amounts are in the units of the budget.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stage {
    pub length: f64,
    /// The budget, with any earlier totals, over the cost of pulling each arm once.
    pub pulls_each: f64,
    pub mean_cost: f64,
    pub have_levels: bool,
    /// Whether the askers are all the arms.
    pub is_survey: bool,
}

/// The line that each arm is measured against.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bar {
    height: f64,
    margin: f64,
    /// The variance of the height.
    uncertainty: f64,
    /// The leader or the control, which every other arm is compared with.
    pub anchor: Option<usize>,
    /// Whether an arm far above the line is settled too.
    is_two_sided: bool,
}

/// One block's view of the arms.
pub(super) struct Contest<'a> {
    books: &'a Books,
    evidence: &'a Evidence,
    stage: Stage,
    doubt: f64,
    /// From 1 at the start of the budget to -1 at its end.
    earliness: f64,
}

impl<'a> Contest<'a> {
    pub fn new(books: &'a Books, evidence: &'a Evidence, stage: Stage) -> Self {
        let prior = &evidence.prior;
        let open_mind = prior.by_crowding(OPEN_MIND, OPEN_MIND_IN_A_CROWD);
        Self {
            books,
            evidence,
            stage,
            doubt: match books.goal.question {
                Question::Best => prior.doubt(stage.pulls_each / open_mind),
                _ => 0.0,
            },
            earliness: 2.0 * books.left() / books.goal.limit as f64 - 1.0,
        }
    }

    #[inline]
    fn belief(&self, arm: usize) -> Option<Belief> {
        let tally = self.evidence.tallies[arm];
        (tally.count > 0.0).then(|| self.evidence.prior.belief(tally, self.doubt))
    }

    /// The arm's pulls, with those that await a result.
    #[inline]
    fn pulls(&self, arm: usize) -> f64 {
        self.evidence.tallies[arm].count + self.books.pending(arm)
    }

    /// The arm that a new one should be pulled beside.
    pub fn anchor(&self) -> Option<usize> {
        match self.books.goal.question {
            Question::BetterThanArm { control, .. } => Some(control),
            _ => self.leader(self.books.in_play()).map(|(arm, _)| arm),
        }
    }

    fn leader(&self, arms: impl Iterator<Item = usize>) -> Option<(usize, Belief)> {
        let caution = self.evidence.prior.by_crowding(0.0, LEADER_CAUTION);
        let (mut leader, mut best) = (None::<(usize, Belief)>, f64::MIN);
        for arm in arms {
            // Most arms are ruled out without a square root.
            if let Some(belief) = self.belief(arm).filter(|belief| belief.mean >= best) {
                let merit = belief.cautious_mean(caution);
                let wins_tie = |(other, _): (usize, Belief)| -> bool {
                    self.books.lot(arm) > self.books.lot(other)
                };
                if merit > best || (merit == best && leader.is_none_or(wins_tie)) {
                    (leader, best) = (Some((arm, belief)), merit);
                }
            }
        }
        leader
    }

    pub fn bar(&self, askers: &Askers, means: &mut Vec<f64>) -> Bar {
        let (books, evidence) = (self.books, self.evidence);
        let even = evidence.prior.variance * books.arms() as f64 / evidence.rewards;
        let line = |height: f64| -> Bar {
            Bar {
                height,
                margin: QUESTION_MARGIN * even.sqrt(),
                is_two_sided: true,
                ..Bar::default()
            }
        };
        match books.goal.question {
            Question::BetterThan { value } => {
                let value = books.setting.problem().orient_value(value);
                let (rewards, mean) = evidence.average(books);
                line(mean - evidence.scale.distance(rewards.mean_above(value)))
            }
            Question::BetterThanArm { control, margin } => {
                let belief = self.belief(control).unwrap_or_default();
                Bar {
                    uncertainty: belief.uncertainty,
                    anchor: Some(control),
                    ..line(belief.mean + evidence.scale.distance(margin))
                }
            }
            Question::Best if books.goal.top > 1 => {
                means.clear();
                let beliefs = books.in_play().filter_map(|arm| self.belief(arm));
                means.extend(beliefs.map(|belief| belief.mean));
                line(cut_below(means, books.goal.top))
            }
            Question::Best => self
                .leader(askers.arms())
                .map_or(line(0.0), |(arm, belief)| Bar {
                    height: belief.mean,
                    margin: (MARGIN + MARGIN_FALL * self.earliness) * belief.uncertainty.sqrt(),
                    uncertainty: belief.uncertainty,
                    anchor: Some(arm),
                    is_two_sided: false,
                }),
        }
    }

    /// Lists what each arm asks of the next stretch of the budget, and returns that stretch.
    pub fn demand(
        &self,
        bar: Bar,
        objectors: &[usize],
        askers: &mut Askers,
        demands: &mut Demands,
    ) -> f64 {
        let (books, prior, stage) = (self.books, &self.evidence.prior, self.stage);
        let awaited = (books.asked() - books.told()) as f64;
        let spent = (self.evidence.rewards + awaited) * stage.mean_cost;
        let look_ahead = match stage.have_levels {
            true => LOOK_AHEAD_WITH_LEVELS,
            false => prior.by_crowding(LOOK_AHEAD, LOOK_AHEAD_IN_A_CROWD),
        };
        let stretch = (stage.length + look_ahead * spent).min(books.left());
        let (blocks, arms) = (stretch / stage.length, books.arms() as f64);
        let ignorance = awaited / (self.evidence.rewards + awaited);
        let ampleness = stage.pulls_each / (stage.pulls_each + HALF_EXPLORATION_PULLS);
        let exploration =
            LEAST_EXPLORATION + EXPLORATION * ampleness + EXPLORATION_FALL * self.earliness;
        let even_pulls = (spent + stretch) / (arms * stage.mean_cost);
        let silent_pulls = even_pulls * SILENT_SHARE.min(SILENT_ARMS / (1.0 + prior.noisy_arms));
        let (even, largest) = (stretch / arms, LARGEST_SHARE * stretch);
        let (per_variance, per_cost) = (prior.variance.recip(), stage.mean_cost.recip());
        let hearing = (blocks * HEARING * stage.pulls_each)
            .min(stretch / stage.mean_cost / (2 * objectors.len()) as f64);
        let unseen = Belief {
            mean: bar.height,
            variance: prior.variance,
            uncertainty: 0.0,
        };

        demands.clear();
        let (mut balance, mut anchor_place) = (0.0, None);
        for arm in askers
            .arms()
            .filter(|&arm| books.is_available(arm) && books.can_afford(arm))
        {
            if bar.anchor == Some(arm) {
                anchor_place = Some(demands.len());
                demands.push(Demand::fixed(arm, 0.0));
                continue;
            }
            let belief = self.belief(arm).unwrap_or(unseen);
            let (pulls, cost) = (self.pulls(arm), books.cost(arm));
            let mut gap = bar.height - belief.mean;
            if bar.is_two_sided {
                gap = gap.abs();
            }
            if ignorance > 0.0 && gap > 0.0 {
                let error = (belief.uncertainty + bar.uncertainty).sqrt();
                gap = larger(gap - BLUR * ignorance * error, 0.0);
            }
            let distance = larger(gap + bar.margin, 0.5 * bar.margin);
            let (precision, weight) = (belief.variance.recip(), larger(pulls + self.doubt, 1.0));
            let evidence = distance * distance * precision * weight;
            let noisiness = smaller(belief.variance * per_variance, VARIANCE_RATIO);
            let effort =
                rough_log2(weight * cost * per_cost) - VARIANCE_POWER * rough_log2(noisiness.abs());
            let is_silent = self.evidence.tallies[arm].squares == 0.0;
            let mut least = f64::from(u8::from(is_silent)) * larger(silent_pulls - pulls, 0.0);
            if objectors.binary_search(&arm).is_ok() {
                least = larger(least, hearing - books.pending(arm));
            }
            let least = least * cost;
            let most = larger(blocks * (1.0 + GROWTH * pulls) * cost, larger(even, least));
            let price = evidence + exploration * LN_2 * effort;
            let rate = weight * cost / (evidence + larger(exploration, LEAST_EXPLORATION));
            demands.push(Demand::new(arm, price, rate, least, smaller(most, largest)));
            balance += pulls * pulls * precision * cost;
        }

        if stage.is_survey {
            askers.balance = balance / (spent * spent);
        }
        if let (Some(arm), Some(place)) = (bar.anchor, anchor_place) {
            // At the best allocation for normal rewards, the anchor's squared pulls times their
            // cost over its variance equal the sum of the others'.
            let (pulls, cost) = (self.pulls(arm), books.cost(arm));
            let variance = self.belief(arm).unwrap_or(unseen).variance;
            let balanced = (askers.balance * variance / cost).sqrt() * (spent + stretch);
            // A leader on little evidence may not stay one.
            let mut wanted = ANCHOR_BALANCE * balanced;
            if !bar.is_two_sided {
                wanted -= ignorance * larger(wanted - 2.0 * even_pulls, 0.0);
            }
            let steady = ANCHOR_STEADINESS * smaller(pulls * cost / spent, 0.5) * stretch;
            let most = blocks * (1.0 + 2.0 * GROWTH * pulls) * cost;
            let amount = smaller(larger((wanted - pulls) * cost, steady), most);
            let least = if objectors.is_empty() {
                even / 4.0
            } else {
                hearing * cost
            };
            let amount = smaller(larger(amount, larger(least, even / 4.0)), largest);
            demands.replace(place, Demand::fixed(arm, amount));
        }
        stretch
    }
}

/// Halfway between the least of the `top` highest means and the highest of the others.
fn cut_below(means: &mut [f64], top: usize) -> f64 {
    if means.len() <= top {
        return means.iter().copied().reduce(smaller).unwrap_or_default();
    }
    let (chosen, &mut next, _) = means.select_nth_unstable_by(top, |a, b| b.total_cmp(a));
    next.midpoint(chosen.iter().copied().fold(f64::MAX, smaller))
}
