//! Benchmarks: paired.

fn main() {}
