//! Bets that one arm's total over all the examples is not far behind another's.

/// The number of stakes that a bettor's money is spread over.
const STAKES: usize = 8;

/// The boldest stake, as the ratio of the money bet to the money kept.
const BOLDEST_ODDS: f64 = 8.0;

/// The boldest stake is the best for every gap that is large beside its noise, so it gets more.
const BOLDEST_SHARE: f64 = 0.25;

/// The terms of every bet on one example.
pub(super) struct Terms {
    /// The fractions of their money that the bettors stake.
    stakes: [f64; STAKES],
    /// The width of the range of scores.
    width: f64,
    /// The examples left, this one included.
    left: f64,
    /// A margin for rounding in the totals.
    least_room: f64,
}

impl Terms {
    pub(super) fn new(examples: usize, seen: usize, width: f64) -> Self {
        let (examples, left) = (examples as f64, (examples - seen) as f64);
        // A gap that needs a more timid stake would not show before the examples ran out.
        let timid = 5.0 / examples.sqrt();
        let step = libm::pow(BOLDEST_ODDS / timid, 1.0 / (STAKES - 1) as f64);
        // A gap in the totals is ever more visible in the examples that are left.
        let mut odds = timid * examples / left / step;
        Self {
            stakes: std::array::from_fn(|_| {
                odds *= step;
                odds / (1.0 + odds)
            }),
            width,
            left,
            least_room: 1e-9 * examples * width,
        }
    }

    /// What a stake of 1 on an arm returns, if it beats its rival by `margin` on this example.
    ///
    /// The bet is fair if the arm loses the examples that are left by `deficit` in all, and
    /// unfavourable if by more.
    #[inline]
    fn payout(&self, margin: f64, deficit: f64) -> f64 {
        let room = (self.left * self.width - deficit).max(self.least_room);
        (self.width + margin) * self.left / room
    }
}

/// The money of one bettor for each stake. Unless the bets are favourable, it ever reaches 1
/// with a chance of at most what it started from.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Wealth([f64; STAKES]);

impl Wealth {
    pub(super) fn new(capital: f64) -> Self {
        let mut shares = [(1.0 - BOLDEST_SHARE) / (STAKES - 1) as f64; STAKES];
        shares[STAKES - 1] = BOLDEST_SHARE;
        Self(shares.map(|share| share * capital))
    }

    /// Settles a bet; see [`Terms::payout`].
    #[inline]
    pub(super) fn bet(&mut self, terms: &Terms, margin: f64, deficit: f64) {
        let gain = terms.payout(margin, deficit) - 1.0;
        for (money, stake) in self.0.iter_mut().zip(terms.stakes) {
            *money *= 1.0 + stake * gain;
        }
    }

    #[inline]
    pub(super) fn has_won(&self) -> bool {
        self.0.iter().sum::<f64>() >= 1.0
    }

    pub(super) fn is_intact(&self) -> bool {
        self.0.iter().all(|&money| money >= 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean wealth at the end, over every order of `margins`, of bets on equal totals.
    fn expected(wealth: Wealth, margins: &[f64], examples: usize, lead: f64) -> f64 {
        if margins.is_empty() {
            return wealth.0.iter().sum();
        }
        let terms = Terms::new(examples, examples - margins.len(), 4.0);
        let after = |next: usize| -> f64 {
            let (mut wealth, mut rest) = (wealth, margins.to_vec());
            let margin = rest.swap_remove(next);
            wealth.bet(&terms, margin, lead);
            expected(wealth, &rest, examples, lead + margin)
        };
        (0..margins.len()).map(after).sum::<f64>() / margins.len() as f64
    }

    #[test]
    fn bets_are_exactly_fair_between_arms_that_tie() {
        let mean =
            |margins: &[f64]| -> f64 { expected(Wealth::new(1.0), margins, margins.len(), 0.0) };
        assert!((mean(&[4.0, -3.5, 1.0, 0.5, -2.0, 0.0]) - 1.0).abs() < 1e-12);
        assert!(mean(&[4.0, -3.5, 1.0, 0.4, -2.0, 0.0]) < 0.99);
        assert!(mean(&[4.0, -3.5, 1.0, 0.6, -2.0, 0.0]) > 1.01);
        assert!(mean(&[4.0, -4.0, 4.0, -4.0]) <= 1.0);
    }
}
