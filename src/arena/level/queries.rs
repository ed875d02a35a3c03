//! A level's answers to [`Scene`]. Its arena answers for bodies and barriers.

use glam::{DVec2, DVec3, Vec3};
use hecs::{Entity, World};

use super::Level;
use super::movement::Mover;
use super::navigation::PATH_END_REACH;
use super::size::Size;
use crate::arena::bodies::Placed;
use crate::arena::queries::is_length;
use crate::arena::solid::Sweep;
use crate::base::scene::{Body, Channels, Pose, Scene, SceneHit, Shape, Up, is_sane};
use crate::base::terrain::{Agent, AirMove, Barrier, Link};

/// A body stands if it would land within this fraction of its radius.
const GROUNDED_WITHIN: f64 = 0.02;

impl Scene for Level {
    #[inline]
    fn up(&self) -> Up {
        self.arena.up()
    }

    #[inline]
    fn pose(&self, world: &World, entity: Entity) -> Option<Pose> {
        self.arena.pose(world, entity)
    }

    fn overlap(
        &self,
        world: &World,
        shape: Shape,
        pose: Pose,
        channels: Channels,
        out: &mut Vec<Entity>,
    ) {
        self.arena.overlap(world, shape, pose, channels, out);
    }

    fn sweep(
        &self,
        world: &World,
        from: Vec3,
        to: Vec3,
        radius: f32,
        channels: Channels,
        out: &mut Vec<SceneHit>,
    ) {
        self.arena.sweep(world, from, to, radius, channels, out);
        if !(channels.intersects(Channels::SOLID)
            && is_sane(from)
            && is_sane(to)
            && is_length(radius))
        {
            return;
        }
        let layout = &*self.arena.layout;
        let from = layout.to_map(from);
        let sweep = Sweep::new(from, layout.to_map(to) - from, radius.into());
        self.baked
            .surface
            .cast(&sweep, self.slack(from), |contact, point| {
                let (point, normal) = (layout.to_world(point), layout.to_world(contact.normal));
                out.push(SceneHit::new(None, contact.travelled as f32, point, normal));
            });
    }

    fn nearest_point(&self, world: &World, entity: Entity, point: Vec3) -> Option<Vec3> {
        self.arena.nearest_point(world, entity, point)
    }

    fn project(&self, world: &World, point: Vec3, reach: f32) -> Option<Vec3> {
        self.project_for(world, self.smallest_agent(), point, reach)
    }

    fn project_for(&self, _: &World, agent: Agent, point: Vec3, reach: f32) -> Option<Vec3> {
        if !(is_sane(point) && is_length(reach) && is_length(agent.height)) {
            return None;
        }
        let layout = &*self.arena.layout;
        let center = DVec3::Z * f64::from(agent.height / 2.0);
        let feet = layout.to_map(point) - center;
        let floor = self
            .navigator(agent)
            .nearest(feet, f64::from(reach) + self.slack(feet))?;
        Some(layout.to_world(floor + center))
    }

    fn find_path(&self, world: &World, from: Vec3, to: Vec3, out: &mut Vec<Vec3>) -> bool {
        self.find_path_for(world, self.smallest_agent(), from, to, out, &mut Vec::new())
    }

    fn find_path_for(
        &self,
        _: &World,
        agent: Agent,
        from: Vec3,
        to: Vec3,
        out: &mut Vec<Vec3>,
        links: &mut Vec<Link>,
    ) -> bool {
        if !(is_sane(from) && is_sane(to) && is_length(agent.height)) {
            return false;
        }
        let layout = &*self.arena.layout;
        let navigator = self.navigator(agent);
        let reach = |place| self.path_end_reach(navigator.size, place);
        let ends = [from, to].map(|end| layout.to_map(end));
        let Some(corners) = navigator.find_path(agent, ends, reach) else {
            return false;
        };
        let mut last = from;
        for (floor, link) in corners {
            let corner = layout.to_world(floor + DVec3::Z * f64::from(agent.height / 2.0));
            links.extend(link.map(|kind| Link {
                from: last,
                to: corner,
                kind,
            }));
            out.push(corner);
            last = corner;
        }
        true
    }

    fn nearest_reachable(&self, _: &World, agent: Agent, from: Vec3, to: Vec3) -> Option<Vec3> {
        if !(is_sane(from) && is_sane(to) && is_length(agent.height)) {
            return None;
        }
        let navigator = self.navigator(agent);
        let [from, to] = [from, to].map(|end| self.arena.layout.to_map(end));
        let reach = self.path_end_reach(navigator.size, from.truncate());
        let floor = navigator.nearest_reachable(agent, [from, to], reach)?;
        Some(self.to_world(floor + DVec3::Z * f64::from(agent.height / 2.0)))
    }

    #[inline]
    fn path_stamp(&self) -> u64 {
        self.arena.path_stamp()
    }

    fn has_floors(&self) -> bool {
        true
    }

    fn floor_under(&self, world: &World, point: Vec3, reach: f32) -> Option<Vec3> {
        if !(is_sane(point) && reach >= 0.0) {
            return None;
        }
        let layout = &*self.arena.layout;
        let from = layout.to_map(point);
        let (surface, slack) = (&self.baked.surface, self.slack(from));
        // No deeper than the level, so that an endless reach is no trouble.
        let bottom = (from.z - f64::from(reach)).max(surface.bounds[0].z) - slack;
        let barrier = self
            .arena
            .floor_under(world, point, (from.z - bottom).max(0.0) as f32);
        let mut highest = barrier.map(|top| layout.to_map(top).z);
        surface.over(from.truncate(), bottom, from.z + slack, |_, height| {
            highest = Some(highest.map_or(height, |other| other.max(height)));
        });
        Some(layout.to_world(from.with_z(highest?)))
    }

    fn is_grounded(&self, _: &World, entity: Entity) -> bool {
        self.arena.bodies.get(entity).is_none_or(|placed| {
            let feet = self.feet_of(placed);
            let fall = GROUNDED_WITHIN * placed.radius() + self.slack(feet);
            let (_, flight) = self
                .mover(placed, Channels::MOVEMENT)
                .fly(feet, DVec3::NEG_Z * fall);
            flight.landed
        })
    }

    fn add_body(&mut self, world: &mut World, entity: Entity, body: Body, pose: Pose) {
        self.arena.add_body(world, entity, body, pose);
    }

    fn remove_body(&mut self, world: &mut World, entity: Entity) {
        self.arena.remove_body(world, entity);
    }

    fn set_channels(&mut self, world: &mut World, entity: Entity, channels: Channels) {
        self.arena.set_channels(world, entity, channels);
    }

    fn move_by(
        &mut self,
        world: &mut World,
        entity: Entity,
        offset: Vec3,
        blocked_by: Channels,
    ) -> Vec3 {
        let Some(placed) = self.body_in_level(entity, offset, blocked_by) else {
            return self.arena.move_by(world, entity, offset, blocked_by);
        };
        let mover = self.mover(placed, blocked_by);
        let wish = self.arena.layout.to_map(offset);
        let start = self.feet_of(placed);
        let mut feet = start;
        if wish.truncate() != DVec2::ZERO {
            let walked = mover.walk(feet, wish.truncate());
            feet = walked.unwrap_or_else(|| mover.fly(feet, wish.with_z(0.0)).0);
        }
        if wish.z != 0.0 {
            feet = mover.fly(feet, DVec3::Z * wish.z).0;
        }
        self.shift(entity, feet - start)
    }

    fn move_through_air(
        &mut self,
        world: &mut World,
        entity: Entity,
        offset: Vec3,
        blocked_by: Channels,
    ) -> AirMove {
        let Some(placed) = self.body_in_level(entity, offset, blocked_by) else {
            let moved = self.arena.move_by(world, entity, offset, blocked_by);
            return AirMove {
                moved,
                ..AirMove::default()
            };
        };
        let start = self.feet_of(placed);
        let (feet, flight) = self
            .mover(placed, blocked_by)
            .fly(start, self.arena.layout.to_map(offset));
        let moved = self.shift(entity, feet - start);
        AirMove { moved, ..flight }
    }

    fn set_barrier(
        &mut self,
        world: &mut World,
        entity: Entity,
        barrier: Barrier,
        pose: Pose,
    ) -> bool {
        self.arena.set_barrier(world, entity, barrier, pose)
    }

    fn remove_barrier(&mut self, world: &mut World, entity: Entity) {
        self.arena.remove_barrier(world, entity);
    }

    #[inline]
    fn face(&mut self, world: &mut World, entity: Entity, direction: Vec3) {
        self.arena.face(world, entity, direction);
    }

    fn teleport(&mut self, _: &mut World, entity: Entity, to: Vec3) -> Option<Vec3> {
        let Placed { body, pose, .. } = *self.arena.bodies.get(entity)?;
        let position = self.standing_place(to, body).unwrap_or(pose.position);
        self.arena.place(entity, position);
        Some(position)
    }
}

impl Level {
    /// The body, if the move is in range and the level itself can stop it.
    fn body_in_level(&self, entity: Entity, offset: Vec3, blocked_by: Channels) -> Option<&Placed> {
        let placed = self.arena.bodies.get(entity)?;
        let is_in_range = is_sane(offset) && is_sane(placed.pose.position + offset);
        (is_in_range && blocked_by.intersects(Channels::SOLID)).then_some(placed)
    }

    /// How far an end of a path may be from walkable ground. One whom a barrier has been put on top
    /// of gets out, however deep it is.
    fn path_end_reach(&self, size: Size, place: DVec2) -> f64 {
        let barriers = self
            .arena
            .barriers
            .along([place; 2], 0.0, Channels::MOVEMENT);
        let depths = barriers.map(|it| -it.solid.level_gap(place).distance);
        PATH_END_REACH * size.radius + depths.fold(0.0, f64::max)
    }

    fn feet_of(&self, placed: &Placed) -> DVec3 {
        let center = self.arena.layout.to_map(placed.pose.position);
        center.with_z(center.z - f64::from(placed.body.height) / 2.0)
    }

    fn mover<'a>(&'a self, placed: &'a Placed, blocked_by: Channels) -> Mover<'a> {
        let Body { radius, height, .. } = placed.body;
        let size = self.baked.sizes[self.size_for(Agent::new(radius, height))].0;
        let mover = Mover::new(&self.baked.surface, size, radius.into(), height.into());
        mover.among(&self.arena, placed, blocked_by)
    }

    /// Moves a body with no checks, and returns how far it went once that is rounded.
    fn shift(&mut self, entity: Entity, offset: DVec3) -> Vec3 {
        let from = self
            .arena
            .pose_of(entity)
            .expect("it has just moved")
            .position;
        let layout = &*self.arena.layout;
        let to = layout.to_world(layout.to_map(from) + offset);
        self.arena.place(entity, to);
        to - from
    }

    fn slack(&self, near: DVec3) -> f64 {
        self.arena
            .layout
            .slack(DVec2::splat(near.abs().max_element()))
    }
}
