//! Scenarios over `game.ron`.

use hecs_gas::scenario::Scenario;
use hecs_gas::{ContentError, Registry, Sources};

pub const GAME: &str = include_str!("game.ron");

pub fn from_text(text: &str) -> Result<Scenario, ContentError> {
    let sources = Sources::new()
        .with("game.ron", GAME)
        .with("a.scenario.ron", text);
    Scenario::from_sources(&sources, "a.scenario.ron", &Registry::new())
}

/// Two knights, `ann` and `bob`, 2 apart. `fields` start on line 2.
pub fn try_load(fields: &str) -> Result<Scenario, ContentError> {
    let ann = r#""ann": (actor: "knight", team: "red")"#;
    let bob = r#""bob": (actor: "knight", team: "blue", at: (2, 0))"#;
    from_text(&format!(
        "(version: 1, content: \"game.ron\", cast: {{{ann}, {bob}}},\n{fields}\n)"
    ))
}

#[track_caller]
pub fn load(fields: &str) -> Scenario {
    try_load(fields).unwrap()
}

/// At a rate that divides none of the times written, too.
#[track_caller]
pub fn assert_passes(fields: &str) {
    let outcomes = [7, 20, 120].map(|rate| load(fields).with_rate(rate).unwrap().run());
    for outcome in &outcomes {
        assert!(outcome.passed(), "{outcome}");
        assert!(outcome.expectations() > 0);
    }
}
