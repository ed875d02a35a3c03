//! Tag lists and curve tables, as Unreal and spreadsheets write them.

mod cells;
mod doubts;
mod ini;
mod json;
mod layout;
mod numbers;
mod sheet;
#[cfg(test)]
mod tests;

pub(super) use ini::read_ini;
pub(super) use json::read_json;
pub(super) use sheet::read_csv;

use super::text::is_space;
use super::{Report, Span};

/// One named curve of a table.
#[derive(Clone, Debug)]
pub(crate) struct CurveRow {
    pub name: String,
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

fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}
