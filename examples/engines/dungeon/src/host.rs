//! The server's side of the game, over any transport. It seats players and keeps their characters.

use std::collections::BTreeMap;

use hecs_gas::hecs::Entity;
use hecs_gas::level::Level;
use hecs_gas::net::{ClientId, Notice, Server};
use hecs_gas::{EventKind, Simulation, Spawn, TagId, TemplateId, Time};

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
                Notice::Message { client, bytes, .. } => self.learn(client, &bytes),
                _ => {}
            }
        }
        let Simulation {
            combat,
            world,
            scene,
            ..
        } = &mut self.sim;
        self.server.step(combat, world, scene);
        for event in combat.drain_events() {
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
        let record =
            self.sim
                .combat
                .export_readable(&self.sim.world, &self.sim.scene, seat.hero)?;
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
        if self
            .seats
            .values()
            .any(|seat| seat.guest.name.eq_ignore_ascii_case(&guest.name))
        {
            return Err(format!("{} is already playing", guest.name).into());
        }
        let place = level::entrance(self.seats.len());
        let hero = match self.characters.read(&guest.name)? {
            Some(record) => {
                let Simulation {
                    combat,
                    world,
                    scene,
                    ..
                } = &mut self.sim;
                let imported = combat.import_readable(world, scene, &record, place)?;
                for loss in &imported.ended {
                    eprintln!("{}: {loss}", guest.name);
                }
                if !imported.ended.is_empty() {
                    // A later patch may have a place for it again.
                    let hash = record.content.as_deref().unwrap_or("old");
                    let hash: String = hash.chars().filter(char::is_ascii_alphanumeric).collect();
                    self.characters
                        .write(&format!("{}-{hash}", guest.name), &record)?;
                }
                imported.entity
            }
            None => self.sim.edit().spawn(&Spawn::new(guest.class).at(place))?,
        };
        self.sim.world.insert_one(hero, Name(guest.name.clone()))?;
        self.sim.edit().send(hero, self.book.begin)?;
        if self.director.is_none() {
            // Monsters take the director's level, so the first hero sets the difficulty.
            let level = self.sim.view().level(hero).unwrap_or(1.0);
            self.director = Some(
                self.sim
                    .edit()
                    .spawn(&Spawn::new(self.book.director).level(level))?,
            );
        }
        Ok(hero)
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

    /// A client's only message is the name of a talent. Content decides whether it may have that.
    fn learn(&mut self, client: ClientId, message: &[u8]) {
        let is_named = |talent: &&_| self.book.content.name(**talent).as_bytes() == message;
        let talent: Option<&hecs_gas::EffectId> = self.book.talents.iter().find(is_named);
        if let (Some(&talent), Some(seat)) = (talent, self.seats.get(&client)) {
            _ = self.sim.edit().apply(seat.hero, talent);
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

#[cfg(test)]
mod tests {
    use hecs_gas::{Content, Registry, Sources};

    use super::*;

    /// The content with a class, a talent and both items renamed.
    fn patched() -> Book {
        let mut sources = Sources::new();
        for (name, text) in book::FILES {
            let text = text
                .replace(r#""knight": ("#, r#""paladin": (renamed_from: "knight","#)
                .replace(
                    r#""toughness": ("#,
                    r#""grit": (renamed_from: "toughness","#,
                )
                .replace(r#""weapon": ("#, r#""blade": (renamed_from: "weapon","#)
                .replace(r#""mail": ("#, r#""plate": (renamed_from: "mail","#)
                .replace(r#""base": "weapon""#, r#""base": "blade""#)
                .replace(r#""base": "mail""#, r#""base": "plate""#);
            sources = sources.with(name, text);
        }
        Book::new(Content::from_sources(&sources, &Registry::default()).unwrap()).unwrap()
    }

    #[test]
    fn a_character_keeps_its_level_talents_and_gear_across_a_renaming_patch() -> Result {
        let folder = std::env::temp_dir().join(format!("dungeon-test-{}", std::process::id()));
        let (level, client) = (level::build()?, ClientId(1));
        let seat = |book: &Book, class: &str| -> Result<(Host, Entity)> {
            let mut host = Host::new(
                book,
                level.clone(),
                Characters(Some(folder.clone())),
                [0; 32],
            );
            host.admit(client, Guest::new(book, "Ada", class)?);
            let hero = host.seats[&client].hero;
            Ok((host, hero))
        };
        let numbers = |host: &Host, hero| {
            let names = [
                "max_health",
                "power",
                "armor",
                "crit",
                "speed",
                "talent_points",
            ];
            names.map(|name| {
                host.sim
                    .view()
                    .attribute(hero, host.book.content.attribute(name).unwrap())
            })
        };

        let launch = Book::load(None)?;
        assert_eq!(launch.content.warnings(), []);
        let (mut before, hero) = seat(&launch, "knight")?;
        before.sim.edit().set_level(hero, 3.0)?;
        // There are two points, and only talents may be asked for.
        for wish in ["looting", "storm", "toughness", "toughness", "toughness"] {
            before.learn(client, wish.as_bytes());
        }
        assert_eq!(
            before.sim.view().attribute(hero, launch.talent_points),
            Some(0.0)
        );
        let unequipped = before.sim.view().effects(hero).count();
        for _ in 0..12 {
            before
                .sim
                .edit()
                .apply(hero, launch.content.effect("looting")?)?;
        }
        assert_eq!(before.sim.view().effects(hero).count(), unequipped + 6);
        before.save()?;

        let patch = patched();
        let (after, returned) = seat(&patch, "mage")?;
        std::fs::remove_dir_all(&folder)?;
        let view = after.sim.view();
        assert_eq!(
            patch.content.name(view.template(returned).unwrap()),
            "paladin"
        );
        assert_eq!(view.stacks(returned, patch.content.effect("grit")?), 2);
        assert_eq!(view.stacks(returned, patch.content.effect("blade")?), 1);
        assert_eq!(numbers(&after, returned), numbers(&before, hero));
        Ok(())
    }
}
