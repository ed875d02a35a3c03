//! The files that `--report` writes.

use std::fs;

use serde_json::Value;

use crate::program::{hecs_gas, json_in, report, stderr};

const DATA: &str = r#"<script id="data" type="application/json">"#;

#[test]
fn a_failed_run_still_replaces_the_report_and_leaves_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.html");
    fs::write(&path, "old").unwrap();
    assert_eq!(
        hecs_gas("run ambush.scenario.ron", Some(&path))
            .status
            .code(),
        Some(1)
    );
    let page = fs::read_to_string(&path).unwrap();
    assert!(page.ends_with("</html>\n"));
    assert_eq!(json_in(&page, DATA)["failures"][0]["time"], 2500);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_scenario_that_does_not_load_leaves_the_old_report() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.html");
    fs::write(&path, "old").unwrap();
    for line in [
        "run missing.scenario.ron",
        "sim coins.scenario.ron --sweep red.lcuk=0..1:1",
    ] {
        assert!(!hecs_gas(line, Some(&path)).status.success());
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    }
}

#[test]
fn a_place_that_cannot_take_a_report_is_refused_before_any_fight() {
    let folder = tempfile::tempdir().unwrap();
    let content = folder.path().join("boss.ron");
    fs::write(&content, "()").unwrap();
    for path in [
        folder.path(),
        &folder.path().join("missing/out.html"),
        &content,
    ] {
        for line in ["run coins.scenario.ron", "sim coins.scenario.ron"] {
            let output = hecs_gas(line, Some(path));
            assert!(!output.status.success() && output.stdout.is_empty());
            assert!(
                stderr(&output)
                    .contains(&format!("cannot write the report to `{}`", path.display()))
            );
        }
    }
    assert_eq!(fs::read_to_string(content).unwrap(), "()");
}

#[test]
fn no_name_reaches_a_page_as_markup_and_a_page_asks_for_nothing() {
    for line in [
        "run ambush.scenario.ron",
        "sim ambush.scenario.ron --runs 2",
    ] {
        let page = report(line);
        assert!(
            json_in(&page, DATA)
                .to_string()
                .contains("</script><script>smuggled=1</script>")
        );
        assert_eq!(page.matches("</script>").count(), 2);
        for text in [
            "<img",
            "<!--",
            "\u{2028}",
            "<link",
            "<script src",
            "url(",
            "innerHTML",
        ] {
            assert!(!page.contains(text), "`{line}` wrote `{text}`");
        }
    }
}

#[test]
fn a_report_changes_no_result_and_is_the_same_each_time() {
    let (folder, line) = (
        tempfile::tempdir().unwrap(),
        "run coins.scenario.ron --json",
    );
    let path = folder.path().join("out.html");
    assert_eq!(
        hecs_gas(line, Some(&path)).stdout,
        hecs_gas(line, None).stdout
    );
    assert_eq!(fs::read_to_string(path).unwrap(), report(line));
}

#[test]
fn a_report_of_one_case_names_the_choices() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.html");
    for (line, cause) in [
        (
            "sim rewind.scenario.ron",
            r#"choose one with --case: "rewound", "straight""#,
        ),
        (
            "run rewind.scenario.ron --case bent",
            r#"no case is called "bent""#,
        ),
        ("run .", "one scenario file"),
    ] {
        let output = hecs_gas(line, Some(&path));
        assert!(!output.status.success() && !path.exists());
        assert!(
            stderr(&output).contains(cause),
            "{line}: {}",
            stderr(&output)
        );
    }
}

#[test]
fn the_replays_time_goes_on_through_a_restore() {
    let data = json_in(&report("run rewind.scenario.ron --case rewound"), DATA);
    assert_eq!(data["end"], 2500);
    let numbers = |list: &Value| serde_json::from_value::<Vec<i64>>(list.clone()).unwrap();
    let knight = &data["entities"][1];
    // Each point is the time since the one before, and a value.
    let health = numbers(&knight["attributes"][0][1]);
    let landed = health[2];
    assert_eq!(
        health,
        [0, 100, landed, 70, 1500 - landed, 100, landed - 750, 70]
    );
    let is_burn = |span: &&[i64]| data["pool"][span[2] as usize]["name"] == "a\u{2028}b {data}";
    let spans = numbers(&knight["spans"]);
    let burns: Vec<i64> = spans
        .chunks(3)
        .filter(is_burn)
        .map(|span| span[1])
        .collect();
    assert_eq!(burns, [1500 - landed, -1]);
}
