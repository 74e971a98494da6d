//! The questions that every prompt is scored on.

#[path = "../../support/table.rs"]
mod table;

use crate::grading::{is_ambiguous, words};
use bestarm::BoxedError;
use std::path::Path;

const SUMS: usize = 1_000;

pub struct Question {
    /// The line of the file, for messages.
    pub line: usize,
    pub text: String,
    pub answer: String,
}

pub fn read(path: &Path) -> Result<Vec<Question>, BoxedError> {
    parse(path).map_err(|error| format!("{}: {error}", path.display()).into())
}

fn parse(path: &Path) -> Result<Vec<Question>, BoxedError> {
    let (separator, rows) = table::read(path, ["question", "answer"])?;
    let mut questions = Vec::new();
    for table::Row {
        line,
        fields: [text, answer],
    } in rows
    {
        if text.is_empty() {
            return Err(format!("line {line}: the question is missing").into());
        }
        if words(&answer).is_empty() {
            return Err(format!("line {line}: the answer is missing").into());
        }
        // Spreadsheets that separate fields by semicolons swap the comma and the point.
        if separator == b';' && is_ambiguous(&answer) {
            return Err(format!(
                "line {line}: the answer {answer:?} may have decimals or thousands: save the file \
                 with commas between its fields and a point before decimals"
            )
            .into());
        }
        // Saving the file on another system should not make its questions new ones.
        let text = text.replace("\r\n", "\n");
        questions.push(Question { line, text, answer });
    }
    if questions.is_empty() {
        return Err("there are no questions below the header".into());
    }
    Ok(questions)
}

pub fn sums() -> Vec<Question> {
    let sum = |index: usize| {
        let (crates, size, broken) = (13 + index % 83, 17 + index % 79, 5 + index % 97);
        Question {
            line: index + 1,
            text: format!(
                "A shop gets {crates} crates of {size} jars, and {broken} jars break. \
                 How many are left? End your reply with the number."
            ),
            answer: (crates * size - broken).to_string(),
        }
    };
    (0..SUMS).map(sum).collect()
}

#[cfg(test)]
mod tests {
    use super::{Question, words};

    fn read(text: &str) -> Result<Vec<(String, Vec<String>)>, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        let questions = super::read(file.path()).map_err(|error| error.to_string())?;
        let meaning = |row: Question| (row.text, words(&row.answer));
        Ok(questions.into_iter().map(meaning).collect())
    }

    #[test]
    fn files_as_spreadsheets_save_them_read_as_the_clean_one() {
        let clean = [("Half?", "0.5"), ("Red, or\nblue?", "blue")];
        let clean = clean.map(|(text, answer)| (text.to_owned(), words(answer)));
        for text in [
            "question,answer\nHalf?,0.5\n\"Red, or\nblue?\",blue\n",
            "\u{feff}Question, Answer\r\n\r\nHalf? ,.50\r\n,\r\n\"Red, or\r\nblue?\",BLUE",
            "Set 3;\nanswer;note;question\n0,5;;Half?\nblue;x;\"Red, or\nblue?\"\n",
            "question\tanswer\nHalf?\t5E-01\n\"Red, or\nblue?\"\tblue\n",
        ] {
            assert_eq!(read(text).unwrap(), clean);
        }
    }

    #[test]
    fn errors_name_the_line_and_the_cause() {
        for (text, cause) in [
            ("", "the file is empty"),
            ("question,answer\n", "no questions"),
            ("input,output\na,b\n", "no header has the columns"),
            (
                "question,answer\n\"a\nb\",c\nd\n",
                "line 4: the answer is missing",
            ),
            ("question,answer\n,c\n", "line 2: the question is missing"),
            ("question,answer\nRed, or blue?,blue\n", "line 2: 3 fields"),
            (
                "question;answer\na;1,250\n",
                "line 2: the answer \"1,250\" may have",
            ),
            (
                "question;answer\na;1.250,5\n",
                "line 2: the answer \"1.250,5\" may have",
            ),
        ] {
            let message = read(text).unwrap_err();
            assert!(message.contains(cause), "{message}");
        }
    }
}
