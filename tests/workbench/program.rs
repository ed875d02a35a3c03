//! Runs the program on the fights beside this file.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

/// Runs in `fights/`. `line` is split at its spaces.
pub fn hecs_gas(line: &str, report: Option<&Path>) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hecs-gas"));
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/workbench/fights"));
    command.args(line.split(' '));
    if let Some(report) = report {
        command.arg("--report").arg(report);
    }
    command.output().unwrap()
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

/// The output of a run that must succeed.
pub fn stdout(line: &str) -> String {
    let output = hecs_gas(line, None);
    assert!(output.status.success(), "{}", stderr(&output));
    String::from_utf8(output.stdout).unwrap()
}

/// The page that a command writes, whether or not it then fails.
pub fn report(line: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.html");
    let output = hecs_gas(line, Some(&path));
    std::fs::read_to_string(path).unwrap_or_else(|_| panic!("no report: {}", stderr(&output)))
}

/// The JSON in the element that `opening` begins.
pub fn json_in(page: &str, opening: &str) -> Value {
    let (_, rest) = page
        .split_once(opening)
        .unwrap_or_else(|| panic!("the page has no {opening}"));
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}
