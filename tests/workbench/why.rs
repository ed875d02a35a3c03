//! What the pages say when a designer asks "why?", and whether they can be read and clicked.

use serde_json::{Value, json};

use crate::browser::drive;
use crate::program::{json_in, report};

fn last_of(list: &Value) -> &str {
    list.as_array().unwrap().last().unwrap().as_str().unwrap()
}

#[test]
fn a_failed_expectation_goes_to_the_event_that_broke_it() {
    let page = report("run why.scenario.ron --case broken");
    let data = json_in(&page, r#"<script id="data" type="application/json">"#);
    let failures = data["failures"].as_array().unwrap();
    let times: Vec<_> = failures.iter().map(|failure| &failure["time"]).collect();
    // With too few events it is the last of them, and with none the fight's end.
    assert_eq!(times, [1000, 1500, 500, 1500, 1000, 2000, 4000]);
}

#[test]
fn each_case_explains_its_failures_early_ends_refusals_and_rewinds() {
    let page = report("run why.scenario.ron --rate 5000");
    for seen in drive(&page, include_str!("drivers/why.js")) {
        assert_eq!(seen["cases"], json!(["✓ stopped", "✗ broken", "✗ rewound"]));
        assert_eq!(seen["opensAt"], 1);
        assert_eq!(seen["draw"], "A draw: no team had won by the end");
        assert_eq!(seen["winner"], "Won by reds");
        assert_eq!(
            seen["failure"],
            json!({ "clock": "1.000 s", "actor": "mage", "headline": "nobody → mage −20" })
        );

        assert_eq!(seen["rewind"], json!(["↶ back to 0.500 s"]));
        assert_eq!(seen["undone"], 1);
        assert_eq!(
            seen["afterRewind"],
            json!([
                ["1.500 s", "2.500 s on the timeline", "mage"],
                ["1.000 s", "2.000 s on the timeline", "mage"]
            ])
        );

        assert_eq!(seen["cut"], json!(["fireball", "blessing"]));
        let (cancelled, refused, removed) =
            (&seen["cancelled"], &seen["refused"], &seen["removed"]);
        let blame = json!([
            ["By", "knight"],
            ["With", "bash"],
            ["Effect", "stun"],
            ["Tag", "State.Stunned"]
        ]);
        assert_eq!(cancelled["blame"], blame);
        assert_eq!(
            [&cancelled["clock"], &cancelled["actor"]],
            ["1.000 s", "mage"]
        );
        assert_eq!(cancelled["causes"][0], "knight uses bash");
        assert_eq!(
            last_of(&refused["causes"]),
            "mage cannot use fireball: blocked by State.Stunned"
        );
        assert_eq!(refused["hindrance"][0], "knight uses bash");
        assert_eq!(
            removed["causes"],
            json!(["knight uses purge", "mage loses blessing (removed)"])
        );
        assert_eq!(seen["setbackBefore"], "1.500 s");

        assert_eq!(seen["firstHit"], json!(["0.000 s", "knight → mage −1"]));
        assert_eq!(seen["sizesGrow"], true);
        assert_eq!(seen["fatal"], json!(["knight → mage −59", "killing blow"]));
        assert_eq!(seen["taken"], json!([false, false, false, false, true]));
        assert_eq!(seen["afterTwoSteps"], "0.002 s");
    }
}

#[test]
fn in_a_crowd_the_page_stays_with_the_chosen_actor() {
    for seen in drive(
        &report("run crowd.scenario.ron"),
        include_str!("drivers/crowd.js"),
    ) {
        assert_eq!(seen["chosen"], "blue8");
        assert_eq!([&seen["isInSight"], &seen["numbersCame"]], [true, true]);
        let hops = seen["hops"].as_array().unwrap();
        assert_ne!(hops[0], hops[1]);
        for hop in hops {
            assert_eq!(hop[0], "blue8");
            assert!(hop[1].as_str().unwrap().contains("blue8"), "{hop}");
        }
    }
}

#[test]
fn each_mark_of_the_duel_opens_its_own_hit_and_each_label_is_whole_and_legible() {
    let page = report("run ../../../abilities/duel.scenario.ron");
    for seen in drive(&page, include_str!("drivers/legible.js")) {
        assert!(
            seen["marks"].as_u64() > Some(30) && seen["labels"].as_u64() > Some(10),
            "{seen}"
        );
        for faults in ["wrongMarks", "cutLabels", "faint"] {
            assert_eq!(seen[faults], json!([]), "{faults}");
        }
    }
}

#[test]
fn the_balance_page_marks_even_odds_and_the_written_value_and_sorts_and_totals_abilities() {
    let page = report("sim coins.scenario.ron --runs 20 --sweep red.luck=0..1:0.2");
    for seen in drive(&page, include_str!("drivers/totals.js")) {
        assert_eq!(seen["headings"][4], "Damage and healing, to scale");
        assert_eq!(seen["asWritten"], json!(["as written: 0.5"]));
        assert_eq!(seen["evenAt"], 0.5);
        assert_eq!(seen["evenGauges"], true);
        let numbers = |name: &str| serde_json::from_value::<Vec<f64>>(seen[name].clone()).unwrap();
        let (falling, rising) = (numbers("largestFirst"), numbers("smallestFirst"));
        assert!(falling[0] > falling[1] && rising == [falling[1], falling[0]]);
        // Each fight ends at the first blow, of 10.
        assert_eq!(seen["total"], 10);
        assert_eq!(seen["together"], json!([["2 actors"], ["jab"], [10]]));
    }
}
