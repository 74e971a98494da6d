//! The arms that answer a question, and what is still in doubt.

use super::Monitor;
use super::tabulation::Tabulation;
use crate::outcome::Question;
use crate::stats::Summary;

/// A comparison that the totals have not settled.
#[derive(Clone, Copy, Debug)]
pub(super) struct Doubt {
    pub arm: usize,
    /// The arm that it is compared with, unless that is a value.
    pub rival: Option<usize>,
    /// How far the estimate is from a tie, and how much more the tolerance adds.
    pub lead: f64,
    pub slack: f64,
}

/// It is certified if there are no doubts.
#[derive(Clone, Debug, Default)]
pub(super) struct Selection {
    /// Best first.
    pub selected: Vec<usize>,
    pub doubts: Vec<Doubt>,
}

impl Selection {
    /// `ranking` orders the arms by their `estimates`.
    pub(super) fn new(
        monitor: &Monitor,
        totals: &Tabulation,
        estimates: &[Summary],
        ranking: &[usize],
    ) -> Self {
        let (mut answer, epsilon) = (Self::default(), monitor.epsilon);
        let leads = totals.lead_test(monitor);
        let lead = |a: usize, b: usize| -> f64 { estimates[a].lead_over(&estimates[b]) };
        match monitor.question {
            Question::Best => {
                let (leaders, challengers) = ranking.split_at(monitor.top);
                answer.selected = leaders.to_vec();
                for &arm in challengers {
                    let open = leaders
                        .iter()
                        .filter(|&&leader| !leads(leader, arm, -epsilon));
                    answer.doubts.extend(open.map(|&leader| Doubt {
                        arm,
                        rival: Some(leader),
                        lead: lead(leader, arm),
                        slack: epsilon,
                    }));
                }
            }
            Question::BetterThan { value } => {
                let bar = monitor.problem.orient_value(value);
                // An arm can be misjudged on one side only.
                let means = totals.means(2.0 * monitor.delta);
                for &arm in ranking {
                    let proved = [means[arm].low > bar, means[arm].high <= bar + epsilon];
                    answer.place(arm, None, estimates[arm].mean_above(bar), epsilon, proved);
                }
            }
            Question::BetterThanArm { control, margin } => {
                for &arm in ranking.iter().filter(|&&arm| arm != control) {
                    let proved = [
                        leads(arm, control, margin),
                        leads(control, arm, -margin - epsilon),
                    ];
                    answer.place(
                        arm,
                        Some(control),
                        lead(arm, control) - margin,
                        epsilon,
                        proved,
                    );
                }
            }
        }
        if !answer.doubts.is_empty() {
            answer.selected.retain(|&arm| estimates[arm].count() > 0);
        }
        answer
    }

    /// Places an arm that seems `excess` above its bar. It may be proved better than that, or
    /// proved no more than `epsilon` better.
    fn place(
        &mut self,
        arm: usize,
        rival: Option<usize>,
        excess: f64,
        epsilon: f64,
        [is_better, is_no_better]: [bool; 2],
    ) {
        if is_better || (!is_no_better && excess > 0.0) {
            self.selected.push(arm);
        }
        if !is_better && !is_no_better {
            let slack = 0.5 * epsilon;
            let lead = (excess - slack).abs();
            self.doubts.push(Doubt {
                arm,
                rival,
                lead,
                slack,
            });
        }
    }
}
