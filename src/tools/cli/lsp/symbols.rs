//! Which definition a name means, and where else it is meant.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::document::Document;
use super::mentions::Mention;
use super::sites::Owner;
use super::spaces::{self, Space};
use super::workspace::Workspace;
use crate::base::limits;
use crate::base::names::{composed, lookup_key, same_name};

/// A mention, with its file.
#[derive(Clone, Copy)]
pub struct Located<'w> {
    pub path: &'w Path,
    pub document: &'w Document,
    pub mention: &'w Mention,
}

/// One thing that has a name. It may have several definitions, as a tag may, or none.
#[derive(Clone, PartialEq)]
pub struct Symbol {
    pub space: Space,
    /// Only a local name has one.
    pub owner: Option<Owner>,
    /// Its name, in the form that it is compared in.
    pub key: String,
}

impl Symbol {
    pub fn new(space: Space, owner: Option<&Owner>, name: &str) -> Self {
        let key = match spaces::ignores_case(space) {
            true => lookup_key(name),
            false => composed(name).into_owned(),
        };
        let owner = owner.filter(|_| spaces::is_local(space)).cloned();
        Self { space, owner, key }
    }
}

/// The files whose names one file can use.
pub struct Scope<'w> {
    files: Vec<(&'w Path, &'w Document)>,
}

impl<'w> Scope<'w> {
    pub fn of(workspace: &'w Workspace, path: &Path) -> Self {
        let files = match workspace.load_of(path) {
            Some(load) => workspace.loads[load]
                .iter()
                .filter_map(|file| workspace.document(file))
                .collect(),
            None => workspace.document(path).into_iter().collect(),
        };
        Self { files }
    }

    pub fn documents(&self) -> impl Iterator<Item = &'w Document> {
        self.files.iter().map(|(_, document)| *document)
    }

    pub fn definitions(&self) -> impl Iterator<Item = Located<'w>> {
        self.files.iter().flat_map(|&(path, document)| {
            document.definitions().map(move |mention| Located {
                path,
                document,
                mention,
            })
        })
    }

    /// The definitions of a name in any space and any letter case.
    pub fn named(&self, name: &str) -> Vec<Located<'w>> {
        let key = lookup_key(name);
        let mut found = Vec::new();
        for &(path, document) in &self.files {
            found.extend(document.definitions_of(&key).map(|mention| Located {
                path,
                document,
                mention,
            }));
        }
        found
    }

    /// A definition and those that it extends, the furthest first.
    pub fn line_of(&self, owner: &Owner) -> Vec<Owner> {
        let mut line = vec![owner.clone()];
        while let Some(base) = self
            .documents()
            .find_map(|document| document.found.bases.get(&line[0]))
            && line.len() < limits::STEP_DEPTH
        {
            line.insert(0, base.clone());
        }
        line
    }

    /// What a mention means, and its definitions. `None` if nothing defines it.
    pub fn resolve(&self, mention: &Mention) -> Option<(Symbol, Vec<Located<'w>>)> {
        let candidates = self.named(&mention.name);
        let symbol = self.resolve_among(mention, &candidates)?;
        let defines_it = |found: &Located| {
            self.resolve_among(found.mention, &candidates).as_ref() == Some(&symbol)
        };
        let mut definitions: Vec<_> = candidates.iter().copied().filter(defines_it).collect();
        // Those of the mention's own definition come first, for a value that many abilities have.
        definitions
            .sort_by_key(|found| mention.owner.is_none() || found.mention.owner != mention.owner);
        Some((symbol, definitions))
    }

    /// `candidates` are the definitions that are [`named`](Self::named) as the mention is.
    fn resolve_among(&self, mention: &Mention, candidates: &[Located<'w>]) -> Option<Symbol> {
        let symbol_of =
            |found: &Mention| Symbol::new(found.spaces[0], found.owner.as_ref(), &found.name);
        // Only a variable's definition may be of something that is defined further up.
        if mention.defines.is_some() && mention.spaces[0] != spaces::VARIABLES {
            return Some(symbol_of(mention));
        }
        for &space in &mention.spaces {
            let is_in_space = |found: &&Mention| {
                let is_value = space == spaces::VARIABLES && found.spaces[0] == spaces::VALUES;
                (found.spaces[0] == space || is_value)
                    && (spaces::ignores_case(space) || same_name(&found.name, &mention.name))
            };
            let mut matching = candidates
                .iter()
                .map(|found| found.mention)
                .filter(is_in_space)
                .peekable();
            let found = match &mention.owner {
                Some(owner) if spaces::is_local(space) && matching.peek().is_some() => {
                    let line = self.line_of(owner);
                    let generation = |found: &Mention| {
                        line.iter()
                            .position(|owner| found.owner.as_ref() == Some(owner))
                    };
                    let inherited = matching.filter_map(|found| Some((generation(found)?, found)));
                    inherited
                        .min_by_key(|(generation, _)| *generation)
                        .map(|(_, found)| found)
                }
                // A scenario names sections and marks without their montage.
                None if space == spaces::VARIABLES => None,
                _ => matching.next(),
            };
            if let Some(found) = found {
                return Some(symbol_of(found));
            }
        }
        None
    }

    /// As [`resolve`](Self::resolve). A tag that is built in, or is only a parent, is a symbol too.
    pub fn symbol(&self, mention: &Mention) -> Option<(Symbol, Vec<Located<'w>>)> {
        self.resolve(mention).or_else(|| {
            let is_tag = mention.spaces[0] == "tags";
            let symbol = is_tag.then(|| Symbol::new("tags", None, &mention.name))?;
            let is_child = |found: &Located| {
                found.mention.spaces[0] == "tags" && is_beneath(&found.mention.name, &symbol.key)
            };
            let children = self.definitions().filter(is_child).collect();
            Some((symbol, children))
        })
    }
}

/// Whether a tag is a descendant of the one with this key.
pub fn is_beneath(tag: &str, ancestor: &str) -> bool {
    lookup_key(tag)
        .strip_prefix(ancestor)
        .is_some_and(|rest| rest.starts_with('.'))
}

/// Every mention of a symbol, in the files that can see one of the files in `homes`.
///
/// With `descendants`, a tag's are included.
pub fn mentions_of<'w>(
    workspace: &'w Workspace,
    symbol: &Symbol,
    homes: &BTreeSet<&Path>,
    descendants: bool,
) -> Vec<Located<'w>> {
    let key = lookup_key(&symbol.key);
    let is_named = |mention: &&Mention| match mention.name.is_ascii() {
        true => mention.name.eq_ignore_ascii_case(&key),
        false => lookup_key(&mention.name) == key,
    };
    let mut scopes = HashMap::new();
    let mut found = Vec::new();
    for (path, document) in workspace.documents() {
        let (scope, candidates, sees_home) = scopes
            .entry(workspace.load_of(path).unwrap_or(path))
            .or_insert_with(|| {
                let scope = Scope::of(workspace, path);
                let sees_home = scope.files.iter().any(|(file, _)| homes.contains(file));
                let candidates = scope.named(&key);
                (scope, candidates, sees_home)
            });
        if !*sees_home {
            continue;
        }
        for mention in &document.found.mentions {
            let is_tag = symbol.space == "tags" && mention.spaces[0] == "tags";
            let is_meant = if is_named(&mention) {
                scope
                    .resolve_among(mention, candidates)
                    .map_or(is_tag, |meant| meant == *symbol)
            } else if descendants
                && mention.spaces.contains(&"tags")
                && is_beneath(&mention.name, &key)
            {
                // An old name that is redirected stays as it is.
                scope
                    .resolve(mention)
                    .is_none_or(|(meant, _)| meant.space == symbol.space)
            } else {
                false
            };
            if is_meant {
                found.push(Located {
                    path,
                    document,
                    mention,
                });
            }
        }
    }
    found
}
