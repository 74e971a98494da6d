//! Which arm `with_budget` pulls next.

use super::survey::{Level, Survey};
use crate::algorithm::SearchRng;
use crate::error::{Result, require_intact};
use crate::strategy::{Choice, SamplingPolicy, Tally, Tournament};

/// One part in this many of the budget is shared equally.
const SCREENING_PARTS: u64 = 5;

/// A stage is one part in this many of the budget, unless the arms are many.
const STAGE_PARTS: u64 = 32;

/// A batch adds about one part in this many to an arm's pulls.
const BATCH_PARTS: u64 = 16;

/// The bar is this many of the leader's standard errors above its mean.
const MARGIN: f64 = 1.2;

/// The weight of the log of an arm's pulls, which gives an unlucky arm a second chance. It tends
/// to this as the budget grows, and is half of it at this many pulls an arm.
const EXPLORATION: f64 = 1.5;
const HALF_EXPLORATION_PULLS: f64 = 100.0;

/// The leader gets this share of the pulls that would balance all of the others'.
const LEADER_BALANCE: f64 = 0.85;

/// The pulls that every arm gets, whatever its rewards.
pub(super) fn screening_pulls(budget: u64, arms: usize) -> u64 {
    budget / SCREENING_PARTS / arms as u64
}

/// Screens the arms, then works in stages. A stage tops up the leader's pulls, sets a bar above
/// its mean, and keeps pulling the arm that is the fewest standard errors below the bar.
///
/// The leader, the bar and the pooled variance stay fixed during a stage, so a pull changes one
/// arm's key alone.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Challenge {
    /// The place in the tally's order of the next arm to screen, until all are screened.
    screening: Option<usize>,
    survey: Survey,
    leader: usize,
    runner_up: Level,
    /// The total of pulls asked at which the stage ends.
    stage_end: u64,
    /// The pulls that the leader is brought up to, unless it falls behind first. It is then a
    /// challenger like the others.
    leader_pulls: u64,
    leader_has_fallen: bool,
    /// It is set, and the challengers are ranked, when the stage first needs a challenger.
    bar: Option<Bar>,
    challengers: Tournament,
    /// The arm last chosen, until it has a result.
    awaited: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Bar {
    leader_mean: f64,
    margin: f64,
    exploration: f64,
}

impl Bar {
    /// Minus the evidence against `arm`: the square of the standard errors by which it is below
    /// the bar, plus a multiple of the log of its pulls.
    ///
    /// An arm counts as at least half the margin below, so every request lowers a key.
    #[inline]
    fn key(self, arm: usize, survey: &Survey, tally: &Tally) -> f64 {
        let level = survey.estimate(tally.rewards(arm));
        let (distance, least) = (
            self.leader_mean - level.mean + self.margin,
            0.5 * self.margin,
        );
        let distance = if distance > least { distance } else { least };
        let pulls = asked(arm, tally);
        let evidence = distance * distance * survey.precision(level) * (pulls + survey.doubt)
            + self.exploration * rough_ln(pulls);
        // Rounding makes keys that tie in one unit of reward tie in all. The cap removes NaN.
        let rounded = evidence as f32;
        -f64::from(if rounded < f32::MAX {
            rounded
        } else {
            f32::MAX
        })
    }
}

impl Challenge {
    fn screen(&mut self, first: usize, tally: &Tally) -> Option<Choice> {
        let (active, wanted) = (tally.active(), screening_pulls(tally.limit(), tally.arms()));
        let mut places = (first..active.len()).chain(0..first);
        let place = places.find(|&place| tally.asked(active[place]) < wanted);
        self.screening = place.map(|place| place + 1);
        place.map(|place| Choice {
            arm: active[place],
            count: wanted - tally.asked(active[place]),
        })
    }

    fn open_stage(&mut self, tally: &Tally) {
        let survey = Survey::of(tally, tally.rewards(self.leader).mean(), tally.limit());
        let weight = |arm: usize, level: Level| -> f64 {
            asked(arm, tally).powi(2) * survey.precision(level)
        };
        let mut total = 0.0;
        (self.leader, self.runner_up) =
            survey.lead(tally, |arm, level| total += weight(arm, level));
        // At the best allocation for normal rewards, the leader's squared pulls over its
        // variance equal the sum of the others'.
        let level = survey.estimate(tally.rewards(self.leader));
        let balanced = ((total - weight(self.leader, level)) / survey.precision(level)).sqrt();
        // The second rounding is for the same reason as that of the keys.
        self.leader_pulls = ((LEADER_BALANCE * balanced) as f32).ceil() as u64;

        let (budget, arms) = (tally.limit(), tally.arms() as u64);
        // A stage costs O(n) time, so it needs about n pulls to share that cost.
        let length = (budget / STAGE_PARTS).max((budget / 6).clamp(arms / 2, arms));
        self.stage_end = tally.total_asked() + length;
        (self.survey, self.leader_has_fallen, self.bar) = (survey, false, None);
    }

    fn rank_challengers(&mut self, tally: &Tally) {
        let survey = self.survey;
        let leader = survey.estimate(tally.rewards(self.leader));
        let pulls_each = tally.limit() as f64 / tally.arms() as f64;
        let bar = Bar {
            leader_mean: leader.mean,
            margin: MARGIN / (survey.precision(leader) * (leader.weight + survey.doubt)).sqrt(),
            exploration: EXPLORATION * pulls_each / (pulls_each + HALF_EXPLORATION_PULLS),
        };
        self.bar = Some(bar);
        let exempt = (!self.leader_has_fallen).then_some(self.leader);
        self.challengers.rekey(|arm| {
            if tally.is_active(arm) && exempt != Some(arm) {
                bar.key(arm, &survey, tally)
            } else {
                Tournament::OUT
            }
        });
    }

    #[inline]
    fn update(&mut self, arm: usize, tally: &Tally) {
        if let Some(bar) = self.bar
            && (arm != self.leader || self.leader_has_fallen)
        {
            self.challengers.set(arm, bar.key(arm, &self.survey, tally));
        }
    }

    /// While its results are outstanding, the leader takes turns with the challengers.
    #[inline]
    fn is_leaders_turn(&self, tally: &Tally) -> bool {
        let leader = self.leader;
        tally.asked(leader) < self.leader_pulls
            && !self.leader_has_fallen
            && self.awaited != Some(leader)
    }
}

impl SamplingPolicy for Challenge {
    fn begin(&mut self, tally: &Tally, rng: &mut SearchRng) {
        let mut challengers = std::mem::take(&mut self.challengers);
        challengers.rebuild(tally.arms(), rng, |_| Tournament::OUT);
        *self = Self {
            screening: Some(0),
            leader: Survey::of(tally, tally.best_mean(), tally.limit())
                .lead(tally, |_, _| {})
                .0,
            challengers,
            ..Self::default()
        };
    }

    #[inline]
    fn choose(&mut self, tally: &Tally, _: u64, _: &mut SearchRng) -> Option<Choice> {
        if let Some(choice) = self.screening.and_then(|first| self.screen(first, tally)) {
            return Some(choice);
        }
        if tally.total_asked() >= self.stage_end {
            self.open_stage(tally);
        } else if let Some(arm) = self.awaited {
            self.update(arm, tally);
        }
        let arm = if self.is_leaders_turn(tally) {
            self.leader
        } else {
            if self.bar.is_none() {
                self.rank_challengers(tally);
            }
            self.challengers.winner().0
        };
        self.awaited = Some(arm);
        let count = 1 + tally.asked(arm) / BATCH_PARTS;
        Some(Choice { arm, count })
    }

    #[inline]
    fn observe(&mut self, arm: usize, tally: &Tally, _: &mut SearchRng) {
        self.awaited.take_if(|awaited| *awaited == arm);
        if arm == self.leader {
            let level = self.survey.estimate(tally.rewards(arm));
            self.leader_has_fallen |= self.runner_up.is_above(level);
        }
        self.update(arm, tally);
    }

    fn validate(&self, tally: &Tally) -> Result<()> {
        match self.bar {
            None => self.challengers.validate(tally.arms())?,
            Some(_) => self.challengers.validate_field(tally.arms(), |arm| {
                tally.is_active(arm) && (arm != self.leader || self.leader_has_fallen)
            })?,
        }
        let intact = tally.is_active(self.leader)
            && self.awaited.is_none_or(|arm| tally.is_active(arm))
            && self.screening.unwrap_or(0) <= tally.active().len();
        require_intact(intact, "the stage refers to arms that are not in play")
    }
}

/// The logarithm, joined by straight lines between powers of two, which a float's bits give.
#[inline]
fn rough_ln(x: f64) -> f64 {
    let above_one = x.to_bits() as i64 - 1_f64.to_bits() as i64;
    above_one as f64 * (std::f64::consts::LN_2 * f64::EPSILON)
}

#[inline]
fn asked(arm: usize, tally: &Tally) -> f64 {
    tally.asked(arm) as i64 as f64
}
