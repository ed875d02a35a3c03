//! Gives abilities and takes them away.

use super::gate;
use crate::base::events::{EndReason, EventKind};
use crate::base::handles::{EffectHandle, GrantHandle, ObjectId};
use crate::base::ids::{AbilityId, InputId};
use crate::base::limits::Limit;
use crate::content::{GrantDef, Revocation};
use crate::sim::{Change, Dirty, Eval, EvalOwner, Reader, Sim, Urgent, Work};
use crate::state::{Grant, GrantStatus, Host, ListenerOwner, Status, Watcher};

/// An actor's grants that can be activated, oldest first.
#[inline]
pub(crate) fn active_grants<'a>(
    reader: Reader<'a>,
    actor: ObjectId,
) -> impl Iterator<Item = (GrantHandle, &'a Grant)> + use<'a> {
    let state = reader.state;
    let handles = state
        .objects
        .get(actor)
        .map_or(&[][..], |actor| &actor.grants);
    let grants = handles
        .iter()
        .map(move |&handle| (handle, &state.grants[handle]));
    grants.filter(|(_, grant)| grant.status == GrantStatus::Active)
}

/// The oldest, if the actor has the ability more than once.
#[inline]
pub(crate) fn grant_of(
    reader: Reader<'_>,
    actor: ObjectId,
    ability: AbilityId,
) -> Option<GrantHandle> {
    let (handle, _) = active_grants(reader, actor).find(|(_, grant)| grant.ability == ability)?;
    Some(handle)
}

/// `input` stands in for the ability's own. `None` when the owner is not an actor, or a limit is reached.
pub(crate) fn grant_ability(
    sim: &mut Sim<'_>,
    owner: ObjectId,
    ability: AbilityId,
    level: f64,
    input: Option<InputId>,
) -> Option<GrantHandle> {
    let def = &sim.defs.abilities[ability];
    let handle = add_grant(sim, owner, ability, level, input.or(def.input))?;
    for &topic in &def.activated_by {
        sim.listen(owner, ListenerOwner::Activation(handle), topic);
    }
    for (index, trigger) in (0..).zip(&def.triggers) {
        sim.listen(
            owner,
            ListenerOwner::GrantTrigger(handle, index),
            trigger.topic,
        );
    }
    sim.emit(Some(owner), EventKind::AbilityGranted { ability });
    note_grants_changed(sim, owner);
    start_passive(sim, handle);
    Some(handle)
}

/// A grant for one activation, which must start at once. Nothing else can activate it, and it goes
/// when that ends.
pub(crate) fn lend(
    sim: &mut Sim<'_>,
    owner: ObjectId,
    ability: AbilityId,
    level: f64,
) -> Option<GrantHandle> {
    let handle = add_grant(sim, owner, ability, level, None)?;
    sim.state.grants[handle].status = GrantStatus::Finishing;
    Some(handle)
}

#[inline]
fn add_grant(
    sim: &mut Sim<'_>,
    owner: ObjectId,
    ability: AbilityId,
    level: f64,
    input: Option<InputId>,
) -> Option<GrantHandle> {
    let on_actor = sim.state.actor(owner)?.grants.len();
    if let Some(limit) = Limit::filled_by_records(on_actor, sim.state.grants.len()) {
        sim.limit_reached(Some(owner), limit, "granted abilities");
        return None;
    }
    let def = &sim.defs.abilities[ability];
    let eval = || Eval {
        level,
        ..sim.eval(owner)
    };
    let memory = sim.start_variables(&def.memory, &[], eval, false);
    let handle = sim.state.grants.insert(Grant {
        ability,
        owner,
        level,
        input,
        given_by: None,
        status: GrantStatus::Active,
        memory,
        last_started: None,
        is_waiting: false,
    });
    sim.state.objects[owner].grants.push(handle);
    Some(handle)
}

/// Grants an ability as an actor's template or an effect lists it, by default at the giver's level.
pub(crate) fn grant_def(
    sim: &mut Sim<'_>,
    owner: ObjectId,
    def: &GrantDef,
    giver: EvalOwner,
) -> Option<GrantHandle> {
    let eval = sim.eval(giver);
    let level = eval.number_or(&def.level, eval.level);
    grant_ability(sim, owner, def.ability, level, def.input)
}

/// Queues an ability that starts by itself: on being granted, while a tag is there, or on held input.
pub(crate) fn start_passive(sim: &mut Sim<'_>, handle: GrantHandle) {
    let Grant { ability, owner, .. } = sim.state.grants[handle];
    let Some(actor) = sim.state.actor(owner) else {
        return;
    };
    let def = &sim.defs.abilities[ability];
    let has_tag = def.runs_while.is_some_and(|tag| actor.tags.has(tag));
    let holds_input = actor.controls.held != 0;
    if def.activates_on_grant || has_tag {
        sim.enqueue(Work::Activate {
            grant: handle,
            event: None,
        });
    }
    if holds_input {
        sim.recheck(Watcher::Input(owner));
    }
}

/// Takes an ability away. If it `lets_finish`, the grant stays until its activations have ended.
/// It does nothing to one that is already gone.
pub(crate) fn revoke(sim: &mut Sim<'_>, handle: GrantHandle, lets_finish: bool) {
    if !sim.state.has_grant(handle) {
        return;
    }
    let grant = &mut sim.state.grants[handle];
    let Grant {
        owner,
        ability,
        status,
        ..
    } = *grant;
    grant.status = GrantStatus::Finishing;
    if status == GrantStatus::Active {
        sim.stop_listening(owner, |who| match who {
            ListenerOwner::Activation(grant) | ListenerOwner::GrantTrigger(grant, _) => {
                grant == handle
            }
            _ => false,
        });
        sim.emit(Some(owner), EventKind::AbilityRevoked { ability });
        note_grants_changed(sim, owner);
    }
    match lets_finish {
        true => drop_if_finished(sim, handle),
        false => drop_grant(sim, handle),
    }
}

/// Drops a grant that is being let finish, once none of its activations is left.
#[inline]
pub(crate) fn drop_if_finished(sim: &mut Sim<'_>, handle: GrantHandle) {
    let grant = sim.state.grants.get(handle);
    let Some(grant) = grant.filter(|grant| grant.status == GrantStatus::Finishing) else {
        return;
    };
    let is_running = gate::activations(sim.reader(), &sim.state.objects[grant.owner])
        .any(|(run, _)| sim.state.runs[run].host == Host::Grant(handle));
    if !is_running {
        drop_grant(sim, handle);
    }
}

fn drop_grant(sim: &mut Sim<'_>, handle: GrantHandle) {
    let grant = &mut sim.state.grants[handle];
    grant.status = GrantStatus::Removed;
    let owner = grant.owner;
    sim.state.objects[owner]
        .grants
        .retain(|other| *other != handle);
    let host = Host::Grant(handle);
    sim.queue_urgent(Urgent::EndRunsOf(host, owner, EndReason::Revoked));
    sim.scratch.pending_free.push(host);
}

/// Gives an effect's abilities if it is active, and else takes them.
pub(crate) fn sync_grants(sim: &mut Sim<'_>, handle: EffectHandle) {
    let effect = &sim.state.effects[handle];
    let owner = effect.target;
    let is_active = effect.status == Status::Active;
    for (index, def) in (0..).zip(&sim.defs.effects[effect.def].abilities) {
        // An ability that is kept becomes the actor's own, so it is given once however often the effect is.
        let given_by = (def.on_remove != Revocation::Keep).then_some((handle, index));
        let given = active_grants(sim.reader(), owner)
            .find(|(_, grant)| {
                grant.given_by == given_by && (given_by.is_some() || grant.ability == def.ability)
            })
            .map(|(grant, _)| grant);
        match given {
            None if is_active => {
                if let Some(grant) = grant_def(sim, owner, def, handle.into()) {
                    sim.state.grants[grant].given_by = given_by;
                }
            }
            Some(grant) if !is_active && def.on_remove != Revocation::Keep => {
                revoke(sim, grant, def.on_remove == Revocation::Finish);
            }
            _ => {}
        }
    }
}

/// An ability has been granted or revoked.
fn note_grants_changed(sim: &mut Sim<'_>, actor: ObjectId) {
    sim.mark_dirty(actor, Dirty::GRANTED);
    sim.notify_watchers(actor, Change::ABILITIES);
}

/// An ability has started or ended.
#[inline(always)]
pub(crate) fn note_running_changed(sim: &mut Sim<'_>, actor: ObjectId) {
    sim.mark_dirty(actor, Dirty::RUNNING);
    sim.notify_watchers(actor, Change::ABILITIES);
}
