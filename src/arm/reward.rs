//! The types that an evaluator may return.

use num_traits::ToPrimitive;
use std::time::Duration;

/// A value that counts as a reward: any number that implements [`ToPrimitive`], such as a float,
/// an integer or a decimal amount of money; a `bool`, as 0 or 1; or a [`Duration`], in seconds.
///
/// `Kind` is always inferred. It lets `bool` and `Duration` stand beside every number. For a type
/// of your own, write `impl Reward for Score`; to accept any reward, `fn f<T: Reward<K>, K>`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a reward",
    note = "return a number, a `bool` or a `Duration`; for a `Result`, use `try_from_fn`"
)]
pub trait Reward<Kind = Number> {
    /// Whether every value is 0 or 1, so that rewards can be counted without a check on each.
    const IS_BINARY: bool = false;

    /// The reward as a float.
    fn into_f64(self) -> f64;
}

/// The kind of [`Reward`] that numbers and your own types are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {}

/// The kind of [`Reward`] that `bool` and [`Duration`] are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NonNumber {}

#[diagnostic::do_not_recommend]
impl<T: ToPrimitive> Reward for T {
    /// A number that no float stands for becomes NaN, which every driver refuses.
    #[inline]
    fn into_f64(self) -> f64 {
        self.to_f64().unwrap_or(f64::NAN)
    }
}

impl Reward<NonNumber> for bool {
    const IS_BINARY: bool = true;

    #[inline]
    fn into_f64(self) -> f64 {
        f64::from(self)
    }
}

impl Reward<NonNumber> for Duration {
    #[inline]
    fn into_f64(self) -> f64 {
        self.as_secs_f64()
    }
}
