//! What an online fight costs: 64 scripted players among the 500 AI of `battle`, at 60 Hz.
//!
//! `cargo bench --features net --bench online` prints a table. Sizes include every header, and
//! times are the thread's CPU time.

use std::time::Duration;

use cpu_time::ThreadTime;
use hecs_gas::arena::Arena;
use hecs_gas::hecs::{Entity, World};
use hecs_gas::net::{Client, ClientId, Notice, Server, Settings, SimulatedLink};
use hecs_gas::{Combat, Content, InputState, Pose, Registry, Sources, Spawn, Up};

const PLAYERS: usize = 64;
/// Each of the fields has ten AI of each side.
const FIELDS_ACROSS: usize = 5;
const FIELD: f32 = 16.0;
/// It puts about 125 in sight.
const SIGHT: f32 = 22.0;
const WARM_STEPS: u32 = 180;
const MEASURED_STEPS: u32 = 300;

fn content() -> Content {
    let sources = Sources::new()
        .with("battle.ron", include_str!("workloads/content/battle.ron"))
        .with("players.ron", include_str!("workloads/content/players.ron"));
    Content::from_sources(&sources, &Registry::new()).unwrap()
}

fn field_center(field: usize) -> [f32; 2] {
    [field % FIELDS_ACROSS, field / FIELDS_ACROSS].map(|at| (at as f32 + 0.5) * FIELD)
}

fn arena() -> Arena {
    let bounded = Arena::builder().bounds([0.0; 2], [FIELDS_ACROSS as f32 * FIELD; 2]);
    let fields = 0..FIELDS_ACROSS * FIELDS_ACROSS;
    let with_pillars = fields.fold(bounded, |arena, field| {
        arena.pillar(field_center(field), 0.6)
    });
    with_pillars.build().unwrap()
}

struct Fight {
    combat: Combat,
    world: World,
    arena: Arena,
    heroes: Vec<Entity>,
}

impl Fight {
    fn new(content: &Content) -> Self {
        let (mut combat, mut world, mut arena) =
            (Combat::new(content.clone()), World::new(), arena());
        let mut spawn = |kind: &str, is_red: bool, [x, y]: [f32; 2]| {
            let team = content.team(if is_red { "red" } else { "blue" }).unwrap();
            let pose = Pose::at([x, y, 0.0]).facing([if is_red { 1.0 } else { -1.0 }, 0.0, 0.0]);
            let spawn = Spawn::new(content.template(kind).unwrap())
                .team(team)
                .at(pose);
            combat.edit(&mut world, &mut arena).spawn(&spawn).unwrap()
        };
        for number in 0..20 * FIELDS_ACROSS * FIELDS_ACROSS {
            let ([x, y], rank, is_red) = (field_center(number / 20), number % 10, number % 20 < 10);
            let (kind, back) = match rank {
                1 | 5 | 8 => ("archer", 5.0),
                4 => ("mage", 5.0),
                _ => ("soldier", 3.5),
            };
            let x = if is_red { x - back } else { x + back };
            spawn(kind, is_red, [x, y + (rank as f32 - 4.5) * 1.3]);
        }
        let place = |player: usize| [player % 8, player / 8].map(|at| 5.5 + 9.9 * at as f32);
        let heroes = (0..PLAYERS).map(|player| spawn("player", player % 2 == 0, place(player)));
        let heroes = heroes.collect();
        Self {
            combat,
            world,
            arena,
            heroes,
        }
    }
}

/// It circles, sweeps its aim as a mouse does, and fires in bursts.
fn scripted_input(content: &Content, player: usize, step: u32) -> (InputState, hecs_gas::Aim) {
    let step = step + 37 * player as u32;
    let mut input = InputState::default();
    input.steer = Up::Z.direction((step / 30 * 45) as f32);
    for (name, is_held) in [
        ("gun", step % 120 < 60),
        ("spell", step % 200 < 5),
        ("swing", step % 150 < 5),
    ] {
        input.held.set(content.input(name).unwrap(), is_held);
    }
    (
        input,
        hecs_gas::Aim::Direction(Up::Z.direction(step as f32) * 10.0),
    )
}

struct Player {
    client: Client,
    world: World,
    arena: Arena,
    up: SimulatedLink,
    down: SimulatedLink,
}

#[derive(Default)]
struct Measured {
    server_times: Vec<Duration>,
    server_allocations: u64,
    /// Each with how many steps it took again.
    correction_times: Vec<(Duration, u32)>,
    in_sight: f64,
    /// For one client, a second.
    bytes_down: f64,
    bytes_up: f64,
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

/// The server works harder in every second step, so it takes the median over pairs.
fn per_step(times: &[Duration]) -> f64 {
    median(
        times
            .chunks_exact(2)
            .map(|pair| (pair[0] + pair[1]) / 2)
            .collect(),
    )
}

fn play_online(content: &Content, settings: &Settings, round_trip: Duration) -> Measured {
    let mut fight = Fight::new(content);
    let mut server = Server::new(&fight.combat, settings.clone(), [1; 32]);
    let new_player = |_| Player {
        client: Client::new(Combat::builder(content.clone()), settings.clone()),
        world: World::new(),
        arena: arena(),
        up: SimulatedLink::new(0).delay(round_trip / 2),
        down: SimulatedLink::new(0).delay(round_trip / 2),
    };
    let mut players: Vec<Player> = (0..PLAYERS).map(new_player).collect();
    let mut measured = Measured::default();
    let traffic = |players: &[Player]| {
        let stats = players.iter().map(|player| player.client.stats());
        stats.fold([0, 0], |[down, up], it| {
            [down + it.bytes_down, up + it.bytes_up]
        })
    };
    let mut traffic_before = [0, 0];

    for step in 0..WARM_STEPS + MEASURED_STEPS {
        if step == WARM_STEPS {
            measured = Measured::default();
            traffic_before = traffic(&players);
        }
        let now = Duration::from_secs(step.into()) / 60;
        let mut arrived = Vec::new();
        for (number, player) in players.iter_mut().enumerate() {
            let (input, aim) = scripted_input(content, number, step);
            player.client.set_input_aiming(input, aim);
            measured.correction_times.extend(player.take_frame(now));
            let datagrams = std::iter::from_fn(|| player.up.receive(now));
            arrived.extend(datagrams.map(|datagram| (ClientId(number as u64), datagram)));
        }

        let began = ThreadTime::now();
        let allocations = allocation_counter::measure(|| {
            arrived
                .iter()
                .for_each(|(client, datagram)| server.receive(*client, datagram));
            server.step(&mut fight.combat, &mut fight.world, &mut fight.arena);
            fight.combat.clear_events();
        });
        measured.server_times.push(began.elapsed());
        measured.server_allocations += allocations.count_total;
        for notice in server.drain_notices() {
            let Notice::Joined { client, .. } = notice else {
                panic!("{notice:?}");
            };
            server
                .control(client, fight.heroes[client.0 as usize])
                .unwrap();
        }
        for (client, datagram) in server.outgoing() {
            players[client.0 as usize].down.send(datagram, now);
        }
    }

    let client_seconds = PLAYERS as f64 * f64::from(MEASURED_STEPS) / 60.0;
    let [down, up] = traffic(&players);
    measured.bytes_down = (down - traffic_before[0]) as f64 / client_seconds;
    measured.bytes_up = (up - traffic_before[1]) as f64 / client_seconds;
    let in_sight = players.iter().map(|player| player.world.len()).sum::<u32>();
    measured.in_sight = f64::from(in_sight) / PLAYERS as f64;
    measured
}

impl Player {
    /// If it made a correction, returns how long the frame took, and how many steps it took again.
    fn take_frame(&mut self, now: Duration) -> Option<(Duration, u32)> {
        while let Some(datagram) = self.down.receive(now) {
            self.client.receive(&datagram, now);
        }
        let began = ThreadTime::now();
        self.client.advance(&mut self.world, &mut self.arena, now);
        let took = began.elapsed();
        self.client.drain_events().for_each(drop);
        self.client
            .outgoing()
            .for_each(|datagram| self.up.send(&datagram, now));
        Some((took, self.client.drain_corrections().last()?.steps))
    }
}

/// The same fight with no server: its time for a step, and its allocations.
fn play_offline(content: &Content) -> (f64, u64) {
    let mut fight = Fight::new(content);
    let (mut times, mut allocations) = (Vec::new(), 0);
    for step in 0..WARM_STEPS + MEASURED_STEPS {
        for (number, &hero) in fight.heroes.iter().enumerate() {
            let (input, aim) = scripted_input(content, number, step);
            fight.combat.set_input_aiming(hero, input, aim);
        }
        let began = ThreadTime::now();
        let made = allocation_counter::measure(|| {
            fight.combat.step(&mut fight.world, &mut fight.arena);
            fight.combat.clear_events();
        });
        if step >= WARM_STEPS {
            times.push(began.elapsed());
            allocations += made.count_total;
        }
    }
    (per_step(&times), allocations)
}

fn main() {
    let content = content();
    let row = |what: &str, figure: f64, unit: &str| println!("{what:<58}{figure:>9.2} {unit}");
    let steps = f64::from(MEASURED_STEPS);
    let (fight_time, fight_allocations) = play_offline(&content);
    row("The fight alone", fight_time, "ms a step");
    row("  allocations", fight_allocations as f64 / steps, "a step");

    let usual = play_online(
        &content,
        &Settings::new().sight(SIGHT),
        Duration::from_millis(100),
    );
    let server_time = per_step(&usual.server_times);
    row(
        &format!("With a server, {:.0} in sight", usual.in_sight),
        server_time,
        "ms a step",
    );
    row(
        "  of which the server",
        server_time - fight_time,
        "ms a step",
    );
    row(
        "  as a share of the fight alone",
        server_time / fight_time - 1.0,
        "times",
    );
    row(
        "  allocations",
        usual.server_allocations as f64 / steps,
        "a step",
    );
    row("  download", usual.bytes_down / 1000.0, "kB/s");
    row("  upload", usual.bytes_up / 1000.0, "kB/s");
    let corrections = usual.correction_times.len() as f64 / PLAYERS as f64;
    row(
        "  corrections, for each client",
        corrections / (steps / 60.0),
        "a second",
    );

    let everything = Settings::new()
        .sight(f32::INFINITY)
        .bytes_per_second(24_500);
    let all = play_online(&content, &everything, Duration::from_millis(100));
    row(
        &format!("Download with all {:.0} in sight", all.in_sight),
        all.bytes_down / 1000.0,
        "kB/s",
    );

    let far = play_online(
        &content,
        &Settings::new().sight(SIGHT + 2.0),
        Duration::from_millis(280),
    );
    let long = far
        .correction_times
        .iter()
        .filter(|&&(_, steps)| steps >= 16);
    let took = median(long.map(|&(took, _)| took).collect());
    row(
        &format!(
            "A frame that corrects 16 steps or more, {:.0} in sight",
            far.in_sight
        ),
        took,
        "ms",
    );
}
