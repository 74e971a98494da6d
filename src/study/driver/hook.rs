//! The user's hooks, with their types erased.
//!
//! An async run needs hooks that are `Send`, and a blocking run takes any. The kind is a type
//! parameter of the driver, which the compiler infers from the call that runs it.

use crate::error::Result;

/// A hook of a blocking run on a study `S`. It returns whether the run is to stop.
pub type LocalHook<'a, S> = dyn FnMut(&S) -> Result<bool> + 'a;

/// A hook of an async run.
#[cfg(feature = "async")]
pub type SendHook<'a, S> = dyn FnMut(&S) -> Result<bool> + Send + 'a;

/// A kind of hook that can be made of the user's closure `F`.
pub trait Hook<S, F> {
    /// The hook that hands `closure` to `call`.
    fn boxed(closure: F, call: fn(&mut F, &S) -> Result<bool>) -> Box<Self>;
}

impl<'a, S: 'a, F: 'a> Hook<S, F> for LocalHook<'a, S> {
    fn boxed(mut closure: F, call: fn(&mut F, &S) -> Result<bool>) -> Box<Self> {
        Box::new(move |study: &S| -> Result<bool> { call(&mut closure, study) })
    }
}

#[cfg(feature = "async")]
impl<'a, S: 'a, F: Send + 'a> Hook<S, F> for SendHook<'a, S> {
    fn boxed(mut closure: F, call: fn(&mut F, &S) -> Result<bool>) -> Box<Self> {
        Box::new(move |study: &S| -> Result<bool> { call(&mut closure, study) })
    }
}
