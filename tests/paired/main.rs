//! Shared examples.

#[path = "../support/mod.rs"]
mod support;

mod answers;
mod budget;
mod churn;
mod gaps;
mod halving;
mod live;
mod racing;
mod selection;
mod tables;
mod validity;
