//! Studies, their drivers and their tickets.

use crate::algorithms::Subject;
use crate::dice::{Dice, assert_finite};
use crate::runs::{TwoRewards, inspect};
use bestarm::prelude::*;
use std::time::Duration;

#[cfg(feature = "serde")]
pub trait Storable: serde::Serialize + serde::de::DeserializeOwned {
    fn reloaded(self) -> Self {
        let mut bytes = Vec::new();
        ciborium::into_writer(&self, &mut bytes).unwrap();
        ciborium::from_reader(&bytes[..]).unwrap()
    }
}
#[cfg(feature = "serde")]
impl<T: serde::Serialize + serde::de::DeserializeOwned> Storable for T {}

#[cfg(not(feature = "serde"))]
pub trait Storable: Sized {
    fn reloaded(self) -> Self {
        self
    }
}
#[cfg(not(feature = "serde"))]
impl<T> Storable for T {}

pub fn studies(d: &Dice) {
    (Subject::any(d).study)(d);
    (Subject::valid(d).study)(d);
}

/// Whatever a study has accepted, it can be saved and loaded.
pub fn live<A: Algorithm>(d: &Dice, algorithm: A, problem: Problem, limit: u64)
where
    Study<A>: Storable,
{
    let Some(mut study) = d.accept(Study::new(algorithm, problem, d.count())) else {
        return;
    };
    let source = TwoRewards::new(d, problem);
    for _ in 0..30 {
        let most = if limit <= 300 { d.size() } else { d.below(5) };
        let tickets = study.ask_many(most);
        if let Some((&ticket, others)) = tickets.split_first() {
            let results = others
                .iter()
                .map(|&ticket| (ticket, source.draw(ticket.arm())));
            study.tell_many(results).unwrap();
            if study
                .tell(ticket, d.maybe(source.draw(ticket.arm()), |_| d.real()))
                .is_err()
            {
                study.retry(ticket).unwrap();
            }
        }
        match d.below(30) {
            0 => _ = d.accept(study.retire(d.size())),
            1 => _ = d.accept(study.retire_many((0..d.below(6)).map(|_| d.size()))),
            2 => study.retry_outstanding(),
            _ => {}
        }
    }
    let outcome = study.outcome();
    let mut study = study.reloaded();
    assert_eq!(study.outcome(), outcome);
    inspect(d, &outcome, limit);
    study.received().iter().for_each(assert_finite);
    assert_eq!(
        study.outstanding().count() as u64,
        study.progress().outstanding
    );
    assert!(!study.is_retired(usize::MAX));
    assert!(study.ask() != Ask::Wait || study.progress().outstanding > 0);
}

pub fn drivers(d: &Dice) {
    let (workers, batch, every, reward) = (d.size(), d.size(), d.count(), d.real());
    let mut study = Study::new(SequentialHalving::new(20), Problem::new(3), 1).unwrap();
    let driver = study
        .driver()
        .retries(d.count() as u32)
        .backoff(d.pick(&[Duration::ZERO, Duration::MAX]))
        .in_batches(batch)
        .on_progress(|progress| assert!(progress.told <= 20))
        .stop_when(|_| false)
        .checkpoint(every, |_| Ok::<(), String>(()));
    let evaluate = |_: Ticket| Ok::<f64, String>(reward);
    let result = match workers {
        1 => driver.run(evaluate),
        _ => driver.run_parallel(workers, evaluate),
    };
    let is_valid = (1..=40).contains(&workers) && batch > 0 && every > 0 && reward.abs() <= 1e100;
    assert_eq!((result.is_ok(), study.is_done()), (is_valid, is_valid));
}

pub fn tickets(d: &Dice) {
    let mut study = Study::new(with_budget(20), Problem::new(3), 1).unwrap();
    let issued = study.ask_many(1)[0];
    let text = issued.to_string();
    let mark = text.rsplit('-').next().unwrap();
    let mark = d.pick(&[
        mark,
        mark,
        "",
        "111111111111111é1111111",
        "+11111111111111111111111",
    ]);
    let example = d.maybe(String::new(), |_| format!("{}-", d.size()));
    if let Some(ticket) =
        d.accept(format!("{}-{}-{example}{mark}", d.count(), d.size()).parse::<Ticket>())
    {
        let same = (ticket.number(), ticket.arm(), ticket.example()) == (0, issued.arm(), None);
        assert_eq!(
            study.tell(ticket, 1.0).is_ok(),
            same && text.ends_with(mark)
        );
    }
}
