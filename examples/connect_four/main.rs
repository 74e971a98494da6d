//! Picks Connect Four moves by halving, against a player who spreads the same playouts evenly.
//!
//! ```sh
//! cargo run --release --example connect_four
//! ```

mod board;

use bestarm::prelude::*;
use board::{Board, COLUMNS};
use clap::Parser;
use rand::{Rng, SeedableRng, rngs::Xoshiro256PlusPlus};

/// Plays halving against uniform playouts.
#[derive(Parser)]
struct Options {
    /// The playouts for each move, at least 7
    #[arg(long, default_value_t = 140)]
    budget: u64,
    /// The games to play, half of them moving first
    #[arg(long, default_value_t = 2_000, value_parser = clap::value_parser!(u64).range(2..))]
    games: u64,
    /// Also favours the middle columns by a prior, worth this many playouts
    #[arg(long, default_value_t = 0)]
    prior: u32,
}

struct Players {
    halving: RootSearch,
    uniform: Runner<UniformSampling>,
    prior_weight: f64,
    moves: Vec<usize>,
}

impl Players {
    fn choose(
        &mut self,
        mut board: Board,
        by_halving: bool,
        rng: &mut impl Rng,
    ) -> bestarm::Result<usize> {
        let Self {
            moves,
            prior_weight,
            ..
        } = self;
        moves.clear();
        moves.extend(board.open_columns());
        if by_halving {
            let score = |_: &Board, column: usize, playouts: &Summary| -> f64 {
                let prior = 0.6 - 0.05 * column.abs_diff(COLUMNS / 2) as f64;
                (playouts.sum() + *prior_weight * prior) / (playouts.count() as f64 + *prior_weight)
            };
            self.halving.search(
                &mut board,
                moves,
                rng,
                |board, column, rng| board.playout(column, rng),
                score,
            )
        } else {
            let mut lots = Xoshiro256PlusPlus::from_rng(rng);
            let mut playouts = from_fn(moves.len(), |arm| board.playout(moves[arm], rng));
            Ok(moves[self.uniform.run(&mut playouts, &mut lots)?.best()])
        }
    }
}

fn main() -> Result<(), String> {
    let Options {
        budget,
        games,
        prior,
    } = Options::parse();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut players = Players {
        halving: RootSearch::new(budget),
        uniform: Runner::new(UniformSampling::new(budget)),
        prior_weight: prior.into(),
        moves: Vec::new(),
    };
    // Losses, draws and wins.
    let mut record = [0_u64; 3];
    for game in 0..games {
        let halving_opens = game % 2 == 0;
        let opening = Board::default().play(Board::default().random_column(&mut rng));
        let opener = opening
            .finish(|board, is_opener| players.choose(board, is_opener == halving_opens, &mut rng))
            .map_err(|error| error.to_string())?;
        let points = if halving_opens { opener } else { 1.0 - opener };
        record[(2.0 * points) as usize] += 1;
    }

    let [losses, draws, wins] = record;
    let score = (wins as f64 + draws as f64 / 2.0) / games as f64;
    let variance = (wins as f64 + draws as f64 / 4.0) / games as f64 - score * score;
    println!(
        "Halving against uniform playouts, {budget} playouts a move: {wins} wins, {draws} draws, {losses} losses"
    );
    println!(
        "Score {:.1}% (standard error {:.1}%)",
        100.0 * score,
        100.0 * (variance / games as f64).sqrt()
    );
    Ok(())
}
