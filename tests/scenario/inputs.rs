//! What each input does, and when.

use hecs_gas::scenario::Scenario;
use hecs_gas::{Registry, Sources, Time};

use crate::support::{assert_passes, from_text, load};

#[test]
fn rows_fall_at_their_exact_times_at_any_rate() {
    assert_passes(
        r#"timeline: [
            (0.013, Tap("ann", "attack"), {"time": 0.013, "running(ann, jab)": true}),
            (0.222, {"bob.health": 100}),
            (0.223, {"bob.health": 90}),
        ],
        events: [Each(Hit, [(t: 0.223, actor: "bob", attacker: "ann", ability: "jab")])]"#,
    );
}

#[test]
fn an_expected_value_sees_the_inputs_written_before_it_and_no_others() {
    assert_passes(
        r#"timeline: [
            (2, {"bob.health": 70}),
            (1, {"bob.health": 100}, Damage("bob", 10), {"bob.health": 90}),
            (1, Damage("bob", 20), {"bob.health": 70}),
        ]"#,
    );
}

#[test]
fn buttons_are_held_and_targets_are_aimed_confirmed_and_cancelled() {
    assert_passes(
        r#"timeline: [
            (0, Press("ann", "spell")),
            (1.5, Release("ann", "spell"), {"ann.health": 85}),
            (2, Activate("ann", "blast"), Cancel("ann"), {"running(ann, blast)": false}),
            (3, Aim("ann", (5, 5)), Activate("ann", "blast"), Confirm("ann")),
            (4, Aim("ann", "bob"), {"ann.aim": (2, 0)}),
        ],
        events: [Each(Spawned(template: "mark"), [(t: 3, actor: "mark#1", owner: "ann", position: (5, 5))])]"#,
    );
}

#[test]
fn bodies_are_steered_walked_placed_and_turned() {
    assert_passes(
        r#"arena: (size: (20, 20), walls: [(from: (-5, -9), to: (-5, 9), thickness: 1)]),
        timeline: [
            (0, Steer("ann", (0, 1))),
            (1, Steer("ann", (0, 0)), {"ann.position": About((0, 2), 0.001)}),
            (1, MoveTo("ann", (3, 2))),
            (3, {"ann.position": About((3, 2), 0.01)}),
            (3, Teleport("ann", (2, 4)), Face("ann", "bob"), {"ann.facing": (0, -1)}),
            (3, Face("ann", 180), {"ann.facing": (-1, 0)}, Steer("ann", (-1, 0))),
            (9, {"ann.position": About((-4.1, 4), 0.05)}),
        ]"#,
    );
}

#[test]
fn effects_are_applied_with_all_their_choices_and_removed() {
    assert_passes(
        r#"timeline: [
            (0, Apply(who: "bob", effect: "ward", source: "ann", level: 2, duration: 1, values: {"power": 50})),
            (0, {"bob.armor": 100, "remaining(bob, ward)": 1}),
            (0, Apply("ann", "rage", None, None, 4), Remove("ann", "rage", 1), {"stacks(ann, rage)": 3}),
            (0, Remove("ann", "rage"), {"stacks(ann, rage)": 0}),
            (0.5, Damage("bob", 40, "ann", "Damage.Cold", "stun"), {"bob.health": 80, "has(bob, State.Stunned)": true}),
            (1, Heal("bob", 5), {"bob.health": 85, "bob.armor": 0}),
            (1, Damage(who: "bob", amount: 5, attribute: "mana"), {"bob.mana": 45}),
        ],
        events: [Count(EffectApplied(effect: "ward", source: "ann"), 1), Count(Hit(tags: "Damage.Cold"), 1)]"#,
    );
}

#[test]
fn abilities_tags_and_bases_are_changed_as_a_game_would() {
    assert_passes(
        r#"timeline: [
            (0, Activate("ann", "jab"), CancelAbility("ann", "jab"), {"running(ann, jab)": false}),
            (0, Activate("bob", "jab"), CancelTagged("bob", "Ability"), {"running(bob, jab)": false}),
            (0, Grant("ann", "gamble"), Revoke("ann", "jab"), {"granted(ann, gamble)": true, "granted(ann, jab)": false}),
            (0, AddTag("ann", "State.Stunned"), {"has(ann, State)": true}),
            (0, RemoveTag("ann", "State.Stunned"), {"has(ann, State)": false}),
            (0, SetBase("ann", "armor", 7), SetLevel("ann", 3), {"ann.armor": 7, "ann.level": 3}),
            (0, SetTeam("ann", "blue"), {"friendly(ann, bob)": true}),
            (0, Send("ann", "Event.Alarm", 4, "bob")),
        ],
        events: [Each(GameplayEvent(tag: "Event"), [(actor: "ann", magnitude: 4, instigator: "bob", target: None)])]"#,
    );
}

#[test]
fn newcomers_are_named_and_the_despawned_turn_inputs_down() {
    assert_passes(
        r#"timeline: [
            (0, {"exists(cat)": false}),
            (1, Spawn("cat", (actor: "knight", at: (0, 5), facing: "ann", owner: "bob", level: 4,
                              attributes: {"health": 30}, abilities: "gamble", effects: "rage", tags: "State.Stunned"))),
            (1, {"cat.health": 30, "cat.facing": (0, -1), "cat.owner": "bob", "cat.level": 4}),
            (1, {"granted(cat, gamble) and stacks(cat, rage) == 1 and has(cat, State.Stunned)": true}),
            (2, Despawn("cat"), Damage("cat", 5), Tap("cat", "attack"), {"exists(cat)": false}),
        ],
        events: [Each(Despawned, [(t: 2, actor: "cat", reason: "game")]), Never(Hit)]"#,
    );
}

#[test]
fn restoring_turns_back_the_fight_with_its_cast_and_its_names() {
    assert_passes(
        r#"timeline: [(
            0, Step(0.25), Snapshot,
            Activate("ann", "blast"), Confirm("ann"), Despawn("bob"), Spawn("cat", (actor: "knight")), Step(2),
            {"time": 2.25, "exists(bob)": false},
            Restore,
            {"time": 0.25, "bob.health": 100, "exists(cat)": false},
            Activate("ann", "blast"), Confirm("ann"),
        ), (3, {"time": 1})],
        events: [Count(Spawned(actor: "mark#1"), 2)]"#,
    );
}

#[test]
fn a_step_is_as_long_as_written_to_the_flick() {
    let length = Time::from_flicks(123_456_789);
    let scenario = load(&format!(
        "timeline: [(0, Step({}), Step(0))]",
        length.as_secs()
    ));
    assert_eq!(scenario.run().time(), length);
}

#[test]
fn a_scenario_may_define_its_own_content_and_have_no_space() {
    let scenario = from_text(
        r#"(
            version: 1,
            define: (attributes: {"gold": 3}, keys: {"foe": Actor}, actors: {"merchant": ()}),
            arena: None,
            cast: {"merchant": ()},
            timeline: [(0, SetKey("merchant", "foe", "merchant"), {"merchant.gold": 3})],
        )"#,
    );
    let mut playback = scenario.unwrap().start();
    playback.step();
    let (sim, merchant) = (playback.simulation(), playback.entity("merchant").unwrap());
    assert!(sim.scene.arena().is_none());
    let foe = sim.view().key(merchant, sim.content().key("foe").unwrap());
    assert_eq!(foe.as_actor(), Some(merchant));
    assert!(playback.finish().passed());
}

#[test]
fn starting_keys_are_there_when_a_tree_first_thinks() {
    let text = r#"(
        version: 1,
        define: (
            keys: {"go": Bool, "foe": Actor},
            trees: {"t": Select([If("key.go", Forever(name: "going")), Forever(name: "idle")])},
            actors: {"a": (tree: "t"), "b": ()},
        ),
        cast: {"a": (keys: {"go": true, "foe": "b"}), "b": (keys: {"foe": "a"})},
        timeline: [(0, {"a.key.foe": "b", "b.key.foe": "a"}), (1,)],
        events: [Count(NodeEntered(node: "going"), 1), Never(NodeEntered(node: "idle"))],
    )"#;
    let outcome = crate::support::from_text(text).unwrap().run();
    assert!(outcome.passed(), "{outcome}");
}

#[test]
fn a_large_seed_is_read_exactly() {
    for seed in ["1152921504606846976", "\"1152921504606846976\""] {
        assert_eq!(
            crate::support::load(&format!("seed: {seed}")).seed(),
            1 << 60
        );
    }
}

#[test]
fn the_cast_gives_an_ability_its_level_and_input() {
    let sources = Sources::new()
        .with(
            "game.ron",
            r#"(inputs: ["use"], attributes: { "health": 100 }, vital: "health", actors: { "mage": () },
            abilities: { "burn": (steps: Damage("level", "self")) })"#,
        )
        .with(
            "it",
            r#"(version: 1, content: "game.ron",
            cast: {
                "ann": (actor: "mage", level: 2, abilities: [(ability: "burn", level: 7, input: "use")]),
                "bob": (actor: "mage", level: 2, abilities: ["burn"]),
            },
            timeline: [(0, Tap("ann", "use"), Activate("bob", "burn"), {"ann.health": 93, "bob.health": 98})])"#,
        );
    let outcome = Scenario::from_sources(&sources, "it", &Registry::new())
        .unwrap()
        .run();
    assert!(outcome.passed(), "{outcome}");
}
