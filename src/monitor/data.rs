//! Monitors, totals and reviews as plain data, which is checked as it loads.

use super::settings::Shares;
use super::{Monitor, PeriodTotals, Review, Totals};
use crate::error::{MAX_PULLS, Result, check_size, require_intact};
use crate::outcome::{Constraints, Outcome, StopReason};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Writes the two traits around the derived functions, with `$check` on what was read.
macro_rules! checked_by {
    ($name:ty, $check:expr) => {
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                Self::serialize(self, to)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let read = Self::deserialize(from)?;
                $check(&read).map_err(de::Error::custom)?;
                Ok(read)
            }
        }
    };
}

checked_by!(Monitor, Monitor::roster);
checked_by!(Monitor<Constraints>, Monitor::roster);
checked_by!(PeriodTotals, |period: &PeriodTotals| -> Result<()> {
    period.validate(period.totals.len())
});
checked_by!(Totals, |row: &Totals| -> Result<u64> {
    row.summary()?;
    check_size("pulls", row.issued(), MAX_PULLS)
});

/// A format without field names has to read what release 0.2 wrote. So in a binary format the
/// layout stays that of 0.2, and the `conditions` travel in a variant of `shares` that 0.2 lacked.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Review")]
struct ReviewData<C> {
    /// For a reader, like the split. Loading works both out again.
    verdict: String,
    selected: Vec<usize>,
    certified: bool,
    split: Vec<f64>,
    monitor: Monitor,
    shares: SavedShares,
    periods: Vec<PeriodTotals>,
    #[serde(default)]
    conditions: C,
}

/// What a review of release 0.2 lacks.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Conditions {
    constraints: Constraints,
    guardrails: Vec<Vec<PeriodTotals>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Shares")]
enum SavedShares {
    Unknown,
    Fixed,
    ByPeriod,
    Version3(Shares, Conditions),
}

impl<C> ReviewData<C> {
    fn of(review: &Review, packed: Option<Conditions>, conditions: C) -> Self {
        Self {
            verdict: review.to_string(),
            selected: review.selected().to_vec(),
            certified: review.is_certified(),
            split: review.split().to_vec(),
            monitor: review.monitor.with(()),
            shares: match (review.shares, packed) {
                (shares, Some(conditions)) => SavedShares::Version3(shares, conditions),
                (Shares::Unknown, None) => SavedShares::Unknown,
                (Shares::Fixed, None) => SavedShares::Fixed,
                (Shares::ByPeriod, None) => SavedShares::ByPeriod,
            },
            periods: review.tables[0].clone(),
            conditions,
        }
    }

    fn review(self, conditions: Option<Conditions>) -> Result<Review> {
        let (shares, conditions) = match self.shares {
            SavedShares::Unknown => (Shares::Unknown, conditions),
            SavedShares::Fixed => (Shares::Fixed, conditions),
            SavedShares::ByPeriod => (Shares::ByPeriod, conditions),
            SavedShares::Version3(shares, conditions) => (shares, Some(conditions)),
        };
        let fits = match shares {
            Shares::Unknown => self.periods.len() == 1 && self.monitor.problem.is_stationary(),
            Shares::Fixed => self.periods.len() == 1,
            Shares::ByPeriod => true,
        };
        require_intact(fits, "the shares do not go with the periods")?;
        let is_inherited = conditions.is_none();
        let Conditions {
            constraints,
            guardrails,
        } = conditions.unwrap_or_default();
        let tables = [self.periods].into_iter().chain(guardrails).collect();
        let review = Review::new(self.monitor.with(constraints), tables, shares)?;
        if is_inherited {
            return review.with_verdict(self.selected, self.certified, self.split);
        }
        let [mut saved, mut found] = [self.selected, review.selected().to_vec()];
        saved.sort_unstable();
        found.sort_unstable();
        let is_borne_out = !self.certified || (review.is_certified() && saved == found);
        require_intact(is_borne_out, "the totals do not prove the certificate").map(|()| review)
    }
}

impl Review {
    /// Puts back the verdict of release 0.2, whose bets were not the present ones. A certificate
    /// has to be taken on trust, as an outcome's is.
    fn with_verdict(
        mut self,
        selected: Vec<usize>,
        is_certified: bool,
        split: Vec<f64>,
    ) -> Result<Self> {
        let (monitor, arms) = (&self.monitor, self.split.len());
        let is_ranking = monitor.question.is_ranking();
        let is_answer =
            |&arm: &usize| -> bool { arm < arms && Some(arm) != monitor.question.control() };
        let is_possible = selected.iter().all(is_answer)
            && (!is_ranking || !is_certified || selected.len() == monitor.top)
            && split.len() == arms
            && split.iter().all(|share| (0.0..=1.0).contains(share));
        require_intact(is_possible, "the verdict is impossible")?;
        let outcome = Outcome::new(monitor.problem, 0, |report| {
            report.clone_from(self.outcome.report());
            let ranking = self.outcome.ranking().into_iter().rev();
            let lowest_first = ranking.chain(monitor.question.control());
            for (place, arm) in lowest_first
                .chain(selected.iter().rev().copied())
                .enumerate()
            {
                report.standings[arm].merit = place as f64;
            }
            report.top = if is_ranking {
                monitor.top
            } else {
                selected.len()
            };
            report.stop = match is_certified {
                true => StopReason::Certified,
                false => StopReason::Completed,
            };
            (report.details.has_changed, report.details.proves_pairs) = (false, false);
        });
        let agrees = outcome.selected().starts_with(&selected);
        require_intact(agrees, "an arm is selected twice")?;
        self.leader = selected
            .first()
            .copied()
            .filter(|_| is_ranking)
            .or(self.leader);
        (self.outcome, self.selected, self.split) = (outcome, selected, split);
        self.is_inherited = true;
        Ok(self)
    }
}

impl Serialize for Review {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let conditions = (!self.is_inherited).then(|| Conditions {
            constraints: self.monitor.constraints.clone(),
            guardrails: self.tables[1..].to_vec(),
        });
        match to.is_human_readable() {
            true => ReviewData::of(self, None, conditions).serialize(to),
            false => ReviewData::of(self, conditions, ()).serialize(to),
        }
    }
}

impl<'de> Deserialize<'de> for Review {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let review = if from.is_human_readable() {
            let mut data = ReviewData::<Option<Conditions>>::deserialize(from)?;
            let conditions = data.conditions.take();
            data.review(conditions)
        } else {
            ReviewData::<()>::deserialize(from)?.review(None)
        };
        review.map_err(de::Error::custom)
    }
}
