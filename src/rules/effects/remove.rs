//! Removes effects and stacks.

use super::{active, apply, rates};
use crate::base::events::{EndReason, EventKind, RemovalReason};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::tags::TagQuery;
use crate::content::Topic;
use crate::content::expr::Value;
use crate::sim::{Change, Dirty, Sim, Urgent};
use crate::state::{ActiveEffect, Host, Status};

/// The one way in which an effect ends. It does nothing to one that already has.
pub(crate) fn remove(sim: &mut Sim<'_>, handle: EffectHandle, reason: RemovalReason) {
    if !sim.state.has_effect(handle) {
        return;
    }
    let ActiveEffect {
        def: effect,
        target,
        ..
    } = sim.state.effects[handle];
    let def = &sim.defs.effects[effect];
    let host = Host::Effect(handle);

    let wearer = &mut sim.state.objects[target];
    let place = wearer.effects.binary_search(&handle);
    debug_assert!(place.is_ok(), "an effect is listed on its target");
    if let Ok(place) = place {
        wearer.effects.remove(place);
    }
    let may_have_runs = !wearer.runs.is_empty();

    let key = sim.emit(
        Some(target),
        EventKind::EffectRemoved {
            effect,
            handle,
            reason,
        },
    );
    sim.with_cause(Some(key), |sim| {
        let status = match reason {
            RemovalReason::Expired | RemovalReason::Died | RemovalReason::Despawned => {
                Status::Lapsed
            }
            _ => Status::Removed,
        };
        if rates::is_paced(sim, handle) {
            rates::release(sim, handle);
        }
        active::deactivate(sim, handle, status);
        if may_have_runs {
            sim.queue_urgent(Urgent::EndRunsOf(host, target, EndReason::Cancelled));
        }
        sim.notify_watchers(target, Change::EFFECTS);
        sim.mark_filter_dirty(target, Dirty::EFFECTS);
        if reason == RemovalReason::Expired {
            sim.queue_hook(def.on_expire, host, Value::Object(target));
        }
        sim.queue_hook(def.on_remove, host, Value::Object(target));
        apply::signal(sim, handle, target, Topic::EffectRemoved(Some(effect)));
    });
    sim.scratch.pending_free.push(host);
}

/// Takes stacks off an effect, and removes it if that leaves none.
pub(crate) fn remove_stacks(sim: &mut Sim<'_>, handle: EffectHandle, count: u32) {
    if count == 0 || !sim.state.has_effect(handle) {
        return;
    }
    let effect = &mut sim.state.effects[handle];
    if effect.stacks <= count || !effect.status.is_on() {
        return remove(sim, handle, RemovalReason::Removed);
    }
    effect.stacks -= count;
    let ActiveEffect {
        def: effect,
        target,
        stacks,
        ..
    } = *effect;
    sim.emit(
        Some(target),
        EventKind::EffectStacked {
            effect,
            handle,
            stacks,
        },
    );
    sim.notify_watchers(target, Change::EFFECTS);
    sim.mark_filter_dirty(target, Dirty::EFFECTS);
    active::refresh(sim, handle);
}

/// Calls `act` on each of an actor's effects that `pick` accepts, oldest first. `act` may remove
/// effects. Returns how many it was called on.
pub(crate) fn for_each_on(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    pick: impl Fn(EffectHandle, &ActiveEffect) -> bool,
    mut act: impl FnMut(&mut Sim<'_>, EffectHandle),
) -> usize {
    let mut last = None;
    let mut count = 0;
    while let Some(actor) = sim.state.objects.get(actor) {
        // The list may have changed, so the place is found again by the last handle.
        let start = actor
            .effects
            .partition_point(|&handle| Some(handle) <= last);
        let mut rest = actor.effects[start..].iter().copied();
        last = rest.find(|&handle| pick(handle, &sim.state.effects[handle]));
        let Some(handle) = last else { break };
        act(sim, handle);
        count += 1;
    }
    count
}

/// Removes the effects whose own or granted tags match, sparing one. Returns how many matched.
pub(crate) fn remove_tagged(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    query: &TagQuery,
    spared: Option<EffectHandle>,
) -> usize {
    let defs = sim.defs;
    let matches =
        |handle, effect: &ActiveEffect| Some(handle) != spared && effect.matches(defs, query);
    for_each_on(sim, actor, matches, |sim, handle| {
        remove(sim, handle, RemovalReason::Removed)
    })
}

/// Spends a stack for an interceptor's rule.
pub(crate) fn use_up(sim: &mut Sim<'_>, handle: EffectHandle) {
    if !sim.state.has_effect(handle) {
        return;
    }
    remove_stacks(sim, handle, 1);
    // It ran its course, so the triggers that the same hit queued for it still run.
    let effect = &mut sim.state.effects[handle];
    if effect.status == Status::Removed {
        effect.status = Status::Lapsed;
        effect.stacks = 0;
    }
}

/// Removes what a newly applied effect `removes`.
pub(crate) fn remove_others(sim: &mut Sim<'_>, handle: EffectHandle) {
    let effect = &sim.state.effects[handle];
    if let Some(query) = &sim.defs.effects[effect.def].removes {
        remove_tagged(sim, effect.target, query, Some(handle));
    }
}
