//! Go to definition, find references, the outline of a file, and the search for a name.

use serde_json::{Value, json};

use super::cursor::Cursor;
use super::document::Document;
use super::mentions::Spelling;
use super::protocol::Range;
use super::spaces;
use super::symbols::{Located, mentions_of};
use super::syntax::{Entry, Form, Node};
use super::workspace::{Workspace, named_by};
use crate::base::names::lookup_key;

pub fn definition(cursor: &Cursor) -> Option<Value> {
    let mention = cursor.document.mention_at(cursor.offset)?;
    if mention.spaces[0] == spaces::PATHS {
        let file = named_by(cursor.path, &mention.name).filter(|path| path.is_file())?;
        return Some(json!([{ "uri": cursor.workspace.uri(&file), "range": Range::default() }]));
    }
    // A member of the cast that is called after its actor leads on to that.
    let mut mentions = cursor.document.found.mentions.iter();
    let implied =
        mentions.find(|other| other.spelling == Spelling::Implied && other.at == mention.at);
    let (symbol, mut definitions) = cursor.scope.symbol(implied.unwrap_or(mention))?;
    // Each `Set` counts as a definition, and only the first is one to a reader.
    if spaces::is_local(symbol.space) || (symbol.space == spaces::VALUES && mention.owner.is_some())
    {
        definitions.truncate(1);
    }
    Some(locations(cursor, definitions))
}

pub fn references(cursor: &Cursor, with_definitions: bool) -> Option<Value> {
    let target = cursor.target()?;
    let mut found = mentions_of(
        cursor.workspace,
        &target.symbol,
        &cursor.homes(&target),
        false,
    );
    let is_declaration = |found: &Located| match spaces::is_local(target.symbol.space) {
        true => target
            .definitions
            .first()
            .is_some_and(|first| std::ptr::eq(first.mention, found.mention)),
        false => found.mention.defines.is_some(),
    };
    found.retain(|found| with_definitions || !is_declaration(found));
    Some(locations(cursor, found))
}

fn locations(cursor: &Cursor, found: Vec<Located>) -> Value {
    let location = |found: Located| cursor.location(found.path, found.document, &found.mention.at);
    found.into_iter().map(location).collect()
}

/// The protocol's number for the icon of a section's entries.
fn symbol_kind(section: &str) -> u8 {
    match section {
        "abilities" | "fragments" | "formulas" | "extensions" | "cases" => 12,
        "effects" => 24,
        "attributes" => 7,
        "tags" | "inputs" | "keys" | "redirects" => 20,
        "constants" | "curves" => 14,
        _ => 5,
    }
}

const NAMESPACE: u8 = 3;

/// Each top-level section that has named entries, with those beneath it.
pub fn outline(document: &Document) -> Value {
    let sections = document.root.iter().flat_map(Node::entries);
    sections
        .filter_map(|section| outline_section(document, section))
        .collect()
}

fn outline_section(document: &Document, section: &Entry) -> Option<Value> {
    let source = document.source();
    let (key, value) = section.key.as_ref().zip(section.value.as_ref())?;
    let name = key.label(source);
    let symbol = |name: &Node, entry: &Entry, kind: u8, children: Vec<Value>| {
        // An editor refuses a whole outline for one empty name.
        let label = Some(name.label(source)).filter(|label| !label.trim().is_empty())?;
        Some(json!({
            "name": label,
            "kind": kind,
            "range": document.text.range(&entry.at()),
            "selectionRange": document.text.range(&name.label_bytes()),
            "children": children,
        }))
    };
    let child = |entry: &Entry| {
        let named = match (&value.form, &*name) {
            (Form::Call { .. }, "define") => return outline_section(document, entry),
            (Form::Map(_), _) => entry.key.as_ref()?,
            (Form::List(_), "tags" | "inputs") => entry.value.as_ref()?,
            (Form::List(_), "extensions") => {
                entry.value.as_ref()?.values().find(|node| node.is_text())?
            }
            _ => return None,
        };
        symbol(named, entry, symbol_kind(&name), Vec::new())
    };
    let children: Vec<Value> = value.entries().iter().filter_map(child).collect();
    if children.is_empty() {
        return None;
    }
    symbol(key, section, NAMESPACE, children)
}

/// The definitions whose names have the query's letters, in order.
pub fn search(workspace: &Workspace, query: &str) -> Value {
    let query = lookup_key(query);
    let mut found = Vec::new();
    for (path, document) in workspace
        .documents()
        .filter(|(_, document)| document.is_ours() != Some(false))
    {
        let uri = workspace.uri(path);
        for mention in document.definitions() {
            let space = mention.spaces[0];
            let key = lookup_key(&mention.name);
            let mut letters = key.chars();
            let matches = query
                .chars()
                .all(|wanted| letters.any(|letter| letter == wanted));
            if matches && !key.is_empty() && !spaces::is_local(space) {
                found.push(json!({
                    "name": mention.name,
                    "kind": symbol_kind(space),
                    "containerName": space,
                    "location": { "uri": uri, "range": document.text.range(&mention.at) },
                }));
            }
        }
    }
    found.into()
}
