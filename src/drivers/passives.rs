//! Abilities that run `WhileTag`.
//!
//! One starts when its tag comes, and ends when it goes. If it is refused, or cancelled by something
//! that lasts, it waits: it watches what stops it, as held input does, and starts when that has gone.
//! One that finishes, fails or is simply cancelled stays ended until its tag comes again.

use smallvec::SmallVec;

use super::{activation, steps};
use crate::base::events::EndReason;
use crate::base::handles::{GrantHandle, ObjectId};
use crate::base::ids::TagId;
use crate::rules::abilities;
use crate::sim::{Change, Reader, Sim};
use crate::state::{Grant, Host, NO_EVENT, Payload, Watcher};

/// Its tag has come or gone. It may have done both since the signal, so what counts is how it is now.
pub(super) fn on_tag_changed(sim: &mut Sim<'_>, grant: GrantHandle, tag: TagId, event: &Payload) {
    let Grant { ability, owner, .. } = sim.state.grants[grant];
    let actor = &sim.state.objects[owner];
    if !actor.tags.has(tag) {
        sim.state.grants[grant].is_waiting = false;
        steps::end_runs(sim, owner, EndReason::Released, |run| {
            run.host == Host::Grant(grant) && run.activation.is_some()
        });
    } else if !sim.reader().is_running(actor, ability) {
        activation::activate_queued(sim, grant, event);
    }
}

/// Whether it has its tag, and is not running.
fn should_start(reader: Reader<'_>, grant: &Grant) -> bool {
    let tag = reader.defs.abilities[grant.ability].runs_while;
    tag.zip(reader.state.actor(grant.owner))
        .is_some_and(|(tag, actor)| actor.tags.has(tag) && !reader.is_running(actor, grant.ability))
}

/// The gate has refused it.
pub(super) fn on_refused(sim: &mut Sim<'_>, handle: GrantHandle) {
    let grant = &sim.state.grants[handle];
    if should_start(sim.reader(), grant) {
        let owner = grant.owner;
        sim.state.grants[handle].is_waiting = true;
        sim.recheck(Watcher::Input(owner));
    }
}

/// It was cancelled or interrupted. This is queued, so that an ability which cancelled it has started.
pub(super) fn on_cut_short(sim: &mut Sim<'_>, handle: GrantHandle) {
    let grant = &sim.state.grants[handle];
    if should_start(sim.reader(), grant) && abilities::is_suppressed(sim.reader(), grant) {
        sim.state.grants[handle].is_waiting = true;
        start_if_free(sim, handle);
    }
}

/// Something that stops one of the actor's waiting abilities may have gone.
pub(super) fn retry(sim: &mut Sim<'_>, actor: ObjectId) {
    let grants = abilities::active_grants(sim.reader(), actor);
    let waiting: SmallVec<[GrantHandle; 8]> = grants
        .filter(|(_, grant)| grant.is_waiting)
        .map(|(handle, _)| handle)
        .collect();
    for grant in waiting {
        start_if_free(sim, grant);
    }
}

/// A try that fails sends no refusal, since the first has said why.
fn start_if_free(sim: &mut Sim<'_>, handle: GrantHandle) {
    let grant = &sim.state.grants[handle];
    if !should_start(sim.reader(), grant) {
        sim.state.grants[handle].is_waiting = false;
        return;
    }
    let owner = grant.owner;
    let is_free = sim.watch(Watcher::Input(owner), |reader| {
        reader.note_read(owner, Change::TAGS | Change::ABILITIES);
        !abilities::is_suppressed(reader, &reader.state.grants[handle])
            && abilities::check_grant(reader, handle, &NO_EVENT).is_ok()
    });
    if is_free {
        sim.state.grants[handle].is_waiting = false;
        activation::activate_queued(sim, handle, &NO_EVENT);
    }
}
