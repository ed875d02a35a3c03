//! A designer's slips, each with the place and the words that `check` gives it.

use crate::support::Folder;

const START: &str = r#"(tags: ["State.Stunned", "Event.Go"], inputs: ["attack"], teams: {"red": ()},
attributes: {"max_health": 100, "health": (pool: true, max: "max_health"), "mana": (pool: true, max: 50), "armor": 0}, vital: "health",
"#;

/// Where a slip is written, around `_`.
const FILE: &str = "_";
const ABILITY: &str = r#"abilities: {"a": (_)}"#;
const STEPS: &str = r#"abilities: {"a": (steps: [_])}"#;
const AMOUNT: &str = r#"abilities: {"a": (steps: [Damage("_", "self")])}"#;
const EFFECT: &str = r#"effects: {"e": (_)}"#;

/// Where, the slip with `§` at its place, and part of the message.
type Slip = (&'static str, &'static str, &'static str);

#[rustfmt::skip]
const ERRORS: &[Slip] = &[
    (FILE, "§abilitys: {}", "did you mean `abilities`?"),
    (FILE, r#"abilities: {"a": (), §"A": ()}"#, "already given"),
    (FILE, r#"abilities: §[("a", ())]"#, "expected a map"),
    (FILE, r#"actors: {"x": (extends: §"x")}"#, "extends itself"),
    (FILE, r#"actors: {"火": (team: §"rde")}"#, "did you mean `red`?"),
    (FILE, "version: §2", "reads up to 1"),
    (FILE, r#"include: §"gone.ron""#, "does not exist"),
    (FILE, r#"trees: {"t": §Selecter([])}"#, "did you mean `Select`?"),
    (FILE, "§# a comment", "begins with `//`"),
    (ABILITY, "§cooldwn: 1", "did you mean `cooldown`?"),
    (ABILITY, "cooldown: §-1", "at least 0"),
    (ABILITY, r#"cooldown: "§2s""#, "not a number"),
    (ABILITY, "cooldown: §0,5", "`0.5`"),
    (ABILITY, "cooldown §= 1", "expected `:`"),
    (ABILITY, r#"cooldown: §1 input: "attack""#, "a comma is missing"),
    (ABILITY, "cooldown: 1, §cooldown: 2", "given twice"),
    (ABILITY, r#"input: §"atack""#, "did you mean `attack`?"),
    (ABILITY, "input: §attack", "in quotes"),
    (ABILITY, r#"cost: {§"helth": 1}"#, "did you mean `health`?"),
    (ABILITY, r#"tags: [§"State.Stuned"]"#, "did you mean `State.Stunned`?"),
    (STEPS, "§wait(1)", "did you mean `Wait`?"),
    (STEPS, "§Wait()", "needs `seconds`"),
    (STEPS, "Wait(1§", "expected `)`"),
    (STEPS, "§Damage(10)", "nobody to act on"),
    (STEPS, r#"Apply(§"burn", "self")"#, "unknown effect `burn`"),
    (STEPS, r#"Damage(§10 + 5, "self")"#, "double quotes"),
    (STEPS, "Target(§Spere(radius: 1))", "unknown target actor"),
    (STEPS, r#"If("health §= 0", [Wait(1)])"#, "`==`"),
    (STEPS, r#"If("§health", [Wait(1)])"#, "expected true or false"),
    (STEPS, r#"If("has(§State.Stuned)", [Wait(1)])"#, "did you mean `State.Stunned`?"),
    (AMOUNT, "10 + source.§armr", "did you mean `armor`?"),
    (AMOUNT, "§sorce.armor", "did you mean `source`?"),
    (AMOUNT, "§mni(1, 2)", "did you mean `min`?"),
    (AMOUNT, "§min(1)", "`min` takes"),
    (AMOUNT, "10 +§", "expected a number"),
    (AMOUNT, "§1 / 0", "not a finite number"),
    (EFFECT, r#"duration: 5, modifiers: [Add(§"armr", 10)]"#, "did you mean `armor`?"),
    (EFFECT, "period: §1", "needs a `duration`"),
    (EFFECT, "duration: 5, period: §0", "at least 0.001"),
];

#[rustfmt::skip]
const WARNINGS: &[Slip] = &[
    (ABILITY, r#"on: §"Event.Go""#, "no content sends the event `Event.Go`"),
    (FILE, r#"abilities: {§"a": (requires: ["State.Stunned"])}"#, "can never activate: no content grants"),
    (FILE, r#"abilities: {§"a": (when: "false")}"#, "can never activate: its condition"),
    (FILE, r#"abilities: {§"a": (cost: {"mana": 51})}"#, "can never activate: it costs more"),
    (EFFECT, r#"duration: 5, modifiers: [§Add("health", 10)]"#, "modifier on the pool `health`"),
    (STEPS, r#"If("false", §[Wait(1)])"#, "this branch cannot be reached"),
    (STEPS, "End, §Wait(1)", "this step cannot be reached"),
    (STEPS, r#"Set(§"x", 1)"#, "never read"),
];

fn assert_each_is_found(slips: &[Slip], list: &str, code: i32) {
    let wrong = slips.iter().filter_map(|&(around, slip, message)| {
        let marked = around.replace('_', slip);
        let column = marked.chars().position(|it| it == '§').unwrap() + 1;
        let text = format!("{START}{}\n)", marked.replace('§', ""));
        let ran = Folder::new()
            .with("a.ron", text)
            .run(&["check", "--json", "a.ron"]);
        let is_right = matches!(&ran.json()[list].as_array().unwrap()[..], [only]
            if only["file"] == "a.ron" && only["line"] == 3 && only["column"] == column
                && only["message"].as_str().unwrap().contains(message));
        (!is_right || ran.code != code).then(|| format!("{marked} gave {}", ran.json()[list]))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), Vec::<String>::new());
}

#[test]
fn each_mistake_is_one_error_at_its_place_and_exits_1() {
    assert_each_is_found(ERRORS, "errors", 1);
}

#[test]
fn each_likely_slip_is_one_warning_at_its_place_and_exits_0() {
    assert_each_is_found(WARNINGS, "warnings", 0);
}

#[test]
fn mistakes_in_several_files_are_reported_at_once() {
    let folder = Folder::new()
        .with(
            "a.ron",
            format!(r#"{START}abilities: {{"a": (cooldwn: 1, steps: [Wiat(1)])}})"#),
        )
        .with("b.csv", "Name,1,2\nFire,ten,20");
    assert_eq!(folder.run(&["check", "."]).out, ".: 3 errors, 0 warnings\n");
}
