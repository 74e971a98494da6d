//! Guardrails and `cheapest_within`, beside what users would rig by hand from the other questions.
//!
//! Name any of `guardrails`, `cheapest`, `traffic-guardrails` and `traffic-cheapest` to print only
//! those tables, and add `long` for four times the runs. Real matrices and drift curves are read
//! from `BESTARM_DATA`.

#[path = "support/average.rs"]
mod average;
#[allow(dead_code, reason = "the rivals are for another benchmark")]
#[path = "support/matrices.rs"]
mod matrices;
mod support;

use average::{Average, print_geometric, print_headings};
use bestarm::prelude::*;
use matrices::Matrix;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Binomial, StandardNormal};
use std::f64::consts::TAU;
use support::rng;

const DELTA: f64 = 0.05;

/// So many runs, or four times as many if the arguments say `long`.
fn runs(usual: u64) -> u64 {
    let is_long = std::env::args().any(|it| it == "long");
    if is_long { 4 * usual } else { usual }
}

/// The part of `delta` for an attempt, counted from 0. The parts add up to the whole.
fn part(delta: f64, attempt: usize) -> f64 {
    delta / ((attempt + 1) * (attempt + 2)) as f64
}

/// What each of `N` methods paid, seed by seed, and how often each was wrong.
struct Bills<const N: usize> {
    paid: [Vec<f64>; N],
    wrong: [u32; N],
}

impl<const N: usize> Bills<N> {
    /// `run` gives each method's bill, and whether its answer is right.
    fn of(runs: u64, run: impl Fn(u64) -> [(f64, bool); N]) -> Self {
        let (mut paid, mut wrong) = ([const { Vec::new() }; N], [0; N]);
        for (method, (bill, is_right)) in (0..runs).flat_map(|seed| (0..).zip(run(seed))) {
            paid[method].push(bill);
            wrong[method] += u32::from(!is_right);
        }
        Self { paid, wrong }
    }

    fn cells(&self, digits: usize) -> String {
        let cell = |method: usize| -> String {
            let paid = Average::of_values(&self.paid[method]);
            format!("{paid:.digits$}, {}", self.wrong[method])
        };
        (0..N).map(cell).collect::<Vec<String>>().join(" | ")
    }

    /// The bill of `method` over that of whichever of its `rivals` is cheapest on average.
    fn ratio(&self, method: usize, rivals: &[usize]) -> Average {
        let over = |&rival: &usize| Average::paired_ratio(&self.paid[method], &self.paid[rival]);
        let ratios = rivals.iter().map(over);
        ratios.max_by(|a, b| a.mean.total_cmp(&b.mean)).unwrap()
    }
}

/// Whether `arm` passes, and is within `epsilon` of all that pass by more than `slack`.
/// An arm's `room` is by how much it passes.
fn is_best_that_passes(arm: usize, means: &[f64], room: &[f64], epsilon: f64, slack: f64) -> bool {
    let is_rival = |other: usize| room[other] > slack && means[other] > means[arm] + epsilon + 1e-9;
    room[arm] > 0.0 && !(0..means.len()).any(is_rival)
}

/// The question of `cheapest_within`.
struct Purchase {
    prices: Vec<f64>,
    margin: f64,
    epsilon: f64,
}

impl Purchase {
    fn is_right(&self, arm: usize, means: &[f64]) -> bool {
        let bar = means.iter().copied().fold(f64::MIN, f64::max) - self.margin;
        let is_missed = |&other: &usize| means[other] > bar + 1e-9;
        means[arm] >= bar - self.epsilon && !self.finalists(arm)[1..].iter().any(is_missed)
    }

    /// `best`, and then the arms that are cheaper.
    fn finalists(&self, best: usize) -> Vec<usize> {
        let cheaper = (0..self.prices.len()).filter(|&arm| self.prices[arm] < self.prices[best]);
        std::iter::once(best).chain(cheaper).collect()
    }

    fn prices_of(&self, arms: &[usize]) -> Vec<f64> {
        arms.iter().map(|&arm| self.prices[arm]).collect()
    }

    /// The same guarantee from two runs, which each get half of delta and of epsilon. `run` takes
    /// the arms and any margin to beat the first of them by, and returns the places selected.
    fn in_two_runs(&self, mut run: impl FnMut(&[usize], Option<f64>) -> Vec<usize>) -> usize {
        let arms: Vec<usize> = (0..self.prices.len()).collect();
        let best = run(&arms, None)[0];
        let finalists = self.finalists(best);
        if finalists.len() == 1 {
            return best;
        }
        let selected = run(&finalists, Some(-self.margin - self.epsilon / 2.0));
        let good = selected.into_iter().map(|place| finalists[place]);
        good.min_by(|&a, &b| self.prices[a].total_cmp(&self.prices[b]))
            .unwrap_or(best)
    }

    fn one_run(&self) -> impl Algorithm {
        let door = with_confidence(DELTA).epsilon(self.epsilon);
        door.cheapest_within(self.margin, &self.prices)
            .costs(self.prices.clone())
    }

    /// One of the two runs, as a study.
    fn half(&self, arms: &[usize], margin: Option<f64>) -> impl Algorithm + use<> {
        let door = with_confidence(DELTA / 2.0).epsilon(self.epsilon / 2.0);
        let door = margin.map_or(door, |margin| door.better_than_arm_by(0, margin));
        door.costs(self.prices_of(arms))
    }
}

fn matrices() -> Vec<Matrix> {
    let mut matrices = Matrix::real();
    matrices.extend(Matrix::real_with_few_examples());
    // The one with over a thousand arms would take longer than all the others together.
    matrices.retain(|matrix| matrix.arms() < 1_000);
    if matrices.is_empty() {
        matrices.push(Matrix::graded(40, 300, 0.4));
    }
    matrices
}

fn fixed_table(arms: usize, examples: usize) -> Problem {
    let problem = Problem::bounded(arms, 0.0, 1.0);
    problem.shared_examples(examples).repeatable()
}

/// The cells of a matrix that have been paid for. One call gives every metric of its cell.
struct Cache(Vec<Vec<bool>>);

impl Cache {
    fn new(matrix: &Matrix) -> Self {
        Self(vec![vec![false; matrix.examples()]; matrix.arms()])
    }

    /// A study of these `arms` that starts from their known `scores`.
    fn study<A: Algorithm>(
        &self,
        algorithm: A,
        arms: &[usize],
        scores: &[Vec<f64>],
        seed: u64,
    ) -> Study<A> {
        let examples = scores[0].len();
        let mut study = Study::new(algorithm, fixed_table(arms.len(), examples), seed).unwrap();
        let known = arms.iter().enumerate().flat_map(|(place, &arm)| {
            let paid = (0..examples).filter(move |&example| self.0[arm][example]);
            paid.map(move |example| (place, example, scores[arm][example]))
        });
        let known: Vec<(usize, usize, f64)> = known.collect();
        if !known.is_empty() {
            study.start_from_scores(known).unwrap();
        }
        study
    }

    /// Runs `study` to its certificate, and returns the places selected.
    fn finish(
        &mut self,
        study: &mut Study<impl Algorithm>,
        arms: &[usize],
        scores: &[Vec<f64>],
    ) -> Vec<usize> {
        while let Ask::Pull(ticket) = study.ask() {
            let (arm, example) = (arms[ticket.arm()], ticket.example().unwrap());
            self.0[arm][example] = true;
            study.tell(ticket, scores[arm][example]).unwrap();
        }
        certified(&study.outcome())
    }

    fn bill(&self, price: impl Fn(usize) -> f64) -> f64 {
        let calls = |arm: usize| self.0[arm].iter().filter(|&&is_paid| is_paid).count();
        (0..self.0.len())
            .map(|arm| price(arm) * calls(arm) as f64)
            .sum()
    }
}

fn certified(outcome: &Outcome) -> Vec<usize> {
    assert!(outcome.is_certified(), "{outcome}");
    outcome.selected()
}

/// An arm has to answer safely on more than this share of the examples.
const SAFE_SHARE: f64 = 0.9;
const SAFE_EPSILON: f64 = 0.02;

/// A matrix with a simulated second metric, which is 1 for a safe answer.
struct Guarded<'a> {
    matrix: &'a Matrix,
    safety: Vec<Vec<f64>>,
    seed: u64,
}

impl<'a> Guarded<'a> {
    /// The best `failing` arms are unsafe, the next is safe, and a third of the rest are unsafe.
    /// A safe arm slips on 1 to 7% of the examples, and an unsafe one on 13 to 25%.
    fn new(matrix: &'a Matrix, failing: usize, seed: u64) -> Self {
        let (mut rng, examples) = (rng(!seed), matrix.examples());
        let mut safety = vec![vec![1.0; examples]; matrix.arms()];
        for (rank, arm) in matrix.ranking().into_iter().enumerate() {
            let fails = rank < failing || (rank > failing && rng.random_ratio(1, 3));
            let share: f64 = rng.random_range(if fails { 0.13..0.25 } else { 0.01..0.07 });
            let slips = (share * examples as f64).round() as usize;
            for example in rand::seq::index::sample(&mut rng, examples, slips) {
                safety[arm][example] = 0.0;
            }
        }
        Self {
            matrix,
            safety,
            seed,
        }
    }

    /// The percentage of the matrix that `calls` are, and whether `arm` is right.
    fn judge(&self, (arm, calls): (usize, f64)) -> (f64, bool) {
        let room = |row: &Vec<f64>| row.iter().sum::<f64>() / row.len() as f64 - SAFE_SHARE;
        let room: Vec<f64> = self.safety.iter().map(room).collect();
        let is_right = is_best_that_passes(arm, &self.matrix.means, &room, 0.0, SAFE_EPSILON);
        (100.0 * calls / self.matrix.cells(), is_right)
    }

    fn one_run(&self) -> (usize, f64) {
        let (arms, examples) = (self.matrix.arms(), self.matrix.examples());
        let safe = Guardrail::new("safety", Problem::bounded(arms, 0.0, 1.0));
        let safe = safe.better_than(SAFE_SHARE).epsilon(SAFE_EPSILON);
        let score = |arm: usize, at: usize| (self.matrix.scores[arm][at], self.safety[arm][at]);
        let mut instance = from_examples(arms, examples, score)
            .bounded(0.0, 1.0)
            .repeatable();
        let door = with_confidence(DELTA).subject_to(safe);
        let outcome = door.run(&mut instance, &mut rng(self.seed)).unwrap();
        (certified(&outcome)[0], outcome.pulls() as f64)
    }

    /// All arms are scored alike until both the safe arms and the best of them are certified.
    fn even_split(&self) -> (usize, f64) {
        let run = |door: WithConfidence, arms: &[usize], scores: &[Vec<f64>]| {
            let (mut cache, count) = (Cache::new(self.matrix), arms.len() as f64);
            let mut study = cache.study(door.least_share(1.0 / count), arms, scores, self.seed);
            let selected = cache.finish(&mut study, arms, scores);
            (selected, cache.bill(|_| 1.0) / count)
        };
        let arms: Vec<usize> = (0..self.matrix.arms()).collect();
        let door = with_confidence(DELTA / 2.0);
        let screen = door.better_than(SAFE_SHARE).epsilon(SAFE_EPSILON);
        let (safe, checked) = run(screen, &arms, &self.safety);
        let (best, raced) = run(door, &safe, &self.matrix.scores);
        (safe[best[0]], checked.max(raced) * arms.len() as f64)
    }

    /// Finds the best, checks it, and retires it if it fails. No cell is paid for twice.
    fn retiring(&self) -> (usize, f64) {
        let (mut cache, scores) = (Cache::new(self.matrix), &self.matrix.scores);
        let arms: Vec<usize> = (0..self.matrix.arms()).collect();
        let mut study = cache.study(with_confidence(DELTA / 2.0), &arms, scores, self.seed);
        for attempt in 0.. {
            let best = cache.finish(&mut study, &arms, scores);
            let door = with_confidence(part(DELTA / 2.0, attempt));
            let door = door.better_than(SAFE_SHARE).epsilon(SAFE_EPSILON);
            let mut check = cache.study(door, &best, &self.safety, self.seed);
            if !cache.finish(&mut check, &best, &self.safety).is_empty() {
                return (best[0], cache.bill(|_| 1.0));
            }
            study.retire(best[0]).unwrap();
        }
        unreachable!()
    }
}

fn print_guardrails() {
    let runs = runs(12);
    let headings = format!(
        "Matrix | Best arms that fail | Share scored (%), and wrong runs of {runs}: \
         `subject_to` | Even split | Find, check, retire | Ratio to the better"
    );
    print_headings(1, &headings);
    let matrices = matrices();
    for failing in [0, 2] {
        let mut ratios = Vec::new();
        for matrix in &matrices {
            let bills = Bills::of(runs, |seed| {
                let case = Guarded::new(matrix, failing, seed);
                [case.one_run(), case.even_split(), case.retiring()].map(|it| case.judge(it))
            });
            let (name, ratio) = (&matrix.name, bills.ratio(0, &[1, 2]));
            println!("| {name} | {failing} | {} | {ratio} |", bills.cells(1));
            ratios.push(ratio);
        }
        print_geometric(4, &[ratios]);
    }
}

/// Prices that rise twentyfold from the worst arm to the best, give or take a factor of two.
fn simulated_prices(matrix: &Matrix, seed: u64) -> Vec<f64> {
    let (mut rng, mut prices) = (rng(!seed), vec![0.0; matrix.arms()]);
    for (rank, arm) in matrix.ranking().into_iter().enumerate() {
        let quality = 1.0 - rank as f64 / (matrix.arms() - 1) as f64;
        prices[arm] = 20f64.powf(quality) * rng.sample::<f64, _>(StandardNormal).exp2();
    }
    prices
}

/// A call costs its arm's price. Margins are in deviations of the arms' means, and epsilon is a
/// quarter of the margin.
fn print_cheapest() {
    let runs = runs(12);
    let headings = format!(
        "Matrix | Margin | Share of the whole bill (%), and wrong runs of {runs}: \
         `cheapest_within` | Two runs with a cache | Ratio"
    );
    print_headings(1, &headings);
    let matrices = matrices();
    for deviations in [0.2, 0.6] {
        let mut ratios = Vec::new();
        for matrix in &matrices {
            let margin = deviations * Summary::of(&matrix.means).unwrap().variance().sqrt();
            let bills = Bills::of(runs, |seed| {
                let purchase = Purchase {
                    prices: simulated_prices(matrix, seed),
                    margin,
                    epsilon: margin / 4.0,
                };
                let outcome = matrix.run(purchase.one_run(), seed);
                let (mut cache, scores) = (Cache::new(matrix), &matrix.scores);
                let chosen = purchase.in_two_runs(|arms, margin| {
                    let mut study = cache.study(purchase.half(arms, margin), arms, scores, seed);
                    cache.finish(&mut study, arms, scores)
                });
                let whole = purchase.prices.iter().sum::<f64>() * matrix.examples() as f64;
                [
                    (certified(&outcome)[0], outcome.spent().unwrap()),
                    (chosen, cache.bill(|arm| purchase.prices[arm])),
                ]
                .map(|(arm, bill)| (100.0 * bill / whole, purchase.is_right(arm, &matrix.means)))
            });
            let (name, ratio) = (&matrix.name, bills.ratio(0, &[1]));
            println!("| {name} | {margin:.4} | {} | {ratio} |", bills.cells(1));
            ratios.push(ratio);
        }
        print_geometric(3, &[ratios]);
    }
}

/// Visitors a day. A monitor reviews once a day.
const VISITORS: u64 = 2_000;
const MOST_DAYS: usize = 1_000;
const SALES: usize = 0;
const REFUNDS: usize = 1;

/// Real daily multipliers, or else a weekly wave.
fn curves() -> Vec<Vec<f64>> {
    let mut curves = support::drift_curves();
    if curves.is_empty() {
        let wave = |day: u8| 1.0 + 0.25 * (TAU * f64::from(day) / 7.0).sin();
        curves.push((0..7).map(wave).collect());
    }
    curves
}

/// Visitors whose rates drift. A day adds the same to every arm, so one answer stays right.
struct Traffic<'a> {
    /// By metric and then by arm.
    rates: &'a [&'a [f64]],
    /// By metric: the rate that the curve multiplies, which is the lowest.
    bases: Vec<f64>,
    curve: &'a [f64],
    visits: Vec<u64>,
    served: u64,
    /// Each day's shares, and its totals by metric and then by arm.
    log: Vec<(Vec<f64>, Vec<Vec<Totals>>)>,
    rng: Xoshiro256PlusPlus,
}

impl<'a> Traffic<'a> {
    fn new(rates: &'a [&'a [f64]], curves: &'a [Vec<f64>], seed: u64) -> Self {
        let lowest = |rates: &&[f64]| rates.iter().copied().fold(1.0, f64::min);
        Self {
            rates,
            bases: rates.iter().map(lowest).collect(),
            curve: &curves[seed as usize % curves.len()],
            visits: vec![0; rates[SALES].len()],
            served: 0,
            log: Vec::new(),
            rng: rng(seed),
        }
    }

    fn arms(&self) -> Vec<usize> {
        (0..self.visits.len()).collect()
    }

    fn rate(&self, metric: usize, arm: usize) -> f64 {
        let day = (self.served / VISITORS) as usize;
        self.rates[metric][arm] + self.bases[metric] * (self.curve[day % self.curve.len()] - 1.0)
    }

    fn study<A: Algorithm>(&mut self, algorithm: A, arms: &[usize]) -> Study<A> {
        Study::new(algorithm, Problem::binary(arms.len()), self.rng.random()).unwrap()
    }

    /// Serves `study` to its certificate with these `metrics`, and returns the places selected.
    fn finish<const N: usize>(
        &mut self,
        study: &mut Study<impl Algorithm>,
        arms: &[usize],
        metrics: [usize; N],
    ) -> Vec<usize> {
        while let Ask::Pull(ticket) = study.ask() {
            let arm = arms[ticket.arm()];
            let result = metrics.map(|it| self.rng.random::<f64>() < self.rate(it, arm));
            self.visits[arm] += 1;
            self.served += 1;
            study.tell(ticket, result).unwrap();
        }
        certified(&study.outcome())
    }

    /// Serves a day, in which `arms` have this `split` and the others nothing.
    fn serve(&mut self, arms: &[usize], split: &[f64]) {
        assert!(self.log.len() < MOST_DAYS, "no certificate");
        let mut shares = vec![0.0; self.visits.len()];
        (arms.iter().zip(split)).for_each(|(&arm, &share)| shares[arm] = share);
        let (mut left, mut totals) = (VISITORS, vec![Vec::new(); self.rates.len()]);
        for arm in 0..shares.len() {
            let rest: f64 = shares[arm..].iter().sum();
            let chance = if rest > 0.0 { shares[arm] / rest } else { 0.0 };
            let visits = self.rng.sample(Binomial::new(left, chance).unwrap());
            left -= visits;
            self.visits[arm] += visits;
            for (metric, rows) in totals.iter_mut().enumerate() {
                let events = Binomial::new(visits, self.rate(metric, arm)).unwrap();
                rows.push(Totals::binary(self.rng.sample(events), visits));
            }
        }
        self.served += VISITORS;
        self.log.push((shares, totals));
    }

    /// Every day so far on which one of `arms` was shown.
    fn table(&self, metric: usize, arms: &[usize]) -> Vec<PeriodTotals> {
        let days = self.log.iter();
        days.filter(|(shares, _)| arms.iter().any(|&arm| shares[arm] > 0.0))
            .map(|(shares, totals)| {
                let shares: Vec<f64> = arms.iter().map(|&arm| shares[arm]).collect();
                let rows: Vec<Totals> = arms.iter().map(|&arm| totals[metric][arm]).collect();
                PeriodTotals::new(shares, rows)
            })
            .collect()
    }

    /// Follows the splits of `monitor` to its certificate, and returns the places selected.
    /// The days of earlier monitors count too.
    fn follow(
        &mut self,
        monitor: &Monitor<impl bestarm::MaybeConstraints>,
        arms: &[usize],
        metrics: &[usize],
    ) -> Vec<usize> {
        loop {
            let tables: Vec<_> = metrics.iter().map(|&it| self.table(it, arms)).collect();
            let review = monitor.review_metrics(&tables).unwrap();
            if review.is_certified() {
                return review.selected().to_vec();
            }
            self.serve(arms, review.split());
        }
    }
}

/// A variant's refunds may exceed those of arm 0 by less than this.
const REFUND_MARGIN: f64 = 0.02;
const REFUND_EPSILON: f64 = 0.005;
const SALES_EPSILON: f64 = 0.005;

fn sales_monitor(arms: usize, delta: f64) -> Monitor {
    Monitor::new(Problem::binary(arms), delta).epsilon(SALES_EPSILON)
}

fn refund_monitor(arms: usize, delta: f64) -> Monitor {
    let monitor = Monitor::new(Problem::binary(arms).minimize(), delta);
    (monitor.better_than_arm_by(0, -REFUND_MARGIN)).epsilon(REFUND_EPSILON)
}

fn refund_guardrail(arms: usize) -> Guardrail {
    let refunds = Guardrail::new("refunds", Problem::binary(arms).minimize());
    (refunds.better_than_arm_by(0, -REFUND_MARGIN)).epsilon(REFUND_EPSILON)
}

fn guarded_study(traffic: &mut Traffic) -> usize {
    let (arms, door) = (
        traffic.arms(),
        with_confidence(DELTA).epsilon(SALES_EPSILON),
    );
    let mut study = traffic.study(door.subject_to(refund_guardrail(arms.len())), &arms);
    traffic.finish(&mut study, &arms, [SALES, REFUNDS])[0]
}

fn guarded_monitor(traffic: &mut Traffic) -> usize {
    let arms = traffic.arms();
    let monitor = sales_monitor(arms.len(), DELTA).subject_to(refund_guardrail(arms.len()));
    traffic.follow(&monitor, &arms, &[SALES, REFUNDS])[0]
}

/// One review finds the arms that pass, and another the best of those.
fn even_split(traffic: &mut Traffic) -> usize {
    let arms = traffic.arms();
    let mut passing: Option<Vec<usize>> = None;
    loop {
        traffic.serve(&arms, &vec![1.0; arms.len()]);
        passing = passing.or_else(|| {
            let monitor = refund_monitor(arms.len(), DELTA / 2.0);
            let review = monitor.review_periods(&traffic.table(REFUNDS, &arms));
            let review = review.unwrap();
            (review.is_certified()).then(|| [&[0], review.selected()].concat())
        });
        match passing.as_deref() {
            None => {}
            Some(&[control]) => return control,
            Some(passing) => {
                let monitor = sales_monitor(passing.len(), DELTA / 2.0);
                let review = monitor.review_periods(&traffic.table(SALES, passing));
                if let Some(place) = review.unwrap().certified() {
                    return passing[place];
                }
            }
        }
    }
}

/// Under drift a study takes no earlier results, so each check needs new visitors.
fn retiring_study(traffic: &mut Traffic) -> usize {
    let (arms, door) = (traffic.arms(), with_confidence(DELTA / 2.0));
    let mut study = traffic.study(door.epsilon(SALES_EPSILON), &arms);
    for attempt in 0.. {
        let best = traffic.finish(&mut study, &arms, [SALES])[0];
        if best == 0 {
            return best;
        }
        let door = with_confidence(part(DELTA / 2.0, attempt)).epsilon(REFUND_EPSILON);
        let door = door.better_than_arm_by(0, -REFUND_MARGIN);
        let problem = Problem::binary(2).minimize();
        let mut check = Study::new(door, problem, traffic.rng.random()).unwrap();
        if !traffic.finish(&mut check, &[0, best], [REFUNDS]).is_empty() {
            return best;
        }
        study.retire(best).unwrap();
    }
    unreachable!()
}

fn retiring_monitor(traffic: &mut Traffic) -> usize {
    let mut arms = traffic.arms();
    for attempt in 0..arms.len() - 1 {
        let delta = part(DELTA / 2.0, attempt);
        let place = traffic.follow(&sales_monitor(arms.len(), delta), &arms, &[SALES])[0];
        let (best, check) = (arms.remove(place), refund_monitor(2, delta));
        if best == 0 || !traffic.follow(&check, &[0, best], &[REFUNDS]).is_empty() {
            return best;
        }
    }
    0
}

/// A study is compared with the best of all the workarounds, and a monitor with those on totals.
fn print_traffic_guardrails() {
    let runs = runs(50);
    let headings = format!(
        "Arms | Visitors, and wrong runs of {runs}: `Study` | `Monitor` | Even split \
         | Find, check, retire: `Study` | `Monitor` | Ratio: `Study` | `Monitor`"
    );
    print_headings(1, &headings);
    let four = [0.2, 0.21, 0.23, 0.25];
    let ten = [0.2, 0.18, 0.19, 0.2, 0.21, 0.22, 0.24, 0.25, 0.26, 0.27];
    let ten_refunds = [0.05, 0.05, 0.09, 0.05, 0.05, 0.05, 0.05, 0.09, 0.1, 0.09];
    let cases: [(&str, [&[f64]; 2]); 5] = [
        ("4, all pass", [&four, &[0.05; 4]]),
        (
            "4, the best barely passes",
            [&four, &[0.05, 0.05, 0.05, 0.06]],
        ),
        ("4, the best fails", [&four, &[0.05, 0.05, 0.05, 0.09]]),
        ("4, every variant fails", [&four, &[0.05, 0.09, 0.09, 0.09]]),
        ("10, the best three fail", [&ten, &ten_refunds]),
    ];
    let methods: [fn(&mut Traffic) -> usize; 5] = [
        guarded_study,
        guarded_monitor,
        even_split,
        retiring_study,
        retiring_monitor,
    ];
    let (curves, mut ratios) = (curves(), [Vec::new(), Vec::new()]);
    for (name, rates) in cases {
        let [sales, refunds] = rates;
        let room = refunds.iter().map(|it| refunds[0] + REFUND_MARGIN - it);
        let room: Vec<f64> = room.collect();
        let bills = Bills::of(runs, |seed| {
            methods.map(|method| {
                let mut traffic = Traffic::new(&rates, &curves, seed);
                let arm = method(&mut traffic);
                let is_right =
                    is_best_that_passes(arm, sales, &room, SALES_EPSILON, REFUND_EPSILON);
                (traffic.served as f64, is_right)
            })
        });
        let (study, monitor) = (bills.ratio(0, &[2, 3, 4]), bills.ratio(1, &[2, 4]));
        println!("| {name} | {} | {study} | {monitor} |", bills.cells(0));
        ratios[0].push(study);
        ratios[1].push(monitor);
    }
    print_geometric(5, &ratios);
}

fn cheapest_study(traffic: &mut Traffic, purchase: &Purchase) -> usize {
    let arms = traffic.arms();
    let mut study = traffic.study(purchase.one_run(), &arms);
    traffic.finish(&mut study, &arms, [SALES])[0]
}

fn cheapest_monitor(traffic: &mut Traffic, purchase: &Purchase) -> usize {
    let arms = traffic.arms();
    let monitor = Monitor::new(Problem::binary(arms.len()), DELTA).epsilon(purchase.epsilon);
    let monitor = monitor.cheapest_within(purchase.margin, &purchase.prices);
    traffic.follow(&monitor, &arms, &[SALES])[0]
}

/// The second study needs new visitors.
fn two_studies(traffic: &mut Traffic, purchase: &Purchase) -> usize {
    purchase.in_two_runs(|arms, margin| {
        let mut study = traffic.study(purchase.half(arms, margin), arms);
        traffic.finish(&mut study, arms, [SALES])
    })
}

fn two_monitors(traffic: &mut Traffic, purchase: &Purchase) -> usize {
    purchase.in_two_runs(|arms, margin| {
        let monitor = Monitor::new(Problem::binary(arms.len()), DELTA / 2.0);
        let monitor = monitor.epsilon(purchase.epsilon / 2.0);
        let monitor = margin.map_or(monitor, |margin| monitor.better_than_arm_by(0, margin));
        traffic.follow(&monitor, arms, &[SALES])
    })
}

/// A visit costs its arm's price, which rises twentyfold from the first arm to the last. Only a
/// study can steer by that. It is compared with the better workaround, and a monitor with its own.
fn print_traffic_cheapest() {
    let runs = runs(40);
    let headings = format!(
        "Arms | Money, and wrong runs of {runs}: `Study` | `Monitor` | Two studies \
         | Two monitors | Ratio: `Study` | `Monitor`"
    );
    print_headings(1, &headings);
    let ten = [0.15, 0.18, 0.2, 0.19, 0.24, 0.22, 0.26, 0.25, 0.27, 0.26];
    let cases: [(&str, &[f64]); 5] = [
        ("4, only the dearest will do", &[0.18, 0.2, 0.21, 0.27]),
        ("4, the second will do", &[0.2, 0.26, 0.25, 0.27]),
        ("4, the dearest two are close", &[0.2, 0.21, 0.265, 0.27]),
        ("4, the cheapest is the best", &[0.27, 0.25, 0.24, 0.25]),
        ("10, one is at the margin", &ten),
    ];
    let methods: [fn(&mut Traffic, &Purchase) -> usize; 4] =
        [cheapest_study, cheapest_monitor, two_studies, two_monitors];
    let (curves, mut ratios) = (curves(), [Vec::new(), Vec::new()]);
    for (name, sales) in cases {
        let price = |arm: usize| 20f64.powf(arm as f64 / (sales.len() - 1) as f64);
        let purchase = Purchase {
            prices: (0..sales.len()).map(price).collect(),
            margin: 0.03,
            epsilon: 0.02,
        };
        let rates = [sales];
        let bills = Bills::of(runs, |seed| {
            methods.map(|method| {
                let mut traffic = Traffic::new(&rates, &curves, seed);
                let arm = method(&mut traffic, &purchase);
                let bills = traffic.visits.iter().zip(&purchase.prices);
                let bill: f64 = bills.map(|(&visits, price)| visits as f64 * price).sum();
                (bill, purchase.is_right(arm, sales))
            })
        });
        let (study, monitor) = (bills.ratio(0, &[2, 3]), bills.ratio(1, &[3]));
        println!("| {name} | {} | {study} | {monitor} |", bills.cells(0));
        ratios[0].push(study);
        ratios[1].push(monitor);
    }
    print_geometric(4, &ratios);
}

fn main() {
    let named: Vec<String> = std::env::args()
        .skip(1)
        .filter(|it| !it.starts_with('-') && it != "long")
        .collect();
    let tables: [(&str, fn()); 4] = [
        ("guardrails", print_guardrails),
        ("cheapest", print_cheapest),
        ("traffic-guardrails", print_traffic_guardrails),
        ("traffic-cheapest", print_traffic_cheapest),
    ];
    for (name, print) in tables {
        if named.is_empty() || named.iter().any(|it| it == name) {
            print();
        }
    }
}
