//! The types that an evaluator may return.

use num_traits::ToPrimitive;
use std::time::Duration;

/// A value that counts as a reward: any number that implements [`ToPrimitive`], such as a float,
/// an integer or a decimal amount of money; a `bool`, as 0 or 1; or a [`Duration`], in seconds.
///
/// With guardrails it is a tuple, an array or a `Vec` of those: the reward, and then a value for each.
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

    /// Whether it holds a value for some [guardrails](crate::Guardrail) too.
    const HAS_GUARDRAILS: bool = false;

    /// The reward as a float.
    fn into_f64(self) -> f64;

    /// The main reward. The value of each guardrail, if there are any, is added to `guardrails`.
    #[inline]
    fn into_metrics(self, guardrails: &mut Vec<f64>) -> f64
    where
        Self: Sized,
    {
        let _ = guardrails;
        self.into_f64()
    }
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

/// Implements [`Reward`] for the tuple of a reward and some guardrails' values.
macro_rules! tuple_reward {
    ($($value:ident: $type:ident $kind:ident),+) => {
        #[diagnostic::do_not_recommend]
        impl<T: Reward<K>, K, $($type: Reward<$kind>, $kind),+> Reward<(K, $($kind),+)> for (T, $($type),+) {
            const HAS_GUARDRAILS: bool = true;

            /// No one number stands for it, so a call that takes no guardrails refuses it.
            fn into_f64(self) -> f64 {
                f64::NAN
            }

            fn into_metrics(self, guardrails: &mut Vec<f64>) -> f64 {
                let (reward, $($value),+) = self;
                guardrails.extend([$($value.into_f64()),+]);
                reward.into_f64()
            }
        }
    };
}

tuple_reward!(a: A AK);
tuple_reward!(a: A AK, b: B BK);
tuple_reward!(a: A AK, b: B BK, c: C CK);
tuple_reward!(a: A AK, b: B BK, c: C CK, d: D DK);
tuple_reward!(a: A AK, b: B BK, c: C CK, d: D DK, e: E EK);

#[diagnostic::do_not_recommend]
impl<T: Reward<K>, K> Reward<[K; 0]> for Vec<T> {
    const HAS_GUARDRAILS: bool = true;

    fn into_f64(self) -> f64 {
        f64::NAN
    }

    fn into_metrics(self, guardrails: &mut Vec<f64>) -> f64 {
        let mut values = self.into_iter().map(Reward::into_f64);
        let reward = values.next().unwrap_or(f64::NAN);
        guardrails.extend(values);
        reward
    }
}

#[diagnostic::do_not_recommend]
impl<T: Reward<K>, K, const N: usize> Reward<[K; 0]> for [T; N] {
    const HAS_GUARDRAILS: bool = true;

    fn into_f64(self) -> f64 {
        f64::NAN
    }

    fn into_metrics(self, guardrails: &mut Vec<f64>) -> f64 {
        Vec::from(self).into_metrics(guardrails)
    }
}
