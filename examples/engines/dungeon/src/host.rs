//! The server's side of the game, over any transport. It seats players and keeps their characters.

use std::collections::BTreeMap;

use hecs_gas::hecs::Entity;
use hecs_gas::level::Level;
use hecs_gas::net::{ClientId, Notice, Server};
use hecs_gas::persist::ExportedActor;
use hecs_gas::{EventKind, Simulation, Spawn, TagId, TemplateId, Time, Vec3};

use crate::book::{self, Book, Name};
use crate::characters::{self, Characters};
use crate::{Result, level};

pub const SEATS: usize = 4;
const BETWEEN_RUNS: Time = Time::from_millis(12_000);

/// Who a client says that it is.
pub struct Guest {
    name: String,
    class: TemplateId,
}

impl Guest {
    pub fn new(book: &Book, name: &str, class: &str) -> Result<Self> {
        characters::check_name(name)?;
        Ok(Self {
            name: name.to_owned(),
            class: book.find_class(class)?,
        })
    }
}

struct Seat {
    guest: Guest,
    hero: Entity,
}

pub struct Host {
    pub server: Server,
    pub sim: Simulation<Level>,
    /// Those who have been let in, and have not yet joined.
    pub expected: BTreeMap<ClientId, Guest>,
    pub faults: u64,
    book: Book,
    characters: Characters,
    seats: BTreeMap<ClientId, Seat>,
    director: Option<Entity>,
    stage: Option<TagId>,
    stage_began: Time,
}

impl Host {
    pub fn new(book: &Book, level: Level, characters: Characters, secret: [u8; 32]) -> Self {
        let sim = Simulation::new(book.fight().build(), level);
        Self {
            server: Server::new(&sim.combat, book::settings(), secret),
            sim,
            expected: BTreeMap::new(),
            faults: 0,
            book: book.clone(),
            characters,
            seats: BTreeMap::new(),
            director: None,
            stage: None,
            stage_began: Time::default(),
        }
    }

    pub fn stage(&self) -> Option<TagId> {
        self.stage
    }

    pub fn hero(&self, client: ClientId) -> Option<Entity> {
        Some(self.seats.get(&client)?.hero)
    }

    pub fn is_over(&self) -> bool {
        self.stage == Some(self.book.won) || self.stage == Some(self.book.lost)
    }

    pub fn step(&mut self) -> Result {
        for notice in self.server.drain_notices() {
            match notice {
                Notice::Joined { client, .. } => {
                    if let Some(guest) = self.expected.remove(&client) {
                        self.admit(client, guest);
                    }
                }
                Notice::Refused { client, .. } => _ = self.expected.remove(&client),
                Notice::Left { client, .. } => self.unseat(client)?,
                Notice::Message { client, bytes, .. } => self.choose(client, &bytes),
                _ => {}
            }
        }
        let sim = &mut self.sim;
        self.server
            .step(&mut sim.combat, &mut sim.world, &mut sim.scene);
        for event in sim.combat.drain_events() {
            if let EventKind::Fault(fault) = event.kind {
                eprintln!("fault at {}: {fault}", event.time);
                self.faults += 1;
            }
        }
        self.follow_run()
    }

    /// Writes every character down.
    pub fn save(&self) -> Result {
        self.seats
            .values()
            .try_for_each(|seat| self.save_seat(seat))
    }

    fn save_seat(&self, seat: &Seat) -> Result {
        let sim = &self.sim;
        let record = (sim.combat).export_readable(&sim.world, &sim.scene, seat.hero)?;
        self.characters.write(&seat.guest.name, &record)
    }

    fn admit(&mut self, client: ClientId, guest: Guest) {
        // Either call fails only for a client that has left again.
        match self.bring_in(&guest) {
            Ok(hero) => {
                _ = self.server.control(client, hero);
                self.seats.insert(client, Seat { guest, hero });
            }
            Err(why) => _ = self.server.remove(client, &why.to_string()),
        }
    }

    fn bring_in(&mut self, guest: &Guest) -> Result<Entity> {
        if self.seats.len() == SEATS {
            return Err("the party is full".into());
        }
        let is_namesake = |seat: &Seat| seat.guest.name.eq_ignore_ascii_case(&guest.name);
        if self.seats.values().any(is_namesake) {
            return Err(format!("{} is already playing", guest.name).into());
        }
        let place = level::entrance(self.seats.len());
        let hero = match self.characters.read(&guest.name)? {
            Some(record) => self.bring_back(&guest.name, &record, place)?,
            None => self.sim.edit().spawn(&Spawn::new(guest.class).at(place))?,
        };
        self.sim.world.insert_one(hero, Name(guest.name.clone()))?;
        self.sim.edit().send(hero, self.book.begin)?;
        if self.director.is_none() {
            self.director = Some(self.sim.edit().spawn(&Spawn::new(self.book.director))?);
        }
        Ok(hero)
    }

    fn bring_back(&mut self, name: &str, record: &ExportedActor, place: Vec3) -> Result<Entity> {
        let sim = &mut self.sim;
        let imported =
            (sim.combat).import_readable(&mut sim.world, &mut sim.scene, record, place)?;
        for loss in &imported.ended {
            eprintln!("{name}: {loss}");
        }
        if !imported.ended.is_empty() {
            // A later patch may have a place for it again.
            self.characters.keep_copy(name, record)?;
        }
        Ok(imported.entity)
    }

    fn unseat(&mut self, client: ClientId) -> Result {
        if let Some(seat) = self.seats.remove(&client) {
            self.save_seat(&seat)?;
            self.sim.edit().despawn(seat.hero)?;
            if self.seats.is_empty() {
                self.start_again()?;
            }
        }
        Ok(())
    }

    /// A client's only message is the name of a choice. Content decides whether it may have that.
    fn choose(&mut self, client: ClientId, message: &[u8]) {
        let Book {
            content, choices, ..
        } = &self.book;
        let mut choices = choices.iter().copied();
        let choice = choices.find(|&choice| content.name(choice).as_bytes() == message);
        if let (Some(choice), Some(hero)) = (choice, self.hero(client)) {
            _ = self.sim.edit().apply(hero, choice);
        }
    }

    fn follow_run(&mut self) -> Result {
        let (view, now) = (self.sim.view(), self.sim.combat.now());
        let is_held = |&stage: &TagId| self.director.is_some_and(|it| view.has_tag(it, stage));
        let stage = self.book.stages.iter().copied().find(is_held);
        drop(view);
        if stage != self.stage {
            (self.stage, self.stage_began) = (stage, now);
            self.save()?;
        }
        if self.is_over() && now >= self.stage_began + BETWEEN_RUNS {
            self.start_again()?;
        }
        Ok(())
    }

    fn start_again(&mut self) -> Result {
        self.save()?;
        self.director = None;
        for entity in self.sim.view().entities() {
            // It fails only for what has already gone with its owner.
            _ = self.sim.edit().despawn(entity);
        }
        for (client, seat) in std::mem::take(&mut self.seats) {
            self.admit(client, seat.guest);
        }
        Ok(())
    }
}
