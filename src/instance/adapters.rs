//! Instances that wrap another and add to its problem.

use super::{Instance, Modelled, Problem, Simulated, forward_pulls};
use crate::confidence::RewardModel;
use crate::error::Result;

/// An instance with a declared reward model, as made by [`Instance::bounded`] and its kin.
#[derive(Clone, Debug)]
pub struct Declared<I> {
    inner: I,
    model: RewardModel,
}

impl<I> Declared<I> {
    /// Declares `model` for `instance`, in place of any that it had.
    pub fn new(instance: I, model: RewardModel) -> Self {
        Self {
            inner: instance,
            model,
        }
    }
}

impl<I: Instance> Instance for Declared<I> {
    #[inline]
    fn problem(&self) -> Problem {
        self.inner.problem().with_model(self.model)
    }

    forward_pulls!(this => this.inner);
}

impl<I: Instance> Modelled for Declared<I> {}

impl<I: Simulated> Simulated for Declared<I> {
    fn true_means(&self) -> Result<Vec<f64>> {
        self.inner.true_means()
    }
}

/// An instance whose best arm has the lowest mean, as made by [`Instance::minimize`].
#[derive(Clone, Debug)]
pub struct Minimized<I>(I);

impl<I> Minimized<I> {
    pub(super) fn new(instance: I) -> Self {
        Self(instance)
    }
}

impl<I: Instance> Instance for Minimized<I> {
    #[inline]
    fn problem(&self) -> Problem {
        self.0.problem().minimize()
    }

    forward_pulls!(this => this.0);
}

impl<I: Modelled> Modelled for Minimized<I> {}

impl<I: Simulated> Simulated for Minimized<I> {
    fn true_means(&self) -> Result<Vec<f64>> {
        self.0.true_means()
    }
}

impl<I: Instance + ?Sized> Instance for &mut I {
    #[inline]
    fn problem(&self) -> Problem {
        (**self).problem()
    }

    forward_pulls!(this => (**this));
}

impl<I: Modelled + ?Sized> Modelled for &mut I {}
