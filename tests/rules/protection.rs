//! A zone's effect comes back when whatever kept it off has gone.

use crate::fight::*;

/// Lava, whose `burn` has these fields, and a `guard` with those that lasts for a second.
fn lava(burn: &str, guard: &str, zone: &str) -> String {
    format!(
        r#"zones: {{ "lava": (area: Radius(3), effects: ["burn"], {zone}) }},
        effects: {{
            "burn": (tags: ["Fire"], {burn}),
            "guard": (duration: 1, grants: ["A"], {guard}),
            "dispel": (removes: "Fire"),
        }}"#
    )
}

const FOR_EVER: &str = "duration: Infinite";

/// The fields of `burn` and of `guard` that keep the one off while the other lasts.
const PROTECTIONS: [(&str, &str); 6] = [
    (FOR_EVER, r#"immune_to: "Fire""#),
    (
        FOR_EVER,
        r#"interceptors: [(on: EffectTaken, when: "tagged(Fire)", rules: [Cancel])]"#,
    ),
    (
        "duration: 60",
        r#"interceptors: [(on: EffectTaken, when: "tagged(Fire)", rules: [Scale(0)])]"#,
    ),
    (
        FOR_EVER,
        r#"interceptors: [(on: EffectTaken, order: 1, rules: [Tag("B")]), (on: EffectTaken, order: 2, when: "tagged(B) and tagged(Fire)", rules: [Cancel])]"#,
    ),
    (r#"duration: Infinite, requires: "not has(A)""#, ""),
    (r#"duration: Infinite, remove_when: "has(A)""#, ""),
];

#[test]
fn it_takes_hold_when_the_protection_ends_and_is_tried_only_once_before() {
    for (burn, guard) in PROTECTIONS {
        at_every_rate(&lava(burn, guard, ""), |f| {
            f.apply("guard").spawn("lava", "blue", 0.0, 0.0);
            assert_eq!(f.run_to(0.5).get("stacks(burn)"), 0.0, "{burn} {guard}");
            assert_eq!(f.count("denied|applied burn"), 1, "{burn} {guard}");
            let log = f.forget().run_to(2.0).log("denied|applied");
            assert_eq!(log, "applied burn@1", "{burn} {guard}");
            assert_eq!(f.teleport(f.me, 9.0, 0.0).get("stacks(burn)"), 0.0);
        });
    }
}

#[test]
fn it_comes_back_after_a_cleanse_under_any_protection() {
    for (burn, guard) in PROTECTIONS {
        at_every_rate(&lava(burn, guard, ""), |f| {
            f.spawn("lava", "blue", 0.0, 0.0);
            f.run_to(1.0).apply("guard").apply("dispel").forget();
            let log = f.run_to(3.0).log("denied|applied");
            assert_eq!(log, "applied burn@2", "{burn} {guard}");
        });
    }
}

#[test]
fn it_does_not_follow_somebody_who_left_while_protected() {
    let (burn, guard) = PROTECTIONS[1];
    let mut f = Fight::new(&lava(burn, guard, ""));
    f.apply("guard").spawn("lava", "blue", 0.0, 0.0);
    let me = f.me;
    assert_eq!(
        f.run_to(0.5)
            .teleport(me, 9.0, 0.0)
            .run_to(2.0)
            .count("applied burn"),
        0
    );
}

#[test]
fn waiting_spends_nothing_of_the_protection() {
    let guard = r#"stacking: (limit: 3), interceptors: [(on: EffectTaken, when: "tagged(Fire)", rules: [Cancel, UseUp], then: Cue("C"))]"#;
    let mut f = Fight::new(&lava(FOR_EVER, guard, ""));
    f.apply("guard")
        .apply("guard")
        .spawn("lava", "blue", 0.0, 0.0);
    assert_eq!(f.run_to(0.9).get("stacks(guard)"), 1.0);
    assert_eq!(
        f.run_to(2.0).log("cue|applied burn"),
        "cue C@0, applied burn@1"
    );
}

#[test]
fn a_protection_that_stops_one_application_only_delays_it() {
    for spent in ["rules: [Cancel, UseUp]", "rules: [Cancel], cooldown: 9"] {
        let guard = format!(r#"interceptors: [(on: EffectTaken, when: "tagged(Fire)", {spent})]"#);
        let mut f = Fight::new(&lava(FOR_EVER, &guard, ""));
        f.apply("guard").spawn("lava", "blue", 0.0, 0.0);
        let log = f.run_to(0.5).log("denied|applied burn");
        assert_eq!(log, "denied burn@0, applied burn@0.0167");
    }
}

#[test]
fn it_comes_when_its_owner_is_no_longer_kept_from_giving_it() {
    let guard = r#"interceptors: [(on: EffectGiven, when: "tagged(Fire)", rules: [Cancel])]"#;
    let mut f = Fight::new(&ability(r#"Spawn("lava")"#, &lava(FOR_EVER, guard, "")));
    f.foe(2.0, 0.0);
    let log = f
        .apply("guard")
        .cast("it")
        .run_to(2.0)
        .log("denied|applied burn");
    assert_eq!(log, "denied burn@0, applied burn@1");
}

#[test]
fn a_lost_roll_is_not_rolled_again() {
    let mut f = Fight::new(&lava("duration: Infinite, chance: 0.001", "", ""));
    f.apply("guard").spawn("lava", "blue", 0.0, 0.0);
    assert_eq!(f.run_to(2.0).log("denied|applied burn"), "denied burn@0");
}

#[test]
fn a_plain_dispel_lasts_until_the_next_entry() {
    let mut f = Fight::new(&lava(FOR_EVER, "", ""));
    f.spawn("lava", "blue", 0.0, 0.0);
    assert_eq!(f.apply("dispel").run_to(2.0).get("stacks(burn)"), 0.0);
}

#[test]
fn a_zone_that_reapplies_gives_back_what_is_dispelled_or_runs_out() {
    let (_, guard) = PROTECTIONS[1];
    let mut f = Fight::new(&lava("duration: 2", guard, "reapply: true"));
    f.spawn("lava", "blue", 0.0, 0.0);
    f.run_to(3.0).apply("dispel");
    f.run_to(4.0).apply("guard").apply("dispel").run_to(6.0);
    assert_eq!(
        f.log("applied burn|denied"),
        "applied burn@0, applied burn@2, applied burn@3.0167, applied burn@5"
    );
}

#[test]
fn a_reload_swaps_the_effects_of_those_already_inside() {
    let text = |effects: &str| {
        format!(
            r#"zones: {{ "pool": (area: Radius(3), effects: {effects}) }},
            effects: {{ "old": (duration: Infinite), "kept": (duration: Infinite), "new": (duration: Infinite) }}"#
        )
    };
    let mut f = Fight::new(&text(r#"["old", "kept"]"#));
    f.spawn("pool", "blue", 0.0, 0.0);
    f.run_to(1.0).forget();
    f.content = load(&text(r#"["kept", "new"]"#));
    assert_eq!(f.sim.reload(f.content.clone()).ended, []);
    assert_eq!(
        f.log("applied|removed"),
        "removed old Reloaded@1, applied new@1"
    );
    assert_eq!(f.teleport(f.me, 9.0, 0.0).view().census().effects, 0);
}
