//! The ranking of the arms, and the answer to the question.

use super::evidence::Evidence;
use super::prior::Prior;
use super::standardized::{Scale, Standardized};
use super::veto::HeadToHead;
use crate::algorithm::{Report, Standing};
use crate::blocks::Books;
use crate::outcome::Question;

/// In a crowd, an arm ranks by its mean less this many standard errors. The best of many
/// uncertain means is further from the truth than a normal prior allows for.
const CAUTION: f64 = 3.0;

/// A lead within this part of the means is rounding, and so a tie.
const TIE_WIDTH: f64 = 1e-9;

/// The arms' tallies: with levels taken out, or else the totals of the report, which hold the
/// rewards of an unfinished block too.
#[derive(Clone, Copy)]
struct Tallies<'a> {
    levelled: Option<&'a Evidence>,
    scale: Scale,
}

impl Tallies<'_> {
    #[inline]
    fn of(self, arm: usize, standing: &Standing) -> Standardized {
        match self.levelled {
            Some(evidence) => evidence.tallies[arm],
            None => self.scale.tally(&standing.rewards),
        }
    }
}

/// Sets the merits, the size of the answer, and the estimates if blocks have levels.
pub(super) fn answer(books: &Books, levelled: Option<&Evidence>, report: &mut Report) {
    let standings = &mut report.standings;
    let scale = match levelled {
        Some(evidence) => evidence.scale,
        None => Scale::of(standings.iter().map(|standing| &standing.rewards)),
    };
    let tallies = Tallies { levelled, scale };
    if let Some(evidence) = levelled {
        let (rewards, mean) = evidence.average(books);
        let estimate = |tally: &Standardized| -> f64 {
            match tally.count > 0.0 {
                true => rewards.mean() + scale.restore(tally.mean - mean),
                false => f64::NAN,
            }
        };
        (report.estimates).extend(evidence.tallies.iter().map(estimate));
    }
    match books.goal.question {
        Question::Best => rank(books, tallies, standings),
        Question::BetterThan { value } => {
            let value = books.setting.problem().orient_value(value);
            for (arm, standing) in standings.iter_mut().enumerate() {
                let lead = match report.estimates.get(arm) {
                    Some(estimate) => estimate - value,
                    None if standing.rewards.count() > 0 => standing.rewards.mean_above(value),
                    None => f64::NAN,
                };
                let rounding = TIE_WIDTH * standing.rewards.variance().sqrt();
                standing.merit = (lead - rounding).max(f64::MIN);
            }
            report.top = count_ahead(books, standings);
        }
        Question::BetterThanArm { control, margin } => {
            let base = tallies.of(control, &standings[control]);
            let bar = base.mean + scale.distance(margin);
            for (arm, standing) in standings.iter_mut().enumerate() {
                let tally = tallies.of(arm, standing);
                let lead = tally.mean - bar - TIE_WIDTH * (bar.abs() + base.mean.abs());
                standing.merit = match (tally.count > 0.0 && base.count > 0.0, lead > 0.0) {
                    (false, _) => f64::MIN,
                    (true, true) => lead,
                    (true, false) => lead - f64::MIN_POSITIVE,
                };
            }
            // The control ranks below the arms that beat it, and above all others.
            standings[control].merit = 0.0;
            report.top = count_ahead(books, standings);
        }
    }
}

fn count_ahead(books: &Books, standings: &[Standing]) -> usize {
    (books.in_play().filter(|&arm| standings[arm].merit > 0.0)).count()
}

fn rank(books: &Books, tallies: Tallies<'_>, standings: &mut [Standing]) {
    let seen = (books.in_play().map(|arm| tallies.of(arm, &standings[arm])))
        .filter(|tally| tally.count > 0.0);
    let prior = Prior::of(seen);
    let pulls: f64 = standings.iter().map(|it| it.rewards.weight()).sum();
    let doubt = prior.doubt(pulls / books.arms() as f64);
    let caution = if doubt > 0.0 {
        prior.by_crowding(0.0, CAUTION)
    } else {
        0.0
    };
    for (arm, standing) in standings.iter_mut().enumerate() {
        let tally = tallies.of(arm, standing);
        standing.merit = match tally.count > 0.0 {
            true => (prior.belief(tally, doubt).cautious_mean(caution)).max(f64::MIN),
            false => f64::MIN,
        };
    }
    let checked = HeadToHead::of(books, tallies.scale).and_then(|check| check.winner(standings));
    if let Some(winner) = checked.or_else(|| best_of(books.in_play(), books, standings)) {
        // A tie for first goes by lot, not by the rounding of the sample means.
        standings[winner].merit = f64::MAX;
    }
}

/// The arm of highest merit, with ties broken by lot.
pub(super) fn best_of(
    arms: impl Iterator<Item = usize>,
    books: &Books,
    standings: &[Standing],
) -> Option<usize> {
    arms.max_by(|&a, &b| {
        let by_merit = standings[a].merit.total_cmp(&standings[b].merit);
        by_merit.then_with(|| books.lot(a).cmp(&books.lot(b)))
    })
}
