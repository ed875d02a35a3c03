//! Compiles actors, each of which may extend another.

use super::Compiler;
use super::read::{Fields, Reader};
use super::variables::Scope;
use crate::content::defs::{ActorDef, TemplateKind};
use crate::content::expr::Uses;
use crate::content::schema::{self, Bounds};

impl Compiler<'_> {
    pub(super) fn actors(&mut self) {
        for actor in self.sections.map("actors") {
            let line = self.ancestry("actors", "actor", actor);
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
            gravity: self.optional_plain(fields, "gravity").map(|it| it as f32),
            jumps: self.flag(fields, "jumps"),
            drops: self.flag(fields, "drops"),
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
