//! [`Scene`] over a rapier physics world, with Z up.
//!
//! An actor is a kinematic body with four colliders: a solid hull that walks and shoves, and three
//! sensors that are shot at. A collider's collision groups are its channels.
//!
//! Floors are on a channel of their own. Hulls slide along walls, and rays keep them on floors.

use std::collections::HashMap;
use std::f32::consts::FRAC_PI_2;

use hecs_gas::hecs::{Entity, World};
use hecs_gas::{AirMove, Body, Channels, Pose, Scene, SceneHit, Shape, TagId, Up, Vec3};
use rapier3d::control::{CharacterLength, KinematicCharacterController};
use rapier3d::math::{Pose as Transform, Rotation};
use rapier3d::parry::query::{self, ShapeCastOptions};
use rapier3d::prelude::{
    Aabb, Ball, Collider, ColliderBuilder, Cuboid, Group, InteractionGroups, PhysicsWorld,
    QueryFilter, Ray, RigidBody, RigidBodyBuilder, RigidBodyHandle,
};

/// The gap that a hull keeps from what blocks it, in metres.
const SKIN: f32 = 0.01;
/// How many walls a body is pushed out of before it gives up.
const PUSHES: usize = 4;
/// The most that a walk follows a floor up or down in one move, in metres.
const STEP: f32 = 0.5;
/// Bits from 8 up are the game's own.
const FLOORS: Channels = Channels::from_bits_retain(1 << 8);
/// The `user_data` of a head.
const HEAD: u128 = 1;

/// The physics world, and which body is whose.
pub struct PhysicsScene {
    physics: PhysicsWorld,
    /// Not a component, because a body must still be found after its entity is despawned.
    bodies: HashMap<Entity, RigidBodyHandle>,
    /// Rapier has no navigation mesh, so an arena or a level of the same shape finds paths.
    navigation: Box<dyn Scene>,
    /// Without any, actors keep their height.
    has_floors: bool,
    head: TagId,
}

impl PhysicsScene {
    /// An empty world, in which hits on heads are tagged `head`.
    pub fn new(navigation: impl Scene + 'static, head: TagId) -> Self {
        let mut physics = PhysicsWorld::new();
        physics.gravity = Vec3::new(0.0, 0.0, -9.81);
        Self {
            physics,
            bodies: HashMap::new(),
            navigation: Box::new(navigation),
            has_floors: false,
            head,
        }
    }

    /// Adds a box that is no actor: a part of the level, or a prop.
    pub fn add_box(&mut self, body: RigidBodyBuilder, size: Vec3, channels: Channels) {
        let half = size / 2.0;
        let collider = ColliderBuilder::cuboid(half.x, half.y, half.z);
        let (body, _) = (self.physics).insert(body, collider.collision_groups(member_of(channels)));
        self.refresh(body);
    }

    /// Adds a floor or a ramp that runs along X, between the middles of the two ends of its top.
    pub fn add_floor(&mut self, from: Vec3, to: Vec3, width: f32) {
        const THICKNESS: f32 = 0.2;
        let along = to - from;
        let tilt = Rotation::from_rotation_y(-along.z.atan2(along.x));
        let center = from.midpoint(to) - tilt * Vec3::Z * (THICKNESS / 2.0);
        let body = RigidBodyBuilder::fixed().pose(Transform::from_parts(center, tilt));
        // A little longer, so that no ray slips through where it meets the next.
        let size = Vec3::new(along.length() + SKIN, width, THICKNESS);
        self.add_box(body, size, FLOORS | Channels::WALLS | Channels::SIGHT);
        self.has_floors = true;
    }

    /// Moves the props on.
    pub fn step(&mut self, seconds: f32) {
        self.physics.integration_parameters.dt = seconds;
        self.physics.step();
    }

    /// How many colliders there are.
    pub fn collider_count(&self) -> usize {
        self.physics.colliders.len()
    }

    /// Rapier's queries see a change after its next step, but the fight asks at once.
    fn refresh(&mut self, body: RigidBodyHandle) {
        let physics = &mut self.physics;
        let body = &physics.bodies[body];
        for &handle in body.colliders() {
            let collider = &mut physics.colliders[handle];
            let offset = collider.position_wrt_parent().copied().unwrap_or_default();
            collider.set_position(*body.position() * offset);
            let bounds = collider.compute_aabb();
            (physics.broad_phase).set_aabb(&physics.integration_parameters, handle, bounds);
        }
    }

    fn place(&mut self, body: RigidBodyHandle, change: impl FnOnce(&mut Transform)) {
        let mut transform = *self.physics.bodies[body].position();
        change(&mut transform);
        self.physics.bodies[body].set_position(transform, true);
        self.refresh(body);
    }

    /// `to`, pushed out of any walls. Where there is no room, it is where the body is now.
    fn free_place(&self, body: RigidBodyHandle, mut to: Vec3, walls: Channels) -> Vec3 {
        let hull = self.hull(body);
        let queries = self
            .physics
            .query_pipeline_with_filter(blocking(body, walls));
        for _ in 0..=PUSHES {
            let place = Transform::from_translation(to);
            let contact = queries
                .intersect_shape(place, hull.shape())
                .find_map(|(_, wall)| {
                    query::contact(wall.position(), wall.shape(), &place, hull.shape(), 0.0).ok()?
                });
            match contact {
                Some(contact) => to += contact.normal1.with_z(0.0) * (SKIN - contact.dist),
                None => return to,
            }
        }
        hull.translation()
    }

    /// How far it is from a point to the first floor on a vertical line of this signed length.
    fn distance_to_floor(&self, from: Vec3, rise: f32) -> Option<f32> {
        let ray = Ray::new(from, Vec3::Z * rise.signum());
        let queries = self.physics.query_pipeline_with_filter(finding(FLOORS));
        let casts = queries.intersect_ray(ray, rise.abs(), true);
        casts
            .map(|(_, _, cast)| cast.time_of_impact)
            .reduce(f32::min)
    }

    /// The gap from the feet of a body at `center` to the floor, or from its head to the ceiling,
    /// if that is less than `rise` away. It is negative where the body is sunk into it.
    fn vertical_gap(&self, body: RigidBodyHandle, center: Vec3, rise: f32) -> Option<f32> {
        let bounds = self.hull(body).compute_aabb();
        let half_height = (bounds.maxs.z - bounds.mins.z) / 2.0;
        let distance = self.distance_to_floor(center, rise + half_height.copysign(rise))?;
        Some(distance - half_height)
    }

    /// Where a body gets to among walls and other bodies, whatever the floors.
    fn slide(&self, body: RigidBodyHandle, offset: Vec3, by: Channels) -> Vec3 {
        let controller = KinematicCharacterController {
            up: Vec3::Z,
            offset: CharacterLength::Absolute(SKIN),
            snap_to_ground: None,
            ..Default::default()
        };
        let (hull, seconds) = (self.hull(body), self.physics.integration_parameters.dt);
        let queries = self.physics.query_pipeline_with_filter(blocking(body, by));
        let moved = controller.move_shape(
            seconds,
            &queries,
            hull.shape(),
            hull.position(),
            offset,
            |_| {},
        );
        // One that slid up another's shoulder would stay in the air.
        let from = hull.translation();
        let to = from + moved.translation.with_z(offset.z);
        // The controller's cast can miss a wall that the hull is resting against.
        self.free_place(body, to, by - Channels::ACTORS)
    }

    fn body(&self, entity: Entity) -> Option<&RigidBody> {
        Some(&self.physics.bodies[*self.bodies.get(&entity)?])
    }

    fn hull(&self, body: RigidBodyHandle) -> &Collider {
        &self.physics.colliders[self.physics.bodies[body].colliders()[0]]
    }

    fn owner(&self, collider: &Collider) -> Option<Entity> {
        Entity::from_bits(self.physics.bodies[collider.parent()?].user_data as u64)
    }

    /// Whether shots can touch it. A hull would hide the parts inside it.
    fn is_target(&self, collider: &Collider) -> bool {
        collider.is_sensor() || self.owner(collider).is_none()
    }

    fn hit(&self, collider: &Collider, distance: f32, point: Vec3, normal: Vec3) -> SceneHit {
        let hit = SceneHit::new(self.owner(collider), distance, point, normal);
        match collider.user_data {
            HEAD => hit.tagged(self.head),
            _ => hit,
        }
    }
}

impl Scene for PhysicsScene {
    fn up(&self) -> Up {
        Up::Z
    }

    fn pose(&self, _: &World, entity: Entity) -> Option<Pose> {
        let body = self.body(entity)?;
        Some(Pose::new(body.translation(), *body.rotation() * Vec3::X))
    }

    fn overlap(&self, _: &World, shape: Shape, pose: Pose, on: Channels, out: &mut Vec<Entity>) {
        let shape: &dyn rapier3d::prelude::Shape = match shape {
            Shape::Sphere { radius } => &Ball::new(radius),
            Shape::Box {
                length,
                width,
                height,
            } => &Cuboid::new(Vec3::new(length, width, height) / 2.0),
        };
        let queries = self.physics.query_pipeline_with_filter(finding(on));
        let touched = queries.intersect_shape(transform(pose), shape);
        out.extend(touched.filter_map(|(_, collider)| self.owner(collider)));
    }

    fn sweep(
        &self,
        _: &World,
        from: Vec3,
        to: Vec3,
        radius: f32,
        on: Channels,
        out: &mut Vec<SceneHit>,
    ) {
        // Rapier's own cast stops at the first collider, so each one near the line is cast against.
        let (ball, start) = (Ball::new(radius), Transform::from_translation(from));
        let (direction, length) = (to - from).normalize_and_length();
        let bounds = Aabb::new(from.min(to) - radius, from.max(to) + radius);
        let queries = self.physics.query_pipeline_with_filter(finding(on));
        for (_, collider) in queries.intersect_aabb_conservative(bounds) {
            if !self.is_target(collider) {
                continue;
            }
            let (place, shape) = (collider.position(), collider.shape());
            let nearest = shape.project_point(place, from, true).point;
            if nearest.distance(from) <= radius {
                let normal = (from - nearest).normalize_or(-direction);
                out.push(self.hit(collider, 0.0, nearest, normal));
                continue;
            }
            let options = ShapeCastOptions::with_max_time_of_impact(length);
            let cast =
                query::cast_shapes(place, Vec3::ZERO, shape, &start, direction, &ball, options);
            if let Ok(Some(cast)) = cast {
                let (point, normal) = (*place * cast.witness1, place.rotation * cast.normal1);
                out.push(self.hit(collider, cast.time_of_impact, point, normal));
            }
        }
    }

    fn ray(&self, _: &World, from: Vec3, to: Vec3, on: Channels, out: &mut Vec<SceneHit>) {
        let (direction, length) = (to - from).normalize_and_length();
        let ray = Ray::new(from, direction);
        let queries = self.physics.query_pipeline_with_filter(finding(on));
        for (_, collider, cast) in queries.intersect_ray(ray, length, true) {
            if self.is_target(collider) {
                let distance = cast.time_of_impact;
                out.push(self.hit(collider, distance, ray.point_at(distance), cast.normal));
            }
        }
    }

    fn nearest_point(&self, _: &World, entity: Entity, point: Vec3) -> Option<Vec3> {
        let hull = self.hull(*self.bodies.get(&entity)?);
        Some((hull.shape().project_point(hull.position(), point, true)).point)
    }

    fn project(&self, world: &World, point: Vec3, reach: f32) -> Option<Vec3> {
        self.navigation.project(world, point, reach)
    }

    fn find_path(&self, world: &World, from: Vec3, to: Vec3, out: &mut Vec<Vec3>) -> bool {
        self.navigation.find_path(world, from, to, out)
    }

    fn add_body(&mut self, world: &mut World, entity: Entity, body: Body, pose: Pose) {
        self.remove_body(world, entity);
        let builder = RigidBodyBuilder::kinematic_position_based()
            .pose(transform(pose))
            .user_data(entity.to_bits().get().into());
        let handle = self.physics.insert_body(builder);

        // The legs, the trunk and the head together fill the hull exactly.
        let (radius, half) = (body.radius, body.height / 2.0 - body.radius);
        let ball_at = |height: f32| ColliderBuilder::ball(radius).translation(Vec3::Z * height);
        let hull = ColliderBuilder::capsule_z(half, radius);
        let parts = [
            ball_at(-half),
            ColliderBuilder::cylinder(half, radius).rotation(Vec3::X * FRAC_PI_2),
            ball_at(half).user_data(HEAD),
        ];
        for collider in [hull].into_iter().chain(parts.map(|it| it.sensor(true))) {
            let collider = collider.collision_groups(member_of(body.channels));
            self.physics.insert_collider(collider, Some(handle));
        }
        self.bodies.insert(entity, handle);
        self.refresh(handle);
    }

    fn remove_body(&mut self, _: &mut World, entity: Entity) {
        if let Some(body) = self.bodies.remove(&entity) {
            self.physics.remove_body(body);
        }
    }

    fn set_channels(&mut self, _: &mut World, entity: Entity, channels: Channels) {
        let Some(&body) = self.bodies.get(&entity) else {
            return;
        };
        for &collider in self.physics.bodies[body].colliders() {
            self.physics.colliders[collider].set_collision_groups(member_of(channels));
        }
    }

    fn move_by(&mut self, _: &mut World, entity: Entity, offset: Vec3, by: Channels) -> Vec3 {
        let Some(&body) = self.bodies.get(&entity) else {
            return Vec3::ZERO;
        };
        let from = self.hull(body).translation();
        let mut to = self.slide(body, offset, by);
        let is_walk = self.has_floors && offset.z == 0.0 && by.contains(Channels::MOVEMENT);
        if is_walk && self.vertical_gap(body, from, -STEP).is_some() {
            to = match self.vertical_gap(body, to, -STEP) {
                Some(gap) if gap > -STEP => to - Vec3::Z * gap,
                // There is a ledge ahead, or too high a step.
                _ => from,
            };
        }
        self.place(body, |transform| transform.translation = to);
        to - from
    }

    fn move_through_air(
        &mut self,
        _: &mut World,
        entity: Entity,
        offset: Vec3,
        by: Channels,
    ) -> AirMove {
        let mut flight = AirMove::default();
        let Some(&body) = self.bodies.get(&entity) else {
            return flight;
        };
        let (from, level) = (self.hull(body).translation(), offset.with_z(0.0));
        let across = self.slide(body, level, by);
        let gap = self
            .vertical_gap(body, across, offset.z)
            .filter(|_| offset.z != 0.0);
        let to = across + Vec3::Z * gap.map_or(offset.z, |gap| gap * offset.z.signum());
        self.place(body, |transform| transform.translation = to);
        flight.moved = to - from;
        flight.landed = gap.is_some() && offset.z < 0.0;
        flight.hit_ceiling = gap.is_some() && offset.z > 0.0;
        flight.hit_wall = across.distance(from + level) > SKIN;
        flight
    }

    fn floor_under(&self, _: &World, point: Vec3, reach: f32) -> Option<Vec3> {
        Some(point - Vec3::Z * self.distance_to_floor(point, -reach)?)
    }

    fn is_grounded(&self, _: &World, entity: Entity) -> bool {
        let stands = |&body: &RigidBodyHandle| {
            let center = self.hull(body).translation();
            self.vertical_gap(body, center, -SKIN).is_some()
        };
        !self.has_floors || self.bodies.get(&entity).is_none_or(stands)
    }

    fn face(&mut self, _: &mut World, entity: Entity, direction: Vec3) {
        if let Some(&body) = self.bodies.get(&entity) {
            self.place(body, |transform| transform.rotation = rotation(direction));
        }
    }

    fn teleport(&mut self, _: &mut World, entity: Entity, to: Vec3) -> Option<Vec3> {
        let body = *self.bodies.get(&entity)?;
        let to = self.free_place(body, to, Channels::MOVEMENT);
        self.place(body, |transform| transform.translation = to);
        Some(to)
    }
}

fn member_of(channels: Channels) -> InteractionGroups {
    InteractionGroups::all().with_memberships(Group::from_bits_retain(channels.bits()))
}

fn finding(channels: Channels) -> QueryFilter<'static> {
    let groups = InteractionGroups::all().with_filter(Group::from_bits_retain(channels.bits()));
    QueryFilter::new().groups(groups)
}

fn blocking(body: RigidBodyHandle, channels: Channels) -> QueryFilter<'static> {
    finding(channels).exclude_sensors().exclude_rigid_body(body)
}

fn rotation(facing: Vec3) -> Rotation {
    Rotation::from_rotation_z(Up::Z.angle(facing).to_radians())
}

fn transform(pose: Pose) -> Transform {
    Transform::from_parts(pose.position, rotation(pose.facing))
}
