//! The walls that zones put up in the scene.

use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, Pose, Shape};
use crate::content::BarrierDef;
use crate::sim::{Sim, Work};

fn barrier_of(sim: &Sim<'_>, id: ObjectId) -> Option<(BarrierDef, Pose)> {
    let object = sim.state.objects.get(id)?;
    sim.defs.templates[object.template]
        .zone()?
        .barrier
        .zip(object.pose)
}

/// Puts a zone's barrier where the zone is now. It does nothing for an object that has none.
pub(crate) fn place_barrier(sim: &mut Sim<'_>, id: ObjectId) {
    let Some((def, zone)) = barrier_of(sim, id) else {
        return;
    };
    let entity = sim.state.objects[id].entity;
    let half_height = def.height / 2.0;
    // Under the zone and not ahead of it, or a carried one would climb on whatever it met.
    let floor = sim.reader().floor_at(zone.position, 0.0);
    let is_near = |floor: &glam::Vec3| floor.distance(zone.position) <= def.height;
    let middle = floor
        .filter(is_near)
        .map_or(zone.position, |floor| floor + sim.up.axis() * half_height);
    let pose = Pose::new(middle + zone.facing * def.ahead, zone.facing);
    sim.scene.set_barrier(sim.world, entity, def.barrier, pose);
}

/// Whoever stood on it falls.
pub(crate) fn remove_barrier(sim: &mut Sim<'_>, id: ObjectId) {
    let Some((def, zone)) = barrier_of(sim, id) else {
        return;
    };
    sim.scene
        .remove_barrier(sim.world, sim.state.objects[id].entity);
    let Shape::Box {
        length,
        width,
        height,
    } = def.barrier.shape
    else {
        unreachable!("content's barriers are boxes");
    };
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
