//! A normal approximation to a pair test. It guides searches and samplers, never a verdict.

/// How far apart two sample means have to be for a pair test to pass.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Demands {
    /// The nats of likelihood ratio that the two arms need together.
    pub(crate) level: f64,
    /// The standard errors that those nats stand for.
    together: f64,
    /// How they are split between leader and challenger once the leader's evidence suffices
    /// alone, and once the challenger's does.
    leader_alone: (f64, f64),
    challenger_alone: (f64, f64),
}

impl Demands {
    /// From the nats that suffice from the leader alone, the challenger alone, or both together.
    pub(super) fn new(leader: f64, challenger: f64, level: f64) -> Self {
        let level = level.min(leader + challenger);
        let split = |alone: f64| -> (f64, f64) {
            (
                (2.0 * alone.min(level)).sqrt(),
                (2.0 * (level - alone).max(0.0)).sqrt(),
            )
        };
        let (most, rest) = split(challenger);
        Self {
            level,
            together: (2.0 * level).sqrt(),
            leader_alone: split(leader),
            challenger_alone: (rest, most),
        }
    }

    /// The demands of a test that needs `nats` fewer, alone or together.
    pub(super) fn less(self, nats: f64) -> Self {
        let alone = |errors: f64| -> f64 { 0.5 * errors * errors - nats };
        let (leader, challenger) = (self.leader_alone.0, self.challenger_alone.1);
        Self::new(alone(leader), alone(challenger), self.level - nats)
    }

    /// For a plain threshold on the likelihood ratio.
    pub(crate) fn even(level: f64) -> Self {
        Self::new(level, level, level)
    }

    /// The widest gap that fails the test if the means have these standard errors, and the
    /// leader's share of it.
    #[inline]
    pub(crate) fn widest_gap(&self, leader: f64, challenger: f64) -> (f64, f64) {
        let (own, other) =
            if leader * self.challenger_alone.1 < challenger * self.challenger_alone.0 {
                self.challenger_alone
            } else if leader * self.leader_alone.1 > challenger * self.leader_alone.0 {
                self.leader_alone
            } else {
                let variance = leader * leader + challenger * challenger;
                return (self.together * variance.sqrt(), leader * leader / variance);
            };
        let gap = own * leader + other * challenger;
        (gap, own * leader / gap)
    }
}
