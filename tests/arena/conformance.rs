use hecs_gas::arena::{Arena, Obstacle};
use hecs_gas::hecs::{Entity, World};
use hecs_gas::testkit::conformance::{Suite, Wall, check_scene};
use hecs_gas::{Body, Channels, Pose, Scene, SceneHit, Shape, Up, Vec3};

fn arena(up: Up, agent_radius: f32, walls: &[Wall]) -> Arena {
    let block =
        |wall: &Wall| Obstacle::block(wall.center, wall.size).with_height(wall.height / 2.0);
    let level = Arena::builder()
        .up(up)
        .size(40.0, 40.0)
        .agent_radius(agent_radius);
    walls
        .iter()
        .map(block)
        .fold(level, |it, block| it.obstacle(block))
        .build()
        .unwrap()
}

#[test]
fn the_arena_conforms_closely_with_either_axis_up() {
    for up in [Up::Y, Up::Z] {
        for agent_radius in [0.3, 0.5, 0.7] {
            Suite::new()
                .tolerance(1e-5)
                .check(|walls| arena(up, agent_radius, walls))
                .unwrap();
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Flaw {
    None,
    FirstHitOnly,
    BlindFromInside,
    FractionForDistance,
    InwardNormals,
    ClearsOut,
    SeesThroughWalls,
    IgnoresFacing,
    CenterForNearest,
    KeepsRemoved,
    KeepsChannels,
    ReturnsTheWish,
    IgnoresActors,
    TeleportsIntoWalls,
    NoNavigation,
}

struct Flawed(Arena, Flaw);

impl Scene for Flawed {
    fn pose(&self, world: &World, entity: Entity) -> Option<Pose> {
        self.0.pose(world, entity)
    }

    fn overlap(
        &self,
        world: &World,
        shape: Shape,
        pose: Pose,
        on: Channels,
        out: &mut Vec<Entity>,
    ) {
        if self.1 == Flaw::ClearsOut {
            out.clear();
        }
        let pose = if self.1 == Flaw::IgnoresFacing {
            Pose::at(pose.position)
        } else {
            pose
        };
        self.0.overlap(world, shape, pose, on, out);
    }

    fn sweep(
        &self,
        world: &World,
        from: Vec3,
        to: Vec3,
        radius: f32,
        on: Channels,
        out: &mut Vec<SceneHit>,
    ) {
        let mut hits = Vec::new();
        self.0.sweep(world, from, to, radius, on, &mut hits);
        match self.1 {
            Flaw::FirstHitOnly => hits.truncate(1),
            Flaw::BlindFromInside => hits.retain(|hit| hit.distance > 0.0),
            Flaw::FractionForDistance => hits
                .iter_mut()
                .for_each(|hit| hit.distance /= from.distance(to)),
            Flaw::InwardNormals => hits.iter_mut().for_each(|hit| hit.normal *= -1.0),
            _ => {}
        }
        out.extend(hits);
    }

    fn test_rays(&self, _: &World, _: Vec3, _: &[Vec3], _: Channels, blocked: &mut [Option<bool>]) {
        if self.1 == Flaw::SeesThroughWalls {
            blocked.fill(Some(false));
        }
    }

    fn nearest_point(&self, world: &World, entity: Entity, point: Vec3) -> Option<Vec3> {
        match self.1 {
            Flaw::CenterForNearest => Some(self.pose(world, entity)?.position),
            _ => self.0.nearest_point(world, entity, point),
        }
    }

    fn project(&self, world: &World, point: Vec3, reach: f32) -> Option<Vec3> {
        match self.1 {
            Flaw::NoNavigation => ().project(world, point, reach),
            _ => self.0.project(world, point, reach),
        }
    }

    fn find_path(&self, world: &World, from: Vec3, to: Vec3, out: &mut Vec<Vec3>) -> bool {
        match self.1 {
            Flaw::NoNavigation => ().find_path(world, from, to, out),
            _ => self.0.find_path(world, from, to, out),
        }
    }

    fn add_body(&mut self, world: &mut World, entity: Entity, body: Body, pose: Pose) {
        self.0.add_body(world, entity, body, pose);
    }

    fn remove_body(&mut self, world: &mut World, entity: Entity) {
        if self.1 != Flaw::KeepsRemoved || world.contains(entity) {
            self.0.remove_body(world, entity);
        }
    }

    fn set_channels(&mut self, world: &mut World, entity: Entity, channels: Channels) {
        if self.1 != Flaw::KeepsChannels {
            self.0.set_channels(world, entity, channels);
        }
    }

    fn move_by(
        &mut self,
        world: &mut World,
        entity: Entity,
        offset: Vec3,
        mut by: Channels,
    ) -> Vec3 {
        if self.1 == Flaw::IgnoresActors {
            by.remove(Channels::ACTORS);
        }
        let moved = self.0.move_by(world, entity, offset, by);
        if self.1 == Flaw::ReturnsTheWish {
            offset
        } else {
            moved
        }
    }

    fn face(&mut self, world: &mut World, entity: Entity, direction: Vec3) {
        self.0.face(world, entity, direction);
    }

    fn teleport(&mut self, world: &mut World, entity: Entity, to: Vec3) -> Option<Vec3> {
        match self.1 {
            Flaw::TeleportsIntoWalls => self.0.set_pose(entity, to).then_some(to),
            _ => self.0.teleport(world, entity, to),
        }
    }
}

fn flawed(flaw: Flaw) -> impl FnMut(&[Wall]) -> Flawed {
    move |walls| Flawed(arena(Up::Z, 0.5, walls), flaw)
}

#[test]
fn each_flaw_is_reported_under_the_rule_that_it_breaks() {
    check_scene(flawed(Flaw::None)).unwrap();
    for (flaw, rule) in [
        (Flaw::FirstHitOnly, "everything on its way"),
        (Flaw::BlindFromInside, "starts inside"),
        (Flaw::FractionForDistance, "where it first touches"),
        (Flaw::InwardNormals, "hit on its surface"),
        (Flaw::ClearsOut, "append"),
        (Flaw::SeesThroughWalls, "`test_rays` agrees"),
        (Flaw::IgnoresFacing, "along its facing"),
        (Flaw::CenterForNearest, "nearest point"),
        (Flaw::KeepsRemoved, "removed body"),
        (Flaw::KeepsChannels, "share a channel"),
        (Flaw::ReturnsTheWish, "a wall stops a move"),
        (Flaw::IgnoresActors, "channels asked for"),
        (Flaw::TeleportsIntoWalls, "never ends in one"),
        (Flaw::NoNavigation, "a projection"),
        (Flaw::NoNavigation, "round walls"),
        (Flaw::NoNavigation, "no way"),
    ] {
        let failures = check_scene(flawed(flaw)).unwrap_err();
        assert!(
            failures.iter().any(|failure| failure.rule.contains(rule)),
            "{flaw:?}: {failures}"
        );
    }
}

#[test]
fn a_failure_gives_the_expected_and_the_actual_value() {
    let report = check_scene(flawed(Flaw::FractionForDistance))
        .unwrap_err()
        .to_string();
    assert!(
        report.contains("the distance of a sweep of radius 0.5: expected 4.5, got 0.45"),
        "{report}"
    );
}

#[test]
fn navigation_can_be_left_out() {
    Suite::new()
        .without_navigation()
        .check(flawed(Flaw::NoNavigation))
        .unwrap();
}

#[test]
fn a_scene_with_no_space_fails_without_a_panic() {
    assert!(check_scene(|_| ()).unwrap_err().iter().len() > 20);
}
