//! The manual's content snippets load, and its links lead somewhere. Its Rust snippets are doctests.
//! The library's `schema_tests` hold its reference tables to the schema, which is private.

use std::fs;
use std::path::{Path, PathBuf};

use hecs_gas::{Content, Registry, Sources};

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            found.extend(files(&path, extension));
        } else if path.extension().is_some_and(|found| found == extension) {
            found.push(path);
        }
    }
    found.sort();
    found
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<(PathBuf, String)> {
    let paths = files(&root().join("docs"), "md")
        .into_iter()
        .chain([root().join("README.md")]);
    paths
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// The fenced blocks whose opening line is exactly `kind`.
fn blocks<'t>(page: &'t str, kind: &str) -> Vec<&'t str> {
    let fenced = page.split("\n```").skip(1).step_by(2);
    fenced
        .filter_map(|block| block.strip_prefix(kind)?.strip_prefix('\n'))
        .collect()
}

fn without_indentation(text: &str) -> String {
    text.lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

#[test]
fn each_snippet_loads_with_those_before_it() {
    let mut count = 0;
    for (path, page) in pages() {
        let core = fs::read(root().join("abilities/core.ron")).unwrap();
        let mut sources = Sources::new();
        for (index, block) in blocks(&page, "ron").into_iter().enumerate() {
            if block.contains("\"core.ron\"") {
                sources = sources.with("core.ron", core.clone());
            }
            sources = sources.with(format!("snippet{index:02}.ron"), block);
            if let Err(error) = Content::from_sources(&sources, &Registry::new()) {
                panic!("{}: {error}", path.display());
            }
            count += 1;
        }
    }
    assert!(count >= 5);
}

#[test]
fn each_excerpt_is_from_shipped_content() {
    let shipped = files(&root().join("abilities"), "ron");
    let shipped: Vec<String> = shipped
        .iter()
        .map(|path| without_indentation(&fs::read_to_string(path).unwrap()))
        .collect();
    for (path, page) in pages() {
        for excerpt in blocks(&page, "ron,excerpt")
            .into_iter()
            .map(without_indentation)
        {
            assert!(
                shipped.iter().any(|file| file.contains(&excerpt)),
                "{}:\n{excerpt}",
                path.display()
            );
        }
    }
}

#[test]
fn each_page_with_rust_in_it_is_a_doctest() {
    let library = fs::read_to_string(root().join("src/lib.rs")).unwrap();
    for (path, _) in pages().iter().filter(|(_, page)| page.contains("```rust")) {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(
            library.contains(&format!("/{name}\")]")),
            "{name} is not included in src/lib.rs"
        );
    }
}

#[test]
fn each_link_to_a_file_finds_it() {
    for (path, page) in pages() {
        let targets = page
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(
                path.with_file_name(target).exists(),
                "{} links to {target}",
                path.display()
            );
        }
    }
}

#[test]
fn shipped_content_is_valid_ron_and_loads_alone_and_together_without_warnings() {
    let folder = root().join("abilities");
    for path in files(&folder, "ron") {
        let text = fs::read_to_string(&path).unwrap();
        ron::from_str::<serde::de::IgnoredAny>(&text)
            .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        if !path.to_str().unwrap().ends_with(".scenario.ron") {
            assert_eq!(
                Content::load(&path, &Registry::new()).unwrap().warnings(),
                []
            );
        }
    }
    assert_eq!(
        Content::load(&folder, &Registry::new()).unwrap().warnings(),
        []
    );
}

#[test]
fn the_starter_content_is_the_top_of_the_abilities_folder() {
    let folder = root().join("abilities");
    let is_starter = |path: &PathBuf| {
        path.parent() == Some(&folder) && !path.to_str().unwrap().ends_with(".scenario.ron")
    };
    let top = Content::load_all(
        files(&folder, "ron").into_iter().filter(is_starter),
        &Registry::new(),
    )
    .unwrap();
    assert_eq!(top.hash(), Content::starter().hash());
}
