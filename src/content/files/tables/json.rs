//! Curve tables as Unreal exports them to JSON.

use super::numbers::Notation;
use super::{CurveRow, report_repeated_levels, trim};
use crate::content::files::{Node, Report, Span, Value, parse};

const SHAPE: &str =
    r#"a JSON file is a list of curves, as in `[{"Name": "Fireball", "1": 10, "5": 30}]`"#;

pub(crate) fn read_json(report: &mut Report, file: u32, curves: &mut Vec<CurveRow>) {
    if trim(&report.text(file)).is_empty() {
        return report.error(Span::new(file, 0..0), format!("the file is empty; {SHAPE}"));
    }
    let Some(table) = parse(report, file) else {
        return;
    };
    let Value::List(rows) = &table.value else {
        return refuse(report, &table, SHAPE);
    };
    for row in rows {
        match &row.value {
            Value::Map(entries) => curves.extend(curve(report, row, entries)),
            _ => refuse(report, row, SHAPE),
        }
    }
}

fn curve(report: &mut Report, row: &Node, entries: &[(Node, Node)]) -> Option<CurveRow> {
    let is_name = |key| text(key).is_some_and(|key| key.eq_ignore_ascii_case("name"));
    let (names, entries): (Vec<_>, Vec<_>) = entries.iter().partition(|(key, _)| is_name(key));
    let quoted = entries
        .iter()
        .flat_map(|(key, value)| [key, value])
        .filter_map(text);
    let notation = Notation::of(quoted, Some('.'));
    let mut levels = Vec::new();
    let mut keys = Vec::new();
    let mut is_sound = true;
    for (key, value) in entries {
        let level = number(
            report,
            key,
            notation,
            "a curve's keys are \"Name\" and levels",
        );
        levels.extend(level.map(|level| (level, key.span)));
        if level.is_some() && is_empty(value) {
            continue;
        }
        let value = level.and_then(|_| number(report, value, notation, "a level holds a number"));
        is_sound &= value.is_some();
        keys.extend(level.zip(value));
    }
    report_repeated_levels(report, levels);
    match names[..] {
        [] => refuse(report, row, "this curve has no \"Name\""),
        [(_, node)] => match text(node).filter(|name| !name.is_empty()) {
            Some(name) if is_sound => return CurveRow::new(report, name, node.span, keys),
            Some(_) => {}
            None => refuse(
                report,
                node,
                "a curve's name is text in quotes, and not empty",
            ),
        },
        [_, (second, _), ..] => refuse(report, second, "this curve has two names"),
    }
    None
}

fn text(node: &Node) -> Option<&str> {
    match &node.value {
        Value::Text(text) => Some(trim(text)),
        _ => None,
    }
}

/// Like an empty cell, this is a missing key.
fn is_empty(node: &Node) -> bool {
    match &node.value {
        Value::Call { name, fields } => name.as_deref() == Some("null") && fields.is_empty(),
        _ => text(node) == Some(""),
    }
}

fn number(report: &mut Report, node: &Node, notation: Notation, rule: &str) -> Option<f64> {
    match &node.value {
        Value::Number(number) => return Some(*number),
        Value::Text(text) => match notation.number(trim(text)) {
            Ok(number) => return Some(number),
            Err(problem) => refuse(report, node, &format!("{rule}, and {problem}")),
        },
        _ => refuse(report, node, rule),
    }
    None
}

fn refuse(report: &mut Report, node: &Node, message: &str) {
    if !matches!(node.value, Value::Broken) {
        report.error(node.span, message);
    }
}
