//! Time scales, and the rates of effects.

use crate::fight::*;

const KIT: &str = r#"
    effects: {
        "stasis": (duration: 2, time_scale: 0),
        "quick": (duration: Infinite, time_scale: "power / 50"),
        "frozen": (duration: Infinite, time_scale: 0, ongoing: "not has(Fire)"),
        "stop": (duration: 1, time_scale: (0, [Montages, Waits, Moves])),
        "burn": (duration: 3, period: 1, damage: 1, on_remove: Cue(tag: "D", magnitude: "remaining")),
        "clockwork": (duration: 3, period: 1, damage: 1, real_time: true, on_apply: [Wait(1), Cue("A")]),
        "poison": (duration: 4, period: 1, period_rate: "attack / 10", damage: 1),
        "stack": (duration: 2, stacking: (limit: 3, expires_one_at_a_time: true)),
    },
    montages: { "swing": (length: 1, notifies: (at: 0.5, name: "blow")) },
    abilities: {
        "wait": (cooldown: (seconds: 3, charges: 2), steps: [Wait(1), Cue("A"), Scope(tags: "Casting", for: 1), Cue("B")]),
        "swing": (steps: Montage("swing")),
        "dash": (steps: [Dash(6, 1), Cue("C")]),
        "hourglass": (real_time: true, steps: Scope(effects: "frozen", for: 1.5)),
        "trim": (steps: [AdjustCooldown("wait", -1), AdjustDuration("burn", -1)]),
    }"#;

const ALL: &str = "cue|notify|over|ready|hit|removed";

/// Starts one of everything that takes time, and then `then` at 0.25 s.
fn busy<'f>(f: &'f mut Fight, then: &str) -> &'f mut Fight {
    f.apply("burn").cast("wait").cast("swing").cast("dash");
    f.run_to(0.25).apply(then)
}

const AFTER_STASIS: &str = "removed stasis Expired@2.25, notify blow@2.5, hit 1@3, cue A@3, cue C@3, over swing@3, \
    hit 1@4, cue B@4, ready wait@5, hit 1@5, removed burn Expired@5, cue D@5";

#[test]
fn stasis_pauses_everything_and_loses_nothing() {
    at_every_rate(KIT, |f| {
        busy(f, "stasis").run_to(2.0);
        assert_near(f.my_place(), [1.5, 0.0, 0.0]);
        assert_eq!(f.get("self.velocity.x"), 0.0);
        assert_eq!(
            [f.get("cooldown(wait)"), f.get("remaining(burn)")],
            [2.75; 2]
        );
        let view = f.view();
        assert_eq!(view.time_scale(f.me, Pace::Cooldowns), 0.0);
        assert_eq!(
            view.effects(f.me).next().unwrap().left,
            Some(Time::from_secs(2.75))
        );
        assert_eq!(
            view.cooldown(f.me, f.id("wait")).unwrap().left,
            Time::from_secs(2.75)
        );
        assert_eq!(view.activations(f.me).next().unwrap().progress, Some(0.25));
        assert_eq!(view.montage(f.me).unwrap().position, Time::from_secs(0.25));

        assert_eq!(f.run_to(9.0).log(ALL), AFTER_STASIS);
        assert_near(f.my_place(), [6.0, 0.0, 0.0]);
        assert_eq!(f.times("TimeScaled"), [0.25, 2.25]);
    });
}

#[test]
fn content_chooses_what_follows() {
    at_every_rate(KIT, |f| {
        busy(f, "stop").run_to(9.0);
        assert_eq!(f.times("hit|ready"), [1.0, 2.0, 3.0, 3.0]);
        assert_eq!(f.times("notify|cue A|cue B|cue C"), [1.5, 2.0, 2.0, 3.0]);
    });
}

#[test]
fn a_live_scale_is_followed_and_scales_multiply() {
    at_every_rate(KIT, |f| {
        // 2 from the start, 0.5 from 0.25 s, and a quarter from 0.75 s.
        f.apply("quick").cast("dash").cast("wait").run_to(0.25);
        f.set("power", 25.0).run_to(0.75).apply("quick").run_to(9.0);
        assert_eq!(f.marks(), "A@1.75, C@1.75, B@5.75");
        assert_near(f.my_place(), [6.0, 0.0, 0.0]);
    });
}

#[test]
fn what_starts_under_a_scale_of_zero_waits_for_its_end() {
    at_every_rate(KIT, |f| {
        let frozen = f.hold("frozen");
        f.run_to(1.0)
            .apply("burn")
            .cast("wait")
            .cast("swing")
            .cast("dash");
        assert_eq!(f.run_to(50.0).log(ALL), "");
        assert_near(f.my_place(), [0.0; 3]);
        f.remove(frozen).run_to(60.0);
        assert_eq!(f.times("notify|hit|ready"), [50.5, 51.0, 52.0, 53.0, 53.0]);
        assert_near(f.my_place(), [6.0, 0.0, 0.0]);
    });
}

#[test]
fn an_inhibited_effect_scales_nothing() {
    let mut f = Fight::new(KIT);
    f.apply("frozen")
        .cast("wait")
        .run_to(1.0)
        .tag("Fire")
        .run_to(1.5);
    f.untag("Fire").run_to(4.0).tag("Fire").run_to(9.0);
    assert_eq!(f.marks(), "A@4.5, B@5.5");
}

#[test]
fn real_time_effects_and_abilities_run_on() {
    at_every_rate(KIT, |f| {
        f.apply("clockwork")
            .apply("stasis")
            .run_to(1.0)
            .apply("stasis")
            .run_to(5.0);
        assert_eq!(f.times("hit|cue A"), [1.0, 1.0, 2.0, 3.0]);
        assert_eq!(f.times("removed stasis"), [2.0, 3.0]);
        f.forget().cast("hourglass").cast("wait").run_to(9.0);
        assert_eq!(
            f.log("ended hourglass|cue A"),
            "ended hourglass Completed@6.5, cue A@7.5"
        );
    });
}

#[test]
fn steering_and_walking_follow() {
    let mut f = Fight::new(KIT);
    let quick = f.hold("quick");
    f.sim.combat.steer(f.me, Vec3::X);
    assert_near(f.run_to(1.0).my_place(), [10.0, 0.0, 0.0]);
    f.remove(quick).apply("stasis");
    f.sim.combat.steer(f.me, Vec3::Y);
    assert_near(f.run_to(3.0).my_place(), [10.0, 0.0, 0.0]);
    assert_near(f.view().pose(f.me).unwrap().facing, [1.0, 0.0, 0.0]);
    assert_near(f.run_to(4.0).my_place(), [10.0, 5.0, 0.0]);

    // A walk is not given up for lack of progress.
    let walk = ability(
        r#"MoveTo("point(10, 0, 0)"), Cue("A")"#,
        r#"effects: { "stasis": (duration: 5, time_scale: 0) }"#,
    );
    let mut f = Fight::new(&walk);
    f.cast("it").run_to(1.0).apply("stasis").run_to(9.0);
    assert_eq!(f.marks(), "A@7");
}

#[test]
fn adjustments_stacks_and_last_hooks_count_in_the_actors_seconds() {
    at_every_rate(KIT, |f| {
        f.apply("quick")
            .run_to(1.0)
            .apply("burn")
            .apply("stack")
            .cast("wait");
        f.run_to(1.5).apply("stack").cast("trim").run_to(9.0);
        assert_eq!(f.times("ready|removed burn"), [2.0, 2.0]);
        assert_eq!(
            f.log("stacked|removed stack"),
            "stacked 2@1.5, stacked 1@2.5, removed stack Expired@3.5"
        );

        let burn = f.forget().hold("burn");
        assert_eq!(f.run_to(10.0).remove(burn).marks(), "D=1@10");
    });
}

#[test]
fn a_period_keeps_its_progress_as_haste_changes() {
    at_every_rate(KIT, |f| {
        f.apply("poison")
            .run_to(0.5)
            .set("attack", 20.0)
            .run_to(1.5);
        f.set("attack", 0.0)
            .run_to(3.0)
            .set("attack", 10.0)
            .run_to(9.0);
        assert_eq!(f.times("hit"), [0.75, 1.25, 3.5]);
        assert_eq!(f.times("removed"), [4.0]);
    });
}

#[test]
fn rounding_loses_no_tick_at_any_haste() {
    let content = load(KIT);
    for tenths in (5..=100).step_by(5).chain([1000]) {
        let mut f = Fight::of(Combat::builder(content.clone()), open_ground());
        f.set("max_health", 999.0).set("health", 999.0);
        f.set("attack", tenths.into()).apply("poison").run_to(5.0);
        assert_eq!(f.count("hit") as u32, 4 * tenths / 10, "at {tenths} tenths");
    }
}

#[test]
fn the_highest_scale_does_not_stop_the_clock() {
    let mut f = Fight::new(&ability(
        r#"Loop([Wait(0.001), Cue("A")])"#,
        r#"effects: { "blur": (duration: Infinite, time_scale: "power * 1e300") }"#,
    ));
    f.apply("blur").apply("blur").cast("it").run_to(0.1);
    assert_eq!(
        f.view().time_scale(f.me, Pace::Waits),
        limits::TIME_SCALE as f64
    );
    assert_eq!(f.count("cue A"), 100);
}

#[test]
fn an_effect_adjusts_its_own_copy_alone() {
    let mut f = Fight::new(
        r#"effects: { "e": (duration: 2, triggers: (on: "Ping", when: "remaining < 1", steps: AdjustDuration(by: 5))) }"#,
    );
    f.apply("e")
        .run_to(1.0)
        .apply("e")
        .run_to(1.5)
        .send("Ping")
        .run_to(9.0);
    assert_eq!(f.times("removed"), [3.0, 7.0]);
}

#[test]
fn a_stasis_survives_a_load_a_rollback_and_a_reload() {
    let goes_on = |interrupt: &dyn Fn(&mut Fight)| {
        let mut f = Fight::new(KIT);
        busy(&mut f, "stasis").run_to(1.0).events();
        interrupt(&mut f);
        f.content = f.sim.content().clone();
        assert_eq!(f.run_to(9.0).log(ALL), AFTER_STASIS);
    };
    goes_on(&|f| {
        let (saved, checksum) = (f.sim.save(), f.sim.checksum());
        f.sim.load(&saved).unwrap();
        assert_eq!(f.sim.checksum(), checksum);
    });
    goes_on(&|f| {
        let snapshot = f.sim.snapshot();
        f.run_to(4.0).sim.combat.drain_events().for_each(drop);
        f.sim.restore(&snapshot).unwrap();
    });
    goes_on(&|f| {
        drop(
            f.sim
                .reload(load(&KIT.replace("attack / 10", "attack / 20"))),
        )
    });
}

#[test]
fn a_reload_that_takes_every_time_scale_away_lets_time_run() {
    let without_rates = KIT
        .replace(", time_scale: 0", "")
        .replace(r#", time_scale: "power / 50""#, "")
        .replace(", time_scale: (0, [Montages, Waits, Moves])", "")
        .replace(r#", period_rate: "attack / 10""#, "");
    for text in [
        without_rates.clone(),
        without_rates.replace("\"stasis\"", "\"other\""),
    ] {
        let mut f = Fight::new(KIT);
        busy(&mut f, "stasis").run_to(1.25).forget();
        f.sim.reload(load(&text));
        f.content = f.sim.content().clone();
        f.run_to(9.0);
        assert_eq!(f.times("notify|hit|ready"), [1.5, 2.0, 3.0, 4.0, 4.0]);
        assert_eq!(f.times("cue A|cue B|cue C"), [2.0, 2.0, 3.0]);
    }
}

#[test]
fn an_exported_actor_takes_its_own_seconds_along() {
    let mut f = Fight::new(KIT);
    busy(&mut f, "stasis").run_to(1.25);
    let exported = f
        .sim
        .combat
        .export(&f.sim.world, &f.sim.scene, f.me)
        .unwrap();
    let mut there = Fight::new(KIT);
    let sim = &mut there.run_to(10.0).sim;
    sim.combat
        .import(&mut sim.world, &mut sim.scene, &exported, [5.0, 5.0, 0.0])
        .unwrap();
    there.run_to(20.0);
    assert_eq!(
        there.times("removed stasis|hit|ready"),
        [11.0, 11.75, 12.75, 13.75, 13.75]
    );
}

#[test]
fn mistakes_are_reported_at_load() {
    for (fields, words) in [
        ("time_scale: 0", "`time_scale` needs a `duration`"),
        ("duration: 1, period_rate: 2", "needs a `period`"),
        ("duration: 1, time_scale: -1", "at least 0"),
        ("duration: 1, duration_rate: 101", "at most 100"),
        ("duration: 1, time_scale: (0, [Cooldown])", "`Cooldowns`"),
        ("duration: 1, time_scale: (0, [])", "scales nothing"),
        ("duration: 1, time_scale: \"random(0, 1)\"", "random"),
        (
            "duration: 1, time_scale: 0, real_time: false",
            "would never end",
        ),
    ] {
        assert_rejected(&format!(r#"effects: {{ "e": ({fields}) }}"#), words);
    }
    assert_rejected(&ability("AdjustDuration(by: 1)", ""), "needs `effect`");
}
