//! Benchmarks: sampling.

fn main() {}
