use super::*;
use crate::outcome::Guarantee;

const CRITERION: Criterion = Criterion::Evidence(EvidenceTerms {
    delta: 0.1,
    per_arm_order: false,
    is_tuned: false,
});

fn begun(means: &[f64], rank: usize, epsilon: f64) -> (Scoreboard, Tally) {
    let tally = Tally::of_means(means, 100, Guarantee::top(rank, 0.1, epsilon));
    let mut board = Scoreboard::default();
    board.begin(CRITERION, &tally);
    (board, tally)
}

/// Arm 0 leads, arm 1 is close behind it, and the three others have passed.
fn nearly_over(epsilon: f64) -> (Scoreboard, Tally) {
    let (mut board, tally) = begun(&[1.0, 0.99, -1.0, -1.0, -1.0], 1, epsilon);
    for arm in 2..5 {
        assert!(matches!(board.examine(arm, &tally), Finding::Passed));
    }
    (board, tally)
}

/// Gives `arm` more rewards and examines it. Returns the roles of the first three arms.
fn pay((board, tally): &mut (Scoreboard, Tally), arm: usize, reward: f64, count: u64) -> [Role; 3] {
    tally.pay(arm, reward, count);
    board.refresh(arm, tally);
    board.examine(arm, tally);
    board.validate(CRITERION, tally).unwrap();
    [0, 1, 2].map(|arm| board.role(arm))
}

#[test]
fn the_best_means_are_seated() {
    let (mut board, _) = begun(&[0.5, 0.1, 0.6, 0.3, 0.9, 0.4], 3, 0.0);
    board.leaders.sort_unstable();
    assert_eq!(board.leaders, [0, 2, 4]);
}

/// A pass against one leader proves nothing about a worse one, unless epsilon is 0.
#[test]
fn passes_outlive_their_leader_only_without_a_tolerance() {
    use Role::{Leader, Open, Passed};
    assert_eq!(
        pay(&mut nearly_over(0.0), 1, 2.0, 2),
        [Open, Leader, Passed]
    );

    // The change waits for two rewards for each pass that it withdraws.
    let mut run = nearly_over(0.1);
    assert_eq!(pay(&mut run, 1, 2.0, 5), [Leader, Open, Passed]);
    assert_eq!(pay(&mut run, 1, 2.0, 1), [Open, Leader, Open]);
}

#[test]
fn an_arm_that_has_passed_can_come_back() {
    use Role::{Leader, Open, Passed};
    for (reward, roles) in [
        (-1.0, [Leader, Open, Passed]),
        (2.8, [Leader, Open, Open]),
        (3.2, [Open, Open, Leader]),
    ] {
        assert_eq!(pay(&mut nearly_over(0.0), 2, reward, 100), roles);
    }
}

#[test]
fn each_inconsistency_is_refused() {
    let damages: [fn(&mut Scoreboard); 6] = [
        |it| {
            it.entries.push(Entry {
                role: Role::Passed,
                ..Entry::default()
            })
        },
        |it| it.entries[2].role = Role::Retired,
        |it| it.leaders[0] = 2,
        |it| it.open += 1,
        |it| (it.entries[1].role, it.open) = (Role::Passed, 0),
        |it| (it.entries[2].role, it.leaders) = (Role::Leader, vec![0, 2]),
    ];
    for (index, damage) in damages.into_iter().enumerate() {
        let (mut board, tally) = nearly_over(0.0);
        damage(&mut board);
        assert!(board.validate(CRITERION, &tally).is_err(), "{index}");
    }
}
