//! `hecs-gas sim`.

use serde_json::{Value, json};

use crate::program::{hecs_gas, stderr, stdout};

fn sim(arguments: &str) -> Value {
    serde_json::from_str(&stdout(&format!("sim {arguments} --json"))).unwrap()
}

#[test]
fn the_interval_holds_the_odds_that_can_be_worked_out() {
    let result = sim("coins.scenario.ron --runs 600");
    let count = |value: &Value| value.as_u64().unwrap();
    assert_eq!(
        count(&result["wins"]["reds"]) + count(&result["wins"]["blues"]),
        600
    );
    assert_eq!([&result["runs"], &result["draws"]], [600, 0]);
    let [low, high] = ["low", "high"].map(|end| result["win_rates"]["reds"][end].as_f64().unwrap());
    assert!(
        (low..high).contains(&(2.0 / 3.0)) && high - low < 0.08,
        "{low} to {high}"
    );
    assert_eq!(result["length"]["min"], 0.5);
}

#[test]
fn no_digit_depends_on_the_threads() {
    let on = |threads| {
        stdout(&format!(
            "sim coins.scenario.ron --runs 60 --sweep red.power=0.7..3.4:1.3 --json --threads {threads}"
        ))
    };
    let alone = on(1);
    assert_eq!(alone, on(2));
    assert_eq!(alone, on(7));
}

#[test]
fn the_parts_of_a_split_job_add_up_to_the_whole() {
    let [whole, first, second] = [
        "--runs 50 --first-seed 100",
        "--runs 20 --first-seed 100",
        "--runs 30 --first-seed 120",
    ]
    .map(|part| sim(&format!("coins.scenario.ron {part}")));
    for field in [
        "/runs",
        "/wins/reds",
        "/wins/blues",
        "/abilities/0/uses",
        "/abilities/1/damage",
    ] {
        let read = |result: &Value| result.pointer(field).unwrap().as_f64().unwrap();
        assert_eq!(read(&first) + read(&second), read(&whole), "{field}");
    }
}

#[test]
fn run_plays_the_same_fight_from_a_seed_that_sim_names() {
    let result = sim("coins.scenario.ron --runs 30");
    for team in ["reds", "blues"] {
        let seed = result["seeds"]["wins"][team].as_str().unwrap();
        let log = stdout(&format!("run coins.scenario.ron --json --seed {seed}"));
        let last: Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
        assert_eq!(last["winner"], team);
    }
}

#[test]
fn a_fight_still_going_at_the_stated_time_is_a_draw() {
    let result = sim("dummy.scenario.ron --runs 3");
    assert_eq!(result["wins"], json!({ "reds": 0, "blues": 0 }));
    assert_eq!([&result["draws"], &result["timeouts"]], [3, 3]);
    assert_eq!(
        [&result["draw_after"], &result["length"]["max"]],
        [4.0, 4.0]
    );
    assert!(
        stdout("sim dummy.scenario.ron --runs 3 --draw-after 2.5")
            .contains("at 2.5 s is a draw: 3 of 3")
    );
}

#[test]
fn uses_and_damage_are_totals_without_overkill() {
    let result = sim("dummy.scenario.ron --runs 3 --draw-after 20");
    assert_eq!(result["wins"], json!({ "reds": 3, "blues": 0 }));
    assert_eq!(
        [&result["length"]["median"], &result["length"]["deviation"]],
        [9.5, 0.0]
    );
    let jab = json!({ "actor": "red", "ability": "jab", "effect": null, "uses": 30, "hits": 30, "damage": 285.0, "healing": 0.0 });
    assert_eq!(result["abilities"], json!([jab]));
}

#[test]
fn a_sweep_moves_the_win_rate_and_leaves_the_scenario_as_written_on_top() {
    let result = sim("coins.scenario.ron --runs 40 --sweep red.luck=0..1:0.5");
    let points = result["sweep"]["points"].as_array().unwrap();
    assert_eq!(
        points
            .iter()
            .map(|point| &point["value"])
            .collect::<Vec<_>>(),
        [0.0, 0.5, 1.0]
    );
    assert_eq!(points[0]["wins"], json!({ "reds": 0, "blues": 40 }));
    assert_eq!(points[1]["wins"], result["wins"]);
    assert_eq!(points[2]["wins"], json!({ "reds": 40, "blues": 0 }));
}

#[test]
fn the_shipped_duel_is_fought_to_an_end() {
    let result = sim("../../../abilities/duel.scenario.ron --runs 2");
    assert_eq!(
        [&result["runs"], &result["timeouts"], &result["faults"]],
        [2, 0, 0]
    );
    let rows = result["abilities"].as_array().unwrap();
    assert!(
        rows.iter()
            .any(|row| row["actor"] == "boss" && row["damage"].as_f64() > Some(0.0))
    );
}

#[test]
fn there_is_no_progress_bar_without_a_terminal() {
    assert_eq!(
        stderr(&hecs_gas("sim coins.scenario.ron --runs 5", None)),
        ""
    );
}

#[test]
fn nonsense_is_refused_with_its_cause() {
    for (flags, cause) in [
        ("--runs 0", "--runs"),
        ("--runs -3", "--runs"),
        ("--threads 0", "--threads"),
        ("--threads 100000", "--threads"),
        ("--draw-after 0", "above 0"),
        ("--draw-after NaN", "above 0"),
        ("--draw-after 1e12", "--draw-after"),
        (
            "--runs 2 --first-seed 18446744073709551615",
            "the last seed",
        ),
        ("--sweep red.luck", "no `=`"),
        ("--sweep luck=0..1:1", "no `.attribute`"),
        ("--sweep red.luck=0..1", "no `:step`"),
        ("--sweep red.luck=0...5:1", "two ways"),
        ("--sweep red.luck=0..inf:1", "`inf`, is not a finite number"),
        ("--sweep red.luck=0..1:0", "above 0"),
        ("--sweep red.luck=1..0:1", "backward"),
        ("--sweep red.luck=0..1:1e-9", "more than 1000 values"),
        ("--sweep red.luck=-1e308..1e308:1", "more than 1000 values"),
        ("--sweep red.lcuk=0..1:1", "did you mean `luck`"),
        ("--sweep green.luck=0..1:1", "`green`"),
    ] {
        let output = hecs_gas(&format!("sim coins.scenario.ron {flags}"), None);
        assert!(
            !output.status.success() && output.stdout.is_empty(),
            "{flags}"
        );
        assert!(
            stderr(&output).contains(cause),
            "{flags}: {}",
            stderr(&output)
        );
    }
}

#[test]
fn a_sweep_past_an_attributes_bound_is_warned_of() {
    let warning = |range| {
        stderr(&hecs_gas(
            &format!("sim coins.scenario.ron --runs 1 --sweep red.health={range}"),
            None,
        ))
    };
    assert_eq!(warning("500..1000:500"), "");
    assert!(
        warning("500..1500:500").contains("red.health at 1500, but its bound holds it at 1000")
    );
}
