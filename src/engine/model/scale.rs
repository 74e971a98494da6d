//! Rewards in a unit of their own, so that the user's units decide nothing.

use crate::stats::Summary;

/// Standard values lose this many of their last bits, where a change of units leaves its rounding.
const DROPPED_BITS: u32 = 20;

/// Standard values stay within this, so that their squares are finite.
const LARGEST: f64 = 1e60;

/// Some rewards of one arm, in standard units.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moments {
    pub count: f64,
    pub mean: f64,
    /// The sum of the squared distances from the mean.
    pub squares: f64,
}

impl Moments {
    /// Adds the rewards of `other`, each less `level`.
    #[inline]
    pub fn absorb(&mut self, other: Self, level: f64) {
        let distance = other.mean - level - self.mean;
        let part = other.count / (self.count + other.count).max(1.0);
        self.squares += other.squares + distance * distance * self.count * part;
        self.mean += distance * part;
        self.count += other.count;
    }

    /// The degrees of freedom of `squares`.
    #[inline]
    pub fn freedom(self) -> f64 {
        larger(self.count - 1.0, 0.0)
    }
}

/// A change to standard units. It moves with any shift or rescaling of the rewards.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scale {
    /// A high reward, since it is the best arms that must be told apart.
    reference: f64,
    /// The reciprocal of the unit, or zero while all rewards are the same.
    per_unit: f64,
    unit: f64,
}

impl Scale {
    /// The rewards' own unit, measured from `origin`.
    pub(in crate::engine) fn from(origin: f64) -> Self {
        Self {
            reference: origin,
            ..Self::default()
        }
    }

    /// The same unit, with its zero moved to `position`.
    pub(super) fn moved_to(self, position: f64) -> Self {
        let reference = self.reward(position);
        Self { reference, ..self }
    }

    /// The scale that suits `rewards`, with the `reference` of any earlier ones.
    pub(super) fn of<'a>(
        rewards: impl Iterator<Item = &'a Summary> + Clone,
        earlier: Option<Self>,
    ) -> Self {
        let rewards = rewards.filter(|rewards| rewards.count() > 0);
        let origins = rewards.clone().map(Summary::origin);
        let reference = (earlier.map(|it| it.reference))
            .or_else(|| origins.reduce(larger))
            .unwrap_or_default();
        let reach = |rewards: &Summary| -> f64 {
            let distance = rewards.mean_above(reference).abs();
            let deviation = (rewards.sum_of_squares() / rewards.weight()).sqrt();
            larger(reference - rewards.origin(), larger(distance, deviation))
        };
        let unit = rewards.map(reach).fold(0.0, larger);
        Self {
            reference,
            per_unit: if unit.is_normal() { unit.recip() } else { 0.0 },
            unit,
        }
    }

    #[inline]
    pub fn is_set(self) -> bool {
        self.per_unit > 0.0
    }

    #[inline]
    pub(super) fn tally(self, rewards: &Summary) -> Moments {
        if rewards.count() == 0 {
            return Moments::default();
        }
        let per_unit = self.per_unit();
        Moments {
            count: rewards.weight(),
            mean: self.mean(rewards),
            squares: rounded(rewards.sum_of_squares() * per_unit * per_unit),
        }
    }

    #[inline]
    pub fn mean(self, rewards: &Summary) -> f64 {
        self.distance(rewards.mean_above(self.reference))
    }

    /// A difference of rewards, in standard units.
    #[inline]
    pub fn distance(self, distance: f64) -> f64 {
        if self.is_set() {
            rounded(distance * self.per_unit)
        } else {
            distance
        }
    }

    /// A reward, in standard units.
    #[inline]
    pub fn position(self, reward: f64) -> f64 {
        self.distance(reward - self.reference)
    }

    /// The reward at a standard `position`.
    #[inline]
    pub fn reward(self, position: f64) -> f64 {
        self.reference + self.restore(position)
    }

    /// A standard difference, in the units of the rewards.
    #[inline]
    pub fn restore(self, distance: f64) -> f64 {
        distance * if self.is_set() { self.unit } else { 1.0 }
    }

    #[inline]
    fn per_unit(self) -> f64 {
        if self.is_set() { self.per_unit } else { 1.0 }
    }
}

#[inline]
fn rounded(value: f64) -> f64 {
    let bits = smaller(larger(value, -LARGEST), LARGEST).to_bits();
    f64::from_bits((bits + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS << DROPPED_BITS)
}

/// One instruction, unlike `f64::max`. It is `b` if either is NaN.
#[inline]
pub(in crate::engine) fn larger<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// As [`larger`], for the lesser of the two.
#[inline]
pub(in crate::engine) fn smaller<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}
