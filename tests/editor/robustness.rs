//! Nothing that an editor or a file holds ends the server, or makes it fail a request.

use std::io::Write;

use lsp_server::ErrorCode;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::support::{Editor, ability, position_in, shipped};

const QUESTIONS: [&str; 7] = [
    "completion",
    "hover",
    "definition",
    "references",
    "documentSymbol",
    "codeAction",
    "prepareRename",
];

/// `ask_at` fails the test on any error but a reasoned refusal.
fn ask_everything(editor: &mut Editor, name: &str, position: &Value) {
    for question in QUESTIONS {
        _ = editor.ask_at(question, name, position.clone(), json!({}));
    }
}

#[test]
fn it_goes_on_after_any_broken_message() {
    let mut editor = Editor::with_core();
    let framed = |body: &[u8]| {
        [
            format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(),
            body,
        ]
        .concat()
    };
    for bytes in [
        framed(b"{ not json"),
        framed(b"[1, 2]"),
        framed(b""),
        framed(b"\xFF\xFE"),
        framed(&b"[".repeat(100_000)),
        framed(br#"{"method": "textDocument/didChange", "params": {"textDocument": 7}}"#),
        framed(br#"{"id": 12345, "result": null}"#),
        b"no header at all\r\n\r\n".to_vec(),
        b"Content-Length: minus one\r\n\r\n{}".to_vec(),
        b"Content-Length: 99999999999999\r\n\r\n{}".to_vec(),
        b"Content-Length: 2\r\n\r\n{\"longer\": \"than it says\"}".to_vec(),
    ] {
        editor.client.input.write_all(&bytes).unwrap();
        assert_eq!(editor.check("a.ron", &ability("steps: Wiat(1)")).len(), 1);
    }
    let mut code = |method, params| editor.client.request(method, params).unwrap_err().0;
    assert_eq!(code("no/such", json!({})), ErrorCode::MethodNotFound as i32);
    assert_eq!(
        code("textDocument/hover", json!({ "position": "here" })),
        ErrorCode::InvalidParams as i32
    );
    for (name, line) in [("a.ron", u64::MAX), ("missing.ron", 0)] {
        ask_everything(
            &mut editor,
            name,
            &json!({ "line": line, "character": u64::MAX }),
        );
    }
    assert_eq!(
        editor.client.request("shutdown", Value::Null),
        Ok(Value::Null)
    );
    editor.client.notify("exit", Value::Null);
    assert!(editor.client.server.wait().unwrap().success());
}

#[test]
fn it_answers_in_files_that_are_no_ron_at_all() {
    let mut editor = Editor::with_core();
    let deep_expression = ability(&format!("when: \"{}\"", "has(".repeat(5_000)));
    let texts = [
        "",
        "\"",
        "(\"\\",
        "r#\"",
        "(/*",
        "(a:\0",
        ")))",
        "(tags: \"$",
        &"([{".repeat(30_000),
        &deep_expression,
    ];
    for text in texts {
        for name in ["a.ron", "a.scenario.ron", "a.csv"] {
            editor.check(name, text);
            for offset in [0, text.len() / 2, text.len()] {
                ask_everything(&mut editor, name, &position_in(text, offset));
            }
        }
    }
}

#[test]
fn it_answers_anywhere_in_damaged_copies_of_the_shipped_files() {
    let files = shipped();
    let mut editor = Editor::new(&[(
        "core.ron",
        &files.iter().find(|file| file.0 == "core.ron").unwrap().1,
    )]);
    let mut random = rand_pcg::Pcg32::seed_from_u64(19);
    let pieces = [
        "", "\"", "'", "(", ")", "[", "}", ",", ":", "$", "\\", ".", "é🔥", "\r", "//", "r#\"", "#",
    ];
    for (name, text) in files.iter().filter(|(name, _)| name.ends_with(".ron")) {
        let name = if name.ends_with(".scenario.ron") {
            "a.scenario.ron"
        } else {
            "a.ron"
        };
        for _ in 0..4 {
            let start = text.floor_char_boundary(random.random_range(0..text.len()));
            let end = text.floor_char_boundary(start + random.random_range(0..4));
            let piece = pieces[random.random_range(0..pieces.len())];
            let damaged = [&text[..start], piece, &text[end..]].concat();
            editor.set(name, &damaged);
            ask_everything(
                &mut editor,
                name,
                &position_in(&damaged, start + piece.len()),
            );
        }
    }
}
