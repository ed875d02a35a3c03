//! What a user interface reads.

use crate::fight::*;

fn seconds(seconds: f64) -> Time {
    Time::from_secs(seconds)
}

#[test]
fn a_cooldown_shows_time_left_total_and_charges() {
    let mut f = Fight::new(r#"abilities: { "it": (cooldown: (seconds: 4, charges: 3)) }"#);
    let read = |f: &Fight| {
        f.view()
            .cooldown(f.me, f.id("it"))
            .map(|it| (it.left, it.total, it.charges, it.max_charges))
    };
    assert_eq!(read(&f), None);
    f.grant("it");
    assert_eq!(read(&f), Some((Time::ZERO, seconds(4.0), 3, 3)));
    assert_eq!(
        read(f.cast("it").cast("it").run_to(1.0)),
        Some((seconds(3.0), seconds(4.0), 1, 3))
    );
    assert_eq!(
        read(f.run_to(5.0)),
        Some((seconds(3.0), seconds(4.0), 2, 3))
    );
}

#[test]
fn a_refusal_can_be_put_into_words() {
    let mut f = Fight::new(r#"abilities: { "it": (cost: { "mana": 130 }) }"#);
    f.grant("it");
    let words = f
        .content
        .explain(f.view().can_activate(f.me, f.id("it")).unwrap_err());
    assert!(words.contains("mana") && words.contains("30"), "{words}");
}

#[test]
fn a_cast_bar_follows_a_wait_a_scope_or_a_montage() {
    for steps in [
        "Wait(2)",
        "Scope(for: 2, steps: [Loop([Wait(0.1)])])",
        r#"Montage(play: "m", rate: 2)"#,
    ] {
        let mut f = Fight::new(&ability(
            &format!("Wait(1), {steps}, Commit"),
            r#"montages: { "m": (length: 4) }"#,
        ));
        f.cast("it").run_to(1.5);
        let cast = f.view().activations(f.me).next().unwrap();
        assert_eq!(
            (cast.elapsed, cast.progress, cast.is_committed),
            (seconds(1.5), Some(0.25), false),
            "{steps}"
        );
    }
}

#[test]
fn a_montage_shows_its_place_and_open_windows() {
    let mut f = Fight::new(&ability(
        r#"Montage("m")"#,
        r#"montages: { "m": (length: 4, rate: 2, windows: [(name: "w", from: 1, to: 3)]) }"#,
    ));
    f.cast("it").run_to(1.0);
    let playing = f.view().montage(f.me).unwrap();
    assert_eq!(
        (
            playing.position,
            playing.length,
            playing.rate,
            playing.windows
        ),
        (seconds(2.0), seconds(4.0), 2.0, vec!["w"])
    );
}

#[test]
fn effects_show_stacks_source_time_and_grants() {
    let mut f = Fight::new(
        r#"abilities: { "gift": () }, effects: { "off": (duration: Infinite, ongoing: "has(A)"),
        "e": (duration: 5, stacking: (limit: 3), abilities: [(ability: "gift", level: 4)], looping_cue: "B") }"#,
    );
    let foe = f.foe(3.0, 0.0);
    f.apply_from(foe, "e")
        .apply_from(foe, "e")
        .apply("off")
        .run_to(2.0);
    let view = f.view();
    let effects: Vec<_> = view
        .effects(f.me)
        .map(|it| (it.stacks, it.source, it.left, it.duration, it.is_inhibited))
        .collect();
    assert_eq!(
        effects,
        [
            (2, Some(foe), Some(seconds(3.0)), Some(seconds(5.0)), false),
            (1, None, None, None, true)
        ]
    );
    let (grant, cue) = (
        view.grants(f.me).next().unwrap(),
        view.cues().next().unwrap(),
    );
    assert_eq!(
        (grant.level, grant.granted_by),
        (4.0, view.effects(f.me).next().map(|it| it.handle))
    );
    assert_eq!(
        (cue.tag, cue.actor, cue.elapsed),
        (f.id("B"), Some(f.me), seconds(2.0))
    );
}

#[test]
fn an_attribute_lists_its_modifiers_and_which_count() {
    let mut f = Fight::new(
        r#"effects: { "weak": (duration: 5, modifiers: [Percent("speed", -20, "slow")]),
        "strong": (duration: 5, stacking: (limit: 2), modifiers: [Percent("speed", -25, "slow")]) }"#,
    );
    f.apply("weak").apply("strong").apply("strong");
    let speed = f.view().attribute_info(f.me, f.id("speed")).unwrap();
    assert_eq!(
        (speed.base, speed.current, speed.min, speed.max),
        (5.0, 2.5, Some(0.0), None)
    );
    let parts: Vec<_> = speed
        .modifiers
        .iter()
        .map(|it| (it.effect, it.magnitude, it.is_counted))
        .collect();
    assert_eq!(
        parts,
        [(f.id("weak"), -20.0, false), (f.id("strong"), -50.0, true)]
    );
}

#[test]
fn reading_and_debugging_change_nothing_and_use_no_randomness() {
    let play = |is_watched: bool| {
        let mut f = Fight::new(&ability(
            r#"Parallel([Aim(Radius(radius: 9, order: Random, when: "chance(0.5)")),
            Loop([Target(Radius(radius: 9, order: Random, limit: 1)), Damage("random(0, 1)"), Wait(0.1)])])"#,
            "",
        ));
        (1..4).for_each(|at| _ = f.foe(2.0 * at as f32, 0.0));
        f.cast("it").sim.combat.set_debug(is_watched);
        for _ in 0..60 {
            f.sim.step();
            if is_watched {
                assert_eq!(f.view().reticle(f.me), f.view().reticle(f.me));
                let edit = f.sim.edit();
                assert!(edit.view().reticle(f.me).is_some());
            }
        }
        assert_eq!(f.sim.combat.debug_shapes().is_empty(), !is_watched);
        f.events().to_vec()
    };
    assert_eq!(play(true), play(false));
}
