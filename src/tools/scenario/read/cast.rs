//! The cast, with those that the timeline spawns.

use super::starts::Places;
use super::values::unless_none;
use super::{Loader, Trust, schema};
use crate::base::ids::{AttributeId, EffectId, KeyId, TemplateId};
use crate::base::limits;
use crate::base::time::Time;
use crate::content::Start;
use crate::content::expr::{is_reserved, is_word};
use crate::content::files::{Node, Value};
use crate::content::read::{Fields, Reader, variant_name};
use crate::content::schema::Bounds;
use crate::tools::scenario::input::MemberAbility;
use crate::tools::scenario::{Given, Member};

/// A member's name, and what the file and then the case say of it.
struct Listed<'n> {
    name: &'n Node,
    layers: Vec<&'n Node>,
}

impl Loader<'_> {
    /// The members, and how many of them are there from the start.
    pub fn cast<'n>(
        &mut self,
        case: &Fields<'n>,
        rows: &[(Time, &'n Node)],
    ) -> (Vec<Member>, usize) {
        self.names.clear();
        let mut listed: Vec<Listed> = Vec::new();
        let entries = case.all("cast").flat_map(|cast| self.entries(Some(cast)));
        for (name, key, node) in Vec::from_iter(entries) {
            match self.place_of(name) {
                Some(place) => listed[place].layers.push(node),
                None => self.declare(&mut listed, key, Some(node)),
            }
        }
        let starters = listed.len();
        for (_, row) in rows
            .iter()
            .filter(|row| variant_name(row.1) == Some("Spawn"))
        {
            if let Some((_, fields)) = self.variant(row, &schema::INPUT)
                && let Some(name) = fields.get("name")
            {
                self.declare(&mut listed, name, fields.get("member"));
            }
        }
        let members = listed.iter().enumerate();
        let members = members.filter_map(|(place, member)| self.describe(place, member));
        (members.collect(), starters)
    }

    fn declare<'n>(&mut self, listed: &mut Vec<Listed<'n>>, key: &'n Node, node: Option<&'n Node>) {
        let Some(name) = self.text(key) else { return };
        if listed.len() == limits::LIST_ENTRIES {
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
        listed.push(Listed {
            name: key,
            layers: node.into_iter().collect(),
        });
    }

    fn describe(&mut self, place: usize, member: &Listed) -> Option<Member> {
        let fields = &self.layered_fields(&member.layers, &schema::CAST_MEMBER);
        let span_of = |name| fields.get(name).unwrap_or(member.name).span;
        self.first_place = self.first_place.or(fields.get("at").map(|at| at.span));

        // Everything is read before an unknown actor ends this, so that it is all checked.
        let template = self.template(place, member, fields.get("actor"));
        let at = self.read(fields, "at", Self::point);
        let facing = self.read(fields, "facing", Self::facing);
        let team = unless_none(fields.get("team")).and_then(|node| self.id(node));
        let level = self.optional_plain(fields, "level");
        let attributes = self.bases(fields.get("attributes"));
        let abilities = self.abilities(fields.get("abilities"));
        let effects = self.effects_without_values(fields.get("effects"));
        let tags = self.ids(fields.get("tags"));
        let keys = self.blackboard(fields.get("keys"));
        let owner = unless_none(fields.get("owner")).and_then(|node| match self.member(node)? {
            earlier if earlier < place => Some(earlier),
            _ => self.expected(node, "a member who is spawned earlier"),
        });

        let template = template?;
        let content = self.content;
        let mut for_actors = ["attributes", "abilities", "effects", "keys"].into_iter();
        if !content.is_actor(template)
            && let Some(node) = for_actors.find_map(|name| unless_none(fields.get(name)))
        {
            let name = content.name(template);
            let message = format!("only an actor has these, and `{name}` is not one");
            self.error(node.span, message);
        }
        self.places.push(Places {
            at: span_of("at"),
            attributes: span_of("attributes"),
        });
        let variables = &content.defs.templates[template].variables;
        let plain = Member::new(&self.names[place], template);
        Some(Member {
            at: at.unwrap_or(plain.at),
            facing: facing.unwrap_or(plain.facing),
            team,
            level,
            attributes,
            abilities,
            effects,
            tags,
            keys,
            owner,
            values: self.values(fields.get("values"), variables, span_of("actor")),
            ..plain
        })
    }

    fn abilities(&mut self, list: Option<&Node>) -> Vec<MemberAbility> {
        let nodes = self.list(unless_none(list)).iter();
        nodes.filter_map(|node| self.ability(node)).collect()
    }

    fn ability(&mut self, node: &Node) -> Option<MemberAbility> {
        if let Value::Text(_) = node.value {
            return Some(MemberAbility {
                ability: self.id(node)?,
                level: None,
                input: None,
            });
        }
        let fields = &self.fields(node, &schema::MEMBER_ABILITY);
        Some(MemberAbility {
            level: self.optional_plain(fields, "level"),
            input: self.id_in(fields, "input"),
            ability: self.id_in(fields, "ability")?,
        })
    }

    fn bases(&mut self, map: Option<&Node>) -> Vec<(AttributeId, f64)> {
        let mut bases = Vec::new();
        for (_, name, value) in self.entries(map) {
            bases.extend(self.changeable(name).zip(self.literal(value, Bounds::ANY)));
        }
        bases
    }

    fn blackboard(&mut self, map: Option<&Node>) -> Vec<(KeyId, Given)> {
        let mut keys = Vec::new();
        for (_, name, value) in self.entries(map) {
            if let Some(key) = self.id::<KeyId>(name) {
                keys.push((key, self.given(Some(value), self.content.defs.keys[key])));
            }
        }
        keys
    }

    fn template(
        &mut self,
        place: usize,
        member: &Listed,
        actor: Option<&Node>,
    ) -> Option<TemplateId> {
        if let Some(node) = actor {
            return self.id(node);
        }
        let found = self.content.template(&self.names[place]);
        if self.trust == Trust::Nothing {
            return found.ok();
        }
        let explain = |error| {
            self.error(
                member.name.span,
                format!("with no `actor`, a member is the actor of its name: {error}"),
            )
        };
        found.map_err(explain).ok()
    }

    /// Effects that are named where no values can be given for them.
    pub fn effects_without_values(&mut self, node: Option<&Node>) -> Vec<EffectId> {
        let mut effects = Vec::new();
        for node in self.list(unless_none(node)) {
            let Some(effect) = self.id::<EffectId>(node) else {
                continue;
            };
            let mut variables = self.content.defs.effects[effect].variables.iter();
            if let Some(needed) =
                variables.find(|variable| matches!(variable.start, Start::Required))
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
