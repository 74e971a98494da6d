//! One interface to the studies of all algorithms.

use bestarm::Result;
use bestarm::prelude::*;
use std::ops::Range;

/// A study of any algorithm, which unlike one of `AnyAlgorithm` can be saved.
pub trait AnyStudy: Send {
    fn ask(&mut self) -> Ask;
    fn ask_many(&mut self, most: usize) -> Vec<Ticket>;
    fn tell(&mut self, ticket: Ticket, reward: f64) -> Result<()>;
    fn retry(&mut self, ticket: Ticket) -> Result<()>;
    fn retire(&mut self, arm: usize) -> Result<()>;
    fn retire_many(&mut self, arms: &[usize]) -> Result<()>;
    fn ask_with_prediction(&mut self, prediction: f64) -> Result<Ask>;
    fn extend(&mut self, pulls: u64) -> Result<()>;
    fn add_arms(&mut self, count: usize) -> Result<Range<usize>>;
    fn pause(&mut self, arm: usize) -> Result<()>;
    fn resume(&mut self, arm: usize) -> Result<()>;
    fn start_from_scores(&mut self, scores: &[(usize, usize, f64)]) -> Result<()>;
    fn start_from_totals(&mut self, totals: &[Summary]) -> Result<()>;
    fn outstanding(&self) -> Vec<Ticket>;
    fn progress(&self) -> Progress;
    fn received(&self) -> Vec<Summary>;
    fn is_done(&self) -> bool;
    fn outcome(&self) -> Outcome;
    /// Every field, to show that a call changed none.
    fn dump(&self) -> String;
    #[cfg(feature = "serde")]
    fn save(&self) -> String;
    /// Loads a study of the same algorithm.
    #[cfg(feature = "serde")]
    fn load(&self, json: &str) -> serde_json::Result<Box<dyn AnyStudy>>;
}

#[cfg(feature = "serde")]
trait Storable: serde::Serialize + serde::de::DeserializeOwned {}
#[cfg(feature = "serde")]
impl<T: serde::Serialize + serde::de::DeserializeOwned> Storable for T {}
#[cfg(not(feature = "serde"))]
trait Storable {}
#[cfg(not(feature = "serde"))]
impl<T> Storable for T {}

impl<A: Algorithm + 'static> AnyStudy for Study<A>
where
    Self: Storable + Send + std::fmt::Debug,
{
    fn ask(&mut self) -> Ask {
        self.ask()
    }
    fn ask_many(&mut self, most: usize) -> Vec<Ticket> {
        self.ask_many(most)
    }
    fn tell(&mut self, ticket: Ticket, reward: f64) -> Result<()> {
        self.tell(ticket, reward)
    }
    fn retry(&mut self, ticket: Ticket) -> Result<()> {
        self.retry(ticket)
    }
    fn retire(&mut self, arm: usize) -> Result<()> {
        self.retire(arm)
    }
    fn retire_many(&mut self, arms: &[usize]) -> Result<()> {
        self.retire_many(arms.iter().copied())
    }
    fn ask_with_prediction(&mut self, prediction: f64) -> Result<Ask> {
        self.ask_with_prediction(prediction)
    }
    fn extend(&mut self, pulls: u64) -> Result<()> {
        self.extend(pulls)
    }
    fn add_arms(&mut self, count: usize) -> Result<Range<usize>> {
        self.add_arms(count)
    }
    fn pause(&mut self, arm: usize) -> Result<()> {
        self.pause(arm)
    }
    fn resume(&mut self, arm: usize) -> Result<()> {
        self.resume(arm)
    }
    fn start_from_scores(&mut self, scores: &[(usize, usize, f64)]) -> Result<()> {
        self.start_from_scores(scores.iter().copied())
    }
    fn start_from_totals(&mut self, totals: &[Summary]) -> Result<()> {
        self.start_from_totals(totals)
    }
    fn outstanding(&self) -> Vec<Ticket> {
        self.outstanding().collect()
    }
    fn progress(&self) -> Progress {
        self.progress()
    }
    fn received(&self) -> Vec<Summary> {
        self.received()
    }
    fn is_done(&self) -> bool {
        self.is_done()
    }
    fn outcome(&self) -> Outcome {
        self.outcome()
    }
    fn dump(&self) -> String {
        format!("{self:?}")
    }
    #[cfg(feature = "serde")]
    fn save(&self) -> String {
        serde_json::to_string(self).unwrap()
    }
    #[cfg(feature = "serde")]
    fn load(&self, json: &str) -> serde_json::Result<Box<dyn AnyStudy>> {
        Ok(Box::new(serde_json::from_str::<Self>(json)?))
    }
}
