//! Abilities as values, and the steps that take one.

use crate::fight::*;

const KIT: &str = r#"
    keys: { "last": Ability },
    abilities: {
        "bolt": (tags: ["Spell", "Fire"], cooldown: 10, steps: Spawn("shot")),
        "pulse": (
            tags: "Spell", memory: { "pulses": 0 }, cooldown: 10,
            steps: Scope(effects: "stance", steps: Repeat(3, [
                Wait(1), Set("pulses", "pulses + 1"), Cue(tag: "A", magnitude: "10 * level + pulses"),
            ])),
        ),
        "beam": (input: "fire", mode: WhileHeld, steps: Loop([Cue("C"), Wait(1)])),
        "patience": (steps: [Until("level > 1"), Cue("B")]),
        "IT": (steps: [STEPS]),
    },
    projectiles: { "shot": (speed: 10, teams: Hostile, on_hit: Damage(5)) },
    effects: {
        "stance": (duration: Infinite, modifiers: Add("armor", "level")),
        "memory": (duration: Infinite, triggers: (on: "Combat.Dealt", steps: SetKey("last", "hit.ability"))),
    },
"#;

fn with_steps(steps: &str) -> Fight {
    Fight::new(&KIT.replace("STEPS", steps))
}

#[test]
fn an_actors_ability_is_found_by_its_tag() {
    let mut f = with_steps("");
    assert!(f.holds("ability_with(Spell) == no_ability and not is_set(ability_with(Spell))"));
    assert_eq!(
        f.get("cooldown(ability_with(Spell)) + ability_level(bolt)"),
        0.0
    );
    f.cast("bolt").cast("pulse");
    assert_eq!(
        f.value("ability_with(Spell)").as_ability(),
        Some(f.id("bolt"))
    );
    assert!(f.holds("running_with(Spell) == ability(pulse) and running(running_with(Spell))"));
    assert!(f.holds("ability_has(ability_with(Spell), Fire) and not ability_has(pulse, Fire)"));
    assert_eq!(f.get("cooldown(self, ability_with(Fire))"), 10.0);
}

#[test]
fn the_ability_behind_a_hit_can_be_kept_readied_and_activated() {
    let mut f = with_steps(
        r#"AdjustCooldown("key.last", -4), Wait(1), ResetCooldown("key.last"), Activate("key.last")"#,
    );
    let foe = f.foe(3.0, 0.0);
    f.apply("memory").cast("bolt").run_to(1.0).cast("IT");
    assert_eq!(f.get("cooldown(bolt)"), 5.0);
    f.run_to(3.0);
    assert_eq!(f.health(foe), 90.0);
}

#[test]
fn a_new_level_keeps_the_cast_the_memory_and_the_cooldown() {
    let mut f = with_steps(r#"SetAbilityLevel("running_with(Spell)", "ability_level(pulse) + 2")"#);
    f.cast("pulse").run_to(1.5).cast("IT");
    assert_eq!([f.get("armor"), f.get("cooldown(pulse)")], [3.0, 8.5]);
    assert_eq!(f.run_to(4.0).marks(), "A=11@1, A=32@2, A=33@3");
}

#[test]
fn the_game_can_set_a_level_and_what_waits_for_it_wakes() {
    let mut f = with_steps("");
    let grant = f.grant("patience");
    f.cast("patience").run_to(1.0);
    assert!(f.sim.edit().set_ability_level(grant, f64::NAN).is_err());
    assert_eq!(f.sim.edit().set_ability_level(grant, 2.0), Ok(true));
    assert_eq!(f.marks(), "B@1");
    f.sim.edit().revoke(grant);
    assert_eq!(f.sim.edit().set_ability_level(grant, 3.0), Ok(false));
}

#[test]
fn a_step_sets_an_actors_level_and_its_attributes_follow() {
    let steps = ability(
        r#"SetLevel("self.level + 2")"#,
        r#"attributes: { "might": (derived: "5 * level") }"#,
    );
    let mut f = Fight::new(&steps);
    f.cast("it");
    assert_eq!([f.get("might"), f.get("ability_level(it)")], [15.0, 1.0]);
}

#[test]
fn granting_twice_gives_one_and_revoking_can_let_it_finish() {
    let mut f = with_steps(
        r#"Grant(ability: "pulse", level: 2), Grant("pulse"), Activate("pulse"),
           Wait(1.5), Revoke(ability: "pulse", finish: true)"#,
    );
    f.cast("IT").run_to(4.0);
    assert_eq!(
        f.log("granted pulse|revoked"),
        "granted pulse@0, revoked pulse@1.5"
    );
    assert_eq!(f.marks(), "A=21@1, A=22@2, A=23@3");
}

#[test]
fn a_copy_needs_no_grant_and_starts_no_cooldown() {
    let mut f = with_steps(r#"CastCopy(ability: "pulse", level: 4)"#);
    f.cast("IT");
    assert!(f.holds("running(pulse) and not granted(pulse) and cooldown(pulse) == 0"));
    assert_eq!(f.run_to(4.0).marks(), "A=41@1, A=42@2, A=43@3");
}

#[test]
fn a_copy_of_a_held_ability_is_let_go() {
    let mut f = with_steps(r#"CastCopy("beam")"#);
    f.cast("IT").run_to(3.0);
    assert_eq!(f.log("cue|ended beam"), "cue C@0, ended beam Released@0");
}

#[test]
fn an_ability_that_copies_itself_is_stopped() {
    let mut f = with_steps(r#"CastCopy("IT")"#);
    f.cast("IT");
    assert!(matches!(f.faults()[..], [Fault::Loop { .. }]));
}

#[test]
fn steps_do_nothing_with_no_ability() {
    let mut f = with_steps(
        r#"Set("spell", "no_ability"), Grant("spell"), Activate("spell"), CastCopy("spell"),
           Revoke("spell"), SetAbilityLevel("spell", 2), ResetCooldown("spell")"#,
    );
    f.cast("IT");
    assert_eq!(
        f.log("granted|activated|refused|revoked"),
        "granted IT@0, activated IT@0"
    );
}

#[test]
fn a_name_comes_before_a_variable() {
    let mut f = with_steps(
        r#"Set("bolt", 7), Activate("bolt"), Cue(tag: "A", magnitude: "cooldown(bolt) + bolt")"#,
    );
    f.grant("bolt");
    assert_eq!(f.cast("IT").marks(), "A=17@0");
}

#[test]
fn mistakes_are_found_at_load() {
    for (steps, words) in [
        (r#"Grant("blot")"#, "unknown ability `blot`"),
        (r#"Wait("cooldown(blot)")"#, "unknown ability `blot`"),
        (r#"Activate("event.target")"#, "expected an ability"),
        (r#"Wait("event.ability")"#, "is an ability"),
        (r#"If("can_activate(event.ability)")"#, "only trees"),
        (
            r#"Set("spell", "no_ability"), Set("spell", "self")"#,
            "`self`",
        ),
    ] {
        assert_rejected(&KIT.replace("STEPS", steps), words);
    }
    let circular = r#"abilities: { "it": (values: { "n": "charges(ability_with(Spell))" }) }"#;
    assert_rejected(circular, "cannot read `charges`");
}
