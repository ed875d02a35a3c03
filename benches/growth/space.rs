//! Cases about zones, projectiles and spawns. Each thing has a plot of ground to itself, so that
//! ten times as many is ten times the work.

use hecs_gas::arena::Arena;
use hecs_gas::hecs::Entity;
use hecs_gas::{AbilityId, EffectId, EventKind, Hit, Pose, Simulation, Spawn, Vec3};

use super::{Timing, fight, timed};

const CONTENT: &str = r#"(
    tags: ["Found", "Slowed"],
    attributes: { "health": (max: 100), "armor": 0 },
    vital: "health",
    effects: {
        "slow": (duration: Infinite, grants: ["Slowed"]),
        "curse": (duration: 100, tags: ["Slowed"]),
        "tether": (duration: Infinite, modifiers: [Add("armor", "self.x")]),
    },
    abilities: {
        "dash": (steps: Dash(12, 0.1)),
        "copy": (steps: [Target(Radius(4)), CopyEffects(tags: "Slowed", from: "target")]),
        "corpses": (steps: [Target(Radius(radius: 5, finds: Corpses)), If("is_set(targets)", Cue("Found"))]),
        "zones": (steps: [Target(Radius(radius: 5, finds: Zones)), If("is_set(targets)", Cue("Found"))]),
        "bolts": (steps: [Target(Radius(radius: 5, finds: Projectiles)), If("is_set(targets)", Cue("Found"))]),
    },
    actors: {
        "man": (radius: 0.4, height: 1.8, abilities: ["dash", "copy", "corpses", "zones", "bolts"]),
        "minion": (radius: 0.4, height: 1.8),
    },
    projectiles: { "bolt": (speed: 30) },
    zones: {
        "pool": (params: ["size"], area: Radius("size"), effects: ["slow"]),
        "trap": (area: Radius(0.1), on_enter: Cue("Found")),
        "net": (area: Radius(radius: 1, finds: Projectiles), on_enter: Cue("Found")),
        "mark": (cap: "source.armor"),
    },
)"#;

type Sim = Simulation<Arena>;

/// The middle of a plot, moved `x` along.
fn plot(index: usize, x: f32) -> Vec3 {
    let column = (index % 60) as f32;
    let row = (index / 60) as f32;
    Vec3::new(column * 30.0 + x, row * 30.0, 0.0)
}

fn spawn_on_plots(sim: &mut Sim, name: &str, count: usize, x: f32) -> Vec<Entity> {
    let spawn = |index| sim.spawn(name, plot(index, x)).unwrap();
    (0..count).map(spawn).collect()
}

fn spawn_pool(sim: &mut Sim, at: Vec3, size: f64) {
    let pool = Spawn::new(sim.content().template("pool").unwrap());
    let pool = pool.at(Pose::at(at)).set("size", size);
    sim.edit().spawn(&pool).unwrap();
}

fn spawn_pools(sim: &mut Sim, count: usize) {
    for index in 0..count {
        spawn_pool(sim, plot(index, 0.0), 2.0);
    }
}

fn activate_on_all(sim: &mut Sim, actors: &[Entity], ability: &str) {
    let ability: AbilityId = sim.content().ability(ability).unwrap();
    for &actor in actors {
        sim.edit().activate(actor, ability).unwrap();
    }
}

fn apply_to_all(sim: &mut Sim, actors: &[Entity], effect: &str) {
    let effect: EffectId = sim.content().effect(effect).unwrap();
    for &actor in actors {
        sim.edit().apply(actor, effect).unwrap();
    }
}

fn kill_all(sim: &mut Sim, actors: &[Entity]) {
    for &actor in actors {
        sim.edit().hit(actor, &Hit::damage(100.0)).unwrap();
    }
}

fn run_steps(sim: &mut Sim, steps: usize) {
    for _ in 0..steps {
        sim.step();
    }
}

fn cues(sim: &Sim) -> usize {
    let events = sim.combat.events().iter();
    events
        .filter(|event| matches!(event.kind, EventKind::Cue { .. }))
        .count()
}

fn effects(sim: &Sim) -> usize {
    sim.view().census().effects
}

pub fn spawns_among_zones(size: usize) -> Timing {
    let mut sim = fight(CONTENT);
    spawn_pools(&mut sim, size);
    let timing = timed(&mut sim, |sim| {
        spawn_on_plots(sim, "minion", size, 1.0);
    });
    assert_eq!(effects(&sim), size);
    timing
}

pub fn teleports_among_zones(size: usize) -> Timing {
    let mut sim = fight(CONTENT);
    let actors = spawn_on_plots(&mut sim, "minion", size, 9.0);
    spawn_pools(&mut sim, size);
    let timing = timed(&mut sim, |sim| {
        for (index, &actor) in actors.iter().enumerate() {
            sim.edit().teleport(actor, plot(index, 1.0)).unwrap();
        }
    });
    assert_eq!(effects(&sim), size);
    timing
}

pub fn deaths_among_zones(size: usize) -> Timing {
    let mut sim = fight(CONTENT);
    let actors = spawn_on_plots(&mut sim, "minion", size, 1.0);
    spawn_pools(&mut sim, size);
    let timing = timed(&mut sim, |sim| kill_all(sim, &actors));
    assert_eq!(effects(&sim), 0);
    timing
}

pub fn dashes_among_zones(size: usize) -> Timing {
    let mut sim = fight(CONTENT);
    let actors = spawn_on_plots(&mut sim, "man", size, -6.0);
    spawn_on_plots(&mut sim, "trap", size, 0.0);
    activate_on_all(&mut sim, &actors, "dash");
    let timing = timed(&mut sim, |sim| run_steps(sim, 6));
    assert_eq!(cues(&sim), size);
    timing
}

pub fn copies_among_zones(size: usize) -> Timing {
    let mut sim = fight(CONTENT);
    let cursed = spawn_on_plots(&mut sim, "minion", size, 1.0);
    let actors = spawn_on_plots(&mut sim, "man", size, 4.0);
    spawn_pools(&mut sim, size);
    apply_to_all(&mut sim, &cursed, "curse");
    let timing = timed(&mut sim, |sim| activate_on_all(sim, &actors, "copy"));
    // The curse is copied, and the slow that a pool holds is not.
    assert_eq!(effects(&sim), 3 * size);
    timing
}

pub fn occupants_of_one_zone(size: usize) -> Timing {
    let mut sim = fight(CONTENT);
    spawn_pool(&mut sim, Vec3::ZERO, 5_000.0);
    timed(&mut sim, |sim| {
        let actors = spawn_on_plots(sim, "minion", size, 0.0);
        run_steps(sim, 5);
        assert_eq!(effects(sim), size);
        kill_all(sim, &actors);
    })
}

pub fn catching_zones(size: usize) -> Timing {
    let mut sim = fight(CONTENT);
    spawn_on_plots(&mut sim, "bolt", size, -2.0);
    spawn_on_plots(&mut sim, "net", size, 0.0);
    let timing = timed(&mut sim, |sim| run_steps(sim, 3));
    assert!(timing.has_fault || cues(&sim) == size);
    timing
}

/// Each actor looks once for the thing beside it.
fn searches(mut sim: Sim, size: usize, ability: &str) -> Timing {
    let actors = spawn_on_plots(&mut sim, "man", size, 0.0);
    let timing = timed(&mut sim, |sim| activate_on_all(sim, &actors, ability));
    assert_eq!(cues(&sim), size);
    timing
}

pub fn corpse_searches(size: usize) -> Timing {
    let mut sim = fight(CONTENT);
    let victims = spawn_on_plots(&mut sim, "minion", size, 2.0);
    kill_all(&mut sim, &victims);
    searches(sim, size, "corpses")
}

pub fn zone_searches(size: usize) -> Timing {
    let mut sim = fight(CONTENT);
    spawn_on_plots(&mut sim, "trap", size, 2.0);
    searches(sim, size, "zones")
}

pub fn projectile_searches(size: usize) -> Timing {
    let mut sim = fight(CONTENT);
    spawn_on_plots(&mut sim, "bolt", size, 2.0);
    searches(sim, size, "bolts")
}

pub fn polled_teleports(size: usize) -> Timing {
    let mut sim = fight(CONTENT);
    let actors = spawn_on_plots(&mut sim, "minion", size, 0.0);
    apply_to_all(&mut sim, &actors, "tether");
    let timing = timed(&mut sim, |sim| {
        for (index, &actor) in actors.iter().enumerate() {
            sim.edit().teleport(actor, plot(index, 7.0)).unwrap();
        }
    });
    let armor = sim.content().attribute("armor").unwrap();
    assert_eq!(sim.view().attribute(actors[0], armor), Some(7.0));
    timing
}

pub fn despawns_between_spawns(size: usize) -> Timing {
    let mut sim = fight(CONTENT);
    let actors = spawn_on_plots(&mut sim, "minion", size, 0.0);
    let timing = timed(&mut sim, |sim| {
        for (index, &actor) in actors.iter().enumerate() {
            sim.world.despawn(actor).unwrap();
            sim.spawn("minion", plot(index, 0.0)).unwrap();
        }
    });
    assert_eq!(sim.view().entities().len(), size);
    timing
}

/// One owner spawns `count` marks, of which it may have `cap`.
fn spawn_marks(sim: &mut Sim, count: usize, cap: usize) -> Vec<Entity> {
    let owner = sim.spawn("minion", Vec3::ZERO).unwrap();
    let armor = sim.content().attribute("armor").unwrap();
    sim.edit().set_base(owner, armor, cap as f64).unwrap();
    let mark = Spawn::new(sim.content().template("mark").unwrap()).owner(owner);
    let spawn = |_| sim.edit().spawn(&mark).unwrap();
    (0..count).map(spawn).collect()
}

pub fn spawns_of_one_owner(size: usize) -> Timing {
    let mut sim = fight(CONTENT);
    let timing = timed(&mut sim, |sim| {
        for mark in spawn_marks(sim, size, size) {
            sim.edit().despawn(mark).unwrap();
        }
    });
    assert_eq!(sim.view().census().zones, 0);
    timing
}

pub fn capped_spawns(size: usize) -> Timing {
    let mut sim = fight(CONTENT);
    let timing = timed(&mut sim, |sim| {
        spawn_marks(sim, 2 * size, size);
    });
    assert_eq!(sim.view().census().zones, size);
    timing
}
