//! The kinds of evidence and the questions of the conformance suite, with their right answers.

use crate::harness::{normal, sorted};
use crate::support::rng;
use bestarm::Scope;
use bestarm::prelude::*;

/// The arms that a study starts with. One more may join.
pub const ARMS: usize = 4;
pub const PRICES: [f64; ARMS + 1] = [2.0, 9.0, 1.0, 5.0, 7.0];
pub const EPSILON: f64 = 0.15;
pub const MARGIN: f64 = 0.3;
pub const CONTROL: usize = 0;
const VALUE: f64 = 0.4;
const UNSAFE_ARM: usize = 1;

/// The pulls of a cycle.
pub const CYCLE: u64 = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    /// The rewards have no model.
    Undeclared,
    Binary,
    Bounded,
    Subgaussian,
    Gaussian,
    Stationary,
    Quantile,
    /// Few examples for each arm, which are scored in another way than many.
    SmallTable,
    RepeatableTable,
    /// The scores repeat, and nobody has promised it.
    CheckedTable,
    RandomScores,
    FreshExamples,
    Cycles,
}
use Evidence::*;

pub const EVIDENCE: [Evidence; 13] = [
    Undeclared,
    Binary,
    Bounded,
    Subgaussian,
    Gaussian,
    Stationary,
    Quantile,
    SmallTable,
    RepeatableTable,
    CheckedTable,
    RandomScores,
    FreshExamples,
    Cycles,
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    Best,
    /// The two best arms tie.
    Epsilon,
    Top,
    Value,
    Control,
    Guarded,
    GuardedValue,
    GuardedTop,
    Cheapest,
}
use Question::*;

pub const QUESTIONS: [Question; 9] = [
    Best,
    Epsilon,
    Top,
    Value,
    Control,
    Guarded,
    GuardedValue,
    GuardedTop,
    Cheapest,
];

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub evidence: Evidence,
    pub question: Question,
    /// Whether every reward is mirrored, and lower is better.
    pub minimizes: bool,
    pub seed: u64,
}

/// Evaluates `$body` with `$asked` bound to a door or a monitor that asks the question of `$case`.
macro_rules! asking {
    ($case:expr, $asker:expr, |$asked:ident| $body:expr) => {{
        use $crate::cases::{ARMS, CONTROL, MARGIN, PRICES, Question::*};
        let plain = match $case.question {
            Top | GuardedTop => $asker.top(2),
            Value | GuardedValue => $asker.better_than($case.value()),
            Control => $asker.better_than_arm_by(CONTROL, MARGIN),
            Best | Epsilon | Guarded | Cheapest => $asker,
        };
        if $case.is_guarded() || $case.question == Cheapest {
            let $asked = match $case.question {
                Cheapest => plain.cheapest_within(MARGIN, &PRICES[..ARMS]),
                _ => plain.subject_to($case.guardrail()),
            };
            $body
        } else {
            let $asked = plain;
            $body
        }
    }};
}
pub(crate) use asking;

/// A number from 0 to 1 that looks random, and is quicker to get than a generator.
fn uniform(key: u64) -> f64 {
    let mixed = (key ^ key >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (mixed >> 11) as f64 / (1_u64 << 53) as f64
}

impl Case {
    pub fn problem(self) -> Problem {
        let bounded = Problem::bounded(ARMS, 0.0, 1.0);
        let table = bounded.shared_examples(3_000);
        let problem = match self.evidence {
            Undeclared => Problem::new(ARMS),
            Binary => Problem::binary(ARMS),
            Bounded => bounded,
            Subgaussian => Problem::subgaussian(ARMS, 0.1),
            Gaussian => Problem::gaussian(ARMS),
            Stationary => bounded.stationary(),
            Quantile => Problem::new(ARMS).quantile(0.5),
            SmallTable => bounded.shared_examples(150).repeatable(),
            RepeatableTable => table.repeatable(),
            CheckedTable | RandomScores => table,
            FreshExamples => table.fresh_examples(),
            Cycles => bounded.in_cycles(),
        };
        if self.minimizes {
            problem.minimize()
        } else {
            problem
        }
    }

    /// What a certificate has to be about.
    pub fn scope(self) -> Scope {
        match self.evidence {
            Stationary => Scope::Stationary,
            SmallTable | RepeatableTable | CheckedTable => Scope::TheseExamples,
            RandomScores => Scope::ExpectedScores,
            FreshExamples => Scope::Population,
            _ => Scope::Drifting,
        }
    }

    /// Enough pulls for the estimates to be right.
    pub fn budget(self) -> u64 {
        if self.evidence == Binary { 1_500 } else { 300 }
    }

    pub fn is_guarded(self) -> bool {
        matches!(self.question, Guarded | GuardedValue | GuardedTop)
    }

    pub fn guardrail(self) -> Guardrail {
        Guardrail::new("refunds", Problem::binary(ARMS).minimize()).better_than(0.5)
    }

    pub fn epsilon(self) -> f64 {
        if self.question == Epsilon {
            EPSILON
        } else {
            0.0
        }
    }

    pub fn value(self) -> f64 {
        self.mirrored(VALUE)
    }

    fn mirrored(self, reward: f64) -> f64 {
        if self.minimizes { 1.0 - reward } else { reward }
    }

    /// The mean and the median of an arm, before any mirroring.
    fn quality(self, arm: usize) -> f64 {
        [
            0.3,
            0.7,
            0.1,
            if self.question == Epsilon { 0.7 } else { 0.5 },
            0.9,
        ][arm]
    }

    /// The main reward of the pull of this `number`, and then the guardrail's if there is one.
    pub fn rewards(self, arm: usize, example: Option<usize>, number: u64) -> Vec<f64> {
        let place = example.map_or(number, |it| it as u64);
        let moment = if self.evidence == RandomScores {
            number
        } else {
            place
        };
        let key = self.seed << 40 | moment << 8 | (arm as u64) << 2;
        let (quality, luck) = (self.quality(arm), uniform(key));
        let main = match self.evidence {
            Binary => f64::from(luck < quality),
            Gaussian => quality + 0.05 * normal(&mut rng(key)),
            // Half of the noise is common to the arms: the example's, or the day's.
            _ if example.is_some() => quality + 0.1 * (luck + uniform(!place) - 1.0),
            Cycles => quality + 0.1 * (luck + (number % CYCLE) as f64 / CYCLE as f64 - 1.0),
            _ => quality + 0.2 * (luck - 0.5),
        };
        let mut rewards = vec![self.mirrored(main)];
        if self.is_guarded() {
            let chance = if arm == UNSAFE_ARM { 0.95 } else { 0.05 };
            rewards.push(f64::from(uniform(key | 1) < chance));
        }
        rewards
    }

    pub fn answer(self, ticket: Ticket) -> Vec<f64> {
        self.rewards(ticket.arm(), ticket.example(), ticket.number())
    }

    /// The arms of a right answer among these `arms`, best first. With an epsilon, any one will do.
    pub fn right(self, arms: &[usize]) -> Vec<usize> {
        let mut arms = arms.to_vec();
        arms.retain(|&arm| !self.is_guarded() || arm != UNSAFE_ARM);
        arms.sort_by(|&a, &b| self.quality(b).total_cmp(&self.quality(a)));
        let above =
            |bar: f64| Vec::from_iter(arms.iter().copied().filter(|&arm| self.quality(arm) > bar));
        let best = self.quality(arms[0]);
        match self.question {
            Best | Guarded => arms[..1].to_vec(),
            Epsilon => above(best - EPSILON),
            Top | GuardedTop => arms[..2].to_vec(),
            Value | GuardedValue => above(VALUE),
            Control => above(self.quality(CONTROL) + MARGIN),
            Cheapest => {
                let good = above(best - MARGIN).into_iter();
                Vec::from_iter(good.min_by(|&a, &b| PRICES[a].total_cmp(&PRICES[b])))
            }
        }
    }

    pub fn is_right(self, selected: &[usize], arms: &[usize]) -> bool {
        let right = self.right(arms);
        match self.question {
            Epsilon => selected.len() == 1 && right.contains(&selected[0]),
            _ => sorted(selected.to_vec()) == sorted(right),
        }
    }
}

/// A case as an instance, for `run`.
pub struct Simulation(pub Case, pub u64);

impl Instance for Simulation {
    fn problem(&self) -> Problem {
        self.0.problem()
    }

    fn has_guardrails(&self) -> bool {
        self.0.is_guarded()
    }

    fn pull<R: rand::Rng + ?Sized>(&mut self, arm: usize, rng: &mut R) -> bestarm::Result<f64> {
        self.pull_guarded(arm, None, &mut Vec::new(), rng)
    }

    fn score(&mut self, arm: usize, example: usize) -> bestarm::Result<f64> {
        self.pull_guarded(arm, Some(example), &mut Vec::new(), &mut rng(0))
    }

    fn pull_guarded<R: rand::Rng + ?Sized>(
        &mut self,
        arm: usize,
        example: Option<usize>,
        guardrails: &mut Vec<f64>,
        _: &mut R,
    ) -> bestarm::Result<f64> {
        self.1 += 1;
        let rewards = self.0.rewards(arm, example, self.1);
        guardrails.extend(&rewards[1..]);
        Ok(rewards[0])
    }
}
