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
    Tell(Index),
    TellAll,
    Retry(Index),
    TellAgain(Index),
    Retire(usize),
    SaveAndLoad,
}

fn call() -> impl Strategy<Value = Call> {
    prop_oneof![
        20 => (1..12_usize).prop_map(Call::Ask),
        2 => (50..400_usize).prop_map(Call::Ask),
        30 => any::<Index>().prop_map(Call::Tell),
        8 => Just(Call::TellAll),
        8 => any::<Index>().prop_map(Call::Retry),
        4 => any::<Index>().prop_map(Call::TellAgain),
        1 => (0..ARMS).prop_map(Call::Retire),
        12 => Just(Call::SaveAndLoad),
    ]
}

/// A study that is reloaded at random, beside a twin that never is, and what both should hold.
struct Model {
    studies: [Box<dyn AnyStudy>; 2],
    /// Each study's tickets, by number.
    tickets: Vec<[Ticket; 2]>,
    untold: BTreeSet<usize>,
    retrying: BTreeSet<usize>,
    retired: BTreeSet<usize>,
    /// The count and the sum of the rewards told for each arm.
    totals: [(u64, f64); ARMS],
}

impl Model {
    fn is_outstanding(&self, number: usize) -> bool {
        self.untold.contains(&number) && !self.retired.contains(&self.tickets[number][0].arm())
    }

    fn ask(&mut self, most: usize) {
        let [ours, twins] = self.studies.each_mut().map(|study| study.ask_many(most));
        assert_eq!(ours.len(), twins.len());
        for (ours, twins) in ours.into_iter().zip(twins) {
            assert_eq!((ours.arm(), ours.example()), (twins.arm(), twins.example()));
            assert!(!self.retired.contains(&ours.arm()));
            let number = self.retrying.pop_first().unwrap_or_else(|| {
                self.untold.insert(self.tickets.len());
                self.tickets.push([ours, twins]);
                self.tickets.len() - 1
            });
            assert_eq!(
                (ours.number(), [ours, twins]),
                (number as u64, self.tickets[number])
            );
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
            let ticket = self.tickets[number][0];
            let (count, sum) = &mut self.totals[ticket.arm()];
            (*count, *sum) = (*count + 1, *sum + reward(ticket));
        }
    }

    fn retry(&mut self, number: usize) {
        for (study, ticket) in self.studies.iter_mut().zip(self.tickets[number]) {
            study.retry(ticket).unwrap();
        }
        if self.is_outstanding(number) {
            self.retrying.insert(number);
        }
    }

    fn retire(&mut self, arm: usize) {
        let allowed = self.retired.contains(&arm)
            || (self.retired.len() < ARMS - 1 && !self.studies[1].is_done());
        for study in &mut self.studies {
            assert_eq!(study.retire(arm).is_ok(), allowed);
        }
        if allowed {
            self.retired.insert(arm);
            self.retrying
                .retain(|&number| self.tickets[number][0].arm() != arm);
        }
    }

    fn apply(&mut self, call: &Call) {
        let untold: Vec<usize> = self.untold.iter().copied().collect();
        match call {
            Call::Ask(most) => self.ask(*most),
            Call::Tell(index) if !untold.is_empty() => self.tell(*index.get(&untold)),
            Call::TellAll => untold
                .into_iter()
                .rev()
                .for_each(|number| self.tell(number)),
            Call::Retry(index) if !untold.is_empty() => self.retry(*index.get(&untold)),
            Call::TellAgain(index) if !self.tickets.is_empty() => {
                self.tell(index.index(self.tickets.len()))
            }
            Call::Retire(arm) => self.retire(*arm),
            #[cfg(feature = "serde")]
            Call::SaveAndLoad => {
                self.studies[0] = self.studies[0].load(&self.studies[0].save()).unwrap()
            }
            _ => {}
        }
    }

    fn check(&self) {
        let [study, twin] = &self.studies;
        let (outcome, progress) = (study.outcome(), study.progress());
        assert_eq!((&outcome, progress), (&twin.outcome(), twin.progress()));
        assert!(!self.retired.contains(&outcome.best()));

        let numbers = self
            .untold
            .iter()
            .filter(|&&number| self.is_outstanding(number));
        let outstanding: Vec<Ticket> = numbers.map(|&number| self.tickets[number][0]).collect();
        assert_eq!(study.outstanding(), outstanding);
        assert_eq!(progress.outstanding, outstanding.len() as u64);
        assert_eq!(
            progress.told,
            (self.tickets.len() - self.untold.len()) as u64
        );
        assert_eq!(progress.told, outcome.pulls() + progress.held_back);
        let totals: Vec<_> = study
            .received()
            .iter()
            .map(|arm| (arm.count(), arm.sum()))
            .collect();
        assert_eq!(totals, self.totals);
    }
}

#[test]
fn any_interleaving_loses_nothing_and_saving_changes_nothing() {
    for_every_variant(|case| {
        let scripts = (any::<u64>(), prop::collection::vec(call(), 0..150));
        let result = TestRunner::new(config(40)).run(&scripts, |(seed, calls)| {
            let mut model = Model {
                studies: [case.start(seed), case.start(seed)],
                tickets: Vec::new(),
                untold: BTreeSet::new(),
                retrying: BTreeSet::new(),
                retired: BTreeSet::new(),
                totals: [(0, 0.0); ARMS],
            };
            for call in calls.iter().chain(&[Call::TellAll]) {
                model.apply(call);
                model.check();
            }
            assert_ne!(model.studies[0].ask(), Ask::Wait, "nothing is outstanding");
            Ok(())
        });
        result.unwrap();
    });
}
