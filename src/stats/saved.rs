//! A summary as serde sees it.

use super::Summary;
use crate::error::{Error, Result, require_intact};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// For binary formats, so that a restored study goes on exactly.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Summary")]
struct Exact {
    count: u64,
    origin: f64,
    deviations: f64,
    squared_deviations: f64,
}

#[derive(Serialize)]
#[serde(rename = "Summary")]
struct Readable {
    count: u64,
    mean: f64,
    variance: f64,
}

/// Either of the two. Release 0.1 wrote the exact fields in every format.
#[derive(Deserialize)]
#[serde(rename = "Summary")]
struct Either {
    count: u64,
    mean: Option<f64>,
    variance: Option<f64>,
    origin: Option<f64>,
    deviations: Option<f64>,
    squared_deviations: Option<f64>,
}

impl Either {
    fn summary(self) -> Result<Summary> {
        let exact = (self.origin, self.deviations, self.squared_deviations);
        match (self.mean.zip(self.variance), exact) {
            (Some((mean, variance)), _) => Summary::new(self.count, mean, variance),
            (None, (Some(origin), Some(sum), Some(squares))) => {
                Ok(Summary::from_deviations(self.count, origin, sum, squares))
            }
            _ => Err(Error::ImpossibleSummary {
                reason: "a mean or a variance is missing".to_owned(),
            }),
        }
    }
}

impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return Exact::serialize(self, serializer);
        }
        let readable = Readable {
            count: self.count,
            mean: self.mean(),
            variance: self.variance(),
        };
        readable.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Summary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let summary = if deserializer.is_human_readable() {
            (Either::deserialize(deserializer)?.summary()).map_err(de::Error::custom)?
        } else {
            Exact::deserialize(deserializer)?
        };
        let checked = require_intact(summary.is_intact(), "an arm's totals are impossible");
        checked.map(|()| summary).map_err(de::Error::custom)
    }
}
