//! Tag lists and curve tables, as Unreal and spreadsheets write them.

use super::{Report, Span};

/// One named curve of a table.
#[derive(Clone, Debug)]
pub(crate) struct CurveRow {
    pub name: String,
    pub span: Span,
    /// Level and value, sorted by level. There is at least one.
    pub keys: Vec<(f64, f64)>,
}

pub(super) fn read_ini(
    report: &mut Report,
    file: u32,
    _: &mut Vec<(String, Span)>,
    _: &mut Vec<(String, String, Span)>,
) {
    report.error(Span::new(file, 0..0), "tables are not read yet");
}
pub(super) fn read_csv(
    report: &mut Report,
    file: u32,
    _: &mut Vec<(String, Span)>,
    _: &mut Vec<CurveRow>,
) {
    report.error(Span::new(file, 0..0), "tables are not read yet");
}
pub(super) fn read_json(report: &mut Report, file: u32, _: &mut Vec<CurveRow>) {
    report.error(Span::new(file, 0..0), "tables are not read yet");
}
