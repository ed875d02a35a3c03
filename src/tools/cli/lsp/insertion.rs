//! Edits that add a value to a file, and leave the rest as it is written.

use super::syntax::{Form, Node};
use super::text::Edit;
use crate::base::names::lookup_key;
use crate::content::files::quote;

/// One step of the way from a node to a value inside it.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Field(&'a str),
    Key(&'a str),
}

/// Adds `value` at the end of `path`, making whatever lies on the way. If a value is there already,
/// the two become a list. `node` is `(..)` with named fields, or a map.
pub fn add(source: &str, node: &Node, path: &[Step], value: &str) -> Vec<Edit> {
    let Some((step, rest)) = path.split_first() else {
        return add_to_list(source, node, value);
    };
    let (Step::Field(name) | Step::Key(name)) = *step;
    let is_this = |key: &Node| lookup_key(&key.label(source)) == lookup_key(name);
    let mut entries = node.entries().iter();
    let existing = entries.find(|entry| entry.key.as_ref().is_some_and(is_this));
    match existing.and_then(|entry| entry.value.as_ref()) {
        Some(inner) if inner.is_word() => vec![Edit {
            at: inner.at.clone(),
            text: spelt_value(rest, value),
        }],
        Some(inner) => add(source, inner, rest, value),
        None => add_first(source, node, &spelt_entry(*step, rest, value)),
    }
}

/// Adds some entries, which are written out already, to the map in one of `node`'s fields.
pub fn add_entries(source: &str, node: &Node, field: &str, entries: &str) -> Vec<Edit> {
    match node
        .get(source, field)
        .filter(|map| matches!(map.form, Form::Map(_)))
    {
        Some(map) => add_first(source, map, entries),
        None => add(
            source,
            node,
            &[Step::Field(field)],
            &format!("{{ {entries} }}"),
        ),
    }
}

pub fn spelt_entry(step: Step, rest: &[Step], value: &str) -> String {
    match step {
        Step::Field(name) => format!("{name}: {}", spelt_value(rest, value)),
        Step::Key(name) => format!("{}: {}", quote(name), spelt_value(rest, value)),
    }
}

fn spelt_value(path: &[Step], value: &str) -> String {
    match path.split_first() {
        None => value.into(),
        Some((&step @ Step::Field(_), rest)) => format!("({})", spelt_entry(step, rest, value)),
        Some((&step @ Step::Key(_), rest)) => format!("{{ {} }}", spelt_entry(step, rest, value)),
    }
}

fn add_to_list(source: &str, node: &Node, value: &str) -> Vec<Edit> {
    let is_value = |node: &Node| source[node.at.clone()] == *value;
    match node.form {
        _ if is_value(node) || node.values().any(is_value) => Vec::new(),
        Form::List(_) => add_first(source, node, value),
        _ => vec![Edit {
            at: node.at.clone(),
            text: format!("[{value}, {}]", &source[node.at.clone()]),
        }],
    }
}

/// Puts an entry before the others, on a line of its own if they have theirs.
fn add_first(source: &str, node: &Node, entry: &str) -> Vec<Edit> {
    let Some(bracket) = source[node.at.clone()].find(['(', '[', '{']) else {
        return Vec::new();
    };
    let inside = node.at.start + bracket + 1;
    let Some(first) = node.entries().first().map(|first| first.at().start) else {
        return vec![Edit::insert(inside, entry)];
    };
    // It goes above any comment, which is about the entry that follows it.
    let gap = &source[inside..first];
    let edit = match gap.find(['\r', '\n']) {
        Some(line_end) => {
            let line_break = if gap[line_end..].starts_with("\r\n") {
                "\r\n"
            } else {
                "\n"
            };
            let indent = gap.rsplit(['\r', '\n']).next().unwrap_or_default();
            Edit::insert(inside + line_end, format!("{line_break}{indent}{entry},"))
        }
        None => Edit::insert(first, format!("{entry}, ")),
    };
    vec![edit]
}
