//! A duel on a server, with the hero's client at the far end of a bad link.

use std::time::Duration;

use hecs_gas::arena::Arena;
use hecs_gas::hecs::World;
use hecs_gas::net::{Client, ClientId, Notice, Server, Settings, SimulatedLink};
use hecs_gas::{Combat, Content, InputState, Simulation, Up};

use crate::STEPS;

const PLAYER: ClientId = ClientId(1);

/// Folds together the server's checksums, every datagram, and the events that the client shows.
pub fn play(mut client_scene: Arena) -> u64 {
    let content = Content::starter();
    let attack = content.input("attack").expect("the hero has an attack");
    let mut sim = Simulation::new(content.clone(), client_scene.clone());
    let hero = sim.spawn("hero", [-3.0, 0.0, 0.0]).expect("it is there");
    sim.spawn("boss", [3.0, 0.0, 0.0]).expect("it is there");
    let mut server = Server::new(&sim.combat, Settings::new(), [7; 32]);
    let mut client = Client::new(Combat::builder(content), Settings::new());
    let mut client_world = World::new();
    let [mut up, mut down] = [1, 2].map(|seed| {
        let link = SimulatedLink::new(seed).delay(Duration::from_millis(50));
        link.jitter(Duration::from_millis(15)).loss(0.05)
    });

    let mut sum = 0_u64;
    let mut add = |number: u64| sum = sum.rotate_left(7) ^ number;
    for step in 0..STEPS {
        let now = Duration::from_secs(1) * step / 60;
        while let Some(datagram) = down.receive(now) {
            datagram.iter().for_each(|&byte| add(byte.into()));
            client.receive(&datagram, now);
        }
        let mut input = InputState::default();
        input.steer = Up::Z.direction(2.0 * step as f32);
        input.held.set(attack, step % 40 < 5);
        client.set_input(input);
        client.advance(&mut client_world, &mut client_scene, now);
        for shown in client.drain_events() {
            add(shown.event().key.to_bits());
        }
        for datagram in client.outgoing() {
            up.send(&datagram, now);
        }

        while let Some(datagram) = up.receive(now) {
            datagram.iter().for_each(|&byte| add(byte.into()));
            server.receive(PLAYER, &datagram);
        }
        for notice in server.drain_notices() {
            if let Notice::Joined { client, .. } = notice {
                server.control(client, hero).expect("it has just joined");
            }
        }
        server.step(&mut sim.combat, &mut sim.world, &mut sim.scene);
        sim.combat.clear_events();
        for (_, datagram) in server.outgoing() {
            down.send(datagram, now);
        }
        add(sim.checksum());
    }
    assert_eq!(server.actor(PLAYER), Some(hero), "the client has stayed");
    sum
}
