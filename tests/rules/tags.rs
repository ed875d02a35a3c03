//! Matching, counting, queries and redirects.

use crate::fight::*;

#[test]
fn a_tag_satisfies_its_ancestors_and_never_its_descendants() {
    let mut f = Fight::new(r#"tags: ["A.B.X"]"#);
    assert!(f.tag("A.B").holds("has(A) and has(A.B) and not has(A.B.X)"));
    assert!(f.holds("has_exact(A.B) and not has_exact(A)"));
}

#[test]
fn tags_ignore_case_and_show_as_first_spelled() {
    let content = load(r#"tags: ["Status.OnFire", "STATUS.onfire", "status.Wet"]"#);
    assert_eq!(
        content.name(content.tag("status.ONFIRE").unwrap()),
        "Status.OnFire"
    );
    assert_eq!(content.name(content.tag("STATUS").unwrap()), "Status");
    assert_rejected(r#"effects: { "e": (tags: ["Stuned"]) }"#, "Stunned");
}

#[test]
fn tags_are_counted_and_events_fire_only_at_zero() {
    let mut f = Fight::new(r#"tags: ["A.B", "A.C"]"#);
    assert_eq!(f.tag("A.B").tag("A.B").tag("A.C").get("tag_count(A)"), 3.0);
    assert_eq!((f.count("+A.B"), f.count("+A.C"), f.count("+")), (1, 1, 3));
    assert_eq!(f.untag("A.B").untag("A.C").log("-"), "-A.C@0");
    assert_eq!(f.untag("A.B").count("-"), 3);
}

#[test]
fn queries_nest_and_empty_lists_have_fixed_answers() {
    for (query, matches) in [
        ("Any([])", false),
        ("All([])", true),
        ("NoneOf([])", true),
        (r#"Exact("Attack")"#, false),
        (r#"All(["Attack", NoneOf(["B"]), Any(["C", "A"])])"#, true),
        (r#"Any([All(["A", "B"]), NoneOf(["Attack"])])"#, false),
    ] {
        let mut f = Fight::new(&format!(r#"effects: {{ "e": (requires: {query}) }}"#));
        f.tag("A").tag("Attack.Heavy");
        assert_eq!(f.try_apply(f.me, "e").is_ok(), matches, "{query}");
    }
}

#[test]
fn a_redirect_renames_one_whole_tag() {
    let content = load(r#"redirects: { "Oldest": "Old", "Old": "Attack" }"#);
    assert_eq!(content.tag("Oldest"), content.tag("Attack"));
    assert!(content.tag("Old.Heavy").is_err());
    assert_rejected(r#"redirects: { "X": "Y", "Y": "X" }"#, "cycle");
}

#[test]
fn the_game_cannot_take_a_count_that_an_effect_holds() {
    let mut f = Fight::new(r#"effects: { "e": (duration: 1, grants: ["A"]) }"#);
    let a = f.apply("e").id("A");
    assert_eq!(f.sim.edit().remove_tag(f.me, a), Ok(false));
    assert!(f.holds("has(A)"));
}
