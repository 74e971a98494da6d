//! Top-two sampling: pull the leader or its closest challenger.

use crate::algorithm::SearchRng;
use crate::error::{Result, require_intact};
use crate::outcome::Guarantee;
use crate::strategy::contest::{Contest, Estimate, Finding, Matchup, Standard};
use crate::strategy::stopping::Threshold;
use crate::strategy::{Choice, SamplingPolicy, StoppingRule, Strategy, Tally, Tournament};

/// The nats added to a challenger's index for each doubling of its pulls. Without them, two
/// equal bad arms could take every pull while the best arm waits.
const EXPLORATION: f64 = 1.4;

/// A batch is this share of an arm's pulls, times the square of the progress still needed, so
/// that it is too small to carry a pair across the boundary unseen.
const BATCH: f64 = 0.5;
const SMALLEST: f64 = 0.001;
const LARGEST: f64 = 0.125;

/// Pulls the arm with the best sample mean, or the challenger that is least clearly worse.
///
/// Each of the two is pulled in proportion to its part of the uncertainty between them, which
/// steers the counts towards the optimal allocation without solving for it. Distances are
/// measured by a normal approximation, so the policy suits every reward model. Far from a
/// decision it asks for batches of up to an eighth of an arm's pulls, if the driver takes them.
///
/// A pull costs `k + log n` time for the top `k` of `n` arms, amortised.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TopTwoSampling {
    contest: Contest,
    /// The open challengers, closest first.
    queue: Tournament,
    /// The leaders at the last review. Keys are measured against these, so that a pull of a
    /// leader changes no key.
    reference: Vec<Estimate>,
    /// The pulls that each arm is owed as a leader.
    credit: Vec<f64>,
    /// The challenger last chosen, until its key is brought up to date.
    stale: Option<usize>,
    /// The closest challenger's matchup, while nothing has changed.
    #[cfg_attr(feature = "serde", serde(skip))]
    next: Option<Matchup>,
}

impl Default for TopTwoSampling {
    fn default() -> Self {
        Self::judged(Guarantee::best_arm(0.5), Standard::Unjudged)
    }
}

impl TopTwoSampling {
    /// The policy for finding the very best arm.
    pub fn new() -> Self {
        Self::default()
    }

    /// Aims to separate the arms only to within `epsilon`.
    #[must_use]
    pub fn epsilon(mut self, epsilon: f64) -> Self {
        self.contest.guarantee.epsilon = epsilon;
        self
    }

    /// Aims to separate the best `top` arms from the rest.
    #[must_use]
    pub fn top(mut self, top: usize) -> Self {
        self.contest.guarantee.rank = top;
        self
    }

    /// The strategy that tests its challengers as it goes, and stops pulling those that pass.
    pub(crate) fn race(guarantee: Guarantee, standard: Standard) -> Strategy<Self, AllPassed> {
        let rule = AllPassed {
            guarantee,
            heuristic: standard == Standard::Ratio(Threshold::Heuristic),
            verdict: Vec::new(),
        };
        Strategy::new(Self::judged(guarantee, standard), rule)
    }

    fn judged(guarantee: Guarantee, standard: Standard) -> Self {
        Self {
            contest: Contest::new(guarantee, standard),
            queue: Tournament::default(),
            reference: Vec::new(),
            credit: Vec::new(),
            stale: None,
            next: None,
        }
    }

    fn rekey_all(&mut self, tally: &Tally) {
        self.stale = None;
        self.reference.clear();
        self.reference.extend(self.contest.leader_estimates(tally));
        self.queue
            .rekey(|arm| key(&self.contest, &self.reference, arm, tally));
    }

    #[inline]
    fn rekey(&mut self, arm: usize, tally: &Tally) {
        self.queue
            .set(arm, key(&self.contest, &self.reference, arm, tally));
    }

    #[inline]
    fn rekey_stale(&mut self, tally: &Tally) {
        if let Some(arm) = self.stale.take() {
            self.rekey(arm, tally);
        }
    }

    /// Examines `challenger`, and returns its matchup if it is still an open challenger.
    #[inline]
    fn examine(&mut self, challenger: usize, tally: &Tally) -> Option<Matchup> {
        match self.contest.examine(challenger, tally) {
            Finding::Open(matchup) => return Some(matchup),
            Finding::Promoted { reopened: true, .. } => self.rekey_all(tally),
            Finding::Promoted { demoted, .. } => self.rekey(demoted, tally),
            Finding::Passed => {}
        }
        self.queue.set(challenger, Tournament::OUT);
        None
    }
}

/// Minus the challenger's index: the nats that separate it from the leaders, plus exploration.
#[inline]
fn key(contest: &Contest, reference: &[Estimate], arm: usize, tally: &Tally) -> f64 {
    if !contest.is_open(arm) {
        return Tournament::OUT;
    }
    let progress = contest
        .matchup(arm, reference.iter().copied(), tally)
        .progress;
    // A float's bits are a piecewise-linear logarithm of it.
    let bits = (tally.asked(arm) as i64 as f64).to_bits() as i64 - 1_f64.to_bits() as i64;
    let doublings = bits as f64 / (1_u64 << 52) as f64;
    (-contest.level() * progress * progress.abs() - EXPLORATION * doublings).max(f64::MIN)
}

impl SamplingPolicy for TopTwoSampling {
    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        self.contest.prepare(tally)
    }

    fn begin(&mut self, tally: &Tally, rng: &mut SearchRng) {
        self.contest.begin(tally);
        self.credit.clear();
        self.credit.resize(tally.arms(), 0.0);
        self.next = None;
        self.queue.rebuild(tally.arms(), rng, |_| Tournament::OUT);
        self.rekey_all(tally);
    }

    #[inline]
    fn choose(&mut self, tally: &Tally, most: u64, _: &mut SearchRng) -> Option<Choice> {
        self.rekey_stale(tally);
        let (contest, challenger) = (&self.contest, self.queue.winner().0);
        let matchup = self
            .next
            .take()
            .unwrap_or_else(|| contest.matchup(challenger, contest.leader_estimates(tally), tally));
        let leader = contest.leaders()[matchup.seat];
        let credit = &mut self.credit[leader];
        let (arm, earned) = if *credit > 0.0 {
            (leader, matchup.leader_share - 1.0)
        } else {
            self.stale = Some(challenger);
            (challenger, matchup.leader_share)
        };
        let distance = contest.shortfall(challenger, &matchup);
        let share = (BATCH * distance * distance).clamp(SMALLEST, LARGEST);
        let count = ((share * tally.asked(arm) as i64 as f64) as i64 as u64)
            .min(most)
            .max(1);
        *credit += earned * count as i64 as f64;
        Some(Choice { arm, count })
    }

    #[inline]
    fn observe(&mut self, arm: usize, tally: &Tally, _: &mut SearchRng) {
        self.stale.take_if(|stale| *stale == arm);
        self.rekey_stale(tally);
        if self.contest.is_review_due(tally) {
            self.contest.review(tally);
            self.rekey_all(tally);
        } else if self.contest.is_open(arm) {
            self.rekey(arm, tally);
        }
        self.next = None;
        while self.next.is_none() && self.contest.verdict().is_none() {
            self.next = self.examine(self.queue.winner().0, tally);
        }
    }

    fn validate(&self, tally: &Tally) -> Result<()> {
        self.contest.validate(tally)?;
        self.queue.validate(tally.arms())?;
        let mut queue = self.queue.clone();
        let mut queued: Vec<usize> = std::iter::from_fn(|| {
            let (arm, key) = queue.winner();
            queue.set(arm, Tournament::OUT);
            (key > Tournament::OUT).then_some(arm)
        })
        .collect();
        queued.sort_unstable();
        let intact = self.credit.len() == tally.arms()
            && self.reference.len() == self.contest.leaders().len()
            && self.stale.is_none_or(|arm| arm < tally.arms())
            && (0..tally.arms())
                .filter(|&arm| self.contest.is_open(arm))
                .eq(queued);
        require_intact(intact, "the queue of challengers is inconsistent")
    }
}

/// The stopping rule of a [`TopTwoSampling`] that tests its own challengers.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AllPassed {
    guarantee: Guarantee,
    heuristic: bool,
    verdict: Vec<usize>,
}

impl StoppingRule<TopTwoSampling> for AllPassed {
    fn guarantee(&self) -> Guarantee {
        self.guarantee
    }

    fn is_heuristic(&self) -> bool {
        self.heuristic
    }

    fn prepare(&mut self, _: &Tally) -> Result<()> {
        self.verdict.clear();
        self.verdict.reserve(self.guarantee.rank);
        Ok(())
    }

    #[inline]
    fn check(&mut self, _: usize, _: &Tally, policy: &TopTwoSampling) -> Option<&[usize]> {
        policy.contest.verdict()?.clone_into(&mut self.verdict);
        Some(&self.verdict)
    }
}

/// One run of a top-two race.
pub(crate) type Race =
    crate::strategy::StrategySearch<TopTwoSampling, AllPassed, crate::strategy::BestMean>;
