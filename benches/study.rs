//! Benchmarks: study.

fn main() {}
