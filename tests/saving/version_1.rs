//! State that release 0.1 saved, which every later release has to load whole and finish.
//!
//! Each line of a file in `version_1/` is a study, what that release read from it, and how it
//! ended there on the rewards of `arms.rs`. Nothing should ever rewrite them.

use crate::algorithms::AnyStudy;
use crate::arms::{ARMS, BEST, reward};
use crate::damage::assert_mutants_are_harmless;
use crate::mutations::mutate_bytes;
use crate::parts::{FewestPulls, Optimism, Wrapped};
use crate::readings::read;
use approx::assert_relative_eq;
use bestarm::prelude::*;
use bestarm::strategy::sampling::{IndexPolicy, RoundRobin, TopTwoSampling, Tracking};
use bestarm::strategy::stopping::{EvidenceRule, LikelihoodRatio};
use bestarm::strategy::{BestMean, BudgetStrategy, MostPulled, Strategy};
use serde::Deserialize;
use serde_json::Value;

/// A count, a mean and a variance.
type Moments = (u64, f64, f64);

#[derive(Deserialize)]
struct Fixture {
    name: String,
    study: Value,
    counted: Vec<Moments>,
    received: Vec<Moments>,
    tickets: Vec<Ticket>,
    /// Issued, told, outstanding and held back.
    progress: [u64; 4],
    retired: Vec<usize>,
    is_done: bool,
    top: Vec<usize>,
    end: End,
}

#[derive(Deserialize)]
struct End {
    top: Vec<usize>,
    pulls: u64,
    stop: StopReason,
    /// Delta, epsilon and rank.
    certificate: Option<(f64, f64, usize)>,
}

fn assert_totals(found: impl IntoIterator<Item = Summary>, expected: &[Moments]) {
    for (found, &(count, mean, variance)) in found.into_iter().zip(expected) {
        assert_eq!(found.count(), count);
        assert_relative_eq!(found.mean(), mean, epsilon = 1e-12);
        assert_relative_eq!(found.variance(), variance, epsilon = 1e-12);
    }
}

fn assert_whole(study: &dyn AnyStudy, fixture: &Fixture) {
    let (outcome, progress) = (study.outcome(), study.progress());
    let counted = (0..ARMS).map(|arm| outcome.summary(arm).unwrap_or_default());
    assert_totals(counted, &fixture.counted);
    assert_totals(study.received(), &fixture.received);
    assert_eq!(study.outstanding(), fixture.tickets);
    let counts = [
        progress.issued,
        progress.told,
        progress.outstanding,
        progress.held_back,
    ];
    assert_eq!(
        (counts, study.is_done()),
        (fixture.progress, fixture.is_done)
    );
    if fixture.is_done {
        assert_eq!(outcome.selected(), fixture.top);
    }
}

/// `survives` says whether the algorithm keeps its delta when an arm is retired.
fn assert_finishes(study: &mut dyn AnyStudy, fixture: &Fixture, survives: bool) {
    let problem = study.outcome().problem();
    for &ticket in &fixture.tickets {
        study.tell(ticket, reward(problem, ticket)).unwrap();
    }
    while let Ask::Pull(ticket) = study.ask() {
        assert!(!fixture.retired.contains(&ticket.arm()));
        study.tell(ticket, reward(problem, ticket)).unwrap();
    }
    let (outcome, end) = (study.outcome(), &fixture.end);
    let pays = !survives && !fixture.retired.is_empty();
    let proved = end.certificate.and_then(|(delta, epsilon, rank)| {
        let delta = delta * if pays { rank as f64 + 1.0 } else { 1.0 };
        (!pays || delta <= 0.5).then_some((delta, epsilon, rank))
    });
    let is_void = end.certificate.is_some() && proved.is_none();
    let stop = if is_void {
        StopReason::Completed
    } else {
        end.stop
    };
    assert_eq!(
        (outcome.stop_reason(), outcome.selected().len()),
        (stop, end.top.len())
    );
    // The sampling may differ, but a study neither starts afresh nor loses its limit.
    match end.stop {
        StopReason::Certified => assert!(outcome.pulls() <= 2 * end.pulls + 50),
        _ => assert!(outcome.pulls().abs_diff(end.pulls) <= end.pulls / 100),
    }
    let found = (outcome.guarantee()).map(|found| (found.delta, found.epsilon, found.rank));
    assert_eq!(found, proved);
    // MOSS draws its recommendation by lot, and a sample of the arms may lack the best.
    if end.top.contains(&BEST) && !fixture.name.starts_with("moss") {
        assert!(outcome.selected().contains(&BEST));
    }
}

fn check(name: &str, loader: &dyn AnyStudy) {
    let survives = ["uniform_exploration", "successive_elimination", "lil_ucb"].contains(&name);
    let mut saved = Vec::new();
    for line in read(&format!("version_1/{name}.jsonl")).lines() {
        let fixture: Fixture = serde_json::from_str(line).unwrap();
        println!("{}", fixture.name);
        assert_eq!(fixture.study["version"], 1);
        let old = loader.load(&fixture.study.to_string()).unwrap();
        let resaved = loader.load(&old.save()).unwrap();
        for mut study in [old, resaved] {
            assert_whole(&*study, &fixture);
            assert_finishes(&mut *study, &fixture, survives);
        }
        saved.push(fixture.study.to_string());
    }
    assert!(saved.len() >= 3);
    // These parts assert what they hold, so they rightly panic at damage.
    if !name.starts_with("wrapped") {
        assert_mutants_are_harmless(loader, &saved, mutate_bytes);
    }
}

/// The algorithm gives only the type to load.
macro_rules! fixtures {
    ($($name:ident: $algorithm:expr,)+) => {$(
        #[test]
        fn $name() {
            let (name, mut problem) = (stringify!($name), Problem::binary(ARMS));
            if name.starts_with("paired") {
                problem = problem.shared_examples(99);
            }
            check(name, &Study::new($algorithm, problem, 0).unwrap());
        }
    )+};
}

fixtures! {
    uniform_sampling: UniformSampling::new(99),
    sequential_halving: SequentialHalving::new(99),
    successive_rejects: SuccessiveRejects::new(99),
    known_gap_elimination: KnownGapElimination::new(99, &[0.0, 0.1, 0.1, 0.1, 0.1]),
    schedule: SequentialHalving::new(99).schedule(ARMS).unwrap(),
    with_budget: bestarm::with_budget(99),
    ucb_e: UcbE::new(99, 1.0),
    moss: Moss::new(99),
    with_confidence: bestarm::with_confidence(0.1),
    anytime_halving: AnytimeHalving::new(),
    bracketed_halving: BracketedHalving::new(),
    bracketing_ucb: BracketingUcb::new(0.1),
    naive_pac: NaivePac::new(0.1).epsilon(0.5),
    median_elimination: MedianElimination::new(0.1).epsilon(0.5),
    subsampling_median_elimination: SubsamplingMedianElimination::new(0.1, 1).epsilon(0.5),
    exponential_gap_elimination: ExponentialGapElimination::new(0.1),
    uniform_exploration: UniformExploration::new(0.1),
    successive_elimination: SuccessiveElimination::new(0.1),
    lil_ucb: LilUcb::new(0.1),
    lucb: Lucb::new(0.1),
    track_and_stop: TrackAndStop::new(0.1),
    top_two: TopTwo::new(0.1),
    paired_halving: PairedHalving::new(99),
    paired_racing: PairedRacing::new(0.1),
    own_strategy: Strategy::new(FewestPulls, EvidenceRule::new(0.1)),
    own_budget_strategy: BudgetStrategy::new(FewestPulls, BestMean, 99),
    own_index: BudgetStrategy::new(IndexPolicy::new(Optimism(1.0)), MostPulled, 99),
    own_round_robin: Strategy::new(RoundRobin::new(), LikelihoodRatio::new(0.1)),
    wrapped_top_two: Strategy::new(
        Wrapped::new(TopTwoSampling::new()),
        Wrapped::new(EvidenceRule::new(0.1)),
    ),
    wrapped_tracking: Strategy::new(
        Wrapped::new(Tracking::new()),
        Wrapped::new(LikelihoodRatio::new(0.1)),
    ),
}

#[test]
fn monte_carlo_results() {
    let fixture: Value = serde_json::from_str(&read("version_1/monte_carlo.json")).unwrap();
    let results: bestarm::simulation::Results =
        serde_json::from_value(fixture["results"].clone()).unwrap();
    assert_eq!(fixture["trials"], results.trials());
    assert_eq!(fixture["errors"], results.errors().hits());
    assert_eq!(fixture["certified"], results.certified().hits());
    assert_eq!(fixture["capped"], results.capped().hits());
    let pulls = fixture["mean_pulls"].as_f64().unwrap();
    assert_relative_eq!(results.pulls().mean, pulls, max_relative = 1e-12);
}
