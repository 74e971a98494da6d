//! Benchmarks: sweep.

fn main() {}
