//! The chance that a schedule misses the best arms. `docs/proofs/elimination.md` has the proof.

use super::Schedule;
use crate::complexity::Gaps;
use crate::concentration::{LogProbability, ln_overtaking};
use crate::error::{Result, check_scale, check_size, require_condition};
use crate::numeric::log_add_exp;

/// Every round has a term for each of its arms. This many take a few seconds.
const MOST_TERMS: u64 = 1 << 29;

impl Schedule {
    /// Bounds the chance that the finalists are not the best arms, on `sigma`-subgaussian arms.
    ///
    /// It is 1 if the best arms tie with another; see [`Self::epsilon_error_bound`]. It takes
    /// time in proportion to the survivors of all rounds, or with reused samples to the arms
    /// times the rounds.
    ///
    /// # Errors
    /// If `sigma` is not positive, the number of means is not the schedule's, or that
    /// count of terms exceeds 2^29.
    pub fn error_bound(&self, gaps: &Gaps, sigma: f64) -> Result<LogProbability> {
        self.check_instance(gaps, sigma)?;
        let terms = |cut: Cut| -> u64 {
            (if self.reuses_samples() {
                self.arms()
            } else {
                cut.survivors
            }) as u64
        };
        check_size(
            "arms times rounds",
            self.cuts().map(terms).sum(),
            MOST_TERMS,
        )?;
        let top = self.finalists();
        let (weakest_wanted, others) = (gaps.means()[top - 1], &gaps.means()[top..]);
        let mut ln_bound = f64::NEG_INFINITY;
        for cut in self.cuts() {
            // A wanted arm is dropped only if `kept + 1 - top - place` of the arms from
            // `others[place]` down do as well as it does.
            let ln_chance = |place: usize| -> f64 {
                ln_overtaking(cut.samples, weakest_wanted - others[place], sigma)
            };
            let places = cut.kept + 1 - top;
            let ln_markov = |place: usize, relative_total: f64| -> f64 {
                ln_chance(place) + (relative_total / (places - place) as f64).ln()
            };
            let mut ln_least = 0.0_f64;
            if self.reuses_samples() {
                // The chances from `place` down, in units of the first so that none underflows.
                let (mut total, mut ln_unit) = (0.0, f64::MIN);
                for place in (0..others.len()).rev() {
                    let ln_next = ln_chance(place).max(f64::MIN);
                    (total, ln_unit) = (1.0 + total * (ln_unit - ln_next).exp(), ln_next);
                    if place < places {
                        ln_least = ln_least.min(ln_markov(place, total));
                    }
                }
            } else {
                let ln_fresh = |place: usize| -> f64 {
                    ln_markov(place, (cut.survivors - top - place) as f64)
                };
                ln_least = (0..places).map(ln_fresh).fold(ln_least, f64::min);
            }
            ln_bound = log_add_exp(ln_bound, ln_least);
        }
        Ok(LogProbability::from_ln(ln_bound + (top as f64).ln()))
    }

    pub(super) fn check_instance(&self, gaps: &Gaps, sigma: f64) -> Result<()> {
        self.validate()?;
        check_scale("sigma", sigma)?;
        require_condition(
            "a schedule's bound",
            gaps.arms() == self.arms(),
            "one mean for each arm",
        )
    }

    pub(super) fn cuts(&self) -> impl Iterator<Item = Cut> {
        self.rounds()
            .iter()
            .enumerate()
            .scan(0, |samples, (index, round)| {
                *samples = round.pulls + if self.reuses_samples() { *samples } else { 0 };
                Some(Cut {
                    survivors: round.survivors,
                    kept: self.survivors_in(index + 1),
                    samples: *samples,
                })
            })
    }
}

/// The end of a round.
pub(super) struct Cut {
    pub(super) survivors: usize,
    pub(super) kept: usize,
    /// The rewards that each survivor is ranked on.
    pub(super) samples: u64,
}
