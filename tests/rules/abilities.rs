//! The gate, costs, cooldowns, tags and instancing.

use crate::fight::*;

fn granted(fields: &str) -> Fight {
    let mut f = Fight::new(&format!(r#"abilities: {{ "it": ({fields}) }}"#));
    f.grant("it");
    f
}

#[test]
fn the_gate_reports_its_first_failure() {
    let mut f = Fight::new(
        r#"abilities: { "it": (cooldown: 1, cost: { "mana": 60 }, blocked_by: ["Stunned"], requires: ["A"],
        when: "armor == 0", steps: [Wait(9)]) }"#,
    );
    let refusal = |f: &mut Fight| {
        let foreseen = f.view().can_activate(f.me, f.id("it")).unwrap_err();
        assert_eq!(f.activate("it"), Err(foreseen));
        foreseen
    };
    assert_eq!(refusal(&mut f), Refusal::NotGranted);
    f.tag("A")
        .cast("it")
        .untag("A")
        .tag("Stunned")
        .set("armor", 1.0);
    assert!(
        matches!(refusal(f.run_to(0.25)), Refusal::Cooldown { left, .. } if left.as_secs() == 0.75)
    );
    assert!(matches!(
        refusal(f.run_to(1.0)),
        Refusal::Cost { short: 20.0, .. }
    ));
    assert_eq!(
        refusal(f.set("mana", 60.0)),
        Refusal::BlockedByTag(f.id("Stunned"))
    );
    assert_eq!(refusal(f.untag("Stunned")), Refusal::MissingTag(f.id("A")));
    assert_eq!(refusal(f.tag("A")), Refusal::Condition);
    assert_eq!(refusal(f.set("armor", 0.0)), Refusal::AlreadyRunning);
}

#[test]
fn the_gate_checks_the_tags_of_instigator_and_target() {
    let mut f = granted(
        r#"instigator_requires: ["A"], target_blocked_by: ["B"], when: "target.health > 50""#,
    );
    let (me, foe, it, b) = (f.me, f.foe(3.0, 0.0), f.id("it"), f.id("B"));
    f.sim.edit().add_tag(foe, b).unwrap();
    assert_eq!(
        f.view().can_activate_on(me, it, foe),
        Err(Refusal::InstigatorTags(f.id("A")))
    );
    assert_eq!(
        f.tag("A").view().can_activate_on(me, it, foe),
        Err(Refusal::TargetTags(b))
    );
    f.sim.edit().remove_tag(foe, b).unwrap();
    assert!(f.sim.edit().activate_on(me, it, foe).is_ok());
    f.damage(foe, 50.0);
    assert_eq!(
        f.sim.edit().activate_on(me, it, foe),
        Err(Refusal::Condition)
    );
}

#[test]
fn a_second_request_in_one_step_sees_the_first_one_paid() {
    let mut f = granted(r#"input: "fire", cost: { "mana": 30 }"#);
    f.set("mana", 50.0).tap("fire").tap("fire").sim.step();
    assert_eq!(f.log("activated|refused"), "activated it@0, refused it@0");
    assert_eq!(f.get("mana"), 20.0);
}

#[test]
fn costs_are_summed_and_paid_all_or_nothing() {
    let mut f = Fight::new(
        r#"effects: { "toll": (changes: [Add("mana", -15)]) },
        abilities: { "it": (cost: [{ "power": 1, "mana": 15 }, "toll"]) }"#,
    );
    f.grant("it");
    assert!(matches!(
        f.set("mana", 20.0).activate("it"),
        Err(Refusal::Cost { short: 10.0, .. })
    ));
    assert!(f.holds("mana == 20 and power == 100"));
    assert!(
        f.set("mana", 30.0)
            .cast("it")
            .holds("mana == 0 and power == 99")
    );
}

#[test]
fn a_placed_commit_checks_again() {
    let mut f = granted(r#"cost: { "mana": 30 }, cooldown: 5, steps: [Wait(1), Commit, Cue("A")]"#);
    assert!(f.cast("it").holds("mana == 100 and cooldown(it) == 0"));
    assert!(
        f.set("mana", 29.0)
            .run_to(2.0)
            .holds("mana == 29 and cooldown(it) == 0")
    );
    assert!(
        f.set("mana", 30.0)
            .cast("it")
            .run_to(4.0)
            .holds("mana == 0 and cooldown(it) == 4")
    );
    assert_eq!(
        f.log("ended|cue|committed"),
        "ended it Failed@1, committed it@3, cue A@3, ended it Completed@3"
    );
}

#[test]
fn a_cooldown_starts_at_commit_or_at_the_end() {
    let text = r#"abilities: { "early": (cooldown: 2, steps: [Wait(0.5)]), "late": (cooldown: (seconds: 2, starts: AtEnd), steps: [Wait(0.5)]) }"#;
    at_every_rate(text, |f| {
        assert_eq!(
            f.cast("early").cast("late").run_to(3.0).log("ready"),
            "ready early@2, ready late@2.5"
        );
    });
}

#[test]
fn a_cooldown_group_is_shared() {
    let mut f = Fight::new(
        r#"abilities: { "a": (cooldown: [5, (seconds: 1, group: "global")]), "b": (cooldown: (seconds: 1, group: "global")) }"#,
    );
    f.grant("b");
    assert!(!f.cast("a").run_to(0.999).holds("can_activate(b)"));
    assert!(
        f.run_to(1.0)
            .holds("can_activate(b) and not can_activate(a)")
    );
}

#[test]
fn charges_come_back_one_at_a_time() {
    at_every_rate(
        r#"abilities: { "it": (cooldown: (seconds: 3, charges: 2)) }"#,
        |f| {
            assert_eq!(f.cast("it").run_to(1.0).cast("it").get("charges(it)"), 0.0);
            assert!(
                matches!(f.activate("it"), Err(Refusal::Cooldown { left, .. }) if left.as_secs() == 2.0)
            );
            assert_eq!(f.run_to(10.0).times("ready"), [3.0, 6.0]);
            assert_eq!(f.get("charges(it)"), 2.0);
        },
    );
}

#[test]
fn cooldowns_can_be_adjusted_and_reset() {
    let mut f = Fight::new(
        r#"abilities: { "it": (cooldown: 10),
        "hasten": (steps: [AdjustCooldown("it", -3)]), "refresh": (steps: [ResetCooldown("it")]) }"#,
    );
    assert_eq!(f.cast("it").cast("hasten").get("cooldown(it)"), 7.0);
    let it = f.id("it");
    f.sim.edit().adjust_cooldown(f.me, it, 1.5).unwrap();
    assert_eq!(f.run_to(9.0).times("ready"), [8.5]);
    assert_eq!(f.cast("it").cast("refresh").get("cooldown(it)"), 0.0);
    f.cast("it");
    f.sim.edit().adjust_cooldown(f.me, it, f64::MIN).unwrap();
    assert_eq!(f.run_to(30.0).times("ready"), [8.5, 9.0, 9.0]);
}

#[test]
fn blocking_a_tag_blocks_its_descendants_and_not_its_ancestors() {
    let mut f = Fight::new(
        r#"abilities: { "plain": (tags: ["Attack"]), "heavy": (tags: ["Attack.Heavy"]),
        "wide": (blocks: ["Attack"], steps: [Wait(1)]), "narrow": (blocks: ["Attack.Heavy"], steps: [Wait(1)]) }"#,
    );
    f.cast("plain").cast("heavy").cast("wide");
    assert_eq!(
        f.activate("heavy"),
        Err(Refusal::BlockedByAbility(f.id("wide")))
    );
    assert!(
        f.run_to(1.0)
            .cast("narrow")
            .holds("can_activate(plain) and not can_activate(heavy)")
    );
}

#[test]
fn an_ability_cancels_others_and_holds_tags_while_it_runs() {
    let mut f = Fight::new(
        r#"abilities: { "heavy": (tags: ["Attack.Heavy"], holds: ["Casting"], steps: [Wait(5)], on_end: [Cue("A")]),
        "dodge": (tags: ["Attack"], cancels: ["Attack"], steps: [Wait(1)]) }"#,
    );
    f.cast("heavy").run_to(1.0).cast("dodge").run_to(6.0);
    assert_eq!(
        f.log("ended"),
        "ended heavy Cancelled@1, ended dodge Completed@2"
    );
    assert_eq!(f.log("+|-|cue"), "+Casting@0, -Casting@1, cue A@1");
}

#[test]
fn one_table_says_what_a_stun_stops() {
    let mut f = Fight::new(
        r#"tag_rules: { "Stunned": (blocks: ["Attack"], cancels: ["Attack"]) },
        abilities: { "it": (tags: ["Attack.Heavy"], cost: { "mana": 1 }, cooldown: 0.5, steps: [Wait(5)]) }"#,
    );
    assert_eq!(
        f.cast("it").run_to(1.0).tag("Stunned").log("ended"),
        "ended it Cancelled@1"
    );
    for _ in 0..100 {
        assert_eq!(
            f.activate("it"),
            Err(Refusal::BlockedByTag(f.id("Stunned")))
        );
    }
    assert_eq!((f.count("refused"), f.view().census().runs), (100, 0));
    assert!(f.holds("mana == 99 and cooldown(it) == 0"));
}

#[test]
fn an_ability_restarts_or_runs_once_per_execution() {
    for (instancing, marks) in [("Restart", "A@3"), ("PerExecution", "A@2, A@3")] {
        let mut f = granted(&format!(
            r#"instancing: {instancing}, steps: [Wait(2), Cue("A")]"#
        ));
        assert_eq!(
            f.cast("it").run_to(1.0).cast("it").run_to(4.0).marks(),
            marks
        );
        assert_eq!(f.count("ended"), 2);
    }
}

#[test]
fn an_activation_ends_exactly_once() {
    let mut f = Fight::new(&ability("Wait(2)", ""));
    let (grant, run) = (f.grant("it"), f.activate("it").unwrap());
    let mut edit = f.run_to(0.5).sim.edit();
    assert_eq!(
        [
            edit.cancel(run),
            edit.cancel(run),
            edit.revoke(grant),
            edit.revoke(grant)
        ],
        [true, false, true, false]
    );
    drop(edit);
    assert_eq!(f.run_to(3.0).log("ended"), "ended it Cancelled@0.5");
}

#[test]
fn a_grant_has_its_own_level_input_and_memory() {
    let mut f = Fight::new(
        r#"abilities: { "it": (input: "fire", memory: { "uses": 0 }, vars: { "twice": "2 * level" },
        steps: [Set("uses", "uses + 1"), Cue(tag: "A", magnitude: "twice + uses")]) }"#,
    );
    let grant = Grant::new(f.id("it")).level(5.0).input(f.id("alt"));
    f.sim.edit().grant(f.me, grant).unwrap();
    assert_eq!(
        f.tap("fire").tap("alt").tap("alt").run_to(1.0).marks(),
        "A=11@0, A=12@0"
    );
}

#[test]
fn activation_by_tag_takes_the_first_that_passes() {
    let mut f = Fight::new(
        r#"abilities: { "a": (tags: ["Attack.Heavy"], cooldown: 1), "b": (tags: ["Attack"], cooldown: 1) }"#,
    );
    let (_, _, attack) = (f.grant("a"), f.grant("b"), f.id("Attack"));
    let passed = [(); 3].map(|()| f.sim.edit().activate_tagged(f.me, attack).is_ok());
    assert_eq!(passed, [true, true, false]);
    assert_eq!(f.log("activated"), "activated a@0, activated b@0");
}

#[test]
fn a_cost_that_is_reduced_below_nothing_is_free() {
    let mut f = Fight::new(r#"abilities: { "it": (cost: { "mana": "5 - attack" }) }"#);
    assert_eq!(f.cast("it").get("mana"), 100.0);
    assert_eq!(f.set("mana", 50.0).cast("it").get("mana"), 50.0);
}
