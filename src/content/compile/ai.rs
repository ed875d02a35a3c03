//! Compiles trees, senses and queries.

use super::Compiler;
use super::actors::Inherited;
use crate::content::defs::MindDef;

impl Compiler<'_> {
    /// Gives trees and queries their ids, before anything is compiled.
    pub(super) fn declare_ai(&mut self) {
        for tree in self.sections.map("trees") {
            self.defs.ai.trees.push(tree.name, ());
        }
        for query in self.sections.map("queries") {
            self.defs.ai.queries.push(query.name, ());
        }
    }

    /// Compiles them, after everything else.
    pub(super) fn ai(&mut self) {}

    /// Reads an actor's `tree` and `senses`.
    pub(super) fn mind(&mut self, fields: &mut Inherited) -> MindDef {
        MindDef {
            tree: self.optional_id(fields.get("tree")),
        }
    }
}
