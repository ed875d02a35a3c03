//! What the server and its players have in common.

use hecs_gas::arena::Arena;
use hecs_gas::hecs::Entity;
use hecs_gas::net::{SeenBy, Settings};
use serde::{Deserialize, Serialize};

use crate::common::{Intent, Result, Role, Stage, pillared_hall};

/// Places in the cast.
pub const BOSS: usize = 0;
pub const HEROES: std::ops::Range<usize> = 1..5;

const fn hero(name: &'static str, y: f32) -> Role {
    Role {
        name,
        template: "hero",
        at: [-8.5, y],
        facing: 0.0,
    }
}

pub static STAGE: Stage = Stage {
    name: "online",
    goal: "Slay the boss together, and keep off the red ground",
    arena: pillared_hall,
    cast: &[
        Role {
            name: "boss",
            template: "boss",
            at: [7.5, 0.0],
            facing: 180.0,
        },
        hero("one", 0.75),
        hero("two", -0.75),
        hero("three", 2.25),
        hero("four", -2.25),
    ],
    understudy: "hero",
    auto_length: f64::INFINITY,
    shows_debug: false,
    debug_length: 5.0,
    traces_trees: false,
    winner: |fight| {
        let has_come = |role: &usize| fight.cast[*role] != Entity::DANGLING;
        let mut heroes = HEROES.filter(has_come).peekable();
        if heroes.peek().is_none() || !has_come(&BOSS) {
            None
        } else if !heroes.any(|role| fight.is_alive(role)) {
            Some("boss")
        } else {
            (!fight.is_alive(BOSS)).then_some("heroes")
        }
    },
    remark: |_, _| None,
};

/// An actor's place in the cast, which tells players who is who.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Part(pub usize);

pub fn settings() -> Settings {
    Settings::new()
        .level(STAGE.name)
        .component::<Part>(SeenBy::All)
        .component::<Intent>(SeenBy::All)
}

pub fn arena() -> Result<Arena> {
    Ok((STAGE.arena)(Arena::builder()).build()?)
}
