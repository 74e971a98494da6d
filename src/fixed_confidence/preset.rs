//! What the fixed-confidence algorithms have in common.

use crate::error::Result;
use crate::outcome::Guarantee;
use crate::strategy::{StoppingRule, Tally};

/// Implements `FixedConfidenceAlgo` for a type with the field `goal`.
macro_rules! certifies_goal {
    ($name:ty) => {
        impl $crate::algorithm::FixedConfidenceAlgo for $name {
            fn guarantee(&self) -> $crate::outcome::Guarantee {
                self.goal
            }
        }
    };
}
pub(super) use certifies_goal;

/// Makes an algorithm of a type with the fields `goal` and `max_pulls`, and a method `parts`
/// that returns its policy, rule and recommendation. A limit on the top k may follow, to be
/// checked before anything is allocated.
macro_rules! strategy_preset {
    ($name:ty: $policy:ty, $rule:ty, $recommendation:ty $(; $check_top:path)?) => {
        impl $name {
            $crate::strategy::options!(max_pulls);
            $crate::algorithm::inherent_run!(Modelled);
        }

        impl $crate::algorithm::Algorithm for $name {
            type Search = $crate::strategy::StrategySearch<$policy, $rule, $recommendation>;

            fn start(
                &self,
                setting: $crate::instance::Setting,
                seed: u64,
            ) -> $crate::error::Result<Self::Search> {
                $($check_top(self.goal.rank, setting.arms())?;)?
                let (policy, rule, recommendation) = self.parts();
                $crate::strategy::Strategy::new(policy, rule)
                    .recommend(recommendation)
                    .max_pulls(self.max_pulls)
                    .start(setting, seed)
            }
        }

        $crate::fixed_confidence::preset::certifies_goal!($name);
    };
}
pub(super) use strategy_preset;

/// Makes an algorithm of a type with the fields `goal` and `max_pulls`, and a method
/// `fill(arms, sigma, schedule)` that writes its schedule.
macro_rules! pac_preset {
    ($name:ty, $user:literal, subsamples: $subsamples:literal) => {
        impl $name {
            $crate::strategy::options!(epsilon);

            /// Allows this many pulls in place of [`DEFAULT_MAX_PULLS`](crate::DEFAULT_MAX_PULLS).
            /// The cost is known in advance, so a run that needs more is refused before any pull.
            #[must_use]
            pub fn max_pulls(self, max_pulls: u64) -> Self {
                Self { max_pulls, ..self }
            }

            /// The schedule for `arms` arms whose rewards are `sigma`-subgaussian, whatever the
            /// cap on pulls. Its total is the exact cost of a run.
            ///
            /// # Errors
            /// If a parameter makes no sense, epsilon is 0, or the schedule is past the limits
            /// on arms or pulls.
            pub fn schedule(
                &self,
                arms: usize,
                sigma: f64,
            ) -> $crate::error::Result<$crate::elimination::Schedule> {
                let uncapped = self.max_pulls($crate::error::MAX_PULLS);
                $crate::elimination::Plan::preview(
                    &uncapped,
                    $crate::instance::Problem::subgaussian(arms, sigma),
                )
            }
        }

        impl $crate::elimination::Plan for $name {
            const SUBSAMPLES: bool = $subsamples;

            fn plan(
                &self,
                setting: $crate::instance::Setting,
                schedule: &mut $crate::elimination::Schedule,
            ) -> $crate::error::Result<()> {
                self.goal.validate(setting.arms())?;
                let (epsilon, unset) = (self.goal.epsilon, "positive (set it with `.epsilon`)");
                $crate::error::require("epsilon", epsilon, epsilon > 0.0, unset)?;
                $crate::error::check_scale("epsilon", epsilon)?;
                self.fill(setting.arms(), setting.require_sigma($user)?, schedule);
                schedule.validate()?;
                $crate::error::check_budget(self.max_pulls, schedule.total_pulls()).map(drop)
            }

            fn goal(&self) -> Option<$crate::outcome::Guarantee> {
                Some(self.goal)
            }
        }

        $crate::elimination::elimination_preset!($name, Modelled);
        $crate::fixed_confidence::preset::certifies_goal!($name);
    };
}
pub(super) use pac_preset;

/// A policy whose own confidence bounds say when to stop.
pub trait Certifying {
    /// The certified arms, once there are any.
    fn verdict(&self) -> Option<&[usize]>;
}

/// The stopping rule of a [`Certifying`] policy.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct OwnVerdict {
    pub(super) goal: Guarantee,
    pub(super) is_heuristic: bool,
}

impl<P: Certifying> StoppingRule<P> for OwnVerdict {
    fn guarantee(&self) -> Guarantee {
        self.goal
    }

    fn is_heuristic(&self) -> bool {
        self.is_heuristic
    }

    fn prepare(&mut self, _: &Tally) -> Result<()> {
        Ok(())
    }

    #[inline]
    fn check<'a>(&'a mut self, _: usize, _: &Tally, policy: &'a P) -> Option<&'a [usize]> {
        policy.verdict()
    }
}
