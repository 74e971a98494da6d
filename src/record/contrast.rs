//! What each period says about the gap between two arms, or about one arm's level.

use super::history::{Cell, Dealing, History, Period};
use crate::stats::Summary;

/// The rewards of earlier periods count as at most this many in a baseline, so that it follows
/// a drift and adds about one part in this many to the variance.
pub(crate) const MEMORY: f64 = 50.0;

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
    pub dealing: Dealing,
    pub is_predicted: bool,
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
        }
    }
}

/// Whether `cell` has its exact share of `pulls`, if the dealing needs that. An unfinished round
/// would let the level of the rewards into a comparison.
fn is_whole(dealing: Dealing, cell: &Cell, share: f64, pulls: f64) -> bool {
    dealing == Dealing::Independent
        || (cell.rewards.weight() - share * pulls).abs() <= SHARE_ERROR * pulls
}

impl History {
    /// The steps that measure the mean of `a` less that of `b`, from the periods that both were in.
    pub(super) fn gap_steps(&self, a: usize, b: usize) -> Vec<Measurement> {
        let mut recent = [Recent::default(); 2];
        let step = |period: Period<'_>| -> Option<Measurement> {
            let cells = [period.cell(a), period.cell(b)];
            let legs = [0, 1].map(|side| cells[side].map(|cell| recent[side].leg(cell, &period)));
            let (a, b, mut legs) = (cells[0]?, cells[1]?, [legs[0]?, legs[1]?]);
            let [own, other] = [a, b].map(|cell| cell.share / (a.share + b.share));
            let pulls = a.rewards.weight() + b.rewards.weight();
            let either = legs[0].baseline.or(legs[1].baseline);
            for (leg, scale) in legs.iter_mut().zip([other, -own]) {
                (leg.baseline, leg.scale) = (leg.baseline.or(either), scale);
            }
            (pulls > 0.0 && is_whole(period.dealing, a, own, pulls)).then_some(Measurement {
                legs,
                weight: pulls * own * other,
                dealing: period.dealing,
                is_predicted: period.is_predicted,
            })
        };
        self.periods().filter_map(step).collect()
    }

    /// The steps that measure the level of `arm` with weights that all arms share: one for each
    /// period, up to the first that it missed.
    pub(super) fn level_steps(&self, arm: usize) -> Vec<Measurement> {
        let mut recent = Recent::default();
        let step = |period: Period<'_>| -> Option<Measurement> {
            let (cell, pulls) = (period.cell(arm)?, period.pulls as f64);
            let even_share = 1.0 / period.cells.len() as f64;
            let leg = Leg {
                scale: even_share / cell.share,
                ..recent.leg(cell, &period)
            };
            is_whole(period.dealing, cell, cell.share, pulls).then_some(Measurement {
                legs: [leg, Leg::default()],
                weight: pulls * even_share,
                dealing: period.dealing,
                is_predicted: period.is_predicted,
            })
        };
        self.periods().map_while(step).collect()
    }
}
