//! The effects that a zone holds on its occupants.
//!
//! An effect that some protection keeps off an occupant is *owed*. It is not tried again, which
//! would spend the protection and send a refusal every step, until the protection has gone.

use super::{state_mut, state_of};
use crate::base::events::RemovalReason;
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::ids::EffectId;
use crate::base::time::Time;
use crate::content::{Lifetime, ZoneDef};
use crate::rules::effects::{self, Application};
use crate::sim::Sim;
use crate::state::entries_of;

/// An actor has entered.
pub(super) fn give(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef, actor: ObjectId) {
    forget_ended(sim, zone, actor);
    for (index, &effect) in (0..).zip(&def.effects) {
        let Some(handle) = held_copy(sim, zone, effect, actor) else {
            // Asked first, since refusing the effect may use the protection up.
            let was_protected = is_protected(sim, zone, effect, actor);
            apply(sim, zone, effect, actor);
            let is_owed = was_protected && held_copy(sim, zone, effect, actor).is_none();
            state_mut(sim, zone).set_owed(actor, index, is_owed);
            continue;
        };
        // Whoever comes back in time keeps the same effect, so that its icon does not flicker.
        let ends = match sim.defs.effects[effect].lifetime {
            Lifetime::Timed(_) => {
                effects::own_now(sim, handle) + sim.state.effects[handle].duration
            }
            _ => Time::MAX,
        };
        effects::set_end(sim, handle, ends);
    }
}

/// An actor has left. Its effects go, or begin to linger.
pub(super) fn release(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef, actor: ObjectId) {
    for index in entries_of(&state_of(sim, zone).effects, actor) {
        let (_, handle) = state_of(sim, zone).effects[index];
        if !is_on(sim, handle) {
            continue;
        }
        if def.linger > Time::ZERO {
            let ends = sim.state.effects[handle]
                .ends
                .min(effects::own_now(sim, handle) + def.linger);
            effects::set_end(sim, handle, ends);
        } else {
            effects::remove(sim, handle, RemovalReason::Released);
        }
    }
    let owed = &mut state_mut(sim, zone).owed;
    owed.drain(entries_of(owed, actor));
    forget_ended(sim, zone, actor);
}

/// Forgets the effects that have stopped lingering on those who left.
pub(super) fn forget_lingered(sim: &mut Sim<'_>, zone: ObjectId) {
    let mut index = 0;
    while let Some(&(actor, handle)) = state_of(sim, zone).effects.get(index) {
        if !is_on(sim, handle) && !state_of(sim, zone).has_inside(actor) {
            forget_ended(sim, zone, actor);
        } else {
            index += 1;
        }
    }
}

/// Forgets an actor's effects that have ended, and the actor too if nothing else ties it to the
/// zone. Returns whether any had ended.
fn forget_ended(sim: &mut Sim<'_>, zone: ObjectId, actor: ObjectId) -> bool {
    let count = state_of(sim, zone).effects.len();
    for index in entries_of(&state_of(sim, zone).effects, actor).rev() {
        let (_, handle) = state_of(sim, zone).effects[index];
        if !is_on(sim, handle) {
            state_mut(sim, zone).effects.remove(index);
        }
    }
    let state = state_of(sim, zone);
    if !state.has_inside(actor) && entries_of(&state.effects, actor).is_empty() {
        sim.state.index.space.zones_of.set(actor, zone, false);
    }
    state_of(sim, zone).effects.len() < count
}

/// Notes which effects an occupant lacks while it is protected, and gives it those that it is
/// owed once it no longer is.
pub(super) fn settle_owed(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef, actor: ObjectId) {
    let is_renewal = def.reapplies && forget_ended(sim, zone, actor);
    for (index, &effect) in (0..).zip(&def.effects) {
        let is_missing = held_copy(sim, zone, effect, actor).is_none();
        let is_kept_off = is_missing && is_protected(sim, zone, effect, actor);
        let was_owed = state_mut(sim, zone).set_owed(actor, index, is_kept_off);
        if (was_owed || is_renewal) && is_missing && !is_kept_off {
            forget_ended(sim, zone, actor);
            apply(sim, zone, effect, actor);
        }
    }
}

/// After a reload: takes off the effects that a zone no longer has, and has it owe its occupants
/// all those that they lack.
pub(crate) fn retune_zone(sim: &mut Sim<'_>, zone: ObjectId, def: &ZoneDef) {
    sim.scene
        .remove_barrier(sim.world, sim.state.objects[zone].entity);
    super::place_barrier(sim, zone);
    for index in 0..state_of(sim, zone).effects.len() {
        let (_, handle) = state_of(sim, zone).effects[index];
        if is_on(sim, handle) && !def.effects.contains(&sim.state.effects[handle].def) {
            effects::remove(sim, handle, RemovalReason::Reloaded);
        }
    }
    let state = state_mut(sim, zone);
    state.owed.clear();
    for &actor in state.inside.iter() {
        state
            .owed
            .extend((0..).zip(&def.effects).map(|(index, _)| (actor, index)));
    }
}

fn is_protected(sim: &mut Sim<'_>, zone: ObjectId, effect: EffectId, actor: ObjectId) -> bool {
    effects::is_protected(sim, &application(sim, zone, effect, actor))
}

fn is_on(sim: &Sim<'_>, handle: EffectHandle) -> bool {
    let effect = sim.state.effects.get(handle);
    effect.is_some_and(|effect| effect.status.is_on())
}

/// The copy of an effect that a zone has on an actor.
fn held_copy(
    sim: &Sim<'_>,
    zone: ObjectId,
    effect: EffectId,
    actor: ObjectId,
) -> Option<EffectHandle> {
    let held = &state_of(sim, zone).effects;
    let mut handles = held[entries_of(held, actor)]
        .iter()
        .map(|&(_, handle)| handle);
    handles.find(|&handle| is_on(sim, handle) && sim.state.effects[handle].def == effect)
}

/// A zone's effects come from its owner, at the zone's level.
fn application(
    sim: &Sim<'_>,
    zone: ObjectId,
    effect: EffectId,
    actor: ObjectId,
) -> Application<'static> {
    let zone = &sim.state.objects[zone];
    Application {
        origin: zone.origin,
        ..Application::new(effect, actor, zone.owner, zone.level)
    }
}

fn apply(sim: &mut Sim<'_>, zone: ObjectId, effect: EffectId, actor: ObjectId) {
    if let Some(handle) = effects::try_apply(sim, &application(sim, zone, effect, actor)) {
        let held = &mut state_mut(sim, zone).effects;
        held.insert(entries_of(held, actor).end, (actor, handle));
    }
}
