//! The pages, in a browser.

use serde_json::json;

use crate::browser::drive;
use crate::program::report;

const SHOT: &str = "</script><script>smuggled=1</script>";
const IMAGE: &str = "<img src=x onerror=smuggled=1>";
const BURN: &str = "a\u{2028}b {data}";

#[test]
fn the_replay_follows_the_cursor_and_explains_a_clicked_hit_with_names_as_text() {
    let page = report("run ambush.scenario.ron");
    for seen in drive(&page, include_str!("drivers/replay.js")) {
        assert_eq!(seen["smuggled"], 0);
        assert_eq!(seen["lanes"], json!(["archer", "__proto__"]));
        assert!(
            seen["problems"][0]
                .as_str()
                .unwrap()
                .contains("archer.health"),
            "{}",
            seen["problems"]
        );

        let tree = ["<b>plan</b>", &format!("Activate({SHOT})")];
        assert_eq!(
            seen["archerDrawing"],
            json!({ "clock": "0.250 s", "tree": tree, "now": [SHOT], "values": ["100"] })
        );
        assert_eq!(
            seen["archerResting"]["tree"],
            json!(["<b>plan</b>", "__proto__"])
        );
        assert_eq!(seen["archerResting"]["now"], json!([]));
        assert_eq!([&seen["mapMoved"], &seen["shapesWent"]], [true, true]);

        assert_eq!(seen["knightBefore"]["values"], json!(["100"]));
        assert_eq!(seen["knightAfter"]["values"], json!(["70"]));
        assert_eq!(
            seen["knightAfter"]["now"],
            json!([IMAGE, "constructor", BURN, "State.Burning"])
        );
        assert_eq!(seen["headline"], format!("archer → __proto__, {SHOT} −30"));
        let breakdown = json!([
            ["Raw", "40"],
            ["Amplify", "constructor", "+20", "60"],
            ["Mitigate", IMAGE, "−30", "30"],
            ["Dealt", "health", "30"],
        ]);
        assert_eq!(seen["breakdown"], breakdown);
        for bar in [SHOT, IMAGE, BURN, "State.Burning"] {
            assert!(
                seen["bars"].as_array().unwrap().contains(&json!(bar)),
                "no bar for {bar}"
            );
        }

        let (causes, next) = (
            seen["causes"].as_array().unwrap(),
            seen["nextCauses"].as_array().unwrap(),
        );
        let place = |words: &str| {
            causes
                .iter()
                .position(|it| it.as_str().unwrap().contains(words))
                .unwrap_or_else(|| panic!("no `{words}` in {causes:?}"))
        };
        assert!(
            [
                place("archer uses </script>"),
                place("<!--<script>#1"),
                place("−30")
            ]
            .is_sorted()
        );
        assert!(
            next.starts_with(causes),
            "the answer follows from the arrow: {next:?}"
        );
        assert!(next.last().unwrap().as_str().unwrap().ends_with("−5"));

        assert_eq!(
            [
                &seen["afterAStep"],
                &seen["afterASecond"],
                &seen["playButton"]
            ],
            ["0.017 s", "1.017 s", "Pause"]
        );
    }
}

#[test]
fn the_plots_show_the_value_that_is_clicked_with_names_as_text() {
    let page = report("sim ambush.scenario.ron --runs 4 --sweep __proto__.health=20..40:10");
    let driver = include_str!("drivers/balance.js");
    for seen in drive(&page, driver) {
        assert_eq!(seen["smuggled"], 0);
        let (never, always) = (["0.0%", "0.0% to 49.0%"], ["100.0%", "51.0% to 100.0%"]);
        let row = |name, [rate, interval]: [&str; 2]| json!([name, rate, interval]);
        assert_eq!(
            seen["asWritten"],
            json!([
                row(IMAGE, never),
                row("__proto__", never),
                row("draws", always)
            ])
        );
        assert_eq!([&seen["lines"], &seen["bins"]], [3, 1]);
        assert_eq!(seen["chosen"], "__proto__.health = 20");
        assert_eq!(
            seen["atTheStart"],
            json!([
                row(IMAGE, never),
                row("__proto__", always),
                row("draws", never)
            ])
        );
        assert_eq!(
            seen["abilities"][1],
            json!(["archer", SHOT, "1", "1", "20", "20", "–"])
        );
    }
}
