//! What a front door is asked to do.

use crate::error::{
    Result, check_arm, check_delta, check_epsilon, check_location, check_scale, check_top, require,
    require_condition,
};
use crate::instance::Setting;
use crate::outcome::{Guarantee, Question, Scope};

/// The configuration of either front door.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Goal {
    pub question: Question,
    /// How many arms [`Question::Best`] asks for.
    pub top: usize,
    /// The chance of a wrong certificate. A run on a budget has none, and certifies nothing.
    pub delta: Option<f64>,
    pub epsilon: f64,
    /// The budget or the cap: in pulls, or in what they cost if the arms have costs.
    pub limit: u64,
    /// The least share of the pulls that every available arm gets.
    pub least_share: f64,
}

impl Goal {
    /// The best arm.
    pub(crate) fn new(delta: Option<f64>, limit: u64) -> Self {
        Self {
            question: Question::Best,
            top: 1,
            delta,
            epsilon: 0.0,
            limit,
            least_share: 0.0,
        }
    }

    /// What a certificate about `scope` promises, unless the run is on a budget.
    pub(crate) fn guarantee(&self, scope: Scope) -> Option<Guarantee> {
        self.delta.map(|delta| Guarantee {
            question: self.question,
            scope,
            ..Guarantee::top(self.top, delta, self.epsilon)
        })
    }

    /// As [`Self::validate`], for a new run: it also refuses a certificate that would say nothing,
    /// which an older saved study may be working towards.
    pub(crate) fn check(&self, setting: Setting, costs: &[f64]) -> Result<()> {
        self.validate(setting, costs)?;
        let guarantee = self.guarantee(Scope::default());
        guarantee.map_or(Ok(()), |guarantee| guarantee.check(setting))
    }

    /// Checks everything but the limit. `costs` has the cost of a pull of each arm, or is empty.
    pub(crate) fn validate(&self, setting: Setting, costs: &[f64]) -> Result<()> {
        let arms = setting.arms();
        self.delta.map(check_delta).transpose()?;
        check_epsilon(self.epsilon)?;
        check_top(self.top, arms)?;
        match self.question {
            Question::Best => {}
            Question::BetterThan { value } => drop(check_location("the value to beat", value)?),
            Question::BetterThanArm { control, margin } => {
                check_arm(control, arms)?;
                check_location("the margin", margin)?;
            }
        }
        let is_one_question = self.top == 1 || self.question == Question::Best;
        require_condition("`top`", is_one_question, "no value or control to beat")?;
        let holds = (0.0..=1.0 / arms as f64).contains(&self.least_share);
        require(
            "the least share",
            self.least_share,
            holds,
            "from 0 to an even share",
        )?;
        let is_priced = costs.is_empty() || costs.len() == arms;
        require_condition("`costs`", is_priced, "one cost for each arm")?;
        (costs.iter()).try_for_each(|&cost| check_scale("the cost of a pull", cost).map(drop))
    }
}
