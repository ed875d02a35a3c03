//! Compiles the steps that take no time.
//!
//! Snapshots are numbered as they are met, so each step reads its expressions in a fixed order.
//! A name that may be a mistake is unwrapped last, so that the other fields are checked too.

use super::Compiler;
use super::read::{Fields, Reader, unhandled};
use super::steps::ProgramBuilder;
use super::variables::Scope;
use crate::base::ids::{EffectId, KeyId, MontageId, TemplateId};
use crate::content::defs::{Action, ApplyDef, Cooldowns, HitDef, RadialDef, Slot, SpawnDef, Start};
use crate::content::expr::{Expr, Type, Uses};

impl Compiler<'_> {
    pub(super) fn action(
        &mut self,
        name: &str,
        fields: &Fields,
        builder: &mut ProgramBuilder,
    ) -> Option<Action> {
        Some(match name {
            "Damage" | "Heal" => {
                let hit = self.hit(fields, name == "Heal", builder.scope);
                Action::Hit {
                    to: self.recipients(fields, "to", builder),
                    from: self.optional_expr(fields, "from", builder.scope),
                    hit: hit?,
                }
            }
            "Radial" => self.radial(fields, builder.scope)?,
            "Apply" => self.apply(fields, builder)?,
            "Remove" | "RemoveTagged" => self.remove(name, fields, builder)?,
            "RemoveSelf" => self.remove_self(fields, builder)?,
            "AdjustDuration" => self.adjust_duration(fields, builder)?,
            "CopyEffects" => self.copy_effects(fields, builder)?,
            "Set" => self.set(fields, builder.scope)?,
            "Remember" => self.remember(fields, builder.scope)?,
            "Spawn" => self.spawn(fields, builder)?,
            "Target" => {
                builder.has_targets = true;
                Action::Target(Box::new(self.selector(fields.get("with")?, builder.scope)?))
            }
            "Query" => {
                builder.has_targets = true;
                Action::Query(self.id_in(fields, "query")?)
            }
            "Kill" | "Attach" | "Detach" | "AdjustLifetime" | "SetLifetime" | "AdjustTally"
            | "SetTally" => Action::Body(Box::new(self.body_action(name, fields, builder)?)),
            "Confirm" => Action::Confirm,
            "JumpTo" | "NextSection" => {
                let named: Option<MontageId> = self.id_in(fields, "montage");
                let Some(montage) = named.or(builder.enclosing.montage) else {
                    let message = "outside a `Montage` step's handlers, name the `montage` too";
                    return self.misplaced(fields, message);
                };
                Action::Section {
                    montage,
                    section: self.section_of(montage, fields.get("section")?)?,
                    at_once: name == "JumpTo",
                }
            }
            _ => self.action_on_self(name, fields, builder.scope)?,
        })
    }

    /// The actions that are about `self` unless they say otherwise.
    fn action_on_self(&mut self, name: &str, fields: &Fields, scope: &mut Scope) -> Option<Action> {
        Some(match name {
            "SetBase" => Action::SetBase {
                value: self.expr(fields, "to", scope),
                on: self.expr(fields, "on", scope),
                attribute: self.changeable(fields.get("attribute"))?,
            },
            "SetKey" => {
                let key: KeyId = self.id_in(fields, "key")?;
                Action::SetKey {
                    key,
                    value: self.expr_as(fields, "to", self.defs.keys[key], scope),
                    on: self.expr(fields, "on", scope),
                }
            }
            "AdjustCooldown" | "ResetCooldown" => Action::AdjustCooldown {
                seconds: (name == "AdjustCooldown").then(|| self.expr(fields, "by", scope)),
                on: self.expr(fields, "on", scope),
                cooldowns: self.cooldown_or_tags(fields)?,
            },
            "Send" => Action::Send {
                to: self.expr(fields, "to", scope),
                magnitude: self.optional_expr(fields, "magnitude", scope),
                targets: self.expr(fields, "targets", scope),
                tag: self.sent_tag(fields.get("event"))?,
            },
            "Activate" => Action::Activate {
                on: self.expr(fields, "on", scope),
                targets: self.expr(fields, "targets", scope),
                ability: self.id_in(fields, "ability")?,
            },
            "Echo" => Action::Echo {
                on: self.expr(fields, "on", scope),
                targets: self.expr(fields, "targets", scope),
            },
            "Redirect" => Action::Redirect {
                toward: self.optional_expr(fields, "toward", scope),
                who: self.expr(fields, "who", scope),
                owner: self.optional_expr(fields, "owner", scope),
                hits_again: self.flag(fields, "hits_again"),
            },
            "Cancel" => Action::Cancel {
                tags: self.ids(fields.get("tags")),
                on: self.expr(fields, "on", scope),
            },
            "Despawn" => Action::Despawn(self.expr(fields, "who", scope)),
            "Cue" => Action::Cue {
                at: self.expr(fields, "at", scope),
                magnitude: self.optional_expr(fields, "magnitude", scope),
                lasts: self.optional_time(fields, "lasts"),
                tag: self.id_in(fields, "tag")?,
            },
            "Teleport" => Action::Teleport {
                to: self.expr(fields, "to", scope),
                who: self.expr(fields, "who", scope),
            },
            "Face" => Action::Face {
                toward: self.expr(fields, "toward", scope),
                who: self.expr(fields, "who", scope),
            },
            "Noise" => Action::Noise {
                loudness: self.expr(fields, "loudness", scope),
                at: self.expr(fields, "at", scope),
            },
            _ => return unhandled(name),
        })
    }

    fn cooldown_or_tags(&mut self, fields: &Fields) -> Option<Cooldowns> {
        let has_cooldown = fields.get("cooldown").is_some();
        if let Some(tags) = fields
            .get("tags")
            .filter(|tags| !(has_cooldown && tags.is_empty()))
        {
            self.forbid_beside(fields, "cooldown", "tags");
            return Some(Cooldowns::Tagged(self.ids(Some(tags))));
        }
        let named = self.need(fields, "cooldown")?;
        self.id(named).map(Cooldowns::Named)
    }

    pub(super) fn hit(
        &mut self,
        fields: &Fields,
        is_heal: bool,
        scope: &mut Scope,
    ) -> Option<HitDef> {
        let Some(parts) = fields.get("parts") else {
            self.need(fields, "amount");
            let amount = self.optional_expr(fields, "amount", scope);
            return self.hit_of(amount.unwrap_or(Expr::Nothing), fields, is_heal);
        };
        self.forbid_beside(fields, "amount", "parts");
        let parts = self.hit_parts(parts, scope).into();
        let hit = self.hit_of(Expr::Number(0.0), fields, is_heal)?;
        Some(HitDef { parts, ..hit })
    }

    /// Reads all of a hit but its amount, which a short form gives alone.
    pub(super) fn hit_of(
        &mut self,
        amount: Expr,
        fields: &Fields,
        is_heal: bool,
    ) -> Option<HitDef> {
        let tags = self.ids(fields.get("tags"));
        tags.iter().for_each(|&tag| self.note_hit_tag(tag));
        Some(HitDef {
            is_heal,
            // An amount that reads `stacks` has said for itself how it grows with them.
            scales: !amount.uses().contains(Uses::STACKS),
            amount,
            parts: Box::default(),
            tags,
            effects: self.plain_effects(fields.get("effects")),
            attribute: match (fields.get("attribute"), self.defs.vital) {
                (None, Some(vital)) => vital,
                (None, None) => {
                    let message = "no file names the vital attribute, as in `vital: \"health\"`, and this names no `attribute`";
                    return self.misplaced(fields, message);
                }
                (named, _) => self.changeable(named)?,
            },
        })
    }

    fn radial(&mut self, fields: &Fields, scope: &mut Scope) -> Option<Action> {
        let hit = self.hit(fields, false, scope);
        let outer = self.expr(fields, "radius", scope);
        let inner = self.optional_expr(fields, "inner", scope);
        let radii = inner
            .as_ref()
            .and_then(Expr::constant)
            .zip(outer.constant());
        if radii.is_some_and(|(inner, outer)| inner > outer) {
            self.error(fields.span, "`inner` is beyond `radius`");
        }
        // Asking for any part of a falloff asks for one.
        let falls_off = fields.get("minimum").is_some() || fields.get("falloff").is_some();
        Some(Action::Radial(Box::new(RadialDef {
            inner: inner.or(falls_off.then_some(Expr::Number(0.0))),
            outer,
            minimum: self.expr(fields, "minimum", scope),
            falloff: self.expr(fields, "falloff", scope),
            at: self.expr(fields, "at", scope),
            bodies_shield: self.flag(fields, "bodies_shield"),
            filter: self.filter(fields, scope),
            hit: hit?,
        })))
    }

    fn apply(&mut self, fields: &Fields, builder: &mut ProgramBuilder) -> Option<Action> {
        let to = self.recipients(fields, "to", builder);
        let effect: EffectId = self.id_in(fields, "effect")?;
        if let Some(duration) = fields.get("duration") {
            self.facts.given_durations.push((effect, duration.span));
        }
        let scope = &mut *builder.scope;
        Some(Action::Apply(Box::new(ApplyDef {
            effect,
            to,
            with: self.effect_arguments(effect, fields, scope),
            level: self.optional_expr(fields, "level", scope),
            stacks: self.optional_expr(fields, "stacks", scope),
            duration: self.optional_expr(fields, "duration", scope),
            from: self.optional_expr(fields, "from", scope),
            tags: self.ids(fields.get("tags")),
        })))
    }

    fn set(&mut self, fields: &Fields, scope: &mut Scope) -> Option<Action> {
        let named = fields.get("name")?;
        let name = self.text(named)?;
        if self.defs.attributes.find(name).is_some() {
            let message =
                format!("`{name}` is an attribute, and `Set` writes variables; use `SetBase`");
            self.error(named.span, message);
            return None;
        }
        let type_of = |scope: &Scope| scope.find(name).map(|(_, of)| of);
        let wanted = type_of(scope);
        let to = fields.get("to");
        let mut typed = to.and_then(|node| self.typed(node, wanted, scope));
        // In `on_end`, reading the variable in its own new value has only now declared it.
        if typed.is_some() && type_of(scope) != wanted {
            typed = to.and_then(|node| self.typed(node, type_of(scope), scope));
        }
        let (value, of) = typed.unwrap_or((Expr::Nothing, Type::Number));
        Some(Action::Set(self.written_slot(fields, of, scope)?, value))
    }

    fn remember(&mut self, fields: &Fields, scope: &mut Scope) -> Option<Action> {
        let value = self.expr(fields, "who", scope);
        let name = self.text(fields.get("name")?)?;
        if scope.find(name).is_some_and(|(_, of)| of != Type::Targets) {
            let message = "`Remember` needs a variable that is a list: start it as \"empty\"";
            return self.misplaced(fields, message);
        }
        let slot = self.written_slot(fields, Type::Targets, scope)?;
        Some(Action::Remember(slot, value))
    }

    /// The first `Set` or `Remember` of a name declares it, for the rest of the program.
    fn written_slot(&mut self, fields: &Fields, of: Type, scope: &mut Scope) -> Option<Slot> {
        let named = fields.get("name")?;
        if let Some((slot, _)) = scope.find(self.text(named)?) {
            return Some(slot);
        }
        let name = self.variable_name(named, scope)?;
        let slot = scope.declare_local(name, of, Start::Unset);
        // Past the limit on variables, the last slot is given out again.
        scope.unread.retain(|&(unread, _)| unread != slot);
        scope.unread.push((slot, named.span));
        Some(Slot::Local(slot))
    }

    fn spawn(&mut self, fields: &Fields, builder: &mut ProgramBuilder) -> Option<Action> {
        let template: TemplateId = self.id_in(fields, "what")?;
        let scope = &mut *builder.scope;
        Some(Action::Spawn(Box::new(SpawnDef {
            template,
            at: self.expr(fields, "at", scope),
            toward: self.optional_expr(fields, "toward", scope),
            target: self.optional_expr(fields, "target", scope),
            with: self.spawn_arguments(template, fields, scope),
            owner: self.optional_expr(fields, "owner", scope),
            level: self.optional_expr(fields, "level", scope),
            held_by: self
                .flag(fields, "held")
                .then_some(builder.enclosing.holder),
        })))
    }
}
