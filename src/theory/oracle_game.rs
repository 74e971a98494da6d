//! A game in which error and simple regret pull the allocation opposite ways.

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::concentration::LogProbability;
use crate::error::{
    Result, check_arms, check_nonzero, check_scale, check_size, require, require_condition,
};
use crate::numeric::{
    ln_binomial_tail, ln_integral, ln_normal_density, ln_normal_tail, log_add_exp,
};

/// The oracle allocation game of Stephens 2022, Definition 4.3.
///
/// The best arm is the constant 1. One close arm has mean `1 - sqrt(ln ln n / T)` and `n` bad arms
/// have mean 0, all with unit Gaussian noise. An oracle that knows this gives the close arm a
/// `share` of the budget `T = C n ln n` and the bad arms the rest, in real-valued amounts. The best
/// sample mean is then recommended. Least error needs a fixed share, and least regret almost none
/// for `C` up to 3; at `C = 10` it needs over half.
///
/// ```
/// let game = bestarm::theory::OracleGame::new(1_000, 3.0)?;
/// let (generous, frugal) = (game.exact(0.268)?, game.exact(0.001)?);
/// assert!(generous.error < frugal.error && generous.regret > frugal.regret);
/// # Ok::<(), bestarm::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OracleGame {
    bad_arms: u64,
    budget: f64,
    gap: f64,
}

/// The ways to lose the oracle game: exactly, as simulated, or bounded from one side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mistakes {
    /// The chance of recommending the close arm.
    pub close_arm: LogProbability,
    /// The chance of recommending a bad arm.
    pub bad_arm: LogProbability,
    /// The chance of either.
    pub error: LogProbability,
    /// The simple regret.
    pub regret: f64,
}

impl OracleGame {
    /// The game with `n = bad_arms` and `C = budget_factor`.
    ///
    /// # Errors
    /// If there are fewer than 3 bad arms or too many, or the budget is so small that the close arm
    /// would be the worst.
    pub fn new(bad_arms: usize, budget_factor: f64) -> Result<Self> {
        require_condition(GAME, check_arms(bad_arms)? >= 3, "at least three bad arms")?;
        let n = bad_arms as f64;
        let budget = check_scale("the budget factor", budget_factor)? * n * n.ln();
        let gap = (n.ln().ln() / budget).sqrt();
        require_condition(GAME, gap < 1.0, "a budget above ln ln n")?;
        Ok(Self {
            bad_arms: bad_arms as u64,
            budget,
            gap,
        })
    }

    /// The budget `T`.
    pub fn budget(&self) -> f64 {
        self.budget
    }

    /// How far the close arm is below the best.
    pub fn gap(&self) -> f64 {
        self.gap
    }

    /// The exact chances, when the bad arms split their pulls equally.
    ///
    /// # Errors
    /// If `share` is outside `(0, 1)`.
    pub fn exact(&self, share: f64) -> Result<Mistakes> {
        let Margins {
            close,
            bad,
            precision,
        } = self.margins(share)?;
        // The close arm is `excess` of its standard errors above 1. Integrating over the logarithm
        // of that resolves the cliff near 0 that a small share makes.
        let ln_close_leads = |ln_bad_arms: &dyn Fn(f64) -> f64| -> f64 {
            let most = (2.0 * self.bad_arms as f64).sqrt() + 12.0;
            ln_integral(-750.0, most.ln(), |ln_excess| {
                let excess = ln_excess.exp();
                let ln_bad = ln_bad_arms(bad * (1.0 + excess / precision));
                ln_excess + ln_normal_density(close + excess) + ln_bad
            })
        };
        let ln_close = ln_close_leads(&|margin| self.ln_no_bad_above(margin));
        let ln_overtaken = ln_close_leads(&|margin| self.ln_some_bad_above(margin));
        let ln_alone = ln_normal_tail(-close) + self.ln_some_bad_above(bad);
        Ok(self.mistakes(ln_close, log_add_exp(ln_alone, ln_overtaken)))
    }

    /// The frequencies in `trials` plays, each drawing the sample mean of every arm that matters.
    ///
    /// # Errors
    /// If `share` is outside `(0, 1)`, `trials` is 0, or `trials` times the bad arms is above 2³².
    pub fn simulate<R: Rng + ?Sized>(
        &self,
        share: f64,
        trials: u64,
        rng: &mut R,
    ) -> Result<Mistakes> {
        let Margins { bad, precision, .. } = self.margins(share)?;
        check_nonzero("the number of trials", trials)?;
        check_size("draws", trials.saturating_mul(self.bad_arms), 1 << 32)?;
        let mut noise = || -> f64 { rng.sample::<f64, _>(StandardNormal) };
        let (mut close_wins, mut bad_wins) = (0_u64, 0_u64);
        for _ in 0..trials {
            let close_lead = noise() / precision - self.gap;
            let to_beat = bad * (1.0 + close_lead.max(0.0));
            if (0..self.bad_arms).any(|_| noise() > to_beat) {
                bad_wins += 1;
            } else if close_lead > 0.0 {
                close_wins += 1;
            }
        }
        let ln_rate = |wins: u64| -> f64 { (wins as f64 / trials as f64).ln() };
        Ok(self.mistakes(ln_rate(close_wins), ln_rate(bad_wins)))
    }

    /// Upper bounds for an equal split: `(ln n)^(-share/2)` and `n^(1 - C (1 - share) / 2)`.
    ///
    /// Stephens 2022, Lemma 4.11.
    ///
    /// # Errors
    /// If `share` is outside `(0, 1)`.
    pub fn upper_bounds(&self, share: f64) -> Result<Mistakes> {
        let Margins { close, bad, .. } = self.margins(share)?;
        Ok(self.mistakes(
            -0.5 * close * close,
            (self.bad_arms as f64).ln() - 0.5 * bad * bad,
        ))
    }

    /// Lower bounds when the bad arms split their pulls in proportion to `weights`.
    ///
    /// The bound on [`Mistakes::bad_arm`] is the same for every split. Stephens 2022, Lemma 4.12,
    /// corrected.
    ///
    /// # Errors
    /// If `share` is outside `(0, 1)`, or there is not one positive weight for each bad arm.
    pub fn lower_bounds(&self, share: f64, weights: &[f64]) -> Result<Mistakes> {
        let Margins { close, bad, .. } = self.margins(share)?;
        let holds = weights.len() as u64 == self.bad_arms;
        require_condition(GAME, holds, "one weight for each bad arm")?;
        let checked = weights
            .iter()
            .map(|&weight| check_scale("a weight", weight));
        let mean = checked.sum::<Result<f64>>()? / weights.len() as f64;
        let ln_below = |weight: &f64| -> f64 { ln_normal_tail(-bad * (weight / mean).sqrt()) };
        Ok(self.mistakes(
            ln_normal_tail(close) + weights.iter().map(ln_below).sum::<f64>(),
            ln_normal_tail(-close) + self.ln_some_bad_above(bad),
        ))
    }

    fn margins(&self, share: f64) -> Result<Margins> {
        require(
            "the share",
            share,
            share > 0.0 && share < 1.0,
            "strictly between 0 and 1",
        )?;
        let precision = share.sqrt() * self.budget.sqrt();
        Ok(Margins {
            close: self.gap * precision,
            bad: ((1.0 - share) * self.budget / self.bad_arms as f64).sqrt(),
            precision,
        })
    }

    fn ln_no_bad_above(&self, margin: f64) -> f64 {
        self.bad_arms as f64 * ln_normal_tail(-margin)
    }

    fn ln_some_bad_above(&self, margin: f64) -> f64 {
        ln_binomial_tail(self.bad_arms, ln_normal_tail(margin), 1)
    }

    fn mistakes(&self, ln_close: f64, ln_bad: f64) -> Mistakes {
        let [close_arm, bad_arm] = [ln_close, ln_bad].map(LogProbability::from_ln);
        Mistakes {
            close_arm,
            bad_arm,
            error: LogProbability::from_ln(log_add_exp(ln_close, ln_bad)),
            regret: (self.gap * close_arm.value() + bad_arm.value()).min(1.0),
        }
    }
}

const GAME: &str = "the oracle game";

/// How far the arms are below 1, each in its own standard errors.
struct Margins {
    close: f64,
    bad: f64,
    /// One over the close arm's standard error.
    precision: f64,
}
