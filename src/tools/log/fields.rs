//! The fields of each kind of event. Their names and words are promised, so none comes from `Debug`.

use hecs::Entity;

use super::{Field, Narrator, Record, schema};
use crate::api::Definition;
use crate::base::events::{
    CuePhase, DespawnReason, EffectRefusal, EndReason, Event, EventKind, Fault, HitKind, HitReport,
    Refusal, RemovalReason, Stage,
};
use crate::base::handles::Handle;
use crate::base::ids::{AbilityId, EffectId, TreeId};
use crate::base::target_data::TargetData;

type Fields = Vec<(&'static str, Field)>;

macro_rules! fields {
    ($($name:ident: $value:expr),* $(,)?) => {
        vec![$((stringify!($name), Field::from($value))),*]
    };
}

impl Narrator {
    pub(super) fn record(&self, event: &Event) -> Record {
        let (name, own) = (schema::name_of(&event.kind), self.fields(&event.kind));
        let vital = self.content().vital();
        debug_assert!(schema::describes(name, &own), "the schema lacks {own:?}");
        let mut fields = fields![actor: self.who(event.actor)];
        fields.extend(own);
        fields.extend(fields![
            key: Field::hex(event.key.to_bits()),
            cause: event.cause.map(|cause| Field::hex(cause.to_bits())),
        ]);
        Record {
            time: event.time,
            event: name,
            fields,
            names_attribute: matches!(&event.kind, EventKind::Hit(it) if Some(it.attribute) != vital),
        }
    }

    fn who(&self, entity: Option<Entity>) -> Option<&str> {
        entity.map(|entity| self.name_of(entity))
    }

    fn what(&self, id: impl Definition) -> &str {
        self.content().name(id)
    }

    fn actors(&self, targets: &TargetData) -> Field {
        targets.actors().map(|actor| self.name_of(actor)).collect()
    }

    #[rustfmt::skip]
    fn fields(&self, kind: &EventKind) -> Fields {
        use EventKind::*;
        match *kind {
            Spawned { template, owner, position } =>
                fields![template: self.what(template), owner: self.who(owner), position: position],
            Despawned { template, reason, position } =>
                fields![template: self.what(template), reason: despawn_reason(reason), position: position],
            AbilityGranted { ability } => fields![ability: self.what(ability)],
            AbilityRevoked { ability } => fields![ability: self.what(ability)],
            AbilityActivated { ability, run } =>
                fields![ability: self.what(ability), run: run.sequence()],
            AbilityCommitted { ability, run } =>
                fields![ability: self.what(ability), run: run.sequence()],
            AbilityRefused { ability, reason } => self.refusal(ability, reason),
            AbilityEnded { ability, run, reason } =>
                fields![ability: self.what(ability), run: run.sequence(), reason: end_reason(reason)],
            CooldownReady { ref name } => fields![cooldown: &**name],
            Targeted { ability, ref targets } => fields![
                ability: ability.map(|it| self.what(it)),
                targets: self.actors(targets),
                points: targets.as_slice().iter().filter_map(|it| it.point()).collect::<Field>(),
            ],
            EffectApplied { effect, handle, source, stacks } => fields![
                effect: self.what(effect),
                handle: handle.map(Handle::sequence),
                source: self.who(source),
                stacks: stacks,
            ],
            EffectRefused { effect, ref reason } => self.effect_refusal(effect, reason),
            EffectStacked { effect, handle, stacks } =>
                fields![effect: self.what(effect), handle: handle.sequence(), stacks: stacks],
            EffectOverflowed { effect, excess } =>
                fields![effect: self.what(effect), excess: excess],
            EffectInhibited { effect, handle } =>
                fields![effect: self.what(effect), handle: handle.sequence()],
            EffectResumed { effect, handle } =>
                fields![effect: self.what(effect), handle: handle.sequence()],
            EffectRemoved { effect, handle, reason } => fields![
                effect: self.what(effect),
                handle: handle.sequence(),
                reason: removal_reason(reason),
            ],
            TagAdded { tag } => fields![tag: self.what(tag)],
            TagRemoved { tag } => fields![tag: self.what(tag)],
            AttributeChanged { attribute, from, to } =>
                fields![attribute: self.what(attribute), from: from, to: to],
            Hit(ref hit) => self.hit(hit),
            Depleted { instigator } => fields![instigator: self.who(instigator)],
            Died { killer } => fields![killer: self.who(killer)],
            Revived {} => Vec::new(),
            Gameplay(ref event) => fields![
                tag: self.what(event.tag),
                instigator: self.who(event.instigator),
                target: self.who(event.target),
                magnitude: event.magnitude,
                targets: self.actors(&event.targets),
            ],
            Cue { tag, phase, handle, magnitude, position } => fields![
                tag: self.what(tag),
                phase: cue_phase(phase),
                handle: handle.map(Handle::sequence),
                magnitude: magnitude,
                position: position,
            ],
            MontagePlayed { montage, ref section, rate } =>
                fields![montage: self.what(montage), section: &**section, rate: rate],
            MontageEnded { montage, interrupted } =>
                fields![montage: self.what(montage), interrupted: interrupted],
            Notify { montage, ref name } => fields![montage: self.what(montage), name: &**name],
            WindowOpened { montage, ref name } =>
                fields![montage: self.what(montage), name: &**name],
            WindowClosed { montage, ref name, interrupted } =>
                fields![montage: self.what(montage), name: &**name, interrupted: interrupted],
            Impact { other, point, normal } =>
                fields![other: self.who(other), point: point, normal: normal],
            MoveEnded { arrived } => fields![arrived: arrived],
            NodeEntered { tree, node } => self.node(tree, node),
            NodeExited { tree, node, succeeded } =>
                [self.node(tree, node), fields![succeeded: succeeded]].concat(),
            Fault(ref fault) => fields![reason: fault_reason(fault), message: fault.to_string()],
        }
    }

    fn node(&self, tree: TreeId, index: u16) -> Fields {
        let name = self.content().node_name(tree, index);
        fields![tree: self.what(tree), node: name, index: u32::from(index)]
    }

    fn hit(&self, hit: &HitReport) -> Fields {
        let adjustments = hit.adjustments().iter().map(|change| {
            Field::Group(fields![
                stage: stage(change.stage),
                effect: self.what(change.effect),
                before: change.before,
                after: change.after,
            ])
        });
        fields![
            kind: match hit.kind {
                HitKind::Damage => "damage",
                HitKind::Heal => "heal",
            },
            attribute: self.what(hit.attribute),
            attacker: self.who(hit.attacker),
            ability: hit.ability.map(|it| self.what(it)),
            effect: hit.effect.map(|it| self.what(it)),
            raw: hit.raw,
            mitigated: hit.mitigated(),
            absorbed: hit.absorbed(),
            dealt: hit.dealt,
            overkill: hit.overkill,
            cancelled: hit.cancelled,
            tags: hit.tags().iter().map(|&tag| self.what(tag)).collect::<Field>(),
            adjustments: adjustments.collect::<Field>(),
        ]
    }

    fn refusal(&self, ability: AbilityId, refusal: Refusal) -> Fields {
        let (mut left, mut cost, mut by) = (None, None, None);
        let (reason, tag) = match refusal {
            Refusal::NotGranted => ("not_granted", None),
            Refusal::Dead => ("dead", None),
            Refusal::Cooldown { left: time } => {
                left = Some(time.as_secs());
                ("cooldown", None)
            }
            Refusal::Cost { attribute, short } => {
                cost = Some((self.what(attribute), short));
                ("cost", None)
            }
            Refusal::BlockedByTag(tag) => ("blocked", Some(tag)),
            Refusal::BlockedByAbility(blocker) => {
                by = Some(self.what(blocker));
                ("blocked_by", None)
            }
            Refusal::MissingTag(tag) => ("missing", Some(tag)),
            Refusal::InstigatorTags(tag) => ("instigator_tags", Some(tag)),
            Refusal::TargetTags(tag) => ("target_tags", Some(tag)),
            Refusal::Condition => ("condition", None),
            Refusal::AlreadyRunning => ("already_running", None),
            Refusal::Limit => ("limit", None),
        };
        let (attribute, short) = cost.unzip();
        fields![
            ability: self.what(ability),
            reason: reason,
            message: self.content().explain(refusal),
            left: left,
            attribute: attribute,
            short: short,
            tag: tag.map(|it| self.what(it)),
            by: by,
        ]
    }

    fn effect_refusal(&self, effect: EffectId, refusal: &EffectRefusal) -> Fields {
        let (reason, by) = match *refusal {
            EffectRefusal::Unknown => ("unknown", None),
            EffectRefusal::Dead => ("dead", None),
            EffectRefusal::MissingValue(_) => ("missing_value", None),
            EffectRefusal::UnknownValue(_) => ("unknown_value", None),
            EffectRefusal::NotFinite => ("not_finite", None),
            EffectRefusal::Immune(by) => ("immune", Some(by)),
            EffectRefusal::Intercepted(by) => ("intercepted", Some(by)),
            EffectRefusal::Requirement => ("requirement", None),
            EffectRefusal::Chance => ("chance", None),
            EffectRefusal::StackFull => ("stack_full", None),
            EffectRefusal::Limit => ("limit", None),
        };
        fields![
            effect: self.what(effect),
            reason: reason,
            message: self.content().explain_effect(refusal),
            by: by.map(|it| self.what(it)),
        ]
    }
}

fn despawn_reason(reason: DespawnReason) -> &'static str {
    match reason {
        DespawnReason::Game => "game",
        DespawnReason::Dismissed => "dismissed",
        DespawnReason::Expired => "expired",
        DespawnReason::Impact => "impact",
        DespawnReason::Orphaned => "orphaned",
        DespawnReason::Died => "died",
        DespawnReason::Reloaded => "reloaded",
    }
}

fn end_reason(reason: EndReason) -> &'static str {
    match reason {
        EndReason::Completed => "completed",
        EndReason::Cancelled => "cancelled",
        EndReason::Interrupted => "interrupted",
        EndReason::Failed => "failed",
        EndReason::Released => "released",
        EndReason::Revoked => "revoked",
        EndReason::Died => "died",
        EndReason::Despawned => "despawned",
        EndReason::Reloaded => "reloaded",
    }
}

fn removal_reason(reason: RemovalReason) -> &'static str {
    match reason {
        RemovalReason::Expired => "expired",
        RemovalReason::Removed => "removed",
        RemovalReason::Released => "released",
        RemovalReason::Overflowed => "overflowed",
        RemovalReason::Died => "died",
        RemovalReason::Despawned => "despawned",
        RemovalReason::Reloaded => "reloaded",
    }
}

fn fault_reason(fault: &Fault) -> &'static str {
    match fault {
        Fault::NotFinite { .. } => "not_finite",
        Fault::Loop { .. } => "loop",
        Fault::Limit { .. } => "limit",
        Fault::ExtensionState { .. } => "extension_state",
        Fault::EventsDropped { .. } => "events_dropped",
    }
}

fn cue_phase(phase: CuePhase) -> &'static str {
    match phase {
        CuePhase::Executed => "executed",
        CuePhase::Added => "added",
        CuePhase::Removed => "removed",
    }
}

fn stage(stage: Stage) -> &'static str {
    match stage {
        Stage::Avoid => "avoid",
        Stage::Amplify => "amplify",
        Stage::Mitigate => "mitigate",
        Stage::Absorb => "absorb",
        Stage::Lethal => "lethal",
    }
}
