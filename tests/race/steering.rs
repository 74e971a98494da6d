//! Costs and a least share steer the pulls of a certificate.

use crate::support::rng;
use bestarm::prelude::*;

#[test]
fn costs_move_pulls_to_the_cheap_arm_and_bind_the_cap() {
    const COSTS: [f64; 2] = [1.0, 100.0];
    let spend = |outcome: &Outcome| {
        (outcome.counts().iter().zip(COSTS))
            .map(|(&n, cost)| n as f64 * cost)
            .sum::<f64>()
    };
    let (mut coins, mut rng) = (Bandit::bernoulli(&[0.5, 0.45]).unwrap(), rng(1));
    let (race, mut aware, mut blind) = (with_confidence(0.01), 0.0, 0.0);
    for _ in 0..200 {
        aware += spend(&race.costs(COSTS).run(&mut coins, &mut rng).unwrap());
        blind += spend(&race.run(&mut coins, &mut rng).unwrap());
        let capped = race
            .costs(COSTS)
            .max_pulls(1_000)
            .run(&mut coins, &mut rng)
            .unwrap();
        assert!((900.0..=1_000.0).contains(&spend(&capped)));
    }
    assert!(aware < 0.8 * blind, "{aware} {blind}");
}

#[test]
fn every_arm_keeps_its_least_share() {
    let race = with_confidence(1e-6).least_share(0.1);
    let outcome = race
        .run(
            &mut Bandit::bernoulli(&[0.5, 0.48, 0.0]).unwrap(),
            &mut rng(1),
        )
        .unwrap();
    let share = outcome.counts()[2] as f64 / outcome.pulls() as f64;
    assert!((0.095..0.2).contains(&share), "{share}");
}
