//! Which arms stay in a paired race. `docs/proofs/shared-examples.md` proves the rules.

use super::wealth::{Terms, Wealth};
use crate::error::{MAX_MAGNITUDE, Result, require_intact};
use crate::numeric::lot;
use crate::outcome::Guarantee;

/// With a tolerance, this share of delta guards against a wrong change of champion.
const SUCCESSION_SHARE: f64 = 0.05;

/// The champion is entrenched once that would spare one rival in this many.
const WORTH_ENTRENCHING: usize = 5;

/// An arm that is still in the race.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Contender {
    pub(super) arm: usize,
    /// Its score on the example that is being collected.
    pub(super) latest: f64,
    /// Its total, less an amount common to all, so that an offset costs no accuracy.
    total: f64,
    /// Evidence that it is not the best arm.
    beaten: Wealth,
    /// Evidence that it is not both the best arm and over epsilon better than the champion.
    matched: Wealth,
    /// Evidence that it is better than an entrenched champion.
    superior: Wealth,
}

/// Arms that have all been scored on the same examples. Each is tested against one of them, the
/// champion, who is chosen before the example is seen.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Field {
    goal: Guarantee,
    examples: usize,
    width: f64,
    seed: u64,
    /// In the order of their arms.
    pub(super) contenders: Vec<Contender>,
    /// An index into `contenders`.
    champion: usize,
    /// How many champions have been entrenched: replaced only by an arm that is proven better.
    reigns: u32,
    seen: usize,
}

impl Field {
    pub(super) fn goal(&self) -> Guarantee {
        self.goal
    }

    /// The number of examples that every contender has been judged on.
    pub(super) fn seen(&self) -> usize {
        self.seen
    }

    pub(super) fn examples(&self) -> usize {
        self.examples
    }

    /// The arm with the highest total.
    pub(super) fn leader(&self) -> usize {
        self.contenders[self.highest(|_| true).unwrap_or(0)].arm
    }

    fn succession_delta(&self) -> f64 {
        if self.goal.epsilon > 0.0 {
            SUCCESSION_SHARE * self.goal.delta
        } else {
            0.0
        }
    }

    /// The tolerance on a total over all the examples.
    fn tolerance(&self) -> f64 {
        self.goal.epsilon * self.examples as f64
    }

    /// The most that one arm can still gain on another.
    fn reach(&self) -> f64 {
        (self.examples - self.seen) as f64 * self.width
    }

    /// The index of the highest total among the `eligible`, with ties broken by lot.
    fn highest(&self, eligible: impl Fn(&Contender) -> bool) -> Option<usize> {
        let lot_of = |contender: &Contender| -> u64 { lot(self.seed, contender.arm as u64) };
        let candidates = (0..).zip(&self.contenders).filter(|(_, it)| eligible(it));
        let highest = candidates.max_by(|(_, a), (_, b)| {
            let by_total = a.total.total_cmp(&b.total);
            by_total.then_with(|| lot_of(a).cmp(&lot_of(b)))
        });
        highest.map(|(index, _)| index)
    }

    /// Settles the bets on an example, once every contender's `latest` is its score there.
    pub(super) fn settle(&mut self) {
        let terms = Terms::new(self.examples, self.seen, self.width);
        let (champion, tolerance) = (self.contenders[self.champion], self.tolerance());
        for rival in &mut self.contenders {
            let (margin, lead) = (champion.latest - rival.latest, champion.total - rival.total);
            rival.total -= margin;
            // The first champion is a blind choice, and not worth a bet.
            if rival.arm == champion.arm || self.seen == 0 {
                continue;
            }
            rival.beaten.bet(&terms, margin, lead);
            if tolerance > 0.0 {
                rival.matched.bet(&terms, margin, lead + tolerance);
            }
            if self.reigns > 0 {
                rival.superior.bet(&terms, -margin, -lead);
            }
        }
        self.seen += 1;
    }

    /// Picks the champion, and passes each arm that leaves to `leave`. One contender is left
    /// exactly if it has won.
    pub(super) fn judge(&mut self, mut leave: impl FnMut(usize)) {
        let former = self.contenders[self.champion].arm;
        if let Some(successor) = self.successor() {
            self.crown(successor);
        }
        let champion = self.contenders[self.champion];
        let is_deposed = self.reigns > 0 && champion.arm != former;
        let (reach, tolerance) = (self.reach(), self.tolerance());
        let is_beaten = |rival: &Contender| -> bool {
            rival.beaten.has_won()
                || champion.total - rival.total > reach
                || (is_deposed && rival.arm == former)
        };
        let is_matched = |rival: &Contender| -> bool {
            rival.matched.has_won() || champion.total - rival.total + tolerance >= reach
        };
        self.remove_rivals(is_beaten, &mut leave);

        let rivals = self.contenders.len() - 1;
        let matched = (self.contenders.iter())
            .filter(|rival| rival.arm != champion.arm && is_matched(rival))
            .count();
        let entrenches =
            self.reigns == 0 && tolerance > 0.0 && matched * WORTH_ENTRENCHING >= rivals;
        if matched > 0 && (matched == rivals || self.reigns > 0 || entrenches) {
            self.remove_rivals(is_matched, &mut leave);
        }
        if entrenches || is_deposed {
            self.begin_reign();
        }
    }

    fn successor(&self) -> Option<usize> {
        let total = self.contenders[self.champion].total;
        if self.reigns > 0 {
            let reach = self.reach();
            let hurdle =
                |rival: &Contender| -> f64 { if rival.superior.has_won() { 0.0 } else { reach } };
            self.highest(|rival| rival.total - total > hurdle(rival))
        } else {
            // A change forfeits evidence, so a lead within the tolerance is not worth one.
            let hurdle = (0.5 * self.goal.epsilon * self.seen as f64).min(self.reach());
            self.highest(|rival| rival.total - total > hurdle)
        }
    }

    /// What was won against the last champion counts only without the tolerance.
    fn crown(&mut self, successor: usize) {
        self.champion = successor;
        for contender in &mut self.contenders {
            contender.matched = contender.beaten;
            contender.superior = Wealth::default();
        }
    }

    fn begin_reign(&mut self) {
        self.reigns = self.reigns.saturating_add(1);
        let (reign, champion) = (f64::from(self.reigns), self.champion);
        let rivals = (self.contenders.len() - 1).max(1) as f64;
        let capital = Wealth::new(self.succession_delta() / (reign * (reign + 1.0) * rivals));
        for (index, rival) in self.contenders.iter_mut().enumerate() {
            if index != champion {
                rival.superior = capital;
            }
        }
    }

    fn remove_rivals(&mut self, is_out: impl Fn(&Contender) -> bool, mut leave: impl FnMut(usize)) {
        let champion = self.contenders[self.champion].arm;
        self.contenders.retain(|rival| {
            let leaves = rival.arm != champion && is_out(rival);
            if leaves {
                leave(rival.arm);
            }
            !leaves
        });
        self.champion = self.index_from(champion);
    }

    /// The index of the first contender whose arm is `arm` or later.
    pub(super) fn index_from(&self, arm: usize) -> usize {
        self.contenders.partition_point(|other| other.arm < arm)
    }

    /// Takes out `arm` if it is one of several contenders, and says whether it was.
    pub(super) fn withdraw(&mut self, arm: usize) -> bool {
        let index = self.index_from(arm);
        if self.contenders.get(index).is_none_or(|it| it.arm != arm) {
            return false;
        }
        let Some(heir) = self.highest(|other| other.arm != arm) else {
            return false;
        };
        if index == self.champion {
            self.crown(heir);
            self.reigns = 0;
        }
        self.remove_rivals(|rival| rival.arm == arm, drop);
        true
    }

    pub(super) fn validate(&self, arms: usize, examples: usize, width: f64) -> Result<()> {
        let fits = self.goal.validate(1).is_ok()
            && (self.examples, self.width) == (examples, width)
            && self.champion < self.contenders.len()
            && (self.seen < examples || (self.seen == examples && self.contenders.len() == 1))
            && self.contenders.is_sorted_by(|a, b| a.arm < b.arm);
        require_intact(fits, "the race does not fit the problem")?;
        let is_possible = |contender: &Contender| -> bool {
            let evidence = [contender.beaten, contender.matched, contender.superior];
            contender.arm < arms
                && contender.latest.abs() <= MAX_MAGNITUDE
                && contender.total.abs() <= 2.0 * width * self.seen as f64
                && evidence.iter().all(Wealth::is_intact)
        };
        let possible = self.contenders.iter().all(is_possible);
        require_intact(possible, "a contender's record is impossible")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn field(arms: usize) -> Field {
        let capital = Wealth::new(0.01 * (1.0 - SUCCESSION_SHARE));
        let contender = |arm: usize| -> Contender {
            Contender {
                arm,
                latest: 0.0,
                total: 0.0,
                beaten: capital,
                matched: capital,
                superior: Wealth::default(),
            }
        };
        Field {
            goal: Guarantee::top(1, 0.01, 0.1),
            examples: 1_000_000,
            width: 1.0,
            seed: 1,
            contenders: (0..arms).map(contender).collect(),
            champion: 0,
            reigns: 0,
            seen: 0,
        }
    }

    /// Scores the arms `times` times alike, and returns the champion and the contenders.
    fn play(field: &mut Field, scores: &[f64], times: usize) -> (usize, Vec<usize>) {
        for _ in 0..times {
            field
                .contenders
                .iter_mut()
                .for_each(|it| it.latest = scores[it.arm]);
            field.settle();
            field.judge(drop);
        }
        let arms: Vec<usize> = field.contenders.iter().map(|it| it.arm).collect();
        (arms[field.champion], arms)
    }

    #[test]
    fn a_new_champion_inherits_no_winnings_from_the_tolerance() {
        let mut field = field(3);
        play(&mut field, &[0.6, 0.5, 0.5], 1);
        assert_eq!(play(&mut field, &[0.5; 3], 50), (0, vec![0, 1, 2]));
        assert_eq!(play(&mut field, &[0.0, 1.0, 0.0], 3), (1, vec![0, 1, 2]));
        assert_eq!(play(&mut field, &[0.5; 3], 20), (1, vec![0, 1, 2]));
        assert_eq!(play(&mut field, &[0.5; 3], 50), (1, vec![1]));
    }

    #[test]
    fn an_entrenched_champion_yields_only_to_proof() {
        let mut field = field(3);
        play(&mut field, &[0.6, 0.5, 0.5], 1);
        assert_eq!(play(&mut field, &[0.5, 0.5, 0.54], 85), (0, vec![0, 2]));
        assert_eq!(play(&mut field, &[0.0, 0.0, 1.0], 10), (0, vec![0, 2]));
        assert_eq!(play(&mut field, &[0.0, 0.0, 1.0], 10), (2, vec![2]));
    }

    #[test]
    fn each_inconsistency_is_refused() {
        let damages: [fn(&mut Field); 11] = [
            |it| it.goal.delta = 0.0,
            |it| it.width = 2.0,
            |it| it.champion = 3,
            |it| it.seen = it.examples,
            |it| it.contenders[1].arm = 0,
            |it| it.contenders[2].arm = 3,
            |it| it.contenders[1].latest = f64::NAN,
            |it| it.contenders[1].total = 2.5,
            |it| it.contenders[1].beaten = Wealth::new(-1.0),
            |it| it.contenders[1].superior = Wealth::new(f64::NAN),
            |it| (it.seen, it.contenders) = (it.examples + 1, vec![it.contenders[0]]),
        ];
        let mut intact = field(3);
        play(&mut intact, &[0.6, 0.5, 0.5], 1);
        intact.validate(3, 1_000_000, 1.0).unwrap();
        for (index, damage) in damages.into_iter().enumerate() {
            let mut field = intact.clone();
            damage(&mut field);
            assert!(field.validate(3, 1_000_000, 1.0).is_err(), "{index}");
        }
    }

    #[test]
    fn without_proof_a_successor_has_to_be_out_of_reach() {
        let mut field = field(2);
        (field.champion, field.reigns) = (0, 1);
        (field.contenders[0].total, field.contenders[1].total) = (5.0, 7.0);
        for (left, successor) in [(3, None), (2, None), (1, Some(1))] {
            field.seen = field.examples - left;
            assert_eq!(field.successor(), successor);
        }
    }
}
