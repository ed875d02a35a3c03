//! Offers to write down a name that has been changed, so that saves still find what had it.
//!
//! The offer follows the rename and is no part of it. The protocol can mark part of an edit as
//! optional, but an editor may then drop a whole file's edits when that part is declined.

use std::path::PathBuf;

use super::cursor::Target;
use super::insertion::{self, Step};
use super::rename::Edits;
use super::sites::{self, Call, Shape, Site};
use super::spaces::{self, Space};
use super::symbols::{Located, Scope, Symbol, is_beneath};
use super::syntax::{Form, Node};
use super::text::Edit;
use super::workspace::Workspace;
use crate::base::names::lookup_key;
use crate::content::files::quote;
use crate::content::schema::{CONTENT_FILE, Record};

const FIELD: &str = "renamed_from";
const VARIABLES_FIELD: &str = "vars_renamed_from";

/// A rename that the server has worked out, and that the editor may have applied.
#[derive(Clone)]
pub struct Renamed {
    pub old: String,
    pub new: String,
    /// What it is with its new name.
    symbol: Symbol,
    /// A file that defines it.
    home: PathBuf,
}

impl Renamed {
    pub fn new(target: &Target, new: &str) -> Self {
        let Symbol { space, owner, .. } = &target.symbol;
        let first = target.definitions[0];
        // A tag that is only a parent has its children for definitions.
        let is_own = lookup_key(&first.mention.name) == lookup_key(&target.mention.name);
        Self {
            old: if is_own {
                &first.mention.name
            } else {
                &target.mention.name
            }
            .clone(),
            new: new.to_owned(),
            symbol: Symbol::new(space, owner.as_ref(), new),
            home: first.path.to_owned(),
        }
    }

    /// The field that the old name would go in.
    pub fn field(&self) -> &'static str {
        match self.symbol.space {
            "tags" => "redirects",
            spaces::VARIABLES | spaces::VALUES => VARIABLES_FIELD,
            _ => FIELD,
        }
    }

    /// Whether a name is this one, as it is now.
    pub fn is_about(&self, name: &str) -> bool {
        let key = lookup_key(&self.new);
        lookup_key(name) == key || (self.symbol.space == "tags" && is_beneath(name, &key))
    }

    /// The edits that write the old name down. There are none until the rename has been applied, if
    /// it is written down already, or if nothing that is stored has such names.
    pub fn edits(&self, workspace: &Workspace) -> Edits {
        let mut edits = Edits::new();
        let is_stored = !["fragments", "templates", "formulas"].contains(&self.symbol.space);
        if !is_stored
            || Symbol::new(self.symbol.space, self.symbol.owner.as_ref(), &self.old) == self.symbol
        {
            return edits;
        }
        let scope = Scope::of(workspace, &self.home);
        let is_it = |found: &Located| {
            let mention = found.mention;
            let symbol = Symbol::new(mention.spaces[0], mention.owner.as_ref(), &self.new);
            symbol == self.symbol && self.is_about(&mention.name)
        };
        let mut definitions: Vec<Located> = scope.definitions().filter(is_it).collect();
        if self.symbol.space == "tags" {
            return self.redirects(&scope, &definitions);
        }
        // Each ability that has a named value says so for itself.
        if self.symbol.space != spaces::VALUES {
            definitions.truncate(1);
        }
        for found in definitions {
            let sites = found
                .document
                .sites_at(&workspace.parameter_kinds, found.mention.at.start);
            let added = self.beside(workspace, &found, &sites).unwrap_or_default();
            edits
                .entry(found.path.to_owned())
                .or_default()
                .extend(added);
        }
        edits.retain(|_, edits| !edits.is_empty());
        edits
    }

    /// A redirect renames one whole tag, so each descendant gets its own.
    fn redirects(&self, scope: &Scope, definitions: &[Located]) -> Edits {
        let depth = self.new.split('.').count();
        let mut pairs = Vec::new();
        // A save may hold a tag that is only declared as the parent of others.
        let declared = definitions.iter().map(|found| found.mention.name.as_str());
        let with_parents = declared.flat_map(|tag| {
            tag.match_indices('.')
                .map(|(dot, _)| &tag[..dot])
                .chain([tag])
        });
        for new in with_parents.filter(|tag| self.is_about(tag)) {
            let own_parts = new.splitn(depth + 1, '.').nth(depth);
            let old = own_parts.map_or(self.old.clone(), |parts| format!("{}.{parts}", self.old));
            let is_known = scope
                .named(&old)
                .iter()
                .any(|other| matches!(other.mention.spaces[0], "tags" | "redirects"));
            if !is_known {
                pairs.push(format!("{}: {}", quote(&old), quote(new)));
            }
        }
        pairs.sort();
        pairs.dedup();
        // Tags that a table lists are redirected in the first content file.
        let mut homes = definitions.iter().copied().chain(scope.definitions());
        let is_content = |found: &Located| {
            found
                .document
                .record
                .is_some_and(|record| record.name == CONTENT_FILE.name)
        };
        let home = homes.find(is_content).filter(|_| !pairs.is_empty());
        let edits = home.and_then(|home| {
            let root = home.document.root.as_ref()?;
            let edits = insertion::add_entries(
                home.document.source(),
                root,
                "redirects",
                &pairs.join(", "),
            );
            Some((home.path.to_owned(), edits))
        });
        edits.into_iter().collect()
    }

    /// Writes the old name in the definition itself, or else at the top of its file.
    fn beside(&self, workspace: &Workspace, found: &Located, sites: &[Site]) -> Option<Vec<Edit>> {
        let source = found.document.source();
        let old = quote(&self.old);
        let is_variable = self.field() == VARIABLES_FIELD;
        let section = sites.iter().rfind(|site| site.section().is_some())?;
        let (path, field): (&[Step], _) = match is_variable {
            true => (
                &[Step::Field(VARIABLES_FIELD), Step::Key(&self.new)],
                VARIABLES_FIELD,
            ),
            false => (&[Step::Field(FIELD)], FIELD),
        };
        let is_whole_definition = section.section() == Some(self.symbol.space);
        if section.definition.is_some() && (is_variable || is_whole_definition) {
            let body = section.entry?.value.as_ref()?;
            let around = found
                .document
                .sites_at(&workspace.parameter_kinds, body.at.start);
            let kind = around
                .iter()
                .find(|site| std::ptr::eq(site.node, body))?
                .kind;
            if let Some(record) =
                sites::plain_record(kind).filter(|record| has_field(record, field))
            {
                return Some(add_to_definition(source, body, record, path, &old));
            }
        }
        let list = file_field(self.symbol.space)?;
        let path = [Step::Field(FIELD), Step::Field(list), Step::Key(&self.new)];
        Some(insertion::add(source, section.call?.node, &path, &old))
    }
}

fn has_field(record: &Record, name: &str) -> bool {
    record.fields().iter().any(|field| field.name == name)
}

/// The field of a file's own `renamed_from` that holds the old names of a space.
fn file_field(space: Space) -> Option<&'static str> {
    let name = if space == spaces::COOLDOWNS {
        "cooldowns"
    } else {
        space
    };
    let top_level = CONTENT_FILE.own.iter().find(|field| field.name == FIELD)?;
    has_field(sites::plain_record(top_level.kind)?, name).then_some(name)
}

/// As [`insertion::add`], for a definition that may be in a short form.
fn add_to_definition(
    source: &str,
    body: &Node,
    record: &'static Record,
    path: &[Step],
    old: &str,
) -> Vec<Edit> {
    let entry = insertion::spelt_entry(path[0], &path[1..], old);
    let replace = |fields: String| {
        let text = format!("({entry}, {fields})");
        vec![Edit {
            at: body.at.clone(),
            text,
        }]
    };
    let call = Call {
        node: body,
        shape: Shape::Record(record),
    };
    match body.form {
        // A number alone is an attribute's `default`.
        Form::Number | Form::Text(_) if has_field(record, "default") => {
            replace(format!("default: {}", &source[body.at.clone()]))
        }
        // Named fields cannot stand beside those given by position.
        Form::Call { .. } if body.entries().iter().any(|entry| entry.key.is_none()) => {
            let named = call
                .entries(source)
                .into_iter()
                .filter_map(|(entry, field)| {
                    Some(format!(
                        "{}: {}",
                        field?.name,
                        &source[entry.value.as_ref()?.at.clone()]
                    ))
                });
            replace(Vec::from_iter(named).join(", "))
        }
        Form::Call { .. } => insertion::add(source, body, path, old),
        _ => Vec::new(),
    }
}
