//! An ability that runs `WhileTag` comes back when what stopped it goes.

use crate::fight::*;

/// `fury` wards its actor while it has the tag `Angry`. `more` is further fields of it.
fn fury(more: &str) -> Fight {
    let mut f = Fight::new(&format!(
        r#"tags: ["Angry", "Dazed", "Hushed", "Shaken", "Passive"],
        tag_rules: {{
            "Dazed": (blocks: ["Passive"], cancels: ["Passive"]),
            "Hushed": (blocks: ["Passive"]),
            "Shaken": (cancels: ["Passive"]),
        }},
        effects: {{
            "ward": (duration: Infinite),
            "daze": (duration: 1, grants: ["Dazed"]),
            "hush": (duration: 1, grants: ["Hushed"]),
            "shake": (duration: 1, grants: ["Shaken"]),
        }},
        abilities: {{
            "fury": (tags: ["Passive"], on: WhileTag("Angry"), steps: Scope(effects: ["ward"]), {more}),
            "pray": (cancels: ["Passive"], steps: Wait(1)),
            "calm": (steps: Cancel(["Passive"])),
        }}"#
    ));
    f.grant("fury");
    f
}

fn is_warded(f: &Fight) -> bool {
    f.holds("stacks(ward) == 1")
}

#[test]
fn it_starts_again_at_the_instant_that_what_cancelled_it_goes() {
    for obstacle in ["daze", "shake", "pray"] {
        let mut f = fury("");
        f.tag("Angry");
        match obstacle {
            "pray" => f.cast(obstacle),
            _ => f.apply(obstacle),
        };
        assert!(!is_warded(f.run_to(0.9)), "{obstacle}");
        assert!(is_warded(f.run_to(1.0)), "{obstacle}");
        assert_eq!(f.count("refused"), 0, "waiting is quiet");
    }
}

#[test]
fn one_that_was_refused_starts_when_the_gate_allows() {
    let mut f = fury("");
    f.apply("hush").tag("Angry");
    assert!(!is_warded(f.run_to(0.9)));
    assert!(is_warded(f.run_to(1.0)));

    let mut f = fury(r#"cost: { "mana": 50 }"#);
    f.set("mana", 10.0).tag("Angry");
    assert!(!is_warded(&f));
    assert!(is_warded(f.set("mana", 60.0)));
}

#[test]
fn it_waits_for_the_last_of_several_obstacles() {
    let mut f = fury("cooldown: 3");
    f.tag("Angry").apply("daze").run_to(0.5).apply("hush");
    assert!(!is_warded(f.run_to(2.9)));
    assert!(is_warded(f.run_to(3.0)));
}

#[test]
fn it_stays_ended_if_its_tag_went_meanwhile_or_it_was_simply_cancelled() {
    let mut f = fury("");
    f.tag("Angry").apply("daze").untag("Angry");
    assert!(!is_warded(f.run_to(2.0)));

    f.tag("Angry").cast("calm").apply("daze");
    assert!(!is_warded(f.run_to(4.0)));
}

#[test]
fn its_waiting_is_saved() {
    let mut f = fury("");
    f.tag("Angry").apply("daze").run_to(0.5);
    let bytes = f.sim.save();
    f.untag("Angry");
    f.sim.load(&bytes).unwrap();
    f.me = f.view().entities()[0];
    assert!(is_warded(f.run_to(1.0)));
}
