//! The table that an outcome prints as.

use crate::support::rng;
use bestarm::prelude::*;
use unicode_width::UnicodeWidthStr;

#[test]
fn a_table_shows_the_leaders_and_tells_close_means_apart() {
    let mut latencies = from_fn(4, |arm| 1e6 + [0.5, 0.125, 0.25, 9.0][arm]).minimize();
    let outcome = UniformSampling::new(8)
        .top(2)
        .run(&mut latencies, &mut rng(0))
        .unwrap();
    let expected = "\
rank  arm        pulls        mean
   1  two lines      2  1000000.12
   2  arm 2          2  1000000.25
   3  café           2  1000000.50
      and 1 more
Best guess after 8 pulls: two lines, arm 2 (not certified).";
    assert_eq!(
        outcome
            .table()
            .names(["café", "two\nlines"])
            .rows(3)
            .to_string(),
        expected
    );
}

fn table_of(names: &[&str]) -> String {
    let mut arms = from_fn(names.len(), |arm| 9 - arm);
    let outcome = UniformSampling::new(names.len() as u64).run(&mut arms, &mut rng(0));
    outcome.unwrap().table().names(names).to_string()
}

#[test]
fn columns_align_whatever_the_names() {
    let (long, accents) = ("p".repeat(70_000), format!("e{}", "\u{301}".repeat(70_000)));
    let names = [
        &long,
        "首页新版",
        "🚀",
        "e\u{301}",
        "a\u{2028}b\tc",
        "",
        &accents,
        &long,
    ];
    let table = table_of(&names);
    let rows: Vec<&str> = table.lines().take(names.len() + 1).collect();
    assert!(
        rows.iter().all(|row| row.width() == rows[0].width()),
        "{table}"
    );
    assert!(rows[0].width() < 80 && table.len() < 2_000, "{table}");
    assert!(rows[1].contains("p… (arm 0)") && rows[8].contains("p… (arm 7)"));
    assert!(rows[5].contains("a b c") && rows[6].contains("arm 5"));
}

#[test]
fn no_name_turns_the_rest_of_its_line_around() {
    let table = table_of(&["\u{202e}draft", "\u{2067}x\u{200f}", "שלום"]);
    assert!(
        !table.contains(['\u{202e}', '\u{2067}', '\u{200f}']),
        "{table:?}"
    );
    assert!(table.contains("  draft  ") && table.contains("שלום\u{200e} "));
}

#[test]
fn a_loser_with_a_better_mean_is_explained() {
    let mut pulls = 0;
    let mut fading = from_fn(4, |arm| {
        pulls += 1;
        if pulls <= 4 { 10 + arm } else { arm }
    });
    let outcome = SequentialHalving::new(8).run(&mut fading, &mut rng(0));
    let table = outcome.unwrap().to_string();
    assert!(
        table.contains("\narm 1 looks better than its rank"),
        "{table}"
    );
    assert!(!table_of(&["a", "b"]).contains("looks better"));
}

#[test]
fn the_intervals_of_a_table_are_the_gaps_of_its_pairs() {
    let mut coins = Bandit::bernoulli(&[0.3, 0.6, 0.5]).unwrap();
    let outcome = UniformSampling::new(3_000)
        .run(&mut coins, &mut rng(0))
        .unwrap();
    let (gap, table) = (outcome.gap(0, 1, 0.05).unwrap(), outcome.to_string());
    let difference = outcome.mean(0).unwrap() - outcome.mean(1).unwrap();
    let cells = format!("{difference:.4}  {:.4} to {:.4}", gap.low, gap.high);
    assert!(table.lines().nth(3).unwrap().ends_with(&cells), "{table}");
    assert!(
        table.contains("\nGaps are to arm 1, assuming no drift. Each interval covers its own pair")
    );
}

#[test]
fn a_control_is_shown_wherever_it_ranks() {
    let means: Vec<f64> = (1..=14).map(|arm| f64::from(arm) / 15.0).collect();
    let door = with_budget(50_000).better_than_arm(0);
    let outcome = door.run(&mut Bandit::bernoulli(&means).unwrap(), &mut rng(0));
    let table = outcome.unwrap().table().rows(2).to_string();
    let rows: Vec<&str> = table.lines().collect();
    assert!(
        rows[1].ends_with("selected") && rows[1].contains(" to +"),
        "{table}"
    );
    assert!(
        rows[3].starts_with("  14  arm 0 ") && rows[3].ends_with("control"),
        "{table}"
    );
    assert!(rows[4].ends_with("and 11 more") && table.contains("Gaps are to arm 0, averaged"));
}
