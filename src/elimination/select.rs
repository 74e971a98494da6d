//! Keeping the highest scores, with ties broken at random, in linear time.

use crate::algorithm::SearchRng;
use rand::Rng;
use std::array::from_fn;

/// Up to here, comparing all pairs without a branch beats partitioning.
const MOST_FOR_ALL_PAIRS: usize = 32;

/// Makes `scratch` large enough for [`keep_highest`] on this many items.
#[inline]
pub(super) fn reserve(scratch: &mut Vec<f64>, items: usize) {
    if items > MOST_FOR_ALL_PAIRS {
        scratch.clear();
        scratch.reserve(items);
    }
}

/// Shrinks `items` to the `keep` (at least 1) of highest score, in their old order. No score
/// may be NaN.
#[inline]
pub(super) fn keep_highest<T: Copy>(
    items: &mut Vec<T>,
    keep: usize,
    score: impl Fn(&T) -> f64,
    scratch: &mut Vec<f64>,
    rng: &mut SearchRng,
) {
    if items.len() <= keep {
        return;
    }
    let cutoff = if items.len() <= MOST_FOR_ALL_PAIRS {
        let mut scores = [f64::INFINITY; MOST_FOR_ALL_PAIRS];
        scores
            .iter_mut()
            .zip(&*items)
            .for_each(|(slot, item)| *slot = score(item));
        cutoff_by_counting(&scores, items.len(), keep)
    } else {
        scratch.clear();
        scratch.extend(items.iter().map(&score));
        *scratch
            .select_nth_unstable_by(keep - 1, |a, b| b.total_cmp(a))
            .1
    };

    let (mut vacancies, mut tied) = (keep as u64, 0);
    for item in &*items {
        vacancies -= u64::from(score(item) > cutoff);
        tied += u64::from(score(item) == cutoff);
    }
    // Each tied item takes a vacancy with the chance vacancies / tied, which makes all subsets
    // equally likely. Drawing for every item costs less than a branch on the tie.
    let mut kept = 0;
    let slots = items.as_mut_slice();
    for index in 0..slots.len() {
        let item = slots[index];
        let is_tied = score(&item) == cutoff;
        let lot = ((u128::from(rng.next_u64()) * u128::from(tied)) >> 64) as u64;
        let wins_tie = is_tied & (lot < vacancies);
        tied -= u64::from(is_tied);
        vacancies -= u64::from(wins_tie);
        slots[kept] = item;
        kept += usize::from((score(&item) > cutoff) | wins_tie);
    }
    items.truncate(keep);
}

/// The `keep`-th highest of the first `count` scores: the least that has fewer than `keep`
/// above it. The other scores are infinite. Written in lanes so that it compiles to vector code.
#[inline]
fn cutoff_by_counting(scores: &[f64; MOST_FOR_ALL_PAIRS], count: usize, keep: usize) -> f64 {
    const LANES: usize = 4;
    let lesser = |a: f64, b: f64| -> f64 { if b < a { b } else { a } };
    let mut cutoffs = [f64::INFINITY; LANES];
    for lanes in &scores.as_chunks::<LANES>().0[..count.div_ceil(LANES)] {
        let mut room = [keep as i64 - 1; LANES];
        for &other in &scores[..count] {
            room = from_fn(|lane| room[lane] - i64::from(other > lanes[lane]));
        }
        // A score with no room left becomes NaN, which `lesser` passes over.
        let candidate = |lane: usize| -> f64 {
            f64::from_bits(lanes[lane].to_bits() | (room[lane] >> 63) as u64)
        };
        cutoffs = from_fn(|lane| lesser(cutoffs[lane], candidate(lane)));
    }
    cutoffs.into_iter().fold(f64::INFINITY, lesser)
}
