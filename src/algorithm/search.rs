//! The state machine that every driver talks to.

use super::Change;
use crate::error::{Error, Result, require_condition};
use crate::instance::Setting;
use crate::outcome::{Guardrail, Report, StopReason};
use crate::stats::Summary;

/// The generator behind a search's own choices. It is portable, and can be saved.
pub type SearchRng = rand::rngs::Xoshiro256PlusPlus;

/// A request for rewards from one arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pull {
    /// The arm to pull.
    pub arm: usize,
    /// How many times, at least once.
    pub count: u64,
    /// The search's own note of what the rewards are for. Drivers hand it back unchanged.
    pub slot: usize,
}

/// What a [`Search`] wants next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// These rewards.
    Pull(Pull),
    /// Nothing until it is told a result that is outstanding.
    Wait,
    /// Nothing more.
    Done,
}

/// One run of an algorithm, as a state machine.
///
/// Implement this to add an algorithm that is neither an [elimination
/// schedule](crate::elimination) nor a [strategy](crate::strategy). To drive one by hand, use a
/// [`Study`](crate::Study), which keeps the driver's side of this contract:
///
/// - Rewards are checked against the model, and negated if the user minimises.
/// - Any number of pulls may be outstanding. Each is told or withdrawn once, in the order of asking.
/// - A pull is told all of its rewards, or none if its arm has been retired.
///
/// Under a driver that breaks it, the searches of this crate do not panic, but their results mean
/// nothing.
pub trait Search {
    /// The next request, for at most `most` pulls, which is at least 1.
    ///
    /// Outstanding pulls count against any budget, and successive requests spread over the arms.
    fn ask(&mut self, most: u64) -> Step;

    /// The rewards of the oldest outstanding pull. Once the search has a verdict, they are
    /// counted and the verdict stands.
    fn tell(&mut self, pull: Pull, rewards: &Summary);

    /// As [`tell`](Self::tell) for one reward, with a prediction of it that was made before the
    /// arm was drawn. A search that has no use for it leaves it aside.
    #[inline]
    fn tell_predicted(&mut self, pull: Pull, rewards: &Summary, prediction: f64) {
        let _ = prediction;
        self.tell(pull, rewards);
    }

    /// As [`tell`](Self::tell) for one reward, with the value of each of the search's
    /// [`guardrails`](Self::guardrails), and any prediction.
    #[inline]
    fn tell_guarded(
        &mut self,
        pull: Pull,
        rewards: &Summary,
        guardrails: &[f64],
        prediction: Option<f64>,
    ) {
        let _ = guardrails;
        match prediction {
            Some(prediction) => self.tell_predicted(pull, rewards, prediction),
            None => self.tell(pull, rewards),
        }
    }

    /// The other metrics of which every result needs a value.
    #[inline]
    fn guardrails(&self) -> &[Guardrail] {
        &[]
    }

    /// Makes from 1 to `most` pulls through `evaluate`, one at a time and with none outstanding.
    /// Returns how many, or `None` if it has nothing to ask.
    ///
    /// It does what as many asks for one pull would, each told at once. Override it only for speed.
    ///
    /// # Errors
    /// The first of `evaluate`. The rewards before it have been counted.
    #[inline]
    fn pull_each(
        &mut self,
        most: u64,
        mut evaluate: impl FnMut(usize) -> Result<f64>,
    ) -> Result<Option<u64>>
    where
        Self: Sized,
    {
        for pulls in 0..most {
            let Step::Pull(pull) = self.ask(1) else {
                return Ok((pulls > 0).then_some(pulls));
            };
            self.tell(pull, &Summary::repeated(evaluate(pull.arm)?, 1));
        }
        Ok(Some(most))
    }

    /// Whether the next pull is worth paying for, whatever the outstanding results turn out to
    /// be. A driver runs only a little way ahead of a slow result while it is not.
    #[inline]
    fn is_next_pull_needed(&self) -> bool {
        false
    }

    /// Changes a run that is under way, or that has ended. A refused change changes nothing.
    ///
    /// # Errors
    /// [`Error::Unsupported`], unless the search overrides this.
    fn change(&mut self, change: Change<'_>) -> Result<()> {
        Err(Error::Unsupported {
            user: "this algorithm",
            what: change.refusal(),
        })
    }

    /// Takes back the oldest outstanding pull, if the guarantee can do without it, and returns
    /// whether it did. Its arm is paused, and it failed for a reason that has nothing to do with
    /// its reward. A pull that is not taken back holds up later results until the arm is resumed.
    fn withdraw(&mut self, pull: Pull) -> bool {
        let _ = pull;
        false
    }

    /// Whether each pull is one score on a [shared example](crate::paired), which its `slot`
    /// names. Drivers refuse a problem that disagrees.
    #[inline]
    fn shares_examples(&self) -> bool {
        false
    }

    /// Whether it compares arms by a [quantile](crate::Problem::quantile) when the problem says so.
    /// Drivers refuse such a problem otherwise.
    #[inline]
    fn judges_quantiles(&self) -> bool {
        false
    }

    /// Stops pulling and recommending `arms`, which are distinct, in play, and not all of those
    /// in play. Returns how many it took, from the first on: all, unless fewer end the search.
    ///
    /// It is also called on a search that is done, which takes none unless it can go on.
    fn retire(&mut self, arms: &[usize]) -> usize;

    /// Fills in a blank report.
    fn report(&self, report: &mut Report);

    /// Whether [`ask`](Self::ask) would say [`Step::Done`]. A study checks before each retry, so
    /// override this if a report is costly.
    fn is_done(&self) -> bool {
        let mut report = Report::default();
        self.report(&mut report);
        report.stop != StopReason::Running
    }

    /// Begins afresh, exactly as [`Algorithm::start`](super::Algorithm::start) would, reusing
    /// the buffers.
    ///
    /// # Errors
    /// As for `start`. The search is then good for nothing but another restart.
    fn restart(&mut self, setting: Setting, seed: u64) -> Result<()>;

    /// Checks state that was loaded from a file against the setting and the outstanding pulls.
    ///
    /// # Errors
    /// If the state is inconsistent in any way that could make a later call panic or hang.
    fn validate(&self, setting: Setting, outstanding: &[Pull]) -> Result<()>;
}

/// Checks that `search` answers the problem that was put, and not one that looks like it.
#[inline]
pub(crate) fn check_fit(search: &impl Search, setting: Setting) -> Result<()> {
    setting.check_sharing(search.shares_examples())?;
    let fits = setting.problem().quantile_level().is_none() || search.judges_quantiles();
    let doors = "`with_budget` or `with_confidence`";
    require_condition("a problem that is judged by a quantile", fits, doors)?;
    // Only the front doors take either.
    let fits = !setting.problem().is_in_cycles() || search.judges_quantiles();
    require_condition("a problem in cycles", fits, doors)
}

/// Checks the `values` that `arm` gave for the guardrails of `search`, and makes higher ones better.
pub(crate) fn check_guardrails(search: &impl Search, arm: usize, values: &mut [f64]) -> Result<()> {
    let (expected, found) = (search.guardrails().len() + 1, values.len() + 1);
    if expected != found {
        return Err(Error::WrongCount { expected, found });
    }
    for (value, Guardrail { problem, .. }) in values.iter_mut().zip(search.guardrails()) {
        *value = problem.orient_value(problem.domain().check(arm, *value)?);
    }
    Ok(())
}
