//! Distributions that both drift and cross, which neither test of a [`Precedence`] covers.
//!
//! Once the rewards show both, a claim has to be proved of the pooled rewards. That takes several
//! times the pulls, and assumes nothing.

use super::Precedence;
use super::counts::Quantile;
use crate::instance::Setting;

/// The quantiles that are searched for one at which the rival is ahead.
const LEVELS: [f64; 7] = [0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98];

/// An arm has drifted if the median of one of this many parts of its rewards is above another's.
const PARTS: usize = 4;

/// A pooled quantile moves as the run goes on, so its test has to hold at every `f64` at once.
const PLACES: f64 = u64::MAX as f64;

impl Precedence {
    /// Whether a claim that is [proved](Self::proves) also stands up to what its rewards show.
    pub(crate) fn withstands_crossing(&self, setting: Setting, lead: f64, odds: f64) -> bool {
        if setting.is_stationary() {
            return true;
        }
        let [leader, rival] = self.even_rewards();
        let crosses = || -> bool {
            let mut reversed = Self::between(&rival, &leader);
            (LEVELS.iter()).any(|&level| reversed.ranks_prove(Quantile::above(level), -lead, odds))
        };
        !((has_drifted(&leader, odds) || has_drifted(&rival, odds)) && crosses())
            || Self::between(&leader, &rival).ranks_prove(
                Quantile::of(setting),
                lead,
                PLACES * odds,
            )
    }
}

fn has_drifted(rewards: &[f64], odds: f64) -> bool {
    let (median, parts) = (
        Quantile::above(0.5),
        rewards.chunks(rewards.len() / PARTS + 1),
    );
    let mut parts: Vec<(f64, &[f64])> = parts
        .map(|part| (median.select(&mut part.to_vec()), part))
        .collect();
    parts.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let [(_, lowest), .., (_, highest)] = parts[..] else {
        return false;
    };
    Precedence::between(highest, lowest).ranks_prove(median, 0.0, odds)
}
