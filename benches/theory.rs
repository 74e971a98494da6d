//! Benchmarks: theory.

fn main() {}
