//! The tie between a spawn and its owner: the owner's list, caps, and ending with the owner.
//!
//! An owner may have been despawned and forgotten, so it is always looked up with `get`.

use crate::base::events::DespawnReason;
use crate::base::handles::ObjectId;
use crate::base::ids::TemplateId;
use crate::rules::teams;
use crate::sim::{Change, Dirty, Reader, Sim, Urgent};
use crate::state::Object;

/// An owner's living spawns of one template, oldest first.
pub(crate) fn spawns_of(
    reader: Reader<'_>,
    owner: ObjectId,
    template: TemplateId,
) -> impl ExactSizeIterator<Item = ObjectId> {
    let all = reader.state.index.space.living_spawns.of(owner);
    let start = all.partition_point(|(_, (other, _))| *other < template);
    let end = all.partition_point(|(_, (other, _))| *other <= template);
    all[start..end].iter().map(|&(_, (_, spawn))| spawn)
}

fn owner_mut<'s>(sim: &'s mut Sim<'_>, spawn: ObjectId) -> Option<&'s mut Object> {
    let owner = sim.state.objects[spawn].owner?;
    sim.state.objects.get_mut(owner)
}

/// Adds a spawn to its owner's list, if it has an owner.
pub(super) fn join_owner(sim: &mut Sim<'_>, spawn: ObjectId) {
    if let Some(owner) = owner_mut(sim, spawn) {
        let place = owner.spawns.partition_point(|&older| older < spawn);
        owner.spawns.insert(place, spawn);
        sim.state.index_spawn(spawn, true);
    }
}

/// Takes a spawn off its owner's list, if it has an owner.
pub(crate) fn leave_owner(sim: &mut Sim<'_>, spawn: ObjectId) {
    sim.state.index_spawn(spawn, false);
    if let Some(owner) = owner_mut(sim, spawn)
        && let Ok(place) = owner.spawns.binary_search(&spawn)
    {
        owner.spawns.remove(place);
    }
}

/// Tells an owner of a new spawn. One that ends with its owner goes at once if that is too late.
pub(super) fn announce_to_owner(sim: &mut Sim<'_>, spawn: ObjectId, owner: ObjectId) {
    sim.notify_watchers(owner, Change::LIFE);
    if ends_with_owner(sim, spawn) && !sim.state.is_alive(owner) {
        sim.queue_urgent(Urgent::Despawn(spawn, DespawnReason::Orphaned));
    }
}

fn ends_with_owner(sim: &Sim<'_>, spawn: ObjectId) -> bool {
    let spawn = sim.state.objects.get(spawn);
    spawn.is_some_and(|spawn| sim.defs.templates[spawn.template].ends_with_owner)
}

/// Despawns an owner's oldest spawns of a template, until `cap` are left.
pub(super) fn dismiss_oldest(sim: &mut Sim<'_>, owner: ObjectId, template: TemplateId, cap: usize) {
    let spawns = spawns_of(sim.reader(), owner, template);
    let excess = spawns.len().saturating_sub(cap);
    let mut oldest = sim.read_scratch.objects.take();
    oldest.extend(spawns.take(excess));
    for &spawn in &oldest {
        sim.queue_urgent(Urgent::Despawn(spawn, DespawnReason::Dismissed));
    }
    sim.read_scratch.objects.give(oldest);
}

/// `id` has died or is being despawned. What ends with it is despawned, and its own owner is told
/// that it has one spawn fewer.
pub(crate) fn orphan_spawns(sim: &mut Sim<'_>, id: ObjectId) {
    for index in 0..sim.state.objects[id].spawns.len() {
        let spawn = sim.state.objects[id].spawns[index];
        if ends_with_owner(sim, spawn) {
            sim.queue_urgent(Urgent::Despawn(spawn, DespawnReason::Orphaned));
        }
    }
    if let Some(owner) = sim.state.objects[id].owner {
        sim.notify_watchers(owner, Change::LIFE);
    }
}

/// Gives a spawn to another actor, with that one's team and credit.
pub(super) fn change_owner(sim: &mut Sim<'_>, spawn: ObjectId, owner: ObjectId) {
    leave_owner(sim, spawn);
    let Object { credit, team, .. } = sim.state.objects[owner];
    let object = &mut sim.state.objects[spawn];
    let old_owner = object.owner.replace(owner);
    object.credit = credit.or(Some(owner));
    object.own_team = team;
    // The hooks that it is running work for the new owner from here on.
    for &run in &object.runs {
        sim.state.runs[run].source = Some(owner);
    }
    join_owner(sim, spawn);

    if let Some(old_owner) = old_owner {
        sim.notify_watchers(old_owner, Change::LIFE);
    }
    announce_to_owner(sim, spawn, owner);
    teams::update_team(sim, spawn);
    // Even on the same team, it has another `owner`.
    sim.notify_watchers(spawn, Change::LEVEL_OR_TEAM);
    sim.mark_filter_dirty(spawn, Dirty::SIDE);
}
