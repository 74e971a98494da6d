//! The fast code against slow, direct versions of the formulas in `docs/proofs`.

use crate::support::{cases, rng};
use bestarm::confidence::{Certifier, ConfidenceSequence};
use bestarm::{RewardModel, Summary};
use proptest::prelude::*;
use rand::RngExt;

const UNIT: RewardModel = RewardModel::Bounded {
    low: 0.0,
    high: 1.0,
};
const NORMAL: RewardModel = RewardModel::SubGaussian { sigma: 1.0 };
const MODELS: [RewardModel; 4] = [RewardModel::BINARY, UNIT, NORMAL, RewardModel::Gaussian];
const RUNGS: std::ops::Range<i32> = -24..24;

struct Mixture {
    model: RewardModel,
    step: f64,
}

impl Mixture {
    fn new(model: RewardModel, log_level: f64) -> Self {
        Self {
            model,
            step: 1.7 / (log_level + 3.0).sqrt(),
        }
    }

    fn weight(&self, rung: i32, centre: f64, width: f64) -> f64 {
        let below = |edge: f64| {
            let u = edge * self.step - centre;
            0.5 + 0.5 * u / u.hypot(width)
        };
        below(f64::from(rung) + 0.5) - below(f64::from(rung) - 0.5)
    }

    fn weights(&self) -> Vec<f64> {
        let (typical, width): (f64, f64) = match self.model {
            RewardModel::TwoValued { .. } => (0.25, 2.0),
            RewardModel::Bounded { .. } => (0.5, 2.6),
            _ => (0.15, 2.2),
        };
        RUNGS
            .map(|rung| self.weight(rung, typical.ln(), width))
            .collect()
    }

    /// Each rung's wealth against a mean of `x` or less; if not `above`, of `x` or more.
    fn wealths(&self, arm: &Summary, x: f64, above: bool) -> Vec<f64> {
        let (n, squares) = (arm.count() as f64, arm.sum_of_squares());
        let (m, x) = if above {
            (arm.mean(), x)
        } else {
            (1.0 - arm.mean(), 1.0 - x)
        };
        let log_wealth = |s: f64| match self.model {
            RewardModel::TwoValued { .. } => {
                let s = s.min(60.0);
                n * (s * m - (1.0 - x + x * s.exp()).ln())
            }
            RewardModel::Bounded { .. } => {
                let c = m + squares / (n * m);
                n * m / c * (1.0 + s * c).ln() - n * (1.0 + s * x).ln()
            }
            RewardModel::SubGaussian { .. } => n * s * (m - x) - n * s * s / 2.0,
            _ => {
                let (d, g) = ((m - x).max(0.0), 1.0 + n * s * s);
                let ratio = (squares + n * d * d) / (squares + n * d * d / g);
                let t = (n * (ratio - 1.0)).sqrt();
                n / 2.0 * ratio.ln() - g.ln() / 2.0 + (1.0 + t / (2.0 + t * t).sqrt()).ln()
            }
        };
        RUNGS
            .map(|rung| {
                log_wealth((f64::from(rung) * self.step).exp())
                    .min(300.0)
                    .exp()
            })
            .collect()
    }

    fn evidence(&self, wealths: &[f64]) -> f64 {
        self.weights()
            .iter()
            .zip(wealths)
            .map(|(weight, wealth)| weight * wealth)
            .sum()
    }
}

/// The logarithm of a pair's least statistic over what it has to reach.
fn surplus(
    model: RewardModel,
    pair: &[Summary; 2],
    (delta, epsilon): (f64, f64),
    (good, bad): (f64, f64),
    separate: bool,
) -> f64 {
    let mixture = Mixture::new(model, -delta.ln());
    let weights = mixture.weights();
    let tie = |offset| {
        mixture.weight(
            offset,
            0.2 * (bad / good).ln(),
            0.2 + 0.15 * (bad * good).ln(),
        )
    };
    let ties: Vec<f64> = (-48..48).map(tie).collect();
    let y = (0..50).fold(1.0 / delta, |y, _| (1.0 + y.ln()) / delta);
    let statistic = |x: f64| {
        let (a, b) = (
            mixture.wealths(&pair[0], x - epsilon, true),
            mixture.wealths(&pair[1], x, false),
        );
        let (leader, challenger) = (mixture.evidence(&a) / bad, mixture.evidence(&b) / good);
        if separate {
            return leader.max(1.0) * challenger.max(1.0) / y;
        }
        let row = |j: usize| {
            weights[j] * b[j] * (0..a.len()).map(|i| ties[48 + j - i] * a[i]).sum::<f64>()
        };
        let tied = (0..b.len()).map(row).sum::<f64>() / (good * bad);
        let (u, v) = (0.01 + 0.18 * good.ln(), 0.01 + 0.18 * bad.ln());
        delta * (u * leader + v * challenger + 0.75 * tied + 0.25 * leader * challenger)
            / (1.0 + u + v)
    };
    let (mut low, mut high) = (pair[1].mean() - 0.3, pair[0].mean() + epsilon + 0.3);
    if model.range().is_some() {
        (low, high) = (low.max(epsilon), high.min(1.0));
    }
    let mut least = (f64::INFINITY, low);
    for _ in 0..4 {
        let spacing = (high - low) / 16.0;
        let points = (0..=16).map(|point| low + spacing * f64::from(point));
        least = points
            .map(|x| (statistic(x), x))
            .fold(least, |a, b| if b.0 < a.0 { b } else { a });
        (low, high) = (low.max(least.1 - spacing), high.min(least.1 + spacing));
    }
    least.0.ln()
}

/// Totals with about this mean, and this share of the largest variance that a range allows.
fn totals(model: RewardModel, count: u64, mean: f64, spread: f64) -> Summary {
    if model == RewardModel::BINARY {
        Summary::binary((mean * count as f64) as u64, count).unwrap()
    } else {
        Summary::new(count, mean, spread * mean * (1.0 - mean)).unwrap()
    }
}

fn arm() -> impl Strategy<Value = (u64, f64, f64)> {
    (
        (3.0..9.0).prop_map(|log: f64| log.exp() as u64),
        0.05..0.95,
        0.05..0.95,
    )
}

proptest! {
    #![proptest_config(cases(300))]

    /// The code may understate the evidence a little, and may never overstate it.
    #[test]
    fn the_least_epsilon_is_where_the_statistic_crosses(
        model in 0..4_usize,
        (leader, challenger) in (arm(), arm()),
        (good, bad) in (1..4_usize, 1..40_usize),
        delta in prop::sample::select(vec![0.2, 0.01, 1e-6]),
        per_arm_order: bool,
    ) {
        let model = MODELS[model];
        let challenger = (challenger.0, challenger.1.max(leader.1 - 0.03), challenger.2);
        let pair = [leader, challenger].map(|(count, mean, spread)| totals(model, count, mean, spread));
        let arms: Vec<Summary> = (0..good + bad).map(|arm| pair[usize::from(arm >= good)]).collect();
        let certifier = Certifier::new(model, delta);
        let certifier = if per_arm_order { certifier.per_arm_order() } else { certifier };
        let epsilon = certifier.least_epsilon(&arms, &Vec::from_iter(0..good)).unwrap();
        if model.range().is_none() || epsilon < 0.999 {
            let separate = per_arm_order || model == RewardModel::Gaussian;
            let surplus = surplus(model, &pair, (delta, epsilon), (good as f64, bad as f64), separate);
            prop_assert!(surplus > -1e-6, "certified {surplus} nats early");
            prop_assert!(epsilon == 0.0 || surplus < 1.5, "certified {surplus} nats late");
        }
    }

    #[test]
    fn an_interval_ends_where_the_evidence_crosses(
        model in 0..4_usize,
        (count, mean, spread) in arm(),
        delta in prop::sample::select(vec![0.2, 0.01, 1e-6]),
    ) {
        let (model, level) = (MODELS[model], (2.0_f64 / delta).ln());
        let (arm, mixture) = (totals(model, count, mean, spread), Mixture::new(model, level));
        let interval = model.interval(&arm, delta).unwrap();
        for (end, above) in [(interval.low, true), (interval.high, false)] {
            let surplus = mixture.evidence(&mixture.wealths(&arm, end, above)).ln() - level;
            prop_assert!(surplus > -1e-6 || end == 0.0 || end == 1.0, "{surplus} nats too narrow");
            prop_assert!(surplus < 1.2, "{surplus} nats too wide");
        }
    }
}

/// At a tiny delta the rungs that the code leaves out hold next to nothing, so it has to agree
/// closely with the page. With an unknown variance the wealth is spread over more rungs.
#[test]
fn strong_evidence_is_hardly_understated() {
    for (model, (good, bad)) in MODELS
        .into_iter()
        .flat_map(|model| [(model, (1, 30)), (model, (3, 2))])
    {
        let pair = [
            totals(model, 9_000, 0.5, 0.8),
            totals(model, 6_000, 0.48, 0.8),
        ];
        let arms = [vec![pair[0]; good], vec![pair[1]; bad]].concat();
        let joint = Certifier::new(model, 1e-20);
        for (certifier, separate) in [
            (joint, model == RewardModel::Gaussian),
            (joint.per_arm_order(), true),
        ] {
            let epsilon = certifier
                .least_epsilon(&arms, &Vec::from_iter(0..good))
                .unwrap();
            let surplus = surplus(
                model,
                &pair,
                (1e-20, epsilon),
                (good as f64, bad as f64),
                separate,
            );
            let most = if model == RewardModel::Gaussian {
                1.5
            } else {
                0.02
            };
            assert!((-1e-6..most).contains(&surplus), "{model:?}: {surplus}");
        }
    }
}

/// With few rewards of unknown variance, an interval's ends are many standard deviations out.
#[test]
fn a_few_normal_rewards_are_not_overstated() {
    let (model, level) = (RewardModel::Gaussian, 2_000_f64.ln());
    let mixture = Mixture::new(model, level);
    for count in [3, 4, 6, 10] {
        let arm = Summary::new(count, 0.0, 1.0).unwrap();
        let low = model.interval(&arm, 0.001).unwrap().low;
        let surplus = mixture.evidence(&mixture.wealths(&arm, low, true)).ln() - level;
        assert!((0.0..1.2).contains(&surplus), "{count}: {surplus}");
    }
}

/// Against an arm with no rewards, the other arm's own term has to reach the level alone.
#[test]
fn an_unseen_arm_leaves_one_term() {
    let (model, delta, (good, bad)) = (RewardModel::BINARY, 1e-6_f64, (2, 5));
    let (mixture, seen) = (
        Mixture::new(model, -delta.ln()),
        totals(model, 500, 0.6, 1.0),
    );
    let [u, v] = [good, bad].map(|arms| 0.01 + 0.18 * (arms as f64).ln());
    let y = (0..50).fold(1.0 / delta, |y, _| (1.0 + y.ln()) / delta);
    let (joint, level) = (Certifier::new(model, delta), (1.0 + u + v) / delta);
    for (certifier, leads, needed) in [
        (joint, true, level * bad as f64 / u),
        (joint, false, level * good as f64 / v),
        (joint.per_arm_order(), true, y * bad as f64),
        (joint.per_arm_order(), false, y * good as f64),
    ] {
        let side = |is_seen: bool, arms| vec![if is_seen { seen } else { Summary::EMPTY }; arms];
        let arms = [side(leads, good), side(!leads, bad)].concat();
        let epsilon = certifier.least_epsilon(&arms, &[0, 1]).unwrap();
        let x = if leads { 1.0 - epsilon } else { epsilon };
        let share = mixture.evidence(&mixture.wealths(&seen, x, leads)) / needed;
        assert!((1.0..1.05).contains(&share), "{share}");
    }
}

/// A stream of bounded rewards bets on each one, so its ends are those of the exact products.
#[test]
fn a_stream_ends_where_the_products_cross() {
    let (mixture, mut rng) = (Mixture::new(UNIT, 40_f64.ln()), rng(1));
    let rewards: Vec<f64> = (0..1_000)
        .map(|_| 0.2 + 0.2 * rng.random::<f64>())
        .collect();
    let mut sequence = ConfidenceSequence::new(UNIT, 0.05).unwrap();
    rewards
        .iter()
        .for_each(|&reward| sequence.push(reward).unwrap());
    let peak = |x: f64, orient: fn(f64) -> f64| {
        let mut wealths = vec![1.0; RUNGS.len()];
        let evidence = rewards.iter().map(|&reward| {
            for (wealth, rung) in wealths.iter_mut().zip(RUNGS) {
                let s = (f64::from(rung) * mixture.step).exp();
                *wealth *= (1.0 + s * orient(reward)) / (1.0 + s * orient(x));
            }
            mixture.evidence(&wealths)
        });
        evidence.fold(0.0, f64::max)
    };
    let interval = sequence.interval();
    for peak in [peak(interval.low, |x| x), peak(interval.high, |x| 1.0 - x)] {
        assert!((40.0..150.0).contains(&peak), "{peak}");
    }
}

/// The closed form of the proof for bounded rewards: three statistics never overstate the wealth
/// of a bettor who saw each reward.
#[test]
fn three_statistics_understate_the_product() {
    let rewards = prop::collection::vec(prop_oneof![0.001..1.0, Just(1.0), 0.001..0.01], 1..30);
    proptest!(cases(300), |(rewards in rewards, x in 0.0..1.0)| {
        let mixture = Mixture::new(UNIT, 3.0);
        let wealths = mixture.wealths(&Summary::of(&rewards).unwrap(), x, true);
        for (rung, wealth) in RUNGS.zip(wealths) {
            let s = (f64::from(rung) * mixture.step).exp();
            let product: f64 = rewards.iter().map(|reward| (1.0 + s * reward) / (1.0 + s * x)).product();
            prop_assert!(wealth <= product * (1.0 + 1e-9));
        }
    });
}

/// Under its null hypothesis, the wealth for an unknown variance has a mean of at most 1. With
/// `n` normal rewards it depends on their t statistic alone, which this integrates over.
#[test]
fn unknown_variance_wealth_is_fair() {
    use statrs::distribution::{Continuous, StudentsT};
    let mixture = Mixture::new(RewardModel::Gaussian, 3.0);
    for count in [2, 3, 10, 200] {
        let student = StudentsT::new(0.0, 1.0, count as f64 - 1.0).unwrap();
        let mut means = vec![0.0; RUNGS.len()];
        for point in 0..4_000 {
            let u = (f64::from(point) + 0.5) / 400.0;
            let arm = Summary::new(count, u.sinh() / (count as f64).sqrt(), 1.0).unwrap();
            let chance = student.pdf(u.sinh()) * u.cosh() / 400.0;
            let wealths = mixture.wealths(&arm, 0.0, true);
            means
                .iter_mut()
                .zip(wealths)
                .for_each(|(mean, wealth)| *mean += chance * wealth);
        }
        let most = means.into_iter().fold(0.0, f64::max);
        assert!(
            (0.85..1.0001).contains(&most),
            "{most} with {count} rewards"
        );
    }
}
