//! Taking over the evidence of an earlier release. Its wealth is in nats, and has won at 0.

use super::Means;
use crate::engine::Roster;
use crate::engine::error_budget::Union;
use crate::engine::question::claims_at_bar;
use crate::evidence::History;
use crate::numeric::log_add_exp;

/// The log wealth of an account that wins at `threshold`, with `old` wealth added to its capital.
fn endowed(old: f64, threshold: f64) -> f64 {
    log_add_exp(0.0, old + threshold)
}

impl Means {
    /// Starts from `history`, and bets on nothing before the period with the index `inherited`.
    pub(in crate::engine) fn inherit(&mut self, history: History, inherited: usize) {
        (self.history, self.inherited_periods) = (history, inherited);
        self.champions.void_periods = inherited;
        self.lanes.void_periods = inherited;
    }

    /// Adds the `old` wealth against `arm` being the best: without and with an epsilon for `champion`.
    pub(in crate::engine) fn endow_against_champion(
        &mut self,
        roster: &Roster,
        arm: usize,
        champion: usize,
        old: [f64; 2],
    ) {
        let [plain, helped] = old.map(|old| endowed(old, self.winning(arm, &roster.errors)));
        if let Some(account) = self.champions.accounts.get_mut(arm) {
            (account.log_wealth, account.credit) = (plain, helped - plain);
            account.creditor = champion as u32;
        }
    }

    /// Adds the `old` wealth on `arm` clearing the bar, and on its not clearing it by over epsilon.
    pub(in crate::engine) fn endow_at_bar(&mut self, roster: &Roster, arm: usize, old: [f64; 2]) {
        let union = Union::EachArm {
            claims: 1,
            bars: 1,
            control: roster.goal.question.control().is_some(),
        };
        let threshold = roster.errors.family(1.0, union).odds(0).threshold;
        for (claim, old) in claims_at_bar(roster, arm).into_iter().flatten().zip(old) {
            let account = self.pairs.entry(claim.key()).or_default();
            account.log_wealth = endowed(old, threshold);
            account.peak = account.log_wealth;
        }
    }

    /// Keeps a certified top k, which was proved arm by arm, as lanes do, and not pair by pair.
    pub(in crate::engine) fn keep_places(
        &mut self,
        roster: &Roster,
        is_in: impl Fn(usize) -> bool,
    ) {
        self.lanes.restart(roster, 0, self.inherited_periods);
        for (arm, lane) in self.lanes.lanes.iter_mut().enumerate() {
            lane.place = Some(is_in(arm));
        }
    }
}
