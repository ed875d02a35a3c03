//! Dispelling, lengthening, copying and counting effects.

use crate::fight::*;

const BUFFS: &str = r#"effects: {
    "middle": (duration: 5, tags: ["Spell"]),
    "long": (duration: 9, grants: ["Spell"]),
    "short": (duration: 2, tags: ["Spell"], on_expire: Cue("A")),
    "endless": (duration: Infinite, tags: ["Spell"]),
    "other": (duration: 3),
    "might": (
        duration: 4, tags: ["Fire"], vars: { "bonus": 1 }, modifiers: [Add("attack", "bonus * level")],
        stacking: (limit: 5, expires_one_at_a_time: true),
    ),
    "warded": (duration: 9, immune_to: "Fire"),
}"#;

fn buffed(steps: &str) -> Fight {
    let mut f = Fight::new(&ability(steps, BUFFS));
    for effect in ["other", "middle", "long", "endless", "short"] {
        f.apply(effect);
    }
    f
}

#[test]
fn a_dispel_takes_so_many_in_the_order_asked_for() {
    for (order, names) in [
        ("Oldest", ["middle", "long"]),
        ("Newest", ["short", "endless"]),
        ("Shortest", ["short", "middle"]),
        ("Longest", ["endless", "long"]),
    ] {
        let mut f = buffed(&format!(
            r#"RemoveTagged(tags: "Spell", from: "self", limit: 2, order: {order})"#
        ));
        assert_eq!(f.get("effect_count(Spell)"), 4.0);
        let removed = names.map(|name| format!("removed {name} Removed@0"));
        assert_eq!(f.cast("it").log("removed"), removed.join(", "));
        assert_eq!(f.get("effect_count(self, Spell)"), 2.0);
    }
}

#[test]
fn a_random_dispel_takes_each_in_time_and_never_more_than_its_limit() {
    let mut f = buffed(r#"RemoveTagged(tags: "Spell", from: "self", limit: 1, order: Random)"#);
    for left in [3.0, 2.0, 1.0, 0.0, 0.0] {
        assert_eq!(f.cast("it").get("effect_count(Spell)"), left);
    }
    assert_eq!(f.get("stacks(other)"), 1.0);
}

#[test]
fn a_count_of_effects_is_live() {
    let mut f = buffed(r#"Until("effect_count(Spell) < 3"), Cue("B")"#);
    assert_eq!(f.cast("it").run_to(9.0).marks(), "A@2, B@5");
}

#[test]
fn adjusting_a_duration_moves_the_end_of_timed_effects_only() {
    let mut f = buffed(r#"AdjustDuration(tags: "Spell", by: 1.5), AdjustDuration("other", -0.5)"#);
    assert_eq!(
        f.cast("it").run_to(20.0).times("removed"),
        [2.5, 3.5, 6.5, 10.5]
    );
    let mut f = buffed(r#"AdjustDuration(tags: "Spell", by: 1, limit: 1, order: Longest)"#);
    assert_eq!(f.cast("it").get("remaining(long)"), 10.0);
}

#[test]
fn an_effect_that_is_left_with_no_time_expires_at_once() {
    let mut f = buffed(r#"Wait(1), AdjustDuration("short", -7), Cue("B")"#);
    assert_eq!(
        f.cast("it").run_to(2.5).log("cue|removed"),
        "removed short Expired@1, cue A@1, cue B@1"
    );
}

#[test]
fn an_effect_that_expires_itself_again_and_again_is_stopped_as_a_loop() {
    let mut f = Fight::new(
        r#"effects: { "it": (duration: 1, on_expire: [Apply("it"), AdjustDuration("it", -1)]) }"#,
    );
    let faults = f.apply("it").run_to(1.5).faults();
    assert!(matches!(faults[..], [Fault::Loop { .. }]), "{faults:?}");
}

const GIVE: &str = r#"Target(Radius(9)), Apply(effect: "might", with: { "bonus": 7 }, stacks: 2, level: 3), Wait(1)"#;

#[test]
fn a_stolen_effect_keeps_its_time_stacks_level_and_variables() {
    let steps = format!(r#"{GIVE}, CopyEffects(tags: "Fire", remove: true)"#);
    at_every_rate(&ability(&steps, BUFFS), |f| {
        let foe = f.foe(3.0, 0.0);
        f.cast("it").run_to(1.0);
        assert_eq!(f.whom("removed"), [foe]);
        assert_eq!(
            [f.get("stacks(might)"), f.get("remaining(might)")],
            [2.0, 3.0]
        );
        assert_eq!(f.get("attack"), 10.0 + 7.0 * 3.0 * 2.0);
        assert_eq!(f.run_to(9.0).times("stacked|removed"), [1.0, 4.0, 8.0]);
    });
}

#[test]
fn an_effect_whose_copy_is_refused_stays_where_it_was() {
    let steps = format!(r#"{GIVE}, CopyEffects(effect: "might", remove: true)"#);
    let mut f = Fight::new(&ability(&steps, BUFFS));
    f.foe(3.0, 0.0);
    f.apply("warded").cast("it").run_to(2.0);
    assert_eq!(f.log("denied|removed"), "denied might@1");
}

#[test]
fn a_copy_spreads_to_everyone_but_whom_it_is_from() {
    let mut f = buffed(
        r#"Target(Radius(radius: 9, include_self: true)), CopyEffects("middle", "self", "targets")"#,
    );
    let foes = [f.foe(3.0, 0.0), f.foe(5.0, 0.0)];
    f.run_to(1.0).forget().cast("it").run_to(9.0);
    assert_eq!(f.whom("applied"), foes);
    assert_eq!(f.times("removed middle"), [5.0; 3]);
}

#[test]
fn what_a_scope_or_a_zone_holds_is_not_copied() {
    let mut f = Fight::new(&ability(
        r#"Spawn("aura"), Target(Radius(9)), Scope(effects: ["endless"], steps: CopyEffects("endless", "self", "targets"))"#,
        &format!(
            r#"{BUFFS}, zones: {{ "aura": (area: Radius(radius: 1, include_self: true), effects: ["endless"]) }}"#
        ),
    ));
    f.foe(5.0, 0.0);
    assert_eq!(f.cast("it").whom("applied"), [f.me; 2]);
}

#[test]
fn a_name_of_the_wrong_kind_says_what_to_write() {
    for (steps, words) in [
        (
            r#"Remove("Spell", "self")"#,
            "that is a tag, so use `RemoveTagged`",
        ),
        (
            r#"AdjustDuration("Spell", 1)"#,
            "that is a tag, so give it as `tags`",
        ),
        (r#"Wait("stacks(Spell)")"#, "`effect_count(Spell)` counts"),
        (r#"Set("mana", 5)"#, "use `SetBase`"),
        ("Damage(5)", r#""targets" for those that it was activated"#),
    ] {
        assert_rejected(&ability(steps, ""), words);
    }
}

#[test]
fn a_copy_takes_no_time_from_the_stack_that_it_joins() {
    let mut f = Fight::new(&ability(
        r#"Target(Radius(5)), CopyEffects("might")"#,
        BUFFS,
    ));
    let foe = f.foe(2.0, 0.0);
    f.try_apply(foe, "might").unwrap();
    f.run_to(3.9).apply("might").cast("it");
    assert_eq!(f.get("stacks(might)"), 2.0);
    assert_close(f.get("remaining(might)"), 4.0);
}

#[test]
fn what_death_took_can_be_copied_by_what_the_death_sets_off_and_no_later() {
    let mut f = Fight::new(
        r#"effects: {
            "rot": (duration: 10, tags: ["Spell"]),
            "curse": (duration: Infinite, tags: ["Spell"]),
            "ward": (duration: 10, tags: ["Spell"], interceptors: [(rules: [UseUp])]),
            "reaper": (duration: Infinite, triggers: [(on: "Combat.Killed", steps: Repeat(2, [
                CopyEffects(tags: "Spell", from: "event.target"), Wait(1),
            ]))]),
        }"#,
    );
    let foe = f.apply("reaper").foe(2.0, 0.0);
    for effect in ["rot", "curse", "ward"] {
        f.try_apply(foe, effect).unwrap();
    }
    let blow = Hit::damage(100.0).attacker(f.me);
    f.run_to(1.0).hit(foe, blow);
    assert_eq!(f.run_to(4.0).get("effect_count(Spell)"), 1.0);
    assert_close(f.get("remaining(rot)"), 6.0);
}
