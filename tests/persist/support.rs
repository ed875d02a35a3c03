//! Fights to put through their paces, and a game that meddles with them.

use hecs_gas::arena::Arena;
use hecs_gas::hecs::{Entity, World};
use hecs_gas::persist::ComponentTypes;
use hecs_gas::*;
use rand::RngExt;
use rand_pcg::Pcg32;

pub type Sim = Simulation<Arena>;

/// The casts of the reference scenes.
pub const SCENES: [&[(&str, [f32; 2])]; 4] = [
    &[("hero.auto", [-3.0, 0.0]), ("boss", [3.0, 0.0])],
    &[
        ("sentry_player_auto", [-8.0, 0.0]),
        ("sentry", [2.0, 4.0]),
        ("sentry_hound", [-12.0, 2.0]),
    ],
    &[
        ("patrol_player_auto", [-4.0, 0.0]),
        ("patrol_guard", [2.0, 4.0]),
        ("patrol_guard", [2.0, -4.0]),
    ],
    &[
        ("spawner_player_auto", [0.0, 0.0]),
        ("spawner_director", [0.0, 0.0]),
    ],
];

pub fn empty(content: Content, seed: u64) -> Sim {
    let arena = Arena::builder()
        .size(36.0, 30.0)
        .pillar([4.5, 3.0], 0.8)
        .wall([-6.0, -6.0], [-6.0, -2.0], 0.5);
    Simulation::new(
        Combat::builder(content).seed(seed).build(),
        arena.build().unwrap(),
    )
}

pub fn scene(cast: &[(&str, [f32; 2])], seed: u64) -> Sim {
    let mut sim = empty(Content::starter(), seed);
    for &(name, [x, y]) in cast {
        sim.spawn(name, [x, y, 0.0]).unwrap();
    }
    sim
}

pub fn run<S: Scene>(sim: &mut Simulation<S>, steps: u32) -> Vec<Event> {
    (0..steps).for_each(|_| sim.step());
    sim.combat.drain_events().collect()
}

/// A new world and a new fight in the same level.
pub fn fresh<S: Scene + Clone>(like: &Simulation<S>) -> Simulation<S> {
    let (mut scene, mut world) = (like.scene.clone(), World::new());
    like.view()
        .entities()
        .into_iter()
        .for_each(|entity| scene.remove_body(&mut world, entity));
    let rate = (1.0 / like.combat.step_length().as_secs()).round() as u32;
    Simulation::new(
        Combat::builder(like.content().clone())
            .seed(999)
            .rate(rate)
            .build(),
        scene,
    )
}

#[track_caller]
pub fn assert_same<S: Scene>(here: &Simulation<S>, there: &Simulation<S>, when: &str) {
    if here.checksum() != there.checksum() {
        panic!(
            "{when}, at {}: {}",
            here.combat.now(),
            here.view().first_difference(&there.view()).unwrap()
        );
    }
}

/// The components must show what the view does, and be on nothing else.
#[track_caller]
pub fn assert_published<S: Scene>(sim: &Simulation<S>) {
    let view = sim.view();
    assert_eq!(
        sim.world.query::<&Combatant>().iter().len(),
        view.entities().len()
    );
    for entity in view.entities() {
        assert_eq!(
            Some(sim.world.get::<&Combatant>(entity).unwrap().template()),
            view.template(entity)
        );
        assert_eq!(
            Some(&*sim.world.get::<&Tags>(entity).unwrap()),
            view.tags(entity)
        );
        let Ok(attributes) = sim.world.get::<&Attributes>(entity) else {
            continue;
        };
        for attribute in sim.content().ids::<AttributeId>() {
            assert_eq!(
                Some(attributes.get(attribute)),
                view.attribute(entity, attribute)
            );
        }
        let granted: Vec<_> = view.grants(entity).map(|grant| grant.ability).collect();
        assert_eq!(
            sim.world.get::<&Abilities>(entity).unwrap().granted(),
            granted
        );
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scenery(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub struct Highlight;

pub fn own_types() -> ComponentTypes {
    ComponentTypes::new().with::<Scenery>().with::<Highlight>()
}

/// Spawns and despawns entities of the game's own, and moves the fight's between archetypes.
pub fn meddle(world: &mut World, rng: &mut Pcg32) {
    let scenery: Vec<Entity> = world
        .query_mut::<Entity>()
        .with::<&Scenery>()
        .into_iter()
        .collect();
    let anybody: Vec<Entity> = world.query_mut::<Entity>().into_iter().collect();
    let (choice, number) = (rng.random_range(0..6u32), rng.random::<u32>());
    let pick = |list: &[Entity]| {
        list.get(number as usize % list.len().max(1))
            .copied()
            .unwrap_or(Entity::DANGLING)
    };
    match choice {
        0 => _ = world.spawn((Scenery(number),)),
        1 => _ = world.despawn(pick(&scenery)),
        2 => _ = world.insert_one(pick(&anybody), Highlight),
        3 => _ = world.remove_one::<Highlight>(pick(&anybody)),
        _ => {}
    }
}

/// Content for one rule. `body` has the sections but `tags`, `inputs` and `attributes`.
pub fn text(body: &str) -> String {
    format!(
        r#"(tags: ["A", "B", "C"], inputs: ["fire", "jump"], vital: "health",
        attributes: {{ "max_health": 100, "health": (pool: true, max: "max_health"), "armor": 0 }},
        {body})"#
    )
}

#[track_caller]
pub fn load(text: &str) -> Content {
    Content::from_ron(text).unwrap_or_else(|error| panic!("{error}"))
}

/// A fight of one actor, `me`.
pub struct Solo {
    pub sim: Sim,
    pub me: Entity,
    pub text: String,
}

impl Solo {
    #[track_caller]
    pub fn new(body: &str) -> Self {
        let text = text(body);
        let mut sim = empty(load(&text), 1);
        let me = sim.spawn("me", Pose::default()).unwrap();
        Self { sim, me, text }
    }

    pub fn id<I: Definition>(&self, name: &str) -> I {
        self.sim.content().find(name).unwrap()
    }

    pub fn cast(&mut self, ability: &str) -> &mut Self {
        let ability = self.id(ability);
        self.sim.edit().activate(self.me, ability).unwrap();
        self
    }

    pub fn wait(&mut self, seconds: f64) -> Vec<Event> {
        run(&mut self.sim, (seconds * 60.0).round() as u32)
    }

    pub fn get(&self, attribute: &str) -> f64 {
        self.sim
            .view()
            .attribute(self.me, self.id(attribute))
            .unwrap()
    }

    pub fn has(&self, tag: &str) -> bool {
        self.sim.view().has_tag(self.me, self.id(tag))
    }

    pub fn census(&self) -> Census {
        self.sim.view().census()
    }
}

/// Makes the integrity check pass again.
pub fn reseal(bytes: &mut [u8]) {
    let (body, check) = bytes.split_last_chunk_mut::<8>().unwrap();
    let fnv = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3);
    *check = body.iter().fold(0xCBF2_9CE4_8422_2325, fnv).to_le_bytes();
}
