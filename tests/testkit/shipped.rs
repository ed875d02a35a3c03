use std::path::{Path, PathBuf};

use hecs_gas::testkit::Stress;
use hecs_gas::{Content, Registry};

pub fn abilities() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("abilities")
}

pub fn content_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let name = path.to_string_lossy();
        if path.is_dir() {
            files.extend(content_files(&path));
        } else if name.ends_with(".ron") && !name.ends_with(".scenario.ron") {
            files.push(path);
        }
    }
    files.sort();
    files
}

#[test]
fn each_shipped_file_keeps_every_invariant() {
    let mut findings = Vec::new();
    for (seed, path) in (0..).zip(content_files(&abilities())) {
        let content = Content::load(&path, &Registry::new()).unwrap();
        let stress = Stress::new(&content).seed(seed).flows(6 * crate::effort());
        findings.extend(
            stress
                .run()
                .err()
                .map(|finding| format!("{}: {finding}", path.display())),
        );
    }
    assert!(findings.is_empty(), "{}", findings.join("\n"));
}

#[test]
fn all_shipped_content_together_keeps_every_invariant() {
    let content = Content::load(abilities(), &Registry::new()).unwrap();
    let summary = Stress::new(&content)
        .flows(100 * crate::effort())
        .run()
        .unwrap();
    let (idle, all) = (
        summary.never_activated.len(),
        content.ids::<hecs_gas::AbilityId>().len(),
    );
    assert!(idle * 4 <= all, "{idle} of {all} abilities never ran");
}
