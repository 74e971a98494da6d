//! The highest of n changing keys, in log n time a change.

use crate::algorithm::SearchRng;
use crate::error::{Result, require_intact};
use rand::Rng;

/// A tournament tree over one key for each arm. Ties go by lots that are drawn at each rebuild.
///
/// A node packs its winner's key, lot and arm into one integer, so that a match is a maximum
/// with no branch to mispredict. Node `i` has the children `2 i` and `2 i + 1`, and the leaves
/// are the second half.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Tournament {
    nodes: Vec<u128>,
}

impl Tournament {
    /// The key of an arm that should never win.
    pub(crate) const OUT: f64 = f64::NEG_INFINITY;

    /// Starts again with `key(arm)` for each of `arms` arms, at least one. No key may be NaN.
    pub(crate) fn rebuild(
        &mut self,
        arms: usize,
        rng: &mut SearchRng,
        key: impl FnMut(usize) -> f64,
    ) {
        for leaf in self.reset(arms) {
            *leaf |= u128::from(rng.next_u64() << 32);
        }
        self.rekey(key);
    }

    /// As [`Self::rebuild`], but ties go to the arm that is latest in `order`.
    pub(crate) fn rebuild_in_order(
        &mut self,
        arms: usize,
        order: &[usize],
        key: impl FnMut(usize) -> f64,
    ) {
        let leaves = self.reset(arms);
        for (place, &arm) in order.iter().enumerate() {
            leaves[arm] |= (place as u128) << 32;
        }
        self.rekey(key);
    }

    /// Makes room for a later rebuild with `arms` arms.
    pub(crate) fn reserve(&mut self, arms: usize) {
        self.nodes
            .reserve_exact((2 * arms).saturating_sub(self.nodes.len()));
    }

    /// Returns the leaves, which hold nothing but their arms.
    fn reset(&mut self, arms: usize) -> &mut [u128] {
        self.nodes.clear();
        self.nodes.reserve_exact(2 * arms);
        self.nodes.resize(arms, 0);
        self.nodes.extend((0..arms).map(|arm| arm as u128));
        &mut self.nodes[arms..]
    }

    /// The nearest key to `value` that keeps an arm above those that are out, even for NaN.
    #[inline]
    pub(crate) fn in_play(value: f64) -> f64 {
        if value > f64::MIN { value } else { f64::MIN }
    }

    /// Replaces every key in linear time, and keeps the lots.
    pub(crate) fn rekey(&mut self, mut key: impl FnMut(usize) -> f64) {
        let arms = self.arms();
        for (arm, leaf) in self.nodes[arms..].iter_mut().enumerate() {
            *leaf = with_key(*leaf, key(arm));
        }
        for node in (1..arms).rev() {
            self.nodes[node] = self.nodes[2 * node].max(self.nodes[2 * node + 1]);
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, arm: usize, key: f64) {
        let nodes = self.nodes.as_mut_slice();
        let mut node = nodes.len() / 2 + arm;
        let mut winner = with_key(nodes[node], key);
        nodes[node] = winner;
        while node > 1 {
            let rival = nodes[node ^ 1];
            winner = std::hint::select_unpredictable(rival > winner, rival, winner);
            node /= 2;
            nodes[node] = winner;
        }
    }

    /// The arm with the highest key, and that key.
    #[inline]
    pub(crate) fn winner(&self) -> (usize, f64) {
        unpack(self.nodes[1])
    }

    #[inline]
    pub(crate) fn key(&self, arm: usize) -> f64 {
        unpack(self.nodes[self.arms() + arm]).1
    }

    #[inline]
    /// None until it is built.
    pub(crate) fn arms(&self) -> usize {
        self.nodes.len() / 2
    }

    pub(crate) fn validate(&self, arms: usize) -> Result<()> {
        let nodes = &self.nodes;
        let intact = nodes.len() == 2 * arms
            && (0..arms).all(|arm| matches!(unpack(nodes[arms + arm]), (leaf, key) if leaf == arm && !key.is_nan()))
            && (1..arms).all(|node| nodes[node] == nodes[2 * node].max(nodes[2 * node + 1]));
        require_intact(intact, "an index of the arms is inconsistent")
    }

    /// As [`Self::validate`], and checks that the arms that are not out are those that `compete`.
    pub(crate) fn validate_field(
        &self,
        arms: usize,
        competes: impl Fn(usize) -> bool,
    ) -> Result<()> {
        self.validate(arms)?;
        let intact = (0..arms).all(|arm| (self.key(arm) != Self::OUT) == competes(arm));
        require_intact(intact, "an index holds the wrong arms")
    }
}

const SIGN: u64 = 1 << 63;

/// Flips a float's bits so that they order as unsigned integers do.
#[inline]
fn with_key(node: u128, key: f64) -> u128 {
    let bits = key.to_bits();
    let ordered = bits ^ ((bits as i64 >> 63) as u64 | SIGN);
    u128::from(ordered) << 64 | u128::from(node as u64)
}

#[inline]
fn unpack(node: u128) -> (usize, f64) {
    let ordered = (node >> 64) as u64;
    let bits = ordered ^ ((!ordered as i64 >> 63) as u64 | SIGN);
    (node as u32 as usize, f64::from_bits(bits))
}
