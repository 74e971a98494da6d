//! A problem in a binary format, which may lack field names.
//!
//! Such a format cannot tell a longer layout from a shorter one. So the layout stays that of
//! release 0.2, and any newer fact travels in a variant of the model that 0.2 lacked.

use super::Problem;
use crate::confidence::RewardModel;
use crate::saving::version_1::added;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Problem")]
struct Layout {
    arms: usize,
    model: Option<Model>,
    minimizing: bool,
    examples: Option<usize>,
    #[serde(default, deserialize_with = "added")]
    stationary: bool,
    #[serde(default, deserialize_with = "added")]
    clipped: bool,
    #[serde(default, deserialize_with = "added")]
    quantile: Option<f64>,
    #[serde(default, deserialize_with = "added")]
    fresh_examples: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "RewardModel")]
enum Model {
    TwoValued { low: f64, high: f64 },
    Bounded { low: f64, high: f64 },
    SubGaussian { sigma: f64 },
    Gaussian,
    Version3(Newer),
}

#[derive(Default, Serialize, Deserialize)]
struct Newer {
    model: Option<RewardModel>,
    repeatable: bool,
    blind_earlier_scores: bool,
    cycle: Option<usize>,
}

impl Serialize for Problem {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() {
            return Self::serialize(self, to);
        }
        let Self {
            arms,
            model,
            minimizing,
            examples,
            stationary,
            clipped,
            quantile,
            fresh_examples,
            repeatable,
            blind_earlier_scores,
            cycle,
        } = *self;
        let model = match model {
            _ if repeatable || blind_earlier_scores || cycle.is_some() => {
                Some(Model::Version3(Newer {
                    model,
                    repeatable,
                    blind_earlier_scores,
                    cycle,
                }))
            }
            Some(RewardModel::TwoValued { low, high }) => Some(Model::TwoValued { low, high }),
            Some(RewardModel::Bounded { low, high }) => Some(Model::Bounded { low, high }),
            Some(RewardModel::SubGaussian { sigma }) => Some(Model::SubGaussian { sigma }),
            Some(RewardModel::Gaussian) => Some(Model::Gaussian),
            None => None,
        };
        let layout = Layout {
            arms,
            model,
            minimizing,
            examples,
            stationary,
            clipped,
            quantile,
            fresh_examples,
        };
        layout.serialize(to)
    }
}

impl<'de> Deserialize<'de> for Problem {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if from.is_human_readable() {
            return Self::deserialize(from);
        }
        let (layout, mut newer) = (Layout::deserialize(from)?, Newer::default());
        let model = match layout.model {
            Some(Model::TwoValued { low, high }) => Some(RewardModel::TwoValued { low, high }),
            Some(Model::Bounded { low, high }) => Some(RewardModel::Bounded { low, high }),
            Some(Model::SubGaussian { sigma }) => Some(RewardModel::SubGaussian { sigma }),
            Some(Model::Gaussian) => Some(RewardModel::Gaussian),
            Some(Model::Version3(facts)) => {
                newer = facts;
                newer.model
            }
            None => None,
        };
        Ok(Self {
            arms: layout.arms,
            model,
            minimizing: layout.minimizing,
            examples: layout.examples,
            stationary: layout.stationary,
            clipped: layout.clipped,
            quantile: layout.quantile,
            fresh_examples: layout.fresh_examples,
            repeatable: newer.repeatable,
            blind_earlier_scores: newer.blind_earlier_scores,
            cycle: newer.cycle,
        })
    }
}
