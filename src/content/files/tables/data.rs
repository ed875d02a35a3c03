//! Reads a CSV file as a data table: a row for each definition, and a column for each number.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::cells::{Cell, Row, last_column};
use super::layout::has_usual_heading;
use super::numbers::{Notation, is_number};
use super::sheet::{beyond_header, name_column, read_grid, repeats, usual_decimal_mark};
use crate::base::names::lookup_key;
use crate::content::files::Report;

/// Rows and columns are found by their `lookup_key`.
#[derive(Debug, Default)]
pub(crate) struct DataTable {
    /// Each heading, as it is written.
    pub columns: BTreeMap<String, String>,
    pub rows: BTreeMap<String, DataRow>,
}

#[derive(Debug)]
pub(crate) struct DataRow {
    pub name: String,
    /// Its file and line, for messages.
    pub place: String,
    /// Those that are not empty. One that is no number is a mistake only if content reads it.
    pub cells: BTreeMap<String, Result<f64, String>>,
}

pub(crate) fn read_data(report: &mut Report, file: u32) -> Option<DataTable> {
    let (grid, separator, top) = read_grid(report, file)?;
    let Some(header) = header(&grid.rows) else {
        report.error(
            top,
            "a data table needs a header that names its columns, as in `Name,Health,Speed`",
        );
        return None;
    };
    let rows = &grid.rows[header..];
    let header = &rows[0];
    let name_column = column_of_names(rows);
    let is_value = |cell: &&Cell| cell.column != name_column;
    let values = rows[1..].iter().flatten().filter(is_value);
    let notation = Notation::of(
        values.map(|cell| cell.text.as_str()),
        usual_decimal_mark(separator),
    );

    let mut table = DataTable::default();
    let mut keys = BTreeMap::new();
    for heading in header.iter().filter(is_value) {
        let key = lookup_key(&heading.text);
        if table
            .columns
            .insert(key.clone(), heading.text.clone())
            .is_some()
        {
            report.error(
                heading.span,
                format!("the header has two `{}` columns", heading.text),
            );
        }
        keys.insert(heading.column, key);
    }
    for row in rows[1..].iter().filter(|row| !repeats(header, row)) {
        let Some(name) = row.iter().find(|cell| cell.column == name_column) else {
            report.error(row[0].span, "this row has no name in the column of names");
            continue;
        };
        let mut cells = BTreeMap::new();
        for cell in row.iter().filter(is_value) {
            match keys.get(&cell.column) {
                Some(key) => _ = cells.insert(key.clone(), notation.number(&cell.text)),
                None => beyond_header(report, header, cell),
            }
        }
        let read = DataRow {
            name: name.text.clone(),
            place: report.place(name.span),
            cells,
        };
        if let Some(first) = table.rows.insert(lookup_key(&name.text), read) {
            report.error(
                name.span,
                format!(
                    "the row `{}` is already given at {}",
                    name.text, first.place
                ),
            );
        }
    }
    Some(table)
}

/// `rows` start with the header.
fn column_of_names(rows: &[Row]) -> usize {
    let header = &rows[0];
    // Someone may have moved the names away from the left.
    let first_column = name_column(rows);
    let headed_name = header
        .iter()
        .find(|cell| cell.text.eq_ignore_ascii_case("name"));
    match headed_name {
        Some(heading) if header[0].column == first_column && !has_usual_heading(header) => {
            heading.column
        }
        _ => first_column,
    }
}

/// The row with a usual heading, or else the first of the widest that hold only words. Rows above
/// it are titles.
fn header(rows: &[Row]) -> Option<usize> {
    let is_words = |row: &Row| !row.iter().any(|cell| is_number(&cell.text));
    let is_usual = |row: &Row| row.len() > 1 && has_usual_heading(row);
    let candidates = rows.iter().enumerate();
    let candidates =
        candidates.filter(|(_, row)| is_usual(row) || (last_column(row) > 0 && is_words(row)));
    let best =
        candidates.max_by_key(|&(index, row)| (is_usual(row), last_column(row), Reverse(index)));
    best.map(|(index, _)| index)
}
