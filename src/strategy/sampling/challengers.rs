//! Top-two sampling: pull the leader or its closest challenger.

use crate::algorithm::SearchRng;
use crate::error::{Result, require_intact};
use crate::numeric::rough_log2;
use crate::strategy::scoreboard::{FIRST_TEST, Matchup, Role, RoughMean, Scoreboard};
use crate::strategy::{Choice, Tally, Tournament};

/// The nats added to a challenger's index for each doubling of its pulls. Without them, two
/// equal bad arms could take every pull while the best arm waits.
const EXPLORATION_NATS: f64 = 1.5;

/// An arm that has been cleared is pulled again if the square of its progress is less than this
/// for each doubling by which its pulls are below the average. So a run in which the best arm was
/// cleared by bad luck recovers, and does not go on to its cap between equal bad arms.
const REVIVAL_PER_DOUBLING: f64 = 0.3;

/// An arm whose rewards are all at one end of the range seems to have no uncertainty on that
/// side. It is pulled regardless once it is this many doublings below the average.
const NEGLECT_DOUBLINGS: f64 = 2.5;

/// A batch is this share of an arm's pulls, times the square of the progress still needed, so
/// that it is too small to carry a pair across the boundary unseen.
const BATCH_SHARE: f64 = 1.0;
const SMALLEST_SHARE: f64 = 0.001;
const LARGEST_SHARE: f64 = 0.25;

/// The share when the boundary is that of a separate stopping rule, and so unknown.
const BLIND_SHARE: f64 = 0.01;

/// With less than this progress still needed, every result is looked at as it comes.
const CLOSE_TO_PASSING: f64 = 0.15;

/// The most pulls of a batch that are handed out in a row to a driver that takes fewer at once.
const LONGEST_STREAK: u64 = 8;

/// A leader with most of its pulls outstanding gets at most this share of further ones. Otherwise a
/// challenger that seems to have no uncertainty would leave it all of them.
const UNHEARD_SHARE: f64 = 0.25;

/// A challenger whose leader is paused gets pulls until the leader has this share of their doubt.
const HOPELESS_SHARE: f64 = 0.9;

/// The sampler behind [`TopTwoSampling`](super::TopTwoSampling), which reads a [`Scoreboard`].
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Challengers {
    /// The challengers that want pulls, most urgent first.
    queue: Tournament,
    /// The leaders at the last review. Keys are measured against these, so that a pull of a
    /// leader changes no key.
    reference: Vec<RoughMean>,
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
    first_matchup: Option<Matchup>,
}

/// The pulls that one arm of a pair would get.
#[derive(Clone, Copy)]
struct Batch {
    arm: usize,
    count: u64,
    is_neglected: bool,
}

impl Challengers {
    pub(crate) fn begin(&mut self, board: &Scoreboard, tally: &Tally, rng: &mut SearchRng) {
        if !board.has_begun(tally) {
            return;
        }
        self.credit.clear();
        self.credit.resize(tally.arms(), 0.0);
        (self.streak, self.is_close) = (None, false);
        self.queue.rebuild(tally.arms(), rng, |_| Tournament::OUT);
        self.note_all(board, tally);
    }

    /// The most urgent challenger, unless all that are open are paused.
    #[inline]
    pub(crate) fn first(&self) -> Option<usize> {
        let (arm, key) = self.queue.winner();
        (key > Tournament::OUT).then_some(arm)
    }

    /// Notes that the whole board may have changed.
    pub(crate) fn note_all(&mut self, board: &Scoreboard, tally: &Tally) {
        self.first_matchup = None;
        self.reference.clear();
        self.reference.extend(board.leader_estimates());
        self.average = doublings(tally.total_told() / tally.arms() as u64);
        let mut queue = std::mem::take(&mut self.queue);
        queue.rekey(|arm| self.key(arm, board, tally));
        self.queue = queue;
    }

    /// Notes that the role or the estimate of `arm` has changed.
    #[inline]
    pub(crate) fn note(&mut self, arm: usize, board: &Scoreboard, tally: &Tally) {
        self.first_matchup = None;
        if board.role(arm) != Role::Leader || self.queue.key(arm) > Tournament::OUT {
            self.queue.set(arm, self.key(arm, board, tally));
        }
    }

    /// Saves working out the first challenger's matchup again.
    #[inline]
    pub(crate) fn note_first(&mut self, matchup: Matchup) {
        self.first_matchup = Some(matchup);
    }

    /// The arm last chosen, if its whole batch is asked for and none of it has been looked at.
    #[inline]
    pub(crate) fn finished_batch(&self) -> Option<usize> {
        self.streak
            .and_then(|(arm, rest)| (rest == 0).then_some(arm))
    }

    /// Whether new rewards of `arm` could change the next pull.
    #[inline]
    pub(crate) fn is_worth_a_look(&mut self, arm: usize, tally: &Tally) -> bool {
        // Far from a decision, with more of this arm's results on their way, a few looks will do.
        let told = tally.rewards(arm).count();
        if !self.is_close && told < tally.asked(arm) && !told.is_multiple_of(LONGEST_STREAK) {
            return false;
        }
        match self.streak {
            // The last pulls before the cap end a streak early.
            Some((last, 1..)) if last == arm => return tally.total_asked() >= tally.limit(),
            Some((last, 0)) if last == arm => self.streak = None,
            _ => {}
        }
        true
    }

    #[inline]
    pub(crate) fn choose(
        &mut self,
        board: &Scoreboard,
        tally: &Tally,
        most: u64,
    ) -> Option<Choice> {
        let (arm, wanted) = match self.streak {
            Some(streak @ (_, 1..)) => streak,
            _ => {
                let batch = self.next_batch(board, tally, most.max(LONGEST_STREAK))?;
                (batch.arm, batch.count)
            }
        };
        let count = wanted.min(most);
        self.streak = Some((arm, wanted - count));
        Some(Choice { arm, count })
    }

    /// The nats that separate `arm` from its opponent, plus exploration. Lower is more urgent.
    /// An arm that is `cleared` has no index unless it is due for revival.
    #[inline]
    fn index(&self, level: f64, pulls: u64, matchup: &Matchup, cleared: bool) -> Option<f64> {
        let pulls = doublings(pulls);
        let separation = matchup.progress * matchup.progress.abs();
        if cleared {
            let is_due = separation.max(0.0) < REVIVAL_PER_DOUBLING * (self.average - pulls);
            is_due.then_some(f64::MIN)
        } else {
            Some((level * separation + EXPLORATION_NATS * pulls).min(f64::MAX))
        }
    }

    #[inline]
    fn key(&self, arm: usize, board: &Scoreboard, tally: &Tally) -> f64 {
        let role = board.role(arm);
        if matches!(role, Role::Leader | Role::Retired) || tally.is_paused(arm) {
            return Tournament::OUT;
        }
        let matchup = board.matchup(arm, self.reference.iter().copied());
        let index = self.index(
            board.level(),
            tally.asked(arm),
            &matchup,
            role == Role::Passed,
        );
        index.map_or(Tournament::OUT, |index| Tournament::in_play(-index))
    }

    /// Of several leaders, the most urgent against `challenger`, unless all are nearly clear.
    fn opponent(
        &self,
        challenger: usize,
        board: &Scoreboard,
        tally: &Tally,
    ) -> Option<(usize, Matchup)> {
        let leaders = board.leaders().iter().zip(board.leader_estimates());
        let indexed = leaders.filter_map(|(&leader, estimate)| {
            let matchup = board.matchup(challenger, std::iter::once(estimate));
            let cleared = matchup.progress >= FIRST_TEST;
            let index = self.index(board.level(), tally.asked(leader), &matchup, cleared)?;
            Some((index, (leader, matchup)))
        });
        indexed
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, opponent)| opponent)
    }

    /// At most `most` pulls of the first challenger or its opponent.
    #[inline]
    fn next_batch(&mut self, board: &Scoreboard, tally: &Tally, most: u64) -> Option<Batch> {
        let challenger = self.first()?;
        let closest = (self.first_matchup.take())
            .unwrap_or_else(|| board.matchup(challenger, board.leader_estimates()));
        let opponent = (board.leaders().len() > 1).then(|| self.opponent(challenger, board, tally));
        let (leader, matchup) = opponent
            .flatten()
            .unwrap_or((board.leaders()[closest.seat], closest));

        let distance = board.shortfall(challenger, &matchup);
        self.is_close = distance < CLOSE_TO_PASSING;
        let growth = if board.has_test() {
            (BATCH_SHARE * distance * distance).clamp(SMALLEST_SHARE, LARGEST_SHARE)
        } else {
            BLIND_SHARE
        };
        let [leader, challenger] = [leader, challenger].map(|arm| {
            let asked = tally.asked(arm);
            Batch {
                arm,
                count: ((growth * asked as i64 as f64) as i64 as u64 + 1).min(most),
                is_neglected: doublings(asked) < self.average - NEGLECT_DOUBLINGS,
            }
        });
        let (credit, mut share) = (&mut self.credit[leader.arm], matchup.leader_share);
        if tally.asked(leader.arm) / 2 > tally.rewards(leader.arm).count() {
            share = share.min(UNHEARD_SHARE);
        }
        if tally.is_paused(leader.arm) {
            return (share < HOPELESS_SHARE).then_some(challenger);
        }
        let repaid = (1.0 - share) * leader.count as i64 as f64;
        let earned = share * challenger.count as i64 as f64;
        // Unless one of the two is neglected, take the batch that leaves the credit nearer zero.
        Some(match (leader.is_neglected, challenger.is_neglected) {
            (true, false) => leader,
            (false, true) => challenger,
            _ if *credit + earned > repaid - *credit => {
                *credit -= repaid;
                leader
            }
            _ => {
                *credit += earned;
                challenger
            }
        })
    }

    /// `board` has been validated.
    pub(crate) fn validate(&self, board: &Scoreboard, tally: &Tally) -> Result<()> {
        if !board.has_begun(tally) {
            return Ok(());
        }
        self.queue.validate(tally.arms())?;
        let fits = |arm: usize| -> bool {
            let is_queued = self.queue.key(arm) > Tournament::OUT;
            match board.role(arm) {
                _ if tally.is_paused(arm) => !is_queued,
                Role::Passed => true,
                role => is_queued == (role == Role::Open),
            }
        };
        let intact = (0..tally.arms()).all(fits)
            && self.credit.len() == tally.arms()
            && self.reference.len() == board.leaders().len()
            && (self.streak)
                .is_none_or(|(arm, rest)| tally.is_available(arm) && rest < LONGEST_STREAK);
        require_intact(intact, "the queue of challengers is inconsistent")
    }
}

#[inline]
fn doublings(count: u64) -> f64 {
    rough_log2(count as i64 as f64)
}
