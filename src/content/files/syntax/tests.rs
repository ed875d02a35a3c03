use super::*;
use crate::base::limits;
use crate::content::files::Diagnostic;
use crate::content::files::testing::{assert_error, messages};

fn show(node: &Node) -> String {
    let join = |parts: Vec<String>| parts.join(" ");
    let field = |field: &Field| match &field.name {
        Some((name, _)) => format!("{name}:{}", show(&field.node)),
        None => show(&field.node),
    };
    let entry = |(key, value): &(Node, Node)| format!("{}:{}", show(key), show(value));
    match &node.value {
        Value::Number(number) => number.to_string(),
        Value::Bool(truth) => truth.to_string(),
        Value::Text(text) => format!("<{text}>"),
        Value::List(items) => format!("[{}]", join(items.iter().map(show).collect())),
        Value::Map(entries) => format!("{{{}}}", join(entries.iter().map(entry).collect())),
        Value::Call { name, fields } => {
            format!(
                "{}({})",
                name.as_deref().unwrap_or(""),
                join(fields.iter().map(field).collect())
            )
        }
        Value::Broken => "?".to_owned(),
    }
}

fn read(text: &str) -> (Option<String>, Vec<Diagnostic>) {
    let mut report = Report::default();
    let file = report.add_file("a.ron", text.to_owned());
    (parse(&mut report, file).as_ref().map(show), report.finish())
}

#[test]
fn ron_and_json_are_read() {
    for (text, tree) in [
        (
            "[Wait, Wait (0.2), (a: 1,), (1,2), (), true]",
            "[Wait() Wait(0.2) (a:1) (1 2) () true]",
        ),
        (
            "#![enable(implicit_some)]\n/* a /* b */ */ (r#type: Some([None])) // c",
            "(type:[None()])",
        ),
        (
            "[1_000, 0xFF, -0b11, 0o17, .5, 5., +1e-2, 2u8, 1.5f32]",
            "[1000 255 -3 15 0.5 5 0.01 2 1.5]",
        ),
        ("[9007199254740992, 0,0.5]", "[9007199254740992 0 0.5]"),
        (
            r###"["\"\\\n\x41\u{706B}", r"\n", r##"a"#b"##, r""]"###,
            "[<\"\\\nA火> <\\n> <a\"#b> <>]",
        ),
        (
            "{\"a\": \"one\n two\", 1:2,3:4}",
            "{<a>:<one\n two> 1:2 3:4}",
        ),
        ("[\"a + \\\n    b\\\n\n\\\n\"]", "[<a + b>]"),
        (
            r#"['q', '"', '\'', '\\', '火']"#,
            r#"[<q> <"> <'> <\> <火>]"#,
        ),
        (
            "[Some(a: 1), Some(1, 2), Some(), Some(Some(3))]",
            "[(a:1) (1 2) () 3]",
        ),
        (
            "[r#my-step(r#a.b: 1), Gele\u{301}]",
            "[my-step(a.b:1) Gele\u{301}()]",
        ),
        (r#"{"\ud83d\udd25\/": null}"#, "{<🔥/>:null()}"),
    ] {
        let (parsed, found) = read(text);
        assert_eq!(messages(&found), [""; 0]);
        assert_eq!(parsed.unwrap(), tree);
    }
}

#[test]
fn a_slip_gives_one_message_and_the_rest_is_kept() {
    for (text, column, words, tree) in [
        ("(a: 1 b: 2)", 5, "comma is missing", "(a:1 b:2)"),
        ("(a: Wait b: 2)", 5, "comma is missing", "(a:Wait() b:2)"),
        ("(a: 1,, b: 2)", 7, "extra comma", "(a:1 b:2)"),
        ("(a: 1; b: 2)", 6, "found `;`", "(a:1 b:2)"),
        ("(a = 1, b: 2)", 4, "expected `:`, found `=`", "(a:1 b:2)"),
        ("(a 1, b: 2)", 2, "`:` is missing", "(a:1 b:2)"),
        ("(a: , b: 2)", 5, "expected a value", "(a:? b:2)"),
        ("(a:\n b: 2)", 3, "value is missing", "(a:? b:2)"),
        ("(a: 'x y', b: 2)", 5, "single quotes", "(a:<x y> b:2)"),
        ("(a: “x”, b: 2)", 5, "typographic", "(a:<x> b:2)"),
        ("(a: 0,5, b: 2)", 5, "`0.5`", "(a:? b:2)"),
        ("Wait(1,05)", 6, "`1.05`", "Wait(?)"),
        ("[State.Dead]", 2, "\"State.Dead\"", "[<State.Dead>]"),
        (
            "[Damage(source.attack * max(1, 2)), 3]",
            9,
            "expression",
            "[Damage(?) 3]",
        ),
        ("[Damage(12+3)]", 9, "expression", "[Damage(?)]"),
        ("(a: 1, a: 2)", 8, "given twice", "(a:1)"),
        ("(a: 1, 2)", 8, "field name", "(a:1)"),
        ("(1, a: 2)", 5, "field name", "(1 a:2)"),
        ("(\"a\": 1)", 2, "no quotes", "(a:1)"),
        ("{\"a\" 1, \"b\": 2}", 2, "expected `:`", "{<a>:1 <b>:2}"),
        ("[\"a\": 1, 2]", 5, "named entries", "[<a> 2]"),
        ("(a: 1, # note (\n b: 2)", 8, "`//`", "(a:1 b:2)"),
        ("a: 1, b: 2", 1, "between `(` and `)`", "(a:1 b:2)"),
        ("(a: 1),", 7, "nothing may follow", "(a:1)"),
        ("[2s, 1]", 2, "without a unit", "[? 1]"),
        ("[25%]", 2, "fraction", "[?]"),
        ("[1e999]", 2, "finite", "[?]"),
        ("[-inf]", 2, "finite", "[?]"),
        ("[NaN]", 2, "finite", "[?]"),
        ("[9007199254740993]", 2, "too big", "[?]"),
        ("[18446744073709551615]", 2, "too big", "[?]"),
        (r#"["a\q"]"#, 4, "escape", "[?]"),
        (r#"["\ud83d"]"#, 3, "escape", "[?]"),
    ] {
        let (parsed, found) = read(text);
        assert_error(&found, (1, column), words, text);
        assert_eq!(parsed.unwrap(), tree, "in {text:?}");
    }
}

#[test]
fn a_lost_bracket_or_quote_gives_one_message_where_it_opened() {
    for (text, place, words) in [
        ("(a: [1, 2]", (1, 1), "`(` opened on line 1 is never closed"),
        (
            "(\n  a: [1,\n  2),\n)",
            (3, 4),
            "`]` to close the `[` opened on line 2",
        ),
        (
            "(\n  a: [1, 2,\n  b: 3,\n)",
            (2, 6),
            "`[` opened on line 2 is never closed",
        ),
        (
            "{\n  \"x\": (\n    a: Wait(1,\n    b: 2,\n  ),\n  \"y\": (),\n}",
            (3, 12),
            "line 3",
        ),
        ("(a: 1))", (1, 7), "closes nothing"),
        ("(\n  a: \"x,\n  b: \"y\",\n)", (2, 6), "no closing"),
        ("[\"x, \"y\"]", (1, 2), "no closing"),
        ("(a: \"x)", (1, 5), "no closing"),
        ("(a: r#\"x\")", (1, 5), "never closed"),
        ("(a: 1 /* b", (1, 7), "`*/`"),
        ("(a: 1)\n(b: 2)", (2, 1), "ends on line 1"),
        ("// nothing", (1, 1), "empty"),
    ] {
        let (parsed, found) = read(text);
        assert_error(&found, place, words, text);
        assert_eq!(parsed, None);
    }
}

#[test]
fn several_mistakes_are_reported_at_once() {
    let (_, found) = read("(\n  a = 1,\n  b: 2\n  c: 'xy',\n  d: [1,\n)");
    let lines: Vec<_> = found.iter().map(Diagnostic::line).collect();
    assert_eq!(lines, [2, 3, 4, 5]);
}

#[test]
fn nesting_stops_at_its_limit() {
    let nested = |depth| "Some([".repeat(depth / 2) + &"])".repeat(depth / 2);
    assert!(read(&nested(limits::NESTING)).1.is_empty());
    assert_error(&read(&nested(20_000)).1, (1, 197), "limit of 64", "");
}

#[test]
fn the_limit_on_values_spans_files_and_is_reported_once() {
    let mut report = Report::default();
    report.count_values(limits::VALUES - 3, Span::default());
    let parsed = ["[1, 2]", "[3]", "[4]"].map(|text| {
        let file = report.add_file("a.ron", text.to_owned());
        parse(&mut report, file).is_some()
    });
    assert_eq!(parsed, [true, false, false]);
    assert_error(&report.finish(), (1, 1), "2000000 values", "");
}

#[test]
fn offsets_in_a_text_map_back_through_escapes_and_raw_quotes() {
    for (text, start, end, spelling) in [
        (r#" "a + bad""#, 4, 7, "bad"),
        (r#" "\u{706B}\n\"bad\" + 1""#, 4, 9, r#"\"bad\""#),
        (r##" r#"\n"bad"#"##, 3, 6, "bad"),
        (" \"a + \\\n   bad\"", 4, 7, "bad"),
        (" “a bad”", 2, 99, "bad"),
        (r#" "a +""#, 3, 3, ""),
    ] {
        let mut report = Report::default();
        let file = report.add_file("a.ron", text.to_owned());
        let node = parse(&mut report, file).unwrap();
        assert_eq!(node.span.bytes(), 1..text.len());
        assert_eq!(
            &text[span_in_text(&report, node.span, start, end).bytes()],
            spelling
        );
    }
}
