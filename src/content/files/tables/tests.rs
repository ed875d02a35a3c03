mod tag_lists;

use crate::content::files::testing::{assert_error, load, messages};

type Curves = Vec<(String, Vec<(f64, f64)>)>;

#[track_caller]
fn curves(name: &str, text: &str) -> Curves {
    let (files, found) = load(&[(name, text)]);
    assert_eq!(messages(&found), [""; 0], "in {text:?}");
    files
        .curves
        .into_iter()
        .map(|row| (row.name, row.keys))
        .collect()
}

#[track_caller]
fn tags(name: &str, text: &str) -> Vec<String> {
    let (files, found) = load(&[(name, text)]);
    assert_eq!(messages(&found), [""; 0], "in {text:?}");
    files.tags.into_iter().map(|(tag, _)| tag).collect()
}

#[track_caller]
fn refused(name: &str, cases: &[(&str, (usize, usize), &str)]) {
    for (text, place, words) in cases {
        assert_error(&load(&[(name, text)]).1, *place, words, text);
    }
}

fn fire_and_ice() -> Curves {
    vec![
        ("Fire".into(), vec![(1.0, 10.5), (5.0, 30.0)]),
        ("氷".into(), vec![(5.0, -2.0)]),
    ]
}

#[test]
fn a_curve_table_reads_the_same_however_it_was_saved() {
    for text in [
        "Name,1,5\nFire,10.5,30\n氷,,-2",
        "\u{FEFF}---,1,5\r\nFire,10.5,30\r\n氷,,-2\r\n",
        ",1,5\rFire,1.05E+1,+30\r氷,,−2\r",
        "Tag,1.0,5.0\nFire,10.5,30\n氷,,-2",
        "Name;1;5\nFire;10,5;30\n氷;;-2",
        "Name;1;5\nFire;10.5;30\n氷;;-2",
        "Name\t1\t5\nFire\t10,5\t30\n氷\t\t-2",
        "sep=;\nName;1;5\nFire;10,5;30\n氷;;-2",
        "\"SEP=|\"\nName|1|5\nFire|10.5|30\n氷||-2",
        "Spell damage\n\nName,1,5\n,,\nFire,10.5,30\n \n氷,,-2\n\n",
        "Spells, by level,\n,Level,\nName,1,5\nFire,10.5,30\n氷,,-2",
        "Season,3\nDamage, by level, draft\nName,1,5\nFire,10.5,30\n氷,,-2",
        "Damage, 2024\nName;1;5\nFire;10,5;30\n氷;;-2",
        ",,,,,\n,Name,1,,5,\n,Fire,10.5,,30,\n,氷,,,-2,",
        " Name , 1 ,\u{A0}5\nFire\u{A0}, 10.5 ,30\u{200B}\n 氷, ,-2 ",
        "\"Name\",\"1\",\"5\"\n\"Fire\", \"10,5\" ,\"30\"\n\"氷\",\"\",\"-2\"",
        "Name,1,5\nFire,10.5,30\nName,1,5\n氷,,-2",
        "Name,1,5\nFire,10.5,30\n\n---,1,5\n氷,,-2",
        "Balance,2024,12\nName,1,5\nFire,10.5,30\n氷,,-2",
        "Balance,2024\nSpell,1,5\nFire,10.5,30\n氷,,-2",
        "Season,3\n\nSpell,1,5\nFire,10.5,30\n氷,,-2",
    ] {
        assert_eq!(curves("t.csv", text), fire_and_ice(), "in {text:?}");
    }
}

#[test]
fn levels_out_of_order_are_sorted_with_a_warning() {
    let (files, found) = load(&[("t.csv", "Name,5,1\nFire,30,10")]);
    assert_eq!(files.curves[0].keys, [(1.0, 10.0), (5.0, 30.0)]);
    assert!(
        found[0]
            .to_string()
            .starts_with("t.csv:1:8: warning: the levels do not rise")
    );
}

#[test]
fn a_mark_is_read_as_decimal_or_thousands_only_where_that_is_certain() {
    for (text, value) in [
        ("N,1\nA,1.234", 1.234),
        ("N;1\nA;1,234", 1.234),
        (";0,5\nA;1,5", 1.5),
        ("N,１\nA,－１．５", -1.5),
        ("Name;0,5\nA;1,5", 1.5),
        ("N;1;2\nA;1.234;0.5", 1.234),
        ("N\t1\t2\nA\t1,234\t0,5", 1.234),
        ("N\t1\nA\t0.125", 0.125),
        ("N;1\nA;1.234,5", 1234.5),
        ("N,1\nA,\"1,234.5\"", 1234.5),
        ("N,1\nA,\"1,234,567\"", 1_234_567.0),
        ("N;1\nA;1\u{202F}234", 1234.0),
        ("N;1\nA;1'234.5", 1234.5),
    ] {
        assert_eq!(curves("t.csv", text)[0].1[0].1, value, "in {text:?}");
    }
    refused(
        "t.csv",
        &[
            (
                "N;1\nA;1.234",
                (2, 3),
                "write `1234` for thousands or `1.2340`",
            ),
            ("N;1;2\nA;1.234;0,5", (2, 3), "ambiguous"),
            ("N;1;2\nA;1,234;0.5", (2, 3), "ambiguous"),
            ("N,1\nA,\"1,234\"", (2, 3), "ambiguous"),
            ("N\t1\nA\t1,234", (2, 3), "ambiguous"),
            ("N\t1\nA\t1.234", (2, 3), "ambiguous"),
            ("N;1\nA;1.2.3", (2, 3), "not a number"),
            ("N;1\nA;1 2", (2, 3), "not a number"),
        ],
    );
}

#[test]
fn a_doubtful_curve_table_is_refused_at_the_cell() {
    refused(
        "t.csv",
        &[
            (
                "N,1,2\n\n\n\"a\"\"b\",3, lots",
                (4, 11),
                "`lots` is not a number",
            ),
            ("N,1\nA,NaN", (2, 3), "not a number"),
            ("N,1\nA,-", (2, 3), "not a number"),
            ("N,1\nA,1e999", (2, 3), "not a finite number"),
            ("N,1\nA,50%", (2, 3), "fraction"),
            ("N,1,1.0\nA,2,3", (1, 5), "level 1 is given twice"),
            ("N,0,-0\nA,2,3", (1, 5), "level 0 is given twice"),
            ("N,1,2\nA,1,5,3", (2, 7), "no heading"),
            ("N,1,,2\nA,1,5,3", (2, 5), "no heading"),
            ("N,1\n,5", (2, 2), "no name"),
            ("1,2\n10,20", (2, 1), "no name"),
            ("N,1\nA,", (2, 1), "no value"),
            ("N,1,two\nA,1,2", (1, 5), "the header holds levels"),
            ("N,Lv1\nA,10\nB,20", (1, 3), "the header holds levels"),
            ("Fire,10,20", (1, 1), "no curve follows"),
            ("N,1\nA,5\nN,2\nB,6", (3, 1), "second header"),
            ("N,1\nA,5\n\nName,2\nB,6", (4, 1), "second header"),
            ("N,1\n\"A,5\nB,6", (2, 1), "not closed"),
            ("N 1 2\nA 3 4", (1, 1), "no header"),
            ("", (1, 1), "empty"),
            ("Name,\nA,10", (2, 3), "no heading on line 1"),
            ("N,1\nA,2\nTag,", (3, 1), "no value"),
        ],
    );
}

#[test]
fn a_json_curve_table_reads_like_a_csv_one() {
    for text in [
        r#"[{"Name": "Fire", "1": 10.5, "5": 30}, {"Name": "\u6c37", "5": -2}]"#,
        r#"[{"5": "30", "1.0": "10,5", "name": " Fire"}, {"NAME": "氷", "1": null, "2": "", "5": -2e0},]"#,
    ] {
        assert_eq!(curves("t.json", text), fire_and_ice());
    }
    refused(
        "t.json",
        &[
            (r#"{"Name": "A"}"#, (1, 1), "a list of curves"),
            ("", (1, 1), "a list of curves"),
            (r#"[{"1": 2}]"#, (1, 2), "no \"Name\""),
            (r#"[{"Name": "A"}]"#, (1, 11), "no value"),
            (
                r#"[{"Name": "A", "1": "ten"}]"#,
                (1, 21),
                "`ten` is not a number",
            ),
            (r#"[{"Name": "A", "1": true}]"#, (1, 21), "holds a number"),
            (
                r#"[{"Name": "A", "Lv": 1}]"#,
                (1, 16),
                "`Lv` is not a number",
            ),
            (
                r#"[{"Name": "A", "1": 1, "1.0": 2}]"#,
                (1, 24),
                "given twice",
            ),
            (
                r#"[{"Name": "A", "Name": "B", "1": 2}]"#,
                (1, 16),
                "two names",
            ),
            (r#"[{"Name": "A", "1": 1,5}]"#, (1, 21), "decimal point"),
        ],
    );
}

#[test]
fn a_table_that_may_not_be_what_was_meant_is_warned_of() {
    for (name, text, start) in [
        (
            "t.csv",
            "N,1\nA,2\nTotal,2",
            "t.csv:3:1: warning: this row is read as a curve",
        ),
        (
            "t.csv",
            "Info,\nA,0.05\nB,2",
            "t.csv:2:1: warning: this row is read as the header",
        ),
        ("t.csv", "Tag,Note", "t.csv:1:1: warning: no tag follows"),
        ("t.ini", "\n", "t.ini:1:1: warning: the file is empty"),
    ] {
        let found = messages(&load(&[(name, text)]).1);
        assert!(
            matches!(&found[..], [only] if only.starts_with(start)),
            "{found:?}"
        );
    }
}

#[test]
fn a_title_with_a_number_is_not_the_header_of_a_table_of_one_level() {
    for text in [
        "Balance,2024\n\nName,1\nFire,10",
        "Weapons\t2024\nName\t1\nFire\t10",
        "Balance,2024\nInfo,1\nFire,10",
    ] {
        assert_eq!(curves("t.csv", text), [("Fire".into(), vec![(1.0, 10.0)])]);
    }
}

#[test]
fn a_row_that_may_be_something_else_is_warned_of() {
    for (text, line, words) in [
        ("Fire,10,20,30\nIce,1,2,3", 1, "read as the header"),
        ("Player.Armor,0,10\nIce,1,2", 1, "read as the header"),
        ("Regen,1,1.5\nIce,1,2", 1, "read as the header"),
        ("Version,3\nInfo,0\nPeriod,0.5", 1, "read as the header"),
        ("Info,0\nA,5\n\nName,1,2\nB,3,4", 1, "skipped as titles"),
        ("N,1,2\nA,1,2\n\nFoes,5,10\nB,3,4", 4, "a second table"),
        ("N;1;2\nA;1;2\n;;\nFoes;1;2\nB;3;4", 4, "a second table"),
        ("Tag,Note\nA.B,x\n\nDamage tags,\nD.F,y", 4, "a title"),
        ("Tag,Note\nA.B,x\n\nDamage,\nD.F,y", 4, "a title"),
        ("Tag\nA.B\nTotal: 1", 3, "a footer"),
        ("Name,Tag\nx,A.B\nCount,1", 3, "a footer"),
    ] {
        let found = load(&[("t.csv", text)]).1;
        assert!(
            matches!(&found[..], [only] if only.line() == line && only.message().contains(words)),
            "{text:?} gave {found:?}"
        );
    }
}

#[test]
fn empty_rows_within_one_table_are_harmless() {
    for text in [
        "Name,1,2\n\nA,1,2\nB,3,4\nC,5,6",
        "Name,1,2\n\nA,1,2\n\nB,3,4\n\nC,5,6",
        "Name,1,2\nA,1,2\n\nFoe.B,3,4\nC,5,6",
        "Name,1,2\nA,1,2\n\nB,100,150\nC,5,6",
    ] {
        assert_eq!(curves("t.csv", text).len(), 3);
    }
    assert_eq!(tags("t.csv", "Tag\nA\n\nB\n\nState.On Fire").len(), 3);
}

#[test]
fn a_table_of_other_data_is_one_error() {
    let words = "this is not a curve table";
    refused(
        "t.csv",
        &[
            (
                "Name,Kind,Armor,Flies\nbat,Beast,1,True\nrat,Beast,2,False",
                (1, 6),
                words,
            ),
            ("---;Price;Weight\n1;5;0,5\n2;7;1,5\n3;;", (1, 5), words),
            (
                "Loot\n\nId,Price,2024,Note\naxe,5,6,\nbow,7,8,rare",
                (3, 4),
                words,
            ),
            ("Key,Text\nhello,Good day\nbye,Farewell", (1, 1), words),
        ],
    );
    let monsters =
        r#"[{"Name": "bat", "Armor": 1, "Drops": ["wing"]}, {"Name": "rat", "Armor": 2}]"#;
    refused("t.json", &[(monsters, (1, 18), words)]);
}

#[test]
fn a_file_that_may_have_been_cut_short_is_warned_of() {
    for (name, text, words) in [
        (
            "t.csv",
            "Name,1,2,3\nA,10,20,30\nB,10,2",
            "3 of its 4 cells",
        ),
        (
            "t.csv",
            "Name;1;2\r\nA;1;2\r\nB;1\r\n",
            "shorter than the header",
        ),
        (
            "t.csv",
            "Tag,Note\nA.B,\nA.C,x\nDamage.Fi",
            "shorter than the header",
        ),
        (
            "t.ini",
            "[Tags]\n+GameplayTagList=(Tag=A)\n+Gamepl",
            "cut short",
        ),
    ] {
        let found = messages(&load(&[(name, text)]).1);
        assert!(
            matches!(&found[..], [only] if only.contains(&format!(":{}:", text.lines().count())) && only.contains("warning") && only.contains(words)),
            "{text:?} gave {found:?}"
        );
    }
    assert_eq!(curves("t.csv", "Name,1,2,\nA,1\nB,1,").len(), 2);
    assert_eq!(tags("t.csv", "Tag,Note\nA.B,x\nA.C\nA.D").len(), 3);
}

#[test]
fn a_row_that_several_tables_have_is_named_by_as_much_of_its_path_as_it_takes() {
    let (files, found) = load(&[
        ("data/elf/stats.csv", "Name,1\nPower,1\nGrace,1"),
        ("data/giant.json", r#"[{"Name": "power", "1": 2}]"#),
        ("data/orc/stats.csv", "Name,1\nPower,3"),
    ]);
    assert_eq!(messages(&found), [""; 0]);
    let names: Vec<_> = files.curves.iter().map(|row| row.name.as_str()).collect();
    assert_eq!(
        names,
        ["elf.stats.Power", "Grace", "giant.power", "orc.stats.Power"]
    );
    assert_eq!(files.curves[1].alias.as_deref(), Some("stats.Grace"));
}
