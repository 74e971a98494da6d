//! The pulls that a certificate takes, and the time that each pull takes.
//!
//! `cargo bench --bench pulls` prints three tables; name `targets`, `table` or `time` after
//! `--` for one of them. Rows on real data need `BESTARM_DATA`.

mod support;

use bestarm::algorithm::{Search, Step};
use bestarm::arm::Finite;
use bestarm::complexity::Gaps;
use bestarm::concentration::{RewardFamily, bernoulli_kl};
use bestarm::confidence::Domain;
use bestarm::instance::Simulated;
use bestarm::prelude::*;
use bestarm::simulation::{Estimate, MonteCarlo};
use bestarm::strategy::stopping::Threshold;
use bestarm::theory::families::{abm_benchmarks, polynomial_gaps, slippage};
use bestarm::{MAX_PULLS, RewardModel};
use rand::RngExt;
use std::collections::VecDeque;
use std::time::Instant;
use support::{MU1, MU2, alpha};

const DELTA: f64 = 0.1;

/// Each arm's rewards, and how often each was seen.
type Counts = Vec<Vec<(f64, u64)>>;

fn main() {
    let named: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let sections: [(&str, fn()); 3] = [("targets", targets), ("table", table), ("time", time)];
    for (name, section) in sections {
        if named.is_empty() || named.iter().any(|word| word == name) {
            section();
        }
    }
}

fn coins(means: &[f64]) -> Bandit<bestarm::arm::Bernoulli> {
    Bandit::bernoulli(means).unwrap()
}

fn mean_pulls(
    algorithm: &(impl Algorithm + Sync),
    instance: &(impl Simulated + Clone + Sync),
    runs: u64,
) -> Estimate {
    let results = MonteCarlo::new(runs)
        .seed(1)
        .run(algorithm, instance)
        .unwrap();
    assert_eq!(results.capped().hits(), 0);
    results.pulls()
}

fn geometric_mean(ratios: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = ratios.len() as f64;
    (ratios.map(f64::ln).sum::<f64>() / count).exp()
}

/// The mean pulls issued on mu1 by a study that keeps `in_flight` pulls outstanding.
fn pulls_in_a_study(in_flight: usize) -> f64 {
    const RUNS: u64 = 10_000;
    let (mut rng, mut issued) = (support::rng(RUNS), 0_u64);
    for seed in 0..RUNS {
        let mut study =
            Study::new(with_confidence(DELTA), Problem::binary(MU1.len()), seed).unwrap();
        let mut tickets = VecDeque::new();
        while let Ask::Pull(ticket) = study.ask() {
            issued += 1;
            tickets.push_back(ticket);
            if tickets.len() == in_flight
                && let Some(ticket) = tickets.pop_front()
            {
                study
                    .tell(ticket, rng.random_bool(MU1[ticket.arm()]))
                    .unwrap();
            }
        }
    }
    issued as f64 / RUNS as f64
}

fn targets() {
    let algorithm = with_confidence(DELTA);
    let rows = [
        (
            "mu1",
            13_087.0,
            mean_pulls(&algorithm, &coins(&MU1), 10_000),
        ),
        ("mu2", 4_302.0, mean_pulls(&algorithm, &coins(&MU2), 10_000)),
        (
            "alpha(10)",
            897.0,
            mean_pulls(&algorithm, &alpha(10), 10_000),
        ),
        (
            "alpha(100)",
            17_373.0,
            mean_pulls(&algorithm, &alpha(100), 2_000),
        ),
    ];
    println!("| Instance | `with_confidence` | Best peer with a proof | Ratio (target 0.5) |");
    println!("|---|---|---|---|");
    for (
        name,
        peer,
        Estimate {
            mean,
            standard_error,
        },
    ) in rows
    {
        println!(
            "| {name} | {mean:.0} ± {standard_error:.0} | {peer} | {:.2} |",
            mean / peer
        );
    }
    let ratios = rows.iter().map(|(_, peer, pulls)| pulls.mean / peer);
    println!("| geometric mean | | | {:.2} |\n", geometric_mean(ratios));
    let (alone, crowded) = (pulls_in_a_study(1), pulls_in_a_study(32));
    println!(
        "mu1 in a study: {alone:.0} pulls with 1 in flight, {crowded:.0} with 32 (target: 10% more)\n"
    );
}

/// The ratios of `with_confidence` to the three thresholds, row by row.
#[derive(Default)]
struct Table(Vec<[f64; 3]>);

impl Table {
    /// `time` is the characteristic time, or a lower bound on it.
    fn row(
        &mut self,
        name: &str,
        instance: &(impl Simulated + Clone + Sync),
        epsilon: f64,
        time: Option<f64>,
    ) {
        let arms = instance.problem().arms();
        let runs = (20_000 / arms as u64).clamp(30, 2_000);
        let ours = with_confidence(DELTA).epsilon(epsilon).max_pulls(MAX_PULLS);
        let ours = mean_pulls(&ours, instance, runs);
        let others = [
            Threshold::Published,
            Threshold::Mixture,
            Threshold::Heuristic,
        ]
        .map(|threshold| {
            let algorithm = TopTwo::new(DELTA).threshold(threshold).epsilon(epsilon);
            mean_pulls(&algorithm.max_pulls(MAX_PULLS), instance, runs).mean
        });
        let bound = time.map(|time| time * bernoulli_kl(DELTA, 1.0 - DELTA).unwrap());
        println!(
            "| {name} | {arms} | {:.0} ± {:.0} | {:.0} | {:.0} | {:.0} | {} | {:.2} |",
            ours.mean,
            ours.standard_error,
            others[0],
            others[1],
            others[2],
            bound.map_or_else(String::new, |bound| format!("{bound:.0}")),
            ours.mean / others[0],
        );
        self.0.push(others.map(|pulls| ours.mean / pulls));
    }

    /// A row for Bernoulli or normal arms.
    fn parametric(&mut self, name: &str, instance: &(impl Simulated + Clone + Sync)) {
        let family = match instance.problem().model() {
            Some(RewardModel::SubGaussian { sigma }) => RewardFamily::Gaussian { sigma },
            _ => RewardFamily::Bernoulli,
        };
        let gaps = Gaps::new(&instance.true_means().unwrap()).unwrap();
        let time = gaps.optimal_allocation(family).unwrap().characteristic_time;
        self.row(name, instance, 0.0, Some(time));
    }

    /// A row for arms of which only the range is known. Each arm alone has to be told apart
    /// from one that would change the answer, which gives a lower bound.
    fn bounded(&mut self, name: &str, counts: &Counts, (low, high): (f64, f64)) {
        let arms = counts
            .iter()
            .map(|arm| Finite::from_counts(arm.clone()).unwrap());
        let instance = arms.collect::<Vec<_>>().bounded(low, high);
        let means = instance.true_means().unwrap();
        let ranked = Gaps::new(&means).unwrap().means().to_vec();
        let time = counts.iter().zip(means).map(|(arm, mean)| {
            let (target, end) = if mean == ranked[0] {
                (ranked[1], low)
            } else {
                (ranked[0], high)
            };
            1.0 / least_divergence(arm, target, end)
        });
        self.row(name, &instance, 0.0, Some(time.sum()));
    }
}

/// The least divergence from `arm` to rewards with mean `target` that do not go past `end`, by
/// a ternary search on its concave dual.
fn least_divergence(arm: &[(f64, u64)], target: f64, end: f64) -> f64 {
    let total: u64 = arm.iter().map(|(_, count)| count).sum();
    let growth = |stake: f64| -> f64 {
        let log = |&(value, count): &(f64, u64)| {
            count as f64 * (stake * (target - value) / (end - target)).ln_1p()
        };
        arm.iter().map(log).sum::<f64>() / total as f64
    };
    let (low, _) = (0..60).fold((0.0, 1.0), |(low, high), _| {
        let (left, right) = ((2.0 * low + high) / 3.0, (low + 2.0 * high) / 3.0);
        if growth(left) < growth(right) {
            (left, high)
        } else {
            (low, right)
        }
    });
    growth(low)
}

fn real_counts(stem: &str) -> Option<Counts> {
    let mut counts = Counts::new();
    for row in csv::Reader::from_path(support::data_file(&format!("{stem}.csv"))?)
        .unwrap()
        .records()
    {
        let row = row.unwrap();
        let arm: usize = row[0].parse().unwrap();
        counts.resize(counts.len().max(arm + 1), Vec::new());
        counts[arm].push((row[1].parse().unwrap(), row[2].parse().unwrap()));
    }
    Some(counts)
}

fn table() {
    println!(
        "| Instance | Arms | `with_confidence` | Published | Mixture | Heuristic | Lower bound | Ratio to published |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    let mut table = Table::default();
    table.parametric("rates 0.6% and 0.5%", &coins(&[0.006, 0.005]));
    table.parametric("rates 2% and 1%", &coins(&[0.02, 0.01]));
    table.parametric("rates 90% and 10%", &coins(&[0.9, 0.1]));
    table.parametric("rates 95%, 93% and 90%", &coins(&[0.95, 0.93, 0.9]));
    table.parametric(
        "normal, gap 0.002 sigma",
        &Bandit::gaussian(&[0.002, 0.0], 1.0).unwrap(),
    );
    table.parametric("mu1", &coins(&MU1));
    table.parametric("mu2", &coins(&MU2));
    table.parametric("ABM 1", &coins(&abm_benchmarks()[0].means));
    table.parametric("alpha(10)", &alpha(10));
    table.parametric("alpha(100)", &alpha(100));
    table.parametric(
        "50% over equal arms at 40%",
        &coins(&slippage(1_000, 0.5, 0.1).unwrap()),
    );
    table.parametric(
        "wide",
        &coins(&polynomial_gaps(1_000, 0.9, 0.8, 0.6).unwrap()),
    );
    let narrow = |mean: f64| {
        (-5..=5)
            .map(|step| (mean + 0.02 * f64::from(step), 1))
            .collect()
    };
    table.bounded(
        "scores 0.52, 0.5, 0.48, each ± 0.1",
        &[0.52, 0.5, 0.48].map(narrow).into(),
        (0.0, 1.0),
    );
    for stem in ["obd_all_prior", "llm_mbpp_plus", "prompts_rhyming"] {
        support::real(stem).inspect(|instance| table.parametric(stem, instance));
    }
    support::real("prompts_homophones")
        .inspect(|instance| table.row("prompts_homophones, epsilon 0.02", instance, 0.02, None));
    for (stem, range) in [
        ("translation_mqm", (-25.0, 0.0)),
        ("caption_509_round2", (0.0, 1.0)),
        ("caption_690", (0.0, 1.0)),
        ("caption_627", (0.0, 1.0)),
    ] {
        real_counts(stem).inspect(|counts| table.bounded(stem, counts, range));
    }
    let [published, mixture, heuristic] =
        [0, 1, 2].map(|column| geometric_mean(table.0.iter().map(|row| row[column])));
    println!(
        "| `with_confidence` over each, geometric mean | | | {published:.2} | {mixture:.2} | {heuristic:.2} | | |\n"
    );
}

/// The nanoseconds a pull over `runs` runs, each at the fastest of eight repeats, when the driver
/// grants at most `most` pulls at a time.
fn nanoseconds(
    algorithm: &impl Algorithm,
    instance: &mut impl Instance,
    runs: u64,
    most: u64,
) -> f64 {
    let setting = instance.problem().setting().unwrap();
    let mut search = algorithm.start(setting, 0).unwrap();
    let domain = Domain::of(setting.model());
    let mut timed = |seed: u64| -> (f64, u64) {
        let (mut rng, mut pulls, start) = (support::rng(!seed), 0, Instant::now());
        search.restart(setting, seed).unwrap();
        while let Step::Pull(pull) = search.ask(most) {
            let rewards = instance.pull_many(pull.arm, pull.count, &domain, &mut rng);
            search.tell(pull, &rewards.unwrap());
            pulls += pull.count;
        }
        (start.elapsed().as_secs_f64() * 1e9, pulls)
    };
    // Repeats of one seed are far apart, so that no branch is predicted from memory.
    let mut fastest = vec![(f64::INFINITY, 0); runs as usize];
    for seed in (0..runs).cycle().take(8 * runs as usize) {
        let (time, pulls) = timed(seed);
        fastest[seed as usize] = (time.min(fastest[seed as usize].0), pulls);
    }
    let (times, pulls): (Vec<f64>, Vec<u64>) = fastest.into_iter().unzip();
    times.iter().sum::<f64>() / pulls.iter().sum::<u64>() as f64
}

fn time_row(name: &str, mut instance: impl Instance, runs: u64, target: u32) {
    let draw = support::draw_nanoseconds();
    let [batched, single] = [u64::MAX, 1].map(|most| {
        let ours = nanoseconds(&with_confidence(DELTA), &mut instance, runs, most);
        (
            ours / draw,
            nanoseconds(&TopTwo::new(DELTA), &mut instance, runs, most) / draw,
        )
    });
    println!(
        "| {name} | {:.1} | {:.1} | {target} | {:.1} | {:.1} |",
        batched.0, batched.1, single.0, single.1
    );
}

fn time() {
    println!(
        "| Draws a pull | `with_confidence` | `TopTwo` | Target | `with_confidence`, one pull at a time | `TopTwo`, the same |"
    );
    println!("|---|---|---|---|---|---|");
    time_row("mu1", coins(&MU1), 200, 9);
    time_row("alpha(100)", alpha(100), 200, 12);
    time_row("alpha(10000)", alpha(10_000), 1, 25);
}
