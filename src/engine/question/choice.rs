//! One arm: the best, or the cheapest that is good enough, among those that pass the guardrails.

use super::bars::BarFamilies;
use super::{Inquiry, OpenClaim};
use crate::engine::error_budget::Union;
use crate::engine::{Claim, Evidence, Family};
use crate::outcome::Question;

/// The best arm gives way as the witness against cheaper ones only to a lead of this many epsilons,
/// since the claims against it do not carry over.
const WITNESS_LOYALTY: f64 = 0.5;

impl<E: Evidence> Inquiry<'_, E> {
    pub(super) fn choose_one(&mut self) {
        let (roster, bars) = (self.roster, self.answer.bars.len());
        let margin = match roster.goal.question {
            Question::CheapestWithin { margin } => Some(margin),
            _ => None,
        };
        // The chosen arm can be wrong by its lead, by its price, or by a wrong pass or failure.
        let part = 1.0 / f64::from(1 + u8::from(margin.is_some()) + 2 * u8::from(bars > 0));
        let is_plain = margin.is_none() && bars == 0;
        let has_changed = roster.errors.cohorts.len() > 1 || roster.retired().next().is_some();
        let family = |union: Union, metrics: usize| -> Family<'_> {
            match has_changed && !is_plain {
                true => roster.errors.family(part / metrics as f64, Union::AnyPair),
                false => roster.errors.family(part, union),
            }
        };
        // Only the failure of the best arm that passes, or of the cheapest that is good enough, is fatal.
        let claims = bars * (1 + usize::from(margin.is_some()));
        let mut leads = family(Union::Against(1), 1);
        let families = match bars {
            0 => BarFamilies {
                passes: leads,
                fails: leads,
            },
            _ => BarFamilies {
                passes: family(
                    Union::EachArm {
                        claims: 1,
                        bars,
                        control: false,
                    },
                    bars,
                ),
                fails: family(Union::Few { claims, bars }, bars),
            },
        };
        self.judge(&families);
        let Some(best) = self.elect(margin.is_some()) else {
            return roster
                .in_play()
                .for_each(|arm| self.rule_out(arm, None, &families));
        };
        let chosen = margin.map_or(best, |margin| {
            self.cheapest(best, margin, &leads, &families)
        });
        self.answer.selected.push(chosen);
        self.require_pass(chosen, &families);

        let epsilon = roster.goal.epsilon;
        let trails = |arm: usize| -> Claim {
            match margin {
                Some(margin) => Self::trails(arm, chosen, margin + epsilon, 0.5 * epsilon),
                None => Self::trails(arm, chosen, epsilon, epsilon),
            }
        };
        if is_plain {
            leads.is_against_best = true;
            // While every retired arm is proved to be no better, the race with it in still stands.
            if !roster
                .retired()
                .all(|arm| self.is_proved(0, &trails(arm), &leads))
            {
                leads = roster.errors.family(part, Union::AnyPair);
                leads.is_against_best = true;
            }
        }
        for arm in roster.in_play().filter(|&arm| arm != chosen) {
            let claim = trails(arm);
            match self.lack_of_lead(&claim, &leads) {
                Some(lack) if bars == 0 => self.answer.open.push(OpenClaim::new(&claim, 0, lack)),
                Some(lack) => self.rule_out(arm, Some(OpenClaim::new(&claim, 0, lack)), &families),
                None => {}
            }
        }
    }

    /// The eligible arm of highest merit, or the last one unless it is clearly behind.
    fn elect(&mut self, is_witness: bool) -> Option<usize> {
        let (roster, evidence) = (self.roster, &self.metrics[0]);
        let epsilon = evidence.scale().distance(roster.goal.epsilon);
        let loyalty = if is_witness {
            WITNESS_LOYALTY
        } else {
            evidence.loyalty(epsilon)
        };
        let (mut best, mut highest) = (None::<usize>, f64::NEG_INFINITY);
        for arm in roster.in_play().filter(|&arm| self.answer.is_eligible(arm)) {
            let bonus = if self.answer.leader == Some(arm) {
                loyalty * epsilon
            } else {
                0.0
            };
            let merit = evidence.merit(arm) + bonus;
            let wins = |best: usize| -> bool {
                merit > highest || (merit == highest && roster.lot(arm) > roster.lot(best))
            };
            if best.is_none_or(wins) {
                (best, highest) = (Some(arm), merit);
            }
        }
        self.answer.leader = best;
        best
    }

    /// The cheapest eligible arm that seems to be within `margin` of the `best`. It opens the claims
    /// that every cheaper arm is not.
    fn cheapest(
        &mut self,
        best: usize,
        margin: f64,
        leads: &Family<'_>,
        families: &BarFamilies<'_>,
    ) -> usize {
        let (roster, prices) = (self.roster, &self.roster.constraints.prices);
        let is_out = |arm: usize| -> Claim {
            Claim {
                is_strict: true,
                ..Self::trails(arm, best, -margin, 0.5 * roster.goal.epsilon)
            }
        };
        let mut chosen = best;
        for arm in roster.in_play().filter(|&arm| prices[arm] < prices[best]) {
            let (evidence, claim) = (&self.metrics[0], is_out(arm));
            let is_preferred =
                (prices[arm], -evidence.merit(arm)) < (prices[chosen], -evidence.merit(chosen));
            let seems_within = evidence.edge(&claim) <= evidence.scale().distance(claim.slack);
            if is_preferred
                && seems_within
                && self.answer.is_eligible(arm)
                && !self.is_proved(0, &claim, leads)
            {
                chosen = arm;
            }
        }
        let mut needs_witness = false;
        for arm in roster.in_play().filter(|&arm| prices[arm] < prices[chosen]) {
            needs_witness |= !matches!(self.answer.fates.get(arm), Some(super::Fate::Fails(_)));
            let claim = is_out(arm);
            if let Some(lack) = self.lack_of_lead(&claim, leads) {
                self.rule_out(arm, Some(OpenClaim::new(&claim, 0, lack)), families);
            }
        }
        // An arm that fails a guardrail sets no standard for the others.
        if needs_witness && chosen != best {
            self.require_pass(best, families);
        }
        chosen
    }
}
