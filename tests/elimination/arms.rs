//! What simulated arms say about their clipped means and quantiles.

use approx::assert_abs_diff_eq;
use bestarm::arm::{Arm, Bernoulli, Constant, Finite, Gaussian};

#[test]
fn clipped_means_and_quantiles_match_references() {
    let votes = Finite::from_counts([(5.0, 1), (-1.0, 2), (1.0, 7)]).unwrap();
    for (arm, clipped, quantiles) in [
        (Constant::new(3.0).unwrap().boxed(), 2.0, [3.0, 3.0, 3.0]),
        (Bernoulli::new(0.1).unwrap().boxed(), 0.55, [0.0, 0.0, 1.0]),
        (votes.boxed(), 1.0, [-1.0, 1.0, 5.0]),
        (
            Gaussian::new(1.0, 2.0).unwrap().boxed(),
            1.177_096_3,
            [-0.683_242_5, 3.563_103_1, 4.919_928],
        ),
    ] {
        assert_abs_diff_eq!(arm.clipped_mean(0.5, 2.0).unwrap(), clipped, epsilon = 1e-6);
        for (level, quantile) in [0.2, 0.9, 0.975].into_iter().zip(quantiles) {
            assert_abs_diff_eq!(arm.true_quantile(level).unwrap(), quantile, epsilon = 1e-6);
        }
    }
}
