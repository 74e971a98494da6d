//! The engine behind both doors and `Monitor`: its questions, its guards, and its changes.

#[path = "../support/mod.rs"]
mod support;

mod cheapest;
mod guardrails;
mod harness;
