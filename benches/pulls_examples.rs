//! Evaluations on shared examples, beside published rivals and what users would rig by hand.
//!
//! The arguments `budget`, `regret`, `confidence`, `repeats`, `sampled`, `rows`, `questions`,
//! `changes` and `independent` each print one table. Real matrices are read from `BESTARM_DATA`.
//! Scores are promised to be repeatable, except where a table is about that promise.

#[path = "support/average.rs"]
mod average;
#[path = "support/matrices.rs"]
mod matrices;
mod support;

use average::{Average, print_geometric, print_headings};
use bestarm::prelude::*;
use matrices::Matrix;
use rand::RngExt;
use rand::seq::SliceRandom;
use std::collections::HashSet;
use support::rng;

const DELTA: f64 = 0.05;

/// The budget, in steps of a grid of `misses`, at which they first fall to `wanted`, with the
/// standard error that the noise of both implies.
fn crossing(misses: &[Average], wanted: Average) -> Option<Average> {
    let step = misses.windows(2).position(|it| it[1].mean <= wanted.mean)?;
    let (before, after) = (misses[step], misses[step + 1]);
    let fall = before.mean - after.mean;
    Some(Average {
        mean: step as f64 + (before.mean - wanted.mean) / fall,
        error: wanted.error.hypot(after.error) / fall,
    })
}

fn print_budget(matrices: &[Matrix]) {
    const RUNS: u64 = 600;
    print_headings(
        1,
        "Matrix | Misses (%) at 5 / 10 / 20% of it: with_budget | PairedHalving | UCB-E \
         | Budget to match PairedHalving",
    );
    let mut ratios = Vec::new();
    for matrix in matrices {
        // The grid runs from 1.8% to 28% of the matrix, in steps of the root of 2.
        let budget =
            |step: usize| (0.05 * matrix.cells() * 2f64.powf(step as f64 / 2.0 - 1.5)) as u64;
        let misses = |runs: u64, pick: &dyn Fn(u64) -> usize| {
            Average::of(runs, |seed| {
                100.0 * f64::from(matrix.is_bad(pick(seed), 0.0))
            })
        };
        let ours = (0..9).map(|step| {
            misses(RUNS, &|seed| {
                matrix.run(with_budget(budget(step)), seed).best()
            })
        });
        let (ours, shown): (Vec<Average>, _) = (ours.collect(), [3, 5, 7]);
        let halving = shown.map(|step| {
            misses(2 * RUNS, &|seed| {
                matrix.run(PairedHalving::new(budget(step)), seed).best()
            })
        });
        // It gets the best of three settings in each cell.
        let ucb_e = shown.map(|step| {
            let with = |it: f64| misses(RUNS / 4, &|seed| matrix.ucb_e(budget(step), it, seed));
            let settings = [0.06, 0.25, 1.0].map(with).into_iter();
            settings.min_by(|a, b| a.mean.total_cmp(&b.mean)).unwrap()
        });
        // Rarer misses than 1% are too noisy to match.
        let measured = shown
            .into_iter()
            .zip(halving)
            .filter(|(_, it)| it.mean >= 1.0);
        let matches = measured.map(|(step, wanted)| {
            let found = crossing(&ours, wanted).expect("a match within the grid");
            let mean = 2f64.powf((found.mean - step as f64) / 2.0);
            let error = mean * found.error * 2f64.ln() / 2.0;
            Average { mean, error }
        });
        let matches: Vec<Average> = matches.collect();
        let ratio = (!matches.is_empty()).then(|| Average::geometric(&matches));
        ratios.extend(ratio);
        let [ours, halving, ucb_e] = [shown.map(|step| ours[step]), halving, ucb_e]
            .map(|cells| cells.map(|it| format!("{:.1}", it.mean)).join(" / "));
        let ratio = ratio.map_or("too few misses".to_owned(), |it| it.to_string());
        println!(
            "| {} | {ours} | {halving} | {ucb_e} | {ratio} |",
            matrix.name
        );
    }
    print_geometric(3, &[ratios]);
}

fn print_confidence(matrices: &[Matrix]) {
    print_headings(
        1,
        "Matrix | Share scored (%), and wrong runs: with_confidence | PairedRacing \
         | Careful t-race | Ratio to the t-race",
    );
    for matrices in [matrices, &Matrix::real_with_few_examples()] {
        let mut ratios = Vec::new();
        for matrix in matrices {
            let runs = if matrix.arms() > 1_000 { 10 } else { 200 };
            let measure = |run: &dyn Fn(u64) -> (usize, u64)| -> (Average, String) {
                let mut wrong = 0;
                let share = Average::of(runs, |seed| {
                    let (winner, pulls) = run(seed);
                    wrong += u32::from(matrix.is_bad(winner, 0.0));
                    100.0 * pulls as f64 / matrix.cells()
                });
                (share, format!("{share:.1}, {wrong} of {runs}"))
            };
            let result = |outcome: Outcome| (outcome.certified().unwrap(), outcome.pulls());
            let ours = measure(&|seed| result(matrix.run(with_confidence(DELTA), seed)));
            let racing = measure(&|seed| result(matrix.run(PairedRacing::new(DELTA), seed)));
            let t_race = measure(&matrix.t_race());
            let (name, ratio) = (&matrix.name, ours.0.over(t_race.0));
            println!(
                "| {name} | {} | {} | {} | {ratio} |",
                ours.1, racing.1, t_race.1
            );
            ratios.push(ratio);
        }
        if !ratios.is_empty() {
            print_geometric(3, &[ratios]);
        }
    }
}

/// Far more arms than examples, beside scoring every arm on the same few examples.
fn print_regret(_: &[Matrix]) {
    print_headings(
        1,
        "Matrix | Scores an arm | Regret × 1,000: with_budget | On 0.7 of the budget \
         | Even split | Ratio to the even split",
    );
    let mut matrices = Matrix::real_with_few_examples();
    if matrices.is_empty() {
        matrices.push(Matrix::graded(300, 40, 0.4));
    }
    let mut ratios = Vec::new();
    for matrix in &matrices {
        let runs = if matrix.arms() > 1_000 { 100 } else { 400 };
        let best = matrix.means[matrix.ranking()[0]];
        let regret = |pick: &dyn Fn(u64) -> usize| {
            Average::of(runs, |seed| 1e3 * (best - matrix.means[pick(seed)]))
        };
        for scores in [3, 4, 6] {
            let [ours, less] = [1.0, 0.7].map(|part| {
                let door = with_budget((part * (scores * matrix.arms()) as f64).round() as u64);
                regret(&|seed| matrix.run(door, seed).best())
            });
            let even = regret(&|seed| matrix.even_split(scores, seed));
            let (name, ratio) = (&matrix.name, ours.over(even));
            println!("| {name} | {scores} | {ours:.1} | {less:.1} | {even:.1} | {ratio} |");
            // A regret of 0 has no logarithm.
            ratios.extend((ratio.mean > 0.0).then_some(ratio));
        }
    }
    print_geometric(4, &[ratios]);
}

/// What it costs a certificate to find out that the scores repeat.
fn print_repeats(matrices: &[Matrix]) {
    print_headings(1, "Matrix | Calls with `.repeatable()` | Without | Ratio");
    let mut ratios = Vec::new();
    for matrix in matrices.iter().chain(&Matrix::real_with_few_examples()) {
        let runs = if matrix.arms() > 1_000 { 3 } else { 20 };
        let door = with_confidence(DELTA);
        let calls = |run: &dyn Fn(u64) -> Outcome| -> Vec<f64> {
            (0..runs).map(|seed| run(seed).pulls() as f64).collect()
        };
        let with = calls(&|seed| matrix.run(door, seed));
        let without = calls(&|seed| door.run(&mut matrix.instance(), &mut rng(seed)).unwrap());
        let ratio = Average::paired_ratio(&without, &with);
        let [with, without] = [with, without].map(|it| Average::of_values(&it));
        println!(
            "| {} | {with:.0} | {without:.0} | {ratio:.3} |",
            matrix.name
        );
        ratios.push(ratio);
    }
    print_geometric(2, &[ratios]);
}

/// Answers that are sampled on each call, at epsilon 0.02 and delta 0.001.
fn print_sampled(_: &[Matrix]) {
    const RUNS: u64 = 400;
    const RATES: [f64; 3] = [0.7, 0.675, 0.675];
    print_headings(
        1,
        &format!(
            "Questions | Calls, and runs of {RUNS} that fail to certify the best: shared examples \
         | Drawn with replacement | Ratio"
        ),
    );
    let door = with_confidence(0.001).epsilon(0.02).max_pulls(1_000_000);
    let mut ratios = Vec::new();
    // An easy question adds `ease` to the pass rate. Each third one is hard, and takes twice that off.
    for (name, questions, ease) in [
        ("1,000, all alike", 1_000, 0.0),
        ("999, a third of them harder", 999, 0.125),
        ("999, a third of them far harder", 999, 0.25),
    ] {
        let rate = |arm: usize, question: usize| RATES[arm] + ease * [1.0, 1.0, -2.0][question % 3];
        let measure = |run: &dyn Fn(u64) -> bestarm::Result<Outcome>| -> (Average, u32) {
            let mut failures = 0;
            let calls = Average::of(RUNS, |seed| {
                let outcome = run(seed).unwrap();
                failures += u32::from(outcome.certified() != Some(0) || outcome.is_exact());
                outcome.pulls() as f64
            });
            (calls, failures)
        };
        let shared = measure(&|seed| {
            let mut noise = rng(!seed);
            let answer = |arm: usize, question: usize| noise.random_bool(rate(arm, question));
            door.run(
                &mut from_examples(3, questions, answer).binary(),
                &mut rng(seed),
            )
        });
        let drawn = measure(&|seed| {
            let mut noise = rng(!seed);
            let answer = |arm: usize| {
                let question = noise.random_range(0..questions);
                noise.random_bool(rate(arm, question))
            };
            door.run(&mut from_fn(3, answer).binary(), &mut rng(seed))
        });
        let ratio = shared.0.over(drawn.0);
        println!(
            "| {name} | {:.0}, {} | {:.0}, {} | {ratio} |",
            shared.0, shared.1, drawn.0, drawn.1
        );
        ratios.push(ratio);
    }
    print_geometric(2, &[ratios]);
}

/// The arm of each printed row that has an interval, and that interval's width.
fn printed_widths(outcome: &Outcome) -> Vec<(usize, f64)> {
    let table = outcome.table().names(0..outcome.problem().arms());
    let read = |line: &str| -> Option<(usize, f64)> {
        let words: Vec<&str> = line.split_whitespace().collect();
        let ends = words.windows(3).find(|it| it[1] == "to")?;
        let width = ends[2].parse::<f64>().ok()? - ends[0].parse::<f64>().ok()?;
        Some((words[1].parse().ok()?, width))
    };
    table.to_string().lines().filter_map(read).collect()
}

/// The intervals of the printed table beside `gap`, once every arm has met 1,000 fresh questions.
fn print_rows(_: &[Matrix]) {
    const RUNS: u64 = 20;
    const QUESTIONS: usize = 1_000;
    print_headings(
        1,
        "Arms | Half the width, in points: printed row | `gap` | Largest ratio | Ratio",
    );
    let mut ratios = Vec::new();
    for arms in [2, 5, 10, 144] {
        let matrix = Matrix::graded(arms, QUESTIONS * RUNS as usize, 0.1);
        let (mut printed, mut own, mut largest) = (Vec::new(), Vec::new(), 0f64);
        for seed in 0..RUNS {
            let score = |arm: usize, at: usize| matrix.scores[arm][seed as usize * QUESTIONS + at];
            let questions = from_examples(arms, QUESTIONS, score).binary();
            let mut questions = questions.fresh_examples().repeatable();
            let door = with_budget((arms * QUESTIONS) as u64);
            let outcome = door.run(&mut questions, &mut rng(seed)).unwrap();
            let (rows, mut sums) = (printed_widths(&outcome), [0.0; 2]);
            assert_eq!(rows.len(), arms.min(10) - 1, "{outcome}");
            for &(arm, width) in &rows {
                let gap = outcome.gap(arm, outcome.best(), DELTA).unwrap().width();
                sums = [sums[0] + width, sums[1] + gap];
                largest = largest.max(width / gap);
            }
            printed.push(50.0 * sums[0] / rows.len() as f64);
            own.push(50.0 * sums[1] / rows.len() as f64);
        }
        let ratio = Average::paired_ratio(&printed, &own);
        let [printed, own] = [printed, own].map(|it| Average::of_values(&it));
        println!("| {arms} | {printed} | {own} | {largest:.2} | {ratio} |");
        ratios.push(ratio);
    }
    print_geometric(3, &[ratios]);
}

fn print_independent(matrices: &[Matrix]) {
    const CAP: u64 = 200_000;
    print_headings(
        1,
        &format!(
            "Matrix | Epsilon | with_confidence | PairedRacing | Independent, capped at {CAP} | Ratio"
        ),
    );
    let mut ratios = Vec::new();
    for matrix in matrices {
        for epsilon in [0.0, 0.02, 0.05] {
            let door = with_confidence(DELTA).epsilon(epsilon).max_pulls(CAP);
            let racing = PairedRacing::new(DELTA).epsilon(epsilon);
            let runs = if matrix.cells() > 1e5 { 20 } else { 40 };
            let ours = Average::of(runs, |seed| matrix.run(door, seed).pulls() as f64);
            let racing = Average::of(runs, |seed| matrix.run(racing, seed).pulls() as f64);
            let independent = Average::of(20, |seed| {
                let outcome = door.run(&mut matrix.independent(seed), &mut rng(seed));
                outcome.unwrap().pulls() as f64
            });
            println!(
                "| {} | {epsilon} | {ours:.0} | {racing:.0} | {independent:.0} | {} |",
                matrix.name,
                ours.over(independent),
            );
            ratios.push(ours.over(independent));
        }
    }
    print_geometric(4, &[ratios]);
}

/// Races that all meet the examples in one order, so that a cache of scores would help them most.
struct Workaround<'a> {
    matrix: &'a Matrix,
    paid: HashSet<(usize, usize)>,
    calls: u64,
    seed: u64,
}

impl<'a> Workaround<'a> {
    /// The scores that `races` ask for, and how many of those are distinct.
    fn cost(matrix: &'a Matrix, seed: u64, races: impl FnOnce(&mut Self)) -> [f64; 2] {
        let (paid, calls) = (HashSet::new(), 0);
        let mut workaround = Self {
            matrix,
            paid,
            calls,
            seed,
        };
        races(&mut workaround);
        [workaround.calls as f64, workaround.paid.len() as f64]
    }

    /// The place of the winner among `arms` and, after them, any `bar` as a constant arm.
    fn race(&mut self, arms: &[usize], bar: Option<f64>, delta: f64) -> usize {
        let score = |place: usize, example: usize| match arms.get(place) {
            Some(&arm) => {
                self.calls += 1;
                self.paid.insert((arm, example));
                self.matrix.scores[arm][example]
            }
            None => bar.unwrap(),
        };
        let entrants = arms.len() + usize::from(bar.is_some());
        let mut instance = from_examples(entrants, self.matrix.examples(), score)
            .bounded(0.0, 1.0)
            .repeatable();
        let outcome = PairedRacing::new(delta).run(&mut instance, &mut rng(self.seed));
        outcome.unwrap().best()
    }
}

fn print_questions(matrices: &[Matrix]) {
    const RUNS: u64 = 20;
    const TOP: usize = 3;
    print_headings(
        2,
        "Matrix | Question | with_confidence | Workaround | Ratio | Workaround with a cache | Ratio",
    );
    let mut ratios = [Vec::new(), Vec::new()];
    for matrix in matrices {
        let (arms, ranking, door) = (matrix.arms(), matrix.ranking(), with_confidence(DELTA));
        // A fifth of the arms beat the control, and the bar lies just below it.
        let control = ranking[arms / 5];
        let bar = matrix.means[control].midpoint(matrix.means[ranking[arms / 5 + 1]]);
        let each = DELTA / arms as f64;
        let repeated_races = |user: &mut Workaround| {
            let mut left: Vec<usize> = (0..arms).collect();
            for _ in 0..TOP {
                left.remove(user.race(&left, None, DELTA / TOP as f64));
            }
        };
        let races_with_the_bar = |user: &mut Workaround| {
            for arm in 0..arms {
                user.race(&[arm], Some(bar), each);
            }
        };
        let races_with_the_control = |user: &mut Workaround| {
            for arm in (0..arms).filter(|&arm| arm != control) {
                user.race(&[arm, control], None, each);
            }
        };
        let questions = [
            (
                "top 3",
                door.top(TOP),
                &repeated_races as &dyn Fn(&mut Workaround),
            ),
            ("above a bar", door.better_than(bar), &races_with_the_bar),
            (
                "above a control",
                door.better_than_arm(control),
                &races_with_the_control,
            ),
        ];
        for (question, door, races) in questions {
            let ours = Average::of(RUNS, |seed| matrix.run(door, seed).pulls() as f64);
            let costs: Vec<_> = (0..RUNS)
                .map(|seed| Workaround::cost(matrix, seed, races))
                .collect();
            let cells = [0, 1].map(|kind| {
                let theirs = Average::of(RUNS, |seed| costs[seed as usize][kind]);
                ratios[kind].push(ours.over(theirs));
                format!("{theirs:.0} | {}", ours.over(theirs))
            });
            println!(
                "| {} | {question} | {ours:.0} | {} |",
                matrix.name,
                cells.join(" | ")
            );
        }
    }
    let [plain, cached] = ratios.map(|ratios| Average::geometric(&ratios));
    println!("| *geometric mean* | | | | {plain} | | {cached} |");
}

fn print_changes(matrices: &[Matrix]) {
    const RUNS: u64 = 40;
    const LATE: usize = 5;
    print_headings(
        1,
        "Matrix | Starting again | Adding five arms | Ratio | Retiring the winner",
    );
    let mut ratios = Vec::new();
    for matrix in matrices {
        // The scores that a finished study of all but `late` random arms takes after `change`.
        let cost_of = |late: usize, seed: u64, change: &dyn Fn(&mut Study<_>)| -> f64 {
            let mut arms: Vec<usize> = (0..matrix.arms()).collect();
            arms.shuffle(&mut rng(!seed));
            let finish = |study: &mut Study<_>| -> f64 {
                while let Ask::Pull(ticket) = study.ask() {
                    let score = matrix.scores[arms[ticket.arm()]][ticket.example().unwrap()];
                    study.tell(ticket, score).unwrap();
                }
                assert!(study.outcome().is_certified());
                study.progress().told as f64
            };
            let problem = Problem::bounded(arms.len() - late, 0.0, 1.0);
            let problem = problem.shared_examples(matrix.examples()).repeatable();
            let mut study = Study::new(with_confidence(DELTA), problem, seed).unwrap();
            let before = finish(&mut study);
            change(&mut study);
            finish(&mut study) - before
        };
        let again = Average::of(RUNS, |seed| {
            matrix.run(with_confidence(DELTA), seed).pulls() as f64
        });
        let adding = Average::of(RUNS, |seed| {
            cost_of(LATE, seed, &|study| _ = study.add_arms(LATE).unwrap())
        });
        let retiring = Average::of(RUNS, |seed| {
            cost_of(0, seed, &|study| {
                study.retire(study.outcome().best()).unwrap()
            })
        });
        let (name, ratio) = (&matrix.name, adding.over(again));
        println!("| {name} | {again:.0} | {adding:.0} | {ratio} | {retiring:.0} |");
        ratios.push(ratio);
    }
    println!(
        "| *geometric mean* | | | {} | |",
        Average::geometric(&ratios)
    );
}

fn main() {
    let is_whole = std::env::args().skip(1).eq(["--bench"]);
    let is_wanted = |part: &str| is_whole || std::env::args().any(|argument| argument == part);
    let mut matrices = Matrix::real();
    if matrices.is_empty() {
        matrices.push(Matrix::graded(40, 300, 0.4));
    }
    let parts = [
        ("budget", print_budget as fn(&[Matrix])),
        ("regret", print_regret),
        ("confidence", print_confidence),
        ("repeats", print_repeats),
        ("sampled", print_sampled),
        ("rows", print_rows),
        ("questions", print_questions),
        ("changes", print_changes),
    ];
    for (_, print) in parts.into_iter().filter(|(part, _)| is_wanted(part)) {
        print(&matrices);
    }
    if is_wanted("independent") {
        let sizes = [
            (2, 20_000, 0.1),
            (20, 2_000, 0.3),
            (200, 5_000, 0.2),
            (100, 10_000, 0.3),
        ];
        matrices
            .extend(sizes.map(|(arms, examples, spread)| Matrix::graded(arms, examples, spread)));
        print_independent(&matrices);
    }
}
