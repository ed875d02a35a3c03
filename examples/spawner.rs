//! Five waves of enemies appear on the navigation mesh, between 7 and 13 m from the player.
//!
//! No spawner is placed on the map: a query in `abilities/spawner.ron` finds each place.

mod common;

use common::fight::Remark;
use common::{Fight, Role, Seen, Stage};
use hecs_gas::{Event, EventKind};

const PLAYER: usize = 0;

static SPAWNER: Stage = Stage {
    name: "spawner",
    goal: "Outlast five waves",
    arena: |arena| {
        arena
            .size(32.0, 21.0)
            .block([-8.0, 4.5], [4.0, 2.5])
            .block([9.0, -4.5], [2.5, 4.0])
            .wall([4.0, 5.0], [10.0, 6.5], 0.8)
            .pillar([-7.0, -5.0], 1.3)
            .pillar([0.0, -6.5], 0.9)
    },
    cast: &[
        Role {
            name: "player",
            template: "spawner_player",
            at: [0.0, 0.0],
            facing: 0.0,
        },
        Role {
            name: "director",
            template: "spawner_director",
            at: [0.0, 0.0],
            facing: 0.0,
        },
    ],
    understudy: "spawner_player_auto",
    auto_length: 180.0,
    shows_debug: true,
    debug_length: 0.25,
    traces_trees: false,
    winner,
    remark: arrival,
};

fn winner(fight: &Fight<dyn Seen>) -> Option<&'static str> {
    let view = fight.sim.view();
    let is_alone = view
        .entities()
        .into_iter()
        .all(|entity| entity == fight.player || !view.is_alive(entity));
    match fight.is_alive(PLAYER) {
        false => Some("monsters"),
        true => is_alone.then_some("player"),
    }
}

fn arrival(fight: &Fight, event: &Event) -> Option<Remark> {
    let EventKind::Spawned {
        template, position, ..
    } = event.kind
    else {
        return None;
    };
    let content = fight.sim.content();
    let enemy = event.actor?;
    if !content.is_actor(template) || fight.cast.contains(&enemy) {
        return None;
    }
    let name = fight.narrator.name_of(enemy);
    let distance = position.distance(fight.sim.view().pose(fight.player)?.position);
    Some(Remark {
        event: "enemy_spawned",
        sentence: format!("{name} appears {distance:.1} m away"),
        fields: serde_json::json!({ "distance": distance, "actor": name, "kind": content.name(template) }),
    })
}

fn main() -> std::process::ExitCode {
    common::run(&SPAWNER)
}
