use super::{load, messages, refused, tags};

#[test]
fn a_csv_tag_list_is_its_tag_column() {
    for text in [
        "Tag\nA.B\nÉtat.Gelé",
        "---,Tag,DevComment\n0,A.B,\"one, \"\"two\"\"\nthree\"\n1,État.Gelé,",
        "Our tags, 2024\n\nName; TAG ;Note\n1;A.B;x, y, z\n;;\n2; État.Gelé\u{A0};",
        "tag\tNote\nA.B\t1,2\nÉtat.Gelé",
        "Note,Tag,\nx,A.B,0\n,État.Gelé,1",
        ";Tag;\n;A.B;\n;État.Gelé;",
        "Note,Tag\n \"a, b\" , A.B\nNote,Tag\n,État.Gelé",
    ] {
        assert_eq!(tags("t.CSV", text), ["A.B", "État.Gelé"], "in {text:?}");
    }
    refused(
        "t.csv",
        &[
            ("Note,Tag\none, two,A.B", (2, 10), "no heading"),
            ("Note,Tag,\none, two,A.B\nx,C", (2, 10), "no heading"),
            ("Tag,Note\n,lost", (2, 2), "nothing in the `Tag` column"),
            ("Tag,Tag\nA,B", (1, 5), "two `Tag` columns"),
            ("Tag,Note\nA,\"open\nB,\"shut\"", (2, 3), "not closed"),
        ],
    );
}

#[test]
fn an_ini_file_gives_its_tags_and_redirects_and_nothing_else() {
    let text = r#"
;+GameplayTagList=(Tag="Commented")
[/Script/GameplayTags.GameplayTagsSettings]
InvalidTagCharacters="\"\',"
+CommonlyReplicatedTags=Other.Key
+GameplayTagTableList=/Game/Tags.Tags
+GameplayTagList=(Tag="Cleared")
!GameplayTagList=ClearArray
+GameplayTagList=(Tag="Z",DevComment="not (Tag=\"This\"), \\")
GameplayTagList=(DevComment=NSLOCTEXT("a", "b)", "c"),Tag=Bare)
  + gameplaytaglist = ( tag = " 状態.毒 " , ) ; a note
.GameplayTagList=(Tag="Z")
+GameplayTagList=(Tag="Removed")
-GameplayTagList=(Tag="Removed",DevComment="")
GameplayTagList[7]=(Tag="Indexed")
+GameplayTagRedirects=(OldTagName="Old",NewTagName="Z")
GameplayTagRedirects=(NewTagName=(TagName="Bare"),OldTagName=Older)
"#;
    assert_eq!(tags("t.ini", text), ["Z", "Bare", "状態.毒", "Indexed"]);
    let (files, _) = load(&[("t.ini", text)]);
    let redirects: Vec<_> = files
        .redirects
        .iter()
        .map(|(old, new, _)| format!("{old}>{new}"))
        .collect();
    assert_eq!(redirects, ["Old>Z", "Older>Bare"]);
}

#[test]
fn a_damaged_ini_entry_is_refused_not_skipped() {
    refused(
        "t.ini",
        &[
            ("+GameplayTagList=(Tag=\"A)\n", (1, 23), "not closed"),
            (
                "+GameplayTagList=(Tag=\"A\"\nx=1",
                (1, 26),
                "expected `,` or `)`",
            ),
            (
                "+GameplayTagList=(Tag=\"\")",
                (1, 23),
                "`Tag` is missing or empty",
            ),
            ("+GameplayTagList=(Tga=\"A\")", (1, 18), "`Tag` is missing"),
            ("+GameplayTagList=(Tag=A,Tag=B)", (1, 25), "twice"),
            (
                "+GameplayTagList=(Tag=“A”)",
                (1, 23),
                "straight double quotes",
            ),
            ("+GameplayTagList=A.B", (1, 18), "expected `(`"),
            ("+GameplayTagList(Tag=A)", (1, 17), "expected `=`"),
            (
                "+GameplayTagList=(Tag=A)+GameplayTagList=(Tag=B)",
                (1, 25),
                "the end of the line",
            ),
            (
                "+GameplayTagRedirects=(OldTagName=A)",
                (1, 23),
                "`NewTagName` is missing",
            ),
        ],
    );
}

#[test]
fn ini_lines_that_look_meant_but_do_nothing_are_warned_of() {
    let (_, found) = load(&[(
        "t.ini",
        "+GameplayTagsList=(Tag=A)\n-GameplayTagList=(Tag=B)",
    )]);
    assert_eq!(
        messages(&found),
        [
            "t.ini:1:2: warning: the key `GameplayTagsList` is skipped; did you mean `GameplayTagList`?",
            "t.ini:2:23: warning: this line does nothing: `-` removes only what this file added above it",
        ]
    );
}

#[test]
fn restricted_tags_are_tags_with_a_list_of_their_own() {
    let text = "+GameplayTagList=(Tag=A)\n\
                RestrictedGameplayTagList=(Tag=Gone)\n\
                !RestrictedGameplayTagList=ClearArray\n\
                +RestrictedGameplayTagList=(bAllowNonRestrictedChildren=False,Tag=\"B.C\")";
    assert_eq!(tags("t.ini", text), ["A", "B.C"]);
}

#[test]
fn a_tag_list_reads_the_same_from_json_and_from_a_column_of_tag_values() {
    for (name, text) in [
        (
            "t.json",
            r#"[{"Name": "0", "Tag": "A.B", "DevComment": ""}, {"Name": "1", "Tag": "C"}]"#,
        ),
        ("t.json", r#"[{"tag": " A.B"}, {"TAG": {"TagName": "C"}}]"#),
        (
            "t.csv",
            "---,Tag\n0,\"(TagName=\"\"A.B\"\")\"\n1,(TagName=C)",
        ),
    ] {
        assert_eq!(tags(name, text), ["A.B", "C"], "in {text}");
    }
    refused(
        "t.json",
        &[
            (r#"[{"Tag": "A"}, {"Name": "1"}]"#, (1, 16), "no \"Tag\""),
            (r#"[{"Tag": ""}]"#, (1, 10), "not empty"),
            (r#"[{"Tag": "A", "tag": "B"}]"#, (1, 15), "two tags"),
            (r#"["A", "B", "C"]"#, (1, 2), "or of tags"),
        ],
    );
}
