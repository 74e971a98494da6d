//! Evaluations on shared examples, beside published rivals and what users would rig by hand.
//!
//! The arguments `budget`, `confidence`, `independent`, `questions` and `changes` each print one
//! table. Real matrices are read from `BESTARM_DATA`.

#[path = "support/matrices.rs"]
mod matrices;
mod support;

use bestarm::prelude::*;
use matrices::Matrix;
use rand::seq::SliceRandom;
use std::collections::HashSet;
use std::fmt;
use support::rng;

const DELTA: f64 = 0.05;

/// A mean over seeds, with its standard error.
#[derive(Clone, Copy)]
struct Average {
    mean: f64,
    error: f64,
}

impl Average {
    fn of(runs: u64, measure: impl FnMut(u64) -> f64) -> Self {
        let summary = Summary::of(&(0..runs).map(measure).collect::<Vec<f64>>()).unwrap();
        let (mean, error) = (summary.mean(), (summary.variance() / runs as f64).sqrt());
        Self { mean, error }
    }

    fn over(self, other: Self) -> Self {
        let mean = self.mean / other.mean;
        let error = mean * (self.error / self.mean).hypot(other.error / other.mean);
        Self { mean, error }
    }

    fn geometric(ratios: &[Self]) -> Self {
        let count = ratios.len() as f64;
        let mean = (ratios.iter().map(|it| it.mean.ln()).sum::<f64>() / count).exp();
        let squares: f64 = ratios.iter().map(|it| (it.error / it.mean).powi(2)).sum();
        let error = mean * squares.sqrt() / count;
        Self { mean, error }
    }
}

impl fmt::Display for Average {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(2);
        write!(f, "{:.digits$} ± {:.digits$}", self.mean, self.error)
    }
}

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
    println!(
        "\n| Matrix | Misses (%) at 5 / 10 / 20% of it: with_budget | PairedHalving | UCB-E \
         | Budget to match PairedHalving |"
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
    println!("Geometric mean: {}", Average::geometric(&ratios));
}

fn print_confidence(matrices: &[Matrix]) {
    const RUNS: u64 = 200;
    println!(
        "\n| Matrix | Share scored (%), and wrong runs of {RUNS}: with_confidence | PairedRacing \
         | Careful t-race | Ratio to the t-race |"
    );
    let mut ratios = Vec::new();
    for matrix in matrices {
        let measure = |run: &dyn Fn(u64) -> (usize, u64)| -> (Average, String) {
            let mut wrong = 0;
            let share = Average::of(RUNS, |seed| {
                let (winner, pulls) = run(seed);
                wrong += u32::from(matrix.is_bad(winner, 0.0));
                100.0 * pulls as f64 / matrix.cells()
            });
            (share, format!("{share:.1}, {wrong}"))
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
    println!("Geometric mean: {}", Average::geometric(&ratios));
}

fn print_independent(matrices: &[Matrix]) {
    const CAP: u64 = 200_000;
    println!(
        "\n| Matrix | Epsilon | with_confidence | PairedRacing | Independent, capped at {CAP} | Ratio |"
    );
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
        }
    }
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
        let mut instance = from_examples(entrants, self.matrix.examples(), score).bounded(0.0, 1.0);
        let outcome = PairedRacing::new(delta).run(&mut instance, &mut rng(self.seed));
        outcome.unwrap().best()
    }
}

fn print_questions(matrices: &[Matrix]) {
    const RUNS: u64 = 20;
    const TOP: usize = 3;
    println!(
        "\n| Matrix | Question | with_confidence | Workaround | Ratio | Workaround with a cache | Ratio |"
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
    println!("Geometric mean: {plain}, and with a cache {cached}");
}

fn print_changes(matrices: &[Matrix]) {
    const RUNS: u64 = 40;
    const LATE: usize = 5;
    println!("\n| Matrix | Starting again | Adding five arms | Ratio | Retiring the winner |");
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
            let problem = problem.shared_examples(matrix.examples());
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
    }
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
        ("confidence", print_confidence),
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
