//! The pulls that a certificate by quantile takes, beside the workaround: an even split, and one
//! confidence sequence for each arm's quantile at delta / n.
//!
//! The arguments are the number of runs, and `budget` for the errors on a budget instead.

mod support;

use bestarm::arm::{AnyArm, Finite, Gaussian, Sampled};
use bestarm::confidence::{ConfidenceSequence, Interval, RewardModel};
use bestarm::prelude::*;
use rand_distr::{Cauchy, LogNormal};
use support::rng;

const DELTA: f64 = 0.05;

#[derive(Clone, Copy)]
enum Asked {
    Top(usize),
    Value(f64),
    Control(usize),
}

/// Arms of which the lowest quantile is the best.
struct Case {
    name: &'static str,
    arms: Vec<AnyArm>,
    level: f64,
    epsilon: f64,
    asked: Asked,
}

fn timings(medians: &[f64], spread: f64) -> Vec<AnyArm> {
    let arm = |median: &f64| -> AnyArm {
        Sampled::new(LogNormal::new(median.ln(), spread).unwrap()).boxed()
    };
    medians.iter().map(arm).collect()
}

/// One arm for each row of a matrix, which replays its scores times `sign`.
fn replay(stem: &str, sign: f64) -> Option<Vec<AnyArm>> {
    let mut reader =
        csv::Reader::from_path(support::data_file(&format!("paired/{stem}_matrix.csv"))?).unwrap();
    let arm = |row: csv::StringRecord| -> AnyArm {
        let scores = row
            .iter()
            .skip(1)
            .map(|score| (sign * score.parse::<f64>().unwrap(), 1));
        Finite::from_counts(scores).unwrap().boxed()
    };
    Some(reader.records().map(|row| arm(row.unwrap())).collect())
}

fn cases() -> Vec<Case> {
    use Asked::{Control, Top, Value};
    let ladder =
        |arms: u32| -> Vec<f64> { (0..arms).map(|arm| 100.0 + 3.0 * f64::from(arm)).collect() };
    let cauchy =
        [0.0, 0.3, 0.6, 1.0].map(|middle| Sampled::new(Cauchy::new(middle, 1.0).unwrap()).boxed());
    let crossing = [(0.0, 2.0), (0.5, 1.0), (1.2, 0.8)]
        .map(|(mean, sigma)| Gaussian::new(mean, sigma).unwrap().boxed());
    let (solvers, learners, translators) = (
        replay("sat20_seconds", 1.0),
        replay("weka_accuracy", -1.0),
        replay("translation_mqm", -1.0),
    );
    [
        (
            "2 timings, 3% apart",
            Some(timings(&ladder(2), 0.1)),
            0.5,
            0.0,
            Top(1),
        ),
        (
            "2 equal timings, within 3%",
            Some(timings(&[100.0; 2], 0.1)),
            0.5,
            3.0,
            Top(1),
        ),
        (
            "10 timings, 3% apart",
            Some(timings(&ladder(10), 0.1)),
            0.5,
            0.0,
            Top(1),
        ),
        (
            "the same, 95th percentile",
            Some(timings(&ladder(10), 0.1)),
            0.95,
            0.0,
            Top(1),
        ),
        (
            "the same, top 3",
            Some(timings(&ladder(10), 0.1)),
            0.5,
            0.0,
            Top(3),
        ),
        (
            "the same, below 110",
            Some(timings(&ladder(10), 0.1)),
            0.5,
            1.0,
            Value(110.0),
        ),
        (
            "the same, against the fourth",
            Some(timings(&ladder(10), 0.1)),
            0.5,
            1.0,
            Control(3),
        ),
        (
            "100 timings, 3% apart",
            Some(timings(&ladder(100), 0.1)),
            0.5,
            0.0,
            Top(1),
        ),
        ("4 Cauchy arms", Some(cauchy.to_vec()), 0.5, 0.0, Top(1)),
        (
            "3 normal arms that cross, 90th",
            Some(crossing.to_vec()),
            0.9,
            0.0,
            Top(1),
        ),
        (
            "SAT solvers, median, within 200 s",
            solvers.clone(),
            0.5,
            200.0,
            Top(1),
        ),
        (
            "SAT solvers, 25th, under 600 s",
            solvers,
            0.25,
            200.0,
            Value(600.0),
        ),
        (
            "Weka learners, median, within 0.02",
            learners.clone(),
            0.5,
            0.02,
            Top(1),
        ),
        (
            "Weka learners, against the first",
            learners,
            0.5,
            0.03,
            Control(0),
        ),
        (
            "translators, 90th of errors, within 0.5",
            translators,
            0.9,
            0.5,
            Top(1),
        ),
    ]
    .into_iter()
    .filter_map(|(name, arms, level, epsilon, asked)| {
        Some(Case {
            name,
            arms: arms?,
            level,
            epsilon,
            asked,
        })
    })
    .collect()
}

impl Case {
    fn certify(&self, is_stationary: bool, seed: u64) -> u64 {
        let door = with_confidence(DELTA).epsilon(self.epsilon);
        let door = match self.asked {
            Asked::Top(top) => door.top(top),
            Asked::Value(value) => door.better_than(value),
            Asked::Control(control) => door.better_than_arm(control),
        };
        let problem = Problem::new(self.arms.len())
            .quantile(self.level)
            .minimize();
        let problem = if is_stationary {
            problem.stationary()
        } else {
            problem
        };
        let (mut study, mut rng) = (Study::new(door, problem, seed).unwrap(), rng(seed));
        while let Ask::Pull(ticket) = study.ask() {
            study
                .tell(ticket, self.arms[ticket.arm()].sample(&mut rng))
                .unwrap();
        }
        assert!(study.outcome().is_certified(), "{}", self.name);
        study.progress().told
    }

    /// The places, among `count` sorted rewards, between which the quantile lies.
    fn places(&self, count: usize) -> Option<(usize, usize)> {
        let share = |below: usize| -> Interval {
            let mut coin =
                ConfidenceSequence::new(RewardModel::BINARY, DELTA / self.arms.len() as f64)
                    .unwrap();
            coin.push_summary(&Summary::binary(below as u64, count as u64).unwrap())
                .unwrap();
            coin.interval()
        };
        let counts = Vec::from_iter(0..=count);
        let low = counts.partition_point(|&below| share(below).high < self.level);
        let high = counts.partition_point(|&below| share(below).low <= self.level);
        (low > 0 && high <= count).then(|| (low - 1, high - 1))
    }

    fn workaround(&self, seed: u64) -> u64 {
        let (mut rewards, mut rng, mut count) = (vec![Vec::new(); self.arms.len()], rng(seed), 0);
        loop {
            count += 1 + count / 16;
            for (arm, rewards) in self.arms.iter().zip(&mut rewards) {
                rewards.resize_with(count, || arm.sample(&mut rng));
                rewards.sort_by(f64::total_cmp);
            }
            let Some((low, high)) = self.places(count) else {
                continue;
            };
            let bounds = rewards.iter().map(|sorted| (sorted[low], sorted[high]));
            if self.is_settled(bounds.collect()) {
                return (count * self.arms.len()) as u64;
            }
        }
    }

    fn is_settled(&self, mut bounds: Vec<(f64, f64)>) -> bool {
        let (bar_low, bar_high) = match self.asked {
            Asked::Top(top) => {
                bounds.sort_by(|a, b| a.1.total_cmp(&b.1));
                return (bounds[top..].iter())
                    .all(|rival| bounds[top - 1].1 < rival.0 + self.epsilon);
            }
            Asked::Value(value) => (value, value),
            Asked::Control(control) => bounds.remove(control),
        };
        (bounds.iter()).all(|&(low, high)| high < bar_low || low + self.epsilon >= bar_high)
    }
}

fn certificates(runs: u64) {
    println!("| Arms | Workaround | Default | `stationary` | ns a pull |\n|---|--:|--:|--:|--:|");
    let (cases, mut logs) = (cases(), [0.0; 2]);
    for case in &cases {
        let total =
            |pulls: &dyn Fn(u64) -> u64| -> f64 { (0..runs).map(pulls).sum::<u64>() as f64 };
        let workaround = total(&|seed| case.workaround(seed));
        let (default, nanoseconds) = support::timed(|| total(&|seed| case.certify(false, seed)));
        let ratios = [default, total(&|seed| case.certify(true, seed))].map(|it| it / workaround);
        logs = [0, 1].map(|column| logs[column] + ratios[column].ln());
        let (name, mean, time) = (case.name, workaround / runs as f64, nanoseconds / default);
        println!(
            "| {name} | {mean:.0} | {:.2} | {:.2} | {time:.0} |",
            ratios[0], ratios[1]
        );
    }
    let [default, stationary] = logs.map(|log| (log / cases.len() as f64).exp());
    println!("| geometric mean | | {default:.2} | {stationary:.2} | |");
}

/// The share of runs that miss the lowest quantile, beside an even split.
fn budgets(runs: u64) {
    println!("| Arms | Level | Budget | `with_budget` | Even split |\n|--:|--:|--:|--:|--:|");
    for (arms, level, budget) in [
        (4, 0.5, 200),
        (10, 0.5, 400),
        (10, 0.95, 1_500),
        (100, 0.5, 1_000),
    ] {
        let medians = Vec::from_iter((0..arms).map(|arm| 100.0 + 3.0 * arm as f64));
        let (arms, mut rng, mut misses) = (timings(&medians, 0.1), rng(0), [0; 2]);
        let mut instance = arms.clone().quantile(level).minimize();
        for _ in 0..runs {
            misses[0] += u64::from(
                with_budget(budget)
                    .run(&mut instance, &mut rng)
                    .unwrap()
                    .best()
                    != 0,
            );
            let each = budget as usize / arms.len();
            let quantiles = Vec::from_iter(arms.iter().map(|arm| {
                let mut rewards = Vec::from_iter((0..each).map(|_| arm.sample(&mut rng)));
                *rewards
                    .select_nth_unstable_by(
                        (level * each as f64).ceil() as usize - 1,
                        f64::total_cmp,
                    )
                    .1
            }));
            misses[1] += u64::from(quantiles.iter().any(|&other| other < quantiles[0]));
        }
        let [door, even] = misses.map(|misses| misses as f64 / runs as f64);
        println!(
            "| {} | {level} | {budget} | {door:.3} | {even:.3} |",
            arms.len()
        );
    }
}

fn main() {
    let runs = std::env::args().find_map(|argument| argument.parse().ok());
    if std::env::args().any(|argument| argument == "budget") {
        budgets(runs.unwrap_or(2_000));
    } else {
        certificates(runs.unwrap_or(50));
    }
}
