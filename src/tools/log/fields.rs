//! How each type in an event is logged: the names of its fields, what they hold, and their values.

use std::sync::Arc;

use glam::Vec3;
use hecs::Entity;

use super::schema::Kind;
use super::words::Worded;
use super::{Field, Narrator};
use crate::api::Definition;
use crate::base::events::{
    Adjustment, CuePhase, DespawnReason, EffectRefusal, EndReason, EventKind, Fault, GameplayEvent,
    HitKind, HitReport, Interruption, MoveFailure, Refusal, RemovalReason,
};
use crate::base::handles::{CueHandle, EffectHandle, Handle, RunHandle};
use crate::base::ids::{AbilityId, AttributeId, EffectId, MontageId, TagId, TemplateId, TreeId};
use crate::base::target_data::TargetData;

/// One event's fields, while they are being written.
pub(super) struct Writer<'w> {
    pub narrator: &'w Narrator,
    pub event: &'w EventKind,
    pub fields: Vec<(&'static str, Field)>,
}

/// A way to log a `T` that an event calls `name`. Most types are their own way.
pub(super) trait Logs<T> {
    fn describe(name: &'static str, fields: &mut Vec<(&'static str, Kind)>);

    fn write(name: &'static str, value: &T, log: &mut Writer);
}

/// A type that is logged as one field.
trait Single {
    const KIND: Kind;

    fn field(&self, log: &Writer) -> Field;
}

impl<T: Single> Logs<T> for T {
    fn describe(name: &'static str, fields: &mut Vec<(&'static str, Kind)>) {
        fields.push((name, T::KIND));
    }

    fn write(name: &'static str, value: &T, log: &mut Writer) {
        let field = value.field(log);
        log.fields.push((name, field));
    }
}

impl<T: Single> Single for Option<T> {
    const KIND: Kind = T::KIND;

    fn field(&self, log: &Writer) -> Field {
        self.as_ref().map_or(Field::None, |value| value.field(log))
    }
}

macro_rules! single {
    ($($($of:ty),+ as $kind:expr => |$value:ident, $log:pat_param| $field:expr;)*) => {$($(
        impl Single for $of {
            const KIND: Kind = $kind;

            fn field(&self, $log: &Writer) -> Field {
                let $value = self;
                Field::from($field)
            }
        }
    )+)*};
}

single! {
    bool as Kind::Bool => |flag, _| *flag;
    u32, f64 as Kind::Number => |number, _| *number;
    Vec3 as Kind::Point => |point, _| *point;
    Arc<str> as Kind::Label => |label, _| &**label;
    RunHandle, EffectHandle, CueHandle as Kind::Number => |handle, _| handle.sequence();
    Entity as Kind::Entity => |entity, log| log.narrator.name_of(*entity);
    TargetData as Kind::Entities => |targets, log| {
        Field::from_iter(targets.actors().map(|actor| actor.field(log)))
    };
    AbilityId as Kind::Ability => |id, log| log.name(*id);
    AttributeId as Kind::Attribute => |id, log| log.name(*id);
    EffectId as Kind::Effect => |id, log| log.name(*id);
    MontageId as Kind::Montage => |id, log| log.name(*id);
    TagId as Kind::Tag => |id, log| log.name(*id);
    TemplateId as Kind::Template => |id, log| log.name(*id);
    TreeId as Kind::Tree => |id, log| log.name(*id);
    CuePhase, DespawnReason, EndReason, MoveFailure, RemovalReason as Kind::Word(Self::WORDS) => |value, _| value.word();
}

/// Declares ways that give fields with names of their own: `Way for Type`, and then for each field
/// its name, what it holds, and its value.
macro_rules! several {
    ($($way:ident for $of:ty => |$value:ident, $log:ident| {
        $($name:ident: $kind:expr => $field:expr,)+
    })*) => {$(
        impl Logs<$of> for $way {
            fn describe(_: &'static str, fields: &mut Vec<(&'static str, Kind)>) {
                fields.extend([$((stringify!($name), $kind)),+]);
            }

            fn write(_: &'static str, $value: &$of, $log: &mut Writer) {
                let fields = [$((stringify!($name), Field::from($field))),+];
                $log.fields.extend(fields);
            }
        }
    )*};
}

pub(super) struct AsCooldown;
pub(super) struct AsNode;
pub(super) struct WithPoints;
struct AsWhole;

/// Only a hit of several parts has the field for them.
impl Logs<HitReport> for HitReport {
    fn describe(name: &'static str, fields: &mut Vec<(&'static str, Kind)>) {
        AsWhole::describe(name, fields);
        fields.push(("parts", Kind::Detail));
    }

    fn write(name: &'static str, hit: &HitReport, log: &mut Writer) {
        AsWhole::write(name, hit, log);
        if !hit.parts().is_empty() {
            let parts = log.parts(hit);
            log.fields.push(("parts", parts));
        }
    }
}

/// Only content that watches casts logs what cut one short, so that other logs stay as they were.
pub(super) struct AsBlame;

impl Logs<Option<Interruption>> for AsBlame {
    fn describe(name: &'static str, fields: &mut Vec<(&'static str, Kind)>) {
        Interruption::describe(name, fields);
    }

    fn write(name: &'static str, interruption: &Option<Interruption>, log: &mut Writer) {
        if log.narrator.content().defs.watches_casts {
            Interruption::write(name, &interruption.unwrap_or_default(), log);
        }
    }
}

several! {
    AsCooldown for Arc<str> => |name, log| {
        cooldown: Kind::Cooldown => &**name,
    }

    Interruption for Interruption => |by, log| {
        by: Kind::Entity => by.actor.field(log),
        by_ability: Kind::Ability => by.ability.field(log),
        by_effect: Kind::Effect => by.effect.field(log),
        by_tag: Kind::Tag => by.tag.field(log),
    }

    AsNode for u16 => |index, log| {
        node: Kind::Node => log.node_name(*index),
        index: Kind::Number => u32::from(*index),
    }

    WithPoints for TargetData => |targets, log| {
        targets: Kind::Entities => targets.field(log),
        points: Kind::Detail => {
            Field::from_iter(targets.as_slice().iter().filter_map(|target| target.point()))
        },
    }

    AsWhole for HitReport => |hit, log| {
        kind: Kind::Word(HitKind::WORDS) => hit.kind.word(),
        attribute: Kind::Attribute => hit.attribute.field(log),
        attacker: Kind::Entity => hit.attacker.field(log),
        ability: Kind::Ability => hit.ability.field(log),
        effect: Kind::Effect => hit.effect.field(log),
        raw: Kind::Number => hit.raw,
        mitigated: Kind::Number => hit.mitigated(),
        absorbed: Kind::Number => hit.absorbed(),
        dealt: Kind::Number => hit.dealt,
        overkill: Kind::Number => hit.overkill,
        cancelled: Kind::Bool => hit.cancelled,
        tags: Kind::Tags => Field::from_iter(hit.tags().iter().map(|tag| tag.field(log))),
        adjustments: Kind::Detail => log.adjustments(hit.adjustments()),
    }

    GameplayEvent for GameplayEvent => |event, log| {
        tag: Kind::Tag => event.tag.field(log),
        instigator: Kind::Entity => event.instigator.field(log),
        target: Kind::Entity => event.target.field(log),
        magnitude: Kind::Number => event.magnitude,
        targets: Kind::Entities => event.targets.field(log),
    }

    Refusal for Refusal => |refusal, log| {
        reason: Kind::Word(Refusal::WORDS) => refusal.word(),
        message: Kind::Message => log.narrator.content().explain(*refusal),
        left: Kind::Number => match refusal {
            Refusal::Cooldown { left } => Some(left.as_secs()),
            _ => None,
        },
        attribute: Kind::Attribute => match refusal {
            Refusal::Cost { attribute, .. } => attribute.field(log),
            _ => Field::None,
        },
        short: Kind::Number => match refusal {
            Refusal::Cost { short, .. } => Some(*short),
            _ => None,
        },
        tag: Kind::Tag => match refusal {
            Refusal::BlockedByTag(tag)
            | Refusal::MissingTag(tag)
            | Refusal::Unmet(tag)
            | Refusal::InstigatorTags(tag)
            | Refusal::TargetTags(tag) => tag.field(log),
            _ => Field::None,
        },
        by: Kind::Ability => match refusal {
            Refusal::BlockedByAbility(blocker) => blocker.field(log),
            _ => Field::None,
        },
    }

    EffectRefusal for EffectRefusal => |refusal, log| {
        reason: Kind::Word(EffectRefusal::WORDS) => refusal.word(),
        message: Kind::Message => log.narrator.content().explain_effect(refusal),
        by: Kind::Effect => match refusal {
            EffectRefusal::Immune(by) | EffectRefusal::Intercepted(by) => by.field(log),
            _ => Field::None,
        },
    }

    Fault for Fault => |fault, log| {
        reason: Kind::Word(Fault::WORDS) => fault.word(),
        message: Kind::Message => fault.to_string(),
    }
}

impl Writer<'_> {
    fn name(&self, id: impl Definition) -> &str {
        self.narrator.content().name(id)
    }

    fn node_name(&self, index: u16) -> Field {
        match *self.event {
            EventKind::NodeEntered { tree, .. } | EventKind::NodeExited { tree, .. } => {
                self.narrator.content().node_name(tree, index).into()
            }
            _ => {
                debug_assert!(false, "an event with a node says whose tree it is");
                Field::None
            }
        }
    }

    fn parts(&self, hit: &HitReport) -> Field {
        let groups = hit.parts().iter().map(|part| {
            Field::Group(vec![
                (
                    "tags",
                    part.tags().iter().map(|tag| tag.field(self)).collect(),
                ),
                ("raw", part.raw.into()),
                ("amount", part.amount.into()),
                ("adjustments", self.adjustments(part.adjustments())),
            ])
        });
        groups.collect()
    }

    fn adjustments(&self, adjustments: &[Adjustment]) -> Field {
        let groups = adjustments.iter().map(|change| {
            Field::Group(vec![
                ("stage", change.stage.word().into()),
                ("effect", change.effect.field(self)),
                ("before", change.before.into()),
                ("after", change.after.into()),
            ])
        });
        groups.collect()
    }
}
