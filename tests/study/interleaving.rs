//! Random sequences of calls, checked against a plain model of the tickets.

use crate::algorithms::*;
use crate::support::cases as config;
use bestarm::Error;
use bestarm::prelude::*;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;
use std::collections::BTreeSet;

#[derive(Clone, Debug)]
enum Call {
    Ask(usize),
    AskWithPrediction(f64),
    Tell(Index),
    TellAll,
    Retry(Index),
    TellAgain(Index),
    Retire(Index),
    Pause(Index),
    Resume(Index),
    Extend(u64),
    AddArms(usize),
    StartFromEarlier,
}

fn call() -> impl Strategy<Value = Call> {
    prop_oneof![
        20 => (1..12_usize).prop_map(Call::Ask),
        4 => (50..400_usize).prop_map(Call::Ask),
        6 => (0.0..=1.0).prop_map(Call::AskWithPrediction),
        24 => any::<Index>().prop_map(Call::Tell),
        12 => Just(Call::TellAll),
        8 => any::<Index>().prop_map(Call::Retry),
        4 => any::<Index>().prop_map(Call::TellAgain),
        1 => any::<Index>().prop_map(Call::Retire),
        3 => any::<Index>().prop_map(Call::Pause),
        6 => any::<Index>().prop_map(Call::Resume),
        2 => (1..300_u64).prop_map(Call::Extend),
        1 => (1..3_usize).prop_map(Call::AddArms),
        1 => Just(Call::StartFromEarlier),
    ]
}

/// A study that is reloaded between calls, beside a twin that never is, and what both should hold.
struct Model<'a> {
    case: &'a Case,
    studies: [Box<dyn AnyStudy>; 2],
    /// Each study's tickets, by number.
    tickets: Vec<[Ticket; 2]>,
    untold: BTreeSet<usize>,
    retrying: BTreeSet<usize>,
    retired: BTreeSet<usize>,
    paused: BTreeSet<usize>,
    withdrawn: usize,
    /// The count and the sum of the rewards of each arm, the earlier ones included.
    totals: Vec<(u64, f64)>,
    earlier: u64,
    /// The arms and examples whose scores are known or awaited.
    scored: BTreeSet<(usize, usize)>,
}

impl<'a> Model<'a> {
    fn new(case: &'a Case, seed: u64) -> Self {
        Self {
            case,
            studies: [case.start(seed), case.start(seed)],
            tickets: Vec::new(),
            untold: BTreeSet::new(),
            retrying: BTreeSet::new(),
            retired: BTreeSet::new(),
            paused: BTreeSet::new(),
            withdrawn: 0,
            totals: vec![(0, 0.0); ARMS],
            earlier: 0,
            scored: BTreeSet::new(),
        }
    }

    fn arm_of(&self, number: usize) -> usize {
        self.tickets[number][0].arm()
    }

    fn is_outstanding(&self, number: usize) -> bool {
        self.untold.contains(&number) && !self.retired.contains(&self.arm_of(number))
    }

    fn is_available(&self, arm: usize) -> bool {
        !self.retired.contains(&arm) && !self.paused.contains(&arm)
    }

    fn has_another_available(&self, arm: usize) -> bool {
        (0..self.totals.len()).any(|other| other != arm && self.is_available(other))
    }

    /// Makes a change to both studies. One that is refused must leave no trace.
    fn change(&mut self, change: impl Fn(&mut dyn AnyStudy) -> bestarm::Result<()>) -> bool {
        let before = self.studies[1].dump();
        let [ours, twins] = (self.studies.each_mut()).map(|study| change(&mut **study).is_ok());
        assert_eq!(ours, twins);
        assert!(ours || self.studies[1].dump() == before);
        ours
    }

    fn ask(&mut self, ask: impl Fn(&mut dyn AnyStudy) -> Vec<Ticket>) {
        let [ours, twins] = self.studies.each_mut().map(|study| ask(&mut **study));
        assert_eq!(ours.len(), twins.len());
        for (ours, twins) in ours.into_iter().zip(twins) {
            assert_eq!((ours.arm(), ours.example()), (twins.arm(), twins.example()));
            assert!(self.is_available(ours.arm()));
            let mut retries = self.retrying.iter().copied();
            let retry = retries.find(|&number| self.is_available(self.arm_of(number)));
            let number = retry.unwrap_or(self.tickets.len());
            if !self.retrying.remove(&number) {
                self.untold.insert(number);
                self.tickets.push([ours, twins]);
                let is_new = |example| self.scored.insert((ours.arm(), example));
                assert!(ours.example().is_none_or(is_new), "it is paid for twice");
            }
            assert_eq!(ours.number(), number as u64);
            assert_eq!([ours, twins], self.tickets[number]);
        }
    }

    fn tell(&mut self, number: usize) {
        let is_first = self.untold.remove(&number);
        self.retrying.remove(&number);
        for (study, ticket) in self.studies.iter_mut().zip(self.tickets[number]) {
            match study.tell(ticket, reward(ticket)) {
                Ok(()) => assert!(is_first),
                Err(error) => assert!(!is_first && matches!(error, Error::DuplicateTicket { .. })),
            }
        }
        if is_first {
            self.count(self.arm_of(number), reward(self.tickets[number][0]));
        }
        self.note_withdrawals();
    }

    fn count(&mut self, arm: usize, reward: f64) {
        let (count, sum) = &mut self.totals[arm];
        (*count, *sum) = (*count + 1, *sum + reward);
    }

    fn retry(&mut self, number: usize) {
        for (study, ticket) in self.studies.iter_mut().zip(self.tickets[number]) {
            study.retry(ticket).unwrap();
        }
        if self.is_outstanding(number) {
            self.retrying.insert(number);
        }
    }

    /// Only the oldest ticket may be given up, and only if it has failed and its arm is paused.
    fn note_withdrawals(&mut self) {
        while !self.paused.is_empty()
            && let Some(&oldest) = (self.untold.iter()).find(|&&number| self.is_outstanding(number))
            && self.retrying.contains(&oldest)
            && self.paused.contains(&self.arm_of(oldest))
            && self.studies[0].outstanding().first() != Some(&self.tickets[oldest][0])
        {
            let ticket = self.tickets[oldest][0];
            self.untold.remove(&oldest);
            self.retrying.remove(&oldest);
            self.withdrawn += 1;
            self.scored
                .remove(&(ticket.arm(), ticket.example().unwrap_or(0)));
        }
    }

    fn retire(&mut self, arm: usize) {
        let is_open = self.case.is_door || !self.studies[1].is_done();
        let is_possible = self.retired.contains(&arm) || is_open && self.has_another_available(arm);
        // The question may need two arms, or arm 0 as its control.
        let may_be_needed = arm == 0 || self.retired.len() + 2 >= self.totals.len();
        let is_retired = self.change(|study| study.retire(arm));
        assert!(is_retired == is_possible || is_possible && may_be_needed && self.case.is_door);
        if is_retired {
            self.retired.insert(arm);
            self.paused.remove(&arm);
            (self.retrying).retain(|&number| self.tickets[number][0].arm() != arm);
        }
    }

    fn pause(&mut self, arm: usize) {
        let pauses = self.is_available(arm) && self.case.is_door && self.has_another_available(arm);
        let is_allowed = pauses || !self.is_available(arm);
        assert_eq!(self.change(|study| study.pause(arm)), is_allowed);
        self.paused.extend(pauses.then_some(arm));
    }

    fn resume(&mut self, arm: usize) {
        assert!(self.change(|study| study.resume(arm)));
        self.paused.remove(&arm);
    }

    /// Every arm has had the rewards 1, 0 and 1, on the first three examples if there are any.
    fn start_from_earlier(&mut self) {
        let scores: Vec<_> = (0..self.totals.len())
            .flat_map(|arm| [(arm, 0, 1.0), (arm, 1, 0.0), (arm, 2, 1.0)])
            .collect();
        let totals = vec![Summary::binary(2, 3).unwrap(); self.totals.len()];
        let problem = self.studies[1].outcome().problem();
        let is_started = self.change(|study| match problem.examples() {
            Some(_) => study.start_from_scores(&scores),
            None => study.start_from_totals(&totals),
        });
        let suits = self.case.is_door && (problem.examples().is_some() || problem.is_stationary());
        assert_eq!(
            is_started,
            suits && self.tickets.is_empty() && self.earlier == 0
        );
        for (arm, example, score) in scores.into_iter().filter(|_| is_started) {
            self.count(arm, score);
            self.scored.insert((arm, example));
            self.earlier += 1;
        }
    }

    fn apply(&mut self, call: &Call) {
        let untold: Vec<usize> = self.untold.iter().copied().collect();
        let (arms, is_door) = (self.totals.len(), self.case.is_door);
        match *call {
            Call::Ask(most) => self.ask(|study| study.ask_many(most)),
            Call::AskWithPrediction(guess) => {
                let problem = self.studies[1].outcome().problem();
                let may_refuse = problem.examples().is_some() || problem.quantile_level().is_some();
                self.ask(|study| match study.ask_with_prediction(guess) {
                    Ok(Ask::Pull(ticket)) => vec![ticket],
                    Err(error) if !may_refuse => panic!("{error}"),
                    _ => Vec::new(),
                })
            }
            Call::Tell(index) if !untold.is_empty() => self.tell(*index.get(&untold)),
            Call::TellAll => untold
                .into_iter()
                .rev()
                .for_each(|number| self.tell(number)),
            Call::Retry(index) if !untold.is_empty() => self.retry(*index.get(&untold)),
            Call::TellAgain(index) if !self.tickets.is_empty() => {
                self.tell(index.index(self.tickets.len()))
            }
            Call::Tell(_) | Call::Retry(_) | Call::TellAgain(_) => {}
            Call::Retire(index) => self.retire(index.index(arms)),
            Call::Pause(index) => self.pause(index.index(arms)),
            Call::Resume(index) => self.resume(index.index(arms)),
            Call::Extend(pulls) => assert_eq!(self.change(|study| study.extend(pulls)), is_door),
            Call::AddArms(count) => {
                let numbered = |added| assert_eq!(added, arms..arms + count);
                assert_eq!(
                    self.change(|study| study.add_arms(count).map(numbered)),
                    is_door
                );
                self.totals
                    .resize(arms + count * usize::from(is_door), (0, 0.0));
            }
            Call::StartFromEarlier => self.start_from_earlier(),
        }
        self.note_withdrawals();
        #[cfg(feature = "serde")]
        {
            self.studies[0] = self.studies[0].load(&self.studies[0].save()).unwrap();
        }
        self.check();
    }

    fn check(&self) {
        let [study, twin] = &self.studies;
        let (outcome, progress) = (study.outcome(), study.progress());
        assert_eq!((&outcome, progress), (&twin.outcome(), twin.progress()));
        assert!(!self.retired.contains(&outcome.best()));

        let numbers = (self.untold.iter()).filter(|&&number| self.is_outstanding(number));
        let outstanding: Vec<Ticket> = numbers.map(|&number| self.tickets[number][0]).collect();
        assert_eq!(study.outstanding(), outstanding);
        assert_eq!(progress.outstanding, outstanding.len() as u64);
        let told = (self.tickets.len() - self.untold.len() - self.withdrawn) as u64;
        assert_eq!(progress.told, told);
        assert_eq!(told + self.earlier, outcome.pulls() + progress.held_back);
        let totals = study.received();
        let totals = totals.iter().map(|arm| (arm.count(), arm.sum().round()));
        assert_eq!(totals.collect::<Vec<_>>(), self.totals);
    }
}

fn check_scripts(case: &Case, scripts: u32) {
    let script = (any::<(u64, bool)>(), prop::collection::vec(call(), 0..100));
    let result = TestRunner::new(config(scripts)).run(&script, |((seed, has_earlier), calls)| {
        let mut model = Model::new(case, seed);
        let first = has_earlier.then_some(&Call::StartFromEarlier);
        for call in first.into_iter().chain(&calls).chain(&[Call::TellAll]) {
            model.apply(call);
        }
        (0..model.totals.len()).for_each(|arm| model.resume(arm));
        assert_ne!(model.studies[0].ask(), Ask::Wait, "nothing is outstanding");
        Ok(())
    });
    result.unwrap();
}

#[test]
fn any_interleaving_loses_nothing_and_saving_after_every_step_changes_nothing() {
    for_every_variant(|case| check_scripts(case, 2));
}

#[test]
fn the_same_holds_for_every_change_to_either_door() {
    for_every_door(|case| check_scripts(case, 6));
}
