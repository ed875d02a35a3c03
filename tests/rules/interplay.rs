//! Cases in which two rules meet.

use crate::fight::*;

#[test]
fn overlapping_zones_grant_a_tag_until_the_last_lets_go() {
    let text = r#"effects: { "slow": (duration: Infinite, grants: ["Slowed"]) },
        zones: { "short": (area: Radius(3), effects: ["slow"], lifetime: 1), "long": (area: Radius(3), effects: ["slow"], lifetime: 2) }"#;
    let mut f = Fight::new(text);
    f.spawn("short", "blue", 1.0, 0.0);
    f.spawn("long", "blue", -1.0, 0.0);
    assert_eq!(f.run_to(3.0).log("+|-"), "+Slowed@0, -Slowed@2");
}

#[test]
fn a_stack_that_others_share_cannot_be_held() {
    assert_rejected(
        &ability(
            r#"Scope(effects: ["e"], for: 1)"#,
            r#"effects: { "e": (duration: Infinite, stacking: (limit: 5)) }"#,
        ),
        "stacking",
    );
}

#[test]
fn walking_through_a_zone_enters_and_leaves_it_once() {
    at_every_rate(
        r#"zones: { "pool": (area: Radius(1), on_enter: [Cue("A")], on_leave: [Cue("B")]) }"#,
        |f| {
            f.spawn("pool", "blue", 5.0, 0.0);
            f.sim.combat.steer(f.me, Vec3::X);
            let times = f.run_to(3.0).times("cue");
            assert!(
                times.len() == 2
                    && (0.7..0.81).contains(&times[0])
                    && (1.3..1.41).contains(&times[1]),
                "{times:?}"
            );
        },
    );
}

#[test]
fn the_dead_leave_a_zone_and_the_revived_enter_it_again() {
    let mut f = Fight::new(
        r#"effects: { "e": (duration: Infinite, grants: ["A"]) }, zones: { "pool": (area: Radius(3), effects: ["e"]) }"#,
    );
    let me = f.me;
    f.spawn("pool", "blue", 1.0, 0.0);
    f.damage(me, 100.0);
    assert!(
        f.run_to(1.0)
            .set("health", 1.0)
            .run_to(2.0)
            .holds("stacks(e) == 1")
    );
}

#[test]
fn an_effect_may_react_to_the_death_that_removes_it() {
    let mut f = Fight::new(
        r#"effects: { "martyr": (duration: Infinite, triggers: [(on: "Combat.Died", steps: [Radial(10, 5)])]) }"#,
    );
    let foe = f.apply("martyr").foe(3.0, 0.0);
    f.damage(f.me, 100.0);
    assert_eq!(f.health(foe), 90.0);
}

#[test]
fn content_may_answer_depletion_with_a_second_life() {
    let mut f = Fight::new(
        r#"actors: { "cat": (extends: "dummy", survives_depletion: true,
        triggers: [(on: "Combat.Depleted", steps: [Wait(1), Heal(30, "self")])]) }"#,
    );
    let cat = f.spawn("cat", "red", 3.0, 0.0);
    f.damage(cat, 100.0);
    f.run_to(2.0).damage(cat, 100.0);
    assert_eq!(
        f.run_to(4.0).log("depleted|healed"),
        "depleted@0, healed 30@1, depleted@2, healed 30@3"
    );
}

#[test]
fn a_period_that_kills_is_the_last() {
    let text = r#"effects: { "a": (duration: 9, period: 1, damage: 100), "b": (duration: 9, period: 1, heal: 50) }"#;
    assert_eq!(
        Fight::new(text)
            .apply("a")
            .apply("b")
            .run_to(3.0)
            .log("hit|healed|died|revived"),
        "hit 100@1, died@1"
    );
}

#[test]
fn a_step_that_stuns_its_caster_reaches_everybody_and_is_the_last() {
    let mut f = Fight::new(
        r#"tag_rules: { "Stunned": (cancels: ["Spell"]) }, effects: { "stun": (duration: 1, grants: ["Stunned"]) },
        abilities: { "it": (tags: ["Spell"], steps: [Target(Radius(radius: 5, include_self: true)), Apply("stun"), Cue("A")]) }"#,
    );
    let foe = f.foe(3.0, 0.0);
    assert_eq!(f.cast("it").log("cue|ended"), "ended it Cancelled@0");
    let stunned = f.id("Stunned");
    assert!(f.view().has_tag(f.me, stunned) && f.view().has_tag(foe, stunned));
}

#[test]
fn a_cooldown_outlasts_the_grant() {
    let mut f = Fight::new(
        r#"abilities: { "it": (cooldown: 5) }, effects: { "e": (duration: 1, abilities: ["it"]) }"#,
    );
    assert_eq!(
        f.apply("e")
            .cast("it")
            .run_to(2.0)
            .apply("e")
            .get("cooldown(it)"),
        3.0
    );
}

#[test]
fn a_cooldown_that_starts_at_the_end_needs_a_commit() {
    let mut f = Fight::new(
        r#"abilities: { "it": (tags: ["Spell"], cost: { "mana": 50 }, cooldown: (seconds: 5, starts: AtEnd),
        steps: [Wait(1), Commit([Cue("A"), End]), Forever]) }"#,
    );
    assert_eq!(
        f.cast("it")
            .set("mana", 0.0)
            .run_to(2.0)
            .get("cooldown(it)"),
        0.0
    );
    assert_eq!(f.marks(), "A@1");
    let spell = f.set("mana", 50.0).cast("it").run_to(4.0).id("Spell");
    assert_eq!(f.sim.edit().cancel_tagged(f.me, spell), Ok(1));
    assert_eq!(f.get("cooldown(it)"), 5.0);
}

#[test]
fn two_grants_of_one_ability_still_run_one_at_a_time() {
    let mut f = Fight::new(&ability("Wait(1)", ""));
    f.grant("it");
    f.grant("it");
    assert_eq!(
        f.tap("fire")
            .run_to(0.5)
            .tap("fire")
            .run_to(0.9)
            .count("activated"),
        1
    );
}

#[test]
fn one_press_starts_only_the_next_blow_of_a_combo() {
    let mut f = Fight::new(
        r#"effects: { "opening": (duration: 1, grants: ["A"]) }, abilities: {
        "first": (input: "fire", blocked_by: ["A"], steps: [Apply("opening", "self")]), "second": (input: "fire", requires: ["A"]) }"#,
    );
    f.grant("second");
    f.grant("first");
    assert_eq!(
        f.tap("fire")
            .run_to(0.5)
            .tap("fire")
            .run_to(1.0)
            .log("activated"),
        "activated first@0, activated second@0.5"
    );
}

#[test]
fn a_passive_trigger_hears_other_abilities_start_and_end() {
    let mut f = Fight::new(
        r#"abilities: { "it": (tags: ["Spell"], steps: [Wait(1)]), "plain": (),
        "passive": (triggers: [(on: Activated, when: "tagged(Spell)", steps: [Cue("A")]), (on: Ended("it"), steps: [Cue("B")])]) }"#,
    );
    let passive = f.grant("passive");
    f.cast("plain")
        .cast("it")
        .run_to(2.0)
        .sim
        .edit()
        .revoke(passive);
    assert_eq!(f.cast("it").run_to(4.0).marks(), "A@0, B@1");
}

#[test]
fn conditions_on_cooldowns_and_stacks_wake_at_the_exact_time() {
    let text = r#"effects: { "e": (duration: 0.777) }, abilities: { "other": (cooldown: 1.234),
        "it": (steps: [Until("stacks(e) == 0"), Cue("A"), Until("charges(other) > 0"), Cue("B")]) }"#;
    at_every_rate(text, |f| {
        assert_eq!(
            f.apply("e").cast("other").cast("it").run_to(2.0).marks(),
            "A@0.777, B@1.234"
        )
    });
}

#[test]
fn a_modifier_may_fade_with_its_time() {
    at_every_rate(
        r#"effects: { "e": (duration: 4, modifiers: [Add("armor", "10 * remaining")]) }"#,
        |f| {
            assert_eq!(f.apply("e").run_to(1.0).get("armor"), 30.0);
        },
    );
}

#[test]
fn live_values_that_feed_each_other_are_stopped() {
    let mut f = Fight::new(
        r#"effects: { "e": (duration: 1, modifiers: [Add("armor", "source.armor + 1")]) }"#,
    );
    let foe = f.foe(3.0, 0.0);
    f.apply_from(foe, "e");
    let spec = f.view().spec(f.id("e"), f.me);
    f.sim.edit().apply_spec(foe, &spec).unwrap();
    assert!(!f.faults().is_empty());
    assert_eq!(f.run_to(2.0).get("armor"), 0.0);
}

#[test]
fn back_to_back_scopes_leave_no_gap() {
    let mut f = Fight::new(
        r#"abilities: { "look": (steps: [Wait(1), If("has(B) and not has(A)", [Cue("C")])]),
        "it": (steps: [Scope(tags: ["A"], for: 1), Scope(tags: ["B"], for: 1)]) }"#,
    );
    assert_eq!(f.cast("look").cast("it").run_to(2.0).marks(), "C@1");
}

#[test]
fn a_notify_may_start_the_montage_that_interrupts_it() {
    let mut f = Fight::new(
        r#"montages: { "next": (length: 1),
            "m": (length: 1, notifies: [(at: 0.5, event: "Ping"), (at: 0.5, name: "late")], windows: [(name: "w", tags: ["A"])]) },
        abilities: { "it": (steps: [Montage("m")]), "follow": (on: ["Ping"], steps: [Montage("next")]) }"#,
    );
    f.grant("follow");
    assert_eq!(
        f.cast("it").run_to(2.0).log("notify|close|over"),
        "notify Ping@0.5, close w interrupted@0.5, over m interrupted@0.5, over next@1.5"
    );
}

#[test]
fn each_pass_of_a_looping_montage_rounds_to_a_millisecond() {
    let text = ability(
        r#"Montage("m")"#,
        r#"montages: { "m": (rate: 3, sections: [(name: "s", length: 1, next: "s")]) }"#,
    );
    assert_eq!(
        Fight::new(&text).cast("it").run_to(10.1).times("section")[30],
        9.99
    );
}

#[test]
fn parallel_branches_share_one_list_of_targets() {
    let mut f = Fight::new(&ability(
        "Parallel([[Wait(1), Target(Radius(9))], [Target(Myself), Wait(2), Damage(1)]])",
        "",
    ));
    let foe = f.foe(3.0, 0.0);
    assert_eq!(f.cast("it").run_to(3.0).whom("hit"), [foe]);
}

#[test]
fn a_charm_lends_its_team_while_it_lasts() {
    let mut f = Fight::new(r#"effects: { "charm": (duration: 1, charms: true) }"#);
    let (me, foe) = (f.me, f.foe(3.0, 0.0));
    assert_eq!(
        f.apply_from(foe, "charm").view().attitude(me, foe),
        Some(Attitude::Friendly)
    );
    assert_eq!(
        f.run_to(1.0).view().attitude(me, foe),
        Some(Attitude::Hostile)
    );
}

#[test]
fn a_caster_can_count_and_remove_only_its_own_marks() {
    let mut f = Fight::new(&ability(
        r#"Apply("mark", "self"), Cue(tag: "A", magnitude: "own_stacks(mark)"), Remove(effect: "mark", from: "self", only_own: true)"#,
        r#"effects: { "mark": (duration: 9, stacking: (by: Source)) }"#,
    ));
    let foe = f.foe(3.0, 0.0);
    assert_eq!(
        f.apply_from(foe, "mark")
            .apply_from(foe, "mark")
            .cast("it")
            .get("stacks(mark)"),
        2.0
    );
    assert_eq!(f.marks(), "A=1@0");
}

#[test]
fn cooldowns_can_be_cut_by_tag_and_a_shared_one_is_cut_once() {
    let mut f = Fight::new(
        r#"abilities: { "a": (tags: ["Spell"], cooldown: (seconds: 5, group: "g")), "plain": (cooldown: 5),
        "b": (tags: ["Spell"], cooldown: (seconds: 5, group: "g")), "it": (steps: [AdjustCooldown(tags: "Spell", by: -1)]) }"#,
    );
    f.grant("b");
    f.cast("a").cast("plain").cast("it");
    assert_eq!([f.get("cooldown(a)"), f.get("cooldown(plain)")], [4.0, 5.0]);
}

#[test]
fn corpses_can_be_found_and_raised_and_shots_swatted() {
    let mut f = Fight::new(&ability(
        r#"Target(Radius(radius: 9, finds: Corpses)), SetBase("health", 5, "targets"),
        Target(Radius(radius: 9, finds: Projectiles)), Despawn("targets")"#,
        r#"projectiles: { "bolt": (speed: 1) }"#,
    ));
    let (dead, living) = (f.foe(3.0, 0.0), f.foe(6.0, 0.0));
    f.spawn("bolt", "blue", 0.0, 4.0);
    f.damage(dead, 100.0);
    assert_eq!(
        f.cast("it").log("revived|despawned"),
        "revived@0, despawned bolt Dismissed@0"
    );
    assert_eq!([f.health(dead), f.health(living)], [5.0, 100.0]);
}

#[test]
fn a_charm_says_whose_it_is_while_it_lasts() {
    let mut f = Fight::new(r#"effects: { "charm": (duration: 1, charms: true) }"#);
    let foe = f.foe(3.0, 0.0);
    assert!(f.holds("self.charmer == none"));
    assert_eq!(
        f.apply_from(foe, "charm")
            .get("distance(self, self.charmer)"),
        3.0
    );
    assert!(f.run_to(1.5).holds("self.charmer == none"));
}
