//! A game can learn which limit it reached.

use hecs_gas::hecs::Entity;
use hecs_gas::limits::{self, Limit};
use hecs_gas::persist::LoadError;
use hecs_gas::{
    Combat, Content, EffectRefusal, Error, Fault, Pose, Refusal, Registry, Scene, Simulation,
    Sources, Spawn,
};

use crate::support::{content, faults, repeated};

/// The limits that faults have named since the last call, without repeats.
fn named<S: Scene>(sim: &mut Simulation<S>) -> Vec<Limit> {
    let limit = |fault| match fault {
        Fault::Limit { limit, .. } => Some(limit),
        _ => None,
    };
    let mut limits: Vec<Limit> = faults(sim).into_iter().filter_map(limit).collect();
    limits.dedup();
    limits
}

/// Spawns actors of the template `x`, and drops their events.
fn crowd<S: Scene>(sim: &mut Simulation<S>, count: usize) -> Vec<Entity> {
    let spawn = Spawn::new(sim.content().template("x").unwrap());
    let mut edit = sim.edit();
    let actors = (0..count).map(|_| edit.spawn(&spawn).unwrap()).collect();
    drop(edit);
    sim.combat.clear_events();
    actors
}

/// Has the first of some actors use the ability `a`.
fn after_using(text: &str, actors: usize) -> Simulation {
    let mut sim = Simulation::new(content(text), ());
    let user = crowd(&mut sim, actors)[0];
    let ability = sim.content().ability("a").unwrap();
    assert_eq!(sim.combat.last_limit(), None);
    sim.edit().activate(user, ability).unwrap();
    sim
}

#[test]
fn many_attributes_leave_room_for_fewer_spawns_and_imports() {
    let attributes = repeated(limits::ATTRIBUTES, |index| format!(r#""a{index}": 0,"#));
    let text = format!(r#"(attributes: {{{attributes}}}, actors: {{"x": ()}})"#);
    let mut sim = Simulation::new(content(&text), ());
    let actors = crowd(&mut sim, limits::ATTRIBUTE_CELLS / limits::ATTRIBUTES);
    let exported = sim
        .combat
        .export(&sim.world, &sim.scene, actors[0])
        .unwrap();
    let imported = sim
        .combat
        .import(&mut sim.world, &mut sim.scene, &exported, Pose::default());
    assert!(matches!(imported, Err(LoadError::Limit)));
    assert_eq!(sim.combat.last_limit(), Some(Limit::AttributeCells));
    assert_eq!(sim.spawn("x", Pose::default()), Err(Error::Limit));
    assert_eq!(named(&mut sim), [Limit::AttributeCells]);
}

#[test]
fn a_fight_has_room_for_only_so_many_effects() {
    let content = content(r#"(effects: {"e": (duration: Infinite)}, actors: {"x": ()})"#);
    let effect = content.effect("e").unwrap();
    let mut sim = Simulation::new(Combat::builder(content).event_capacity(0).build(), ());
    let actors = crowd(&mut sim, 10_000);
    let mut edit = sim.edit();
    for &actor in actors.iter().cycle().take(limits::RECORDS) {
        edit.apply(actor, effect).unwrap();
    }
    assert_eq!(edit.last_limit(), Some(Limit::Events));
    assert_eq!(edit.apply(actors[0], effect), Err(EffectRefusal::Limit));
    assert_eq!(edit.last_limit(), Some(Limit::Records));
}

#[test]
fn a_fight_has_room_for_only_so_many_runs() {
    let text = r#"(abilities: {"a": (instancing: PerExecution, steps: Forever)}, actors: {"x": (abilities: ["a"])})"#;
    let mut sim = Simulation::new(content(text), ());
    let ability = sim.content().ability("a").unwrap();
    let actors = crowd(&mut sim, 10_000);
    let mut edit = sim.edit();
    for &actor in actors.iter().cycle().take(limits::RUNS) {
        edit.activate(actor, ability).unwrap();
    }
    assert_eq!(edit.activate(actors[0], ability), Err(Refusal::Limit));
    drop(edit);
    assert_eq!(sim.view().activation_limit(actors[1]), Some(Limit::Runs));
    assert_eq!(named(&mut sim), [Limit::Runs]);
}

#[test]
fn a_remembered_list_has_an_end() {
    let text = r#"(
        abilities: {"a": (vars: {"met": "targets"}, steps: [Target(Everyone(include_self: true)), Remember("met")])},
        actors: {"x": (abilities: ["a"])},
    )"#;
    assert_eq!(named(&mut after_using(text, limits::REMEMBERED)), []);
    assert_eq!(
        named(&mut after_using(text, limits::REMEMBERED + 1)),
        [Limit::Remembered]
    );
}

#[test]
fn a_query_may_measure_only_so_many_pairs() {
    let text = r#"(
        queries: {"q": (around: "point(0, 0, 0)", items: Circle(points: 1000), tests: [Distance(from: "targets")])},
        abilities: {"a": (steps: [Target(Everyone(include_self: true)), Query("q")])},
        actors: {"x": (abilities: ["a"])},
    )"#;
    let contexts = limits::QUERY_PAIRS / 1000;
    assert_eq!(named(&mut after_using(text, contexts)), []);
    assert_eq!(
        named(&mut after_using(text, contexts + 1)),
        [Limit::QueryPairs]
    );
}

#[test]
fn a_registered_step_that_starts_itself_is_stopped() {
    let registry = Registry::new().step("Again", &[], |context| {
        let me = context.call().me().unwrap();
        let mut edit = context.edit();
        let ability = edit.view().grants(me).next().unwrap().ability;
        if edit.activate(me, ability) == Err(Refusal::Limit) {
            assert_eq!(edit.last_limit(), Some(Limit::ExtensionDepth));
        }
    });
    let text = r#"(abilities: {"a": (instancing: PerExecution, steps: Again)}, actors: {"x": (abilities: ["a"])})"#;
    let content = Content::from_sources(&Sources::new().with("a.ron", text), &registry).unwrap();
    let ability = content.ability("a").unwrap();
    let mut sim = Simulation::new(content, ());
    let actor = crowd(&mut sim, 1)[0];
    sim.edit().activate(actor, ability).unwrap();
    assert_eq!(named(&mut sim), [Limit::ExtensionDepth]);
}

#[cfg(feature = "arena")]
mod in_an_arena {
    use hecs_gas::arena::Arena;

    use super::*;

    #[test]
    fn an_actor_knows_of_only_so_many_others() {
        let text = r#"(
            teams: {"red": (), "blue": ()},
            actors: {"x": (team: "red", radius: 0.1, height: 1), "eye": (team: "blue", senses: (sight: (radius: 100)))},
        )"#;
        let mut sim = Simulation::new(content(text), Arena::default());
        let eye = sim.spawn("eye", Pose::default()).unwrap();
        for index in 0..limits::PERCEIVED + 10 {
            sim.spawn("x", [20.0, index as f32 * 0.3 - 40.0, 0.0])
                .unwrap();
        }
        (0..12).for_each(|_| sim.step());
        assert_eq!(sim.view().perceived(eye).count(), limits::PERCEIVED);
        assert_eq!(sim.combat.last_limit(), Some(Limit::Perceived));
    }

    #[test]
    fn only_so_many_debug_shapes_are_kept() {
        let text = r#"(abilities: {"a": (steps: Repeat(1000, Target(Radius(1))))}, actors: {"x": (abilities: ["a"])})"#;
        let mut sim = Simulation::new(content(text), Arena::default());
        let ability = sim.content().ability("a").unwrap();
        let actor = crowd(&mut sim, 1)[0];
        sim.combat.set_debug(true);
        for _ in 0..=limits::DEBUG_SHAPES / 1000 {
            sim.edit().activate(actor, ability).unwrap();
        }
        assert_eq!(sim.combat.debug_shapes().len(), limits::DEBUG_SHAPES);
        assert_eq!(sim.combat.last_limit(), Some(Limit::DebugShapes));
    }
}
