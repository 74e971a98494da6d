//! Algorithms composed of a sampling policy, a stopping rule and a recommendation.
//!
//! The engine first pulls every arm in turn, in a random order, until each has a reward. From
//! then on the [`SamplingPolicy`] chooses the arms, and the [`StoppingRule`] sees every result.
//! A rule that holds under any sampling keeps its guarantee with a policy of your own.
//!
//! ```
//! use bestarm::prelude::*;
//! use bestarm::strategy::{Strategy, sampling::RoundRobin, stopping::EvidenceRule};
//!
//! let even_split = Strategy::new(RoundRobin::new(), EvidenceRule::new(1e-9));
//! let mut coins = Bandit::bernoulli(&[0.3, 0.7, 0.4])?;
//! assert_eq!(even_split.run(&mut coins, &mut rand::rng())?.certified(), Some(1));
//! # Ok::<(), bestarm::Error>(())
//! ```

mod census;
mod compose;
mod engine;
mod frontier;
mod leaders;
mod options;
mod parts;
mod recommendation;
pub mod sampling;
mod scoreboard;
pub mod stopping;
mod tally;
mod top_two;
mod tournament;
mod traits;
#[cfg(feature = "serde")]
pub(crate) mod version_1;

pub use compose::{BudgetStrategy, Strategy};
pub(crate) use engine::{Engine, StrategySearch};
pub(crate) use frontier::Frontier;
use leaders::Leaders;
pub(crate) use options::options;
pub(crate) use parts::{Composed, Parts};
pub use recommendation::{BestMean, MostPulled, Proportional};
pub use tally::Tally;
pub(crate) use top_two::{TopTwoParts, TotalsSearch};
pub(crate) use tournament::Tournament;
pub(crate) use traits::NoRule;
pub use traits::{Choice, Recommendation, SamplingPolicy, StoppingRule};
