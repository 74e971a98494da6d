//! The questions that every prompt is scored on.

use bestarm::BoxedError;
use serde::Deserialize;
use std::path::Path;

const SUMS: u64 = 1_000;

#[derive(Deserialize)]
pub struct Question {
    #[serde(rename = "question")]
    pub text: String,
    pub answer: String,
}

impl Question {
    /// Whether the reply ends with the answer, whatever its case and punctuation.
    pub fn is_answered_by(&self, reply: &str) -> bool {
        words(reply).ends_with(&words(&self.answer))
    }
}

/// The signs and decimal points of numbers are kept, and the commas in them are dropped.
fn words(text: &str) -> Vec<String> {
    text.replace(',', "")
        .split(|letter: char| !letter.is_alphanumeric() && !"-.".contains(letter))
        .map(|word| word.trim_end_matches('.').to_lowercase())
        .filter(|word| !word.is_empty())
        .collect()
}

pub struct TestSet {
    pub questions: Vec<Question>,
}

impl TestSet {
    pub fn read(path: &Path) -> Result<Self, BoxedError> {
        let rows = csv::Reader::from_path(path)?.into_deserialize();
        let questions = rows.collect::<Result<Vec<Question>, _>>()?;
        match questions.iter().find(|row| words(&row.answer).is_empty()) {
            Some(row) => Err(format!("{:?} has no answer", row.text).into()),
            None => Ok(Self { questions }),
        }
    }

    pub fn sums() -> Self {
        let sum = |index: u64| {
            let (crates, size, broken) = (13 + index % 83, 17 + index % 79, 5 + index % 97);
            Question {
                text: format!(
                    "A shop gets {crates} crates of {size} jars, and {broken} jars break. \
                     How many are left? End your reply with the number."
                ),
                answer: (crates * size - broken).to_string(),
            }
        };
        Self {
            questions: (0..SUMS).map(sum).collect(),
        }
    }

    /// A short text that changes with any question or answer.
    pub fn fingerprint(&self) -> String {
        let rows: Vec<&str> = (self.questions.iter())
            .flat_map(|row| [row.text.as_str(), &row.answer])
            .collect();
        let checksum = crc32fast::hash(rows.join("\0").as_bytes());
        format!("test set {checksum:08x}")
    }
}
