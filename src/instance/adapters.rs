//! Instances that wrap another and add to its problem.

use super::{Instance, Modelled, Problem, Simulated, forward_pulls, forward_truth};
use crate::confidence::RewardModel;

/// An instance whose arms can be certified, as made by [`Instance::bounded`] and its kin.
#[derive(Clone, Debug)]
pub struct Declared<I> {
    inner: I,
    declaration: Declaration,
}

#[derive(Clone, Copy, Debug)]
enum Declaration {
    Model(RewardModel),
    Clipped { low: f64, high: f64 },
    Quantile { level: f64 },
}

impl<I> Declared<I> {
    /// Declares `model` for `instance`, in place of any that it had.
    pub fn new(instance: I, model: RewardModel) -> Self {
        Self {
            inner: instance,
            declaration: Declaration::Model(model),
        }
    }

    pub(super) fn clipping(inner: I, low: f64, high: f64) -> Self {
        let declaration = Declaration::Clipped { low, high };
        Self { inner, declaration }
    }

    pub(super) fn by_quantile(inner: I, level: f64) -> Self {
        let declaration = Declaration::Quantile { level };
        Self { inner, declaration }
    }
}

impl<I: Instance> Instance for Declared<I> {
    #[inline]
    fn problem(&self) -> Problem {
        let problem = self.inner.problem();
        match self.declaration {
            Declaration::Model(model) => problem.with_model(model),
            Declaration::Clipped { low, high } => problem.clipped(low, high),
            Declaration::Quantile { level } => problem.quantile(level),
        }
    }

    forward_pulls!(this => this.inner);
}

impl<I: Instance> Modelled for Declared<I> {}

impl<I: Simulated> Simulated for Declared<I> {
    forward_truth!(this => this.inner);
}

/// An instance with a promise about where its rewards come from, as made by
/// [`Instance::stationary`], [`Instance::fresh_examples`] and [`Instance::repeatable`].
#[derive(Clone, Debug)]
pub struct Promised<I> {
    pub(super) inner: I,
    pub(super) promise: Promise,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Promise {
    Stationary,
    FreshExamples,
    Repeatable,
}

impl<I: Instance> Instance for Promised<I> {
    #[inline]
    fn problem(&self) -> Problem {
        match self.promise {
            Promise::Stationary => self.inner.problem().stationary(),
            Promise::FreshExamples => self.inner.problem().fresh_examples(),
            Promise::Repeatable => self.inner.problem().repeatable(),
        }
    }

    forward_pulls!(this => this.inner);
}

impl<I: Modelled> Modelled for Promised<I> {}

impl<I: Simulated> Simulated for Promised<I> {
    forward_truth!(this => this.inner);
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
    forward_truth!(this => this.0);
}

impl<I: Instance + ?Sized> Instance for &mut I {
    #[inline]
    fn problem(&self) -> Problem {
        (**self).problem()
    }

    forward_pulls!(this => (**this));
}

impl<I: Modelled + ?Sized> Modelled for &mut I {}
