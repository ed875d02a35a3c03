//! What each event's fields hold, so that a scenario's patterns can be checked as it loads.

use self::Kind::*;
use crate::base::events::EventKind;

/// What a field holds when it is not empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Number,
    Bool,
    Point,
    Entity,
    Entities,
    Tag,
    Tags,
    Ability,
    Attribute,
    Effect,
    Montage,
    Template,
    Tree,
    Cooldown,
    /// One of these words.
    Word(&'static [&'static str]),
    /// The name of a montage's section, notify or window.
    Label,
    /// The name of a tree's node, or else its kind.
    Node,
    /// Words for people.
    Message,
    /// A list that no pattern can match.
    Detail,
}

pub(crate) type Fields = &'static [(&'static str, Kind)];

/// Each event's name and fields, without `t`, `actor`, `key` and `cause`.
#[rustfmt::skip]
pub(crate) const EVENTS: &[(&str, Fields)] = &[
    ("spawned", &[("template", Template), ("owner", Entity), ("position", Point)]),
    ("despawned", &[
        ("template", Template),
        ("reason", Word(&["game", "dismissed", "expired", "impact", "orphaned", "died", "reloaded"])),
        ("position", Point),
    ]),
    ("ability_granted", &[("ability", Ability)]),
    ("ability_revoked", &[("ability", Ability)]),
    ("ability_activated", &[("ability", Ability), ("run", Number)]),
    ("ability_committed", &[("ability", Ability), ("run", Number)]),
    ("ability_refused", &[
        ("ability", Ability),
        ("reason", Word(&[
            "not_granted", "dead", "cooldown", "cost", "blocked", "blocked_by", "missing",
            "instigator_tags", "target_tags", "condition", "already_running", "limit",
        ])),
        ("message", Message), ("left", Number), ("attribute", Attribute), ("short", Number),
        ("tag", Tag), ("by", Ability),
    ]),
    ("ability_ended", &[
        ("ability", Ability), ("run", Number),
        ("reason", Word(&[
            "completed", "cancelled", "interrupted", "failed", "released", "revoked", "died",
            "despawned", "reloaded",
        ])),
    ]),
    ("cooldown_ready", &[("cooldown", Cooldown)]),
    ("targeted", &[("ability", Ability), ("targets", Entities), ("points", Detail)]),
    ("effect_applied", &[("effect", Effect), ("handle", Number), ("source", Entity), ("stacks", Number)]),
    ("effect_refused", &[
        ("effect", Effect),
        ("reason", Word(&[
            "unknown", "dead", "missing_value", "unknown_value", "not_finite", "immune",
            "intercepted", "requirement", "chance", "stack_full", "limit",
        ])),
        ("message", Message), ("by", Effect),
    ]),
    ("effect_stacked", &[("effect", Effect), ("handle", Number), ("stacks", Number)]),
    ("effect_overflowed", &[("effect", Effect), ("excess", Number)]),
    ("effect_inhibited", &[("effect", Effect), ("handle", Number)]),
    ("effect_resumed", &[("effect", Effect), ("handle", Number)]),
    ("effect_removed", &[
        ("effect", Effect), ("handle", Number),
        ("reason", Word(&["expired", "removed", "released", "overflowed", "died", "despawned", "reloaded"])),
    ]),
    ("tag_added", &[("tag", Tag)]),
    ("tag_removed", &[("tag", Tag)]),
    ("attribute_changed", &[("attribute", Attribute), ("from", Number), ("to", Number)]),
    ("hit", &[
        ("kind", Word(&["damage", "heal"])), ("attribute", Attribute), ("attacker", Entity),
        ("ability", Ability), ("effect", Effect), ("raw", Number), ("mitigated", Number),
        ("absorbed", Number), ("dealt", Number), ("overkill", Number), ("cancelled", Bool),
        ("tags", Tags), ("adjustments", Detail),
    ]),
    ("depleted", &[("instigator", Entity)]),
    ("died", &[("killer", Entity)]),
    ("revived", &[]),
    ("gameplay_event", &[
        ("tag", Tag), ("instigator", Entity), ("target", Entity), ("magnitude", Number),
        ("targets", Entities),
    ]),
    ("cue", &[
        ("tag", Tag), ("phase", Word(&["executed", "added", "removed"])), ("handle", Number),
        ("magnitude", Number), ("position", Point),
    ]),
    ("montage_played", &[("montage", Montage), ("section", Label), ("rate", Number)]),
    ("montage_ended", &[("montage", Montage), ("interrupted", Bool)]),
    ("notify", &[("montage", Montage), ("name", Label)]),
    ("window_opened", &[("montage", Montage), ("name", Label)]),
    ("window_closed", &[("montage", Montage), ("name", Label), ("interrupted", Bool)]),
    ("impact", &[("other", Entity), ("point", Point), ("normal", Point)]),
    ("move_ended", &[("arrived", Bool)]),
    ("node_entered", &[("tree", Tree), ("node", Node), ("index", Number)]),
    ("node_exited", &[("tree", Tree), ("node", Node), ("index", Number), ("succeeded", Bool)]),
    ("fault", &[
        ("reason", Word(&["not_finite", "loop", "limit", "extension_state", "events_dropped"])),
        ("message", Message),
    ]),
];

/// What a record calls this kind of event.
pub(crate) fn name_of(kind: &EventKind) -> &'static str {
    match kind {
        EventKind::Spawned { .. } => "spawned",
        EventKind::Despawned { .. } => "despawned",
        EventKind::AbilityGranted { .. } => "ability_granted",
        EventKind::AbilityRevoked { .. } => "ability_revoked",
        EventKind::AbilityActivated { .. } => "ability_activated",
        EventKind::AbilityCommitted { .. } => "ability_committed",
        EventKind::AbilityRefused { .. } => "ability_refused",
        EventKind::AbilityEnded { .. } => "ability_ended",
        EventKind::CooldownReady { .. } => "cooldown_ready",
        EventKind::Targeted { .. } => "targeted",
        EventKind::EffectApplied { .. } => "effect_applied",
        EventKind::EffectRefused { .. } => "effect_refused",
        EventKind::EffectStacked { .. } => "effect_stacked",
        EventKind::EffectOverflowed { .. } => "effect_overflowed",
        EventKind::EffectInhibited { .. } => "effect_inhibited",
        EventKind::EffectResumed { .. } => "effect_resumed",
        EventKind::EffectRemoved { .. } => "effect_removed",
        EventKind::TagAdded { .. } => "tag_added",
        EventKind::TagRemoved { .. } => "tag_removed",
        EventKind::AttributeChanged { .. } => "attribute_changed",
        EventKind::Hit(_) => "hit",
        EventKind::Depleted { .. } => "depleted",
        EventKind::Died { .. } => "died",
        EventKind::Revived { .. } => "revived",
        EventKind::Gameplay(_) => "gameplay_event",
        EventKind::Cue { .. } => "cue",
        EventKind::MontagePlayed { .. } => "montage_played",
        EventKind::MontageEnded { .. } => "montage_ended",
        EventKind::Notify { .. } => "notify",
        EventKind::WindowOpened { .. } => "window_opened",
        EventKind::WindowClosed { .. } => "window_closed",
        EventKind::Impact { .. } => "impact",
        EventKind::MoveEnded { .. } => "move_ended",
        EventKind::NodeEntered { .. } => "node_entered",
        EventKind::NodeExited { .. } => "node_exited",
        EventKind::Fault(_) => "fault",
    }
}

/// Whether an event's fields are the ones listed for it.
pub(super) fn describes(event: &str, fields: &[(&str, super::Field)]) -> bool {
    let agree = |(listed, given): (&(&str, Kind), &(&str, super::Field))| match listed.1 {
        _ if listed.0 != given.0 => false,
        Word(words) => given.1.as_text().is_some_and(|word| words.contains(&word)),
        _ => true,
    };
    EVENTS.iter().any(|(name, listed)| {
        *name == event && listed.len() == fields.len() && listed.iter().zip(fields).all(agree)
    })
}
