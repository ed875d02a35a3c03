//! What the ids of one content have become in another.

use std::collections::BTreeMap;

use super::manifest::{Entry, Manifest};
use super::report::Change;
use crate::base::ids::*;
use crate::base::shared::Shared;
use crate::base::target_data::{Found, Target};
use crate::content::expr::Value;
use crate::content::{Defs, ProgramId, Table, Variable};
use crate::state::{Origin, Payload};

/// By old id: the new definition of the same name, and whether it has the same shape.
pub(super) struct Renaming<'a, I> {
    old: &'a [Entry],
    new: Vec<Option<(I, bool)>>,
}

impl<'a, I: Id> Renaming<'a, I> {
    fn new(old: &'a [Entry], new: &[Entry], find: impl Fn(&str) -> Option<I>) -> Self {
        let renamed =
            |entry: &Entry| find(&entry.name).map(|id| (id, new[id.index()].shape == entry.shape));
        Self {
            old,
            new: old.iter().map(renamed).collect(),
        }
    }

    fn by_name<T>(old: &'a [Entry], new: &[Entry], table: &Table<I, T>) -> Self {
        Self::new(old, new, |name| table.find(name))
    }

    /// The definition of the same name, whatever its shape.
    pub fn named(&self, old: I) -> Option<I> {
        Some((*self.new.get(old.index())?)?.0)
    }

    /// The definition that running state can go on in.
    pub fn kept(&self, old: I) -> Result<I, Change> {
        match self.new.get(old.index()).copied().flatten() {
            Some((new, true)) => Ok(new),
            Some((_, false)) => Err(Change::Reshaped),
            None => Err(Change::Removed),
        }
    }

    /// Validation has seen that every id in the state has one.
    pub fn entry(&self, old: I) -> &'a Entry {
        &self.old[old.index()]
    }

    pub fn update(&self, id: &mut Option<I>) {
        *id = id.and_then(|old| self.named(old));
    }

    /// Each old id, with what it has become.
    pub fn pairs(&self) -> impl Iterator<Item = (I, Option<I>)> {
        (0..self.new.len())
            .map(I::from_index)
            .map(|old| (old, self.kept(old).ok()))
    }
}

impl Id for ProgramId {
    const KIND: &'static str = "program";

    fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

pub(super) struct Renames<'a> {
    pub old: &'a Manifest,
    pub tags: Renaming<'a, TagId>,
    pub attributes: Renaming<'a, AttributeId>,
    pub inputs: Renaming<'a, InputId>,
    pub teams: Renaming<'a, TeamId>,
    pub keys: Renaming<'a, KeyId>,
    pub cooldowns: Renaming<'a, CooldownId>,
    pub effects: Renaming<'a, EffectId>,
    pub abilities: Renaming<'a, AbilityId>,
    pub montages: Renaming<'a, MontageId>,
    pub templates: Renaming<'a, TemplateId>,
    pub trees: Renaming<'a, TreeId>,
    pub programs: Renaming<'a, ProgramId>,
}

impl<'a> Renames<'a> {
    /// `new` is the manifest of `defs`.
    pub fn between(old: &'a Manifest, new: &Manifest, defs: &Defs) -> Self {
        let programs: BTreeMap<String, ProgramId> = (new.programs.iter().zip(0..))
            .map(|(entry, id)| (entry.name.to_lowercase(), ProgramId(id)))
            .collect();
        Self {
            old,
            // The table finds a redirected tag by its old name too.
            tags: Renaming::by_name(&old.tags, &new.tags, &defs.tags),
            attributes: Renaming::by_name(&old.attributes, &new.attributes, &defs.attributes),
            inputs: Renaming::by_name(&old.inputs, &new.inputs, &defs.inputs),
            teams: Renaming::by_name(&old.teams, &new.teams, &defs.teams),
            keys: Renaming::by_name(&old.keys, &new.keys, &defs.keys),
            cooldowns: Renaming::by_name(&old.cooldowns, &new.cooldowns, &defs.cooldowns),
            effects: Renaming::by_name(&old.effects, &new.effects, &defs.effects),
            abilities: Renaming::by_name(&old.abilities, &new.abilities, &defs.abilities),
            montages: Renaming::by_name(&old.montages, &new.montages, &defs.montages),
            templates: Renaming::by_name(&old.templates, &new.templates, &defs.templates),
            trees: Renaming::by_name(&old.trees, &new.trees, &defs.ai.trees),
            programs: Renaming::new(&old.programs, &new.programs, |name| {
                programs.get(&name.to_lowercase()).copied()
            }),
        }
    }

    pub fn tag_list(&self, tags: &mut Shared<TagId>) {
        *tags = tags
            .iter()
            .filter_map(|&tag| self.tags.named(tag))
            .collect();
    }

    pub fn target(&self, mut target: Found) -> Found {
        if let Target::Hit { tags, .. } = &mut target {
            tags.iter_mut().for_each(|tag| self.tags.update(tag));
        }
        target
    }

    pub fn value(&self, value: &mut Value) {
        if let Value::List(list) = value {
            *list = list.iter().map(|&target| self.target(target)).collect();
        }
    }

    pub fn origin(&self, origin: &mut Origin) {
        self.abilities.update(&mut origin.ability);
        self.effects.update(&mut origin.effect);
    }

    pub fn payload(&self, event: &mut Payload) {
        self.tags.update(&mut event.tag);
        self.abilities.update(&mut event.ability);
        self.value(&mut event.targets);
        for tags in [
            &mut event.tags,
            &mut event.instigator_tags,
            &mut event.target_tags,
        ] {
            self.tag_list(tags);
        }
    }

    /// A bit for each input.
    pub fn buttons(&self, held: u64) -> u64 {
        let down = (0..u64::BITS as usize).filter(|bit| held >> bit & 1 != 0);
        let renamed = down.filter_map(|bit| self.inputs.named(InputId::from_index(bit)));
        renamed.fold(0, |held, input| held | 1 << input.index())
    }

    /// The values that have a place among `new`, each with that place.
    ///
    /// Hidden variables share a name, and are told apart by their order while there are as many of them.
    pub fn variables(&self, values: &[Value], old: &Entry, new: &[Variable]) -> Vec<(u16, Value)> {
        let renamed = |value: &Value| {
            let mut value = value.clone();
            self.value(&mut value);
            value
        };
        let is_same = old
            .variables
            .iter()
            .map(|(name, of)| (&**name, *of))
            .eq(new.iter().map(|it| (&*it.name, it.of)));
        if is_same {
            return (0..new.len() as u16)
                .zip(values.iter().map(renamed))
                .collect();
        }
        let carried = |(slot, variable): (u16, &Variable)| {
            let is_kin = |it: &&Variable| it.name == variable.name && it.of == variable.of;
            let earlier = (old.variables.iter().zip(values))
                .filter(|((name, of), _)| **name == *variable.name && *of == variable.of);
            let is_same_count = earlier.clone().count() == new.iter().filter(is_kin).count();
            let nth = new[..usize::from(slot)].iter().filter(is_kin).count();
            let (_, value) = earlier.clone().nth(nth).filter(|_| is_same_count)?;
            Some((slot, renamed(value)))
        };
        (0..).zip(new).filter_map(carried).collect()
    }
}
