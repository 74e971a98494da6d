//! What the algorithms with a schedule fixed in advance have in common.

use crate::elimination::Schedule;
use crate::error::{Result, check_budget, check_scale, require};
use crate::instance::Setting;
use crate::outcome::Guarantee;

/// Checks a goal, and returns the sigma that the schedule of `user` is worked out from.
pub(super) fn check_goal(goal: Guarantee, setting: Setting, user: &'static str) -> Result<f64> {
    goal.validate(setting.arms())?;
    let (epsilon, unset) = (goal.epsilon, "positive (set it with `.epsilon`)");
    require("epsilon", epsilon, epsilon > 0.0, unset)?;
    check_scale("epsilon", epsilon)?;
    setting.require_sigma(user)
}

/// The cost is known in advance, so a run that needs more than its cap is refused.
pub(super) fn check_cost(schedule: &Schedule, max_pulls: u64) -> Result<()> {
    schedule.validate()?;
    check_budget(max_pulls, schedule.total_pulls()).map(drop)
}

/// The methods `max_pulls` and `schedule`, for a scheduler with the field `max_pulls`.
macro_rules! schedule_methods {
    () => {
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
        pub fn schedule(&self, arms: usize, sigma: f64) -> Result<Schedule> {
            let problem = $crate::instance::Problem::subgaussian(arms, sigma);
            self.max_pulls($crate::error::MAX_PULLS).preview(problem)
        }
    };
}
pub(super) use schedule_methods;
