//! Testing every leader against every challenger, in n log n time.
//!
//! Each arm has a bound that its own evidence proves alone, and a pair whose bounds overlap by
//! less than epsilon has passed. The other pairs take the pair test, as long as there are only a
//! few for each arm. So with many leaders and many close challengers, a pass can come later than
//! it would by testing all pairs, and never sooner.

use super::{PairTest, Side};
use crate::error::MAX_MAGNITUDE;
use crate::numeric::{increasing_root, increasing_root_to};
use crate::stats::Summary;

/// The pair tests allowed, for each arm and besides. They cover all pairs of up to 16 leaders, and
/// all pairs of up to 160 arms.
const TESTS_PER_ARM: usize = 16;
const SPARE_TESTS: usize = 4_096;

/// A bound costs about as much as this many pair tests.
const TESTS_PER_BOUND: usize = 4;

/// The bits of a float that make a part in 16,000.
const EPSILON_BITS: u32 = 14;

/// The leaders and the challengers, each in order of doubt: a challenger's upper bound, or a
/// leader's lower bound negated. It is only a buffer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lineup([Vec<(f64, usize)>; 2]);

fn allowance(leaders: &[Summary], challengers: &[Summary]) -> usize {
    TESTS_PER_ARM * (leaders.len() + challengers.len()) + SPARE_TESTS
}

impl Lineup {
    /// Whether every leader passes against every challenger.
    pub(crate) fn all_pass(
        &mut self,
        test: &PairTest,
        leaders: &[Summary],
        challengers: &[Summary],
        epsilon: f64,
    ) -> bool {
        self.fill(test, leaders, challengers);
        self.count_close(epsilon) <= allowance(leaders, challengers)
            && (self.close_pairs(epsilon))
                .all(|(a, b)| test.margin(&leaders[a], &challengers[b], epsilon) >= 0.0)
    }

    /// The least epsilon at which [all pass](Self::all_pass), rounded up by a part in 10,000.
    pub(crate) fn least_epsilon(
        &mut self,
        test: &PairTest,
        leaders: &[Summary],
        challengers: &[Summary],
    ) -> f64 {
        self.fill(test, leaders, challengers);
        let allowance = allowance(leaders, challengers) as f64;
        let spare = |epsilon: f64| -> f64 { allowance - self.count_close(epsilon) as f64 };
        let floor = if spare(0.0) >= 0.0 {
            0.0
        } else {
            increasing_root(0.0, f64::INFINITY, spare)
        };
        if floor == f64::INFINITY {
            return floor;
        }
        let pairs = self.close_pairs(floor);
        least_epsilon_from(
            floor,
            test,
            pairs.map(|(a, b)| (&leaders[a], &challengers[b])),
        )
    }

    /// If bounds would cost more than testing all pairs, all pairs count as close.
    fn fill(&mut self, test: &PairTest, leaders: &[Summary], challengers: &[Summary]) {
        let pairs = leaders.len().saturating_mul(challengers.len());
        let needs_bounds = pairs > TESTS_PER_BOUND * (leaders.len() + challengers.len());
        let origin = leaders.first().map_or(0.0, Summary::mean);
        let variances = leaders.iter().chain(challengers).map(Summary::variance);
        let stand_in = variances.fold(0.0, f64::max).sqrt();
        let sides = Side::BOTH.into_iter().zip([leaders, challengers]);
        for (doubts, (side, arms)) in self.0.iter_mut().zip(sides) {
            let doubt = |arm: &Summary| -> f64 {
                if needs_bounds {
                    test.reach_alone(arm, side, stand_in) - side.signed(arm.mean_above(origin))
                } else {
                    f64::INFINITY
                }
            };
            doubts.clear();
            doubts.extend(arms.iter().map(doubt).zip(0..));
            doubts.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        }
    }

    /// Each leader, with the challengers whose bounds overlap its own by `epsilon` or more.
    fn close(&self, epsilon: f64) -> impl Iterator<Item = (usize, &[(f64, usize)])> + Clone {
        let [leaders, challengers] = &self.0;
        leaders
            .iter()
            .scan(challengers.len(), move |count, &(doubt, leader)| {
                while *count > 0 && doubt + challengers[*count - 1].0 < epsilon {
                    *count -= 1;
                }
                Some((leader, &challengers[..*count]))
            })
    }

    fn count_close(&self, epsilon: f64) -> usize {
        (self.close(epsilon)).fold(0, |sum, (_, close)| sum.saturating_add(close.len()))
    }

    fn close_pairs(&self, epsilon: f64) -> impl Iterator<Item = (usize, usize)> + Clone {
        (self.close(epsilon)).flat_map(|(a, close)| close.iter().map(move |&(_, b)| (a, b)))
    }
}

/// The least epsilon, from `floor` up, at which all of `pairs` pass.
fn least_epsilon_from<'a>(
    floor: f64,
    test: &PairTest,
    pairs: impl Iterator<Item = (&'a Summary, &'a Summary)> + Clone,
) -> f64 {
    const LARGEST: f64 = 4.0 * MAX_MAGNITUDE;
    // Starting from the pair that looks hardest leaves few others to search.
    let hardest = (pairs.clone())
        .map(|pair| (test.rough_epsilon(pair.0, pair.1), pair))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let mut epsilon = floor;
    for (leader, challenger) in hardest.map(|(_, pair)| pair).into_iter().chain(pairs) {
        // Written so that a NaN fails.
        let margin = |epsilon: f64| -> f64 { test.margin(leader, challenger, epsilon).max(-1.0) };
        if margin(epsilon) < 0.0 {
            if margin(LARGEST) < 0.0 {
                return f64::INFINITY;
            }
            epsilon = increasing_root_to(EPSILON_BITS, epsilon, LARGEST, margin);
        }
    }
    epsilon
}
