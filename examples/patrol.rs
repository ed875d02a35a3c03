//! Two guards patrol, and chase a player who comes within 6 m. They pay no heed to each other.
//!
//! Their tree is in `abilities/patrol.ron`.

mod common;

use common::fight::Remark;
use common::{Fight, Role, Stage};
use hecs_gas::{Event, EventKind};

static PATROL: Stage = Stage {
    name: "patrol",
    goal: "Enter a guard's circle, then outrun it",
    arena: |arena| {
        arena
            .size(30.0, 19.5)
            .wall([2.0, 3.0], [2.0, 7.0], 0.8)
            .block([3.0, -5.0], [3.0, 2.0])
            .pillar([-11.0, -5.0], 1.0)
    },
    cast: &[
        Role {
            name: "player",
            template: "patrol_player",
            at: [13.0, 0.0],
            facing: 180.0,
        },
        Role {
            name: "guard",
            template: "patrol_guard",
            at: [-7.0, -1.0],
            facing: 0.0,
        },
        Role {
            name: "mate",
            template: "patrol_guard",
            at: [-10.0, 5.0],
            facing: 0.0,
        },
    ],
    understudy: "patrol_player_auto",
    auto_length: 30.0,
    shows_debug: true,
    debug_length: 1.0,
    traces_trees: true,
    winner: |_| None,
    remark: change_of_branch,
};

fn change_of_branch(fight: &Fight, event: &Event) -> Option<Remark> {
    let EventKind::NodeEntered { tree, node, .. } = event.kind else {
        return None;
    };
    let branch = fight
        .sim
        .content()
        .node_name(tree, node)
        .filter(|name| matches!(*name, "chase" | "patrol"))?;
    let actor = fight.narrator.name_of(event.actor?);
    Some(Remark {
        event: "branch_entered",
        sentence: format!("{actor} starts to {branch}"),
        fields: serde_json::json!({ "actor": actor, "branch": branch }),
    })
}

fn main() -> std::process::ExitCode {
    common::run(&PATROL)
}
