//! Tag lists and curve tables as Unreal exports them to JSON.

use super::numbers::{Notation, is_number};
use super::{CurveRow, is_mostly_words, report_not_curves, report_repeated_levels, trim};
use crate::content::files::{Node, Report, Span, Value, parse};

const SHAPE: &str = r#"a JSON file is a list of curves, as in `[{"Name": "Fireball", "1": 10, "5": 30}]`, or of tags, as in `[{"Tag": "State.Stunned"}]`"#;

/// The keys and values of one object.
type Entries = [(Node, Node)];

pub(crate) fn read_json(
    report: &mut Report,
    file: u32,
    tags: &mut Vec<(String, Span)>,
    curves: &mut Vec<CurveRow>,
) {
    if trim(&report.text(file)).is_empty() {
        return report.error(Span::new(file, 0..0), format!("the file is empty; {SHAPE}"));
    }
    let Some(table) = parse(report, file) else {
        return;
    };
    let Value::List(items) = &table.value else {
        return refuse(report, &table, SHAPE);
    };
    // Once is enough to say that the list holds something else.
    if let Some(other) = items.iter().find(|item| entries_of(item).is_none()) {
        refuse(report, other, SHAPE);
    }
    let rows = items.iter().filter_map(|row| Some((row, entries_of(row)?)));
    let keys = rows
        .clone()
        .flat_map(|(_, entries)| entries)
        .map(|(key, _)| key);
    let headings: Vec<&Node> = keys.filter(|key| !is_key(key, "name")).collect();
    let words: Vec<(&str, Span)> = headings
        .iter()
        .filter_map(|key| Some((text(key)?, key.span)))
        .filter(|(heading, _)| !is_number(heading))
        .collect();
    if !is_mostly_words(words.len(), headings.len()) {
        curves.extend(rows.filter_map(|(row, entries)| curve(report, row, entries)));
    } else if headings.iter().any(|key| is_key(key, "tag")) {
        tags.extend(rows.filter_map(|(row, entries)| tag(report, row, entries)));
    } else {
        let (heading, span) = words[0];
        report_not_curves(report, heading, span);
    }
}

fn entries_of(node: &Node) -> Option<&Entries> {
    match &node.value {
        Value::Map(entries) => Some(entries),
        _ => None,
    }
}

fn is_key(key: &Node, name: &str) -> bool {
    text(key).is_some_and(|key| key.eq_ignore_ascii_case(name))
}

fn tag(report: &mut Report, row: &Node, entries: &Entries) -> Option<(String, Span)> {
    let mut found = entries.iter().filter(|(key, _)| is_key(key, "tag"));
    let Some((_, value)) = found.next() else {
        refuse(report, row, "this row has no \"Tag\"");
        return None;
    };
    if let Some((second, _)) = found.next() {
        refuse(report, second, "this row has two tags");
        return None;
    }
    // Unreal exports a column of tags as `{"TagName": "A.B"}`.
    let value = match entries_of(value) {
        Some([(key, name)]) if is_key(key, "tagname") => name,
        _ => value,
    };
    let name = text(value).filter(|name| !name.is_empty());
    if name.is_none() {
        refuse(report, value, "a tag is text in quotes, and not empty");
    }
    Some((name?.to_owned(), value.span))
}

fn curve(report: &mut Report, row: &Node, entries: &Entries) -> Option<CurveRow> {
    let (names, entries): (Vec<_>, Vec<_>) =
        entries.iter().partition(|(key, _)| is_key(key, "name"));
    let quoted = entries
        .iter()
        .flat_map(|(key, value)| [key, value])
        .filter_map(text);
    let notation = Notation::of(quoted, Some('.'));
    let mut levels = Vec::new();
    let mut keys = Vec::new();
    let mut is_valid = true;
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
        is_valid &= value.is_some();
        keys.extend(level.zip(value));
    }
    report_repeated_levels(report, levels);
    match names[..] {
        [] => refuse(report, row, "this curve has no \"Name\""),
        [(_, node)] => match text(node).filter(|name| !name.is_empty()) {
            Some(name) if is_valid => return CurveRow::new(report, name, node.span, keys),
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
