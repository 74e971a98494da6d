//! A search whose pulls are made by someone else.

use super::ledger::{Ledger, Place};
use super::origin::Origin;
use super::{Progress, Ticket};
use crate::algorithm::{
    Algorithm, Pull, Report, Search, Standing, Step, check_fit, check_guardrails, report_on,
};
use crate::arm::Reward;
use crate::error::{Error, Result, check_location, require};
use crate::instance::Problem;
use crate::outcome::{Outcome, StopReason};
use crate::stats::Summary;
use std::collections::BTreeMap;

/// What a [`Study`] wants next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "a ticket that is dropped holds back every later result"]
pub enum Ask {
    /// One reward of the ticket's arm.
    Pull(Ticket),
    /// Nothing until an [outstanding](Study::outstanding) result is told, or an arm is
    /// [resumed](Study::resume).
    Wait,
    /// Nothing more: the [outcome](Study::outcome) is final, unless the study is changed.
    Done,
}

/// One run of an algorithm, in which you make the pulls: anywhere, in parallel, and at any pace.
///
/// ```
/// use bestarm::prelude::*;
///
/// let mut study = Study::new(SequentialHalving::new(60), Problem::binary(3), 7)?;
/// while let Ask::Pull(ticket) = study.ask() {
///     study.tell(ticket, ticket.arm() == 2)?;
/// }
/// assert_eq!(study.outcome().best(), 2);
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// Results may be told in any order. The algorithm gets them in the order in which their
/// tickets were issued, so its guarantee holds even if good results come sooner or later than
/// bad ones. In return every ticket has to be settled: [tell](Self::tell) its result,
/// [retry](Self::retry) it, or [retire](Self::retire) its arm. Until then later results are
/// kept, but [held back](Progress::held_back).
///
/// A call that returns an error changes nothing. A study is `Send`, and with the `serde` feature
/// it can be saved at any moment. A study of either front door can also be
/// [extended](Self::extend) and [given new arms](Self::add_arms), even after its verdict.
#[derive(Debug)]
pub struct Study<A: Algorithm> {
    pub(super) problem: Problem,
    pub(super) seed: u64,
    pub(super) ledger: Ledger,
    /// The retired arms, each with the rewards that came for its cancelled tickets.
    pub(super) retired: BTreeMap<usize, Summary>,
    /// One for each arm, or none.
    pub(super) names: Vec<String>,
    pub(super) origin: Origin,
    pub(super) search: A::Search,
    #[cfg(feature = "serde")]
    pub(super) ancestors: super::file::Ancestors,
}

impl<A: Algorithm<Search: Clone>> Clone for Study<A> {
    fn clone(&self) -> Self {
        Self {
            problem: self.problem,
            seed: self.seed,
            ledger: self.ledger.clone(),
            retired: self.retired.clone(),
            names: self.names.clone(),
            origin: self.origin.clone(),
            search: self.search.clone(),
            #[cfg(feature = "serde")]
            ancestors: self.ancestors.for_clone(self.age()),
        }
    }
}

impl<A: Algorithm> Study<A> {
    /// Starts a study. The same seed and the same calls give the same arms and the same outcome.
    ///
    /// # Errors
    /// If a parameter makes no sense, or the problem does not suit the algorithm.
    pub fn new(algorithm: A, problem: Problem, seed: u64) -> Result<Self> {
        let setting = problem.setting()?;
        let search = algorithm.start(setting, seed)?;
        check_fit(&search, setting)?;
        Ok(Self {
            problem,
            seed,
            ledger: Ledger::new(search.shares_examples(), seed),
            retired: BTreeMap::new(),
            names: Vec::new(),
            origin: Origin::default(),
            search,
            #[cfg(feature = "serde")]
            ancestors: Default::default(),
        })
    }

    /// The next pull. Tickets that are to be [retried](Self::retry) come first.
    ///
    /// Outstanding pulls count against the budget, and steer later ones to other arms.
    #[inline]
    pub fn ask(&mut self) -> Ask {
        if !self.ledger.is_ready() {
            return self.ask_again();
        }
        match self.search.ask(1) {
            Step::Pull(pull) => Ask::Pull(self.ledger.issue(pull)),
            Step::Wait => Ask::Wait,
            Step::Done => Ask::Done,
        }
    }

    /// As [`ask`](Self::ask), with a guess at the reward that is made before the arm is drawn,
    /// such as what this visitor spent last month.
    ///
    /// The front doors subtract it from the reward, so a good guess saves pulls. However poor it
    /// is, it voids no guarantee, as long as the reward model holds given the guess. A ticket that
    /// is handed out again keeps the prediction that it had. A run that has no use for predictions
    /// leaves them aside: a published algorithm, a comparison with a value, or
    /// a certificate on a stated sigma.
    ///
    /// # Errors
    /// If the prediction is NaN, infinite or outside the model's range. A clipped problem clips it.
    /// Also on shared examples and for a quantile, where a prediction means nothing.
    pub fn ask_with_prediction(&mut self, prediction: f64) -> Result<Ask> {
        if self.problem.examples().is_some() || self.problem.quantile_level().is_some() {
            return Err(Error::Unsupported {
                user: "a problem with shared examples or a quantile",
                what: "predictions: use `ask`",
            });
        }
        let prediction = check_prediction(self.problem, prediction)?;
        let is_new = self.ledger.is_ready();
        let ask = self.ask();
        if is_new && let Ask::Pull(ticket) = ask {
            self.ledger.predict(ticket, prediction);
        }
        Ok(ask)
    }

    #[cold]
    fn ask_again(&mut self) -> Ask {
        if self.is_done() {
            return Ask::Done;
        }
        self.ledger.reissue().map_or(Ask::Wait, Ask::Pull)
    }

    /// Up to `most` pulls. There are fewer if the study has to wait or [is done](Self::is_done).
    #[must_use = "a ticket that is dropped holds back every later result"]
    pub fn ask_many(&mut self, most: usize) -> Vec<Ticket> {
        let next = || -> Option<Ticket> {
            match self.ask() {
                Ask::Pull(ticket) => Some(ticket),
                Ask::Wait | Ask::Done => None,
            }
        };
        std::iter::from_fn(next).take(most).collect()
    }

    /// Records the result of a pull: its reward, or with guardrails a tuple of that and a value for each.
    /// After the verdict it is still counted, and the verdict stands.
    ///
    /// # Errors
    /// If the ticket is another study's, unknown or already settled, or if the reward is NaN,
    /// infinite or outside the model. A ticket whose reward is refused stays outstanding.
    #[inline]
    pub fn tell<K>(&mut self, ticket: Ticket, reward: impl Reward<K>) -> Result<()> {
        let checked = self.check(ticket, reward)?;
        self.record(ticket, checked);
        self.release();
        Ok(())
    }

    /// Records all of `results`, or none of them.
    ///
    /// # Errors
    /// As for [`Self::tell`], and if a ticket is listed twice.
    pub fn tell_many<T: Reward<K>, K>(
        &mut self,
        results: impl IntoIterator<Item = (Ticket, T)>,
    ) -> Result<()> {
        let mut checked = BTreeMap::new();
        for (ticket, reward) in results {
            if checked
                .insert(ticket, self.check(ticket, reward)?)
                .is_some()
            {
                return Err(Error::DuplicateTicket {
                    ticket: ticket.number(),
                });
            }
        }
        for (ticket, result) in checked {
            self.record(ticket, result);
        }
        self.release();
        Ok(())
    }

    #[inline]
    fn check<K>(&self, ticket: Ticket, result: impl Reward<K>) -> Result<Checked> {
        let (place, mut guardrails) = (self.ledger.find(ticket)?, Vec::new());
        let reward = result.into_metrics(&mut guardrails);
        if !(guardrails.is_empty() && self.search.guardrails().is_empty()) {
            check_guardrails(&self.search, ticket.arm(), &mut guardrails)?;
        }
        let reward = self.problem.domain().check(ticket.arm(), reward)?;
        Ok(Checked {
            place,
            reward,
            guardrails,
        })
    }

    #[inline]
    fn record(
        &mut self,
        ticket: Ticket,
        Checked {
            place,
            reward,
            guardrails,
        }: Checked,
    ) {
        self.ledger.settle(ticket, place, reward, guardrails);
        if let Place::Cancelled = place {
            let rewards = self.retired.entry(ticket.arm()).or_default();
            rewards.push(self.problem.orient_value(reward));
        }
    }

    /// Tells the search every result that has no outstanding ticket before it.
    #[inline]
    pub(super) fn release(&mut self) {
        loop {
            while let Some(released) = self.ledger.release() {
                let once = |reward: f64| -> Summary {
                    Summary::repeated(self.problem.orient_value(reward), 1)
                };
                let rewards = released.reward.map_or(Summary::EMPTY, once);
                match (
                    released.reward.and(released.prediction),
                    released.guardrails,
                ) {
                    (None, None) => self.search.tell(released.pull, &rewards),
                    (prediction, guardrails) => {
                        self.tell_more(released.pull, &rewards, guardrails, prediction)
                    }
                }
            }
            match self.ledger.stranded() {
                Some(pull) if self.search.withdraw(pull) => self.ledger.withdraw(),
                _ => return,
            }
        }
    }

    /// Out of line, so that a plain study carries one copy of the search's `tell`.
    #[inline(never)]
    fn tell_more(
        &mut self,
        pull: Pull,
        rewards: &Summary,
        guardrails: Option<Vec<f64>>,
        prediction: Option<f64>,
    ) {
        let prediction = prediction.map(|prediction| self.problem.orient_value(prediction));
        (self.search).tell_guarded(pull, rewards, &guardrails.unwrap_or_default(), prediction);
    }

    /// Has [`Self::ask`] hand out `ticket` again, because its evaluation failed or was lost.
    ///
    /// It is the same ticket, and uses no more of the budget. The first result told for it counts.
    ///
    /// The guarantee holds if failing has nothing to do with the reward that the pull would have
    /// had. A failure that says something about the arm, such as a visitor who never buys, is a
    /// result: tell it as one.
    ///
    /// # Errors
    /// If the ticket is another study's, unknown or already settled.
    pub fn retry(&mut self, ticket: Ticket) -> Result<()> {
        if let Place::Open(index) = self.ledger.find(ticket)? {
            self.ledger.retry(index);
            self.release();
        }
        Ok(())
    }

    /// [Retries](Self::retry) every outstanding ticket, as after a restart that lost the work
    /// in flight.
    pub fn retry_outstanding(&mut self) {
        self.ledger.retry_all();
        self.release();
    }

    /// The tickets whose results are awaited, oldest first. The first is the one that holds
    /// back the results after it.
    pub fn outstanding(&self) -> impl Iterator<Item = Ticket> {
        self.ledger.outstanding()
    }

    /// Whether the study wants no more pulls. Tickets may still be outstanding.
    pub fn is_done(&self) -> bool {
        self.search.is_done()
    }

    /// The problem, with any arms that have been [added](Self::add_arms).
    pub fn problem(&self) -> Problem {
        self.problem
    }

    /// The numbers of tickets issued, told, outstanding and held back.
    #[inline]
    pub fn progress(&self) -> Progress {
        self.ledger.progress()
    }

    /// The recommendation so far. Look as often as you like: it changes nothing.
    ///
    /// It leaves out the results that are [held back](Progress::held_back), since those that
    /// came early need not be a fair sample. [`Self::received`] has them too.
    pub fn outcome(&self) -> Outcome {
        self.outcome_or(StopReason::Running)
    }

    /// The outcome, with `reason` as the stop reason of a study that is not done.
    pub(super) fn outcome_or(&self, reason: StopReason) -> Outcome {
        Outcome::new(self.problem, self.seed, |report| {
            self.report(report, reason)
        })
        .with_names(&self.names)
    }

    /// The outcome so far, with the results that are held back in its totals.
    pub(super) fn outcome_of_every_result(&self) -> Outcome {
        let fill = |report: &mut Report| {
            self.report(report, StopReason::Interrupted);
            report.held_back = 0;
            for (arm, reward) in self.ledger.held_back() {
                (report.standings[arm].rewards).push(self.problem.orient_value(reward));
            }
        };
        Outcome::new(self.problem, self.seed, fill).with_names(&self.names)
    }

    fn report(&self, report: &mut Report, reason: StopReason) {
        report_on(&self.search, report, reason);
        // A user's own search may report on too few arms.
        (report.standings).resize(self.problem.arms(), Standing::default());
        report.held_back = self.progress().held_back;
        for (&arm, late) in self.retired.iter().filter(|(_, late)| late.count() > 0) {
            report.standings[arm].rewards.merge(late);
        }
    }

    /// For each arm, all the rewards that have been told, those held back included.
    pub fn received(&self) -> Vec<Summary> {
        let outcome = self.outcome_of_every_result();
        let summary = |arm: usize| -> Summary { outcome.summary(arm).unwrap_or_default() };
        (0..self.problem.arms()).map(summary).collect()
    }
}

/// A result that may be recorded, and where it belongs.
struct Checked {
    place: Place,
    reward: f64,
    guardrails: Vec<f64>,
}

/// Returns `prediction`, clipped if the problem says so.
pub(super) fn check_prediction(problem: Problem, prediction: f64) -> Result<f64> {
    let name = "a prediction";
    let Some((low, high)) = problem.model().and_then(|model| model.range()) else {
        return check_location(name, prediction);
    };
    let holds =
        (low..=high).contains(&prediction) || problem.is_clipped() && prediction.is_finite();
    require(name, prediction, holds, "within the range of the rewards")?;
    Ok(prediction.max(low).min(high))
}
