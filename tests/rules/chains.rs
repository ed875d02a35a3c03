//! Chains of causes: long ones finish, and those that feed themselves are stopped.

use crate::fight::*;

#[test]
fn a_thousand_barrels_all_explode_at_once() {
    let text = r#"actors: { "barrel": (radius: 0.1, height: 1, attributes: { "max_health": 10 },
        triggers: [(on: "Combat.Died", steps: [Cue("A"), Radial(50, 1.5)])]) }"#;
    let mut f = Fight::within(text, open_ground().size(2100.0, 20.0));
    let barrels: Vec<_> = (0..1000)
        .map(|at| f.spawn("barrel", "blue", 5.0 + at as f32, 0.0))
        .collect();
    let bystander = f.friend(500.0, 1.5);
    f.set_on(bystander, "max_health", 1000.0)
        .set_on(bystander, "health", 1000.0)
        .damage(barrels[0], 50.0);
    assert_eq!(f.whom("cue"), barrels);
    assert_eq!(f.health(bystander), 850.0);
}

#[test]
fn thorns_against_thorns_is_stopped_and_named() {
    let mut f = Fight::new(
        r#"effects: { "thorns": (duration: Infinite,
        triggers: [(on: "Combat.Damaged", steps: [Damage(amount: 0.01, to: "event.attacker", from: "self")])]) }"#,
    );
    let (me, foe) = (f.me, f.foe(3.0, 0.0));
    f.apply("thorns").try_apply(foe, "thorns").unwrap();
    f.hit(foe, Hit::damage(1.0).attacker(me));
    assert!(
        matches!(&f.faults()[..], [fault @ Fault::Loop { .. }] if fault.to_string().contains("thorns"))
    );
    let hits = f.count("hit");
    assert!(hits <= 2 * limits::RECURRENCES + 3);
    f.forget().hit(foe, Hit::damage(1.0).attacker(me));
    assert_eq!(f.count("hit"), hits);
}

#[test]
fn every_kind_of_self_feeding_chain_is_stopped() {
    for more in [
        r#"abilities: { "it": (instancing: PerExecution, steps: [Activate("it")]) }"#,
        r#"abilities: { "it": (on: ["Ping"], instancing: PerExecution, steps: [Send("Ping"), Send("Ping")]) }"#,
        r#"abilities: { "it": (on: [Ended("it")]) }"#,
        &ability(
            r#"Apply("e", "self")"#,
            r#"effects: { "e": (then: ["e"]) }"#,
        ),
        &ability(
            r#"Apply("e", "self")"#,
            r#"effects: { "e": (duration: 9, grants: ["A"], ongoing: "not has(A)") }"#,
        ),
        &ability(
            r#"Spawn("z")"#,
            r#"zones: { "z": (on_spawn: [Spawn("z"), Despawn]) }"#,
        ),
        &ability(r#"Repeat(1e12, [Set("n", 1)])"#, ""),
    ] {
        let mut f = Fight::new(more);
        assert!(!f.cast("it").run_to(0.05).faults().is_empty(), "{more}");
    }
}

#[test]
fn an_endless_loop_that_takes_no_time_yields_until_the_next_step() {
    for body in [r#"Cue("A")"#, r#"Cue("A"), Wait(0)"#] {
        let mut f = Fight::new(&ability(&format!("Loop([{body}])"), ""));
        f.cast("it").sim.step();
        let before = f.count("cue");
        (0..3).for_each(|_| f.sim.step());
        assert_eq!(f.count("cue"), before + 3, "{body}");
    }
}

#[test]
fn retrying_for_ever_ends_once_the_game_lets_it() {
    let mut f = Fight::new(&ability(r#"Loop([If("has(A)", [Break])])"#, ""));
    f.cast("it");
    let running = [false, false, true].map(|is_allowed| {
        if is_allowed {
            f.tag("A");
        }
        f.sim.step();
        f.holds("running(it)")
    });
    assert_eq!(running, [true, true, false]);
}

#[test]
fn triggers_run_first_in_first_out_after_each_step() {
    let mut f = Fight::new(&ability(
        r#"Send("Ping"), Cue("D")"#,
        r#"effects: { "e": (duration: Infinite, triggers: [
        (on: "Ping", steps: [Send("Fire"), Cue("A")]), (on: "Ping", steps: [Cue("B")]), (on: "Fire", steps: [Cue("C")])]) }"#,
    ));
    assert_eq!(f.apply("e").cast("it").marks(), "A@0, B@0, C@0, D@0");
}

#[test]
fn a_death_can_be_traced_back_to_the_activation() {
    let mut f = Fight::new(&ability(
        r#"Wait(0.1), Spawn("bolt")"#,
        r#"effects: { "burn": (duration: 3, period: 1, damage: 60) },
        projectiles: { "bolt": (speed: 10, on_hit: [Apply("burn")]) }"#,
    ));
    f.foe(3.0, 0.0);
    let mut line = vec![f.cast("it").run_to(4.0).event("died")];
    while let Some(cause) = line.last().unwrap().cause {
        line.push(
            f.events()
                .iter()
                .find(|event| event.key == cause)
                .unwrap()
                .clone(),
        );
    }
    let expected = [
        "died",
        "hit 40",
        "applied burn",
        "impact",
        "spawned bolt",
        "activated",
    ];
    assert_eq!(line, expected.map(|start| f.event(start)));
}

#[test]
fn keys_are_unique_and_the_same_in_every_run() {
    let keys = || {
        let mut f = Fight::new(&ability(
            r#"Repeat(5, [Damage("random(1, 2)", "self"), Cue("A"), Send("Ping")])"#,
            "",
        ));
        f.cast("it")
            .cast("it")
            .run_to(1.0)
            .cast("it")
            .events()
            .iter()
            .map(|event| event.key)
            .collect::<Vec<_>>()
    };
    assert_eq!(keys(), keys());
    assert_eq!(
        keys()
            .into_iter()
            .collect::<std::collections::BTreeSet<_>>()
            .len(),
        keys().len()
    );
}

#[test]
fn events_that_nobody_drains_are_counted() {
    let content = load(&ability(r#"Repeat(20, [Cue("A")])"#, ""));
    let mut f = Fight::of(Combat::builder(content).event_capacity(10), open_ground());
    assert!(matches!(
        f.cast("it").faults()[..],
        [Fault::EventsDropped { count: 14, .. }]
    ));
}
