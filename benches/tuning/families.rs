//! Synthetic tasks: every shape of field, kind of reward and question, at several sizes.

use bestarm::arm::Finite;
use bestarm::instance::{Modelled, Simulated};
use bestarm::prelude::*;
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

/// A run to a certificate stops at this many times the hardness, so that none can swamp a mean.
const CAP: f64 = 500.0;

/// A task, and what one seeded run of it loses: pulls, or on a budget its simple regret.
pub struct Task {
    pub name: String,
    pub arms: usize,
    pub loss: Box<dyn Fn(u64) -> f64 + Sync>,
}

/// How far the arm of each rank is behind the best, in units of the least gap.
#[derive(Clone, Copy, Debug)]
enum Shape {
    /// One arm above equal ones.
    Needle,
    Equal,
    /// Evenly spaced, as under a ceiling.
    Ladder,
    /// A long upper tail.
    Tail,
    /// In between: the gaps grow as a root of the rank.
    Bell,
}

impl Shape {
    fn behind(self, rank: usize) -> f64 {
        let rank = rank as f64;
        match self {
            Self::Needle => rank.min(1.0),
            Self::Equal => 0.0,
            Self::Ladder => rank,
            Self::Tail => (1.0 + rank).log2(),
            Self::Bell => rank.powf(0.45),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Rewards {
    Coins,
    RareCoins,
    /// Of 0, a half or 1.
    Votes,
    /// Scores that vary little within their range.
    Narrow,
    Normal,
    UnknownVariance,
}

impl Rewards {
    /// The best arm's mean, and its deviation.
    fn best(self) -> (f64, f64) {
        match self {
            Self::Coins => (0.65, 0.48),
            Self::RareCoins => (0.04, 0.2),
            Self::Votes => (0.45, 0.35),
            Self::Narrow => (0.6, 0.05),
            Self::Normal | Self::UnknownVariance => (0.0, 1.0),
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Asks {
    Best,
    /// To within the least gap.
    NearBest,
    Top(usize),
    Control,
    Value,
    /// A budget of so many times the hardness: the sum of the variance over each squared gap.
    Budget(f64),
}

/// The tasks that a certificate's constants are fitted on, or others that are `held_out`.
pub fn certificates(held_out: bool) -> Vec<Task> {
    use {Asks::*, Rewards::*, Shape::*};
    let rows = [
        (Best, Needle, Coins, 2, 0.06),
        (Best, Needle, RareCoins, 2, 0.05),
        (Best, Needle, Coins, 2, 0.9),
        (Best, Needle, Normal, 2, 0.01),
        (Best, Tail, Coins, 3, 0.08),
        (Best, Tail, Votes, 5, 0.12),
        (Best, Ladder, Narrow, 4, 0.4),
        (Best, Ladder, RareCoins, 6, 0.025),
        (Best, Bell, Normal, 8, 0.45),
        (Best, Needle, Coins, 16, 0.15),
        (Best, Tail, Votes, 30, 0.15),
        (Best, Bell, Normal, 70, 0.15),
        (Best, Bell, Coins, 70, 0.03),
        (Best, Needle, Coins, 200, 0.25),
        (Best, Tail, Votes, 600, 0.09),
        (Best, Bell, Coins, 700, 0.06),
        (Best, Tail, Votes, 2_500, 0.1),
        (NearBest, Needle, Normal, 2, 0.08),
        (NearBest, Equal, Coins, 2, 0.08),
        (NearBest, Equal, UnknownVariance, 2, 0.12),
        (NearBest, Needle, UnknownVariance, 3, 0.12),
        (NearBest, Needle, Coins, 8, 0.08),
        (NearBest, Equal, Normal, 8, 0.12),
        (NearBest, Tail, Normal, 12, 0.12),
        (NearBest, Needle, Normal, 60, 0.12),
        (NearBest, Equal, Coins, 60, 0.08),
        (NearBest, Bell, Coins, 150, 0.06),
        (NearBest, Needle, Coins, 400, 0.15),
        (NearBest, Equal, Coins, 400, 0.15),
        (Top(2), Tail, Coins, 5, 0.08),
        (Top(4), Ladder, Votes, 16, 0.05),
        (Top(3), Bell, Coins, 60, 0.06),
        (Control, Needle, RareCoins, 2, 0.02),
        (Control, Ladder, Coins, 5, 0.06),
        (Control, Tail, Votes, 30, 0.1),
        (Value, Ladder, Coins, 5, 0.06),
        (Value, Bell, Votes, 30, 0.1),
    ];
    rows.map(|row| task(row, held_out)).into()
}

/// The same for a budget's.
pub fn budgets(held_out: bool) -> Vec<Task> {
    use {Asks::*, Rewards::*, Shape::*};
    let rows = [
        (Budget(2.0), Tail, Coins, 3, 0.06),
        (Budget(3.0), Ladder, Coins, 6, 0.08),
        (Budget(3.0), Tail, Votes, 10, 0.1),
        (Budget(2.0), Needle, RareCoins, 10, 0.08),
        (Budget(3.0), Needle, Coins, 16, 0.18),
        (Budget(4.0), Bell, Coins, 24, 0.12),
        (Budget(3.0), Tail, Normal, 24, 0.2),
        (Budget(1.0), Ladder, Coins, 40, 0.015),
        (Budget(3.0), Needle, Coins, 80, 0.7),
        (Budget(2.0), Bell, Votes, 150, 0.08),
        (Budget(3.0), Tail, Coins, 300, 0.12),
        (Budget(0.01), Ladder, Coins, 1_500, 0.000_8),
        (Budget(3.0), Tail, Votes, 2_000, 0.09),
        (Budget(3.0), Needle, Coins, 600, 0.4),
        (Budget(2.0), Tail, Votes, 600, 0.12),
        (Budget(0.004), Ladder, Coins, 1_000, 0.001),
        (Budget(0.000_8), Ladder, Coins, 5_000, 0.000_18),
        (Budget(1.0), Bell, Coins, 1_000, 0.04),
        (Budget(2.0), Tail, Coins, 1_000, 0.1),
    ];
    rows.map(|row| task(row, held_out)).into()
}

/// The least `gap` is in deviations of a reward. A held-out task has more arms and a smaller gap.
fn task(
    (asks, shape, rewards, arms, gap): (Asks, Shape, Rewards, usize, f64),
    held_out: bool,
) -> Task {
    let (best, deviation) = rewards.best();
    let (arms, gap) = match held_out {
        true => (arms + arms / 3, 0.7 * gap * deviation),
        false => (arms, gap * deviation),
    };
    let means: Vec<f64> = (0..arms)
        .map(|rank| best - gap * shape.behind(rank))
        .collect();
    let votes = |mean: &f64| -> Finite {
        let counts = [(1.0 - mean).powi(2), 2.0 * mean * (1.0 - mean), mean * mean];
        Finite::from_counts(
            [0.0, 0.5, 1.0]
                .into_iter()
                .zip(counts.map(|it| (1e7 * it) as u64)),
        )
        .unwrap()
    };
    let loss = match rewards {
        Rewards::Coins | Rewards::RareCoins => {
            loss(asks, gap, deviation, Bandit::bernoulli(&means).unwrap())
        }
        Rewards::Votes => loss(
            asks,
            gap,
            deviation,
            Bandit::replay(means.iter().map(votes).collect()).unwrap(),
        ),
        Rewards::Narrow => {
            let arm = |mean: &f64| {
                Finite::from_counts([(mean - deviation, 1), (mean + deviation, 1)]).unwrap()
            };
            loss(
                asks,
                gap,
                deviation,
                means
                    .iter()
                    .map(arm)
                    .collect::<Vec<Finite>>()
                    .bounded(0.0, 1.0),
            )
        }
        Rewards::Normal => loss(asks, gap, deviation, Bandit::gaussian(&means, 1.0).unwrap()),
        Rewards::UnknownVariance => loss(
            asks,
            gap,
            deviation,
            Bandit::gaussian(&means, 1.0).unwrap().gaussian(),
        ),
    };
    let name = format!("{asks:?}, {shape:?}, {arms} {rewards:?}, gap {gap:.3}");
    Task { name, arms, loss }
}

fn loss<I>(asks: Asks, gap: f64, deviation: f64, instance: I) -> Box<dyn Fn(u64) -> f64 + Sync>
where
    I: Simulated + Modelled + Clone + Sync + 'static,
{
    let means = instance.true_means().unwrap();
    let (control, sure) = (means.len().div_ceil(3), with_confidence(0.05));
    let door = match asks {
        Asks::Best | Asks::Budget(_) => sure,
        Asks::NearBest => sure.epsilon(gap),
        Asks::Top(k) => sure.top(k).epsilon(0.5 * gap),
        Asks::Control => sure.better_than_arm(control).epsilon(0.5 * gap),
        Asks::Value => sure.better_than(means[control]).epsilon(0.5 * gap),
    };
    let hardness: f64 = means
        .iter()
        .map(|mean| (deviation / (means[0] - mean).max(gap)).powi(2))
        .sum();
    Box::new(move |seed| {
        let (mut arms, mut rng) = (instance.clone(), Xoshiro256PlusPlus::seed_from_u64(seed));
        match asks {
            Asks::Budget(times) => {
                let outcome = with_budget((times * hardness) as u64).run(&mut arms, &mut rng);
                means[0] - means[outcome.unwrap().best()]
            }
            _ => door
                .max_pulls((CAP * hardness) as u64)
                .run(&mut arms, &mut rng)
                .unwrap()
                .pulls() as f64,
        }
    })
}
