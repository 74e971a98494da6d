//! Connect Four on two bitboards.

use rand::{Rng, RngExt};

pub const COLUMNS: usize = 7;
const ROWS: usize = 6;

/// A column has one spare bit on top, so that no line wraps into the next column.
const STRIDE: usize = ROWS + 1;

#[derive(Clone, Copy, Default)]
pub struct Board {
    /// The stones of the player who moved last.
    last: u64,
    all: u64,
}

impl Board {
    pub fn open_columns(self) -> impl Iterator<Item = usize> {
        (0..COLUMNS).filter(move |&column| self.is_open(column))
    }

    pub fn play(self, column: usize) -> Self {
        let all = self.all | (self.all + (1 << (column * STRIDE)));
        Self {
            last: all ^ self.last,
            all,
        }
    }

    /// If the game is over, the points of the player who moved last: 1, or 1/2 for a draw.
    pub fn result(self) -> Option<f64> {
        let has_line = |step: usize| -> bool {
            let pairs = self.last & (self.last >> step);
            pairs & (pairs >> (2 * step)) != 0
        };
        if [1, STRIDE - 1, STRIDE, STRIDE + 1]
            .into_iter()
            .any(has_line)
        {
            return Some(1.0);
        }
        (self.all.count_ones() as usize == COLUMNS * ROWS).then_some(0.5)
    }

    /// Finishes the game with `choose`, and gives the points of the player who moved last.
    pub fn finish<E>(
        mut self,
        mut choose: impl FnMut(Self, bool) -> Result<usize, E>,
    ) -> Result<f64, E> {
        let mut we_moved_last = true;
        loop {
            if let Some(points) = self.result() {
                return Ok(if we_moved_last { points } else { 1.0 - points });
            }
            we_moved_last = !we_moved_last;
            self = self.play(choose(self, we_moved_last)?);
        }
    }

    /// The points that `column` earns in one game of random moves.
    pub fn playout(self, column: usize, rng: &mut impl Rng) -> f64 {
        let Ok(points) = self
            .play(column)
            .finish::<std::convert::Infallible>(|board, _| Ok(board.random_column(rng)));
        points
    }

    pub fn random_column(self, rng: &mut impl Rng) -> usize {
        loop {
            let column = rng.random_range(0..COLUMNS);
            if self.is_open(column) {
                return column;
            }
        }
    }

    fn is_open(self, column: usize) -> bool {
        self.all & (1 << (column * STRIDE + ROWS - 1)) == 0
    }
}
