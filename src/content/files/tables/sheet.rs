//! Reads a CSV file as tags or as curves.

use std::collections::BTreeMap;

use super::cells::{Cell, Grid, Row, last_column, split};
use super::layout::{self, Header, has_usual_heading, is_tag_heading};
use super::numbers::{Notation, is_number};
use super::{CurveRow, is_mostly_words, lints, report_not_curves, report_repeated_levels};
use crate::content::files::{Report, Span};

pub(crate) fn read_csv(
    report: &mut Report,
    file: u32,
    tags: &mut Vec<(String, Span)>,
    curves: &mut Vec<CurveRow>,
) {
    let Some((grid, separator, top)) = read_grid(report, file) else {
        return;
    };
    let rows = grid.rows.as_slice();
    match layout::header(rows) {
        Some(Header::Tags(header)) => {
            read_tags(
                report,
                &rows[header],
                grid.widths[header],
                &rows[header + 1..],
                tags,
            );
            // People leave out a tag's comment, so a short row is odd only after several whole ones.
            let above_last = &grid.widths[header..rows.len() - 1];
            if above_last.len() > 2
                && above_last
                    .iter()
                    .all(|&width| width > last_column(&rows[header]))
            {
                lints::cut_short(report, &grid, header);
            }
        }
        Some(Header::Levels(header)) => {
            if let Some(word) = heading_of_other_data(&rows[header..]) {
                return report_not_curves(report, &word.text, word.span);
            }
            lints::titles(report, &rows[..header]);
            CurveTable::new(report, &rows[header..], separator).read(report, curves);
            lints::cut_short(report, &grid, header);
        }
        None if rows.is_empty() => report.error(top, "the file is empty"),
        None => report.error(
            top,
            "this is not a curve table or a tag list: found no header of levels, as in \
             `Name,1,2,3`, and no `Tag` column; cells are separated by commas, semicolons or tabs",
        ),
    }
}

/// A file's cells, its separator, and the place of its first cell.
pub(super) fn read_grid(report: &mut Report, file: u32) -> Option<(Grid, u8, Span)> {
    let text = report.text(file);
    let (separator, start) = layout::separator(&text);
    let grid = split(file, &text, start..text.len(), separator);
    let rows = grid.rows.as_slice();
    let top = rows
        .first()
        .map_or(Span::new(file, 0..0), |row| row[0].span);
    if !report.count_values(rows.iter().map(Vec::len).sum(), top) {
        return None;
    }
    if let Some(quote) = grid.bad_quote {
        let message = "this quote is not closed at the end of its cell; \
                       a quote within a quoted cell is written twice";
        report.error(quote, message);
        return None;
    }
    Some((grid, separator, top))
}

pub(super) fn usual_decimal_mark(separator: u8) -> Option<char> {
    match separator {
        b',' => Some('.'),
        b';' => Some(','),
        _ => None,
    }
}

/// The leftmost column in which the header, or any row beneath it, has a cell.
pub(super) fn name_column(rows: &[Row]) -> usize {
    rows.iter().map(|row| row[0].column).min().unwrap_or(0)
}

/// The first word in a header that holds mostly words. `rows` begins with the header.
fn heading_of_other_data(rows: &[Row]) -> Option<&Cell> {
    let name_column = name_column(rows);
    let headings = rows[0].iter().filter(|cell| cell.column != name_column);
    let mut words = headings.clone().filter(|cell| !is_number(&cell.text));
    is_mostly_words(words.clone().count(), headings.count()).then(|| words.next())?
}

/// A tag's name. Unreal exports a column of tags as `(TagName="A.B")`.
fn tag_name(cell: &str) -> &str {
    let wrapped = cell
        .strip_prefix("(TagName=")
        .and_then(|rest| rest.strip_suffix(')'));
    wrapped.map_or(cell, |name| name.trim_matches('"'))
}

/// Whether a row is the header again, as where two tables were pasted together.
pub(super) fn repeats(header: &Row, row: &Row) -> bool {
    let same = |(a, b): (&Cell, &Cell)| a.column == b.column && a.text == b.text;
    let headings = usize::from(has_usual_heading(header) && has_usual_heading(row));
    header.len() == row.len() && header.iter().zip(row).skip(headings).all(same)
}

pub(super) fn beyond_header(report: &mut Report, header: &Row, cell: &Cell) {
    let message = format!(
        "`{}` is in a column that has no heading on line {}; a cell that holds the separator, \
         such as a decimal comma, needs quotes",
        cell.text,
        report.line(header[0].span)
    );
    report.error(cell.span, message);
}

fn read_tags(
    report: &mut Report,
    header: &Row,
    width: usize,
    rows: &[Row],
    tags: &mut Vec<(String, Span)>,
) {
    let mut headings = header.iter().filter(|cell| is_tag_heading(cell));
    let column = headings.next().map_or(0, |heading| heading.column);
    if let Some(second) = headings.next() {
        return report.error(second.span, "the header has two `Tag` columns");
    }
    if rows.is_empty() {
        report.warn(header[0].span, "no tag follows this header");
    }
    // A column of row names may have an empty heading. A stray separator would not fill it in every row.
    let is_full = rows
        .iter()
        .all(|row| row.len() > 1 && last_column(row) + 1 == width);
    let last = if is_full {
        width - 1
    } else {
        last_column(header)
    };
    let mut read = Vec::new();
    for row in rows.iter().filter(|row| !repeats(header, row)) {
        if let Some(extra) = row.iter().find(|cell| cell.column > last) {
            beyond_header(report, header, extra);
        } else if let Some(tag) = row.iter().find(|cell| cell.column == column) {
            let name = tag_name(&tag.text);
            tags.push((name.to_owned(), tag.span));
            if name == tag.text {
                read.push((row, tag));
            }
        } else {
            report.error(row[0].span, "this row has nothing in the `Tag` column");
        }
    }
    lints::tags(report, &read);
}

struct CurveTable<'a> {
    header: &'a Row,
    rows: &'a [Row],
    name_column: usize,
    notation: Notation,
    /// By column. `None` where the heading was refused.
    levels: BTreeMap<usize, Option<f64>>,
}

impl<'a> CurveTable<'a> {
    /// `rows` begins with the header.
    fn new(report: &mut Report, rows: &'a [Row], separator: u8) -> Self {
        let name_column = name_column(rows);
        let usual = usual_decimal_mark(separator);
        let values = rows
            .iter()
            .flatten()
            .filter(|cell| cell.column != name_column);
        let notation = Notation::of(values.map(|cell| cell.text.as_str()), usual);
        let mut levels = BTreeMap::new();
        let mut found = Vec::new();
        for cell in rows[0].iter().filter(|cell| cell.column != name_column) {
            let level = notation.number(&cell.text).map_err(|problem| {
                report.error(cell.span, format!("the header holds levels, and {problem}"));
            });
            levels.insert(cell.column, level.ok());
            found.extend(level.map(|level| (level, cell.span)));
        }
        if let Some(pair) = found.windows(2).find(|pair| pair[1].0 < pair[0].0) {
            let message = "the levels do not rise from left to right; if this row is a curve, \
                           the table needs a header such as `Name,1,2,3` above it";
            report.warn(pair[1].1, message);
        } else if rows.len() > 1
            && found.len() == levels.len()
            && found.is_sorted_by(|a, b| a.0 < b.0)
        {
            lints::header(report, &rows[0]);
        }
        report_repeated_levels(report, found);
        Self {
            header: &rows[0],
            rows: &rows[1..],
            name_column,
            notation,
            levels,
        }
    }

    fn read(&self, report: &mut Report, curves: &mut Vec<CurveRow>) {
        if self.rows.is_empty() {
            let message = "no curve follows this row, which is read as the header of levels";
            report.error(self.header[0].span, message);
        }
        let rows = self.rows.iter().filter(|row| !repeats(self.header, row));
        let mut read = Vec::new();
        for row in rows {
            if let Some(curve) = self.curve(report, row) {
                curves.push(curve);
                read.push(row);
            }
        }
        lints::curves(report, &read);
    }

    fn curve(&self, report: &mut Report, row: &Row) -> Option<CurveRow> {
        let name = &row[0];
        let heading = &self.header[0];
        if name.column != self.name_column || (is_number(&name.text) && is_number(&heading.text)) {
            report.error(
                name.span,
                "this row has no name in the table's first column",
            );
            return None;
        }
        if name.text == heading.text || has_usual_heading(row) {
            let message = "this row looks like a second header, with other levels; \
                           give each table a file of its own";
            report.error(name.span, message);
            return None;
        }
        let keys: Vec<_> = row[1..].iter().map(|cell| self.key(report, cell)).collect();
        let keys = keys.into_iter().collect::<Option<_>>()?;
        CurveRow::new(report, &name.text, name.span, keys)
    }

    fn key(&self, report: &mut Report, cell: &Cell) -> Option<(f64, f64)> {
        let Some(&level) = self.levels.get(&cell.column) else {
            beyond_header(report, self.header, cell);
            return None;
        };
        let level = level?;
        let value = self.notation.number(&cell.text);
        let value = value
            .map_err(|problem| report.error(cell.span, problem))
            .ok()?;
        Some((level, value))
    }
}
