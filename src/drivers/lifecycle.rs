//! Death, revival and despawning: everything that an entity holds is given back here.
//!
//! Each is queued, so it first checks that it is still called for. From there it runs to its end.

use super::{ai, steps};
use crate::base::events::{DespawnReason, EndReason, EventKind, RemovalReason};
use crate::base::handles::{Handle, ObjectId};
use crate::base::scene::Channels;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{ActorDef, TemplateKind};
use crate::rules::{abilities, attributes, effects, movement, spawns};
use crate::sim::{AiWork, Change, Sim, Work, components};
use crate::state::{Host, Life, Run};

/// An actor's definition, if it is still as dead or alive as when the work was queued.
fn def_while<'a>(sim: &Sim<'a>, actor: ObjectId, life: Life) -> Option<&'a ActorDef> {
    let object = sim.state.objects.get(actor)?;
    let def = sim.defs.templates[object.template].actor();
    def.filter(|_| object.life == life)
}

/// Ends what does not survive death, and leaves a corpse that nothing collides with.
pub(crate) fn finish_death(sim: &mut Sim<'_>, actor: ObjectId) {
    let Some(def) = def_while(sim, actor, Life::Dead) else {
        return;
    };
    let defs = sim.defs;
    let ends_at_death = |run: &Run| match (run.host, run.origin.ability) {
        (Host::Grant(_), Some(ability)) => !defs.abilities[ability].survives_death,
        _ => false,
    };
    steps::end_runs(sim, actor, EndReason::Died, ends_at_death);
    ai::stop(sim, actor);
    movement::halt(sim, actor);

    // If a modifier helped to empty the vital attribute, losing that must not revive the actor.
    attributes::empty_vital(sim, actor, None);
    effects::for_each_on(
        sim,
        actor,
        |_, effect| !defs.effects[effect.def].survives_death,
        |sim, effect| {
            effects::remove(sim, effect, RemovalReason::Died);
        },
    );
    // After a `Kill`, one of those effects may have been holding its minimum up.
    if !sim.state.is_alive(actor) {
        attributes::empty_vital(sim, actor, None);
    }
    if !sim.state.attachments.is_empty() {
        movement::detach_riders(sim, actor);
        movement::detach(sim, actor);
    }
    spawns::leave_zones(sim, actor);
    spawns::orphan_spawns(sim, actor);

    let object = &sim.state.objects[actor];
    let entity = object.entity;
    sim.scene.set_channels(sim.world, entity, Channels::empty());
    if let Some(corpse_time) = def.corpse {
        spawns::end_life_at(sim, actor, object.ends.min(sim.now() + corpse_time));
    }
}

/// Gives a revived actor back its body, its innate effects, its passives and its tree.
pub(crate) fn finish_revival(sim: &mut Sim<'_>, actor: ObjectId) {
    let Some(def) = def_while(sim, actor, Life::Alive) else {
        return;
    };
    let object = &sim.state.objects[actor];
    let entity = object.entity;
    let channels = def.body().channels;
    sim.scene.set_channels(sim.world, entity, channels);
    if def.corpse.is_some() {
        // The corpse's deadline took the place of the actor's own.
        let lifetime = match &sim.defs.templates[object.template].lifetime {
            Some(lifetime) => sim.eval(actor).seconds(lifetime),
            None => Time::MAX,
        };
        spawns::end_life_at(sim, actor, (object.spawned + lifetime).max(sim.now()));
    }
    spawns::apply_innate_effects(sim, actor, def);
    for index in 0..sim.state.objects[actor].grants.len() {
        abilities::start_passive(sim, sim.state.objects[actor].grants[index]);
    }
    sim.note_motion_changed(actor);
    sim.note_position(actor);
    // To zones, it has appeared from nowhere.
    sim.note_teleport(actor);
    sim.enqueue(Work::Ai(AiWork::Wake(actor)));
}

/// Takes an object out of the fight, unless it has already left. Its entity goes too, unless the
/// reason is the game's: then that only loses the crate's components.
pub(crate) fn despawn(sim: &mut Sim<'_>, id: ObjectId, reason: DespawnReason) {
    if sim.state.present(id).is_none() {
        return;
    }
    if reason == DespawnReason::Expired {
        spawns::on_zone_period(sim, id);
    }
    if !sim.state.attachments.is_empty() {
        movement::detach_riders(sim, id);
        movement::release(sim, id);
    }
    // A ghost keeps its last pose. The game may have taken the body already, so then nobody asks.
    if reason != DespawnReason::Game {
        sim.state.objects[id].pose = sim.reader().pose(id);
    }
    let life = std::mem::replace(&mut sim.state.objects[id].life, Life::Despawned);
    sim.state.refresh_header(id);
    sim.state.index.present -= 1;
    spawns::leave_owner(sim, id);

    release_holdings(sim, id);
    release_tags_and_cues(sim, id, life == Life::Dead);
    sim.notify_watchers(id, Change::LIFE);
    queue_last_hooks(sim, id, reason);
    remove_from_world(sim, id, reason);
}

fn release_holdings(sim: &mut Sim<'_>, id: ObjectId) {
    let kind = &sim.defs.templates[sim.state.objects[id].template].kind;
    // Nothing of its own reacts to its going.
    sim.stop_listening(id, |_| true);
    steps::end_runs(sim, id, EndReason::Despawned, |_| true);
    if sim.state.objects[id].is_actor() {
        ai::stop(sim, id);
        movement::halt(sim, id);
    }
    effects::for_each_on(
        sim,
        id,
        |_, _| true,
        |sim, effect| {
            effects::remove(sim, effect, RemovalReason::Despawned);
        },
    );
    for _ in 0..sim.state.objects[id].grants.len() {
        let oldest = sim.state.objects[id].grants[0];
        abilities::revoke(sim, oldest, false);
    }
    debug_assert!(sim.state.objects[id].grants.is_empty());
    if let TemplateKind::Zone(def) = kind {
        spawns::close_zone(sim, id, def);
    }
    spawns::orphan_spawns(sim, id);
}

fn release_tags_and_cues(sim: &mut Sim<'_>, id: ObjectId, was_dead: bool) {
    let object = &mut sim.state.objects[id];
    let cues = std::mem::take(&mut object.cues);
    let loose_tags = std::mem::take(&mut object.loose_tags);
    let template_tags = &sim.defs.templates[object.template].tags;
    for &tag in template_tags.iter().chain(&loose_tags) {
        sim.remove_tag(id, tag);
    }
    if was_dead {
        sim.remove_tag(id, sim.defs.builtin.dead);
    }
    for cue in cues {
        sim.remove_cue(cue);
    }
}

/// The `Despawned` event follows whatever the hooks do.
fn queue_last_hooks(sim: &mut Sim<'_>, id: ObjectId, reason: DespawnReason) {
    let def = &sim.defs.templates[sim.state.objects[id].template];
    if reason == DespawnReason::Expired {
        sim.queue_hook(def.on_expire, Host::Object(id), Value::None);
    }
    if reason != DespawnReason::Game {
        sim.queue_hook(def.on_end, Host::Object(id), Value::None);
    }
    if def.on_end.is_some() || def.on_expire.is_some() {
        sim.enqueue(Work::AnnounceDespawn(id, reason));
    } else {
        announce_despawn(sim, id, reason);
    }
}

pub(crate) fn announce_despawn(sim: &mut Sim<'_>, id: ObjectId, reason: DespawnReason) {
    let object = &sim.state.objects[id];
    let despawned = EventKind::Despawned {
        template: object.template,
        reason,
        position: object.pose.map(|pose| pose.position),
    };
    sim.emit(Some(id), despawned);
}

fn remove_from_world(sim: &mut Sim<'_>, id: ObjectId, reason: DespawnReason) {
    let object = &sim.state.objects[id];
    let entity = object.entity;
    if object.is_actor() {
        // Its slot stays, as a ghost, until `housekeeping` finds that nothing refers to it.
        sim.scene.remove_body(sim.world, entity);
    } else {
        sim.scratch.pending_free.push(Host::Object(id));
    }
    if sim.out.own_entities.is_anothers(sim.world, entity) {
        // The game has moved it to another fight, or has cleared the world and the id is in use again.
    } else if reason == DespawnReason::Game {
        if !sim.state.objects[id].is_attached {
            sim.note_detached(entity);
        }
        components::strip(sim.world, entity);
    } else {
        // A registered step may have despawned the entity already.
        _ = sim.world.despawn(entity);
    }
    sim.state.index.moving.set(id.slot(), false);
    sim.state.index_place(sim.defs, id);
}
