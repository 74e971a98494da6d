//! A search whose pulls are made by someone else.

use super::ledger::{Ledger, Place};
use super::{Progress, Ticket};
use crate::algorithm::{Algorithm, Search, Step};
use crate::arm::Reward;
use crate::error::{Error, Result, check_arm, require_condition};
use crate::instance::Problem;
use crate::outcome::{Outcome, StopReason};
use crate::stats::Summary;
use std::collections::{BTreeMap, BTreeSet};

/// What a [`Study`] wants next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "a ticket that is dropped holds back every later result"]
pub enum Ask {
    /// One reward of the ticket's arm.
    Pull(Ticket),
    /// Nothing until an [outstanding](Study::outstanding) result is told.
    Wait,
    /// Nothing more: the [outcome](Study::outcome) is final.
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
/// it can be saved at any moment. Its memory depends on the arms and the
/// [open tickets](super::MAX_OPEN_TICKETS), not on the pulls completed.
#[derive(Clone, Debug)]
pub struct Study<A: Algorithm> {
    pub(super) problem: Problem,
    pub(super) seed: u64,
    pub(super) ledger: Ledger,
    /// The retired arms, each with the rewards that came for its cancelled tickets.
    pub(super) retired: BTreeMap<usize, Summary>,
    pub(super) search: A::Search,
}

impl<A: Algorithm> Study<A> {
    /// Starts a study. The same seed and the same calls give the same arms and the same outcome.
    ///
    /// # Errors
    /// If a parameter makes no sense, or the problem does not suit the algorithm.
    pub fn new(algorithm: A, problem: Problem, seed: u64) -> Result<Self> {
        let setting = problem.setting()?;
        let search = algorithm.start(setting, seed)?;
        setting.check_sharing(search.shares_examples())?;
        Ok(Self {
            problem,
            seed,
            ledger: Ledger::new(search.shares_examples()),
            retired: BTreeMap::new(),
            search,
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

    /// Records the result of a pull. After the verdict it is still counted, and the verdict stands.
    ///
    /// # Errors
    /// If the ticket is another study's, unknown or already settled, or if the reward is NaN,
    /// infinite or outside the model. A ticket whose reward is refused stays outstanding.
    #[inline]
    pub fn tell(&mut self, ticket: Ticket, reward: impl Reward) -> Result<()> {
        let (place, reward) = self.check(ticket, reward.into_f64())?;
        self.record(ticket, place, reward);
        self.release();
        Ok(())
    }

    /// Records all of `results`, or none of them.
    ///
    /// # Errors
    /// As for [`Self::tell`], and if a ticket is listed twice.
    pub fn tell_many<T: Reward>(
        &mut self,
        results: impl IntoIterator<Item = (Ticket, T)>,
    ) -> Result<()> {
        let mut checked = BTreeMap::new();
        for (ticket, reward) in results {
            let reward = reward.into_f64();
            if checked
                .insert(ticket, self.check(ticket, reward)?)
                .is_some()
            {
                return Err(Error::DuplicateTicket {
                    ticket: ticket.number(),
                });
            }
        }
        for (ticket, (place, reward)) in checked {
            self.record(ticket, place, reward);
        }
        self.release();
        Ok(())
    }

    #[inline]
    fn check(&self, ticket: Ticket, reward: f64) -> Result<(Place, f64)> {
        let place = self.ledger.find(ticket)?;
        self.problem
            .domain()
            .check(ticket.arm(), reward)
            .map(|reward| (place, reward))
    }

    #[inline]
    fn record(&mut self, ticket: Ticket, place: Place, reward: f64) {
        self.ledger.settle(ticket, place, reward);
        if let Place::Cancelled = place {
            let rewards = self.retired.entry(ticket.arm()).or_default();
            rewards.push(self.problem.orient_value(reward));
        }
    }

    /// Tells the search every result that has no outstanding ticket before it.
    #[inline]
    fn release(&mut self) {
        while let Some((pull, reward)) = self.ledger.release() {
            let rewards = reward.map_or(Summary::EMPTY, |reward| Summary::repeated(reward, 1));
            self.search.tell(pull, &self.problem.orient(rewards));
        }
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
        }
        Ok(())
    }

    /// [Retries](Self::retry) every outstanding ticket, as after a restart that lost the work
    /// in flight.
    pub fn retry_outstanding(&mut self) {
        self.ledger.retry_all();
    }

    /// The tickets whose results are awaited, oldest first. The first is the one that holds
    /// back the results after it.
    pub fn outstanding(&self) -> impl Iterator<Item = Ticket> {
        self.ledger.outstanding()
    }

    /// Takes `arm` out of the study: it is never pulled or recommended again.
    ///
    /// Its outstanding tickets are cancelled, so they hold nothing back. Their results may still
    /// be told, and only add to the arm's totals. Retiring an arm twice does nothing.
    ///
    /// A certificate then compares the winner with the arms that remain.
    ///
    /// Each call takes time linear in the arms, so use [`retire_many`](Self::retire_many) for many.
    ///
    /// # Errors
    /// If there is no such arm, it is the last one, or the study is done.
    pub fn retire(&mut self, arm: usize) -> Result<()> {
        self.retire_many([arm])
    }

    /// [Retires](Self::retire) several arms, in about the time that one takes.
    ///
    /// # Errors
    /// If an arm is unknown or none would be left, and then nothing changes. If the study is done,
    /// or the first few of `arms` end it, and then the others stay.
    pub fn retire_many(&mut self, arms: impl IntoIterator<Item = usize>) -> Result<()> {
        let (mut leaving, mut listed) = (Vec::new(), BTreeSet::new());
        for arm in arms {
            if !self.is_retired(check_arm(arm, self.problem.arms())?) && listed.insert(arm) {
                leaving.push(arm);
            }
        }
        if leaving.is_empty() {
            return Ok(());
        }
        let subject = "retiring an arm";
        let has_another = self.retired.len() + leaving.len() < self.problem.arms();
        require_condition(subject, has_another, "another arm that is still in play")?;
        let taken = if self.is_done() {
            0
        } else {
            self.search.retire(&leaving)
        };
        self.retired
            .extend(leaving.iter().take(taken).map(|&arm| (arm, Summary::EMPTY)));
        self.ledger.cancel(|arm| self.retired.contains_key(&arm));
        self.release();
        require_condition(subject, taken == leaving.len(), "a study that is not done")
    }

    /// Whether `arm` has been [retired](Self::retire).
    pub fn is_retired(&self, arm: usize) -> bool {
        self.retired.contains_key(&arm)
    }

    /// Whether the study wants no more pulls. Tickets may still be outstanding.
    pub fn is_done(&self) -> bool {
        self.search.is_done()
    }

    /// The problem that the study was started on.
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
            self.search.report(report);
            if report.stop == StopReason::Running {
                report.stop = reason;
            }
            report.held_back = self.progress().held_back;
            for (&arm, late) in self.retired.iter().filter(|(_, late)| late.count() > 0) {
                report.standings[arm].rewards.merge(late);
            }
        })
    }

    /// For each arm, all the rewards that have been told, those held back included.
    pub fn received(&self) -> Vec<Summary> {
        let outcome = self.outcome();
        let arms = 0..self.problem.arms();
        let mut received: Vec<_> = arms
            .map(|arm| outcome.summary(arm).unwrap_or_default())
            .collect();
        for (arm, reward) in self.ledger.held_back() {
            received[arm].push(reward);
        }
        received
    }
}
