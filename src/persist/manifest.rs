//! As much of a content as is needed to carry its state over to another.

use serde::{Deserialize, Serialize};

use super::shapes;
use crate::base::ids::{AbilityId, EffectId, Id, InputId, TemplateId};
use crate::base::scene::Body;
use crate::content::expr::Type;
use crate::content::{ActorDef, Defs, Program, Table, Variable};

/// Each list is by id.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Manifest {
    pub hash: u64,
    pub tags: Vec<Entry>,
    pub attributes: Vec<Entry>,
    pub inputs: Vec<Entry>,
    pub teams: Vec<Entry>,
    pub keys: Vec<Entry>,
    pub cooldowns: Vec<Entry>,
    pub effects: Vec<Entry>,
    pub abilities: Vec<Entry>,
    pub montages: Vec<Entry>,
    pub templates: Vec<Entry>,
    pub trees: Vec<Entry>,
    pub programs: Vec<Entry>,
    /// By ability, the input that it has unless it is given another.
    pub bindings: Vec<Option<InputId>>,
    /// By template.
    pub kits: Vec<Option<Kit>>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub name: String,
    pub shape: u64,
    pub variables: Vec<(String, Type)>,
}

/// What an actor's definition gives it.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Kit {
    pub abilities: Vec<(AbilityId, Option<InputId>)>,
    pub effects: Vec<EffectId>,
    pub body: Body,
}

impl Manifest {
    pub fn of(defs: &Defs) -> Self {
        let program = |it: &Program| {
            entry(
                &program_name(it),
                shapes::of_program(it, defs),
                &it.variables,
            )
        };
        Self {
            hash: defs.hash,
            tags: names(&defs.tags),
            attributes: names(&defs.attributes),
            inputs: names(&defs.inputs),
            teams: names(&defs.teams),
            keys: entries(&defs.keys, |&of| (of as u64, &[])),
            cooldowns: names(&defs.cooldowns),
            effects: entries(&defs.effects, |it| (shapes::of_effect(it), &it.variables)),
            abilities: entries(&defs.abilities, |it| (0, &it.memory)),
            montages: entries(&defs.montages, |it| (shapes::of_montage(it), &[])),
            templates: entries(&defs.templates, |it| {
                (shapes::of_template(it), &it.variables)
            }),
            trees: entries(&defs.ai.trees, |it| (it.shape(defs), &[])),
            programs: defs.programs.iter().map(program).collect(),
            bindings: defs.abilities.iter().map(|(_, it)| it.input).collect(),
            kits: defs
                .templates
                .iter()
                .map(|(_, it)| it.actor().map(Kit::of))
                .collect(),
        }
    }

    pub fn kit(&self, template: TemplateId) -> Option<&Kit> {
        self.kits.get(template.index())?.as_ref()
    }

    /// The definitions that ids of the type with this name stand for.
    pub fn table(&self, id_type: &str) -> Option<&[Entry]> {
        Some(match id_type {
            "TagId" => &self.tags,
            "AttributeId" => &self.attributes,
            "InputId" => &self.inputs,
            "TeamId" => &self.teams,
            "KeyId" => &self.keys,
            "CooldownId" => &self.cooldowns,
            "EffectId" => &self.effects,
            "AbilityId" => &self.abilities,
            "MontageId" => &self.montages,
            "TemplateId" => &self.templates,
            "TreeId" => &self.trees,
            "ProgramId" => &self.programs,
            _ => return None,
        })
    }
}

impl Kit {
    fn of(actor: &ActorDef) -> Self {
        Self {
            abilities: actor
                .abilities
                .iter()
                .map(|it| (it.ability, it.input))
                .collect(),
            effects: actor.effects.clone(),
            body: actor.body(),
        }
    }
}

fn program_name(program: &Program) -> String {
    format!("{} {}", program.label, program.role)
}

fn entry(name: &str, shape: u64, variables: &[Variable]) -> Entry {
    Entry {
        name: name.to_owned(),
        shape,
        variables: variables
            .iter()
            .map(|it| (it.name.to_string(), it.of))
            .collect(),
    }
}

fn names<I: Id, T>(table: &Table<I, T>) -> Vec<Entry> {
    entries(table, |_| (0, &[]))
}

fn entries<I: Id, T>(
    table: &Table<I, T>,
    describe: impl Fn(&T) -> (u64, &[Variable]),
) -> Vec<Entry> {
    let describe = |(id, row)| {
        let (shape, variables) = describe(row);
        entry(table.name(id), shape, variables)
    };
    table.iter().map(describe).collect()
}
