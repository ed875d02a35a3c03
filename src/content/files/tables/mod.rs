//! Tag lists, curve tables and data tables, as Unreal and spreadsheets write them.

mod cells;
mod data;
mod ini;
mod json;
mod layout;
mod lints;
mod numbers;
mod scopes;
mod sheet;
#[cfg(test)]
mod tests;

pub(crate) use data::DataTable;
pub(super) use data::read_data;
pub(super) use ini::read_ini;
pub(super) use json::read_json;
pub(super) use scopes::qualify_shared_rows;
pub(super) use sheet::read_csv;

use super::text::is_space;
use super::{Report, Span};

/// One named curve of a table.
#[derive(Clone, Debug)]
pub(crate) struct CurveRow {
    /// The row's own name, with its table's in front if another table has such a row too.
    pub name: String,
    /// `Table.Row`, where that is not already its name.
    pub alias: Option<String>,
    pub span: Span,
    /// Level and value, sorted by level. There is at least one.
    pub keys: Vec<(f64, f64)>,
}

impl CurveRow {
    fn new(report: &mut Report, name: &str, span: Span, mut keys: Vec<(f64, f64)>) -> Option<Self> {
        if keys.is_empty() {
            report.error(
                span,
                format!("the curve `{name}` has no value at any level"),
            );
            return None;
        }
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        Some(Self {
            name: name.to_owned(),
            alias: None,
            span,
            keys,
        })
    }
}

fn report_repeated_levels(report: &mut Report, mut levels: Vec<(f64, Span)>) {
    levels.sort_by(|a, b| a.0.total_cmp(&b.0));
    for pair in levels.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        let (level, span) = pair[1];
        report.error(span, format!("level {level} is given twice"));
    }
}

/// The one error for a table of other things, such as a row for each monster and a column for each stat.
fn report_not_curves(report: &mut Report, heading: &str, span: Span) {
    let message = format!(
        "this is not a curve table: there the header holds levels, as in `Name,1,2,3`, and \
         `{heading}` is not a number; nor is it a tag list, which has a `Tag` column. To read it as a \
         data table, name it in a content file's `tables`"
    );
    report.error(span, message);
}

/// Whether so many headings are words that they cannot be slips among levels.
fn is_mostly_words(words: usize, headings: usize) -> bool {
    2 * words > headings
}

fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}
