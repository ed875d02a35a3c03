//! A level with its world.

use hecs_gas::hecs::{Entity, World};
use hecs_gas::level::{Level, LevelBuilder};
use hecs_gas::{Agent, AirMove, Body, Channels, Link, Pose, Scene, SceneHit, Vec3};

pub const EVERYTHING: Channels = Channels::MOVEMENT.union(Channels::ACTORS);

pub fn person() -> Agent {
    Agent::new(0.4, 1.8)
}

/// The center of a person who stands on a floor at `height`.
pub fn standing(x: f32, y: f32, height: f32) -> Vec3 {
    Vec3::new(x, y, height + 0.9)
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
    pub level: Level,
}

impl Stage {
    pub fn new(level: LevelBuilder) -> Self {
        Self {
            world: World::new(),
            level: level.build().unwrap(),
        }
    }

    pub fn spawn(&mut self, agent: Agent, position: Vec3) -> Entity {
        let entity = self.world.spawn(());
        let body = Body::capsule(agent.radius, agent.height);
        self.level
            .add_body(&mut self.world, entity, body, Pose::at(position));
        entity
    }

    pub fn position(&self, entity: Entity) -> Vec3 {
        self.level.pose_of(entity).unwrap().position
    }

    /// Returns where it ends.
    pub fn walk(&mut self, entity: Entity, offset: impl Into<Vec3>) -> Vec3 {
        self.level
            .move_by(&mut self.world, entity, offset.into(), EVERYTHING);
        self.position(entity)
    }

    pub fn fly(&mut self, entity: Entity, offset: impl Into<Vec3>) -> AirMove {
        self.level
            .move_through_air(&mut self.world, entity, offset.into(), Channels::MOVEMENT)
    }

    /// Nearest first.
    pub fn sweep(&self, from: impl Into<Vec3>, to: impl Into<Vec3>, radius: f32) -> Vec<SceneHit> {
        let mut hits = Vec::new();
        self.level.sweep(
            &self.world,
            from.into(),
            to.into(),
            radius,
            Channels::WALLS,
            &mut hits,
        );
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        hits
    }

    pub fn path(&self, agent: Agent, from: Vec3, to: Vec3) -> Option<(Vec<Vec3>, Vec<Link>)> {
        let (mut corners, mut links) = (Vec::new(), Vec::new());
        let is_found =
            self.level
                .find_path_for(&self.world, agent, from, to, &mut corners, &mut links);
        assert_eq!(is_found, !corners.is_empty());
        is_found.then_some((corners, links))
    }

    /// Checks that there is a path, and that a body which goes from corner to corner reaches each.
    #[track_caller]
    pub fn assert_walks(&mut self, agent: Agent, from: Vec3, to: Vec3) {
        let (corners, _) =
            (self.path(agent, from, to)).unwrap_or_else(|| panic!("no path from {from} to {to}"));
        let body = self.spawn(agent, from);
        for &corner in &corners {
            // A second and third try, as a walker's next steps would be after sliding along something.
            for _ in 0..3 {
                self.walk(body, (corner - self.position(body)).with_z(0.0));
            }
            let at = self.position(body);
            // On the edge of a stair, either tread will do.
            let has_reached =
                at.truncate().distance(corner.truncate()) < 0.01 && (at.z - corner.z).abs() < 0.51;
            assert!(
                has_reached,
                "from {from} to {to}: stopped at {at}, short of {corner}"
            );
        }
        assert_near(self.position(body), to, 0.6);
        self.level.remove_body(&mut self.world, body);
    }
}
