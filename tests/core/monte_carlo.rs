//! The Monte Carlo runner.

use approx::assert_relative_eq;
use bestarm::Setting;
use bestarm::algorithm::{Pull, Report, Search, Step};
use bestarm::arm::{Bernoulli, Constant, Finite, Sampled};
use bestarm::prelude::*;
use bestarm::simulation::{MonteCarlo, Results};
use statrs::distribution::{Beta, ContinuousCDF};

fn coins() -> Bandit<Bernoulli> {
    Bandit::bernoulli(&[0.4, 0.5, 0.4]).unwrap()
}

fn run(experiment: MonteCarlo) -> Results {
    experiment
        .run(&SequentialHalving::new(60), &coins())
        .unwrap()
}

#[test]
fn ranges_merge_into_the_whole_in_any_order() {
    let [mut merged, first, second] =
        [700..1_000, 0..13, 13..700].map(|trials| run(MonteCarlo::range(trials).seed(5)));
    merged.merge(&first).unwrap();
    assert_eq!(merged.trials(), 313);
    merged.merge(&second).unwrap();
    assert_eq!(merged, run(MonteCarlo::new(1_000).seed(5)));

    let whole = merged.clone();
    assert!(
        merged
            .merge(&first)
            .unwrap_err()
            .to_string()
            .contains("overlap")
    );
    let other_seed = run(MonteCarlo::range(1_000..1_010));
    assert!(
        merged
            .merge(&other_seed)
            .unwrap_err()
            .to_string()
            .contains("same seed")
    );
    assert_eq!(merged, whole);
}

#[cfg(feature = "rayon")]
#[test]
fn one_and_eleven_threads_agree() {
    let [one, eleven] = [1, 11].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| run(MonteCarlo::new(5_000)))
    });
    assert_eq!(one, eleven);
}

#[test]
fn two_processes_agree() {
    let results = format!("{:?}", run(MonteCarlo::new(500).seed(9)));
    if std::env::var_os("PRINT_RESULTS").is_some() {
        return println!("{results}");
    }
    let child = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["two_processes_agree", "--nocapture"])
        .env("PRINT_RESULTS", "1")
        .output()
        .unwrap();
    assert!(String::from_utf8(child.stdout).unwrap().contains(&results));
}

#[test]
fn the_figures_agree_with_each_other_and_with_an_oracle() {
    let results = run(MonteCarlo::new(1_000));
    let (errors, regret) = (results.errors(), results.simple_regret());
    assert_relative_eq!(regret.mean, 0.1 * errors.value(), max_relative = 1e-12);
    let spread = (errors.value() * (1.0 - errors.value()) / 999.0).sqrt();
    assert_relative_eq!(regret.standard_error, 0.1 * spread, max_relative = 1e-9);

    let (hits, interval) = (errors.hits() as f64, errors.interval(0.05).unwrap());
    assert_relative_eq!(
        Beta::new(hits, 1_001.0 - hits).unwrap().cdf(interval.low),
        0.025,
        max_relative = 1e-7
    );
    assert_relative_eq!(
        Beta::new(hits + 1.0, 1_000.0 - hits)
            .unwrap()
            .cdf(interval.high),
        0.975,
        max_relative = 1e-7
    );
    let never = results.capped().interval(0.05).unwrap();
    assert_eq!(never.low, 0.0);
    assert_relative_eq!(never.high, 1.0 - 0.025_f64.powf(0.001), max_relative = 1e-9);
    assert_eq!(
        [0.0, 0.5, 1.0].map(|level| results.pulls_quantile(level).unwrap()),
        [60; 3]
    );
}

#[test]
fn tolerance_ties_direction_and_the_top_k_decide_what_is_an_error() {
    assert_eq!(run(MonteCarlo::new(200).epsilon(0.11)).errors().hits(), 0);
    let experiment = MonteCarlo::new(200);
    let tied = Bandit::bernoulli(&[0.5, 0.5]).unwrap();
    assert_eq!(
        experiment
            .run(&UniformSampling::new(2), &tied)
            .unwrap()
            .errors()
            .hits(),
        0
    );
    let costs = [3.0, 1.0, 2.0]
        .map(|cost| Constant::new(cost).unwrap())
        .minimize();
    assert_eq!(
        experiment
            .run(&UniformSampling::new(3).top(2), &costs)
            .unwrap()
            .errors()
            .hits(),
        0
    );

    // The stated means put the arms in the opposite order to their rewards.
    let liar = |reward: f64| {
        Sampled::new(rand_distr::Uniform::new_inclusive(reward, reward).unwrap()).with_mean(-reward)
    };
    let results = experiment
        .run(&UniformSampling::new(3).top(2), &[1.0, 2.0, 5.0].map(liar))
        .unwrap();
    assert_eq!(
        (results.errors().hits(), results.simple_regret().mean),
        (200, 3.0)
    );
}

#[test]
fn progress_rises_to_the_number_of_trials() {
    let mut seen = Vec::new();
    MonteCarlo::range(50..1_051)
        .run_with_progress(&UniformSampling::new(3), &coins(), |done| seen.push(done))
        .unwrap();
    assert!(seen.len() > 100 && seen.is_sorted() && seen.last() == Some(&1_001));
}

#[test]
fn bad_experiments_name_the_cause() {
    let message = |experiment: MonteCarlo, budget| {
        experiment
            .run(&UniformSampling::new(budget), &coins())
            .unwrap_err()
            .to_string()
    };
    assert!(message(MonteCarlo::new(0), 3).contains("at least one trial"));
    assert!(message(MonteCarlo::new(u64::MAX), 3).contains("too many trials"));
    assert!(message(MonteCarlo::new(1 << 40), 2).contains("the least that works is 3"));
    let unknown = [Sampled::new(rand_distr::Exp::new(1.0).unwrap())];
    assert!(
        MonteCarlo::new(1)
            .run(&UniformSampling::new(1), &unknown)
            .unwrap_err()
            .to_string()
            .contains("with_mean")
    );
}

#[test]
fn capped_runs_are_counted_in_every_figure() {
    let near_tie = Bandit::bernoulli(&[0.5, 0.62]).unwrap();
    let results = MonteCarlo::new(400)
        .run(&with_confidence(0.1).max_pulls(500), &near_tie)
        .unwrap();
    let (capped, certified) = (results.capped(), results.certified());
    assert!(capped.hits() > 50 && certified.hits() > 50 && capped.hits() + certified.hits() == 400);
    assert_eq!(
        results.pulls_quantile(certified.value() + 0.001).unwrap(),
        500
    );
    assert!(results.pulls_quantile(0.1).unwrap() < results.pulls_quantile(0.2).unwrap());
    assert!(results.pulls().mean > 500.0 * capped.value());
}

#[cfg(feature = "serde")]
mod saved {
    use super::*;
    use base64::{Engine, engine::general_purpose::STANDARD as BASE64};

    const VERSION_1: &str = r#"{"version":1,"kind":"MonteCarloResults","checksum":3767129596,"state":"ipOOrYy6+ZV/AWSsAlAAAAACAHiYs+bMmbPm3D9QATzIAQ=="}"#;

    #[test]
    fn results_travel_as_json() {
        let results = run(MonteCarlo::range(100..300));
        let text = serde_json::to_string(&results).unwrap();
        assert_eq!(serde_json::from_str::<Results>(&text).unwrap(), results);
    }

    #[test]
    fn version_1_still_opens() {
        let results: Results = serde_json::from_str(VERSION_1).unwrap();
        assert_eq!(
            (
                results.trials(),
                results.errors().hits(),
                results.pulls().mean
            ),
            (200, 80, 60.0)
        );
    }

    #[test]
    fn any_altered_byte_is_refused_or_harmless_even_with_a_matching_checksum() {
        let mut envelope: serde_json::Value = serde_json::from_str(VERSION_1).unwrap();
        let original = BASE64.decode(envelope["state"].as_str().unwrap()).unwrap();
        let mut refused = 0;
        for (place, byte) in
            (0..original.len()).flat_map(|place| (0..=255).map(move |byte| (place, byte)))
        {
            let mut bytes = original.clone();
            bytes[place] = byte;
            envelope["checksum"] = crc32fast::hash(&bytes).into();
            envelope["state"] = BASE64.encode(bytes).into();
            match serde_json::from_value::<Results>(envelope.clone()) {
                Ok(results) => assert!(
                    results.errors().value() <= 1.0
                        && results.simple_regret().standard_error.is_finite()
                ),
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 128 * original.len());
    }
}

/// Answers any question with the same arms.
struct Always(bestarm::Question, Vec<usize>);

impl Algorithm for Always {
    type Search = Self;

    fn start(&self, _: Setting, _: u64) -> bestarm::Result<Self> {
        Ok(Self(self.0, self.1.clone()))
    }
}

impl Search for Always {
    fn ask(&mut self, _: u64) -> Step {
        Step::Done
    }

    fn tell(&mut self, _: Pull, _: &Summary) {}

    fn retire(&mut self, _: &[usize]) -> usize {
        0
    }

    fn report(&self, report: &mut Report) {
        report.standings.resize(4, Default::default());
        self.1
            .iter()
            .for_each(|&arm| report.standings[arm].merit = 1.0);
        (report.question, report.top) = (self.0, self.1.len());
    }

    fn restart(&mut self, _: Setting, _: u64) -> bestarm::Result<()> {
        Ok(())
    }

    fn validate(&self, _: Setting, _: &[Pull]) -> bestarm::Result<()> {
        Ok(())
    }
}

#[test]
fn a_selection_is_wrong_for_any_arm_under_the_bar_or_one_left_out_well_over_it() {
    use bestarm::Question::{BetterThan, BetterThanArm};
    let judged = |question, selected: &[usize]| -> (bool, f64) {
        // Lower is better.
        let costs = [4.0, 3.0, 2.5, 1.0].map(|cost| Constant::new(cost).unwrap());
        let experiment = MonteCarlo::new(1).epsilon(0.5);
        let results = experiment
            .run(&Always(question, selected.to_vec()), &costs.minimize())
            .unwrap();
        (results.errors().hits() == 1, results.simple_regret().mean)
    };
    for question in [
        BetterThan { value: 3.0 },
        BetterThanArm {
            control: 0,
            margin: 1.0,
        },
    ] {
        assert_eq!(judged(question, &[2, 3]), (false, 0.0));
        assert_eq!(judged(question, &[3]), (false, 0.5));
        assert_eq!(judged(question, &[1, 2, 3]), (true, 0.0));
        assert_eq!(judged(question, &[]), (true, 2.0));
    }
    let tolerant = BetterThanArm {
        control: 3,
        margin: -1.0,
    };
    assert_eq!(judged(tolerant, &[]), (false, 0.0));
}

#[test]
fn clipped_means_and_quantiles_are_judged_as_such() {
    let rare_jackpot = Finite::from_counts([(0.0, 9), (1_000.0, 1)]).unwrap();
    let arms = vec![rare_jackpot, Finite::from_counts([(5.0, 1)]).unwrap()];
    let experiment = MonteCarlo::new(20);
    let door = with_budget(400);
    let clipped = experiment
        .run(&door, &arms.clone().clipped(0.0, 10.0))
        .unwrap();
    let medians = experiment.run(&door, &arms.clone().quantile(0.5)).unwrap();
    assert_eq!((clipped.errors().hits(), medians.errors().hits()), (0, 0));
    let always_first = Always(bestarm::Question::Best, vec![0]);
    let regret = experiment
        .run(&always_first, &arms.clipped(0.0, 10.0))
        .unwrap()
        .simple_regret();
    assert_eq!(regret.mean, 4.0);

    let unknown = [Sampled::new(rand_distr::Exp1).with_mean(1.0) as Sampled<_, f64>].quantile(0.5);
    let error = experiment.run(&door, &unknown).unwrap_err();
    assert!(error.to_string().contains("`arm::Finite`"), "{error}");
}

#[test]
fn pulls_are_priced_at_the_experiments_costs() {
    let priced = |costs: &[f64]| {
        MonteCarlo::new(5)
            .costs(costs)
            .run(&UniformSampling::new(60), &coins())
    };
    let mut results = priced(&[1.0, 0.5, 10.0]).unwrap();
    assert_eq!(
        (results.cost().mean, priced(&[]).unwrap().cost().mean),
        (230.0, 60.0)
    );
    assert!(priced(&[1.0]).is_err() && priced(&[1.0, 0.0, 1.0]).is_err());
    let unpriced = MonteCarlo::range(5..9).run(&UniformSampling::new(60), &coins());
    assert!(results.merge(&unpriced.unwrap()).is_err());
}
