//! A mixture of bets whose stakes halve from rung to rung.

/// Enough rungs for any number of pulls.
pub(super) const RUNGS: usize = 40;

/// About this many rungs share the capital evenly, and each later one gets less.
const EVEN_RUNGS: f64 = 6.0;

/// The sum of `1 / (1 + (rung / EVEN_RUNGS)^3)` over all rungs, rounded up.
const TOTAL_CAPITAL: f64 = 7.76;

/// The nats above a threshold at which the search for a bound is content.
const TOLERANCE: f64 = 1e-6;

/// One stake, and what it has won against the claim that the quantity measured is 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rung {
    pub stake: f64,
    pub log_wealth: f64,
}

/// The rungs from the `top` stake down, each with its starting capital.
pub(super) fn rungs(top: f64) -> impl Iterator<Item = Rung> + Clone {
    (0..RUNGS).map(move |rung| Rung {
        stake: top / (1u64 << rung) as f64,
        log_wealth: -(TOTAL_CAPITAL * (1.0 + (rung as f64 / EVEN_RUNGS).powi(3))).ln(),
    })
}

/// The value below which the evidence about a quantity, measured with this total `weight`, exceeds
/// `threshold` nats.
pub(super) fn lower_bound(rungs: &[Rung], weight: f64, threshold: f64) -> f64 {
    let alone = |rung: &Rung| -> f64 { (rung.log_wealth - threshold) / (rung.stake * weight) };
    let mut bound = rungs.iter().map(alone).fold(f64::NEG_INFINITY, f64::max);
    // The log of the evidence is convex and falls, so each of Newton's iterates is a valid bound.
    for _ in 0..RUNGS {
        let (mut total, mut slope) = (0.0, 0.0);
        for rung in rungs {
            let wealth = (rung.log_wealth - rung.stake * weight * bound - threshold).exp();
            total += wealth;
            slope += wealth * rung.stake * weight;
        }
        if !(total.is_finite() && total > 1.0 + TOLERANCE) {
            break;
        }
        bound += total.ln() * total / slope;
    }
    bound
}
