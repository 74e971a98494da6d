//! Monitors, totals and reviews as plain data, which is checked as it loads.

use super::settings::Shares;
use super::{Monitor, PeriodTotals, Review, Totals};
use crate::error::{MAX_PULLS, Result, check_size, require_intact};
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

checked_by!(Monitor, Monitor::setting);
checked_by!(PeriodTotals, |period: &PeriodTotals| -> Result<()> {
    period.validate(period.totals.len())
});
checked_by!(Totals, |row: &Totals| -> Result<u64> {
    row.summary()?;
    check_size("pulls", row.issued(), MAX_PULLS)
});

#[derive(Serialize, Deserialize)]
#[serde(rename = "Review")]
struct ReviewData {
    /// For a reader, like the split. Loading works both out again.
    verdict: String,
    selected: Vec<usize>,
    certified: bool,
    split: Vec<f64>,
    monitor: Monitor,
    shares: Shares,
    periods: Vec<PeriodTotals>,
}

impl ReviewData {
    fn review(self) -> Result<Review> {
        let fits = match self.shares {
            Shares::Unknown => self.periods.len() == 1 && self.monitor.problem.is_stationary(),
            Shares::Fixed => self.periods.len() == 1,
            Shares::ByPeriod => true,
        };
        require_intact(fits, "the shares do not go with the periods")?;
        let review = Review::new(self.monitor, self.periods, self.shares)?;
        let [mut saved, mut found] = [self.selected, review.selected().to_vec()];
        saved.sort_unstable();
        found.sort_unstable();
        let is_borne_out = !self.certified || (review.is_certified() && saved == found);
        require_intact(is_borne_out, "the totals do not prove the certificate").map(|()| review)
    }
}

impl Serialize for Review {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let data = ReviewData {
            verdict: self.to_string(),
            selected: self.selected().to_vec(),
            certified: self.is_certified(),
            split: self.split().to_vec(),
            monitor: self.monitor,
            shares: self.shares,
            periods: self.periods.clone(),
        };
        data.serialize(to)
    }
}

impl<'de> Deserialize<'de> for Review {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        (ReviewData::deserialize(from)?.review()).map_err(de::Error::custom)
    }
}
