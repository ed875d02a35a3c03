//! An actor that is exported and imported fares as one that stays while the other party leaves.

use hecs_gas::*;

use crate::support::*;

/// `me` after a journey to a fight with `edits` made to its content, and what that ended.
fn travel(home: &Solo, edits: &[(&str, &str)]) -> (Solo, Vec<String>) {
    let bytes = home
        .sim
        .combat
        .export(&home.sim.world, &home.sim.scene, home.me)
        .unwrap();
    let text = edits
        .iter()
        .fold(home.text.clone(), |text, (from, to)| text.replace(from, to));
    let mut sim = empty(load(&text), 5);
    run(&mut sim, 600);
    let imported = sim
        .combat
        .import(&mut sim.world, &mut sim.scene, &bytes, Pose::default())
        .unwrap();
    assert_published(&sim);
    let mut copy = fresh(&sim);
    copy.load(&sim.save()).unwrap();
    assert_same(&sim, &copy, "saved on arrival");
    let ended = imported.ended.iter().map(ToString::to_string).collect();
    (
        Solo {
            sim,
            me: imported.entity,
            text,
        },
        ended,
    )
}

const CURSED: &str = r#"teams: { "us": (), "them": () }, keys: { "fury": Number },
    effects: {
        "buff": (duration: 9, modifiers: [Add("max_health", "source.armor + source.level + source.key.fury")]),
        "poison": (duration: 3, period: 1, damage: "source.armor / 10"),
        "link": (duration: 3, period: 1, params: { "to": Actor }, damage: "to.armor / 20"),
        "bond": (duration: 3, period: 1, damage: "self.owner.armor / 40"),
        "charm": (duration: 2, charms: true),
        "plate": (duration: Infinite, modifiers: [Add("armor", 10)]),
    },
    abilities: {
        "curse": (steps: [
            SetKey("fury", 5), Apply("buff", "targets"), Apply("poison", "targets"), Apply("charm", "targets"),
            Apply("link", "targets", { "to": "self" }), Apply("bond", "targets"),
        ]),
        "mark": (memory: { "foe": "self" }, steps: If("is_set(targets)", Set("foe", "target"), Damage("foe.armor", "self"))),
    },
    actors: {
        "me": (team: "us", abilities: ["mark"]),
        "witch": (team: "them", level: 2, attributes: { "armor": 30 }, effects: ["plate"], abilities: ["curse"]),
    }"#;

/// Returns the witch too.
fn cursed() -> (Solo, hecs::Entity) {
    let mut f = Solo::new(CURSED);
    let witch = f.sim.spawn("witch", [3.0, 0.0, 0.0]).unwrap();
    let spawn = Spawn::new(f.id("me")).owner(witch);
    let (curse, mark) = (f.id("curse"), f.id("mark"));
    let mut edit = f.sim.edit();
    f.me = edit.spawn(&spawn).unwrap();
    edit.activate_on(witch, curse, f.me).unwrap();
    edit.activate_on(f.me, mark, witch).unwrap();
    drop(edit);
    f.wait(0.5);
    (f, witch)
}

#[test]
fn what_it_reads_of_others_is_frozen() {
    let (mut stayer, witch) = cursed();
    let (traveller, _) = travel(&stayer, &[]);
    let (twice, _) = travel(&traveller, &[]);
    let (patched, ended) = travel(&stayer, &[("duration: 9", "duration: 8")]);
    assert_eq!(ended, [""; 0]);
    stayer.sim.world.despawn(witch).unwrap();
    for mut f in [stayer, traveller, twice, patched] {
        f.wait(1.0);
        assert_eq!(f.get("max_health"), 100.0 + 40.0 + 2.0 + 5.0);
        assert_eq!(f.get("health"), 100.0 - 4.0 - 2.0 - 1.0);
        assert_eq!(f.sim.view().team(f.me), Some(f.id("them")));
        f.cast("mark").wait(2.0);
        assert_eq!(f.get("health"), 100.0 - 3.0 * 7.0 - 40.0);
        assert_eq!(f.sim.view().team(f.me), Some(f.id("us")));
    }
}

#[test]
fn a_source_that_the_content_lacks_is_listed() {
    let (_, ended) = travel(&cursed().0, &[(r#""witch""#, r#""hag""#)]);
    assert_eq!(ended.len(), 5);
    assert_eq!(
        ended[1],
        "source `witch` of effect `poison` on `me` was removed"
    );
}

#[test]
fn an_ability_that_is_left_running_starts_its_cooldown_if_it_had_committed() {
    let mut home = Solo::new(
        r#"abilities: {
            "it": (cooldown: (seconds: 6, starts: AtEnd), steps: Wait(2)),
            "twice": (cooldown: (seconds: 4, starts: AtEnd, charges: 3), instancing: PerExecution, steps: Wait(2)),
            "unpaid": (cooldown: (seconds: 6, starts: AtEnd), steps: [Wait(2), Commit]),
        },
        actors: { "me": (abilities: ["it", "twice", "unpaid"]) }"#,
    );
    home.cast("it")
        .cast("twice")
        .cast("twice")
        .cast("unpaid")
        .wait(0.5);
    let (mut f, _) = travel(&home, &[]);
    let state = |f: &Solo, ability| {
        let cooldown = f.sim.view().cooldown(f.me, f.id(ability)).unwrap();
        (cooldown.left.as_secs(), cooldown.charges)
    };
    assert_eq!(
        ["it", "twice", "unpaid"].map(|ability| state(&f, ability)),
        [(6.0, 0), (4.0, 1), (0.0, 1)]
    );
    f.wait(6.0);
    assert_eq!([state(&f, "it"), state(&f, "twice")], [(0.0, 1), (2.0, 2)]);
}

#[test]
fn a_passive_starts_again_without_paying_again() {
    let mut home = Solo::new(
        r#"abilities: {
            "stance": (on: Granted, cost: { "health": 10 }, cooldown: 9, holds: ["A"], steps: Forever),
            "trance": (on: Granted, cooldown: (seconds: 9, starts: AtEnd), holds: ["B"], steps: Wait(1)),
        },
        actors: { "me": (abilities: ["stance", "trance"]) }"#,
    );
    home.wait(0.5);
    let (mut f, _) = travel(&home, &[]);
    assert_eq!(
        (f.get("health"), f.has("A"), f.has("B")),
        (90.0, true, true)
    );
    f.wait(2.0);
    let left = |ability| {
        f.sim
            .view()
            .cooldown(f.me, f.id(ability))
            .unwrap()
            .left
            .as_secs()
    };
    assert_eq!([left("stance"), left("trance")], [6.5, 8.0]);
}

#[test]
fn a_pool_keeps_its_value_under_a_maximum_that_passives_raise() {
    let body = r#"effects: { "vigor": (duration: Infinite, modifiers: [Add("max_health", 25)]) },
        abilities: {
            "hardy": (on: Granted, steps: Scope(effects: ["vigor"])),
            "proud": (on: WhileTag("A"), steps: Scope(effects: ["vigor"])),
        },
        actors: { "me": (tags: ["A"], abilities: ["hardy", "proud"]) }"#;
    for (rule, factor, gain) in [
        ("Clamp", 1.0, 0.0),
        ("KeepRatio", 2.0, 0.0),
        ("AddDifference", 1.0, 150.0),
    ] {
        for health in [149.0, 10.0] {
            let text = text(body).replace("pool: true,", &format!("on_max_change: {rule},"));
            let mut sim = empty(load(&text), 1);
            let me = sim.spawn("me", Pose::default()).unwrap();
            let mut home = Solo { sim, me, text };
            let pool = home.id("health");
            home.sim.edit().set_base(me, pool, health).unwrap();
            assert_eq!(
                (home.get("health"), home.get("max_health")),
                (health, 150.0)
            );

            let (f, _) = travel(&home, &[]);
            assert_eq!(
                (f.get("health"), f.get("max_health")),
                (health, 150.0),
                "{rule}"
            );
            // The patch doubles the maximum, in one move.
            let (f, _) = travel(&home, &[("25", "100")]);
            let expected = health * factor + gain;
            assert_eq!(
                (f.get("health"), f.get("max_health")),
                (expected, 300.0),
                "{rule}"
            );
        }
    }
}
