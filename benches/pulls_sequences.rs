//! The width of the confidence sequences, and their speed.

mod support;

use bestarm::confidence::{ConfidenceSequence, NormalMixture};
use bestarm::{RewardModel, Summary};
use criterion::Throughput;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use std::hint::black_box;

const DELTA: f64 = 0.05;
const UNIT: RewardModel = RewardModel::Bounded {
    low: 0.0,
    high: 1.0,
};
const COUNTS: [usize; 3] = [100, 1_000, 10_000];

fn score(rng: &mut Xoshiro256PlusPlus) -> f64 {
    rng.sample(rand_distr::Beta::new(10.0, 30.0).unwrap())
}

/// The mean width at each of `COUNTS`, when all that is declared is a range of 0 to 1.
fn mean_widths(reward: fn(&mut Xoshiro256PlusPlus) -> f64) -> [f64; 3] {
    const STREAMS: u32 = 200;
    let (mut rng, mut widths) = (support::rng(1), [0.0; 3]);
    for _ in 0..STREAMS {
        let mut sequence = ConfidenceSequence::new(UNIT, DELTA).unwrap();
        for (width, count) in widths.iter_mut().zip(COUNTS) {
            while sequence.summary().count() < count as u64 {
                sequence.push(reward(&mut rng)).unwrap();
            }
            *width += sequence.interval().width() / f64::from(STREAMS);
        }
    }
    widths
}

fn print_widths() {
    let rows = [
        (
            "Bernoulli(0.5)",
            mean_widths(|rng| f64::from(rng.random_bool(0.5))),
            [0.305, 0.128, 0.0509],
        ),
        (
            "Bernoulli(0.05)",
            mean_widths(|rng| f64::from(rng.random_bool(0.05))),
            [0.129, 0.0410, 0.0167],
        ),
        ("Beta(10, 30)", mean_widths(score), [0.0767, 0.0135, 0.0046]),
    ];
    println!("| Mean width (ville's) | 100 | 1,000 | 10,000 |\n|---|---|---|---|");
    let mut log_ratio = 0.0;
    for (name, widths, peers) in rows {
        print!("| {name} |");
        for (width, peer) in widths.into_iter().zip(peers) {
            print!(" {width:.4} ({peer}) |");
            log_ratio += (width / peer).ln() / 9.0;
        }
        println!();
    }
    println!(
        "\nOver ville's, in geometric mean: {:.3} (target: below 1)\n",
        log_ratio.exp()
    );
}

fn main() {
    print_widths();
    let mut criterion = support::criterion().configure_from_args();

    let boundary = NormalMixture::one_sided(DELTA, 250.0).unwrap();
    criterion.bench_function("one-sided normal mixture", |bencher| {
        bencher.iter(|| black_box(&boundary).at(black_box(250.0)))
    });
    for (successes, trials) in [(7, 20), (300, 1_000), (50, 10_000)] {
        let totals = Summary::binary(successes, trials).unwrap();
        let name = format!("Bernoulli interval, {successes} of {trials}");
        criterion.bench_function(&name, |bencher| {
            bencher.iter(|| RewardModel::BINARY.interval(black_box(&totals), black_box(DELTA)))
        });
    }

    let mut rng = support::rng(2);
    let scores: Vec<f64> = (0..COUNTS[2]).map(|_| score(&mut rng)).collect();
    let mut group = criterion.benchmark_group("variance-adaptive");
    group.throughput(Throughput::Elements(scores.len() as u64));
    group.bench_function("10000 rewards", |bencher| {
        bencher.iter(|| {
            let mut sequence = ConfidenceSequence::new(UNIT, DELTA).unwrap();
            for &score in &scores {
                sequence.push(score).unwrap();
                black_box(sequence.interval());
            }
        })
    });
    group.finish();
    criterion.final_summary();
}
