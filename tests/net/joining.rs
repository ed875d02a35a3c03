//! Joining, being refused, leaving and coming back.

use hecs_gas::net::{Client, DisconnectReason, Notice, Settings, SimulatedLink, Status};
use hecs_gas::*;

use crate::support::*;

pub fn ending(player: &Player) -> Option<(DisconnectReason, String)> {
    match player.client.status() {
        Status::Ended(why) => Some((why.reason(), why.to_string())),
        _ => None,
    }
}

#[test]
fn a_mismatch_is_refused_with_its_reason() {
    let settings = || Settings::new().level("crypt").max_clients(1);
    let mut table = Table::new(&content(GAME), settings());
    let fight = || Combat::builder(content(GAME));
    let patched = Combat::builder(content(&GAME.replace("Damage(20)", "Damage(21)")));
    let cases = [
        (
            patched,
            settings(),
            DisconnectReason::Content,
            "the server has other content",
        ),
        (
            fight().rate(30),
            settings(),
            DisconnectReason::Rate,
            "takes 60 steps a second, and the client 30",
        ),
        (
            fight(),
            settings().level("town"),
            DisconnectReason::Level,
            "level `crypt`, and the client in `town`",
        ),
        (
            fight(),
            settings().precision(1.0),
            DisconnectReason::Settings,
            "another precision",
        ),
        (
            fight(),
            settings(),
            DisconnectReason::Full,
            "the server is full",
        ),
    ];
    table.join([0.0, 0.0], lag(0));
    for (fight, settings, reason, text) in cases {
        let place = table.connect_client(Client::new(fight, settings), None, lag(50));
        table.run(0.3);
        let (told, why) = ending(&table.players[place]).unwrap();
        assert!(told == reason && why.contains(text), "{why}");
    }
    assert_eq!(table.server.clients().len(), 1);
}

#[test]
fn another_version_of_the_protocol_is_told_so_in_bytes_that_never_change() {
    let mut table = Table::of(GAME);
    table.server.receive(net::ClientId(9), &[0, 77, 1, 2, 3]);
    let (_, answer) = table.server.outgoing().next().unwrap();
    let text = b"the server speaks version 1 of the protocol, and the client 77";
    assert_eq!(answer, [&[1, 0, text.len() as u8][..], text].concat());
}

#[test]
fn a_client_has_its_actor_within_three_round_trips() {
    let mut table = Table::of(GAME);
    let hero = table.spawn("hero", [0.0, 0.0]);
    table.connect(Some(hero), lag(100));
    table.run(0.2);
    assert_eq!(*table.players[0].client.status(), Status::Joined);
    assert!(table.players[0].client.actor().is_some());
}

#[test]
fn a_player_who_reconnects_has_the_same_hero_as_it_stands() {
    let mut table = Table::of(GAME);
    let hero = table.join([0.0, 0.0], lag(100));
    table.players[0].hold(&["vow"], [1.0, 0.0, 0.0], Aim::Ahead);
    table.run(0.5);
    table.players[0].up = SimulatedLink::new(0).loss(1.0);
    table.connect(Some(hero), lag(100));
    table.run(1.0);

    let back = &table.players[1];
    let vow = table.content.ability("vow").unwrap();
    assert!(matches!(
        back.view().can_activate(back.actor(), vow),
        Err(Refusal::Cooldown { .. })
    ));
    assert_eq!(back.view().pose(back.actor()), table.view().pose(hero));
    assert_eq!(table.players[0].client.actor(), None);

    table.run(10.0);
    assert_eq!(
        ending(&table.players[0]).unwrap().0,
        DisconnectReason::TimedOut
    );
    assert_eq!(table.server.actor(table.players[1].id), Some(hero));
}

#[test]
fn leaving_clears_the_world_and_lets_go_of_the_controls() {
    let mut table = Table::of(GAME);
    table.spawn("orc", [5.0, 5.0]);
    let hero = table.join([0.0, 0.0], lag(100));
    table.players[0].hold(&["sprint", "field"], [1.0, 0.0, 0.0], Aim::Ahead);
    table.run(0.4);
    let player = &mut table.players[0];
    player.client.leave(&mut player.world, &mut player.arena);
    table.run(0.3);

    let player = &table.players[0];
    assert_eq!(player.world.len(), 0);
    assert_eq!(
        player.told(|kind| matches!(kind, EventKind::Cue { .. })),
        "AA"
    );
    assert!(
        matches!(table.notices.last(), Some(Notice::Left { actor, .. }) if *actor == Some(hero))
    );
    let stood = table.view().pose(hero);
    table.run(0.3);
    assert_eq!(table.view().pose(hero), stood);
}

#[test]
fn a_reload_drops_clients_and_they_join_again_with_the_new_content() {
    let mut table = Table::of(GAME);
    let hero = table.join([0.0, 0.0], lag(100));
    table.content = content(&GAME.replace(r#""speed": 5"#, r#""speed": 6"#));
    table
        .combat
        .reload(&mut table.world, &mut table.arena, table.content.clone());
    table.run(0.3);
    assert_eq!(
        ending(&table.players[0]).unwrap().0,
        DisconnectReason::Content
    );
    table.connect(Some(hero), lag(100));
    table.run(0.5);
    let back = &table.players[1];
    assert_eq!(back.attribute(back.actor(), "speed"), Some(6.0));
}

#[test]
fn a_player_whose_actor_is_despawned_watches_until_it_has_another() {
    let mut table = Table::of(GAME);
    table.spawn("orc", [5.0, 0.0]);
    let hero = table.join([0.0, 0.0], lag(100));
    table.world.despawn(hero).unwrap();
    table.run(0.5);
    assert_eq!(table.players[0].client.actor(), None);
    assert_eq!(table.players[0].find("orc").len(), 1);

    let next = table.spawn("hero", [1.0, 2.0]);
    table.server.control(table.players[0].id, next).unwrap();
    table.run(0.5);
    let player = &table.players[0];
    assert_eq!(player.view().pose(player.actor()), table.view().pose(next));
    assert_eq!(player.world.len(), 2);
}

#[test]
fn a_pause_lets_everybody_start_together() {
    let mut table = Table::of(GAME);
    table.server.pause_for(Time::from_secs(2.0));
    let hero = table.spawn("hero", [0.0, 0.0]);
    table.connect(Some(hero), lag(300));
    table.players[0].press("fire");
    table.run(3.0);
    assert_eq!(table.view().now(), Time::from_secs(1.0));
    let first = table.events.iter().find(|event| is_activation(&event.kind));
    assert_eq!(first.unwrap().time, Time::ZERO);
    assert_eq!(table.players[0].causes(), [""; 0]);
}

#[test]
fn a_client_that_has_ended_keeps_its_entities_until_it_leaves_the_world_to_the_next() {
    let mut table = Table::of(GAME);
    table.spawn("orc", [5.0, 5.0]);
    table.join([0.0, 0.0], lag(100));
    table.server.remove(table.players[0].id, "bye").unwrap();
    table.run(0.5);
    let player = &mut table.players[0];
    assert_eq!(player.world.len(), 2);
    player.client.leave(&mut player.world, &mut player.arena);
    assert_eq!(ending(player).unwrap().0, DisconnectReason::Removed);

    player.client = Client::new(Combat::builder(table.content.clone()), Settings::new());
    table.run(1.5);
    table.players[0].hold(&[], [1.0, 0.0, 0.0], Aim::Ahead);
    table.run(1.0);
    assert_eq!(table.players[0].world.len(), 2);
    assert_eq!(table.players[0].causes(), [""; 0]);
}

#[test]
fn a_message_waits_until_its_client_has_joined_and_is_refused_once_that_has_left() {
    let mut table = Table::of(GAME);
    table.connect(None, lag(100));
    table.players[0].client.send(b"early").unwrap();
    table.run(0.5);
    assert!(matches!(
        &table.notices[..],
        [Notice::Joined { .. }, Notice::Message { bytes, .. }] if bytes == b"early"
    ));
    let player = &mut table.players[0];
    player.client.leave(&mut player.world, &mut player.arena);
    assert_eq!(player.client.send(b"late"), Err(net::SendError::NotJoined));
}

#[test]
fn a_spectator_sends_little_and_plays_at_once_when_it_is_given_an_actor() {
    let mut table = Table::of(GAME);
    let hero = table.spawn("hero", [0.0, 0.0]);
    table.connect(None, lag(100));
    table.run(1.0);
    let id = table.players[0].id;
    let stats = |table: &Table| table.server.stats(id).unwrap();
    let before = stats(&table).bytes_up;
    table.run(10.0);
    let per_second = (stats(&table).bytes_up - before) / 10;
    assert!(per_second < 1000, "{per_second}");
    assert_eq!(stats(&table).inputs_missed, 0);

    table.server.control(id, hero).unwrap();
    table.run(0.3);
    table.players[0].hold(&["dash"], [0.0, 1.0, 0.0], Aim::Ahead);
    table.run(1.0);
    assert_eq!(table.players[0].told(is_activation), "PC");
    assert_eq!(table.players[0].causes(), [""; 0]);
}

#[test]
fn a_games_own_transport_can_say_that_a_connection_has_closed() {
    let mut table = Table::of(GAME);
    let hero = table.join([0.0, 0.0], lag(100));
    table.players[0].client.disconnect("the relay has gone");
    table
        .server
        .disconnect(table.players[0].id, "no route")
        .unwrap();
    assert_eq!(table.server.outgoing().count(), 0);
    table.step();
    let told = (
        DisconnectReason::Disconnected,
        "the relay has gone".to_owned(),
    );
    assert_eq!(ending(&table.players[0]), Some(told));
    assert!(matches!(
        table.notices.last(),
        Some(Notice::Left { actor, why, .. }) if (*actor, why.reason()) == (Some(hero), DisconnectReason::Disconnected)
    ));
}

#[test]
fn a_player_can_reconnect_while_its_old_client_is_owed_news_of_a_crowd() {
    let mut table = Table::of(GAME);
    for place in 0..100 {
        let orc = table.spawn(
            "orc",
            [(place % 10) as f32 * 3.0 + 5.0, (place / 10) as f32 * 3.0],
        );
        table.combat.steer(orc, [0.0, 0.5, 0.0]);
    }
    let hero = table.join([0.0, 0.0], lag(100));
    table.connect(Some(hero), lag(100));
    table.run(1.0);
    let in_sight = [0, 1].map(|place| table.players[place].find("orc").len());
    assert_eq!(in_sight, [0, 100]);
}
