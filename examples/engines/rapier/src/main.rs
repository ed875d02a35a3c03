//! Fights in a rapier physics world, and checks what comes of them.

mod scene;

use std::error::Error;

use hecs_gas::arena::Arena;
use hecs_gas::glam::Vec2;
use hecs_gas::hecs::Entity;
use hecs_gas::level::Level;
use hecs_gas::testkit::conformance::check_scene;
use hecs_gas::{Channels, Content, EventKind, HitReport, Pose, Registry, Simulation, Vec3};
use rapier3d::prelude::RigidBodyBuilder;

use scene::PhysicsScene;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;
type Sim = Simulation<PhysicsScene>;
type Check = fn(&Content) -> Result;

/// Actors are 1.8 tall, with their centers at height 0.
const FLOOR: f32 = -0.9;
const CHEST: Vec3 = Vec3::new(8.0, 0.0, 0.2);
const BROW: Vec3 = Vec3::new(8.0, 0.0, 0.75);

fn main() -> Result {
    let sources = Content::starter_sources().with("range.ron", include_str!("../range.ron"));
    let content = Content::from_sources(&sources, &Registry::new())?;
    let checks: [(&str, Check); 8] = [
        ("the scene keeps the crate's rules", conforms),
        ("a head shot deals double, and a body shot does not", shots),
        ("a blast hits a body of four colliders once", blast),
        ("a wall stops shots, blasts and walking", wall),
        ("a crate that falls in the way is cover", falling_crate),
        ("a ramp leads to a second floor, which is cover", upstairs),
        ("a despawned actor takes its colliders with it", despawn),
        ("the starter duel is fought to its end", duel),
    ];
    for (rule, check) in checks {
        check(&content)?;
        println!("ok: {rule}");
    }
    Ok(())
}

/// Walls, each a center and a size on the map, and a navigation mesh 40 square around them.
fn level(content: &Content, walls: &[(Vec2, Vec2)], height: f32) -> Result<PhysicsScene> {
    let mut navigation = Arena::builder().size(40.0, 40.0);
    for &(center, size) in walls {
        navigation = navigation.block(center, size);
    }
    let mut scene = PhysicsScene::new(navigation.build()?, content.tag("Hit.Head")?);
    let fixed = |at| RigidBodyBuilder::fixed().translation(at);
    for &(center, size) in walls {
        scene.add_box(
            fixed(center.extend(0.0)),
            size.extend(height),
            Channels::SOLID,
        );
    }
    Ok(scene)
}

/// A fight on a solid floor.
fn fight(content: &Content, walls: &[(Vec2, Vec2)]) -> Result<Sim> {
    let mut scene = level(content, walls, 6.0)?;
    let floor = RigidBodyBuilder::fixed().translation(Vec3::Z * (FLOOR - 0.5));
    scene.add_box(floor, Vec3::new(40.0, 40.0, 1.0), Channels::WALLS);
    Ok(Simulation::new(content.clone(), scene))
}

/// One frame of the game: the physics, and then the fight.
fn step(sim: &mut Sim) {
    sim.scene.step(sim.combat.step_length().as_secs() as f32);
    sim.step();
}

/// A shooter at the origin, and a dummy 8 away along X.
struct Range {
    sim: Sim,
    shooter: Entity,
    dummy: Entity,
}

impl Range {
    fn new(content: &Content, walls: &[(Vec2, Vec2)]) -> Result<Self> {
        Self::of(fight(content, walls)?)
    }

    fn of(mut sim: Sim) -> Result<Self> {
        let shooter = sim.spawn("range.shooter", Pose::default())?;
        let dummy = sim.spawn("range.dummy", [8.0, 0.0, 0.0])?;
        Ok(Self {
            sim,
            shooter,
            dummy,
        })
    }

    /// Uses an ability on a point, and returns the hits that the dummy takes.
    fn fire(&mut self, ability: &str, at: Vec3) -> Result<Vec<HitReport>> {
        let ability = self.sim.content().ability(ability)?;
        self.sim.combat.aim(self.shooter, at);
        self.sim.edit().activate(self.shooter, ability)?;
        let hits = self
            .sim
            .combat
            .drain_events()
            .filter_map(|event| match event.kind {
                EventKind::Hit(hit) if event.actor == Some(self.dummy) => Some(hit),
                _ => None,
            });
        Ok(hits.collect())
    }

    fn damage(&mut self, ability: &str, at: Vec3) -> Result<Vec<f64>> {
        Ok(self
            .fire(ability, at)?
            .iter()
            .map(|hit| hit.dealt)
            .collect())
    }

    fn run(&mut self, steps: u32) {
        (0..steps).for_each(|_| step(&mut self.sim));
    }
}

fn conforms(content: &Content) -> Result {
    Ok(check_scene(|walls| {
        let height = walls.first().map_or(0.0, |wall| wall.height);
        let walls: Vec<_> = walls.iter().map(|wall| (wall.center, wall.size)).collect();
        level(content, &walls, height).expect("the suite's walls make a level")
    })?)
}

fn shots(content: &Content) -> Result {
    let (mut range, head) = (Range::new(content, &[])?, content.tag("Hit.Head")?);
    let mut shoot = |at| -> Result<Vec<_>> {
        let hits = range.fire("range.shot", at)?;
        Ok(hits
            .iter()
            .map(|hit| (hit.dealt, hit.tags().contains(&head)))
            .collect())
    };
    assert_eq!(shoot(BROW)?, [(40.0, true)]);
    // This line goes on through the part of the head that is inside the trunk.
    assert_eq!(shoot(CHEST)?, [(20.0, false)]);
    assert_eq!(shoot(BROW + Vec3::Z * 0.3)?, []);
    Ok(())
}

fn blast(content: &Content) -> Result {
    let mut range = Range::new(content, &[])?;
    assert_eq!(range.damage("range.blast", BROW + Vec3::Y)?, [30.0]);
    Ok(())
}

fn wall(content: &Content) -> Result {
    let mut range = Range::new(content, &[(Vec2::new(7.0, 0.0), Vec2::new(0.2, 6.0))])?;
    assert_eq!(range.damage("range.shot", BROW)?, [0.0; 0]);
    assert_eq!(
        range.damage("range.blast", CHEST - Vec3::X * 2.0)?,
        [0.0; 0]
    );
    assert_eq!(range.damage("range.blast", CHEST + Vec3::X * 2.0)?, [30.0]);

    range.sim.combat.steer(range.shooter, Vec3::X);
    range.run(120);
    let stopped = range.sim.view().pose(range.shooter).ok_or("no shooter")?;
    assert!(
        stopped.position.distance(Vec3::X * 6.5) < 0.03,
        "{stopped:?}"
    );
    Ok(())
}

fn falling_crate(content: &Content) -> Result {
    let mut range = Range::new(content, &[])?;
    let falling = RigidBodyBuilder::dynamic().translation(Vec3::new(4.0, 0.0, 5.0));
    (range.sim.scene).add_box(falling, Vec3::splat(1.5), Channels::SOLID);
    assert_eq!(range.damage("range.shot", CHEST)?, [20.0]);
    range.run(120);
    assert_eq!(range.damage("range.shot", CHEST)?, [0.0; 0]);
    Ok(())
}

fn upstairs(content: &Content) -> Result {
    const GALLERY: f32 = FLOOR + 3.0;
    // The ground, a gallery over the dummy's head, and a ramp up to one end of it.
    let floors = [
        ([-12.0, 0.0, FLOOR], [12.0, 0.0, FLOOR], 24.0),
        ([4.0, 0.0, GALLERY], [12.0, 0.0, GALLERY], 16.0),
        ([-4.0, 6.0, FLOOR], [4.0, 6.0, GALLERY], 3.0),
    ];
    let mut navigation = Level::builder();
    for (from, to, width) in floors {
        navigation = navigation.ramp(from, to, width);
    }
    let mut scene = PhysicsScene::new(navigation.build()?, content.tag("Hit.Head")?);
    for (from, to, width) in floors {
        scene.add_floor(from.into(), to.into(), width);
    }
    let mut range = Range::of(Simulation::new(content.clone(), scene))?;
    assert_eq!(range.damage("range.shot", CHEST)?, [20.0]);

    let goal = Vec3::new(6.0, 0.0, 3.0);
    range.sim.edit().move_to(range.shooter, goal, 0.0)?;
    range.run(900);
    let arrived = range.sim.view().pose(range.shooter).ok_or("no shooter")?;
    assert!(arrived.position.distance(goal) < 0.1, "{arrived:?}");
    assert_eq!(range.damage("range.shot", CHEST)?, [0.0; 0]);
    Ok(())
}

fn despawn(content: &Content) -> Result {
    let mut range = Range::new(content, &[])?;
    range.run(1);
    let before = range.sim.scene.collider_count();
    range.sim.world.despawn(range.dummy)?;
    range.run(2);
    assert_eq!(range.sim.scene.collider_count(), before - 4);
    Ok(())
}

fn duel(content: &Content) -> Result {
    // The wall is between the two, so they must find their way round it.
    let mut sim = fight(content, &[(Vec2::ZERO, Vec2::new(1.0, 4.0))])?;
    let fighters = [
        sim.spawn("hero.auto", [-5.0, 0.0, 0.0])?,
        sim.spawn("boss", Pose::at([5.0, 0.0, 0.0]).facing(Vec3::NEG_X))?,
    ];
    let mut hurt = [false; 2];
    while fighters.iter().all(|&it| sim.view().is_alive(it)) {
        assert!(sim.combat.now().as_secs() < 300.0, "nobody has won");
        step(&mut sim);
        for event in sim.combat.drain_events() {
            match event.kind {
                EventKind::Hit(_) => hurt[usize::from(event.actor == Some(fighters[1]))] = true,
                EventKind::Fault(fault) => return Err(fault.into()),
                _ => {}
            }
        }
    }
    assert_eq!(hurt, [true; 2]);
    Ok(())
}
