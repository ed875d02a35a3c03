//! Reads `renamed_from` and `vars_renamed_from`: the names that things had in earlier content.
//!
//! An old name serves what was stored, and the game's own look-ups. Content itself must use the
//! new one, so old names find nothing until everything has been compiled.

use std::collections::HashMap;
use std::sync::Arc;

use super::Compiler;
use super::declare::{Declared, Sections, is_usable_name};
use super::names::Named;
use super::read::{Reader, peek, peek_text};
use super::values::carried_value_name;
use crate::base::ids::{AbilityId, Id};
use crate::base::limits;
use crate::base::names::{composed, lookup_key, same_name};
use crate::content::defs::{Defs, RenamedVariables, Table, Variable};
use crate::content::files::{Node, Span};
use crate::content::schema;

/// Finds one kind's table.
type TableOf<I, T> = fn(&mut Defs) -> &mut Table<I, T>;

/// One old name in a `vars_renamed_from`.
struct VariableRename<'n> {
    old: &'n str,
    old_span: Span,
    new: &'n str,
    new_span: Span,
}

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
    fn old_names<'n>(&mut self, node: Option<&'n Node>) -> Vec<(&'n str, Span)> {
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

    /// It comes after all steps are compiled, since a `Set` declares a variable too.
    pub(super) fn declare_old_variable_names(&mut self, written: &Sections) {
        let mut names_by_owner = None;
        for section in ["abilities", "effects", "actors", "projectiles", "zones"] {
            for declared in written.map(section) {
                let line = line_of(written, section, declared);
                let maps = line.iter().map(|node| peek(node, "vars_renamed_from"));
                if maps.clone().all(|map| map.is_none()) {
                    continue;
                }
                let Some(owner) = self.label_of(section, declared.name) else {
                    continue;
                };
                let names_by_owner =
                    names_by_owner.get_or_insert_with(|| variable_names_by_owner(&self.defs));
                let names = names_by_owner.get(&owner).map_or(&[][..], Vec::as_slice);
                let mut renamed = RenamedVariables::new();
                for (generation, map) in maps.enumerate() {
                    let is_own = generation == 0;
                    for rename in self.variable_renames(map) {
                        if is_own {
                            self.check_variable_rename(&rename, names, &renamed);
                        }
                        let old = composed(rename.old).into_owned();
                        renamed.entry(old).or_insert_with(|| rename.new.into());
                    }
                }
                if section == "abilities" {
                    self.rename_carried_values(declared.name, &renamed);
                }
                self.defs.renamed_variables.insert(owner, renamed);
            }
        }
    }

    fn label_of(&self, section: &str, name: &str) -> Option<Arc<str>> {
        let defs = &self.defs;
        let label = match section {
            "abilities" => {
                &defs
                    .programs
                    .get(defs.abilities[defs.abilities.find(name)?].steps.0 as usize)?
                    .label
            }
            "effects" => &defs.effects[defs.effects.find(name)?].label,
            _ => &defs.templates[defs.templates.find(name)?].label,
        };
        Some(Arc::clone(label))
    }

    fn variable_renames<'n>(&mut self, map: Option<&'n Node>) -> Vec<VariableRename<'n>> {
        let mut renames = Vec::new();
        let Some(map) = map.filter(|map| self.expand(map.span, super::fragments::size(map))) else {
            return renames;
        };
        for (new, key, old_names) in self.entries(Some(map)) {
            let old_names = self.old_names(Some(old_names)).into_iter();
            renames.extend(old_names.map(|(old, old_span)| VariableRename {
                old,
                old_span,
                new,
                new_span: key.span,
            }));
        }
        renames
    }

    /// `names` are those of all of the definition's variables.
    fn check_variable_rename(
        &mut self,
        rename: &VariableRename,
        names: &[Arc<str>],
        earlier: &RenamedVariables,
    ) {
        let VariableRename { old, new, .. } = *rename;
        let is_declared = |wanted: &str| names.iter().any(|name| same_name(name, wanted));
        if !is_declared(new) {
            let hint = match is_declared(old) {
                true => format!("; the new name comes first, as in `\"{old}\": \"{new}\"`"),
                false => self.hint(new, names.iter().map(|name| &**name)),
            };
            let message = format!("this has no parameter, variable or value `{new}`{hint}");
            self.error(rename.new_span, message);
        } else if is_declared(old) && !same_name(old, new) {
            let message =
                format!("`{old}` is still declared, so a save that names it could mean either");
            self.error(rename.old_span, message);
        } else if let Some(other) = earlier.get(&*composed(old))
            && !same_name(other, new)
        {
            let message = format!("`{old}` is already an old name of `{other}`");
            self.error(rename.old_span, message);
        }
    }

    /// An effect or a spawn keeps an ability's value in a hidden variable, which is renamed with it.
    fn rename_carried_values(&mut self, ability: &str, renamed: &RenamedVariables) {
        let Some(ability): Option<AbilityId> = self.defs.abilities.find(ability) else {
            return;
        };
        let values = &self.defs.abilities[ability].values;
        for (old, new) in renamed {
            let is_value = values.iter().any(|value| same_name(&value.name, new));
            if is_value && lookup_key(old) != lookup_key(new) {
                let pair = (carried_value_name(old), carried_value_name(new));
                self.defs.renamed_values.push(pair);
            }
        }
    }
}

/// A definition and those that it extends, the nearest first. Mistakes in it have been reported.
fn line_of<'a>(written: &Sections<'a>, section: &str, declared: &Declared<'a>) -> Vec<&'a Node> {
    let base = |node: &&'a Node| Some(written.find(section, peek_text(node, "extends")?)?.node);
    std::iter::successors(Some(declared.node), base)
        .take(limits::STEP_DEPTH)
        .collect()
}

/// By the label of an ability, an effect or a spawn, all the variables and values that it declares.
fn variable_names_by_owner(defs: &Defs) -> HashMap<Arc<str>, Vec<Arc<str>>> {
    let mut names: HashMap<Arc<str>, Vec<Arc<str>>> = HashMap::new();
    let mut add = |owner: &Arc<str>, variables: &[Variable], values: Vec<Arc<str>>| {
        let variables = variables.iter().map(|variable| Arc::clone(&variable.name));
        let written = variables.filter(|name| !name.starts_with('('));
        let names = names.entry(Arc::clone(owner)).or_default();
        names.extend(written.chain(values));
    };
    for program in &defs.programs {
        add(&program.label, &program.variables, Vec::new());
    }
    for (_, effect) in defs.effects.iter() {
        add(&effect.label, &effect.variables, Vec::new());
    }
    for (_, template) in defs.templates.iter() {
        add(&template.label, &template.variables, Vec::new());
    }
    for (_, ability) in defs.abilities.iter() {
        let values = ability.values.iter().map(|value| Arc::clone(&value.name));
        if let Some(steps) = defs.programs.get(ability.steps.0 as usize) {
            add(&steps.label, &ability.memory, values.collect());
        }
    }
    names
}
