//! An outcome as plain data, for any serde format.

use super::report::Details;
use super::{Guarantee, Outcome, Question, Standing, StopReason};
use crate::error::{Result, check_top, require_intact};
use crate::evidence::version_2::OldRecord;
use crate::evidence::{History, Record};
use crate::instance::Problem;
use crate::stats::Summary;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

/// Every number is finite, because JSON has no others.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Outcome")]
struct OutcomeData<Q = Question, R = Record, D = Details> {
    /// For a reader. Loading works it out again.
    verdict: String,
    selected: Vec<usize>,
    stop_reason: StopReason,
    question: Q,
    /// What a certificate promises, whether or not there is one.
    goal: Option<Guarantee>,
    heuristic: bool,
    exact: bool,
    held_back: u64,
    problem: Problem,
    arms: Vec<ArmData>,
    record: R,
    #[serde(default)]
    details: D,
}

/// A format without field names has to read what release 0.2 wrote, so the layout stays that of
/// 0.2, and whatever is newer travels in a variant that 0.2 lacked.
type BinaryData = OutcomeData<BinaryQuestion, OldRecord, ()>;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Question")]
enum BinaryQuestion {
    Best,
    BetterThan { value: f64 },
    BetterThanArm { control: usize, margin: f64 },
    Version3(Box<(Question, Record, Details)>),
}

impl BinaryQuestion {
    fn unpack(self, old: OldRecord, arms: usize) -> Result<(Question, Record, Details)> {
        let question = match self {
            Self::Best => Question::Best,
            Self::BetterThan { value } => Question::BetterThan { value },
            Self::BetterThanArm { control, margin } => Question::BetterThanArm { control, margin },
            Self::Version3(parts) => return Ok(*parts),
        };
        Ok((question, old.migrate(arms)?, Details::default()))
    }
}

impl<Q, R, D> OutcomeData<Q, R, D> {
    /// The same data in another layout.
    fn map<A, B, C>(
        self,
        convert: impl FnOnce(Q, R, D, usize) -> Result<(A, B, C)>,
    ) -> Result<OutcomeData<A, B, C>> {
        let (question, record, details) =
            convert(self.question, self.record, self.details, self.arms.len())?;
        Ok(OutcomeData {
            verdict: self.verdict,
            selected: self.selected,
            stop_reason: self.stop_reason,
            question,
            goal: self.goal,
            heuristic: self.heuristic,
            exact: self.exact,
            held_back: self.held_back,
            problem: self.problem,
            arms: self.arms,
            record,
            details,
        })
    }
}

/// In the user's units and sign.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Arm")]
struct ArmData {
    name: Option<String>,
    /// From 1.
    rank: usize,
    retired: bool,
    rewards: Summary,
    /// The adjusted mean or the quantile, where the run has one.
    estimate: Option<f64>,
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let report = &self.report;
        let mut ranks = vec![0; self.problem.arms()];
        for (place, arm) in self.ranking().into_iter().enumerate() {
            ranks[arm] = place + 1;
        }
        let arm_data = |(arm, standing): (usize, &Standing)| -> ArmData {
            ArmData {
                name: self.names.get(arm).cloned(),
                rank: ranks[arm],
                retired: standing.is_retired(),
                rewards: self.problem.orient(standing.rewards),
                estimate: self.estimate(arm).filter(|_| !report.estimates.is_empty()),
            }
        };
        let data = OutcomeData {
            verdict: self.table().verdict(),
            selected: self.selected(),
            stop_reason: report.stop,
            question: report.question,
            goal: self.goal(),
            heuristic: report.heuristic,
            exact: report.is_exact,
            held_back: report.held_back,
            problem: self.problem,
            arms: report.standings.iter().enumerate().map(arm_data).collect(),
            record: report.record.clone(),
            details: report.details.clone(),
        };
        if serializer.is_human_readable() {
            let data =
                data.map(|question, record, details, _| Ok((question, record, Some(details))));
            return data.map_err(ser::Error::custom)?.serialize(serializer);
        }
        let data: Result<BinaryData> = data.map(|question, record, details, _| {
            let packed = BinaryQuestion::Version3(Box::new((question, record, details)));
            Ok((packed, OldRecord::default(), ()))
        });
        data.map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Outcome {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let data = if deserializer.is_human_readable() {
            let data = OutcomeData::<_, OldRecord<History>, Option<_>>::deserialize(deserializer)?;
            data.map(|question, record, details, arms| {
                let mut record = record.migrate(arms)?;
                // Release 0.2 wrote no details.
                if details.is_none() {
                    record.history.mark_as_inherited();
                }
                Ok((question, record, details.unwrap_or_default()))
            })
        } else {
            let data = BinaryData::deserialize(deserializer)?;
            data.map(|question, record, (), arms| question.unpack(record, arms))
        };
        data.and_then(OutcomeData::into_outcome)
            .map_err(de::Error::custom)
    }
}

impl OutcomeData {
    fn into_outcome(self) -> Result<Outcome> {
        self.validate()?;
        let Self { problem, arms, .. } = self;
        let count = arms.len() as f64;
        let standing = |arm: &ArmData| -> Standing {
            Standing {
                rewards: problem.orient(arm.rewards),
                merit: match arm.retired {
                    true => Standing::RETIRED,
                    false => count - arm.rank as f64,
                },
            }
        };
        let estimate = |arm: &ArmData| -> f64 {
            (arm.estimate).map_or(f64::NAN, |estimate| problem.orient_value(estimate))
        };
        let mut outcome = Outcome::new(problem, 0, |report| {
            report.standings.extend(arms.iter().map(standing));
            if arms.iter().any(|arm| arm.estimate.is_some()) {
                report.estimates.extend(arms.iter().map(estimate));
            }
            (report.top, report.question) = (self.selected.len(), self.question);
            (report.stop, report.goal) = (self.stop_reason, self.goal);
            (report.heuristic, report.is_exact) = (self.heuristic, self.exact);
            (report.held_back, report.record) = (self.held_back, self.record);
            report.details = self.details;
        });
        outcome.names = arms.into_iter().map_while(|arm| arm.name).collect();
        let agrees = outcome.selected() == self.selected;
        require_intact(agrees, "the selected arms do not rank first").map(|()| outcome)
    }

    fn validate(&self) -> Result<()> {
        let arms = self.problem.setting()?.arms();
        require_intact(self.arms.len() == arms, "some arms are missing or extra")?;
        let mut ranks: Vec<usize> = self.arms.iter().map(|arm| arm.rank).collect();
        ranks.sort_unstable();
        require_intact(ranks.into_iter().eq(1..=arms), "the ranks are impossible")?;
        for arm in &self.arms {
            let is_finite = arm.estimate.is_none_or(f64::is_finite);
            require_intact(is_finite, "an estimate is not a number")?;
            if let Some(model) = self.problem.model() {
                model.check_summary(&arm.rewards)?;
            }
        }
        self.question.validate(arms)?;
        let Details {
            costs,
            prices,
            guardrails,
            ..
        } = &self.details;
        if self.question.is_ranking() && guardrails.is_empty() {
            check_top(self.selected.len(), arms)?;
        }
        let fits = [costs.len(), prices.len()]
            .iter()
            .all(|length| [0, arms].contains(length))
            && guardrails.iter().all(|it| it.estimates.len() == arms);
        require_intact(fits, "some arms' costs or guardrails are missing")?;
        if let Some(goal) = self.goal {
            require_intact(goal.question == self.question, "there are two questions")?;
            goal.validate(arms)?;
        }
        self.record.validate(arms)
    }
}
