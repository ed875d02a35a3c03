//! The boss's throw, and its projectile.

use hecs_gas::arena::Arena;
use hecs_gas::hecs::Entity;
use hecs_gas::{Content, Projectile, Registry, Simulation, Sources, Vec3};

use crate::support::{Bout, assert_near};

/// When the throw's window closes.
const RELEASE: f64 = 0.8;

fn throwing(mut bout: Bout, hero_at: [f32; 2]) -> (Bout, Entity, Entity) {
    let (boss, hero) = bout.tame_pair(hero_at);
    bout.activate(boss, "boss.throw", hero).unwrap();
    (bout, boss, hero)
}

fn velocity(sim: &Simulation<Arena>) -> Option<Vec3> {
    sim.world
        .query::<&Projectile>()
        .iter()
        .next()
        .map(Projectile::velocity)
}

fn explosions(bout: &Bout) -> Vec<(&str, f64)> {
    let cues = bout
        .events("cue")
        .filter(|cue| cue.text("tag") == Some("Cue.Duel.Explosion"));
    cues.map(|cue| (cue.text("phase").unwrap(), cue.time().as_secs()))
        .collect()
}

#[test]
fn it_throws_by_chance_and_only_between_melee_range_and_throwing_range() {
    let throws_from = |distance| {
        let throws = |&seed: &u64| {
            let mut bout = Bout::new(seed, Arena::builder());
            let (boss, _) = bout.pair([distance, 0.0]);
            bout.set(boss, "speed", 0.0);
            bout.run(1.5);
            !bout.uses("boss.throw").is_empty()
        };
        (0..100).filter(throws).count()
    };
    // The two bodies take up 1.2 m of each distance.
    assert_eq!([2.69, 10.21].map(throws_from), [0, 0]);
    for count in [2.71, 10.19].map(throws_from) {
        assert!((35..=65).contains(&count), "{count} of 100 threw");
    }
}

#[test]
fn it_neither_moves_nor_strikes_during_the_throw() {
    let mut bout = Bout::open();
    let (boss, hero) = bout.pair([10.0, 0.0]);
    bout.set(boss, "speed", 0.1);
    bout.run_until(|bout| bout.is_running(boss, "boss.throw"));
    let (began, place) = (bout.seconds(), bout.place(boss));
    bout.put(hero, [place.x + 2.0, place.y]);
    bout.combat.steer(boss, Vec3::Y);
    bout.run(1.15);
    assert!(
        bout.is_running(boss, "boss.throw"),
        "the throw of {began} s was cut short"
    );
    assert_eq!(
        (
            bout.place(boss),
            bout.times("ability_activated", "actor", "boss").len()
        ),
        (place, 1)
    );
}

#[test]
fn as_the_window_closes_the_projectile_leaves_at_8_toward_where_the_player_then_is() {
    let (mut bout, _, hero) = throwing(Bout::open(), [6.0, 0.0]);
    bout.run(RELEASE - 0.001);
    assert_eq!(velocity(&bout), None);
    bout.put(hero, [0.0, -6.0]);
    bout.run(0.001);
    bout.put(hero, [6.0, 0.0]);
    bout.run(1.0);
    assert_eq!(velocity(&bout), Some(Vec3::NEG_Y * 8.0));
    assert_eq!(bout.times("window_closed", "name", "aim"), [RELEASE]);
    assert_eq!(bout.times("cue", "tag", "Cue.Duel.Launch"), [RELEASE]);
}

#[test]
fn the_projectile_never_flies_faster_than_85() {
    let hurried = include_str!("../../abilities/duel.ron").replace(" speed: 8,", " speed: 200,");
    let sources = Sources::new()
        .with("core.ron", include_str!("../../abilities/core.ron"))
        .with("duel.ron", hurried);
    let content = Content::from_sources(&sources, &Registry::new()).unwrap();
    let mut sim = Simulation::new(content, Arena::builder().build().unwrap());
    sim.spawn("boss.boulder", Vec3::ZERO).unwrap();
    assert_near(velocity(&sim).unwrap().length(), 85.0, 1e-4);
}

#[test]
fn an_interrupted_throw_releases_nothing() {
    let (mut bout, boss, _) = throwing(Bout::open(), [6.0, 0.0]);
    bout.run(RELEASE - 0.001);
    bout.damage(boss, 20.0);
    bout.run(6.0);
    assert!(bout.times("spawned", "template", "boss.boulder").is_empty());
    assert_eq!(bout.events("cue").count(), 0);
}

#[test]
fn it_passes_its_thrower_and_explodes_once_on_the_player_with_a_cue_of_three_seconds() {
    let (mut bout, ..) = throwing(Bout::open(), [4.7, 0.0]);
    bout.run(10.0);
    assert_eq!(
        (bout.wounds("hero"), bout.wounds("boss")),
        (vec![10.0], vec![])
    );
    let [("added", from), ("removed", until)] = explosions(&bout)[..] else {
        panic!("{:?}", explosions(&bout))
    };
    assert_near(from, RELEASE + 0.5, 1e-3);
    assert_near(until - from, 3.0, 1e-9);
    assert_eq!(bout.view().census().projectiles, 0);
}

#[test]
fn it_explodes_on_a_wall() {
    let (mut bout, ..) = throwing(
        Bout::new(1, Arena::builder().pillar([5.3, 0.0], 1.0)),
        [9.0, 0.0],
    );
    bout.run(2.0);
    let [("added", time)] = explosions(&bout)[..] else {
        panic!("{:?}", explosions(&bout))
    };
    assert_near(time, RELEASE + 0.5, 1e-3);
    assert!(bout.wounds("hero").is_empty());
}

#[test]
fn after_four_seconds_it_explodes_for_a_full_10_within_2_metres() {
    let (mut bout, _, hero) = throwing(Bout::open(), [6.0, 0.0]);
    bout.run(RELEASE);
    // A blast is measured to the nearest point of a body, whose radius is 0.4.
    bout.put(hero, [32.0, 0.8]);
    bout.add("edge", "character", [32.0, -2.39]);
    bout.add("beyond", "character", [32.0, 2.41]);
    bout.run(10.0);
    assert_eq!(
        explosions(&bout),
        [("added", RELEASE + 4.0), ("removed", RELEASE + 7.0)]
    );
    assert_eq!(
        ["hero", "edge", "beyond"].map(|name| bout.wounds(name)),
        [vec![10.0], vec![10.0], vec![]]
    );
}
