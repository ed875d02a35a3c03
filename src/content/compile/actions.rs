//! Compiles the steps that take no time.

use super::Compiler;
use super::read::{Fields, Reader};
use super::steps::Draft;
use super::variables::Scope;
use crate::base::ids::{AttributeId, EffectId, KeyId, MontageId, TemplateId};
use crate::content::defs::{Action, ApplyDef, Cooldowns, HitDef, RadialDef, Slot, SpawnDef, Start};
use crate::content::expr::{Expr, Field, Type, Uses, Word};
use crate::content::files::{Span, Value};

pub(super) const ACTIONS: [&str; 31] = [
    "Damage",
    "Heal",
    "Radial",
    "Apply",
    "Remove",
    "RemoveTagged",
    "RemoveSelf",
    "AdjustDuration",
    "CopyEffects",
    "Set",
    "Remember",
    "SetBase",
    "SetKey",
    "AdjustCooldown",
    "ResetCooldown",
    "Send",
    "Activate",
    "Echo",
    "Cancel",
    "Spawn",
    "Despawn",
    "Cue",
    "Teleport",
    "Face",
    "Redirect",
    "Noise",
    "Target",
    "Query",
    "Confirm",
    "JumpTo",
    "NextSection",
];

impl Compiler<'_> {
    pub(super) fn action(
        &mut self,
        name: &str,
        fields: &mut Fields,
        draft: &mut Draft,
    ) -> Option<Action> {
        Some(match name {
            "Damage" | "Heal" => {
                let hit = self.hit(fields, name == "Heal", draft.scope);
                let to = self.recipients(fields, "to", draft);
                Action::Hit {
                    hit: hit?,
                    to,
                    from: self.expr(fields.get("from"), Type::Actor, draft.scope),
                }
            }
            "Radial" => self.radial(fields, draft.scope)?,
            "Apply" => self.apply(fields, draft)?,
            "Remove" | "RemoveTagged" | "RemoveSelf" => self.remove(name, fields, draft)?,
            "AdjustDuration" => self.adjust_duration(fields, draft.scope)?,
            "CopyEffects" => self.copy_effects(fields, draft)?,
            "Set" | "Remember" => self.set(name == "Remember", fields, draft.scope)?,
            "Spawn" => self.spawn(fields, draft)?,
            "Target" => {
                let selector = self.need(fields, "with");
                draft.has_targets = true;
                Action::Target(Box::new(self.selector(selector?, draft.scope)?))
            }
            "Query" => {
                draft.has_targets = true;
                Action::Query(self.needed_id(fields, "query")?)
            }
            "Confirm" => Action::Confirm,
            "JumpTo" | "NextSection" => {
                let section = self.need(fields, "section");
                let named = self.optional_id::<MontageId>(fields.arg("montage"));
                let outside = "outside a `Montage` step's handlers, name the `montage` too";
                let montage = named
                    .or(draft.montage)
                    .or_else(|| self.misplaced(fields, outside))?;
                Action::Section {
                    montage,
                    section: self.section_of(montage, section?)?,
                    at_once: name == "JumpTo",
                }
            }
            _ => self.action_on_self(name, fields, draft.scope)?,
        })
    }

    /// The actions that are about `self` unless they say otherwise.
    fn action_on_self(
        &mut self,
        name: &str,
        fields: &mut Fields,
        scope: &mut Scope,
    ) -> Option<Action> {
        Some(match name {
            "SetBase" => {
                let attribute = self.need(fields, "attribute");
                let (attribute, value) = (
                    self.changeable(attribute),
                    self.needed(fields, "to", Type::Number, scope),
                );
                Action::SetBase {
                    value,
                    on: self.or_self(fields, "on", scope),
                    attribute: attribute?,
                }
            }
            "SetKey" => {
                let key: KeyId = self.needed_id(fields, "key")?;
                let value = self.needed(fields, "to", self.defs.keys[key], scope);
                Action::SetKey {
                    key,
                    value,
                    on: self.or_self(fields, "on", scope),
                }
            }
            "AdjustCooldown" | "ResetCooldown" => {
                let cooldowns = match fields.get("tags") {
                    None => self.needed_id(fields, "cooldown").map(Cooldowns::Named),
                    tags => Some(Cooldowns::Tagged(self.ids(tags))),
                };
                let seconds = (name == "AdjustCooldown")
                    .then(|| self.needed(fields, "by", Type::Number, scope));
                Action::AdjustCooldown {
                    seconds,
                    on: self.or_self(fields, "on", scope),
                    cooldowns: cooldowns?,
                }
            }
            "Send" => {
                let tag = self.need(fields, "event");
                let (tag, to) = (self.sent_tag(tag), self.or_self(fields, "to", scope));
                let magnitude = self.number(fields.arg("magnitude"), scope);
                Action::Send {
                    to,
                    magnitude,
                    targets: self.passed_targets(fields, scope),
                    tag: tag?,
                }
            }
            "Activate" => {
                let ability = self.needed_id(fields, "ability");
                self.facts.activated.extend(ability);
                let on = self.or_self(fields, "on", scope);
                Action::Activate {
                    on,
                    targets: self.passed_targets(fields, scope),
                    ability: ability?,
                }
            }
            "Echo" => Action::Echo {
                on: self.or_self(fields, "on", scope),
                targets: self
                    .expr(fields.get("targets"), Type::Targets, scope)
                    .unwrap_or(Expr::Word(Word::Event(Field::Targets))),
            },
            "Redirect" => Action::Redirect {
                toward: self.expr(fields.arg("toward"), Type::Targets, scope),
                who: self.or_self(fields, "who", scope),
                owner: self.expr(fields.get("owner"), Type::Actor, scope),
                hits_again: self.flag(fields.get("hits_again")),
            },
            "Cancel" => {
                let tags = self.need(fields, "tags");
                Action::Cancel {
                    tags: self.ids(tags),
                    on: self.or_self(fields, "on", scope),
                }
            }
            "Despawn" => Action::Despawn(self.or_self(fields, "who", scope)),
            "Cue" => {
                let (tag, at) = (
                    self.needed_id(fields, "tag"),
                    self.or_self(fields, "at", scope),
                );
                let magnitude = self.number(fields.get("magnitude"), scope);
                Action::Cue {
                    at,
                    magnitude,
                    lasts: self.time(fields.get("lasts")),
                    tag: tag?,
                }
            }
            "Teleport" => {
                let to = self.needed(fields, "to", Type::Point, scope);
                Action::Teleport {
                    to,
                    who: self.or_self(fields, "who", scope),
                }
            }
            "Face" => {
                let toward = self.needed(fields, "toward", Type::Point, scope);
                Action::Face {
                    toward,
                    who: self.or_self(fields, "who", scope),
                }
            }
            _ => {
                let loudness = self
                    .amount(fields.arg("loudness"), scope)
                    .unwrap_or(Expr::Number(1.0));
                Action::Noise {
                    loudness,
                    at: self.or_self(fields, "at", scope),
                }
            }
        })
    }

    pub(super) fn or_self(
        &mut self,
        fields: &mut Fields,
        name: &'static str,
        scope: &mut Scope,
    ) -> Expr {
        self.expr(fields.arg(name), Type::Targets, scope)
            .unwrap_or(Expr::ME)
    }

    fn passed_targets(&mut self, fields: &mut Fields, scope: &mut Scope) -> Expr {
        self.expr(fields.get("targets"), Type::Targets, scope)
            .unwrap_or(Expr::Word(Word::Targets))
    }

    pub(super) fn hit(
        &mut self,
        fields: &mut Fields,
        is_heal: bool,
        scope: &mut Scope,
    ) -> Option<HitDef> {
        let amount = self.needed_amount(fields, "amount", scope);
        let (tags, effects) = (
            self.ids(fields.get("tags")),
            self.plain_effects(fields.get("effects")),
        );
        let attribute = match fields.get("attribute") {
            None => None,
            named => Some(self.changeable(named)?),
        };
        Some(HitDef {
            tags,
            effects,
            ..self.plain_hit(amount, is_heal, attribute, fields.span)?
        })
    }

    pub(super) fn plain_hit(
        &mut self,
        amount: Expr,
        is_heal: bool,
        attribute: Option<AttributeId>,
        span: Span,
    ) -> Option<HitDef> {
        let Some(attribute) = attribute.or(self.defs.vital) else {
            self.error(span, "no file names the vital attribute, as in `vital: \"health\"`, and this names no `attribute`");
            return None;
        };
        let scales = !amount.uses().contains(Uses::STACKS);
        Some(HitDef {
            is_heal,
            amount,
            scales,
            attribute,
            tags: Vec::new(),
            effects: Vec::new(),
        })
    }

    fn radial(&mut self, fields: &mut Fields, scope: &mut Scope) -> Option<Action> {
        let hit = self.hit(fields, false, scope);
        let outer = self.needed_amount(fields, "radius", scope);
        let inner = self.amount(fields.get("inner"), scope);
        let (minimum, falloff) = (
            self.amount(fields.get("minimum"), scope),
            self.amount(fields.get("falloff"), scope),
        );
        if inner
            .as_ref()
            .and_then(Expr::constant)
            .zip(outer.constant())
            .is_some_and(|(inner, outer)| inner > outer)
        {
            self.error(fields.span, "`inner` is beyond `radius`");
        }
        // Asking for any part of a falloff asks for one.
        let inner = inner.or((minimum.is_some() || falloff.is_some()).then_some(Expr::Number(0.0)));
        Some(Action::Radial(Box::new(RadialDef {
            at: self.or_self(fields, "at", scope),
            minimum: minimum.unwrap_or(Expr::Number(0.0)),
            falloff: falloff.unwrap_or(Expr::Number(1.0)),
            bodies_shield: self.flag(fields.get("bodies_shield")),
            filter: self.filter(fields, scope),
            hit: hit?,
            inner,
            outer,
        })))
    }

    fn apply(&mut self, fields: &mut Fields, draft: &mut Draft) -> Option<Action> {
        let effect: Option<EffectId> = self.needed_id(fields, "effect");
        let to = self.recipients(fields, "to", draft);
        let (effect, scope) = (effect?, &mut *draft.scope);
        let (name, variables) = (
            self.defs.effects.shared_name(effect),
            self.defs.effects[effect].variables.clone(),
        );
        let duration = fields.get("duration");
        self.facts
            .given_durations
            .extend(duration.map(|node| (effect, node.span)));
        Some(Action::Apply(Box::new(ApplyDef {
            effect,
            to,
            with: self.given(fields.arg("with"), (&name, &variables), fields.span, scope),
            level: self.number(fields.get("level"), scope),
            stacks: self.at_least(fields.get("stacks"), 1.0, scope),
            duration: self.at_least(duration, 0.001, scope),
            tags: self.ids(fields.get("tags")),
        })))
    }

    /// The first `Set` or `Remember` of a name declares it, for the rest of the program.
    fn set(&mut self, appends: bool, fields: &mut Fields, scope: &mut Scope) -> Option<Action> {
        let named = self.need(fields, "name");
        let value = if appends {
            fields.arg("who")
        } else {
            self.need(fields, "to")
        };
        let known = match &named?.value {
            Value::Text(name) if !appends && self.defs.attributes.find(name).is_some() => {
                let message =
                    format!("`{name}` is an attribute, and `Set` writes variables; use `SetBase`");
                self.error(named?.span, message);
                return None;
            }
            Value::Text(name) => scope.find(name),
            _ => None,
        };
        if appends && known.is_some_and(|known| known.1 != Type::Targets) {
            return self.misplaced(
                fields,
                "`Remember` needs a variable that is a list: start it as \"empty\"",
            );
        }
        let wanted = known
            .map(|known| known.1)
            .or(appends.then_some(Type::Targets));
        let typed = match value {
            Some(value) => self.typed(value, wanted, scope),
            None => Some((Expr::Word(Word::Targets), Type::Targets)),
        };
        let (value, of) = typed.unwrap_or((Expr::Nothing, wanted.unwrap_or(Type::Number)));
        let slot = match known {
            Some((slot, _)) => slot,
            None => {
                let name = self.variable_name(named?, scope)?;
                let slot = scope.declare_local(name, of, Start::Unset);
                scope.unread.retain(|unread| unread.0 != slot);
                scope.unread.push((slot, named?.span));
                Slot::Local(slot)
            }
        };
        Some(if appends {
            Action::Remember(slot, value)
        } else {
            Action::Set(slot, value)
        })
    }

    fn spawn(&mut self, fields: &mut Fields, draft: &mut Draft) -> Option<Action> {
        let template: TemplateId = self.needed_id(fields, "what")?;
        let (name, variables) = (
            self.defs.templates.shared_name(template),
            self.defs.templates[template].variables.clone(),
        );
        let scope = &mut *draft.scope;
        Some(Action::Spawn(Box::new(SpawnDef {
            template,
            at: self.or_self(fields, "at", scope),
            toward: self.expr(fields.arg("toward"), Type::Point, scope),
            target: self.expr(fields.get("target"), Type::Actor, scope),
            with: self.given(fields.get("with"), (&name, &variables), fields.span, scope),
            held_by: self.flag(fields.get("held")).then_some(draft.holder),
        })))
    }
}
