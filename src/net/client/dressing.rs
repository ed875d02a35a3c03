//! Puts stand-ins into a client's fight, so that the rules find them and a `View` reads them.
//!
//! A stand-in is an object with no listeners, modifiers or deadlines, which is in none of the lists
//! that a step goes through. So it does nothing of itself.

use glam::Vec3;
use hecs::Entity;
use smallvec::SmallVec;

use super::stand_ins::StandIn;
use crate::base::events::EventKind;
use crate::base::handles::ObjectId;
use crate::base::ids::{AttributeId, Id, TagId};
use crate::base::scene::{Channels, Pose};
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{SeenBy, TemplateKind};
use crate::net::Settings;
use crate::net::stand_in::{Looks, SeenActivation, SeenMontage};
use crate::rules::effects::Application;
use crate::rules::spawns;
use crate::sim::{Change, Dirty, Sim};
use crate::state::*;

/// Adds a stand-in as it is now known, on its old entity if it has one. It sends no event.
pub(super) fn put(sim: &mut Sim<'_>, stand_in: &mut StandIn, number: u32, lag: Time) -> ObjectId {
    let template = stand_in.introduction.template;
    let def = &sim.defs.templates[template];
    let kind = match def.kind {
        TemplateKind::Actor(_) => ObjectKind::Actor(Motion::default()),
        TemplateKind::Zone(_) => ObjectKind::Zone(ZoneState::default()),
        TemplateKind::Projectile(_) => ObjectKind::Projectile(Flight {
            is_resting: true,
            ..Flight::new(sim.now(), None)
        }),
    };
    let home = stand_in.placed.unwrap_or_default();
    let mut object = Object::new(template, Entity::DANGLING, kind, home, sim.now());
    object.variables = vec![Value::None; def.variables.len()];
    let serial = stand_in.serial(number, object.is_actor());
    let id = sim.state.objects.insert_with_serial(serial, object);
    sim.state.attributes.reset(id);
    sim.state.index.present += 1;

    let old_entity = stand_in.shown.map(|(_, entity)| entity);
    sim.add_components(id, old_entity);
    let entity = sim.state.objects[id].entity;
    stand_in.shown = Some((id, entity));
    if let Some(lost) = old_entity.filter(|&old| old != entity) {
        sim.scene.remove_body(sim.world, lost);
        sim.scene.remove_barrier(sim.world, lost);
        stand_in.placed = None;
    }
    set_numbers(sim, id, stand_in, &mut |_| {});
    set_looks(sim, id, &stand_in.looks, lag, &mut |_| {});
    if def.actor().is_some() {
        sim.note_body_added(id);
    }
    id
}

/// Gives it its attributes, and `tell`s of those that change.
pub(super) fn set_numbers(
    sim: &mut Sim<'_>,
    id: ObjectId,
    stand_in: &StandIn,
    tell: &mut dyn FnMut(EventKind),
) {
    if !sim.state.is_actor(id) {
        return;
    }
    for (attribute, def) in sim.defs.attributes.iter() {
        if !def.seen_by.includes(SeenBy::Team) {
            continue;
        }
        let told = stand_in.numbers.iter().find(|(of, _)| *of == attribute);
        let usual = sim.state.attributes.usual()[attribute.index()];
        let cell = told.map_or(usual, |&(_, [value, max])| AttributeCell {
            base: value,
            current: value,
            max,
        });
        set_attribute(sim, id, attribute, cell, tell);
    }
}

fn set_attribute(
    sim: &mut Sim<'_>,
    id: ObjectId,
    attribute: AttributeId,
    cell: AttributeCell,
    tell: &mut dyn FnMut(EventKind),
) {
    let before = *sim.state.attributes.get(id, attribute);
    sim.state.attributes.set(id, attribute, cell);
    if before != cell {
        sim.mark_dirty(id, Dirty::attribute(attribute));
        sim.notify_watchers(id, Change::attribute(attribute));
    }
    if before.current != cell.current {
        let (from, to) = (before.current, cell.current);
        tell(EventKind::AttributeChanged {
            attribute,
            from,
            to,
        });
    }
}

/// `lag` is how far the client's clock is ahead of the moment that it shows others at.
pub(super) fn set_looks(
    sim: &mut Sim<'_>,
    id: ObjectId,
    looks: &Looks,
    lag: Time,
    tell: &mut dyn FnMut(EventKind),
) {
    let object = &mut sim.state.objects[id];
    object.team = looks.team;
    object.level = looks.level.unwrap_or(1.0);
    for &(slot, number) in &looks.variables {
        if let Some(variable) = object.variables.get_mut(usize::from(slot)) {
            *variable = Value::Number(number);
        }
    }
    let is_dead = looks.is_dead && object.is_actor();
    let life = if is_dead { Life::Dead } else { Life::Alive };
    let has_life_changed = std::mem::replace(&mut object.life, life) != life;
    sim.state.refresh_header(id);
    if has_life_changed {
        set_channels(sim, id);
        spawns::leave_zones(sim, id);
        sim.state.index_place(sim.defs, id);
        sim.notify_watchers(id, Change::LIFE);
    }
    set_tags(sim, id, &looks.tags, tell);
    set_montage(sim, id, looks.montage.as_ref(), lag, tell);
    set_cues(sim, id, &looks.cues);
    set_effects(sim, id, looks, lag);
    set_running(sim, id, &looks.running, lag);
}

fn set_channels(sim: &mut Sim<'_>, id: ObjectId) {
    let object = &sim.state.objects[id];
    if let Some(actor) = sim.defs.templates[object.template].actor() {
        let channels = match object.life {
            Life::Alive => actor.body().channels,
            Life::Dead | Life::Despawned => Channels::empty(),
        };
        sim.scene.set_channels(sim.world, object.entity, channels);
    }
}

fn set_tags(sim: &mut Sim<'_>, id: ObjectId, wanted: &[TagId], tell: &mut dyn FnMut(EventKind)) {
    let tree = &sim.defs.tag_tree;
    let tags = &mut sim.state.objects[id].tags;
    let before: SmallVec<[TagId; 8]> = tags.iter().map(|(tag, _)| tag).collect();
    if before[..] == *wanted {
        return;
    }
    // Those that are gained go first, so that a parent which stays is never lost in between.
    for &tag in wanted {
        if !tags.has_exact(tag) {
            let gained = tags.add(tree, tag);
            let lineage = tree.lineage(tag).take(gained);
            lineage.for_each(|tag| tell(EventKind::TagAdded { tag }));
        }
    }
    for tag in before.into_iter().filter(|tag| !wanted.contains(tag)) {
        let lost = tags.remove(tree, tag);
        let lineage = tree.lineage(tag).take(lost);
        lineage.for_each(|tag| tell(EventKind::TagRemoved { tag }));
    }
    sim.mark_dirty(id, Dirty::TAGS);
    sim.notify_watchers(id, Change::TAGS);
}

/// A montage belongs to a run, so it gets one that has no steps and is in nobody's list.
fn set_montage(
    sim: &mut Sim<'_>,
    id: ObjectId,
    seen: Option<&SeenMontage>,
    lag: Time,
    tell: &mut dyn FnMut(EventKind),
) {
    let old_run = sim.state.objects[id].montage.take();
    let old = old_run.and_then(|run| sim.state.runs.remove(run)?.montage);
    let playing = seen.map(|seen| seen.playing(lag));
    if let Some(old) = &old
        && playing
            .as_ref()
            .is_none_or(|new| new.montage != old.montage)
    {
        tell(EventKind::MontageEnded {
            montage: old.montage,
            interrupted: false,
        });
    }
    let Some(playing) = playing else {
        return;
    };
    // The lag drifts, so the same playing seems to have begun at a slightly different time.
    let goes_on = |old: &PlayingMontage| {
        let drift = old.position_at(sim.now()).as_secs() - playing.position_at(sim.now()).as_secs();
        (old.montage, old.section) == (playing.montage, playing.section) && drift < 0.15
    };
    if !old.as_ref().is_some_and(goes_on) {
        let section = &sim.defs.montages[playing.montage].sections[usize::from(playing.section)];
        tell(EventKind::MontagePlayed {
            montage: playing.montage,
            section: section.name.clone(),
            rate: playing.rate,
        });
    }
    let mut run = Run::blank(Host::Object(id), id);
    run.level = sim.state.objects[id].level;
    run.montage = Some(playing);
    sim.state.objects[id].montage = Some(sim.state.runs.insert(run));
}

impl SeenMontage {
    fn playing(&self, lag: Time) -> PlayingMontage {
        let seconds = self.start as f64 / 1000.0;
        let (since, position) = match self.rate > 0.0 {
            true => (seconds.max(0.0), (-seconds).max(0.0) * self.rate),
            false => (0.0, seconds),
        };
        PlayingMontage {
            montage: self.montage,
            node: 0,
            section: self.section,
            mark: 0,
            next_section: None,
            since: Time::from_secs(since) + lag,
            position: Time::from_secs(position),
            rate: self.rate,
            token: 0,
            open_windows: self.open_windows.clone(),
        }
    }
}

fn set_cues(sim: &mut Sim<'_>, id: ObjectId, wanted: &[(TagId, Option<Vec3>)]) {
    let state = &mut *sim.state;
    let old = std::mem::take(&mut state.objects[id].cues);
    let mut old: SmallVec<[_; 2]> = old.iter().filter_map(|&it| state.cues.remove(it)).collect();
    for &(tag, position) in wanted {
        let same = old
            .iter()
            .position(|cue| (cue.tag, cue.position) == (tag, position));
        let cue = state.cues.insert(LoopingCue {
            tag,
            on: Some(id),
            position,
            started: same.map_or(state.now, |place| old.remove(place).started),
            ends: None,
        });
        state.objects[id].cues.push(cue);
    }
}

fn set_effects(sim: &mut Sim<'_>, id: ObjectId, looks: &Looks, lag: Time) {
    let state = &mut *sim.state;
    if state.objects[id].effects.is_empty() && looks.effects.is_empty() {
        return;
    }
    for old in std::mem::take(&mut state.objects[id].effects) {
        state.effects.remove(old);
    }
    for seen in &looks.effects {
        let effect = state.effects.insert(ActiveEffect {
            status: Status::Active,
            stacks: seen.stacks,
            duration: seen.duration,
            ends: seen.ends + lag,
            variables: vec![Value::None; sim.defs.effects[seen.effect].variables.len()],
            ..Application::new(seen.effect, id, None, 1.0).begun(state.now)
        });
        state.objects[id].effects.push(effect);
    }
    sim.notify_watchers(id, Change::EFFECTS);
}

/// Each gets a run that has no deadline, and so never goes on. Its cast bar is its one open step.
fn set_running(sim: &mut Sim<'_>, id: ObjectId, running: &[SeenActivation], lag: Time) {
    let state = &mut *sim.state;
    let is_idle = state.objects[id].runs.is_empty() && running.is_empty();
    if is_idle || !state.is_actor(id) {
        return;
    }
    for old in std::mem::take(&mut state.objects[id].runs).iter() {
        state.runs.remove(*old);
    }
    for seen in running {
        let mut run = Run::blank(Host::Object(id), id);
        run.program = sim.defs.abilities[seen.ability].steps;
        run.started = seen.started + lag;
        run.activation = Some(Activation {
            ability: seen.ability,
            input: None,
            is_committed: seen.is_committed,
            released: None,
            is_for_tree: false,
            is_echo: false,
        });
        run.open_steps
            .extend(seen.bar.map(|[since, ends]| OpenStep {
                node: 0,
                token: 0,
                state: NodeState::Timed {
                    since: since + lag,
                    ends: ends + lag,
                },
            }));
        let run = state.runs.insert(run);
        state.objects[id].runs.push(run);
    }
    sim.mark_dirty(id, Dirty::RUNNING);
}

pub(super) fn set_components(sim: &mut Sim<'_>, id: ObjectId, looks: &Looks, settings: &Settings) {
    let entity = sim.state.objects[id].entity;
    settings.read_components(sim.world, entity, &looks.components);
}

/// Moves it, as a game that walks its own bodies would.
pub(super) fn set_pose(
    sim: &mut Sim<'_>,
    stand_in: &mut StandIn,
    pose: Pose,
    velocity: Option<Vec3>,
) {
    let (id, entity) = stand_in.shown.expect("only one that is shown is moved");
    let before = stand_in.placed.replace(pose);
    let object = &mut sim.state.objects[id];
    let Some(actor) = sim.defs.templates[object.template].actor() else {
        object.pose = Some(pose);
        if let ObjectKind::Projectile(flight) = &mut object.kind {
            flight.velocity = velocity.unwrap_or_default();
        }
        if before != Some(pose) {
            spawns::place_barrier(sim, id);
        }
        return sim.mark_dirty(id, Dirty::POSE);
    };
    let Some(before) = before else {
        sim.scene.add_body(sim.world, entity, actor.body(), pose);
        set_channels(sim, id);
        return sim.note_position(id);
    };
    if before.position != pose.position {
        // A scene with floors puts it down, and it may be in the middle of a leap.
        let landed = sim.scene.teleport(sim.world, entity, pose.position);
        if let Some(landed) = landed.filter(|&landed| landed != pose.position) {
            sim.scene.move_through_air(
                sim.world,
                entity,
                pose.position - landed,
                Channels::empty(),
            );
        }
    }
    if before.facing != pose.facing {
        sim.scene.face(sim.world, entity, pose.facing);
    }
}

/// Takes it out of the fight and the world. An actor stays as a ghost, as it would on the server.
pub(super) fn remove(sim: &mut Sim<'_>, id: ObjectId, entity: Entity) {
    set_montage(sim, id, None, Time::ZERO, &mut |_| {});
    set_cues(sim, id, &[]);
    set_effects(sim, id, &Looks::default(), Time::ZERO);
    set_running(sim, id, &[], Time::ZERO);
    spawns::leave_zones(sim, id);
    sim.notify_watchers(id, Change::LIFE);
    let riders: SmallVec<[_; 2]> = sim.state.attachments.riders_of(id).collect();
    riders
        .into_iter()
        .for_each(|rider| _ = sim.state.attachments.remove(rider));
    let pose = sim.reader().pose(id);
    sim.state.index.present -= 1;
    if sim.state.is_actor(id) {
        let object = &mut sim.state.objects[id];
        (object.life, object.pose) = (Life::Despawned, pose);
        sim.state.refresh_header(id);
        sim.note_position(id);
        sim.scene.remove_body(sim.world, entity);
    } else {
        spawns::remove_barrier(sim, id);
        sim.state.forget(id);
    }
    // The game may have despawned it already.
    _ = sim.world.despawn(entity);
}
