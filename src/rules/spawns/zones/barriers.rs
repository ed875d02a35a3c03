//! The walls that zones put up in the scene.

use crate::base::events::Figure;
use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, Pose, Shape};
use crate::content::BarrierDef;
use crate::sim::{Reader, Sim, Work};

/// With the zone's own pose.
fn barrier_of(reader: Reader<'_>, id: ObjectId) -> Option<(BarrierDef, Pose)> {
    let object = reader.state.objects.get(id)?;
    reader.defs.templates[object.template]
        .zone()?
        .barrier
        .zip(object.pose)
}

/// Where the barrier's middle is.
fn barrier_pose(reader: Reader<'_>, def: BarrierDef, zone: Pose) -> Pose {
    let half_height = def.height / 2.0;
    // Under the zone and not ahead of it, or a carried one would climb on whatever it met.
    let floor = reader.floor_at(zone.position, 0.0);
    let is_near = |floor: &glam::Vec3| floor.distance(zone.position) <= def.height;
    let middle = floor.filter(is_near).map_or(zone.position, |floor| {
        floor + reader.up.axis() * half_height
    });
    Pose::new(middle + zone.facing * def.ahead, zone.facing)
}

/// Its length, width and height.
fn box_size(def: BarrierDef) -> [f32; 3] {
    match def.barrier.shape {
        Shape::Box {
            length,
            width,
            height,
        } => [length, width, height],
        _ => unreachable!("content's barriers are boxes"),
    }
}

/// What a game draws for a zone's barrier.
pub(crate) fn barrier_figure(reader: Reader<'_>, id: ObjectId) -> Option<Figure> {
    let (def, zone) = barrier_of(reader, id)?;
    let pose = barrier_pose(reader, def, zone);
    let [length, width, height] = box_size(def);
    Some(Figure::Box {
        center: pose.position,
        direction: pose.facing,
        length,
        width,
        height,
    })
}

/// Puts a zone's barrier where the zone is now. It does nothing for an object that has none.
pub(crate) fn place_barrier(sim: &mut Sim<'_>, id: ObjectId) {
    let Some((def, zone)) = barrier_of(sim.reader(), id) else {
        return;
    };
    let entity = sim.state.objects[id].entity;
    let pose = barrier_pose(sim.reader(), def, zone);
    sim.scene.set_barrier(sim.world, entity, def.barrier, pose);
}

/// Whoever stood on it falls.
pub(crate) fn remove_barrier(sim: &mut Sim<'_>, id: ObjectId) {
    let Some((def, zone)) = barrier_of(sim.reader(), id) else {
        return;
    };
    sim.scene
        .remove_barrier(sim.world, sim.state.objects[id].entity);
    let [length, width, height] = box_size(def);
    if def.barrier.channels.contains(Channels::MOVEMENT) {
        let radius = length + width + 2.0 * height + def.ahead.abs();
        let mut near = sim.read_scratch.objects.take();
        sim.reader()
            .overlap(Shape::Sphere { radius }, zone, Channels::ACTORS, &mut near);
        for &actor in &near {
            sim.enqueue(Work::Fall(actor));
        }
        sim.read_scratch.objects.give(near);
    }
}
