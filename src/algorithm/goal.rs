//! What a front door is asked to do.

use crate::error::{
    Result, check_delta, check_epsilon, check_location, check_scale, check_top, require,
    require_condition,
};
use crate::instance::Setting;
use crate::outcome::{Constraints, Guarantee, Guardrail, Question, Scope};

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

    /// Checks the guardrails and the prices.
    pub(crate) fn check_constraints(
        &self,
        constraints: &Constraints,
        setting: Setting,
    ) -> Result<()> {
        let (arms, Constraints { guardrails, prices }) = (setting.arms(), constraints);
        let has_prices = matches!(self.question, Question::CheapestWithin { .. });
        let (subject, condition) = (
            "`cheapest_within`",
            "one price for each arm, and no other question",
        );
        require_condition(
            subject,
            prices.len() == if has_prices { arms } else { 0 },
            condition,
        )?;
        (prices.iter()).try_for_each(|&price| check_location("a price", price).map(drop))?;
        require_condition(
            "`top`",
            self.top == 1 || guardrails.is_empty(),
            "no guardrail",
        )?;
        for guardrail @ Guardrail {
            problem,
            bar,
            epsilon,
            ..
        } in guardrails
        {
            let (subject, own) = ("a guardrail", guardrail.setting(setting.problem())?);
            require_condition(
                subject,
                problem.arms() == arms,
                "as many arms as the main problem",
            )?;
            require_condition(
                subject,
                !bar.is_ranking(),
                "a bar: call `better_than` or `better_than_arm_by`",
            )?;
            bar.validate(arms)?;
            Guarantee::top(1, 0.5, *epsilon).check(own)?;
        }
        Ok(())
    }

    /// Checks everything but the limit. `costs` has the cost of a pull of each arm, or is empty.
    pub(crate) fn validate(&self, setting: Setting, costs: &[f64]) -> Result<()> {
        let arms = setting.arms();
        self.delta.map(check_delta).transpose()?;
        check_epsilon(self.epsilon)?;
        check_top(self.top, arms)?;
        self.question.validate(arms)?;
        let is_one_question = self.top == 1 || self.question == Question::Best;
        require_condition(
            "`top`",
            is_one_question,
            "no value or control to beat, and no prices",
        )?;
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
