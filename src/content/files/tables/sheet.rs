//! Finds the table in a CSV file, and reads it as tags or as curves.

use std::collections::BTreeMap;

use super::cells::{Cell, Row, split};
use super::numbers::{Notation, is_number};
use super::{CurveRow, is_space, report_repeated_levels};
use crate::content::files::{Report, Span};

/// The separator is chosen from this much of a file.
const SAMPLE_BYTES: usize = 16 << 10;
/// What Unreal and most people write above a curve table's names.
const USUAL_HEADINGS: [&str; 5] = ["Name", "---", "RowName", "Row Name", "Attribute"];

pub(crate) fn read_csv(
    report: &mut Report,
    file: u32,
    tags: &mut Vec<(String, Span)>,
    curves: &mut Vec<CurveRow>,
) {
    let text = report.text(file);
    let (separator, start) =
        declared_separator(&text).unwrap_or_else(|| (guess_separator(&text), 0));
    let grid = split(file, &text, start..text.len(), separator);
    let rows = grid.rows.as_slice();
    let top = rows
        .first()
        .map_or(Span::new(file, 0..0), |row| row[0].span);
    if !report.admit_values(rows.iter().map(Vec::len).sum(), top) {
        return;
    }
    if let Some(quote) = grid.bad_quote {
        let message = "this quote is not closed at the end of its cell; \
                       a quote within a quoted cell is written twice";
        report.error(quote, message);
    } else if let Some(header) = rows.iter().position(is_tag_header) {
        read_tags(report, &rows[header], &rows[header + 1..], tags);
    } else if let Some(header) = curve_header(rows) {
        CurveTable::new(report, &rows[header..], separator).read(report, curves);
    } else {
        let message = "found no header: a tag list has a `Tag` column, and a curve table begins \
                       with levels, as in `Name,1,2,3`; cells are separated by commas, semicolons or tabs";
        report.error(top, message);
    }
}

/// The separator that Excel's first line `sep=;` names, and where the next line starts.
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
    let blank = text.len()
        - text
            .trim_start_matches(|c| is_space(c) || c == ',' || c == ';')
            .len();
    let sample = blank..text.floor_char_boundary(blank + SAMPLE_BYTES);
    let score = |separator: &u8| {
        let rows = split(0, text, sample.clone(), *separator).rows;
        if let Some(header) = rows.iter().find(|row| is_tag_header(row)) {
            // With a single column, any separator will do and a comma is the likeliest.
            return (header.len(), usize::from(*separator == b','), 0);
        }
        let cells = || rows.iter().flatten().filter(|cell| cell.column > 0);
        (
            0,
            cells().filter(|cell| is_number(&cell.text)).count(),
            cells().count().min(1),
        )
    };
    // The last of equals wins: `Name;0,5` has a decimal comma, not a semicolon in a name.
    [b',', b';', b'\t']
        .into_iter()
        .max_by_key(score)
        .unwrap_or(b',')
}

fn is_tag_heading(cell: &Cell) -> bool {
    cell.text.eq_ignore_ascii_case("tag")
}

/// `Tag,1,2,3` is not one: a curve table's names may stand under any heading.
fn is_tag_header(row: &Row) -> bool {
    row.iter().any(is_tag_heading) && !row.iter().any(|cell| is_number(&cell.text))
}

fn last_column(row: &Row) -> usize {
    row.last().map_or(0, |cell| cell.column)
}

/// Whether a row is the header again, as where two tables were pasted together.
fn repeats(header: &Row, row: &Row) -> bool {
    let same = |(a, b): (&Cell, &Cell)| a.column == b.column && a.text == b.text;
    header.len() == row.len() && header.iter().zip(row).all(same)
}

fn beyond_header(report: &mut Report, header: &Row, cell: &Cell) {
    let message = format!(
        "`{}` is in a column that has no heading on line {}; a cell that holds the separator, \
         such as a decimal comma, needs quotes",
        cell.text,
        report.line(header[0].span)
    );
    report.error(cell.span, message);
}

fn read_tags(report: &mut Report, header: &Row, rows: &[Row], tags: &mut Vec<(String, Span)>) {
    let mut headings = header.iter().filter(|cell| is_tag_heading(cell));
    let column = headings.next().map_or(0, |heading| heading.column);
    if let Some(second) = headings.next() {
        return report.error(second.span, "the header has two `Tag` columns");
    }
    for row in rows.iter().filter(|row| !repeats(header, row)) {
        if let Some(extra) = row.iter().find(|cell| cell.column > last_column(header)) {
            beyond_header(report, header, extra);
        } else if let Some(tag) = row.iter().find(|cell| cell.column == column) {
            tags.push((tag.text.clone(), tag.span));
        } else {
            report.error(row[0].span, "this row has nothing in the `Tag` column");
        }
    }
}

/// The index of the row of levels. Rows above it are titles.
fn curve_header(rows: &[Row]) -> Option<usize> {
    let is_numeric = |cell: &Cell| cell.column > 0 && is_number(&cell.text);
    let first = rows.iter().position(|row| row.iter().any(is_numeric))?;
    let numeric = &rows[first];
    // A usual heading settles it, even under a title with a number in it, such as `Season,3`.
    let is_usual = |row: &Row| {
        let heading = &row[0].text;
        USUAL_HEADINGS
            .iter()
            .any(|usual| usual.eq_ignore_ascii_case(heading))
            && row.len() > 1
            && row[1..].iter().all(is_numeric)
    };
    if let Some(header) = rows.iter().position(is_usual) {
        let is_like_table = |row: &Row| row.len() > 2 && row[1..].iter().all(is_numeric);
        let is_title = |row: &Row| {
            !is_like_table(row)
                && (row.len() < rows[header].len() || !row[1..].iter().all(is_numeric))
        };
        if rows[..header].iter().all(is_title) {
            return Some(header);
        }
    }
    // Under `Name,Lv1,Lv2` the first curve would pass for the header, and its values for levels.
    // So a row of words that is just as wide is no title: it is the header, and is refused.
    let is_as_wide = |row: &Row| {
        let headings = row
            .iter()
            .filter(|cell| cell.column > numeric[0].column)
            .count();
        headings > 0 && headings + 1 >= numeric.len() && last_column(row) >= last_column(numeric)
    };
    Some(rows[..first].iter().rposition(is_as_wide).unwrap_or(first))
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
        let name_column = rows.iter().map(|row| row[0].column).min().unwrap_or(0);
        let usual = match separator {
            b',' => Some('.'),
            b';' => Some(','),
            _ => None,
        };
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
        curves.extend(rows.filter_map(|row| self.curve(report, row)));
    }

    fn curve(&self, report: &mut Report, row: &Row) -> Option<CurveRow> {
        let (name, heading) = (&row[0], &self.header[0]);
        if name.column != self.name_column || (is_number(&name.text) && is_number(&heading.text)) {
            report.error(
                name.span,
                "this row has no name in the table's first column",
            );
            return None;
        }
        if name.text == heading.text {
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
