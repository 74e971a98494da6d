//! A planner's answer.

use crate::simulation::Estimate;
use std::fmt;

/// A [`Planner`](super::Planner)'s answer, in pulls of all arms together, or in what they cost.
/// It prints as a small table.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// What every method needs at least. It is 0 where no bound is known.
    pub lower_bound: f64,
    /// What [`with_budget`](crate::with_budget) or [`with_confidence`](crate::with_confidence)
    /// took in simulation. There is none if that would pass [`max_work`](super::Planner::max_work) or
    /// [`MAX_PULLS`](crate::MAX_PULLS).
    pub estimate: Option<Estimate>,
    /// The least that is proven to be enough for a named algorithm, if any is under
    /// [`MAX_PULLS`](crate::MAX_PULLS).
    pub proven: Option<ProvenPulls>,
}

/// A number of pulls that is proven to be enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProvenPulls {
    /// The pulls.
    pub pulls: u64,
    /// The algorithm that the proof is about.
    pub algorithm: &'static str,
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "lower bound {:>12.0}  for any method",
            self.lower_bound.floor()
        )?;
        match self.estimate {
            Some(Estimate {
                mean,
                standard_error,
            }) => {
                writeln!(
                    f,
                    "simulated   {mean:>12.0}  standard error {standard_error:.0}"
                )
            }
            None => writeln!(
                f,
                "simulated   {:>12}  needs more work than allowed, or over 2^53 pulls",
                "-"
            ),
        }?;
        match self.proven {
            Some(ProvenPulls { pulls, algorithm }) => {
                write!(f, "proven      {pulls:>12}  for {algorithm}")
            }
            None => write!(f, "proven      {:>12}  none known under 2^53 pulls", "-"),
        }
    }
}
