//! Fits the engine's constants on synthetic tasks, and measures what each is worth on others.
//!
//! `cargo bench --features tuning --bench tuning -- COMMAND DOOR`, where `DOOR` is `certificates`,
//! `budgets`, `monitors` or `tables`, and `COMMAND` is one of these:
//!
//! - `losses` prints each task's mean loss; add `held-out` for the tasks that nothing is fitted to.
//! - `fit` prints new values for `src/engine/tuning.rs`.
//! - `ablate` prints the loss on the held-out tasks when each constant is cut to a quarter, or doubled.
//!
//! `effort=N` multiplies the runs, `NAME=VALUE` sets a constant first, and `only=TEXT` picks tasks.

mod families;
mod monitors;
mod tables;

use bestarm::Tuning;
use families::Task;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// A fit perturbs every constant by this, in logarithms, for so many steps of so many directions.
const PERTURBATION: f64 = 0.2;
const STEPS: usize = 24;
const DIRECTIONS: usize = 24;

/// Its first step is this times the gradient, in logarithms, and its last is near 0.
const RATE: f64 = 5.0;

fn option(name: &str) -> Option<String> {
    std::env::args().find_map(|word| Some(word.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
}

fn is_given(name: &str) -> bool {
    std::env::args().any(|word| word == name)
}

/// `work` on each of so many indices, on every core.
fn in_parallel<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut results: Vec<(usize, T)> = std::thread::scope(|scope| {
        let work = &work;
        let share = |core: usize| {
            scope.spawn(move || {
                (core..count)
                    .step_by(cores)
                    .map(|index| (index, work(index)))
                    .collect::<Vec<_>>()
            })
        };
        let workers: Vec<_> = (0..cores).map(share).collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap())
            .collect()
    });
    results.sort_by_key(|it| it.0);
    results.into_iter().map(|it| it.1).collect()
}

/// Each task's mean loss under `tuning`, from the runs of one `batch`. Small tasks get more runs.
fn losses(mut tuning: Tuning, factors: &[f64], tasks: &[Task], batch: usize) -> Vec<f64> {
    (tuning.entries().into_iter().zip(factors)).for_each(|((_, value), factor)| *value *= factor);
    tuning.install();
    let effort: f64 = option("effort").map_or(1.0, |it| it.parse().unwrap());
    let mean = |task: &Task| -> f64 {
        let runs = (effort * 24.0 / (task.arms as f64).powf(0.7)).ceil() as u64;
        (0..runs)
            .map(|run| (task.loss)((batch as u64) << 32 | run))
            .sum::<f64>()
            / runs as f64
    };
    tasks.iter().map(mean).collect()
}

/// The same over many batches, each with its standard error.
fn steady_losses(tuning: Tuning, factors: &[f64], tasks: &[Task]) -> Vec<(f64, f64)> {
    const BATCHES: usize = 60;
    let batches = in_parallel(BATCHES, |batch| losses(tuning, factors, tasks, batch));
    let summary = |task: usize| -> (f64, f64) {
        let all =
            bestarm::prelude::Summary::of(&batches.iter().map(|it| it[task]).collect::<Vec<f64>>())
                .unwrap();
        (all.mean(), (all.variance() / BATCHES as f64).sqrt())
    };
    (0..tasks.len()).map(summary).collect()
}

/// Descends the mean logarithm of the losses, by simultaneous perturbation (Spall 1992).
fn fit(mut tuning: Tuning, tasks: &[Task], is_free: &[bool]) -> Tuning {
    let usual = steady_losses(tuning, &[], tasks);
    for step in 0..STEPS {
        let slopes = in_parallel(DIRECTIONS, |direction| -> Vec<f64> {
            let batch = (1 + step) * 1_000 + direction;
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(batch as u64);
            let mut sign = |&is_free: &bool| -> f64 {
                f64::from(is_free) * if rng.random() { 1.0 } else { -1.0 }
            };
            let signs: Vec<f64> = is_free.iter().map(&mut sign).collect();
            let [up, down] = [PERTURBATION, -PERTURBATION].map(|size| {
                let factors: Vec<f64> = signs.iter().map(|sign| (sign * size).exp()).collect();
                let relative = losses(tuning, &factors, tasks, batch)
                    .into_iter()
                    .zip(&usual);
                relative.map(|(loss, usual)| loss / usual.0).sum::<f64>() / tasks.len() as f64
            });
            signs
                .iter()
                .map(|sign| sign * (up - down) / (2.0 * PERTURBATION))
                .collect()
        });
        let rate = RATE * (1.0 - step as f64 / STEPS as f64) / DIRECTIONS as f64;
        for (index, (_, value)) in tuning.entries().into_iter().enumerate() {
            let change = -rate * slopes.iter().map(|it| it[index]).sum::<f64>();
            *value *= change.clamp(-PERTURBATION, PERTURBATION).exp();
        }
    }
    tuning
}

/// Only the constant with this `index` is multiplied by `factor`.
fn one_factor(index: usize, factor: f64) -> Vec<f64> {
    (0..=index)
        .map(|other| if other == index { factor } else { 1.0 })
        .collect()
}

fn ablate(mut tuning: Tuning, tasks: &[Task], is_free: &[bool]) {
    let usual = steady_losses(tuning, &[], tasks);
    let names: Vec<&str> = tuning.entries().into_iter().map(|it| it.0).collect();
    println!("| Constant | A quarter | Worst task | Double | Worst task |\n|---|--:|--:|--:|--:|");
    for (index, name) in names.into_iter().enumerate().filter(|it| is_free[it.0]) {
        let cells = [0.25, 2.0].map(|factor| {
            let changed = steady_losses(tuning, &one_factor(index, factor), tasks);
            let logs = changed
                .iter()
                .zip(&usual)
                .map(|(own, usual)| (own.0 / usual.0).ln());
            let mean = logs.clone().sum::<f64>() / tasks.len() as f64;
            format!(
                "{:.3} | {:.2}",
                mean.exp(),
                logs.fold(f64::MIN, f64::max).exp()
            )
        });
        println!("| `{name}` | {} |", cells.join(" | "));
    }
}

fn main() {
    let mut tuning = Tuning::FITTED;
    for (name, value) in tuning.entries() {
        *value = option(name).map_or(*value, |it| it.parse().unwrap());
    }
    let held_out = is_given("held-out") || is_given("ablate");
    let mut tasks = match is_given("budgets") {
        true => families::budgets(held_out),
        false if is_given("monitors") => monitors::monitors(held_out),
        false if is_given("tables") => tables::tables(held_out),
        false => families::certificates(held_out),
    };
    tasks.retain(|task| option("only").is_none_or(|text| task.name.contains(&text)));
    // A constant that changes no run is the other door's.
    let free = || -> Vec<bool> {
        let (count, usual) = (
            tuning.clone().entries().len(),
            losses(tuning, &[], &tasks, 0),
        );
        in_parallel(count, |index| {
            losses(tuning, &one_factor(index, 0.3), &tasks, 0) != usual
        })
    };
    if is_given("losses") {
        for (task, (loss, error)) in tasks.iter().zip(steady_losses(tuning, &[], &tasks)) {
            println!(
                "| {} | {loss:.4e} ± {:.1}% |",
                task.name,
                100.0 * error / loss
            );
        }
    } else if is_given("fit") {
        let is_free = free();
        for ((name, value), _) in fit(tuning, &tasks, &is_free)
            .entries()
            .into_iter()
            .zip(is_free)
            .filter(|it| it.1)
        {
            println!("{name} = {value:.3};");
        }
    } else if is_given("ablate") {
        ablate(tuning, &tasks, &free());
    }
}
