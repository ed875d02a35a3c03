//! Fight the boss in a terminal, or with `--auto` read how a tree does.
//!
//! Every rule of the fight is in `abilities/duel.ron`. This file only sets the stage.

pub(crate) mod common;

use common::{Role, Stage, pillared_hall};

const HERO: usize = 0;
const BOSS: usize = 1;

pub(crate) static DUEL: Stage = Stage {
    name: "duel",
    goal: "Slay the boss, and keep off the red ground",
    arena: pillared_hall,
    cast: &[
        Role {
            name: "hero",
            template: "hero",
            at: [-8.5, 0.0],
            facing: 0.0,
        },
        Role {
            name: "boss",
            template: "boss",
            at: [7.5, 0.0],
            facing: 180.0,
        },
    ],
    understudy: "hero.auto",
    auto_length: 300.0,
    shows_debug: false,
    debug_length: 5.0,
    traces_trees: false,
    winner: |fight| match (fight.is_alive(HERO), fight.is_alive(BOSS)) {
        (false, _) => Some("boss"),
        (_, false) => Some("hero"),
        _ => None,
    },
    remark: |_, _| None,
};

fn main() -> std::process::ExitCode {
    common::run(&DUEL)
}
