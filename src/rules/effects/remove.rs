//! Removes effects and stacks.

use super::{apply, lasting};
use crate::base::events::{EndReason, EventKind, RemovalReason};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::tags::TagQuery;
use crate::content::Topic;
use crate::content::expr::Value;
use crate::sim::{Change, Sim, Urgent};
use crate::state::{ActiveEffect, Host, Status};

/// Returns whether there was anything to remove.
pub(crate) fn remove(sim: &mut Sim<'_>, handle: EffectHandle, reason: RemovalReason) -> bool {
    use RemovalReason::{Despawned, Died, Expired};
    let present = sim
        .state
        .effects
        .get(handle)
        .filter(|it| !matches!(it.status, Status::Lapsed | Status::Removed));
    let Some(&ActiveEffect {
        def: effect,
        target,
        ..
    }) = present
    else {
        return false;
    };
    let (def, host) = (&sim.defs.effects[effect], Host::Effect(handle));
    let mut has_runs = false;
    if let Some(object) = sim.state.objects.get_mut(target) {
        if let Some(at) = object.effects.iter().position(|&other| other == handle) {
            object.effects.remove(at);
        }
        has_runs = !object.runs.is_empty();
    }
    let key = sim.emit(
        Some(target),
        EventKind::EffectRemoved {
            effect,
            handle,
            reason,
        },
    );
    sim.with_cause(Some(key), |sim| {
        lasting::withdraw(
            sim,
            handle,
            if matches!(reason, Expired | Died | Despawned) {
                Status::Lapsed
            } else {
                Status::Removed
            },
        );
        if has_runs {
            sim.queue_urgent(Urgent::EndRunsOf(host, target, EndReason::Cancelled));
        }
        sim.notify_watchers(target, Change::EFFECTS);
        sim.queue_hook(
            def.on_expire.filter(|_| reason == Expired),
            host,
            Value::Object(target),
        );
        sim.queue_hook(def.on_remove, host, Value::Object(target));
        apply::signal_effect(sim, handle, target, Topic::EffectRemoved(Some(effect)));
    });
    sim.scratch.pending_free.push(host);
    true
}

/// Removes the effect if that leaves it none. Returns whether there was anything to remove.
pub(crate) fn remove_stacks(sim: &mut Sim<'_>, handle: EffectHandle, count: u32) -> bool {
    let Some(effect) = sim
        .state
        .effects
        .get_mut(handle)
        .filter(|it| it.stacks > count && it.status.is_on())
    else {
        return count > 0 && remove(sim, handle, RemovalReason::Removed);
    };
    effect.stacks -= count;
    let ActiveEffect {
        def: effect,
        target,
        stacks,
        ..
    } = *effect;
    if count > 0 {
        sim.emit(
            Some(target),
            EventKind::EffectStacked {
                effect,
                handle,
                stacks,
            },
        );
        sim.notify_watchers(target, Change::EFFECTS);
        lasting::refresh(sim, handle, false);
    }
    count > 0
}

/// Calls `act` on each of an actor's effects that `pick` accepts, oldest first. `act` may remove
/// effects. Returns how many it was called on.
pub(crate) fn for_each_on(
    sim: &mut Sim<'_>,
    object: ObjectId,
    pick: impl Fn(EffectHandle, &ActiveEffect) -> bool,
    mut act: impl FnMut(&mut Sim<'_>, EffectHandle),
) -> usize {
    let (mut last, mut count) = (None, 0);
    while let Some(object) = sim.state.objects.get(object) {
        let rest = &object.effects[object
            .effects
            .partition_point(|&handle| Some(handle) <= last)..];
        last = rest.iter().copied().find(|&handle| {
            sim.state
                .effects
                .get(handle)
                .is_some_and(|it| pick(handle, it))
        });
        let Some(handle) = last else { break };
        act(sim, handle);
        count += 1;
    }
    count
}

/// Removes the effects whose own or granted tags match, sparing one. Returns how many matched.
pub(crate) fn remove_tagged(
    sim: &mut Sim<'_>,
    object: ObjectId,
    query: &TagQuery,
    spared: Option<EffectHandle>,
) -> usize {
    let defs = sim.defs;
    let matches =
        |handle, effect: &ActiveEffect| Some(handle) != spared && effect.matches(defs, query);
    for_each_on(sim, object, matches, |sim, handle| {
        _ = remove(sim, handle, RemovalReason::Removed)
    })
}

/// Spends a stack for an interceptor's rule. Its `then` steps still run if that was the last.
pub(crate) fn use_up(sim: &mut Sim<'_>, handle: EffectHandle) {
    if remove_stacks(sim, handle, 1)
        && let Some(effect) = sim
            .state
            .effects
            .get_mut(handle)
            .filter(|effect| effect.status == Status::Removed)
    {
        (effect.status, effect.stacks) = (Status::Lapsed, 0);
    }
}

pub(crate) fn remove_others(sim: &mut Sim<'_>, handle: EffectHandle) {
    let Some(effect) = sim.state.effects.get(handle) else {
        return;
    };
    if let Some(query) = &sim.defs.effects[effect.def].removes {
        remove_tagged(sim, effect.target, query, Some(handle));
    }
}
