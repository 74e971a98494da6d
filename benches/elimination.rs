//! Benchmarks: elimination.
mod support;
fn main() {}
