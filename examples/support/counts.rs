//! Reads observed rewards from a CSV file with the columns `arm`, `value` and `count`.

use bestarm::arm::Finite;
use bestarm::{Bandit, BoxedError, MAX_MAGNITUDE};
use std::collections::HashMap;
use std::path::Path;
use std::str::FromStr;

/// Arms that replay a file's rewards, in the order in which the file first names them.
pub struct Contest {
    pub names: Vec<String>,
    pub bandit: Bandit<Finite>,
}

pub fn read(path: &Path) -> Result<Contest, BoxedError> {
    parse(path).map_err(|error| format!("{}: {error}", path.display()).into())
}

fn parse(path: &Path) -> Result<Contest, BoxedError> {
    let text = std::fs::read_to_string(path)?;
    let mut rows = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes())
        .into_records()
        .filter(|row| !row.as_ref().is_ok_and(|row| row.iter().all(str::is_empty)));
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

    let header = rows.next().ok_or("the file is empty")??;
    let columns = Columns::find(&header).map_err(|problem| at_line(&header, problem))?;
    let mut places = HashMap::new();
    let mut arms: Vec<(String, Vec<(f64, u64)>)> = Vec::new();
    for row in rows {
        let row = row?;
        let (name, value, count) = columns
            .parse(&row)
            .map_err(|problem| at_line(&row, problem))?;
        let place = *places.entry(name.to_owned()).or_insert(arms.len());
        if place == arms.len() {
            arms.push((name.to_owned(), Vec::new()));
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
    fn find(header: &csv::StringRecord) -> Result<Self, String> {
        let column = |name: &str| -> Result<usize, String> {
            let mut found =
                (0..header.len()).filter(|&place| header[place].eq_ignore_ascii_case(name));
            match (found.next(), found.next()) {
                (Some(place), None) => Ok(place),
                _ => Err(format!(
                    "expected a comma-separated header that has arm, value and count once each, but found {:?}",
                    header.iter().collect::<Vec<_>>()
                )),
            }
        };
        Ok(Self {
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
        let value: f64 = number(row, self.value, "the value must be a number such as 0.5")?;
        if value.is_nan() || value.abs() > MAX_MAGNITUDE {
            return Err(format!("the value must be finite, but is {value:?}"));
        }
        Ok((
            name,
            value,
            number(
                row,
                self.count,
                "the count must be a whole number such as 1200",
            )?,
        ))
    }
}

fn number<T: FromStr>(row: &csv::StringRecord, column: usize, rule: &str) -> Result<T, String> {
    let field = row.get(column).unwrap_or_default();
    // Data frames write whole numbers as "187.0".
    let digits = field
        .strip_suffix(".0")
        .filter(|whole| whole.parse::<u64>().is_ok());
    digits
        .unwrap_or(field)
        .parse()
        .map_err(|_| format!("{rule}, but is {field:?}"))
}
