//! Renames a definition everywhere, or says why it cannot.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::checker::check;
use super::cursor::{Cursor, Target};
use super::insertion::{self, Step};
use super::mentions::{Mention, Spelling};
use super::old_names::Renamed;
use super::sites::Part;
use super::symbols::{Located, mentions_of};
use super::text::Edit;
use super::{is_scenario, spaces};
use crate::base::limits;
use crate::base::names::lookup_key;
use crate::content::BuiltinTags;
use crate::content::expr::is_word;
use crate::content::files::{Buffers, quote};
use crate::{Diagnostic, Severity};

/// The edits of each file, in order.
pub type Edits = BTreeMap<PathBuf, Vec<Edit>>;

pub fn prepare(cursor: &Cursor) -> Result<Value, String> {
    let mention = target(cursor)?.mention;
    Ok(json!({ "range": cursor.document.text.range(&mention.at), "placeholder": mention.name }))
}

fn target<'w>(cursor: &Cursor<'w>) -> Result<Target<'w>, String> {
    let target = cursor
        .target()
        .ok_or("there is nothing here that content defines")?;
    let name = &target.mention.name;
    let is_built_in = |tag: &&str| {
        lookup_key(tag) == target.symbol.key || super::symbols::is_beneath(tag, &target.symbol.key)
    };
    let is_derived = |found: &Located| found.mention.spelling == Spelling::Derived;
    match target.symbol.space {
        "tags" if BuiltinTags::NAMES.iter().any(is_built_in) => {
            Err(format!("`{name}` is built in"))
        }
        "redirects" => Err(format!(
            "`{name}` is an old name, so rename the tag that it leads to"
        )),
        _ if target.definitions.is_empty() => Err(format!("nothing defines `{name}`")),
        _ if target.definitions.iter().any(is_derived) => {
            Err(format!("`{name}` is made from a table's name and a row's"))
        }
        _ => Ok(target),
    }
}

pub fn rename(cursor: &Cursor, new: &str) -> Result<(Edits, Renamed), String> {
    let target = target(cursor)?;
    if new.is_empty()
        || new.len() > limits::NAME_BYTES
        || new.trim() != new
        || new.contains(char::is_control)
    {
        let most = limits::NAME_BYTES;
        return Err(format!(
            "a name has from 1 to {most} bytes, with no line break and no space at either end"
        ));
    }
    let is_tag = target.symbol.space == "tags";
    let found = mentions_of(
        cursor.workspace,
        &target.symbol,
        &cursor.homes(&target),
        is_tag,
    );
    refuse_taken_name(cursor, &target, &found, new)?;

    let mut edits = Edits::new();
    let depth = target.mention.name.split('.').count();
    for found in &found {
        // The descendants of a tag keep their own parts.
        let own_parts = found
            .mention
            .name
            .splitn(depth + 1, '.')
            .nth(depth)
            .filter(|_| is_tag);
        let name = own_parts.map_or(new.to_owned(), |parts| format!("{new}.{parts}"));
        edits
            .entry(found.path.to_owned())
            .or_default()
            .extend(respell(cursor, found, &name)?);
    }
    for edits in edits.values_mut() {
        edits.sort_by_key(|edit| edit.at.start);
        edits.dedup();
    }
    refuse_new_errors(cursor, &edits)?;
    Ok((edits, Renamed::new(&target, new)))
}

/// Refuses a name that would mean something else at any of the places.
fn refuse_taken_name(
    cursor: &Cursor,
    target: &Target,
    found: &[Located],
    new: &str,
) -> Result<(), String> {
    let mut scopes = HashMap::new();
    for found in found {
        let (scope, is_free) = scopes.entry(found.path).or_insert_with(|| {
            let scope = super::symbols::Scope::of(cursor.workspace, found.path);
            let is_free = scope.named(new).is_empty();
            (scope, is_free)
        });
        if *is_free {
            continue;
        }
        let renamed = Mention {
            name: new.to_owned(),
            defines: None,
            ..found.mention.clone()
        };
        // An old name may be taken back, and a name may change its letter case.
        if let Some((other, definitions)) = scope.resolve(&renamed)
            && other != target.symbol
            && other.space != "redirects"
            // A member of a cast may be called after an actor.
            && (target.symbol.space != spaces::MEMBERS || other.space == spaces::MEMBERS)
        {
            let place = definitions.first().map_or(String::new(), |first| {
                let line = first.document.text.position(first.mention.at.start).line + 1;
                format!(", at {}:{line}", file_name(first.path))
            });
            return Err(format!(
                "the {} `{new}` already exists{place}",
                spaces::noun(other.space)
            ));
        }
    }
    Ok(())
}

fn file_name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// The edits that give one mention another name.
fn respell(cursor: &Cursor, found: &Located, name: &str) -> Result<Vec<Edit>, String> {
    let mention = found.mention;
    let refuse = |rule: &str| {
        let line = found.document.text.position(mention.at.start).line + 1;
        Err(format!(
            "`{name}` cannot stand at {}:{line}, where a name {rule}",
            file_name(found.path)
        ))
    };
    let has_quotes = name.contains(['\'', '"', '\\']);
    let text = match mention.spelling {
        Spelling::Implied => return Ok(name_actor(cursor, found, name)),
        Spelling::Derived => return refuse("cannot be changed"),
        Spelling::Word if !is_word(name) => return refuse("must be one word"),
        Spelling::Cell if has_quotes || name.contains([',', ';']) => {
            return refuse("cannot hold a quote or a separator");
        }
        Spelling::Argument | Spelling::QuotedArgument if has_quotes => {
            return refuse("cannot hold a quote");
        }
        Spelling::Argument if !name.split('.').all(is_word) => format!("'{name}'"),
        Spelling::Text => name.replace('\\', "\\\\").replace('"', "\\\""),
        _ => name.to_owned(),
    };
    let mut edits = vec![Edit {
        at: mention.at.clone(),
        text,
    }];
    // A member of the cast that was called after its actor must now say which that is.
    let is_implied =
        |other: &Mention| other.spelling == Spelling::Implied && other.at == mention.at;
    if mention.spaces[0] == spaces::MEMBERS && found.document.found.mentions.iter().any(is_implied)
    {
        edits.extend(name_actor(cursor, found, &mention.name));
    }
    Ok(edits)
}

/// Gives a member of the cast its `actor`.
fn name_actor(cursor: &Cursor, member: &Located, actor: &str) -> Vec<Edit> {
    let source = member.document.source();
    let sites = member
        .document
        .sites_at(&cursor.workspace.parameter_kinds, member.mention.at.start);
    let Some(site) = sites.last() else {
        return Vec::new();
    };
    let fields = match site.part {
        Part::MapKey => site.entry.and_then(|entry| entry.value.as_ref()),
        _ => site.call.and_then(|call| call.get(source, "member")),
    };
    let is_named = site.entry.is_some_and(|entry| entry.key.is_some());
    let field = if is_named { "member: " } else { "" };
    match fields {
        Some(fields) => insertion::add(source, fields, &[Step::Field("actor")], &quote(actor)),
        // `Spawn("wolf")`.
        None => vec![Edit::insert(
            site.node.at.end,
            format!(", {field}(actor: {})", quote(actor)),
        )],
    }
}

/// Compiles the content as it would be. A name can reach places that are not written anywhere, such as
/// a table's row or a fragment's variable, and a rename that missed one must not be half applied.
fn refuse_new_errors(cursor: &Cursor, edits: &Edits) -> Result<(), String> {
    let workspace = cursor.workspace;
    let before = workspace.unsaved();
    let mut after = before.clone();
    for (path, edits) in edits {
        after.insert(path.clone(), workspace.text(path).edited(edits).source);
    }
    // Every scenario would compile the content again, so only the one being edited is tried.
    let loads = edits.keys().filter_map(|path| workspace.load_of(path));
    let loads = loads.filter(|&load| !is_scenario(load) || load == cursor.path);
    for load in std::collections::BTreeSet::from_iter(loads) {
        let errors = |buffers: &Buffers| -> Vec<Diagnostic> {
            let mut found = check(load, buffers, cursor.registry).diagnostics;
            found.retain(|found| found.severity() == Severity::Error);
            found
        };
        let errors_after = errors(&after);
        if errors_after.is_empty() {
            continue;
        }
        // Messages may quote the name, and a rename adds no lines.
        let errors_before = errors(&before);
        let is_old = |found: &Diagnostic| {
            errors_before
                .iter()
                .any(|old| old.file() == found.file() && old.line() == found.line())
        };
        if let Some(found) = errors_after.iter().find(|found| !is_old(found)) {
            let file = file_name(Path::new(found.file()));
            return Err(format!(
                "the rename would break {file}:{}: {}",
                found.line(),
                found.message()
            ));
        }
    }
    Ok(())
}
