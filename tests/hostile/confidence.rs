//! Reward models, certificates from totals, and confidence sequences.

use crate::dice::{Dice, assert_finite, assert_sound};
use bestarm::confidence::{Certifier, ConfidenceSequence, Domain, Interval, NormalMixture};

#[track_caller]
fn assert_ordered(interval: &Interval) {
    assert!(
        interval.low <= interval.high && interval.width() >= 0.0,
        "{interval:?}"
    );
}

pub fn totals(d: &Dice) {
    let (model, arms) = (d.model(), [d.summary(), d.summary()]);
    let domain = Domain::of(Some(model));
    d.finite(domain.check(d.size(), d.real()));
    assert!(!domain.covers(f64::NAN, d.real()) && !domain.to_string().is_empty());
    if d.accept(model.check_summary(&arms[0])).is_some() {
        assert_sound(&(model.range(), model.sigma()));
    }
    let has_range = model.range().is_some();
    if let Some(interval) = d.accept(model.interval(&arms[0], d.real())) {
        assert_ordered(&interval);
        assert!(arms[0].count() == 0 || interval.contains(arms[0].mean()) || has_range);
    }

    let certifier = d.maybe(Certifier::new(model, d.real()), Certifier::per_arm_order);
    let (leader, epsilon) = (d.maybe(0, |_| d.size()), d.real());
    d.amount(certifier.least_epsilon(&arms, &[leader, d.size()][..d.below(3)]));
    // An arm that trails by more than epsilon is never certified.
    if d.accept(certifier.certifies(&arms, &[leader], epsilon)) == Some(true)
        && arms.iter().all(|arm| arm.count() > 0)
    {
        assert!(arms[leader].mean() + epsilon >= arms[1 - leader].mean() || has_range);
    }
}

pub fn streams(d: &Dice) {
    let (model, sigma, delta) = (d.model(), d.real(), d.real());
    let sequences = [
        d.accept(ConfidenceSequence::new(model, delta)),
        d.accept(ConfidenceSequence::hoeffding(delta, sigma)),
        d.accept(ConfidenceSequence::iterated_logarithm(delta, sigma)),
        d.accept(ConfidenceSequence::normal_mixture(d.count(), delta, sigma)),
    ];
    for mut sequence in sequences.into_iter().flatten() {
        for reward in d.rewards(Some(model)).into_iter().chain([d.real()]) {
            d.accept(sequence.push(reward));
            d.accept(sequence.push_summary(&d.summary()));
            assert_ordered(&sequence.interval());
            assert_finite(&sequence.summary());
            sequence.is_consistent();
        }
    }
    d.finite(NormalMixture::one_sided(delta, sigma).and_then(|boundary| boundary.at(d.real())));
    d.finite(NormalMixture::two_sided(delta, sigma).and_then(|boundary| boundary.at(d.real())));
}
