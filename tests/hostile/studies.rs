//! Studies, their drivers and their tickets.

use crate::algorithms::Subject;
use crate::dice::{Dice, assert_finite};
#[cfg(feature = "serde")]
use crate::doors::ask;
use crate::runs::{TwoRewards, inspect};
use bestarm::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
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

/// Runs a driver in the `way` that is drawn. A macro, since that call settles the driver's type.
macro_rules! drive {
    ($way:expr, $driver:expr, $workers:expr, $evaluate:expr) => {
        match ($way, $workers) {
            #[cfg(feature = "async")]
            (0, workers) => {
                let evaluate = |ticket| std::future::ready($evaluate(ticket));
                futures_executor::block_on($driver.run_async(workers, evaluate))
            }
            (_, 1) => $driver.run($evaluate),
            (_, workers) => $driver.run_parallel(workers, $evaluate),
        }
    };
}

pub fn drivers(d: &Dice) {
    let (workers, batch, every, reward) = (d.size(), d.size(), d.count(), d.real());
    let (retries, backoff) = (d.count() as u32, d.pick(&[Duration::ZERO, Duration::MAX]));
    let pauses = [Duration::ZERO, Duration::from_nanos(1), Duration::MAX];
    let pause = d.maybe(None, |_| Some(d.pick(&pauses)));
    let has_failed = AtomicBool::new(false);
    let evaluate = |_: Ticket| match pause {
        Some(pause) if !has_failed.swap(true, SeqCst) => Err(Failure::retry_after(pause, "busy")),
        _ => Ok(reward),
    };
    let mut study = Study::new(SequentialHalving::new(20), Problem::new(3), 1).unwrap();
    let result = drive!(
        d.below(2),
        (study
            .driver()
            .retries(retries)
            .backoff(backoff)
            .in_batches(batch))
        .on_progress(|progress| assert!(progress.told <= 20))
        .stop_when(|_| false)
        .checkpoint(every, |_| Ok::<(), String>(())),
        workers,
        evaluate
    );
    let is_valid = (1..=40).contains(&workers) && batch > 0 && every > 0 && reward.abs() <= 1e100;
    let ends = is_valid && pause.is_none_or(|pause| retries > 0 && pause < Duration::MAX);
    assert_eq!((d.accept(result).is_some(), study.is_done()), (ends, ends));
}

/// Whatever is asked of a checkpoint file, it ends up with every result or as it was.
#[cfg(feature = "serde")]
pub fn checkpoint_files(d: &Dice) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study");
    let draw = || {
        let door = with_confidence(d.real()).max_pulls(d.count());
        let door = d.maybe(door, |door| door.epsilon(d.real()));
        let arms = d.size();
        (ask!(d, door).costs(d.costs(arms)), d.facts(d.problem(arms)))
    };
    let open = |(door, problem)| Study::open(&path, door, problem, d.count());
    let (settings, mut study) = std::iter::repeat_with(draw)
        .find_map(|settings| Some((settings.clone(), open(settings).ok()?)))
        .unwrap();

    let rewards = d.rewards(study.problem().model());
    let (every, most) = (d.count(), d.below(8) as u64);
    let result = drive!(
        d.below(2),
        (study.driver().checkpoint_file(every, &path)).stop_when(|progress| progress.told >= most),
        d.size(),
        |ticket: Ticket| Ok::<_, String>(rewards[ticket.arm() % 2])
    );
    if d.accept(result).is_none() {
        return assert!(study.is_fresh() && !path.exists());
    }
    assert_eq!(open(settings.clone()).unwrap().outcome(), study.outcome());

    let mut bytes = std::fs::read(&path).unwrap();
    if let Err(error) = open(d.maybe(draw(), |(door, _)| (door, settings.1))) {
        assert!(!error.to_string().contains('{'), "{error}");
    }
    let (index, bit) = (d.below(bytes.len()), d.below(8));
    bytes[index] ^= 1 << bit;
    bytes.truncate(d.maybe(bytes.len(), |_| index + 1));
    std::fs::write(&path, &bytes).unwrap();
    if let Ok(loaded) = open(settings) {
        assert_eq!(loaded.outcome(), study.outcome());
    }
    assert!(study.save(&path).is_err());
    assert_eq!(std::fs::read(&path).unwrap(), bytes);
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
