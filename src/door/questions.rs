//! The builder methods that both front doors have.

/// The costs of a door on which every pull costs the same.
pub(crate) type NoCosts = [f64; 0];

/// Writes the methods, for a type `$door<C>` with the fields `goal: Goal` and `costs: C`.
macro_rules! question_methods {
    ($door:ident) => {
        /// Asks for the best `k` arms.
        #[must_use]
        pub fn top(mut self, k: usize) -> Self {
            self.goal.top = k;
            self
        }

        /// Asks for every arm that is better than `value`, in the rewards' own units. Better is
        /// lower if the problem minimises.
        #[must_use]
        pub fn better_than(mut self, value: f64) -> Self {
            self.goal.question = $crate::outcome::Question::BetterThan { value };
            self
        }

        /// Asks for every arm that beats `control`. If none does, the answer is empty and the
        /// best arm is the control.
        #[must_use]
        pub fn better_than_arm(self, control: usize) -> Self {
            self.better_than_arm_by(control, 0.0)
        }

        /// Asks for every arm that beats `control` by more than `margin`. A negative margin
        /// accepts arms that are less than that much worse.
        #[must_use]
        pub fn better_than_arm_by(mut self, control: usize, margin: f64) -> Self {
            self.goal.question = $crate::outcome::Question::BetterThanArm { control, margin };
            self
        }

        /// Gives every arm that is not paused or retired at least this share of the pulls, from 0
        /// to an even share.
        #[must_use]
        pub fn least_share(mut self, share: f64) -> Self {
            self.goal.least_share = share;
            self
        }

        /// States what a pull of each arm costs, in money, seconds or any other unit. The budget
        /// or the cap is then in that unit, and pulls are chosen for the least spend.
        pub fn costs<T: AsRef<[f64]>>(self, costs: T) -> $door<T> {
            $door {
                goal: self.goal,
                costs,
            }
        }
    };
}
pub(crate) use question_methods;
