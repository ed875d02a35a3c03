//! What is `renamed_from` an old name goes on, through a reload, a save and both forms of export.

use hecs_gas::persist::ExportedActor;
use hecs_gas::*;

use crate::support::*;

const OLD: &str = r#"(
    inputs: ["fire", "alt"], keys: { "fury": Number }, vital: "hp",
    attributes: { "hp": (max: 100), "strength": 10, "speed": 5 },
    teams: { "us": () },
    effects: {
        "affix": (duration: Infinite, params: ["roll"], modifiers: [Add("strength", "roll")]),
        "rare_affix": (extends: "affix"),
        "burn": (duration: 9, period: 1, damage: "value(heat)"),
    },
    montages: { "swing": (length: 2) },
    abilities: {
        "cleave": (cooldown: 8, memory: { "uses": 0 }, values: { "heat": 3 },
            steps: [Set("uses", "uses + 1"), Set("owed", 7), Apply("burn", "self"), Montage("swing"), Damage("owed", "self")]),
        "potion": (cooldown: (seconds: 30, group: "drinks")),
    },
    trees: { "brain": [Activate("cleave"), Wait(100)] },
    actors: { "knight": (team: "us", vars: { "title": 1 }, abilities: ["cleave"], tree: "brain") },
)"#;

const NEW: &str = r#"(
    inputs: ["fire", "second"], keys: { "rage": Number }, vital: "life",
    attributes: { "life": (max: 100, renamed_from: "hp"), "might": (default: 10, renamed_from: ["str", "strength"]), "mana": 50, "speed": 5 },
    teams: { "heroes": (renamed_from: "us") },
    effects: {
        "of_the_bear": (renamed_from: "affix", duration: Infinite, params: ["bonus"],
            vars_renamed_from: { "bonus": "roll" }, modifiers: [Add("might", "bonus")]),
        "rare_affix": (extends: "of_the_bear"),
        "burn": (duration: 9, period: 1, damage: "value(warmth)"),
    },
    montages: { "sweep": (length: 2, renamed_from: "swing") },
    abilities: {
        "hew": (renamed_from: "cleave", cooldown: 8, memory: { "count": 0 }, values: { "warmth": 50 },
            vars_renamed_from: { "count": "uses", "debt": "owed", "warmth": "heat" },
            steps: [Set("count", "count + 1"), Set("debt", 1), Apply("burn", "self"), Montage("sweep"), Damage("debt", "self")]),
        "potion": (cooldown: (seconds: 30, group: "flasks")),
    },
    trees: { "mind": [Activate("hew"), Wait(100)] },
    actors: { "paladin": (renamed_from: "knight", team: "heroes", vars: { "rank": 1 }, vars_renamed_from: { "rank": "title" },
        abilities: ["hew"], tree: "mind") },
    renamed_from: (inputs: { "second": "alt" }, keys: { "rage": "fury" }, trees: { "mind": "brain" }, cooldowns: { "flasks": "drinks" }),
)"#;

/// Half a second into a swing, with gear, a potion drunk and a key set.
fn knight() -> (Sim, hecs::Entity) {
    let content = load(OLD);
    let mut sim = empty(content.clone(), 1);
    let mut edit = sim.edit();
    let spawn = Spawn::new(content.template("knight").unwrap()).set("title", 4.0);
    let me = edit.spawn(&spawn).unwrap();
    for (name, roll) in [("affix", 5.0), ("rare_affix", 20.0)] {
        let spec = EffectSpec::new(content.effect(name).unwrap()).set("roll", roll);
        edit.apply_spec(me, &spec).unwrap();
    }
    let potion = content.ability("potion").unwrap();
    edit.grant(me, Grant::new(potion).input(content.input("alt").unwrap()))
        .unwrap();
    edit.activate(me, potion).unwrap();
    edit.set_key(me, content.key("fury").unwrap(), 9.0).unwrap();
    edit.set_base(me, content.attribute("strength").unwrap(), 12.0)
        .unwrap();
    drop(edit);
    run(&mut sim, 30);
    (sim, me)
}

fn readable(sim: &Sim, me: hecs::Entity) -> ExportedActor {
    sim.combat
        .export_readable(&sim.world, &sim.scene, me)
        .unwrap()
}

fn assert_whole(sim: &Sim, me: hecs::Entity) {
    let actor = readable(sim, me);
    assert_eq!(
        (&*actor.template, actor.team.as_deref()),
        ("paladin", Some("heroes"))
    );
    assert_eq!(actor.attributes["might"].value, Some(37.0));
    assert_eq!(actor.variables["rank"], 4.0.into());
    assert_eq!(actor.blackboard["rage"], 9.0.into());
    assert_eq!(actor.effects[0].variables["(value warmth)"], 3.0.into());
    assert_eq!(actor.abilities.len(), 2);
    assert_eq!(actor.abilities[0].memory["count"], 1.0.into());
    assert_eq!(actor.abilities[1].input.as_deref(), Some("second"));
    let cooldowns = actor.cooldowns.iter().map(|it| (&*it.name, it.left));
    assert_eq!(Vec::from_iter(cooldowns), [("hew", 7.5), ("flasks", 29.5)]);
}

#[test]
fn a_reload_and_a_save_follow_every_rename_in_the_middle_of_a_swing() {
    for is_reload in [true, false] {
        let (mut sim, mut me) = knight();
        let carried = if is_reload {
            sim.reload(load(NEW))
        } else {
            let bytes = std::mem::replace(&mut sim, empty(load(NEW), 2)).save();
            sim.load(&bytes).unwrap()
        };
        me = carried.entities.get(me).unwrap_or(me);
        assert_eq!(carried.ended, []);
        assert_whole(&sim, me);
        // Two ticks of the old heat, and the debt that the old steps had set.
        run(&mut sim, 100);
        assert_eq!(
            readable(&sim, me).attributes["life"].base,
            100.0 - 6.0 - 7.0
        );
    }
}

#[test]
fn both_forms_of_export_follow_every_rename() {
    let (home, me) = knight();
    let bytes = home.combat.export(&home.world, &home.scene, me).unwrap();
    let mut sim = empty(load(NEW), 2);
    let (combat, world, scene) = (&mut sim.combat, &mut sim.world, &mut sim.scene);
    let arrivals = [
        combat.import(world, scene, &bytes, Pose::default()),
        combat.import_readable(world, scene, &readable(&home, me), Pose::default()),
    ];
    for imported in arrivals.map(Result::unwrap) {
        assert_eq!(imported.ended, []);
        assert_whole(&sim, imported.entity);
    }
}

#[test]
fn a_reload_maps_old_ids_to_new() {
    let (old, new) = (
        load(OLD),
        load(&NEW.replace(r#", renamed_from: "swing""#, "")),
    );
    let ids = empty(old.clone(), 1).reload(new.clone()).ids;
    for (was, is) in [("speed", "speed"), ("strength", "might"), ("hp", "life")] {
        assert_eq!(ids.get(old.attribute(was).unwrap()), new.attribute(is).ok());
    }
    assert_ne!(old.attribute("speed"), new.attribute("speed"));
    assert_eq!(ids.get(old.tree("brain").unwrap()), new.tree("mind").ok());
    assert_eq!(ids.get(old.montage("swing").unwrap()), None);
    assert_eq!(
        ids.get(new.attribute("speed").unwrap()),
        None,
        "it is beyond the old ids"
    );
}

#[test]
fn where_two_become_one_the_one_that_kept_its_name_wins_and_the_other_is_listed() {
    let old =
        load(r#"(attributes: { "a": 1, "b": 2 }, actors: { "me": (vars: { "x": 3, "y": 4 }) })"#);
    let new = load(
        r#"(attributes: { "a": (default: 1, renamed_from: "b") },
        actors: { "me": (vars: { "y": 0 }, vars_renamed_from: { "y": "x" }) })"#,
    );
    let mut sim = empty(old.clone(), 1);
    let spawn = Spawn::new(old.template("me").unwrap());
    let spawn = spawn
        .attribute(old.attribute("a").unwrap(), 10.0)
        .attribute(old.attribute("b").unwrap(), 20.0);
    let me = sim.edit().spawn(&spawn).unwrap();
    let ended = sim.reload(new).ended;
    assert_eq!(
        Vec::from_iter(ended.iter().map(ToString::to_string)),
        [
            "attribute `b` on `me` was removed",
            "variable `x` on `me` was removed"
        ]
    );
    let actor = readable(&sim, me);
    assert_eq!(
        (actor.attributes["a"].base, &actor.variables["y"]),
        (10.0, &4.0.into())
    );
}

#[test]
fn a_rename_that_could_mislead_is_a_load_error() {
    let cases = [
        (
            r#"effects: { "a": (renamed_from: "b"), "b": () }"#,
            "1:33: error: `b` is still defined",
        ),
        (
            r#"actors: { "a": (renamed_from: "c") }, zones: { "b": (renamed_from: "C") }"#,
            "`C` is already an old name of `a`",
        ),
        (
            r#"effects: { "a": (renamed_from: "b"), "c": (then: "b") }"#,
            "unknown effect `b`; it was renamed to `a`",
        ),
        (
            r#"effects: { "a": (renamed_from: 3) }"#,
            "expected a name in quotes",
        ),
        (
            r#"actors: { "a": (vars: { "x": 1 }, vars_renamed_from: { "old": "x" }) }"#,
            "the new name comes first",
        ),
        (
            r#"actors: { "a": (vars: { "x": 1, "y": 1 }, vars_renamed_from: { "x": "y" }) }"#,
            "`y` is still declared",
        ),
        (
            r#"actors: { "a": (vars: { "x": 1, "y": 1 }, vars_renamed_from: { "x": "z", "y": "z" }) }"#,
            "`z` is already an old name of `x`",
        ),
        (
            r#"renamed_from: (keys: { "new": "old" })"#,
            "unknown key `new`",
        ),
    ];
    for (body, expected) in cases {
        let error = Content::from_ron(&format!("({body})")).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
        assert_eq!(error.errors().count(), 1, "{error}");
    }
}
