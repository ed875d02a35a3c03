//! Several fights in one world, and every way in which a game can take an entity away.

use crate::fight::*;
use hecs_gas::hecs::World;

const CONTENT: &str = r#"
    abilities: { "doom": (on: Granted, steps: [Wait(1), Target(Everyone), Damage(100)]) },
    actors: { "boss": (extends: "dummy", abilities: ["doom"]) }"#;

/// A hero, and a boss that kills everyone else in its fight after a second.
struct Duel {
    combat: Combat,
    hero: Entity,
    boss: Entity,
}

impl Duel {
    fn new(world: &mut World) -> Self {
        let mut combat = Combat::new(load(CONTENT));
        let hero = combat
            .spawn(world, &mut (), "dummy", Pose::default())
            .unwrap();
        let boss = combat
            .spawn(world, &mut (), "boss", Pose::default())
            .unwrap();
        Self { combat, hero, boss }
    }

    fn hero_survives(&mut self, world: &mut World) -> bool {
        self.combat.step_by(world, &mut (), Time::from_secs(2.0));
        self.combat.view(world, &()).is_alive(self.hero)
    }
}

#[test]
fn a_despawn_is_noticed_whatever_the_other_fight_does_meanwhile() {
    for has_met in [false, true] {
        let mut world = World::new();
        let mut first = Duel::new(&mut world);
        let mut second = Combat::new(load(CONTENT));
        if has_met {
            second
                .spawn(&mut world, &mut (), "dummy", Pose::default())
                .unwrap();
            first.combat.step(&mut world, &mut ());
        }
        world.despawn(first.boss).unwrap();
        // It takes the boss's place in the count, and its id.
        let other = second
            .spawn(&mut world, &mut (), "dummy", Pose::default())
            .unwrap();
        assert!(first.hero_survives(&mut world));
        assert!(second.view(&world, &()).is_alive(other));
    }
}

#[test]
fn each_fight_keeps_to_its_own() {
    let mut world = World::new();
    let (mut first, mut second) = (Duel::new(&mut world), Duel::new(&mut world));
    world.despawn(second.boss).unwrap();
    assert!(!first.hero_survives(&mut world));
    assert!(second.hero_survives(&mut world));
    let health = second.combat.content().attribute("health").unwrap();
    let shown = |entity| world.get::<&Attributes>(entity).unwrap().get(health);
    assert_eq!([first.hero, second.hero].map(shown), [0.0, 100.0]);
}

#[test]
fn a_component_that_the_game_removes_and_keeps_is_noticed_too() {
    let mut world = World::new();
    let (mut first, mut second) = (Duel::new(&mut world), Duel::new(&mut world));
    first.combat.step(&mut world, &mut ());
    let kept = world.remove_one::<Combatant>(first.boss).unwrap();
    second
        .combat
        .spawn(&mut world, &mut (), "dummy", Pose::default())
        .unwrap();
    assert!(first.hero_survives(&mut world));
    drop(kept);
    assert!(first.hero_survives(&mut world));
}

#[test]
fn an_entity_that_is_moved_to_another_world_has_left() {
    let mut world = World::new();
    let mut duel = Duel::new(&mut world);
    let mut limbo = World::new();
    limbo.spawn(world.take(duel.boss).unwrap());
    assert!(duel.hero_survives(&mut world));
}

#[test]
fn a_cleared_world_can_hold_a_new_fight_with_the_same_ids() {
    let mut world = World::new();
    let mut old = Duel::new(&mut world);
    let snapshot = old.combat.snapshot();
    world.clear();
    let mut new = Duel::new(&mut world);
    assert_eq!(new.boss, old.boss);
    old.combat.step(&mut world, &mut ());
    assert_eq!(old.combat.view(&world, &()).entities(), []);

    let moved = old.combat.restore(&mut world, &mut (), &snapshot).unwrap();
    assert_eq!((moved.iter().len(), world.len()), (2, 4));
    assert!(!new.hero_survives(&mut world));
}

#[test]
fn restoring_or_loading_one_fight_leaves_the_other_alone() {
    let mut world = World::new();
    let (mut first, mut second) = (Duel::new(&mut world), Duel::new(&mut world));
    let snapshot = first.combat.snapshot();
    let save = first.combat.save(&world, &());
    world.despawn(first.boss).unwrap();
    second
        .combat
        .spawn(&mut world, &mut (), "dummy", Pose::default())
        .unwrap();
    assert!(first.hero_survives(&mut world));

    first
        .combat
        .restore(&mut world, &mut (), &snapshot)
        .unwrap();
    assert!(!first.hero_survives(&mut world));
    first.combat.load(&mut world, &mut (), &save).unwrap();
    assert!(!second.hero_survives(&mut world));
    assert_eq!(second.combat.view(&world, &()).entities().len(), 3);
    assert_eq!(world.len(), 5);
}

#[test]
fn a_new_fight_can_take_over_from_anothers_snapshot() {
    let mut world = World::new();
    let mut duel = Duel::new(&mut world);
    let snapshot = duel.combat.snapshot();
    for _ in 0..2 {
        duel.combat = Combat::new(duel.combat.content().clone());
        let moved = duel.combat.restore(&mut world, &mut (), &snapshot).unwrap();
        assert!(moved.is_empty());
    }
    world.despawn(duel.boss).unwrap();
    assert!(duel.hero_survives(&mut world));
}
