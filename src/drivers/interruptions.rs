//! Finds out what cut an ability short, and tells content.

use super::activation;
use crate::base::events::Interruption;
use crate::base::handles::{ObjectId, RunHandle};
use crate::base::ids::{AbilityId, EffectId, TagId};
use crate::content::Topic;
use crate::sim::{Interrupter, Reader, Sim};
use crate::state::{Activation, ActiveEffect, Held, Host, Payload, Run, Status};

/// An [`Interruption`], as running state names things.
#[derive(Clone, Copy, Default)]
pub(super) struct Blame {
    actor: Option<ObjectId>,
    ability: Option<AbilityId>,
    effect: Option<EffectId>,
    tag: Option<TagId>,
}

impl Blame {
    /// For an ability of `victim` that is being cut short now.
    #[inline(never)]
    pub fn find(sim: &Sim<'_>, victim: ObjectId) -> Self {
        let reader = sim.reader();
        let state = reader.state;
        let found = match sim.scratch.interrupter {
            Interrupter::Nobody => None,
            Interrupter::Tag(tag) => Some(Self {
                tag: Some(tag),
                ..Self::of_tag(reader, victim, tag).unwrap_or_default()
            }),
            Interrupter::Run(run) => state.runs.get(run).map(|run| Self::of_run(reader, run)),
            Interrupter::Grant(grant) => state.grants.get(grant).map(|grant| Self {
                actor: Some(grant.owner),
                ability: Some(grant.ability),
                ..Self::default()
            }),
            Interrupter::Effect(effect) => state.effects.get(effect).map(Self::of_effect),
        };
        found.unwrap_or_default()
    }

    fn of_effect(effect: &ActiveEffect) -> Self {
        Self {
            actor: effect.source,
            ability: effect.origin.ability,
            effect: Some(effect.def),
            tag: None,
        }
    }

    fn of_run(reader: Reader<'_>, run: &Run) -> Self {
        let effect = match run.host {
            Host::Effect(effect) => reader.state.effects.get(effect).map(|effect| effect.def),
            Host::Grant(_) | Host::Object(_) => None,
        };
        Self {
            actor: run.source,
            ability: run.origin.ability,
            effect,
            tag: None,
        }
    }

    /// The newest effect that grants the tag, or else the newest run that holds it.
    fn of_tag(reader: Reader<'_>, victim: ObjectId, tag: TagId) -> Option<Self> {
        let Reader { defs, state, .. } = reader;
        let victim = state.objects.get(victim)?;
        let grants_tag = |effect: &&ActiveEffect| {
            let granted = &defs.effects[effect.def].grants;
            effect.status == Status::Active && defs.tag_tree.any_is_a(granted, tag)
        };
        let mut effects = victim.effects.iter().map(|&effect| &state.effects[effect]);
        if let Some(effect) = effects.rfind(grants_tag) {
            return Some(Self::of_effect(effect));
        }
        let is_tag = |held| matches!(held, Held::Tag(held) if defs.tag_tree.is_a(held, tag));
        let mut runs = victim.runs.iter().map(|&run| &*state.runs[run]);
        let holder = runs.rfind(|run| run.held.iter().any(|holding| is_tag(holding.what)))?;
        Some(Self::of_run(reader, holder))
    }

    pub fn for_game(self, sim: &Sim<'_>) -> Interruption {
        Interruption {
            actor: self.actor.and_then(|actor| sim.state.entity_of(actor)),
            ability: self.ability,
            effect: self.effect,
            tag: self.tag,
        }
    }

    /// Signals `Interrupted` to the run's actor, and `InterruptedOther` to whoever else did it.
    #[inline(never)]
    pub fn announce(self, sim: &mut Sim<'_>, run: RunHandle, activation: Activation) {
        let victim = sim.state.runs[run].me;
        let payload = |sim: &mut Sim<'_>| Payload {
            tag: self.tag,
            instigator: self.actor,
            target: Some(victim),
            from_ability: self.ability,
            // A trigger starts with these, and it is about the victim and not about its aim.
            targets: Some(victim).into(),
            ..activation::ability_payload(sim, run, activation.is_committed.into())
        };
        let ability = Some(activation.ability);
        sim.signal(victim, Topic::Interrupted(ability), payload);
        let other = self.actor.filter(|&actor| actor != victim);
        if let Some(other) = other.filter(|&actor| sim.state.present(actor).is_some()) {
            sim.signal(other, Topic::InterruptedOther(ability), payload);
        }
    }
}
