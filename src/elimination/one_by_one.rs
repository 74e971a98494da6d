//! The schedule and the bound that Successive Rejects and its kin share.

use super::{Round, Schedule};
use crate::concentration::{LogProbability, ln_overtaking};
use crate::error::{Result, check_scale};

/// Up to this many arms, or pulls for each, every phase can have a round of its own.
const MOST_FOR_EXACT_PHASES: u64 = 256;

/// Beyond that, a phase that would raise the survivors' pulls by less than this factor adds none.
/// Otherwise n phases would each top up n arms.
const LEAST_GROWTH: f64 = 1.0 + 1.0 / 128.0;

/// Dropping one arm at a time, ranked on all samples so far.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OneByOne {
    pub arms: usize,
    /// At least `arms`, if there are several.
    pub budget: u64,
    /// Whether to keep to a paper's counts: no leftovers are spent, and no phase is skipped.
    pub is_verbatim: bool,
}

impl OneByOne {
    /// The most by which the pulls behind a drop may fall short of their target, as a factor.
    fn shortfall(&self) -> f64 {
        let arms = self.arms as u64;
        let is_large = arms.min(self.budget / arms) > MOST_FOR_EXACT_PHASES;
        if is_large && !self.is_verbatim {
            LEAST_GROWTH
        } else {
            1.0
        }
    }

    /// Drops an arm once each of the `s` survivors has `target(s)` pulls in all, but for the
    /// shortfall. Drops with no pulls between them are one round.
    pub(crate) fn plan(&self, target: impl Fn(usize) -> f64, schedule: &mut Schedule) {
        let (rounds, shortfall) = (schedule.reset(1, true), self.shortfall());
        let (mut pulls_each, mut left) = (0, self.budget);
        for survivors in (2..=self.arms).rev() {
            let wanted = target(survivors).ceil().max(1.0);
            if wanted <= pulls_each as f64 * shortfall {
                continue;
            }
            // The targets fit the budget in exact arithmetic; this makes sure in floats.
            let pulls = (wanted as u64 - pulls_each).min(left / survivors as u64);
            if pulls > 0 {
                rounds.push(Round { survivors, pulls });
                pulls_each += pulls;
                left -= pulls * survivors as u64;
            }
        }
        if let Some(last) = rounds.last_mut().filter(|_| !self.is_verbatim) {
            last.pulls += left / last.survivors as u64;
        }
    }

    /// Each pair of arms is confused with probability at most
    /// exp(-(budget - arms) / (4 sigma² hardness shortfall)).
    pub(crate) fn error_bound(&self, hardness: f64, sigma: f64) -> Result<LogProbability> {
        check_scale("sigma", sigma)?;
        let Self { arms, budget, .. } = *self;
        if arms == 1 {
            return Ok(LogProbability::ZERO);
        }
        let pairs = arms as f64 * (arms - 1) as f64 / 2.0;
        let gap = (hardness * self.shortfall()).sqrt().recip();
        let exponent = ln_overtaking(budget - arms as u64, gap, sigma);
        Ok(LogProbability::from_ln(pairs.ln() + exponent))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_past_the_budget_are_cut_to_it() {
        let (mut schedule, arms, budget) = (Schedule::blank(), 3, 20);
        let one_by_one = OneByOne {
            arms,
            budget,
            is_verbatim: true,
        };
        one_by_one.plan(|survivors| 15.0 / survivors as f64, &mut schedule);
        // The last two arms want three more pulls each, and five pulls are left.
        let rounds = [(3, 5), (2, 2)].map(|(survivors, pulls)| Round { survivors, pulls });
        assert_eq!(schedule.rounds(), rounds);
    }
}
