//! The inputs of a timeline.
//!
//! A field that may be a mistake is unwrapped last, so that the others are checked too.

use super::{Loader, schema};
use crate::base::events::HitKind;
use crate::base::ids::{EffectId, KeyId};
use crate::content::files::Node;
use crate::content::read::{Fields, Reader, unhandled};
use crate::tools::scenario::Input;

impl Loader<'_> {
    pub fn input(&mut self, node: &Node) -> Option<Input> {
        let (name, fields) = self.variant(node, &schema::INPUT)?;
        match name {
            "Snapshot" => Some(Input::Snapshot),
            "Restore" => Some(Input::Restore),
            "Step" => self.moment(&fields, "length").map(Input::Step),
            // Its `member` was read with the cast.
            "Spawn" => self.member_in(&fields, "name").map(Input::Spawn),
            _ => {
                let who = self.member_in(&fields, "who");
                let input = self.input_to(who.unwrap_or_default(), name, &fields);
                who.and(input)
            }
        }
    }

    fn input_to(&mut self, who: usize, name: &str, fields: &Fields) -> Option<Input> {
        Some(match name {
            "Press" => Input::Press(who, self.id_in(fields, "input")?),
            "Release" => Input::Release(who, self.id_in(fields, "input")?),
            "Tap" => Input::Tap(who, self.id_in(fields, "input")?),
            "Aim" => Input::Aim(who, fields.get("at").and_then(|node| self.place(node))),
            "Confirm" => Input::Confirm(who),
            "Cancel" => Input::Cancel(who),
            "AimAlong" => Input::AimAlong(who, self.point(fields.get("direction")?)?),
            "Steer" => Input::Steer(who, self.point(fields.get("direction")?)?),
            "MoveTo" => Input::MoveTo {
                who,
                to: fields.get("to").and_then(|node| self.place(node)),
                within: self.plain(fields, "within") as f32,
            },
            "Teleport" => Input::Teleport(who, self.place(fields.get("to")?)?),
            "Face" => Input::Face(who, self.facing(fields.get("facing")?)?),
            "Activate" => Input::Activate {
                who,
                target: self.member_in(fields, "target"),
                ability: self.id_in(fields, "ability")?,
            },
            "CancelAbility" => Input::CancelAbility(who, self.id_in(fields, "ability")?),
            "CancelTagged" => Input::CancelTagged(who, self.id_in(fields, "tag")?),
            "Apply" => self.apply(who, fields)?,
            "Remove" => Input::Remove {
                who,
                stacks: self.optional_whole(fields, "stacks"),
                effect: self.id_in(fields, "effect")?,
            },
            "Damage" => self.hit(who, HitKind::Damage, fields)?,
            "Heal" => self.hit(who, HitKind::Heal, fields)?,
            "Send" => Input::Send {
                who,
                magnitude: self.plain(fields, "magnitude"),
                instigator: self.member_in(fields, "instigator"),
                target: self.member_in(fields, "target"),
                event: self.id_in(fields, "event")?,
            },
            "AddTag" => Input::AddTag(who, self.id_in(fields, "tag")?),
            "RemoveTag" => Input::RemoveTag(who, self.id_in(fields, "tag")?),
            "SetBase" => {
                let value = self.plain(fields, "value");
                Input::SetBase(who, self.changeable(fields.get("attribute")?)?, value)
            }
            "SetKey" => {
                let key: KeyId = self.id_in(fields, "key")?;
                let value = self.given(fields.get("value"), self.content.defs.keys[key]);
                Input::SetKey(who, key, value)
            }
            "SetLevel" => Input::SetLevel(who, self.plain(fields, "level")),
            "SetTeam" => Input::SetTeam(who, self.id_in(fields, "team")),
            "Grant" => Input::Grant {
                who,
                level: self.optional_plain(fields, "level"),
                input: self.id_in(fields, "input"),
                ability: self.id_in(fields, "ability")?,
            },
            "Revoke" => Input::Revoke(who, self.id_in(fields, "ability")?),
            "Despawn" => Input::Despawn(who),
            _ => return unhandled(name),
        })
    }

    fn apply(&mut self, who: usize, fields: &Fields) -> Option<Input> {
        let source = self.member_in(fields, "source");
        let level = self.optional_plain(fields, "level");
        let stacks = self.plain(fields, "stacks") as u32;
        let duration = self.moment(fields, "duration");
        let tags = self.ids(fields.get("tags"));

        let named = fields.get("effect")?;
        let effect: EffectId = self.id(named)?;
        let def = &self.content.defs.effects[effect];
        if let Some(node) = fields.get("duration").filter(|_| !def.is_lasting()) {
            self.disagree(
                node.span,
                "this effect is instant, so it cannot be given a duration",
            );
        }
        Some(Input::Apply {
            who,
            effect,
            source,
            level,
            stacks,
            duration,
            values: self.values(fields.get("values"), &def.variables, named.span),
            tags,
        })
    }

    fn hit(&mut self, who: usize, kind: HitKind, fields: &Fields) -> Option<Input> {
        let amount = self.plain(fields, "amount");
        if let Some(node) = fields.get("amount").filter(|_| amount < 0.0) {
            self.report_expected(node, "an amount of 0 or more");
        }
        let attribute = fields.get("attribute");
        if attribute.is_none() && self.content.vital().is_none() {
            self.disagree(
                fields.span,
                "this needs an `attribute`, since the content has no `vital` one",
            );
        }
        Some(Input::Hit {
            who,
            kind,
            amount,
            attacker: self.member_in(fields, "attacker"),
            tags: self.ids(fields.get("tags")),
            effects: self.effects_without_values(fields.get("effects")),
            attribute: attribute.and_then(|node| self.changeable(node)),
        })
    }
}
