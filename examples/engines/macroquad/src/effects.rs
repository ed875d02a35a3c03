//! Cues and hits, as short-lived entities of the game's own.

use std::collections::HashMap;

use hecs::{Entity, World};
use hecs_gas::{Content, HitReport, TagId};
use macroquad::prelude::*;

use crate::Result;
use crate::game::Sprite;

/// The component on anything that fades and goes.
pub struct Fading {
    pub at: Vec2,
    pub color: Color,
    age: f32,
    seconds: f32,
}

impl Fading {
    fn new(at: Vec2, color: Color, seconds: f32) -> Self {
        Self {
            at,
            color,
            age: 0.0,
            seconds,
        }
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        self.age / self.seconds
    }

    pub fn faded(&self) -> Color {
        self.color.with_alpha(1.0 - self.progress().powi(2))
    }
}

#[derive(Clone, Copy)]
pub enum Look {
    Slash,
    Burst,
    Ripples,
}

/// The component on a cue that is playing.
pub struct Flourish {
    pub look: Look,
    pub facing: Vec2,
    pub magnitude: f32,
}

/// The component on rising text.
pub struct Label(pub String);

/// How each cue or gameplay event looks, in what colour, and for how many seconds.
pub struct Cues(HashMap<TagId, (Look, Color, f32)>);

impl Cues {
    pub fn new(content: &Content) -> Result<Self> {
        let cues = [
            (
                "Event.Character.Action.AttackHitCheck",
                (Look::Slash, WHITE, 0.25),
            ),
            ("Cue.Duel.Meteor", (Look::Burst, GOLD, 0.7)),
            ("Cue.Duel.Explosion", (Look::Burst, ORANGE, 0.6)),
            ("Cue.Duel.Launch", (Look::Burst, BEIGE, 0.3)),
            ("Cue.Duel.Roar", (Look::Ripples, RED, 1.2)),
        ];
        let found = cues.map(|(name, style)| Ok((content.tag(name)?, style)));
        found.into_iter().collect::<Result<_>>().map(Self)
    }

    pub fn effect(
        &self,
        cue: TagId,
        at: Vec2,
        facing: Vec2,
        magnitude: f32,
    ) -> Option<(Fading, Flourish)> {
        let &(look, color, seconds) = self.0.get(&cue)?;
        Some((
            Fading::new(at, color, seconds),
            Flourish {
                look,
                facing,
                magnitude,
            },
        ))
    }
}

pub fn number(hit: &HitReport, at: Vec2) -> (Fading, Label) {
    let (text, color) = match hit.cancelled {
        true => ("dodged".to_owned(), SKYBLUE),
        false => (format!("{:.0}", hit.dealt), YELLOW),
    };
    (Fading::new(at, color, 0.9), Label(text))
}

pub fn age(world: &mut World, seconds: f32) {
    for sprite in world.query_mut::<&mut Sprite>() {
        sprite.flash = (sprite.flash - seconds).max(0.0);
    }
    let mut over = Vec::new();
    for (entity, fading) in world.query_mut::<(Entity, &mut Fading)>() {
        fading.age += seconds;
        over.extend((fading.progress() >= 1.0).then_some(entity));
    }
    for entity in over {
        _ = world.despawn(entity);
    }
}
