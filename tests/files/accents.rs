use hecs_gas::{Content, EffectId};

use crate::{clean, only_error};

const COMPOSED: &str = "\u{E9}";
const DECOMPOSED: &str = "e\u{301}";

/// Content in which `1` and `2` after a `~` stand for the two forms, and then the other way round.
fn both_ways(text: &str) -> [String; 2] {
    [[COMPOSED, DECOMPOSED], [DECOMPOSED, COMPOSED]]
        .map(|[first, second]| text.replace("~1", first).replace("~2", second))
}

#[test]
fn a_tag_is_one_tag_and_one_parent_in_either_form() {
    for text in both_ways(r#"(tags: ["~1tat.Gel~1", "~2tat.Gel~2", "~2tat.Feu", "~1tat.Z", "f"])"#)
    {
        let content = clean(&[("a.ron", &text)]);
        assert_eq!(content.declared_tags().count(), 4);
        let tag = |name: &str| content.tag(name).unwrap();
        let parent = tag("\u{C9}TAT");
        assert_eq!(parent, tag("E\u{301}tat"));
        let children = content
            .declared_tags()
            .filter(|&child| content.tag_is_a(child, parent));
        assert_eq!(children.count(), 3);
    }
}

#[test]
fn defining_a_name_in_both_forms_is_defining_it_twice() {
    for text in [
        r#"(effects: { "gel~1": (), "gelz": (), "gel~2": () })"#,
        r#"(actors: { "~1": (), "f": () }, zones: { "~2": (area: Radius(1)) })"#,
    ] {
        for text in both_ways(text) {
            assert!(only_error(&[("a.ron", &text)]).contains("already"));
        }
    }
}

#[test]
fn names_ids_and_the_hash_stay_as_the_release_gave_them() {
    let content =
        Content::from_ron("(effects: { \"e\u{301}clat\": (), \"feu\": (), \"\u{E2}me\": () })")
            .unwrap();
    let names: Vec<_> = content
        .ids::<EffectId>()
        .map(|id| content.name(id))
        .collect();
    assert_eq!(names, ["e\u{301}clat", "feu", "\u{E2}me"]);
    assert_eq!(content.hash(), 12_509_619_762_451_202_069);
}
