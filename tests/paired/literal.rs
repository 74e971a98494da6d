//! The race against a slow, literal reading of `docs/reference/shared-examples.md`.

use crate::support::rng;
use bestarm::prelude::*;
use rand::RngExt;

const ARMS: usize = 7;
const DELTA: f64 = 0.1;

type Account = [f64; 8];

fn account(capital: f64) -> Account {
    std::array::from_fn(|bettor| capital * if bettor == 7 { 0.25 } else { 0.75 / 7.0 })
}

fn wins(account: &Account) -> bool {
    account.iter().sum::<f64>() >= 1.0
}

/// How many examples each arm is scored on, and the number of reigns, given the first champion.
fn race(table: &[[f64; ARMS]], epsilon: f64, mut champion: usize) -> (Vec<u64>, f64) {
    let (m, d2) = (
        table.len() as f64,
        if epsilon > 0.0 { DELTA / 20.0 } else { 0.0 },
    );
    let [mut beaten, mut matched, mut superior] =
        [DELTA - d2, DELTA - d2, 0.0].map(|capital| [account(capital); ARMS]);
    let (mut survivors, mut totals) = (Vec::from_iter(0..ARMS), [0.0; ARMS]);
    let (mut counts, mut reign) = (vec![0; ARMS], 0.0);
    for (seen, scores) in table.iter().enumerate() {
        let (r, timid) = (m - seen as f64, 5.0 / m.sqrt());
        let bet = |account: &mut Account, a: usize, b: usize, slack: f64| {
            let room = (r - (totals[a] - totals[b]) - slack * m).max(1e-9 * m);
            for (money, bettor) in account.iter_mut().zip(0..) {
                let odds = timid * (8.0 / timid).powf(f64::from(bettor) / 7.0) * m / r;
                let k = odds / (1.0 + odds);
                *money *= 1.0 - k + k * (1.0 + scores[a] - scores[b]) * r / room;
            }
        };
        for &rival in survivors.iter().filter(|&&arm| arm != champion && seen > 0) {
            bet(&mut beaten[rival], champion, rival, 0.0);
            bet(&mut matched[rival], champion, rival, epsilon);
            bet(&mut superior[rival], rival, champion, 0.0);
        }
        for &arm in &survivors {
            totals[arm] += scores[arm];
            counts[arm] += 1;
        }

        let (former, left) = (champion, r - 1.0);
        let succeeds = |&arm: &usize| {
            let lead = totals[arm] - totals[former];
            lead > left
                || (reign == 0.0 && lead > epsilon / 2.0 * (m - left))
                || (lead > 0.0 && wins(&superior[arm]))
        };
        let heirs = survivors.iter().copied().filter(succeeds);
        if let Some(heir) = heirs.max_by(|&a, &b| totals[a].total_cmp(&totals[b])) {
            (champion, matched) = (heir, beaten);
        }
        let is_deposed = reign > 0.0 && champion != former;
        let behind = |arm: usize| totals[champion] - totals[arm];
        let is_beaten =
            |arm| wins(&beaten[arm]) || behind(arm) > left || (is_deposed && arm == former);
        survivors.retain(|&arm| arm == champion || !is_beaten(arm));
        let is_matched =
            |arm| arm != champion && (wins(&matched[arm]) || behind(arm) + epsilon * m >= left);
        let (rivals, done) = (
            survivors.len() - 1,
            survivors.iter().filter(|&&arm| is_matched(arm)).count(),
        );
        let is_first_reign = reign == 0.0 && epsilon > 0.0 && 5 * done >= rivals;
        if done == rivals || is_first_reign || reign > 0.0 {
            survivors.retain(|&arm| !is_matched(arm));
        }
        if survivors.len() == 1 {
            break;
        } else if is_first_reign || is_deposed {
            reign += 1.0;
            let rivals = (survivors.len() - 1) as f64;
            superior = [account(d2 / (reign * (reign + 1.0) * rivals)); ARMS];
        }
    }
    (counts, reign)
}

/// Scores go by an example's place in the order. They drift, so that champions fall.
#[test]
fn every_arm_leaves_when_the_page_says() {
    let (mut rng, mut successions) = (rng(1), 0);
    for (seed, epsilon) in (0..600).zip([0.0, 0.03, 0.06, 0.1].into_iter().cycle()) {
        let (examples, mut means) = ([12, 300, 1_000][seed % 3], [0.5; ARMS]);
        let row = |_| {
            means = means.map(|mean: f64| (mean + rng.random_range(-0.02..0.02)).clamp(0.15, 0.85));
            means.map(|mean| mean + rng.random_range(-0.15..0.15))
        };
        let table: Vec<[f64; ARMS]> = (0..examples).map(row).collect();
        let mut places = [0; ARMS];
        let score = |arm: usize, _| {
            places[arm] += 1;
            table[places[arm] - 1][arm]
        };
        let mut instance = from_examples(ARMS, examples, score).bounded(0.0, 1.0);
        let outcome = PairedRacing::new(DELTA)
            .epsilon(epsilon)
            .run(&mut instance, &mut rng);
        let counts = outcome.unwrap().counts();
        let mut races = (0..ARMS).map(|champion| race(&table, epsilon, champion));
        let (_, reigns) = races
            .find(|race| race.0 == counts)
            .unwrap_or_else(|| panic!("table {seed}: {counts:?}"));
        successions += u32::from(reigns > 1.0);
    }
    assert!(successions >= 10, "{successions}");
}
