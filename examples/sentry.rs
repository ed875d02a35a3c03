//! A sentry with no behavior tree: it charges when it sees the player, and walks home when it does not.
//!
//! Its senses trigger its abilities, in `abilities/sentry.ron`.

mod common;

use common::{Role, Stage};

static SENTRY: Stage = Stage {
    name: "sentry",
    goal: "Step into its sight, then slip behind it",
    arena: |arena| {
        arena
            .size(30.0, 19.5)
            .block([4.0, 5.5], [4.0, 1.5])
            .pillar([-8.0, 5.0], 1.0)
    },
    cast: &[
        Role {
            name: "player",
            template: "sentry_player",
            at: [10.0, 0.0],
            facing: 180.0,
        },
        Role {
            name: "sentry",
            template: "sentry",
            at: [-6.0, 0.0],
            facing: 0.0,
        },
    ],
    understudy: "sentry_player_auto",
    auto_length: 30.0,
    shows_debug: true,
    debug_length: 5.0,
    traces_trees: false,
    winner: |_| None,
    remark: |_, _| None,
};

fn main() -> std::process::ExitCode {
    common::run(&SENTRY)
}
