//! What the thing under the cursor is: its help, its default, and its values by level.

use serde_json::{Value, json};

use super::checker::Compiled;
use super::cursor::{Cursor, Target};
use super::document::Document;
use super::levels::{self, ByLevel};
use super::sites::{Part, Shape, Site};
use super::symbols::Located;
use super::syntax::{Form, Node};
use super::terms::{self, Role, Term};
use super::text::{Bytes, touches};
use super::{help, spaces};
use crate::base::names::same_name;
use crate::content::Defs;
use crate::content::schema::{
    EVENT_FIELDS, FUNCTIONS, MEMBERS, RESULT_FIELDS, Term as Known, WORDS,
};

/// How much of a definition is quoted.
const EXCERPT_LINES: usize = 16;
const EXCERPT_BYTES: usize = 1_200;

pub fn hover(cursor: &Cursor, compiled: &Compiled) -> Option<Value> {
    let document = cursor.document;
    let sites = document.sites_at(&cursor.workspace.parameter_kinds, cursor.offset);
    let site = sites.last();
    let expression = site.filter(|site| site.is_expression(document.source()));
    let terms = expression.map_or_else(Vec::new, |site| {
        terms::scan(document.source(), site.node.label_bytes())
    });
    let term = terms.iter().find(|term| touches(&term.at, cursor.offset));

    let (at, mut page) = (extension(cursor))
        .or_else(|| {
            cursor
                .target()
                .map(|target| named(cursor, &target, compiled))
        })
        .or_else(|| built_in_term(document.source(), term?))
        .or_else(|| by_schema(cursor, site?))?;
    let values = match site {
        Some(site) if site.part == Part::FieldName => field_values(cursor, site, compiled),
        _ => expression
            .and_then(|site| expression_values(cursor, site.node, &terms, compiled.defs())),
    };
    // A curve's own table says the same.
    if let Some(values) = values.filter(|_| !page.contains("| Level |")) {
        page = format!("{page}\n\n{values}");
    }
    Some(json!({
        "contents": { "kind": "markdown", "value": page },
        "range": document.text.range(&at),
    }))
}

fn extension(cursor: &Cursor) -> Option<(Bytes, String)> {
    let mention = cursor
        .document
        .mention_at(cursor.offset)
        .filter(|mention| mention.spaces[0] == "extensions")?;
    let mut extensions = cursor.extensions().into_iter();
    let extension = extensions.find(|extension| same_name(&extension.name, &mention.name))?;
    Some((mention.at.clone(), help::extension(extension)))
}

/// A name that content defines: what it is, the comment above it, its values by level and its text.
fn named(cursor: &Cursor, target: &Target, compiled: &Compiled) -> (Bytes, String) {
    let noun = spaces::noun(target.symbol.space);
    let mut parts = vec![format!("{noun} **{}**", help::plain(&target.mention.name))];
    let is_itself =
        |found: &&Located| found.mention.name.len() <= target.mention.name.len() || noun != "tag";
    if let Some(found) = target.definitions.first().filter(is_itself)
        && let Some(whole) = &found.mention.defines
    {
        let file = found.path.file_name().unwrap_or_default().to_string_lossy();
        let line = found.document.text.position(whole.start).line + 1;
        parts[0] += &format!(", in {}:{line}", help::plain(&file));
        parts.push(help::plain(&comment_above(
            found.document.source(),
            whole.start,
        )));
        parts.extend(definition_values(cursor, found, whole, compiled));
        if whole.len() > found.mention.at.len() + "\"\"".len() {
            parts.push(help::code(&excerpt(found.document.source(), whole)));
        }
    }
    parts.retain(|part| !part.is_empty());
    (target.mention.at.clone(), parts.join("\n\n"))
}

fn line_start(source: &str, offset: usize) -> usize {
    source[..offset]
        .rfind(['\n', '\r'])
        .map_or(0, |end| end + 1)
}

/// The `//` lines above a definition that starts its line.
fn comment_above(source: &str, offset: usize) -> String {
    let start = line_start(source, offset);
    if !source[start..offset].trim().is_empty() {
        return String::new();
    }
    let lines = source[..start]
        .lines()
        .rev()
        .map_while(|line| line.trim().strip_prefix("//"));
    let mut lines: Vec<&str> = lines
        .take(EXCERPT_LINES)
        .map(|line| line.trim_start_matches('/').trim())
        .collect();
    lines.reverse();
    lines.join(" ")
}

fn excerpt(source: &str, whole: &Bytes) -> String {
    let before = &source[line_start(source, whole.start)..whole.start];
    let indent = &before[..before.len() - before.trim_start().len()];
    let text = &source[whole.clone()];
    let kept = &text[..text.floor_char_boundary(EXCERPT_BYTES)];
    let lines = kept.lines().take(EXCERPT_LINES);
    let mut lines: Vec<&str> = lines
        .map(|line| line.strip_prefix(indent).unwrap_or(line))
        .collect();
    if kept.len() < text.len() || text.lines().count() > EXCERPT_LINES {
        lines.push("…");
    }
    lines.join("\n")
}

fn definition_values(
    cursor: &Cursor,
    found: &Located,
    whole: &Bytes,
    compiled: &Compiled,
) -> Option<String> {
    let name = &found.mention.name;
    if found.mention.spaces[0] == "curves" {
        let curve = ByLevel::new(compiled.defs(), &format!("curve('{name}')"))?;
        return Some(levels::table(&[(name.clone(), curve)]));
    }
    values_within(cursor, found.document, whole, compiled)
}

fn field_values(cursor: &Cursor, site: &Site, compiled: &Compiled) -> Option<String> {
    // A whole section would have a row for every definition in it.
    site.definition?;
    values_within(cursor, cursor.document, &site.entry?.at(), compiled)
}

/// A table of the expressions in some bytes of a file that change with the level.
fn values_within(
    cursor: &Cursor,
    document: &Document,
    whole: &Bytes,
    compiled: &Compiled,
) -> Option<String> {
    let source = document.source();
    let mut rows = Vec::new();
    document.walk(
        &cursor.workspace.parameter_kinds,
        Some(whole.clone()),
        &mut |site| {
            if site.part != Part::Value || !site.is_expression(source) {
                return;
            }
            let terms = terms::scan(source, site.node.label_bytes());
            let number = ByLevel::new(compiled.defs(), &site.node.label(source));
            let numbers = match number {
                Some(number) => vec![(label_of(source, site), number)],
                // Parts of it may still depend on the level alone.
                None => calls(&terms)
                    .filter_map(|call| {
                        Some((
                            source[call.clone()].to_owned(),
                            ByLevel::new(compiled.defs(), &source[call.clone()])?,
                        ))
                    })
                    .collect(),
            };
            rows.extend(
                numbers
                    .into_iter()
                    .filter(|(_, number)| number.constant().is_none()),
            );
        },
    );
    rows.truncate(EXCERPT_LINES);
    (!rows.is_empty()).then(|| levels::table(&rows))
}

/// What a table calls the value at a site: `cooldown`, `cost mana` or `Damage amount`.
fn label_of(source: &str, site: &Site) -> String {
    let variant = site
        .call
        .map(|call| call.node.label(source))
        .unwrap_or_default();
    let field = site.field.map_or("", |field| field.name);
    let key = site
        .entry
        .and_then(|entry| entry.key.as_ref())
        .filter(|key| key.is_text());
    let key = key.map(|key| key.label(source)).unwrap_or_default();
    format!("{variant} {field} {key}").trim().to_owned()
}

fn calls(terms: &[Term]) -> impl Iterator<Item = &Bytes> {
    terms.iter().filter_map(|term| match &term.role {
        Role::Function(call) => Some(call),
        _ => None,
    })
}

/// The values of the whole expression, or else of the widest call around the cursor that has any.
fn expression_values(cursor: &Cursor, node: &Node, terms: &[Term], defs: &Defs) -> Option<String> {
    let source = cursor.document.source();
    let around = calls(terms).filter(|call| touches(call, cursor.offset));
    let word = terms
        .iter()
        .map(|term| &term.at)
        .filter(|at| touches(at, cursor.offset));
    let parts = around.chain(word).map(|part| source[part.clone()].into());
    let mut texts = [node.label(source)].into_iter().chain(parts);
    let (text, number) =
        texts.find_map(|text| Some((text.to_string(), ByLevel::new(defs, &text)?)))?;
    Some(match number.constant() {
        Some(constant) => format!("{} = {}", help::plain(&text), levels::rounded(constant)),
        None => levels::table(&[(text, number)]),
    })
}

fn built_in_term(source: &str, term: &Term) -> Option<(Bytes, String)> {
    fn among<T>(known: &[Known<T>], name: &str) -> Option<(String, &'static str)> {
        let found = known.iter().find(|known| known.name == name)?;
        Some((format!("{name}: {:?}", found.gives), found.help))
    }
    let name = &source[term.at.clone()];
    let (heading, help) = match &term.role {
        Role::Word => among(WORDS, name)?,
        Role::Member(before) => match &source[before.clone()] {
            "event" | "hit" | "result" => {
                among(EVENT_FIELDS, name).or_else(|| among(RESULT_FIELDS, name))?
            }
            _ => among(MEMBERS, name)?,
        },
        Role::Function(_) => {
            let function = FUNCTIONS.iter().find(|function| function.name == name)?;
            (help::function_signature(function), function.help)
        }
        _ => return None,
    };
    Some((
        term.at.clone(),
        format!("{}\n\n{help}", help::code(&heading)),
    ))
}

/// A variant, a field's name, or a value that has nothing to say but what its field does.
fn by_schema(cursor: &Cursor, site: &Site) -> Option<(Bytes, String)> {
    let source = cursor.document.source();
    let node = site.node;
    let is_on_name = !node.label_bytes().is_empty() && touches(&node.label_bytes(), cursor.offset);
    if let Some(call) = site.as_call(source).filter(|_| is_on_name)
        && let Shape::Record(variant) = call.shape
    {
        return Some((node.label_bytes(), help::variant(variant)));
    }
    let is_leaf = node.is_word() || matches!(node.form, Form::Text(_) | Form::Number);
    let field = site.field.filter(|_| is_leaf)?;
    Some((node.at.clone(), help::field(field)))
}
