//! Moves bodies in a fight where some pass through actors or walls, by a tag rule or as riders.

use glam::Vec3;

use super::body::{self, tolerance};
use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, Pose, Shape};
use crate::sim::Sim;

/// As [`body::slide`], but what the actor passes through does not stop it, and nor does an actor
/// that passes through others.
///
/// A scene can leave a body out of a move only by its channels. So a move that was held up is made
/// again with those bodies off their channel, and they are put back before anything else asks.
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
    let blocked_by = sim.reader().channels_that_block(actor, blocked_by);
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
    if let Some(position) = sim.reader().position(actor) {
        super::teleport(sim, actor, position);
    }
}
