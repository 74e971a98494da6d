//! The builder methods that rules and fixed-confidence algorithms have in common.

/// Writes the named methods, for a type with the fields `goal`, `max_pulls` and `threshold` as
/// far as they need them.
macro_rules! options {
    (epsilon) => {
        /// Settles for an arm whose mean is within `epsilon` of the best, in the units of the
        /// rewards. A positive `epsilon` lets a run certify one of several tied arms.
        #[must_use]
        pub fn epsilon(self, epsilon: f64) -> Self {
            let goal = $crate::outcome::Guarantee { epsilon, ..self.goal };
            Self { goal, ..self }
        }
    };
    (top) => {
        /// Certifies `k` arms, none of them more than epsilon below the k-th best mean.
        #[must_use]
        pub fn top(self, k: usize) -> Self {
            let goal = $crate::outcome::Guarantee { rank: k, ..self.goal };
            Self { goal, ..self }
        }
    };
    (max_pulls) => {
        /// Gives up, without a certificate, after this many pulls in place of
        /// [`DEFAULT_MAX_PULLS`](crate::DEFAULT_MAX_PULLS).
        #[must_use]
        pub fn max_pulls(self, max_pulls: u64) -> Self {
            Self { max_pulls, ..self }
        }
    };
    (threshold) => {
        /// Stops at another threshold.
        #[must_use]
        pub fn threshold(self, threshold: $crate::strategy::stopping::Threshold) -> Self {
            Self { threshold, ..self }
        }
    };
    ($first:ident, $($rest:ident),+) => {
        $crate::strategy::options!($first);
        $crate::strategy::options!($($rest),+);
    };
}
pub(crate) use options;
