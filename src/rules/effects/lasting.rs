//! What a lasting effect gives while it is active, and the requirements that switch it.

use smallvec::SmallVec;

use super::{remove, timing};
use crate::base::events::{EventKind, RemovalReason};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::content::{EffectDef, ModifierDef, Resume};
use crate::rules::attributes;
use crate::rules::attributes::AttributeChanges;
use crate::sim::{Change, Eval, Reader, Sim, Urgent};
use crate::state::{ActiveEffect, HeaderFlags, ListenerOwner, Modifier, Object, Status, Watcher};

pub(crate) type Modifiers = SmallVec<[Modifier; 4]>;

/// What an effect's requirements say now.
enum Verdict {
    Remove,
    Inhibit,
    Apply(Modifiers),
}

/// With the stacks counted. `None` when it is not finite.
#[inline]
pub(crate) fn modifier_magnitude(eval: &Eval<'_>, def: &ModifierDef) -> Option<f64> {
    let stacks = if def.scales { eval.stacks } else { 1 };
    eval.finite(def.operation.stacked(def.magnitude.number(eval), stacks))
}

/// An effect's modifiers, worked out afresh.
#[inline]
pub(crate) fn modifiers_of(
    reader: Reader<'_>,
    handle: EffectHandle,
    effect: &ActiveEffect,
) -> Modifiers {
    let (eval, mut modifiers) = (reader.eval_effect(effect), Modifiers::new());
    for def @ &ModifierDef {
        attribute,
        operation,
        group,
        ..
    } in &reader.defs.effects[effect.def].modifiers
    {
        if let Some(magnitude) = modifier_magnitude(&eval, def) {
            modifiers.push(Modifier {
                effect: handle,
                magnitude,
                attribute,
                group,
                operation,
            });
        }
    }
    modifiers
}

#[inline]
fn evaluate_requirements(
    reader: Reader<'_>,
    handle: EffectHandle,
    def: &EffectDef,
) -> Option<Verdict> {
    let effect = reader.state.effects.get(handle)?;
    Some(match (&def.remove_when, &def.ongoing) {
        (Some(when), _) if reader.eval_effect(effect).holds(when) => Verdict::Remove,
        (_, Some(ongoing)) if !reader.eval_effect(effect).holds(ongoing) => Verdict::Inhibit,
        _ => Verdict::Apply(modifiers_of(reader, handle, effect)),
    })
}

/// Works out the requirements and magnitudes again, and watches what they read.
pub(crate) fn refresh(sim: &mut Sim<'_>, handle: EffectHandle, is_new: bool) {
    let on = sim
        .state
        .effects
        .get(handle)
        .filter(|effect| effect.status.is_on());
    let Some(&ActiveEffect {
        def: effect,
        target,
        status,
        ..
    }) = on
    else {
        return;
    };
    let def = &sim.defs.effects[effect];
    match (
        sim.watch(Watcher::Effect(handle), |reader| {
            evaluate_requirements(reader, handle, def)
        }),
        status,
    ) {
        (None, _) => {}
        (Some(Verdict::Remove), _) => _ = remove::remove(sim, handle, RemovalReason::Removed),
        (Some(Verdict::Inhibit), _) if is_new || status == Status::Active => {
            sim.emit(Some(target), EventKind::EffectInhibited { effect, handle });
            withdraw(sim, handle, Status::Inhibited);
        }
        (Some(Verdict::Inhibit), _) => {}
        (Some(Verdict::Apply(modifiers)), Status::Active) => {
            set_modifiers(sim, handle, target, &modifiers)
        }
        (Some(Verdict::Apply(modifiers)), _) if is_new => {
            enable(sim, handle, def, target, &modifiers)
        }
        (Some(Verdict::Apply(modifiers)), _) => {
            sim.emit(Some(target), EventKind::EffectResumed { effect, handle });
            enable(sim, handle, def, target, &modifiers);
            if let Some(period) = def
                .period
                .as_ref()
                .filter(|period| period.on_resume != Resume::KeepPhase)
            {
                timing::restart_period(sim, handle, period.on_resume == Resume::TickAndReset);
            }
        }
    }
}

fn enable(
    sim: &mut Sim<'_>,
    handle: EffectHandle,
    def: &EffectDef,
    target: ObjectId,
    modifiers: &[Modifier],
) {
    if let Some(effect) = sim.state.effects.get_mut(handle) {
        effect.status = Status::Active;
    }
    for &tag in &def.looping_cues {
        let cue = sim.add_cue(tag, Some(target), None, 0.0);
        sim.state
            .effects
            .get_mut(handle)
            .into_iter()
            .for_each(|effect| effect.cues.push(cue));
    }
    def.grants.iter().for_each(|&tag| sim.add_tag(target, tag));
    set_modifiers(sim, handle, target, modifiers);
    // After its own changes, which its triggers should not hear.
    for (index, trigger) in (0..).zip(&def.triggers) {
        sim.listen(
            target,
            ListenerOwner::EffectTrigger(handle, index),
            trigger.topic,
        );
    }
    if let Some(object) = sim.state.objects.get_mut(target).filter(|_| def.is_guard()) {
        let at = object.guards.partition_point(|&guard| guard < handle);
        object.guards.insert(at, handle);
        sim.state.set_flag(target, HeaderFlags::GUARDED);
    }
    note_switched(sim, handle, def, target);
}

/// The one way in which an effect gives back what it gave. It leaves the effect with `status`.
pub(super) fn withdraw(sim: &mut Sim<'_>, handle: EffectHandle, status: Status) {
    let Some(effect) = sim.state.effects.get_mut(handle) else {
        return;
    };
    if std::mem::replace(&mut effect.status, status) != Status::Active {
        return;
    }
    let (def, target, cues) = (
        &sim.defs.effects[effect.def],
        effect.target,
        std::mem::take(&mut effect.cues),
    );
    if !def.triggers.is_empty() {
        sim.stop_listening(
            target,
            |who| matches!(who, ListenerOwner::EffectTrigger(of, _) if of == handle),
        );
    }
    if let Some(object) = sim.state.objects.get_mut(target).filter(|_| def.is_guard()) {
        object.guards.retain(|guard| *guard != handle);
    }
    set_modifiers(sim, handle, target, &[]);
    def.grants
        .iter()
        .for_each(|&tag| sim.remove_tag(target, tag));
    cues.into_iter().for_each(|cue| sim.remove_cue(cue));
    note_switched(sim, handle, def, target);
}

#[inline]
fn note_switched(sim: &mut Sim<'_>, handle: EffectHandle, def: &EffectDef, target: ObjectId) {
    if !def.abilities.is_empty() {
        sim.queue_urgent(Urgent::SyncGrants(handle));
    }
    if def.charms {
        update_team(sim, target);
    }
}

/// Puts an actor on the team of its newest charm's source, or else on its own.
pub(crate) fn update_team(sim: &mut Sim<'_>, id: ObjectId) -> Option<()> {
    let object = sim.state.objects.get(id)?;
    let effects = object
        .effects
        .iter()
        .filter_map(|&effect| sim.state.effects.get(effect));
    let mut charms = effects
        .filter(|effect| effect.status == Status::Active && sim.defs.effects[effect.def].charms);
    let charmer = charms
        .next_back()
        .and_then(|charm| sim.state.objects.get(charm.source?));
    let team = charmer.map_or(object.own_team, |charmer| charmer.team);
    sim.state.objects.get_mut(id)?.team = team;
    sim.state.refresh_header(id);
    sim.notify_watchers(id, Change::LEVEL_OR_TEAM);
    Some(())
}

pub(super) fn set_modifiers(
    sim: &mut Sim<'_>,
    handle: EffectHandle,
    target: ObjectId,
    new: &[Modifier],
) {
    let source = sim
        .state
        .effects
        .get(handle)
        .and_then(|effect| effect.source);
    if let Some(header) = sim.state.header_mut(target) {
        new.iter()
            .for_each(|modifier| header.note_modified(modifier.attribute));
    }
    let Some(Object { modifiers, .. }) = sim.state.objects.get_mut(target) else {
        return;
    };
    let all = modifiers.as_slice();
    let start = all
        .iter()
        .take_while(|modifier| modifier.effect < handle)
        .count();
    let end = start
        + all[start..]
            .iter()
            .take_while(|modifier| modifier.effect == handle)
            .count();
    let attribute = match (&all[start..end], new) {
        // Most effects have one modifier, which comes last or goes.
        ([], &[only]) if start == all.len() => {
            modifiers.push(only);
            only.attribute
        }
        ([_], []) => modifiers.remove(start).attribute,
        (old, _) if old == new => return,
        (old, _) => {
            let mut batch = AttributeChanges::default();
            old.iter()
                .chain(new)
                .for_each(|modifier| batch.touch(modifier.attribute));
            modifiers.drain(start..end);
            modifiers.insert_from_slice(start, new);
            return attributes::apply_changes(sim, target, batch, source);
        }
    };
    attributes::update_one(sim, target, attribute, None, source);
}
