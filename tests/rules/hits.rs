//! The staged hit, interceptors, depletion and death.

use crate::fight::*;

fn guarded(interceptors: &str) -> Fight {
    let mut f = Fight::new(&format!(
        r#"effects: {{ "rider": (duration: 1, grants: ["Stunned"]),
        "guard": (duration: Infinite, vars: {{ "left": 30 }}, interceptors: [{interceptors}]) }}"#
    ));
    f.apply("guard").forget();
    f
}

#[test]
fn a_hit_goes_through_its_stages_in_order() {
    let mut f = guarded(
        r#"(stage: Absorb, rules: [Absorb("left")]), (stage: Mitigate, rules: [Amount("hit.amount - 20")]),
        (stage: Amplify, rules: [Scale(2), Tag("Hit.Crit")])"#,
    );
    let hit = f.damage(f.me, 100.0);
    assert_eq!(
        [
            hit.raw,
            hit.after(Stage::Amplify),
            hit.mitigated(),
            hit.absorbed(),
            hit.dealt,
            hit.overkill
        ],
        [100.0, 200.0, 20.0, 30.0, 100.0, 50.0]
    );
    assert_eq!(hit.tags(), [f.id("Hit.Crit")]);
    let stages: Vec<_> = hit
        .adjustments()
        .iter()
        .map(|change| change.stage)
        .collect();
    assert_eq!(stages, [Stage::Amplify, Stage::Mitigate, Stage::Absorb]);
}

#[test]
fn the_next_hit_of_an_instant_sees_what_an_interceptor_changed() {
    let mut f = guarded(
        r#"(stage: Absorb, rules: [Absorb("left")], then: [If("left == 0", [RemoveSelf])])"#,
    );
    assert_eq!(
        [20.0; 3].map(|amount| f.damage(f.me, amount).dealt),
        [0.0, 10.0, 20.0]
    );
    assert_eq!(f.count("removed guard"), 1);
    let mut f = guarded(r#"(rules: [Amount("left"), Set("left", "left / 2")])"#);
    assert_eq!(
        [1.0; 2].map(|amount| f.damage(f.me, amount).dealt),
        [30.0, 15.0]
    );
}

#[test]
fn interceptors_of_a_stage_go_by_their_order() {
    let mut f = guarded(
        r#"(order: 2, rules: [Scale(0.5)]), (order: "left - 29", rules: [Amount("hit.amount - 10")])"#,
    );
    assert_eq!(f.damage(f.me, 50.0).dealt, 20.0);
}

#[test]
fn a_cancelled_hit_drops_its_effects_unless_a_tag_bypasses() {
    let mut f = guarded(r#"(stage: Avoid, bypassed_by: "Attack", rules: [Cancel])"#);
    let hit = Hit::damage(10.0).effect(f.id("rider"));
    assert!(f.hit(f.me, hit.clone()).cancelled);
    assert!(f.holds("health == 100 and not has(Stunned)"));
    f.hit(f.me, hit.tag(f.id("Attack.Heavy")));
    assert!(f.holds("health == 90 and has(Stunned)"));
}

#[test]
fn each_side_intercepts_only_its_own_kind() {
    let mut f = guarded(
        r#"(on: DamageDealt, rules: [Scale(2)]), (on: DamageTaken, rules: [Scale(3)]),
        (on: HealingGiven, rules: [Scale(5)]), (on: HealingTaken, rules: [Scale(7)])"#,
    );
    let (me, foe) = (f.me, f.foe(3.0, 0.0));
    assert_eq!(f.hit(foe, Hit::damage(10.0).attacker(me)).dealt, 20.0);
    assert_eq!(f.hit(me, Hit::damage(10.0).attacker(foe)).dealt, 30.0);
    assert_eq!(f.hit(foe, Hit::heal(1.0).attacker(me)).dealt, 5.0);
    assert_eq!(f.hit(me, Hit::heal(1.0).attacker(foe)).dealt, 7.0);
}

#[test]
fn an_interceptor_keeps_to_its_attribute() {
    let mut f = guarded(r#"(rules: [Scale(0.5)]), (attribute: "mana", rules: [Scale(3)])"#);
    assert_eq!(f.damage(f.me, 10.0).dealt, 5.0);
    assert_eq!(
        f.hit(f.me, Hit::damage(10.0).attribute(f.id("mana"))).dealt,
        30.0
    );
}

#[test]
fn interceptors_change_the_duration_of_effects() {
    let mut f = guarded(
        r#"(on: EffectTaken, rules: [Duration("event.duration + 1")]), (on: EffectGiven, rules: [Scale(3)])"#,
    );
    let me = f.me;
    f.apply("rider")
        .run_to(5.0)
        .apply_from(me, "rider")
        .run_to(10.0);
    assert_eq!(f.times("removed rider"), [2.0, 9.0]);
}

#[test]
fn the_lethal_stage_sees_only_killing_blows_and_has_a_cooldown() {
    let mut f = guarded(
        r#"(stage: Lethal, cooldown: 60, rules: [Amount("health - 1")], then: [Cue("A")])"#,
    );
    assert_eq!(
        [40.0, 500.0, 500.0].map(|amount| f.damage(f.me, amount).dealt),
        [40.0, 59.0, 1.0]
    );
    assert_eq!(f.log("cue|died"), "cue A@0, died@0");
}

#[test]
fn a_reaction_follows_the_hit_that_caused_it() {
    let mut f = Fight::new(
        r#"effects: { "blow": (damage: 30, cue: "A"), "mend": (heal: 5, cue: "B"),
        "e": (duration: Infinite, triggers: [(on: "Combat.Damaged", steps: [Apply("mend", "self")])]) }"#,
    );
    assert_eq!(f.apply("e").apply("blow").get("health"), 75.0);
    assert_eq!(f.marks(), "A=-30@0, B=5@0");
}

#[test]
fn a_hit_needs_no_instigator() {
    let mut f = Fight::new("");
    assert_eq!(f.damage(f.me, 40.0).attacker, None);
    assert_eq!(f.get("health"), 60.0);
}

#[test]
fn depletion_fires_once_by_any_route_and_rearms() {
    let mut f = Fight::new(
        r#"actors: { "troll": (extends: "dummy", survives_depletion: true) },
        effects: { "drain": (changes: [Add("health", -500)]) }"#,
    );
    f.me = f.spawn("troll", "red", 3.0, 0.0);
    f.damage(f.me, 100.0);
    f.damage(f.me, 100.0);
    assert_eq!(f.count("depleted"), 1);
    assert_eq!(
        f.set("health", 1.0)
            .apply("drain")
            .apply("drain")
            .count("depleted"),
        2
    );
    assert_eq!(f.set("health", 1.0).set("health", 0.0).count("depleted"), 3);
    assert_eq!(
        f.set("health", 1.0)
            .set("max_health", 0.0)
            .count("depleted"),
        4
    );
    assert!(f.view().is_alive(f.me) && f.count("died") == 0);
}

#[test]
fn death_ends_abilities_and_effects_except_those_that_survive_it() {
    let mut f = Fight::new(
        r#"
        abilities: { "it": (steps: [Wait(2)]), "haunt": (survives_death: true, steps: [Wait(2)]) },
        effects: { "buff": (duration: 2), "curse": (duration: 2, survives_death: true) }"#,
    );
    f.cast("it")
        .cast("haunt")
        .apply("buff")
        .apply("curse")
        .run_to(1.0);
    f.damage(f.me, 100.0);
    assert_eq!(f.activate("it"), Err(Refusal::Dead));
    assert_eq!(
        f.sim.edit().hit(f.me, &Hit::heal(1.0)),
        Err(Error::Dead(f.me))
    );
    assert_eq!(
        f.run_to(3.0).log("ended"),
        "ended it Died@1, ended haunt Completed@2"
    );
    assert_eq!(
        f.log("removed"),
        "removed buff Died@1, removed curse Expired@2"
    );
    assert!(f.holds("has(State.Dead)"));
    assert!(
        f.set("health", 10.0)
            .holds("alive(self) and not has(State.Dead)")
    );
    assert_eq!(
        f.log("depleted|died|revived"),
        "depleted@1, died@1, revived@3"
    );
}

#[test]
fn credit_survives_the_despawn_of_the_instigator() {
    let mut f =
        Fight::new(r#"effects: { "e": (duration: 60, period: 20, damage: "5 * source.attack") }"#);
    let foe = f.foe(3.0, 0.0);
    f.apply_from(foe, "e").sim.world.despawn(foe).unwrap();
    let died = f.run_to(41.0).event("died");
    assert!(matches!(died.kind, EventKind::Died { killer, .. } if killer == Some(foe)));
}

#[test]
fn both_sides_hear_of_hits_misses_and_kills() {
    let mut f = Fight::new(
        r#"effects: { "dodge": (duration: 1, interceptors: [(stage: Avoid, rules: [Cancel])]),
        "e": (duration: Infinite, triggers: [
        (on: "Combat.Dealt", steps: [Cue(tag: "A", magnitude: "event.dealt")]), (on: "Combat.Killed", steps: [Cue("B")]),
        (on: "Combat.Missed", steps: [Cue("C")]), (on: "Combat.GaveHealing", steps: [Cue(tag: "D", magnitude: "event.dealt")])]) }"#,
    );
    let (me, foe) = (f.me, f.foe(3.0, 0.0));
    f.apply("e").try_apply(foe, "dodge").unwrap();
    f.hit(foe, Hit::damage(5.0).attacker(me));
    f.run_to(1.0).hit(foe, Hit::damage(5.0).attacker(me));
    f.hit(foe, Hit::heal(9.0).attacker(me));
    f.hit(foe, Hit::damage(500.0).attacker(me));
    assert_eq!(f.marks(), "C@0, A=5@1, D=5@1, A=100@1, B@1");
}

#[test]
fn a_corpse_lasts_as_long_as_content_says() {
    at_every_rate(
        r#"actors: { "imp": (extends: "dummy", corpse: 1.5) }"#,
        |f| {
            let imp = f.spawn("imp", "blue", 3.0, 0.0);
            f.damage(imp, 100.0);
            assert_eq!(f.run_to(2.0).log("despawned"), "despawned imp Died@1.5");
            assert!(!f.sim.world.contains(imp));
        },
    );
}

#[test]
fn a_rule_may_use_its_effect_up_and_apply_another_before_the_next_hit() {
    let mut f = Fight::new(
        r#"effects: { "flurry": (damage: [500, 500]),
        "safe": (duration: 1, interceptors: [(stage: Avoid, rules: [Cancel])]),
        "cheat": (duration: 9, interceptors: [(stage: Lethal, rules: [Amount("health - 1"), Apply("safe"), UseUp], then: [Cue("A")])]) }"#,
    );
    assert_eq!(
        f.apply("cheat").apply("flurry").log("hit|avoided|cue"),
        "hit 99@0, avoided@0, cue A@0"
    );
    assert_eq!(f.get("stacks(cheat)"), 0.0);
}
