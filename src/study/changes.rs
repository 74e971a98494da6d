//! A study that grows, shrinks, and starts from results that were paid for before.

use super::Study;
use crate::algorithm::{Algorithm, Change, Search};
use crate::arm::Reward;
use crate::error::{
    Error, MAX_PULLS, Result, check_arm, check_arms, check_size, require, require_condition,
};
use crate::stats::Summary;
use std::collections::BTreeSet;
use std::ops::Range;

impl<A: Algorithm> Study<A> {
    /// Adds `pulls` to the budget or the cap. A study that had used it up goes on.
    ///
    /// ```
    /// use bestarm::prelude::*;
    ///
    /// let mut study = Study::new(with_budget(100), Problem::binary(3), 7)?;
    /// let evaluate = |ticket: Ticket| Ok::<_, String>(ticket.arm() == 2);
    /// assert_eq!(study.driver().run(evaluate)?.pulls(), 100);
    /// study.extend(50)?;
    /// assert_eq!(study.driver().run(evaluate)?.pulls(), 150);
    /// # Ok::<(), bestarm::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the algorithm does not support it, or the total would pass [`MAX_PULLS`].
    pub fn extend(&mut self, pulls: u64) -> Result<()> {
        match check_size("pulls", pulls, MAX_PULLS)? {
            0 => Ok(()),
            _ => self.search.change(Change::Extend(pulls)),
        }
    }

    /// Adds `count` arms, and returns their numbers. A verdict is reopened, and the results so far
    /// are kept. You may do so because of those results, unless they are of a cycle in progress or,
    /// for rewards without a range, of the block in progress.
    ///
    /// The budget or the cap stays as it was, so a study that has used it up also needs
    /// [extending](Self::extend).
    ///
    /// # Errors
    /// If the algorithm does not support it, its arms have costs or prices, or there would be too
    /// many arms.
    pub fn add_arms(&mut self, count: usize) -> Result<Range<usize>> {
        self.grow(count, Change::AddArms(count))
    }

    /// As [`add_arms`](Self::add_arms), for a study whose arms have `costs`, `prices` or both. Give
    /// one for each new arm, and an empty list of whichever the study lacks.
    ///
    /// # Errors
    /// As for `add_arms`, and if a list does not fit the study or holds a bad value.
    pub fn add_priced_arms(&mut self, costs: &[f64], prices: &[f64]) -> Result<Range<usize>> {
        self.grow(
            costs.len().max(prices.len()),
            Change::AddPricedArms { costs, prices },
        )
    }

    /// Ends a cycle of a problem that is [`in_cycles`](crate::Problem::in_cycles). Tickets that are
    /// issued from now on belong to the next. It counts once all of its results are in.
    ///
    /// A cycle in which the budget or the cap ran out, or an arm with a share was paused or retired,
    /// has been cut short, and gives no evidence.
    ///
    /// # Errors
    /// If the problem has no cycles.
    pub fn end_cycle(&mut self) -> Result<()> {
        self.search.change(Change::EndCycle)
    }

    fn grow(&mut self, count: usize, change: Change<'_>) -> Result<Range<usize>> {
        let before = self.problem.arms();
        let arms = check_arms(before.saturating_add(count))?;
        if count > 0 {
            self.search.change(change)?;
            self.problem = self.problem.with_arms(arms);
            self.origin.added_arms += count;
            if !self.names.is_empty() {
                self.names.extend((before..arms).map(|arm| arm.to_string()));
            }
        }
        Ok(before..arms)
    }

    /// Issues no tickets for `arm` until it is [resumed](Self::resume). It stays in the
    /// comparison, so a certificate may have to wait for it. Pausing an arm that is paused or
    /// retired does nothing.
    ///
    /// Its outstanding tickets still have to be told. Those that have failed, and are waiting to
    /// be [retried](Self::retry), are given up if the algorithm can do without them, and are
    /// otherwise handed out when the arm is resumed.
    ///
    /// # Errors
    /// If the algorithm does not support it, there is no such arm, or no other is available.
    pub fn pause(&mut self, arm: usize) -> Result<()> {
        if self.is_available(check_arm(arm, self.problem.arms())?) {
            self.require_another_available("pausing an arm", 1)?;
            self.search.change(Change::Pause(arm))?;
            self.ledger.set_paused(arm, true);
            self.release();
        }
        Ok(())
    }

    /// Ends the [pause](Self::pause) of `arm`, if it has one.
    ///
    /// # Errors
    /// If there is no such arm.
    pub fn resume(&mut self, arm: usize) -> Result<()> {
        if self.is_paused(check_arm(arm, self.problem.arms())?) {
            self.search.change(Change::Resume(arm))?;
            self.ledger.set_paused(arm, false);
        }
        Ok(())
    }

    /// Whether `arm` is [paused](Self::pause).
    pub fn is_paused(&self, arm: usize) -> bool {
        self.ledger.is_paused(arm)
    }

    /// Takes `arm` out of the study: it is never pulled or recommended again.
    ///
    /// Its outstanding tickets are cancelled, so they hold nothing back. Their results may still
    /// be told, and only add to the arm's totals. Retiring an arm twice does nothing.
    ///
    /// A certificate then compares the winner with the arms that remain. Under either front door
    /// even the winner can be retired, and the study goes on among the rest.
    ///
    /// Each call takes time linear in the arms, so use [`retire_many`](Self::retire_many) for many.
    ///
    /// # Errors
    /// If there is no such arm or no other is available, or if the study is done and its algorithm
    /// cannot go on.
    pub fn retire(&mut self, arm: usize) -> Result<()> {
        self.retire_many([arm])
    }

    /// [Retires](Self::retire) several arms, in about the time that one takes.
    ///
    /// # Errors
    /// If an arm is unknown or none would be available, and then nothing changes. If the study is
    /// done for good, or the first few of `arms` end it for good, and then the others stay.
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
        let available = leaving.iter().filter(|&&arm| self.is_available(arm));
        self.require_another_available("retiring an arm", available.count())?;
        let taken = self.search.retire(&leaving);
        (self.retired).extend(leaving.iter().take(taken).map(|&arm| (arm, Summary::EMPTY)));
        self.ledger.cancel(|arm| self.retired.contains_key(&arm));
        self.release();
        if taken < leaving.len() && self.is_done() {
            return Err(Error::StudyDone {
                change: "an arm is retired",
            });
        }
        let condition = "enough other arms for the question, its control among them";
        require_condition("retiring an arm", taken >= leaving.len(), condition)
    }

    /// Whether `arm` has been [retired](Self::retire).
    pub fn is_retired(&self, arm: usize) -> bool {
        self.retired.contains_key(&arm)
    }

    fn is_available(&self, arm: usize) -> bool {
        !self.is_retired(arm) && !self.is_paused(arm)
    }

    /// Live traffic always needs an arm to be shown.
    fn require_another_available(&self, subject: &'static str, leaving: usize) -> Result<()> {
        let unavailable = self.retired.len() + self.ledger.paused_count() + leaving;
        let condition = "another arm that is neither retired nor paused";
        require_condition(subject, unavailable < self.problem.arms(), condition)
    }

    /// Whether the study has issued no ticket and has no earlier results, so that it can still be
    /// given some.
    pub fn is_fresh(&self) -> bool {
        self.progress().issued == 0 && !self.origin.has_earlier_results
    }

    /// Starts from scores on shared examples that are already known, each as an arm, an example
    /// and the score. None of them is asked for again, and they use none of the budget or the cap.
    ///
    /// # Errors
    /// If the algorithm does not support it, the study is not [fresh](Self::is_fresh), or the
    /// problem has no shared examples. If an arm or an example is unknown, a pair of them is listed
    /// twice, or a score is outside the model.
    pub fn start_from_scores<T: Reward<K>, K>(
        &mut self,
        scores: impl IntoIterator<Item = (usize, usize, T)>,
    ) -> Result<()> {
        let (subject, problem) = ("a start from scores", self.problem);
        let examples = problem.examples().ok_or(Error::ConditionNotMet {
            subject,
            condition: "shared examples; for other problems use `start_from_totals`",
        })?;
        let (mut checked, mut listed) = (Vec::new(), BTreeSet::new());
        for (arm, example, score) in scores {
            check_arm(arm, problem.arms())?;
            let requirement = "below the number of shared examples";
            require(
                "an example",
                example as f64,
                example < examples,
                requirement,
            )?;
            let score = problem.domain().check(arm, score.into_f64())?;
            let is_new = listed.insert((arm, example));
            require_condition(subject, is_new, "one score for each arm and example")?;
            checked.push((arm, example, problem.orient_value(score)));
        }
        self.start_from(subject, Change::EarlierScores(&checked))
    }

    /// Starts from earlier rewards of a [stationary](crate::Problem::stationary) problem: one
    /// summary for each arm, which may be empty. They use none of the budget or the cap.
    ///
    /// The guarantee holds if they are all the rewards of an earlier experiment, and not a choice
    /// among them. On a clipped problem they are totals of clipped rewards.
    ///
    /// # Errors
    /// If the algorithm does not support it, the study is not [fresh](Self::is_fresh), the problem
    /// is not about stationary means, or the totals do not fit the arms and the model.
    pub fn start_from_totals(&mut self, totals: &[Summary]) -> Result<()> {
        let (subject, problem) = ("a start from totals", self.problem);
        let is_about_means = problem.examples().is_none() && problem.quantile_level().is_none();
        let condition = "a problem without shared examples or a quantile";
        require_condition(subject, is_about_means, condition)?;
        let condition = "a stationary problem, since totals do not say when each arm was pulled";
        require_condition(subject, problem.is_stationary(), condition)?;
        let fits = totals.len() == problem.arms();
        require_condition(subject, fits, "one summary for each arm")?;
        let pulls = (totals.iter().map(Summary::count)).fold(0, u64::saturating_add);
        // The study's own pulls are added to the same counts.
        check_size("earlier pulls", pulls, MAX_PULLS / 2)?;
        if let Some(model) = problem.model() {
            totals.iter().try_for_each(|arm| model.check_summary(arm))?;
        }
        let oriented: Vec<Summary> = totals.iter().map(|&arm| problem.orient(arm)).collect();
        self.start_from(subject, Change::EarlierTotals(&oriented))
    }

    fn start_from(&mut self, subject: &'static str, results: Change<'_>) -> Result<()> {
        let condition = "a study that has issued no ticket and has no earlier results";
        require_condition(subject, self.is_fresh(), condition)?;
        self.search.change(results)?;
        self.origin.has_earlier_results = true;
        Ok(())
    }
}
