//! Every algorithm behind one interface, and an easy problem to run it on.

pub use crate::any_study::AnyStudy;
use crate::support::rng;
use bestarm::Result;
use bestarm::algorithm::SearchRng;
use bestarm::prelude::*;
use bestarm::strategy::stopping::EvidenceRule;
use bestarm::strategy::{BestMean, BudgetStrategy, Choice, SamplingPolicy, Strategy, Tally};
use rand::RngExt;

pub const MEANS: [f64; 5] = [0.3, 0.05, 0.95, 0.2, 0.1];
pub const ARMS: usize = MEANS.len();
pub const BEST: usize = 2;
pub const BUDGET: u64 = 1200;
const EXAMPLES: usize = 400;

/// The reward of a ticket. It depends only on the ticket's number and arm.
pub fn reward(ticket: Ticket) -> f64 {
    let seed = ticket.number() * ARMS as u64 + ticket.arm() as u64;
    rng(seed).random_bool(MEANS[ticket.arm() % ARMS]).into()
}

type Start = Box<dyn Fn(Problem, u64) -> Result<Box<dyn AnyStudy>>>;

pub struct Case {
    pub name: &'static str,
    start: Start,
    pub shares_examples: bool,
    /// Whether it runs on a front door's search, which takes every change.
    pub is_door: bool,
    /// States further facts about the arms.
    facts: fn(Problem) -> Problem,
}

impl Case {
    fn new<A: Algorithm + Clone + 'static>(name: &'static str, algorithm: A) -> Self
    where
        Study<A>: AnyStudy,
    {
        let start: Start = Box::new(move |problem, seed| {
            Ok(Box::new(Study::new(algorithm.clone(), problem, seed)?))
        });
        Self {
            name,
            start,
            shares_examples: name.starts_with("paired") || name.ends_with("on_examples"),
            is_door: name.starts_with("with_") || name == "paired_racing",
            facts: |problem| problem,
        }
    }

    fn on(self, facts: fn(Problem) -> Problem) -> Self {
        Self { facts, ..self }
    }

    /// Whether the algorithm's own parameters say how many arms there are.
    pub fn fixes_arms(&self) -> bool {
        ["known_gap_elimination", "schedule"].contains(&self.name)
    }

    /// MOSS draws its recommendation by lot, so there the best mean has to do.
    #[track_caller]
    pub fn assert_found_best(&self, outcome: &Outcome) {
        if self.name == "moss" {
            assert!(
                outcome
                    .means()
                    .iter()
                    .all(|&mean| mean <= outcome.mean(BEST))
            );
        } else {
            assert_eq!(outcome.best(), BEST);
        }
    }

    pub fn start(&self, seed: u64) -> Box<dyn AnyStudy> {
        self.start_on(Problem::binary(ARMS), seed).unwrap()
    }

    pub fn start_on(&self, problem: Problem, seed: u64) -> Result<Box<dyn AnyStudy>> {
        let shared = self
            .shares_examples
            .then(|| problem.shared_examples(EXAMPLES).repeatable());
        (self.start)((self.facts)(shared.unwrap_or(problem)), seed)
    }
}

/// A user's own policy, which is saved by deriving the two traits.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct FewestPulls;

impl SamplingPolicy for FewestPulls {
    fn choose(&mut self, tally: &Tally, _: u64, _: &mut SearchRng) -> Option<Choice> {
        let arms = tally.active().iter().copied();
        arms.min_by_key(|&arm| tally.asked(arm)).map(Choice::once)
    }
}

pub fn cases() -> Vec<Case> {
    let delta = 1e-4;
    vec![
        Case::new("uniform_sampling", UniformSampling::new(BUDGET)),
        Case::new("sequential_halving", SequentialHalving::new(BUDGET)),
        Case::new(
            "sequential_halving_reusing",
            SequentialHalving::new(BUDGET).reuse_samples(),
        ),
        Case::new("successive_rejects", SuccessiveRejects::new(BUDGET)),
        Case::new(
            "known_gap_elimination",
            KnownGapElimination::new(BUDGET, &MEANS.map(|mean| MEANS[BEST] - mean)),
        ),
        Case::new(
            "schedule",
            SequentialHalving::new(BUDGET).schedule(ARMS).unwrap(),
        ),
        Case::new("with_budget", bestarm::with_budget(BUDGET)),
        Case::new("ucb_e", UcbE::new(BUDGET, 10.0)),
        Case::new("moss", Moss::new(BUDGET)),
        Case::new(
            "with_confidence",
            bestarm::with_confidence(delta).max_pulls(5_000),
        ),
        Case::new("anytime_halving", AnytimeHalving::new().max_pulls(BUDGET)),
        Case::new(
            "bracketed_halving",
            BracketedHalving::new().max_pulls(BUDGET),
        ),
        Case::new(
            "bracketing_ucb",
            BracketingUcb::new(0.05).max_pulls(2 * BUDGET),
        ),
        Case::new("naive_pac", NaivePac::new(delta).epsilon(0.3)),
        Case::new(
            "median_elimination",
            MedianElimination::new(0.5).epsilon(0.95),
        ),
        Case::new(
            "subsampling_median_elimination",
            SubsamplingMedianElimination::new(0.1, 1).epsilon(0.95),
        ),
        Case::new(
            "exponential_gap_elimination",
            ExponentialGapElimination::new(delta).max_pulls(BUDGET),
        ),
        Case::new(
            "uniform_exploration",
            UniformExploration::new(delta).max_pulls(5_000),
        ),
        Case::new(
            "successive_elimination",
            SuccessiveElimination::new(delta).max_pulls(5_000),
        ),
        Case::new("lil_ucb", LilUcb::new(0.01).max_pulls(5_000)),
        Case::new("lucb", Lucb::new(delta).max_pulls(5_000)),
        Case::new(
            "lucb_heuristic",
            Lucb::new(delta).heuristic().max_pulls(5_000),
        ),
        Case::new("track_and_stop", TrackAndStop::new(delta).max_pulls(5_000)),
        Case::new(
            "own_strategy",
            Strategy::new(FewestPulls, EvidenceRule::new(delta)).max_pulls(5_000),
        ),
        Case::new(
            "own_budget_strategy",
            BudgetStrategy::new(FewestPulls, BestMean, BUDGET),
        ),
        Case::new("paired_halving", PairedHalving::new(BUDGET)),
        Case::new("paired_racing", PairedRacing::new(delta)),
        Case::new("top_two", TopTwo::new(delta).max_pulls(5_000)),
    ]
}

/// Runs `check` on every algorithm, and names all those that fail it.
pub fn for_every_algorithm(check: impl Fn(&Case)) {
    check_all(&cases(), check);
}

/// The same, and on variants that recommend two arms or reach a later stage.
pub fn for_every_variant(check: impl Fn(&Case)) {
    let mut cases = cases();
    cases.extend([
        Case::new(
            "exponential_gap_later",
            ExponentialGapElimination::new(0.5).max_pulls(6_000),
        ),
        Case::new("paired_halving_top", PairedHalving::new(BUDGET).top(2)),
        Case::new(
            "lucb_top",
            Lucb::new(0.01).top(2).epsilon(0.1).max_pulls(5_000),
        ),
        Case::new(
            "sequential_halving_top",
            SequentialHalving::new(BUDGET).top(2),
        ),
        Case::new(
            "with_confidence_top",
            bestarm::with_confidence(0.01)
                .top(2)
                .epsilon(0.1)
                .max_pulls(5_000),
        ),
        Case::new(
            "own_strategy_top",
            Strategy::new(FewestPulls, EvidenceRule::new(0.01).top(2)).max_pulls(5_000),
        ),
    ]);
    check_all(&cases, check);
}

/// Runs `check` on both front doors, with each method that is behind them.
pub fn for_every_door(check: impl Fn(&Case)) {
    let (budget, confidence) = (with_budget(BUDGET), with_confidence(0.01).max_pulls(2_000));
    // A newcomer is judged on examples that nobody has seen, so some have to be left.
    let population = |problem: Problem| {
        problem
            .shared_examples(10 * EXAMPLES)
            .fresh_examples()
            .blind_earlier_scores()
    };
    let median = |problem: Problem| problem.quantile(0.5);
    let cases = [
        Case::new("with_budget", budget),
        Case::new("with_budget_stationary", budget).on(Problem::stationary),
        Case::new("with_budget_on_examples", budget),
        Case::new("with_budget_on_medians", budget).on(median),
        Case::new("with_budget_over_a_bar", budget.better_than(0.5)),
        Case::new("with_confidence", confidence),
        Case::new("with_confidence_stationary", confidence).on(Problem::stationary),
        Case::new("with_confidence_on_examples", confidence),
        Case::new("with_confidence_fresh_on_examples", confidence).on(population),
        Case::new("with_confidence_on_medians", confidence).on(median),
        Case::new("with_confidence_top", confidence.top(2).epsilon(0.1)),
        Case::new(
            "with_confidence_over_a_control",
            confidence.better_than_arm(0),
        ),
    ];
    check_all(&cases, check);
}

fn check_all(cases: &[Case], check: impl Fn(&Case)) {
    let fails = |case: &&Case| -> bool {
        println!("{}", case.name);
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(case))).is_err()
    };
    let failures: Vec<&str> = cases.iter().filter(fails).map(|case| case.name).collect();
    assert!(failures.is_empty(), "failed for {failures:?}");
}

#[track_caller]
pub fn ticket(ask: Ask) -> Ticket {
    match ask {
        Ask::Pull(ticket) => ticket,
        other => panic!("expected a pull, but got {other:?}"),
    }
}

pub fn settle(study: &mut dyn AnyStudy, tickets: impl IntoIterator<Item = Ticket>) {
    for ticket in tickets {
        study.tell(ticket, reward(ticket)).unwrap();
    }
}

/// Settles what is outstanding, and then pulls one at a time to the end.
pub fn finish(study: &mut dyn AnyStudy) -> Outcome {
    let outstanding = study.outstanding();
    settle(study, outstanding);
    while let Ask::Pull(ticket) = study.ask() {
        settle(study, [ticket]);
    }
    assert_eq!(study.ask(), Ask::Done);
    assert!(study.is_done());
    study.outcome()
}
