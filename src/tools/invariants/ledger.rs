//! Events account for every change: what begins ends once, and a game that follows them sees the truth.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hecs::Entity;

use super::{CheckResult, is_close, require};
use crate::base::events::{CuePhase, Event, EventKey, EventKind, Stage};
use crate::base::handles::{CueHandle, EffectHandle, ObjectId, RunHandle};
use crate::base::ids::{AbilityId, AttributeId, EffectId, MontageId, TagId, TemplateId};
use crate::base::time::Time;
use crate::content::{Action, Step};
use crate::sim::Reader;
use crate::state::{GrantStatus, Held, Life, ObjectKind, Status};

/// Something that one event begins and another ends.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Entry {
    Presence(TemplateId),
    Death,
    Tag(TagId),
    Grant(AbilityId),
    Activation(AbilityId, RunHandle),
    Effect(EffectId, EffectHandle),
    Inhibition(EffectId, EffectHandle),
    Montage(MontageId),
    Window(MontageId, Arc<str>),
    Cue(TagId, CueHandle),
}

impl Entry {
    fn name(&self, reader: Reader<'_>) -> String {
        let defs = reader.defs;
        match self {
            Self::Presence(template) => defs.templates[*template].label.to_string(),
            Self::Death => "a death".into(),
            Self::Tag(tag) => format!("the tag `{}`", defs.tags.name(*tag)),
            Self::Grant(ability) => format!("a grant of `{}`", defs.abilities.name(*ability)),
            Self::Activation(ability, _) => {
                format!("an activation of `{}`", defs.abilities.name(*ability))
            }
            Self::Effect(effect, _) => defs.effects[*effect].label.to_string(),
            Self::Inhibition(effect, _) => {
                format!("the inhibition of `{}`", defs.effects.name(*effect))
            }
            Self::Montage(montage) => format!("the montage `{}`", defs.montages.name(*montage)),
            Self::Window(montage, name) => {
                format!("the window `{name}` of `{}`", defs.montages.name(*montage))
            }
            Self::Cue(tag, _) => format!("the looping cue `{}`", defs.tags.name(*tag)),
        }
    }
}

/// What a fight held at one check.
#[derive(Clone, Default)]
pub(super) struct Ledger {
    time: Time,
    /// How many of each entry each entity has.
    open: BTreeMap<(Option<Entity>, Entry), u32>,
    values: BTreeMap<(Entity, AttributeId), f64>,
    stacks: BTreeMap<EffectHandle, u32>,
    /// What runs and zones hold, with how long it may linger once they let go.
    held_effects: BTreeMap<EffectHandle, Time>,
    held_spawns: BTreeSet<ObjectId>,
    /// Whether the next activation is a copy, which skips the gate.
    expects_copy: bool,
}

impl Ledger {
    pub fn of(reader: Reader<'_>) -> Self {
        let defs = reader.defs;
        let state = reader.state;
        let mut ledger = Self {
            time: state.now,
            ..Self::default()
        };
        let mut entries = Vec::new();
        for (id, object) in state
            .objects
            .iter()
            .filter(|(_, object)| object.life != Life::Despawned)
        {
            entries.push((id, Entry::Presence(object.template)));
            entries.extend((object.life == Life::Dead).then_some((id, Entry::Death)));
            let tags: BTreeSet<TagId> = (object
                .tags
                .iter()
                .flat_map(|(tag, _)| defs.tag_tree.lineage(tag)))
            .collect();
            entries.extend(tags.into_iter().map(|tag| (id, Entry::Tag(tag))));
            match &object.kind {
                ObjectKind::Actor(_) => {
                    ledger
                        .values
                        .extend((defs.attributes.ids()).map(|attribute| {
                            (
                                (object.entity, attribute),
                                state.attributes.get(id, attribute).current,
                            )
                        }))
                }
                ObjectKind::Zone(area) => {
                    let inside = area
                        .effects
                        .iter()
                        .filter(|applied| area.inside.contains(&applied.0));
                    let linger = defs.templates[object.template]
                        .zone()
                        .map_or(Time::ZERO, |zone| zone.linger);
                    ledger
                        .held_effects
                        .extend(inside.map(|applied| (applied.1, linger)));
                }
                ObjectKind::Projectile(_) => {}
            }
        }
        let grants = state
            .grants
            .iter()
            .filter(|(_, grant)| grant.status == GrantStatus::Active);
        entries.extend(grants.map(|(_, grant)| (grant.owner, Entry::Grant(grant.ability))));
        for (handle, effect) in state.effects.iter() {
            entries.push((effect.target, Entry::Effect(effect.def, handle)));
            let inhibition = (effect.target, Entry::Inhibition(effect.def, handle));
            entries.extend((effect.status == Status::Inhibited).then_some(inhibition));
            ledger.stacks.insert(handle, effect.stacks);
        }
        for (handle, run) in state.runs.iter() {
            entries.extend(
                run.activation
                    .map(|activation| (run.me, Entry::Activation(activation.ability, handle))),
            );
            if let Some(playing) = &run.montage {
                entries.push((run.me, Entry::Montage(playing.montage)));
                for &window in &playing.open_windows {
                    let name = &defs.montages[playing.montage].windows[usize::from(window)].name;
                    entries.push((run.me, Entry::Window(playing.montage, name.clone())));
                }
            }
            for held in &run.held {
                match held.what {
                    Held::Effect(effect) => _ = ledger.held_effects.insert(effect, Time::ZERO),
                    Held::Spawn(spawn) => _ = ledger.held_spawns.insert(spawn),
                    Held::Tag(_) | Held::Cue(_) => {}
                }
            }
        }
        let entries = entries
            .into_iter()
            .map(|(id, entry)| (state.entity_of(id), entry));
        let cues = state
            .cues
            .iter()
            .map(|(handle, cue)| (None, Entry::Cue(cue.tag, handle)));
        entries
            .chain(cues)
            .for_each(|key| *ledger.open.entry(key).or_default() += 1);
        ledger
    }

    /// What was held and is no longer must be gone, or on its way.
    pub fn check_released(&self, reader: Reader<'_>, now: &Self) -> CheckResult {
        for (handle, &linger) in &self.held_effects {
            let released = reader
                .state
                .effects
                .get(*handle)
                .filter(|_| !now.held_effects.contains_key(handle));
            if let Some(effect) = released {
                let label = &reader.defs.effects[effect.def].label;
                // What lingers is a timed effect like any other, which a step may lengthen.
                let may_be_lengthened = || {
                    let mut nodes = reader
                        .defs
                        .programs
                        .iter()
                        .flat_map(|program| &program.nodes);
                    linger > Time::ZERO
                        && effect.ends < Time::MAX
                        && nodes.any(|node| {
                            matches!(node.step, Step::Act(Action::AdjustDuration { .. }))
                        })
                };
                require!(
                    reader.state.unscaled_end(effect) <= now.time + linger || may_be_lengthened(),
                    "{label} has outlived the scope, window or zone that held it"
                );
            }
        }
        for &spawn in self.held_spawns.difference(&now.held_spawns) {
            let who = super::who(reader, spawn);
            require!(
                reader.state.present(spawn).is_none(),
                "{who} has outlived the steps that held it"
            );
        }
        Ok(())
    }

    /// Applies the events, which must lead from this ledger to `now`.
    pub fn check_events_lead_to(
        mut self,
        reader: Reader<'_>,
        events: &[Event],
        now: &Self,
    ) -> CheckResult {
        let mut keys = BTreeSet::<EventKey>::new();
        for event in events {
            require!(
                (self.time..=now.time).contains(&event.time),
                "an event at {} came out of order: {:?}",
                event.time,
                event.kind
            );
            require!(
                keys.insert(event.key),
                "two events have one key: {:?}",
                event.kind
            );
            self.time = event.time;
            self.apply_event(reader, event)?;
        }
        for key in self.open.keys().chain(now.open.keys()) {
            let [told, actual] = [&self.open, &now.open].map(|open| open.get(key).unwrap_or(&0));
            require!(told <= actual, "{} ended with no event", key.1.name(reader));
            require!(told == actual, "{} began with no event", key.1.name(reader));
        }
        for (key, told) in &self.values {
            let actual = now.values.get(key).unwrap_or(told);
            let name = reader.defs.attributes.name(key.1);
            require!(
                told == actual,
                "`{name}` went from {told} to {actual} with no event"
            );
        }
        require!(
            self.stacks == now.stacks,
            "an effect's stacks changed with no event"
        );
        Ok(())
    }

    fn apply_event(&mut self, reader: Reader<'_>, event: &Event) -> CheckResult {
        use EventKind as Kind;
        let actor = event.actor;
        let (entry, begins) = match event.kind {
            Kind::Spawned { template, .. } => (Entry::Presence(template), true),
            Kind::Despawned { template, .. } => {
                self.open.remove(&(actor, Entry::Death));
                (Entry::Presence(template), false)
            }
            Kind::Died { .. } => (Entry::Death, true),
            Kind::Revived {} => (Entry::Death, false),
            Kind::TagAdded { tag } => (Entry::Tag(tag), true),
            Kind::TagRemoved { tag } => (Entry::Tag(tag), false),
            Kind::AbilityGranted { ability } => (Entry::Grant(ability), true),
            Kind::AbilityRevoked { ability } => (Entry::Grant(ability), false),
            Kind::AbilityActivated { ability, run } => {
                let has = |tag| self.open.get(&(actor, Entry::Tag(tag))) > Some(&0);
                if !self.expects_copy {
                    super::gate::check_tags_allowed(reader.defs, ability, has)?;
                }
                self.expects_copy = false;
                (Entry::Activation(ability, run), true)
            }
            Kind::AbilityCopied { .. } => {
                self.expects_copy = true;
                return Ok(());
            }
            Kind::AbilityEnded { ability, run, .. } => (Entry::Activation(ability, run), false),
            Kind::EffectApplied {
                effect,
                handle: Some(handle),
                stacks,
                ..
            } => {
                self.stacks.insert(handle, stacks);
                (Entry::Effect(effect, handle), true)
            }
            Kind::EffectRemoved { effect, handle, .. } => {
                self.stacks.remove(&handle);
                self.open
                    .remove(&(actor, Entry::Inhibition(effect, handle)));
                (Entry::Effect(effect, handle), false)
            }
            Kind::EffectInhibited { effect, handle } => (Entry::Inhibition(effect, handle), true),
            Kind::EffectResumed { effect, handle } => (Entry::Inhibition(effect, handle), false),
            Kind::MontagePlayed { montage, .. } => {
                // Each section sends one.
                self.open.remove(&(actor, Entry::Montage(montage)));
                (Entry::Montage(montage), true)
            }
            Kind::MontageEnded { montage, .. } => (Entry::Montage(montage), false),
            Kind::WindowOpened { montage, ref name } => {
                (Entry::Window(montage, name.clone()), true)
            }
            Kind::WindowClosed {
                montage, ref name, ..
            } => (Entry::Window(montage, name.clone()), false),
            Kind::Cue {
                tag,
                phase,
                handle: Some(handle),
                ..
            } => {
                return self.count(
                    reader,
                    (None, Entry::Cue(tag, handle)),
                    phase == CuePhase::Added,
                );
            }
            _ => return self.apply_numbers(reader, event),
        };
        self.count(reader, (actor, entry), begins)
    }

    fn count(
        &mut self,
        reader: Reader<'_>,
        key: (Option<Entity>, Entry),
        begins: bool,
    ) -> CheckResult {
        let count = self.open.get(&key).copied().unwrap_or(0);
        let may_repeat = matches!(key.1, Entry::Grant(_) | Entry::Window(..));
        require!(
            begins || count > 0,
            "{} ended twice, or never began",
            key.1.name(reader)
        );
        require!(
            !begins || count == 0 || may_repeat,
            "{} began twice",
            key.1.name(reader)
        );
        self.open
            .insert(key, if begins { count + 1 } else { count - 1 });
        Ok(())
    }

    fn apply_numbers(&mut self, reader: Reader<'_>, event: &Event) -> CheckResult {
        match (&event.kind, event.actor) {
            (
                &EventKind::EffectStacked {
                    effect,
                    handle,
                    stacks,
                },
                _,
            ) => {
                let label = &reader.defs.effects[effect].label;
                require!(
                    self.stacks.insert(handle, stacks).is_some(),
                    "{label} was stacked after its removal"
                );
            }
            (
                &EventKind::AttributeChanged {
                    attribute,
                    from,
                    to,
                },
                Some(actor),
            ) => {
                let name = reader.defs.attributes.name(attribute);
                let was = self.values.insert((actor, attribute), to);
                require!(
                    from.is_finite() && to.is_finite() && from != to,
                    "`{name}` is said to go from {from} to {to}"
                );
                require!(
                    was.is_none_or(|was| was == from),
                    "`{name}` got to {from} with no event"
                );
            }
            (EventKind::Hit(hit), _) => {
                let arrived = hit.after(Stage::Lethal);
                let dealt = hit.dealt;
                let overkill = hit.overkill;
                let adds_up = arrived.is_finite()
                    && dealt >= 0.0
                    && overkill >= 0.0
                    && is_close(dealt + overkill, arrived);
                require!(
                    adds_up,
                    "a hit arrived with {arrived}, and dealt {dealt} with {overkill} over"
                );
                let in_parts: f64 = hit.parts().iter().map(|part| part.amount).sum();
                let are_sound = hit.parts().iter().all(|part| {
                    let last = part.adjustments().last();
                    part.amount >= 0.0 && part.amount == last.map_or(part.raw, |it| it.after)
                });
                require!(
                    hit.parts().is_empty()
                        || are_sound && is_close(in_parts.min(f64::MAX), arrived),
                    "a hit arrived with {arrived}, which its parts do not explain: {:?}",
                    hit.parts()
                );
            }
            _ => {}
        }
        Ok(())
    }
}
