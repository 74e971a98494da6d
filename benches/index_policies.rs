//! Benchmarks: index_policies.

fn main() {}
