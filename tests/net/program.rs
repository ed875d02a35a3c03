//! `hecs-gas run --player`.

use std::process::{Command, Output};

use serde_json::Value;

const BOW: &str = "abilities/mechanics/bow.scenario.ron";
const STUNNED: &str = "a stun loses the arrow and restores the speed at once";

fn run(arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hecs-gas"));
    command
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(["run", BOW]);
    command.args(arguments).output().unwrap()
}

fn printed(arguments: &[&str]) -> String {
    let output = run(arguments);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_result_line_gains_net_only_with_a_player() {
    let result = |more: &[&str]| -> Value {
        let arguments = [&["--case", STUNNED, "--json", "--quiet"], more].concat();
        serde_json::from_str(&printed(&arguments)).unwrap()
    };
    assert_eq!(result(&[]).get("net"), None);
    let net = &result(&["--player", "hero", "--lag", "150", "--loss", "5"])["net"];
    assert_eq!(net["corrections"], 1, "{net}");
    assert!(net["causes"][0]["cause"].is_string());
    assert!(net["down_bytes_per_second"].as_f64().unwrap() > 1000.0);
    assert!(net["up_bytes_per_second"].as_f64().unwrap() > 1000.0);
}

#[test]
fn the_log_names_each_correction_and_the_report_has_both_timelines() {
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.html");
    let log = printed(&[
        "--case",
        STUNNED,
        "--player",
        "hero",
        "--lag",
        "150",
        "--report",
        report.to_str().unwrap(),
    ]);
    assert!(
        log.contains("hero, at 150 ms and 0% loss: 1 correction,"),
        "{log}"
    );
    assert_eq!(log.matches("corrected for").count(), 1, "{log}");

    let page = std::fs::read_to_string(report).unwrap();
    let data = page
        .split(r#"id="data""#)
        .nth(1)
        .unwrap()
        .split_once('>')
        .unwrap()
        .1;
    let data: Value = serde_json::from_str(data.split('<').next().unwrap()).unwrap();
    let stun = |side: &str| {
        let mut marks = data["net"][side].as_array().unwrap().iter();
        let mark = marks.find(|mark| mark[1].as_str().unwrap().contains("stun"));
        mark.unwrap()[0].as_f64().unwrap()
    };
    assert_eq!(stun("server"), 500.0);
    assert!((650.0..800.0).contains(&stun("client")), "{}", data["net"]);
    assert_eq!(data["net"]["client"][0][2], "confirmed", "{}", data["net"]);
}

#[test]
fn slips_in_the_options_are_explained() {
    for (arguments, status, complaint) in [
        (&["--lag", "100"][..], 2, "--player"),
        (&["--player", "hero", "--loss", "101"], 2, "from 0 to 100"),
        (&["--player", "hero", "--lag", "NaN"], 2, "from 0 to 1500"),
        (&["--player", "hreo"], 1, "did you mean `hero`"),
    ] {
        let output = run(arguments);
        assert_eq!(output.status.code(), Some(status), "{output:?}");
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(complaint),
            "{output:?}"
        );
    }
}
