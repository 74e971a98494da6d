//! Bets on a pair of arms whose rewards have no range, under any drift at all.
//!
//! A reward that is `y` stakes on the winning side of a baseline multiplies the wealth by at
//! least `exp(y - penalty y^2)`, so a count, a mean and a variance bound the whole product.

use super::Reading;
use super::measurement::MEMORY;
use crate::evidence::{Cell, Dealing};
use crate::numeric::{increasing_root, log_add_exp, log_sum_exp};
use std::f64::consts::{LN_2, PI};

/// The penalties that make the bet fair.
pub(crate) const SUBGAUSSIAN_PENALTY: f64 = 0.5;
pub(crate) const NORMAL_PENALTY: f64 = 0.75;

/// The greatest curvature of `tanh`, which bounds what unlike shapes of noise can win.
pub(crate) const TANH_CURVATURE: f64 = 0.77;

/// Stakes are powers of 2. Their capital is a bell with this centre and half-width, in rungs:
/// about `1 / sigma` where that is known, and else about 1.
const SUBGAUSSIAN_RUNGS: (f64, f64) = (-4.0, 4.0);
const NORMAL_RUNGS: (f64, f64) = (-4.0, 12.0);

/// The rungs on each side of the best that are worth adding up.
const NEAR_RUNGS: i32 = 2;

/// With no earlier rewards, capital is spread over baselines: evenly up to this many stakes from
/// 0, and then nearly evenly over this many nats of their size.
const EVEN_BASELINES: f64 = 0.01;
const BASELINE_NATS: f64 = 6.0;

/// The most doublings from a standard error to a bound.
const DOUBLINGS: usize = 64;

/// One arm in one period, as seen from the baseline and signed so that higher wins.
#[derive(Clone, Copy, Debug)]
struct Showing {
    /// The count, thinned to what the arm with the lesser share would get.
    count: f64,
    squares: f64,
    /// The least and the greatest that the mean can be.
    excess: [f64; 2],
}

#[derive(Clone, Copy, Debug)]
struct Meeting {
    showings: [Showing; 2],
    /// The pair's pulls, times the lesser of its two shares of them.
    exposure: f64,
    /// The baseline, if it came from this period's own rewards and has to be paid for.
    hindsight: Option<f64>,
}

/// The periods that two arms shared, for bets that the first is ahead.
#[derive(Clone, Debug)]
pub(super) struct Matchup {
    meetings: Vec<Meeting>,
    sigma: Option<f64>,
}

impl Matchup {
    pub(super) fn new(reading: Reading<'_>, a: usize, b: usize) -> Self {
        let highest = reading.highest.unwrap_or(reading.lowest);
        let (mut meetings, mut recent) = (Vec::new(), None::<(f64, f64)>);
        let periods = reading.lowest.periods().zip(highest.periods());
        for (lowest, highest) in periods.take(reading.end).skip(reading.first) {
            let has_own_draws = lowest.dealing == Dealing::Independent;
            let ends = |arm: usize| -> Option<[&Cell; 2]> {
                has_own_draws.then_some([lowest.cell(arm)?, highest.cell(arm)?])
            };
            let (Some(a), Some(b)) = (ends(a), ends(b)) else {
                continue;
            };
            let lesser = a[0].share.min(b[0].share);
            let [of_a, of_b] = [a, b].map(|ends| ends[0].rewards.weight() * lesser / ends[0].share);
            let [mean_a, mean_b] =
                [a, b].map(|ends| ends[0].rewards.mean().midpoint(ends[1].rewards.mean()));
            let count = of_a + of_b;
            if count == 0.0 {
                continue;
            }
            let level = mean_a + (mean_b - mean_a) * (of_b / count);
            let (memory, baseline) = recent.unwrap_or((0.0, level));
            let showing = |ends: [&Cell; 2], count: f64, sign: f64| -> Showing {
                Showing {
                    count,
                    squares: ends[0].rewards.sum_of_squares() * lesser / ends[0].share,
                    excess: ends.map(|cell| sign * cell.rewards.mean_above(baseline)),
                }
            };
            let pulls = a[0].rewards.weight() + b[0].rewards.weight();
            meetings.push(Meeting {
                showings: [showing(a, of_a, 1.0), showing(b, of_b, -1.0)],
                exposure: pulls * lesser / (a[0].share + b[0].share),
                hindsight: recent.is_none().then_some(level),
            });
            let step = (level - baseline) * count / (memory + count);
            recent = Some(((memory + count).min(MEMORY), baseline + step));
        }
        Self {
            meetings,
            sigma: reading.model.sigma(),
        }
    }

    /// The log of an e-process against the gap being at most `gap` throughout.
    pub(super) fn log_evidence(&self, gap: f64) -> f64 {
        let (gain, cost) = self.coefficients(gap);
        let (unit, (centre, width)) = match self.sigma {
            Some(sigma) => (sigma, SUBGAUSSIAN_RUNGS),
            None => (1.0, NORMAL_RUNGS),
        };
        let best = (0.5 * gain / cost * unit).log2().round();
        if !best.is_finite() {
            return f64::NEG_INFINITY;
        }
        log_sum_exp((-NEAR_RUNGS..=NEAR_RUNGS).map(|offset| {
            let rung = best + f64::from(offset);
            let capital = 1.0 / ((PI * width + 1.0) * (1.0 + ((rung - centre) / width).powi(2)));
            let won =
                |meeting: &Meeting| -> f64 { self.winnings(meeting, rung.exp2() / unit, gap) };
            capital.ln() + self.meetings.iter().map(won).sum::<f64>()
        }))
    }

    /// A gap against which the evidence reaches `threshold` nats, and which is nearly the greatest.
    pub(super) fn lower_bound(&self, threshold: f64) -> f64 {
        let count: f64 = (self.meetings.iter().flat_map(|meeting| meeting.showings))
            .map(|showing| showing.count)
            .sum();
        let estimate = 2.0 * self.coefficients(0.0).0 / count;
        let error = self.coefficients(estimate).1.sqrt() / count;
        let surplus = |reach: f64| -> f64 { self.log_evidence(estimate - reach) - threshold };
        let least = error.max(f64::EPSILON * estimate.abs());
        let reaches = std::iter::successors(Some(least), |reach| Some(2.0 * reach));
        let passing = reaches.take(DOUBLINGS).find(|&reach| surplus(reach) >= 0.0);
        passing.map_or(f64::NEG_INFINITY, |reach| {
            estimate - increasing_root(0.5 * reach, reach, surplus)
        })
    }

    /// Roughly, the log of the wealth is `gain stake - cost stake^2`.
    fn coefficients(&self, gap: f64) -> (f64, f64) {
        let (mut gain, mut cost) = (0.0, 0.0);
        for meeting in &self.meetings {
            cost += self.shape_cost(meeting);
            for showing in &meeting.showings {
                let excess = showing.excess[0].min(showing.excess[1]) - 0.5 * gap;
                gain += showing.count * excess;
                cost += self.penalty() * (showing.squares + showing.count * excess * excess);
            }
        }
        (gain, cost)
    }

    /// A lower bound on the log of what one `stake` wins in one meeting.
    fn winnings(&self, meeting: &Meeting, stake: f64, gap: f64) -> f64 {
        let penalty = self.penalty();
        let mut won = -stake * (stake * self.shape_cost(meeting));
        for showing in &meeting.showings {
            let [first, second] = showing.excess.map(|excess| {
                let y = stake * (excess - 0.5 * gap);
                y - penalty * y * y
            });
            won += showing.count * first.min(second) - penalty * stake * (stake * showing.squares);
        }
        let Some(baseline) = meeting.hindsight else {
            return won;
        };
        // Within `reach` stakes of this baseline, the winnings average a third of a nat less.
        let reach =
            1.0 / (penalty * (meeting.showings[0].count + meeting.showings[1].count)).sqrt();
        let size = EVEN_BASELINES + stake * baseline.abs() + reach;
        let thinning = (1.0 + (size / EVEN_BASELINES).ln() / BASELINE_NATS).powi(2);
        let capital = reach / (BASELINE_NATS * size * thinning);
        // Half of the capital sits the meeting out.
        log_add_exp(0.0, capital.ln() + won - 1.0 / 3.0) - LN_2
    }

    fn penalty(&self) -> f64 {
        self.sigma.map_or(NORMAL_PENALTY, |_| SUBGAUSSIAN_PENALTY)
    }

    /// What is paid, for each squared stake, because subgaussian arms may differ in shape.
    fn shape_cost(&self, meeting: &Meeting) -> f64 {
        self.sigma.map_or(0.0, |sigma| {
            TANH_CURVATURE * sigma * sigma * meeting.exposure
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected wealth after one pull of two arms of one `mean`, of which the first has this
    /// `share`. Each arm's noise is a list of values and their chances.
    fn expected(sigma: Option<f64>, share: f64, mean: f64, noises: [&[(f64, f64)]; 2]) -> f64 {
        let (lesser, meetings) = (share.min(1.0 - share), Vec::new());
        let matchup = Matchup { meetings, sigma };
        let side = |(share, sign, noise): (f64, f64, &[(f64, f64)])| -> f64 {
            let wealth = |&(noise, chance): &(f64, f64)| -> f64 {
                let showing = |count: f64| -> Showing {
                    Showing {
                        count,
                        squares: 0.0,
                        excess: [sign * (mean + noise); 2],
                    }
                };
                let meeting = Meeting {
                    showings: [showing(lesser / share), showing(0.0)],
                    exposure: lesser,
                    hindsight: None,
                };
                chance * matchup.winnings(&meeting, 1.0, 0.0).exp()
            };
            share * noise.iter().map(wealth).sum::<f64>()
        };
        side((share, 1.0, noises[0])) + side((1.0 - share, -1.0, noises[1]))
    }

    /// The greatest of [`expected`] over shares, means and pairs of `noises`.
    fn greatest(sigma: Option<f64>, noises: &[Vec<(f64, f64)>]) -> f64 {
        let mut greatest = 0.0f64;
        for (share, step) in [0.5, 0.1]
            .into_iter()
            .flat_map(|share| (-20..=20).map(move |step| (share, step)))
        {
            for (a, b) in noises
                .iter()
                .flat_map(|a| noises.iter().map(move |b| (a, b)))
            {
                greatest = greatest.max(expected(sigma, share, 0.07 * f64::from(step), [a, b]));
            }
        }
        greatest
    }

    #[test]
    fn the_bet_is_fair_to_normal_arms_of_any_variances() {
        let density = |z: f64| -> f64 { (-0.5 * z * z).exp() / (2.0 * PI).sqrt() };
        let normal = |deviation: f64| -> Vec<(f64, f64)> {
            let points = (-80..=80).map(|step| 0.1 * f64::from(step));
            points.map(|z| (deviation * z, 0.1 * density(z))).collect()
        };
        let noises = [0.0, 0.3, 0.6, 1.0, 1.7, 3.0].map(normal);
        assert!((0.999..1.0 + 1e-9).contains(&greatest(None, &noises)));
        // A sigma of 0 has the smaller penalty, and pays nothing for shape.
        assert!(greatest(Some(0.0), &noises) > 1.05);
    }

    #[test]
    fn the_bet_is_fair_to_subgaussian_arms_of_any_shapes() {
        for sigma in [0.1, 0.5, 1.0] {
            let coin = |chance: f64| -> Vec<(f64, f64)> {
                let width = sigma / (chance * (1.0 - chance)).sqrt();
                vec![
                    ((1.0 - chance) * width, chance),
                    (-chance * width, 1.0 - chance),
                ]
            };
            let noises = [vec![(0.0, 1.0)], coin(0.5), coin(0.1), coin(0.9)];
            assert!(greatest(Some(sigma), &noises) <= 1.0);
            assert!(greatest(Some(0.0), &noises) > 1.0);
        }
    }
}
