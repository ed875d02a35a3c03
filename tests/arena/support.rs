//! An arena with its world, and seeded random levels.

use hecs_gas::arena::{Arena, ArenaBuilder, Footprint};
use hecs_gas::glam::{Vec2, Vec3};
use hecs_gas::hecs::{Entity, World};
use hecs_gas::{Body, Channels, Pose, Scene, SceneHit, Shape};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

pub const EVERYTHING: Channels = Channels::SOLID.union(Channels::ACTORS);

pub fn at(x: f32, y: f32) -> Vec3 {
    Vec3::new(x, y, 0.0)
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: Vec3, tolerance: f32) {
    assert!(
        actual.distance(expected) <= tolerance,
        "{actual} is not {expected}"
    );
}

pub struct Stage {
    pub world: World,
    pub arena: Arena,
}

impl Stage {
    pub fn new(level: ArenaBuilder) -> Self {
        Self {
            world: World::new(),
            arena: level.build().unwrap(),
        }
    }

    pub fn open() -> Self {
        Self::new(Arena::builder())
    }

    pub fn spawn(&mut self, position: Vec3) -> Entity {
        self.spawn_body(position, Body::capsule(0.4, 1.8))
    }

    pub fn spawn_body(&mut self, position: Vec3, body: Body) -> Entity {
        let entity = self.world.spawn(());
        self.arena
            .add_body(&mut self.world, entity, body, Pose::at(position));
        entity
    }

    pub fn position(&self, entity: Entity) -> Vec3 {
        self.arena.pose_of(entity).unwrap().position
    }

    pub fn walk(&mut self, entity: Entity, offset: Vec3) -> Vec3 {
        self.arena
            .move_by(&mut self.world, entity, offset, EVERYTHING)
    }

    pub fn teleport(&mut self, entity: Entity, to: Vec3) -> Vec3 {
        self.arena.teleport(&mut self.world, entity, to).unwrap()
    }

    pub fn sweep_on(&self, from: Vec3, to: Vec3, radius: f32, on: Channels) -> Vec<SceneHit> {
        let mut hits = Vec::new();
        self.arena
            .sweep(&self.world, from, to, radius, on, &mut hits);
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        hits
    }

    pub fn sweep(&self, from: Vec3, to: Vec3, radius: f32) -> Vec<SceneHit> {
        self.sweep_on(from, to, radius, EVERYTHING)
    }

    pub fn overlap(&self, shape: Shape, pose: Pose) -> Vec<Entity> {
        let mut found = Vec::new();
        self.arena
            .overlap(&self.world, shape, pose, Channels::ACTORS, &mut found);
        found.sort();
        found
    }

    pub fn sphere(&self, center: Vec3, radius: f32) -> Vec<Entity> {
        self.overlap(Shape::Sphere { radius }, Pose::at(center))
    }

    pub fn project(&self, point: Vec3, reach: f32) -> Option<Vec3> {
        self.arena.project(&self.world, point, reach)
    }

    pub fn path(&self, from: Vec3, to: Vec3) -> Option<Vec<Vec3>> {
        let mut corners = Vec::new();
        let found = self.arena.find_path(&self.world, from, to, &mut corners);
        assert_eq!(found, !corners.is_empty());
        found.then_some(corners)
    }

    /// The distance to the nearest obstacle or boundary, worked out apart from the arena.
    pub fn clearance(&self, point: Vec3) -> f32 {
        let place = point.truncate();
        let to_box = |local: Vec2, size: Vec2| (local.abs() - size / 2.0).max(Vec2::ZERO).length();
        let obstacles = self
            .arena
            .obstacles()
            .iter()
            .map(|it| match it.footprint() {
                Footprint::Pillar { center, radius } => place.distance(center) - radius,
                Footprint::Block { center, size } => to_box(place - center, size),
                Footprint::Wall {
                    from,
                    to,
                    thickness,
                } => {
                    let (axis, offset) = ((to - from).normalize(), place - from.midpoint(to));
                    let local = Vec2::new(axis.dot(offset), axis.perp_dot(offset));
                    to_box(local, Vec2::new(from.distance(to), thickness))
                }
                _ => unreachable!(),
            });
        let bounds = self.arena.bounds();
        let boundary = bounds.map(|(min, max)| (place - min).min(max - place).min_element());
        obstacles.chain(boundary).fold(f32::INFINITY, f32::min)
    }
}

pub struct Dice(Pcg32);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(1 << 24) as f32 / (1 << 24) as f32
    }

    pub fn point(&mut self, extent: f32) -> Vec3 {
        at(self.between(-extent, extent), self.between(-extent, extent))
    }

    /// 30 units square, with obstacles that overlap each other and the boundary.
    ///
    /// Half the levels lie on a grid, where edges and corners coincide.
    pub fn level(&mut self, obstacles: usize, unit: f32) -> ArenaBuilder {
        let mut level = Arena::builder()
            .size(30.0 * unit, 30.0 * unit)
            .agent_radius(0.5 * unit);
        let on_grid = self.below(2) == 0;
        let snap = |place: Vec2| {
            if on_grid {
                (place * 2.0).round() / 2.0 * unit
            } else {
                place * unit
            }
        };
        for _ in 0..obstacles {
            let center = snap(self.point(16.0).truncate());
            let size = snap(Vec2::new(self.between(0.3, 4.0), self.between(0.3, 4.0)));
            let end = center + snap(self.point(8.0).truncate());
            level = match self.below(3) {
                0 if end != center => level.wall(center, end, size.x / 4.0),
                1 => level.pillar(center, size.x / 2.0),
                _ => level.block(center, size),
            };
        }
        level
    }
}

/// How many seeds a property is tried on. `ARENA_SEEDS` asks for a longer run.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("ARENA_SEEDS").map_or(usual, |count| count.parse().unwrap())
}
