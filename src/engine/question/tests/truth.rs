//! Which answers are wrong, and which claims are at risk, as the proof defines them.

use super::{Case, EPSILON, LEVELS};
use crate::engine::Claim;
use crate::outcome::Question;

/// That in a metric one side leads another by more than an amount.
pub(super) type Statement = (usize, [Option<usize>; 2], f64);

/// Every arm's mean in one metric after another.
pub(super) fn all_means(case: Case) -> impl Iterator<Item = Vec<f64>> {
    let places = (case.arms * case.metrics()) as u32;
    let level = |code: usize, place: u32| LEVELS[code / 3_usize.pow(place) % 3];
    (0..3_usize.pow(places)).map(move |code| (0..places).map(|it| level(code, it)).collect())
}

pub(super) struct Truth<'a> {
    case: Case,
    means: &'a [f64],
    /// Those that are judged, from the best down. A main control is not.
    arms: Vec<usize>,
    /// Each bar's metric, control and height.
    bars: Vec<(usize, Option<usize>, f64)>,
    margin: f64,
}

impl<'a> Truth<'a> {
    pub fn new(case: Case, means: &'a [f64], in_play: impl Iterator<Item = usize>) -> Self {
        let bar = |(metric, question): (usize, &Question)| match *question {
            Question::BetterThan { value } => Some((metric, None, value)),
            Question::BetterThanArm { control, margin } => Some((metric, Some(control), margin)),
            _ => None,
        };
        let questions = [&case.question].into_iter().chain(case.guardrails);
        let judged = in_play.filter(|&arm| Some(arm) != case.question.control());
        let mut arms: Vec<usize> = judged.collect();
        arms.sort_by(|&a, &b| means[b].total_cmp(&means[a]));
        Self {
            case,
            means,
            arms,
            bars: questions.enumerate().filter_map(bar).collect(),
            margin: match case.question {
                Question::CheapestWithin { margin } => margin,
                _ => 0.0,
            },
        }
    }

    /// By how much a statement holds.
    fn excess(&self, (metric, [ahead, behind], lead): Statement) -> f64 {
        let mean = |arm: usize| self.means[metric * self.case.arms + arm];
        ahead.map_or(0.0, mean) - behind.map_or(0.0, mean) - lead
    }

    /// Whether sound evidence may prove `claim`.
    pub fn allows(&self, metric: usize, claim: &Claim) -> bool {
        let excess = self.excess((metric, claim.sides(), claim.lead));
        excess > 0.0 || excess == 0.0 && !claim.is_strict
    }

    /// That `arm` is above each bar of which it is not the control.
    fn passes(&self, arm: usize) -> impl Iterator<Item = Statement> {
        let bars = self.bars.iter().filter(move |bar| bar.1 != Some(arm));
        bars.map(move |&(metric, control, height)| (metric, [Some(arm), control], height))
    }

    fn first_miss(&self, arm: usize) -> Option<Statement> {
        self.passes(arm).find(|&it| self.excess(it) <= 0.0)
    }

    fn admissible(&self) -> impl Iterator<Item = usize> {
        (self.arms.iter().copied()).filter(|&arm| self.first_miss(arm).is_none())
    }

    /// The arms that clearly pass, from the best down.
    fn clear(&self) -> impl Iterator<Item = usize> {
        let is_clear = |&arm: &usize| self.passes(arm).all(|it| self.excess(it) > EPSILON);
        self.arms.iter().copied().filter(is_clear)
    }

    fn is_bad(&self, arm: usize) -> bool {
        (self.clear().nth(self.case.top - 1))
            .is_some_and(|last| self.means[last] - self.means[arm] > self.margin + EPSILON)
    }

    fn cheapest_good(&self) -> Option<usize> {
        let prices = Some(self.case.prices()).filter(|it| !it.is_empty())?;
        let standard = self.means[self.admissible().next()?] - self.margin;
        let good = self.clear().filter(|&arm| self.means[arm] >= standard);
        good.min_by(|&a, &b| prices[a].total_cmp(&prices[b]))
    }

    pub fn is_right(&self, selected: &[usize]) -> bool {
        let prices = self.case.prices();
        let is_dear = |arm: usize| (self.cheapest_good()).is_some_and(|g| prices[g] < prices[arm]);
        (selected.iter()).all(|arm| self.admissible().any(|it| it == *arm))
            && match selected {
                _ if !self.case.question.is_ranking() => {
                    self.clear().all(|arm| selected.contains(&arm))
                }
                [] => self.clear().next().is_none(),
                _ => {
                    selected.len() == self.case.top
                        && !selected.iter().any(|&arm| self.is_bad(arm) || is_dear(arm))
                }
            }
    }

    /// The ways in which a ranking can be wrong, which share a grant equally.
    pub fn parts(&self) -> f64 {
        match (self.case.prices(), self.case.guardrails) {
            ([], []) => 1.0,
            (_, []) => 2.0,
            ([], _) => 3.0,
            _ => 4.0,
        }
    }

    /// The claims at risk, each with the number by which its grant is divided.
    pub fn at_risk(&self) -> Vec<(Statement, f64)> {
        let [n, k, bars] = [self.arms.len(), self.case.top, self.bars.len()].map(|it| it as f64);
        let misses = self.arms.iter().filter_map(|&arm| self.first_miss(arm));
        let failures = |arm: usize| {
            let fails = |(metric, [a, b], height): Statement| (metric, [b, a], -height - EPSILON);
            self.passes(arm).map(fails)
        };
        let mut risks = Vec::new();
        if !self.case.question.is_ranking() {
            risks.extend(misses.map(|it| (it, n)));
            risks.extend(self.clear().flat_map(failures).map(|it| (it, n * bars)));
            return risks;
        }
        let (parts, good) = (self.parts(), self.cheapest_good());
        let vital = if self.margin > 0.0 { 2.0 } else { 1.0 };
        risks.extend(misses.map(|it| (it, parts * n)));
        let vital_failures = self.clear().take(1).chain(good).flat_map(failures);
        risks.extend(vital_failures.map(|it| (it, parts * vital * bars)));
        let mut leads = |a: usize, b: usize, lead: f64| {
            risks.push(((0, [Some(a), Some(b)], lead), parts * k * (n - k)));
        };
        for &bad in self.arms.iter().filter(|&&arm| self.is_bad(arm)) {
            let best = self.clear().take(self.case.top);
            best.for_each(|best| leads(bad, best, -self.margin - EPSILON));
        }
        if let Some(good) = good {
            (self.admissible()).for_each(|witness| leads(witness, good, self.margin));
        }
        risks
    }
}
