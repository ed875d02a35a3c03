//! Compiles actors, each of which may extend another.

use super::Compiler;
use super::declare::Declared;
use super::read::{Fields, Reader, peek};
use super::variables::Scope;
use crate::base::limits;
use crate::content::defs::{ActorDef, TemplateKind};
use crate::content::expr::Uses;
use crate::content::files::Node;
use crate::content::schema::{self, Bounds};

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
            let fields = self.layered_fields(&line, &schema::ACTOR);
            self.template(actor, "actor", &fields, |compiler, _, scope| {
                TemplateKind::Actor(Box::new(compiler.actor(&fields, scope)))
            });
        }
    }

    fn actor(&mut self, fields: &Fields, scope: &mut Scope) -> ActorDef {
        let mut def = ActorDef {
            team: self.id_in(fields, "team"),
            level: self.optional_plain(fields, "level"),
            radius: self.plain(fields, "radius") as f32,
            height: self.plain(fields, "height") as f32,
            speed: self.optional_expr(fields, "speed", scope),
            turn_rate: self.optional_expr(fields, "turn_rate", scope),
            survives_depletion: self.flag(fields, "survives_depletion"),
            corpse: self.optional_time(fields, "corpse"),
            mind: self.mind(fields),
            ..ActorDef::default()
        };
        for node in fields.all("attributes") {
            for (_, attribute, base) in self.entries(Some(node)) {
                let base = scope.with(Uses::RANDOM | Uses::TARGET, |scope| {
                    self.number(base, Bounds::ANY, scope)
                });
                if let Some(attribute) = self.changeable(Some(attribute)) {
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
