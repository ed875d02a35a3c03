//! Datagrams that no honest peer would send.

use hecs_gas::net::{Client, DisconnectReason, Notice, limits};
use hecs_gas::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::joining::ending;
use crate::prediction::mash;
use crate::support::*;

fn damage(datagram: &mut Vec<u8>, rng: &mut Pcg32) {
    let place = rng.random_range(0..datagram.len());
    match rng.random_range(0..6) {
        0 => datagram.truncate(place.max(1)),
        1 => datagram.insert(place, rng.random()),
        2 => datagram[place] = rng.random(),
        3 => datagram[place] = rng.random_range(0..8),
        _ => datagram[place] ^= 1 << rng.random_range(0..8),
    }
}

/// Two players who do a little of everything.
fn recorded_fight() -> Table {
    let mut table = Table::of(GAME);
    let (hero, orc) = (
        table.spawn("hero", [0.0, 0.0]),
        table.spawn("orc", [2.0, 0.0]),
    );
    table.apply("banner", orc);
    table.connect(Some(hero), lag(100));
    table.connect(Some(orc), lag(100));
    let inputs: Vec<InputId> = table.content.ids().collect();
    let mut rng = Pcg32::seed_from_u64(5);
    let mut input = InputState::default();
    input.held = inputs.iter().copied().collect();
    for _ in 0..120 {
        for player in &mut table.players {
            mash(&mut rng, &mut input, &inputs);
            player.client.set_input(input);
        }
        table.step();
    }
    table
}

fn rounds() -> u64 {
    std::env::var("HECS_GAS_NET_ROUNDS").map_or(40, |rounds| rounds.parse().unwrap())
}

#[test]
fn a_client_survives_damaged_updates() {
    let table = recorded_fight();
    let mut joined = 0;
    for seed in 0..rounds() {
        let mut rng = Pcg32::seed_from_u64(seed);
        let mut client = Client::new(
            Combat::builder(table.content.clone()),
            table.settings.clone(),
        );
        let (mut world, mut arena) = (hecs::World::new(), arena());
        let mut input = InputState::default();
        input.held = table.content.ids().collect();
        client.set_input(input);
        let updates =
            std::iter::repeat_n(None, 4).chain(table.players[0].sent_down.iter().map(Some));
        for (number, update) in (0..).zip(updates) {
            let now = millis(34) * number;
            if let Some(mut update) = update.cloned() {
                if rng.random_bool(0.1) {
                    damage(&mut update, &mut rng);
                }
                client.receive(&update, now);
            }
            client.advance(&mut world, &mut arena, now);
            client.advance(&mut world, &mut arena, now + millis(17));
            let view = client.view(&world, &arena);
            for entity in view.entities() {
                _ = (
                    view.montage(entity),
                    view.area(entity),
                    view.effects(entity).count(),
                );
                client.drawing_pose(&world, &arena, entity);
            }
        }
        joined += u64::from(client.actor().is_some());
    }
    assert!(
        joined > rounds() / 2,
        "the damage leaves most of them something to do"
    );
}

#[test]
fn a_server_survives_damaged_input_and_others_play_on() {
    let recorded = recorded_fight().players.remove(0).sent_up;
    let mut table = Table::of(GAME);
    table.join([-50.0, -50.0], lag(100));
    table.players[0].press("fire");
    for seed in 0..rounds() / 10 {
        let mut rng = Pcg32::seed_from_u64(seed);
        let id = net::ClientId(100 + seed);
        let hero = table.spawn("orc", [100.0, 100.0]);
        table.server.receive(id, &recorded[0]);
        table.step();
        table.server.control(id, hero).unwrap();
        for datagram in &recorded {
            let mut datagram = datagram.clone();
            if rng.random_bool(0.2) {
                damage(&mut datagram, &mut rng);
            }
            table.server.receive(id, &datagram);
            table.step();
        }
        _ = table.server.remove(id, "time is up");
        table.world.despawn(hero).unwrap();
    }
    assert_eq!(table.players[0].causes(), [""; 0]);
    assert_eq!(
        table
            .server
            .stats(table.players[0].id)
            .unwrap()
            .inputs_missed,
        0
    );
}

fn why_dropped(table: &Table) -> Option<DisconnectReason> {
    table.notices.iter().find_map(|notice| match notice {
        Notice::Left { why, .. } => Some(why.reason()),
        _ => None,
    })
}

#[test]
fn replayed_datagrams_do_nothing_and_a_flood_is_dropped() {
    let mut table = Table::of(GAME);
    let hero = table.join([0.0, 0.0], lag(100));
    table.join([20.0, 20.0], lag(100));
    table.players[0].press("dash");
    table.players[0].client.send(b"buy").unwrap();
    table.run(0.1);
    table.players[0].let_go();
    table.run(2.0);
    let (id, old) = (table.players[0].id, table.players[0].sent_up.clone());
    for datagram in &old {
        table.server.receive(id, datagram);
        table.step();
    }
    assert_eq!(table.count(hero, is_activation), 1);
    assert_eq!(
        table
            .notices
            .iter()
            .filter(|it| matches!(it, Notice::Message { .. }))
            .count(),
        1
    );
    assert_eq!(why_dropped(&table), None);

    (0..2 * limits::FLOOD).for_each(|_| table.server.receive(id, old.last().unwrap()));
    table.run(0.3);
    assert_eq!(
        ending(&table.players[0]).unwrap().0,
        DisconnectReason::Flooding
    );
    assert_eq!(
        table
            .server
            .stats(table.players[1].id)
            .unwrap()
            .inputs_missed,
        0
    );
}

#[test]
fn oversized_and_meaningless_datagrams_get_a_client_dropped() {
    let mut table = Table::of(GAME);
    table.join([0.0, 0.0], lag(0));
    let id = table.players[0].id;
    for count in 0..limits::MALFORMED {
        assert_eq!(why_dropped(&table), None);
        table
            .server
            .receive(id, &vec![2; [0, 3, 5000][count as usize % 3]]);
        table.step();
    }
    assert_eq!(why_dropped(&table), Some(DisconnectReason::Malformed));
}

#[test]
fn a_racing_clock_gains_no_speed_and_no_shots() {
    let played = |speed: u32| {
        let mut table = Table::of(GAME);
        let hero = table.join([-100.0, 50.0], lag(100));
        table.players[0].hold(&["fire"], [1.0, 0.0, 0.0], Aim::Ahead);
        let began = table.now();
        for _ in 0..300 {
            table.step_with(
                |it, now| {
                    _ = it.client.advance(
                        &mut it.world,
                        &mut it.arena,
                        began + (now - began) * speed,
                    )
                },
                |it| it.server.step(&mut it.combat, &mut it.world, &mut it.arena),
            );
        }
        (
            table.view().pose(hero).unwrap().position.x,
            table.count(hero, is_activation),
        )
    };
    let (honest, racing) = (played(1), played(5));
    assert!(
        racing.0 <= honest.0 && racing.1 <= honest.1,
        "{honest:?} {racing:?}"
    );
}

#[test]
fn aiming_at_one_who_has_gone_from_sight_is_aiming_ahead() {
    let mut table = Table::of(GAME);
    let orc = table.spawn("orc", [0.0, 10.0]);
    table.join([0.0, 0.0], lag(100));
    let player = &mut table.players[0];
    player.hold(&["fire"], [0.0; 3], player.find("orc")[0]);
    table.run(0.5);
    assert!(table.count(orc, is_hit) > 0);

    // The client never hears that it has gone, and so goes on naming it.
    table.players[0].down = net::SimulatedLink::new(0).loss(1.0);
    table.apply("cloak", orc);
    table.run(0.1);
    let before = table.count(orc, is_hit);
    table.run(1.0);
    assert_eq!(table.players[0].find("orc").len(), 1);
    assert_eq!(table.count(orc, is_hit), before);
}
