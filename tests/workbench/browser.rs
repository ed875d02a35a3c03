//! Opens a page in headless Chromium, and runs a script in it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::program::{json_in, stderr};

const FLAGS: [&str; 10] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1400,900",
    "--virtual-time-budget=5000",
    "--dump-dom",
];

fn find_chromium() -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let mut paths =
        std::env::split_paths(&folders).flat_map(|folder| names.map(|name| folder.join(name)));
    paths.find(|path| path.is_file())
}

/// Chromium will not start as root with its sandbox on.
#[cfg(unix)]
fn is_owned_by_root(path: &Path) -> bool {
    std::os::unix::fs::MetadataExt::uid(&path.metadata().unwrap()) == 0
}

#[cfg(not(unix))]
fn is_owned_by_root(_: &Path) -> bool {
    false
}

/// What `driver` noted as it used the page, or `None` where there is no Chromium. An error in any script fails the test.
pub fn drive(page: &str, driver: &str) -> Option<Value> {
    let Some(chromium) = find_chromium() else {
        // Written directly, since the harness hides what a passing test prints.
        let notice = b"skipped a browser test: there is no Chromium on PATH\n";
        std::io::stderr().write_all(notice).unwrap();
        return None;
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.html");
    let tools = format!(
        "<script>{}</script><style>",
        include_str!("drivers/tools.js")
    );
    let page = page.replacen("<style>", &tools, 1);
    std::fs::write(
        &path,
        format!("{page}<script>drive(async () => {{{driver}}});</script>"),
    )
    .unwrap();

    let mut command = Command::new(chromium);
    command.args(FLAGS).arg(format!(
        "--user-data-dir={}",
        folder.path().join("profile").display()
    ));
    if is_owned_by_root(&path) {
        command.arg("--no-sandbox");
    }
    let output = command.arg(&path).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    let seen = json_in(
        &String::from_utf8_lossy(&output.stdout),
        r#"<script id="seen" type="application/json">"#,
    );
    assert_eq!(seen["errors"], serde_json::json!([]));
    Some(seen)
}
