//! What reaches the search: earlier results, clipped rewards and predictions.

use crate::algorithms::ticket;
use crate::joining::pull;
use bestarm::algorithm::{Pull, Report, Search, Step};
use bestarm::prelude::*;
use std::sync::{Arc, Mutex};

#[test]
fn earlier_totals_are_read_in_the_users_sign_and_use_no_budget() {
    let totals = [Summary::binary(900, 1_000), Summary::binary(100, 1_000)].map(Result::unwrap);
    let problem = Problem::binary(2).minimize();
    let mut drifting = Study::new(with_budget(10), problem, 1).unwrap();
    assert!(drifting.start_from_totals(&totals).is_err());

    let mut study = Study::new(with_budget(10), problem.stationary(), 1).unwrap();
    let impossible = [totals[0], Summary::of(&[3.0]).unwrap()];
    assert!(study.start_from_totals(&impossible).is_err());
    assert!(study.start_from_totals(&totals[..1]).is_err());
    study.start_from_totals(&totals).unwrap();
    assert!(study.start_from_totals(&totals).is_err());
    assert_eq!(study.outcome().means(), [Some(0.9), Some(0.1)]);
    pull(&mut study, u64::MAX, |_| true);
    assert_eq!(
        (study.outcome().best(), study.outcome().pulls()),
        (1, 2_010)
    );
}

#[test]
fn a_whole_table_of_earlier_scores_needs_no_call() {
    let problem = Problem::bounded(2, 0.0, 9.0).minimize().shared_examples(50);
    let mut study = Study::new(with_confidence(0.05), problem, 1).unwrap();
    for bad in [(2, 0, 1), (0, 50, 1), (0, 1, 10), (0, 0, 1)] {
        assert!(study.start_from_scores([(0, 0, 1), bad]).is_err() && study.is_fresh());
    }
    let table = (0..50).flat_map(|example| [(0, example, 5), (1, example, 4)]);
    study.start_from_scores(table).unwrap();
    assert_eq!(
        (study.ask(), study.outcome().certified()),
        (Ask::Done, Some(1))
    );
}

#[test]
fn a_clipped_problem_records_the_clipped_reward() {
    let mut study = Study::new(with_budget(9), Problem::new(2).clipped(0.0, 5.0), 1).unwrap();
    let tickets = study.ask_many(2);
    study.tell(tickets[1], 80).unwrap();
    assert_eq!(study.received()[tickets[1].arm()].sum(), 5.0);
    assert!(study.tell(tickets[0], f64::INFINITY).is_err());
}

/// Pulls arm 0 for ever, and notes each reward with its prediction.
#[derive(Clone, Default)]
struct Listener(Arc<Mutex<Vec<Heard>>>);

type Heard = (f64, Option<f64>);

impl Algorithm for Listener {
    type Search = Self;

    fn start(&self, _: bestarm::Setting, _: u64) -> bestarm::Result<Self> {
        Ok(self.clone())
    }
}

impl Search for Listener {
    fn ask(&mut self, count: u64) -> Step {
        let (arm, slot) = (0, 0);
        Step::Pull(Pull { arm, count, slot })
    }
    fn tell(&mut self, _: Pull, rewards: &Summary) {
        self.0.lock().unwrap().push((rewards.sum(), None));
    }
    fn tell_predicted(&mut self, _: Pull, rewards: &Summary, prediction: f64) {
        self.0
            .lock()
            .unwrap()
            .push((rewards.sum(), Some(prediction)));
    }
    fn retire(&mut self, _: &[usize]) -> usize {
        0
    }
    fn report(&self, _: &mut Report) {}
    fn restart(&mut self, _: bestarm::Setting, _: u64) -> bestarm::Result<()> {
        Ok(())
    }
    fn validate(&self, _: bestarm::Setting, _: &[Pull]) -> bestarm::Result<()> {
        Ok(())
    }
}

#[test]
fn a_prediction_stays_with_its_ticket_and_reaches_the_search_in_its_sign() {
    let heard = Listener::default();
    let mut study = Study::new(&heard, Problem::binary(2).minimize(), 1).unwrap();
    for bad in [-0.1, 1.5, f64::NAN] {
        assert!(study.ask_with_prediction(bad).is_err() && study.is_fresh());
    }
    let first = ticket(study.ask_with_prediction(0.25).unwrap());
    let plain = ticket(study.ask());
    let last = ticket(study.ask_with_prediction(0.5).unwrap());
    study.retry(first).unwrap();
    assert_eq!(study.ask_with_prediction(0.75).unwrap(), Ask::Pull(first));
    study
        .tell_many([(last, 1), (plain, 0), (first, 1)])
        .unwrap();
    let expected = [(-1.0, Some(-0.25)), (0.0, None), (-1.0, Some(-0.5))];
    assert_eq!(*heard.0.lock().unwrap(), expected);
}
