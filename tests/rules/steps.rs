//! Steps that direct, steps that act, and tasks.

use crate::fight::*;

const MORE: &str = r#"effects: {
    "buff": (tags: ["Spell"], duration: 5, stacking: (limit: 9), vars: { "by": 1 }, modifiers: [Add("armor", "by * level")]),
    "aura": (duration: Infinite, grants: ["Slowed"]) },
    keys: { "mood": Number }"#;

fn after(steps: &str) -> Fight {
    let mut f = Fight::new(&ability(steps, MORE));
    f.cast("it");
    f
}

#[test]
fn branches_and_loops_run_what_they_should() {
    assert_marks(
        r#"If("armor > 0", [Cue("A")], [Cue("B")]), If("armor == 0", Cue("C"))"#,
        "B@0, C@0",
    );
    assert_marks(
        r#"Repeat(3, [Cue(tag: "A", magnitude: "index"), Wait(0.5)]), Repeat("armor", [Cue("B")]), Cue("C")"#,
        "A@0, A=1@0.5, A=2@1, C@1.5",
    );
    assert_marks(
        r#"Set("n", 1), While("n < 5", [Set("n", "n * 2"), Wait(1)]), Cue(tag: "A", magnitude: "n")"#,
        "A=8@3",
    );
    assert_marks(
        r#"Set("n", 1), While("n < 5", [Set("n", "n * 2")]), Cue(tag: "A", magnitude: "n")"#,
        "A=8@0",
    );
    assert_marks(
        r#"Repeat(2, [Loop([Wait(1), If("index == 1", [Break])]), Cue(tag: "A", magnitude: "index")])"#,
        "A@2, A=1@4",
    );
}

#[test]
fn parallel_waits_for_all_and_race_for_the_first() {
    let branches = r#"([[Wait(2), Cue("A")], [Wait(1), Cue("B")]]), Cue("C")"#;
    assert_marks(&format!("Parallel{branches}"), "B@1, A@2, C@2");
    assert_marks(&format!("Race{branches}"), "B@1, C@1");
    assert_marks(
        r#"Race([Cue("A"), Cue("B")]), Parallel([]), Cue("C")"#,
        "A@0, C@0",
    );
    assert_marks(r#"Race([[Wait(1), Cue("A")], [Wait(1), Cue("B")]])"#, "A@1");
}

#[test]
fn a_scope_lets_go_by_every_path() {
    for (limit, inside, end) in [
        ("", "Wait(1)", "Completed"),
        ("for: 1,", "Forever", "Completed"),
        ("", "Wait(1), End", "Completed"),
        ("", "Wait(1), Fail", "Failed"),
        ("", "Wait(1), Break", "Completed"),
        ("", r#"Wait(1), Damage(100, "self"), Forever"#, "Died"),
        ("", "Wait(1), Despawn, Forever", "Despawned"),
    ] {
        let mut f = after(&format!(
            r#"Repeat(1, [Scope(tags: ["A"], effects: ["aura"], cues: ["B"], {limit} steps: [{inside}])])"#
        ));
        assert!(f.holds("has(A) and has(Slowed)"));
        assert_eq!(
            f.run_to(2.0).times("removed aura|stop B"),
            [1.0; 2],
            "{inside}"
        );
        assert_eq!(f.log("ended"), format!("ended it {end}@1"));
        assert!(f.holds("not has(A) and not has(Slowed)"));
        assert_eq!((f.view().census().runs, f.view().census().tasks), (0, 0));
    }
}

#[test]
fn a_timed_scope_ends_before_its_steps_wake() {
    assert_marks(
        r#"Scope(for: 1, steps: [Wait(1), Cue("A")]), Cue("B")"#,
        "B@1",
    );
}

#[test]
fn for_each_visits_every_target_and_remember_keeps_each_once() {
    let mut f = Fight::new(&ability(
        r#"Target(Radius(9)), ForEach("targets", [Damage("index + 1"), Remember("seen"), Wait(1)]),
        Remember("seen", "targets"), Cue(tag: "A", magnitude: "count(seen)")"#,
        "",
    ));
    let (far, near) = (f.foe(6.0, 0.0), f.foe(3.0, 0.0));
    assert_eq!(
        f.cast("it").run_to(3.0).log("hit|cue"),
        "hit 1@0, hit 2@1, cue A=2@2"
    );
    assert_eq!(f.whom("hit"), [near, far]);
}

#[test]
fn a_fragment_takes_parameters_and_defaults() {
    let mut f = Fight::new(&ability(
        r#"Use("mark", { "size": "1 + 2" }), Use("mark", { "size": 5, "cue": "B" })"#,
        r#"fragments: { "mark": (params: ["size"], defaults: { "cue": "A" }, steps: [Cue(tag: "$cue", magnitude: "2 * $size")]) }"#,
    ));
    assert_eq!(f.cast("it").marks(), "A=6@0, B=10@0");
}

#[test]
fn paying_may_fail_or_take_another_branch() {
    assert_marks(
        r#"Loop([Pay({ "mana": 40 }, [Break]), Cue("A"), Wait(1)]), Cue(tag: "B", magnitude: "mana")"#,
        "A@0, A@1, B=20@2",
    );
    assert_eq!(
        after(r#"Pay({ "mana": 101 }), Cue("A")"#).log("ended|cue|mana"),
        "ended it Failed@0"
    );
}

#[test]
fn a_hit_has_a_readable_result() {
    assert_marks(
        r#"Damage(30, "self"), Heal(50, "self"), Cue(tag: "A", magnitude: "result.dealt"), Cue(tag: "B", magnitude: "result.overkill")"#,
        "A=30@0, B=20@0",
    );
    let mut f = Fight::new(&ability(
        r#"Target(Radius(9)), Damage(60), If("result.killed and result.landed", [Cue(tag: "A", magnitude: "result.dealt")])"#,
        "",
    ));
    f.foe(3.0, 0.0);
    f.foe(6.0, 0.0);
    assert_eq!(f.cast("it").cast("it").marks(), "A=80@0");
}

#[test]
fn effects_are_applied_with_values_and_removed_by_name_or_tag() {
    let apply =
        r#"Apply(effect: "buff", to: "self", with: { "by": 2 }, level: 3, stacks: 4, duration: 2)"#;
    assert_eq!(
        after(apply).run_to(3.0).log("armor"),
        "armor 24@0, armor 0@2"
    );
    let mut f = after(&format!(
        r#"{apply}, Remove("buff", "self", 1), RemoveTagged("Spell", "self")"#
    ));
    assert_eq!(f.log("armor"), "armor 24@0, armor 18@0, armor 0@0");
}

#[test]
fn bases_keys_places_and_facings_can_be_set() {
    let f = after(
        r#"SetBase("mana", "mana / 4"), SetKey("mood", 3), Teleport("point(4, 0, 0)"), Face("point(4, 9, 0)")"#,
    );
    assert!(f.holds("mana == 25 and key.mood == 3"));
    assert_near(f.place(f.me), [4.0, 0.0, 0.0]);
    assert_near(f.view().pose(f.me).unwrap().facing, [0.0, 1.0, 0.0]);
}

#[test]
fn a_timed_cue_outlasts_its_ability() {
    assert_eq!(
        after(r#"Cue(tag: "A", lasts: 1.5)"#)
            .run_to(2.0)
            .log("play|stop"),
        "play A@0, stop A@1.5"
    );
}

#[test]
fn one_ability_activates_and_cancels_another() {
    let mut f = Fight::new(
        r#"abilities: { "other": (tags: ["Spell"], steps: [Damage(1, "targets"), Forever]),
        "it": (steps: [Target(Radius(9)), Activate("other"), Wait(1), Cancel(["Spell"])]) }"#,
    );
    let foe = f.foe(3.0, 0.0);
    f.grant("other");
    assert_eq!(
        f.cast("it").run_to(2.0).log("ended other"),
        "ended other Cancelled@1"
    );
    assert_eq!(f.health(foe), 99.0);
}

#[test]
fn each_task_wakes_for_its_own_happening_only() {
    type Happen = fn(&mut Fight);
    let happenings: [(&str, Happen); 11] = [
        (r#"WaitFor("Ping")"#, |f| _ = f.send("Ping")),
        (r#"WaitFor(TagAdded("B"))"#, |f| _ = f.tag("B")),
        (r#"WaitFor(TagRemoved("B"))"#, |f| _ = f.untag("B")),
        (r#"WaitFor(AttributeChanged("mana"))"#, |f| {
            _ = f.set("mana", 50.0)
        }),
        (r#"Until("mana < 50")"#, |f| _ = f.set("mana", 49.0)),
        (r#"WaitFor(EffectApplied("aura"))"#, |f| _ = f.apply("aura")),
        ("WaitFor(EffectRemoved)", |f| {
            _ = f.sim.edit().remove_tagged(f.me, &TagQuery::All(vec![]))
        }),
        (r#"WaitPress("alt")"#, |f| _ = f.press("alt")),
        (r#"WaitFor(Release("alt"))"#, |f| _ = f.release("alt")),
        ("WaitFor(Confirm)", |f| f.sim.combat.confirm_aim(f.me)),
        ("WaitFor(Cancel)", |f| f.sim.combat.cancel_aim(f.me)),
    ];
    for (own, (task, _)) in happenings.iter().enumerate() {
        let mut f = after(task);
        for (second, (_, happen)) in happenings.iter().enumerate() {
            happen(&mut f);
            f.run_to(second as f64 + 1.0);
        }
        assert_eq!(f.times("ended"), [own as f64], "{task}");
    }
}

#[test]
fn a_wait_may_have_a_condition() {
    assert_marks(
        r#"Parallel([[WaitFor("Ping", "event.magnitude > 1"), Cue(tag: "A", magnitude: "event.magnitude")],
        Repeat(4, [Wait(1), Send("Ping", "self", "index")])])"#,
        "A=2@3",
    );
}

#[test]
fn a_task_may_finish_as_it_starts() {
    let mut f = after(
        r#"Until("armor == 0"), Wait(0), WaitRelease, MoveTo("self"), Turn("point(1, 0, 0)")"#,
    );
    assert_eq!(f.log("ended"), "ended it Completed@0");
}

#[test]
fn a_condition_on_time_or_place_is_seen_by_the_end_of_its_step() {
    assert_eq!(
        after(r#"Until("elapsed >= 0.5")"#)
            .run_to(1.0)
            .times("ended"),
        [0.5]
    );
    let mut f = after(r#"Until("self.x > 3")"#);
    let me = f.me;
    f.run_to(1.0).teleport(me, 4.0, 0.0).sim.step();
    assert_eq!(f.count("ended"), 1);
}

#[test]
fn every_task_ends_with_its_ability() {
    let mut f = Fight::new(&ability(
        r#"Parallel([Wait(1), WaitFor("Ping"), Until("has(A)"), WaitPress("alt"), Montage("m"),
        Aim(Radius(3)), MoveTo("point(9, 0, 0)")]), Cue("A")"#,
        r#"montages: { "m": (length: 1) }"#,
    ));
    let (_, run) = (f.grant("it"), f.activate("it").unwrap());
    assert_eq!(
        (f.view().census().tasks, f.view().census().target_actors),
        (7, 1)
    );
    f.sim.edit().cancel(run);
    assert_eq!(
        (f.view().census().tasks, f.view().census().target_actors),
        (0, 0)
    );
    assert_eq!(
        f.forget()
            .send("Ping")
            .tag("A")
            .press("alt")
            .run_to(3.0)
            .log(""),
        "event Ping@0, +A@0"
    );
    assert_near(f.place(f.me), [0.0; 3]);
}

#[test]
fn named_fields_after_positional_ones_show_the_mended_line() {
    let only_message = |step: &str| {
        let text = ability(&format!("\n    {step},\n"), "");
        let error = try_load(&text, &Registry::new()).unwrap_err();
        assert_eq!(error.errors().count(), 1, "{error}");
        error.to_string()
    };
    for (step, mended) in [
        (
            r#"Damage(10, "self", tags: "Fire", from: "self")"#,
            r#"`Damage(amount: 10, to: "self", tags: "Fire", from: "self"),`"#,
        ),
        (
            "Target(Radius(3,\n    teams: Hostile))",
            "`Target(Radius(radius: 3, teams: Hostile)),`",
        ),
        // Naming the first would give `seconds` twice.
        ("Wait(10, seconds: 5)", "name the earlier ones too"),
    ] {
        let message = only_message(step);
        assert!(message.ends_with(mended), "{message}");
    }
}
