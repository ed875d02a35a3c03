use std::fs;

use tempfile::TempDir;

use super::*;
use crate::content::files::Sources;
use crate::content::files::testing::{assert_error, load, load_from, messages, sources};

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// The documents' file names, in order, from a load that must be clean.
#[track_caller]
fn order(origin: Origin) -> Vec<String> {
    let mut report = Report::default();
    let files = gather(origin, &mut report);
    let name = |node: &Node| {
        report
            .name(node.span.file)
            .rsplit(['/', '\\'])
            .next()
            .unwrap()
            .to_owned()
    };
    let names = files.documents.iter().map(name).collect();
    assert_eq!(messages(&report.finish()), [""; 0]);
    names
}

#[track_caller]
fn assert_order(files: &[(&str, &str)], expected: &[&str]) {
    assert_eq!(order(Origin::Memory(&sources(files))), expected);
    assert_eq!(
        order(Origin::Disk(&[folder(files).path().to_owned()])),
        expected
    );
}

#[test]
fn files_load_by_name_alike_from_disk_and_memory() {
    let files = ["b.ron", "a.ron", "a/z.ron", "a-b.ron", "C.RON"].map(|name| (name, "()"));
    assert_order(&files, &["C.RON", "z.ron", "a-b.ron", "a.ron", "b.ron"]);
}

#[test]
fn an_included_file_loads_once_and_before_its_includer() {
    assert_order(
        &[
            (
                "a/boss.ron",
                r#"(include: ["..\\z.ron", "../more", "./boss.ron"])"#,
            ),
            ("more/m.ron", r#"(include: "../z.ron")"#),
            ("z.ron", r#"(include: "a/boss.ron")"#),
        ],
        &["z.ron", "m.ron", "boss.ron"],
    );
    assert_order(
        &[("a.ron", r#"(include: ".")"#), ("b.ron", "()")],
        &["b.ron", "a.ron"],
    );
}

#[test]
fn an_include_may_leave_the_named_folder() {
    let root = folder(&[
        ("core.ron", "()"),
        ("game/a.ron", r#"(include: "../core.ron")"#),
    ]);
    let paths = ["game", "game/a.ron"].map(|name| root.path().join(name));
    assert_eq!(order(Origin::Disk(&paths)), ["core.ron", "a.ron"]);
}

#[test]
fn a_long_chain_of_includes_does_not_overflow_the_stack() {
    let chain = (0..limits::FILES - 1).fold(Sources::new(), |sources, index| {
        sources.with(
            format!("{index}.ron"),
            format!("(include: \"{}.ron\")", index + 1),
        )
    });
    let chain = chain.with("9999.ron", "()");
    assert_eq!(order(Origin::Memory(&chain))[0], "9999.ron");
    let (_, found) = load_from(Origin::Memory(&chain.with("more.ron", "()")));
    assert_error(&found, (1, 1), "limit of 10000 files", "");
}

#[test]
fn a_bad_include_is_an_error_where_it_is_written() {
    for (text, words) in [
        (r#"(include: "gone.ron")"#, "`gone.ron` does not exist"),
        (r#"(include: "/core.ron")"#, "relative"),
        (r#"(include: "C:core.ron")"#, "relative"),
        (r#"(include: "")"#, "relative"),
        ("(include: 3)", "relative"),
    ] {
        assert_error(&load(&[("a.ron", text)]).1, (1, 11), words, text);
    }
}

#[test]
fn what_a_folder_skips_is_an_error_when_named() {
    let skipped = [
        ".hidden.ron",
        ".git/x.ron",
        "a.ron~",
        "#a.ron#",
        "~$t.csv",
        "x.Scenario.ron",
        "notes/x.md",
    ];
    let mut files = skipped.map(|name| (name, "not content")).to_vec();
    files.push(("deep/er/a.ron", "()"));
    let root = folder(&files);
    assert_eq!(order(Origin::Disk(&[root.path().to_owned()])), ["a.ron"]);
    for (name, words) in [
        ("x.Scenario.ron", "is a scenario"),
        ("notes/x.md", "is not content"),
        ("notes", "holds no content"),
        ("gone", "does not exist"),
    ] {
        assert_error(
            &load_from(Origin::Disk(&[root.path().join(name)])).1,
            (1, 1),
            words,
            name,
        );
    }
}

#[test]
fn two_spellings_of_one_source_are_refused() {
    assert_error(
        &load(&[("a.ron", "()"), ("./a.ron", "()")]).1,
        (1, 1),
        "both `a.ron`",
        "",
    );
}

#[test]
fn an_oversized_file_is_refused_unread() {
    let root = folder(&[]);
    let file = fs::File::create(root.path().join("big.ron")).unwrap();
    file.set_len(limits::CONTENT_BYTES as u64 + 1).unwrap();
    let (_, found) = load_from(Origin::Disk(&[root.path().to_owned()]));
    assert_error(&found, (1, 1), "limit of 8 MiB", "");
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_special_files_are_never_opened() {
    use std::os::unix::{fs::symlink, net::UnixListener};

    let root = folder(&[("sub/a.ron", "()")]);
    let path = |name| root.path().join(name);
    symlink(root.path(), path("sub/loop")).unwrap();
    symlink(path("sub/a.ron"), path("sub/b.ron")).unwrap();
    let _socket = UnixListener::bind(path("socket.ron")).unwrap();
    assert_eq!(order(Origin::Disk(&[root.path().to_owned()])), ["a.ron"]);
    assert_error(
        &load_from(Origin::Disk(&[path("socket.ron")])).1,
        (1, 1),
        "not a file",
        "",
    );
    symlink(path("gone"), path("dangling.ron")).unwrap();
    assert_error(
        &load_from(Origin::Disk(&[path("")])).1,
        (1, 1),
        "does not exist",
        "",
    );
}
