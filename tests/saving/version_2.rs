//! Studies that release 0.2 saved, which every later release has to load whole and finish.
//!
//! Each line of a file in `version_2/` is a study, what that release read from it, and how it
//! ended there on the rewards of `arms.rs`. Nothing should ever rewrite them. Run with
//! `--nocapture` to see the pulls that each needs now, beside those that it needed then.

use crate::any_study::AnyStudy;
use crate::arms::reward_at;
use crate::damage::assert_mutants_are_harmless;
use crate::mutations::mutate_facts;
use crate::readings::*;
use base64::prelude::{BASE64_STANDARD, Engine};
use bestarm::prelude::*;
use bestarm::strategy::Strategy;
use bestarm::strategy::sampling::RoundRobin;
use bestarm::strategy::stopping::LikelihoodRatio;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Added to the budget or the cap of a finished study, along with one more arm.
pub const EXTENSION: u64 = 4_000;

#[derive(Serialize, Deserialize)]
pub struct Fixture {
    pub name: String,
    pub study: Value,
    /// How good each arm is, and then the next one to be added.
    pub merits: Vec<f64>,
    pub label: Option<String>,
    pub facts: Value,
    pub margins: Margins,
    /// The outstanding tickets that are to be handed out again.
    pub retried: Vec<Ticket>,
    /// The tickets of retired arms whose results may still come.
    pub cancelled: Vec<Ticket>,
    pub end: End,
    /// How it ended again after an extension, if it was finished and took one.
    pub sequel: Option<End>,
}

#[derive(Serialize, Deserialize)]
pub struct End {
    /// The tickets that it took to get there.
    pub pulls: u64,
    /// Whether a budget or a cap fixed that number.
    pub is_at_limit: bool,
    pub stop: String,
    /// The one right answer, unless the run was too short to be sure of finding it.
    pub right: Option<Vec<usize>>,
    /// Delta, epsilon and rank.
    pub certificate: Option<(f64, f64, usize)>,
}

pub fn facts_of_study<A: Algorithm>(study: &Study<A>) -> Value {
    let (arms, progress) = (0..study.problem().arms(), study.progress());
    json!({
        "outcome": facts_of_outcome(&study.outcome()),
        "progress": [progress.issued, progress.told, progress.outstanding, progress.held_back],
        "outstanding": Value::from_iter(study.outstanding().map(|ticket| ticket.to_string())),
        "received": Value::from_iter(study.received().iter().map(moments)),
        "paused": Value::from_iter(arms.filter(|&arm| study.is_paused(arm))),
        "is_fresh": study.is_fresh(),
        "is_done": study.is_done(),
    })
}

pub fn reward(problem: Problem, merits: &[f64], ticket: Ticket) -> f64 {
    let draw = (ticket.example()).map_or(ticket.number(), |example| example as u64);
    reward_at(problem, ticket.arm(), merits[ticket.arm()], draw)
}

/// Resumes the `paused` arms, settles every ticket, and runs to the end. Returns the new tickets.
pub fn finish(study: &mut dyn AnyStudy, merits: &[f64], paused: &[usize]) -> u64 {
    let (outcome, before) = (study.outcome(), study.progress().issued);
    let (problem, retired) = (outcome.problem(), outcome.retired());
    paused.iter().for_each(|&arm| study.resume(arm).unwrap());
    for ticket in study.outstanding() {
        study.tell(ticket, reward(problem, merits, ticket)).unwrap();
    }
    while let Ask::Pull(ticket) = study.ask() {
        assert!(!retired.contains(&ticket.arm()));
        study.tell(ticket, reward(problem, merits, ticket)).unwrap();
    }
    assert!(study.is_done());
    study.progress().issued - before
}

fn assert_ends(study: &mut dyn AnyStudy, fixture: &Fixture, paused: &[usize], end: &End) -> u64 {
    let pulls = finish(study, &fixture.merits, paused);
    let outcome = study.outcome();
    // A better method may certify where the old one could not.
    if !outcome.is_certified() {
        assert_eq!(format!("{:?}", outcome.stop_reason()), end.stop);
        assert!(
            !end.is_at_limit || pulls.abs_diff(end.pulls) <= 5,
            "{pulls}"
        );
    }
    if let Some(right) = &end.right {
        assert_eq!(&sorted(outcome.selected()), right);
    }
    if let Some((delta, epsilon, rank)) = end.certificate {
        let found = outcome.guarantee().unwrap();
        assert!(found.delta <= delta * (1.0 + 1e-12), "{found:?}");
        assert_eq!((found.epsilon, found.rank), (epsilon, rank));
    }
    pulls
}

/// Returns the pulls that it took.
fn assert_goes_on(study: &mut dyn AnyStudy, fixture: &Fixture) -> u64 {
    let problem = study.outcome().problem();
    (Margins::of_outcome(&study.outcome())).assert_consistent_with(&fixture.margins);
    assert_eq!(study.ask_many(fixture.retried.len()), fixture.retried);
    for &ticket in &fixture.cancelled {
        let reward = reward(problem, &fixture.merits, ticket);
        study.tell(ticket, reward).unwrap();
    }
    let paused = Vec::deserialize(&fixture.facts["paused"]).unwrap();
    let pulls = assert_ends(study, fixture, &paused, &fixture.end);
    let Some(sequel) = &fixture.sequel else {
        return pulls;
    };
    study.extend(EXTENSION).unwrap();
    study.add_arms(1).unwrap();
    pulls + assert_ends(study, fixture, &[], sequel)
}

fn load<A: Algorithm>(json: &str, fixture: &Fixture) -> Study<A>
where
    Study<A>: DeserializeOwned,
{
    let parse = || -> Study<A> { serde_json::from_str(json).unwrap() };
    assert_same(&facts_of_study(&parse()), &fixture.facts);
    assert_eq!(parse().labelled("other").is_err(), fixture.label.is_some());
    match &fixture.label {
        Some(label) => parse().labelled(label).unwrap(),
        None => parse(),
    }
}

fn check<A: Algorithm>(file: &str)
where
    Study<A>: AnyStudy + DeserializeOwned,
{
    let mut totals = (0, 0);
    for fixture in fixtures::<Fixture>(file) {
        print!("{file}: {}: ", fixture.name);
        assert_eq!(fixture.study["version"], 2);
        let mut old = load::<A>(&fixture.study.to_string(), &fixture);
        let mut resaved = load::<A>(&AnyStudy::save(&old), &fixture);
        let now = assert_goes_on(&mut old, &fixture);
        assert_eq!(assert_goes_on(&mut resaved, &fixture), now);
        let then = fixture.end.pulls + fixture.sequel.map_or(0, |sequel| sequel.pulls);
        println!("{now} pulls, and {then} in 0.2.0");
        totals = (totals.0 + now, totals.1 + then);
    }
    println!(
        "{file}: in all {} pulls, and {} in 0.2.0",
        totals.0, totals.1
    );
}

macro_rules! studies {
    ($($file:ident: $algorithm:ty,)+) => {$(
        #[test]
        fn $file() {
            check::<$algorithm>(stringify!($file));
        }
    )+};
}

studies! {
    confidence_means: WithConfidence,
    confidence_stationary: WithConfidence,
    confidence_quantiles: WithConfidence,
    confidence_examples: WithConfidence,
    confidence_from_version_1: WithConfidence,
    budget_means: WithBudget,
    budget_quantiles: WithBudget,
    budget_examples: WithBudget,
    budget_from_version_1: WithBudget,
    paired_racing: PairedRacing,
    paired_racing_from_version_1: PairedRacing,
    paired_halving: PairedHalving,
    uniform_sampling: UniformSampling,
    sequential_halving: SequentialHalving,
    successive_rejects: SuccessiveRejects,
    known_gap_elimination: KnownGapElimination,
    schedule: bestarm::elimination::Schedule,
    ucb_e: UcbE,
    moss: Moss,
    anytime_halving: AnytimeHalving,
    bracketed_halving: BracketedHalving,
    bracketing_ucb: BracketingUcb,
    naive_pac: NaivePac,
    median_elimination: MedianElimination,
    subsampling_median_elimination: SubsamplingMedianElimination,
    exponential_gap_elimination: ExponentialGapElimination,
    uniform_exploration: UniformExploration,
    successive_elimination: SuccessiveElimination,
    lil_ucb: LilUcb,
    lucb: Lucb,
    track_and_stop: TrackAndStop,
    top_two: TopTwo,
    own_strategy: Strategy<RoundRobin, LikelihoodRatio>,
}

#[test]
fn mutated_doors_are_refused_or_run() {
    let (problem, sure) = (Problem::binary(5), with_confidence(0.1));
    let loaders: [(&str, Box<dyn AnyStudy>); 2] = [
        (
            "confidence",
            Box::new(Study::new(sure, problem, 0).unwrap()),
        ),
        (
            "budget",
            Box::new(Study::new(with_budget(99), problem, 0).unwrap()),
        ),
    ];
    for (door, loader) in loaders {
        for route in ["means", "quantiles", "examples"] {
            let fixtures = fixtures::<Fixture>(&format!("{door}_{route}"));
            let saved = Vec::from_iter(fixtures.iter().map(|it| it.study.to_string()));
            assert_mutants_are_harmless(&*loader, &saved, mutate_facts);
        }
    }
}

/// The part of delta that a study of `file` has left to share out.
fn part_left(file: &str, name: &str) -> f64 {
    let fixture = fixtures::<Fixture>(file)
        .into_iter()
        .find(|it| it.name == name);
    let study = Study::<WithConfidence>::deserialize(&fixture.unwrap().study).unwrap();
    let envelope = serde_json::to_value(&study).unwrap();
    let bytes = BASE64_STANDARD
        .decode(envelope["state"].as_str().unwrap())
        .unwrap();
    let mut value: ciborium::Value = ciborium::from_reader(bytes.as_slice()).unwrap();
    let field = |value: &ciborium::Value, name: &str| -> ciborium::Value {
        let mut fields = value.as_map().unwrap().iter();
        fields
            .find(|it| it.0.as_text() == Some(name))
            .unwrap()
            .1
            .clone()
    };
    for name in ["search", "route", "Blocks", "fold", "roster"] {
        value = field(&value, name);
    }
    let [left, all] =
        ["errors", "goal"].map(|it| field(&field(&value, it), "delta").as_float().unwrap());
    left / all
}

#[test]
fn a_study_in_mid_run_shares_out_only_the_delta_that_was_not_spent() {
    for (file, name, part) in [
        ("confidence_means", "binary, fresh", 1.0),
        ("confidence_means", "binary, mid-run", 0.05),
        ("confidence_means", "binary, best arm retired", 0.025),
        ("confidence_quantiles", "median, mid-run", 0.05 * 5.0 / 14.0),
    ] {
        approx::assert_relative_eq!(part_left(file, name), part, max_relative = 1e-12);
    }
}

#[test]
fn a_checkpoint_file_opens_with_the_settings_that_it_began_with() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pages.study");
    std::fs::copy(path_of("version_2/checkpoint.study"), &path).unwrap();
    let open = |delta| {
        let algorithm = with_confidence(delta).epsilon(0.05).max_pulls(50_000);
        Study::open(&path, algorithm, Problem::binary(5), 7)
    };
    assert!(matches!(open(0.1), Err(bestarm::Error::OtherStudy { .. })));
    let study = open(1e-4).unwrap().labelled("spring").unwrap();
    assert_same(&facts_of_study(&study), &fixtures("checkpoint")[0]);
}
