//! Durations, periods, specs, requirements, grants and cues.

use crate::fight::*;

#[test]
fn the_first_period_comes_late_and_one_due_at_expiry_runs() {
    let text = r#"effects: {
        "late": (duration: 4, period: 1, damage: 5),
        "eager": (duration: 4, period: 1, damage: 5, tick_at_once: true),
    }"#;
    at_every_rate(text, |f| {
        assert_eq!(f.apply("late").run_to(5.0).get("health"), 80.0);
        assert_eq!(f.times("hit"), [1.0, 2.0, 3.0, 4.0]);
        assert_eq!(f.forget().apply("eager").run_to(10.0).get("health"), 55.0);
        assert_eq!(f.times("hit"), [5.0, 6.0, 7.0, 8.0, 9.0]);
    });
}

#[test]
fn one_long_step_runs_every_period() {
    let text = r#"effects: { "e": (duration: 3, period: 0.5, damage: 10) }"#;
    let ticks = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0];
    at_every_rate(text, |f| {
        assert_eq!(f.apply("e").run_to(10.0).times("hit 10"), ticks)
    });
    let mut f = Fight::new(text);
    f.apply("e").sim.step_by(Time::from_secs(10.0));
    assert_eq!(f.times("hit 10"), ticks);
}

#[test]
fn a_snapshot_stays_and_a_live_value_follows_until_its_source_goes() {
    let mut f = Fight::new(
        r#"effects: { "e": (duration: Infinite,
        modifiers: [Add("armor", "snapshot(source.attack)"), Add("speed", "source.attack"), Add("power", "snapshot(target.mana)")]) }"#,
    );
    let source = f.foe(5.0, 0.0);
    let spec = f.view().spec(f.id("e"), source);
    f.set_on(source, "attack", 20.0).set("mana", 7.0);
    f.sim.edit().apply_spec(f.me, &spec).unwrap();
    let read = |f: &Fight| ["armor", "speed - 5", "power - 100"].map(|text| f.get(text));
    assert_eq!(read(&f), [10.0, 20.0, 7.0]);
    assert_eq!(
        read(f.set_on(source, "attack", 30.0).set("mana", 9.0)),
        [10.0, 30.0, 7.0]
    );
    f.sim.world.despawn(source).unwrap();
    assert_eq!(read(f.run_to(30.0).set("speed", 5.0)), [10.0, 30.0, 7.0]);
}

#[test]
fn a_spec_is_edited_before_it_is_applied() {
    let mut f = Fight::new(
        r#"effects: { "e": (params: ["bonus"], duration: 1, modifiers: [Add("armor", "bonus * level")]) }"#,
    );
    let spec = EffectSpec::new(f.id("e"));
    assert_eq!(
        f.try_apply(f.me, "e"),
        Err(EffectRefusal::MissingValue("bonus".into()))
    );
    let unknown = f
        .sim
        .edit()
        .apply_spec(f.me, &spec.clone().set("bonus", 1.0).set("bnus", 1.0));
    assert_eq!(unknown, Err(EffectRefusal::UnknownValue("bnus".into())));
    let spec = spec
        .set("bonus", 4.0)
        .level(3.0)
        .tag(f.id("Fire"))
        .duration(Time::from_secs(2.0));
    f.sim.edit().apply_spec(f.me, &spec).unwrap();
    assert_eq!(f.run_to(1.5).get("armor"), 12.0);
    let fire = TagQuery::Has(f.id("Fire"));
    assert_eq!(f.sim.edit().remove_tagged(f.me, &fire), Ok(1));
}

#[test]
fn immunity_comes_before_interceptors_then_requirements_then_chance() {
    let mut f = Fight::new(
        r#"effects: {
        "burn": (tags: ["Fire"], requires: "has(A)", chance: "armor", removes: "B", then: ["after"]),
        "immune": (duration: Infinite, immune_to: "Fire"),
        "ward": (duration: Infinite, interceptors: [(on: EffectTaken, when: "tagged(Fire)", rules: [Cancel])]),
        "wet": (duration: Infinite, tags: ["B"]),
        "after": (),
    }"#,
    );
    let (ward, immune) = (f.hold("ward"), f.hold("immune"));
    let burn = |f: &mut Fight| f.try_apply(f.me, "burn");
    assert_eq!(
        burn(f.apply("wet")),
        Err(EffectRefusal::Immune(f.id("immune")))
    );
    assert_eq!(
        burn(f.remove(immune)),
        Err(EffectRefusal::Intercepted(f.id("ward")))
    );
    assert_eq!(burn(f.remove(ward)), Err(EffectRefusal::Requirement));
    assert_eq!(burn(f.tag("A")), Err(EffectRefusal::Chance));
    assert_eq!(f.count("denied burn"), 4);
    assert_eq!(burn(f.set("armor", 1.0).forget()), Ok(None));
    assert_eq!(
        f.log("applied|removed"),
        "applied burn@0, removed wet Removed@0, applied after@0"
    );
}

#[test]
fn an_application_requirement_is_tested_once_and_a_removal_requirement_always() {
    let mut f = Fight::new(
        r#"effects: { "e": (duration: Infinite, requires: "has(A)", remove_when: "mana < 50") }"#,
    );
    f.tag("A")
        .apply("e")
        .untag("A")
        .run_to(1.0)
        .set("mana", 49.0);
    assert_eq!(f.log("removed"), "removed e Removed@1");
}

#[test]
fn an_inhibited_effect_withdraws_everything_while_its_time_runs_on() {
    let text = r#"abilities: { "gift": () }, effects: { "e": (duration: 5, ongoing: "not has(Stunned)",
        modifiers: [Add("armor", 3)], grants: ["A"], abilities: ["gift"], looping_cue: "B") }"#;
    at_every_rate(text, |f| {
        let given = |f: &Fight| {
            [
                f.holds("armor == 3"),
                f.holds("has(A)"),
                f.holds("granted(gift)"),
                f.view().cues().count() == 1,
            ]
        };
        assert_eq!(given(f.apply("e")), [true; 4]);
        assert_eq!(given(f.run_to(1.0).tag("Stunned")), [false; 4]);
        assert_eq!(given(f.run_to(2.0).untag("Stunned")), [true; 4]);
        assert_eq!(given(f.run_to(6.0)), [false; 4]);
        assert_eq!(
            f.log("inhibited|resumed|removed"),
            "inhibited e@1, resumed e@2, removed e Expired@5"
        );
    });
}

#[test]
fn content_chooses_how_periods_resume() {
    for (resume, ticks) in [
        ("KeepPhase", &[2.0, 6.0][..]),
        ("Reset", &[2.0, 6.5]),
        ("TickAndReset", &[2.0, 4.5, 6.5]),
    ] {
        let text = format!(
            r#"effects: {{ "e": (duration: Infinite, period: 2, damage: 1, ongoing: "not has(A)", on_resume: {resume}) }}"#
        );
        at_every_rate(&text, |f| {
            f.apply("e")
                .run_to(3.0)
                .tag("A")
                .run_to(4.5)
                .untag("A")
                .run_to(7.0);
            assert_eq!(f.times("hit"), ticks, "{resume}");
        });
    }
}

#[test]
fn a_tag_lasts_as_long_as_its_last_effect() {
    let text = r#"effects: { "a": (duration: 2, grants: ["Slowed"]), "b": (duration: 5, grants: ["Slowed"]) }"#;
    at_every_rate(text, |f| {
        assert_eq!(f.apply("a").apply("b").get("tag_count(Slowed)"), 2.0);
        assert_eq!(f.run_to(2.0).get("tag_count(Slowed)"), 1.0);
        assert_eq!(
            f.run_to(6.0).apply("a").apply("a").get("tag_count(Slowed)"),
            2.0
        );
        assert_eq!(
            f.run_to(9.0).log("+|-"),
            "+Slowed@0, -Slowed@5, +Slowed@6, -Slowed@8"
        );
    });
}

#[test]
fn a_granted_ability_is_cancelled_finished_or_kept() {
    for (policy, end, is_kept) in [
        ("Cancel", "Revoked@1", false),
        ("Finish", "Completed@2", false),
        ("Keep", "Completed@2", true),
    ] {
        let mut f = Fight::new(&ability(
            "Wait(2)",
            &format!(
                r#"effects: {{ "e": (duration: 1, abilities: [(ability: "it", on_remove: {policy})]) }}"#
            ),
        ));
        f.apply("e").activate("it").unwrap();
        assert_eq!(f.run_to(3.0).log("ended"), format!("ended it {end}"));
        assert_eq!(f.activate("it").is_ok(), is_kept);
    }
}

#[test]
fn inhibiting_an_effect_cancels_every_run_of_its_ability() {
    let mut f = Fight::new(
        r#"
        abilities: { "it": (instancing: PerExecution, holds: ["Casting"], steps: [Wait(9)]) },
        effects: { "e": (duration: Infinite, ongoing: "not has(A)", abilities: ["it"]) }"#,
    );
    assert_eq!(
        f.apply("e")
            .cast("it")
            .cast("it")
            .cast("it")
            .get("tag_count(Casting)"),
        3.0
    );
    assert_eq!(f.tag("A").count("ended"), 3);
    assert_eq!(
        (f.get("tag_count(Casting)"), f.view().census().tasks),
        (0.0, 0)
    );
    assert_eq!(f.activate("it"), Err(Refusal::NotGranted));
    assert!(f.untag("A").activate("it").is_ok());
}

#[test]
fn cues_are_executed_added_and_removed() {
    let mut f = Fight::new(
        r#"effects: { "once": (cue: "A"), "e": (duration: 2, period: 1, cue: "B", looping_cue: "Fire") }"#,
    );
    f.apply("once").apply("e").run_to(3.0);
    assert_eq!(f.marks(), "A@0, B@1, B@2");
    assert_eq!(f.log("play|stop"), "play Fire@0, stop Fire@2");
    let burning = f.forget().hold("e");
    assert_eq!(
        f.remove(burning).run_to(3.05).log("play|stop"),
        "play Fire@3, stop Fire@3"
    );
    assert_eq!(f.view().cues().count(), 0);
}

#[test]
fn an_effect_removed_by_its_own_first_change_leaves_nothing() {
    let mut f = Fight::new(
        r#"effects: {
        "e": (duration: 9, modifiers: [Add("armor", 10), Add("speed", 5)], grants: ["Stunned", "Rooted"]),
        "purge": (duration: Infinite, triggers: [(on: AttributeChanged("armor"), steps: [Remove("e", "self")])]),
    }"#,
    );
    f.apply("purge").forget().apply("e");
    assert!(f.holds("armor == 0 and speed == 5 and not has(Stunned) and not has(Rooted)"));
    assert_eq!(f.log("applied|removed"), "applied e@0, removed e Removed@0");
}

#[test]
fn hooks_run_at_application_period_expiry_and_removal() {
    let text = r#"effects: { "e": (duration: 2, period: 1, on_apply: [Cue("A")], on_period: [Cue(tag: "B", magnitude: "elapsed")],
        on_expire: [Cue("C")], on_remove: [Cue("D")]) }"#;
    at_every_rate(text, |f| {
        assert_eq!(
            f.apply("e").run_to(3.0).marks(),
            "A@0, B=1@1, B=2@2, C@2, D@2"
        );
        let early = f.forget().hold("e");
        assert_eq!(f.remove(early).run_to(6.0).marks(), "A@3, D@3");
    });
}

#[test]
fn a_trigger_has_a_condition_and_an_internal_cooldown() {
    let text = r#"effects: { "e": (duration: Infinite, triggers: [
        (on: "Combat.Damaged", when: "event.dealt >= 5", cooldown: 2, steps: [Cue(tag: "A", magnitude: "event.dealt")])]) }"#;
    at_every_rate(text, |f| {
        f.apply("e");
        for (time, amount) in [(0.0, 4.0), (1.0, 5.0), (2.999, 6.0), (3.0, 7.0)] {
            let me = f.me;
            f.run_to(time).damage(me, amount);
        }
        assert_eq!(f.marks(), "A=5@1, A=7@3");
    });
}
