//! The questions and the error budget against `docs/proofs/engine.md`, with evidence that proves
//! whatever a test tells it to.

mod answers;
mod budget;
mod certificates;
mod truth;

use super::Answer;
use crate::algorithm::{Change, Goal};
use crate::engine::{Belief, Claim, Evidence, Family, Roster, Scale};
use crate::instance::Problem;
use crate::outcome::{Constraints, Guardrail, Question};

const DELTA: f64 = 0.1;

// With these, some means and gaps fall on each side of every bar and lead, and some right on it.
const LEVELS: [f64; 3] = [1.0, 3.0, 8.0];
const EPSILON: f64 = 3.0;
const VALUE: Question = Question::BetterThan { value: 1.0 };
const CHEAPEST: Question = Question::CheapestWithin { margin: 2.0 };
const PRICES: [f64; 4] = [2.0, 1.0, 3.0, 1.0];

const fn control(margin: f64) -> Question {
    Question::BetterThanArm { control: 0, margin }
}

#[derive(Clone, Copy, Debug)]
struct Case {
    question: Question,
    top: usize,
    arms: usize,
    guardrails: &'static [Question],
}

const CASES: [Case; 12] = [
    Case::new(Question::Best, 4, &[]),
    Case {
        top: 2,
        ..Case::new(Question::Best, 5, &[])
    },
    Case::new(VALUE, 3, &[]),
    Case::new(control(2.0), 4, &[]),
    Case::new(VALUE, 2, &[control(-2.0), VALUE]),
    Case::new(control(2.0), 3, &[VALUE]),
    Case::new(Question::Best, 3, &[control(-2.0)]),
    Case::new(Question::Best, 2, &[VALUE, control(-2.0)]),
    Case::new(CHEAPEST, 4, &[]),
    Case::new(CHEAPEST, 3, &[VALUE]),
    Case::new(CHEAPEST, 2, &[VALUE, VALUE]),
    Case::new(Question::Best, 2, &[]),
];

impl Case {
    const fn new(question: Question, arms: usize, guardrails: &'static [Question]) -> Self {
        Self {
            question,
            top: 1,
            arms,
            guardrails,
        }
    }

    fn metrics(self) -> usize {
        1 + self.guardrails.len()
    }

    fn prices(self) -> &'static [f64] {
        match self.question {
            CHEAPEST => &PRICES[..self.arms],
            _ => &[],
        }
    }

    /// Whether it asks for one arm under guardrails or prices, and so splits its grants.
    fn is_split(self) -> bool {
        self.question.is_ranking() && self.metrics() + self.prices().len() > 1
    }

    /// A study that has begun. Its guardrails are minimised, so their values are negated.
    fn roster(self, delta: Option<f64>) -> Roster {
        let problem = Problem::gaussian(self.arms);
        let guardrail = |&bar: &Question| -> Guardrail {
            let guardrail = Guardrail::new("cost", problem.minimize()).epsilon(EPSILON);
            match bar {
                Question::BetterThan { value } => guardrail.better_than(-value),
                _ => Guardrail { bar, ..guardrail },
            }
        };
        let constraints = Constraints {
            guardrails: self.guardrails.iter().map(guardrail).collect(),
            prices: self.prices().to_vec(),
        };
        let goal = Goal {
            question: self.question,
            top: self.top,
            epsilon: EPSILON,
            ..Goal::new(delta, 1_000)
        };
        let setting = problem.setting().unwrap();
        let mut roster = Roster::new(goal, &[], constraints, setting);
        roster.reset(setting, 0).unwrap();
        roster.pay(0, 1);
        roster
    }

    /// The study before and after its last arm joins.
    fn growing(self) -> [Roster; 2] {
        let arms = self.arms - 1;
        let before = Self { arms, ..self }.roster(Some(DELTA));
        let change = match self.prices().get(arms..) {
            Some(prices) => Change::AddPricedArms { costs: &[], prices },
            None => Change::AddArms(1),
        };
        let mut after = before.clone();
        after.change(change, |_| Ok(())).unwrap();
        [before, after]
    }
}

/// Evidence about one metric.
#[derive(Clone, Copy)]
struct Mock<'a> {
    metric: usize,
    estimates: &'a [f64],
    proves: &'a dyn Fn(usize, &Claim, &Family<'_>) -> bool,
    is_contradicted: bool,
    places: &'a [Option<bool>],
}

impl<'a> Mock<'a> {
    fn all(
        estimates: impl IntoIterator<Item = &'a [f64]>,
        proves: &'a dyn Fn(usize, &Claim, &Family<'_>) -> bool,
    ) -> Vec<Self> {
        let mock = |(metric, estimates)| Self {
            metric,
            estimates,
            proves,
            is_contradicted: false,
            places: &[],
        };
        estimates.into_iter().enumerate().map(mock).collect()
    }
}

impl Evidence for Mock<'_> {
    fn shortfall(&mut self, claim: &Claim, family: &Family<'_>) -> f64 {
        match (self.proves)(self.metric, claim, family) {
            true => 0.0,
            false => f64::MIN_POSITIVE,
        }
    }

    /// No certificate may rest on this.
    fn presume(&self, _: &Claim, _: &Family<'_>) -> Option<f64> {
        Some(0.0)
    }

    fn scale(&self) -> Scale {
        Scale::default()
    }

    fn belief(&self, arm: usize) -> Belief {
        Belief {
            count: 1.0,
            mean: self.estimates[arm],
            variance: 1.0,
            error: 1.0,
            is_silent: false,
        }
    }

    fn merit(&self, arm: usize) -> f64 {
        self.estimates[arm]
    }

    fn contradicts(&self, _: &Claim, _: f64, _: usize) -> bool {
        self.is_contradicted
    }

    fn place(&self, arm: usize) -> Option<bool> {
        self.places.get(arm).copied().flatten()
    }
}

/// The arms that are selected, in order, and whether they are certified.
fn review(roster: &Roster, metrics: &mut [Mock<'_>]) -> (Vec<usize>, bool) {
    let mut answer = Answer::default();
    let is_certified = answer.review(roster, metrics);
    answer.selected.sort_unstable();
    (answer.selected, is_certified)
}
