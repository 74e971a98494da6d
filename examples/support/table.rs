//! Reads some columns of a table, as people and spreadsheets save one.

use bestarm::BoxedError;
use csv::StringRecord;
use std::path::Path;

/// What spreadsheets put between fields.
const SEPARATORS: [u8; 3] = *b",;\t";

/// The header may stand below this many rows of titles.
const MOST_TITLE_ROWS: usize = 20;

pub struct Row<const N: usize> {
    /// The line of the file on which the row begins, from 1.
    pub line: usize,
    pub fields: [String; N],
}

/// The separator, and the fields of the named columns in each row that is not empty.
pub fn read<const N: usize>(
    path: &Path,
    names: [&str; N],
) -> Result<(u8, Vec<Row<N>>), BoxedError> {
    let text = std::fs::read_to_string(path)?;
    for separator in SEPARATORS {
        let mut records = records(&text, separator);
        let mut top = records.by_ref().take(MOST_TITLE_ROWS + 1);
        let header = top.find_map(|(_, row)| Some((columns(&row, names)?, row.len())));
        let Some((columns, width)) = header else {
            continue;
        };
        let row = |(line, record): (usize, StringRecord)| {
            if record.iter().skip(width).any(|field| !field.is_empty()) {
                let found = record.len();
                return Err(format!(
                    "line {line}: {found} fields, but the header has {width}"
                ));
            }
            let fields = columns.map(|column| record.get(column).unwrap_or_default().to_owned());
            Ok(Row { line, fields })
        };
        return Ok((separator, records.map(row).collect::<Result<_, _>>()?));
    }
    let first = text.lines().find(|line| !line.trim().is_empty());
    let first = format!("{:.80}", first.ok_or("the file is empty")?);
    Err(format!("no header has the columns {names:?} once each; the file begins {first:?}").into())
}

/// Where each name is in the header, if each is there just once.
fn columns<const N: usize>(header: &StringRecord, names: [&str; N]) -> Option<[usize; N]> {
    let mut columns = [0; N];
    for (column, name) in columns.iter_mut().zip(names) {
        let mut found = (0..header.len()).filter(|&place| header[place].eq_ignore_ascii_case(name));
        *column = found.next().filter(|_| found.next().is_none())?;
    }
    Some(columns)
}

/// The records that are not empty, each with its line.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let records = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes())
        .into_records()
        .map(|record| record.expect("text in memory can be read as rows of any length"))
        .filter(|record| !record.iter().all(str::is_empty));
    // The reader's own line count is one short after a blank line or a Windows line ending.
    let (mut line, mut counted) = (1, 0);
    records.map(move |record| {
        let start = record
            .position()
            .map_or(0, |position| position.byte() as usize);
        let start = text.len() - text[start..].trim_start_matches(['\r', '\n']).len();
        line += text[counted..start].matches('\n').count();
        counted = start;
        (line, record)
    })
}
