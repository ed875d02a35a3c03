//! A player's side of the game: its client, and what it can tell from its `View`.

use std::time::Duration;

use hecs_gas::hecs::{Entity, World};
use hecs_gas::level::Level;
use hecs_gas::net::{Client, Shown, Status};
use hecs_gas::{AbilityId, EffectId, EffectSpec, Event, InputId, TagId, Vec3, View};

use crate::Result;
use crate::book::{self, Book};
use crate::bot::Bot;

pub struct Player {
    pub client: Client,
    pub world: World,
    pub level: Level,
    /// Plays in place of a person.
    pub bot: Option<Bot>,
    /// What was new in the last frame.
    pub events: Vec<Event>,
}

impl Player {
    pub fn new(book: &Book, level: Level, is_bot: bool) -> Self {
        Self {
            client: Client::new(book.fight(), book::settings()),
            world: World::new(),
            level,
            bot: is_bot.then(Bot::default),
            events: Vec::new(),
        }
    }

    pub fn advance(&mut self, book: &Book, now: Duration) -> Result {
        if let Status::Ended(why) = self.client.status() {
            return Err(why.clone().into());
        }
        self.client.advance_choosing(
            &mut self.world,
            &mut self.level,
            now,
            |client, world, scene| {
                if let Some(bot) = &mut self.bot {
                    bot.play(book, client, world, scene);
                }
            },
        );
        let new = self.client.drain_events().filter(Shown::is_new);
        self.events = new.map(|shown| shown.event().clone()).collect();
        Ok(())
    }

    /// Nothing until the server has given the player a hero.
    pub fn sight<'a>(&'a self, book: &'a Book) -> Option<Sight<'a>> {
        Sight::new(
            book,
            self.client.view(&self.world, &self.level),
            self.client.actor()?,
        )
    }
}

/// The fight as one hero sees it. Bots and the window both read this.
pub struct Sight<'a> {
    pub book: &'a Book,
    pub view: View<'a>,
    pub me: Entity,
    pub here: Vec3,
    /// With `me` among them.
    pub party: Vec<Entity>,
    pub foes: Vec<Entity>,
    /// Projectiles and zones.
    pub things: Vec<Entity>,
    pub stage: Option<TagId>,
}

impl<'a> Sight<'a> {
    pub fn new(book: &'a Book, view: View<'a>, me: Entity) -> Option<Self> {
        let here = view.pose(me)?.position;
        let (mut party, mut foes, mut things, mut stage) = (vec![], vec![], vec![], None);
        for entity in view.entities() {
            let Some(template) = view.template(entity) else {
                continue;
            };
            if template == book.director {
                stage = book
                    .stages
                    .iter()
                    .copied()
                    .find(|&it| view.has_tag(entity, it));
            } else if !book.content.is_actor(template) {
                things.push(entity);
            } else if view.has_tag(entity, book.hero) {
                party.push(entity);
            } else if view.is_alive(entity) {
                foes.push(entity);
            }
        }
        Some(Self {
            book,
            view,
            me,
            here,
            party,
            foes,
            things,
            stage,
        })
    }

    pub fn position(&self, entity: Entity) -> Vec3 {
        self.view.pose(entity).unwrap_or_default().position
    }

    pub fn nearest(&self, among: impl IntoIterator<Item = Entity>, to: Vec3) -> Option<Entity> {
        let distances = among
            .into_iter()
            .map(|it| (it, self.position(it).distance_squared(to)));
        Some(distances.min_by(|a, b| a.1.total_cmp(&b.1))?.0)
    }

    /// From 0 to 1.
    pub fn health(&self, actor: Entity) -> f32 {
        let read = |attribute| self.view.attribute(actor, attribute).unwrap_or(1.0);
        (read(self.book.health) / read(self.book.max_health)) as f32
    }

    pub fn is_downed(&self, hero: Entity) -> bool {
        self.view.has_tag(hero, self.book.downed)
    }

    pub fn ability_on(&self, input: InputId) -> Option<AbilityId> {
        Some(
            self.view
                .grants(self.me)
                .find(|grant| grant.input == Some(input))?
                .ability,
        )
    }

    pub fn talent_points(&self) -> f64 {
        self.view
            .attribute(self.me, self.book.talent_points)
            .unwrap_or_default()
    }

    /// Those of this hero's class, and those of none.
    pub fn talents(&self) -> Vec<EffectId> {
        let content = &self.book.content;
        let is_foreign = |&tag: &TagId| {
            content.tag_is_a(tag, self.book.class) && !self.view.has_tag(self.me, tag)
        };
        let is_open = |&talent: &EffectId| !content.effect_tags(talent).iter().any(is_foreign);
        self.book.talents.iter().copied().filter(is_open).collect()
    }

    /// A preview runs the talent's own conditions, so none is repeated here.
    pub fn can_learn(&self, talent: EffectId) -> bool {
        let preview = self
            .view
            .preview_effects(self.me, &[], &[EffectSpec::new(talent)]);
        preview.is_ok_and(|preview| preview.added(0).is_some())
    }
}

/// Asks the server for a point in a talent.
pub fn learn(client: &mut Client, book: &Book, talent: EffectId) {
    // It fails only when asking too often, or once the connection has ended.
    _ = client.send(book.content.name(talent).as_bytes());
}
