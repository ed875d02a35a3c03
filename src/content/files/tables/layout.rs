//! Works out a CSV file's separator, which row is its header, and what kind of table it is.

use super::cells::{Cell, Row, last_column, split};
use super::is_space;
use super::numbers::{is_number, whole};

/// The separator is chosen from this much of a file.
const SAMPLE_BYTES: usize = 16 << 10;
/// What Unreal and most people write above a curve table's names.
const USUAL_HEADINGS: [&str; 5] = ["Name", "---", "RowName", "Row Name", "Attribute"];

/// The index of the header. Rows above it are titles.
pub(super) enum Header {
    Tags(usize),
    Levels(usize),
}

/// The separator, and the offset at which the rows begin.
pub(super) fn separator(text: &str) -> (u8, usize) {
    declared_separator(text).unwrap_or_else(|| (guess_separator(text), 0))
}

pub(super) fn header(rows: &[Row]) -> Option<Header> {
    tag_header(rows)
        .map(Header::Tags)
        .or_else(|| level_header(rows).map(Header::Levels))
}

pub(super) fn is_tag_heading(cell: &Cell) -> bool {
    cell.text.eq_ignore_ascii_case("tag")
}

pub(super) fn has_usual_heading(row: &Row) -> bool {
    USUAL_HEADINGS
        .iter()
        .any(|usual| usual.eq_ignore_ascii_case(&row[0].text))
}

/// A row's cells after the first, if they are whole numbers that rise, as a header's are.
pub(super) fn rising_levels(row: &Row) -> Option<Vec<f64>> {
    let levels: Option<Vec<f64>> = row[1..].iter().map(|cell| whole(&cell.text)).collect();
    levels.filter(|levels| !levels.is_empty() && levels.is_sorted_by(|a, b| a < b))
}

/// Reads Excel's first line `sep=;`.
fn declared_separator(text: &str) -> Option<(u8, usize)> {
    let (line, _) = text.split_once('\n')?;
    let (key, rest) = line.trim_start_matches(['"', ' ']).split_at_checked(4)?;
    let is_separator = |&c: &u8| c == b'\t' || (c.is_ascii_punctuation() && c != b'"');
    let separator = rest.bytes().next().filter(is_separator)?;
    key.eq_ignore_ascii_case("sep=")
        .then_some((separator, line.len() + 1))
}

/// The separator that reveals a `Tag` heading, or else the most numbers.
fn guess_separator(text: &str) -> u8 {
    let filled = text
        .find(|c| !is_space(c) && c != ',' && c != ';')
        .unwrap_or(0);
    let start = text[..filled].rfind('\n').map_or(0, |end| end + 1);
    let sample = start..text.floor_char_boundary(filled + SAMPLE_BYTES);
    let score = |separator: &u8| {
        let rows = split(0, text, sample.clone(), *separator).rows;
        if let Some(header) = tag_header(&rows) {
            // With a single column, any separator will do and a comma is the likeliest.
            return (rows[header].len(), usize::from(*separator == b','), false);
        }
        let numbers = rows
            .iter()
            .flatten()
            .filter(|cell| is_numeric(cell))
            .count();
        (0, numbers, rows.iter().any(|row| last_column(row) > 0))
    };
    // The last of equals wins: `Name;0,5` has a decimal comma, not a semicolon in a name.
    [b',', b';', b'\t']
        .into_iter()
        .max_by_key(score)
        .unwrap_or(b',')
}

fn is_numeric(cell: &Cell) -> bool {
    cell.column > 0 && is_number(&cell.text)
}

/// Whether a row is a name and numbers, as every row of a curve table is.
fn is_curve_like(row: &Row) -> bool {
    row.len() > 1 && row[1..].iter().all(is_numeric)
}

fn tag_header(rows: &[Row]) -> Option<usize> {
    // `Tag,1,2,3` is not one: a curve table's names may stand under any heading.
    let is_header = |row: &Row| row.iter().any(is_tag_heading) && !row.iter().any(is_numeric);
    let header = rows.iter().position(is_header)?;
    // Nor is a stray `Tag` among curves.
    (rows[..header]
        .iter()
        .filter(|row| is_curve_like(row))
        .count()
        < 2)
    .then_some(header)
}

fn level_header(rows: &[Row]) -> Option<usize> {
    // A usual heading settles it, even under a title with a number in it, such as `Season,3`.
    if let Some(header) = rows
        .iter()
        .position(|row| has_usual_heading(row) && is_curve_like(row))
    {
        let is_narrow = |row: &Row| row.len() == 2 && rows[header].len() > 2;
        let mut numeric = rows[..header].iter().filter(|row| is_curve_like(row));
        // One row of numbers is no table. Several may be, and are then refused as a second one.
        if numeric.clone().count() < 2 || numeric.all(is_narrow) {
            return Some(header);
        }
    }
    // Under `Name,Lv1,Lv2` the first curve would pass for the header, and its values for levels.
    // So a row of words that looks like a header is taken for one, and its words are refused.
    let first = rows.iter().position(|row| row.iter().any(is_numeric))?;
    if (rows.get(first + 1)).is_some_and(|next| is_numbered_title(&rows[first], next)) {
        return Some(first + 1);
    }
    let numeric = &rows[first];
    let is_header = |row: &Row| {
        let headings = row
            .iter()
            .filter(|cell| cell.column > numeric[0].column)
            .count();
        let is_as_wide = headings + 1 >= numeric.len() && last_column(row) >= last_column(numeric);
        has_usual_heading(row) || (headings > 0 && is_as_wide)
    };
    Some(rows[..first].iter().rposition(is_header).unwrap_or(first))
}

/// Whether a row such as `Balance,2024` stands above a header that has no usual heading.
fn is_numbered_title(row: &Row, next: &Row) -> bool {
    let Some(&[number]) = rising_levels(row).as_deref() else {
        return false;
    };
    let is_year = (1900.0..2200.0).contains(&number);
    let stands_apart = number > 1.0 && next[0].follows_gap && next.len() > row.len();
    (is_year || stands_apart)
        && !has_usual_heading(row)
        && rising_levels(next).is_some_and(|levels| levels[0] <= 1.0)
}
