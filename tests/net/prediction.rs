//! What a client works out ahead of the server.

use hecs_gas::net::{ClientEvent, Settings};
use hecs_gas::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::support::*;

#[test]
fn a_press_answers_in_its_own_step_and_is_confirmed() {
    let mut table = Table::of(GAME);
    let hero = table.join([0.0, 0.0], lag(200));
    table.players[0].press("sprint");
    table.step();
    let player = &table.players[0];
    assert_eq!(player.told(is_activation), "P");
    assert_eq!(player.attribute(player.actor(), "speed"), Some(7.5));
    assert_eq!(table.attribute(hero, "speed"), 5.0);

    table.run(2.0);
    let player = &table.players[0];
    let is_removal = |kind: &EventKind| matches!(kind, EventKind::EffectRemoved { .. });
    assert_eq!(player.told(is_activation), "PC");
    assert_eq!(player.told(is_removal), "PC");
    assert_eq!(player.causes(), [""; 0]);
}

/// Changes some of the controls, as a player who mashes buttons would.
pub fn mash(rng: &mut Pcg32, input: &mut InputState, inputs: &[InputId]) {
    if rng.random_bool(0.15) {
        input
            .held
            .set(inputs[rng.random_range(0..inputs.len())], rng.random());
    }
    if rng.random_bool(0.05) {
        let way = Vec3::new(
            rng.random_range(-1.0..1.0),
            rng.random_range(-1.0..1.0),
            0.0,
        );
        input.steer = if rng.random_bool(0.3) {
            Vec3::ZERO
        } else {
            way
        };
        input.aim = Some(way * 8.0);
    }
    input.confirm = rng.random_bool(0.03);
    input.cancel = rng.random_bool(0.005);
}

#[test]
fn nothing_is_corrected_at_any_lag_with_a_target_that_stands_still() {
    for round_trip in [0, 100, 300] {
        let mut table = Table::of(GAME);
        table.spawn("orc", [2.3, 0.1]);
        table.spawn("orc", [-1.7, -2.9]);
        let hero = table.join([0.0, 0.0], lag(round_trip));
        let names = ["fire", "bolt", "sprint", "dash", "field", "wave"];
        let inputs = names.map(|name| table.content.input(name).unwrap());
        let (mut rng, mut input) = (Pcg32::seed_from_u64(round_trip), InputState::default());
        for _ in 0..600 {
            mash(&mut rng, &mut input, &inputs);
            table.players[0].client.set_input(input);
            table.step();
        }
        table.players[0].let_go();
        table.run(3.0);

        let player = &table.players[0];
        assert_eq!(player.causes(), [""; 0], "at {round_trip} ms");
        let told = player.told(is_activation);
        let activations = table.count(hero, is_activation);
        assert!(activations > 15);
        assert_eq!(told.matches('C').count(), activations);
        assert_eq!(told.len(), 2 * activations);
        assert!(
            !player
                .shown
                .iter()
                .any(|shown| matches!(shown, ClientEvent::Retracted(_)))
        );
        assert_eq!(player.view().pose(player.actor()), table.view().pose(hero));
    }
}

/// A `character` with every ability of one file of mechanics that has an input, and some effects.
fn play_mechanic(file: &str, effects: &[EffectId], content: &Content, round_trip: u64) -> Table {
    let mut table = Table::new(content, Settings::new());
    let hero = table.spawn("character", [0.0, 0.0]);
    for ability in content.ids::<AbilityId>() {
        table.edit().grant(hero, ability).unwrap();
    }
    for &effect in effects {
        // One that needs a value is left out.
        _ = table.edit().apply(hero, effect);
    }
    table.connect(Some(hero), lag(round_trip));
    table.run(1.5);
    let inputs: Vec<InputId> = content.ids().collect();
    let (mut rng, mut input) = (
        Pcg32::seed_from_u64(file.len() as u64),
        InputState::default(),
    );
    for _ in 0..420 {
        mash(&mut rng, &mut input, &inputs);
        table.players[0].client.set_input(input);
        table.step();
    }
    table
}

#[test]
fn no_shipped_mechanic_is_corrected_when_nothing_interferes() {
    let mut played = 0;
    let mut faults = Vec::new();
    for entry in std::fs::read_dir("abilities/mechanics").unwrap() {
        let path = entry.unwrap().path();
        let file = path.file_name().unwrap().to_str().unwrap().to_owned();
        if file.ends_with(".scenario.ron") {
            continue;
        }
        let content = Content::load(&path, &Registry::new()).unwrap();
        let effects: Vec<EffectId> = content.ids().collect();
        for (round_trip, effects) in [(0, &[][..]), (300, &effects[..])] {
            let table = play_mechanic(&file, effects, &content, round_trip);
            let player = &table.players[0];
            played += player.told(is_activation).matches('C').count();
            // A summon thinks for itself, and so interferes.
            if !player.causes().is_empty() && file != "summon.ron" {
                faults.push(format!("{file} at {round_trip} ms: {:?}", player.causes()));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
    assert!(played > 100, "{played}");
}

#[test]
fn the_rate_of_fire_is_the_same_at_any_lag() {
    let shots = [0, 300].map(|round_trip| {
        let mut table = Table::of(GAME);
        let hero = table.join([0.0, 0.0], lag(round_trip));
        table.players[0].press("fire");
        table.run(60.0);
        table.players[0].let_go();
        table.run(1.0);
        table.count(hero, is_activation)
    });
    assert_eq!(shots, [600, 600]);
}

#[test]
fn a_stun_retracts_what_it_prevented_and_is_named_as_the_cause() {
    let mut table = Table::of(GAME);
    let hero = table.join([0.0, 0.0], lag(200));
    table.players[0].press("bolt");
    table.apply("stun", hero);
    table.step();
    assert_eq!(table.players[0].find("bolt").len(), 1);

    table.run(1.0);
    let player = &table.players[0];
    assert_eq!(player.told(is_activation), "PR");
    assert_eq!(player.causes(), ["effect `stun`"]);
    assert_eq!(player.find("bolt"), []);
    assert_eq!(player.attribute(player.actor(), "mana"), Some(1000.0));
}

#[test]
fn a_projectile_keeps_its_entity_and_the_games_components_through_a_correction() {
    struct Sprite;
    let mut table = Table::of(GAME);
    let hero = table.join([0.0, 0.0], lag(200));
    table.players[0].press("bolt");
    table.step();
    let player = &mut table.players[0];
    let (actor, bolt) = (player.actor(), player.find("bolt")[0]);
    player.world.insert_one(bolt, Sprite).unwrap();
    // The first correction goes back to before it was fired, and the second to when it was in flight.
    for _ in 0..2 {
        table.apply("banner", hero);
        table.run(0.5);
    }
    let player = &table.players[0];
    assert_eq!(player.corrections.len(), 2);
    assert_eq!((player.actor(), player.find("bolt")), (actor, vec![bolt]));
    assert!(player.world.satisfies::<&Sprite>(bolt));
    let is_spawn = |kind: &EventKind| matches!(kind, EventKind::Spawned { owner: Some(_), .. });
    assert_eq!(player.told(is_spawn), "PC");
}

#[test]
fn a_roll_is_awaited_and_not_guessed() {
    let mut table = Table::of(GAME);
    let hero = table.join([0.0, 0.0], lag(200));
    table.players[0].press("gamble");
    table.run(0.1);
    let is_applied = |kind: &EventKind| matches!(kind, EventKind::EffectApplied { .. });
    assert_eq!(table.players[0].told(is_activation), "P");
    assert_eq!(table.players[0].told(is_applied), "");

    table.run(0.3);
    let player = &table.players[0];
    assert_eq!(player.told(is_applied), "A");
    assert_eq!(
        player.attribute(player.actor(), "speed"),
        Some(table.attribute(hero, "speed"))
    );
}

#[test]
fn content_can_leave_an_ability_to_the_server() {
    let mut table = Table::of(GAME);
    table.join([0.0, 0.0], lag(200));
    table.players[0].press("vow");
    table.run(0.1);
    assert!(
        table.players[0]
            .shown
            .iter()
            .all(|it| !matches!(it, ClientEvent::Predicted(_)))
    );
    table.run(0.5);
    assert_eq!(table.players[0].told(is_activation), "A");
}

#[test]
fn a_hit_on_another_predicts_contact_and_never_damage() {
    let mut table = Table::of(GAME);
    table.spawn("orc", [2.0, 0.0]);
    table.join([0.0, 0.0], lag(300));
    table.players[0].press("bolt");
    table.run(0.25);
    let is_impact = |kind: &EventKind| matches!(kind, EventKind::Impact { .. });
    let player = &table.players[0];
    let orc = player.find("orc")[0];
    assert_eq!(
        (player.told(is_impact), player.told(is_hit)),
        ("P".into(), "".into())
    );
    assert_eq!(player.attribute(orc, "health"), Some(1000.0));

    table.run(1.0);
    let player = &table.players[0];
    assert_eq!(
        (player.told(is_impact), player.told(is_hit)),
        ("PC".into(), "A".into())
    );
    assert_eq!(player.attribute(orc, "health"), Some(980.0));
}

#[test]
fn the_drawn_actor_glides_over_a_correction() {
    let mut table = Table::of(GAME);
    let hero = table.join([0.0, 0.0], lag(300));
    table.players[0].hold(&[], [1.0, 0.0, 0.0], Aim::Ahead);
    table.run(0.5);
    table.apply("stun", hero);
    let positions = |player: &Player| {
        let drawn = player
            .client
            .drawing_pose(&player.world, &player.arena, player.actor());
        [drawn, player.view().pose(player.actor())].map(|pose| pose.unwrap().position)
    };
    let mut longest = [0.0f32; 2];
    for _ in 0..30 {
        let before = positions(&table.players[0]);
        table.step();
        let after = positions(&table.players[0]);
        longest = [0, 1].map(|which| longest[which].max(before[which].distance(after[which])));
    }
    assert!(
        longest[1] > 1.0 && longest[0] < longest[1] / 4.0,
        "{longest:?}"
    );
}

#[test]
fn others_who_cross_an_own_zone_cause_a_correction_only_if_that_changes_it() {
    let causes = |on_enter: &str| {
        let zone = format!("lifetime: 9, {on_enter}");
        let game = GAME.replace("lifetime: 1.5,", &zone);
        let mut table = Table::of(&game);
        let orc = table.spawn("orc", [10.0, 0.0]);
        table.join([0.0, 0.0], lag(200));
        table.players[0].press("field");
        for x in [10.0, 2.0, 10.0] {
            table.edit().teleport(orc, [x, 0.0, 0.0]).unwrap();
            table.run(1.0);
        }
        let is_slowed = |kind: &EventKind| matches!(kind, EventKind::EffectApplied { .. });
        assert_eq!(table.count(orc, is_slowed), 1);
        Vec::from_iter(table.players[0].causes().into_iter().map(String::from))
    };
    assert_eq!(causes(""), [""; 0]);
    assert_eq!(
        causes("on_enter: AdjustLifetime(1),").first().unwrap(),
        "zone `field`: when it ends"
    );
}
