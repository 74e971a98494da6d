//! Benchmarks: pulls.

fn main() {}
