//! `check NEW --against OLD`, held to what an import really ends.

use hecs_gas::{Content, EffectSpec, Pose, Simulation};
use serde_json::json;

use crate::support::*;

const OLD: &str = r#"(
    tags: ["Quest.Done"], from_game: ["Quest.Done"], teams: { "us": () }, keys: { "fury": Number },
    attributes: { "gold": 5, "luck": 1, "power": (derived: "1") },
    effects: {
        "ring": (duration: Infinite, params: ["roll"], vars: { "wear": 1 }),
        "buff": (duration: 9, stacking: (limit: 5)),
        "zap": (),
    },
    abilities: { "slash": (cooldown: 5, memory: { "uses": 1 }) },
    actors: { "knight": (team: "us", abilities: ["slash"]) },
    zones: { "fog": () },
)"#;

fn patched(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(OLD.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "there is no {from}");
        text.replace(from, to)
    })
}

fn check(new: &str, flags: &[&str]) -> Ran {
    let folder = Folder::new()
        .with("old/game.ron", OLD)
        .with("new/game.ron", new);
    folder.run(&[&["check", "new", "--against", "old"], flags].concat())
}

/// What a knight that has one of everything loses on being imported. `None` if it cannot be.
fn really_lost(new: &str) -> Option<Vec<String>> {
    let old = Content::from_ron(OLD).unwrap();
    let mut home = Simulation::new(old.clone(), ());
    let knight = home.spawn("knight", Pose::default()).unwrap();
    let mut edit = home.edit();
    let ring = EffectSpec::new(old.effect("ring").unwrap()).set("roll", 3.0);
    edit.apply_spec(knight, &ring).unwrap();
    edit.apply(knight, old.effect("buff").unwrap()).unwrap();
    edit.activate(knight, old.ability("slash").unwrap())
        .unwrap();
    edit.add_tag(knight, old.tag("Quest.Done").unwrap())
        .unwrap();
    edit.set_key(knight, old.key("fury").unwrap(), 1.0).unwrap();
    for attribute in ["gold", "luck"] {
        edit.set_base(knight, old.attribute(attribute).unwrap(), 70.0)
            .unwrap();
    }
    drop(edit);
    let bytes = home.combat.export(&home.world, &(), knight).unwrap();
    let mut away = Simulation::new(Content::from_ron(new).unwrap(), ());
    let imported = away
        .combat
        .import(&mut away.world, &mut (), &bytes, Pose::default());
    Some(
        imported
            .ok()?
            .ended
            .into_iter()
            .map(|ended| ended.what)
            .collect(),
    )
}

#[test]
fn each_loss_is_foretold_as_an_import_reports_it() {
    let cases = [
        (r#""ring""#, r#""band""#, "effect `ring` was removed"),
        (
            "Infinite",
            "5",
            "effect `ring` now has a duration, so it is ended",
        ),
        (
            "duration: 9",
            "duration: 9, period: 1",
            "effect `buff` now has a period, so it is ended",
        ),
        (
            r#"["roll"]"#,
            r#"["bonus"]"#,
            "effect `ring` has no value for its parameter `bonus`, so it is ended",
        ),
        (
            r#""wear": 1"#,
            r#""wear": "true""#,
            "variable `wear` of effect `ring` has another type",
        ),
        (
            r#""uses""#,
            r#""count""#,
            "variable `uses` of ability `slash` was removed",
        ),
        ("slash", "cut", "ability `slash` was removed"),
        ("cooldown: 5, ", "", "cooldown `slash` was removed"),
        (
            r#""gold": 5"#,
            r#""coins": 5"#,
            "attribute `gold` was removed",
        ),
        (
            r#""gold": 5"#,
            r#""gold": (derived: "luck")"#,
            "attribute `gold` is now derived",
        ),
        (
            r#""gold": 5, "luck": 1"#,
            r#""luck": (renamed_from: "gold")"#,
            "attribute `gold` was merged into `luck`",
        ),
        (r#""us""#, r#""we""#, "team `us` was removed"),
        ("Number", "Bool", "key `fury` has another type"),
        (
            "Quest.Done",
            "Quest.Won",
            "tag `Quest.Done` was removed, so it is lost wherever the game added it",
        ),
    ];
    for (from, to, expected) in cases {
        let new = patched(&[(from, to)]);
        let ran = check(&new, &["--json"]);
        let losses = ran.json()["losses"].clone();
        let what = really_lost(&new).unwrap().concat();
        let why = expected.strip_prefix(&format!("{what} ")).expect(expected);
        assert_eq!(
            (ran.code, losses),
            (1, json!([{ "what": what, "why": why }]))
        );
    }
}

#[test]
fn the_list_has_what_is_lost_without_being_ended_too() {
    let new = patched(&[("limit: 5", "limit: 3"), (r#", abilities: ["slash"]"#, "")]);
    let ran = check(&new, &[]);
    let expected = "new: 0 errors, 0 warnings
characters stored under old would have 2 losses:
  ability `slash` of actor `knight` is no longer in its definition, so it is taken away
  effect `buff` loses its stacks above 3
If something was only renamed, say so with `renamed_from`.
";
    assert_eq!((ran.code, &*ran.out), (1, expected));

    let new = patched(&[("knight", "paladin")]);
    assert!(
        check(&new, &[])
            .out
            .contains("actor `knight` was removed, so it cannot be imported")
    );
    assert_eq!(really_lost(&new), None);
}

#[test]
fn renames_new_numbers_and_what_no_character_holds_lose_nothing() {
    let new = patched(&[
        (r#""knight": ("#, r#""paladin": (renamed_from: "knight", "#),
        (
            r#""ring": ("#,
            r#""band": (renamed_from: "ring", vars_renamed_from: { "bonus": "roll" }, "#,
        ),
        (r#"["roll"]"#, r#"["bonus"]"#),
        (
            r#""gold": 5"#,
            r#""coins": (renamed_from: "gold"), "mana": 3"#,
        ),
        ("duration: 9", "duration: 4"),
        (r#""zap": (),"#, ""),
        (r#""fog": ()"#, ""),
    ]);
    let ran = check(&new, &[]);
    assert_eq!(
        (ran.code, ran.out.lines().last()),
        (0, Some("characters stored under old would lose nothing"))
    );
    assert_eq!(really_lost(&new), Some(vec![]));
}

#[test]
fn content_that_does_not_load_is_an_error_and_is_not_compared() {
    let folder = Folder::new()
        .with("good.ron", OLD)
        .with("bad.ron", "(efects: {})");
    for (new, old) in [
        ("good.ron", "bad.ron"),
        ("bad.ron", "good.ron"),
        ("good.ron", "absent"),
    ] {
        let ran = folder.run(&["check", new, "--against", old, "--json"]);
        let json = ran.json();
        assert_eq!((ran.code, json.get("losses")), (1, None));
        assert_eq!(
            json["errors"][0]["file"],
            if new == "good.ron" { old } else { new }
        );
    }
    assert_eq!(
        folder
            .run(&["check", "good.ron", "--json"])
            .json()
            .get("losses"),
        None
    );
}

#[test]
fn a_removed_tally_is_a_loss_and_a_renamed_one_is_not() {
    let new = r#"(tallies: ["glory"], renamed_from: (tallies: { "glory": "valor" }))"#;
    let folder = Folder::new()
        .with("old/game.ron", r#"(tallies: ["grudge", "valor"])"#)
        .with("new/game.ron", new);
    let ran = folder.run(&["check", "new", "--against", "old", "--json"]);
    let expected = json!([{ "what": "tally `grudge`", "why": "was removed" }]);
    assert_eq!(ran.json()["losses"], expected);
}
