//! The expression language.

use crate::fight::*;

#[test]
fn arithmetic_has_the_usual_precedence_whether_folded_or_not() {
    let f = Fight::new("");
    for (text, value) in [
        ("1 + 2 * X", 21.0),
        ("(1 + 2) * X", 30.0),
        ("X - 3 - 2", 5.0),
        ("X / 5 / 2", 1.0),
        ("X % 4 * 2", 4.0),
        ("-X ^ 2", -100.0),
        ("2 ^ 3 ^ (X - 8)", 512.0),
        ("X ^ -1", 0.1),
        ("2 * -X", -20.0),
        ("X - -1", 11.0),
        ("1.5e1 + .5 * X", 20.0),
        ("min(X, 3, 7) + max(X, 30)", 33.0),
        ("abs(-X)", 10.0),
        ("floor(X / 4) + ceil(X / 4)", 5.0),
        ("round(X / 4)", 3.0),
        ("sqrt(X * X)", 10.0),
        ("pow(X, 3)", 1000.0),
        ("clamp(X, 1, 4)", 4.0),
        ("lerp(X, 20, 0.25)", 12.5),
        ("sin(3 * X) + cos(6 * X)", 1.0),
        ("if(X > 9, 1, 2)", 1.0),
        ("length(point(6, 8, 0) * X / 5)", 20.0),
    ] {
        for operand in ["10", "attack"] {
            assert_close(f.get(&text.replace('X', operand)), value);
        }
    }
}

#[test]
fn not_binds_tighter_than_and_which_binds_tighter_than_or() {
    let f = Fight::new("");
    for text in [
        "true or true and false",
        "not (not true and false)",
        "not attack > 11",
        "attack != 9 && attack <= 10 || false",
        "(attack >= 10) == true",
        "self == self and self != none",
        "not is_set(none) and count(empty) == 0",
    ] {
        assert!(f.holds(text), "{text}");
    }
}

#[test]
fn mistakes_are_found_at_load_and_pointed_at() {
    let content = load("");
    for (text, place, words) in [
        ("1 + atack", "atack", "attack"),
        ("1 + has(A)", "has(A)", "expected a number"),
        ("not 3", "3", "expected"),
        ("2 + 1 / 0", "1 / 0", "finite"),
        ("flor(1)", "flor", "floor"),
        ("clamp(1, 2)", "clamp(1, 2)", "takes"),
        ("has(Stuned)", "Stuned", "Stunned"),
        ("armor = 1", "=", "=="),
        ("chance(0.5)", "chance(0.5)", "random"),
        ("event.dealt", "event.dealt", "no event"),
        ("1 < 2 < 3", "<", ""),
    ] {
        let error = content.expression(text, &["self"]).unwrap_err();
        assert!(
            error.to_string().contains(words) && text[error.at()].contains(place),
            "{text}: {error} at {:?}",
            error.at()
        );
    }
    for text in [
        "",
        "(",
        "1 +",
        "1 1",
        "'",
        "self.",
        "é×2",
        &"(".repeat(2000),
        &"-".repeat(4000),
        &"1+".repeat(2000),
    ] {
        assert!(content.expression(text, &["self"]).is_err(), "{text}");
    }
}

#[test]
fn what_is_worked_out_again_cannot_be_random() {
    assert_rejected(r#"abilities: { "it": (when: "chance(0.5)") }"#, "random");
    assert_rejected(
        r#"abilities: { "it": (cost: { "mana": "random(1, 2)" }) }"#,
        "random",
    );
    assert_rejected(
        r#"effects: { "e": (duration: 1, modifiers: [Add("armor", "random(1, 2)")]) }"#,
        "random",
    );
}

#[test]
fn a_branch_that_is_not_taken_is_not_worked_out() {
    assert_marks(
        r#"Cue(tag: "A", magnitude: "if(armor == 0 or 1 / armor > 1, 7, 1 / armor)")"#,
        "A=7@0",
    );
}

#[test]
fn geometry_reads_the_same_with_either_axis_up() {
    for up in [Up::Z, Up::Y] {
        let mut f = Fight::within("", open_ground().up(up));
        let actors = [f.me, f.foe(0.0, 4.0)];
        for (text, value) in [
            ("distance(a, b)", 4.0),
            ("gap(a, b)", 3.0),
            ("angle(a, b)", 90.0),
            ("heading(direction(a, b))", 90.0),
            ("heading(rotate(a.facing, -30))", -30.0),
            ("distance(a.position + rotate(a.facing, 90) * 4, b)", 0.0),
            (
                "if(hostile(a, b) and friendly(a, a) and not neutral(a, b) and clear(a, b), a.radius, 0)",
                0.5,
            ),
        ] {
            let found = f
                .view()
                .evaluate(&f.content.expression(text, &["a", "b"]).unwrap(), &actors);
            assert!(
                (found.as_number().unwrap() - value).abs() < 1e-4,
                "{text} is {found:?}"
            );
        }
    }
}

#[test]
fn the_state_of_an_actor_can_be_read() {
    let mut f = Fight::new(
        r#"abilities: { "it": (cooldown: (seconds: 3, charges: 2), steps: [Wait(5)]) },
        effects: { "e": (duration: 4, stacking: (limit: 5), modifiers: [Add("max_health", 10)]) }"#,
    );
    f.cast("it").apply("e").apply("e").press("alt").run_to(1.0);
    for text in [
        "stacks(e) == 2",
        "remaining(e) == 3",
        "cooldown(it) == 2",
        "charges(it) == 1",
        "running(it)",
        "granted(it)",
        "not can_activate(it)",
        "maximum(health) == 120",
        "base(max_health) == 100",
        "pressed(alt)",
        "not pressed(fire)",
        "is(dummy)",
        "time == 1",
        "self.level == 1",
        "exists(self)",
        "self.owner == none",
        "not alive(self.owner)",
    ] {
        assert!(f.holds(text), "{text}");
    }
}

#[test]
fn curves_are_linear_or_stepped_and_flat_beyond_their_ends() {
    let f = Fight::new(
        r#"curves: { "line": {1: 10, 5: 30}, "stair": {1: 10, 5: 30} }, stepped_curves: ["stair"]"#,
    );
    assert_eq!(
        [0, 3, 9].map(|level| f.get(&format!("curve(line, {level})"))),
        [10.0, 20.0, 30.0]
    );
    assert_eq!(
        [0, 3, 5].map(|level| f.get(&format!("curve(stair, {level})"))),
        [10.0, 10.0, 30.0]
    );
}

#[test]
fn chance_and_random_are_fair() {
    let mut f = Fight::new(&ability(
        r#"Repeat(4000, [If("chance(0.25)", [Cue("A")]), If("random(2, 4) < 3", [Cue("B")]),
        If("chance(armor) or not chance(armor + 1)", [Cue("C")])])"#,
        "",
    ));
    assert!((900..1100).contains(&f.cast("it").count("cue A")));
    assert!((1880..2120).contains(&f.count("cue B")));
    assert_eq!(f.count("cue C"), 0);
}
