//! Which arms the rest of a budget is best spent on.
//!
//! As in Successive Rejects, the arm that is s-th closest to the edge of the answer is due rounds
//! in proportion to 1/s. The places are drawn up anew at each review, so an arm can come back.

use super::field::Field;
use crate::numeric::increasing_root;
use crate::outcome::Question;
use crate::record::MOST_REWARDS;

/// The closest arms are due the same, since neither can be compared without the other.
const CLOSEST: usize = 2;

/// The available arms that are due more rounds if `left` is to be spent, the closest first.
pub(super) fn due_more(field: &Field, left: f64) -> Vec<usize> {
    let mut arms = closest_first(field);
    if field
        .control()
        .is_some_and(|control| !field.is_available(control))
    {
        arms.clear();
    }
    arms.retain(|&arm| field.is_available(arm));
    let rounds =
        |arm: usize| -> f64 { (field.samples.arms[arm].pulls() / field.per_round(arm)) as f64 };
    let owed = |scale: f64, place: usize| -> f64 {
        let due = (scale / (place + 1).max(CLOSEST) as f64).max(1.0);
        (due - rounds(arms[place])).max(0.0)
    };
    let spend = |scale: f64| -> f64 {
        (0..arms.len())
            .map(|place| owed(scale, place) * field.stake(arms[place]))
            .sum()
    };
    let scale = increasing_root(1.0, 2.0 * MOST_REWARDS as f64, |scale| spend(scale) - left);
    let places = (0..arms.len()).filter(|&place| place < CLOSEST || owed(scale, place) > 0.0);
    places.map(|place| arms[place]).collect()
}

/// The arms in play, by how little it would take to move them into the answer or out of it.
fn closest_first(field: &Field) -> Vec<usize> {
    let estimates = field.estimates();
    let (ranking, top) = (field.ranking(&estimates), field.goal.top);
    let score = |arm: usize| -> f64 { estimates[arm].smoothed };
    let distance = |place: usize, arm: usize| -> f64 {
        match field.goal.question {
            Question::Best if place < top => ranking
                .get(top)
                .map_or(0.0, |&rival| score(arm) - score(rival)),
            Question::Best => score(ranking[top - 1]) - score(arm),
            Question::BetterThan { value } => {
                let bar = field.setting.problem().orient_value(value);
                field.samples.distance_in_share(field.setting, arm, bar)
            }
            Question::BetterThanArm { control, margin } => {
                (score(arm) - score(control) - margin).abs()
            }
        }
    };
    // An arm without a reward has no distance, and may be the closest.
    let mut arms: Vec<(f64, usize)> = (ranking.iter().enumerate())
        .map(|(place, &arm)| (distance(place, arm).max(0.0), arm))
        .collect();
    arms.sort_by(|a, b| a.0.total_cmp(&b.0));
    arms.sort_by_key(|&(_, arm)| Some(arm) != field.control());
    arms.into_iter().map(|(_, arm)| arm).collect()
}
