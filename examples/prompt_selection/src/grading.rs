//! Whether a reply is right. Replace this with the grading that your task needs.

use rust_decimal::Decimal;

/// Whether the reply ends with the answer, whatever its case and punctuation, and however its
/// numbers are written.
pub fn is_right(reply: &str, answer: &str) -> bool {
    words(reply).ends_with(&words(answer))
}

pub fn words(text: &str) -> Vec<String> {
    let text = text
        .to_lowercase()
        .replace(['\u{2212}', '\u{2013}'], "-")
        .replace("e+", "e");
    let mut words = Vec::new();
    for word in text.split(|letter: char| !letter.is_alphanumeric() && !"-.,".contains(letter)) {
        let word = word.trim_end_matches(['.', ',']).trim_start_matches(',');
        match number(word) {
            Some(number) => words.push(number.to_string()),
            None => words.extend(
                word.split(',')
                    .filter(|part| !part.is_empty())
                    .map(str::to_owned),
            ),
        }
    }
    words
}

/// Commas mark thousands where they can, as in 1,180, and otherwise decimals, as in 0,5.
fn number(word: &str) -> Option<Decimal> {
    let plain = match has_thousands(word) {
        true => word.replace(',', ""),
        false => word.replacen(',', ".", 1),
    };
    let number = match plain.contains('e') {
        true => Decimal::from_scientific(&plain),
        false => Decimal::from_str_exact(&plain),
    };
    Some(number.ok()?.normalize())
}

/// Whether a number, such as 1,250 or 1.250, has another value where commas mark decimals.
pub fn is_ambiguous(answer: &str) -> bool {
    let answer = answer.replace('.', ",");
    let groups = answer.splitn(3, ',').take(2).collect::<Vec<_>>().join(",");
    has_thousands(&groups) && number(&groups).is_some()
}

fn has_thousands(word: &str) -> bool {
    let whole = word
        .trim_start_matches('-')
        .split('.')
        .next()
        .unwrap_or_default();
    whole.split_once(',').is_some_and(|(first, rest)| {
        let can_lead = (1..=3).contains(&first.len()) && !first.starts_with('0');
        can_lead && rest.split(',').all(|group| group.len() == 3)
    })
}

#[test]
fn numbers_are_compared_by_value() {
    for (reply, answer) in [
        ("118.00", "118"),
        ("So it is **$118**.", "118.0"),
        ("1,180.50", "1180.5"),
        ("x = .5", "0,50"),
        ("\u{2212}0.0", "+0"),
        ("-2.5", "\u{2013}2.5"),
        ("1200", "1.2E+03"),
        ("Paris, France!", "paris,france"),
    ] {
        assert!(is_right(reply, answer), "{reply} is {answer}");
    }
    for (reply, answer) in [
        ("1180", "118"),
        ("-118", "118"),
        ("1,118", "118"),
        ("0.118", "118"),
        ("1,5", "15"),
        ("118 or 119", "118"),
        ("9007199254740993", "9007199254740992"),
    ] {
        assert!(!is_right(reply, answer), "{reply} is not {answer}");
    }
}
