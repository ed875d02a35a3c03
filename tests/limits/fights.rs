use hecs_gas::hecs::Entity;
use hecs_gas::limits::Limit;
use hecs_gas::{
    Combat, EffectRefusal, Error, Fault, Hit, Pose, Refusal, Simulation, Spawn, Time, limits,
};

use crate::support::{confined, content, faults, live_bytes};

/// One actor `x`, with 100 health and the ability `a`.
fn fight(ability: &str, more: &str) -> (Simulation, Entity) {
    let text = format!(
        r#"(tags: ["A"], inputs: ["i"], attributes: {{"health": (max: 100)}}, vital: "health", {more}
        abilities: {{"a": ({ability})}}, actors: {{"x": (abilities: ["a"])}})"#
    );
    let mut sim = Simulation::new(content(&text), ());
    let actor = sim.spawn("x", Pose::default()).unwrap();
    (sim, actor)
}

/// What goes wrong when the ability runs for ten minutes in one step.
fn faults_of(ability: &str, more: &str) -> Vec<Fault> {
    let play = || {
        let (mut sim, actor) = fight(ability, more);
        let ability = sim.content().ability("a").unwrap();
        sim.edit().activate(actor, ability).unwrap();
        let mut found = faults(&mut sim);
        if found.is_empty() {
            sim.step_by(Time::from_secs(600.0));
            found = faults(&mut sim);
        }
        found
    };
    confined(play).0
}

#[track_caller]
fn assert_limit(faults: &[Fault], about: &str, expected: Limit) {
    let is_it = |fault: &Fault| matches!(fault, Fault::Limit { what, limit, .. } if what.contains(about) && *limit == expected);
    assert!(
        faults.iter().any(is_it),
        "{:?}",
        &faults[..faults.len().min(3)]
    );
}

#[test]
fn an_actor_has_room_for_only_so_many_effects_grants_runs_and_tags() {
    let (mut sim, actor) = fight(
        "instancing: PerExecution, steps: Forever",
        r#"effects: {"e": (duration: Infinite)},"#,
    );
    let content = sim.content().clone();
    let (effect, ability, tag) = (
        content.effect("e").unwrap(),
        content.ability("a").unwrap(),
        content.tag("A").unwrap(),
    );
    let mut edit = sim.edit();
    for at in 0..limits::PER_ACTOR {
        assert!(
            edit.apply(actor, effect).is_ok()
                && edit.activate(actor, ability).is_ok()
                && edit.add_tag(actor, tag).is_ok()
        );
        assert!(at == 0 || edit.grant(actor, ability).is_ok());
    }
    assert_eq!(edit.apply(actor, effect), Err(EffectRefusal::Limit));
    assert_eq!(edit.activate(actor, ability), Err(Refusal::Limit));
    assert_eq!(edit.grant(actor, ability), Err(Error::Limit));
    assert_eq!(edit.add_tag(actor, tag), Err(Error::Limit));
    assert_eq!(edit.last_limit(), Some(Limit::PerActor));
    drop(edit);
    assert_eq!(sim.view().can_activate(actor, ability), Err(Refusal::Limit));
    assert_eq!(sim.view().activation_limit(actor), Some(Limit::PerActor));
    let said: Vec<_> = faults(&mut sim).iter().map(Fault::to_string).collect();
    let expected = [
        "lasting effects",
        "running abilities, triggers and hooks",
        "granted abilities",
        "the tags that the game adds",
    ];
    assert_eq!(
        said,
        expected.map(|what| format!("reached the limit on {what} (PER_ACTOR)"))
    );
}

#[test]
fn a_full_fight_refuses_another_spawn() {
    confined(|| {
        let mut sim = Simulation::new(
            Combat::builder(content(r#"(actors: {"x": ()})"#))
                .event_capacity(0)
                .build(),
            (),
        );
        let spawn = Spawn::new(sim.content().template("x").unwrap());
        let mut edit = sim.edit();
        assert!((0..limits::SPAWNS).all(|_| edit.spawn(&spawn).is_ok()));
        assert_eq!(edit.spawn(&spawn), Err(Error::Limit));
        drop(edit);
        assert_eq!(sim.world.len() as usize, limits::SPAWNS);
        assert_eq!(sim.combat.last_limit(), Some(Limit::Spawns));
    });
}

#[test]
fn a_huge_loop_runs_out_of_work() {
    assert_limit(
        &faults_of(
            r#"steps: Repeat(1e15, Repeat(1e15, If("time < 0", End)))"#,
            "",
        ),
        "work",
        Limit::ChainWork,
    );
}

#[test]
fn spawns_that_breed_at_once_run_out_of_work() {
    let zone = r#"zones: {"z": (on_spawn: [Spawn("z"), Spawn("z")])},"#;
    assert_limit(
        &faults_of(r#"steps: Spawn("z")"#, zone),
        "work",
        Limit::ChainWork,
    );
}

#[test]
fn looking_at_a_crowd_counts_as_work() {
    let steps = r#"steps: Repeat(1e15, [Spawn("x"), Target(Everyone)])"#;
    assert_limit(&faults_of(steps, ""), "work", Limit::ChainWork);
}

#[test]
fn adding_up_a_list_counts_as_work() {
    let steps = |amount: &str| {
        format!(
            r#"steps: [Repeat(500, Remember("places", "point(1, 0, 0)")), Repeat(2000, Set("total", "{amount}"))]"#
        )
    };
    assert!(faults_of(&steps("count(places)"), "").is_empty());
    assert_limit(
        &faults_of(&steps("sum(places, item.x)"), ""),
        "work",
        Limit::ChainWork,
    );
}

#[test]
fn a_step_of_any_length_ends() {
    confined(|| {
        let (mut sim, actor) = fight(
            "",
            r#"effects: {"e": (duration: Infinite, period: 0.001)},"#,
        );
        let effect = sim.content().effect("e").unwrap();
        sim.edit().apply(actor, effect).unwrap();
        sim.step_by(Time::MAX);
        assert_limit(&faults(&mut sim), "one step", Limit::StepWork);
        assert!(sim.combat.now() < Time::from_secs(1e5));
    });
}

#[test]
fn a_trigger_that_feeds_itself_is_stopped_and_named() {
    let found = faults_of(
        r#"steps: Send("A"), triggers: [(on: "A", steps: Send("A"))]"#,
        "",
    );
    assert!(
        matches!(&found[..], [fault @ Fault::Loop { .. }] if fault.to_string().contains("ability `a`")),
        "{found:?}"
    );
}

#[test]
fn a_query_that_computes_too_many_items_finds_nothing_and_says_so() {
    let query =
        r#"queries: {"q": (around: "point(0, 0, 0)", items: Grid(radius: "health * 1e6"))},"#;
    assert_limit(
        &faults_of(r#"steps: Query("q")"#, query),
        "query",
        Limit::QueryItems,
    );
}

#[test]
fn undrained_events_stop_growing_and_the_loss_is_announced() {
    let content =
        content(r#"(attributes: {"health": (max: 100)}, vital: "health", actors: {"x": ()})"#);
    let mut sim = Simulation::new(Combat::builder(content).event_capacity(100).build(), ());
    let actor = sim.spawn("x", Pose::default()).unwrap();
    let mut flood = || {
        (0..5_000).for_each(|_| _ = sim.edit().hit(actor, &Hit::damage(0.0)).unwrap());
        live_bytes()
    };
    assert_eq!(flood(), flood());
    assert!(matches!(
        faults(&mut sim)[..],
        [Fault::EventsDropped { count: 9_901, .. }]
    ));
    assert_eq!(sim.combat.drain_events().len(), 0);
}

#[test]
fn input_with_no_step_stops_growing_and_the_loss_is_announced() {
    let (mut sim, actor) = fight("", "");
    (0..=limits::QUEUED_INPUTS).for_each(|_| sim.combat.aim(actor, [1.0, 0.0, 0.0]));
    let full = live_bytes();
    (0..limits::QUEUED_INPUTS).for_each(|_| sim.combat.confirm_aim(actor));
    assert_eq!(live_bytes(), full);
    sim.step();
    assert_limit(&faults(&mut sim), "input", Limit::QueuedInputs);
}
