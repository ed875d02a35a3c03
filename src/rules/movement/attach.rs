//! Attaches one object to another, and keeps each rider in its place on its carrier.
//!
//! A rider is put in place after its carrier has moved, whatever is in the way. It makes no move of
//! its own, and no body runs into it.

use glam::Vec3;
use smallvec::SmallVec;

use super::body::tolerance;
use crate::base::events::EventKind;
use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, MAX_EXTENT, Pose, is_sane};
use crate::rules::spawns;
use crate::sim::{Change, Dirty, Sim};
use crate::state::{Attachment, ObjectKind};

/// How a rider gets to its new place.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Carried {
    /// By its carrier's path in this step.
    Along,
    /// In no time, so zones and live values must look again at once.
    AtOnce,
}

/// The offset that keeps a rider where it is now. Zero if either has no place.
pub(crate) fn offset_in_place(
    sim: &Sim<'_>,
    rider: ObjectId,
    carrier: ObjectId,
    turns: bool,
) -> Vec3 {
    let reader = sim.reader();
    let (Some(position), Some(base)) = (reader.position(rider), reader.pose(carrier)) else {
        return Vec3::ZERO;
    };
    // Either may have been moved ahead of the clock.
    let [rider_lead, carrier_lead] = [rider, carrier].map(|id| sim.trail(id).offset_at(sim.now()));
    let offset = (position + rider_lead) - (base.position + carrier_lead);
    let offset = offset.clamp_length_max(MAX_EXTENT / 2.0);
    match turns {
        true => sim.up.turn(offset, -sim.up.angle(base.facing)),
        false => offset,
    }
}

/// In place of any attachment that the rider has. It does nothing unless they are two objects that
/// are in the fight.
pub(crate) fn attach(sim: &mut Sim<'_>, rider: ObjectId, attachment: Attachment) {
    let carrier = attachment.carrier;
    let are_present = sim.state.present(rider).and(sim.state.present(carrier));
    if are_present.is_none() || rider == carrier {
        return;
    }
    // The newest attachment wins, so one that would close a ring opens it elsewhere.
    if is_carried_by(sim, carrier, rider) {
        detach(sim, carrier);
    }
    release(sim, rider);
    if sim.state.is_actor(rider) {
        super::rewind_for_teleport(sim, rider);
    } else {
        spawns::stop_flight(sim, rider);
    }

    sim.state.attachments.insert(rider, attachment);
    let attached = EventKind::Attached {
        carrier: sim.state.objects[carrier].entity,
    };
    sim.emit(Some(rider), attached);
    sim.notify_watchers(rider, Change::INPUT_OR_MOTION);
    place(sim, rider, Carried::AtOnce);
    carry_riders(sim, rider, Carried::AtOnce);
}

/// Whether `id` rides on `carrier`, or on something that does.
fn is_carried_by(sim: &Sim<'_>, mut id: ObjectId, carrier: ObjectId) -> bool {
    while let Some(attachment) = sim.state.attachments.of(id) {
        sim.reader().note_searched(1);
        id = attachment.carrier;
        if id == carrier {
            return true;
        }
    }
    false
}

/// Ends an attachment, and leaves the rider exactly where it is. Returns the one that it had.
pub(crate) fn release(sim: &mut Sim<'_>, rider: ObjectId) -> Option<Attachment> {
    let attachment = sim.state.attachments.remove(rider)?;
    let detached = EventKind::Detached {
        carrier: sim.state.objects[attachment.carrier].entity,
    };
    sim.emit(Some(rider), detached);
    sim.notify_watchers(rider, Change::INPUT_OR_MOTION);
    Some(attachment)
}

/// Ends an attachment, if there is one. An actor is set down: on the ground, and clear of walls.
pub(crate) fn detach(sim: &mut Sim<'_>, rider: ObjectId) {
    /// How far the ground may be, in the rider's own size.
    const LONGEST_DROP: f32 = 100.0;

    let Some(attachment) = release(sim, rider) else {
        return;
    };
    let reader = sim.reader();
    let Some(ahead) = reader.position(rider) else {
        return;
    };
    let mut position = ahead + sim.trail(rider).offset_at(sim.now());
    if sim.state.is_actor(rider) {
        let reach = attachment.offset.length() + LONGEST_DROP * reader.bounding_radius(rider);
        if let Some(ground) = reader.project(position, reach.min(MAX_EXTENT)) {
            position = sim.up.point(sim.up.ground(position), sim.up.height(ground));
        }
    }
    super::teleport(sim, rider, position);
}

/// Sets down everything that rides on `carrier` itself.
#[inline]
pub(crate) fn detach_riders(sim: &mut Sim<'_>, carrier: ObjectId) {
    while !sim.state.attachments.is_empty() {
        let Some(rider) = sim.state.attachments.riders_of(carrier).next() else {
            return;
        };
        detach(sim, rider);
    }
}

/// Puts every rider in its place.
#[inline]
pub(crate) fn carry_all(sim: &mut Sim<'_>) {
    if !sim.state.attachments.is_empty() {
        let mut riders = sim.read_scratch.objects.take();
        riders.extend(sim.state.attachments.first_riders());
        place_each(sim, riders, Carried::Along);
    }
}

/// Must follow when an object has moved or turned between two calls of [`carry_all`].
#[inline]
pub(crate) fn carry_riders(sim: &mut Sim<'_>, carrier: ObjectId, how: Carried) {
    if !sim.state.attachments.is_empty() {
        let mut riders = sim.read_scratch.objects.take();
        riders.extend(sim.state.attachments.riders_of(carrier));
        place_each(sim, riders, how);
    }
}

/// Places `riders`, and then theirs, so that each carrier is in place before those on it.
#[inline(never)]
fn place_each(sim: &mut Sim<'_>, mut riders: Vec<ObjectId>, how: Carried) {
    let mut next = 0;
    while let Some(&rider) = riders.get(next) {
        place(sim, rider, how);
        riders.extend(sim.state.attachments.riders_of(rider));
        next += 1;
    }
    if how == Carried::AtOnce {
        sim.reader().note_searched(riders.len());
    }
    sim.read_scratch.objects.give(riders);
}

fn place(sim: &mut Sim<'_>, rider: ObjectId, how: Carried) {
    let attachment = sim.state.attachments.of(rider).expect("it is a rider");
    spawns::bring_to_owner(sim, attachment.carrier);
    let reader = sim.reader();
    let (Some(old), Some(base)) = (reader.pose(rider), reader.pose(attachment.carrier)) else {
        return;
    };
    let offset = match attachment.turns {
        true => sim.up.turn(attachment.offset, sim.up.angle(base.facing)),
        false => attachment.offset,
    };
    let facing = if attachment.faces { base } else { old }.facing;
    let new = Pose::new(base.position + offset, facing);
    let has_moved = new.position.distance(old.position) > tolerance(new.position);
    if !is_sane(new.position) || !has_moved && new.facing == old.facing {
        return;
    }

    set_pose(sim, rider, old, new);
    if how == Carried::AtOnce {
        sim.note_teleport(rider);
    }
    copy_trail(sim, rider, attachment.carrier, offset);
}

fn set_pose(sim: &mut Sim<'_>, rider: ObjectId, old: Pose, new: Pose) {
    if sim.state.is_actor(rider) {
        let entity = sim.state.objects[rider].entity;
        let offset = new.position - old.position;
        sim.scene
            .move_through_air(sim.world, entity, offset, Channels::empty());
        sim.scene.face(sim.world, entity, new.facing);
        // A walk that waits for it to be set down needs a path from there.
        super::motion_mut(sim, rider).path.clear();
        sim.note_position(rider);
    } else {
        sim.state.objects[rider].pose = Some(new);
        sim.mark_dirty(rider, Dirty::POSE);
        sim.state.index_place(sim.defs, rider);
    }
    spawns::bring_catchers_along(sim, rider);
}

/// Gives the rider of a fast carrier the same path, so that it meets what lies along it.
fn copy_trail(sim: &mut Sim<'_>, rider: ObjectId, carrier: ObjectId, offset: Vec3) {
    let waypoints: SmallVec<[_; 8]> = SmallVec::from_slice(sim.trail(carrier).0);
    let trails = &mut sim.scratch.space.trails;
    let Some((first, rest)) = waypoints.split_first() else {
        return trails.forget(rider);
    };
    trails.begin(rider, first.time, first.position + offset);
    for waypoint in rest {
        trails.extend(rider, waypoint.time, waypoint.position + offset);
    }
    match sim.state.objects[rider].kind {
        ObjectKind::Actor(_) => spawns::predict_for_actor(sim, rider),
        ObjectKind::Zone(_) => spawns::predict_for_zone(sim, rider),
        // It strikes nothing while it is carried.
        ObjectKind::Projectile(_) => {}
    }
}
