//! Evaluations that pairing and a monitor's split save, and the time of each.

mod support;

use bestarm::instance::Modelled;
use bestarm::prelude::*;
use criterion::{Criterion, Throughput};
use rand::RngExt;
use rand_distr::{Binomial, StandardNormal};
use support::{MU1, MU2, rng};

const DELTA: f64 = 0.05;

/// Scores by arm and then by example, with two tolerances that suit them.
struct Table {
    name: &'static str,
    scores: Vec<Vec<f64>>,
    model: bestarm::RewardModel,
    epsilons: [f64; 2],
}

impl Table {
    /// A file with a header, and then a row for each arm: its number and its scores.
    fn real(name: &'static str, model: bestarm::RewardModel, epsilons: [f64; 2]) -> Option<Self> {
        let path = support::data_file(&format!("paired/{name}_matrix.csv"))?;
        let rows = csv::Reader::from_path(path).unwrap().into_deserialize();
        let scores = rows.map(|row: csv::Result<Vec<f64>>| row.unwrap().split_off(1));
        Some(Self {
            name,
            scores: scores.collect(),
            model,
            epsilons,
        })
    }

    /// An arm solves an example if its skill and some luck exceed the difficulty.
    fn graded(name: &'static str, arms: usize, examples: usize, spread: f64) -> Self {
        let mut rng = rng(1);
        let mut normal = move || rng.sample::<f64, _>(StandardNormal);
        let difficulties: Vec<f64> = (0..examples).map(|_| 1.5 * normal()).collect();
        let row = |_: usize| -> Vec<f64> {
            let skill = spread * normal();
            let solves = |difficulty: &f64| f64::from(skill + normal() > *difficulty);
            difficulties.iter().map(solves).collect()
        };
        let scores = (0..arms).map(row).collect();
        Self {
            name,
            scores,
            model: bestarm::RewardModel::BINARY,
            epsilons: [0.02, 0.05],
        }
    }

    fn size(&self) -> (usize, usize) {
        (self.scores.len(), self.scores[0].len())
    }

    fn paired(&self) -> impl Modelled {
        let (arms, examples) = self.size();
        let score = |arm: usize, example: usize| self.scores[arm][example];
        bestarm::instance::Declared::new(from_examples(arms, examples, score), self.model)
    }

    /// Each pull draws an example of its own.
    fn independent(&self, seed: u64) -> impl Modelled {
        let ((arms, examples), mut rng) = (self.size(), rng(!seed));
        let draw = move |arm: usize| self.scores[arm][rng.random_range(0..examples)];
        bestarm::instance::Declared::new(from_fn(arms, draw), self.model)
    }

    fn gaps(&self) -> Vec<f64> {
        let mean = |row: &Vec<f64>| row.iter().sum::<f64>() / row.len() as f64;
        let best = self.scores.iter().map(mean).fold(f64::MIN, f64::max);
        self.scores.iter().map(|row| best - mean(row)).collect()
    }
}

/// The mean of `measure` over seeds, with its standard error.
fn average(runs: u64, measure: impl FnMut(u64) -> f64) -> (f64, f64) {
    let summary = Summary::of(&(0..runs).map(measure).collect::<Vec<f64>>()).unwrap();
    (summary.mean(), (summary.variance() / runs as f64).sqrt())
}

fn print_racing(tables: &[Table]) {
    println!("| Table | Everything | Epsilon | Paired | Wrong | Independent | Ratio |");
    for table in tables {
        let ((arms, examples), gaps) = (table.size(), table.gaps());
        for epsilon in [0.0, table.epsilons[0], table.epsilons[1]] {
            let (racing, mut wrong) = (PairedRacing::new(DELTA).epsilon(epsilon), 0);
            let runs = if arms * examples > 100_000 {
                100
            } else {
                1_000
            };
            let (paired, paired_error) = average(runs, |seed| {
                let outcome = racing.run(&mut table.paired(), &mut rng(seed)).unwrap();
                wrong += u32::from(gaps[outcome.certified().unwrap()] > epsilon);
                outcome.pulls() as f64
            });
            let (cap, mut capped) = (5_000_000, 0);
            let rival = with_confidence(DELTA).epsilon(epsilon).max_pulls(cap);
            let (independent, error) = average(runs / 10, |seed| {
                let outcome = rival
                    .run(&mut table.independent(seed), &mut rng(seed))
                    .unwrap();
                capped += u32::from(outcome.certified().is_none());
                outcome.pulls() as f64
            });
            println!(
                "| {} | {} | {epsilon} | {paired:.0} ± {paired_error:.0} | {wrong} of {runs} \
                 | {independent:.0} ± {error:.0} ({capped} capped) | {:.3} |",
                table.name,
                arms * examples,
                paired / independent,
            );
        }
    }
}

fn print_halving(tables: &[Table]) {
    println!("\n| Table | Budget | Error, paired | Error, independent with_budget |");
    for table in tables {
        let ((arms, examples), gaps) = (table.size(), table.gaps());
        let misses =
            |outcome: bestarm::Result<Outcome>| f64::from(gaps[outcome.unwrap().best()] > 0.0);
        for budget in [arms * examples / 20, arms * examples / 5].map(|budget| budget as u64) {
            let (halving, rival) = (PairedHalving::new(budget), with_budget(budget));
            let paired = average(1_000, |seed| {
                misses(halving.run(&mut table.paired(), &mut rng(seed)))
            });
            let other = average(1_000, |seed| {
                misses(rival.run(&mut table.independent(seed), &mut rng(seed)))
            });
            println!(
                "| {} | {budget} | {:.3} | {:.3} |",
                table.name, paired.0, other.0
            );
        }
    }
}

/// The pulls of a service that reviews after every `visitors`, until it has a certificate.
fn serve(monitor: Monitor, rates: &[f64], visitors: f64, follows_split: bool, seed: u64) -> f64 {
    let (mut rows, mut rng) = (vec![(0, 0); rates.len()], rng(seed));
    loop {
        let totals: Vec<Totals> = rows.iter().map(|&(k, n)| Totals::binary(k, n)).collect();
        let review = monitor.review(&totals).unwrap();
        if review.certified().is_some() {
            return rows.iter().map(|row| row.1 as f64).sum();
        }
        let even = 1.0 / rates.len() as f64;
        for ((row, &rate), &share) in rows.iter_mut().zip(rates).zip(review.split()) {
            let pulls = (visitors * if follows_split { share } else { even }).ceil() as u64;
            *row = (
                row.0 + rng.sample(Binomial::new(pulls, rate).unwrap()),
                row.1 + pulls,
            );
        }
    }
}

fn print_service() {
    let rare = [0.004, 0.003, 0.0025, 0.002, 0.002, 0.0015, 0.001, 0.001];
    let needle: Vec<f64> = (0..30)
        .map(|arm| if arm == 0 { 0.15 } else { 0.1 })
        .collect();
    let services: [(&str, &[f64], f64); 5] = [
        ("0.11, 0.10", &[0.11, 0.1], 2_000.0),
        ("mu1", &MU1, 500.0),
        ("mu2", &MU2, 200.0),
        ("8 rates near 0.25%", &rare, 15_000.0),
        ("0.15, 29 x 0.10", &needle, 2_000.0),
    ];
    println!("\n| Rates | Period | Even split | Monitor's split | With a common cutoff |");
    for (name, rates, visitors) in services {
        let monitor = Monitor::new(Problem::binary(rates.len()), DELTA);
        let variants = [
            (monitor, false),
            (monitor, true),
            (monitor.common_cutoff(), true),
        ];
        let cells = variants.map(|(monitor, follows_split)| {
            let (mean, error) = average(200, |seed| {
                serve(monitor, rates, visitors, follows_split, seed)
            });
            format!("{mean:.0} ± {error:.0}")
        });
        println!("| {name} | {visitors} | {} |", cells.join(" | "));
    }
}

fn time(criterion: &mut Criterion) {
    support::bench_draw(criterion);
    let mut group = criterion.benchmark_group("paired");
    for (arms, examples) in [(1_000, 10_000), (2, 1_000_000)] {
        // Tied arms stay to the end, which is the longest that a race can take.
        let mut tied = from_examples(arms, examples, |arm, example| (arm + example) % 2).binary();
        let (everything, size) = ((arms * examples) as u64, format!("{arms} x {examples}"));
        group.throughput(Throughput::Elements(everything));
        group.sample_size(10);
        let racing = PairedRacing::new(1e-9).boxed();
        for (name, algorithm) in [
            ("racing", racing),
            ("halving", PairedHalving::new(everything).boxed()),
        ] {
            group.bench_function(format!("{name} {size}"), |bencher| {
                bencher.iter(|| algorithm.run(&mut tied, &mut rng(1)).unwrap().pulls());
            });
        }
    }
    for arms in [10, 100_000] {
        let row = |arm: usize| Totals::new(10_000, 0.3 + 0.1 * arm as f64 / arms as f64, 0.05);
        let totals: Vec<Totals> = (0..arms).map(row).collect();
        let monitor = Monitor::new(Problem::bounded(arms, 0.0, 1.0), DELTA);
        group.throughput(Throughput::Elements(arms as u64));
        group.bench_function(format!("review {arms} arms"), |bencher| {
            bencher.iter(|| monitor.review(&totals).unwrap());
        });
    }
}

/// The arguments `racing`, `halving` and `service` each print one table. Without them, the
/// tables are followed by the timings.
fn main() {
    let parts = ["racing", "halving", "service"];
    let named = parts.map(|part| std::env::args().any(|argument| argument == part));
    let is_whole = std::env::args().skip(1).eq(["--bench"]);
    let [racing, halving, service] = named.map(|named| named || is_whole);
    let errors = bestarm::RewardModel::Bounded {
        low: -25.0,
        high: 0.0,
    };
    let real = [
        Table::real("llm_mbpp_plus", bestarm::RewardModel::BINARY, [0.02, 0.05]),
        Table::real("translation_mqm", errors, [0.25, 0.5]),
    ];
    let mut tables: Vec<Table> = real.into_iter().flatten().collect();
    tables.push(Table::graded("graded, 20 x 2,000", 20, 2_000, 0.3));
    if halving {
        print_halving(&tables);
    }
    tables.push(Table::graded("graded, 200 x 5,000", 200, 5_000, 0.2));
    if racing {
        print_racing(&tables);
    }
    if service {
        print_service();
    }
    if !named.contains(&true) {
        time(&mut support::criterion().configure_from_args());
    }
}
