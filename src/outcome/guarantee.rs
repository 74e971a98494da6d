//! What a certificate promises.

use crate::error::{
    MAX_DELTA, MAX_MAGNITUDE, Result, check_arm, check_delta, check_epsilon, check_error_chance,
    check_location, check_top, require,
};
use crate::instance::Setting;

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
    /// Which is the cheapest arm that is within a margin of the best?
    ///
    /// An answer is right if its arm is within the margin plus epsilon of the best, and every
    /// cheaper arm is more than the margin behind the best.
    CheapestWithin {
        /// How much worse than the best is good enough.
        margin: f64,
    },
}

impl Question {
    /// Whether it sets arms against the best of them, and not against a bar.
    #[inline]
    pub(crate) fn is_ranking(&self) -> bool {
        matches!(self, Self::Best | Self::CheapestWithin { .. })
    }

    #[inline]
    pub(crate) fn control(&self) -> Option<usize> {
        match *self {
            Self::BetterThanArm { control, .. } => Some(control),
            _ => None,
        }
    }

    /// Checks that its values mean something for so many `arms`.
    pub(crate) fn validate(&self, arms: usize) -> Result<()> {
        match *self {
            Self::Best => Ok(0.0),
            Self::BetterThan { value } => check_location("the value to beat", value),
            Self::BetterThanArm { control, margin } => {
                check_arm(control, arms).and(check_location("the margin", margin))
            }
            Self::CheapestWithin { margin } => require(
                "the margin",
                margin,
                (0.0..=MAX_MAGNITUDE).contains(&margin),
                "from 0 to 1e100",
            ),
        }
        .map(drop)
    }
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
    /// The expected scores on a fixed set of examples, where scores are random.
    ExpectedScores,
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
    #[cfg_attr(
        feature = "serde",
        serde(default, deserialize_with = "crate::saving::version_1::added")
    )]
    pub question: Question,
    /// What the answer is about.
    #[cfg_attr(
        feature = "serde",
        serde(default, deserialize_with = "crate::saving::version_1::added")
    )]
    pub scope: Scope,
    /// How many arms were retired. The promise is about the others alone.
    #[cfg_attr(
        feature = "serde",
        serde(default, deserialize_with = "crate::saving::version_1::added")
    )]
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

    /// Checks a promise before a run starts. It refuses two slips that would certify nearly
    /// anything, which [`Self::validate`] lets a saved study keep.
    pub(crate) fn check(&self, setting: Setting) -> Result<()> {
        self.validate(setting.arms())?;
        let Self { delta, epsilon, .. } = *self;
        check_error_chance(delta)?;
        let range = setting.model().and_then(|model| model.range());
        let is_narrower = range.is_none_or(|(low, high)| epsilon < high - low);
        let wanted = "less than the width of the reward range (it is in the rewards' own units)";
        require("epsilon", epsilon, is_narrower, wanted).map(drop)
    }

    /// Checks that the values mean something for `arms` arms.
    pub(crate) fn validate(&self, arms: usize) -> Result<()> {
        check_delta(self.delta)?;
        check_epsilon(self.epsilon)?;
        check_top(self.rank, arms).map(drop)
    }

    /// What is left of the promise after `retirements` that may have depended on the rewards, for
    /// a proof that spends `delta` on each set of `rank` arms that could be the best remaining.
    /// There are C(rank + retirements, rank) such sets. It is `None` once it says nothing.
    pub(crate) fn after_retiring(self, retirements: usize) -> Option<Self> {
        let (fewer, more) = (self.rank.min(retirements), self.rank.max(retirements));
        let sets = (1..=fewer).fold(1.0, |sets, step| sets * (more + step) as f64 / step as f64);
        let delta = self.delta * sets;
        (retirements == 0 || delta <= MAX_DELTA).then_some(Self { delta, ..self })
    }
}
