//! The pulls that each question takes, beside the way that one would rig it by hand.

mod support;

use bestarm::arm::Finite;
use bestarm::confidence::ConfidenceSequence;
use bestarm::instance::Modelled;
use bestarm::prelude::*;
use rand::RngExt;
use support::{MU1, rng};

const DELTA: f64 = 0.05;
const SEEDS: u64 = 20;
const TOP: usize = 3;

/// Epsilon, as a part of the range.
const TOLERANCE: f64 = 0.02;

/// Arms, best first. The control is a quarter of the way down, and the bar is its mean.
struct Field {
    name: &'static str,
    arms: Vec<Finite>,
    model: bestarm::RewardModel,
}

impl Field {
    fn new(name: &'static str, bandit: Bandit<Finite>) -> Self {
        let mut arms = bandit.arms().to_vec();
        arms.sort_by(|a, b| b.mean().unwrap().total_cmp(&a.mean().unwrap()));
        let model = bandit.problem().model().unwrap();
        Self { name, arms, model }
    }

    fn coins(name: &'static str, rates: impl IntoIterator<Item = f64>) -> Self {
        let coin = |rate: f64| {
            let heads = (1e6 * rate).round() as u64;
            Finite::from_counts([(1.0, heads), (0.0, 1_000_000 - heads)]).unwrap()
        };
        Self::new(
            name,
            Bandit::replay(rates.into_iter().map(coin).collect()).unwrap(),
        )
    }

    fn only(&self, arms: &[usize]) -> impl Modelled + use<> {
        let arms = arms.iter().map(|&arm| self.arms[arm].clone());
        let (low, high) = self.model.range().unwrap();
        Bandit::replay(arms.collect()).unwrap().bounded(low, high)
    }

    fn all(&self) -> Vec<usize> {
        (0..self.arms.len()).collect()
    }

    fn epsilon(&self) -> f64 {
        let (low, high) = self.model.range().unwrap();
        TOLERANCE * (high - low)
    }

    fn control(&self) -> usize {
        self.arms.len() / 4
    }

    fn bar(&self) -> f64 {
        self.arms[self.control()].mean().unwrap()
    }

    /// Finds the best arm, removes it, and repeats.
    fn repeated_races(&self, seed: u64) -> u64 {
        let race = with_confidence(DELTA / TOP as f64).epsilon(self.epsilon());
        let (mut left, mut rng) = (self.all(), rng(seed));
        let next = |_: usize| {
            let outcome = race.run(&mut self.only(&left), &mut rng).unwrap();
            left.remove(outcome.certified().unwrap());
            outcome.pulls()
        };
        (0..TOP).map(next).sum()
    }

    /// Tests each arm against the control, with pulls of the control for each test.
    fn separate_tests(&self, seed: u64) -> u64 {
        let delta = DELTA / (self.arms.len() - 1) as f64;
        let test = with_confidence(delta)
            .better_than_arm(0)
            .epsilon(self.epsilon());
        let (control, mut rng) = (self.control(), rng(seed));
        let others = self.all().into_iter().filter(|&arm| arm != control);
        others
            .map(|arm| certify(test.run(&mut self.only(&[control, arm]), &mut rng)))
            .sum()
    }

    /// Pulls each arm until its interval settles it, looking after each 1% more pulls.
    fn separate_intervals(&self, seed: u64) -> u64 {
        let (mut arms, mut rng) = (self.only(&self.all()), rng(seed));
        let (bar, epsilon) = (self.bar(), self.epsilon());
        let settle = |arm: usize| {
            let delta = DELTA / self.arms.len() as f64;
            let mut mean = ConfidenceSequence::new(self.model, delta).unwrap();
            while mean.interval().low <= bar && mean.interval().high > bar + epsilon {
                let pulls = 0..=mean.summary().count() / 100;
                let rewards: Vec<f64> = pulls.map(|_| arms.pull(arm, &mut rng).unwrap()).collect();
                mean.push_summary(&Summary::of(&rewards).unwrap()).unwrap();
            }
            mean.summary().count()
        };
        (0..self.arms.len()).map(settle).sum()
    }
}

/// The pulls of a run, which must have ended in a certificate.
fn certify(outcome: bestarm::Result<Outcome>) -> u64 {
    let outcome = outcome.unwrap();
    assert!(outcome.is_certified());
    outcome.pulls()
}

fn average(seeds: u64, figure: impl Fn(u64) -> u64) -> f64 {
    (0..seeds).map(figure).sum::<u64>() as f64 / seeds as f64
}

fn print_questions() {
    let mut fields = vec![
        Field::coins("mu1", MU1),
        Field::coins(
            "20 coins, 0.2 to 0.58",
            (0..20).map(|arm| 0.2 + 0.02 * f64::from(arm)),
        ),
    ];
    for stem in [
        "caption_509_round2",
        "caption_559_random",
        "llm_mbpp_plus",
        "prompts_rhyming",
        "translation_mqm",
    ] {
        fields.extend(support::real(stem).map(|bandit| Field::new(stem, bandit)));
    }
    println!(
        "| Arms | Top {TOP} | Over repeated races | Over stationary | Control | Over separate tests | Bar | Over separate intervals |"
    );
    let mut logs = [0.0; 4];
    for field in &fields {
        let (door, all) = (with_confidence(DELTA).epsilon(field.epsilon()), field.all());
        let [top, control, bar] = [
            door.top(TOP),
            door.better_than_arm(field.control()),
            door.better_than(field.bar()),
        ]
        .map(|door| {
            average(SEEDS, |seed| {
                certify(door.run(&mut field.only(&all), &mut rng(seed)))
            })
        });
        let stationary = |seed: u64| {
            certify(
                door.top(TOP)
                    .run(&mut field.only(&all).stationary(), &mut rng(seed)),
            )
        };
        let ratios = [
            top / average(SEEDS, |seed| field.repeated_races(seed)),
            top / average(SEEDS, stationary),
            control / average(SEEDS, |seed| field.separate_tests(seed)),
            bar / average(SEEDS, |seed| field.separate_intervals(seed)),
        ];
        logs = std::array::from_fn(|column| logs[column] + ratios[column].ln());
        let [races, stationary, tests, intervals] = ratios;
        println!(
            "| {} | {top:.0} | {races:.2} | {stationary:.2} | {control:.0} | {tests:.2} | {bar:.0} | {intervals:.2} |",
            field.name
        );
    }
    let [races, stationary, tests, intervals] = logs.map(|log| (log / fields.len() as f64).exp());
    println!(
        "| geometric mean | | {races:.2} | {stationary:.2} | | {tests:.2} | | {intervals:.2} |"
    );
}

/// What mu1 costs when a pull of its best arm costs 20, and of the others 1.
fn spend(is_told: bool, seed: u64) -> u64 {
    let (costs, mut coins) = ([20, 1, 1, 1], Bandit::bernoulli(&MU1).unwrap());
    let told = costs.map(|cost| if is_told { cost as f64 } else { 1.0 });
    let outcome = with_confidence(DELTA)
        .costs(told)
        .run(&mut coins, &mut rng(seed))
        .unwrap();
    assert!(outcome.is_certified());
    (0..MU1.len())
        .map(|arm| costs[arm] * outcome.counts()[arm])
        .sum()
}

/// Half of the visitors convert at 10% and half at 70%, and arm 0 adds 3 points.
fn visitors(is_predicted: bool, seed: u64) -> u64 {
    let mut study = Study::new(with_confidence(DELTA), Problem::binary(2), seed).unwrap();
    let mut rng = rng(!seed);
    loop {
        let usual = if rng.random() { 0.1 } else { 0.7 };
        let ask = if is_predicted {
            study.ask_with_prediction(usual).unwrap()
        } else {
            study.ask()
        };
        let Ask::Pull(ticket) = ask else {
            return certify(Ok(study.outcome()));
        };
        let rate = usual + if ticket.arm() == 0 { 0.03 } else { 0.0 };
        study.tell(ticket, rng.random_bool(rate)).unwrap();
    }
}

/// What one seed uses, with something stated or not.
type Run = fn(bool, u64) -> u64;

fn main() {
    print_questions();
    println!("\n| Stated | Without | With | Ratio |");
    let rows: [(&str, Run); 2] = [("costs: spend", spend), ("predictions: pulls", visitors)];
    for (name, run) in rows {
        let [without, with] =
            [false, true].map(|is_stated| average(20 * SEEDS, |seed| run(is_stated, seed)));
        println!(
            "| {name} | {without:.0} | {with:.0} | {:.2} |",
            with / without
        );
    }
}
