//! What may be typed at the cursor.
//!
//! A letter is put in at the cursor before the file is parsed. So there is always a word there, and
//! the schema says what it could be.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::checker::Compiled;
use super::cursor::Cursor;
use super::document::Document;
use super::sites::{self, Call, Owner, Part, Shape, Site};
use super::spaces::{self, Space};
use super::text::{Bytes, Edit};
use super::{help, workspace};
use crate::base::names::{lookup_key, same_name};
use crate::content::files::{is_clutter, is_content_name, quote};
use crate::content::schema::{Family, Kind, Omitted};
use crate::content::{BuiltinTags, Extension};

mod expressions;

const PLACEHOLDER: &str = "x";

/// The protocol's number for an item's icon.
#[derive(Clone, Copy)]
enum Icon {
    Function = 3,
    Field = 5,
    Variable = 6,
    Keyword = 14,
    File = 17,
    Name = 18,
    Variant = 20,
}

struct Item {
    label: String,
    icon: Icon,
    detail: String,
    help: String,
    /// What is put in. With `takes_arguments`, brackets may follow.
    text: String,
    takes_arguments: bool,
}

impl Item {
    fn new(label: &str, icon: Icon, detail: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            label: label.to_owned(),
            icon,
            detail: detail.into(),
            help: help.into(),
            text: label.to_owned(),
            takes_arguments: false,
        }
    }

    fn of_extension(extension: &Extension, icon: Icon) -> Self {
        let detail = help::extension_signature(extension);
        Self {
            takes_arguments: !extension.parameters.is_empty(),
            ..Self::new(&extension.name, icon, detail, help::plain(&extension.help))
        }
    }
}

struct Completer<'c> {
    cursor: &'c Cursor<'c>,
    compiled: &'c Compiled<'c>,
    /// The file, with the placeholder in it.
    source: &'c str,
    site: Site<'c>,
    items: Vec<Item>,
}

pub fn complete(cursor: &Cursor, compiled: &Compiled, takes_snippets: bool) -> Option<Value> {
    let offset = cursor.offset;
    let kinds = &cursor.workspace.parameter_kinds;
    // Typing a closing quote asks for completion, just as an opening one does.
    let ends_here = |site: &Site| site.node.is_text() && site.node.label_bytes().end < offset;
    if cursor
        .document
        .sites_at(kinds, offset)
        .last()
        .is_some_and(ends_here)
    {
        return None;
    }
    let text = cursor
        .document
        .text
        .edited(&[Edit::insert(offset, PLACEHOLDER)]);
    let document = Document::unindexed(cursor.path, text);
    let holds_placeholder = |at: &Bytes| at.contains(&offset);
    let mut sites = document.sites_at(kinds, offset).into_iter();
    let site = sites.rfind(|site| holds_placeholder(&site.node.label_bytes()))?;
    let mut completer = Completer {
        cursor,
        compiled,
        source: document.source(),
        site,
        items: Vec::new(),
    };
    let typed = match site.node.is_text() {
        true => completer.in_text()?,
        false => completer.bare_word(),
    };
    let has_brackets = document.source()[typed.end..].starts_with('(');
    let range = cursor
        .document
        .text
        .range(&(typed.start..typed.end - PLACEHOLDER.len()));

    let mut seen = HashSet::new();
    let items = completer.items.into_iter();
    let items = items.filter(|item| seen.insert((item.text.clone(), item.takes_arguments)));
    let items = items.enumerate().map(|(index, item)| {
        let is_snippet = item.takes_arguments && takes_snippets && !has_brackets;
        let text = if is_snippet {
            format!("{}($0)", item.text)
        } else {
            item.text
        };
        let mut sent = json!({
            "label": item.label,
            "kind": item.icon as u8,
            "detail": item.detail,
            "sortText": format!("{index:05}"),
            "textEdit": { "range": range, "newText": text },
        });
        if is_snippet {
            sent["insertTextFormat"] = 2.into();
        }
        if !item.help.is_empty() {
            sent["documentation"] = json!({ "kind": "markdown", "value": item.help });
        }
        sent
    });
    Some(json!({ "isIncomplete": false, "items": Vec::from_iter(items) }))
}

impl Completer<'_> {
    /// A field's name, a variant, or a value whose quotes are still to be typed. Returns what is typed.
    fn bare_word(&mut self) -> Bytes {
        let site = self.site;
        let is_whole_entry = site
            .entry
            .is_some_and(|entry| entry.key.is_none() && entry.at() == site.node.at);
        let call = site.call.filter(|_| {
            site.part == Part::FieldName || (is_whole_entry && site.part == Part::Value)
        });
        // The fields in one pair of brackets are all named or all given by position.
        let (mut may_be_name, mut may_be_value) = (call.is_some(), site.part != Part::FieldName);
        if let Some(call) = call {
            let others = || {
                call.node
                    .entries()
                    .iter()
                    .filter(|entry| !entry.at().contains(&self.cursor.offset))
            };
            may_be_name =
                site.node.is_word() && others().all(|entry| entry.key.is_some() || !may_be_value);
            may_be_value &= others().all(|entry| entry.key.is_none());
        }
        if let Some(call) = call.filter(|_| may_be_name) {
            self.fields(call);
        }
        if may_be_value {
            self.values();
        }
        site.node.label_bytes()
    }

    fn fields(&mut self, call: Call) {
        let mut fields = call.fields();
        let mut items = Vec::new();
        if let Shape::Extension(family) = call.shape {
            let name = call.node.label(self.source);
            let mut extensions = self.extensions_in(family).into_iter();
            let Some(extension) = extensions.find(|extension| same_name(&extension.name, &name))
            else {
                return;
            };
            let parameters = extension.parameters.iter();
            items.extend(
                parameters.map(|(name, of)| Item::new(name, Icon::Field, of.to_string(), "")),
            );
            let beside = family
                .extensions
                .iter()
                .filter(|(role, _)| *role == extension.role);
            fields = beside.flat_map(|(_, record)| record.fields()).collect();
        }
        fields.sort_by_key(|field| field.default != Omitted::Required);
        for field in help::offered(fields) {
            items.push(Item::new(
                field.name,
                Icon::Field,
                help::holds(field.kind),
                help::field_help(field),
            ));
        }
        let keys = call
            .node
            .entries()
            .iter()
            .filter_map(|entry| entry.key.as_ref());
        let written: Vec<_> = keys.map(|key| key.label(self.source)).collect();
        items.retain(|item| !written.iter().any(|name| *name == item.label));
        if self.site.part != Part::FieldName {
            items.iter_mut().for_each(|item| item.text += ": ");
        }
        self.items.extend(items);
    }

    fn extensions_in(&self, family: &Family) -> Vec<&Extension> {
        let mut extensions = self.cursor.extensions();
        extensions.retain(|extension| {
            family
                .extensions
                .iter()
                .any(|(role, _)| *role == extension.role)
        });
        extensions
    }

    fn values(&mut self) {
        for kind in sites::alternatives(self.site.kind) {
            match kind {
                Kind::Flag => self
                    .items
                    .extend(["true", "false"].map(|word| Item::new(word, Icon::Keyword, "", ""))),
                Kind::OneOf(family) => self.variants(family),
                _ => {}
            }
        }
        let first_name = self.items.len();
        self.texts();
        for item in &mut self.items[first_name..] {
            item.text = quote(&item.text);
        }
    }

    fn variants(&mut self, family: &'static Family) {
        let extensions = self.extensions_in(family).into_iter();
        let mut items: Vec<Item> = extensions
            .map(|extension| Item::of_extension(extension, Icon::Variant))
            .collect();
        for variant in family.variants() {
            items.push(Item {
                takes_arguments: variant
                    .fields()
                    .iter()
                    .any(|field| field.default == Omitted::Required),
                ..Item::new(
                    variant.name,
                    Icon::Variant,
                    help::signature(variant),
                    variant.help,
                )
            });
        }
        self.items.extend(items);
    }

    /// Returns what is typed of the name under the cursor.
    fn in_text(&mut self) -> Option<Bytes> {
        let inside = self.site.node.label_bytes();
        if self.site.is_expression(self.source) || self.source[inside.clone()].contains('$') {
            return self.in_expression();
        }
        self.texts();
        for item in &mut self.items {
            let quoted = quote(&item.text);
            item.text = quoted[1..quoted.len() - 1].to_owned();
        }
        // With no closing quote, what follows the cursor is not part of the name.
        let is_closed = inside.end < self.site.node.at.end;
        Some(if is_closed {
            inside
        } else {
            inside.start..self.cursor.offset + PLACEHOLDER.len()
        })
    }

    /// The names and words that a whole text may be.
    fn texts(&mut self) {
        for kind in sites::alternatives(self.site.kind) {
            if let Kind::Word(words) = kind {
                self.items.extend(
                    words
                        .iter()
                        .map(|word| Item::new(word, Icon::Keyword, "", "")),
                );
            }
        }
        let spaces = sites::name_spaces(self.site.kind);
        // Any tag may be a mark's name, and few are.
        let is_noise =
            |space: Space| space == "redirects" || (space == "tags" && spaces[0] == spaces::MARKS);
        for &space in spaces.iter().filter(|space| !is_noise(space)) {
            let owner = self.site.owner_of(self.source, space);
            self.names(space, owner);
        }
    }

    /// The names of one space. `owner` is whose they are, if the space is local.
    fn names(&mut self, space: Space, owner: Option<Owner>) {
        if space == spaces::PATHS {
            return self.paths();
        }
        let scope = &self.cursor.scope;
        let line = owner
            .filter(|_| spaces::is_local(space))
            .map(|owner| scope.line_of(&owner));
        let mut names = Vec::new();
        for found in scope.definitions() {
            let mention = found.mention;
            let is_in_space = mention.spaces[0] == space
                || (space == spaces::VARIABLES && mention.spaces[0] == spaces::VALUES);
            let is_visible = match (&line, &mention.owner) {
                (Some(line), Some(owner)) => line.contains(owner),
                _ => space != spaces::VARIABLES,
            };
            // The name of a `Set` that is being typed is no suggestion for itself.
            let is_being_typed = found.path == self.cursor.path
                && super::text::touches(&mention.at, self.cursor.offset);
            if is_in_space && is_visible && !is_being_typed {
                names.push(mention.name.as_str());
            }
        }
        if space == "tags" {
            names.extend(BuiltinTags::NAMES);
            let parents = names
                .iter()
                .flat_map(|tag| tag.match_indices('.').map(|(dot, _)| &tag[..dot]));
            names.extend(Vec::from_iter(parents));
        }
        names.sort_by_cached_key(|name| lookup_key(name));
        let icon = if spaces::is_local(space) {
            Icon::Variable
        } else {
            Icon::Name
        };
        let noun = spaces::noun(space);
        self.items.extend(
            names
                .into_iter()
                .map(|name| Item::new(name, icon, &noun, "")),
        );
    }

    /// The entries of the folder that is typed so far.
    fn paths(&mut self) {
        let typed = &self.source[self.site.node.label_bytes().start..self.cursor.offset];
        let folder = typed.rfind('/').map_or("", |slash| &typed[..=slash]);
        let path = workspace::named_by(self.cursor.path, &format!("./{folder}"));
        let entries = path
            .and_then(|path| path.read_dir().ok())
            .into_iter()
            .flatten()
            .flatten();
        let mut names = Vec::new();
        for entry in entries.filter(|entry| entry.path() != self.cursor.path) {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_include = self
                .site
                .field
                .is_some_and(|field| matches!(field.name, "include" | "content"));
            let is_content = is_content_name(&name) && !super::is_scenario(&entry.path());
            if !is_clutter(&name) && (!is_include || is_content || entry.path().is_dir()) {
                names.push(format!("{folder}{name}"));
            }
        }
        names.sort();
        self.items
            .extend(names.iter().map(|name| Item::new(name, Icon::File, "", "")));
    }
}
