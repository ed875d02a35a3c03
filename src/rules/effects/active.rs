//! What a lasting effect gives while it is active, and the requirements that switch it on and off.

use smallvec::SmallVec;

use super::{rates, remove, timing};
use crate::base::events::{EventKind, RemovalReason};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::content::{EffectDef, ModifierDef, Resume};
use crate::rules::attributes::{self, AttributeChanges};
use crate::rules::teams;
use crate::sim::{Change, Dirty, Eval, Reader, Sim, Urgent};
use crate::state::{ActiveEffect, Guard, ListenerOwner, Modifier, Object, Status, Watcher};

type Modifiers = SmallVec<[Modifier; 4]>;

/// What an effect's requirements say now.
enum Verdict {
    Remove,
    Inhibit,
    Apply,
}

/// With the stacks counted. `None` when it is not finite.
#[inline]
pub(crate) fn modifier_magnitude(eval: &Eval<'_>, def: &ModifierDef) -> Option<f64> {
    let stacks = if def.scales { eval.stacks } else { 1 };
    eval.finite(def.operation.stacked(def.magnitude.number(eval), stacks))
}

/// An effect's modifiers, worked out afresh.
pub(crate) fn modifiers_of(
    reader: Reader<'_>,
    handle: EffectHandle,
    effect: &ActiveEffect,
) -> Modifiers {
    let mut modifiers = Modifiers::new();
    push_modifiers(
        &reader.eval_effect(effect),
        handle,
        &reader.defs.effects[effect.def],
        &mut modifiers,
    );
    modifiers
}

/// One whose magnitude is not finite is left out.
#[inline(always)]
fn push_modifiers(eval: &Eval<'_>, handle: EffectHandle, def: &EffectDef, out: &mut Modifiers) {
    for def in &def.modifiers {
        if let Some(magnitude) = modifier_magnitude(eval, def) {
            out.push(Modifier {
                effect: handle,
                magnitude,
                attribute: def.attribute,
                group: def.group,
                operation: def.operation,
            });
        }
    }
}

/// Switches on an effect that has just been attached, if its requirements allow.
#[inline]
pub(super) fn start(sim: &mut Sim<'_>, handle: EffectHandle) {
    update(sim, handle, true);
}

/// Works out an effect's requirements and magnitudes again, unless it has ended meanwhile.
#[inline]
pub(crate) fn refresh(sim: &mut Sim<'_>, handle: EffectHandle) {
    update(sim, handle, false);
}

fn update(sim: &mut Sim<'_>, handle: EffectHandle, is_new: bool) {
    let ActiveEffect {
        def: effect,
        target,
        status,
        ..
    } = sim.state.effects[handle];
    if !status.is_on() {
        return;
    }
    let def = &sim.defs.effects[effect];
    let mut modifiers = Modifiers::new();
    let had_read_unknown = sim.read_scratch.take_unknown();
    let verdict = sim.watch(Watcher::Effect(handle), |reader| {
        let eval = reader.eval_effect(&reader.state.effects[handle]);
        if def
            .remove_when
            .as_ref()
            .is_some_and(|when| eval.holds(when))
        {
            return Verdict::Remove;
        }
        if !eval.allows(&def.ongoing) {
            return Verdict::Inhibit;
        }
        if def.charms
            && let Some(charmer) = eval.source
        {
            reader.note_read(charmer, Change::LEVEL_OR_TEAM);
        }
        push_modifiers(&eval, handle, def, &mut modifiers);
        Verdict::Apply
    });

    // On a client, an effect that rests on a secret stays as the server last had it.
    if sim.read_scratch.swap_unknown(had_read_unknown) && !is_new {
        return;
    }
    if rates::is_paced(sim, handle) {
        rates::refresh(sim, handle);
    }
    let was_active = status == Status::Active;
    match verdict {
        Verdict::Remove => remove::remove(sim, handle, RemovalReason::Removed),
        Verdict::Inhibit if is_new || was_active => {
            sim.emit(Some(target), EventKind::EffectInhibited { effect, handle });
            sim.mark_filter_dirty(target, Dirty::EFFECTS);
            deactivate(sim, handle, Status::Inhibited);
        }
        Verdict::Inhibit => {}
        Verdict::Apply if was_active => {
            set_modifiers(sim, handle, &modifiers);
            if def.charms {
                teams::update_team(sim, target);
            }
        }
        Verdict::Apply if is_new => activate(sim, handle, &modifiers),
        Verdict::Apply => {
            sim.emit(Some(target), EventKind::EffectResumed { effect, handle });
            sim.mark_filter_dirty(target, Dirty::EFFECTS);
            activate(sim, handle, &modifiers);
            match def.period.as_ref().map(|period| period.on_resume) {
                None | Some(Resume::KeepPhase) => {}
                Some(Resume::Reset) => timing::restart_period(sim, handle, false),
                Some(Resume::TickAndReset) => timing::restart_period(sim, handle, true),
            }
        }
    }
}

/// Gives all that the effect gives. [`deactivate`] takes it back in the opposite order.
fn activate(sim: &mut Sim<'_>, handle: EffectHandle, modifiers: &[Modifier]) {
    let effect = &mut sim.state.effects[handle];
    debug_assert_eq!(effect.status, Status::Inhibited);
    effect.status = Status::Active;
    let ActiveEffect {
        def: id, target, ..
    } = *effect;
    let def = &sim.defs.effects[id];

    for &tag in &def.looping_cues {
        let cue = sim.add_cue(tag, Some(target), None, 0.0);
        sim.state.effects[handle].cues.push(cue);
    }
    for &tag in &def.grants {
        sim.add_tag(target, tag);
    }
    set_modifiers(sim, handle, modifiers);
    // After its own changes, which its triggers should not hear.
    for (index, trigger) in (0..).zip(&def.triggers) {
        sim.listen(
            target,
            ListenerOwner::EffectTrigger(handle, index),
            trigger.topic,
        );
    }
    if def.is_guard() {
        let guards = &mut sim.state.objects[target].guards;
        let at = guards.partition_point(|guard| guard.effect < handle);
        guards.insert_many(at, Guard::all_of(sim.defs, handle, id));
        let flags = Guard::all_of(sim.defs, handle, id).map(|guard| guard.kind.flag());
        sim.state.set_flag(target, flags.collect());
        announce_ability_modifiers(sim, def, target);
    }
    follow_switch(sim, handle, def, target);
}

/// The one way in which an effect gives back what it gave. It leaves the effect with `status`.
pub(super) fn deactivate(sim: &mut Sim<'_>, handle: EffectHandle, status: Status) {
    debug_assert_ne!(status, Status::Active);
    let effect = &mut sim.state.effects[handle];
    if std::mem::replace(&mut effect.status, status) != Status::Active {
        return;
    }
    let target = effect.target;
    let def = &sim.defs.effects[effect.def];

    if def.is_guard() {
        sim.state.objects[target]
            .guards
            .retain(|guard| guard.effect != handle);
        announce_ability_modifiers(sim, def, target);
    }
    if !def.triggers.is_empty() {
        sim.stop_listening(
            target,
            |who| matches!(who, ListenerOwner::EffectTrigger(owner, _) if owner == handle),
        );
    }
    set_modifiers(sim, handle, &[]);
    for &tag in &def.grants {
        sim.remove_tag(target, tag);
    }
    if !sim.state.effects[handle].cues.is_empty() {
        for cue in std::mem::take(&mut sim.state.effects[handle].cues) {
            sim.remove_cue(cue);
        }
    }
    follow_switch(sim, handle, def, target);
}

/// Whatever has read a named value, a cost or a cooldown must read it again.
fn announce_ability_modifiers(sim: &mut Sim<'_>, def: &EffectDef, target: ObjectId) {
    if !def.ability_modifiers.is_empty() {
        sim.notify_watchers(target, Change::EFFECTS);
    }
}

/// Brings the abilities and the team that an effect lends in line with its status.
#[inline]
fn follow_switch(sim: &mut Sim<'_>, handle: EffectHandle, def: &EffectDef, target: ObjectId) {
    if !def.abilities.is_empty() {
        sim.queue_urgent(Urgent::SyncGrants(handle));
    }
    if def.charms {
        teams::update_team(sim, target);
    }
}

/// Replaces the modifiers that an effect has on its target, and updates the attributes.
fn set_modifiers(sim: &mut Sim<'_>, handle: EffectHandle, new: &[Modifier]) {
    let ActiveEffect { target, source, .. } = sim.state.effects[handle];
    for modifier in new {
        sim.state.headers[target].note_modified(modifier.attribute);
    }
    let Object {
        modifiers: all,
        modifier_sums: sums,
        ..
    } = &mut sim.state.objects[target];
    let start = all.partition_point(|modifier| modifier.effect < handle);
    let count = all[start..]
        .iter()
        .take_while(|modifier| modifier.effect == handle)
        .count();
    let old = &all[start..start + count];
    if old == new {
        return;
    }
    sums.replace(all, old, new);
    let is_newest = start == all.len();
    // Most effects have one modifier, which needs no list of changes.
    let attribute = match (&mut all[start..start + count], new) {
        ([], &[only]) if is_newest => {
            all.push(only);
            only.attribute
        }
        ([], &[only]) => {
            all.insert(start, only);
            only.attribute
        }
        ([_], []) => all.remove(start).attribute,
        ([old], &[only]) if old.attribute == only.attribute => {
            *old = only;
            only.attribute
        }
        (old, new) => {
            let mut changes = AttributeChanges::default();
            for modifier in old.iter().chain(new) {
                changes.recompute(modifier.attribute);
            }
            all.drain(start..start + count);
            all.insert_from_slice(start, new);
            return attributes::apply_changes(sim, target, &mut changes, source);
        }
    };
    attributes::recompute(sim, target, attribute, source);
}
