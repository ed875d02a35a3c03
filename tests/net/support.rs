//! A server and its clients, joined by simulated links.

use std::time::Duration;

use hecs_gas::arena::Arena;
use hecs_gas::hecs::{Entity, World};
use hecs_gas::net::{
    Client, ClientEvent, ClientId, Correction, Notice, Server, Settings, SimulatedLink,
};
use hecs_gas::{Aim, Combat, Content, Edit, Event, EventKind, InputState, Pose, Spawn, View};

pub const RATE: u32 = 60;

pub fn millis(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// A link with this round trip, and nothing else wrong with it.
pub fn lag(round_trip: u64) -> impl Fn(u64) -> SimulatedLink {
    move |seed| SimulatedLink::new(seed).delay(millis(round_trip) / 2)
}

pub fn bad_link(seed: u64) -> SimulatedLink {
    lag(200)(seed).jitter(millis(30)).loss(0.1).disorder(0.05)
}

pub fn arena() -> Arena {
    Arena::builder()
        .size(400.0, 400.0)
        .pillar([-6.0, 4.0], 1.0)
        .build()
        .unwrap()
}

pub struct Player {
    pub id: ClientId,
    pub client: Client,
    pub world: World,
    pub arena: Arena,
    pub up: SimulatedLink,
    pub down: SimulatedLink,
    /// The server's entity for it.
    pub hero: Option<Entity>,
    pub shown: Vec<ClientEvent>,
    pub corrections: Vec<Correction>,
    /// Every datagram that either side has sent.
    pub sent_down: Vec<Vec<u8>>,
    pub sent_up: Vec<Vec<u8>>,
}

impl Player {
    pub fn view(&self) -> View<'_> {
        self.client.view(&self.world, &self.arena)
    }

    pub fn actor(&self) -> Entity {
        self.client.actor().expect("it has an actor")
    }

    /// Those in sight that were made from a template, oldest first.
    pub fn find(&self, template: &str) -> Vec<Entity> {
        let template = self.client.content().template(template).unwrap();
        let view = self.view();
        let mut found = view.entities();
        found.retain(|&it| view.template(it) == Some(template) && Some(it) != self.client.actor());
        found
    }

    pub fn attribute(&self, entity: Entity, name: &str) -> Option<f64> {
        self.view()
            .attribute(entity, self.client.content().attribute(name).unwrap())
    }

    pub fn hold(&mut self, inputs: &[&str], steer: [f32; 3], aim: impl Into<Aim>) {
        let mut state = InputState::default();
        let content = self.client.content();
        state.held = inputs
            .iter()
            .map(|name| content.input(name).unwrap())
            .collect();
        state.steer = steer.into();
        self.client.set_input_aiming(state, aim);
    }

    pub fn press(&mut self, input: &str) {
        self.hold(&[input], [0.0; 3], Aim::Ahead);
    }

    pub fn let_go(&mut self) {
        self.hold(&[], [0.0; 3], Aim::Ahead);
    }

    /// What it was told of the events that `is_wanted`, such as "PC": predicted, then confirmed.
    pub fn told(&self, is_wanted: impl Fn(&EventKind) -> bool) -> String {
        let wanted = self
            .shown
            .iter()
            .filter(|shown| is_wanted(&shown.event().kind));
        let letter = |shown: &ClientEvent| match shown {
            ClientEvent::Predicted(_) => 'P',
            ClientEvent::Confirmed(_) => 'C',
            ClientEvent::Retracted(_) => 'R',
            _ => 'A',
        };
        wanted.map(letter).collect()
    }

    pub fn causes(&self) -> Vec<&str> {
        self.corrections.iter().map(|it| &it.cause[..]).collect()
    }
}

pub struct Table {
    pub content: Content,
    pub settings: Settings,
    pub combat: Combat,
    pub world: World,
    pub arena: Arena,
    pub server: Server,
    pub players: Vec<Player>,
    pub frame: u32,
    pub events: Vec<Event>,
    pub notices: Vec<Notice>,
}

impl Table {
    pub fn new(content: &Content, settings: Settings) -> Self {
        let combat = Combat::new(content.clone());
        Self {
            server: Server::new(&combat, settings.clone(), [1; 32]),
            content: content.clone(),
            settings,
            combat,
            world: World::new(),
            arena: arena(),
            players: Vec::new(),
            frame: 0,
            events: Vec::new(),
            notices: Vec::new(),
        }
    }

    pub fn of(text: &str) -> Self {
        Self::new(&content(text), Settings::new())
    }

    pub fn now(&self) -> Duration {
        Duration::from_secs(self.frame.into()) / RATE
    }

    pub fn edit(&mut self) -> Edit<'_> {
        self.combat.edit(&mut self.world, &mut self.arena)
    }

    pub fn view(&self) -> View<'_> {
        self.combat.view(&self.world, &self.arena)
    }

    pub fn attribute(&self, entity: Entity, name: &str) -> f64 {
        self.view()
            .attribute(entity, self.content.attribute(name).unwrap())
            .unwrap()
    }

    pub fn spawn(&mut self, template: &str, at: [f32; 2]) -> Entity {
        let spawn = Spawn::new(self.content.template(template).unwrap());
        self.edit()
            .spawn(&spawn.at(Pose::at([at[0], at[1], 0.0])))
            .unwrap()
    }

    pub fn apply(&mut self, effect: &str, target: Entity) {
        let effect = self.content.effect(effect).unwrap();
        self.edit().apply(target, effect).unwrap();
    }

    /// Adds a client, which is given `hero` once it has joined. Returns its place among the players.
    pub fn connect(&mut self, hero: Option<Entity>, link: impl Fn(u64) -> SimulatedLink) -> usize {
        let client = Client::new(Combat::builder(self.content.clone()), self.settings.clone());
        self.connect_client(client, hero, link)
    }

    pub fn connect_client(
        &mut self,
        client: Client,
        hero: Option<Entity>,
        link: impl Fn(u64) -> SimulatedLink,
    ) -> usize {
        let number = self.players.len() as u64;
        self.players.push(Player {
            id: ClientId(number),
            client,
            world: World::new(),
            arena: arena(),
            up: link(2 * number),
            down: link(2 * number + 1),
            hero,
            shown: Vec::new(),
            corrections: Vec::new(),
            sent_down: Vec::new(),
            sent_up: Vec::new(),
        });
        self.players.len() - 1
    }

    /// Spawns a `hero`, and runs until its player has settled in.
    pub fn join(&mut self, at: [f32; 2], link: impl Fn(u64) -> SimulatedLink) -> Entity {
        let hero = self.spawn("hero", at);
        self.connect(Some(hero), link);
        self.run(1.5);
        hero
    }

    pub fn run(&mut self, seconds: f64) {
        (0..(seconds * f64::from(RATE)).round() as u32).for_each(|_| self.step());
    }

    pub fn step(&mut self) {
        self.step_with(
            |player, now| {
                _ = player
                    .client
                    .advance(&mut player.world, &mut player.arena, now)
            },
            |table| {
                table
                    .server
                    .step(&mut table.combat, &mut table.world, &mut table.arena)
            },
        );
    }

    pub fn step_with(&mut self, advance: impl Fn(&mut Player, Duration), step: impl Fn(&mut Self)) {
        self.frame += 1;
        let now = self.now();
        for player in &mut self.players {
            while let Some(datagram) = player.down.receive(now) {
                player.client.receive(&datagram, now);
            }
            advance(player, now);
            player.shown.extend(player.client.drain_events());
            player.corrections.extend(player.client.drain_corrections());
            for datagram in player.client.outgoing() {
                player.up.send(&datagram, now);
                player.sent_up.push(datagram);
            }
            while let Some(datagram) = player.up.receive(now) {
                self.server.receive(player.id, &datagram);
            }
        }
        self.seat_newcomers();
        step(self);
        self.events.extend(self.combat.drain_events());
        for (id, datagram) in self.server.outgoing() {
            if let Some(player) = self.players.get_mut(id.0 as usize) {
                player.down.send(datagram, now);
                player.sent_down.push(datagram.to_vec());
            }
        }
    }

    fn seat_newcomers(&mut self) {
        for notice in self.server.drain_notices() {
            if let Notice::Joined { client, .. } = notice {
                // It may have been dropped again already.
                _ = match self.players.get(client.0 as usize).and_then(|it| it.hero) {
                    Some(hero) => self.server.control(client, hero),
                    None => self.server.spectate(client, None),
                };
            }
            self.notices.push(notice);
        }
    }

    /// How many of the server's events of an entity `is_wanted`.
    pub fn count(&self, actor: Entity, is_wanted: impl Fn(&EventKind) -> bool) -> usize {
        let own = self
            .events
            .iter()
            .filter(|event| event.actor == Some(actor));
        own.filter(|event| is_wanted(&event.kind)).count()
    }
}

pub fn content(text: &str) -> Content {
    Content::from_ron(text).unwrap_or_else(|error| panic!("{error}"))
}

pub fn is_activation(kind: &EventKind) -> bool {
    matches!(kind, EventKind::AbilityActivated { .. })
}

pub fn is_hit(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Hit(_))
}

/// A little of everything.
pub const GAME: &str = r#"(
    tags: ["State.Stunned", "State.Hidden", "State.Marked", "Ability.Attack", "Cue.Glow", "Cue.Bang"],
    inputs: ["fire", "bolt", "sprint", "dash", "field", "gamble", "vow", "wave"],
    attributes: {
        "health": (max: 1000),
        "mana": (pool: true, max: 1000),
        "speed": 5,
        "luck": (default: 0, seen_by: Server),
        "morale": (default: 3, seen_by: Team),
    },
    vital: "health",
    teams: { "blue": (), "red": () },
    tag_rules: {
        "State.Stunned": (blocks: "Ability.Attack", immobile: true),
        "State.Hidden": (unseen: true),
        "State.Marked": (seen_by: Server),
    },
    effects: {
        "sprint": (duration: 1, modifiers: [Percent("speed", 50)], looping_cue: "Cue.Glow"),
        "slow": (duration: 0.5, modifiers: [Percent("speed", -50)]),
        "stun": (duration: 0.6, grants: "State.Stunned"),
        "cloak": (duration: Infinite, grants: "State.Hidden"),
        "curse": (duration: Infinite, seen_by: Server, grants: "State.Marked", modifiers: [Add("luck", -3)]),
        "banner": (duration: 30, seen_by: All),
        "armor": (duration: Infinite, modifiers: [Add("mana", 0)]),
    },
    montages: { "wave": (length: 1, notifies: [(at: 0.5, name: "peak")]) },
    abilities: {
        "fire": (
            tags: "Ability.Attack", input: "fire", mode: WhileHeld, cooldown: 0.1,
            steps: [Target(Ray(range: 50, toward: "self.aim")), Damage("random(0.5, 1)")],
        ),
        "bolt": (
            tags: "Ability.Attack", input: "bolt", cooldown: 0.3, cost: { "mana": 10 },
            steps: Spawn(what: "bolt", toward: "self.position + rotate(self.facing, shared_random(-2, 2))"),
        ),
        "sprint": (input: "sprint", cooldown: 1.5, steps: Apply("sprint", "self")),
        "dash": (input: "dash", cooldown: 1, steps: Dash(distance: 3, seconds: 0.2)),
        "field": (input: "field", cooldown: 2, steps: Spawn("field")),
        "gamble": (
            input: "gamble",
            steps: If(when: "chance(0.5)", then: Apply("sprint", "self"), else: Apply("slow", "self")),
        ),
        "vow": (input: "vow", predict: false, cooldown: 5),
        "wave": (input: "wave", steps: Montage("wave")),
    },
    projectiles: {
        "bolt": (speed: 10, radius: 0.2, lifetime: 2, on_hit: [Damage(20), Cue("Cue.Bang")]),
    },
    zones: { "field": (lifetime: 1.5, area: Radius("2 + level"), effects: "slow") },
    actors: {
        "hero": (
            team: "blue", speed: "speed", radius: 0.5, height: 2,
            abilities: ["fire", "bolt", "sprint", "dash", "field", "gamble", "vow", "wave"],
        ),
        "orc": (extends: "hero", team: "red"),
    },
)"#;
