//! Saved state: its format, the files of earlier releases, and damage.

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
mod plain_data;
mod readings;
mod state;
mod version_1;
mod version_2;
