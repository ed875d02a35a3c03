//! Compiles actors, each of which may extend another.

use super::Compiler;
use super::declare::{Declared, peek};
use super::read::{Fields, Reader};
use super::variables::Scope;
use crate::base::limits;
use crate::content::defs::{ActorDef, TemplateKind};
use crate::content::expr::Uses;
use crate::content::files::Node;

/// The fields of a definition and of those that it extends, the furthest first.
pub(super) struct Inherited<'n>(pub Vec<Fields<'n>>);

impl<'n> Inherited<'n> {
    /// The field of the nearest definition that has it.
    pub fn get(&mut self, name: &'static str) -> Option<&'n Node> {
        self.all(name).pop()
    }

    /// The field of every definition that has it, for lists that add up.
    pub fn all(&mut self, name: &'static str) -> Vec<&'n Node> {
        self.0
            .iter_mut()
            .filter_map(|fields| fields.get(name))
            .collect()
    }
}

impl<'a> Compiler<'a> {
    /// The actor's definition and those that it extends, the furthest first.
    pub(super) fn ancestry(&mut self, actor: &Declared<'a>) -> Vec<&'a Node> {
        let mut line = vec![actor.node];
        while let Some(node) = peek(line[0], "extends") {
            let Some(name) = self.text(node) else { break };
            let Some(parent) = self.sections.find("actors", name) else {
                let hint = self.hint(
                    name,
                    self.sections.map("actors").iter().map(|actor| actor.name),
                );
                self.error(node.span, format!("unknown actor `{name}`{hint}"));
                break;
            };
            if line.iter().any(|known| known.span == parent.node.span) {
                self.error(node.span, format!("`{name}` extends itself"));
                break;
            }
            if line.len() == limits::STEP_DEPTH {
                self.error(
                    node.span,
                    format!(
                        "a line of `extends` may be at most {} actors long",
                        limits::STEP_DEPTH
                    ),
                );
                break;
            }
            if !self.expand(node.span, super::fragments::size(parent.node)) {
                break;
            }
            line.insert(0, parent.node);
        }
        line
    }

    pub(super) fn actors(&mut self) {
        for actor in self.sections.map("actors") {
            let line = self.ancestry(actor);
            let mut fields = Inherited(
                line.into_iter()
                    .map(|node| self.fields(node, "an actor"))
                    .collect(),
            );
            fields.get("extends");
            self.template(actor, "actor", fields, |compiler, fields, _, scope| {
                TemplateKind::Actor(Box::new(compiler.actor(fields, scope)))
            });
        }
    }

    fn actor(&mut self, fields: &mut Inherited, scope: &mut Scope) -> ActorDef {
        let mut def = ActorDef {
            team: self.optional_id(fields.get("team")),
            level: self.literal(fields.get("level")),
            radius: self.distance(fields.get("radius")).unwrap_or(0.0),
            height: self.distance(fields.get("height")).unwrap_or(0.0),
            speed: self.amount(fields.get("speed"), scope),
            turn_rate: self.amount(fields.get("turn_rate"), scope),
            survives_depletion: self.flag(fields.get("survives_depletion")),
            corpse: self.time(fields.get("corpse")),
            mind: self.mind(fields),
            ..ActorDef::default()
        };
        for node in fields.all("attributes") {
            for (_, attribute, base) in self.entries(Some(node)) {
                let base = scope.with(Uses::RANDOM | Uses::TARGET, |scope| {
                    self.number(Some(base), scope)
                });
                if let (Some(attribute), Some(base)) = (self.changeable(Some(attribute)), base) {
                    def.attributes.retain(|entry| entry.0 != attribute);
                    def.attributes.push((attribute, base));
                }
            }
        }
        def.attributes.sort_by_key(|entry| entry.0);
        for node in fields.all("abilities") {
            def.abilities.extend(self.grants(Some(node), scope));
        }
        for node in fields.all("effects") {
            def.effects.extend(self.plain_effects(Some(node)));
        }
        def
    }
}
