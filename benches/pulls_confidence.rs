//! The pulls that a certificate of the best arm takes.
//!
//! `cargo bench --bench pulls_confidence` prints three tables; name `exact`, `epsilon` or `real`
//! after `--` for one of them. The last needs `BESTARM_DATA`. *Pulls* is the mean for
//! `with_confidence`, and the columns after it are ratios to that.

#[path = "support/average.rs"]
mod average;
mod support;

use average::Average;
use bestarm::arm::Finite;
use bestarm::complexity::Gaps;
use bestarm::concentration::{RewardFamily, bernoulli_kl};
use bestarm::instance::Simulated;
use bestarm::prelude::*;
use bestarm::theory::families::{abm_benchmarks, polynomial_gaps, slippage};
use bestarm::{MAX_PULLS, RewardModel};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::StandardNormal;
use support::{MU1, MU2, alpha};

/// Each arm's rewards, and how often each was seen.
type Counts = Vec<Vec<(f64, u64)>>;

/// Prints one table's rows.
type Section = fn(&mut Table);

fn main() {
    let named: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let sections: [(&str, Section); 3] = [("exact", exact), ("epsilon", epsilon), ("real", real)];
    for (name, section) in sections {
        if named.is_empty() || named.iter().any(|word| word == name) {
            println!(
                "| Instance | Arms | Pulls | `.stationary()` | Published | Heuristic | Lower bound |"
            );
            println!("|---|--:|--:|--:|--:|--:|--:|");
            section(&mut Table::default());
            println!();
        }
    }
}

/// One row's question.
#[derive(Clone, Copy)]
struct Case<'a> {
    name: &'a str,
    delta: f64,
    epsilon: f64,
}

fn case(name: &str) -> Case<'_> {
    Case {
        name,
        delta: 0.1,
        epsilon: 0.0,
    }
}

/// The pulls of `runs` runs, each on an instance of its own.
fn pulls<I: Instance>(
    algorithm: &impl Algorithm,
    runs: u64,
    instance: impl Fn(&mut Xoshiro256PlusPlus) -> I,
) -> Option<Average> {
    let mut pulls = Vec::new();
    for seed in 0..runs {
        let mut rng = support::rng(seed);
        let outcome = algorithm.run(&mut instance(&mut rng), &mut rng).ok()?;
        if outcome.is_certified() {
            pulls.push(outcome.pulls() as f64);
        } else {
            let verdict = outcome.table().verdict();
            eprintln!("The next row leaves out seed {seed} of {runs}. {verdict}");
        }
    }
    Some(Average::of_values(&pulls))
}

/// The rows so far, as ratios to `with_confidence`.
#[derive(Default)]
struct Table(Vec<[Option<Average>; 4]>);

fn cells(ratios: [Option<Average>; 4]) -> String {
    let cell =
        |ratio: Option<Average>| -> String { ratio.map_or(String::new(), |it| format!("{it:.2}")) };
    ratios.map(cell).join(" | ")
}

impl Table {
    /// `time` is the characteristic time, or a lower bound on it.
    fn row<I: Instance>(
        &mut self,
        case: Case,
        time: Option<f64>,
        instance: impl Fn(&mut Xoshiro256PlusPlus) -> I,
    ) {
        let Case {
            name,
            delta,
            epsilon,
        } = case;
        let arms = instance(&mut support::rng(0)).problem().arms();
        let runs = (40_000 / arms as u64).clamp(20, 4_000);
        let door = with_confidence(delta).epsilon(epsilon).max_pulls(MAX_PULLS);
        let published = TopTwo::new(delta).epsilon(epsilon).max_pulls(MAX_PULLS);
        let ours = pulls(&door, runs, &instance).unwrap();
        let others = [
            pulls(&door, runs, |rng| instance(rng).stationary()),
            pulls(&published, runs.div_ceil(4), &instance),
            pulls(&published.heuristic(), runs.div_ceil(2), &instance),
        ];
        let [stationary, published, heuristic] = others;
        let bound = time.map(|time| Average {
            mean: time * bernoulli_kl(delta, 1.0 - delta).unwrap(),
            error: 0.0,
        });
        let ratios = [stationary, published, heuristic, bound].map(|it| Some(it?.over(ours)));
        println!("| {name} | {arms} | {ours:.0} | {} |", cells(ratios));
        self.0.push(ratios);
    }

    /// Prints the geometric means of the rows since the last, in the columns that have no gaps.
    fn conclude(&mut self) {
        let mean = |column: usize| -> Option<Average> {
            let ratios: Option<Vec<Average>> = self.0.iter().map(|row| row[column]).collect();
            Some(Average::geometric(&ratios?))
        };
        println!(
            "| *geometric mean* | | | {} |",
            cells(std::array::from_fn(mean))
        );
        self.0.clear();
    }

    /// A row for Bernoulli or normal arms.
    fn parametric(&mut self, case: Case, instance: &(impl Simulated + Clone)) {
        let family = match instance.problem().model() {
            Some(RewardModel::SubGaussian { sigma }) => RewardFamily::Gaussian { sigma },
            _ => RewardFamily::Bernoulli,
        };
        let gaps = Gaps::new(&instance.true_means().unwrap()).unwrap();
        let time = gaps
            .optimal_allocation(family)
            .ok()
            .map(|it| it.characteristic_time);
        self.row(case, time, |_| instance.clone());
    }

    fn coins(&mut self, case: Case, means: &[f64]) {
        self.parametric(case, &Bandit::bernoulli(means).unwrap());
    }

    /// A row for arms of which only the range is known. Each arm alone has to be told apart
    /// from one that would change the answer, which gives a lower bound.
    fn bounded(&mut self, case: Case, counts: &Counts, (low, high): (f64, f64)) {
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
        self.row(case, Some(time.sum()), |_| instance.clone());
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

fn exact(table: &mut Table) {
    table.coins(case("coins at 2% and 1%"), &[0.02, 0.01]);
    table.coins(case("mu1"), &MU1);
    table.coins(case("mu2"), &MU2);
    table.coins(case("coins at 95%, 93% and 90%"), &[0.95, 0.93, 0.9]);
    table.coins(case("ABM 1"), &abm_benchmarks()[0].means);
    table.parametric(case("alpha(10)"), &alpha(10));
    table.parametric(case("alpha(100)"), &alpha(100));
    table.coins(
        case("wide"),
        &polynomial_gaps(1_000, 0.9, 0.8, 0.6).unwrap(),
    );
    table.coins(
        case("50% over equal arms at 40%"),
        &slippage(1_000, 0.5, 0.1).unwrap(),
    );
    let certain = Case {
        delta: 0.05,
        ..case("100% over equal arms at 98%, delta 0.05")
    };
    table.coins(certain, &slippage(200, 1.0, 0.02).unwrap());
    table.conclude();

    table.coins(case("coins at 0.6% and 0.5%"), &[0.006, 0.005]);
    table.coins(case("coins at 90% and 10%"), &[0.9, 0.1]);
    let close = Bandit::gaussian(&[0.002, 0.0], 1.0).unwrap();
    table.parametric(case("normal, gap 0.002 sigma"), &close);
    let narrow = |mean: f64| {
        (-5..=5)
            .map(|step| (mean + 0.02 * f64::from(step), 1))
            .collect()
    };
    let scores = [0.52, 0.5, 0.48].map(narrow).into();
    table.bounded(
        case("scores 0.52, 0.5, 0.48, each ± 0.1"),
        &scores,
        (0.0, 1.0),
    );
    table.conclude();
}

fn epsilon(table: &mut Table) {
    let case = |name: &'static str| Case {
        delta: 0.05,
        epsilon: 0.1,
        ..case(name)
    };
    let normal = |table: &mut Table, arms: usize| {
        let shapes = [
            ("slip", 0.1, 0.0),
            ("equal", 0.0, 0.0),
            ("spread", 0.0, 0.2),
        ];
        for (name, lead, spread) in shapes {
            table.row(case(name), None, |rng| {
                let mean = |arm: usize| {
                    lead * f64::from(arm == 0) + spread * rng.sample::<f64, _>(StandardNormal)
                };
                Bandit::gaussian(&(0..arms).map(mean).collect::<Vec<f64>>(), 1.0).unwrap()
            });
        }
    };
    normal(table, 2);
    normal(table, 10);
    for (name, lead) in [
        ("slip, variance unknown", 0.1),
        ("equal, variance unknown", 0.0),
    ] {
        table.row(case(name), None, |_| {
            Bandit::gaussian(&[lead, 0.0], 1.0).unwrap().gaussian()
        });
    }
    for (name, best) in [
        ("slip, coins at 10%, epsilon 0.01", 0.11),
        ("equal, coins at 10%, epsilon 0.01", 0.1),
    ] {
        let case = Case {
            epsilon: 0.01,
            ..case(name)
        };
        table.row(case, None, |_| Bandit::bernoulli(&[best, 0.1]).unwrap());
    }
    table.conclude();
    normal(table, 100);
    normal(table, 1_000);
    table.conclude();
}

fn real(table: &mut Table) {
    for stem in ["obd_all_prior", "llm_mbpp_plus", "prompts_rhyming"] {
        support::real(stem).inspect(|instance| table.parametric(case(stem), instance));
    }
    let tied = Case {
        epsilon: 0.02,
        ..case("prompts_homophones, epsilon 0.02")
    };
    support::real("prompts_homophones")
        .inspect(|instance| table.row(tied, None, |_| instance.clone()));
    for (stem, range) in [
        ("translation_mqm", (-25.0, 0.0)),
        ("caption_509_round2", (0.0, 1.0)),
        ("caption_690", (0.0, 1.0)),
        ("caption_627", (0.0, 1.0)),
    ] {
        real_counts(stem).inspect(|counts| table.bounded(case(stem), counts, range));
    }
    if !table.0.is_empty() {
        table.conclude();
    }
}
