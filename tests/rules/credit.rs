//! `Kill`, acting on another's behalf, and lifetimes that steps change.

use crate::fight::*;

const TROLL: &str = r#"actors: { "troll": (extends: "dummy", survives_depletion: true) }"#;

fn killer(f: &mut Fight) -> Option<Entity> {
    match f.event("died").kind {
        EventKind::Died { killer, .. } => killer,
        _ => unreachable!(),
    }
}

#[test]
fn kill_is_a_death_like_any_other_even_for_one_that_survives_depletion() {
    for template in ["dummy", "troll"] {
        let mut f = Fight::new(&ability("Target(Ray(9)), Kill", TROLL));
        let foe = f.spawn(template, "blue", 3.0, 0.0);
        f.cast("it");
        let log = f.log("health|depleted|died|revived|hit");
        assert_eq!(log, "health 0@0, depleted@0, died@0");
        assert_eq!(killer(&mut f), Some(f.me));
        assert!(!f.view().is_alive(foe));
        f.set_on(foe, "health", 5.0);
        assert!(f.view().is_alive(foe));
    }
}

#[test]
fn a_depleted_actor_dies_once_however_often_it_is_killed() {
    let mut f = Fight::new(&ability("Target(Ray(9)), Kill, Kill", TROLL));
    let troll = f.spawn("troll", "blue", 3.0, 0.0);
    f.damage(troll, 500.0);
    f.forget().cast("it");
    assert_eq!(f.sim.edit().kill(troll, None), Ok(()));
    assert_eq!(f.log("depleted|died|revived"), "died@0");
}

#[test]
fn a_kill_is_credited_to_whoever_it_names() {
    let mut f = Fight::new(&ability(r#"Target(Ray(9)), Kill("self", "target")"#, ""));
    let foe = f.foe(3.0, 0.0);
    assert_eq!(killer(f.cast("it")), Some(foe));

    let mut f = Fight::new(&ability(r#"Kill("self", "none")"#, ""));
    assert_eq!(killer(f.cast("it")), None);

    let bolt = r#"projectiles: { "bolt": (speed: 20, on_hit: Kill(killer: "self")) }"#;
    let mut f = Fight::new(&ability(r#"Spawn("bolt")"#, bolt));
    f.foe(3.0, 0.0);
    assert_eq!(killer(f.cast("it").run_to(1.0)), Some(f.me));

    let mut f = Fight::new("");
    let (me, foe) = (f.me, f.foe(3.0, 0.0));
    f.sim.edit().kill(me, Some(foe)).unwrap();
    assert_eq!(killer(&mut f), Some(foe));
    assert_rejected(&ability("Kill", ""), "nobody to act on");
}

#[test]
fn no_interceptor_or_floor_under_health_stops_a_kill() {
    let text = r#"(
        attributes: { "floor": 0, "health": (min: "floor", max: 100) }, vital: "health",
        effects: { "grave": (duration: 9, modifiers: Add("floor", 1), interceptors: (stage: Lethal, rules: [Cancel])) },
        actors: { "priest": (effects: "grave"), "troll": (extends: "priest", survives_depletion: true) },
    )"#;
    for template in ["priest", "troll"] {
        let content = Content::from_ron(text).unwrap();
        let health = content.attribute("health").unwrap();
        let mut sim = Simulation::new(content, ());
        let actor = sim.spawn(template, Pose::default()).unwrap();
        sim.edit().kill(actor, None).unwrap();
        assert!(!sim.view().is_alive(actor));
        assert_eq!(sim.view().attribute(actor, health), Some(0.0));
        sim.edit().set_base(actor, health, 50.0).unwrap();
        assert!(sim.view().is_alive(actor));
    }
}

#[test]
fn an_effect_on_anothers_behalf_reads_and_credits_that_one() {
    let venom = r#"effects: { "venom": (duration: 1, period: 1, damage: "source.attack") }"#;
    let steps = r#"Target(Ray(9)), Apply(effect: "venom", to: "self", from: "target")"#;
    let mut f = Fight::new(&ability(steps, venom));
    let foe = f.foe(3.0, 0.0);
    f.set_on(foe, "attack", 100.0).cast("it").run_to(2.0);
    assert_eq!(killer(&mut f), Some(foe));
}

#[test]
fn a_spawn_on_anothers_behalf_takes_that_ones_side_and_numbers() {
    let mine = r#"zones: { "mine": (vars: { "harm": "source.attack" }, on_spawn: Radial(amount: "harm", radius: 9, teams: Hostile)) }"#;
    let steps = r#"Target(Ray(9)), Spawn(what: "mine", owner: "target")"#;
    let mut f = Fight::new(&ability(steps, mine));
    let foe = f.foe(3.0, 0.0);
    f.set_on(foe, "attack", 30.0).cast("it");
    assert_eq!([f.health(f.me), f.health(foe)], [70.0, 100.0]);
    assert_eq!(f.get("spawned(mine)"), 0.0);
}

#[test]
fn steps_change_a_lifetime() {
    for (lifetime, steps, expected) in [
        ("lifetime: 2,", "AdjustLifetime(1.5)", "3.5"),
        ("lifetime: 2,", "AdjustLifetime(-0.25)", "1.75"),
        ("lifetime: 2,", "AdjustLifetime(-99)", "1"),
        ("lifetime: 2,", r#"SetLifetime("3 * self.lifetime")"#, "4"),
        ("", "SetLifetime(2)", "3"),
        ("", "AdjustLifetime(-99)", ""),
        ("lifetime: 2,", "AdjustLifetime(1e300)", ""),
    ] {
        let ward = format!(
            r#"zones: {{ "ward": ({lifetime} on_spawn: [Wait(1), {steps}], on_expire: Cue("A")) }}"#
        );
        at_every_rate(&ability(r#"Spawn("ward")"#, &ward), |f| {
            f.cast("it").run_to(9.0);
            assert_eq!(f.marks().trim_start_matches("A@"), expected, "{steps}");
        });
    }
}

#[test]
fn spawns_that_end_at_once_and_replace_each_other_do_not_stop_the_clock() {
    let spark = r#"zones: { "spark": (on_spawn: SetLifetime(0), on_expire: Spawn("spark")) }"#;
    let mut f = Fight::new(&ability(r#"Spawn("spark")"#, spark));
    f.cast("it").run_to(0.05);
    assert_eq!(f.count("despawned spark"), 50);
}
