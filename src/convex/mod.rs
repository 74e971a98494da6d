//! Stochastic convex optimisation on an interval.
