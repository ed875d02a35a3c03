//! Reads `renamed_from`: the names that definitions had in earlier content.
//!
//! An old name serves what was stored, and the game's own look-ups. Content itself must use the
//! new one, so old names find nothing until everything has been compiled.

use super::Compiler;
use super::declare::{Declared, Sections, is_usable_name};
use super::names::Named;
use super::read::{Reader, peek};
use crate::base::ids::Id;
use crate::content::defs::{Defs, Table};
use crate::content::files::{Node, Span};
use crate::content::schema;

/// Finds one kind's table.
type TableOf<I, T> = fn(&mut Defs) -> &mut Table<I, T>;

impl Compiler<'_> {
    /// `written` has the definitions without what they inherit, since an old name is not inherited.
    pub(super) fn declare_old_names(&mut self, written: &Sections) {
        self.old_names_in(written.map("attributes"), |defs| &mut defs.attributes);
        self.old_names_in(written.map("teams"), |defs| &mut defs.teams);
        self.old_names_in(written.map("effects"), |defs| &mut defs.effects);
        self.old_names_in(written.map("abilities"), |defs| &mut defs.abilities);
        self.old_names_in(written.map("montages"), |defs| &mut defs.montages);
        self.old_names_in(written.map("queries"), |defs| &mut defs.ai.queries);
        for section in ["actors", "projectiles", "zones"] {
            self.old_names_in(written.map(section), |defs| &mut defs.templates);
        }
        // These are written out as content loads, so nothing that is stored names them.
        for section in ["fragments", "templates", "formulas"] {
            for declared in written.map(section) {
                self.old_names(peek(declared.node, "renamed_from"));
            }
        }
        for node in written.list("renamed_from") {
            if node.is_none() {
                continue;
            }
            let fields = self.fields(node, &schema::FILE_RENAMES);
            self.old_names_by_map(fields.get("inputs"), |defs| &mut defs.inputs);
            self.old_names_by_map(fields.get("keys"), |defs| &mut defs.keys);
            self.old_names_by_map(fields.get("tallies"), |defs| &mut defs.tallies);
            self.old_names_by_map(fields.get("trees"), |defs| &mut defs.ai.trees);
            self.old_names_by_map(fields.get("curves"), |defs| &mut defs.curves);
            self.old_names_by_map(fields.get("cooldowns"), |defs| &mut defs.cooldowns);
        }
        self.rename_own_cooldowns();
    }

    /// From here on, an old name finds its definition.
    pub(super) fn follow_old_names(&mut self) {
        let defs = &mut self.defs;
        defs.attributes.follow_old_names();
        defs.teams.follow_old_names();
        defs.effects.follow_old_names();
        defs.abilities.follow_old_names();
        defs.montages.follow_old_names();
        defs.templates.follow_old_names();
        defs.inputs.follow_old_names();
        defs.keys.follow_old_names();
        defs.tallies.follow_old_names();
        defs.curves.follow_old_names();
        defs.cooldowns.follow_old_names();
        defs.ai.trees.follow_old_names();
        defs.ai.queries.follow_old_names();
    }

    /// One name, or a list of them.
    pub(super) fn old_names<'n>(&mut self, node: Option<&'n Node>) -> Vec<(&'n str, Span)> {
        let mut names = Vec::new();
        for node in self.list(node) {
            if let Some(name) = self.text(node)
                && is_usable_name(name, node.span, self.report)
            {
                names.push((name, node.span));
            }
        }
        names
    }

    fn old_names_in<I: Id, T>(&mut self, section: &[Declared], table: TableOf<I, T>) {
        for declared in section {
            let names = peek(declared.node, "renamed_from");
            if names.is_some()
                && let Some(id) = table(&mut self.defs).find(declared.name)
            {
                self.add_old_names(id, names, table);
            }
        }
    }

    /// Reads `{"name": "old name", ..}`.
    fn old_names_by_map<I: Named, T>(&mut self, map: Option<&Node>, table: TableOf<I, T>) {
        for (_, name, old_names) in self.entries(map) {
            match self.id(name) {
                Some(id) => self.add_old_names(id, Some(old_names), table),
                None => _ = self.old_names(Some(old_names)),
            }
        }
    }

    fn add_old_names<I: Id, T>(&mut self, id: I, names: Option<&Node>, table: TableOf<I, T>) {
        for (old, span) in self.old_names(names) {
            let table = table(&mut self.defs);
            let mistake = match (table.find(old), table.renamed_to(old)) {
                // A change of letter case needs no following, and a repeat does no harm.
                (Some(same), _) | (None, Some(same)) if same.index() == id.index() => continue,
                (Some(_), _) => {
                    format!("`{old}` is still defined, so a save that names it could mean either")
                }
                (None, Some(other)) => {
                    format!("`{old}` is already an old name of `{}`", table.name(other))
                }
                (None, None) => {
                    table.add_old_name(old, id);
                    continue;
                }
            };
            self.error(span, mistake);
        }
    }

    /// An ability's own cooldown has the ability's name, and so is renamed with it.
    fn rename_own_cooldowns(&mut self) {
        let Defs {
            abilities,
            cooldowns,
            ..
        } = &mut self.defs;
        for ability in abilities.ids() {
            let Some(cooldown) = cooldowns.find(abilities.name(ability)) else {
                continue;
            };
            for old in abilities.old_names(ability) {
                // A group may go on under the old name.
                if cooldowns.find(old).is_none() && cooldowns.renamed_to(old).is_none() {
                    cooldowns.add_old_name(old, cooldown);
                }
            }
        }
    }
}
