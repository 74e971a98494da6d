//! Saved state: its format, the files of release 0.1, and damage.

#![cfg(feature = "serde")]

#[expect(dead_code, reason = "the tests of studies use the rest")]
#[path = "../study/algorithms.rs"]
mod algorithms;
#[expect(dead_code, reason = "the tests of studies use the rest")]
#[path = "../study/any_study.rs"]
mod any_study;
#[path = "../support/mod.rs"]
mod support;

mod arms;
mod damage;
mod format;
mod mutations;
mod parts;
mod state;
mod version_1;
