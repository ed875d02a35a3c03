//! Compiles triggers, and the topics that they listen for.

use super::Compiler;
use super::advice;
use super::read::{Fields, Reader};
use super::steps::Owner;
use super::variables::Scope;
use crate::base::limits;
use crate::content::defs::{CooldownStore, InternalCooldown, Start, Topic, TriggerDef};
use crate::content::expr::{Type, Uses};
use crate::content::files::{Node, Value};
use crate::content::schema::{self, Family};

impl Compiler<'_> {
    /// A gameplay event's tag, or a happening of `family`.
    pub(super) fn topic(&mut self, node: &Node, family: &Family) -> Option<Topic> {
        let topic = match &node.value {
            Value::Text(tag) if self.is_tag(tag) || advice::unquote(node, family).is_none() => {
                Topic::Event(self.id(node)?)
            }
            _ => self.happening(node, family)?,
        };
        // A step that waits for this replaces the event.
        self.hit_tags.is_about_hit &= self.is_hit(topic);
        self.note_topic(topic, node.span);
        Some(topic)
    }

    fn is_tag(&self, name: &str) -> bool {
        self.defs.tags.find(name).is_some()
    }

    fn happening(&mut self, node: &Node, family: &Family) -> Option<Topic> {
        let (name, fields) = &self.variant(node, family)?;
        Some(match *name {
            "Event" => Topic::Event(self.id_in(fields, "tag")?),
            "TagAdded" => Topic::TagAdded(self.id_in(fields, "tag")?),
            "TagRemoved" => Topic::TagRemoved(self.id_in(fields, "tag")?),
            "AttributeChanged" => Topic::Attribute(self.id_in(fields, "attribute")?),
            "EffectApplied" => Topic::EffectApplied(self.id_in(fields, "effect")),
            "EffectRemoved" => Topic::EffectRemoved(self.id_in(fields, "effect")),
            "Activated" => Topic::Activated(self.id_in(fields, "ability")),
            "Ended" => Topic::Ended(self.id_in(fields, "ability")),
            "Press" => Topic::Press(self.id_in(fields, "input")?),
            "Release" => Topic::Release(self.id_in(fields, "input")?),
            "Confirm" => Topic::Confirm,
            "Cancel" => Topic::Cancel,
            "Landed" => Topic::Landed,
            _ => self.cast_topic(name, fields)?,
        })
    }

    pub(super) fn triggers<'n>(
        &mut self,
        nodes: impl IntoIterator<Item = &'n Node>,
        owner: Owner,
        scope: &mut Scope,
    ) -> Vec<TriggerDef> {
        let mut triggers = Vec::new();
        for (index, node) in nodes.into_iter().enumerate() {
            if index == limits::LIST_ENTRIES {
                self.error(
                    node.span,
                    format!("a definition may have at most {index} triggers"),
                );
                break;
            }
            let fields = &self.fields(node, &schema::TRIGGER);
            let topic = fields
                .get("on")
                .and_then(|node| self.topic(node, &schema::HAPPENING));
            self.hit_tags.is_about_hit = topic.is_some_and(|topic| self.is_hit(topic));
            let at_firing = Uses::EVENT | Uses::RANDOM;
            let condition =
                scope.with(at_firing, |scope| self.optional_expr(fields, "when", scope));
            let cooldown = scope.with(at_firing, |scope| self.internal_cooldown(fields, scope));
            let role = format!("triggers[{index}]");
            let steps = self.program(fields.get("steps"), role, owner, scope);
            self.hit_tags.is_about_hit = false;
            triggers.extend(topic.map(|topic| TriggerDef {
                topic,
                condition,
                cooldown,
                steps,
            }));
        }
        triggers
    }

    pub(super) fn internal_cooldown(
        &mut self,
        fields: &Fields,
        scope: &mut Scope,
    ) -> Option<InternalCooldown> {
        let group = fields.get("cooldown_group");
        let Some(seconds) = self.optional_expr(fields, "cooldown", scope) else {
            if let Some(group) = group {
                self.error(group.span, "`cooldown_group` needs a `cooldown`");
            }
            return None;
        };
        let kept_in = match group {
            Some(group) => {
                let name = self.text(group)?;
                // It is missing only if there are too many cooldowns, which has been reported.
                CooldownStore::Group(self.defs.cooldowns.find(name)?)
            }
            // No expression can read a variable whose name has brackets.
            None => CooldownStore::Variable(scope.declare_owned(
                "(cooldown)",
                Type::Number,
                Start::Unset,
            )),
        };
        Some(InternalCooldown { seconds, kept_in })
    }
}
