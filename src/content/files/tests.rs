use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::testing::{assert_error, load, messages};
use super::*;
use crate::base::limits;

fn decoded(bytes: &[u8]) -> Result<String, Vec<Diagnostic>> {
    let mut report = Report::default();
    match decode(&mut report, "a.ron", bytes) {
        Some(file) => Ok(report.text(file).to_string()),
        None => Err(report.finish()),
    }
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn every_encoding_and_line_end_gives_the_same_text() {
    let marked = "\u{FEFF}a\r\n火\r🔥\n";
    for bytes in [
        marked.as_bytes()[3..].to_vec(),
        marked.into(),
        format!("\u{FEFF}{marked}").into(),
        utf16(marked, u16::to_le_bytes),
        utf16(marked, u16::to_be_bytes),
    ] {
        assert_eq!(decoded(&bytes).unwrap(), "a\n火\n🔥\n");
    }
    // The mark that stands for a lost character is itself good text.
    assert_eq!(decoded("\u{FFFD}".as_bytes()).unwrap(), "\u{FFFD}");
}

#[test]
fn bytes_that_are_not_text_are_refused_with_their_cause() {
    for (bytes, place, words) in [
        (b"a\r\ncaf\xE9 ".to_vec(), (2, 4), "not UTF-8 text"),
        (
            utf16("(tags: [])", u16::to_le_bytes),
            (1, 2),
            "not UTF-8 text",
        ),
        (
            utf16("Name,1,2", u16::to_be_bytes),
            (1, 1),
            "not UTF-8 text",
        ),
        (b"\xFF\xFE\0\0a\0\0\0".to_vec(), (1, 1), "another encoding"),
        (b"\xFF\xFEa\0b".to_vec(), (1, 2), "not UTF-16LE text"),
        (
            b"\xFF\xFEa\0\0\xD8b\0".to_vec(),
            (1, 2),
            "not UTF-16LE text",
        ),
        (b"(tags: [])\0\0".to_vec(), (1, 11), "damaged"),
        (b"PK\x03\x04\x14\0".to_vec(), (1, 6), "not text at all"),
        (vec![b' '; limits::FILE_BYTES + 1], (1, 1), "limit of 8 MiB"),
    ] {
        assert_error(&decoded(&bytes).unwrap_err(), place, words, "");
    }
}

#[test]
fn findings_are_sorted_by_file_and_position_without_repeats() {
    let mut report = Report::default();
    let b = report.add_file("b.ron", "one\nтри four\n".into());
    let a = report.add_file("a.ron", "x".into());
    report.error(Span::new(b, 11..99), "late");
    report.warn(Span::new(b, 0..3), "two\nlines");
    report.error(Span::new(b, 11..99), "late");
    report.error(Span::new(a, 1..1), "first");
    assert_eq!(report.place(Span::new(b, 11..12)), "b.ron:2");
    let error = ContentError::new(report.finish());
    assert_eq!(
        messages(error.diagnostics()),
        [
            "a.ron:1:2: error: first",
            "b.ron:1:1: warning: two\\nlines",
            "b.ron:2:5: error: late",
        ]
    );
    let late = &error.diagnostics()[2];
    assert_eq!((late.source_line(), late.highlight()), ("три four", 7..11));
    assert_eq!(
        error.to_string(),
        "a.ron:1:2: error: first\nb.ron:2:5: error: late"
    );
    assert_eq!(format!("{error:?}"), error.to_string());
}

#[test]
fn a_flood_of_findings_on_one_long_line_is_capped_and_shown_in_windows() {
    let mut report = Report::default();
    let file = report.add_file("a.ron", "火".repeat(50_000));
    for index in (0..2_000).rev() {
        report.error(Span::new(file, index * 60..index * 60 + 3), "wrong");
    }
    report.warn(Span::new(file, 149_997..150_000), "火".repeat(9_000));
    let found = report.finish();
    assert_eq!(found.len(), limits::DIAGNOSTICS + 2);
    assert_eq!(found[999].column(), 999 * 20 + 1);
    assert_eq!(&found[999].source_line()[found[999].highlight()], "火");
    assert!(found[999].source_line().len() < 500 && found[1000].message().len() < 2_000);
    assert!(
        found[1001]
            .message()
            .starts_with("more errors were left out")
    );
}

#[test]
fn a_span_in_no_file_still_gives_its_message() {
    let mut report = Report::default();
    report.error(Span::default(), "lost");
    assert_eq!(messages(&report.finish()), ["content:1:1: error: lost"]);
}

#[test]
fn only_a_close_name_is_suggested_whatever_the_order() {
    let known = ["health", "stamina", "hp", "mana", "Wait"];
    assert_eq!(did_you_mean("helath", known), "; did you mean `health`?");
    assert_eq!(did_you_mean("WAIT", known), "; did you mean `Wait`?");
    assert_eq!(did_you_mean("armor", known), "");
    assert_eq!(did_you_mean("x", ["y"]), "");
    assert_eq!(
        did_you_mean("cat", ["cut", "bat"]),
        did_you_mean("cat", ["bat", "cut"])
    );
    assert_eq!(did_you_mean("endless", std::iter::repeat("a")), "");
}

const PIECES: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ",",
    ":",
    ";",
    "=",
    "\"",
    "\"",
    "\"a\"",
    "'",
    "“",
    "\\",
    "\\u",
    "r#",
    "r",
    "#",
    "#!",
    "/*",
    "*/",
    "//",
    "\n",
    "\n",
    "\t",
    " ",
    "\u{A0}",
    "\u{FEFF}",
    "火",
    "a",
    "a.b",
    "Some",
    "1",
    "05",
    "-",
    "+",
    ".",
    "e",
    "Tag",
    "sep=",
    "\"Name\"",
    "include:",
    "GameplayTagList=(",
    "Tag=",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_loads_or_is_refused_at_a_real_place(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..16),
    ) {
        let text = pieces.concat();
        for text in [format!("({text})"), format!("[{{{text}}}]"), format!("N,1\n{text}"), text] {
            for name in ["a.ron", "a.json", "a.csv", "a.ini"] {
                let (files, found) = load(&[(name, &text)]);
                prop_assert!(name != "a.ron" || files.documents.len() == 1 || !found.is_empty());
                for diagnostic in found {
                    prop_assert!(diagnostic.line() <= text.split('\n').count());
                    prop_assert!(diagnostic.source_line().get(diagnostic.highlight()).is_some());
                }
            }
        }
    }

    #[test]
    fn any_quoted_text_parses_back_to_itself(chars in prop::collection::vec(any::<char>(), 0..12)) {
        let text = String::from_iter(chars);
        let (files, _) = load(&[("a.ron", &quote(&text))]);
        prop_assert!(matches!(&files.documents[0].value, Value::Text(parsed) if *parsed == text));
        prop_assert_eq!(ron::from_str::<String>(&quote(&text)).unwrap(), text);
    }
}
