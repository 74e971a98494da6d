//! The usual test bed for fixed-budget algorithms.

/// Bernoulli arms, with the budgets at which results on them are reported.
#[derive(Clone, Debug, PartialEq)]
pub struct Benchmark {
    /// The means, the best arm's first.
    pub means: Vec<f64>,
    /// The budgets, the smallest first.
    pub budgets: &'static [u64],
}

/// The seven experiments of Audibert, Bubeck and Munos 2010, in order. Each best arm has mean 0.5.
pub fn abm_benchmarks() -> [Benchmark; 7] {
    let benchmark = |others: &[(usize, f64)], budgets: &'static [u64]| -> Benchmark {
        let others = others
            .iter()
            .flat_map(|&(count, mean)| std::iter::repeat_n(mean, count));
        let means = std::iter::once(0.5).chain(others).collect();
        Benchmark { means, budgets }
    };
    let geometric = [2, 3, 4].map(|i| (1, 0.5 - 0.37_f64.powi(i)));
    let arithmetic: Vec<_> = (2..=15).map(|i| (1, 0.5 - 0.025 * f64::from(i))).collect();
    [
        benchmark(&[(19, 0.4)], &[2_000]),
        benchmark(&[(5, 0.42), (14, 0.38)], &[2_000]),
        benchmark(&geometric, &[2_000]),
        benchmark(&[(1, 0.42), (2, 0.4), (2, 0.35)], &[600]),
        benchmark(&arithmetic, &[4_000]),
        benchmark(&[(1, 0.48), (18, 0.37)], &[6_000]),
        benchmark(&[(5, 0.45), (14, 0.43), (10, 0.38)], &[6_000, 12_000]),
    ]
}
