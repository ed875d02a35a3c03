//! What a restore does to entities, components and events.

use hecs_gas::hecs::Entity;
use hecs_gas::persist::RestoreError;
use hecs_gas::*;

use crate::support::*;

const SUMMONER: &str = r#"abilities: { "call": (input: "fire", steps: [Spawn("imp"), Wait(0.5), Damage(5, "self")]) },
    actors: { "me": (abilities: ["call"]), "imp": (lifetime: 1) }"#;

fn restore(
    sim: &mut Sim,
    snapshot: &persist::Snapshot,
) -> Result<persist::EntityMap, RestoreError> {
    sim.combat.restore(&mut sim.world, &mut sim.scene, snapshot)
}

#[test]
fn what_was_spawned_since_goes_with_its_body() {
    let mut f = Solo::new(SUMMONER);
    let snapshot = f.sim.combat.snapshot();
    let imp = f.sim.spawn("imp", [3.0, 0.0, 0.0]).unwrap();
    assert!(restore(&mut f.sim, &snapshot).unwrap().is_empty());
    assert!(!f.sim.world.contains(imp));
    assert_eq!(f.sim.scene.pose_of(imp), None);
}

#[test]
fn what_was_despawned_comes_back_under_its_own_id_if_that_is_free() {
    let mut f = Solo::new(SUMMONER);
    let imp = f.sim.spawn("imp", [3.0, 0.0, 0.0]).unwrap();
    let (snapshot, arena) = (f.sim.combat.snapshot(), f.sim.scene.clone());
    f.wait(2.0);
    assert!(restore(&mut f.sim, &snapshot).unwrap().is_empty());
    assert!(f.sim.view().is_alive(imp));

    f.wait(2.0);
    let squatter = f.sim.world.spawn((Scenery(1),));
    assert_eq!(squatter.id(), imp.id());
    f.sim.scene = arena;
    let moved = restore(&mut f.sim, &snapshot).unwrap().get(imp).unwrap();
    assert_eq!(f.sim.view().pose(moved), Some(Pose::at([3.0, 0.0, 0.0])));
    assert_eq!(*f.sim.world.get::<&Scenery>(squatter).unwrap(), Scenery(1));
    assert_published(&f.sim);
}

#[test]
fn the_games_own_entity_is_only_stripped_and_must_be_there_to_restore() {
    let mut f = Solo::new(SUMMONER);
    let (before, own) = (f.sim.combat.snapshot(), f.sim.world.spawn((Scenery(1),)));
    let spawn = Spawn::new(f.id("me")).attach_to(own);
    f.sim.edit().spawn(&spawn).unwrap();
    let after = f.sim.combat.snapshot();

    restore(&mut f.sim, &before).unwrap();
    assert_eq!(f.sim.world.entity(own).unwrap().len(), 1);
    restore(&mut f.sim, &after).unwrap();
    assert_published(&f.sim);

    f.sim.world.despawn(own).unwrap();
    f.wait(1.0);
    let checksum = f.sim.checksum();
    assert_eq!(
        restore(&mut f.sim, &after),
        Err(RestoreError::MissingEntity(own))
    );
    assert_eq!(f.sim.checksum(), checksum);
}

#[test]
fn a_snapshot_of_other_content_is_refused() {
    let (mut f, other) = (
        Solo::new(SUMMONER),
        Solo::new(&SUMMONER.replace("0.5", "0.6")),
    );
    let checksum = f.sim.checksum();
    assert_eq!(
        f.sim.restore(&other.sim.snapshot()),
        Err(RestoreError::OtherContent)
    );
    assert_eq!(
        restore(&mut f.sim, &other.sim.combat.snapshot()),
        Err(RestoreError::OtherContent)
    );
    assert_eq!(f.sim.checksum(), checksum);
}

#[test]
fn the_whole_world_comes_back_with_its_named_components_and_its_next_ids() {
    struct Unnamed;
    let Solo { mut sim, me, .. } = Solo::new(SUMMONER);
    let [kept, lost, freed] = [1, 2, 3].map(|number| sim.world.spawn((Scenery(number),)));
    sim.world.despawn(freed).unwrap();
    let snapshot = sim.snapshot_with(&own_types());
    let spawn_five = |sim: &mut Sim| [(); 5].map(|()| sim.world.spawn((Highlight,)));
    let next: [Entity; 5] = spawn_five(&mut sim);
    sim.world.despawn(lost).unwrap();
    sim.world.insert(me, (Highlight, Unnamed)).unwrap();
    sim.world.insert_one(kept, Scenery(9)).unwrap();

    sim.restore(&snapshot).unwrap();
    assert_eq!(sim.world.len(), 3);
    assert_eq!(
        [kept, lost].map(|it| sim.world.get::<&Scenery>(it).unwrap().0),
        [1, 2]
    );
    assert!(!sim.world.satisfies::<&Highlight>(me) && sim.world.satisfies::<&Unnamed>(me));
    assert_eq!(spawn_five(&mut sim), next);
}

#[test]
fn a_despawn_that_the_fight_has_yet_to_notice_survives_a_snapshot_and_a_save() {
    let mut f = Solo::new(SUMMONER);
    f.cast("call").wait(0.1);
    f.sim.world.despawn(f.me).unwrap();
    let (snapshot, mut loaded) = (f.sim.snapshot(), fresh(&f.sim));
    loaded.load(&f.sim.save()).unwrap();
    let events = f.wait(0.1);
    assert!(events.iter().any(|it| matches!(
        it.kind,
        EventKind::Despawned {
            reason: DespawnReason::Game,
            ..
        }
    )));
    run(&mut loaded, 6);
    assert_same(&f.sim, &loaded, "loaded");
    f.sim.restore(&snapshot).unwrap();
    assert_eq!(f.wait(0.1), events);
}

#[test]
fn queued_input_is_part_of_a_snapshot_and_a_reused_one_is_as_good_as_new() {
    let mut f = Solo::new(SUMMONER);
    let mut snapshot = f.sim.snapshot();
    f.wait(0.2);
    f.sim.combat.press(f.me, f.id("fire"));
    f.sim.snapshot_into(&mut snapshot);
    let events = f.wait(2.0);
    f.sim.restore(&snapshot).unwrap();
    assert_eq!(
        (f.get("health"), f.sim.combat.now()),
        (100.0, snapshot.time())
    );
    assert_eq!(f.wait(2.0), events);
    assert_eq!(f.get("health"), 95.0);
}

#[test]
fn a_restore_keeps_undrained_events_from_before_the_snapshot_and_drops_later_ones() {
    let (mut f, mut twin) = (Solo::new(SUMMONER), Solo::new(SUMMONER));
    let snapshot = f.sim.snapshot();
    f.cast("call");
    f.sim.restore(&snapshot).unwrap();
    assert_eq!(f.wait(0.0), twin.wait(0.0));

    f.cast("call");
    f.sim.restore(&snapshot).unwrap();
    assert_eq!(f.wait(0.0), []);
}

#[test]
fn an_event_keeps_its_key_when_somebody_elses_input_is_corrected() {
    let mut f = Solo::new(SUMMONER);
    let other = f.sim.spawn("me", [5.0, 0.0, 0.0]).unwrap();
    f.cast("call").wait(0.0);
    let (me, snapshot) = (f.me, f.sim.snapshot());
    let mine = |events: Vec<Event>| -> Vec<_> {
        events
            .iter()
            .filter(|it| it.actor == Some(me))
            .map(|it| it.key)
            .collect()
    };
    let guessed = mine(f.wait(0.6));
    f.sim.restore(&snapshot).unwrap();
    f.sim.combat.press(other, f.id("fire"));
    assert!(!guessed.is_empty());
    assert_eq!(mine(f.wait(0.6)), guessed);
}

#[test]
fn a_reused_snapshot_of_a_busier_or_a_quieter_moment_is_exact() {
    let mut sim = scene(SCENES[3], 2);
    let mut snapshot = sim.snapshot();
    for _ in 0..12 {
        run(&mut sim, 45);
        let bytes = sim.save();
        sim.snapshot_into(&mut snapshot);
        run(&mut sim, 30);
        sim.restore(&snapshot).unwrap();
        assert_eq!(sim.save(), bytes);
    }
}

#[test]
fn a_restore_after_clearing_the_world_leaves_alone_an_unrelated_entity_with_the_same_id() {
    for steps_between in [0, 2] {
        let mut f = Solo::new(SUMMONER);
        f.cast("call").wait(0.1);
        let snapshot = f.sim.combat.snapshot();
        let (arena, checksum) = (f.sim.scene.clone(), f.sim.checksum());
        f.sim.world.clear();
        let unrelated = f.sim.world.spawn((Scenery(1),));
        assert_eq!(unrelated, f.me);
        let Simulation {
            combat,
            world,
            scene,
            ..
        } = &f.sim;
        assert_eq!(
            combat.export(world, scene, unrelated),
            Err(Error::NoSuchActor(unrelated))
        );
        run(&mut f.sim, steps_between);

        f.sim.scene = arena;
        let moved = restore(&mut f.sim, &snapshot).unwrap();
        assert_eq!(f.sim.world.entity(unrelated).unwrap().len(), 1);
        assert!(!f.sim.view().is_alive(unrelated));
        assert_eq!(f.sim.checksum(), checksum);
        assert_published(&f.sim);
        f.me = moved.get(f.me).unwrap();
        f.wait(0.5);
        assert_eq!(f.get("health"), 95.0);
    }
}

#[test]
fn a_whole_world_restore_gives_an_actor_nothing_of_an_unrelated_entity_with_its_id() {
    let mut f = Solo::new(SUMMONER);
    f.cast("call").wait(0.1);
    let (snapshot, checksum) = (f.sim.snapshot(), f.sim.checksum());
    f.sim.world.clear();
    assert_eq!(f.sim.world.spawn((Scenery(1),)), f.me);
    f.sim.restore(&snapshot).unwrap();
    assert!(!f.sim.world.satisfies::<&Scenery>(f.me));
    assert_eq!(f.sim.checksum(), checksum);
    assert_published(&f.sim);
}

#[test]
fn a_restore_takes_back_an_entity_that_was_detached_since() {
    let detach: [fn(&mut Solo); 2] = [
        |f| f.sim.edit().detach(f.me).unwrap(),
        |f| assert!(f.sim.world.remove_one::<Combatant>(f.me).is_ok()),
    ];
    for (detach, seconds) in detach
        .into_iter()
        .flat_map(|detach| [(detach, 0.0), (detach, 0.1)])
    {
        let mut f = Solo::new(SUMMONER);
        f.sim.world.insert_one(f.me, Scenery(1)).unwrap();
        let (snapshot, arena) = (f.sim.combat.snapshot(), f.sim.scene.clone());
        detach(&mut f);
        f.wait(seconds);
        f.sim.scene = arena;
        assert!(restore(&mut f.sim, &snapshot).unwrap().is_empty());
        assert!(f.sim.view().is_alive(f.me) && f.sim.world.satisfies::<&Scenery>(f.me));
        assert_published(&f.sim);
    }
}
