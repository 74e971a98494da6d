//! Accounts over several blocks: that they stay fair, and what they must hold to prove a claim.

mod wide;

use super::super::{Means, champions::ChampionAccount};
use crate::algorithm::{Change, Goal};
use crate::engine::error_budget::Union;
use crate::engine::{Claim, Evidence, Roster};
use crate::evidence::{Cell, Dealing, Period};
use crate::instance::Problem;
use crate::outcome::Constraints;
use crate::stats::Summary;

const DELTA: f64 = 0.1;
const EPSILON: f64 = 0.5;
const ENDS: [f64; 2] = [-2.0, 3.0];

fn bounded(arms: usize) -> Problem {
    Problem::bounded(arms, ENDS[0], ENDS[1])
}

/// That `arm` is less than epsilon ahead of `champion`.
const fn cleared(arm: usize, champion: usize) -> Claim {
    Claim {
        arm,
        reference: Some(champion),
        sign: -1.0,
        lead: -EPSILON,
        slack: EPSILON,
        is_strict: false,
    }
}

#[derive(Clone)]
struct Run {
    roster: Roster,
    means: Means,
}

impl Run {
    fn new(problem: Problem, epsilon: f64, is_planned: bool) -> Self {
        let goal = Goal::new(Some(DELTA), 1_000);
        Self::towards(Goal { epsilon, ..goal }, problem, is_planned)
    }

    fn towards(goal: Goal, problem: Problem, is_planned: bool) -> Self {
        let setting = problem.setting().unwrap();
        let mut roster = Roster::new(goal, &[], Constraints::default(), setting);
        roster.reset(setting, 0).unwrap();
        roster.pay(0, 1);
        let mut means = Means::new(setting);
        means.reset(setting, &roster, true, is_planned);
        Self { roster, means }
    }

    /// Absorbs a block of all the arms with equal shares, from its pulls' arms and rewards.
    fn absorb(&mut self, dealing: Dealing, pulls: &[(u32, f64)], champion: usize) {
        self.absorb_among(self.roster.arms(), dealing, pulls, champion);
    }

    /// The same for a block of the first so many `arms`.
    fn absorb_among(
        &mut self,
        arms: usize,
        dealing: Dealing,
        pulls: &[(u32, f64)],
        champion: usize,
    ) {
        let cell = |arm: usize| Cell {
            arm,
            share: 1.0 / arms as f64,
            rewards: Summary::EMPTY,
        };
        let mut cells: Vec<Cell> = (0..arms).map(cell).collect();
        (pulls.iter()).for_each(|&(arm, reward)| cells[arm as usize].rewards.push(reward));
        let period = Period {
            cells: &cells,
            pulls: pulls.len() as u64,
            dealing,
            ..Period::default()
        };
        (self.means).absorb(period, pulls, Some(champion), &self.roster);
    }

    /// The same after a first block, which is sat out and gives the stakes something to go by.
    fn warmed(mut self, dealing: Dealing) -> Self {
        let pulls = [(0, 1.0), (1, 0.5), (2, 0.75), (0, 1.5), (1, 0.0), (2, 0.25)];
        self.absorb(dealing, &pulls, 0);
        self
    }

    /// The mean of `exp(won)` after a block for each of `champions`, in which the arms have these
    /// `means` and rewards at the ends. A block is one pull, or one shared example.
    fn expected(
        &self,
        means: [f64; 3],
        champions: &[usize],
        won: &dyn Fn(&mut Means) -> f64,
    ) -> f64 {
        let Some((&champion, later)) = champions.split_first() else {
            return won(&mut self.means.clone()).exp();
        };
        let is_paired = self.means.setting.examples().is_some();
        let outcome = |code: usize| -> f64 {
            let (dealing, pulls, mut chance) = match is_paired {
                true => {
                    let pull = |arm: u32| (arm, ENDS[code >> arm & 1]);
                    (Dealing::Paired, (0..3).map(pull).collect(), 1.0)
                }
                false => (
                    Dealing::Independent,
                    vec![(code as u32 / 2, ENDS[code % 2])],
                    1.0 / 3.0,
                ),
            };
            for &(arm, reward) in &pulls {
                chance *= 1.0 - (reward - means[arm as usize]).abs() / (ENDS[1] - ENDS[0]);
            }
            let mut run = self.clone();
            run.absorb(dealing, &pulls, champion);
            chance * run.expected(means, later, won)
        };
        (0..if is_paired { 8 } else { 6 }).map(outcome).sum()
    }

    fn add_arm(&mut self) {
        self.roster.change(Change::AddArms(1), |_| Ok(())).unwrap();
        self.roster.pay(0, 1);
        self.means.adapt(&[], &mut self.roster, 0);
    }

    fn retire(&mut self, arm: usize, void_periods: usize) {
        self.roster.retire(&[arm]);
        self.means.adapt(&[arm], &mut self.roster, void_periods);
    }

    /// Checks that `arm` is cleared just when its champion account and its pair's, which begin with
    /// these parts of delta, hold 1 together, or the pair's has ever held 1.
    #[track_caller]
    fn assert_capitals(&self, arm: usize, union: Union, [own, pair]: [f64; 2]) {
        let (claim, mut family) = (cleared(arm, 0), self.roster.errors.family(1.0, union));
        family.is_against_best = own > 0.0;
        let log_wealth = |held: f64, part: f64| (held / (DELTA * part.max(1e-9))).ln();
        let holdings: [f64; 6] = [0.0001, 0.3, 0.499, 0.702, 0.999, 1.001];
        for (held, paired) in holdings.iter().flat_map(|&a| holdings.map(|b| (a, b))) {
            for (creditor, peak) in [(0, paired), (1, paired), (0, 1.001)] {
                let mut means = self.means.clone();
                means.champions.accounts[arm] = ChampionAccount {
                    log_wealth: log_wealth(held, own) - if creditor == 0 { 2.0 } else { 0.0 },
                    credit: 2.0,
                    creditor,
                    is_resting: false,
                };
                let account = means.pairs.entry(claim.key()).or_default();
                (account.log_wealth, account.peak) =
                    (log_wealth(paired, pair), log_wealth(peak, pair));
                let [held, paired, peak] = [(held, own), (paired, pair), (peak, pair)]
                    .map(|(held, part)| if part > 0.0 { held } else { 0.0 });
                let is_proved = means.shortfall(&claim, &family) <= 0.0;
                assert_eq!(
                    is_proved,
                    held + paired >= 1.0 || peak >= 1.0,
                    "{held} {paired} {peak}"
                );
            }
        }
    }
}

/// A run on plain arms, and one on shared examples.
fn runs() -> [Run; 2] {
    [
        (bounded(3), Dealing::Independent),
        (bounded(3).shared_examples(9), Dealing::Paired),
    ]
    .map(|(problem, dealing)| Run::new(problem, EPSILON, true).warmed(dealing))
}

#[track_caller]
fn assert_just_fair(expected: impl Fn(f64) -> f64) {
    super::assert_just_fair(1.0 - 1e-5, 0.05, expected);
}

#[test]
fn a_claims_account_is_just_fair() {
    let below = Claim {
        reference: None,
        lead: -1.0,
        ..cleared(1, 0)
    };
    for (run, claim) in runs()
        .iter()
        .flat_map(|run| [(run, cleared(1, 0)), (run, below)])
    {
        let won = |means: &mut Means| means.account(&claim, f64::INFINITY).log_wealth;
        assert_just_fair(|extra| run.expected([1.0 - EPSILON, 1.0 - extra, 0.0], &[0, 0], &won));
    }
}

#[test]
fn the_best_arms_account_is_just_fair_through_changes_of_champion() {
    // The best arm is 1, which arm 2 ties. The last champion is epsilon behind them.
    let means = |extra: f64| [1.0 - EPSILON + extra, 1.0, 1.0];
    let won = |means: &mut Means| means.champions.accounts[1].against(0);
    for run in runs() {
        for champions in [[0, 0], [2, 0]] {
            assert_just_fair(|extra| run.expected(means(extra), &champions, &won));
        }
        // Credit is for the latest champion alone, and a champion bets on the runner-up.
        assert_just_fair(|extra| run.expected([1.0, 1.0, 1.0 + extra], &[0, 2], &won));
        assert_just_fair(|extra| {
            let won = |means: &mut Means| means.champions.accounts[1].log_wealth;
            run.expected([1.0 + extra, 1.0, 1.0 + extra], &[1], &won)
        });
    }
}

#[test]
fn a_first_champion_that_is_picked_in_hindsight_pays_for_the_choice() {
    let mut run = Run::new(bounded(3), EPSILON, false);
    let pulls = [(0, ENDS[0]), (1, ENDS[0]), (2, ENDS[1])].repeat(80);
    run.absorb(Dealing::Independent, &pulls, 0);
    let pair = run.means.account(&cleared(1, 2), f64::INFINITY).log_wealth;
    let price = pair - run.means.champions.accounts[1].against(2);
    assert!((price - 2.0_f64.ln()).abs() < 1e-3, "{price}");
}

#[test]
fn an_account_keeps_its_peak_whenever_it_is_read() {
    let [mut run, _] = runs();
    let (mut late, claim, mut highest) = (run.clone(), cleared(1, 0), 0.0_f64);
    for side in [1, 1, 0, 1, 0, 0] {
        for run in [&mut run, &mut late] {
            run.absorb(
                Dealing::Independent,
                &[(0, ENDS[side]), (1, ENDS[1 - side])],
                0,
            );
        }
        highest = highest.max(run.means.account(&claim, f64::INFINITY).log_wealth);
    }
    let [early, late] = [run, late].map(|mut it| it.means.account(&claim, f64::INFINITY));
    assert_eq!((late.log_wealth, late.peak), (early.log_wealth, highest));
    assert!(highest > late.log_wealth.max(0.0));
}

#[test]
fn blocks_in_rounds_and_from_before_a_fresh_start_are_not_bet_on() {
    let [mut run, _] = runs();
    run.retire(2, 3);
    run.means.inherited_periods = 3;
    let (even, rounds) = (Dealing::Independent, Dealing::Rounds);
    let mut before = [0.0; 2];
    for (dealing, counts) in [(even, false), (even, false), (even, true), (rounds, false)] {
        run.absorb(dealing, &[(0, ENDS[1]), (1, ENDS[0])], 0);
        let pair = run.means.account(&cleared(1, 0), f64::INFINITY);
        let after = [pair.log_wealth, run.means.champions.accounts[1].log_wealth];
        assert_eq!([0, 1].map(|it| after[it] != before[it]), [counts; 2]);
        before = after;
    }
}

#[test]
fn a_round_that_lacks_a_score_counts_as_the_worst() {
    let [_, run] = runs();
    let won = |last: &[(u32, f64)]| -> [f64; 2] {
        let (mut run, first) = (run.clone(), [(0, 1.0), (1, 0.0), (2, 0.0)]);
        run.absorb(Dealing::Paired, &[&first, last].concat(), 0);
        let pair = run.means.account(&cleared(1, 0), f64::INFINITY);
        [pair.log_wealth, run.means.champions.accounts[1].against(0)]
    };
    let worst = won(&[(0, ENDS[0]), (1, ENDS[1]), (2, 0.0)]);
    assert_eq!([won(&[(0, 1.0)]), won(&[(1, 1.0)])], [worst; 2]);
}

#[test]
fn a_champion_account_and_the_pairs_share_each_grant() {
    let against = Union::Against(1);
    for (arms, epsilon, has_pairs) in [(4, EPSILON, true), (4, 0.0, false), (17, EPSILON, false)] {
        let mut run = Run::new(bounded(arms), epsilon, true);
        let (part, n) = (run.means.pair_part, arms as f64);
        assert!(part < 1.0 && (part > 0.0) == has_pairs);
        let shared = |grant: f64, rivals: f64| [(1.0 - part) * grant, part * grant / rivals];
        run.assert_capitals(2, against, shared(0.95, n - 1.0));
        run.assert_capitals(2, against, [0.0, 0.95 / (n - 1.0)]);
        run.add_arm();
        run.assert_capitals(2, against, shared(0.95, n - 1.0));
        run.assert_capitals(arms, against, shared(0.025 / 2.0, n));
        // All start again on the next grant, and few arms have their any-pair capital besides.
        run.retire(3, 0);
        let any_pair = if arms < 16 {
            0.025 / 2.0 / (n * n)
        } else {
            0.0
        };
        run.assert_capitals(2, Union::AnyPair, [(1.0 - part) * 0.025 / 6.0, any_pair]);
        run.assert_capitals(
            arms,
            against,
            [(1.0 - part) * 0.025 / 6.0, part * 0.025 / 2.0 / n],
        );
    }
}

#[test]
fn champion_accounts_start_again_unless_the_retired_arm_was_beaten() {
    for (held, is_beaten) in [(0.999, false), (1.001, true)] {
        let mut run = Run::new(bounded(3), 0.0, true);
        let accounts = &mut run.means.champions.accounts;
        accounts[1].log_wealth = 1.0;
        (accounts[2].log_wealth, accounts[2].credit) = ((held / (0.95 * DELTA)).ln(), 9.0);
        run.retire(2, 0);
        assert_eq!(run.means.champions.accounts[1].log_wealth > 0.0, is_beaten);
    }
}

#[test]
fn only_a_pair_whose_lead_is_beyond_the_range_needs_no_evidence() {
    let Run { roster, mut means } = Run::new(bounded(3), EPSILON, true);
    let family = roster.errors.family(1.0, Union::AnyPair);
    for (reference, lead, is_proved) in [
        (Some(0), -5.01, true),
        (Some(0), -5.0, false),
        (None, -5.01, false),
    ] {
        let claim = Claim {
            reference,
            lead,
            ..cleared(1, 0)
        };
        assert_eq!(means.shortfall(&claim, &family) <= 0.0, is_proved);
    }
}

#[test]
fn a_champion_account_bets_only_in_a_block_with_another_arm() {
    for (arms, is_bet_on) in [(1, false), (2, true)] {
        let mut run = Run::new(bounded(3), EPSILON, false);
        let pulls = [(0, ENDS[0]), (1, ENDS[1])][..arms].repeat(40);
        run.absorb_among(arms, Dealing::Independent, &pulls, 0);
        assert_eq!(run.means.is_beaten(0, &run.roster), is_bet_on);
    }
}

#[test]
fn on_shared_examples_the_worst_round_costs_the_same_wherever_the_range_lies() {
    let kept = |shift: f64| -> [f64; 2] {
        let [low, high] = ENDS.map(|end| end + shift);
        let problem = Problem::bounded(3, low, high).shared_examples(999);
        let mut run = Run::new(problem, EPSILON, true);
        let mut play = |[own, other]: [f64; 2], rounds: usize| -> [f64; 2] {
            let pulls = [(0, own), (1, other), (2, low)].repeat(rounds);
            run.absorb(Dealing::Paired, &pulls, 0);
            let pair = run.means.account(&cleared(1, 0), f64::INFINITY);
            [pair.log_wealth, run.means.champions.accounts[1].against(0)]
        };
        // A long lead calls for bold stakes.
        play([high, low], 40);
        let [before, after] = [play([high, low], 40), play([low, high], 1)];
        [0, 1].map(|account| (after[account] - before[account]).exp())
    };
    for (near, far) in kept(0.0).into_iter().zip(kept(-16.0)) {
        assert!(
            (0.1..0.9).contains(&near) && (near - far).abs() < 1e-6,
            "{near} {far}"
        );
    }
}

#[test]
fn a_claim_that_has_won_waits_until_its_rewards_can_be_tested_for_normality() {
    for (problem, is_proved) in [
        (Problem::subgaussian(3, 1.0), true),
        (Problem::gaussian(3), false),
    ] {
        let Run { roster, mut means } =
            Run::new(problem, EPSILON, true).warmed(Dealing::Independent);
        let (claim, family) = (cleared(0, 1), roster.errors.family(1.0, Union::AnyPair));
        means.pairs.entry(claim.key()).or_default().peak = 99.0;
        assert_eq!(means.shortfall(&claim, &family) <= 0.0, is_proved);
    }
}

#[test]
fn every_fresh_start_empties_every_champion_account() {
    let [mut run, _] = runs();
    (0..3).for_each(|_| run.add_arm());
    for leaving in [5, 4, 3] {
        let pulls = [(0, 1.0), (1, 0.0), (2, 0.25)];
        run.absorb_among(3, Dealing::Independent, &pulls, 0);
        run.absorb_among(2, Dealing::Independent, &pulls[..2], 0);
        let is_empty = |run: &Run| -> Vec<bool> {
            let accounts = run.means.champions.accounts[..3].iter();
            accounts.map(|it| it.against(0) == 0.0).collect()
        };
        assert_eq!(is_empty(&run), [false; 3]);
        run.retire(leaving, run.means.history.len());
        assert_eq!(is_empty(&run), [true; 3]);
    }
}
