//! Asking for the tags of the ability behind a hit or an effect.

use crate::fight::*;

fn content(effect: &str) -> String {
    format!(
        r#"abilities: {{
            "bolt": (tags: "Spell", steps: Spawn(what: "shot")),
            "burn_self": (tags: "Spell", steps: Apply("burn", "self")),
            "chop": (tags: "Attack.Heavy", steps: Damage(10, "self")),
        }},
        projectiles: {{ "shot": (speed: 10, on_hit: Damage(amount: 10, effects: "burn")) }},
        effects: {{ "burn": (duration: 1, period: 1, damage: 3), "it": (duration: Infinite, {effect}) }},"#
    )
}

#[test]
fn an_interceptor_knows_the_ability_through_projectiles_and_effects() {
    let text = content(
        r#"interceptors: (on: DamageDealt, when: "ability_tagged(Spell)", rules: Scale(2))"#,
    );
    let mut f = Fight::new(&text);
    let foe = f.foe(5.0, 0.0);
    f.apply("it").cast("bolt").cast("chop").run_to(3.0);
    assert_eq!([f.health(foe), f.health(f.me)], [74.0, 90.0]);
}

#[test]
fn triggers_know_it_of_hits_effects_and_activations() {
    let mut f = Fight::new(&content(
        r#"triggers: [
            (on: "Combat.Damaged", when: "ability_tagged(Attack)", steps: Cue("A")),
            (on: EffectApplied("burn"), when: "ability_tagged(Spell)", steps: Cue("B")),
            (on: Activated, when: "ability_tagged(Spell)", steps: Cue("C")),
        ]"#,
    ));
    f.apply("it").apply("burn");
    f.damage(f.me, 1.0);
    f.cast("chop").cast("burn_self").run_to(2.0);
    assert_eq!(f.marks(), "A@0, C@0, B@0");
}

#[test]
fn a_trigger_that_waits_still_knows_it_after_a_load() {
    let mut f = Fight::new(&content(
        r#"triggers: (on: "Combat.Damaged", steps: [Wait(1), If("ability_tagged(Attack)", Cue("A"))])"#,
    ));
    f.apply("it").cast("chop").run_to(0.5);
    let saved = f.sim.save();
    f.sim.load(&saved).unwrap();
    assert_eq!(f.run_to(2.0).marks(), "A@1");
}

#[test]
fn tagged_still_does_not_hold_and_gets_a_warning() {
    let warns = |text: &str| {
        let content = load(text);
        let mut warnings = content.warnings().iter();
        warnings.any(|warning| warning.to_string().contains("`ability_tagged(Attack)`"))
    };
    let slip =
        content(r#"triggers: (on: "Combat.Damaged", when: "tagged(Attack)", steps: Cue("A"))"#);
    assert!(warns(&slip));
    assert_eq!(Fight::new(&slip).apply("it").cast("chop").marks(), "");
    assert!(warns(&content(
        r#"interceptors: (when: "not tagged(Attack)", rules: Cancel)"#
    )));

    assert!(!warns(&format!(r#"{slip} from_game: ["Attack.Heavy"]"#)));
    assert!(!warns(&content(
        r#"triggers: (on: Activated, when: "tagged(Attack)", steps: Cue("A"))"#
    )));
    assert!(!warns(&content(
        r#"interceptors: [(rules: Tag("Attack.Heavy")), (when: "tagged(Attack)", rules: Cancel)]"#
    )));
}
