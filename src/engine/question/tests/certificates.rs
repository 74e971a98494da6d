//! Every certificate that any evidence could lead to, against every truth.

use super::truth::{Truth, all_means};
use super::{CASES, Case, DELTA, Mock, review};
use crate::engine::error_budget::Union;
use crate::engine::{Claim, Family, Roster};
use crate::outcome::Question;
use approx::assert_relative_eq;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

/// A claim, as one of a family.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Account {
    capital: f64,
    claim: Claim,
    metric: usize,
    cohort: usize,
    is_any_pair: bool,
}

/// For each answer, the sets of accounts that certify it. A set has a bit for each of `accounts`.
fn certificates(
    case: Case,
    roster: &Roster,
    accounts: &RefCell<Vec<Account>>,
) -> BTreeMap<Vec<usize>, BTreeSet<u128>> {
    // The accounts that have been asked about, in order, and those that have won.
    let (asked, won) = (RefCell::new(Vec::new()), Cell::new(0_u128));
    let proves = |metric: usize, &claim: &Claim, family: &Family<'_>| -> bool {
        let is_plain = (case.question, case.top, case.metrics()) == (Question::Best, 1, 1);
        assert_eq!(family.is_against_best, is_plain);
        if case.is_split() {
            let has_changed = roster.errors.cohorts.len() > 1 || roster.retired().count() > 0;
            assert_eq!(family.union == Union::AnyPair, has_changed);
        }
        let cohort = family.budget.cohort(claim.newest());
        let account = Account {
            capital: (-family.odds(cohort).threshold).exp(),
            claim,
            metric,
            cohort,
            is_any_pair: family.union == Union::AnyPair,
        };
        let (mut accounts, mut asked) = (accounts.borrow_mut(), asked.borrow_mut());
        let known = accounts.iter().position(|it| *it == account);
        let bit = 1 << known.unwrap_or(accounts.len());
        accounts.extend(known.is_none().then_some(account));
        if !asked.contains(&bit) {
            asked.push(bit);
        }
        won.get() & bit != 0
    };
    let mut found = BTreeMap::<_, BTreeSet<_>>::new();
    // Each arm leads the estimates in turn, with the others in order or in reverse.
    for (first, step) in (0..case.arms).flat_map(|first| [(first, 1), (first, case.arms - 1)]) {
        let estimate = |arm: usize| 2.0 + 1.5 * ((first + step * arm) % case.arms) as f64;
        let estimates: Vec<f64> = (0..case.arms).map(estimate).collect();
        let mut metrics = Mock::all(vec![&estimates[..]; case.metrics()], &proves);
        loop {
            if let (selected, true) = review(roster, &mut metrics) {
                found.entry(selected).or_default().insert(won.get());
            }
            // Depth first: the last account that lost now wins, and the later ones are forgotten.
            let mut asked = asked.borrow_mut();
            while let Some(bit) = asked.pop_if(|bit| won.get() & *bit != 0) {
                won.set(won.get() ^ bit);
            }
            let Some(bit) = asked.last() else { break };
            won.set(won.get() | bit);
        }
    }
    found
}

/// Checks that one set of accounts at risk covers all the `line_ups` that a study may choose among.
/// Returns the most capital that any truth puts at risk.
fn most_at_risk(case: Case, line_ups: &[Roster]) -> f64 {
    let accounts = RefCell::default();
    let found = line_ups.iter().map(|it| certificates(case, it, &accounts));
    let (found, accounts) = (found.collect::<Vec<_>>(), accounts.take());
    let cohorts = &line_ups.last().unwrap().errors.cohorts;
    let capital_at_risk = |means: Vec<f64>| -> f64 {
        let truths = cohorts
            .iter()
            .map(|it| Truth::new(case, &means, 0..it.arms));
        let truths: Vec<_> = truths.map(|it| (it.at_risk(), it)).collect();
        let (mut at_risk, mut total) = (0_u128, 0.0);
        for (index, account) in accounts.iter().enumerate() {
            let (claim, metric, cohort) = (&account.claim, account.metric, account.cohort);
            let (risks, truth) = &truths[cohort];
            let (is_false, statement) = (
                !truth.allows(metric, claim),
                (metric, claim.sides(), claim.lead),
            );
            let share = if account.is_any_pair && is_false {
                let metrics = if metric > 0 { case.guardrails.len() } else { 1 };
                let claims = truth.parts() * (metrics * cohorts[cohort].arms.pow(2)) as f64;
                0.025 / [2.0, 6.0][cohort] / claims
            } else if let Some((_, claims)) = risks.iter().find(|it| it.0 == statement) {
                assert!(is_false, "{case:?} {means:?} {account:?}");
                [0.95, 0.025 / 2.0][cohort] / claims
            } else {
                continue;
            };
            assert_relative_eq!(account.capital, share * DELTA, max_relative = 1e-12);
            (at_risk, total) = (at_risk | 1 << index, total + account.capital);
        }
        for (roster, found) in line_ups.iter().zip(&found) {
            let truth = Truth::new(case, &means, roster.in_play());
            for (selected, proofs) in found {
                assert!(
                    truth.is_right(selected) || proofs.iter().all(|won| won & at_risk != 0),
                    "{case:?} {means:?} {selected:?}"
                );
            }
        }
        total
    };
    all_means(case).map(capital_at_risk).fold(0.0, f64::max)
}

#[test]
fn a_wrong_certificate_needs_a_false_claim_whichever_arm_retires() {
    for case in CASES {
        let mut line_ups = vec![case.roster(Some(DELTA)); case.arms + 1];
        (0..case.arms).for_each(|arm| _ = line_ups[arm].retire(&[arm]));
        line_ups.retain(|it| it.retired().next().is_some());
        line_ups.push(case.roster(Some(DELTA)));
        // With guardrails or prices, no one truth puts all of each part at risk.
        let least = if case.is_split() { 0.55 } else { 0.9499 };
        let spent = most_at_risk(case, &line_ups) / DELTA;
        assert!((least..=1.0).contains(&spent), "{case:?} {spent}");
    }
}

#[test]
fn a_wrong_certificate_needs_a_false_claim_after_an_arm_joins() {
    for case in CASES.into_iter().filter(|case| case.arms > 2) {
        assert!(most_at_risk(case, &case.growing()) <= DELTA, "{case:?}");
    }
}
