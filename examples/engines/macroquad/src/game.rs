//! The game's own world and components, with a fight in it.

use std::time::Duration;

use hecs::{CommandBuffer, Entity, World};
use hecs_gas::arena::Arena;
use hecs_gas::{
    AbilityId, AttributeId, Combat, Content, EventKind, InputId, Pose, Spawn, TagId, View,
};
use macroquad::prelude::*;

use crate::{Result, effects};

/// In metres, which are the content's unit.
pub const ARENA: Vec2 = vec2(20.0, 13.0);
pub const PILLARS: [Vec2; 4] = [
    vec2(-4.5, 3.0),
    vec2(4.5, 3.0),
    vec2(-4.5, -3.0),
    vec2(4.5, -3.0),
];
pub const PILLAR_RADIUS: f32 = 0.8;
const FLASH_SECONDS: f32 = 0.08;

/// A point of the game's, for the crate. The two use different versions of glam.
pub fn to_fight(point: Vec2) -> [f32; 3] {
    [point.x, point.y, 0.0]
}

/// A point of the crate's, for the game.
pub fn from_fight(point: hecs_gas::Vec3) -> Vec2 {
    vec2(point.x, point.y)
}

/// The game's component on a fighter.
pub struct Sprite {
    pub name: &'static str,
    pub color: Color,
    /// Seconds for which it still shows a hit.
    pub flash: f32,
}

/// What the game knows by name, looked up once.
pub struct Ids {
    pub attack: InputId,
    pub dodge: InputId,
    pub spell: InputId,
    pub health: AttributeId,
    pub max_health: AttributeId,
    pub stamina: AttributeId,
    pub meteor: AbilityId,
    pub about_to_strike: TagId,
    pub invulnerable: TagId,
    pub enraged: TagId,
}

impl Ids {
    fn new(content: &Content) -> Result<Self> {
        Ok(Self {
            attack: content.input("attack")?,
            dodge: content.input("dodge")?,
            spell: content.input("spell")?,
            health: content.attribute("health")?,
            max_health: content.attribute("max_health")?,
            stamina: content.attribute("stamina")?,
            meteor: content.ability("hero.meteor")?,
            about_to_strike: content.tag("State.AboutToStrike")?,
            invulnerable: content.tag("State.Invulnerable")?,
            enraged: content.tag("State.Enraged")?,
        })
    }
}

pub struct Game {
    /// Holds the fighters, what they throw, and the game's own effects.
    pub world: World,
    pub combat: Combat,
    pub ids: Ids,
    pub hero: Entity,
    pub boss: Entity,
    pub cues_played: u32,
    scene: Arena,
    cues: effects::Cues,
}

impl Game {
    /// A new fight, in which the hero is the actor called `hero`.
    pub fn new(hero: &str, seed: u64) -> Result<Self> {
        let content = Content::starter();
        let mut level = Arena::builder().size(ARENA.x, ARENA.y).agent_radius(0.8);
        for pillar in PILLARS {
            level = level.pillar(pillar.to_array(), PILLAR_RADIUS);
        }
        let (mut world, mut scene) = (World::new(), level.build()?);
        let mut combat = Combat::builder(content.clone()).seed(seed).build();

        let mut enter = |actor, name, color, at: Vec2| -> Result<Entity> {
            let entity = world.spawn((Sprite {
                name,
                color,
                flash: 0.0,
            },));
            let pose = Pose::at(to_fight(at)).facing(to_fight(-at));
            let spawn = Spawn::new(content.template(actor)?)
                .at(pose)
                .attach_to(entity);
            Ok(combat.edit(&mut world, &mut scene).spawn(&spawn)?)
        };
        Ok(Self {
            hero: enter(hero, "Hero", SKYBLUE, vec2(-8.5, 0.0))?,
            boss: enter("boss", "Boss", PURPLE, vec2(7.5, 0.0))?,
            ids: Ids::new(&content)?,
            cues: effects::Cues::new(&content)?,
            cues_played: 0,
            world,
            combat,
            scene,
        })
    }

    pub fn view(&self) -> View<'_> {
        self.combat.view(&self.world, &self.scene)
    }

    pub fn update(&mut self, elapsed: Duration) {
        effects::age(&mut self.world, elapsed.as_secs_f32());
        self.combat
            .advance(&mut self.world, &mut self.scene, elapsed);

        let (view, mut shown) = (self.view(), CommandBuffer::new());
        let mut cues_played = 0;
        for event in self.combat.events() {
            let pose = event.actor.and_then(|actor| view.pose(actor));
            let facing = pose.map_or(Vec2::X, |pose| from_fight(pose.facing));
            let mut play = |tag, at: Option<hecs_gas::Vec3>, magnitude: f64| {
                let at = from_fight(at.or(pose.map(|pose| pose.position))?);
                shown.spawn(self.cues.effect(tag, at, facing, magnitude as f32)?);
                Some(())
            };
            match (&event.kind, event.actor.zip(pose)) {
                (
                    &EventKind::Cue {
                        tag,
                        magnitude,
                        position,
                        ..
                    },
                    _,
                ) => {
                    cues_played += u32::from(play(tag, position, magnitude).is_some());
                }
                (EventKind::Gameplay(sent), _) => _ = play(sent.tag, None, sent.magnitude),
                (EventKind::Hit(hit), Some((victim, pose))) => {
                    // Numbers that come together are spread out, by the same amount in a replay.
                    let aside = Vec2::X * ((event.key.to_bits() % 5) as f32 - 2.0) * 0.35;
                    shown.spawn(effects::number(hit, from_fight(pose.position) + aside));
                    if let Ok(mut sprite) = self.world.get::<&mut Sprite>(victim)
                        && !hit.cancelled
                    {
                        sprite.flash = FLASH_SECONDS;
                    }
                }
                (EventKind::Fault(fault), _) => eprintln!("{}: {fault}", event.time),
                _ => {}
            }
        }
        self.cues_played += cues_played;
        self.combat.clear_events();
        shown.run_on(&mut self.world);
    }
}
