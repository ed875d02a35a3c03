//! Makes a stored actor of a readable one, and says where it is wrong if it is.

mod variables;

use std::collections::{BTreeMap, BTreeSet};

use self::variables::Declared;
use super::{
    Baseline, ExportedAbility, ExportedActor, ExportedAttribute, ExportedCooldown, ExportedEffect,
    ExportedOther, SELF, strict,
};
use crate::base::handles::{EffectHandle, Handle};
use crate::base::limits;
use crate::base::time::Time;
use crate::content::Defs;
use crate::persist::outline::Owner;
use crate::persist::{LoadError, v2};

pub(super) type Checked<T = ()> = Result<T, LoadError>;

pub(super) fn at(place: &str, problem: impl Into<String>) -> LoadError {
    LoadError::At {
        place: place.to_owned(),
        problem: problem.into(),
    }
}

struct Converter<'a> {
    defs: &'a Defs,
    /// Whether what does not fit the content is an error.
    is_strict: bool,
    actors: BTreeMap<&'a str, v2::Reference>,
    /// By handle, the place among the effects.
    effects: BTreeMap<EffectHandle, u32>,
}

impl ExportedActor {
    /// Whether it claims no other content than this, so that nothing in it may be lost.
    fn is_of(&self, defs: &Defs) -> Checked<bool> {
        let Some(text) = &self.content else {
            return Ok(true);
        };
        let hash = u64::from_str_radix(text, 16)
            .ok()
            .filter(|_| text.len() == 16);
        let hash = hash.ok_or_else(|| at("content", "expected a hash of 16 hex digits"))?;
        Ok(hash == defs.hash)
    }

    pub(in crate::persist) fn to_stored(&self, defs: &Defs) -> Checked<v2::Actor> {
        let converter = Converter::new(self, defs)?;
        if converter.is_strict {
            strict::check(self, defs)?;
        }
        let template = defs
            .templates
            .find(&self.template)
            .map(|id| &defs.templates[id]);
        let declared = template.map(|def| Declared(&def.label, &def.variables));
        let baseline = self
            .baseline
            .clone()
            .unwrap_or_else(|| self.assumed_baseline(defs));
        check_length("tags", &self.tags)?;
        for (name, &kept) in &self.tallies {
            number(&format!("tallies.{name}"), kept)?;
        }
        Ok(v2::Actor {
            // It may have been edited, so it is always worked out again, as after a patch.
            content: !defs.hash,
            template: self.template.clone(),
            kit: v2::Kit {
                abilities: baseline.abilities,
                effects: baseline.effects,
                ..v2::Kit::default()
            },
            is_dead: self.is_dead,
            level: number("level", self.level)?,
            team: self.team.clone(),
            owner: converter.owner(self.owner.as_deref())?,
            age: seconds("age", self.age)?,
            left: optional_seconds("left", self.left)?,
            attributes: attributes("attributes", &self.attributes)?,
            added_tags: self.tags.clone(),
            owned_tags: baseline.tags,
            variables: converter.variables("variables", &self.variables, declared)?,
            blackboard: converter.blackboard("blackboard", &self.blackboard)?,
            cooldowns: each("cooldowns", &self.cooldowns, cooldown)?,
            effects: each("effects", &self.effects, |place, effect| {
                converter.effect(place, effect)
            })?,
            abilities: each("abilities", &self.abilities, |place, ability| {
                converter.ability(place, ability)
            })?,
            running: self.running.clone(),
            others: each("others", &self.others, |place, other| {
                converter.other(place, other)
            })?,
            tallies: self.tallies.clone(),
            left_behind: v2::LeftBehind {
                attachment: self.left_behind.attachment,
                tallies: self.left_behind.tallies.clone(),
            },
        })
    }

    /// For a record that was written by hand: what it lists of its definition's is not given again.
    fn assumed_baseline(&self, defs: &Defs) -> Baseline {
        let template = defs.templates.find(&self.template);
        let Some(def) = template.and_then(|template| defs.templates[template].actor()) else {
            return Baseline::default();
        };
        let is_innate_ability = |name: &String| {
            let ability = defs.abilities.find(name);
            def.abilities
                .iter()
                .any(|grant| Some(grant.ability) == ability)
        };
        let is_innate_effect = |name: &String| {
            defs.effects
                .find(name)
                .is_some_and(|effect| def.effects.contains(&effect))
        };
        let abilities = self.abilities.iter().map(|ability| ability.name.clone());
        let effects = self.effects.iter().map(|effect| effect.name.clone());
        Baseline {
            abilities: abilities.filter(is_innate_ability).collect(),
            effects: effects.filter(is_innate_effect).collect(),
            tags: self.tags.clone(),
        }
    }
}

impl ExportedEffect {
    pub(super) fn shape(&self) -> v2::EffectShape {
        v2::EffectShape {
            is_infinite: self.is_infinite.unwrap_or(self.left.is_none()),
            is_periodic: self.is_periodic.unwrap_or(self.period.is_some()),
        }
    }
}

impl<'a> Converter<'a> {
    fn new(actor: &'a ExportedActor, defs: &'a Defs) -> Checked<Self> {
        let mut actors = BTreeMap::from([(SELF, 0)]);
        for (index, other) in actor.others.iter().enumerate() {
            if actors.insert(&other.id, index as u64 + 1).is_some() {
                let problem = format!("`{}` already names an actor", other.id);
                return Err(at(&format!("others[{index}].id"), problem));
            }
        }
        check_length("effects", &actor.effects)?;
        check_length("abilities", &actor.abilities)?;
        places_by_handle(
            "abilities",
            actor.abilities.iter().map(|ability| ability.handle),
        )?;
        let mut cooldowns = BTreeSet::new();
        for (index, cooldown) in actor.cooldowns.iter().enumerate() {
            if !cooldowns.insert(&cooldown.name) {
                let problem = format!("`{}` is listed twice", cooldown.name);
                return Err(at(&format!("cooldowns[{index}].name"), problem));
            }
        }
        Ok(Self {
            defs,
            is_strict: actor.is_of(defs)?,
            actors,
            effects: places_by_handle("effects", actor.effects.iter().map(|effect| effect.handle))?,
        })
    }

    fn actor(&self, place: &str, id: &str) -> Checked<v2::Reference> {
        let unknown = || {
            at(
                place,
                format!("`{id}` is neither `{SELF}` nor the `id` of one of the `others`"),
            )
        };
        self.actors.get(id).copied().ok_or_else(unknown)
    }

    fn optional_actor(&self, place: &str, id: Option<&str>) -> Checked<Option<v2::Reference>> {
        id.map(|id| self.actor(place, id)).transpose()
    }

    fn owner(&self, id: Option<&str>) -> Checked<Option<v2::Reference>> {
        match id {
            Some(SELF) => Err(at("owner", "an actor cannot own itself")),
            id => self.optional_actor("owner", id),
        }
    }

    fn other(&self, place: &str, other: &ExportedOther) -> Checked<v2::Other> {
        Ok(v2::Other {
            template: other.template.clone(),
            level: number(&format!("{place}.level"), other.level)?,
            team: other.team.clone(),
            attributes: attributes(&format!("{place}.attributes"), &other.attributes)?,
            blackboard: self.blackboard(&format!("{place}.blackboard"), &other.blackboard)?,
        })
    }

    fn effect(&self, place: &str, effect: &ExportedEffect) -> Checked<v2::ActorEffect> {
        let field = |field: &str| format!("{place}.{field}");
        let period = optional_seconds(&field("period"), effect.period)?;
        if period.is_some_and(|period| Time::from_exact_secs(period) < Time::from_millis(1)) {
            return Err(at(&field("period"), "a period is at least 0.001 seconds"));
        }
        let left = optional_seconds(&field("left"), effect.left)?;
        let def = self
            .defs
            .effects
            .find(&effect.name)
            .map(|id| &self.defs.effects[id]);
        let declared = def.map(|def| Declared(&def.label, &def.variables));
        Ok(v2::ActorEffect {
            name: effect.name.clone(),
            handle: effect.handle.map(Handle::bits),
            shape: effect.shape(),
            is_inhibited: effect.is_inhibited,
            stacks: at_least_one(&field("stacks"), effect.stacks)?,
            level: number(&field("level"), effect.level)?,
            source: self.optional_actor(&field("source"), effect.source.as_deref())?,
            from_ability: effect.from_ability.clone(),
            from_effect: Some(effect.name.clone()),
            age: seconds(&field("age"), effect.age)?,
            duration: optional_seconds(&field("duration"), effect.duration)?.or(left),
            left,
            period,
            until_period: optional_seconds(&field("until_period"), effect.until_period)?.or(period),
            has_parting_stack: effect.has_parting_stack,
            modifiers: Vec::new(),
            variables: self.variables(&field("variables"), &effect.variables, declared)?,
            extra_tags: effect.tags.clone(),
        })
    }

    fn ability(&self, place: &str, ability: &ExportedAbility) -> Checked<v2::ActorAbility> {
        let defs = self.defs;
        let giver = ability.given_by.map(|handle| {
            let problem = || {
                format!(
                    "no effect has the handle {}; an ability goes with the effect that gave it",
                    handle.bits()
                )
            };
            let giver = self.effects.get(&handle);
            giver.ok_or_else(|| at(&format!("{place}.given_by"), problem()))
        });
        let id = defs.abilities.find(&ability.name);
        let declared =
            id.map(|id| Declared(Owner::Ability(id).label(defs), &defs.abilities[id].memory));
        Ok(v2::ActorAbility {
            name: ability.name.clone(),
            handle: ability.handle.map(Handle::bits),
            level: number(&format!("{place}.level"), ability.level)?,
            input: match ability.input.as_deref() {
                None => v2::Binding::FromContent,
                Some("") => v2::Binding::Unbound,
                Some(input) => v2::Binding::To(input.to_owned()),
            },
            given_by: giver.transpose()?.map(|&giver| (giver, ability.gift)),
            memory: self.variables(&format!("{place}.memory"), &ability.memory, declared)?,
        })
    }
}

/// Converts each item of a list, telling `convert` its place.
fn each<T, Stored>(
    list: &str,
    items: &[T],
    convert: impl Fn(&str, &T) -> Checked<Stored>,
) -> Checked<Vec<Stored>> {
    let items = items.iter().enumerate();
    items
        .map(|(index, item)| convert(&format!("{list}[{index}]"), item))
        .collect()
}

fn places_by_handle<H: Handle>(
    list: &str,
    handles: impl Iterator<Item = Option<H>>,
) -> Checked<BTreeMap<H, u32>> {
    let mut places = BTreeMap::new();
    for (index, handle) in (0..).zip(handles) {
        if let Some(first) = handle.and_then(|handle| places.insert(handle, index)) {
            let problem = format!("`{list}[{first}]` has the same handle; a copy needs none");
            return Err(at(&format!("{list}[{index}].handle"), problem));
        }
    }
    Ok(places)
}

fn check_length<T>(place: &str, list: &[T]) -> Checked {
    match list.len() {
        0..=limits::PER_ACTOR => Ok(()),
        _ => Err(at(
            place,
            format!("an actor has at most {}", limits::PER_ACTOR),
        )),
    }
}

fn attributes(
    place: &str,
    readable: &BTreeMap<String, ExportedAttribute>,
) -> Checked<BTreeMap<v2::Name, v2::Attribute>> {
    let mut stored = BTreeMap::new();
    for (name, attribute) in readable {
        let checked = |field: &str, value| number(&format!("{place}.{name}.{field}"), value);
        let base = checked("base", attribute.base)?;
        let history = match attribute.start {
            _ if attribute.is_derived => v2::History::MaybeDerived,
            Some(start) if start == base => v2::History::Untouched,
            _ => v2::History::Changed,
        };
        let attribute = v2::Attribute {
            base,
            value: attribute
                .value
                .map(|value| checked("value", value))
                .transpose()?,
            max: attribute.max.map(|max| checked("max", max)).transpose()?,
            history,
        };
        stored.insert(name.clone(), attribute);
    }
    Ok(stored)
}

fn cooldown(place: &str, cooldown: &ExportedCooldown) -> Checked<v2::ActorCooldown> {
    Ok(v2::ActorCooldown {
        name: cooldown.name.clone(),
        missing: at_least_one(&format!("{place}.missing"), cooldown.missing)?,
        left: seconds(&format!("{place}.left"), cooldown.left)?,
        length: seconds(&format!("{place}.length"), cooldown.length)?,
    })
}

fn at_least_one(place: &str, count: u32) -> Checked<u32> {
    match count {
        0 => Err(at(place, "expected at least 1, found 0")),
        _ => Ok(count),
    }
}

fn number(place: &str, number: f64) -> Checked<f64> {
    match number.is_finite() {
        true => Ok(number),
        false => Err(at(
            place,
            format!("expected a finite number, found {number}"),
        )),
    }
}

fn seconds(place: &str, seconds: f64) -> Checked<f64> {
    let most = Time::MAX.as_secs().floor();
    match (0.0..=most).contains(&seconds) {
        true => Ok(seconds),
        false => Err(at(
            place,
            format!("expected seconds from 0 to {most}, found {seconds}"),
        )),
    }
}

fn optional_seconds(place: &str, length: Option<f64>) -> Checked<Option<f64>> {
    length.map(|length| seconds(place, length)).transpose()
}
