//! [`Scene`] over a rapier physics world, with Z up.
//!
//! An actor is a kinematic body with four colliders: a solid hull that walks and shoves, and three
//! sensors that are shot at. A collider's collision groups are its channels.

use std::collections::HashMap;
use std::f32::consts::FRAC_PI_2;

use hecs_gas::arena::Arena;
use hecs_gas::hecs::{Entity, World};
use hecs_gas::{Body, Channels, Pose, Scene, SceneHit, Shape, TagId, Up, Vec3};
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
/// The `user_data` of a head.
const HEAD: u128 = 1;

/// The physics world, and which body is whose.
pub struct PhysicsScene {
    physics: PhysicsWorld,
    /// Not a component, because a body must still be found after its entity is despawned.
    bodies: HashMap<Entity, RigidBodyHandle>,
    /// Rapier has no navigation mesh, so an arena with the same walls and no bodies finds paths.
    navigation: Arena,
    head: TagId,
}

impl PhysicsScene {
    /// An empty world, in which hits on heads are tagged `head`.
    pub fn new(navigation: Arena, head: TagId) -> Self {
        let mut physics = PhysicsWorld::new();
        physics.gravity = Vec3::new(0.0, 0.0, -9.81);
        Self {
            physics,
            bodies: HashMap::new(),
            navigation,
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
        // Actors do not fall here, so one that slid up another's shoulder would stay in the air.
        let from = hull.translation();
        let to = from + moved.translation.with_z(offset.z);
        // The controller's cast can miss a wall that the hull is resting against.
        let to = self.free_place(body, to, by - Channels::ACTORS);
        self.place(body, |transform| transform.translation = to);
        to - from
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
