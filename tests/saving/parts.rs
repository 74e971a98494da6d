//! Parts of users' strategies. Fixtures hold them, so their fields must never change.

use bestarm::algorithm::{Pull, SearchRng, Standing};
use bestarm::concentration::RewardFamily;
use bestarm::prelude::*;
use bestarm::strategy::sampling::Index;
use bestarm::strategy::stopping::Threshold;
use bestarm::strategy::{Choice, SamplingPolicy, StoppingRule, Tally};
use bestarm::{Guarantee, Result, RewardModel, Setting};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FewestPulls;

impl SamplingPolicy for FewestPulls {
    fn choose(&mut self, tally: &Tally, _: u64, _: &mut SearchRng) -> Option<Choice> {
        let arms = tally.active().iter().copied();
        arms.min_by_key(|&arm| tally.asked(arm)).map(Choice::once)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Optimism(pub f64);

impl Index for Optimism {
    fn prepare(&mut self, _: &Tally) -> Result<()> {
        Ok(())
    }

    fn value(&self, rewards: &Summary, asked: u64) -> f64 {
        rewards.mean() + self.0 / (asked as f64).sqrt()
    }
}

/// Wraps one of the crate's parts, and keeps one of each of its other public types. The count of
/// results comes last, so that it is wrong if anything before it is misread.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wrapped<T> {
    inner: T,
    keepsakes: Option<Keepsakes>,
    results: u64,
}

type Keepsakes = (
    (Problem, Setting, Guarantee, Summary, Tally),
    (RewardModel, RewardFamily, Threshold, StopReason),
    (Pull, Standing, SequentialHalving, NaivePac, PairedRacing),
);

impl<T> Wrapped<T> {
    pub fn new(inner: T) -> Self {
        Self {
            inner,
            keepsakes: None,
            results: 0,
        }
    }

    fn keep(&mut self, tally: &Tally) {
        let problem = Problem::bounded(7, -1.0, 2.0).minimize();
        let (arm, count, slot) = (1, 2, 3);
        self.keepsakes = Some((
            (
                problem,
                tally.setting(),
                Guarantee::best_arm(0.25),
                *tally.rewards(0),
                tally.clone(),
            ),
            (
                RewardModel::BINARY,
                RewardFamily::Bernoulli,
                Threshold::Mixture,
                StopReason::PullCap,
            ),
            (
                Pull { arm, count, slot },
                Standing::default(),
                SequentialHalving::new(99).top(2),
                NaivePac::new(0.1).epsilon(0.2),
                PairedRacing::new(0.1).epsilon(0.2),
            ),
        ));
    }

    fn check_keepsakes(&self, tally: &Tally) {
        assert!(self.results <= tally.total_told());
        if let Some(((problem, setting, guarantee, ..), _, (.., naive, _))) = &self.keepsakes {
            assert_eq!(*problem, Problem::bounded(7, -1.0, 2.0).minimize());
            assert_eq!(setting.model(), tally.setting().model());
            assert_eq!(*guarantee, Guarantee::best_arm(0.25));
            assert_eq!(*naive, NaivePac::new(0.1).epsilon(0.2));
        }
    }
}

impl<P: SamplingPolicy> SamplingPolicy for Wrapped<P> {
    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        self.inner.prepare(tally)
    }

    fn begin(&mut self, tally: &Tally, rng: &mut SearchRng) {
        self.keep(tally);
        self.inner.begin(tally, rng);
    }

    fn choose(&mut self, tally: &Tally, most: u64, rng: &mut SearchRng) -> Option<Choice> {
        self.check_keepsakes(tally);
        self.inner.choose(tally, most, rng)
    }

    fn observe(&mut self, arm: usize, tally: &Tally, rng: &mut SearchRng) {
        self.results += 1;
        self.inner.observe(arm, tally, rng);
    }

    fn validate(&self, tally: &Tally) -> Result<()> {
        self.inner.validate(tally)
    }
}

impl<P, S: StoppingRule<P>> StoppingRule<P> for Wrapped<S> {
    fn guarantee(&self) -> Guarantee {
        self.inner.guarantee()
    }

    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        self.inner.prepare(tally)
    }

    fn begin(&mut self, tally: &Tally) {
        self.keep(tally);
        self.inner.begin(tally);
    }

    fn check<'a>(&'a mut self, arm: usize, tally: &Tally, policy: &'a P) -> Option<&'a [usize]> {
        self.check_keepsakes(tally);
        self.results += 1;
        self.inner.check(arm, tally, policy)
    }

    fn validate(&self, tally: &Tally) -> Result<()> {
        self.inner.validate(tally)
    }
}
