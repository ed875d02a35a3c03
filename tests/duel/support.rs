//! A fight on the starter content, with a log that is read by name.

use std::ops::{Deref, DerefMut};

use hecs_gas::arena::{Arena, ArenaBuilder};
use hecs_gas::glam::Vec2;
use hecs_gas::hecs::Entity;
use hecs_gas::log::{Narrator, Record};
use hecs_gas::{Combat, Content, Hit, Pose, Refusal, Simulation, Time};

pub struct Bout {
    sim: Simulation<Arena>,
    narrator: Narrator,
    pub log: Vec<Record>,
}

impl Deref for Bout {
    type Target = Simulation<Arena>;

    fn deref(&self) -> &Self::Target {
        &self.sim
    }
}

impl DerefMut for Bout {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.sim
    }
}

impl Bout {
    pub fn open() -> Self {
        Self::new(1, Arena::builder())
    }

    pub fn new(seed: u64, arena: ArenaBuilder) -> Self {
        let combat = Combat::builder(Content::starter()).seed(seed).build();
        let sim = Simulation::new(combat, arena.build().unwrap());
        Self {
            sim,
            narrator: Narrator::new(Content::starter()),
            log: Vec::new(),
        }
    }

    /// It faces +X.
    pub fn add(&mut self, name: &str, template: &str, [x, y]: [f32; 2]) -> Entity {
        let entity = self.spawn(template, Pose::at([x, y, 0.0])).unwrap();
        self.narrator.set_name(entity, name);
        entity
    }

    /// The boss at the origin, and a hero who stands still.
    pub fn pair(&mut self, hero_at: [f32; 2]) -> (Entity, Entity) {
        (
            self.add("boss", "boss", [0.0, 0.0]),
            self.add("hero", "hero", hero_at),
        )
    }

    /// The same, with a boss that does only what it is told.
    pub fn tame_pair(&mut self, hero_at: [f32; 2]) -> (Entity, Entity) {
        let (boss, hero) = self.pair(hero_at);
        self.edit().stop_tree(boss).unwrap();
        (boss, hero)
    }

    pub fn run(&mut self, seconds: f64) {
        let end = self.combat.now() + Time::from_secs(seconds);
        while self.combat.now() < end {
            let length = self.combat.step_length().min(end - self.combat.now());
            self.step_by(length);
        }
        let events = self.sim.combat.drain_events();
        self.log
            .extend(events.map(|event| self.narrator.narrate(&event)));
        assert_eq!(self.events("fault").next(), None);
    }

    pub fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        while !is_done(self) {
            assert!(self.seconds() < 3600.0, "it never happened");
            self.run(0.01);
        }
    }

    pub fn seconds(&self) -> f64 {
        self.combat.now().as_secs()
    }

    pub fn tap(&mut self, actor: Entity, input: &str) {
        let input = self.content().input(input).unwrap();
        self.combat.press(actor, input);
        self.combat.release(actor, input);
    }

    pub fn activate(
        &mut self,
        actor: Entity,
        ability: &str,
        target: Entity,
    ) -> Result<(), Refusal> {
        let ability = self.content().ability(ability).unwrap();
        self.edit().activate_on(actor, ability, target).map(drop)
    }

    pub fn damage(&mut self, victim: Entity, amount: f64) {
        self.edit().hit(victim, &Hit::damage(amount)).unwrap();
    }

    pub fn put(&mut self, actor: Entity, [x, y]: [f32; 2]) {
        self.edit().teleport(actor, [x, y, 0.0]).unwrap();
    }

    pub fn set(&mut self, actor: Entity, attribute: &str, base: f64) {
        let attribute = self.content().attribute(attribute).unwrap();
        self.edit().set_base(actor, attribute, base).unwrap();
    }

    pub fn get(&self, actor: Entity, attribute: &str) -> f64 {
        self.view()
            .attribute(actor, self.content().attribute(attribute).unwrap())
            .unwrap()
    }

    pub fn place(&self, entity: Entity) -> Vec2 {
        self.view().pose(entity).unwrap().position.truncate()
    }

    pub fn is_running(&self, actor: Entity, ability: &str) -> bool {
        self.view()
            .is_running(actor, self.content().ability(ability).unwrap())
    }

    pub fn is_in(&self, actor: Entity, node: &str) -> bool {
        self.view().tree_path(actor).any(|name| name == node)
    }

    pub fn events<'a>(&'a self, event: &'a str) -> impl Iterator<Item = &'a Record> {
        self.log
            .iter()
            .filter(move |record| record.event() == event)
    }

    /// When each such event happened whose `field` is `value`.
    pub fn times(&self, event: &str, field: &str, value: &str) -> Vec<f64> {
        let matching = self
            .events(event)
            .filter(|record| record.text(field) == Some(value));
        matching.map(|record| record.time().as_secs()).collect()
    }

    pub fn uses(&self, ability: &str) -> Vec<f64> {
        self.times("ability_activated", "ability", ability)
    }

    /// What each hit on somebody dealt.
    pub fn wounds(&self, name: &str) -> Vec<f64> {
        let hits = self.events("hit").filter(|hit| hit.actor() == Some(name));
        hits.filter_map(|hit| hit.number("dealt")).collect()
    }
}

#[track_caller]
pub fn assert_near(found: impl Into<f64>, wanted: f64, within: f64) {
    let found = found.into();
    assert!(
        (found - wanted).abs() <= within,
        "{found} is not within {within} of {wanted}"
    );
}
