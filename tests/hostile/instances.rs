//! Summaries, arms and instances.

use crate::dice::{Dice, affordable, assert_finite, assert_sound};
use bestarm::arm::{Bernoulli, Constant, Finite, Gaussian, Reward, Sampled};
use bestarm::confidence::Domain;
use bestarm::instance::Simulated;
use bestarm::prelude::*;

pub fn summaries(d: &Dice) {
    d.accept(Summary::new(d.count(), d.real(), d.real()))
        .inspect(assert_finite);
    d.accept(Summary::binary(d.count(), d.count()))
        .inspect(assert_finite);
    d.accept(Summary::of(&d.reals())).inspect(assert_finite);
    assert_sound(&(
        u128::MAX.into_f64(),
        i128::MIN.into_f64(),
        d.count().into_f64(),
    ));
    #[cfg(feature = "serde")]
    {
        let bytes = postcard::to_allocvec(&(d.count(), d.real(), d.real(), d.real())).unwrap();
        postcard::from_bytes(&bytes).iter().for_each(assert_finite);
    }
}

fn finite(d: &Dice) -> bestarm::Result<Finite> {
    Finite::from_counts(d.reals().into_iter().map(|value| (value, d.count())))
}

pub fn arms(d: &Dice) {
    let arms = [
        d.accept(Bernoulli::new(d.real())).map(Arm::boxed),
        d.accept(Gaussian::new(d.real(), d.real())).map(Arm::boxed),
        d.accept(Constant::new(d.real())).map(Arm::boxed),
        d.accept(finite(d))
            .inspect(|arm| assert_sound(&arm.range()))
            .map(Arm::boxed),
    ];
    for arm in arms.into_iter().flatten() {
        assert!(arm.sample(&mut d.rng()).is_finite() && arm.mean().unwrap().is_finite());
        let problem = Problem::new(1).clipped(d.real(), d.real());
        let problem = d.maybe(problem, |problem| problem.quantile(d.real()));
        if problem.setting().is_ok() {
            d.sound([arm.clone()].true_values(&problem));
        }
        let (count, domain) = (d.count(), Domain::of(d.problem(1).model()));
        if let Some(rewards) = arm.sample_summary(count, &domain, &mut d.rng()) {
            assert_finite(&rewards);
            assert_eq!(rewards.count(), count);
        }
    }
}

/// Every call on an instance, in batches small enough to draw one at a time.
fn pull(d: &Dice, instance: impl Instance) {
    let mut instance = instance.minimize();
    let problem = instance.problem();
    let domain = Domain::of(problem.model());
    if let Some(setting) = d.sound(problem.setting()) {
        assert_eq!(
            (setting.arms(), setting.examples()),
            (problem.arms(), problem.examples())
        );
        assert!(problem.is_minimizing());
        d.sound(setting.require_model("a test"));
        d.finite(setting.require_sigma("a test"));
    }
    let count = affordable(d.count(), 7);
    d.accept(instance.pull_many(d.size(), count, &domain, &mut d.rng()))
        .inspect(assert_finite);
    d.finite(
        instance
            .pull(d.size(), &mut d.rng())
            .and_then(|reward| domain.check(0, reward)),
    );
    d.finite(
        instance
            .score(d.size(), d.size())
            .and_then(|score| domain.check(0, score)),
    );
}

fn simulate(d: &Dice, instance: Option<impl Simulated>) {
    if let Some(instance) = instance {
        d.sound(instance.true_means());
        d.sound(instance.true_values(&d.facts(instance.problem())));
        pull(d, instance);
    }
}

pub fn instances(d: &Dice) {
    let coins = d.accept(Bandit::bernoulli(&d.reals()));
    simulate(d, coins.inspect(|bandit| assert_sound(&bandit.arms())));
    simulate(d, d.accept(Bandit::gaussian(&d.reals(), d.real())));
    let observed = (0..d.below(4)).flat_map(|_| finite(d)).collect();
    simulate(d, d.accept(Bandit::replay(observed)));
    let normal = rand_distr::Normal::new(d.real(), d.real()).ok();
    simulate(
        d,
        normal.map(|normal| [Sampled::new(normal).with_mean(d.real())]),
    );

    pull(
        d,
        from_fn(d.size(), |_| d.real()).bounded(d.real(), d.real()),
    );
    pull(
        d,
        from_fn(d.size(), |_| d.real() as f32).subgaussian(d.real()),
    );
    pull(d, from_fn(d.size(), |_| d.real() > 0.1).binary());
    pull(
        d,
        try_from_fn(d.size(), |_| u32::try_from(d.count())).gaussian(),
    );
    let time = std::time::Duration::from_secs(d.count());
    pull(
        d,
        from_fn(d.size(), |_| time).quantile(d.real()).stationary(),
    );
    pull(
        d,
        from_fn(d.size(), |_| d.real()).clipped(d.real(), d.real()),
    );
    pull(
        d,
        from_examples(d.size(), d.size(), |_, _| d.real()).fresh_examples(),
    );
    pull(
        d,
        try_from_examples(d.size(), d.size(), |_, _| u32::try_from(d.count())),
    );
}
