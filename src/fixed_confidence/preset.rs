//! What `with_confidence` is built from until it has a search of its own.

macro_rules! strategy_preset {
    ($name:ty: $($rest:tt)*) => {
        impl $name {
            $crate::strategy::options!(max_pulls);
            $crate::algorithm::inherent_run!(Modelled);
        }

        impl $crate::algorithm::Algorithm for $name {
            type Search = $crate::strategy::TotalsSearch;

            fn start(
                &self,
                setting: $crate::instance::Setting,
                seed: u64,
            ) -> $crate::error::Result<Self::Search> {
                Self::Search::start(self.goal, self.max_pulls, setting, seed)
            }
        }

        impl $crate::algorithm::FixedConfidenceAlgo for $name {
            fn guarantee(&self) -> $crate::outcome::Guarantee {
                self.goal
            }
        }
    };
}
pub(super) use strategy_preset;

pub struct OwnVerdict {
    pub(super) goal: crate::outcome::Guarantee,
    pub(super) is_heuristic: bool,
}
