//! A warm step allocates nothing, and an actor is small. The allocator counts for each thread.

#![cfg(feature = "arena")]

#[allow(dead_code, reason = "only some of the workloads are used here")]
#[path = "../../benches/workloads/mod.rs"]
mod workloads;

use allocation_counter::measure;
use hecs_gas::arena::Arena;
use hecs_gas::{Content, Pose, Simulation, Spawn};
use workloads::battle::Battle;
use workloads::effects::Effects;
use workloads::trees::Trees;

fn allocations_once_warm(warm: usize, counted: usize, mut step: impl FnMut()) -> u64 {
    (0..warm).for_each(|_| step());
    measure(|| (0..counted).for_each(|_| step())).count_total
}

#[test]
fn effects_that_tick_expire_and_are_applied_again_allocate_nothing() {
    let mut effects = Effects::new(300, true);
    assert_eq!(allocations_once_warm(1_500, 720, || effects.step()), 0);
}

#[test]
fn trees_allocate_nothing() {
    let mut trees = Trees::new(300);
    assert_eq!(allocations_once_warm(1_200, 600, || trees.step()), 0);
}

/// The battle's own units, with sight, trees, montages, sweeps, arrows and blasts. They stand on
/// open ground, since path finding is exempt, and cannot die, so that the fight never cools.
#[test]
fn a_fight_allocates_nothing() {
    let content =
        Content::from_ron(include_str!("../../benches/workloads/content/battle.ron")).unwrap();
    let mut sim = Simulation::new(content.clone(), Arena::default());
    for (team, side) in [("red", -1.0), ("blue", 1.0)] {
        for (rank, kind) in ["soldier", "archer", "soldier", "mage", "soldier"]
            .into_iter()
            .enumerate()
        {
            let spawn = Spawn::new(content.template(kind).unwrap())
                .team(content.team(team).unwrap())
                .attribute(content.attribute("max_health").unwrap(), 1e9)
                .at(Pose::at([side * 3.0, rank as f32 * 1.5, 0.0]).facing([-side, 0.0, 0.0]));
            sim.edit().spawn(&spawn).unwrap();
        }
    }
    let mut hits = 0;
    let allocations = allocations_once_warm(12_000, 1_200, || {
        sim.step();
        hits += sim
            .combat
            .drain_events()
            .filter(|event| matches!(event.kind, hecs_gas::EventKind::Hit(_)))
            .count();
    });
    assert!(hits > 2_000, "only {hits} hits");
    assert_eq!(allocations, 0);
}

/// A guard against growth. Run it with `--nocapture` for the figures in docs/performance.md.
#[test]
fn a_battle_actor_takes_a_few_kilobytes() {
    const ACTORS: i64 = 480;
    let (mut battle, mut snapshot) = (None, None);
    let all = measure(|| battle = Some(Battle::new(ACTORS as usize))).bytes_current / ACTORS;
    let state = measure(|| snapshot = battle.as_ref().map(|it| it.sim.combat.snapshot()))
        .bytes_current
        / ACTORS;
    println!(
        "each battle actor: {state} bytes of state, {all} with the world, the arena, buffers and spare room"
    );
    assert!((500..5_000).contains(&state) && (state..12_000).contains(&all));
}

/// Runners dash, turn and teleport to and fro through pools, nets and shots, with auras on.
#[test]
fn crossings_teleports_and_zones_allocate_nothing() {
    let text = r#"(
        tags: ["Met", "Slowed"],
        effects: {
            "slow": (duration: Infinite, grants: ["Slowed"], requires: "self.y < 20"),
        },
        abilities: { "run": (on: Granted, steps: [Spawn("fan"), Loop([
            Spawn(what: "bolt", at: "self + point(9, 3, 0)", toward: "self + point(9, 0, 0)"),
            Dash(20, 0.1, "point(1, 0, 0)"), Turn("self - point(1, 0, 0)"),
            Teleport("self.home"), Turn("self + point(1, 0, 0)"),
        ])]) },
        actors: { "runner": (radius: 0.4, turn_rate: 2000, abilities: ["run"]) },
        projectiles: { "bolt": (speed: 66, radius: 0.3, lifetime: 0.2, include_self: true, on_hit: Cue("Met")) },
        zones: {
            "fan": (area: Box(length: 5, width: 0.1), follows_owner: true, on_enter: Cue("Met")),
            "pool": (area: Radius(0.3), effects: ["slow"], linger: 0.05, on_enter: Cue("Met")),
            "net": (area: Radius(radius: 0.5, finds: Projectiles), on_enter: Cue("Met")),
        },
    )"#;
    let mut sim = Simulation::new(Content::from_ron(text).unwrap(), Arena::default());
    for lane in 0..20 {
        let y = lane as f32 * 2.0;
        sim.spawn("runner", [0.0, y, 0.0]).unwrap();
        sim.spawn("pool", [4.9, y, 0.0]).unwrap();
        sim.spawn("net", [9.0, y + 1.0, 0.0]).unwrap();
    }
    let mut events = 0;
    let allocations = allocations_once_warm(1_500, 300, || {
        sim.step();
        events += sim.combat.drain_events().count();
    });
    assert!(events > 10_000);
    assert_eq!(allocations, 0);
}

#[test]
fn attributes_that_an_actor_never_uses_cost_it_next_to_nothing() {
    const ACTORS: i64 = 200;
    let bytes_an_actor = |declared: usize| {
        let attributes: String = (0..declared)
            .map(|number| format!(r#""a{number}": 3,"#))
            .collect();
        let text = format!(r#"(attributes: {{ {attributes} }}, actors: {{ "unit": () }})"#);
        let mut sim = hecs_gas::Simulation::new(hecs_gas::Content::from_ron(&text).unwrap(), ());
        let spawn_all = || (0..ACTORS).for_each(|_| _ = sim.spawn("unit", [0.0; 3]).unwrap());
        measure(spawn_all).bytes_current / ACTORS
    };
    assert!(bytes_an_actor(1_000) <= bytes_an_actor(6));
}

#[test]
fn an_event_is_small_enough_to_move_without_a_call() {
    assert!(size_of::<hecs_gas::Event>() <= 128);
}
