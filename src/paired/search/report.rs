//! What a search on shared examples has found.

use super::{ExampleSearch, Method};
use crate::algorithm::{Report, Standing};
use crate::outcome::{Scope, StopReason};
use crate::paired::books::Books;

impl ExampleSearch {
    pub(super) fn fill(&self, report: &mut Report) {
        let books = &self.books;
        let scope = (books.size()).map_or(Scope::Population, |_| Scope::TheseExamples);
        (report.stop, report.goal) = (self.stop, books.goal.guarantee(scope));
        report.question = books.goal.question;
        report.top = books
            .hurdle()
            .map_or(books.goal.top, |_| books.answer.len());
        for (arm, row) in books.table.rows.iter().enumerate() {
            let estimate = books.estimate(arm);
            report.estimates.push(books.fit.origin + estimate.mean);
            report.standings.push(Standing {
                rewards: row.known,
                merit: if row.is_in_play() {
                    estimate.merit
                } else {
                    Standing::RETIRED
                },
            });
            let scores = &mut report.record.scores;
            match &self.method {
                Method::Apart(bounds) => scores.push_bounds(row.known, bounds.of(arm)),
                _ => scores.push_prefix(row.known, row.order, &row.scores),
            }
        }
        let standings = &mut report.standings;
        let control = books.hurdle().and_then(|hurdle| hurdle.control);
        let merits = |arm: usize| -> f64 { books.estimate(arm).merit };
        (books.answer.iter().chain(&control))
            .for_each(|&arm| standings[arm].merit = Standing::RETIRED);
        let mut below = standings.iter().map(|it| it.merit).fold(f64::MIN, f64::max);
        if let Some(control) = control {
            below = merits(control).max(below.next_up());
            standings[control].merit = below;
        }
        // The answer comes first, in its own order, even if another arm now looks a little better.
        let weakest = (books.answer.iter().map(|&arm| merits(arm))).fold(f64::MAX, f64::min);
        let is_blind = weakest == f64::MIN && self.stop == StopReason::Running;
        for &arm in &books.answer {
            let raised = below.next_up() + (merits(arm) - weakest).min(f64::MAX / 2.0);
            standings[arm].merit = if is_blind {
                merits(arm)
            } else {
                merits(arm).max(raised)
            };
        }
        report.is_exact = self.stop != StopReason::Running && is_exact(books, standings, below);
    }
}

/// Whether the answer is right, with no tolerance, whatever the unknown scores are. The arms
/// outside it are those with a merit of at most `below`.
fn is_exact(books: &Books, standings: &[Standing], below: f64) -> bool {
    let is_chosen = |arm: usize| -> bool { standings[arm].merit > below };
    let Some(hurdle) = books.hurdle() else {
        let floors = books.answer.iter().map(|&arm| books.possible(arm).low);
        let floor = floors.fold(f64::INFINITY, f64::min);
        let mut others = books.in_play().filter(|&arm| !is_chosen(arm)).peekable();
        return others.peek().is_some() && others.all(|arm| books.possible(arm).high <= floor);
    };
    books.candidates(hurdle).all(|arm| {
        let lead = books.clearance(arm, hurdle, |arm| books.possible(arm));
        if is_chosen(arm) {
            lead.low > 0.0
        } else {
            lead.high <= 0.0
        }
    })
}
