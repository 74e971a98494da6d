//! What a monitor needs to certify, how often it errs under drift, and the gaps of a run.
//!
//! Name any of `service`, `peer`, `drift`, `models`, `time`, `gaps` and `epsilons` to print only
//! those tables.

#[path = "support/average.rs"]
mod average;
mod support;
#[path = "../tests/monitor/traffic.rs"]
mod traffic;

use average::{Average, print_geometric, print_headings};
use bestarm::prelude::*;
use rand::RngExt;
use rand_distr::{Binomial, ChiSquared, LogNormal, StandardNormal};
use support::{MU1, MU2, rng};
use traffic::{CHASE, Curve, FALL, FLAT, Feed, RISE, SPIKE, STEP, Service, WEEK, deal};

const DELTA: f64 = 0.05;
const SEEDS: u64 = 200;

/// The mean of `pulls` over the seeds, with its standard error.
fn average(pulls: impl Fn(u64) -> u64) -> String {
    format!("{:.0}", Average::of(SEEDS, |seed| pulls(seed) as f64))
}

fn print_service() {
    let rare = [0.004, 0.003, 0.0025, 0.002, 0.002, 0.0015, 0.001, 0.001];
    let needle = one_ahead(30, 0.1, 0.5);
    print_headings(
        1,
        "Rates | Period | By period | Cumulative, even split | Stationary | Stationary, common cutoff",
    );
    for (name, rates, visitors) in [
        ("0.11, 0.10", &[0.11, 0.1][..], 2_000),
        ("mu1", &MU1, 500),
        ("mu2", &MU2, 200),
        ("8 rates near 0.25%", &rare, 15_000),
        ("0.15, 29 x 0.10", &needle, 2_000),
    ] {
        let problem = Problem::binary(rates.len());
        let [drifting, stationary] =
            [problem, problem.stationary()].map(|it| Monitor::new(it, DELTA));
        let service = Service::new(rates, visitors, usize::MAX);
        let cells = [
            (drifting, Feed::Periods),
            (drifting, Feed::Cumulative),
            (stationary, Feed::Cumulative),
            (stationary.common_cutoff(), Feed::Cumulative),
        ]
        .map(|(monitor, feed)| average(|seed| service.run(monitor, feed, seed).1));
        println!("| {name} | {visitors} | {} |", cells.join(" | "));
    }
}

/// The visitors to a certificate, with a review after every 20,000, and whether it is for the variant.
///
/// 5% of the control's visitors buy, and the variant's rate is higher by `lift`. With a `cap` the
/// reward is the order's clipped value, which is log-normal with a median of 40 and a sigma of 1.2.
fn shop(monitor: Monitor, lift: f64, cap: Option<f64>, seed: u64) -> (f64, bool) {
    const VISITORS: u64 = 20_000;
    let (mut rng, mut periods) = (rng(seed), Vec::new());
    let order = LogNormal::new(40f64.ln(), 1.2).unwrap();
    loop {
        let review = monitor.review_periods(&periods).unwrap();
        if review.is_certified() {
            let visitors = periods.len() as u64 * VISITORS;
            return (visitors as f64, review.selected() == [1]);
        }
        let counts = deal(VISITORS, review.split(), &mut rng);
        let rows = [0, 1].map(|arm| {
            let rate = 0.05 * [1.0, 1.0 + lift][arm];
            let buyers = rng.sample(Binomial::new(counts[arm], rate).unwrap());
            let Some(cap) = cap else {
                return Totals::binary(buyers, counts[arm]);
            };
            let values = (0..buyers).map(|_| rng.sample(order).min(cap));
            let (sum, squares) = values.fold((0.0, 0.0), |(sum, squares), value| {
                (sum + value, squares + value * value)
            });
            from_sums((counts[arm], sum, squares))
        });
        periods.push(PeriodTotals::new(review.split(), rows));
    }
}

/// Beside GrowthBook's sequential test. Its medians were measured separately on the same cases, with
/// `SequentialTwoSidedTTest` of gbstats 0.8.0 at its defaults, over 2,000 runs of an even split.
fn print_peer() {
    const RUNS: u64 = 1_000;
    let headings =
        format!("Case | Median visitors: `Monitor` | Wrong runs of {RUNS} | gbstats | Ratio");
    print_headings(1, &headings);
    let mut ratios = Vec::new();
    for (name, lift, cap, (mean, error)) in [
        ("Conversion of 5%, lifted by 5%", 0.05, None, (360e3, 5e3)),
        (
            "Revenue lifted by 8%, clipped at 200",
            0.08,
            Some(200.0),
            (300e3, 5e3),
        ),
        (
            "The same, clipped at 20,000",
            0.08,
            Some(20e3),
            (680e3, 15e3),
        ),
    ] {
        let problem = cap.map_or(Problem::binary(2), |cap| Problem::new(2).clipped(0.0, cap));
        let (monitor, peer) = (Monitor::new(problem, DELTA), Average { mean, error });
        let runs = (0..RUNS).map(|seed| shop(monitor, lift, cap, seed));
        let (visitors, verdicts): (Vec<f64>, Vec<bool>) = runs.unzip();
        let wrong = verdicts.iter().filter(|&&is_right| !is_right).count();
        let median = Average::median(visitors);
        let ratio = median.over(peer);
        println!("| {name} | {median:.0} | {wrong} | {peer:.0} | {ratio} |");
        ratios.push(ratio);
    }
    print_geometric(3, &[ratios]);
}

/// Arms at `rate`, of which the first is better by `lift`.
fn one_ahead(arms: usize, rate: f64, lift: f64) -> Vec<f64> {
    let mut rates = vec![rate; arms];
    rates[0] *= 1.0 + lift;
    rates
}

/// Days with a three-day window. Runs go on to a certificate, so that pulls can be compared.
fn print_drift() {
    let real = support::drift_curves();
    print_headings(
        2,
        "Arms, rate, lift, visitors a day | Curve | Wrong | Pulls | Over flat | Wrong if declared stationary",
    );
    for (arms, rate, lift, visitors) in [
        (4, 0.05, 0.02, 960_000),
        (4, 0.05, 0.05, 96_000),
        (10, 0.3, 0.05, 9_600),
    ] {
        let (rates, problem) = (one_ahead(arms, rate, lift), Problem::binary(arms));
        let epsilon = 0.4 * rate * lift;
        let mut flat = None;
        let mut print = |name: &str, curve: &dyn Fn(u64, f64, &[f64]) -> f64| {
            let [(wrong, pulls), (broken, _)] = [
                (problem, Feed::Periods),
                (problem.stationary(), Feed::Cumulative),
            ]
            .map(|(problem, feed)| {
                let monitor = Monitor::new(problem, DELTA).epsilon(epsilon);
                (0..2 * SEEDS).fold((0.0, 0.0), |(wrong, total), seed| {
                    let service = Service {
                        curve: &|day, shares| curve(seed, day, shares),
                        lag: 3,
                        ..Service::new(&rates, visitors, 365)
                    };
                    let (review, pulls) = service.run(monitor, feed, seed);
                    let is_wrong = review.certified().is_some_and(|arm| arm > 0);
                    let part = 0.5 / SEEDS as f64;
                    (
                        wrong + 100.0 * part * f64::from(is_wrong),
                        total + part * pulls as f64,
                    )
                })
            });
            let ratio = pulls / *flat.get_or_insert(pulls);
            println!(
                "| {arms}, {rate}, {lift}, {visitors} | {name} | {wrong:.1}% | {pulls:.0} | {ratio:.2} | {broken:.1}% |"
            );
        };
        let curves: [(&str, Curve); 7] = [
            ("flat", FLAT),
            ("spike", SPIKE),
            ("week", WEEK),
            ("step", STEP),
            ("rise", RISE),
            ("fall", FALL),
            ("chases the shares", CHASE),
        ];
        for (name, curve) in curves {
            print(name, &|_, day, shares| curve(day, shares));
        }
        if !real.is_empty() {
            print("real", &|seed, day, _| {
                let curve = &real[seed as usize % real.len()];
                curve[day as usize % curve.len()]
            });
        }
    }
}

/// A row from the count, the sum and the sum of squares.
fn from_sums((count, sum, squares): (u64, f64, f64)) -> Totals {
    let pulls = count as f64;
    Totals::new(count, sum / pulls, (squares - sum * sum / pulls) / pulls)
}

/// The pulls to certify the better of two normal arms, at 10.05 and 10 with a deviation of 1.
fn normal_pulls(problem: Problem, feed: Feed, seed: u64) -> u64 {
    const VISITORS: u64 = 2_000;
    let (monitor, mut rng) = (Monitor::new(problem, DELTA), rng(seed));
    let (mut periods, mut sums) = (Vec::new(), [(0, 0.0, 0.0); 2]);
    loop {
        let review = match feed {
            Feed::Periods => monitor.review_periods(&periods),
            Feed::Cumulative => monitor.review(&sums.map(from_sums)),
        };
        let review = review.unwrap();
        if review.is_certified() {
            return periods.len() as u64 * VISITORS;
        }
        let counts = deal(VISITORS, review.split(), &mut rng);
        let rows = [0, 1].map(|arm| {
            let count = counts[arm] as f64;
            let mean = [10.05, 10.0][arm] + rng.sample::<f64, _>(StandardNormal) / count.sqrt();
            let variance = rng.sample(ChiSquared::new(count - 1.0).unwrap()) / (count - 1.0);
            let rewards = Summary::new(counts[arm], mean, variance).unwrap();
            let (pulls, sum, squares) = &mut sums[arm];
            *pulls += counts[arm];
            *sum += count * mean;
            *squares += rewards.sum_of_squares() + count * mean * mean;
            Totals::from(rewards)
        });
        periods.push(PeriodTotals::new(review.split(), rows));
    }
}

fn print_models() {
    print_headings(1, "Model | By period | Cumulative, even split | Stationary");
    for (name, problem) in [
        ("bounded, 0 to 20", Problem::bounded(2, 0.0, 20.0)),
        ("subgaussian", Problem::subgaussian(2, 1.0)),
        ("gaussian", Problem::gaussian(2)),
    ] {
        let cells = [
            (problem, Feed::Periods),
            (problem, Feed::Cumulative),
            (problem.stationary(), Feed::Cumulative),
        ]
        .map(|(problem, feed)| average(|seed| normal_pulls(problem, feed, seed)));
        println!("| {name} | {} |", cells.join(" | "));
    }
}

fn print_time() {
    print_headings(1, "Arms | Periods | ns for each row | If stationary");
    for (arms, periods) in [(10, 1), (10, 28), (10_000, 1), (10_000, 28)] {
        let row = |arm: usize| Totals::new(10_000, 0.3 + 0.1 * arm as f64 / arms as f64, 0.05);
        let totals: Vec<Totals> = (0..arms).map(row).collect();
        let table = vec![PeriodTotals::new(vec![1.0; arms], totals); periods];
        let problem = Problem::bounded(arms, 0.0, 1.0);
        let [drifting, stationary] = [problem, problem.stationary()].map(|problem| {
            support::nanoseconds_each(|| {
                let review = Monitor::new(problem, DELTA).review_periods(&table);
                (review.unwrap().split().len() * periods) as u64
            })
        });
        println!("| {arms} | {periods} | {drifting:.0} | {stationary:.0} |");
    }
}

/// How wide a run's gap is, and how often it misses, beside that of the same run's totals.
fn print_gaps() {
    print_headings(
        2,
        "Door | Curve | Width of the gap | From totals | Gap misses | Lift misses | From totals",
    );
    let (rates, pulls) = ([0.33, 0.3, 0.3, 0.27], 20_000);
    let doors = [
        (
            "with_confidence",
            with_confidence(1e-12).max_pulls(pulls).boxed(),
        ),
        ("with_budget", with_budget(pulls).boxed()),
    ];
    for (door, algorithm) in doors {
        for (name, curve) in [("flat", FLAT), ("spike", SPIKE), ("week", WEEK)] {
            let mut sums = [0.0; 5];
            for seed in 0..SEEDS {
                let (mut noise, mut issued) = (rng(seed), 0.0);
                let (mut rewards, mut levels) = ([(0, 0); 4], (f64::MAX, 0.0f64));
                let mut arms = from_fn(4, |arm| {
                    issued += 1.0;
                    let level = curve(28.0 * issued / pulls as f64, &[]);
                    levels = (levels.0.min(level), levels.1.max(level));
                    let reward = noise.random_bool(level * rates[arm]);
                    rewards[arm] = (rewards[arm].0 + u64::from(reward), rewards[arm].1 + 1);
                    reward
                })
                .binary();
                let outcome = algorithm.run(&mut arms, &mut rng(!seed)).unwrap();
                let totals = rewards.map(|(k, n)| Totals::binary(k, n));
                let monitor = Monitor::new(Problem::binary(4).stationary(), DELTA);
                let review = monitor.common_cutoff().review(&totals).unwrap();
                let [own, pooled] =
                    [outcome.gap(0, 3, DELTA), review.gap(0, 3, DELTA)].map(Result::unwrap);
                let (gap, lift) = (rates[0] - rates[3], rates[0] / rates[3] - 1.0);
                let figures = [
                    own.width(),
                    pooled.width(),
                    f64::from(own.low > gap * levels.1 || own.high < gap * levels.0),
                    f64::from(!outcome.lift(0, 3, DELTA).unwrap().contains(lift)),
                    f64::from(!review.lift(0, 3, DELTA).unwrap().contains(lift)),
                ];
                sums = std::array::from_fn(|it| sums[it] + figures[it] / SEEDS as f64);
            }
            let cells = sums.map(|figure| format!("{figure:.3}"));
            println!("| {door} | {name} | {} |", cells.join(" | "));
        }
    }
}

/// The certified epsilon after 1,000 pulls an arm, of coins spread evenly from 0.2 to 0.8.
fn print_epsilons() {
    print_headings(
        1,
        "Arms | Top | Epsilon | ns for each arm | Epsilon if stationary",
    );
    for (arms, top) in [
        (10, 1),
        (100, 1),
        (100, 50),
        (1_000, 500),
        (10_000, 1),
        (10_000, 5_000),
    ] {
        let rates: Vec<f64> = (0..arms)
            .map(|arm| 0.2 + 0.6 * arm as f64 / arms as f64)
            .collect();
        let (door, coins) = (
            with_budget(1_000 * arms as u64).top(top),
            Bandit::bernoulli(&rates).unwrap(),
        );
        let drifting = door.run(&mut coins.clone(), &mut rng(1)).unwrap();
        let stationary = door.run(&mut coins.stationary(), &mut rng(1)).unwrap();
        let (epsilon, time) = support::timed(|| drifting.certified_epsilon(DELTA).unwrap());
        let (time, other) = (
            time / arms as f64,
            stationary.certified_epsilon(DELTA).unwrap(),
        );
        println!("| {arms} | {top} | {epsilon:.3} | {time:.0} | {other:.3} |");
    }
}

fn main() {
    let named: Vec<String> = std::env::args()
        .skip(1)
        .filter(|it| !it.starts_with('-'))
        .collect();
    let tables: [(&str, fn()); 7] = [
        ("service", print_service),
        ("peer", print_peer),
        ("drift", print_drift),
        ("models", print_models),
        ("time", print_time),
        ("gaps", print_gaps),
        ("epsilons", print_epsilons),
    ];
    for (name, print) in tables {
        if named.is_empty() || named.iter().any(|it| it == name) {
            print();
        }
    }
}
