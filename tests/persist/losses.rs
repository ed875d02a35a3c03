//! Whatever other content has no room for is listed, by a reload, a load and an import alike.

use hecs_gas::persist::Ended;
use hecs_gas::*;

use crate::support::*;

const VETERAN: &str = r#"effects: {
        "brand": (duration: Infinite, vars: { "heat": 3 }, modifiers: [Add("armor", "heat")]),
    },
    abilities: {
        "it": (cooldown: (seconds: 9, group: "spells"), memory: { "casts": 0 }, steps: [
            Set("casts", "casts + 1"),
            Apply(effect: "brand", to: "self", tags: ["B"]),
        ]),
        "flare": (steps: Cue(tag: "C", at: "point(1, 1, 0)", lasts: 9)),
        "trick": (),
    },
    actors: { "me": (vars: { "oaths": 2 }, abilities: ["it", "flare"]) }"#;

fn veteran() -> Solo {
    let text = text(VETERAN).replace(r#""armor": 0"#, r#""armor": 0, "experience": 0, "fame": 0"#);
    let mut sim = empty(load(&text), 1);
    let me = sim.spawn("me", Pose::default()).unwrap();
    let mut f = Solo { sim, me, text };
    let experience = f.id("experience");
    let trick = Grant::new(f.id("trick")).input(f.id("jump"));
    f.sim.edit().set_base(me, experience, 9000.0).unwrap();
    f.sim.edit().grant(me, trick).unwrap();
    f.cast("it").cast("flare").wait(0.1);
    f
}

/// What a reload, a load and an import each list once `from` has become `to`.
fn reports(from: &str, to: &str) -> [String; 3] {
    let mut f = veteran();
    assert!(f.text.contains(from), "there is no {from}");
    let content = load(&f.text.replace(from, to));
    let loaded = empty(content.clone(), 2).load(&f.sim.save()).unwrap();
    let bytes = f
        .sim
        .combat
        .export(&f.sim.world, &f.sim.scene, f.me)
        .unwrap();
    let mut away = empty(content.clone(), 3);
    let imported = away
        .combat
        .import(&mut away.world, &mut away.scene, &bytes, Pose::default());
    [
        f.sim.reload(content).ended,
        loaded.ended,
        imported.unwrap().ended,
    ]
    .map(|ended| {
        let lines: Vec<_> = ended.iter().map(Ended::to_string).collect();
        lines.join("; ")
    })
}

#[test]
fn all_that_an_actor_loses_is_listed() {
    let cases = [
        (
            "experience",
            "xp",
            "attribute `experience` on `me` was removed",
        ),
        (
            r#""experience": 0"#,
            r#""experience": (derived: "level")"#,
            "attribute `experience` on `me` was reshaped",
        ),
        ("oaths", "vows", "variable `oaths` on `me` was removed"),
        (
            r#""oaths": 2"#,
            r#""oaths": true"#,
            "variable `oaths` on `me` was reshaped",
        ),
        (
            "casts",
            "uses",
            "variable `casts` of ability `it` on `me` was removed",
        ),
        (
            "heat",
            "fire",
            "variable `heat` of effect `brand` on `me` was removed",
        ),
        ("spells", "magic", "cooldown `spells` on `me` was removed"),
        (
            "jump",
            "leap",
            "input `jump` of ability `trick` on `me` was removed",
        ),
        (
            r#""B""#,
            r#""D""#,
            "tag `B` of effect `brand` on `me` was removed",
        ),
    ];
    for (from, to, report) in cases {
        assert_eq!(reports(from, to), [report; 3]);
    }
}

#[test]
fn an_attribute_that_an_actor_never_had_any_of_is_no_loss() {
    assert_eq!(reports("fame", "renown"), [""; 3]);
}

#[test]
fn a_cue_that_is_on_nobody_is_listed() {
    let report = "cue `C` was removed";
    assert_eq!(reports(r#""C""#, r#""D""#), [report, report, ""]);
}
