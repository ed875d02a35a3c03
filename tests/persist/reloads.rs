//! Carrying a fight over to other content. Each rule holds for a reload and for a load alike.

use hecs_gas::*;

use crate::support::*;

/// Sets a fight going, edits its content, and checks it with the report and the events of the change.
#[track_caller]
fn carried(
    body: &str,
    start: impl Fn(&mut Solo),
    edits: &[(&str, &str)],
    check: impl Fn(&mut Solo, String, Vec<Event>),
) {
    for is_reload in [true, false] {
        let mut f = Solo::new(body);
        start(&mut f);
        f.wait(0.0);
        for (from, to) in edits {
            assert!(f.text.contains(from), "there is no {from}");
            f.text = f.text.replace(from, to);
        }
        let report = if is_reload {
            f.sim.reload(load(&f.text))
        } else {
            let bytes = std::mem::replace(&mut f.sim, empty(load(&f.text), 9)).save();
            let report = f.sim.load(&bytes).unwrap();
            f.me = report.entities.get(f.me).unwrap_or(f.me);
            report
        };
        assert_published(&f.sim);
        // What came of it must be a state that the new content could have made.
        let mut copy = fresh(&f.sim);
        assert_eq!(copy.load(&f.sim.save()).unwrap().ended, []);
        assert_same(&f.sim, &copy, "saved again");
        let events = f.wait(0.0);
        check(
            &mut f,
            report
                .ended
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join("; "),
            events,
        );
    }
}

fn cast_and_wait(seconds: f64) -> impl Fn(&mut Solo) {
    move |f| _ = f.cast("it").wait(seconds)
}

const CHANNEL: &str = r#"effects: { "guard": (duration: Infinite, modifiers: [Add("armor", 10)]) },
    abilities: { "it": (input: "jump", cooldown: 5, holds: ["A"], steps: [
        Scope(tags: ["B"], effects: ["guard"], cues: ["C"], steps: [Wait(1)]), Damage(7, "self"), Wait(2), Damage(1, "self"),
    ]) },
    actors: { "me": (abilities: ["it"]) }"#;

#[test]
fn definitions_that_are_added_before_others_disturb_nothing() {
    let edits = [
        (r#"tags: ["A", "B""#, r#"tags: ["A", "A.New", "AA", "B""#),
        (r#"inputs: ["#, r#"inputs: ["crouch", "#),
        (
            r#"attributes: {"#,
            r#"attributes: { "agility": 3, "breath": (pool: true, max: "armor * 2"), "#,
        ),
        (r#"effects: {"#, r#"effects: { "ache": (), "#),
        (
            r#"abilities: {"#,
            r#"abilities: { "amble": (cooldown: 1), "#,
        ),
        (r#"actors: {"#, r#"actors: { "ant": (), "#),
    ];
    carried(CHANNEL, cast_and_wait(0.5), &edits, |f, report, _| {
        assert_eq!(report, "");
        assert_eq!(
            ["agility", "breath", "armor"].map(|it| f.get(it)),
            [3.0, 20.0, 10.0]
        );
        assert!(f.has("A") && f.has("B") && !f.has("AA"));
        f.wait(0.5);
        assert_eq!(
            (f.get("health"), f.get("armor"), f.has("B")),
            (93.0, 0.0, false)
        );
        assert_eq!(
            f.sim.view().cooldown(f.me, f.id("it")).unwrap().left,
            Time::from_secs(4.0)
        );
        f.wait(4.0);
        f.sim.combat.press(f.me, f.id("jump"));
        f.wait(0.1);
        assert!(f.has("A"));
    });
}

#[test]
fn an_activation_that_a_change_ends_gives_its_variables_to_on_end() {
    let body = r#"abilities: { "it": (
        vars: { "debt": 1 }, steps: [Set("debt", 30), Wait(5)], on_end: Damage("debt", "self"),
    ) }, actors: { "me": (abilities: ["it"]) }"#;
    let edits = [
        ("Wait(5)", "Loop(Forever)"),
        (r#""debt": 1"#, r#""a": 2, "debt": 1"#),
    ];
    carried(body, cast_and_wait(0.5), &edits, |f, report, _| {
        assert_ne!(report, "");
        assert_eq!(f.get("health"), 70.0);
    });
}

#[test]
fn retuned_numbers_count_at_once_and_running_deadlines_are_kept() {
    let edits = [
        ("Wait(1)", "Wait(9)"),
        ("Wait(2)", "Wait(0.5)"),
        ("Damage(7", "Damage(20"),
        (r#""armor", 10"#, r#""armor", 25"#),
    ];
    carried(CHANNEL, cast_and_wait(0.5), &edits, |f, report, events| {
        assert_eq!((&*report, f.get("armor"), events.len()), ("", 25.0, 1));
        f.wait(0.5);
        assert_eq!(f.get("health"), 80.0);
        f.wait(0.5);
        assert_eq!((f.get("health"), f.census().runs), (79.0, 0));
    });
}

#[track_caller]
fn assert_holds_nothing(f: &Solo) {
    let census = f.census();
    assert_eq!((census.runs, census.effects, census.cues), (0, 0, 0));
    assert_eq!(
        (f.has("A"), f.has("B"), f.get("armor")),
        (false, false, 0.0)
    );
}

#[test]
fn an_ability_with_other_steps_is_ended_and_keeps_its_cooldown() {
    carried(
        CHANNEL,
        cast_and_wait(0.5),
        &[("Wait(2), ", "")],
        |f, report, events| {
            assert_eq!(report, "ability `it` steps on `me` was reshaped");
            assert_holds_nothing(f);
            assert!(events.iter().any(|it| matches!(
                it.kind,
                EventKind::AbilityEnded {
                    reason: EndReason::Reloaded,
                    ..
                }
            )));
            assert_eq!(
                events
                    .iter()
                    .filter(|it| matches!(it.kind, EventKind::TagRemoved { .. }))
                    .count(),
                2
            );
            f.wait(4.5);
            f.cast("it").wait(1.0);
            assert_eq!(f.get("health"), 92.0);
        },
    );
}

#[test]
fn an_ability_that_is_gone_releases_all_that_it_held() {
    carried(
        CHANNEL,
        cast_and_wait(0.5),
        &[(r#""it""#, r#""other""#)],
        |f, report, _| {
            assert_eq!(report, "ability `it` on `me` was removed");
            assert_holds_nothing(f);
            f.wait(9.0);
            assert_eq!((f.get("health"), f.census().grants), (100.0, 1));
        },
    );
}

const CURSE: &str = r#"effects: { "curse": (duration: 4, period: 1, damage: 1, vars: { "toll": 2 }, grants: ["A"], looping_cue: "C",
        modifiers: [Add("armor", "toll")], abilities: ["gift"], stacking: (limit: 3)) },
    abilities: { "it": (steps: [Repeat(3, [Apply("curse", "self")])]), "gift": (), "boon": () },
    actors: { "me": (abilities: ["it"]) }"#;

#[test]
fn a_retuned_effect_gives_what_it_gives_now_for_the_time_it_had_left() {
    let edits = [
        (r#"duration: 4, period: 1"#, r#"duration: 60, period: 0.5"#),
        (
            r#"vars: { "toll": 2 }"#,
            r#"vars: { "extra": 5, "toll": 100 }"#,
        ),
        (r#""armor", "toll""#, r#""armor", "toll + extra""#),
        (
            r#"grants: ["A"], looping_cue: "C""#,
            r#"grants: ["B"], looping_cue: "A""#,
        ),
        (
            r#"["gift"], stacking: (limit: 3)"#,
            r#"["boon"], stacking: (limit: 2)"#,
        ),
    ];
    carried(CURSE, cast_and_wait(0.5), &edits, |f, report, _| {
        assert_eq!(
            (&*report, f.get("armor"), f.has("A"), f.has("B")),
            ("", 14.0, false, true)
        );
        let view = f.sim.view();
        assert_eq!(
            view.cues().map(|cue| cue.tag).collect::<Vec<_>>(),
            [f.id("A")]
        );
        assert_eq!(
            view.grants(f.me).map(|it| it.ability).collect::<Vec<_>>(),
            [f.id("it"), f.id("boon")]
        );
        f.wait(3.5);
        assert_eq!((f.get("health"), f.census().grants), (86.0, 1));
        assert_holds_nothing(f);
    });
}

#[test]
fn an_effect_that_is_gone_or_of_another_kind_is_taken_off() {
    for (edit, change) in [
        (("curse", "hex"), "removed"),
        (("duration: 4", "duration: Infinite"), "reshaped"),
    ] {
        carried(CURSE, cast_and_wait(0.5), &[edit], |f, report, events| {
            assert_eq!(report, format!("effect `curse` on `me` was {change}"));
            let is_removal = |it: &Event| {
                matches!(
                    it.kind,
                    EventKind::EffectRemoved {
                        reason: RemovalReason::Reloaded,
                        ..
                    }
                )
            };
            assert_eq!(events.iter().any(is_removal), change == "reshaped");
            assert_holds_nothing(f);
            f.wait(5.0);
            assert_eq!((f.get("health"), f.census().grants), (100.0, 1));
        });
    }
}

#[test]
fn an_actor_follows_its_definition_in_all_that_the_fight_has_not_changed() {
    let body = r#"effects: { "old": (duration: Infinite, grants: ["A"]), "new": (duration: Infinite, grants: ["B"]) },
        abilities: { "it": (input: "fire", steps: [Damage(10, "self")]), "lost": (), "gained": () },
        actors: { "me": (radius: 0.4, attributes: { "armor": 1, "max_health": 100 }, abilities: ["it", "lost"], effects: ["old"]) }"#;
    let start = |f: &mut Solo| {
        let armor = f.id("armor");
        f.cast("it");
        f.sim.edit().set_base(f.me, armor, 8.0).unwrap();
    };
    let edits = [
        (
            r#""armor": 1, "max_health": 100"#,
            r#""armor": 2, "max_health": 200"#,
        ),
        (
            r#""lost"], effects: ["old"]"#,
            r#""gained"], effects: ["new"]"#,
        ),
        (r#"input: "fire""#, r#"input: "jump""#),
        ("0.4", "0.6"),
    ];
    carried(body, start, &edits, |f, _, _| {
        assert_eq!(
            ["armor", "max_health", "health"].map(|it| f.get(it)),
            [8.0, 200.0, 90.0]
        );
        assert_eq!(
            (
                f.has("A"),
                f.has("B"),
                f.sim.scene.body_of(f.me).unwrap().radius
            ),
            (false, true, 0.6)
        );
        let grants: Vec<_> = f
            .sim
            .view()
            .grants(f.me)
            .map(|it| (it.ability, it.input))
            .collect();
        assert_eq!(
            grants,
            [(f.id("it"), Some(f.id("jump"))), (f.id("gained"), None)]
        );
    });
}

#[test]
fn a_tag_follows_its_redirect_and_one_that_is_gone_is_listed() {
    let start = |f: &mut Solo| {
        for tag in ["A", "B"].map(|it| f.id(it)) {
            f.sim.edit().add_tag(f.me, tag).unwrap();
        }
    };
    let edits = [(
        r#"tags: ["A", "B", "C"]"#,
        r#"tags: ["C", "Z"], redirects: { "A": "Z" }"#,
    )];
    carried(
        r#"actors: { "me": () }"#,
        start,
        &edits,
        |f, report, events| {
            assert_eq!(
                (&*report, f.has("Z"), f.has("C"), events.len()),
                ("tag `B` on `me` was removed", true, false, 0)
            );
        },
    );
}

#[test]
fn a_spawn_that_is_gone_leaves_the_world_with_all_that_it_gave() {
    let body = r#"effects: { "slow": (duration: Infinite, grants: ["A"]) },
        zones: { "pool": (area: Radius(radius: 3, teams: [Friendly, Neutral, Hostile]), effects: ["slow"], looping_cue: "C") },
        abilities: { "it": (steps: [Spawn("imp")]) },
        actors: { "me": (abilities: ["it"]), "imp": (effects: ["slow"]) }"#;
    let start = |f: &mut Solo| {
        f.sim.spawn("pool", Pose::default()).unwrap();
        f.cast("it").wait(0.1);
        assert!(f.has("A"));
    };
    carried(
        body,
        start,
        &[(r#""pool": (area"#, r#""pond": (area"#), ("imp", "elf")],
        |f, report, _| {
            assert_eq!(report, "zone `pool` was removed; actor `imp` was removed");
            assert_holds_nothing(f);
            assert_eq!((f.sim.world.len(), f.wait(1.0)), (1, Vec::new()));
        },
    );
}

const SWING: &str = r#"montages: { "m": (length: 2, notifies: [(at: 1, name: "n")], windows: [(name: "w", from: 0.1, to: 1.5, tags: ["A"])]) },
    abilities: { "it": (steps: [Parallel([Montage(play: "m", on: { "n": [Damage(5, "self")] }), Dash(distance: 4, seconds: 2)])]) },
    actors: { "me": (abilities: ["it"]) }"#;

#[test]
fn a_montage_plays_on_unless_its_marks_change_order() {
    carried(
        SWING,
        cast_and_wait(0.5),
        &[("to: 1.5", "to: 1.2")],
        |f, report, _| {
            f.wait(0.75);
            assert_eq!((&*report, f.get("health"), f.has("A")), ("", 95.0, false));
        },
    );
    carried(
        SWING,
        cast_and_wait(0.5),
        &[("to: 1.5", "to: 0.9")],
        |f, report, _| {
            assert_eq!(report, "ability `it` steps on `me` was reshaped");
            assert_holds_nothing(f);
            let pose = f.sim.view().pose(f.me);
            f.wait(2.0);
            assert_eq!((f.sim.view().pose(f.me), f.get("health")), (pose, 100.0));
            f.cast("it").wait(2.0);
            assert_eq!(f.get("health"), 95.0);
        },
    );
}

#[test]
fn a_waiting_step_waits_for_what_it_says_now() {
    let body = r#"abilities: { "it": (steps: [Until("armor > 5"), Damage(1, "self")]), "hear": (steps: [WaitFor("A"), Damage(10, "self")]) },
        actors: { "me": (abilities: ["it", "hear"]) }"#;
    let start = |f: &mut Solo| _ = f.cast("it").cast("hear");
    carried(
        body,
        start,
        &[
            ("armor > 5", "armor < 5"),
            (r#"WaitFor("A")"#, r#"WaitFor("B")"#),
        ],
        |f, _, _| {
            assert_eq!(f.get("health"), 99.0);
            let tag: TagId = f.id("B");
            f.sim.edit().send(f.me, tag).unwrap();
            assert_eq!(f.get("health"), 89.0);
        },
    );
}

#[test]
fn a_tree_goes_on_where_it_stood_unless_it_has_other_nodes() {
    let body = r#"abilities: { "it": (steps: [Damage(1, "self")]) }, trees: { "t": Sequence([Wait(1), Activate("it"), Wait(9)]) },
        actors: { "me": (abilities: ["it"], tree: "t") }"#;
    carried(
        body,
        |f| _ = f.wait(0.75),
        &[
            ("Wait(9)", "Wait(8)"),
            ("trees: {", r#"trees: { "a": Wait(1), "#),
        ],
        |f, report, _| {
            f.wait(0.5);
            assert_eq!((&*report, f.get("health")), ("", 99.0));
        },
    );
    carried(
        body,
        |f| _ = f.wait(0.75),
        &[("Wait(9)", "Wait(4), Wait(5)")],
        |f, report, _| {
            f.wait(0.5);
            assert_eq!(
                (&*report, f.get("health")),
                ("tree `t` on `me` was reshaped", 100.0)
            );
            f.wait(0.75);
            assert_eq!(f.get("health"), 99.0);
        },
    );
}

#[test]
fn a_reload_hands_back_the_events_that_were_not_drained() {
    let (mut f, mut twin) = (Solo::new(CHANNEL), Solo::new(CHANNEL));
    assert_eq!(
        f.sim.reload(load(&text(CURSE))).earlier_events,
        twin.wait(0.0)
    );
}

#[test]
fn any_scene_can_be_carried_to_content_with_nothing_of_its_own() {
    let core = Sources::new().with("core.ron", include_str!("../../abilities/core.ron"));
    for content in [
        Content::from_sources(&core, &Registry::new()).unwrap(),
        load("()"),
    ] {
        for cast in SCENES {
            let mut sim = scene(cast, 1);
            run(&mut sim, 300);
            let count = sim.world.len() as usize;
            assert_eq!(sim.reload(content.clone()).ended.len(), count);
            run(&mut sim, 300);
            let census = sim.view().census();
            assert_eq!(
                (sim.world.len(), census.effects, census.grants, census.runs),
                (0, 0, 0, 0)
            );
            fresh(&sim).load(&sim.save()).unwrap();
        }
    }
}

#[test]
fn a_walk_goes_on_when_the_one_that_it_gave_way_to_is_ended() {
    let body = r#"abilities: {
            "it": (steps: [MoveTo("point(2, 0, 0)"), Damage(7, "self")]),
            "flee": (steps: [MoveTo("point(-9, 0, 0)")]),
        },
        actors: { "me": (speed: 2, abilities: ["it", "flee"]) }"#;
    let edits = [(r#"[MoveTo("point(-9, 0, 0)")]"#, "[Wait(1), Wait(1)]")];
    let start = |f: &mut Solo| _ = f.cast("it").cast("flee").wait(0.5);
    carried(body, start, &edits, |f, _, _| {
        let before = f.get("health");
        f.wait(2.0);
        assert_eq!(f.get("health"), before - 7.0);
    });
}
