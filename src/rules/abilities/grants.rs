//! Gives abilities and takes them away.

use super::gate;
use crate::base::events::{EndReason, EventKind};
use crate::base::handles::{EffectHandle, GrantHandle, ObjectId};
use crate::base::ids::{AbilityId, InputId};
use crate::base::limits;
use crate::content::{GrantDef, Revocation};
use crate::sim::{Change, Dirty, Eval, EvalOwner, Reader, Sim, Urgent, Work};
use crate::state::{Grant, GrantStatus, Host, ListenerOwner, Payload, Status, Watcher};

/// An actor's grants that can be activated, oldest first.
pub(crate) fn active_grants<'a>(
    reader: Reader<'a>,
    object: ObjectId,
) -> impl Iterator<Item = (GrantHandle, &'a Grant)> + use<'a> {
    let state = reader.state;
    let handles = state
        .objects
        .get(object)
        .map_or(&[][..], |object| &object.grants);
    let grants = handles
        .iter()
        .filter_map(move |&handle| Some((handle, state.grants.get(handle)?)));
    grants.filter(|(_, grant)| grant.status == GrantStatus::Active)
}

#[inline]
pub(crate) fn grant_of(
    reader: Reader<'_>,
    object: ObjectId,
    ability: AbilityId,
) -> Option<GrantHandle> {
    active_grants(reader, object)
        .find(|(_, grant)| grant.ability == ability)
        .map(|(handle, _)| handle)
}

/// `None` when the owner is not an actor, or a limit is reached.
pub(crate) fn grant_ability(
    sim: &mut Sim<'_>,
    owner: ObjectId,
    ability: AbilityId,
    level: f64,
    input: Option<InputId>,
) -> Option<GrantHandle> {
    if sim.state.actor(owner)?.grants.len() >= limits::PER_ACTOR
        || sim.state.grants.len() >= limits::RECORDS
    {
        sim.limit_reached(Some(owner), "granted abilities");
        return None;
    }
    let def = &sim.defs.abilities[ability];
    let memory = sim.start_variables(
        &def.memory,
        &[],
        || Eval {
            level,
            ..sim.eval(owner)
        },
        false,
    );
    let (input, status) = (input.or(def.input), GrantStatus::Active);
    let grant = Grant {
        ability,
        owner,
        level,
        input,
        given_by: None,
        status,
        memory,
        last_started: None,
    };
    let handle = sim.state.grants.insert(grant);
    sim.state.objects.get_mut(owner)?.grants.push(handle);
    def.activated_by
        .iter()
        .for_each(|&topic| sim.listen(owner, ListenerOwner::Activation(handle), topic));
    for (index, trigger) in (0..).zip(&def.triggers) {
        sim.listen(
            owner,
            ListenerOwner::GrantTrigger(handle, index),
            trigger.topic,
        );
    }
    sim.emit(Some(owner), EventKind::AbilityGranted { ability });
    note_changed(sim, owner);
    start_passive(sim, handle);
    Some(handle)
}

pub(crate) fn grant_def(
    sim: &mut Sim<'_>,
    owner: ObjectId,
    def: &GrantDef,
    giver: EvalOwner,
) -> Option<GrantHandle> {
    let eval = sim.eval(giver);
    grant_ability(
        sim,
        owner,
        def.ability,
        eval.number_or(&def.level, eval.level),
        def.input,
    )
}

/// Queues an ability that starts by itself: on being granted, while a tag is there, or on held input.
pub(crate) fn start_passive(sim: &mut Sim<'_>, handle: GrantHandle) {
    let Some(&Grant { ability, owner, .. }) = sim.state.grants.get(handle) else {
        return;
    };
    let (def, Some(object)) = (&sim.defs.abilities[ability], sim.state.actor(owner)) else {
        return;
    };
    let (has_tag, holds_input) = (
        def.runs_while.is_some_and(|tag| object.tags.has(tag)),
        object.controls.held != 0,
    );
    if def.activates_on_grant || has_tag {
        sim.enqueue(Work::Activate {
            grant: handle,
            event: Payload::default(),
        });
    }
    if holds_input {
        sim.recheck(Watcher::Input(owner));
    }
}

/// Returns whether there was anything to take away.
pub(crate) fn revoke(sim: &mut Sim<'_>, handle: GrantHandle, lets_finish: bool) -> bool {
    let Some(grant) = sim
        .state
        .grants
        .get_mut(handle)
        .filter(|it| it.status != GrantStatus::Removed)
    else {
        return false;
    };
    let (owner, ability) = (grant.owner, grant.ability);
    if std::mem::replace(&mut grant.status, GrantStatus::Finishing) == GrantStatus::Active {
        sim.stop_listening(owner, |who| matches!(who, ListenerOwner::Activation(of) | ListenerOwner::GrantTrigger(of, _) if of == handle));
        sim.emit(Some(owner), EventKind::AbilityRevoked { ability });
        note_changed(sim, owner);
    }
    if lets_finish {
        drop_if_finished(sim, handle)
    } else {
        drop_grant(sim, handle)
    }
    true
}

pub(crate) fn drop_if_finished(sim: &mut Sim<'_>, handle: GrantHandle) {
    let Some(grant) = sim
        .state
        .grants
        .get(handle)
        .filter(|it| it.status == GrantStatus::Finishing)
    else {
        return;
    };
    let is_its = |(run, _)| {
        sim.state
            .runs
            .get(run)
            .is_some_and(|run| run.host == Host::Grant(handle))
    };
    if !sim
        .state
        .objects
        .get(grant.owner)
        .is_some_and(|object| gate::activations(sim.reader(), object).any(is_its))
    {
        drop_grant(sim, handle);
    }
}

fn drop_grant(sim: &mut Sim<'_>, handle: GrantHandle) {
    let Some(grant) = sim.state.grants.get_mut(handle) else {
        return;
    };
    grant.status = GrantStatus::Removed;
    let owner = grant.owner;
    if let Some(object) = sim.state.objects.get_mut(owner) {
        object.grants.retain(|other| *other != handle);
    }
    sim.queue_urgent(Urgent::EndRunsOf(
        Host::Grant(handle),
        owner,
        EndReason::Revoked,
    ));
    sim.scratch.pending_free.push(Host::Grant(handle));
}

/// Gives an effect's abilities if it is active, and else takes them.
pub(crate) fn sync_grants(sim: &mut Sim<'_>, handle: EffectHandle) {
    let Some(effect) = sim.state.effects.get(handle) else {
        return;
    };
    let (owner, is_active) = (effect.target, effect.status == Status::Active);
    for (index, def) in (0..).zip(&sim.defs.effects[effect.def].abilities) {
        let given_by = Some((handle, index));
        let is_given = |(_, grant): &(GrantHandle, &Grant)| match def.on_remove {
            Revocation::Keep => grant.ability == def.ability && grant.given_by.is_none(),
            _ => grant.given_by == given_by,
        };
        let given = active_grants(sim.reader(), owner)
            .find(is_given)
            .map(|(grant, _)| grant);
        match (given, def.on_remove) {
            (None, _) if is_active => {
                let grant = grant_def(sim, owner, def, handle.into())
                    .and_then(|it| sim.state.grants.get_mut(it));
                if let Some(grant) = grant.filter(|_| def.on_remove != Revocation::Keep) {
                    grant.given_by = given_by;
                }
            }
            (Some(grant), Revocation::Cancel | Revocation::Finish) if !is_active => {
                revoke(sim, grant, def.on_remove == Revocation::Finish);
            }
            _ => {}
        }
    }
}

pub(crate) fn note_changed(sim: &mut Sim<'_>, object: ObjectId) {
    sim.mark_dirty(object, Dirty::ABILITIES);
    sim.notify_watchers(object, Change::ABILITIES);
}
