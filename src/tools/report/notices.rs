//! The events besides hits that a reader asks "why?" of: early ends, removals, refusals and deaths.

use serde_json::{Value, json};

use crate::tools::log::{Narrator, Record};
use crate::{
    AbilityId, Content, EffectId, EffectRefusal, EndReason, EventKind, Refusal, RemovalReason,
    TagId,
};

/// Something about an actor for which a later ability or effect may be refused.
///
/// A refusal's own cause is whatever made the attempt. What stood in its way is the latest event
/// that brought such a state about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Hindrance {
    Tag(TagId),
    NoTag(TagId),
    Running(AbilityId),
    Cooldown(AbilityId),
    Effect(EffectId),
    Death,
}

impl Hindrance {
    pub fn begun_by(event: &EventKind) -> Option<Self> {
        Some(match *event {
            EventKind::TagAdded { tag } => Self::Tag(tag),
            EventKind::TagRemoved { tag } => Self::NoTag(tag),
            EventKind::AbilityActivated { ability, .. } => Self::Running(ability),
            EventKind::AbilityCommitted { ability, .. } => Self::Cooldown(ability),
            EventKind::EffectApplied { effect, .. } => Self::Effect(effect),
            EventKind::Died { .. } => Self::Death,
            _ => return None,
        })
    }

    pub fn met_by(event: &EventKind) -> Option<Self> {
        match *event {
            EventKind::AbilityRefused { ability, reason } => match reason {
                Refusal::BlockedByTag(tag) => Some(Self::Tag(tag)),
                Refusal::MissingTag(tag) => Some(Self::NoTag(tag)),
                Refusal::BlockedByAbility(other) => Some(Self::Running(other)),
                Refusal::AlreadyRunning => Some(Self::Running(ability)),
                Refusal::Cooldown { .. } => Some(Self::Cooldown(ability)),
                Refusal::Dead => Some(Self::Death),
                _ => None,
            },
            EventKind::EffectRefused {
                reason: EffectRefusal::Immune(guard) | EffectRefusal::Intercepted(guard),
                ..
            } => Some(Self::Effect(guard)),
            _ => None,
        }
    }
}

/// What the page says of an event, or `None` if it needs no explaining. `web/explain.js` reads it.
///
/// `kind` and `name` are those of the lane's bar that it ends, or else `kind` is `refusal`.
pub fn describe(
    event: &EventKind,
    record: &Record,
    narrator: &Narrator,
    content: &Content,
) -> Option<Value> {
    let reason = record.text("reason");
    let refusal =
        |name| json!({ "kind": "refusal", "name": name, "reason": record.text("message") });
    Some(match *event {
        EventKind::AbilityEnded {
            reason: EndReason::Completed,
            ..
        }
        | EventKind::EffectRemoved {
            reason: RemovalReason::Expired,
            ..
        }
        | EventKind::EffectRefused {
            reason: EffectRefusal::Dead,
            ..
        } => return None,
        EventKind::AbilityEnded {
            ability,
            interruption,
            ..
        } => {
            // The record has these only for content that watches casts.
            let by = interruption.map(|by| {
                json!({
                    "actor": by.actor.map(|actor| narrator.name_of(actor)),
                    "ability": by.ability.map(|ability| content.name(ability)),
                    "effect": by.effect.map(|effect| content.name(effect)),
                    "tag": by.tag.map(|tag| content.name(tag)),
                })
            });
            json!({ "kind": "ability", "name": content.name(ability), "reason": reason, "by": by })
        }
        EventKind::EffectRemoved { effect, .. } => {
            json!({ "kind": "effect", "name": content.name(effect), "reason": reason })
        }
        EventKind::AbilityRefused { ability, .. } => refusal(content.name(ability)),
        EventKind::EffectRefused { effect, .. } => refusal(content.name(effect)),
        EventKind::Died { .. } => json!({ "kind": "dead", "name": "dead" }),
        _ => return None,
    })
}
