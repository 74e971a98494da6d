//! Upper bounds on a mean, from bets on values that are drawn without replacement.
//!
//! Values are in units of the width of the scores' range. `docs/proofs/shared-examples.md` has
//! the lemma.

/// The most of its money that an account risks on one value.
const BOLDEST: f64 = 0.8;

/// The variance that is assumed before any value is seen.
const PRIOR_VARIANCE: f64 = 0.1;

/// The number of values that it counts for.
const VARIANCE_WEIGHT: f64 = 6.0;

/// An account starts as if it had seen this many values on its target, since early leads mislead.
const MEAN_WEIGHT: f64 = 30.0;

/// The expectation of the next value, as `scale * mean + offset` for the unknown mean of all.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Expectation {
    pub scale: f64,
    pub offset: f64,
}

impl Expectation {
    /// After `seen` values that add up to `sum`, out of `size` or of an endless population.
    #[inline]
    pub(crate) fn after(seen: usize, sum: f64, size: Option<usize>) -> Self {
        let (scale, offset) = size.map_or((1.0, 0.0), |size| {
            let left = size.saturating_sub(seen).max(1) as f64;
            (size as f64 / left, -sum / left)
        });
        Self { scale, offset }
    }

    #[inline]
    pub(crate) fn at(&self, mean: f64) -> f64 {
        self.scale * mean + self.offset
    }
}

/// What the past says of the next value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forecast {
    pub mean: f64,
    pub variance: f64,
    /// The variance of `mean`. A bet assumes an edge of at least its root.
    pub error: f64,
    /// The greatest that the value can be.
    pub most: f64,
}

/// A bet that the next value falls below `line`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RowBet {
    pub line: f64,
    pub stake: f64,
}

impl Forecast {
    /// About the fastest way to rule out a mean of `target`, or with none to narrow the bound.
    #[inline]
    pub(crate) fn bet(&self, expectation: Expectation, target: Option<f64>) -> RowBet {
        let error = (self.error * expectation.scale).sqrt();
        let wanted = target.map_or(0.0, |target| expectation.at(target) - self.mean);
        let edge = wanted.max(error).max(f64::EPSILON);
        let line = match target {
            Some(target) => expectation.at(target).max(self.mean),
            None => self.mean + edge,
        };
        let line = line.min(self.most);
        let kelly = edge / (self.variance + edge * edge);
        let stake = kelly.min(BOLDEST / (self.most - line));
        RowBet { line, stake }
    }
}

/// The logarithm of a bettor's wealth, which is linear in the mean that is tested.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct LogWealth {
    pub intercept: f64,
    pub slope: f64,
}

impl LogWealth {
    #[inline]
    pub(crate) fn settle(&mut self, bet: RowBet, expectation: Expectation, value: f64) {
        let RowBet { line, stake } = bet;
        let winnings = libm::log(1.0 + stake * (line - value));
        self.intercept += winnings + stake * (expectation.offset - line);
        self.slope += stake * expectation.scale;
    }

    /// The logarithm of the wealth won against a mean of `mean` or more.
    #[inline]
    pub(crate) fn evidence(&self, mean: f64) -> f64 {
        self.intercept + self.slope * mean
    }

    /// The least mean against which the evidence reaches a positive `threshold`.
    #[inline]
    pub(crate) fn ceiling(&self, threshold: f64) -> f64 {
        (threshold - self.intercept) / self.slope
    }

    pub(crate) fn is_intact(&self) -> bool {
        self.intercept.is_finite() && self.slope.is_finite() && self.slope >= 0.0
    }
}

/// A [`LogWealth`] on the mean of one list of values, with stakes from that list's own past.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct RowAccount {
    pub bound: LogWealth,
    pub seen: usize,
    sum: f64,
    squares: f64,
}

impl RowAccount {
    /// An account that keeps the winnings of `bound`, at the start of another list.
    pub(crate) fn carrying(bound: LogWealth) -> Self {
        Self {
            bound,
            ..Self::default()
        }
    }

    /// Bets on the next `value`, which is at most `most`, of a list of `size`.
    #[inline]
    pub(crate) fn bet(&mut self, value: f64, most: f64, size: Option<usize>, target: Option<f64>) {
        // Nothing tells which way the first value leans.
        if self.seen > 0 {
            let (seen, own_mean) = (self.seen as f64, self.sum / self.seen as f64);
            let spread = (self.squares - self.sum * own_mean).max(0.0);
            let variance = (spread + VARIANCE_WEIGHT * PRIOR_VARIANCE) / (seen + VARIANCE_WEIGHT);
            let weight = seen + MEAN_WEIGHT;
            let forecast = Forecast {
                mean: (self.sum + MEAN_WEIGHT * target.unwrap_or(own_mean)) / weight,
                variance,
                error: variance / weight,
                most,
            };
            let expectation = Expectation::after(self.seen, self.sum, size);
            let bet = forecast.bet(expectation, target);
            self.bound.settle(bet, expectation, value);
        }
        self.pass(value);
    }

    /// Takes note of the next `value` without a bet.
    #[inline]
    pub(crate) fn pass(&mut self, value: f64) {
        self.seen += 1;
        self.sum += value;
        self.squares += value * value;
    }

    #[cfg(feature = "serde")]
    pub(crate) fn is_intact(&self) -> bool {
        let reach = 2.0 * self.seen as f64;
        self.bound.is_intact() && self.sum.abs() <= reach && (0.0..=reach).contains(&self.squares)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean wealth at the end, over every order of `values`, against a mean of `tested`.
    fn expected(account: RowAccount, values: &[f64], size: usize, tested: f64) -> f64 {
        if values.is_empty() {
            return account.bound.evidence(tested).exp();
        }
        let after = |next: usize| -> f64 {
            let (mut account, mut rest) = (account, values.to_vec());
            account.bet(rest.swap_remove(next), 1.0, Some(size), Some(0.0));
            expected(account, &rest, size, tested)
        };
        (0..values.len()).map(after).sum::<f64>() / values.len() as f64
    }

    #[test]
    fn bets_are_at_best_fair_against_the_true_mean() {
        for values in [
            [1.0, -0.9, 0.3, 0.1, -0.5, 0.0],
            [1.0, -0.2, -0.2, -0.2, -0.2, -0.2],
            [-1.0, -1.0, 0.0, 0.5, 0.0, 0.0],
        ] {
            let mean = values.iter().sum::<f64>() / 6.0;
            let wealth =
                |tested: f64| -> f64 { expected(RowAccount::default(), &values, 6, tested) };
            assert!(wealth(mean) <= 1.0 + 1e-12, "{}", wealth(mean));
            assert!(wealth(mean + 0.1) > 1.0, "{}", wealth(mean + 0.1));
        }
    }
}
