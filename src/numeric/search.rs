//! Searches along a monotone function.

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// The least float in `(low, high]` at which the increasing `f` is not negative, or else `high`.
///
/// It bisects the floats themselves, so 64 calls give full precision at any scale. The ends are
/// never evaluated, and may be infinite.
pub(crate) fn increasing_root(low: f64, high: f64, f: impl FnMut(f64) -> f64) -> f64 {
    increasing_root_to(FRACTION_BITS, low, high, f)
}

/// [`increasing_root`], rounded up by at most a part in 2^`bits`.
pub(crate) fn increasing_root_to(
    bits: u32,
    low: f64,
    high: f64,
    mut f: impl FnMut(f64) -> f64,
) -> f64 {
    // Its own inverse: maps a float's bits to an integer in the same order, and back.
    let reorder = |bits: i64| -> i64 { bits ^ ((bits >> 63) & i64::MAX) };
    let float = |rank: i64| -> f64 { f64::from_bits(reorder(rank) as u64) };
    let [mut low, mut high] = [low, high].map(|end| reorder(end.to_bits() as i64));
    while low.saturating_add(1 << (FRACTION_BITS - bits)) < high {
        let middle = low.midpoint(high);
        if f(float(middle)) < 0.0 {
            low = middle;
        } else {
            high = middle;
        }
    }
    float(high)
}

/// The least integer in `1..=limit` that satisfies `holds`, which must stay true once it is true.
pub(crate) fn first_integer(limit: u64, mut holds: impl FnMut(u64) -> bool) -> Option<u64> {
    let (mut low, mut high) = (0, 1);
    while !holds(high) {
        if high >= limit {
            return None;
        }
        (low, high) = (high, high.saturating_mul(2).min(limit));
    }
    while high - low > 1 {
        let middle = low.midpoint(high);
        if holds(middle) {
            high = middle;
        } else {
            low = middle;
        }
    }
    (high <= limit).then_some(high)
}
