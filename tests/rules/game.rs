//! Living in a game's world: components, attaching, despawning and bad calls.

use crate::fight::*;

struct Sprite;

#[test]
fn the_main_types_can_cross_threads() {
    fn crosses<T: Send + Sync + 'static>() {}
    crosses::<(
        Combat,
        Content,
        Registry,
        Simulation,
        Simulation<arena::Arena>,
    )>();
    crosses::<(
        Event,
        EffectSpec,
        Expression,
        Error,
        ContentError,
        TargetData,
    )>();
}

#[test]
fn components_show_the_state_after_edits_and_steps() {
    let mut f = Fight::new(&ability(
        r#"Wait(1), Apply("e", "self"), Wait(1)"#,
        r#"effects: { "e": (duration: 2, grants: ["Attack.Heavy"], modifiers: [Add("armor", 3)]) }"#,
    ));
    let read = |f: &Fight| {
        let mut query = f
            .sim
            .world
            .query_one::<(&Tags, &Attributes, &Abilities)>(f.me);
        let (tags, attributes, abilities) = query.get().unwrap();
        (
            tags.has(f.id("Attack")),
            attributes.get(f.id("armor")),
            abilities.granted().len(),
            abilities.running().len(),
        )
    };
    assert_eq!(read(&f), (false, 0.0, 0, 0));
    assert_eq!(read(f.cast("it")), (false, 0.0, 1, 1));
    assert_eq!(read(f.run_to(1.0)), (true, 3.0, 1, 1));
    assert_eq!(read(f.run_to(3.0)), (false, 0.0, 1, 0));
    assert_eq!(read(f.apply("e")), (true, 3.0, 1, 0));
}

#[test]
fn a_games_entity_joins_and_leaves_with_its_own_components() {
    let mut f = Fight::new("");
    let entity = f.sim.world.spawn((Sprite,));
    let spawn = Spawn::new(f.id("dummy"))
        .attach_to(entity)
        .attribute(f.id("max_health"), 40.0);
    for _ in 0..2 {
        assert_eq!(f.sim.edit().spawn(&spawn), Ok(entity));
        assert_eq!(f.sim.edit().spawn(&spawn), Err(Error::CannotAttach(entity)));
        assert_eq!(f.damage(entity, 99.0).dealt, 40.0);
        f.sim.edit().detach(entity).unwrap();
        assert_eq!(f.sim.world.entity(entity).unwrap().len(), 1);
    }
}

#[test]
fn a_despawn_by_the_game_releases_everything_by_the_next_step() {
    let mut f = Fight::new(&ability(
        r#"Spawn("aura"), Scope(tags: ["A"], cues: ["B"])"#,
        r#"effects: { "e": (duration: Infinite) },
        zones: { "aura": (area: Radius(5), effects: ["e"], ends_with_owner: true) }"#,
    ));
    f.foe(3.0, 0.0);
    assert_eq!(f.cast("it").view().census().effects, 1);
    f.press("fire");
    f.sim.world.despawn(f.me).unwrap();
    // The newcomer takes the old one's slot in the world, and must not be mistaken for it.
    let newcomer = f.sim.world.spawn((Sprite,));
    f.sim.step();
    let left = f.view().census();
    assert_eq!(
        [
            left.actors,
            left.zones,
            left.effects,
            left.grants,
            left.runs,
            left.cues
        ],
        [1, 0, 0, 0, 0, 0]
    );
    assert_eq!(f.log("ended"), "ended it Despawned@0");
    assert!(f.sim.world.contains(newcomer) && f.sim.scene.pose_of(f.me).is_none());
}

#[test]
fn clearing_the_world_empties_the_fight() {
    let mut f = Fight::new(&ability(
        r#"Loop([Spawn("bolt"), Wait(0.1)])"#,
        r#"projectiles: { "bolt": (speed: 1) }"#,
    ));
    f.cast("it").run_to(1.0).sim.world.clear();
    let newcomer = f.foe(3.0, 0.0);
    assert_eq!(f.run_to(2.0).view().entities(), [newcomer]);
    assert_eq!(f.damage(newcomer, 1.0).dealt, 1.0);
}

#[test]
fn a_bad_call_is_refused_and_changes_nothing() {
    let mut f = Fight::new("");
    let (me, stranger, health, dummy) = (
        f.me,
        f.sim.world.spawn((Sprite,)),
        f.id("health"),
        f.id("dummy"),
    );
    let foreign = load(r#"effects: { "e": () }"#).effect("e").unwrap();
    let mut edit = f.sim.edit();
    assert_eq!(
        edit.hit(stranger, &Hit::damage(1.0)),
        Err(Error::NoSuchActor(stranger))
    );
    assert_eq!(edit.apply(me, foreign), Err(EffectRefusal::Unknown));
    assert!(matches!(
        edit.hit(me, &Hit::damage(f64::NAN)),
        Err(Error::NotFinite(_))
    ));
    assert!(matches!(
        edit.set_base(me, health, f64::INFINITY),
        Err(Error::NotFinite(_))
    ));
    assert!(matches!(
        edit.teleport(me, Vec3::NAN),
        Err(Error::NotFinite(_))
    ));
    assert!(matches!(
        edit.spawn(&Spawn::new(dummy).set("size", 1.0)),
        Err(Error::UnknownValue(_))
    ));
    drop(edit);
    assert_eq!(f.log(""), "");
    assert_eq!(f.damage(me, -5.0).dealt, 0.0);
}

#[test]
fn a_game_with_no_space_plays_by_turns() {
    let content = load(&ability(
        r#"Target(Everyone), Apply("poison")"#,
        r#"effects: { "poison": (duration: 3, period: 1, damage: 4) }"#,
    ));
    let mut sim = Simulation::new(content.clone(), ());
    let [me, foe] = [(); 2].map(|()| sim.spawn("dummy", Pose::default()).unwrap());
    let (it, health) = (
        content.ability("it").unwrap(),
        content.attribute("health").unwrap(),
    );
    sim.edit().grant(me, it).unwrap();
    sim.edit().activate(me, it).unwrap();
    let turns = [(); 4].map(|()| {
        sim.step_by(Time::from_secs(1.0));
        sim.view().attribute(foe, health).unwrap()
    });
    assert_eq!(turns, [96.0, 92.0, 88.0, 88.0]);
}
