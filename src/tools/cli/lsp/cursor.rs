//! The place that a request is about.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::document::Document;
use super::mentions::Mention;
use super::symbols::{Located, Scope, Symbol};
use super::text::Bytes;
use super::workspace::Workspace;
use crate::Registry;
use crate::content::Extension;

pub struct Cursor<'w> {
    pub workspace: &'w Workspace,
    pub registry: &'w Registry,
    pub path: &'w Path,
    pub document: &'w Document,
    pub offset: usize,
    pub scope: Scope<'w>,
}

/// The name under a cursor, and what it means.
pub struct Target<'w> {
    pub mention: &'w Mention,
    pub symbol: Symbol,
    pub definitions: Vec<Located<'w>>,
}

impl<'w> Cursor<'w> {
    pub fn target(&self) -> Option<Target<'w>> {
        let mention = self.document.mention_at(self.offset)?;
        let (symbol, definitions) = self.scope.symbol(mention)?;
        Some(Target {
            mention,
            symbol,
            definitions,
        })
    }

    /// The files that define a target, or this one if none does.
    pub fn homes(&self, target: &Target<'w>) -> BTreeSet<&'w Path> {
        match &target.definitions[..] {
            [] => BTreeSet::from([self.path]),
            definitions => definitions.iter().map(|found| found.path).collect(),
        }
    }

    /// What content declares, and then what else the game has registered.
    pub fn extensions(&self) -> Vec<&'w Extension> {
        let declared = self
            .scope
            .documents()
            .flat_map(|document| &document.found.extensions);
        let mut extensions: Vec<_> = declared.collect();
        for (_, registered) in self.registry.iter() {
            if !extensions
                .iter()
                .any(|declared| declared.is_rival_of(registered))
            {
                extensions.push(registered);
            }
        }
        extensions
    }

    pub fn location(&self, path: &Path, document: &Document, at: &Bytes) -> Value {
        json!({ "uri": self.workspace.uri(path), "range": document.text.range(at) })
    }
}
