//! The level that a likelihood ratio must reach.

/// How large the log-likelihood ratio of a leader against a challenger has to be.
///
/// Below, the two arms have `a` and `b` rewards and all `n` arms have `t`. `L` is
/// ln(k (n - k) / delta) for the top `k`, so ln((n - 1) / delta) for the best arm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Threshold {
    /// The usual proven threshold for the model.
    ///
    /// For rewards in a range it is L + ln(2t) (Garivier and Kaufmann 2016, Theorem 10). For
    /// subgaussian rewards it is 2 C(L/2) + 2 ln(4 + ln a) + 2 ln(4 + ln b), where C(x) is a
    /// little over x + ln x (Kaufmann and Koolen 2021).
    #[default]
    Published,
    /// Proven too, and lower at practical counts.
    ///
    /// For rewards in a range it is L + ln(4 √(ab)). For subgaussian rewards it is
    /// (1 + 1/min(a, b)) (L + ln((1 + a)(1 + b)) / 2).
    Mixture,
    /// Proven, and far higher: n ln(2 (t² + t)) + x, where x ≥ n solves e^(n - x) (x/n)ⁿ = delta.
    ///
    /// This is Lemma 33.7 of Lattimore and Szepesvári (2020), which Algorithm 4 of Stephens
    /// (2022) uses. The factor 2 extends it from normal to subgaussian rewards. It treats rewards
    /// in a range as subgaussian.
    LattimoreSzepesvari,
    /// ln((1 + ln t) / delta), with **no guarantee** (Garivier and Kaufmann 2016, Section 6).
    Heuristic,
}

/// A [`Threshold`] with everything worked out that does not depend on the counts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct LevelCurve {
    growth: Growth,
    constant: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Growth {
    GarivierKaufmann,
    KaufmannKoolen,
    BetaMixture,
    NormalMixture,
    LattimoreSzepesvari { arms: f64 },
    Heuristic,
}

impl LevelCurve {
    /// For the `top` of `arms` arms. `has_range` says whether the ratio is the Bernoulli one.
    pub(super) fn new(
        threshold: Threshold,
        has_range: bool,
        delta: f64,
        (top, arms): (usize, usize),
    ) -> Self {
        let pairs = (top as f64 * arms.saturating_sub(top) as f64).max(1.0);
        let (per_pair, arms) = (pairs.ln() - delta.ln(), arms as f64);
        let (growth, constant) = match (threshold, has_range) {
            (Threshold::Published, true) => (Growth::GarivierKaufmann, per_pair),
            (Threshold::Published, false) => {
                (Growth::KaufmannKoolen, 2.0 * calibration(per_pair / 2.0))
            }
            (Threshold::Mixture, true) => (Growth::BetaMixture, per_pair),
            (Threshold::Mixture, false) => (Growth::NormalMixture, per_pair),
            (Threshold::LattimoreSzepesvari, _) => {
                let excess = |x: f64| -> f64 { x - arms - arms * (x / arms).ln() + delta.ln() };
                let root = crate::numeric::increasing_root(arms, f64::MAX, excess);
                (Growth::LattimoreSzepesvari { arms }, root)
            }
            (Threshold::Heuristic, _) => (Growth::Heuristic, -delta.ln()),
        };
        Self { growth, constant }
    }

    /// For arms with `a` and `b` rewards, of `total` in all. Each is at least 1.
    #[inline]
    pub(super) fn at(&self, a: f64, b: f64, total: f64) -> f64 {
        let constant = self.constant;
        match self.growth {
            Growth::GarivierKaufmann => constant + (2.0 * total).ln(),
            Growth::KaufmannKoolen => constant + 2.0 * ((4.0 + a.ln()) * (4.0 + b.ln())).ln(),
            Growth::BetaMixture => constant + 0.5 * (16.0 * a * b).ln(),
            Growth::NormalMixture => {
                (1.0 + 1.0 / a.min(b)) * (constant + 0.5 * ((1.0 + a) * (1.0 + b)).ln())
            }
            Growth::LattimoreSzepesvari { arms } => {
                constant + arms * (2.0 * total * (total + 1.0)).ln()
            }
            Growth::Heuristic => constant + (1.0 + total.ln()).ln(),
        }
    }

    /// A value that [`Self::at`] is never below.
    #[inline]
    pub(super) fn floor(&self) -> f64 {
        self.constant
    }
}

/// Kaufmann and Koolen's C(x) for normal rewards, a minimum over 1/2 < l < 1. Every l gives a
/// valid threshold, so an inexact search errs on the safe side.
fn calibration(x: f64) -> f64 {
    let bound = |ln_slack: f64| -> f64 {
        let l = 1.0 - ln_slack.exp();
        2.0 - 2.0 * (4.0 * l).ln() + (zeta_from_above(2.0 * l).ln() - ln_slack / 2.0 + x) / l
    };
    let (mut low, mut high) = (-9.0, -0.7);
    for _ in 0..14 {
        let middle = f64::midpoint(low, high);
        if bound(middle) < bound(middle + 1e-6) {
            high = middle;
        } else {
            low = middle;
        }
    }
    bound(low)
}

/// Riemann's zeta for 1 < s ≤ 2, at most 4e-5 too high, by the Euler-Maclaurin formula.
fn zeta_from_above(s: f64) -> f64 {
    let half = (-s).exp2();
    1.0 + half + 3_f64.powf(-s) + half * half * (4.0 / (s - 1.0) + 0.5 + s / 48.0)
}
