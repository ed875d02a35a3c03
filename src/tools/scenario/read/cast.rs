//! The cast, with those that the timeline spawns.

use super::starts::Places;
use super::{Loader, Trust};
use crate::base::ids::{EffectId, KeyId, TemplateId};
use crate::base::limits;
use crate::base::time::Time;
use crate::content::expr::{is_reserved, is_word};
use crate::content::files::Node;
use crate::content::read::{Fields, Reader, variant_name};
use crate::tools::scenario::Member;

/// A member's name, and what the file and then the case say of it.
struct Part<'n> {
    name: &'n Node,
    layers: Vec<&'n Node>,
}

impl Loader<'_> {
    /// The members, and how many of them are there from the start.
    pub fn cast<'n>(
        &mut self,
        casts: [Option<&'n Node>; 2],
        rows: &[(Time, &'n Node)],
    ) -> (Vec<Member>, usize) {
        self.names.clear();
        let mut parts: Vec<Part> = Vec::new();
        for (name, key, node) in casts.map(|cast| self.entries(cast)).into_iter().flatten() {
            match self.place_of(name) {
                Some(place) => parts[place].layers.push(node),
                None => self.declare(&mut parts, key, Some(node)),
            }
        }
        let starters = parts.len();
        for (_, row) in rows
            .iter()
            .filter(|row| variant_name(row.1) == Some("Spawn"))
        {
            let (_, mut fields) = self.variant(row, "an input");
            if let Some(name) = self.need(&mut fields, "name") {
                self.declare(&mut parts, name, fields.arg("member"));
            }
        }
        let members = parts.iter().enumerate();
        let members = members.filter_map(|(place, part)| self.describe(place, part));
        (members.collect(), starters)
    }

    fn declare<'n>(&mut self, parts: &mut Vec<Part<'n>>, key: &'n Node, node: Option<&'n Node>) {
        let Some(name) = self.text(key) else { return };
        if parts.len() == limits::LIST_ENTRIES {
            let most = limits::LIST_ENTRIES;
            return self.error(key.span, format!("a cast may have at most {most} members"));
        }
        if self.place_of(name).is_some() {
            return self.error(
                key.span,
                format!("somebody in the cast is already called `{name}`"),
            );
        }
        if !is_word(name) {
            self.error(
                key.span,
                format!(
                    "`{name}` must be one word, of letters, digits and `_`, for expressions to use"
                ),
            );
        } else if is_reserved(name) {
            self.error(
                key.span,
                format!("`{name}` means something else in expressions; choose another name"),
            );
        }
        self.names.push(name.to_owned());
        parts.push(Part {
            name: key,
            layers: node.into_iter().collect(),
        });
    }

    fn describe(&mut self, place: usize, part: &Part) -> Option<Member> {
        let layers = part.layers.iter();
        let mut layers: Vec<Fields> = layers
            .map(|node| self.fields(node, "a member of the cast"))
            .collect();
        let [
            actor,
            at,
            facing,
            team,
            level,
            attributes,
            abilities,
            effects,
            tags,
            keys,
            owner,
            values,
        ] = [
            "actor",
            "at",
            "facing",
            "team",
            "level",
            "attributes",
            "abilities",
            "effects",
            "tags",
            "keys",
            "owner",
            "values",
        ]
        .map(|name| {
            layers
                .iter_mut()
                .fold(None, |found, it| it.get(name).or(found))
        });
        layers.into_iter().for_each(|fields| self.done(fields));
        self.first_place = self.first_place.or(at.map(|at| at.span));

        let places = Places {
            at: at.unwrap_or(part.name).span,
            attributes: attributes.unwrap_or(part.name).span,
        };
        let template = self.template(place, part, actor);
        let at = at.and_then(|node| self.point(node));
        let facing = facing.and_then(|node| self.facing(node));
        let (team, level) = (self.optional_id(team), self.literal(level));
        let bases = self.entries(attributes).into_iter();
        let bases = bases.filter_map(|(_, key, value)| {
            self.changeable(Some(key)).zip(self.literal(Some(value)))
        });
        let bases = bases.collect();
        let (granted, tags) = (self.ids(abilities), self.ids(tags));
        let applied = self.effects_without_values(effects);
        let blackboard = self
            .entries(keys)
            .into_iter()
            .filter_map(|(_, name, value)| {
                let key: KeyId = self.id(name)?;
                Some((key, self.given(Some(value), self.content.defs.keys[key])))
            });
        let blackboard = blackboard.collect();
        let owner = owner.and_then(|node| match self.optional_member(owner)? {
            earlier if earlier < place => Some(earlier),
            _ => self.expected(node, "a member who is spawned earlier"),
        });

        let (template, content) = (template?, self.content);
        if let Some(node) = attributes
            .or(abilities)
            .or(effects)
            .or(keys)
            .filter(|_| !content.is_actor(template))
        {
            self.error(
                node.span,
                format!(
                    "only an actor has these, and `{}` is not one",
                    content.name(template)
                ),
            );
        }
        let variables = &content.defs.templates[template].variables;
        let plain = Member::new(&self.names[place], template);
        self.places.push(places);
        Some(Member {
            keys: blackboard,
            at: at.unwrap_or(plain.at),
            facing: facing.unwrap_or(plain.facing),
            team,
            level,
            attributes: bases,
            abilities: granted,
            effects: applied,
            tags,
            owner,
            values: self.values(values, variables, actor.unwrap_or(part.name).span),
            ..plain
        })
    }

    fn template(&mut self, place: usize, part: &Part, actor: Option<&Node>) -> Option<TemplateId> {
        if let Some(node) = actor {
            return self.id(node);
        }
        let found = self.content.template(&self.names[place]);
        if self.trust == Trust::Nothing {
            return found.ok();
        }
        let explain = |error| {
            self.error(
                part.name.span,
                format!("with no `actor`, a member is the actor of its name: {error}"),
            )
        };
        found.map_err(explain).ok()
    }

    /// Effects that are named where no values can be given for them.
    pub fn effects_without_values(&mut self, node: Option<&Node>) -> Vec<EffectId> {
        let mut effects = Vec::new();
        for node in self.list(super::values::stated(node)) {
            let Some(effect) = self.id::<EffectId>(node) else {
                continue;
            };
            let mut variables = self.content.defs.effects[effect].variables.iter();
            if let Some(needed) =
                variables.find(|it| matches!(it.start, crate::content::Start::Required))
            {
                self.disagree(
                    node.span,
                    format!(
                        "this needs a value for `{}`, which only `Apply` can give",
                        needed.name
                    ),
                );
            }
            effects.push(effect);
        }
        effects
    }
}
