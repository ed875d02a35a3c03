//! One rule's scene, asked in map coordinates so that the rules hold for either up axis.

use std::fmt::Debug;

use glam::Vec3;
use hecs::{Entity, World};

use super::{Failure, Wall};
use crate::base::scene::{Body, Channels, Pose, Scene, SceneHit, Shape};

/// Map x, map y and height.
pub(super) type Point = [f32; 3];

pub(super) const ORIGIN: Point = [0.0; 3];
/// Of every body in the suite.
pub(super) const RADIUS: f32 = 0.4;
const HEIGHT: f32 = 1.8;
/// Its faces are at x = 5 and 6, and its ends at y = -5 and 5.
pub(super) const WALL: Wall = Wall::new([5.5, 0.0], [1.0, 10.0]);

pub(super) struct Trial<'a> {
    pub scene: &'a mut dyn Scene,
    pub world: World,
    pub tolerance: f32,
    rule: &'static str,
    failures: &'a mut Vec<Failure>,
}

impl<'a> Trial<'a> {
    pub fn new(
        scene: &'a mut dyn Scene,
        rule: &'static str,
        tolerance: f32,
        failures: &'a mut Vec<Failure>,
    ) -> Self {
        Self {
            scene,
            world: World::new(),
            tolerance,
            rule,
            failures,
        }
    }

    pub fn to_world(&self, [x, y, height]: Point) -> Vec3 {
        self.scene.up().point([x, y], height)
    }

    pub fn to_map(&self, point: Vec3) -> Point {
        let up = self.scene.up();
        up.ground(point).extend(up.height(point)).into()
    }

    pub fn spawn(&mut self, at: Point) -> Entity {
        let entity = self.world.spawn(());
        self.add_body(entity, at);
        entity
    }

    pub fn add_body(&mut self, entity: Entity, at: Point) {
        let body = Body::capsule(RADIUS, HEIGHT);
        let pose = Pose::at(self.to_world(at));
        self.scene.add_body(&mut self.world, entity, body, pose);
    }

    pub fn position(&self, entity: Entity) -> Option<Point> {
        Some(self.to_map(self.scene.pose(&self.world, entity)?.position))
    }

    /// Sorted, with no repeats.
    pub fn overlap(&self, shape: Shape, pose: Pose, channels: Channels) -> Vec<Entity> {
        let mut found = Vec::new();
        self.scene
            .overlap(&self.world, shape, pose, channels, &mut found);
        found.sort();
        found.dedup();
        found
    }

    pub fn sphere(&self, at: Point, radius: f32, channels: Channels) -> Vec<Entity> {
        self.overlap(
            Shape::Sphere { radius },
            Pose::at(self.to_world(at)),
            channels,
        )
    }

    /// Nearest first, each body once. With no radius it asks for a ray.
    pub fn cast(&self, from: Point, to: Point, radius: f32, channels: Channels) -> Vec<SceneHit> {
        let from = self.to_world(from);
        let to = self.to_world(to);
        let mut hits = Vec::new();
        if radius > 0.0 {
            self.scene
                .sweep(&self.world, from, to, radius, channels, &mut hits);
        } else {
            self.scene.ray(&self.world, from, to, channels, &mut hits);
        }
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let mut seen = Vec::new();
        hits.retain(|hit| {
            let is_new = !seen.contains(&hit.entity);
            seen.push(hit.entity);
            is_new
        });
        hits
    }

    pub fn struck(&self, from: Point, to: Point, radius: f32, on: Channels) -> Vec<Option<Entity>> {
        self.cast(from, to, radius, on)
            .iter()
            .map(|hit| hit.entity)
            .collect()
    }

    /// Moves a body, checks that the answer is how far it went, and returns where it is.
    pub fn walk(&mut self, entity: Entity, offset: Point, blocked_by: Channels) -> Option<Point> {
        let before = self.position(entity)?;
        let offset = self.to_world(offset);
        let moved = self
            .scene
            .move_by(&mut self.world, entity, offset, blocked_by);
        let after = self.position(entity)?;
        let went = Vec3::from(after) - Vec3::from(before);
        self.near(
            "the offset that move_by returns",
            went.into(),
            Some(self.to_map(moved)),
        );
        Some(after)
    }

    pub fn teleport(&mut self, entity: Entity, to: Point) -> Option<Point> {
        let to = self.to_world(to);
        let at = self.scene.teleport(&mut self.world, entity, to)?;
        Some(self.to_map(at))
    }

    pub fn require(&mut self, question: &str, expected: &str, actual: impl Debug, holds: bool) {
        if !holds {
            self.failures.push(Failure {
                rule: self.rule,
                question: question.to_owned(),
                expected: expected.to_owned(),
                actual: format!("{actual:?}"),
            });
        }
    }

    pub fn equal<T: Debug + PartialEq>(&mut self, question: &str, expected: T, actual: T) {
        self.require(
            question,
            &format!("{expected:?}"),
            &actual,
            expected == actual,
        );
    }

    pub fn near(&mut self, question: &str, expected: Point, actual: Option<Point>) {
        let is_near = |at| Vec3::from(at).distance(expected.into()) <= self.tolerance;
        let holds = actual.is_some_and(is_near);
        let expected = format!("{expected:?}");
        match actual {
            Some(actual) => self.require(question, &expected, actual, holds),
            None => self.require(question, &expected, actual, holds),
        }
    }

    /// Checks that there is a first hit, how far along it is, and its point and normal if given.
    pub fn first_hit(
        &mut self,
        what: &str,
        hits: &[SceneHit],
        distance: f32,
        at: Option<[Point; 2]>,
    ) {
        let question = format!("the distance of {what}");
        let expected = distance.to_string();
        let Some(hit) = hits.first() else {
            return self.require(&question, &expected, format_args!("no hit"), false);
        };
        let holds = (hit.distance - distance).abs() <= self.tolerance;
        self.require(&question, &expected, hit.distance, holds);
        if let Some([point, normal]) = at {
            self.near(
                &format!("the point of {what}"),
                point,
                Some(self.to_map(hit.point)),
            );
            self.near(
                &format!("the normal of {what}"),
                normal,
                Some(self.to_map(hit.normal)),
            );
        }
    }
}
