//! What no algorithm can beat, and the instances that show it.
//!
//! | Module | What its results describe |
//! |---|---|
//! | [`on_instance`] | every correct algorithm, on the very instance given |
//! | [`worst_case`] | every algorithm, on the worst member of a family; other members may be easy |
//! | [`uniform`] | pulling every arm equally often |
//! | [`families`] | the standard and the hard instances |
//!
//! An upper bound is a method of the algorithm that it holds for. Outside a theorem's conditions
//! the result is an error that names the condition. `docs/reference/theory.md` maps the papers' results to
//! functions, and `docs/proofs/theory.md` proves them.
//!
//! ```
//! use bestarm::{complexity::Gaps, concentration::RewardFamily, theory::on_instance};
//!
//! // No method that is right 90% of the time averages fewer pulls here.
//! let gaps = Gaps::new(&[0.50, 0.45, 0.43, 0.40])?;
//! let pulls = on_instance::best_arm_pulls(&gaps, RewardFamily::Bernoulli, 0.1)?;
//! assert_eq!(pulls.round(), 1_740.0);
//! # Ok::<(), bestarm::Error>(())
//! ```

pub mod families;
pub mod on_instance;
mod oracle_game;
pub mod uniform;
pub mod worst_case;

pub use oracle_game::{Mistakes, OracleGame};
