//! Compiles what all spawns share, and projectiles and zones.

use std::sync::Arc;

use super::Compiler;
use super::declare::Declared;
use super::read::{Fields, Reader, items};
use super::steps::Owner;
use super::variables::{ANYWHERE, Scope};
use crate::content::defs::{
    Bounce, ProjectileDef, Radius, SelectorShape, Start, TemplateDef, TemplateKind, ZoneDef, label,
};
use crate::content::expr::{Expr, Type, Uses};
use crate::content::files::Node;
use crate::content::schema;

impl Compiler<'_> {
    pub(super) fn spawns(&mut self) {
        for projectile in self.sections.map("projectiles") {
            let fields = &self.fields(projectile.node, &schema::PROJECTILE);
            self.template(
                projectile,
                "projectile",
                fields,
                |compiler, owner, scope| {
                    TemplateKind::Projectile(Box::new(compiler.projectile(fields, owner, scope)))
                },
            );
        }
        for zone in self.sections.map("zones") {
            let fields = &self.fields(zone.node, &schema::ZONE);
            self.template(zone, "zone", fields, |compiler, owner, scope| {
                TemplateKind::Zone(Box::new(compiler.zone(fields, owner, scope)))
            });
        }
    }

    /// `kind` compiles the fields that only an actor, a projectile or a zone has.
    pub(super) fn template(
        &mut self,
        declared: &Declared,
        what: &str,
        fields: &Fields,
        kind: impl FnOnce(&mut Self, Owner, &mut Scope) -> TemplateKind,
    ) {
        self.in_definition(declared, |compiler| {
            compiler.template_fields(declared, what, fields, kind)
        });
    }

    fn template_fields(
        &mut self,
        declared: &Declared,
        what: &str,
        fields: &Fields,
        kind: impl FnOnce(&mut Self, Owner, &mut Scope) -> TemplateKind,
    ) {
        // It is missing only if there are too many definitions, which has been reported.
        let Some(id) = self.defs.templates.find(declared.name) else {
            return;
        };
        let scope = &mut Scope::of_owner(
            ANYWHERE | Uses::AGE,
            self.defs.templates[id].variables.clone(),
        );
        let label = label(what, declared.name);
        let owner = Owner::template(&label);
        let triggers = fields.all("triggers").flat_map(|node| items(Some(node)));
        // Snapshots and programs are numbered as they are met, so this order is fixed.
        let def = TemplateDef {
            label: Arc::clone(&label),
            kind: kind(self, owner, scope),
            tags: fields
                .all("tags")
                .flat_map(|node| self.granted_tags(Some(node)))
                .collect(),
            cues: fields
                .all("looping_cue")
                .flat_map(|node| self.ids(Some(node)))
                .collect(),
            lifetime: scope.with(Uses::RANDOM, |scope| {
                self.optional_expr(fields, "lifetime", scope)
            }),
            cap: self.optional_expr(fields, "cap", scope),
            ends_with_owner: self.flag(fields, "ends_with_owner"),
            triggers: self.triggers(triggers, owner, scope),
            on_spawn: self.hook(fields, "on_spawn", owner, scope),
            on_expire: self.hook(fields, "on_expire", owner.that_may_wait(false), scope),
            on_end: self.hook(fields, "on_end", owner.that_may_wait(false), scope),
            variables: std::mem::take(&mut scope.owned),
        };
        self.warn_if_it_reads_age(fields, "lifetime", def.lifetime.as_ref());
        self.check_variable_count(&def.variables, declared.span);
        self.defs.templates[id] = def;
    }

    fn projectile(&mut self, fields: &Fields, owner: Owner, scope: &mut Scope) -> ProjectileDef {
        // A hit may be its last, so these steps cannot count on it staying.
        let owner = owner.with_targets().that_may_wait(false);
        ProjectileDef {
            speed: scope.with(Uses::RANDOM, |scope| self.expr(fields, "speed", scope)),
            max_speed: self.optional_expr(fields, "max_speed", scope),
            gravity: self.optional_expr(fields, "gravity", scope),
            homing: self.optional_expr(fields, "homing", scope),
            turn_rate: self.optional_expr(fields, "turn_rate", scope),
            always_arrives: self.flag(fields, "always_arrives"),
            radius: self.projectile_radius(fields, scope),
            pierce: self.expr(fields, "pierce", scope),
            bounce: fields.get("bounce").map(|node| self.bounce(node)),
            filter: self.filter(fields, scope),
            on_hit: self.hook(fields, "on_hit", owner, scope),
            on_wall: self.hook(fields, "on_wall", owner, scope),
        }
    }

    fn projectile_radius(&mut self, fields: &Fields, scope: &mut Scope) -> Radius {
        let at_spawning = Uses::RANDOM | Uses::TARGET;
        match scope.with(at_spawning, |scope| self.scalable(fields, "radius", scope)) {
            None => Radius::Fixed(0.0),
            Some(Expr::Number(radius)) => Radius::Fixed(radius as f32),
            // No expression can read a variable whose name has brackets.
            Some(radius) => {
                Radius::Variable(scope.declare_owned("(radius)", Type::Number, Start::From(radius)))
            }
        }
    }

    fn bounce(&mut self, node: &Node) -> Bounce {
        let fields = &self.fields(node, &schema::BOUNCE);
        Bounce {
            bounciness: self.plain(fields, "bounciness") as f32,
            friction: self.plain(fields, "friction") as f32,
            limit: self.optional_whole(fields, "limit").unwrap_or(u32::MAX),
        }
    }

    fn zone(&mut self, fields: &Fields, owner: Owner, scope: &mut Scope) -> ZoneDef {
        let owner = owner.with_targets();
        let area = fields
            .get("area")
            .and_then(|node| self.selector(node, scope));
        // With no area it holds nobody, and is a timer with a place.
        let area = area.unwrap_or_else(|| {
            let defaults = Fields::defaults(&schema::SEARCH, fields.span);
            self.selector_of(SelectorShape::Listed(Expr::Nothing), &defaults, scope)
        });
        let def = ZoneDef {
            area,
            follows_owner: self.flag(fields, "follows_owner"),
            barrier: self.barrier(fields),
            effects: self.held_effects(fields.get("effects")),
            reapplies: self.flag(fields, "reapply"),
            linger: self.time(fields, "linger"),
            period: self.optional_expr(fields, "period", scope),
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
