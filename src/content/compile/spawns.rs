//! Compiles what all spawns share, and projectiles and zones.

use std::sync::Arc;

use super::Compiler;
use super::actors::Inherited;
use super::declare::Declared;
use super::read::{Fields, Reader, items};
use super::steps::Owner;
use super::variables::{ANYWHERE, Scope};
use crate::content::defs::{
    Bounce, Finds, Order, ProjectileDef, Selector, SelectorShape, TemplateDef, TemplateKind,
    ZoneDef, label,
};
use crate::content::expr::{Expr, Uses};
use crate::content::files::Node;

impl Compiler<'_> {
    pub(super) fn spawns(&mut self) {
        for projectile in self.sections.map("projectiles") {
            let fields = Inherited(vec![self.fields(projectile.node, "a projectile")]);
            self.template(
                projectile,
                "projectile",
                fields,
                |compiler, fields, owner, scope| {
                    TemplateKind::Projectile(Box::new(compiler.projectile(
                        &mut fields.0[0],
                        owner,
                        scope,
                    )))
                },
            );
        }
        for zone in self.sections.map("zones") {
            let fields = Inherited(vec![self.fields(zone.node, "a zone")]);
            self.template(zone, "zone", fields, |compiler, fields, owner, scope| {
                TemplateKind::Zone(Box::new(compiler.zone(&mut fields.0[0], owner, scope)))
            });
        }
    }

    pub(super) fn template(
        &mut self,
        declared: &Declared,
        what: &str,
        mut fields: Inherited,
        kind: impl FnOnce(&mut Self, &mut Inherited, Owner, &mut Scope) -> TemplateKind,
    ) {
        let Some(id) = self.defs.templates.find(declared.name) else {
            return;
        };
        let scope = &mut Scope::of_owner(
            ANYWHERE | Uses::AGE,
            self.defs.templates[id].variables.clone(),
        );
        let label = label(what, declared.name);
        let owner = Owner::template(&label);
        fields.get("params");
        fields.get("vars");
        let mut def = TemplateDef {
            label: Arc::clone(&label),
            kind: kind(self, &mut fields, owner, scope),
            tags: fields
                .all("tags")
                .into_iter()
                .flat_map(|node| self.granted_tags(Some(node)))
                .collect(),
            cues: fields
                .all("looping_cue")
                .into_iter()
                .flat_map(|node| self.ids(Some(node)))
                .collect(),
            lifetime: scope.with(Uses::RANDOM, |scope| {
                self.at_least(fields.get("lifetime"), 0.001, scope)
            }),
            cap: self.at_least(fields.get("cap"), 1.0, scope),
            ends_with_owner: self.flag(fields.get("ends_with_owner")),
            triggers: self.triggers(
                fields
                    .all("triggers")
                    .into_iter()
                    .flat_map(|node| items(Some(node))),
                owner,
                scope,
            ),
            ..TemplateDef::default()
        };
        [def.on_spawn, def.on_expire, def.on_end] =
            ["on_spawn", "on_expire", "on_end"].map(|name| {
                let node = fields.get(name)?;
                Some(
                    self.program(
                        Some(node),
                        name.into(),
                        owner.that_may_wait(name == "on_spawn"),
                        scope,
                    )
                    .id,
                )
            });
        if def.projectile().is_some() {
            // One that met nothing would otherwise fly for ever.
            def.lifetime.get_or_insert(Expr::Number(10.0));
        }
        fields.0.into_iter().for_each(|fields| self.done(fields));
        self.check_variable_count(&scope.owned, declared.span);
        self.defs.templates[id] = TemplateDef {
            variables: std::mem::take(&mut scope.owned),
            ..def
        };
    }

    fn projectile(
        &mut self,
        fields: &mut Fields,
        owner: Owner,
        scope: &mut Scope,
    ) -> ProjectileDef {
        // A hit may be its last, so these steps cannot count on it staying.
        let owner = owner.with_targets().that_may_wait(false);
        ProjectileDef {
            speed: scope.with(Uses::RANDOM, |scope| {
                self.needed_amount(fields, "speed", scope)
            }),
            max_speed: self.amount(fields.get("max_speed"), scope),
            gravity: self.number(fields.get("gravity"), scope),
            homing: self.amount(fields.get("homing"), scope),
            radius: self.distance(fields.get("radius")).unwrap_or(0.0),
            pierce: self
                .amount(fields.get("pierce"), scope)
                .unwrap_or(Expr::Number(0.0)),
            bounce: fields.get("bounce").map(|node| self.bounce(node)),
            filter: self.filter(fields, scope),
            on_hit: self.hook(fields, "on_hit", owner, scope),
            on_wall: self.hook(fields, "on_wall", owner, scope),
        }
    }

    fn bounce(&mut self, node: &Node) -> Bounce {
        let mut fields = self.fields(node, "a bounce");
        let bounce = Bounce {
            bounciness: self
                .literal_in(fields.get("bounciness"), 0.0, 10.0)
                .unwrap_or(0.6) as f32,
            friction: self
                .literal_in(fields.get("friction"), 0.0, 1.0)
                .unwrap_or(0.2) as f32,
            limit: self
                .whole(fields.get("limit"), 0, u32::MAX)
                .unwrap_or(u32::MAX),
        };
        self.done(fields);
        bounce
    }

    fn zone(&mut self, fields: &mut Fields, owner: Owner, scope: &mut Scope) -> ZoneDef {
        let owner = owner.with_targets();
        let area = fields
            .get("area")
            .and_then(|node| self.selector(node, scope));
        // With no area it holds nobody, and is a timer with a place.
        let area = area.unwrap_or_else(|| Selector {
            shape: SelectorShape::Listed(Expr::Nothing),
            finds: Finds::Living,
            from: None,
            toward: None,
            filter: self.filter(&mut Fields::none(), scope),
            order: Order::Nearest,
            limit: None,
        });
        let def = ZoneDef {
            area,
            follows_owner: self.flag(fields.get("follows_owner")),
            effects: self.held_effects(fields.get("effects")),
            linger: self.time(fields.get("linger")).unwrap_or_default(),
            period: self.at_least(fields.get("period"), 0.001, scope),
            on_enter: self.hook(fields, "on_enter", owner, scope),
            on_leave: self.hook(fields, "on_leave", owner, scope),
            on_period: self.hook(fields, "on_period", owner, scope),
        };
        if def.period.is_some() != def.on_period.is_some() {
            self.error(fields.span, "a zone's `period` and `on_period` go together");
        }
        def
    }
}
