//! Accuracy for a budget, as three tables. Name `ratios`, `errors` or `good-arms` to print one.
//!
//! `cargo bench --bench budgets`. The real data's rows need `BESTARM_DATA`.

mod support;

use bestarm::algorithm::AnyAlgorithm;
use bestarm::complexity::Gaps;
use bestarm::instance::Simulated;
use bestarm::prelude::*;
use bestarm::simulation::{MonteCarlo, Results};
use bestarm::theory::families::{abm_benchmarks, two_level};
use std::f64::consts::SQRT_2;

/// Each file's budget, and whether its best arms all but tie, so that regret is compared.
const REAL: [(&str, u64, bool); 10] = [
    ("caption_509_round2", 2_000, false),
    ("caption_559_random", 10_000, true),
    ("caption_627", 65_000, false),
    ("caption_651", 200_000, true),
    ("caption_690", 100_000, true),
    ("llm_mbpp_plus", 8_000, true),
    ("obd_all_prior", 3_000_000, true),
    ("prompts_homophones", 10_000, true),
    ("prompts_rhyming", 20_000, false),
    ("translation_mqm", 4_000, false),
];

/// The instances that `with_budget`'s constants were fitted on, beside simulated families.
const FITTED: [&str; 9] = [
    "ABM 1",
    "ABM 3",
    "ABM 5",
    "ABM 7",
    "caption_509_round2",
    "caption_690",
    "llm_mbpp_plus",
    "obd_all_prior",
    "prompts_rhyming",
];

type Simulate = Box<dyn Fn(&AnyAlgorithm, MonteCarlo) -> Results>;

struct Case {
    name: String,
    gaps: Gaps,
    budget: u64,
    by_regret: bool,
    simulate: Simulate,
}

/// A logarithm and its variance.
#[derive(Clone, Copy)]
struct Log {
    value: f64,
    variance: f64,
}

impl std::fmt::Display for Log {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (value, digits) = (self.value.exp(), f.precision().unwrap_or(2));
        let error = value * self.variance.sqrt();
        write!(f, "{value:.digits$} ± {error:.digits$}")
    }
}

impl Case {
    fn new<I>(name: &str, instance: I, budget: u64, by_regret: bool) -> Self
    where
        I: Simulated + Clone + Sync + 'static,
    {
        Self {
            name: name.to_owned(),
            gaps: Gaps::new(&instance.true_means().unwrap()).unwrap(),
            budget,
            by_regret,
            simulate: Box::new(move |algorithm, runs| runs.run(algorithm, &instance).unwrap()),
        }
    }

    /// As many trials as take a second or two.
    fn trials(&self) -> u64 {
        (1e6 / (self.gaps.arms() as f64).powf(0.8)).min(25_000.0) as u64
    }

    fn loss(&self, algorithm: &AnyAlgorithm, trials: u64, seed: u64) -> Log {
        let results = (self.simulate)(algorithm, MonteCarlo::new(trials).seed(seed));
        let (mean, variance) = if self.by_regret {
            let regret = results.simple_regret();
            (regret.mean, regret.standard_error.powi(2))
        } else {
            let rate = results.errors().value();
            (rate, rate * (1.0 - rate) / trials as f64)
        };
        Log {
            value: mean.ln(),
            variance: variance / (mean * mean),
        }
    }

    /// The share of the budget on which `with_budget` has the loss `target`.
    ///
    /// Short runs find its place on a ladder of budgets. Fresh, full runs on the two nearest
    /// rungs then fix a line in log-log space, and the delta method gives the standard error.
    fn share_to_reach(&self, target: Log, seed: u64) -> Log {
        let loss_at = |share: f64, trials: u64, salt: u64| -> Log {
            let budget = (share * self.budget as f64) as u64;
            self.loss(&with_budget(budget).boxed(), trials, seed + salt)
        };
        let mut low = 1.0;
        while loss_at(low, self.trials() / 6, 0).value < target.value {
            low /= SQRT_2;
        }
        let below = loss_at(low, self.trials(), 1);
        let above = loss_at(low * SQRT_2, self.trials(), 2);
        let fall = below.value - above.value;
        let part = (below.value - target.value) / fall;
        let noise = (1.0 - part).powi(2) * below.variance + part * part * above.variance;
        Log {
            value: low.ln() + part * SQRT_2.ln(),
            variance: (noise + target.variance) * (SQRT_2.ln() / fall).powi(2),
        }
    }
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (number, benchmark) in (1..).zip(abm_benchmarks()) {
        for &budget in benchmark.budgets.iter() {
            let coins = Bandit::bernoulli(&benchmark.means).unwrap();
            cases.push(Case::new(&format!("ABM {number}"), coins, budget, false));
        }
    }
    for (stem, budget, by_regret) in REAL {
        cases.extend(support::real(stem).map(|replay| Case::new(stem, replay, budget, by_regret)));
    }
    cases
}

fn geometric_mean(logs: impl Iterator<Item = Log>) -> Log {
    let logs: Vec<Log> = logs.collect();
    let count = logs.len() as f64;
    Log {
        value: logs.iter().map(|log| log.value).sum::<f64>() / count,
        variance: logs.iter().map(|log| log.variance).sum::<f64>() / (count * count),
    }
}

/// Targets: 0.5 and 0.8 in geometric mean, and no instance above 1.15.
fn ratios() {
    println!("The share of the budget on which with_budget matches each algorithm's loss\n");
    println!(
        "| Instance | Arms | Budget | Loss | Fitted | Sequential Halving | Successive Rejects |"
    );
    println!("|---|--:|--:|---|---|--:|--:|");
    let mut rows = Vec::new();
    for case in cases() {
        let (name, budget) = (&case.name, case.budget);
        let halving = case.loss(
            &SequentialHalving::new(budget).boxed(),
            2 * case.trials(),
            1,
        );
        let rejects = case.loss(
            &SuccessiveRejects::new(budget).boxed(),
            2 * case.trials(),
            2,
        );
        let shares = [
            case.share_to_reach(halving, 10),
            case.share_to_reach(rejects, 20),
        ];
        let fitted = FITTED.contains(&name.as_str());
        println!(
            "| {name} | {} | {budget} | {} | {} | {} | {} |",
            case.gaps.arms(),
            if case.by_regret { "regret" } else { "error" },
            if fitted { "yes" } else { "no" },
            shares[0],
            shares[1],
        );
        rows.push((fitted, shares));
    }
    for (label, with_fitted) in [("all", true), ("not fitted", false)] {
        let chosen = rows.iter().filter(|row| with_fitted || !row.0);
        let [halving, rejects] = [0, 1].map(|i| geometric_mean(chosen.clone().map(|row| row.1[i])));
        println!("| Geometric mean, {label} | | | | | {halving:.3} | {rejects:.3} |");
    }
}

/// Every algorithm on the same budget, where the best arm is distinct.
fn errors() {
    type Build = fn(u64, &Gaps) -> AnyAlgorithm;
    let algorithms: [(&str, Build); 9] = [
        ("with_budget", |t, _| with_budget(t).boxed()),
        ("UcbE, told H1", |t, gaps| {
            UcbE::new(t, gaps.hardness().h1).boxed()
        }),
        ("SuccessiveRejects", |t, _| {
            SuccessiveRejects::new(t).boxed()
        }),
        ("SequentialHalving, reusing samples", |t, _| {
            SequentialHalving::new(t).reuse_samples().boxed()
        }),
        ("SequentialHalving", |t, _| {
            SequentialHalving::new(t).boxed()
        }),
        ("UniformSampling", |t, _| UniformSampling::new(t).boxed()),
        ("BracketedHalving", |t, _| {
            BracketedHalving::new().max_pulls(t).boxed()
        }),
        ("AnytimeHalving", |t, _| {
            AnytimeHalving::new().max_pulls(t).boxed()
        }),
        ("Moss", |t, _| Moss::new(t).boxed()),
    ];
    let shown = [
        "ABM 1",
        "ABM 4",
        "ABM 6",
        "caption_509_round2",
        "prompts_rhyming",
        "caption_627",
    ];
    let mut cases = cases();
    cases.retain(|case| shown.contains(&case.name.as_str()));

    println!("The percentage of runs that miss the best arm\n");
    let heads = cases
        .iter()
        .map(|case| format!(" {}, {} pulls |", case.name, case.budget));
    println!("| Algorithm |{}", heads.collect::<String>());
    println!("|---|{}", "--:|".repeat(cases.len()));
    for (name, build) in algorithms {
        let cell = |case: &Case| -> String {
            let trials = (50_000_000 / case.budget).min(10_000);
            let algorithm = build(case.budget, &case.gaps);
            let rate = (case.simulate)(&algorithm, MonteCarlo::new(trials))
                .errors()
                .value();
            let error = (rate * (1.0 - rate) / trials as f64).sqrt();
            format!(" {:.1} ± {:.1} |", 100.0 * rate, 100.0 * error)
        };
        println!("| {name} |{}", cases.iter().map(cell).collect::<String>());
    }
}

/// The budget for an error of 10% with m good arms, which should fall about as 1/m.
fn good_arms() {
    const ARMS: usize = 512;
    const GOOD: [usize; 5] = [1, 4, 16, 64, 128];
    type Build = fn(u64) -> AnyAlgorithm;
    let algorithms: [(&str, Build); 4] = [
        ("SequentialHalving", |t| SequentialHalving::new(t).boxed()),
        ("with_budget", |t| with_budget(t).boxed()),
        ("BracketedHalving", |t| {
            BracketedHalving::new().max_pulls(t).boxed()
        }),
        ("BracketingUcb", |t| {
            BracketingUcb::new(0.1).max_pulls(t).boxed()
        }),
    ];

    println!("The budget for an error of 10%: m of {ARMS} coins at 0.6, the others at 0.4\n");
    println!("| m |{} Slope |", GOOD.map(|m| format!(" {m} |")).concat());
    println!("|---|{}", "--:|".repeat(GOOD.len() + 1));
    for (name, build) in algorithms {
        let budgets = GOOD.map(|good| {
            let coins = Bandit::bernoulli(&two_level(ARMS, good, 0.6, 0.2).unwrap()).unwrap();
            let suffices = |budget: f64| -> bool {
                let results = MonteCarlo::new(400).run(&build(budget as u64), &coins);
                results.is_ok_and(|results| results.errors().value() <= 0.1)
            };
            let mut budget = 16.0;
            while !suffices(budget) {
                budget *= 2.0;
            }
            for step in [0.5, 0.25, 0.125].map(f64::exp2) {
                budget /= if suffices(budget / step) { step } else { 1.0 };
            }
            budget
        });
        let slope = (budgets[4] / budgets[0]).ln() / (GOOD[4] as f64).ln();
        let cells = budgets.map(|budget| format!(" {budget:.0} |")).concat();
        println!("| {name} |{cells} {slope:.2} |");
    }
}

fn main() {
    let tables: [(&str, fn()); 3] = [
        ("ratios", ratios),
        ("errors", errors),
        ("good-arms", good_arms),
    ];
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let is_given = |name: &str| arguments.iter().any(|argument| argument == name);
    let prints_all = !tables.iter().any(|(name, _)| is_given(name));
    // `cargo test --benches` runs this without `--bench`.
    for (name, print) in tables {
        if is_given("--bench") && (prints_all || is_given(name)) {
            print();
            println!();
        }
    }
}
