//! What an ability's `on_end` sees of the activation that ended.

use crate::fight::*;

fn channel(fields: &str) -> Fight {
    Fight::new(&format!(r#"abilities: {{ "it": ({fields}) }}"#))
}

const COUNTING: &str =
    r#"vars: { "beats": 10 }, steps: Repeat(3, [Wait(1), Set("beats", "beats + 1")])"#;

fn shows(expression: &str) -> String {
    format!(r#"Cue(tag: "A", magnitude: "{expression}")"#)
}

#[test]
fn it_reads_the_vars_as_they_were_at_the_end() {
    let mut f = channel(&format!("{COUNTING}, on_end: {}", shows("beats")));
    f.cast("it").run_to(5.0);
    assert_eq!(f.marks(), "A=13@3");
}

#[test]
fn it_reads_them_when_the_ability_is_cut_short() {
    let fields = format!(
        "{COUNTING}, instancing: Restart, on_end: {}",
        shows("beats")
    );
    let mut f = channel(&fields);
    f.cast("it").run_to(1.5).cast("it").run_to(5.0);
    assert_eq!(f.marks(), "A=11@1.5, A=13@4.5");
}

#[test]
fn each_of_several_activations_has_its_own() {
    let fields = format!(
        r#"instancing: PerExecution, vars: {{ "began": "time" }}, steps: Wait(2), on_end: {}"#,
        shows("began")
    );
    let mut f = channel(&fields);
    f.run_to(1.0).cast("it").run_to(2.0).cast("it").run_to(5.0);
    assert_eq!(f.marks(), "A=1@3, A=2@4");
}

#[test]
fn it_reads_what_the_steps_declared() {
    let mut f = channel(
        r#"steps: [Target(Radius(9)), Remember("marked"), Set("blow", 7), Target(Myself), Wait(1)],
           on_end: Damage("blow", "marked")"#,
    );
    assert_eq!(f.content.warnings(), []);
    let foe = f.foe(3.0, 0.0);
    f.cast("it").run_to(2.0);
    assert_eq!([f.health(foe), f.health(f.me)], [93.0, 100.0]);
}

#[test]
fn it_may_change_its_copy_but_not_the_type() {
    let doubles = format!(r#"[Set("beats", "2 * beats"), {}]"#, shows("beats"));
    let mut f = channel(&format!("{COUNTING}, on_end: {doubles}"));
    f.cast("it").run_to(5.0);
    assert_eq!(f.marks(), "A=26@3");

    let retypes = r#"Set("beats", "beats > 1")"#;
    let text = format!(r#"abilities: {{ "it": ({COUNTING}, on_end: {retypes}) }}"#);
    assert_rejected(&text, "expected a number");
}

#[test]
fn a_name_that_it_writes_first_is_a_new_variable() {
    let own = format!(
        r#"[If("time > 99", Set("beats", "self")), {}]"#,
        shows("5 + count(beats)")
    );
    let mut f = channel(&format!("{COUNTING}, on_end: {own}"));
    f.cast("it").run_to(5.0);
    assert_eq!(f.marks(), "A=5@3");
}
