//! Scenarios from Rust: overrides, stepping, and a game's own extensions.

use hecs_gas::scenario::{OverrideError, Playback, Scenario};
use hecs_gas::{Combat, Registry, Simulation, Sources, Time, Type};

use crate::support::load;

const GAMBLE: &str = r#"length: 1, timeline: [(0.3, Grant("ann", "gamble"), Activate("ann", "gamble"), Tap("bob", "attack"))]"#;

#[test]
fn scenarios_and_playbacks_cross_threads() {
    fn assert_shared<T: Send + Sync>() {}
    assert_shared::<Scenario>();
    assert_shared::<Playback>();
}

#[test]
fn the_seed_alone_decides_the_outcome_with_or_without_a_log() {
    let checksum = |seed| load(GAMBLE).with_seed(seed).run().checksum();
    assert_ne!(checksum(1), checksum(2));
    assert_eq!(
        checksum(1),
        load(GAMBLE).with_seed(1).start().finish().checksum()
    );
    assert_eq!(load(r#"seed: "18446744073709551615""#).seed(), u64::MAX);
}

#[test]
fn steps_keep_to_the_rate_and_are_split_at_rows() {
    let mut playback = load(GAMBLE).with_rate(4).unwrap().start_quiet();
    let (mut times, mut events) = (Vec::new(), 0);
    while playback.step() {
        times.push(playback.simulation().combat.now().as_secs());
        events += playback.events().len();
        assert!(playback.records().is_empty());
    }
    assert_eq!(times, [0.0, 0.25, 0.3, 0.5, 0.75, 1.0]);
    assert!(events > 0 && playback.is_over() && playback.events().is_empty());
}

#[test]
fn overrides_apply_or_say_why_not() {
    let scenario = load(r#"timeline: [(0, Damage("bob", 40), {"bob.health": 80})]"#);
    let with = |member, attribute, base| scenario.clone().with_attribute(member, attribute, base);
    assert!(!scenario.run().passed());
    assert!(with("bob", "armor", 100.0).unwrap().run().passed());
    assert!(
        with("bbo", "armor", 1.0)
            .unwrap_err()
            .to_string()
            .ends_with("did you mean `bob`?")
    );
    assert!(
        with("bob", "armr", 1.0)
            .unwrap_err()
            .to_string()
            .ends_with("did you mean `armor`?")
    );
    assert_eq!(
        with("bob", "armor", f64::NAN).unwrap_err(),
        OverrideError::NotFinite
    );
    assert_eq!(
        scenario.clone().with_rate(0).unwrap_err(),
        OverrideError::Rate
    );
    assert_eq!(
        load("length: 1000").with_rate(100_000).unwrap_err(),
        OverrideError::TooLong
    );
    assert_eq!(
        load("rate: 30, fixed_rate: true")
            .with_rate(20)
            .unwrap()
            .rate(),
        30
    );
    let longer = scenario.until_last_team(Time::from_secs(3.0)).unwrap();
    assert_eq!(longer.run().time(), Time::from_secs(3.0));
}

#[test]
fn it_carries_on_in_a_loaded_save_whose_entities_have_other_ids() {
    let scenario = load(&format!(
        r#"{GAMBLE}, events: Count(Hit(actor: "ann", attacker: "bob"), 1)"#
    ));
    let mut playback = scenario.start();
    let (empty, mut renamed) = (playback.simulation().scene.clone(), 0);
    while playback.step() {
        let mut fresh = Simulation::new(Combat::new(scenario.content().clone()), empty.clone());
        (0..=renamed).for_each(|_| _ = fresh.world.spawn(()));
        fresh.load(&playback.simulation().save()).unwrap();
        let before = playback.entity("ann");
        playback.swap_simulation(fresh);
        renamed += usize::from(playback.entity("ann") != before);
    }
    let outcome = playback.finish();
    assert!(renamed > 10 && outcome.passed(), "{outcome}");
    assert_eq!(outcome.checksum(), scenario.run().checksum());
}

#[test]
fn a_game_runs_scenarios_with_its_own_extensions() {
    let registry = Registry::new().function("tide", &[], Type::Number, |_| 7.0);
    let text = r#"(version: 1, define: (), timeline: [(0, {"tide() * 2": 14})])"#;
    let sources = Sources::new().with("a.scenario.ron", text);
    let load = |registry| Scenario::from_sources(&sources, "a.scenario.ron", registry);
    assert!(load(&registry).unwrap().run().passed());
    assert!(load(&Registry::new()).is_err());
}
