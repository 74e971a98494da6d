//! Accuracy for a budget, as tables: `ratios`, `errors`, `good-arms`, `hard`, `drift` and `rivals`.
//!
//! `cargo bench --bench pulls_budget -- TABLE` prints one. `quick` makes a quarter of the runs, and
//! `only=TEXT` picks instances by name. The real data's rows need `BESTARM_DATA`.

#[path = "../support/mod.rs"]
mod support;

mod case;
mod drift;
mod hard;
mod rivals;

use bestarm::algorithm::AnyAlgorithm;
use bestarm::complexity::Gaps;
use bestarm::prelude::*;
use bestarm::simulation::MonteCarlo;
use bestarm::theory::families::{abm_benchmarks, two_level};
use case::{Case, Log};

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

fn is_given(name: &str) -> bool {
    std::env::args().any(|argument| argument == name)
}

fn scaled(trials: u64) -> u64 {
    if is_given("quick") {
        trials / 4
    } else {
        trials
    }
}

fn is_chosen(name: &str) -> bool {
    let filter = |argument: String| argument.strip_prefix("only=").map(|it| name.contains(it));
    std::env::args().find_map(filter).unwrap_or(true)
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
    cases.retain(|case| is_chosen(&case.name));
    cases
}

fn ratios() {
    println!("The share of the budget on which with_budget matches each algorithm's loss\n");
    println!("| Instance | Arms | Budget | Loss | Sequential Halving | Successive Rejects |");
    println!("|---|--:|--:|---|--:|--:|");
    let mut rows = Vec::new();
    for case in cases() {
        let (name, budget, arms) = (&case.name, case.budget, case.gaps.arms());
        let rivals = [
            (SequentialHalving::new(budget).boxed(), 10),
            (SuccessiveRejects::new(budget).boxed(), 20),
        ];
        let [halving, rejects] = rivals.map(|(rival, seed)| {
            case.share_to_reach((case.loss)(&rival, 2 * case.trials(), seed / 10), seed)
        });
        let loss = case.loss_name();
        println!("| {name} | {arms} | {budget} | {loss} | {halving} | {rejects} |");
        rows.push([halving, rejects]);
    }
    let [halving, rejects] = [0, 1].map(|i| Log::geometric_mean(rows.iter().map(|row| row[i])));
    println!("| Geometric mean | | | | {halving:.3} | {rejects:.3} |");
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
            let trials = scaled((50_000_000 / case.budget).min(10_000));
            let rate = (case.loss)(&build(case.budget, &case.gaps), trials, 0)
                .value
                .exp();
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
    let tables: [(&str, fn()); 6] = [
        ("ratios", ratios),
        ("errors", errors),
        ("good-arms", good_arms),
        ("hard", hard::print),
        ("drift", drift::print),
        ("rivals", rivals::print),
    ];
    let prints_all = !tables.iter().any(|(name, _)| is_given(name));
    // `cargo test --benches` runs this without `--bench`.
    for (name, print) in tables {
        if is_given("--bench") && (prints_all || is_given(name)) {
            print();
            println!();
        }
    }
}
