//! Whether a checkpoint is of the study that a program describes, and if not, how they differ.

use crate::algorithm::Algorithm;
use crate::confidence::RewardModel;
use crate::error::{Error, Result};
use crate::instance::Problem;
use crate::outcome::Question;
use crate::study::Study;
use crate::study::origin::require_same;

/// The fields in which algorithms keep a budget or a cap.
const LIMITS: [&str; 3] = ["limit", "budget", "max_pulls"];

impl<A: Algorithm> Study<A> {
    /// Checks that this saved study began as `fresh` does.
    pub(super) fn require_like(&self, fresh: &Self) -> Result<()> {
        let arms = fresh.problem.arms();
        if !self.counts_of_arms().contains(&arms) {
            let saved = format!("{} arms", self.problem.arms());
            require_same(saved, format!("{arms} arms"))?;
        }
        // Either promise is about the scores still to come, and the study goes on as it began.
        let problem = self.problem.with_arms(arms).with_promises_of(fresh.problem);
        require_each_same(facts(problem), facts(fresh.problem))?;
        require_same_fields(&format!("{problem:?}"), &format!("{:?}", fresh.problem))?;

        let is_unchanged = self.retired.is_empty() && self.origin.added_arms == 0;
        let same_aim = || require_each_same(self.aim(is_unchanged), fresh.aim(is_unchanged));
        match (&self.origin.settings, &fresh.origin.settings) {
            (Some(saved), Some(given)) if saved.release == given.release => {
                // The aim has the better words, where it shows the difference.
                require_same_fields(&saved.text, &given.text).or_else(|error| {
                    same_aim()?;
                    Err(error)
                })
            }
            _ => same_aim(),
        }
    }

    /// The settings that every algorithm reports. Changes to a study can move its delta.
    fn aim(&self, with_delta: bool) -> Vec<String> {
        let outcome = self.outcome();
        let report = outcome.report();
        let mut aim = vec![match report.question {
            Question::Best => "a search for the best".to_owned(),
            Question::CheapestWithin { margin } => {
                format!("a search for the cheapest within {margin:?}")
            }
            Question::BetterThan { value } => format!("a value to beat of {value:?}"),
            Question::BetterThanArm { control, margin } => {
                format!("arm {control} as the control, with a margin of {margin:?}")
            }
        }];
        if let Some(goal) = report.goal {
            aim.push(format!("a search for the top {}", goal.rank));
            aim.push(format!("an epsilon of {:?}", goal.epsilon));
            aim.extend(with_delta.then(|| format!("a delta of {:?}", goal.delta)));
        }
        aim
    }
}

fn facts(problem: Problem) -> Vec<String> {
    let either = |holds: bool, yes: &str, no: &str| if holds { yes } else { no }.to_owned();
    let limited = either(problem.is_clipped(), "clipped to the range", "in the range");
    vec![
        match problem.model() {
            None => "no reward model".to_owned(),
            Some(RewardModel::TwoValued { low, high }) => format!("rewards of {low:?} or {high:?}"),
            Some(RewardModel::Bounded { low, high }) => {
                format!("rewards {limited} from {low:?} to {high:?}")
            }
            Some(RewardModel::SubGaussian { sigma }) => format!("a sigma of {sigma:?}"),
            Some(RewardModel::Gaussian) => "normal rewards".to_owned(),
        },
        either(
            problem.is_minimizing(),
            "lower as better",
            "higher as better",
        ),
        either(
            problem.is_stationary(),
            "stationary arms",
            "arms that may drift",
        ),
        match problem.quantile_level() {
            Some(level) => format!("arms judged by their {level:?} quantile"),
            None => "arms judged by their means".to_owned(),
        },
        either(problem.is_in_cycles(), "cycles", "no cycles"),
        match problem.examples() {
            Some(count) if problem.has_fresh_examples() => format!("{count} fresh examples"),
            Some(count) => format!("a fixed set of {count} examples"),
            None => "no shared examples".to_owned(),
        },
    ]
}

fn require_each_same(saved: Vec<String>, given: Vec<String>) -> Result<()> {
    (saved.into_iter().zip(given)).try_for_each(|(saved, given)| require_same(saved, given))
}

/// Compares two `Debug` texts, which is all that is known of any algorithm's settings, and names
/// the first field in which they differ.
fn require_same_fields(saved: &str, given: &str) -> Result<()> {
    if saved == given {
        return Ok(());
    }
    // Of the fields that hold the first difference, the last to start is the innermost.
    let differing = saved.rmatch_indices(": ").find_map(|(colon, _)| {
        let (before, rest) = saved.split_at(colon + ": ".len());
        let (old, new) = (value_at(rest), value_at(given.strip_prefix(before)?));
        let mut words = saved[..colon].rsplit(|c: char| !c.is_alphanumeric() && c != '_');
        (old != new).then_some((words.next()?, old, new))
    });
    match differing {
        Some((name, old, new)) if LIMITS.contains(&name) => Err(Error::OtherStudy {
            saved: format!("an initial budget or cap of {}", plain(old)),
            given: plain(new).to_owned(),
            remedy: "open it with the initial one, and then `extend` it if the algorithm allows, \
                     or use another file for a new study",
        }),
        Some((name, old, new)) => {
            let saved = format!("{} set to {}", name.replace('_', " "), plain(old));
            require_same(saved, plain(new).to_owned())
        }
        None => require_same(format!("the settings {saved}"), given.to_owned()),
    }
}

/// The value that `text` starts with, up to the comma or the bracket that ends it.
fn value_at(text: &str) -> &str {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        depth < 0 || (depth == 0 && c == ',')
    });
    text[..end.unwrap_or(text.len())].trim_end()
}

fn plain(value: &str) -> &str {
    match value {
        "None" | "[]" => "none",
        _ => (value
            .strip_prefix("Some(")
            .and_then(|rest| rest.strip_suffix(')')))
        .unwrap_or(value),
    }
}
