//! What a certificate promises.

use crate::error::{Result, check_delta, check_epsilon, check_top};

/// What is asked about the arms. "Better" follows the direction of the problem.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Question {
    /// Which arm is the best, or which are the top few?
    #[default]
    Best,
    /// Which arms are better than a value?
    ///
    /// An answer is right if every arm in it is better than the value, and no other arm is
    /// better by more than epsilon.
    BetterThan {
        /// The bar, in the user's own units and sign.
        value: f64,
    },
    /// Which arms beat a control by more than a margin?
    ///
    /// An answer is right if every arm in it does, and no other arm beats the control by more
    /// than the margin plus epsilon.
    BetterThanArm {
        /// The arm to beat, which is never in the answer.
        control: usize,
        /// By how much. A negative margin accepts arms that are that little worse.
        margin: f64,
    },
}

/// What a certificate is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Scope {
    /// Arms whose rewards do not drift.
    #[default]
    Stationary,
    /// Arms whose rewards may drift, as long as one answer is right throughout.
    Drifting,
    /// One fixed table of scores, and no other examples.
    TheseExamples,
    /// The population that the shared examples were drawn from.
    Population,
}

/// The promise of a fixed-confidence algorithm: with probability at least `1 - delta`, it
/// certifies no wrong answer to its question.
///
/// For [`Question::Best`], an answer is wrong if it holds an arm whose mean is more than
/// `epsilon` worse than the `rank`-th best mean.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Guarantee {
    /// The chance of a wrong certificate.
    pub delta: f64,
    /// The tolerance, in the units of the rewards.
    pub epsilon: f64,
    /// 1 for the best arm; k for the top k.
    pub rank: usize,
    /// What is asked.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub question: Question,
    /// What the answer is about.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub scope: Scope,
    /// How many arms were retired. The promise is about the others alone.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub retired: usize,
}

impl Guarantee {
    /// The very best of arms that do not drift, with no tolerance.
    pub fn best_arm(delta: f64) -> Self {
        Self::top(1, delta, 0.0)
    }

    /// The best `rank` of arms that do not drift, to within `epsilon`.
    pub fn top(rank: usize, delta: f64, epsilon: f64) -> Self {
        Self {
            delta,
            epsilon,
            rank,
            question: Question::Best,
            scope: Scope::Stationary,
            retired: 0,
        }
    }

    /// Checks the values against a problem with `arms` arms.
    pub(crate) fn validate(&self, arms: usize) -> Result<()> {
        check_delta(self.delta)?;
        check_epsilon(self.epsilon)?;
        check_top(self.rank, arms).map(drop)
    }
}
