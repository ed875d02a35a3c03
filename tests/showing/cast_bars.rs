use crate::fight::*;

const MONTAGES: &str = r#"montages: {
    "plain": (length: 2, rate: 2),
    "parts": (sections: [(name: "a", length: 1, next: "b"), (name: "b", length: 2)]),
    "beam": (sections: [(name: "in", length: 1, next: "loop"), (name: "loop", length: 2, next: "loop")]),
}"#;

/// The bar's seconds done and left.
fn bar(f: &Fight) -> Option<(f64, f64)> {
    let bar = f.view().cast_bar(f.me)?;
    Some((bar.elapsed.as_secs(), bar.left.as_secs()))
}

fn bar_at(steps: &str, seconds: f64) -> Option<(f64, f64)> {
    bar(Fight::new(&ability(steps, MONTAGES))
        .cast("it")
        .run_to(seconds))
}

#[test]
fn one_bar_runs_from_the_start_to_the_very_end() {
    let cases = [
        ("Wait(1), Cue(\"A\"), Wait(2)", 3.0),
        ("Repeat(6, [Wait(0.5), Pay({\"mana\": 5})])", 3.0),
        (
            "If(\"mana < 1\", Fail), Commit, Race([Until(\"armor > 0\"), Repeat(6, Wait(0.5))])",
            3.0,
        ),
        (
            "Wait(1), Repeat(2, [Wait(0.5), Repeat(2, Wait(0.25))]), Wait(1)",
            4.0,
        ),
        ("Scope(for: 3, steps: Loop(Wait(0.5)))", 3.0),
        (
            "Scope(tags: \"A\", steps: [Wait(1), Wait(1)]), Wait(1)",
            3.0,
        ),
        (
            "Parallel([Wait(1), Repeat(2, Wait(1))]), Race([Wait(5), Wait(1)])",
            3.0,
        ),
        (
            "Repeat(3, [If(\"mana < 80\", End), Pay({\"mana\": 10}), Wait(1)])",
            3.0,
        ),
        ("Wait(1), If(\"mana > 1\", Wait(1), Wait(9))", 2.0),
        ("Montage(\"plain\"), Montage(\"parts\"), Wait(1)", 5.0),
    ];
    for (steps, length) in cases {
        let mut f = Fight::new(&ability(steps, MONTAGES));
        f.cast("it");
        for now in (0..)
            .map(|quarter| f64::from(quarter) / 4.0)
            .take_while(|&now| now < length)
        {
            assert_eq!(bar(f.run_to(now)), Some((now, length - now)), "{steps}");
            assert_eq!(f.view().cast_bar(f.me).unwrap().progress(), now / length);
        }
        assert_eq!(bar(f.run_to(length)), None, "{steps}");
        assert_eq!(f.times("ended it Completed"), [length], "{steps}");
    }
}

#[test]
fn a_step_of_unknown_length_has_no_bar_and_parts_the_others() {
    let mut f = Fight::new(&ability(
        "Wait(1), WaitFor(\"Ping\"), Wait(1), Wait(2), Forever",
        "",
    ));
    assert_eq!(bar(f.cast("it").run_to(0.5)), Some((0.5, 0.5)));
    assert_eq!(bar(f.run_to(4.0)), None);
    assert_eq!(bar(f.send("Ping").run_to(5.5)), Some((1.5, 1.5)));
}

#[test]
fn what_loops_for_ever_has_a_bar_for_each_pass() {
    assert_eq!(
        bar_at("Wait(1), Loop([Wait(1), Wait(1)])", 3.5),
        Some((0.5, 1.5))
    );
    assert_eq!(bar_at("Montage(\"beam\")", 0.5), Some((0.5, 0.5)));
    assert_eq!(bar_at("Montage(\"beam\")", 3.5), Some((0.5, 1.5)));
}

#[test]
fn steps_that_are_not_reached_are_not_counted() {
    assert_eq!(
        bar_at("If(\"mana > 0\", [Wait(1), End]), Wait(5)", 0.5),
        Some((0.5, 0.5))
    );
}

#[test]
fn a_passive_does_not_hide_the_cast() {
    let mut f =
        Fight::new(r#"abilities: { "cast": (steps: Wait(2)), "stance": (steps: Forever) }"#);
    f.cast("cast").cast("stance");
    assert_eq!(f.view().cast_bar(f.me).unwrap().ability, f.id("cast"));
}

#[test]
fn a_bar_follows_its_actors_time() {
    let effects = r#", effects: { "stasis": (duration: 1, time_scale: 0), "haste": (duration: 9, time_scale: 2) }"#;
    for steps in ["Repeat(3, Wait(1))", "Montage(\"parts\")"] {
        let mut f = Fight::new(&ability(steps, &format!("{MONTAGES}{effects}")));
        assert_eq!(
            bar(f.cast("it").run_to(0.5).apply("stasis").run_to(1.25)),
            Some((0.5, 2.5))
        );
        assert_eq!(
            bar(f.run_to(2.0).apply("haste").run_to(2.5)),
            Some((2.0, 1.0))
        );
    }
}

#[test]
fn a_bar_is_full_as_the_cast_commits() {
    let steps = "Wait(1), Commit, Wait(0.5)";
    assert_eq!(bar_at(steps, 0.75), Some((0.75, 0.25)));
    assert_eq!(bar_at(steps, 1.25), Some((0.25, 0.25)));
}

#[test]
fn a_passive_shows_no_bar() {
    let mut f = Fight::new(r#"abilities: { "pulse": (on: Granted, steps: Loop(Wait(2))) }"#);
    f.grant("pulse");
    f.run_to(1.0);
    assert_eq!(f.view().activations(f.me).count(), 1);
    assert_eq!(bar(&f), None);
}
