//! Steps, tasks, functions and target actors that a game registers.

use hecs_gas::extend::{Context, Progress, Task};

use crate::fight::*;

struct Weight(f64);
struct Aborted;

/// Hurts its actor once a second, a number of times.
struct Bleed;

impl Task for Bleed {
    type State = u32;

    fn start(&self, context: &mut Context<'_>) -> u32 {
        context.call().number(0) as u32
    }

    fn poll(&self, left: &mut u32, context: &mut Context<'_>) -> Progress {
        let me = context.call().me().unwrap();
        if *left == 0 || context.edit().hit(me, &Hit::damage(1.0)).is_err() {
            return Progress::Failed;
        }
        *left -= 1;
        if *left == 0 {
            Progress::Done
        } else {
            Progress::Sleep(Time::from_secs(1.0))
        }
    }

    fn abort(&self, _: u32, context: &mut Context<'_>) {
        let me = context.call().me().unwrap();
        context.world_mut().insert_one(me, Aborted).unwrap();
    }
}

fn registry() -> Registry {
    Registry::new()
        .task("Bleed", &[("times", Type::Number)], Bleed)
        .function("weight", &[("of", Type::Actor)], Type::Number, |call| {
            let weight = call
                .actor(0)
                .and_then(|actor| call.world().get::<&Weight>(actor).ok());
            weight.map_or(f64::NAN, |weight| weight.0)
        })
        .step(
            "Smite",
            &[("who", Type::Actor), ("force", Type::Number)],
            |context| {
                let (who, force) = (context.call().actor(0).unwrap(), context.call().number(1));
                context.edit().hit(who, &Hit::damage(force)).unwrap();
                context.set_targets(TargetData::from_iter([Target::Actor(who)]));
            },
        )
        .step("Vanish", &[], |context| {
            let me = context.call().me().unwrap();
            context.world_mut().despawn(me).unwrap();
        })
        .target_actor("Newest", &[], |call, found| {
            found.extend(call.view().entities().into_iter().rev().map(Target::Actor))
        })
}

fn extended(steps: &str, more: &str) -> Fight {
    let content =
        try_load(&ability(steps, more), &registry()).unwrap_or_else(|error| panic!("{error}"));
    Fight::of(Combat::builder(content), open_ground())
}

#[test]
fn a_step_takes_arguments_and_what_it_sets_off_runs_before_the_next() {
    let mut f = extended(
        r#"Smite(force: "2 * attack", who: "self"), Heal(5)"#,
        r#"effects: { "e": (duration: 9, triggers: [(on: "Combat.Damaged", steps: [Cue("A")])]) }"#,
    );
    assert_eq!(
        f.apply("e").cast("it").log("hit|cue|healed"),
        "hit 20@0, cue A@0, healed 5@0"
    );
}

#[test]
fn arguments_are_checked_at_load() {
    for (steps, words) in [
        (r#"Smite(who: "self")"#, "force"),
        (r#"Smite("1", 1)"#, "actor"),
        ("Bled(1)", "Bleed"),
    ] {
        let error = try_load(&ability(steps, ""), &registry())
            .unwrap_err()
            .to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_task_sleeps_finishes_fails_and_is_aborted() {
    for (steps, log, is_aborted) in [
        (
            "Bleed(3)",
            "hit 1@0, hit 1@1, hit 1@2, ended it Completed@2",
            false,
        ),
        ("Bleed(0)", "ended it Failed@0", false),
        (
            "Race([Bleed(9), Wait(1.5)])",
            "hit 1@0, hit 1@1, ended it Completed@1.5",
            true,
        ),
    ] {
        let mut f = extended(steps, "");
        assert_eq!(f.cast("it").run_to(5.0).log("hit|ended"), log);
        assert_eq!(f.sim.world.satisfies::<&Aborted>(f.me), is_aborted);
    }
}

#[test]
fn a_task_that_kills_its_own_actor_ends_once() {
    let mut f = extended("Bleed(9)", "");
    assert_eq!(
        f.set("health", 2.0).cast("it").run_to(5.0).log("ended"),
        "ended it Died@1"
    );
    assert!(f.sim.world.satisfies::<&Aborted>(f.me));
    assert_eq!(f.view().census().tasks, 0);
}

#[test]
fn a_live_value_follows_a_games_component() {
    let mut f = extended(
        "",
        r#"effects: { "e": (duration: Infinite, modifiers: [Add("armor", "weight(self)")]) }"#,
    );
    f.sim.world.insert_one(f.me, Weight(3.0)).unwrap();
    assert_eq!(f.apply("e").get("armor"), 3.0);
    f.sim.world.insert_one(f.me, Weight(8.0)).unwrap();
    f.sim.step();
    assert_eq!(f.get("armor"), 8.0);
}

#[test]
fn a_function_that_gives_no_number_is_reported() {
    let mut f = extended(r#"Damage("weight(self)", "self")"#, "");
    assert_eq!(f.cast("it").get("health"), 100.0);
    assert!(matches!(f.faults()[..], [Fault::NotFinite { .. }]));
}

#[test]
fn a_target_actor_keeps_its_order_and_takes_the_usual_filters() {
    let mut f = extended("Target(Newest(teams: Hostile, limit: 2)), Damage(1)", "");
    let actors = [
        f.foe(2.0, 0.0),
        f.foe(4.0, 0.0),
        f.foe(6.0, 0.0),
        f.friend(8.0, 0.0),
    ];
    assert_eq!(f.cast("it").whom("hit"), [actors[2], actors[1]]);
}

#[test]
fn a_step_may_despawn_its_own_entity_from_the_world() {
    let mut f = extended(
        r#"Vanish, Damage(1, "self"), Teleport("point(1, 0, 0)"), Wait(1)"#,
        "",
    );
    assert_eq!(
        f.cast("it").run_to(2.0).log("ended"),
        "ended it Despawned@0"
    );
    assert_eq!(f.view().census().actors, 0);
}
