//! One actor, carried into another fight.

use hecs_gas::persist::LoadError;
use hecs_gas::*;

use crate::support::*;

const TRAVELLER: &str = r#"effects: {
        "poison": (duration: 4, period: 1, damage: 2, stacking: (limit: 5), grants: ["A"], looping_cue: "C", on_apply: [Damage(10, "self")]),
        "skin": (duration: Infinite, modifiers: [Add("armor", 3)], abilities: ["gift"],
            triggers: [(on: "B", cooldown: 2, steps: [Heal(1, "self")])]),
        "stance": (duration: Infinite, modifiers: [Add("armor", 100)]),
    },
    abilities: {
        "it": (cooldown: 6, steps: [Apply(effect: "poison", to: "self", stacks: 2), Send("B", "self"), Scope(tags: ["B"], effects: ["stance"])]),
        "gift": (),
    },
    actors: { "me": (abilities: ["it"], effects: ["skin"], on_spawn: [Damage(20, "self")]) }"#;

/// Exports `me` at 30.5 s, and imports it at 7 s into a fight with edited content.
fn travel(from: &str, to: &str) -> (Solo, Result<persist::Imported, LoadError>) {
    let mut home = Solo::new(TRAVELLER);
    home.wait(30.0);
    home.cast("it").wait(0.5);
    assert_eq!((home.get("health"), home.get("armor")), (71.0, 103.0));
    let bytes = home
        .sim
        .combat
        .export(&home.sim.world, &home.sim.scene, home.me)
        .unwrap();

    let mut sim = empty(load(&home.text.replace(from, to)), 5);
    run(&mut sim, 7 * 60);
    let imported = sim
        .combat
        .import(&mut sim.world, &mut sim.scene, &bytes, [2.0, -2.0, 0.0]);
    let me = imported.as_ref().map_or(home.me, |it| it.entity);
    (Solo { sim, me, ..home }, imported)
}

#[test]
fn an_actor_takes_its_effects_and_cooldowns_with_the_time_they_have_left() {
    let (mut f, imported) = travel("gift", "gift");
    assert_eq!(imported.unwrap().ended, []);
    assert_published(&f.sim);
    assert_eq!(
        (
            f.get("health"),
            f.has("A"),
            f.census().cues,
            f.census().grants
        ),
        (71.0, true, 1, 2)
    );
    assert_eq!(f.sim.view().pose(f.me), Some(Pose::at([2.0, -2.0, 0.0])));
    assert_eq!(
        f.sim.view().cooldown(f.me, f.id("it")).unwrap().left,
        Time::from_secs(5.5)
    );
    fresh(&f.sim).load(&f.sim.save()).unwrap();

    let event: TagId = f.id("B");
    for (seconds, health) in [(0.5, 67.0), (1.0, 64.0)] {
        f.wait(seconds);
        f.sim.edit().send(f.me, event).unwrap();
        assert_eq!(
            f.get("health"),
            health,
            "the trigger is ready after a second and a half"
        );
    }
    f.wait(4.0);
    assert_eq!(
        (f.get("health"), f.has("A"), f.census().cues),
        (56.0, false, 0)
    );
    f.cast("it");
}

#[test]
fn an_actor_leaves_behind_its_running_steps_and_what_they_hold() {
    let (f, _) = travel("gift", "gift");
    assert_eq!(
        (f.get("armor"), f.has("B"), f.census().runs),
        (3.0, false, 0)
    );
}

#[test]
fn an_actor_is_carried_over_to_the_content_that_it_meets() {
    let (f, _) = travel(r#""armor", 3"#, r#""armor", 5"#);
    assert_eq!(f.get("armor"), 5.0);
    let (f, imported) = travel("poison", "venom");
    assert_eq!(
        imported.unwrap().ended[0].to_string(),
        "effect `poison` on `me` was removed"
    );
    assert!(!f.has("A"));
    let (f, imported) = travel(r#""me""#, r#""you""#);
    assert_eq!(
        (imported, f.sim.world.len()),
        (Err(LoadError::UnknownActor("me".into())), 0)
    );
}

#[test]
fn an_imported_hero_fights_on_by_its_tree() {
    let mut home = scene(SCENES[0], 1);
    run(&mut home, 200);
    let hero = home.view().entities()[0];
    let bytes = home.combat.export(&home.world, &home.scene, hero).unwrap();
    let mut away = scene(&SCENES[0][1..], 2);
    let boss = away.view().entities()[0];
    away.combat
        .import(&mut away.world, &mut away.scene, &bytes, Pose::default())
        .unwrap();
    assert!(
        run(&mut away, 400)
            .iter()
            .any(|it| it.actor == Some(boss) && matches!(it.kind, EventKind::Hit(_)))
    );
}
