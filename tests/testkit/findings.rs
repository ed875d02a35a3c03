//! Content with a known fault must be found out, and content that only looks like it must not.

use hecs_gas::scenario::Scenario;
use hecs_gas::testkit::{Finding, Flow, Invariants, Stress};
use hecs_gas::{Content, EventKind, Registry, Sources};

/// An ogre with one ability, and whatever else that needs.
pub fn ogre(ability: &str, more: &str) -> String {
    format!(
        r#"(
            tags: ["Stunned", "Skill", "Ping"], inputs: ["use"], from_game: ["Ping"],
            tag_rules: {{"Stunned": (blocks: ["Skill"], immobile: true)}},
            attributes: {{"health": (max: 100), "armor": 0}}, vital: "health",
            effects: {{"stun": (duration: Infinite, grants: ["Stunned"])}},
            abilities: {{"bash": (tags: ["Skill"], input: "use", {ability})}},
            actors: {{"ogre": (abilities: ["bash"])}},
            {more}
        )"#
    )
}

pub const STUCK_STUN: &str = r#"steps: [Apply("stun", "self"), Wait(1), Remove("stun", "self")]"#;

fn stress(text: &str) -> Stress {
    Stress::new(&Content::from_ron(text).unwrap()).flows(30)
}

fn scenario(content: &str, flow: &Flow) -> Scenario {
    let sources = Sources::new()
        .with("content.ron", content)
        .with("it.scenario.ron", flow.to_scenario(["content.ron"]));
    Scenario::from_sources(&sources, "it.scenario.ron", &Registry::new()).unwrap()
}

/// It must shrink to a few actions, which fail in the same words as a scenario.
#[track_caller]
fn assert_found(text: &str, rule: &str, words: &str) -> Finding {
    let finding = stress(text).run().unwrap_err();
    let violation = finding.violation();
    assert!(
        violation.rule() == rule
            && violation.message().contains(words)
            && finding.flow().len() <= 4,
        "{finding}"
    );
    let outcome = scenario(text, finding.flow()).run();
    assert!(
        !outcome.passed() && outcome.to_string().contains(violation.message()),
        "{outcome}"
    );
    finding
}

#[test]
fn a_stun_that_an_interruption_leaves_behind_is_found() {
    let finding = assert_found(
        &ogre(STUCK_STUN, ""),
        "stuck",
        "`Stunned` for ever: effect `stun`",
    );
    assert_eq!(finding.flow().len(), 3);
}

#[test]
fn an_ability_that_never_ends_is_found() {
    for steps in [
        r#"WaitFor("Ping")"#,
        "Loop(Wait(1))",
        r#"Until("armor > 0")"#,
        "Forever",
    ] {
        assert_found(
            &ogre(&format!("steps: {steps}"), ""),
            "stuck",
            "ability `bash` of actor `ogre` never ends",
        );
    }
}

#[test]
fn a_trigger_that_holds_a_stun_for_ever_is_found() {
    let trigger = r#"triggers: [(on: "Combat.Damaged", steps: Scope(tags: ["Stunned"]))]"#;
    assert_found(&ogre(trigger, ""), "stuck", "ability `bash` holds it");
}

#[test]
fn loops_and_results_that_are_not_finite_are_found() {
    let echo = r#"triggers: [(on: "Ping", steps: Send("Ping"))]"#;
    assert_found(
        &ogre(echo, ""),
        "faults",
        "stopped a loop through ability `bash`",
    );
    assert_found(
        &ogre(r#"steps: Damage("10 / armor", "self")"#, ""),
        "faults",
        "not finite",
    );
    assert_found(
        &ogre(r#"steps: [Wait(20), Damage("10 / armor", "self")]"#, ""),
        "faults",
        "not finite",
    );
}

#[test]
fn spawns_that_pile_up_are_found() {
    let zones = r#"zones: {"mould": (), "spores": (on_spawn: Loop([Wait(0.1), Repeat(30, Spawn("mould"))]))},"#;
    assert_found(
        &ogre(r#"steps: Spawn("spores")"#, zones),
        "runaway",
        "mostly of zone `mould`",
    );
}

#[test]
fn what_has_a_way_out_is_not_stuck() {
    let abilities = [
        r#"steps: Scope(effects: ["stun"], for: 1)"#,
        r#"steps: Scope(tags: ["Stunned"], for: 3600)"#,
        r#"holds: ["Stunned"], steps: [Wait(30), WaitPress, Aim(Myself)]"#,
        r#"holds: ["Stunned"], steps: WaitFor("Combat.Damaged")"#,
        r#"mode: Toggle, holds: ["Stunned"], steps: Forever"#,
        r#"mode: WhileHeld, steps: Loop(Wait(0.1))"#,
        r#"on: Granted, steps: Forever"#,
    ];
    for ability in abilities {
        let summary = stress(&ogre(ability, "")).flows(10).run().unwrap();
        assert!(
            summary.actions > 100 && summary.never_activated.is_empty(),
            "{ability}"
        );
    }
}

#[test]
fn a_designer_can_say_what_is_meant_to_last() {
    stress(&ogre("steps: Forever", ""))
        .invariants(Invariants::new().may_last("Bash"))
        .run()
        .unwrap();
    stress(&ogre(STUCK_STUN, ""))
        .invariants(Invariants::new().may_last("stun"))
        .run()
        .unwrap();
}

#[test]
fn an_ability_that_never_starts_is_named() {
    let summary = stress(&ogre(r#"when: "armor > 0""#, ""))
        .flows(3)
        .run()
        .unwrap();
    assert_eq!(summary.never_activated.len(), 1);
}

#[test]
fn a_games_own_rule_is_checked_and_shrunk() {
    let invariants = Invariants::new().with("nobody dies", |_, events| {
        let is_death = |event: &hecs_gas::Event| matches!(event.kind, EventKind::Died { .. });
        if events.iter().any(is_death) {
            Err("somebody did".into())
        } else {
            Ok(())
        }
    });
    let finding = stress(&ogre("", ""))
        .invariants(invariants)
        .run()
        .unwrap_err();
    assert_eq!(
        finding.violation().to_string(),
        "nobody dies, at 0.000 s: somebody did"
    );
    assert!(finding.flow().len() <= 3, "{finding}");
}

#[test]
fn the_seed_alone_chooses_the_flows() {
    let actions = |seed| {
        stress(&ogre("", ""))
            .flows(5)
            .seed(seed)
            .run()
            .unwrap()
            .actions
    };
    assert_eq!(actions(1), actions(1));
    assert_ne!(actions(1), actions(2));
}

#[test]
fn any_flow_is_a_scenario_that_plays_the_same_fight() {
    use rand::{Rng, SeedableRng};
    use std::sync::{Arc, Mutex};
    for seed in 0..8 {
        let (text, mut dice) = (crate::generator::generate(seed).to_ron(), [0; 8 * 60]);
        rand_pcg::Pcg32::seed_from_u64(seed).fill_bytes(&mut dice);
        let flow = Flow::from_bytes(&Content::from_ron(&text).unwrap(), &dice);
        let checksums = Arc::new(Mutex::new(Vec::new()));
        let noted = Arc::clone(&checksums);
        let invariants =
            Invariants::new()
                .ignoring_content_faults()
                .with("note", move |view, _| {
                    noted.lock().unwrap().push(view.checksum());
                    Ok(())
                });
        flow.check(&invariants).unwrap();
        let mut playback = scenario(&text, &flow).start();
        while playback.step() {}
        assert_eq!(
            playback.simulation().checksum(),
            checksums.lock().unwrap()[flow.len() - 1]
        );
    }
}

/// Two abilities: `bash`, which `Stunned` blocks through `blocked_by`, and `other`.
fn brute(stun: &str, bash: &str, other: &str) -> String {
    format!(
        r#"(
            tags: ["Stunned"],
            effects: {{"stun": (grants: "Stunned", {stun}), "rest": (duration: 1, on_expire: Apply("stun", "self"))}},
            abilities: {{"bash": (blocked_by: "Stunned", steps: {bash}), "other": ({other})}},
            actors: {{"brute": (abilities: ["bash", "other"])}},
        )"#
    )
}

const BLOCKED: &str = r#"blocked_by: "Stunned""#;
const STUN_SELF: &str = r#"Apply("stun", "self")"#;

#[test]
fn a_leaked_stun_that_blocks_through_blocked_by_is_found() {
    let bash = STUCK_STUN.trim_start_matches("steps: ");
    for other in ["", BLOCKED] {
        let text = brute("duration: Infinite", bash, other);
        assert_found(&text, "stuck", "nothing removes that");
    }
}

#[test]
fn a_stun_that_renews_itself_is_found() {
    for stun in [
        r#"duration: 1, on_expire: Apply("stun", "self")"#,
        r#"duration: 2, stacking: (limit: 1), period: 1, on_period: Apply("stun", "self")"#,
    ] {
        assert_found(&brute(stun, STUN_SELF, BLOCKED), "stuck", "applied again");
    }
}

#[test]
fn a_phase_a_stance_and_a_stun_with_pauses_are_not_stuck() {
    let leak = STUCK_STUN.trim_start_matches("steps: ");
    for (stun, bash, other) in [
        ("duration: Infinite", STUN_SELF, ""),
        (
            "duration: Infinite",
            leak,
            r#"steps: Remove("stun", "self")"#,
        ),
        (
            r#"duration: 1, on_expire: If("chance(0.5)", Apply("stun", "self"))"#,
            STUN_SELF,
            BLOCKED,
        ),
        (
            r#"duration: 7, on_expire: If("not has(Stunned)", Apply("rest", "self"))"#,
            STUN_SELF,
            BLOCKED,
        ),
    ] {
        let found = stress(&brute(stun, bash, other)).flows(10).run().err();
        assert!(found.is_none(), "{stun}: {found:?}");
    }
}
