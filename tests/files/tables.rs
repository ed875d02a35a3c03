use hecs_gas::Content;

use crate::{clean, load, only_error};

/// A tag list that declares these, with each of the redirects written as `Old>New`.
fn ini(declared: &[&str], redirects: &[&str]) -> String {
    let tags = declared
        .iter()
        .map(|tag| format!("+GameplayTagList=(Tag=\"{tag}\")\n"));
    let redirects = redirects.iter().map(|redirect| {
        let (old, new) = redirect.split_once('>').unwrap();
        format!("+GameplayTagRedirects=(OldTagName=\"{old}\",NewTagName=\"{new}\")\n")
    });
    redirects.chain(tags).collect()
}

fn resolved<'c>(content: &'c Content, name: &str) -> &'c str {
    content.name(content.tag(name).unwrap())
}

#[test]
fn a_redirect_that_changes_only_the_spelling_does_nothing() {
    let text = ini(
        &["Buff.Haste", "Gel\u{E9}"],
        &["buff.haste>Buff.Haste", "Gele\u{301}>Gel\u{E9}"],
    );
    let content = clean(&[("t.ini", &text)]);
    assert_eq!(resolved(&content, "buff.haste"), "Buff.Haste");
    assert_eq!(content.redirects().count(), 0);

    for redirects in [["fast>Fast", "Fast>Swift"], ["Fast>Swift", "fast>Fast"]] {
        let content = clean(&[("t.ini", &ini(&["Swift"], &redirects))]);
        assert_eq!(resolved(&content, "fast"), "Swift");
    }
}

#[test]
fn in_a_rename_and_back_the_declared_name_wins() {
    for declared in ["A", "B", "C"] {
        let content = clean(&[(
            "t.ini",
            &ini(&[declared], &["Z>B", "A>B", "B>C", "C>A", "0>C"]),
        )]);
        for name in ["0", "A", "B", "C", "Z"] {
            assert_eq!(resolved(&content, name), declared);
        }
        assert_eq!(content.redirects().count(), 4);
    }
    let content = clean(&[("t.ini", &ini(&["A", "C"], &["A>B", "B>C", "C>D", "D>A"]))]);
    assert_eq!(
        ["A", "B", "C", "D"].map(|name| resolved(&content, name)),
        ["A", "C", "C", "A"]
    );
    assert!(only_error(&[("t.ini", &ini(&[], &["A>B", "B>A"]))]).contains("cycle"));
}

#[test]
fn a_retired_tag_is_an_error_only_where_it_is_used() {
    let retirements = [
        ("t.ini", ini(&[], &["Old.Curse>", "Older>Old.Curse"])),
        ("t.ini", ini(&[], &["Old.Curse>None", "Older>Old.Curse"])),
        (
            "t.ron",
            r#"(redirects: { "Old.Curse": "", "Older": "Old.Curse" })"#.into(),
        ),
        (
            "t.ron",
            r#"(redirects: { "Old.Curse": None, "Older": "Old.Curse" })"#.into(),
        ),
    ];
    for (file, text) in &retirements {
        let reason = format!("it was retired at {file}:1");
        let content = clean(&[(file, text)]);
        assert!(
            content
                .tag("old.curse")
                .unwrap_err()
                .to_string()
                .ends_with(&reason)
        );
        for user in [
            r#"(effects: { "e": (tags: ["Old.Curse"]) })"#,
            r#"(effects: { "e": (tags: ["Older"]) })"#,
            r#"(abilities: { "a": (when: "has(Old.Curse)") })"#,
        ] {
            let error = only_error(&[(file, text), ("user.ron", user)]);
            assert!(
                error.starts_with("user.ron:1:") && error.ends_with(&reason),
                "{error}"
            );
        }
    }
}

#[test]
fn a_retired_tag_that_is_still_declared_stays_with_a_warning() {
    let content = load(&[("t.ini", &ini(&["A", "B.Child"], &["A>", "B>"]))]).unwrap();
    assert!(content.tag("A").is_ok() && content.tag("B").is_ok());
    assert!(matches!(content.warnings(), [only] if only.message().contains("`A` is retired")));
}

const KNIGHT: (&str, &str) = ("tables/CT_Knight.csv", "---,1,5\nMight,10,50\nValor,1,2");
const WITCH: (&str, &str) = (
    "tables/CT_Witch.json",
    r#"[{"Name": "might", "1": 2, "5": 6}]"#,
);

#[test]
fn a_row_can_be_named_by_its_table() {
    let user = r#"(
        stepped_curves: ["CT_Witch.Might"],
        effects: { "e": (duration: "curve(CT_Knight.Might) + curve('ct_witch.might', 2) + curve(CT_Knight.Valor)") },
    )"#;
    let content = clean(&[KNIGHT, WITCH, ("user.ron", user)]);
    let at_3 = |name| content.curve_at(content.curve(name).unwrap(), 3.0);
    assert_eq!(
        [
            "CT_Knight.Might",
            "CT_Witch.Might",
            "Valor",
            "CT_Knight.Valor"
        ]
        .map(at_3),
        [30.0, 2.0, 1.5, 1.5]
    );
}

#[test]
fn a_row_of_two_tables_is_an_error_only_where_its_bare_name_is_used() {
    let advice = "write one of `CT_Knight.Might`, `CT_Witch.might`";
    assert!(
        clean(&[KNIGHT, WITCH])
            .curve("Might")
            .unwrap_err()
            .to_string()
            .ends_with(advice)
    );
    for user in [
        r#"(effects: { "e": (duration: "curve(Might)") })"#,
        r#"(stepped_curves: ["Might"])"#,
    ] {
        let error = only_error(&[KNIGHT, WITCH, ("user.ron", user)]);
        assert!(
            error.starts_with("user.ron:1:") && error.ends_with(advice),
            "{error}"
        );
    }
}

#[test]
fn a_row_twice_in_one_table_is_still_an_error() {
    let twice = ("CT_Imp.csv", "Name,1\nMight,1\nmight,2");
    assert!(only_error(&[twice]).contains("already defined at CT_Imp.csv:2"));
    assert!(only_error(&[twice, KNIGHT]).contains("already defined at CT_Imp.csv:2"));
}

#[test]
fn the_hash_depends_on_a_tables_name_only_where_that_tells_rows_apart() {
    let hash = |files: &[(&str, &str)]| clean(files).hash();
    assert_eq!(hash(&[KNIGHT]), hash(&[("other.csv", KNIGHT.1)]));
    let [weak, strong] = ["Name,1\nMight,1", "Name,1\nMight,9"];
    let both = hash(&[("a.csv", weak), ("b.csv", strong)]);
    assert_ne!(both, hash(&[("a.csv", strong), ("b.csv", weak)]));
    assert_eq!(
        both,
        hash(&[("moved/a.csv", weak), ("moved/b.csv", strong)])
    );
}
