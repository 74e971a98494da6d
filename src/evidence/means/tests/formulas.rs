//! The bets on rewards in a range against "In a range" of `docs/proofs/gaps.md`, reward by reward.

use super::super::bounded::Bets;
use super::super::measurement::{Leg, Measurement};
use crate::instance::Problem;
use crate::numeric::log_sum_exp;
use crate::stats::Summary;

const LOW: f64 = -2.0;
const HIGH: f64 = 3.0;

/// A period whose rewards are all at the ends of their range, so that summaries lose nothing.
#[derive(Clone, Copy, Debug)]
struct Step {
    /// For each arm, its rewards at the low end and at the high.
    counts: [[u64; 2]; 2],
    scales: [f64; 2],
    short: Option<usize>,
    is_predicted: bool,
    is_entangled: bool,
}

const PLAIN: Step = Step {
    counts: [[2, 4], [9, 5]],
    scales: [0.7, -0.3],
    short: None,
    is_predicted: false,
    is_entangled: false,
};

impl Step {
    fn ends(&self) -> [f64; 2] {
        [[LOW, HIGH], [LOW - HIGH, HIGH - LOW]][usize::from(self.is_predicted)]
    }

    fn rewards(&self, side: usize) -> Summary {
        let [mut rewards, rest] =
            [0, 1].map(|end| Summary::repeated(self.ends()[end], self.counts[side][end]));
        rewards.merge(&rest);
        rewards
    }

    fn weight(&self) -> f64 {
        0.7 * 0.3 * self.counts.as_flattened().iter().sum::<u64>() as f64
    }

    /// Two arms in a round bet twice the stake, and count by the square root.
    fn power(&self) -> f64 {
        1.0 + f64::from(self.is_entangled && !self.scales.contains(&0.0))
    }

    /// The baselines from which one reward of `side` loses at most nine tenths.
    fn safe(&self, side: usize, stake: f64) -> [f64; 2] {
        let ([low, high], scale) = (self.ends(), self.scales[side]);
        let reach = (0.9 / (self.power() * stake * scale.abs())).min(high - low);
        [[high - reach, high], [low, low + reach]][usize::from(scale > 0.0)]
    }

    /// The log of what `stake` wins on one arm, from the safe baseline nearest to `baseline`.
    fn won(&self, side: usize, stake: f64, baseline: f64) -> f64 {
        let (scale, mut counts) = (self.scales[side], self.counts[side]);
        if scale == 0.0 {
            return 0.0;
        }
        counts[usize::from(scale < 0.0)] += u64::from(self.short == Some(side));
        let [least, most] = self.safe(side, stake);
        let (baseline, power) = (baseline.clamp(least, most), self.power());
        let factors = (self.ends()).map(|end| (power * stake * scale * (end - baseline)).ln_1p());
        (counts[0] as f64 * factors[0] + counts[1] as f64 * factors[1]) / power
            + stake * self.weight() * scale.signum() * baseline
    }

    /// Each stake of the code, and what it wins from these `baselines`.
    fn play(&self, problem: Problem, baselines: Option<[[f64; 2]; 2]>) -> Vec<(f64, f64)> {
        let leg = |side: usize| Leg {
            rewards: self.rewards(side),
            baseline: baselines.map(|it| it[side]),
            scale: self.scales[side],
            is_short: self.short == Some(side),
        };
        let before = Bets::new(problem.setting().unwrap(), (LOW, HIGH), 1e4);
        let mut after = before.clone();
        after.add(&Measurement {
            legs: [0, 1].map(leg),
            weight: self.weight(),
            is_predicted: self.is_predicted,
            is_entangled: self.is_entangled,
        });
        assert!(before.rungs.len() > 4);
        (before.rungs.iter().zip(&after.rungs))
            .map(|(before, after)| (before.stake, after.log_wealth - before.log_wealth))
            .collect()
    }
}

#[test]
fn a_guided_bet_wins_what_the_worse_end_of_its_baseline_would() {
    for scales in [[0.7, -0.3], [0.0, -0.3], [0.0, 0.3], [1.6, 0.0]] {
        for (short, is_predicted, is_entangled) in [
            (None, false, false),
            (None, true, false),
            (None, false, true),
            (Some(0), false, false),
            (Some(1), true, true),
        ] {
            let step = Step {
                scales,
                short,
                is_predicted,
                is_entangled,
                ..PLAIN
            };
            for baselines in [[[0.75; 2], [-1.0; 2]], [[-9.0, 1.0], [-0.5, 9.0]]] {
                for (stake, won) in step.play(Problem::bounded(2, LOW, HIGH), Some(baselines)) {
                    let worse = |side: usize| -> f64 {
                        let ends = baselines[side].map(|it| step.won(side, stake, it));
                        ends[0].min(ends[1])
                    };
                    let loss = worse(0) + worse(1) - won;
                    assert!((-1e-12..1e-4).contains(&loss), "{step:?} {stake} {loss}");
                }
            }
        }
    }
}

#[test]
fn a_blind_bet_wins_a_little_less_than_its_mixture_over_baselines() {
    const SLICES: u32 = 400;
    let problem = Problem::bounded(2, LOW, HIGH);
    // With many rewards whose means are far from the three points, the even spread is most of it.
    for (counts, scales, is_entangled) in [
        (PLAIN.counts, PLAIN.scales, false),
        ([[200, 100], [550, 150]], PLAIN.scales, false),
        ([[60, 240], [200, 500]], PLAIN.scales, true),
        ([[60, 240], [200, 500]], [0.0, -0.3], false),
        ([[0, 0], [9, 5]], [0.7, 0.0], false),
    ] {
        let step = Step {
            counts,
            scales,
            is_entangled,
            ..PLAIN
        };
        for (problem, ends) in [(problem, [LOW, HIGH]), (problem.minimize(), [HIGH, LOW])] {
            for (stake, won) in step.play(problem, None) {
                let from =
                    |baseline: f64| step.won(0, stake, baseline) + step.won(1, stake, baseline);
                let [first, second] = [0, 1].map(|side| step.safe(side, stake));
                let (least, most) = (first[0].max(second[0]), first[1].min(second[1]));
                let slices = (0..SLICES).map(|slice| {
                    let place = (f64::from(slice) + 0.5) / f64::from(SLICES);
                    let place = if least < most { place } else { 0.5 };
                    (0.25 / f64::from(SLICES), least + place * (most - least))
                });
                let points = [(0.4, ends[0]), (0.25, LOW.midpoint(HIGH)), (0.1, ends[1])];
                let terms = slices
                    .chain(points)
                    .map(|(capital, it)| capital.ln() + from(it));
                let mixture = log_sum_exp(terms.collect::<Vec<_>>());
                let from_own_mean = |side: usize| step.won(side, stake, step.rewards(side).mean());
                let loss = mixture.min(from_own_mean(0) + from_own_mean(1)) - won;
                assert!((-1e-3..0.5).contains(&loss), "{step:?} {stake} {loss}");
            }
        }
    }
}
