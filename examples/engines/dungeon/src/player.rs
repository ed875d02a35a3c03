//! A player's side of the game: its client, with the world and the level that it plays in.

use std::time::Duration;

use hecs_gas::hecs::World;
use hecs_gas::level::Level;
use hecs_gas::net::{Client, ClientEvent, Status};
use hecs_gas::{EffectId, Event};

use crate::Result;
use crate::book::{self, Book};
use crate::bot::Bot;
use crate::sight::Sight;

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
        let (world, level) = (&mut self.world, &mut self.level);
        match &mut self.bot {
            Some(bot) => self
                .client
                .advance_choosing(world, level, now, |client, world, scene| {
                    bot.play(book, client, world, scene);
                }),
            None => self.client.advance(world, level, now),
        };
        let new = self.client.drain_events().filter(ClientEvent::is_new);
        self.events = new.map(|shown| shown.event().clone()).collect();
        Ok(())
    }

    /// Nothing until the server has given the player a hero.
    pub fn sight<'a>(&'a self, book: &'a Book) -> Option<Sight<'a>> {
        let view = self.client.view(&self.world, &self.level);
        Sight::new(book, view, self.client.actor()?)
    }
}

/// Asks the server for a talent, or answers an offer of loot.
pub fn choose(client: &mut Client, book: &Book, choice: EffectId) {
    // It fails only when asking too often, or once the connection has ended.
    _ = client.send(book.content.name(choice).as_bytes());
}
