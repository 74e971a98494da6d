//! Benchmarks: elimination.

fn main() {}
