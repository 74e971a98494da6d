//! The types that an evaluator may return.

/// The kind of [`Reward`] that numbers and your own types are.
#[derive(Clone, Copy, Debug)]
pub enum Number {}

/// The kind of [`Reward`] that `bool` and `Duration` are.
#[derive(Clone, Copy, Debug)]
pub enum NonNumber {}

/// A value that counts as a reward: `f64`, `f32`, any integer, or `bool` as 0 or 1.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a reward",
    note = "return `f64`, `f32`, an integer or `bool`; for a `Result`, use `try_from_fn`"
)]
pub trait Reward<Kind = Number> {
    /// Whether every value is 0 or 1, so that rewards can be counted without a check on each.
    const IS_BINARY: bool = false;

    /// The reward as a float.
    fn into_f64(self) -> f64;
}

impl Reward for bool {
    const IS_BINARY: bool = true;

    #[inline]
    fn into_f64(self) -> f64 {
        f64::from(self)
    }
}

impl Reward<NonNumber> for std::time::Duration {
    #[inline]
    fn into_f64(self) -> f64 {
        self.as_secs_f64()
    }
}

macro_rules! numeric_rewards {
    ($($number:ty)*) => {$(
        impl Reward for $number {
            #[inline]
            fn into_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}

numeric_rewards!(f64 f32 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
