//! Warns of rows that can be read, but may not be what they are read as.

use super::cells::{Cell, Grid, Row, last_column};
use super::layout::{has_usual_heading, rising_levels};
use super::numbers::is_number;
use crate::content::files::Report;

/// Besides the usual ones, headings that nobody calls a curve.
const PLAIN_HEADINGS: [&str; 4] = ["Level", "Levels", "Curve", "Curves"];
const TOTALS: [&str; 4] = ["Total", "Totals", "Grand Total", "Sum"];
/// Numbers that go higher than this are taken for values, not for levels.
const HIGHEST_LEVEL: f64 = 100.0;

fn is_among(words: &[&str], cell: &Cell) -> bool {
    words
        .iter()
        .any(|word| word.eq_ignore_ascii_case(&cell.text))
}

/// A first curve, or a title with a number, looks like a header whose levels are unusual.
pub(super) fn header(report: &mut Report, header: &Row) {
    let heading = &header[0];
    let is_named = has_usual_heading(header) || is_among(&PLAIN_HEADINGS, heading);
    let is_usual =
        rising_levels(header).is_some_and(|levels| levels[0] <= 1.0) && !heading.text.contains('.');
    if !is_named && !is_usual && !is_number(&heading.text) {
        let message = "this row is read as the header of levels; if it is one, write `Name` in \
                       its first cell, and if it is a curve or a title, give the table a header \
                       such as `Name,1,2,3`";
        report.warn(heading.span, message);
    }
}

/// A copy or a download that stopped early can end in the middle of a number, which still reads as one.
pub(super) fn cut_short(report: &mut Report, grid: &Grid, header: usize) {
    let last = grid.rows.len() - 1;
    let width = grid.widths[last];
    let expected = last_column(&grid.rows[header]) + 1;
    if width < expected {
        let message = format!(
            "the last row is shorter than the header, with {width} of its {expected} cells, so the \
             file may have been cut short; if it is whole, end the row with empty cells"
        );
        report.warn(grid.rows[last][0].span, message);
    }
}

/// Rows of numbers that follow one another above the header may be a table of their own.
pub(super) fn titles(report: &mut Report, titles: &[Row]) {
    let has_number = |row: &Row| row.len() > 1 && row[1..].iter().all(|cell| is_number(&cell.text));
    if let Some(pair) = titles.windows(2).find(|pair| pair.iter().all(has_number)) {
        let message = "the rows from here to the header are skipped as titles; \
                       if they are a table, give it a file of its own";
        report.warn(pair[0][0].span, message);
    }
}

/// `rows` are those beneath the header.
pub(super) fn curves(report: &mut Report, rows: &[&Row]) {
    for (index, row) in rows.iter().enumerate() {
        let name = &row[0];
        let heads_a_block = index > 0
            && name.follows_gap
            && (rows.get(index + 1)).is_some_and(|next| !next[0].follows_gap);
        if is_among(&TOTALS, name) {
            let message = "this row is read as a curve; remove it if it is the sheet's totals, or else rename it";
            report.warn(name.span, message);
        } else if heads_a_block && could_be_a_header(row) {
            let message = "this row is read as a curve, but may be the header of a second table; \
                           give each table a file of its own, or else remove the empty row above";
            report.warn(name.span, message);
        }
    }
}

fn could_be_a_header(row: &Row) -> bool {
    !row[0].text.contains('.')
        && rising_levels(row).is_some_and(|levels| match levels[..] {
            [only] => only <= 1.0,
            _ => levels.iter().all(|&level| level <= HIGHEST_LEVEL),
        })
}

/// Each row of a tag list, with its cell in the `Tag` column.
pub(super) fn tags(report: &mut Report, rows: &[(&Row, &Cell)]) {
    let dotted = rows
        .iter()
        .filter(|(_, cell)| cell.text.contains('.'))
        .count();
    for &(row, cell) in rows {
        let first_word = cell.text.split('.').next().unwrap_or_default();
        let is_prose = cell.text.contains(':')
            || first_word.contains(char::is_whitespace)
            || first_word.starts_with(|c: char| c.is_ascii_punctuation() && c != '_')
            || !first_word.contains(char::is_alphabetic)
            || is_among(&TOTALS, cell);
        let stands_apart = cell.follows_gap
            && !cell.text.contains('.')
            && (has_usual_heading(row) || (row.len() == 1 && 2 * dotted >= rows.len()));
        if is_prose || stands_apart {
            let message = format!(
                "`{}` is read as a tag, but looks like a title or a footer; remove it if it is \
                 one, or else move it to `tags` in a .ron file",
                cell.text
            );
            report.warn(cell.span, message);
        }
    }
}
