//! The readable form of an exported actor, importing onto the game's entities, and the map of handles.

use hecs_gas::persist::{ExportedActor, ExportedEffect, Imported, LoadError};
use hecs_gas::scenario::Scenario;
use hecs_gas::*;
use serde_json::{Value as Json, json};

use crate::support::*;

const TOWN: &str = r#"teams: { "us": () }, keys: { "home": Point, "is_brave": Bool },
    effects: {
        "ring": (duration: Infinite, params: ["bonus"], modifiers: [Add("max_health", "bonus")], abilities: ["gift"], grants: ["A"]),
        "poison": (duration: 4, period: 1, stacking: (limit: 3), damage: "snapshot(source.armor) + snapshot(source.level)"),
        "ward": (duration: 10, modifiers: [Add("armor", 2)]),
    },
    abilities: {
        "gift": (),
        "mark": (cooldown: 6, memory: { "foes": "empty", "foe": "self" },
            steps: [Set("foes", "targets"), Set("foe", "target"), SetKey("home", "point(1, 2, 0)"), SetKey("is_brave", "true")]),
    },
    actors: { "me": (team: "us", abilities: ["mark"]), "witch": (level: 2, attributes: { "armor": 3 }) }"#;

/// `me`, poisoned by a witch, and the handle of its ring.
fn town() -> (Solo, EffectHandle) {
    let mut f = Solo::new(TOWN);
    let witch = f.sim.spawn("witch", [3.0, 0.0, 0.0]).unwrap();
    let (ring, poison, mark) = (f.id("ring"), f.id("poison"), f.id("mark"));
    let mut edit = f.sim.edit();
    let ring = edit.apply_spec(f.me, &EffectSpec::new(ring).set("bonus", 30.0));
    edit.apply_from(f.me, poison, witch).unwrap();
    edit.activate_on(f.me, mark, witch).unwrap();
    drop(edit);
    f.wait(1.5);
    (f, ring.unwrap().unwrap())
}

fn export(f: &Solo) -> ExportedActor {
    f.sim
        .combat
        .export_readable(&f.sim.world, &f.sim.scene, f.me)
        .unwrap()
}

fn import(sim: &mut Sim, actor: &ExportedActor) -> Result<Imported, LoadError> {
    sim.combat
        .import_readable(&mut sim.world, &mut sim.scene, actor, Pose::default())
}

/// Imports an edited record into a new fight. A failure must leave that as it was.
fn arrive(home: &Solo, edit: impl Fn(&mut Json)) -> Result<Solo, String> {
    let mut record = serde_json::to_value(export(home)).unwrap();
    edit(&mut record);
    let actor = serde_json::from_str(&record.to_string()).map_err(|error| error.to_string())?;
    let mut sim = empty(home.sim.content().clone(), 5);
    let before = sim.checksum();
    match import(&mut sim, &actor) {
        Ok(imported) => {
            assert_eq!(imported.ended, []);
            let text = home.text.clone();
            Ok(Solo {
                sim,
                me: imported.entity,
                text,
            })
        }
        Err(error) => {
            assert!(
                matches!(error, LoadError::At { .. }),
                "{error} has no place"
            );
            assert_eq!((sim.checksum(), sim.world.len()), (before, 0));
            Err(error.to_string())
        }
    }
}

/// Games keep these for years, so this text may only gain fields.
#[test]
fn the_record_is_this() {
    let (f, _) = town();
    let hash = format!("{:016x}", f.sim.content().hash());
    let expected = json!({
        "version": 1, "content": hash, "template": "me", "level": 1.0, "team": "us", "age": 1.5,
        "attributes": {
            "health": { "base": 95.0, "value": 95.0, "max": 130.0 },
            "max_health": { "base": 100.0, "value": 130.0, "start": 100.0 },
        },
        "blackboard": { "home": [1.0, 2.0, 0.0], "is_brave": true },
        "effects": [
            { "name": "ring", "handle": 16777216, "variables": { "bonus": 30.0 }, "age": 1.5 },
            { "name": "poison", "handle": 33554433, "level": 2.0, "variables": { "(snapshot)": 3.0, "(snapshot) 2": 2.0 },
              "source": "witch 1", "age": 1.5, "left": 2.5, "duration": 4.0, "period": 1.0, "until_period": 0.5 },
        ],
        "abilities": [
            { "name": "mark", "handle": 16777216, "memory": { "foe": "witch 1", "foes": "witch 1" } },
            { "name": "gift", "handle": 33554433, "given_by": 16777216 },
        ],
        "cooldowns": [{ "name": "mark", "left": 4.5, "length": 6.0 }],
        "others": [{ "id": "witch 1", "template": "witch", "level": 2.0, "attributes": {
            "armor": { "base": 3.0, "value": 3.0 },
            "health": { "base": 100.0, "value": 100.0, "max": 100.0 },
        } }],
        "baseline": { "abilities": ["mark"], "tags": ["A"] },
    });
    assert_eq!(serde_json::to_value(export(&f)).unwrap(), expected);
}

#[test]
fn through_json_or_ron_every_actor_of_every_shipped_scenario_arrives_as_its_bytes_do() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("abilities");
    let mut count = 0;
    for file in crate::scenarios::files(&folder) {
        for case in Scenario::load(&file, &Registry::new()).unwrap().cases() {
            let mut playback = case.start_quiet();
            for step in 0..60 {
                if !playback.step() {
                    break;
                }
                if step % 47 == 8 {
                    count += compare_forms(playback.simulation(), &file.display().to_string());
                }
            }
        }
    }
    assert!(count > 100, "{count}");
}

/// Returns how many actors it tried.
fn compare_forms<S: Scene>(home: &Simulation<S>, when: &str) -> usize {
    let entities = home.view().entities().into_iter().take(3);
    let exports = entities.filter_map(|it| home.combat.export(&home.world, &home.scene, it).ok());
    let compare = |bytes: Vec<u8>| {
        let actor = ExportedActor::from_bytes(&bytes, home.content()).unwrap();
        let from_ron: ExportedActor = ron::from_str(&ron::to_string(&actor).unwrap()).unwrap();
        let from_json = serde_json::from_value(serde_json::to_value(&actor).unwrap()).unwrap();
        assert_eq!((&from_ron, &from_json), (&actor, &actor));

        let [mut one, mut other] = [(); 2].map(|()| Simulation::new(home.content().clone(), ()));
        let pose = Pose::default();
        let by_bytes = one.combat.import(&mut one.world, &mut (), &bytes, pose);
        let by_record = other
            .combat
            .import_readable(&mut other.world, &mut (), &actor, pose);
        assert_eq!(by_bytes, by_record, "{when}");
        // A record's attributes are worked out before it arrives, and those of bytes as it does.
        run(&mut one, 0);
        run(&mut other, 0);
        assert_eq!(run(&mut one, 20), run(&mut other, 20), "{when}");
        assert_same(&one, &other, when);
    };
    exports.map(compare).count()
}

#[test]
fn an_edit_takes_effect() {
    let (home, _) = town();
    let f = arrive(&home, |record| {
        record["effects"][0]["variables"]["bonus"] = json!(45);
        record["attributes"]["max_health"]["base"] = json!(200);
        record["attributes"]["armor"] = json!({ "base": 7 });
        let effects = record["effects"].as_array_mut().unwrap();
        effects.push(json!({ "name": "ward", "left": 1 }));
    });
    let mut f = f.unwrap();
    assert_eq!(
        ["max_health", "health", "armor"].map(|it| f.get(it)),
        [245.0, 95.0, 9.0]
    );
    f.wait(1.0);
    assert_eq!(["health", "armor"].map(|it| f.get(it)), [90.0, 7.0]);

    let killed = arrive(&home, |record| {
        record["attributes"]["health"]["base"] = json!(0)
    })
    .unwrap();
    assert!(!killed.sim.view().is_alive(killed.me));
    let revived = arrive(&killed, |record| {
        record["attributes"]["health"]["base"] = json!(9)
    })
    .unwrap();
    assert!(revived.sim.view().is_alive(revived.me));
}

#[test]
fn a_record_written_by_hand_gains_what_its_definition_gives_once() {
    for abilities in [json!([]), json!([{ "name": "mark" }])] {
        let record = json!({ "version": 1, "template": "me", "abilities": abilities,
            "effects": [{ "name": "ring", "variables": { "bonus": 1 } }] });
        let f = arrive(&town().0, |all| *all = record.clone()).unwrap();
        assert_eq!(
            (f.get("health"), f.census().grants, f.has("A")),
            (101.0, 2, true)
        );
    }
}

#[test]
fn a_mistake_is_located_and_changes_nothing() {
    let cases = [
        (
            "/template",
            json!("mee"),
            "template: unknown actor, projectile or zone `mee`; did you mean `me`?",
        ),
        (
            "/effects/1/name",
            json!("posion"),
            "effects[1].name: unknown effect `posion`; did you mean `poison`?",
        ),
        (
            "/effects/1/stacks",
            json!(0),
            "effects[1].stacks: expected at least 1",
        ),
        (
            "/effects/1/stacks",
            json!(4),
            "effects[1].stacks: `poison` has at most 3 stacks",
        ),
        (
            "/effects/1/left",
            json!(-1),
            "effects[1].left: expected seconds from 0",
        ),
        (
            "/effects/1/left",
            Json::Null,
            "effects[1].left: `poison` has a duration",
        ),
        (
            "/effects/1/period",
            json!(0),
            "effects[1].period: a period is at least",
        ),
        (
            "/effects/1/source",
            json!("wizard"),
            "effects[1].source: `wizard` is neither",
        ),
        (
            "/effects/1/handle",
            json!(16777216),
            "effects[1].handle: `effects[0]` has the same handle",
        ),
        (
            "/effects/0/variables",
            json!({}),
            "effects[0].variables: effect `ring` needs a value for `bonus`",
        ),
        (
            "/effects/0/variables/bonus",
            json!(true),
            "effects[0].variables.bonus: expected a number",
        ),
        (
            "/effects/0/variables/bonus",
            json!("30"),
            "effects[0].variables.bonus: `30` is text",
        ),
        (
            "/effects/0/variables/bonsu",
            json!(1),
            "effects[0].variables.bonsu: effect `ring` has no variable",
        ),
        (
            "/effects",
            json!([]),
            "abilities[1].given_by: no effect has the handle",
        ),
        (
            "/attributes/health/base",
            json!(500),
            "attributes.health.base: 500 is outside the pool",
        ),
        (
            "/attributes/helth",
            json!({ "base": 1 }),
            "attributes.helth: unknown attribute",
        ),
        (
            "/attributes/Health",
            json!({ "base": 1 }),
            "attributes.health: it is the same attribute as `Health`",
        ),
        (
            "/blackboard/home",
            json!(3),
            "blackboard.home: expected a point",
        ),
        (
            "/cooldowns/0/missing",
            json!(0),
            "cooldowns[0].missing: expected at least 1",
        ),
        ("/owner", json!("self"), "owner: an actor cannot own itself"),
        (
            "/effects/1/stacks",
            json!(1.5),
            "invalid value: floating point `1.5`, expected a whole number",
        ),
        ("/content", json!("v2"), "content: expected a hash"),
        (
            "/version",
            json!(2),
            "the actor is in version 2 of the readable form",
        ),
        ("/levle", json!(2), "unknown field `levle`"),
        (
            "/blackboard/home",
            json!([1, 2]),
            "invalid length 2, expected a point of three numbers at line 1",
        ),
    ];
    let (home, _) = town();
    for (path, value, expected) in cases {
        let (parent, field) = path.rsplit_once('/').unwrap();
        let edit = |record: &mut Json| record.pointer_mut(parent).unwrap()[field] = value.clone();
        let error = arrive(&home, edit).err().expect(path);
        assert!(error.starts_with(expected), "{error}");
    }
    let twice = r#"{ "version": 1, "template": "me", "variables": { "x": 1, "x": 2 } }"#;
    let error = serde_json::from_str::<ExportedActor>(twice).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("`x` is given twice at line 1")
    );
}

#[test]
fn any_value_in_any_place_is_refused_with_its_place_or_plays_on() {
    fn paths(value: &Json, path: String, found: &mut Vec<String>) {
        match value {
            Json::Object(map) => map
                .iter()
                .for_each(|(key, it)| paths(it, format!("{path}/{key}"), found)),
            Json::Array(list) => (0..)
                .zip(list)
                .for_each(|(at, it)| paths(it, format!("{path}/{at}"), found)),
            _ => {}
        }
        found.push(path);
    }
    let (home, _) = town();
    let mut all = Vec::new();
    paths(
        &serde_json::to_value(export(&home)).unwrap(),
        String::new(),
        &mut all,
    );
    let odd = json!([
        null,
        0,
        -1,
        1e-9,
        2.6e10,
        1e308,
        u32::MAX,
        u64::MAX,
        "",
        "self",
        true,
        [],
        {}
    ]);
    let mut accepted = 0;
    for path in &all {
        for value in odd.as_array().unwrap() {
            if let Ok(mut f) = arrive(&home, |record| {
                *record.pointer_mut(path).unwrap() = value.clone()
            }) {
                f.sim.step_by(Time::from_secs(5.0));
                assert_published(&f.sim);
                fresh(&f.sim).load(&f.sim.save()).expect(path);
                accepted += 1;
            }
        }
    }
    assert!(accepted > 100, "{accepted}");
}

#[test]
fn under_other_content_what_is_gone_is_listed_and_a_migration_can_make_up_for_it() {
    let (home, _) = town();
    let mut actor = export(&home);
    let mut sim = empty(load(&home.text.replace("poison", "venom")), 5);
    let ended = import(&mut sim, &actor).unwrap().ended;
    assert_eq!(ended[0].to_string(), "effect `poison` on `me` was removed");

    let mut ward = ExportedEffect::new("ward");
    ward.left = Some(3.0);
    actor.effects[1] = ward;
    let imported = import(&mut sim, &actor).unwrap();
    let armor = sim.content().attribute("armor").unwrap();
    assert_eq!(
        (imported.ended, sim.view().attribute(imported.entity, armor)),
        (vec![], Some(2.0))
    );
}

#[test]
fn a_handle_from_the_town_is_mapped_to_the_same_effect_in_the_dungeon() {
    let (home, ring) = town();
    let bytes = home
        .sim
        .combat
        .export(&home.sim.world, &home.sim.scene, home.me)
        .unwrap();
    let gift = home.sim.view().grants(home.me).last().unwrap().handle;
    // The other player's ring has the very handle that ours had.
    let (mut dungeon, their_ring) = town();
    assert_eq!(ring, their_ring);
    let sim = &mut dungeon.sim;
    let by_bytes = sim
        .combat
        .import(&mut sim.world, &mut sim.scene, &bytes, Pose::default());
    for imported in [by_bytes, import(sim, &export(&home))].map(Result::unwrap) {
        let new_gift = sim.view().grants(imported.entity).last().unwrap().handle;
        assert_eq!(imported.handles.grant(gift), Some(new_gift));
        assert_eq!(imported.handles.effects().len(), 2);
        assert!(
            sim.edit()
                .remove_effect(imported.handles.effect(ring).unwrap())
        );
        let max_health = sim.content().attribute("max_health").unwrap();
        assert_eq!(
            sim.view().attribute(imported.entity, max_health),
            Some(100.0)
        );
    }
    assert_eq!(dungeon.get("max_health"), 130.0);

    let mut patched = empty(load(&home.text.replace("ring", "band")), 5);
    let handles = import(&mut patched, &export(&home)).unwrap().handles;
    assert_eq!(
        (
            handles.effect(ring),
            handles.grant(gift),
            handles.effects().len()
        ),
        (None, None, 1)
    );
}

#[test]
fn an_actor_is_imported_onto_an_entity_of_the_games_unless_that_is_taken_or_gone() {
    let (home, _) = town();
    let bytes = home
        .sim
        .combat
        .export(&home.sim.world, &home.sim.scene, home.me)
        .unwrap();
    let mut sim = empty(home.sim.content().clone(), 5);
    let [first, second, gone] = [1, 2, 3].map(|it| sim.world.spawn((Scenery(it),)));
    sim.world.despawn(gone).unwrap();
    let (combat, world, scene) = (&mut sim.combat, &mut sim.world, &mut sim.scene);
    let pose = Pose::at([1.0, 2.0, 0.0]);
    assert_eq!(
        combat
            .import_onto(world, scene, &bytes, pose, first)
            .unwrap()
            .entity,
        first
    );
    let imported = combat.import_readable_onto(world, scene, &export(&home), pose, second);
    assert_eq!(imported.unwrap().entity, second);

    let before = sim.checksum();
    for entity in [first, gone] {
        let refused = sim
            .combat
            .import_onto(&mut sim.world, &mut sim.scene, &bytes, pose, entity);
        assert_eq!(
            (refused, sim.checksum()),
            (Err(LoadError::CannotAttach(entity)), before)
        );
    }
    assert_published(&sim);
    assert_eq!(sim.view().pose(first), Some(pose));
    // A load replaces the fight, and spares the game's own entities.
    sim.load(&fresh(&sim).save()).unwrap();
    assert_eq!(*sim.world.get::<&Scenery>(second).unwrap(), Scenery(2));
}

#[test]
fn the_manuals_record_is_one() {
    let page = include_str!("../../docs/characters.md");
    let text = page.split("```json").nth(1).unwrap().split("```").next();
    let actor: ExportedActor = serde_json::from_str(text.unwrap()).unwrap();
    let content = load(
        r#"(teams: { "heroes": () }, vital: "health", attributes: { "gold": 0, "max_health": 100, "health": (max: "max_health") },
        effects: {
            "ring": (duration: Infinite, params: ["bonus"], modifiers: [Add("max_health", "bonus")]),
            "poison": (duration: 4, period: 1, damage: "source.level", stacking: (limit: 3)),
        },
        abilities: { "cleave": (cooldown: 6) }, actors: { "knight": (abilities: ["cleave"]), "witch": () })"#,
    );
    let mut sim = empty(content.clone(), 1);
    let imported = import(&mut sim, &actor).unwrap();
    run(&mut sim, 30);
    let health = sim
        .view()
        .attribute(imported.entity, content.vital().unwrap());
    assert_eq!((imported.ended, health), (vec![], Some(91.0)));
}

#[test]
fn whole_numbers_may_come_back_from_a_store_with_a_point() {
    let actor = export(&town().0);
    let mut record = serde_json::to_value(&actor).unwrap();
    record["version"] = json!(1.0);
    record["effects"][0]["handle"] = json!(16777216.0);
    record["effects"][1]["stacks"] = json!(1.0);
    assert_eq!(
        serde_json::from_value::<ExportedActor>(record).unwrap(),
        actor
    );
}

#[test]
fn a_character_can_come_back_twice_after_a_patch_that_its_frozen_poisoner_does_not_fit() {
    let content = |mana: &str| {
        let text = format!(
            r#"(
                attributes: {{ "health": (max: 100), "mana": {mana} }},
                vital: "health",
                effects: {{ "poison": (duration: 60, period: 1, damage: "source.mana") }},
                actors: {{ "me": (), "witch": () }},
            )"#
        );
        Content::from_ron(&text).unwrap()
    };
    let export = |sim: &Sim, me| sim.combat.export_readable(&sim.world, &sim.scene, me);

    let launch = content("(pool: true, max: 5)");
    let mut town = empty(launch.clone(), 1);
    let me = town.spawn("me", Pose::default()).unwrap();
    let witch = town.spawn("witch", [3.0, 0.0, 0.0]).unwrap();
    let poison = launch.effect("poison").unwrap();
    town.edit().apply_from(me, poison, witch).unwrap();
    let first = export(&town, me).unwrap();

    for patched in [
        "(pool: true, min: 10, max: 50)",
        r#"(derived: "health / 2")"#,
    ] {
        let mut dungeon = empty(content(patched), 1);
        let me = import(&mut dungeon, &first).unwrap().entity;
        let second = export(&dungeon, me).unwrap();
        let mut next = empty(content(patched), 1);
        let me = import(&mut next, &second).unwrap().entity;
        let poison = next.content().effect("poison").unwrap();
        assert_eq!(next.view().stacks(me, poison), 1, "{patched}");
    }
}
