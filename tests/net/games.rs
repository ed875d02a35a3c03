//! Games that bring more than content: components, their own movement, no space, a host who plays.

use hecs_gas::arena::Arena;
use hecs_gas::hecs::{Entity, World};
use hecs_gas::net::{SeenBy, Settings};
use hecs_gas::*;
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Nickname(String);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Gold(u32);

#[test]
fn the_games_components_go_to_those_who_may_see_them() {
    let settings = Settings::new()
        .component::<Nickname>(SeenBy::All)
        .component::<Gold>(SeenBy::Owner);
    let mut table = Table::new(&content(GAME), settings);
    let hero = table.join([0.0, 0.0], lag(100));
    table.join([3.0, 0.0], lag(100));
    table
        .world
        .insert(hero, (Nickname("Fern".into()), Gold(12)))
        .unwrap();
    table.run(0.5);
    let has = |player: &Player, entity| {
        let name = player
            .world
            .get::<&Nickname>(entity)
            .ok()
            .map(|name| name.0.clone());
        (
            name,
            player.world.get::<&Gold>(entity).ok().map(|gold| gold.0),
        )
    };
    let [owner, other] = &table.players[..] else {
        panic!()
    };
    assert_eq!(has(owner, owner.actor()), (Some("Fern".into()), Some(12)));
    assert_eq!(
        has(other, other.find("hero")[0]),
        (Some("Fern".into()), None)
    );
    assert_eq!(owner.causes(), [""; 0]);

    table.world.remove_one::<Nickname>(hero).unwrap();
    table.run(0.5);
    assert_eq!(
        has(&table.players[1], table.players[1].find("hero")[0]),
        (None, None)
    );
}

#[derive(Serialize, Deserialize)]
struct Momentum(Vec3);

/// Skates: it gathers speed, up to what the fight allows.
fn skate(world: &mut World, arena: &mut Arena, actor: Entity, input: &mut InputState) {
    let Ok(mut momentum) = world.get::<&mut Momentum>(actor) else {
        return;
    };
    momentum.0 = momentum.0.lerp(input.steer * 0.1, 0.05);
    let offset = momentum.0;
    drop(momentum);
    arena.move_by(world, actor, offset, Channels::MOVEMENT);
    input.steer = Vec3::ZERO;
}

#[test]
fn a_game_that_moves_its_own_bodies_is_predicted_and_corrected() {
    let mut table = Table::new(
        &content(GAME),
        Settings::new().component::<Momentum>(SeenBy::Owner),
    );
    let hero = table.spawn("hero", [0.0, 0.0]);
    table.world.insert_one(hero, Momentum(Vec3::ZERO)).unwrap();
    table.connect(Some(hero), lag(200));
    for frame in 0..900 {
        match frame {
            90 => table.players[0].hold(&[], [1.0, 0.0, 0.0], Aim::Ahead),
            150 => table.players[0].hold(&[], [0.0, 1.0, 0.0], Aim::Ahead),
            200 => {
                assert_eq!(table.players[0].causes(), [""; 0]);
                table.edit().teleport(hero, [20.0, 0.0, 0.0]).unwrap();
            }
            240 => table.players[0].let_go(),
            _ => {}
        }
        table.step_with(
            |it, now| {
                _ = it
                    .client
                    .advance_moving(&mut it.world, &mut it.arena, now, skate)
            },
            |it| {
                it.server
                    .step_moving(&mut it.combat, &mut it.world, &mut it.arena, skate)
            },
        );
    }
    let player = &table.players[0];
    assert_eq!(player.corrections.len(), 1, "{:?}", player.causes());
    assert!(table.view().pose(hero).unwrap().position.y > 3.0);
    assert_eq!(player.view().pose(player.actor()), table.view().pose(hero));
}

#[test]
fn a_host_plays_on_the_server_and_may_drain_events_whenever_it_likes() {
    let mut table = Table::of(GAME);
    let host = table.spawn("orc", [-5.0, 0.0]);
    let hero = table.join([0.0, 0.0], lag(100));
    table
        .combat
        .press(host, table.content.input("bolt").unwrap());
    table.run(1.0);
    table.edit().hit(hero, &Hit::damage(5.0)).unwrap();
    table.combat.clear_events();
    table.run(0.5);
    assert_eq!(table.players[0].told(is_hit), "AA");
    assert_eq!(table.players[0].told(is_activation), "A");
}

#[test]
fn what_the_clients_game_despawns_comes_back() {
    let mut table = Table::of(GAME);
    table.spawn("orc", [-5.0, -5.0]);
    let hero = table.join([0.0, 0.0], lag(100));
    table.players[0].hold(&["bolt"], [0.0, 1.0, 0.0], Aim::Ahead);
    table.run(0.3);
    let player = &mut table.players[0];
    player
        .view()
        .entities()
        .into_iter()
        .for_each(|it| player.world.despawn(it).unwrap());
    player.let_go();
    table.run(0.5);
    let player = &table.players[0];
    assert_eq!(
        (player.find("orc").len(), player.find("bolt").len()),
        (1, 1)
    );
    assert_eq!(player.view().pose(player.actor()), table.view().pose(hero));
    assert!(player.view().pose(player.find("orc")[0]).is_some());
}

#[test]
fn a_game_with_no_space_sees_everybody() {
    let mut table = Table::of(GAME);
    for kind in ["hero", "orc"] {
        table
            .combat
            .spawn(
                &mut table.world,
                &mut (),
                kind,
                [500.0 * kind.len() as f32, 0.0, 0.0],
            )
            .unwrap();
    }
    let hero = table.view().entities()[0];
    table.connect(Some(hero), lag(100));
    for frame in 0..90 {
        if frame == 60 {
            table.players[0].press("sprint");
        }
        table.step_with(
            |it, now| _ = it.client.advance(&mut it.world, &mut (), now),
            |it| it.server.step(&mut it.combat, &mut it.world, &mut ()),
        );
    }
    let player = &table.players[0];
    assert_eq!(
        (player.find("orc").len(), player.told(is_activation)),
        (1, "PC".into())
    );
    assert_eq!(player.causes(), [""; 0]);
}

#[test]
fn a_client_may_draw_at_any_rate() {
    for frames_skipped in [1, 2] {
        let mut table = Table::of(GAME);
        let hero = table.spawn("hero", [0.0, 0.0]);
        table.connect(Some(hero), lag(100));
        for frame in 0..600 {
            let held: &[&str] = if frame > 120 && frame % 30 == 0 {
                &["bolt"]
            } else {
                &[]
            };
            table.players[0].hold(held, [0.0; 3], Aim::Ahead);
            let draws = frame % (frames_skipped + 1) == 1;
            table.step_with(
                |it, now| _ = draws && it.client.advance(&mut it.world, &mut it.arena, now) > 0,
                |it| it.server.step(&mut it.combat, &mut it.world, &mut it.arena),
            );
        }
        assert_eq!(
            table.count(hero, is_activation),
            15,
            "no tap falls between two frames"
        );
        assert_eq!(table.players[0].causes(), [""; 0]);
    }
}
