//! Reads observed rewards from a CSV file with the columns `arm`, `value` and `count`.

use bestarm::arm::Finite;
use bestarm::{Bandit, BoxedError, MAX_MAGNITUDE};
use std::collections::HashMap;
use std::path::Path;

/// Arms that replay a file's rewards, in the order in which the file first names them.
pub struct Contest {
    pub names: Vec<String>,
    pub bandit: Bandit<Finite>,
}

pub fn read(path: &Path) -> Result<Contest, BoxedError> {
    parse(path).map_err(|error| format!("{}: {error}", path.display()).into())
}

/// What spreadsheets put between fields.
const SEPARATORS: [u8; 3] = *b",;\t";

/// The header may stand below this many rows of titles.
const MOST_TITLE_ROWS: usize = 20;

type Rows<'a> = Box<dyn Iterator<Item = csv::Result<csv::StringRecord>> + 'a>;

fn rows(text: &str, separator: u8) -> Rows<'_> {
    let rows = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes())
        .into_records();
    Box::new(rows.filter(|row| !row.as_ref().is_ok_and(|row| row.iter().all(str::is_empty))))
}

/// The header's columns, and the rows below it.
fn table(text: &str) -> Result<(Columns, Rows<'_>), String> {
    let with_separator = |separator: u8| -> Option<(Columns, Rows<'_>)> {
        let mut rows = rows(text, separator);
        let mut top = rows.by_ref().take(MOST_TITLE_ROWS + 1).flatten();
        Some((top.find_map(|row| Columns::find(&row))?, rows))
    };
    SEPARATORS
        .into_iter()
        .find_map(with_separator)
        .ok_or_else(|| match text.lines().find(|line| !line.trim().is_empty()) {
            Some(first) => format!(
                "no header has the columns arm, value and count once each; the file begins {:?}",
                format!("{first:.80}")
            ),
            None => "the file is empty".to_owned(),
        })
}

fn parse(path: &Path) -> Result<Contest, BoxedError> {
    let text = std::fs::read_to_string(path)?;
    let (columns, rows) = table(&text)?;
    let at_line = |row: &csv::StringRecord, problem: String| -> String {
        // The reader's own line count is one short after a blank line or a Windows line ending.
        let start = row
            .position()
            .map_or(0, |position| position.byte() as usize);
        let skipped = text[start..]
            .bytes()
            .take_while(|byte| b"\r\n".contains(byte))
            .count();
        format!(
            "line {}: {problem}",
            text[..start + skipped].matches('\n').count() + 1
        )
    };

    let mut places = HashMap::new();
    let mut arms: Vec<(String, Vec<(f64, u64)>)> = Vec::new();
    let (mut rows, mut votes) = (rows.peekable(), 0);
    while let Some(row) = rows.next() {
        let row = row?;
        let (name, value, count) = columns
            .parse(&row)
            .map_err(|problem| at_line(&row, problem))?;
        // A spreadsheet's last row may add up the others.
        let is_total = name.eq_ignore_ascii_case("total") && rows.peek().is_none();
        if is_total && u128::from(count) == votes {
            break;
        }
        votes += u128::from(count);
        // Names that differ only in their spaces look the same.
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        let place = *places.entry(name.clone()).or_insert(arms.len());
        if place == arms.len() {
            arms.push((name, Vec::new()));
        }
        arms[place].1.push((value, count));
    }

    let mut names = Vec::new();
    let mut replays = Vec::new();
    for (name, counts) in arms {
        replays
            .push(Finite::from_counts(counts).map_err(|error| format!("arm {name:?}: {error}"))?);
        names.push(name);
    }
    Ok(Contest {
        names,
        bandit: Bandit::replay(replays)?,
    })
}

struct Columns {
    arm: usize,
    value: usize,
    count: usize,
    width: usize,
}

impl Columns {
    fn find(header: &csv::StringRecord) -> Option<Self> {
        let column = |name: &str| -> Option<usize> {
            let mut found =
                (0..header.len()).filter(|&place| header[place].eq_ignore_ascii_case(name));
            found.next().filter(|_| found.next().is_none())
        };
        Some(Self {
            arm: column("arm")?,
            value: column("value")?,
            count: column("count")?,
            width: header.len(),
        })
    }

    fn parse<'a>(&self, row: &'a csv::StringRecord) -> Result<(&'a str, f64, u64), String> {
        if row.iter().skip(self.width).any(|field| !field.is_empty()) {
            return Err(format!(
                "{} fields, but the header has {}",
                row.len(),
                self.width
            ));
        }
        let name = row
            .get(self.arm)
            .filter(|name| !name.is_empty())
            .ok_or("the arm is missing")?;
        let value = decimal(row.get(self.value).unwrap_or_default())?;
        if value.is_nan() || value.abs() > MAX_MAGNITUDE {
            return Err(format!("the value must be finite, but is {value:?}"));
        }
        Ok((name, value, whole(row.get(self.count).unwrap_or_default())?))
    }
}

/// Spreadsheets that separate fields by semicolons write a decimal comma.
fn decimal(field: &str) -> Result<f64, String> {
    let may_be_thousands = field.split_once(',').is_some_and(|(whole, rest)| {
        let digits = whole.trim_start_matches(['-', '+']);
        (1..=3).contains(&digits.len()) && !digits.starts_with('0') && rest.len() == 3
    });
    if may_be_thousands {
        return Err(format!(
            "the comma in the value {field:?} may mark decimals or thousands: write a point, or no mark"
        ));
    }
    (field.replacen(',', ".", 1).parse())
        .map_err(|_| format!("the value must be a number such as 0.5, but is {field:?}"))
}

fn whole(field: &str) -> Result<u64, String> {
    // Data frames write whole numbers as "187.0".
    let digits = field.strip_suffix(".0").or(field.strip_suffix(",0"));
    (digits.unwrap_or(field).parse())
        .map_err(|_| format!("the count must be a whole number such as 1200, but is {field:?}"))
}
