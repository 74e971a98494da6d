//! The sentence that says what a run has proved, and no more.

use super::columns::NumberFormat;
use super::names::Names;
use super::{Guarantee, Outcome, Question, Scope, StopReason};

pub(super) fn verdict(outcome: &Outcome, names: Names<'_>) -> String {
    let pulls = match outcome.pulls() {
        1 => "1 pull".to_owned(),
        count => format!("{count} pulls"),
    };
    let pulls = match outcome.spent() {
        Some(spent) => format!(
            "{pulls} that cost {}",
            NumberFormat::fitting([spent].into_iter()).plain(spent)
        ),
        None => pulls,
    };
    let answer = Wording { outcome, names };
    let guarantee = outcome.guarantee();
    if outcome.is_exact() {
        let (rank, epsilon) = (outcome.report.top, guarantee.map(|promise| promise.epsilon));
        let claim = answer.claim(rank, epsilon.unwrap_or(0.0));
        let scope = answer.scope(Scope::TheseExamples);
        return format!("Exact after {pulls}: {claim} ({scope}).");
    }
    let Some(promise) = guarantee else {
        let (guess, state, advice) = (answer.guess(), state(outcome), advice(outcome));
        return format!("Best guess after {pulls}: {guess} ({state}not certified).{advice}");
    };
    let Guarantee { delta, .. } = promise;
    let claim = answer.claim(promise.rank, promise.epsilon);
    let scope = answer.scope(promise.scope);
    let basis = if outcome.is_heuristic() {
        ", heuristic: not proven"
    } else {
        ""
    };
    format!("Certified after {pulls}: {claim} (delta = {delta:?}{basis}; {scope}).")
}

/// The selected arms, in words.
struct Wording<'a> {
    outcome: &'a Outcome,
    names: Names<'a>,
}

impl Wording<'_> {
    fn guess(&self) -> String {
        let guess = match self.bar() {
            Some(bar) if self.outcome.report.top == 0 => format!("no arm is better than {bar}"),
            Some(bar) => format!("{} better than {bar}", self.subject()),
            None if self.outcome.report.top == 0 => "no arm".to_owned(),
            None => self.names.list(&self.outcome.selected()),
        };
        guess + &self.measure() + &self.guardrails()
    }

    fn claim(&self, rank: usize, epsilon: f64) -> String {
        let (selected, retired) = (self.outcome.report.top, self.outcome.retired_count());
        let remaining = self.outcome.problem.arms() - retired;
        let subject = self.subject();
        let claim = match (self.bar(), rank, epsilon > 0.0) {
            (None, ..) if selected == 0 => "no arm qualifies".to_owned(),
            (None, ..) if retired > 0 && remaining <= selected && self.guardrails().is_empty() => {
                return format!("{subject} all that is left, with {retired} retired");
            }
            (None, ..)
                if matches!(
                    self.outcome.report.question,
                    Question::CheapestWithin { .. }
                ) =>
            {
                let Question::CheapestWithin { margin } = self.outcome.report.question else {
                    return subject;
                };
                let slack = if epsilon > 0.0 {
                    format!(" plus {epsilon:?}")
                } else {
                    String::new()
                };
                format!(
                    "{subject} within {margin:?}{slack} of the best, and no cheaper arm is within {margin:?}"
                )
            }
            (None, 1, false) => format!("{subject} the best, or ties for it"),
            (None, 1, true) => format!("{subject} within {epsilon:?} of the best"),
            (None, _, false) => format!("{subject} in the top {rank}, or tied with it"),
            (None, _, true) => format!("{subject} within {epsilon:?} of the top {rank}"),
            (Some(bar), _, has_slack) => {
                let slack = has_slack.then(|| format!(" by more than {epsilon:?}"));
                let slack = slack.unwrap_or_default();
                match selected {
                    0 => format!("no arm is better than {bar}{slack}"),
                    _ => format!("{subject} better than {bar}, and no other arm is{slack}"),
                }
            }
        };
        let field = match retired {
            0 => String::new(),
            _ => format!(", leaving out {retired} retired"),
        };
        claim + &self.measure() + &self.guardrails() + &field
    }

    /// The selected arms, with their verb.
    fn subject(&self) -> String {
        let selected = self.outcome.selected();
        let verb = if selected.len() == 1 { "is" } else { "are" };
        format!("{} {verb}", self.names.list(&selected))
    }

    /// What an arm has to beat, unless it is the other arms.
    fn bar(&self) -> Option<String> {
        match self.outcome.report.question {
            Question::Best | Question::CheapestWithin { .. } => None,
            Question::BetterThan { value } => Some(format!("{value:?}")),
            Question::BetterThanArm { control, margin } => {
                let control = self.names.label(control);
                Some(match self.outcome.problem.orient_value(margin) {
                    0.0 => control,
                    offset @ 0.0.. => format!("{control} plus {offset:?}"),
                    offset => format!("{control} minus {:?}", -offset),
                })
            }
        }
    }

    /// Which arms the answer is among, if there are guardrails.
    fn guardrails(&self) -> String {
        let guardrails = &self.outcome.report.details.guardrails;
        let names: Vec<String> = guardrails
            .iter()
            .map(|it| it.guardrail.name.clone())
            .collect();
        let list = Names(&names).list(&(0..names.len()).collect::<Vec<usize>>());
        match guardrails.iter().any(|it| it.guardrail.epsilon > 0.0) {
            _ if guardrails.is_empty() => String::new(),
            true => format!(", among the arms that pass {list}, bar any that only just do"),
            false => format!(", among the arms that pass {list}"),
        }
    }

    /// How far the scores are known to be repeatable, if that was not promised.
    fn repeats(&self) -> String {
        let delta = self.outcome.report.goal.map_or(0.05, |goal| goal.delta);
        match self.outcome.report.details.repeats {
            None => String::new(),
            Some(0) => "; none was scored again, so any could differ on a rerun".to_owned(),
            Some(count) => {
                let percent = (-1e3 * (delta.ln() / count as f64).exp_m1()).ceil() / 10.0;
                format!(
                    "; {count} scored again agreed, so at most {percent}% of such reruns would differ, at delta = {delta:?}"
                )
            }
        }
    }

    /// What the arms are judged by, unless it is their plain means.
    fn measure(&self) -> String {
        let problem = self.outcome.problem;
        let clipping = problem.model().filter(|_| problem.is_clipped());
        let clipping = clipping.and_then(|model| model.range());
        let clipping = clipping.map(|(low, high)| format!(" clipped to {low:?}..{high:?}"));
        match (problem.quantile_level(), clipping.unwrap_or_default()) {
            (Some(0.5), clipping) => format!(", by the median{clipping}"),
            (Some(level), clipping) => format!(", by the {level:?} quantile{clipping}"),
            (None, clipping) if clipping.is_empty() => clipping,
            (None, clipping) => format!(", by the mean of rewards{clipping}"),
        }
    }

    fn scope(&self, scope: Scope) -> String {
        let examples = self.outcome.problem.examples().unwrap_or(0);
        match scope {
            Scope::Stationary => "assumes no drift".to_owned(),
            Scope::Drifting if self.outcome.compares_quantiles_in_blocks() => {
                "about the rewards so far, with any load in them; if that drifts, it proves only that \
                 the opposite does not hold at every quantile and time"
                    .to_owned()
            }
            Scope::Drifting if self.outcome.problem.is_in_cycles() => {
                "about the average of each whole cycle so far; allows drift that leaves the answer the same".to_owned()
            }
            Scope::Drifting => "about the run so far; allows drift that leaves the answer the same".to_owned(),
            Scope::TheseExamples => format!("about these scores on {examples} examples only{}", self.repeats()),
            Scope::ExpectedScores => format!("about the expected scores on these {examples} examples, since scores vary"),
            Scope::Population => "about the population that the examples come from".to_owned(),
        }
    }
}

/// Why there is no certificate, where that is not plain.
fn state(outcome: &Outcome) -> &'static str {
    match outcome.stop_reason() {
        _ if outcome.report.details.has_changed => "the effect changed during the run; ",
        _ if has_run_out(outcome) => "the fresh examples ran out; ",
        StopReason::Completed if outcome.retired_count() > 0 => "arms were retired; ",
        StopReason::Completed | StopReason::Certified => "",
        StopReason::Running => "still running; ",
        StopReason::PullCap => "reached the cap on pulls; ",
        StopReason::Deadline => "out of time; ",
        StopReason::Interrupted => "interrupted; ",
        StopReason::ModelRefuted => "the rewards break the declared model; ",
    }
}

/// Whether a certificate about a population was sought, and its examples were too few.
fn has_run_out(outcome: &Outcome) -> bool {
    let report = &outcome.report;
    report.stop == StopReason::Completed
        && report
            .goal
            .is_some_and(|goal| goal.scope == Scope::Population)
}

/// What the user can do about it.
fn advice(outcome: &Outcome) -> String {
    let report = &outcome.report;
    let has_no_slack = report.goal.is_some_and(|goal| goal.epsilon == 0.0);
    let guardrails = report.details.guardrails.iter();
    let has_quantile = (guardrails.map(|it| it.guardrail.problem))
        .chain([outcome.problem])
        .any(|problem| problem.quantile_level().is_some());
    let advice = match (report.stop, report.question) {
        (StopReason::ModelRefuted, _) => {
            " Declare `.clipped(low, high)`, `.bounded(low, high)` or `.quantile(level)` instead."
        }
        _ if report.details.has_changed && has_quantile => {
            " One stretch of it contradicts another. Start afresh once the effect has settled."
        }
        _ if report.details.has_changed => {
            " One stretch of it contradicts another. Start afresh once the effect has settled, or use \
             cycles if it recurs."
        }
        _ if has_run_out(outcome) => " Use more examples, or a wider epsilon.",
        _ if report.held_back > 0 => {
            let count = report.held_back;
            return format!(" Results held back by an outstanding ticket: {count}.");
        }
        (StopReason::PullCap, Question::Best) if has_no_slack => {
            " If the best arms may tie, set an epsilon."
        }
        (StopReason::PullCap, _) if has_no_slack => " If an arm may tie with it, set an epsilon.",
        _ => "",
    };
    advice.to_owned()
}
