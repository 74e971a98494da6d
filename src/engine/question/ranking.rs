//! An answer, as an outcome shows it.

use super::{Answer, Fate};
use crate::algorithm::Report;
use crate::engine::{Evidence, Roster};
use crate::outcome::{GuardrailReport, StopReason};

impl Answer {
    /// Ranks the arms in play: the `selected`, then any control, and then the others, each group by the
    /// `estimate` of the main metric. That is in standard units, and NaN for an arm without rewards.
    pub(crate) fn report<E: Evidence>(
        &self,
        roster: &Roster,
        metrics: &[E],
        estimate: impl Fn(&E, usize) -> f64,
        selected: &[usize],
        report: &mut Report,
    ) {
        let figures = |evidence: &'_ E, into: &mut Vec<f64>| {
            let scale = evidence.scale();
            into.extend((0..roster.arms()).map(|arm| scale.reward(estimate(evidence, arm))));
        };
        figures(&metrics[0], &mut report.estimates);
        let merit = |arm: usize| -> f64 { estimate(&metrics[0], arm).max(f64::MIN / 4.0) };
        let mut highest = f64::MIN;
        for arm in roster.in_play() {
            report.standings[arm].merit = merit(arm);
            highest = highest.max(merit(arm));
        }
        if let Some(control) = roster.goal.question.control() {
            highest = highest.next_up();
            report.standings[control].merit = highest;
        }
        // With nothing to go by, the rewards of an unfinished block decide.
        let is_blind = highest == f64::MIN / 4.0
            && self.fates.is_empty()
            && report.stop != StopReason::Certified;
        let weakest = selected
            .iter()
            .map(|&arm| merit(arm))
            .fold(f64::MAX, f64::min);
        for &arm in selected.iter().filter(|_| !is_blind) {
            report.standings[arm].merit = highest.next_up() + (merit(arm) - weakest);
        }
        report.top = selected.len();
        report.details.has_changed = self.has_changed;
        report.details.proves_pairs =
            roster.goal.top > 1 && selected.iter().all(|&arm| metrics[0].place(arm).is_none());

        for (metric, (guardrail, evidence)) in
            (1..).zip(roster.constraints.guardrails.iter().zip(&metrics[1..]))
        {
            let mut estimates = Vec::new();
            figures(evidence, &mut estimates);
            let having = |fate: Fate| -> Vec<usize> {
                (0..self.fates.len())
                    .filter(|&arm| self.fates[arm] == fate)
                    .collect()
            };
            report.details.guardrails.push(GuardrailReport {
                guardrail: guardrail.clone(),
                estimates: (estimates.into_iter())
                    .map(|it| it.is_finite().then(|| guardrail.problem.orient_value(it)))
                    .collect(),
                failing: having(Fate::Fails(metric)),
                doubtful: having(Fate::SeemsToFail(metric)),
            });
        }
    }
}
