//! Links that lose, delay, reorder and repeat.

use std::collections::HashMap;

use hecs_gas::net::{ClientEvent, SimulatedLink};
use hecs_gas::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::prediction::mash;
use crate::support::*;

/// Two players brawl for half a minute, with an effect put on the first now and then.
fn brawl(seed: u64) -> (Table, hecs::Entity) {
    let mut table = Table::of(GAME);
    let hero = table.spawn("hero", [0.0, 0.0]);
    let orc = table.spawn("orc", [3.0, 0.0]);
    table.connect(Some(hero), |link| bad_link(seed + link));
    table.connect(Some(orc), |link| bad_link(seed + link));
    table.run(3.0);
    let inputs: Vec<InputId> = table.content.ids().collect();
    let mut rng = Pcg32::seed_from_u64(seed);
    let mut states = [InputState::default(); 2];
    for _ in 0..1800 {
        for (player, state) in table.players.iter_mut().zip(&mut states) {
            mash(&mut rng, state, &inputs);
            player.client.set_input(*state);
        }
        if rng.random_bool(0.01) {
            table.apply(if rng.random() { "stun" } else { "slow" }, hero);
        }
        table.step();
    }
    table.players.iter_mut().for_each(Player::let_go);
    table.run(6.0);
    (table, hero)
}

#[test]
fn no_event_is_doubled_or_lost_and_no_cue_sticks() {
    for seed in [10, 20] {
        let (table, hero) = brawl(seed);
        let player = &table.players[0];
        assert!(player.corrections.len() > 10, "they interfere");
        let own = |shown: &&ClientEvent| shown.event().actor == Some(player.actor());
        let is_true = |shown: &&ClientEvent| {
            matches!(
                shown,
                ClientEvent::Confirmed(_) | ClientEvent::Authoritative(_)
            )
        };
        let is_effect = |kind: &EventKind| matches!(kind, EventKind::EffectRemoved { .. });
        for is_wanted in [is_activation, is_hit, is_effect] {
            let told = player.shown.iter().filter(own).filter(is_true);
            let told = told.filter(|shown| is_wanted(&shown.event().kind)).count();
            assert_eq!(told, table.count(hero, is_wanted));
        }

        let mut open = HashMap::new();
        let mut cues = HashMap::new();
        for shown in &player.shown {
            let event = shown.event();
            match shown {
                ClientEvent::Predicted(_) => assert!(open.insert(event.key, ()).is_none()),
                ClientEvent::Authoritative(_) => {}
                _ => assert!(open.remove(&event.key).is_some()),
            }
            if let EventKind::Cue {
                handle: Some(handle),
                phase,
                ..
            } = event.kind
            {
                match phase {
                    CuePhase::Added => assert!(cues.insert(handle, ()).is_none()),
                    _ => assert!(cues.remove(&handle).is_some()),
                }
            }
        }
        assert_eq!((open.len(), cues.len()), (0, 0));

        assert_eq!(player.view().pose(player.actor()), table.view().pose(hero));
        let orc = table.players[1].hero.unwrap();
        assert_eq!(
            player.view().pose(player.find("orc")[0]),
            table.view().pose(orc)
        );
        assert_eq!(player.view().entities().len(), 2);
    }
}

#[test]
fn input_is_on_time_over_a_bad_link() {
    let mut table = Table::of(GAME);
    table.join([0.0, 0.0], bad_link);
    table.run(3.0);
    let missed = |table: &Table| {
        table
            .server
            .stats(table.players[0].id)
            .unwrap()
            .inputs_missed
    };
    let while_settling = missed(&table);
    table.run(100.0);
    assert!(
        missed(&table) - while_settling <= 6,
        "{} of 6,000",
        missed(&table)
    );
}

#[test]
fn the_own_set_is_exact_soon_after_interference_ends() {
    let mut table = Table::of(GAME);
    let hero = table.join([0.0, 0.0], bad_link);
    table.run(2.0);
    let banner = table.content.effect("banner").unwrap();
    let mut delays = Vec::new();
    for count in 1..=100 {
        table.apply("banner", hero);
        let began = table.now();
        let wanted = table.view().effects(hero).last().unwrap();
        let ends = table.view().now() + wanted.left.unwrap();
        let has_it = |player: &Player| {
            let view = player.view();
            let mut banners = view
                .effects(player.actor())
                .filter(|it| it.effect == banner);
            banners.any(|it| view.now() + it.left.unwrap() == ends)
        };
        while !has_it(&table.players[0]) {
            assert!(
                table.now() - began < millis(2000),
                "number {count} never came"
            );
            table.step();
        }
        delays.push(table.now() - began);
    }
    delays.sort();
    assert!(delays[98] <= millis(400), "{:?}", delays[98]);
}

#[test]
fn a_tap_that_comes_late_counts_once() {
    let mut table = Table::of(GAME);
    let hero = table.join([0.0, 0.0], lag(60));
    table.players[0].up = SimulatedLink::new(0).loss(1.0);
    table.players[0].press("dash");
    table.run(0.05);
    table.players[0].let_go();
    table.run(0.1);
    table.players[0].up = lag(60)(0);
    table.run(2.0);
    assert_eq!(table.count(hero, is_activation), 1);
    assert_eq!(table.players[0].told(is_activation), "PC");
}

#[test]
fn missing_input_is_repeated_and_then_let_go() {
    let mut table = Table::of(GAME);
    let hero = table.join([0.0, 0.0], lag(0));
    table.players[0].hold(&[], [1.0, 0.0, 0.0], Aim::Ahead);
    table.run(0.5);
    let x = |table: &Table| table.view().pose(hero).unwrap().position.x;
    let before = x(&table);
    table.players[0].up = SimulatedLink::new(0).loss(1.0);
    table.run(2.0);
    let walked_for = (x(&table) - before) / 5.0;
    assert!((0.25..0.32).contains(&walked_for), "{walked_for}");
}

#[test]
fn messages_arrive_once_and_in_order_both_ways() {
    let mut table = Table::of(GAME);
    table.join([0.0, 0.0], bad_link);
    let id = table.players[0].id;
    let messages: Vec<Vec<u8>> = (0..60).map(|n| vec![n; usize::from(n) * 17]).collect();
    for message in &messages {
        table.players[0].client.send(message).unwrap();
        table.server.send(id, message).unwrap();
        table.run(0.1);
    }
    table.run(8.0);
    let heard = table.notices.iter().filter_map(|notice| match notice {
        net::Notice::Message { bytes, .. } => Some(bytes.clone()),
        _ => None,
    });
    assert!(heard.eq(messages.clone()));
    assert!(table.players[0].client.drain_messages().eq(messages));

    let client = &mut table.players[0].client;
    assert_eq!(client.send(&[0; 1025]), Err(net::SendError::TooLong));
    let sent = (0..100)
        .take_while(|_| client.send(b"equip").is_ok())
        .count();
    assert_eq!(sent, net::limits::MESSAGE_BURST as usize);
}

#[test]
fn an_own_set_that_needs_several_datagrams_applies_whole() {
    let mut table = Table::of(GAME);
    let hero = table.spawn("hero", [0.0, 0.0]);
    for _ in 0..200 {
        table.apply("banner", hero);
        table.step();
    }
    table.connect(Some(hero), bad_link);
    for _ in 0..240 {
        table.step();
        let player = &table.players[0];
        let effects = player
            .client
            .actor()
            .map(|actor| player.view().effects(actor).count());
        assert!(matches!(effects, None | Some(200)));
    }
    let player = &table.players[0];
    assert!(player.client.actor().is_some());
    assert!(
        player
            .sent_down
            .iter()
            .all(|it| it.len() <= net::limits::DATAGRAM_BYTES)
    );
}
