//! What a certificate has to prove, and which arms it still waits for.

use super::field::Field;
use crate::error::{Result, require_intact};
use crate::outcome::Question;
use crate::record::{Precedence, RESERVE, odds_after_changes};
use std::collections::{BTreeMap, BTreeSet};

/// What has been proved. A claim stays proved, whatever rewards come later.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Claims {
    /// The number of arms at the start.
    first: usize,
    /// Whether the pairs have had to be proved anew, from the reserve.
    is_reopened: bool,
    /// Of each pair, the first arm is less than epsilon behind the second.
    pairs: BTreeSet<(usize, usize)>,
    /// Whether each of these arms beats the value or the control.
    beats_bar: BTreeMap<usize, bool>,
    /// The certified answer.
    answer: Option<BTreeSet<usize>>,
    #[cfg_attr(feature = "serde", serde(skip))]
    duel: Precedence,
}

impl Claims {
    pub(super) fn new(arms: usize) -> Self {
        Self {
            first: arms,
            ..Self::default()
        }
    }

    pub(super) fn answer(&self) -> Option<&BTreeSet<usize>> {
        self.answer.as_ref()
    }

    pub(super) fn beats_bar(&self, arm: usize) -> Option<bool> {
        self.beats_bar.get(&arm).copied()
    }

    /// Takes in that arms have joined.
    pub(super) fn reopen(&mut self) {
        (self.is_reopened, self.answer) = (true, None);
        self.pairs.clear();
    }

    /// Takes in that `arms` have left. An answer without them is right for the others too.
    pub(super) fn retire(&mut self, arms: &[usize]) {
        if (self.answer()).is_none_or(|answer| arms.iter().any(|arm| answer.contains(arm))) {
            self.reopen();
        }
    }

    /// Proves what it can, and returns the available arms that more pulls are needed of.
    pub(super) fn review(&mut self, field: &Field, delta: f64) -> Vec<usize> {
        if field.goal.question != Question::Best {
            return self.review_bar(field, delta);
        }
        let mut ranking = field.ranking(&field.estimates());
        let in_doubt = self.in_doubt(field, &ranking, delta);
        if in_doubt.is_empty() {
            self.answer = Some(ranking[..field.goal.top].iter().copied().collect());
        }
        if in_doubt.iter().all(|&arm| field.is_available(arm)) {
            return in_doubt;
        }
        // During a pause, the other arms settle what they can among themselves.
        ranking.retain(|&arm| field.is_available(arm));
        self.in_doubt(field, &ranking, delta)
    }

    /// The arms of the pairs, of one of the top of `ranking` and one of the rest, that are unproved.
    fn in_doubt(&mut self, field: &Field, ranking: &[usize], delta: f64) -> Vec<usize> {
        let (top, epsilon) = (field.goal.top, field.goal.epsilon);
        let odds = if self.is_reopened {
            odds_after_changes(self.first, field.entries.len(), delta)
        } else {
            top as f64 * (self.first - top) as f64 / ((1.0 - RESERVE) * delta)
        };
        let mut holds = |leader: usize, rival: usize| -> bool {
            let pair = (leader, rival);
            self.pairs.contains(&pair)
                || self.duel.load(&field.samples, leader, rival).proves(
                    field.setting,
                    -epsilon,
                    odds,
                ) && self.pairs.insert(pair)
        };
        // Trying the closest opponent first settles most arms with one test.
        let (leaders, rivals) = ranking.split_at(top.min(ranking.len()));
        let (mut is_doubted, mut doubted_rivals) = (vec![false; leaders.len()], Vec::new());
        for &rival in rivals {
            if let Some(place) = leaders.iter().rposition(|&leader| !holds(leader, rival)) {
                is_doubted[place] = true;
                doubted_rivals.push(rival);
            }
        }
        let doubted_leaders =
            leaders
                .iter()
                .zip(is_doubted)
                .rev()
                .filter(|&(&leader, is_doubted)| {
                    is_doubted || !doubted_rivals.iter().all(|&rival| holds(leader, rival))
                });
        let mut in_doubt: Vec<usize> = doubted_leaders.map(|(&leader, _)| leader).collect();
        in_doubt.append(&mut doubted_rivals);
        in_doubt
    }

    fn review_bar(&mut self, field: &Field, delta: f64) -> Vec<usize> {
        let (control, mut in_doubt) = (field.control(), Vec::new());
        for arm in field.in_play().filter(|&arm| Some(arm) != control) {
            match self
                .beats_bar(arm)
                .or_else(|| self.decide(field, arm, delta))
            {
                Some(beats) => drop(self.beats_bar.insert(arm, beats)),
                None => in_doubt.push(arm),
            }
        }
        if in_doubt.is_empty() {
            let winners = field
                .in_play()
                .filter(|&arm| self.beats_bar(arm) == Some(true));
            self.answer = Some(winners.collect());
        }
        in_doubt.retain(|&arm| field.is_available(arm));
        match control {
            Some(control) if !field.is_available(control) => in_doubt.clear(),
            Some(control) if !in_doubt.is_empty() => in_doubt.insert(0, control),
            _ => {}
        }
        in_doubt
    }

    /// Whether `arm` beats the value or the control, if either answer is proved.
    fn decide(&mut self, field: &Field, arm: usize, delta: f64) -> Option<bool> {
        let Field {
            setting, samples, ..
        } = field;
        let odds = if arm < self.first {
            (self.first - field.control().iter().len()) as f64 / ((1.0 - RESERVE) * delta)
        } else {
            (arm as f64 * (arm + 1) as f64) / (self.first as f64 * RESERVE * delta)
        };
        match field.goal.question {
            Question::BetterThanArm { control, margin } => {
                let mut leads = |leader: usize, rival: usize, lead: f64| -> bool {
                    self.duel
                        .load(samples, leader, rival)
                        .proves(*setting, lead, odds)
                };
                let beats = leads(arm, control, margin);
                (beats || leads(control, arm, -margin - field.goal.epsilon)).then_some(beats)
            }
            _ => {
                let (bar, interval) = (field.bar(&[])?, samples.interval(*setting, arm, odds));
                let beats = interval.low > bar;
                (beats || interval.high <= bar + field.goal.epsilon).then_some(beats)
            }
        }
    }

    pub(super) fn validate(&self, field: &Field) -> Result<()> {
        let is_answer = |answer: &BTreeSet<usize>| -> bool {
            answer
                .iter()
                .all(|&arm| field.is_in_play(arm) && Some(arm) != field.control())
                && (field.goal.question != Question::Best || answer.len() == field.goal.top)
                && field.goal.delta.is_some()
        };
        let possible = (field.goal.top..=field.entries.len()).contains(&self.first)
            && self.answer().is_none_or(is_answer);
        require_intact(possible, "the certificate is impossible")
    }
}
