//! The inputs of a timeline.

use super::Loader;
use super::values::stated;
use crate::base::events::HitKind;
use crate::base::ids::{EffectId, KeyId};
use crate::content::files::Node;
use crate::content::read::{Fields, Reader};
use crate::tools::scenario::Input;

#[rustfmt::skip]
const INPUTS: [&str; 31] = [
    "Press", "Release", "Tap", "Aim", "Confirm", "Cancel", "Steer", "MoveTo", "Teleport", "Face",
    "Activate", "CancelAbility", "CancelTagged", "Apply", "Remove", "Damage", "Heal", "Send",
    "AddTag", "RemoveTag", "SetBase", "SetKey", "SetLevel", "SetTeam", "Grant", "Revoke", "Spawn",
    "Despawn", "Step", "Snapshot", "Restore",
];

impl Loader<'_> {
    pub fn input(&mut self, node: &Node) -> Option<Input> {
        let what = "an input, or expected values as in `{\"hero.health\": 80}`";
        let (name, mut fields) = self.variant(node, what);
        let input = match name {
            "Snapshot" => Some(Input::Snapshot),
            "Restore" => Some(Input::Restore),
            "Step" => {
                let length = self.need(&mut fields, "length");
                self.moment(length).map(Input::Step)
            }
            // Both were read with the cast.
            "Spawn" => {
                let (name, _) = (fields.arg("name"), fields.arg("member"));
                name.and_then(|name| self.member(name)).map(Input::Spawn)
            }
            _ if INPUTS.contains(&name) => {
                let who = self
                    .need(&mut fields, "who")
                    .and_then(|node| self.member(node));
                let input = self.input_to(who.unwrap_or_default(), name, &mut fields);
                who.and(input)
            }
            _ => return self.unknown_variant(node, "input", &INPUTS),
        };
        self.done(fields);
        input
    }

    /// Every field is asked for before a mistake in one gives `None`, so that the rest are checked too.
    fn input_to(&mut self, who: usize, name: &str, fields: &mut Fields) -> Option<Input> {
        Some(match name {
            "Press" => Input::Press(who, self.needed_id(fields, "input")?),
            "Release" => Input::Release(who, self.needed_id(fields, "input")?),
            "Tap" => Input::Tap(who, self.needed_id(fields, "input")?),
            "Aim" => Input::Aim(who, self.place(fields.arg("at"))),
            "Confirm" => Input::Confirm(who),
            "Cancel" => Input::Cancel(who),
            "Steer" => {
                let direction = self.need(fields, "direction")?;
                Input::Steer(who, self.point(direction)?)
            }
            "MoveTo" => Input::MoveTo {
                who,
                to: self.place(fields.arg("to")),
                within: self.distance(fields.arg("within")).unwrap_or(0.0),
            },
            "Teleport" => {
                let to = self.need(fields, "to")?;
                if stated(Some(to)).is_none() {
                    return self.expected(to, "a point or a member");
                }
                Input::Teleport(who, self.place(Some(to))?)
            }
            "Face" => {
                let facing = self.need(fields, "facing")?;
                Input::Face(who, self.facing(facing)?)
            }
            "Activate" => {
                let ability = self.needed_id(fields, "ability");
                let target = self.optional_member(fields.arg("target"));
                Input::Activate {
                    who,
                    ability: ability?,
                    target,
                }
            }
            "CancelAbility" => Input::CancelAbility(who, self.needed_id(fields, "ability")?),
            "CancelTagged" => Input::CancelTagged(who, self.needed_id(fields, "tag")?),
            "Apply" => self.apply(who, fields)?,
            "Remove" => {
                let effect = self.needed_id(fields, "effect");
                let stacks = self.whole(stated(fields.arg("stacks")), 1, u32::MAX);
                Input::Remove {
                    who,
                    effect: effect?,
                    stacks,
                }
            }
            "Damage" => self.hit(who, HitKind::Damage, fields)?,
            "Heal" => self.hit(who, HitKind::Heal, fields)?,
            "Send" => {
                let event = self.needed_id(fields, "event");
                Input::Send {
                    who,
                    magnitude: self.literal(stated(fields.arg("magnitude"))).unwrap_or(0.0),
                    instigator: self.optional_member(fields.arg("instigator")),
                    target: self.optional_member(fields.arg("target")),
                    event: event?,
                }
            }
            "AddTag" => Input::AddTag(who, self.needed_id(fields, "tag")?),
            "RemoveTag" => Input::RemoveTag(who, self.needed_id(fields, "tag")?),
            "SetBase" => {
                let (attribute, value) =
                    (self.need(fields, "attribute"), self.need(fields, "value"));
                if stated(attribute).is_none() {
                    return self.expected(attribute?, "a name in quotes");
                }
                let (attribute, value) = self.changeable(attribute).zip(self.literal(value))?;
                Input::SetBase(who, attribute, value)
            }
            "SetKey" => {
                let (key, value) = (self.needed_id::<KeyId>(fields, "key"), fields.arg("value"));
                Input::SetKey(who, key?, self.given(value, self.content.defs.keys[key?]))
            }
            "SetLevel" => {
                let level = self.need(fields, "level");
                Input::SetLevel(who, self.literal(level)?)
            }
            "SetTeam" => Input::SetTeam(who, self.optional_id(fields.arg("team"))),
            "Grant" => {
                let ability = self.needed_id(fields, "ability");
                Input::Grant {
                    who,
                    level: self.literal(stated(fields.arg("level"))),
                    input: self.optional_id(fields.arg("input")),
                    ability: ability?,
                }
            }
            "Revoke" => Input::Revoke(who, self.needed_id(fields, "ability")?),
            "Despawn" => Input::Despawn(who),
            _ => return None,
        })
    }

    fn apply(&mut self, who: usize, fields: &mut Fields) -> Option<Input> {
        let named = self.need(fields, "effect");
        let effect: Option<EffectId> = named.and_then(|node| self.id(node));
        let source = self.optional_member(fields.arg("source"));
        let level = self.literal(stated(fields.arg("level")));
        let stacks = self
            .whole(stated(fields.arg("stacks")), 1, u32::MAX)
            .unwrap_or(1);
        let (duration, values) = (stated(fields.arg("duration")), fields.arg("values"));
        let tags = self.ids(fields.arg("tags"));

        let (effect, content) = (effect?, self.content);
        let def = &content.defs.effects[effect];
        if let Some(node) = duration.filter(|_| !def.is_lasting()) {
            self.disagree(
                node.span,
                "this effect is instant, so it cannot be given a duration",
            );
        }
        let (duration, values) = (
            self.moment(duration),
            self.values(values, &def.variables, named?.span),
        );
        Some(Input::Apply {
            who,
            effect,
            source,
            level,
            stacks,
            duration,
            values,
            tags,
        })
    }

    fn hit(&mut self, who: usize, kind: HitKind, fields: &mut Fields) -> Option<Input> {
        let node = self.need(fields, "amount");
        let amount = match self.literal(node) {
            Some(..0.0) => self.expected(node?, "an amount of 0 or more"),
            amount => amount,
        };
        let attacker = self.optional_member(fields.arg("attacker"));
        let tags = self.ids(fields.arg("tags"));
        let effects = self.effects_without_values(fields.arg("effects"));
        let named = stated(fields.arg("attribute"));
        if named.is_none() && self.content.vital().is_none() {
            self.disagree(
                fields.span,
                "this needs an `attribute`, since the content has no `vital` one",
            );
        }
        let attribute = self.changeable(named);
        Some(Input::Hit {
            who,
            kind,
            amount: amount?,
            attacker,
            tags,
            effects,
            attribute,
        })
    }
}
