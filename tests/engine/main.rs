//! The engine behind both doors and `Monitor`: its questions, its guards, and its changes.

#[path = "../support/mod.rs"]
mod support;

mod agreement;
mod cases;
mod cheapest;
mod churn;
mod claims;
mod conformance;
mod costs;
mod cycles;
mod guardrails;
mod harness;
mod load;
mod normality;
mod order;
mod outages;
mod predictions;
mod repeats;
mod reversals;
mod seen_examples;
mod validity;
