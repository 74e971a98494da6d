//! What each period says about the gap between two arms, or about one arm's level.

use super::Reading;
use crate::evidence::{Cell, Dealing, History, Period};
use crate::stats::Summary;

/// The rewards of earlier periods count as at most this many in a baseline, so that it follows
/// a drift and adds about one part in this many to the variance.
pub(super) const MEMORY: f64 = 50.0;

/// How far counts may be from whole rounds by the rounding of shares alone.
const SHARE_ERROR: f64 = 1e-9;

/// One arm's part in a [`Measurement`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Leg {
    pub rewards: Summary,
    /// The least and the greatest that a guess at the rewards' mean from earlier periods can be,
    /// if there were any.
    pub baseline: Option<[f64; 2]>,
    /// What each reward is multiplied by: positive to add the arm's mean, negative to subtract
    /// it, and 0 to leave it out.
    pub scale: f64,
    /// Whether one more pull never gave a reward.
    pub is_short: bool,
}

impl Leg {
    /// The multiple of the arm's mean that is measured.
    pub(super) fn sign(&self) -> f64 {
        f64::from(i8::from(self.scale > 0.0) - i8::from(self.scale < 0.0))
    }
}

/// One step of a comparison, from one period: the scaled rewards of each leg have an expected sum of `weight`
/// times the arm's mean, with the leg's sign.
#[derive(Clone, Copy, Debug)]
pub(super) struct Measurement {
    pub legs: [Leg; 2],
    pub weight: f64,
    pub is_predicted: bool,
    /// Whether the places of the two arms depend on each other, as they do in a round.
    pub is_entangled: bool,
}

impl Measurement {
    /// The same step with each leg's scale multiplied by its factor, which is -1, 0 or 1.
    pub(super) fn times(mut self, factors: [f64; 2]) -> Self {
        for (leg, factor) in self.legs.iter_mut().zip(factors) {
            leg.scale *= factor;
        }
        self
    }

    /// Makes this step of the lowest rewards hold for any up to those of `highest`.
    pub(super) fn allow_for(&mut self, highest: &Self) {
        for (leg, highest) in self.legs.iter_mut().zip(&highest.legs) {
            let ends = leg.baseline.zip(highest.baseline);
            leg.baseline = ends.map(|(lowest, highest)| [lowest[0], highest[1]]);
            if leg.scale < 0.0 {
                leg.rewards = highest.rewards;
            }
        }
    }
}

/// An arm's recent mean, with and without predictions.
#[derive(Clone, Copy, Debug, Default)]
struct Recent {
    counts: [f64; 2],
    means: [f64; 2],
}

impl Recent {
    /// The leg of `cell`, whose rewards then join the recent ones.
    fn leg(&mut self, cell: &Cell, period: &Period<'_>) -> Leg {
        let kind = usize::from(period.is_predicted);
        let (count, mean) = (&mut self.counts[kind], &mut self.means[kind]);
        let baseline = (*count > 0.0 || period.is_predicted).then_some([*mean; 2]);
        if cell.rewards.count() > 0 {
            *count = count.min(MEMORY) + cell.rewards.weight();
            *mean += cell.rewards.mean_above(*mean) * (cell.rewards.weight() / *count);
        }
        Leg {
            rewards: cell.rewards,
            baseline,
            scale: 0.0,
            is_short: period.is_short(cell),
        }
    }
}

/// Whether `cell` has its exact share of `pulls`, if the dealing promised that. An unfinished round
/// would let the level of the rewards into a comparison.
fn is_whole(dealing: Dealing, cell: &Cell, share: f64, pulls: f64) -> bool {
    dealing == Dealing::Independent
        || (cell.rewards.weight() - share * pulls).abs() <= SHARE_ERROR * pulls
}

impl Reading<'_> {
    /// Whether the period with this `index` counts. A bet on rewards in a range allows the means to
    /// react to the order of the pulls, so it cannot read short rounds.
    fn reads(&self, index: usize, period: &Period<'_>) -> bool {
        (self.first..self.end).contains(&index)
            && match period.dealing {
                Dealing::Independent | Dealing::InheritedRounds => true,
                Dealing::Shuffled => self.reads_shuffled || self.model.range().is_none(),
                Dealing::Rounds | Dealing::Paired => self.model.range().is_none(),
            }
    }

    /// The steps that measure the mean of `a` less that of `b`, from the periods that both were in.
    pub(super) fn gap_steps(&self, history: &History, a: usize, b: usize) -> Vec<Measurement> {
        let mut recent = [Recent::default(); 2];
        let step = |(index, period): (usize, Period<'_>)| -> Option<Measurement> {
            let cells = [period.cell(a), period.cell(b)];
            let legs = [0, 1].map(|side| cells[side].map(|cell| recent[side].leg(cell, &period)));
            let (a, b, mut legs) = (cells[0]?, cells[1]?, [legs[0]?, legs[1]?]);
            let [own, other] = [a, b].map(|cell| cell.share / (a.share + b.share));
            let pulls = a.rewards.weight() + b.rewards.weight();
            let either = legs[0].baseline.or(legs[1].baseline);
            for (leg, scale) in legs.iter_mut().zip([other, -own]) {
                (leg.baseline, leg.scale) = (leg.baseline.or(either), scale);
            }
            let weight = match self.model.range() {
                Some(_) => (pulls + f64::from(legs[0].is_short || legs[1].is_short)) * own * other,
                None => a.rewards.weight() * b.rewards.weight() / pulls,
            };
            let counts = self.reads(index, &period) && is_whole(period.dealing, a, own, pulls);
            (counts && weight > 0.0).then_some(Measurement {
                legs,
                weight,
                is_predicted: period.is_predicted,
                is_entangled: period.dealing == Dealing::InheritedRounds,
            })
        };
        history.periods().enumerate().filter_map(step).collect()
    }

    /// The steps that measure the mean of `arm` with weights that all arms share: one for each
    /// period that is read, up to the first that it missed.
    pub(super) fn arm_steps(&self, arm: usize) -> Vec<Measurement> {
        let mut recent = Recent::default();
        let step = |(_, period): (usize, Period<'_>)| -> Option<Measurement> {
            let (cell, pulls) = (period.cell(arm)?, period.pulls as f64);
            let even_share = 1.0 / period.cells.len() as f64;
            let leg = Leg {
                scale: even_share / cell.share,
                ..recent.leg(cell, &period)
            };
            let is_seen = self.model.range().is_some() || cell.rewards.count() > 0;
            (is_seen && is_whole(period.dealing, cell, cell.share, pulls)).then_some(Measurement {
                legs: [leg, Leg::default()],
                weight: pulls * even_share,
                is_predicted: period.is_predicted,
                is_entangled: period.dealing == Dealing::InheritedRounds,
            })
        };
        let periods = self.lowest.periods().enumerate();
        (periods.filter(|(index, period)| self.reads(*index, period)))
            .map_while(step)
            .collect()
    }
}
