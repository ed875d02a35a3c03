//! Reads `vars_renamed_from`: the names that variables and values had in earlier content.

use std::collections::HashMap;
use std::sync::Arc;

use super::Compiler;
use super::declare::{Declared, Sections};
use super::fragments::size;
use super::inheritance::extensible_sections;
use super::read::{Reader, peek, peek_text};
use super::values::carried_value_name;
use crate::base::ids::AbilityId;
use crate::base::limits;
use crate::base::names::{composed, lookup_key, same_name};
use crate::content::defs::{Defs, RenamedVariables, Variable};
use crate::content::files::{Node, Span};

/// One old name in a `vars_renamed_from`.
struct VariableRename<'n> {
    old: &'n str,
    old_span: Span,
    new: &'n str,
    new_span: Span,
}

impl Compiler<'_> {
    /// It comes after all steps are compiled, since a `Set` declares a variable too.
    pub(super) fn declare_old_variable_names(&mut self, written: &Sections) {
        let mut names_by_owner = None;
        for section in extensible_sections() {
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
                let steps = defs.abilities[defs.abilities.find(name)?].steps;
                &defs.programs.get(steps.0 as usize)?.label
            }
            "effects" => &defs.effects[defs.effects.find(name)?].label,
            _ => &defs.templates[defs.templates.find(name)?].label,
        };
        Some(Arc::clone(label))
    }

    fn variable_renames<'n>(&mut self, map: Option<&'n Node>) -> Vec<VariableRename<'n>> {
        let mut renames = Vec::new();
        let Some(map) = map.filter(|map| self.expand(map.span, size(map))) else {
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
