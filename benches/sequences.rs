//! Benchmarks: sequences.

fn main() {}
