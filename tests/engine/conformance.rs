//! Every kind of evidence, through every question, change and interface. Each combination gives the
//! right answer, or is refused as `refusal` says.

use crate::cases::{Evidence::*, Question::*, *};
use crate::harness::*;
use crate::support::rng;
use bestarm::Result;
use bestarm::prelude::*;
use std::panic::catch_unwind;

/// All the runs together are expected to be right.
const DELTA: f64 = 1e-6;

/// A run that gets this far has stalled.
const CAP: u64 = 30_000;

const FIRST_ARMS: [usize; ARMS] = [0, 1, 2, 3];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Door {
    Confidence,
    Budget,
}

const DOORS: [Door; 2] = [Door::Confidence, Door::Budget];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Interface {
    Run(Door),
    AskAndTell(Door),
    Driver(Door),
    MonitorOfPeriods,
    MonitorOfTotals,
}
use Interface::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    Nothing,
    Extend,
    AddArm,
    Pause,
    Outage,
    RetireWinner,
    RetireLoser,
    Retry,
    Save,
    EarlierTotals,
    EarlierScores,
}
use Change::*;

/// Every refusal, as words of which its error has at least one. All else has to work.
fn refusal(case: Case, interface: Interface, change: Change) -> Vec<&'static str> {
    let is_monitor = matches!(interface, MonitorOfPeriods | MonitorOfTotals);
    let is_budget = matches!(
        interface,
        Run(Door::Budget) | AskAndTell(Door::Budget) | Driver(Door::Budget)
    );
    let (evidence, has_examples) = (case.evidence, case.problem().examples().is_some());
    let rules = [
        (case.question == GuardedTop, "guardrail"),
        (evidence == Undeclared && !is_budget, "reward model"),
        (
            evidence == Cycles && matches!(interface, Run(_) | MonitorOfTotals),
            "cycle",
        ),
        (is_monitor && evidence == Quantile, "quantile"),
        (is_monitor && has_examples, "examples"),
        (interface == MonitorOfTotals && case.is_guarded(), "table"),
        (
            matches!(change, EarlierTotals | EarlierScores) && case.is_guarded(),
            "guardrail",
        ),
        (
            change == EarlierTotals && evidence != Stationary,
            "stationary",
        ),
        (
            change == EarlierTotals && (has_examples || evidence == Quantile),
            "shared examples or a quantile",
        ),
        (change == EarlierScores && !has_examples, "examples"),
        (
            change == EarlierScores && evidence == FreshExamples,
            "blind_earlier_scores",
        ),
    ];
    Vec::from_iter(rules.into_iter().filter(|rule| rule.0).map(|rule| rule.1))
}

/// A study of a case, and the way in which it is served.
struct Trial<A: Algorithm> {
    case: Case,
    door: Door,
    has_driver: bool,
    study: Study<A>,
    /// The arms in play, and the budget or cap, as they now stand.
    arms: Vec<usize>,
    limit: u64,
}

impl<A: Algorithm> Trial<A>
where
    Study<A>: Reopen,
{
    /// Serves up to one cycle's worth of tickets, and returns their arms.
    fn step(&mut self, most: u64) -> Vec<usize> {
        let (case, arms) = (self.case, std::sync::Mutex::new(Vec::new()));
        let answer = |ticket: Ticket| {
            arms.lock().unwrap().push(ticket.arm());
            case.answer(ticket)
        };
        if self.has_driver {
            let is_over = |_| arms.lock().unwrap().len() as u64 >= most;
            let driver = self.study.driver().stop_when(is_over);
            if let Err(error) = driver.run(|ticket| Ok::<_, String>(answer(ticket))) {
                // A driver cannot wait, so it says why it has stopped.
                assert_says(error, &["paused arm"]);
                assert!(self.arms.iter().any(|&arm| self.study.is_paused(arm)));
            }
        } else {
            serve(&mut self.study, most, answer);
        }
        self.end_cycle();
        arms.into_inner().unwrap()
    }

    fn end_cycle(&mut self) {
        if self.case.evidence == Cycles {
            self.study.end_cycle().unwrap();
        }
    }

    /// A few pulls, which settle nothing.
    fn begin(&mut self) {
        assert_eq!(self.step(12).len(), 12);
        assert!(!self.study.is_done());
    }

    fn extend(&mut self, pulls: u64) -> Result<()> {
        self.limit += pulls;
        self.study.extend(pulls)
    }

    fn tell(&mut self, tickets: impl IntoIterator<Item = Ticket>) -> Result<()> {
        let case = self.case;
        self.study
            .tell_many(tickets.into_iter().map(|it| (it, case.answer(it))))
    }

    /// Serves the study to its end, and checks all that it says.
    fn finish(&mut self) -> Outcome {
        while !self.study.is_done() {
            let served = self.step(CYCLE);
            assert!(served.iter().all(|arm| self.arms.contains(arm)));
            assert!(
                !served.is_empty() || self.study.is_done(),
                "it waits for nothing"
            );
        }
        let outcome = self.study.outcome();
        check(self.case, self.door, &outcome, &self.arms);
        let (pulls, limit) = (outcome.pulls(), self.limit);
        let may_be_less = self.door == Door::Confidence || outcome.is_exact();
        assert!(
            pulls == limit || (may_be_less && pulls < limit),
            "{pulls} of {limit}"
        );
        outcome
    }

    /// Serves tickets in batches and out of order, with `between` called while some are out.
    fn shuffle(&mut self, between: impl Fn(&mut Self, usize, Ticket)) -> Outcome {
        for batch in 0.. {
            let tickets = self.study.ask_many(CYCLE as usize / 2);
            let Some((&first, rest)) = tickets.split_first() else {
                break;
            };
            self.tell(rest.iter().copied()).unwrap();
            between(self, batch, first);
            self.tell([first]).unwrap();
            self.end_cycle();
        }
        self.finish()
    }

    /// Makes the change and finishes. `twin` is the same study again, to compare with.
    fn undergo(mut self, change: Change, mut twin: Self) -> Result<()> {
        let case = self.case;
        let winner = case.right(&self.arms)[0];
        match change {
            Nothing => {}
            Extend => {
                assert_eq!(self.step(CYCLE).len() as u64, self.limit);
                assert!(self.study.is_done() && !self.study.outcome().is_certified());
                self.extend(if self.door == Door::Budget {
                    case.budget()
                } else {
                    CAP
                })?;
            }
            AddArm => {
                let before = self.finish().counts();
                let added = match case.question {
                    Cheapest => self.study.add_priced_arms(&[], &PRICES[ARMS..])?,
                    _ => self.study.add_arms(1)?,
                };
                self.arms.extend(added);
                let outcome = self.study.outcome();
                assert_eq!(outcome.counts(), [before, vec![0]].concat());
                assert!(!outcome.is_certified());
                self.extend(case.budget())?;
            }
            Pause => {
                self.begin();
                self.study.pause(winner)?;
                assert!(!self.step(40).contains(&winner));
                assert!(!self.study.outcome().is_certified());
                self.study.resume(winner)?;
            }
            Outage => {
                let tickets = self.study.ask_many(24);
                let down = tickets[0].arm();
                let (failed, others): (Vec<Ticket>, _) =
                    tickets.iter().partition(|it| it.arm() == down);
                failed.into_iter().try_for_each(|it| self.study.retry(it))?;
                self.study.pause(down)?;
                self.tell(others)?;
                assert!(!self.step(40).contains(&down));
                assert_eq!(self.study.progress().held_back, 0);
                self.study.resume(down)?;
            }
            RetireWinner => {
                let winner = self.finish().selected()[0];
                self.study.retire(winner)?;
                self.arms.retain(|&arm| arm != winner);
                self.extend(case.budget())?;
            }
            RetireLoser => {
                self.begin();
                let tickets = self.study.ask_many(12);
                self.study.retire(2)?;
                self.arms.retain(|&arm| arm != 2);
                self.tell(tickets)?;
            }
            Retry => {
                let retried = self.shuffle(|trial, _, ticket| {
                    trial.study.retry(ticket).unwrap();
                    assert_eq!(trial.study.ask(), Ask::Pull(ticket));
                });
                assert!(
                    retried == twin.shuffle(|_, _, _| {}),
                    "a retry changed the run"
                );
            }
            Save => {
                let reopened = self.shuffle(|trial, batch, _| {
                    if batch == 0 || batch == 3 {
                        trial.study = trial.study.reopen();
                    }
                });
                assert!(
                    reopened == twin.shuffle(|_, _, _| {}),
                    "a save changed the run"
                );
                assert_eq!(
                    self.study.reopen().outcome().to_string(),
                    reopened.to_string()
                );
            }
            EarlierTotals => {
                let rewards =
                    |arm| Vec::from_iter((0..10).map(|it| case.rewards(arm, None, CAP + it)[0]));
                let totals = FIRST_ARMS.map(|arm| Summary::of(&rewards(arm)).unwrap());
                self.study.start_from_totals(&totals)?;
                assert_eq!(self.study.outcome().counts(), [10; ARMS]);
                self.limit += 10 * ARMS as u64;
            }
            EarlierScores => {
                let score = |arm, at| (arm, at, case.rewards(arm, Some(at), CAP + at as u64)[0]);
                self.study.start_from_scores(
                    (0..10).flat_map(|at| FIRST_ARMS.map(|arm| score(arm, at))),
                )?;
                assert_eq!(self.study.outcome().counts(), [10; ARMS]);
                self.limit += 10 * ARMS as u64;
            }
        }
        self.finish();
        Ok(())
    }
}

fn check(case: Case, door: Door, outcome: &Outcome, arms: &[usize]) {
    assert!(
        case.is_right(&outcome.selected(), arms),
        "wrong:\n{outcome}"
    );
    assert!(
        !outcome.is_exact() || case.scope() == bestarm::Scope::TheseExamples,
        "{outcome}"
    );
    if door == Door::Budget {
        return assert!(outcome.is_exact() || !outcome.is_certified(), "{outcome}");
    }
    let promise = outcome.guarantee().unwrap_or_else(|| panic!("{outcome}"));
    assert_eq!(
        (promise.scope, promise.epsilon),
        (case.scope(), case.epsilon())
    );
    // Only the rule on totals pays for a retirement in delta.
    let may_grow = case.evidence == Stationary && promise.retired > 0;
    assert!(
        promise.delta == DELTA || (may_grow && promise.delta <= 3.0 * DELTA),
        "{outcome}"
    );
}

fn through_door<A: Algorithm + Clone>(
    algorithm: A,
    (case, door, limit): (Case, Door, u64),
    interface: Interface,
    change: Change,
) -> Result<()>
where
    Study<A>: Reopen,
{
    if interface == Run(door) {
        let outcome = algorithm.run(&mut Simulation(case, 0), &mut rng(case.seed))?;
        check(case, door, &outcome, &FIRST_ARMS);
        assert!(
            door == Door::Confidence || outcome.pulls() == limit,
            "{outcome}"
        );
        return Ok(());
    }
    let start = || -> Result<Trial<A>> {
        Ok(Trial {
            case,
            door,
            has_driver: interface == Driver(door),
            study: Study::new(algorithm.clone(), case.problem(), case.seed)?,
            arms: FIRST_ARMS.to_vec(),
            limit,
        })
    };
    start()?.undergo(change, start()?)
}

fn through_monitor<X: bestarm::MaybeConstraints>(
    monitor: Monitor<X>,
    case: Case,
    interface: Interface,
) -> Result<()> {
    let mut number = 0;
    let mut rows = |arm: usize, count: u64| -> Vec<Totals> {
        let mut metrics = vec![Summary::default(); 1 + usize::from(case.is_guarded())];
        for _ in 0..count {
            number += 1;
            for (metric, reward) in metrics.iter_mut().zip(case.rewards(arm, None, number)) {
                metric.try_push(reward).unwrap();
            }
        }
        metrics.into_iter().map(Totals::from).collect()
    };
    let review = match interface {
        MonitorOfTotals => {
            monitor.review(&FIRST_ARMS.map(|arm| rows(arm, 5 * case.budget())[0]))?
        }
        _ => follow_rows(&monitor, (ARMS, 100, 200), case.seed, |_, arm, count, _| {
            rows(arm, count)
        })?,
    };
    assert!(
        review.is_certified() && case.is_right(review.selected(), &FIRST_ARMS),
        "{review}"
    );
    assert!((review.split().iter().sum::<f64>() - 1.0).abs() < 1e-9);
    Ok(())
}

fn attempt(case: Case, interface: Interface, change: Change) -> Result<()> {
    let (Run(door) | AskAndTell(door) | Driver(door)) = interface else {
        let monitor = Monitor::new(case.problem(), DELTA).epsilon(case.epsilon());
        let monitor = if case.evidence == Cycles {
            monitor.cycle(2)
        } else {
            monitor
        };
        return asking!(case, monitor, |asked| through_monitor(
            asked, case, interface
        ));
    };
    let limit = match door {
        _ if change == Extend => 12,
        Door::Confidence => CAP,
        Door::Budget => case.budget(),
    };
    let (sure, plan) = (
        with_confidence(DELTA)
            .epsilon(case.epsilon())
            .max_pulls(limit),
        (case, door, limit),
    );
    match door {
        Door::Confidence => asking!(case, sure, |asked| through_door(
            asked, plan, interface, change
        )),
        Door::Budget => asking!(case, with_budget(limit), |asked| through_door(
            asked, plan, interface, change
        )),
    }
}

/// Tries every kind of evidence with every question, and lists all that go wrong. Each goes
/// through one interface of each of the `pairs`. The two interfaces take turns, as do the directions.
#[track_caller]
fn assert_conforms(pairs: [[Interface; 2]; 2], change: Change) {
    let mut faults = Vec::new();
    let rows = pairs
        .into_iter()
        .flat_map(|pair| EVIDENCE.map(|it| (pair, it)));
    for (row, (pair, evidence)) in rows.enumerate() {
        for (column, question) in QUESTIONS.into_iter().enumerate() {
            let turn = row + column + change as usize;
            let (interface, minimizes) = (pair[turn % 2], turn / 2 % 2 == 1);
            let seed = (16 * row + column) as u64;
            let case = Case {
                evidence,
                question,
                minimizes,
                seed,
            };
            let words = refusal(case, interface, change);
            let fault = match catch_unwind(|| {
                attempt(case, interface, change).map_err(|it| it.to_string())
            }) {
                Ok(Ok(())) if words.is_empty() => continue,
                Ok(Err(error)) if words.iter().any(|word| error.contains(word)) => continue,
                Ok(Ok(())) => format!("not refused for {words:?}"),
                Ok(Err(error)) => format!("refused: {error}"),
                Err(panic) => match panic.downcast::<String>() {
                    Ok(message) => *message,
                    Err(_) => "see its panic above".to_owned(),
                },
            };
            faults.push(format!("{case:?} {interface:?}: {fault}"));
        }
    }
    assert!(faults.is_empty(), "{change:?}:\n{}", faults.join("\n"));
}

/// Tests of a change on both doors. Studies take turns to be served by hand and by a driver.
macro_rules! changes {
    ($($name:ident: $change:expr,)*) => {$(
        #[test]
        fn $name() {
            assert_conforms(DOORS.map(|door| [AskAndTell(door), Driver(door)]), $change);
        }
    )*};
}

changes! {
    a_study_at_its_limit_is_extended: Extend,
    an_arm_joins_after_the_verdict: AddArm,
    the_winner_is_paused_and_resumed: Pause,
    an_arm_fails_and_is_paused_and_resumed: Outage,
    the_winner_is_retired_after_the_verdict: RetireWinner,
    a_loser_is_retired_with_tickets_outstanding: RetireLoser,
    a_retry_changes_nothing: Retry,
    saving_and_reopening_changes_nothing: Save,
    a_study_starts_from_earlier_totals: EarlierTotals,
    a_study_starts_from_earlier_scores: EarlierScores,
}

/// Tests of an interface, with no change.
macro_rules! interfaces {
    ($($name:ident: $ways:expr,)*) => {$(
        #[test]
        fn $name() {
            assert_conforms($ways.map(|interface| [interface; 2]), Nothing);
        }
    )*};
}

interfaces! {
    run_answers: DOORS.map(Run),
    a_study_answers: DOORS.map(AskAndTell),
    a_driver_answers: DOORS.map(Driver),
    a_monitor_answers: [MonitorOfPeriods, MonitorOfTotals],
}
