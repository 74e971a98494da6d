use super::{Account, Duel};
use crate::algorithm::Goal;
use crate::instance::Problem;
use crate::race::fairness::{assert_just_fair, best_arm, books, cases, expected};
use crate::race::pace::Pace;
use crate::race::wager::Wager;

fn within(epsilon: f64) -> Goal {
    Goal {
        epsilon,
        ..best_arm()
    }
}

/// The accounts after one block with arm 0 as champion. Arm 1 had a credit that was arm 2's.
fn settled(wager: &Wager) -> Duel {
    let mut duel = Duel::default();
    duel.reset(wager.books, 0.0);
    duel.champion = 0;
    duel.pairs.fill(-99.0);
    duel.accounts.fill(Account {
        wealth: -99.0,
        credit: 5.0,
        creditor: 2,
    });
    duel.settle(wager, &mut Pace::default());
    duel
}

#[test]
fn the_accounts_against_one_arm_start_with_the_capital() {
    for (arms, epsilon) in [(2, 0.1), (16, 0.1), (17, 0.1), (4, 0.0)] {
        let mut duel = Duel::default();
        duel.reset(&books(Problem::binary(arms), within(epsilon)), 0.1_f64.ln());
        let pairs = (1..duel.paired).map(|backed| duel.pairs[backed * duel.paired].exp());
        let total = duel.accounts[0].wealth.exp() + pairs.sum::<f64>();
        assert!((total - 0.1).abs() < 1e-12, "{arms} arms: {total}");
    }
}

#[test]
fn both_accounts_are_just_fair_on_a_champion_that_is_worse_by_epsilon() {
    let general = |duel: Duel| duel.accounts[1].wealth + duel.accounts[1].credit;
    let accounts: [fn(Duel) -> f64; 2] = [general, |duel| duel.pairs[1]];
    for (problem, blocks, slack, _) in cases() {
        for account in accounts {
            assert_just_fair(|extra| {
                expected(problem, within(slack + extra), &blocks, |wager| {
                    99.0 + account(settled(wager))
                })
            });
        }
    }
}

#[test]
fn a_certificate_takes_a_win_against_every_arm_on_the_winners_own_credit() {
    let (books, mut duel) = (books(Problem::binary(3), best_arm()), Duel::default());
    duel.reset(&books, -1.0);
    let account = |wealth, credit, creditor| Account {
        wealth,
        credit,
        creditor,
    };
    let mut winner = |accounts: [Account; 3]| {
        (duel.champion, duel.accounts) = (0, accounts.into());
        duel.is_decided(&books).then_some(duel.champion)
    };
    let (open, won) = (account(-1e-9, 0.0, 0), account(0.0, 0.0, 0));
    assert_eq!(winner([open, won, account(-1.0, 1.0, 0)]), Some(0));
    assert_eq!(winner([open, won, account(-1.0, 1.0, 1)]), None);
    assert_eq!(winner([open, won, open]), None);
    assert_eq!(winner([won, won, open]), Some(2));
    assert!(duel.is_beaten(1) && !duel.is_beaten(2));
}
