//! Opens a page in headless Chromium and Firefox, and runs a script in it.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::Value;

use crate::program::{json_in, stderr};

/// Only a browser that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(300);

/// A window of this height leaves a page about 720 pixels.
const CHROMIUM_FLAGS: [&str; 10] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1280,860",
    "--virtual-time-budget=5000",
    "--dump-dom",
];

fn find(names: &[&str]) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let mut paths = std::env::split_paths(&folders)
        .flat_map(|folder| names.iter().map(move |name| folder.join(name)));
    let found = paths.find(|path| path.is_file());
    if found.is_none() {
        // Written directly, since the harness hides what a passing test prints.
        let notice = format!("skipped a browser test: there is no {} on PATH\n", names[0]);
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    found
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

/// What `driver` noted as it used the page, in each browser that is installed. An error in any script fails the test.
pub fn drive(page: &str, driver: &str) -> Vec<Value> {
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

    let chromium = find(&["chromium", "chromium-browser", "google-chrome"]);
    let firefox = find(&["firefox-esr", "firefox"]);
    let sights = [
        chromium.map(|program| in_chromium(&program, &path)),
        firefox.map(|program| in_firefox(&program, &path)),
    ];
    let sights: Vec<Value> = sights.into_iter().flatten().collect();
    for seen in &sights {
        // The harness shows this if the test fails.
        println!("{seen}");
        assert_eq!(seen["errors"], serde_json::json!([]));
    }
    sights
}

fn in_chromium(program: &Path, page: &Path) -> Value {
    let mut command = Command::new(program);
    let profile = page.with_file_name("chromium");
    command
        .args(CHROMIUM_FLAGS)
        .arg(format!("--user-data-dir={}", profile.display()));
    if is_owned_by_root(page) {
        command.arg("--no-sandbox");
    }
    let output = command.arg(page).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    json_in(
        &String::from_utf8_lossy(&output.stdout),
        r#"<script id="seen" type="application/json">"#,
    )
}

/// Firefox cannot print a page and quit, so the driver prints a line and the browser is then stopped.
fn in_firefox(program: &Path, page: &Path) -> Value {
    let profile = page.with_file_name("firefox");
    std::fs::create_dir(&profile).unwrap();
    std::fs::write(profile.join("user.js"), include_str!("drivers/firefox.js")).unwrap();
    let mut browser = Command::new(program)
        .args([
            "--headless",
            "--no-remote",
            "--width",
            "1280",
            "--height",
            "860",
            "--profile",
        ])
        .args([&profile, page])
        .env("HOME", &profile)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let output = BufReader::new(browser.stdout.take().unwrap());
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut lines = output.lines().map_while(Result::ok);
        sender.send(lines.find_map(|line| Some(line.strip_prefix("seen ")?.to_owned())))
    });
    let seen = receiver.recv_timeout(PATIENCE);
    browser.kill().unwrap();
    browser.wait().unwrap();
    serde_json::from_str(&seen.ok().flatten().expect("Firefox ran the driver")).unwrap()
}
