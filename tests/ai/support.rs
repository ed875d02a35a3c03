//! A fight in an arena, with a few shared definitions, and short ways to read what happened in it.

use hecs_gas::arena::Arena;
use hecs_gas::hecs::{Entity, World};
use hecs_gas::{
    Combat, Content, ContentError, Edit, Event, EventKind, Pose, Querier, QueryResult, Registry,
    Sources, Time, Value, Vec3, View,
};

const SHARED: &str = r#"(
    tags: ["Ability.Attack", "State.Hidden"],
    inputs: ["attack", "bow", "combo", "meteor", "spare"],
    attributes: { "health": (max: 100) },
    vital: "health",
    teams: { "heroes": (), "monsters": () },
    keys: { "flag": Bool, "count": Number, "enemy": Actor, "spot": Point, "crowd": Targets },
    abilities: {
        "attack": (tags: ["Ability.Attack"], input: "attack", steps: Wait(5)),
        "jab": (cooldown: 2, steps: Wait(0.5)),
        "instant": (),
        "never": (when: "health > 100"),
        "flinch": (cancels: ["Ability.Attack"]),
        "smite": (steps: Damage(7, "targets")),
        "perish": (steps: Damage(1000, "self")),
        "rise": (survives_death: true, steps: SetBase("health", 50)),
        "bow": (input: "bow", steps: [WaitRelease, SetKey("count", "held")]),
        "combo": (input: "combo", steps: [WaitPress, WaitPress]),
        "meteor": (input: "meteor", steps: [Aim(Ground(15)), Target(Radius(radius: 2, from: "targets")), Damage(40)]),
    },
    actors: {
        "dummy": (team: "heroes", radius: 0.4),
        "able": (
            team: "monsters", radius: 0.4, speed: 4, turn_rate: 360,
            abilities: ["attack", "jab", "instant", "never", "flinch", "smite", "perish", "rise", "bow", "combo", "meteor"],
        ),
    },
)"#;

/// Loads the fields of a content file beside the shared definitions.
pub fn load(body: &str, registry: &Registry) -> Result<Content, ContentError> {
    Content::from_sources(
        &Sources::new()
            .with("shared.ron", SHARED)
            .with("test.ron", format!("({body})")),
        registry,
    )
}

#[track_caller]
pub fn assert_near(point: Vec3, [x, y]: [f32; 2]) {
    assert!(
        point.distance(Vec3::new(x, y, 0.0)) < 0.01,
        "{point} is not at ({x}, {y})"
    );
}

fn milliseconds(time: Time) -> u64 {
    (time.as_secs() * 1000.0).round() as u64
}

pub struct Fight {
    pub combat: Combat,
    pub world: World,
    pub arena: Arena,
    pub events: Vec<Event>,
}

impl Fight {
    pub fn of(content: Content, rate: u32, seed: u64) -> Self {
        let mut combat = Combat::builder(content).rate(rate).seed(seed).build();
        combat.set_tree_tracing(true);
        Self {
            combat,
            world: World::new(),
            arena: Arena::builder().build().unwrap(),
            events: Vec::new(),
        }
    }

    pub fn new(body: &str) -> Self {
        Self::at_rate(body, 60)
    }

    pub fn at_rate(body: &str, rate: u32) -> Self {
        Self::of(
            load(body, &Registry::new()).unwrap_or_else(|error| panic!("{error}")),
            rate,
            1,
        )
    }

    pub fn extended(body: &str, registry: &Registry) -> Self {
        Self::of(
            load(body, registry).unwrap_or_else(|error| panic!("{error}")),
            60,
            1,
        )
    }

    pub fn in_arena(self, arena: Arena) -> Self {
        Self { arena, ..self }
    }

    /// Content with an `agent` that has every shared ability, and this tree.
    pub fn agent_with(root: &str) -> String {
        format!(
            r#"trees: {{ "main": {root} }}, actors: {{ "agent": (extends: "able", tree: "main") }}"#
        )
    }

    /// One agent at the origin.
    pub fn tree(root: &str) -> (Self, Entity) {
        Self::new(&Self::agent_with(root)).with("agent")
    }

    pub fn untraced(root: &str) -> (Self, Entity) {
        let mut fight = Self::new(&Self::agent_with(root));
        fight.combat.set_tree_tracing(false);
        fight.with("agent")
    }

    /// The query `q`, and someone at the origin to ask it.
    pub fn query(fields: &str) -> (Self, Entity) {
        let asker = r#"actors: { "asker": (extends: "able", senses: (sight: ())) }"#;
        Self::new(&format!(r#"queries: {{ "q": ({fields}) }}, {asker}"#)).with("asker")
    }

    pub fn with(mut self, actor: &str) -> (Self, Entity) {
        let actor = self.spawn(actor, [0.0, 0.0]);
        (self, actor)
    }

    pub fn edit(&mut self) -> Edit<'_> {
        self.combat.edit(&mut self.world, &mut self.arena)
    }

    pub fn view(&self) -> View<'_> {
        self.combat.view(&self.world, &self.arena)
    }

    fn collect_events(&mut self) {
        self.events.extend(self.combat.drain_events());
    }

    pub fn spawn(&mut self, name: &str, place: [f32; 2]) -> Entity {
        self.spawn_facing(name, place, Vec3::X)
    }

    pub fn spawn_facing(&mut self, name: &str, [x, y]: [f32; 2], facing: Vec3) -> Entity {
        let entity = self
            .combat
            .spawn(
                &mut self.world,
                &mut self.arena,
                name,
                Pose::at([x, y, 0.0]).facing(facing),
            )
            .unwrap();
        self.collect_events();
        entity
    }

    pub fn put(&mut self, entity: Entity, [x, y]: [f32; 2]) {
        assert!(self.arena.set_pose(entity, [x, y, 0.0]));
    }

    pub fn set(&mut self, actor: Entity, key: &str, value: impl Into<Value>) {
        let key = self.combat.content().key(key).unwrap();
        self.edit().set_key(actor, key, value).unwrap();
        self.collect_events();
    }

    pub fn activate(&mut self, actor: Entity, ability: &str) {
        let ability = self.combat.content().ability(ability).unwrap();
        self.edit().activate(actor, ability).unwrap();
        self.collect_events();
    }

    pub fn run(&mut self, seconds: f64) {
        self.run_steps((seconds / self.combat.step_length().as_secs()).round() as u32);
    }

    pub fn run_steps(&mut self, steps: u32) {
        for _ in 0..steps {
            self.combat.step(&mut self.world, &mut self.arena);
            self.collect_events();
        }
    }

    pub fn ask(&mut self, querier: impl Into<Querier>) -> QueryResult {
        let query = self.combat.content().query("q").unwrap();
        let result = self.edit().run_query(query, querier).unwrap();
        self.collect_events();
        result
    }

    /// Where the items are that `q` picks.
    pub fn points(&mut self, querier: impl Into<Querier>) -> Vec<Vec3> {
        self.ask(querier)
            .picked()
            .iter()
            .map(|item| item.position().unwrap())
            .collect()
    }

    pub fn pose(&self, entity: Entity) -> Pose {
        self.view().pose(entity).unwrap()
    }

    #[track_caller]
    pub fn assert_at(&self, entity: Entity, place: [f32; 2]) {
        assert_near(self.pose(entity).position, place);
    }

    /// Works out an expression with `actor` as `self`.
    pub fn number(&self, actor: Entity, text: &str) -> f64 {
        let expression = self.combat.content().expression(text, &["self"]).unwrap();
        self.view()
            .evaluate(&expression, &[actor])
            .as_number()
            .unwrap()
    }

    pub fn path(&self, actor: Entity) -> Vec<String> {
        self.view().tree_path(actor).map(str::to_owned).collect()
    }

    fn events_of(&self, actor: Entity) -> impl Iterator<Item = (u64, &EventKind)> {
        self.events
            .iter()
            .filter(move |event| event.actor == Some(actor))
            .map(|event| (milliseconds(event.time), &event.kind))
    }

    /// The entries and exits of the nodes that were given names, each after its time in milliseconds.
    pub fn trace(&self, actor: Entity) -> Vec<String> {
        let describe = |(time, kind): (u64, &EventKind)| {
            let (tree, node, ending) = match *kind {
                EventKind::NodeEntered { tree, node, .. } => (tree, node, ""),
                EventKind::NodeExited {
                    tree,
                    node,
                    succeeded: Some(true),
                    ..
                } => (tree, node, " ok"),
                EventKind::NodeExited {
                    tree,
                    node,
                    succeeded: Some(false),
                    ..
                } => (tree, node, " failed"),
                EventKind::NodeExited { tree, node, .. } => (tree, node, " aborted"),
                _ => return None,
            };
            let name = self.combat.content().node_name(tree, node).unwrap();
            (!name.starts_with(char::is_uppercase)).then(|| format!("{time} {name}{ending}"))
        };
        self.events_of(actor).filter_map(describe).collect()
    }

    /// When a node was entered, in milliseconds.
    pub fn entries(&self, actor: Entity, name: &str) -> Vec<u64> {
        let is_entry = |kind: &EventKind| matches!(*kind, EventKind::NodeEntered { tree, node, .. } if self.combat.content().node_name(tree, node) == Some(name));
        self.events_of(actor)
            .filter(|event| is_entry(event.1))
            .map(|event| event.0)
            .collect()
    }

    /// When each ability ended, and why.
    pub fn endings(&self, actor: Entity) -> Vec<String> {
        let describe = |(time, kind): (u64, &EventKind)| match *kind {
            EventKind::AbilityEnded {
                ability, reason, ..
            } => Some(format!(
                "{time} {} {reason:?}",
                self.combat.content().name(ability)
            )),
            _ => None,
        };
        self.events_of(actor).filter_map(describe).collect()
    }

    /// The events that an actor's senses have sent.
    pub fn sensed(&self, actor: Entity) -> Vec<String> {
        let name = |(_, kind): (u64, &EventKind)| match kind {
            EventKind::Gameplay(event) => Some(self.combat.content().name(event.tag).to_owned()),
            _ => None,
        };
        self.events_of(actor)
            .filter_map(name)
            .filter(|name| name.starts_with("Sense."))
            .collect()
    }

    /// Who has been spawned from the templates whose names begin so, and where.
    pub fn spawned(&self, prefix: &str) -> Vec<(String, Vec3)> {
        let describe = |event: &Event| match event.kind {
            EventKind::Spawned {
                template, position, ..
            } => Some((self.combat.content().name(template).to_owned(), position)),
            _ => None,
        };
        self.events
            .iter()
            .filter_map(describe)
            .filter(|spawn| spawn.0.starts_with(prefix))
            .collect()
    }
}
