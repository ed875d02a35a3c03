//! Death, revival and despawning: everything that an entity holds is given back here.

use super::{ai, steps};
use crate::base::events::{DespawnReason, EndReason, EventKind, RemovalReason};
use crate::base::handles::{Handle, ObjectId};
use crate::base::scene::Channels;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::rules::{abilities, attributes, effects, movement, spawns};
use crate::sim::{AiWork, Change, Sim, Urgent, Work};
use crate::state::{Host, Life, Object};

pub(crate) fn finish_death(sim: &mut Sim<'_>, id: ObjectId) -> Option<()> {
    let defs = sim.defs;
    let object = sim
        .state
        .objects
        .get(id)
        .filter(|object| object.life == Life::Dead)?;
    let (entity, ends, def) = (
        object.entity.0,
        object.ends,
        defs.templates[object.template].actor()?,
    );
    let is_mortal = |run: &crate::state::Run| {
        matches!(run.host, Host::Grant(_))
            && run
                .origin
                .ability
                .is_some_and(|it| !defs.abilities[it].survives_death)
    };
    steps::end_runs(sim, id, EndReason::Died, is_mortal);
    ai::stop(sim, id);
    movement::halt(sim, id);
    // If a modifier helped to empty it, losing that must not revive it.
    if let Some(vital) = defs
        .vital
        .filter(|&it| sim.state.attributes.get(id, it).base > 0.0)
    {
        attributes::set_base(sim, id, vital, 0.0, None);
    }
    let remove = |sim: &mut Sim<'_>, effect| _ = effects::remove(sim, effect, RemovalReason::Died);
    effects::for_each_on(
        sim,
        id,
        |_, effect| !defs.effects[effect.def].survives_death,
        remove,
    );
    spawns::leave_zones(sim, id);
    orphan_spawns(sim, id);
    sim.scene.set_channels(sim.world, entity, Channels::empty());
    if let Some(corpse) = def.corpse {
        spawns::end_life_at(sim, id, ends.min(sim.now() + corpse));
    }
    Some(())
}

pub(crate) fn finish_revival(sim: &mut Sim<'_>, id: ObjectId) -> Option<()> {
    let object = sim
        .state
        .objects
        .get(id)
        .filter(|object| object.life == Life::Alive)?;
    let template = &sim.defs.templates[object.template];
    let (entity, spawned, def, grants) = (
        object.entity.0,
        object.spawned,
        template.actor()?,
        object.grants.clone(),
    );
    sim.scene
        .set_channels(sim.world, entity, def.body().channels);
    if def.corpse.is_some() {
        let lifetime = template
            .lifetime
            .as_ref()
            .map_or(Time::MAX, |lifetime| sim.eval(id).seconds(lifetime));
        spawns::end_life_at(sim, id, (spawned + lifetime).max(sim.now()));
    }
    spawns::apply_innate_effects(sim, id, def);
    grants
        .into_iter()
        .for_each(|grant| abilities::start_passive(sim, grant));
    spawns::note_motion_changed(sim, id);
    // To zones, it has appeared from nowhere.
    sim.note_teleport(id);
    sim.enqueue(Work::Ai(AiWork::Wake(id)));
    Some(())
}

/// Despawns what ends with this owner, and tells its own owner that it has one fewer.
fn orphan_spawns(sim: &mut Sim<'_>, id: ObjectId) {
    let Some(object) = sim.state.objects.get(id) else {
        return;
    };
    let is_bound = |&spawn: &ObjectId| {
        sim.state
            .objects
            .get(spawn)
            .is_some_and(|it| sim.defs.templates[it.template].ends_with_owner)
    };
    let (owner, mut bound) = (object.owner, sim.cells.objects.take());
    bound.extend(object.spawns.iter().copied().filter(is_bound));
    bound
        .iter()
        .for_each(|&spawn| sim.queue_urgent(Urgent::Despawn(spawn, DespawnReason::Orphaned)));
    sim.cells.objects.give(bound);
    owner
        .into_iter()
        .for_each(|owner| sim.notify_watchers(owner, Change::LIFE));
}

/// The entity goes too, unless the reason is the game's: then it only loses the crate's components.
pub(crate) fn despawn(sim: &mut Sim<'_>, id: ObjectId, reason: DespawnReason) -> Option<()> {
    if reason == DespawnReason::Expired {
        spawns::on_zone_period(sim, id);
    }
    // The game may have taken the body already, so its scene is not asked.
    let pose = if reason == DespawnReason::Game {
        None
    } else {
        sim.reader().pose(id)
    };
    let object = sim
        .state
        .objects
        .get_mut(id)
        .filter(|object| object.life != Life::Despawned)?;
    let was_dead = std::mem::replace(&mut object.life, Life::Despawned) == Life::Dead;
    object.pose = object.pose.or(pose);
    let (entity, template, owner, is_actor) = (
        object.entity.0,
        object.template,
        object.owner,
        object.is_actor(),
    );
    sim.state.refresh_header(id);
    sim.state.index.present -= 1;
    if let Some(owner) = owner.and_then(|owner| sim.state.objects.get_mut(owner))
        && let Ok(at) = owner.spawns.binary_search(&id)
    {
        owner.spawns.remove(at);
    }
    release_holdings(sim, id, was_dead);
    let def = &sim.defs.templates[template];
    sim.queue_hook(
        def.on_expire.filter(|_| reason == DespawnReason::Expired),
        Host::Object(id),
        Value::None,
    );
    sim.queue_hook(
        def.on_end.filter(|_| reason != DespawnReason::Game),
        Host::Object(id),
        Value::None,
    );
    if def.on_end.is_some() || def.on_expire.is_some() {
        sim.enqueue(Work::AnnounceDespawn(id, reason));
    } else {
        announce_despawn(sim, id, reason);
    }
    if is_actor {
        sim.scene.remove_body(sim.world, entity);
    } else {
        sim.scratch.pending_free.push(Host::Object(id));
    }
    if reason == DespawnReason::Game {
        crate::sim::components::strip(sim.world, entity);
    } else {
        _ = sim.world.despawn(entity);
    }
    sim.state.index.moving.set(id.slot(), false);
    Some(())
}

pub(crate) fn announce_despawn(sim: &mut Sim<'_>, id: ObjectId, reason: DespawnReason) {
    if let Some(&Object { template, pose, .. }) = sim.state.objects.get(id) {
        let position = pose.map(|pose| pose.position);
        sim.emit(
            Some(id),
            EventKind::Despawned {
                template,
                reason,
                position,
            },
        );
    }
}

fn release_holdings(sim: &mut Sim<'_>, id: ObjectId, was_dead: bool) -> Option<()> {
    // Nothing of its own reacts to its going.
    sim.stop_listening(id, |_| true);
    steps::end_runs(sim, id, EndReason::Despawned, |_| true);
    if sim.state.objects.get(id)?.is_actor() {
        ai::stop(sim, id);
        movement::halt(sim, id);
    }
    effects::for_each_on(
        sim,
        id,
        |_, _| true,
        |sim, effect| _ = effects::remove(sim, effect, RemovalReason::Despawned),
    );
    while let Some(&grant) = sim.state.objects.get(id)?.grants.first() {
        abilities::revoke(sim, grant, false).then_some(())?;
    }
    spawns::close_zone(sim, id);
    orphan_spawns(sim, id);
    let object = sim.state.objects.get_mut(id)?;
    let (cues, loose) = (
        std::mem::take(&mut object.cues),
        std::mem::take(&mut object.loose_tags),
    );
    let own = sim.defs.templates[object.template].tags.iter().copied();
    own.chain(loose)
        .chain(was_dead.then_some(sim.defs.builtin.dead))
        .for_each(|tag| sim.remove_tag(id, tag));
    cues.into_iter().for_each(|cue| sim.remove_cue(cue));
    sim.notify_watchers(id, Change::LIFE);
    Some(())
}
