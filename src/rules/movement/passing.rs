//! Moves bodies in a fight where some pass through actors or walls, by a tag rule or as riders.

use glam::Vec3;

use super::body::{self, tolerance};
use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, Pose, Shape, is_sane};
use crate::sim::Sim;

/// As [`body::slide`], but what the actor passes through does not stop it, and nor does an actor
/// that passes through others.
#[inline(never)]
pub(super) fn slide(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    offset: Vec3,
    blocked_by: Channels,
) -> Vec3 {
    // Only its carrier moves a rider.
    if sim.state.attachments.is_rider(actor) {
        return Vec3::ZERO;
    }
    let is_on_foot = blocked_by.contains(Channels::MOVEMENT)
        && sim.up.height(offset) == 0.0
        && !sim.state.objects[actor].is_airborne();
    let blocked_by = sim.reader().channels_that_block(actor, blocked_by);
    let moved = slide_past_passers(sim, actor, offset, blocked_by);
    match is_on_foot && !blocked_by.contains(Channels::MOVEMENT) {
        true => moved + follow_floor(sim, actor),
        false => moved,
    }
}

/// A scene can leave a body out of a move only by its channels. So a move that was held up is made
/// again with those bodies off their channel, and they are put back before anything else asks.
fn slide_past_passers(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    offset: Vec3,
    blocked_by: Channels,
) -> Vec3 {
    let mut moved = body::move_in_scene(sim, actor, offset, blocked_by);
    let has_passers =
        !sim.defs.bodies.through_actors.is_empty() || !sim.state.attachments.is_empty();
    let may_meet_passers = has_passers && blocked_by.contains(Channels::ACTORS);
    let Some(end) = may_meet_passers
        .then(|| sim.reader().position(actor))
        .flatten()
    else {
        return moved;
    };
    if moved.distance(offset) <= tolerance(end) {
        return moved;
    }

    let reader = sim.reader();
    let reach = Shape::Sphere {
        radius: reader.bounding_radius(actor) + offset.length() + tolerance(end),
    };
    let mut passers = sim.read_scratch.objects.take();
    reader.overlap(reach, Pose::at(end - moved), Channels::ACTORS, &mut passers);
    passers.retain(|&other| reader.passes_through_actors(other));
    if !passers.is_empty() {
        set_channels(sim, &passers, Channels::empty());
        moved += body::move_in_scene(sim, actor, -moved, Channels::empty());
        moved += body::move_in_scene(sim, actor, offset, blocked_by);
        set_channels(sim, &passers, Channels::ACTORS);
    }
    sim.read_scratch.objects.give(passers);
    moved
}

fn set_channels(sim: &mut Sim<'_>, actors: &[ObjectId], channels: Channels) {
    for &actor in actors {
        let entity = sim.state.objects[actor].entity;
        sim.scene.set_channels(sim.world, entity, channels);
    }
}

/// For one that passes through walls, which a scene cannot tell from floors: how far up it must go
/// from `center` to stand. The floor may be up to `depth` below its feet.
pub(super) fn rise_to_floor(
    sim: &Sim<'_>,
    actor: ObjectId,
    center: Vec3,
    depth: f32,
) -> Option<f32> {
    if !(sim.reader().passes_through_walls(actor) && sim.scene.has_floors()) {
        return None;
    }
    let half_height = body::height(sim, actor) / 2.0;
    let floor = sim
        .scene
        .floor_under(sim.world, center, half_height + depth);
    let floor = floor.filter(|&floor| is_sane(floor))?;
    Some(sim.up.height(floor - center) + half_height)
}

/// Takes one that passes through walls up or down a slope or a stair. Returns how far it went.
fn follow_floor(sim: &mut Sim<'_>, actor: ObjectId) -> Vec3 {
    let depth = body::height(sim, actor) / 2.0;
    let center = sim.reader().position(actor);
    let rise = center.and_then(|center| rise_to_floor(sim, actor, center, depth));
    let offset = sim.up.axis() * rise.unwrap_or(0.0);
    body::move_in_scene(sim, actor, offset, Channels::empty())
}

/// An actor has lost a tag that let it through walls. One that is inside a wall is put beside it.
pub(crate) fn leave_walls(sim: &mut Sim<'_>, actor: ObjectId) {
    let may_stay =
        sim.reader().passes_through_walls(actor) || sim.state.attachments.is_rider(actor);
    if may_stay || !sim.state.is_actor(actor) {
        return;
    }
    // It is judged where it is now, and not where a dash would have it at the step's end.
    super::dash::rewind(sim, actor);
    // A walk that went straight needs a real path again.
    super::motion_mut(sim, actor).path.clear();
    let Some(position) = sim.reader().position(actor) else {
        return;
    };
    // A teleport would end a leap, so one in the open is left to fly on.
    if !(sim.state.objects[actor].is_airborne() && has_room_at(sim, actor, position)) {
        super::teleport(sim, actor, position);
    }
}

/// Whether an actor has room where it is, seen from above. A scene says so only by placing the
/// body, which is then put back.
fn has_room_at(sim: &mut Sim<'_>, actor: ObjectId, position: Vec3) -> bool {
    let entity = sim.state.objects[actor].entity;
    let Some(placed) = sim.scene.teleport(sim.world, entity, position) else {
        return true;
    };
    body::move_in_scene(sim, actor, position - placed, Channels::empty());
    sim.up.level(position - placed).length() <= tolerance(position)
}
