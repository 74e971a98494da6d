//! Reads observed rewards from a CSV file with the columns `arm`, `value` and `count`.

#[path = "table.rs"]
mod table;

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

struct Entry {
    name: String,
    /// The line that first names it.
    line: usize,
    counts: Vec<(f64, u64)>,
}

fn parse(path: &Path) -> Result<Contest, BoxedError> {
    let (_, rows) = table::read(path, ["arm", "value", "count"])?;
    let mut places = HashMap::new();
    let mut entries: Vec<Entry> = Vec::new();
    let mut votes = 0;
    for (index, &table::Row { line, ref fields }) in rows.iter().enumerate() {
        let (name, value, count) =
            parse_row(fields).map_err(|problem| format!("line {line}: {problem}"))?;
        // A spreadsheet's last row may add up the others.
        let is_total = name.eq_ignore_ascii_case("total") && index + 1 == rows.len();
        if is_total && u128::from(count) == votes {
            break;
        }
        votes += u128::from(count);
        let place = *places.entry(name.to_lowercase()).or_insert(entries.len());
        if place == entries.len() {
            let (name, counts) = (name.clone(), Vec::new());
            entries.push(Entry { name, line, counts });
        }
        // "Red" and "red" are likely one entry, but "-O" and "-o" are two.
        let entry = &mut entries[place];
        if entry.name != name {
            return Err(format!(
                "line {line}: {name:?} differs only in case from {:?} on line {}: spell them \
                 alike if they are one entry, or rename one",
                entry.name, entry.line
            )
            .into());
        }
        entry.counts.push((value, count));
    }

    let mut names = Vec::new();
    let mut replays = Vec::new();
    for Entry { name, counts, .. } in entries {
        replays
            .push(Finite::from_counts(counts).map_err(|error| format!("arm {name:?}: {error}"))?);
        names.push(name);
    }
    Ok(Contest {
        names,
        bandit: Bandit::replay(replays)?,
    })
}

fn parse_row([name, value, count]: &[String; 3]) -> Result<(String, f64, u64), String> {
    if name.is_empty() {
        return Err("the arm is missing".to_owned());
    }
    let value = decimal(value)?;
    if value.is_nan() || value.abs() > MAX_MAGNITUDE {
        return Err(format!("the value must be finite, but is {value:?}"));
    }
    // Names that differ only in their spaces look the same.
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    if name.contains(char::is_control) {
        return Err(format!(
            "the arm {name:?} has a character that does not print"
        ));
    }
    Ok((name, value, whole(count)?))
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
