//! Top-two sampling: pull the leader or its closest challenger.

use crate::algorithm::SearchRng;
use crate::error::{Result, require_intact};
use crate::strategy::contest::{Contest, Estimate, FIRST_TEST, Finding, Matchup, Role, Standard};
use crate::strategy::{Choice, SamplingPolicy, Tally, Tournament};

/// The nats added to a challenger's index for each doubling of its pulls. Without them, two
/// equal bad arms could take every pull while the best arm waits.
const EXPLORATION: f64 = 1.5;

/// An arm that has been cleared is pulled again if the square of its progress is less than this
/// for each doubling by which its pulls are below the average. So a run in which the best arm was
/// cleared by bad luck recovers, and does not go on to its cap between equal bad arms.
const REVIVAL: f64 = 0.3;

/// An arm whose rewards are all at one end of the range seems to have no uncertainty on that
/// side. It is pulled regardless once it is this many doublings below the average.
const NEGLECT: f64 = 2.5;

/// A batch is this share of an arm's pulls, times the square of the progress still needed, so
/// that it is too small to carry a pair across the boundary unseen.
const BATCH: f64 = 1.0;
const SMALLEST: f64 = 0.001;
const LARGEST: f64 = 0.25;

/// The share when the boundary is that of a separate stopping rule, and so unknown.
const BLIND: f64 = 0.01;

/// With less than this progress still needed, every result is looked at as it comes.
const CLOSE: f64 = 0.15;

/// The most pulls of a batch that are handed out in a row to a driver that takes fewer at once.
const LONGEST_STREAK: u64 = 8;

/// Pulls the arm with the best sample mean, or the challenger that is least clearly worse.
///
/// Each of the two is pulled in proportion to its part of the uncertainty between them, which
/// steers the counts towards the optimal allocation without solving for it. Distances are
/// measured by a normal approximation, so the policy suits every reward model. It asks for batches
/// of a hundredth of an arm's pulls, if the driver takes them.
///
/// A pull costs `k + log n` time for the top `k` of `n` arms, amortised.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TopTwoSampling {
    standard: Standard,
    contest: Contest,
    /// The challengers that want pulls, most urgent first.
    queue: Tournament,
    /// The leaders at the last review. Keys are measured against these, so that a pull of a
    /// leader changes no key.
    reference: Vec<Estimate>,
    /// The doublings in the average pulls of an arm, at the last review.
    average: f64,
    /// The pulls that each arm is owed as a leader.
    credit: Vec<f64>,
    /// The arm last chosen and the rest of its batch, until its estimate is brought up to date.
    streak: Option<(usize, u64)>,
    /// Whether the last challenger chosen was near passing.
    is_close: bool,
    /// The first challenger's matchup, while nothing has changed.
    #[cfg_attr(feature = "serde", serde(skip))]
    next: Option<Matchup>,
}

impl TopTwoSampling {
    /// The policy, which takes its epsilon and its top `k` from the stopping rule.
    pub fn new() -> Self {
        Self::default()
    }

    /// The policy that tests its challengers as it goes, and stops pulling those that pass.
    pub(crate) fn judged(standard: Standard) -> Self {
        Self {
            standard,
            ..Self::default()
        }
    }

    /// The leaders, once every challenger has passed.
    #[inline]
    pub(crate) fn leaders_if_certified(&self) -> Option<&[usize]> {
        self.contest.verdict()
    }

    fn rekey_all(&mut self, tally: &Tally) {
        self.reference.clear();
        self.reference.extend(self.contest.leader_estimates());
        self.average = doublings(tally.total_told() / tally.arms() as u64);
        let mut queue = std::mem::take(&mut self.queue);
        queue.rekey(|arm| self.key(arm, tally));
        self.queue = queue;
    }

    /// The nats that separate `arm` from its opponent, plus exploration. Lower is more urgent.
    /// An arm that is `cleared` has no index unless it is due for revival.
    #[inline]
    fn index(&self, arm: usize, matchup: &Matchup, cleared: bool, tally: &Tally) -> Option<f64> {
        let pulls = doublings(tally.asked(arm));
        let separation = matchup.progress * matchup.progress.abs();
        if cleared {
            (separation.max(0.0) < REVIVAL * (self.average - pulls)).then_some(f64::MIN)
        } else {
            Some((self.contest.level() * separation + EXPLORATION * pulls).min(f64::MAX))
        }
    }

    #[inline]
    fn key(&self, arm: usize, tally: &Tally) -> f64 {
        let role = self.contest.role(arm);
        if matches!(role, Role::Leader | Role::Retired) {
            return Tournament::OUT;
        }
        let matchup = self.contest.matchup(arm, self.reference.iter().copied());
        let index = self.index(arm, &matchup, role == Role::Passed, tally);
        index.map_or(Tournament::OUT, |index| -index)
    }

    #[inline]
    fn rekey(&mut self, arm: usize, tally: &Tally) {
        self.queue.set(arm, self.key(arm, tally));
    }

    #[inline]
    fn update(&mut self, arm: usize, tally: &Tally) {
        self.contest.refresh(arm, tally);
        if self.contest.role(arm) != Role::Leader {
            self.rekey(arm, tally);
        }
    }

    /// Examines the first challenger, and returns its matchup if it keeps its role.
    #[inline]
    fn examine(&mut self, tally: &Tally) -> Option<Matchup> {
        let challenger = self.queue.winner().0;
        match self.contest.examine(challenger, tally) {
            Finding::Unchanged(matchup) => return Some(matchup),
            Finding::Promoted { reopened: true, .. } => self.rekey_all(tally),
            Finding::Promoted { demoted, .. } => self.rekey(demoted, tally),
            Finding::Passed => {}
        }
        self.rekey(challenger, tally);
        None
    }

    /// Of several leaders, the most urgent against `challenger`, unless all are nearly clear.
    fn opponent(&self, challenger: usize, tally: &Tally) -> Option<(usize, Matchup)> {
        let contest = &self.contest;
        let leaders = contest.leaders().iter().zip(contest.leader_estimates());
        let indexed = leaders.filter_map(|(&leader, estimate)| {
            let matchup = contest.matchup(challenger, std::iter::once(estimate));
            let index = self.index(leader, &matchup, matchup.progress >= FIRST_TEST, tally)?;
            Some((index, (leader, matchup)))
        });
        indexed
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, opponent)| opponent)
    }

    /// The first challenger or its opponent, and a batch of at most `most` pulls.
    #[inline]
    fn next_batch(&mut self, tally: &Tally, most: u64) -> (usize, u64) {
        let (contest, challenger) = (&self.contest, self.queue.winner().0);
        let closest = self
            .next
            .take()
            .unwrap_or_else(|| contest.matchup(challenger, contest.leader_estimates()));
        let opponent = (contest.leaders().len() > 1).then(|| self.opponent(challenger, tally));
        let (leader, matchup) = opponent
            .flatten()
            .unwrap_or((contest.leaders()[closest.seat], closest));

        let distance = contest.shortfall(challenger, &matchup);
        self.is_close = distance < CLOSE;
        let growth = match self.standard {
            Standard::Unjudged => BLIND,
            _ => (BATCH * distance * distance).clamp(SMALLEST, LARGEST),
        };
        let [own, other] = [leader, challenger].map(|arm| {
            let asked = tally.asked(arm);
            let count = ((growth * asked as i64 as f64) as i64 as u64 + 1).min(most);
            (arm, count, doublings(asked) < self.average - NEGLECT)
        });
        let (credit, share) = (&mut self.credit[leader], matchup.leader_share);
        let repaid = (1.0 - share) * own.1 as i64 as f64;
        let earned = share * other.1 as i64 as f64;
        // Unless one of the two is neglected, take the batch that leaves the credit nearer zero.
        let (arm, count, _) = if own.2 != other.2 {
            if own.2 { own } else { other }
        } else if *credit + earned > repaid - *credit {
            *credit -= repaid;
            own
        } else {
            *credit += earned;
            other
        };
        (arm, count)
    }
}

/// Roughly the binary logarithm of `count`, plus a constant: a float's bits are a piecewise-linear one.
#[inline]
fn doublings(count: u64) -> f64 {
    (count as i64 as f64).to_bits() as i64 as f64 / (1_u64 << 52) as f64
}

impl SamplingPolicy for TopTwoSampling {
    fn prepare(&mut self, tally: &Tally) -> Result<()> {
        self.contest.prepare(self.standard, tally)
    }

    fn begin(&mut self, tally: &Tally, rng: &mut SearchRng) {
        self.contest.begin(tally);
        self.credit.clear();
        self.credit.resize(tally.arms(), 0.0);
        (self.streak, self.next, self.is_close) = (None, None, false);
        self.queue.rebuild(tally.arms(), rng, |_| Tournament::OUT);
        self.rekey_all(tally);
    }

    #[inline]
    fn choose(&mut self, tally: &Tally, most: u64, _: &mut SearchRng) -> Option<Choice> {
        if !self.contest.has_begun(tally) {
            return None;
        }
        if let Some((arm, 0)) = self.streak {
            self.update(arm, tally);
            self.next = None;
        }
        let (arm, wanted) = match self.streak {
            Some(streak @ (_, 1..)) => streak,
            _ => self.next_batch(tally, most.max(LONGEST_STREAK)),
        };
        let count = wanted.min(most);
        self.streak = Some((arm, wanted - count));
        Some(Choice { arm, count })
    }

    #[inline]
    fn observe(&mut self, arm: usize, tally: &Tally, _: &mut SearchRng) {
        if !self.contest.has_begun(tally) || arm >= tally.arms() {
            return;
        }
        // Far from a decision, with more of this arm's results on their way, a few looks will do.
        let told = tally.rewards(arm).count();
        if !self.is_close && told < tally.asked(arm) && !told.is_multiple_of(LONGEST_STREAK) {
            return;
        }
        match self.streak {
            // The last pulls before the cap end a streak early.
            Some((last, 1..)) if last == arm && tally.total_asked() < tally.limit() => return,
            Some((last, 0)) if last == arm => self.streak = None,
            _ => {}
        }
        self.update(arm, tally);
        if self.contest.is_review_due(tally) {
            self.contest.review(tally);
            self.rekey_all(tally);
        }
        self.next = None;
        while self.next.is_none() && self.contest.verdict().is_none() {
            self.next = self.examine(tally);
        }
    }

    fn validate(&self, tally: &Tally) -> Result<()> {
        self.contest.validate(tally)?;
        self.queue.validate(tally.arms())?;
        let mut queue = self.queue.clone();
        let mut queued = vec![false; tally.arms()];
        while let (arm, f64::MIN..) = queue.winner() {
            queued[arm] = true;
            queue.set(arm, Tournament::OUT);
        }
        let fits = |(arm, queued): (usize, bool)| -> bool {
            match self.contest.role(arm) {
                Role::Passed => true,
                role => queued == (role == Role::Open),
            }
        };
        let intact = queued.into_iter().enumerate().all(fits)
            && self.credit.len() == tally.arms()
            && self.reference.len() == self.contest.leaders().len()
            && self
                .streak
                .is_none_or(|(arm, rest)| tally.is_active(arm) && rest < LONGEST_STREAK);
        require_intact(intact, "the queue of challengers is inconsistent")
    }
}
