//! The builder methods that both front doors have.

/// The costs of a door on which every pull costs the same.
pub(crate) type NoCosts = [f64; 0];

/// Writes the methods, for a type `$door<C, X>` with the fields `goal: Goal`, `costs: C` and
/// `constraints: X`.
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
        pub fn costs<T: AsRef<[f64]>>(self, costs: T) -> $door<T, X> {
            $door {
                goal: self.goal,
                costs,
                constraints: self.constraints,
            }
        }

        /// Admits only arms that pass `guardrail`, another metric of the same pull. It may be called
        /// any number of times, and each result then has one more value, in that order.
        ///
        /// The answer is the best among the arms that pass, or every arm that passes and beats the
        /// value or the control. If none passes it is empty. One delta covers all of it.
        pub fn subject_to(
            self,
            guardrail: $crate::outcome::Guardrail,
        ) -> $door<C, $crate::outcome::Constraints> {
            let mut constraints = self.constraints.to_constraints();
            constraints.guardrails.push(guardrail);
            $door {
                goal: self.goal,
                costs: self.costs,
                constraints,
            }
        }

        /// Asks for the cheapest arm that is within `margin` of the best, where each arm has one of
        /// the `prices`. An epsilon is the tolerance on that margin.
        ///
        /// A price is what using the arm would cost. What a pull of it costs is one of its
        /// [`costs`](Self::costs).
        pub fn cheapest_within(
            mut self,
            margin: f64,
            prices: impl AsRef<[f64]>,
        ) -> $door<C, $crate::outcome::Constraints> {
            let mut constraints = self.constraints.to_constraints();
            constraints.prices = prices.as_ref().to_vec();
            self.goal.question = $crate::outcome::Question::CheapestWithin { margin };
            $door {
                goal: self.goal,
                costs: self.costs,
                constraints,
            }
        }
    };
}
pub(crate) use question_methods;
