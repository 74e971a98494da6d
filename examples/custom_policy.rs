//! A sampling policy of your own, with the guarantee intact.
//!
//! A shop tests four checkout pages. It wants the best one certified, but it also minds the sales
//! lost on the way, so it shows the page that looks best to 60% of its visitors. The stopping rule
//! is valid under any sampling, so the policy needs no proof of its own.
//!
//! ```sh
//! cargo run --release --example custom_policy
//! ```

use bestarm::algorithm::SearchRng;
use bestarm::prelude::*;
use bestarm::simulation::MonteCarlo;
use bestarm::strategy::sampling::RoundRobin;
use bestarm::strategy::stopping::EvidenceRule;
use bestarm::strategy::{Choice, SamplingPolicy, Strategy, Tally};
use rand::RngExt;
use rand::seq::IndexedRandom;

const DELTA: f64 = 0.05;
const EPSILON: f64 = 0.02;
const TRIALS: u64 = 200;

/// Pulls the arm with the best mean with the chance `share`, and otherwise any arm.
#[derive(Clone)]
struct FavourTheLeader {
    share: f64,
}

impl SamplingPolicy for FavourTheLeader {
    fn choose(&mut self, tally: &Tally, _most: u64, rng: &mut SearchRng) -> Option<Choice> {
        let mean = |arm: usize| -> f64 { tally.rewards(arm).mean() };
        // The arms in play come in a random order, so ties favour none of them.
        let arms = tally.active();
        let arm = if rng.random_bool(self.share) {
            arms.iter().max_by(|&&a, &&b| mean(a).total_cmp(&mean(b)))
        } else {
            arms.choose(rng)
        };
        arm.copied().map(Choice::once)
    }
}

fn main() -> bestarm::Result<()> {
    let rule = EvidenceRule::new(DELTA).epsilon(EPSILON);
    let own = Strategy::new(FavourTheLeader { share: 0.6 }, rule.clone());

    let mut pages = Bandit::bernoulli(&[0.10, 0.15, 0.11, 0.08])?;
    println!("{}\n", own.run(&mut pages, &mut rand::rng())?);

    // The hardest case: every other page is barely more than epsilon worse than the best.
    let close = Bandit::bernoulli(&[0.129, 0.15, 0.129, 0.129])?;
    println!("{TRIALS} runs on close pages, where at most {DELTA} may certify a wrong one:");
    for (name, algorithm) in [
        ("this policy", own.boxed()),
        (
            "an even split",
            Strategy::new(RoundRobin::new(), rule).boxed(),
        ),
        (
            "with_confidence",
            bestarm::with_confidence(DELTA).epsilon(EPSILON).boxed(),
        ),
    ] {
        let results = MonteCarlo::new(TRIALS)
            .epsilon(EPSILON)
            .run(&algorithm, &close)?;
        let (visitors, wrong) = (results.pulls().mean, results.false_certificates().hits());
        println!("{name:>16}: {visitors:6.0} visitors on average, {wrong} wrong certificates");
    }
    Ok(())
}
