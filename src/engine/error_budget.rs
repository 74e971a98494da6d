//! How delta is shared among the claims of a study, as it began and after each change.

/// The part of delta that the study as it began does not get. Half of it serves the arms that join
/// and the accounts that start again, and half every pair at once, after any other change.
pub(crate) const RESERVE: f64 = 0.05;

/// Arms that joined together.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Cohort {
    /// The number of arms once they had joined.
    pub arms: usize,
    /// Which of the budget's grants they have.
    pub grant: u32,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ErrorBudget {
    /// What there is to share out. It is less than the goal's delta if an earlier release spent some.
    pub(super) delta: f64,
    pub(super) cohorts: Vec<Cohort>,
    /// The grants so far, beyond the first.
    pub(super) grants: u32,
}

impl ErrorBudget {
    pub(super) fn reset(&mut self, delta: Option<f64>, arms: usize) {
        (self.delta, self.grants) = (delta.unwrap_or(1.0), 0);
        self.cohorts.clear();
        self.cohorts.push(Cohort { arms, grant: 0 });
    }

    /// The number of a grant that nothing has used.
    pub(super) fn grant(&mut self) -> u32 {
        self.grants = self.grants.saturating_add(1);
        self.grants
    }

    /// The logarithm of a grant. They total delta, less half of the reserve.
    pub(super) fn log_grant(&self, grant: u32) -> f64 {
        let share = match f64::from(grant) {
            0.0 => 1.0 - RESERVE,
            grant => 0.5 * RESERVE / (grant * (grant + 1.0)),
        };
        self.delta.ln() + share.ln()
    }

    #[inline]
    pub(super) fn cohort(&self, arm: usize) -> usize {
        self.cohorts.partition_point(|cohort| cohort.arms <= arm)
    }

    /// The family of claims that gets `part` of delta, and of which `union` says how many can be
    /// both false and fatal.
    pub(super) fn family(&self, part: f64, union: Union) -> Family<'_> {
        let mut family = Family {
            budget: self,
            part,
            union,
            is_against_best: false,
            first: Odds::default(),
        };
        family.first = family.work_out(0);
        family
    }

    pub(super) fn is_intact(&self, arms: usize) -> bool {
        self.delta > 0.0
            && self.cohorts.first().is_some_and(|first| first.arms > 0)
            && self.cohorts.last().is_some_and(|last| last.arms == arms)
            && self.cohorts.is_sorted_by(|a, b| a.arms < b.arms)
    }
}

/// The claims that a wrong answer could rest on, for a union bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Union {
    /// One of so many given arms against any other arm, which is the reference.
    Against(usize),
    /// So many claims for each arm but a `control`, each against one of so many `bars`.
    EachArm {
        claims: usize,
        bars: usize,
        control: bool,
    },
    /// So many `claims` in all, each against one of so many `bars`.
    Few { claims: usize, bars: usize },
    /// Any ordered pair, since changes may have made any of them matter.
    AnyPair,
}

/// Claims that share a part of delta.
#[derive(Clone, Copy)]
pub(crate) struct Family<'a> {
    pub(super) budget: &'a ErrorBudget,
    part: f64,
    pub(super) union: Union,
    /// Whether a wrong answer needs a false claim against the best arm, so that one account for each
    /// arm can cover every champion.
    pub(super) is_against_best: bool,
    first: Odds,
}

/// What one claim has to overcome.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Odds {
    /// The log e-value that proves it, for evidence about a pair.
    pub threshold: f64,
    /// For evidence that bounds each arm alone: the chance of error of the family, as a logarithm,
    /// and how many bounds on references and on other arms share it.
    pub log_delta: f64,
    pub references: usize,
    pub others: usize,
}

impl Family<'_> {
    /// The odds for a claim whose evidence began with this `cohort`.
    #[inline]
    pub(crate) fn odds(&self, cohort: usize) -> Odds {
        if cohort == 0 {
            self.first
        } else {
            self.work_out(cohort)
        }
    }

    /// The odds for any claim of a study that has not changed, and that has this `share` of delta
    /// in place of its grant.
    pub(crate) fn odds_on(&self, share: f64) -> Odds {
        let gain = (share / (1.0 - RESERVE)).ln();
        Odds {
            threshold: self.first.threshold - gain,
            log_delta: self.first.log_delta + gain,
            ..self.first
        }
    }

    /// Whether every reference may meet every other arm.
    pub(crate) fn is_crossed(&self) -> bool {
        matches!(self.union, Union::Against(_) | Union::AnyPair)
    }

    fn work_out(&self, cohort: usize) -> Odds {
        let Cohort { arms, grant } = self.budget.cohorts[cohort];
        let (references, others) = match self.union {
            Union::Against(given) => (arms.saturating_sub(given), given),
            Union::EachArm {
                claims,
                bars,
                control,
            } => (2 * bars, (arms - usize::from(control)) * claims),
            Union::Few { claims, bars } => (2 * bars, claims),
            Union::AnyPair => (arms, arms),
        };
        let (references, others, later) = (references.max(1), others.max(1), cohort as f64);
        let log_delta = self.part.ln()
            + match self.union {
                Union::AnyPair => {
                    self.budget.delta.ln() + (0.5 * RESERVE / ((later + 1.0) * (later + 2.0))).ln()
                }
                _ => self.budget.log_grant(grant),
            };
        let claims = others as f64
            * if self.is_crossed() {
                references as f64
            } else {
                1.0
            };
        Odds {
            threshold: claims.ln() - log_delta,
            log_delta,
            references,
            others,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_share_together_is_delta() {
        let mut budget = ErrorBudget::default();
        budget.reset(Some(0.2), 3);
        for arms in 4..100_000 {
            let grant = budget.grant();
            budget.cohorts.push(Cohort { arms, grant });
        }
        let spent = |union: Union, claims: &dyn Fn(f64) -> f64| -> f64 {
            let (family, cohorts) = (budget.family(1.0, union), budget.cohorts.iter().enumerate());
            cohorts
                .map(|(index, it)| claims(it.arms as f64) * (-family.odds(index).threshold).exp())
                .sum()
        };
        let changed = spent(Union::AnyPair, &|arms| arms * arms);
        let each_arm = Union::EachArm {
            claims: 3,
            bars: 3,
            control: true,
        };
        for unchanged in [
            spent(Union::Against(1), &|arms| arms - 1.0),
            spent(Union::Against(2), &|arms| 2.0 * (arms - 2.0)),
            spent(each_arm, &|arms| 3.0 * (arms - 1.0)),
            spent(Union::Few { claims: 5, bars: 5 }, &|_| 5.0),
        ] {
            assert!(
                (0.2 - 1e-6..=0.2).contains(&(unchanged + changed)),
                "{unchanged}"
            );
        }
    }
}
