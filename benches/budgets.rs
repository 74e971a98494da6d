//! Benchmarks: budgets.

fn main() {}
