//! Sequential Halving at the root of a game tree.

use crate::algorithm::{SearchRng, Step};
use crate::arm::Reward;
use crate::confidence::Domain;
use crate::elimination::{Halving, Knockout};
use crate::error::{Error, Result, check_arms, check_nonzero};
use crate::instance::{Instance, from_fn};
use crate::stats::Summary;
use rand::{Rng, SeedableRng};

/// Picks a move by Sequential Halving, ranking the survivors by a score of the caller's.
///
/// The score can mix a prior, noise and a value estimate, as in Gumbel root search. To rank by
/// the mean playout alone, score with `|_, _, rewards| rewards.mean()`.
///
/// # Guarantee
/// The budget is never exceeded, ties are broken at random, and nothing carries over from one
/// search to the next. With the mean as the score and no preselection, this is
/// [`SequentialHalving::reuse_samples`](super::SequentialHalving::reuse_samples) and has its error bound.
///
/// # Example
/// ```
/// use bestarm::RootSearch;
///
/// struct Tree { playouts: u32, prior: [f64; 81] }
/// let mut tree = Tree { playouts: 0, prior: [0.0; 81] };
/// tree.prior[17] = 0.5;
///
/// let mut searcher = RootSearch::new(64).preselect(16);
/// let chosen = searcher.search(
///     &mut tree,
///     &[3, 17, 80],
///     &mut rand::rng(),
///     |tree, _square, _rng| { tree.playouts += 1; 0.0 },
///     |tree, square, rewards| tree.prior[square] + rewards.mean(),
/// )?;
/// assert_eq!((chosen, tree.playouts), (17, 64));
/// # Ok::<(), bestarm::Error>(())
/// ```
///
/// # Cost
/// One score for each survivor in each round. Once it has seen its largest list of moves, a
/// searcher allocates nothing.
///
/// # Source
/// The root search of Gumbel MuZero, which DeepMind's `mctx` library implements.
#[derive(Clone, Debug)]
pub struct RootSearch {
    budget: u64,
    most_moves: Option<usize>,
    knockout: Knockout,
    rewards: Vec<Summary>,
}

impl RootSearch {
    /// A searcher that spends `budget` playouts on each position.
    pub fn new(budget: u64) -> Self {
        Self {
            budget,
            most_moves: None,
            knockout: Knockout::default(),
            rewards: Vec::new(),
        }
    }

    /// Plays out only the moves that score highest before any playout: at most `moves` of them,
    /// and no more than there are playouts. Without this, a budget below the number of moves is
    /// an error.
    #[must_use]
    pub fn preselect(self, moves: usize) -> Self {
        Self {
            most_moves: Some(moves),
            ..self
        }
    }

    /// Changes the playouts of later searches, and keeps the buffers.
    pub fn set_budget(&mut self, budget: u64) {
        self.budget = budget;
    }

    /// Returns the best of `moves`.
    ///
    /// `playout` evaluates a move once, and higher is better. `score` ranks a move, given its
    /// playouts so far. For preselection there are none, and their mean reads as 0.
    ///
    /// # Errors
    /// If there are no moves or too few playouts, a playout is not finite, or a score is NaN.
    /// Errors name a move by its place in `moves`.
    pub fn search<T: ?Sized, M: Copy, V: Reward<K>, R: Rng + ?Sized, K>(
        &mut self,
        tree: &mut T,
        moves: &[M],
        rng: &mut R,
        mut playout: impl FnMut(&mut T, M, &mut R) -> V,
        mut score: impl FnMut(&T, M, &Summary) -> f64,
    ) -> Result<M> {
        self.rewards.clear();
        let entrants = self.entrants(check_arms(moves.len())?)?;
        let Self {
            knockout, rewards, ..
        } = self;
        Halving::new(self.budget).plan(entrants, knockout.schedule_mut())?;
        rewards.resize(moves.len(), Summary::EMPTY);
        let mut rescore = |knockout: &mut Knockout, tree: &T, rewards: &[Summary]| -> Result<()> {
            knockout.rescore(|arm| match score(tree, moves[arm], &rewards[arm]) {
                score if score.is_nan() => Err(Error::InvalidScore { arm }),
                score => Ok(score),
            })
        };

        let mut lots = SearchRng::seed_from_u64(rng.next_u64());
        knockout.enter(0..moves.len());
        if entrants < moves.len() {
            rescore(knockout, tree, rewards)?;
        }
        knockout.begin(&mut lots);
        while let Step::Pull(pull) = knockout.ask(u64::MAX) {
            let mut playouts = from_fn(moves.len(), |arm| playout(tree, moves[arm], rng));
            let batch = playouts.pull_many(pull.arm, pull.count, &Domain::of(None), &mut lots)?;
            rewards[pull.arm].merge(&batch);
            knockout.tell(pull, &batch);
            if knockout.round_is_complete() {
                rescore(knockout, tree, rewards)?;
                knockout.cut(&mut lots);
            }
        }
        Ok(moves[knockout.survivors().next().unwrap_or(0)])
    }

    /// The playouts of the last search, in the order of its moves.
    pub fn rewards(&self) -> &[Summary] {
        &self.rewards
    }

    fn entrants(&self, moves: usize) -> Result<usize> {
        let Some(most) = self.most_moves else {
            return Ok(moves);
        };
        check_nonzero("the number of moves to preselect", most as u64)?;
        Ok(self.budget.clamp(1, most.min(moves) as u64) as usize)
    }
}
