//! Which cues, and other passing events, reach whom.

use hecs_gas::net::{ClientEvent, Settings, SimulatedLink, limits};
use hecs_gas::*;

use crate::support::*;

/// A hero whose one ability is `spell`, with the definitions in `more`.
fn game(spell: &str, more: &str) -> Content {
    content(&format!(
        r#"(
            tags: ["Cue.Bang"], inputs: ["cast"], teams: {{ "blue": (), "red": () }},
            attributes: {{ "health": (max: 100000), "speed": 5 }}, vital: "health",
            {more}
            abilities: {{ "spell": (input: "cast", {spell}) }},
            actors: {{
                "hero": (team: "blue", radius: 0.4, height: 1.8, speed: "speed", abilities: "spell"),
                "orc": (extends: "hero", team: "red"),
            }},
        )"#
    ))
}

const PLAYER: usize = 0;
const SPECTATOR: usize = 1;

/// A player faces an orc, and a spectator looks on. Returns the orc too.
fn duel(content: &Content, link: impl Fn(u64) -> SimulatedLink) -> (Table, hecs::Entity) {
    let mut table = Table::new(content, Settings::new());
    let hero = table.spawn("hero", [0.0, 0.0]);
    let orc = table.spawn("orc", [5.0, 0.0]);
    table.connect(Some(hero), &link);
    table.connect(None, &link);
    table.run(2.0);
    (table, orc)
}

fn cast(table: &mut Table, times: usize) {
    for _ in 0..times {
        let player = &mut table.players[PLAYER];
        player.hold(&["cast"], [0.0; 3], player.find("orc")[0]);
        table.step();
        let player = &mut table.players[PLAYER];
        player.hold(&[], [0.0; 3], player.find("orc")[0]);
        table.run(0.6);
    }
    table.run(1.5);
}

fn is_cue(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Cue { .. })
}

fn missed(table: &Table, place: usize) -> usize {
    let stats = table.server.stats(table.players[place].id).unwrap();
    (stats.events_missed + table.players[place].client.stats().events_dropped) as usize
}

fn volley(count: usize) -> Content {
    let steps = format!(r#"Repeat({count}, [Damage(1, "targets"), Cue("Cue.Bang", "targets")])"#);
    game(&format!("target: Actor(range: 20), steps: {steps}"), "")
}

#[test]
fn a_burst_reaches_an_onlooker_whole_and_in_order() {
    for count in [4, 8, 20, 40] {
        let (mut table, _) = duel(&volley(count), lag(100));
        cast(&mut table, 1);
        let spectator = &table.players[SPECTATOR];
        let told = spectator.shown.iter().map(ClientEvent::event);
        let told: Vec<_> = told
            .filter(|it| is_cue(&it.kind) || is_hit(&it.kind))
            .collect();
        let cues: Vec<_> = told.iter().map(|it| is_cue(&it.kind)).collect();
        assert_eq!(cues, [false, true].repeat(count));
        let (when, orc) = (told[0].time, spectator.find("orc")[0]);
        assert!(
            told.iter()
                .all(|it| (it.time, it.actor) == (when, Some(orc)))
        );
        assert_eq!(missed(&table, SPECTATOR), 0);
    }
}

#[test]
fn a_burst_beyond_the_budget_keeps_to_it_and_the_rest_is_counted() {
    let (mut table, _) = duel(&volley(300), lag(100));
    let sent = |table: &Table| table.players[SPECTATOR].client.stats().bytes_down;
    let player = &mut table.players[PLAYER];
    player.hold(&["cast"], [0.0; 3], player.find("orc")[0]);
    let before = sent(&table);
    table.run(0.6);
    assert!(sent(&table) - before < 6000, "{}", sent(&table) - before);
    let heard = |table: &Table| {
        let is_wanted = |kind: &_| is_cue(kind) || is_hit(kind);
        table.players[SPECTATOR].told(is_wanted).len()
    };
    table.run(limits::EVENT_DELAY.as_secs());
    let in_time = heard(&table);
    table.run(2.0);
    assert_eq!(heard(&table), in_time, "none comes long after");
    assert!(in_time > 80, "{in_time}");
    assert_eq!(in_time + missed(&table, SPECTATOR), 600);
}

#[test]
fn a_burst_has_its_share_beside_a_crowd_that_would_take_the_whole_budget() {
    let (mut table, _) = duel(&volley(12), lag(100));
    for place in 0..120 {
        let at = [(place % 12) as f32 * 3.0 + 20.0, (place / 12) as f32 * 3.0];
        let walker = table.spawn("hero", at);
        table.combat.steer(walker, [0.0, 0.5, 0.0]);
    }
    table.run(1.0);
    cast(&mut table, 1);
    assert_eq!(table.players[SPECTATOR].told(is_cue), "A".repeat(12));
}

#[test]
fn the_cues_of_a_projectile_that_has_gone_by_then_are_still_played() {
    let bolt = r#"projectiles: { "bolt": (speed: 10, radius: 0.2, on_hit: Repeat(60, Cue("Cue.Bang"))) },"#;
    let (mut table, _) = duel(&game(r#"steps: Spawn("bolt")"#, bolt), lag(100));
    cast(&mut table, 1);
    let spectator = &table.players[SPECTATOR];
    assert_eq!(spectator.told(is_cue), "A".repeat(60));
    let mut cues = spectator.shown.iter().filter(|it| is_cue(&it.event().kind));
    assert!(cues.all(|it| it.event().actor.is_some()));
}

#[test]
fn a_player_hears_every_cue_that_it_causes_and_an_onlookers_losses_are_counted() {
    let more = r#"
        effects: {
            "hex": (duration: 0.3, on_apply: Cue("Cue.Bang")),
            "zap": (cue: "Cue.Bang", damage: 1),
            "chime": (cue: "Cue.Bang"),
        },
        projectiles: { "bolt": (speed: 18, radius: 0.2, on_hit: Cue("Cue.Bang", "targets")) },
    "#;
    for steps in [
        r#"Cue("Cue.Bang", "targets")"#,
        r#"Apply("hex", "targets")"#,
        r#"Apply("zap", "targets")"#,
        r#"Apply("chime", "targets")"#,
        r#"Spawn(what: "bolt", toward: "self.aim")"#,
    ] {
        let content = game(&format!("target: Actor(range: 20), steps: {steps}"), more);
        let (mut table, orc) = duel(&content, |seed| lag(100)(seed).loss(0.2));
        cast(&mut table, 25);
        assert_eq!(table.count(orc, is_cue), 25, "{steps}");
        assert_eq!(
            table.players[PLAYER].told(is_cue),
            "A".repeat(25),
            "{steps}"
        );

        let is_shared = |kind: &_| {
            is_cue(kind)
                || is_hit(kind)
                || is_activation(kind)
                || matches!(kind, EventKind::Impact { .. })
        };
        let happened = table.events.iter().filter(|it| is_shared(&it.kind)).count();
        let heard = table.players[SPECTATOR].told(is_shared).len();
        assert!(heard < happened, "{steps}");
        assert_eq!(heard + missed(&table, SPECTATOR), happened, "{steps}");
    }
}

#[test]
fn the_cue_of_a_secret_effect_does_not_tell_its_source_whose_it_is() {
    let more = r#"effects: { "curse": (seen_by: Server, cue: "Cue.Bang") },"#;
    let bytes_sent = |is_the_players: bool| {
        let (mut table, orc) = duel(&game("", more), lag(100));
        let source = table.players[PLAYER].hero.filter(|_| is_the_players);
        let curse = table.content.effect("curse").unwrap();
        table
            .edit()
            .apply_from(orc, curse, source.unwrap_or(orc))
            .unwrap();
        table.run(0.5);
        assert_eq!(table.players[PLAYER].told(is_cue), "A");
        table.players.remove(PLAYER).sent_down
    };
    assert_eq!(bytes_sent(true), bytes_sent(false));
}

/// The manual says so.
#[test]
fn shots_are_corrected_only_if_their_target_moves_and_none_is_taken_back() {
    let bolt = r#"projectiles: { "bolt": (speed: 18, radius: 0.2, on_hit: [Damage(1), Cue("Cue.Bang")]) },"#;
    let content = game(r#"steps: Spawn(what: "bolt", toward: "self.aim")"#, bolt);
    for pace in [0.0, 0.1] {
        let (mut table, orc) = duel(&content, lag(100));
        table.combat.steer(orc, [0.0, pace, 0.0]);
        cast(&mut table, 10);
        let player = &table.players[PLAYER];
        assert_eq!(player.told(is_cue), "PC".repeat(10));
        let causes = player.causes();
        match pace > 0.0 {
            true => assert!((10..=20).contains(&causes.len()), "{causes:?}"),
            false => assert_eq!(causes, [""; 0]),
        }
        assert!(!causes.contains(&"the pose"), "{causes:?}");
    }
}
